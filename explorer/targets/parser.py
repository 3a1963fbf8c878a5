"""The grammar of formulas, and what each of its rules means."""

import math
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache, reduce
from typing import TYPE_CHECKING, Any, cast

from explorer.errors import InputError
from explorer.targets.lexer import MOST_INPUTS, Lexer, Word, function_name, located
from explorer.targets.operations import ATOM, CALL, COMPARISON, FUNCTIONS, PRODUCT
from explorer.targets.program import Input, Program
from explorer.targets.spelling import CONSTANTS, GREEK
from explorer.targets.terms import Term, Terms, bracketed, too_large
from explorer.words import counted

if TYPE_CHECKING:
    from lark import Lark

LONGEST = 1000
MOST_OUTPUTS = 16

# The lexer puts GLUE between factors written side by side. Lark settles conflicts by shifting, so the nearest
# run takes it, as in "sin 2x" and "e^-2x"; outside a run it is an ordinary product.
GRAMMAR = """
items: choice (COMMA choice)*
?choice: either | either IF either ELSE choice -> conditional
?either: both | either (OR | XOR) both -> binary
?both: denial | both AND denial -> binary
?denial: chain | NOT denial -> unary
?chain: sum (COMPARE sum)*
?sum: product | sum SIGN product -> binary
?product: signed | product (TIMES | GLUE) signed -> binary
?signed: factor | SIGN signed -> unary
?run: signed | run GLUE signed -> binary
?factor: atom | atom (POWER signed | EXPONENTIAL run) -> binary | FUNCTION run -> call | ROOT signed -> unary
?atom: (NUMBER | CONSTANT | INPUT) -> leaf | group | CALL group -> call
    | FRACTION group TIMES group -> fraction
group: OPEN items CLOSE
%declare COMMA IF ELSE OR XOR AND NOT COMPARE SIGN TIMES GLUE POWER EXPONENTIAL
%declare FUNCTION ROOT NUMBER CONSTANT INPUT CALL FRACTION OPEN CLOSE
"""


@dataclass(frozen=True)
class Reading:
    program: Program
    names: tuple[str, ...]
    """Of the inputs that it needs."""
    latex: str
    classes: bool


@lru_cache(maxsize=256)
def read(text: str) -> Reading:
    if len(text) > LONGEST:
        raise InputError(f"The formula has {len(text):,} characters, and the limit is {LONGEST:,}.")
    lexer = Lexer(text)
    meaning = _Meaning(lexer)
    outputs = meaning.of(_tree(lexer))
    if len(outputs) == 1 and isinstance(outputs[0], list):  # (sin x, cos x)
        outputs = outputs[0]
    outputs = [_single(output) for output in outputs]
    if len(outputs) > MOST_OUTPUTS:
        raise InputError(f"The formula has {len(outputs)} outputs, and the limit is {MOST_OUTPUTS}.")

    classes = all(term.condition for term in outputs)
    body = r",\ \ ".join(term.latex for term in outputs)
    if classes or len(outputs) > 1:
        whole = Term(-1, body, depth=max(term.depth for term in outputs))
        body = bracketed(r"\left[#1\right]" if len(outputs) == 1 else r"\left(#1\right)", [whole]).latex
    program = Program(tuple(meaning.terms.steps), tuple(term.step for term in outputs), meaning.terms.spans)
    names = meaning.names[: len(lexer.declared) or max(program.axes, default=0) + 1]
    return Reading(program, tuple(names), f"f({', '.join(map(_symbol, names))}) = {body}", classes)


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(GRAMMAR, parser="lalr", lexer="basic", start="items")


def _tree(lexer: Lexer) -> Any:
    from lark import Token, UnexpectedToken

    words = list(lexer)
    if not words:
        raise InputError("The formula is empty. Type one, such as sin(2x) + x.")
    parser = _parser().parse_interactive("")
    try:
        for word in words:
            parser.feed_token(Token(word.kind, word))
    except UnexpectedToken:
        raise located(f"A value is missing before the “{lexer.typed[word.place]}”", word.place) from None
    try:
        return parser.feed_token(Token("$END", ""))
    except UnexpectedToken:
        raise located(f"The formula is unfinished after the “{word.text}”", word.place) from None


def _symbol(name: str) -> str:
    letter = rf"\{GREEK[name[0]]} " if name[0] in GREEK else name[0]
    return f"{letter}_{{{name[1:]}}}" if name[1:] else letter


class _Several(list[Any]):
    """Values with commas between them, in brackets."""

    place: int


def _single(value: Any) -> Term:
    if isinstance(value, _Several):
        raise located("One value is expected, not a list, in the brackets", value.place)
    return value


