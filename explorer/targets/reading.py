"""A formula's text → its inputs, its program and how it was read."""

import re
from functools import cached_property, lru_cache

from msgspec import Struct

from explorer.errors import InputError
from explorer.targets.lexer import MOST_INPUTS, Lexer
from explorer.targets.parser import LONGEST, parse
from explorer.targets.program import Program
from explorer.targets.spelling import GREEK
from explorer.targets.terms import compiled
from explorer.targets.tree import Node, ambiguous, located
from explorer.targets.writing import as_latex, as_text

MOST_OUTPUTS = 16


class Reading(Struct, frozen=True, dict=True):
    outputs: list[Node]
    names: tuple[str, ...]
    """Of the inputs that it needs."""
    program: Program

    @cached_property
    def classes(self) -> bool:
        return all(output.condition for output in self.outputs)

    @cached_property
    def latex(self) -> str:
        return as_latex(self.outputs, self.names)

    @cached_property
    def text(self) -> str:
        """With every sign and bracket spelled out."""
        body = self.outputs[0] if len(self.outputs) == 1 else Node("list", 0, tuple(self.outputs))
        result = "out" if "f" in self.names else "f"
        return f"{result}({', '.join(self.names)}) = {as_text(body)}"


def check_length(text: str, most: int = LONGEST) -> None:
    if len(text) > most:
        raise InputError(f"The formula has {len(text):,} characters, and the limit is {most:,}.")


@lru_cache(maxsize=256)
def read(text: str) -> Reading:
    lexer = Lexer(text)
    outputs = parse(lexer)
    if len(outputs) > MOST_OUTPUTS:
        raise InputError(f"The formula has {len(outputs)} outputs, and the limit is {MOST_OUTPUTS}.")
    used = dict(sorted(Node("list", 0, tuple(outputs)).letters.items(), key=lambda letter: letter[1]))
    names = tuple(lexer.declared) or _undeclared(lexer, used, text)
    letter = f"[a-z{''.join(GREEK)}][0-9]{{0,7}}"  # A cell's row has up to 7 digits.
    if len(set(names)) < len(names) or not all(re.fullmatch(letter, name) for name in names):
        raise InputError("Name each input on the left by a letter of its own, as in f(s, t) = s·t.")
    if len(names) > MOST_INPUTS:
        raise InputError(f"The formula has {len(names)} inputs, and the limit is {MOST_INPUTS}.")
    for name, place in used.items():
        if name in lexer.results:
            raise located(f"The result {name} is also used as an input", place)
        if name not in names:
            raise _stray(lexer, name, place)
    return Reading(outputs, names, compiled(outputs, names))


def _undeclared(lexer: Lexer, used: dict[str, int], text: str) -> tuple[str, ...]:
    """The inputs of a formula that does not list them."""
    if lexer.dialect == "excel" and used and all(len(name) > 1 for name in used):  # Its cells.
        return tuple(sorted(used, key=lambda cell: (cell[0], len(cell), cell)))
    # Copying from a page flattens x². On its own, x2 is the second input.
    polynomial = "x1" not in used and ("x" in used or re.search(r"^\s*y\s*=|[0-9]\s*x[2-9]", text))
    for token in lexer.tokens:
        if polynomial and token.bare and token.text in used and re.fullmatch("x[2-9]", token.text):
            digit = token.text[1]
            raise ambiguous(
                f"“{token.text}”", token.place, f"x^{digit} for a power", f"x_{digit} for an input"
            )
    if len(used) == 1 and _is_variable(lexer, *used):
        return (*used,)
    numbered = any(re.fullmatch("x[0-9]+", name) for name in used)
    names = [f"x{k + 1}" for k in range(MOST_INPUTS)] if numbered else [*"xyz"]
    return tuple(names[: 1 + max((names.index(name) for name in used if name in names), default=0)])


def _is_variable(lexer: Lexer, name: str) -> bool:
    """Whether a lone letter is an input, rather than √−1, an unknown function or an index gone astray."""
    tokens = lexer.tokens
    uses = [
        (token, tokens[k + 1])
        for k, token in enumerate(tokens)
        if (token.kind, token.text) == ("LETTER", name)
    ]
    called = all(after.text in ("(", "[") for _, after in uses)
    return not (name[0] in "xyzij" or called or _is_index(lexer, name) or any(use.bare for use, _ in uses))


def _is_index(lexer: Lexer, name: str) -> bool:
    triples = zip(lexer.tokens, lexer.tokens[2:], lexer.tokens[3:], strict=False)
    return any((a.kind, b.text, c.text) == ("BELOW", name, "=") for a, b, c in triples)


def _stray(lexer: Lexer, name: str, place: int) -> InputError:
    if _is_index(lexer, name):
        advice = "A plus or a minus ends a sum, so put brackets around its whole term."
        return located(f"The index {name} is outside its sum", place, advice)
    if re.fullmatch("[xyz]|x[0-9]+", name):
        known = ", ".join(lexer.declared) or f"either x and y, or x1 to x{MOST_INPUTS}"
        return located(f"Unexpected input “{name}”", place, f"The inputs are {known}.")
    known = (
        ", ".join(lexer.declared) or f"x and y, or x1 to x{MOST_INPUTS}, or those named as in f(s, t) = s·t"
    )
    advice = f"The inputs are {known}. Put a number in the place of a parameter."
    hint = "For Heaviside's function write step(x). " if name in "hθ" else ""
    return lexer.unknown(place, hint + advice)
