"""Tokens → a tree, by precedence climbing. What could mean two things is refused, with both meanings.

Each rule is a Recursion: it yields the rules that it calls, so that no nesting can overflow the stack.
"""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise

from explorer.errors import InputError
from explorer.targets.bars import STARTS
from explorer.targets.calls import called, in_radians, logarithm, series, takes_several
from explorer.targets.lexer import Lexer
from explorer.targets.names import ARITIES, CONSTANTS, TRIGONOMETRIC
from explorer.targets.spelling import WIDE
from explorer.targets.tokens import Token
from explorer.targets.tree import Binding, Node, Recursion, ambiguous, applied, located, numeral, run, single
from explorer.targets.writing import as_text

LONGEST = 1000

_BINDS = {"OR": Binding.OR, "XOR": Binding.OR, "AND": Binding.AND, "SIGN": Binding.SUM, "PMOD": Binding.SUM}
_BINDS |= {"COMPARE": Binding.COMPARISON, "IN": Binding.COMPARISON}
_ENCLOSING = {"⟨": "abs", "⌊": "floor", "⌈": "ceil"}
_ADVICE = {
    "=": "Keep one of the equal forms. For two classes, compare with < or >.",
    "…": "Write the terms as a sum, such as sum(x^k, k = 0..5).",
    "_": "Only a number can be the subscript of an input.",
}
_COEFFICIENTS = ("NUMBER", "CONSTANT")


def parse(lexer: Lexer) -> list[Node]:
    """Returns a tree for each output."""
    return run(_Parser(lexer).formula())


def _either(what: str, place: int, one: Node, other: Node) -> InputError:
    return ambiguous(what, place, as_text(one), as_text(other))