class _Meaning:
    """Has a method for each rule of the grammar."""

    def __init__(self, lexer: Lexer) -> None:
        self.terms = Terms()
        used = [word for word in lexer if word.kind == "INPUT"]
        numbered = any(len(word.text) > 1 for word in used)
        self.names = lexer.declared or ([f"x{k + 1}" for k in range(MOST_INPUTS)] if numbered else [*"xyz"])
        if len(set(self.names)) < len(self.names) or not all(
            re.fullmatch(f"[a-z{''.join(GREEK)}][0-9]{{0,2}}", name) for name in self.names
        ):
            raise InputError("Name each input on the left by a letter of its own, as in f(s, t) = s·t.")
        if len(self.names) > MOST_INPUTS:
            raise InputError(f"The formula has {len(self.names)} inputs, and the limit is {MOST_INPUTS}.")
        for word in used:
            if word.text in lexer.results:
                raise located(f"The result {word.text} is also used as an input", word.place)
            if word.text not in self.names:
                known = ", ".join(lexer.declared) or f"either x and y, or x1 to x{MOST_INPUTS}"
                raise located(f"Unexpected input “{word.text}”", word.place, f"The inputs are {known}.")

    def of(self, tree: Any) -> Any:
        # Children come before their parents, so that no nesting can overflow the stack.
        done: dict[int, Any] = {}
        for node in tree.iter_subtrees():
            parts = [
                cast(Any, child).value if isinstance(child, str) else done[id(child)]
                for child in node.children
            ]
            if node.data not in ("items", "group", "call"):
                parts = [_single(part) for part in parts]
            done[id(node)] = getattr(self, node.data)(*parts)
        return done[id(tree)]

    def items(self, *parts: Any) -> list[Any]:
        return list(parts[::2])

    def group(self, bracket: Word, items: list[Any], _: Word) -> Any:
        value = items[0]
        if len(items) > 1:
            value = _Several(items)
            value.place = bracket.place
        name = {"|": "abs", "⌊": "floor", "⌈": "ceil"}.get(bracket.text)
        return self.terms.apply(name, bracket.place, _single(value)) if name else value

    def leaf(self, word: Word) -> Term:
        if word.kind == "INPUT":
            return self.terms.leaf(Input(self.names.index(word.text)), _symbol(word.text))
        if word.kind == "CONSTANT":
            return self.terms.rounded(*CONSTANTS[word.text])
        return self._number(word.text, word.place)

    def unary(self, word: Word, a: Term) -> Term:
        name = {"-": "negate", "√": "sqrt", "∛": "cbrt"}.get(word.text, word.text)
        return a if name == "+" else self.terms.apply(name, word.place, a)

    def binary(self, a: Term, word: Word, b: Term) -> Term:
        return self.terms.apply("mod" if word.text == "%" else word.text, word.place, a, b)

    def fraction(self, word: Word, a: Term, _: Word, b: Term) -> Term:
        return self.terms.apply("/", word.place, a, b)

    def conditional(self, a: Term, word: Word, condition: Term, _: Word, b: Term) -> Term:
        return self.terms.apply("if", word.place, condition, a, b)

    def chain(self, *parts: Any) -> Term:
        """0 < x < 1 means that each comparison holds."""
        whole = self.binary(*parts[:3])
        for a, word, b in zip(parts[2::2], parts[3::2], parts[4::2], strict=False):
            link = self.binary(a, word, b)
            latex = whole.latex + self.binary(a._replace(latex="", binds=ATOM), word, b).latex
            whole = self.terms.apply("and", word.place, whole, link)._replace(latex=latex, binds=COMPARISON)
        return whole

    def call(self, word: Word, given: Any) -> Term:
        name, place = function_name(word.text), word.place
        arguments = [_single(a) for a in (given if isinstance(given, list) else [given])]
        base, power = (re.search(rf"{mark}[\s({{]*(-?[0-9]+)", word.text) for mark in ("_", r"\^"))
        if base:
            if name != "log":
                raise located("Only log takes a base, unlike the function", place)
            arguments.append(self._number(base[1], place))
        if power and power[1] == "-1":
            if f"a{name}" not in FUNCTIONS:
                raise located(f"The inverse of {name} is not known", place)
            name, power = f"a{name}", None
        if name == "sinc" and "." in word.text and not word.text.startswith("s"):  # NumPy's is sin(πx)/(πx).
            arguments[0] = self.terms.apply("*", place, self.terms.rounded(*CONSTANTS["pi"]), arguments[0])
        value = self._function(name, place, arguments)
        if not power:
            return value
        raised = self.terms.apply("^", place, value, self._number(power[1], place))
        latex, found = re.subn(r"^\\[a-z]+(?=\(|\\left\()", rf"\g<0>^{{{power[1]}}}", value.latex)
        return raised._replace(latex=latex, binds=value.binds) if found and value.binds == CALL else raised

    def _function(self, name: str, place: int, arguments: list[Term]) -> Term:
        apply = self.terms.apply
        match name, arguments:
            case "log", [a]:
                return apply("ln", place, a)
            case "log", [a, base] if f"log{base.latex}" in FUNCTIONS:
                return apply(f"log{base.latex}", place, a)
            case "log", [a, base]:
                return apply("/", place, apply("ln", place, a), apply("ln", place, base))
            case "pow", [a, b]:
                return apply("^", place, a, b)
            case "square", [a]:
                return apply("^", place, a, self._number("2", place))
            case "clip", [a, low, high]:
                return apply("min", place, apply("max", place, a, low), high)
            case "min" | "max", [_, _, *_]:
                return reduce(lambda a, b: apply(name, place, a, b), arguments)
        arity = FUNCTIONS[name].arity if name in FUNCTIONS else {"pow": 2, "clip": 3}.get(name, 1)
        if len(arguments) != arity:
            wanted = counted(arity, "argument")
            raise located(f"{name} takes {wanted}, but is given {len(arguments)}", place)
        return apply(name, place, *arguments)

    def _number(self, text: str, place: int) -> Term:
        if math.isinf(value := float(text)):
            raise too_large(place)
        digits, _, exponent = f"{value:.15g}".partition("e")
        # Decimal limits its exponents, and a long number is safely taken as rounded.
        leaf = self.terms.leaf if len(text) < 18 and Decimal(text) == Decimal(value) else self.terms.rounded
        if not exponent:
            return leaf(value, digits)
        return leaf(value, rf"{digits} \cdot 10^{{{int(exponent)}}}".removeprefix(r"1 \cdot "), PRODUCT)