class _Parser:
    def __init__(self, lexer: Lexer) -> None:
        self.lexer, self.dialect, self.tokens = lexer, lexer.dialect, lexer.tokens
        self.at, self.last = 0, self.tokens[0]
        self.next = self.last
        self.indices: list[str] = []
        """Of the sums around this place. They count as coefficients, as in sin kx."""
        self.brackets = [self.last]
        self.listing = False
        """Whether a comma here must part arguments."""
        self.take()

    def take(self) -> Token:
        self.last = self.next
        self.at += 1
        while self.tokens[self.at].kind == "SKIP":
            self.at += 1
        self.next = self.tokens[self.at]
        return self.last

    def accept(self, *kinds: str) -> bool:
        return self.next.kind in kinds and bool(self.take())

    def expect(self, kind: str) -> Token:
        if self.next.kind != kind:
            raise self.unexpected()
        return self.take()

    def unexpected(self) -> InputError:
        if self.next.kind == "END":
            return located(f"The formula is unfinished after the “{self.last.typed}”", self.last.place)
        return located(f"Unexpected “{self.next.typed}”", self.next.place, _ADVICE.get(self.next.text, ""))

    def ahead(self, count: int) -> Token:
        return self.tokens[min(self.at + count, len(self.tokens) - 1)]

    def is_constant(self, node: Node) -> bool:
        return all(letter in self.indices for letter in node.letters)

    def formula(self) -> Recursion[list[Node]]:
        if self.next.kind == "END":
            raise InputError("The formula is empty. Type one, such as sin(2x) + x.")
        outputs: list[Node] = yield self.items()
        if self.next.kind != "END":
            raise self.unexpected()
        if len(self.lexer.results) == 1 and outputs[-1].condition and not outputs[0].condition:
            advice = (
                "If it is the domain, give that apart. For one more output, put brackets around them all."
            )
            raise located("A condition follows the formula", outputs[-1].place, advice)
        if len(outputs) == 1 and outputs[0].name == "list":  # (sin x, cos x)
            outputs = list(outputs[0].parts)
        return [single(output) for output in outputs]

    def items(self) -> Recursion[list[Node]]:
        items, commas = [(yield self.item())], set()
        while self.next.kind == "COMMA":
            before, comma, after = self.last, self.take(), self.next
            commas.add(comma.text)
            digits = before.kind == after.kind == "NUMBER" and not (
                comma.gap or after.gap or comma.text == ";"
            )
            thousands = digits and after.text[0] == "0" and after.text[:3].isdigit() and len(after.text) > 2
            if (digits and not self.listing) or thousands or (len(commas) > 1 and len(self.brackets) > 1):
                advice = (
                    "Write decimals with a point, as in 0.5, or put a space after a comma between outputs."
                )
                raise located("The comma is ambiguous", comma.place, advice)
            items.append((yield self.item()))
        return items

    def item(self) -> Recursion[Node]:
        """A value, or what else may stand between commas."""
        token = self.next
        if self.accept("KEYWORD"):
            return Node("keyword", token.place, ((yield self.choice()),), token.text.rstrip("= "))
        naming = token.kind == "LETTER" and self.ahead(1).text == "=" and self.last.kind == "COMMA"
        if naming and any(each.kind == "TO" for each in self.tokens[self.at : self.brackets[-1].close]):
            index = self.leaf()  # k = 1..5
            self.take()
            first = yield self.expression(Binding.SUM)
            self.expect("TO")
            return Node("list", token.place, (index, first, (yield self.expression(Binding.SUM))))
        value: Node = yield self.choice()
        loops = []
        while len(self.brackets) > 1 and self.accept("FOR"):
            index = yield self.atom()
            self.expect("IN")
            loops.append(_limits(index, (yield self.atom())))
        return Node("comprehension", value.place, (value, *reversed(loops))) if loops else value

    def choice(self) -> Recursion[Node]:
        value: Node = yield self.expression(Binding.OR)
        if self.next.kind == "OVER":
            token, under = self.take(), (yield self.expression(Binding.OR))
            return applied("/" if token.text == r"\over" else "binomial", token.place, value, under)
        if self.next.text != "if":
            return value
        place, test = self.take().place, (yield self.expression(Binding.OR))
        self.expect("ELSE")
        return applied("if", place, test, value, (yield self.choice()))

    def expression(self, least: Binding) -> Recursion[Node]:
        """Operators that bind at least so tightly, and their operands."""
        if least <= Binding.NOT and self.next.kind == "NOT" and not self.is_logical_call():
            value = applied("not", self.take().place, (yield self.expression(Binding.NOT)))
        else:
            value = yield self.product()
        while (binds := _BINDS.get(self.next.kind, Binding.ANY)) >= least and not self.is_equation():
            token = self.next
            if token.kind == "COMPARE":
                value = yield self.chain(value)
            elif self.accept("IN"):
                value = yield self.interval(value)
            elif self.accept("PMOD"):
                value = applied("mod", token.place, value, (yield self.argument()))
            elif self.accept("SIGN"):
                right = yield self.product(value, token)
                value = applied(token.text, token.place, value, right)
            else:
                self.take()
                value = applied(token.text, token.place, value, (yield self.expression(Binding(binds + 1))))
        return value

    def is_equation(self) -> bool:
        """Whether the next token is the = of an equation. Within brackets, = compares."""
        return self.next.text == "=" and len(self.brackets) == 1

    def is_logical_call(self) -> bool:
        return self.ahead(1).kind == "OPEN" and self.dialect in ("excel", "wolfram", "matlab")

    def chain(self, first: Node) -> Recursion[Node]:
        """Reads comparisons in a row, such as 0 < x < 1, which means that each holds."""
        place, parts, signs = self.next.place, [first], []
        while self.next.kind == "COMPARE" and not self.is_equation():
            signs.append("==" if self.take().text == "=" else self.last.text)
            parts.append((yield self.expression(Binding.SUM)))
        if len(signs) == 1:
            return applied(signs[0], place, *parts)
        return applied("chain", place, *parts, text=" ".join(signs))

    def interval(self, value: Node) -> Recursion[Node]:
        """Reads the interval in x ∈ [0, 1)."""
        bracket = self.next
        if bracket.text not in ("(", "[") or not bracket.several:
            raise located("An interval such as [0, 1] is needed", bracket.place)
        self.take()
        low = yield self.expression(Binding.SUM)
        self.expect("COMMA")
        high = yield self.expression(Binding.SUM)
        signs = ("<=" if end in "[]" else "<" for end in (bracket.text, self.expect("CLOSE").text))
        return applied("chain", bracket.place, low, value, high, text=" ".join(signs))

    def product(self, before: Node | None = None, sign: Token | None = None) -> Recursion[Node]:
        """Reads a product. `before` and `sign` are what it is added to or taken from."""
        negative = self.next.text == "-"
        value: Node = yield self.signed()
        while True:
            token = self.next
            if self.accept("TIMES"):
                value = applied(token.text[0], token.place, value, (yield self.signed()))
                value = applied("floor", token.place, value) if token.text == "//" else value
            elif self.starts_factor():
                value = yield self.juxtaposed(value)
            elif token.kind == "PERCENT" or (token.kind, token.text) == ("FUNCTION", "mod"):
                self.take()
                divisor = yield self.signed()
                while self.starts_factor():  # x mod 2π
                    divisor = yield self.juxtaposed(divisor)
                dividend, value = value, applied("mod", token.place, value, divisor, text="infix")
                if token.kind == "FUNCTION":
                    yield self.check_mod(token.place, dividend, divisor, before, sign, negative)
            else:
                return value

    def check_mod(
        self, place: int, a: Node, b: Node, before: Node | None, sign: Token | None, negative: bool
    ) -> Recursion[None]:
        """Refuses a mod whose reach is unclear. Programs agree about %, but books do not about mod."""
        rest = applied("mod", place, a, b)
        if before and sign:
            whole = applied("mod", place, applied(sign.text, place, before, a), b)
            raise _either("The reach of “mod”", place, whole, applied(sign.text, place, before, rest))
        if negative:
            size = as_text(a).removeprefix("-")
            raise ambiguous("The reach of “mod”", place, as_text(rest), f"-mod({size}, {as_text(b)})")
        if self.next.text in ("*", "/", "mod"):
            name, c = self.take().text, (yield self.signed())
            whole = applied("mod", place, a, applied(name, place, b, c))
            raise _either("The reach of “mod”", place, whole, applied(name, place, rest, c))

    def starts_factor(self) -> bool:
        if self.next.kind == "FUNCTION" and self.next.text in ("mod", "if"):  # Or else they are operators.
            bracket = self.ahead(1)
            return bracket.several or (bracket.text == "{" and self.ahead(2).several)
        return self.next.kind in STARTS

    def juxtaposed(self, left: Node) -> Recursion[Node]:
        """The product with the next factor, where no sign stands between them."""
        last, token = self.last, self.next
        if last.kind == token.kind == "NUMBER":
            raise located("An operator is missing between two numbers", token.place)
        right: Node = yield self.signed()
        place, near = token.place, left.parts[1] if left.name == "*" else left
        product = applied("*", place, left, right)
        if "\n" in token.gap and self.dialect != "latex":
            raise _either("The new line", place, product, Node("list", place, (left, right)))
        if token.gap and self.dialect == "matlab" and self.brackets[-1].text == "[":
            raise _either("The space", place, product, Node("list", place, (left, right)))
        fraction = token.kind == "FRACTION" and right.name == "/" and all(part.whole for part in right.parts)
        if fraction and last.text.isdigit() and near.name != "^":
            one, other = (applied(sign, place, numeral(last.text, place), right) for sign in "+*")
            raise _either("The fraction", place, one, other)
        # Copying from a page flattens (x + 1)².
        flattened = right.whole and not token.gap and (last.text == ")" or last.kind == "CONSTANT")
        if flattened and self.dialect != "latex" and near.name != "^":
            one, other = (applied(sign, place, near, right) for sign in "^*")
            raise _either("The number", place, one, other)
        return product

    def signed(self) -> Recursion[Node]:
        """One factor, with its signs, its power and what else follows it."""
        token = self.next
        if self.accept("SIGN", "TILDE", "BANG"):
            bracketed = self.next.kind == "OPEN" and self.tokens[self.next.close + 1].kind != "POWER"
            value: Node = yield self.signed()
            if token.text != "-":
                return value if token.text == "+" else applied("not", token.place, value)
            negative = applied("negate", token.place, value)
            if self.dialect == "excel" and value.name == "^" and not (bracketed or value.text):
                base, power = value.parts
                theirs = as_text(applied("^", token.place, applied("negate", token.place, base), power))
                one = f"{theirs}, as Excel reads it,"
                raise ambiguous("A minus before a power", token.place, one, f"-({as_text(value)})")
            return negative
        if self.accept("ROOT"):
            degree = numeral(2 + "√∛∜".index(token.text), token.place)
            return called("root", token.place, Node("list", token.place, ((yield self.signed()), degree)), "")
        value = self.leaf() if token.kind in ("NUMBER", "LETTER") else (yield self.atom())
        value = self.with_postfixes(value)
        return (yield self.power(value)) if self.next.kind == "POWER" else value

    def with_postfixes(self, value: Node) -> Node:
        while True:
            token, after = self.next, self.ahead(1)
            if self.accept("BANG", "POSTFIX"):
                name = {"!": "factorial", "!!": "!!", "_": "relu"}.get(token.text.rstrip("{+}"))
                value = applied(name, token.place, value) if name else in_radians(token.place, value)
            elif token.kind == "PERCENT" and (self.dialect == "excel" or after.kind not in (*STARTS, "SIGN")):
                if self.last.kind != "NUMBER" and self.dialect != "excel":
                    return value
                value = applied("/", self.take().place, value, numeral(100, token.place))
            elif token.kind == "PERCENT" and self.last.kind == "NUMBER" and not token.gap:
                if after.kind != "SIGN" and not after.gap:
                    return value
                raise ambiguous(
                    "“%”", token.place, f"{self.last.text}/100 for a percentage", "mod(a, b) for a remainder"
                )
            else:
                return value

    def power(self, base: Node) -> Recursion[Node]:
        natural = self.last.text == "e"
        place = self.take().place
        start, first = self.at, self.next
        if first.text == "{":
            exponent: Node = yield self.atom()
        else:
            exponent = yield self.signed()
        raised = applied("^", place, base, exponent)
        if self.accept("POWER"):  # After braces, as in x²^3.
            top = yield self.signed()
            other = applied("^", place, base, applied("^", place, exponent, top))
            raise _either("The power of a power", place, applied("^", place, raised, top), other)
        # MATLAB and Excel work from the left, and everyone else from the right.
        tower = exponent.parts[0] if exponent.name == "negate" else exponent
        bracketed = first.close == self.at - 1 or (
            first.kind == "SIGN" and self.tokens[start + 1].close == self.at - 1
        )
        if self.dialect in ("matlab", "excel") and tower.name == "^" and not (tower.text or bracketed):
            low = tower.parts[0] if tower is exponent else applied("negate", place, tower.parts[0])
            one = applied("^", place, applied("^", place, base, low), tower.parts[1])
            raise _either("The power of a power", place, one, raised)
        if base.condition and exponent.condition:
            raise _either("“^” between conditions", place, applied("xor", place, base, exponent), raised)
        while natural and self.extends_exponent(self.at - start):
            factor = yield self.signed()
            exponent = applied("*", place, exponent, factor)
            longer = applied("^", place, base, exponent)
            if self.dialect in ("latex", "wolfram"):  # These would end the exponent at once.
                raise _either("The reach of the exponent", place, longer, applied("*", place, raised, factor))
            raised = longer
        return self.with_postfixes(raised) if first.text == "{" else raised

    def extends_exponent(self, length: int) -> bool:
        """Whether the next factor carries on an exponent of e that is so many tokens long, as in e^-2x."""
        last, token = self.last, self.next
        letter = token.kind in ("LETTER", "CONSTANT") and token.text != "e"
        finished = (length > 1 and self.ahead(-2).kind == "POWER") or (length == 1 and token.gap)
        if last.kind in _COEFFICIENTS and not finished:
            return letter or token.kind in ("OPEN", "FRACTION")
        return letter and not token.gap and last.kind in (*_COEFFICIENTS, "LETTER")

    def leaf(self) -> Node:
        token = self.take()
        if token.kind == "NUMBER":
            return Node("number", token.place, text=token.text.removesuffix("."))
        bracket, index = self.next, self.ahead(1)
        indexed = index.kind == "COLON" or (index.text.isdigit() and self.at + 2 == bracket.close)
        if indexed and bracket.text in ("(", "[") and not bracket.gap and len(token.text) == 1:
            advice = "Write x1 for the first input and x2 for the second, or use * for a product."
            raise located("Inputs take no index", token.place, advice)
        return Node("letter", token.place, text=token.text)

    def atom(self) -> Recursion[Node]:
        token = self.next
        kind, place = token.kind, token.place
        if kind in ("NUMBER", "LETTER"):
            return self.leaf()
        if self.accept("CONSTANT"):
            if self.next.text == "(" and self.ahead(1).text == ")":  # PI()
                self.take(), self.take()
            if token.text in CONSTANTS:
                return Node("constant", place, text=token.text)
            return Node(token.text, place)
        if kind == "OPEN":
            return (yield self.group(self.listing))
        if kind == "SERIES" or (token.text in ("sum", "prod") and self.ahead(1).kind == "BELOW"):
            return (yield self.series())
        if kind == "FUNCTION" or (kind in ("AND", "OR", "XOR", "NOT") and self.ahead(1).kind == "OPEN"):
            return (yield self.call())
        if self.accept("FRACTION", "BINOMIAL"):
            parts = (yield self.argument()), (yield self.argument())
            return applied("/" if kind == "FRACTION" else "binomial", place, *parts)
        if self.accept("RADICAL"):
            degree = (yield self.group(False)) if self.next.text == "[" else numeral(2, place)
            return called("root", place, Node("list", place, ((yield self.argument()), degree)), "")
        if kind in ("END", "DOTS"):
            raise self.unexpected()
        raise located(f"A value is missing before the “{self.lexer.typed[place]}”", place)

    def argument(self) -> Recursion[Node]:
        """Of a LaTeX command: a group, or one character, as in \\frac12."""
        token = self.next
        if len(token.text) > 1 and (token.kind == "NUMBER" or token.bare):
            if not (token.text[0].isalnum() and token.text[1:].isdigit()):
                raise located("Braces are needed around the number", token.place)
            self.next = Token("NUMBER", token.text[1:], token.place + 1)
            self.last = Token("CLOSE", "}", token.place)
            return Node(token.kind.lower(), token.place, text=token.text[0])
        return (yield self.atom())

    def script(self) -> Recursion[Node]:
        """What follows the ^ or _ of a function or a sum."""
        if self.next.text == "-":
            return applied("negate", self.take().place, (yield self.script()))
        if self.next.kind == "LETTER":
            return Node("letter", self.next.place, text=self.take().text)
        if self.next.kind == "FUNCTION":
            raise self.lexer.unknown(self.next.place)
        return (yield self.atom())

    def group(self, listing: bool, arguments: bool = False) -> Recursion[Node]:
        bracket, outer = self.take(), self.listing
        self.brackets.append(bracket)
        self.listing = listing or (bracket.text == "⦃" and self.has_colon(bracket))
        if bracket.text == "⟦":
            value: Node = yield self.rows()
        elif bracket.text in "{⦃" and self.has_colon(bracket):
            value = yield self.pieces()
        else:
            items = yield self.items()
            value = items[0] if len(items) == 1 else Node("list", bracket.place, tuple(items))
            if bracket.text == "⦃" and value.condition and not arguments:  # Desmos restricts a formula so.
                value = applied("cases", bracket.place, value, numeral(1, bracket.place))
            elif bracket.text == "⦃" and value.name == "letter" and not arguments:
                one = f"mod({value.text}, 1) for the fractional part"
                raise ambiguous("The pair of braces", bracket.place, one, f"({value.text})")
        self.expect("CLOSE")
        self.brackets.pop()
        self.listing = outer
        return (
            applied(_ENCLOSING[bracket.text], bracket.place, value) if bracket.text in _ENCLOSING else value
        )

    def has_colon(self, bracket: Token) -> bool:
        at = self.at
        while at < bracket.close and self.tokens[at].kind != "COLON":
            at = max(at, self.tokens[at].close) + 1
        return at < bracket.close

    def pieces(self) -> Recursion[Node]:
        """Desmos's {x < 0: -x, x}."""
        bracket, parts = self.last, []
        while True:
            parts.append((yield self.choice()))
            if self.accept("COLON"):
                parts.append((yield self.choice()))
            elif bracket.text == "⦃" and parts[-1].condition:
                parts.append(numeral(1, bracket.place))
            if len(parts) % 2 or not self.accept("COMMA"):
                return applied("cases", bracket.place, *parts)

    def rows(self) -> Recursion[Node]:
        """LaTeX's cases."""
        place, parts = self.last.place, list[Node]()
        while self.next.kind != "CLOSE" and len(parts) % 2 == 0:
            self.accept("CELL")
            value = yield self.expression(Binding.OR)
            while self.accept("COMMA", "CELL", "FOR", "COLON") or (self.next.text == "if" and self.take()):
                pass
            if not self.accept("ELSE"):
                tests = yield self.items()
                parts.append(reduce(lambda a, b: applied("and", place, a, b), tests))
            parts.append(value)
            self.accept("ROW")
        if not parts:
            raise located("The cases are empty", place)
        return applied("cases", place, *parts)

    def series(self) -> Recursion[Node]:
        """Reads a ∑ or ∏. Its term is the product that follows, so that a plus or a minus ends it."""
        token = self.take()
        name, place = "sum" if token.text in ("∑", "sum") else "prod", token.place
        last = (yield self.script()) if self.accept("POWER") else None
        index, first, end, *step = (yield self.lower_limit()) if self.accept("BELOW") else [None] * 3
        last = end or last or ((yield self.script()) if self.accept("POWER") else None)
        if not (index and first and last):
            raise located(r"Both limits, as in \sum_{k=1}^{5}, are needed for the terms", place)
        self.indices.append(index.text)
        term: Node = yield self.product()
        self.indices.pop()
        whole = series(name, place, term, index, first, last, *step)
        if term.text == "infix":
            inner = series(name, place, term.parts[0], index, first, last, *step)
            raise _either("The reach of “mod”", place, whole, applied("mod", place, inner, term.parts[1]))
        return whole

    def lower_limit(self) -> Recursion[list[Node | None]]:
        """The index, its first value, its last and perhaps a step, from k = 1, k = 1, 3, … or 1 ≤ k ≤ 5."""
        if not self.accept("OPEN"):
            return [None] * 3
        index: Node = yield self.expression(Binding.COMPARISON if self.ahead(1).text != "=" else Binding.SUM)
        if (index.name, index.text) == ("chain", "<= <=") and self.expect("CLOSE"):
            return [index.parts[1], index.parts[0], index.parts[2]]
        if self.next.text != "=" or not self.take():
            return [None] * 3
        first: Node = yield self.expression(Binding.SUM)
        listed = [int(first.text)] if first.whole else []
        while listed and self.accept("COMMA") and not self.accept("DOTS"):
            if not self.next.text.isdigit() or self.next.kind != "NUMBER":
                raise self.unexpected()
            listed.append(int(self.take().text))
        steps = {b - a for a, b in pairwise(listed)}
        if len(steps) > 1:
            raise located("The index must take equal steps", first.place)
        self.expect("CLOSE")
        return [index, first, None, *(numeral(step, first.place) for step in steps)]

    def call(self) -> Recursion[Node]:
        token, scripts = self.take(), dict[str, Node]()
        name, place, origin = token.text, token.place, token.library or self.dialect
        while self.next.kind in ("BELOW", "POWER") and self.next.kind not in scripts:
            kind = self.take().kind
            scripts[kind] = yield self.script()
            digits = self.last.text
            if self.dialect == "latex" and kind == "POWER" and digits.isdigit() and len(digits) > 1:
                raise ambiguous(
                    "The power", place, f"{name}^{{{digits}}}", f"{name}^{{{digits[0]}}} {digits[1:]}"
                )
        base, power = scripts.get("BELOW"), scripts.get("POWER")
        if base and (name, base.text) == ("atan", "2"):
            name, base = "atan2", None
        if base and name != "log":
            raise located("Only log takes a base, unlike the function", place)
        if power and power.name == "negate" and power.parts[0].text == "1":
            if f"a{name}" not in ARITIES:
                raise located(f"The inverse of {name} is not known", place)
            name, power = "arccot" if name == "cot" else f"a{name}", None

        def of(given: Node) -> Node:
            value = logarithm(place, given, base) if base else called(name, place, given, origin)
            if power:
                return applied("^", place, value, power, text="on the name")
            # Such a power is whole, and no minus or further power can split it.
            return Node("^", place, value.parts, "called") if value.name == "^" else value

        bracket = self.next
        hidden = bracket.text == "{" and self.dialect == "latex" and self.ahead(1).close != bracket.close - 1
        if bracket.kind != "OPEN" or (hidden and self.is_coefficient(bracket)):
            if takes_several(name, "plain") and name not in ("elu", "leaky_relu", "heaviside"):
                raise located(f"Brackets are needed around the arguments of the “{name}”", place)
            return of((yield self.bare_argument(of)))
        given: Node = yield self.group(takes_several(name, origin), arguments=True)
        if name == "log" and bracket.text == "[" and given.name == "list" and origin != "wolfram":
            raise ambiguous("The order of the arguments", place, "log(x, base)", "Log[base, x]")
        value = of(given)
        if self.next.kind == "POWER" and (hidden or bracket.text in _ENCLOSING):  # ln|x|²
            self.take()
            exponent = yield self.script()
            inner, outer = applied("^", place, given, exponent), applied("^", place, value, exponent)
            raise _either("The power", place, of(inner), outer)
        if self.next.kind == "LETTER" and self.is_constant(given) and given.name != "list":
            # Books write sin (2k − 1)x for the sine of the whole.
            sized = bracket.text == "{" and not hidden
            if hidden or (given.letters and name in TRIGONOMETRIC and not sized):
                factor = self.leaf()
                inner, outer = applied("*", place, given, factor), applied("*", place, value, factor)
                raise _either(f"The reach of “{name}”", place, of(inner), outer)
        return value

    def is_coefficient(self, brace: Token) -> bool:
        """Wikipedia puts braces around every fraction, as in \\sin {\\frac {\\pi }{2}}x."""
        inside = self.tokens[self.at + 1 : brace.close]
        return self.ahead(1).kind == "FRACTION" and all(
            t.kind != "LETTER" or t.text in self.indices for t in inside
        )

    def bare_argument(self, of: Callable[[Node], Node]) -> Recursion[Node]:
        """Without brackets, a function takes a coefficient and what it multiplies, as in sin 2πx."""
        value: Node = yield self.signed()
        while self.next.kind in STARTS and self.next.kind not in ("FUNCTION", "SERIES", "NUMBER"):
            token = self.next
            if self.is_constant(value):
                clear = token.text != "e" and (WIDE not in token.gap or self.last.text == "pi")
            elif token.kind in ("LETTER", "CONSTANT") and token.text != "e" and WIDE not in token.gap:
                clear = not token.gap and self.last.text != ")"
            elif token.text == "(" and not token.gap:
                clear = False
            else:
                break
            before = value
            value = yield self.juxtaposed(value)
            if not clear:
                outer = applied("*", token.place, of(before), value.parts[1])
                raise _either("The reach of the function", token.place, of(value), outer)
        return value


def _limits(index: Node, span: Node) -> Node:
    """Returns the index and the limits of a Python range, which stops short of its end."""
    if span.name != "range":
        raise located("A range such as range(1, 6) is needed", span.place)
    first, end, *step = span.parts if len(span.parts) > 1 else (numeral(0, span.place), *span.parts)
    if end.whole and end.text.strip("0") and len(end.text) < 10:
        last = numeral(int(end.text) - 1, end.place)
    elif end.name == "+" and end.parts[1].text == "1":
        last = end.parts[0]
    else:
        last = applied("-", end.place, end, numeral(1, end.place))
    return Node("list", span.place, (index, first, last, *step))
