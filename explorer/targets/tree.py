"""A formula as a tree, and walks over it that no depth of nesting can overflow."""

from collections.abc import Callable, Generator
from enum import IntEnum
from typing import Any, TypeAlias, TypeVar

from explorer.errors import InputError

T = TypeVar("T")
Recursion: TypeAlias = Generator[Any, Any, T]
"""A recursive function. It yields each call that it makes, and is sent the result."""

MOST_SYMBOLS = 20_000
"""In a formula whose sums and products are written out."""
COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
LOGIC = ("and", "or", "xor", "not")
_CONDITIONS = {*COMPARISONS, *LOGIC, "chain", "true", "false"}
_NO_VALUES = {
    "list": "One value is expected, not a list, in the brackets",
    "comprehension": "Put sum( ) or prod( ) around the terms",
    "keyword": "This function has no such option, given",
    "range": "A range belongs after “for k in”, unlike the one",
    "none": "A value is missing",
    "nan": "Only the default of select may be “nan”, unlike the value",
    "infinity": "Numbers must be finite, and a sum must stop at a term such as 20. There is an infinity",
}

Binding = IntEnum("Binding", "ANY OR AND NOT COMPARISON SUM PRODUCT CALL POWER ATOM")
"""How tightly a piece of a formula holds together, loosest first."""
ANY, OR, AND, NOT, COMPARISON, SUM, PRODUCT, CALL, POWER, ATOM = Binding


class Node:
    """An operator or function and its arguments, or one of these:

    - "number", "constant" and "letter", with their `text`;
    - "chain", such as 0 < x ≤ 1, with the signs between its parts in `text`;
    - "cases": a condition, its value, the next condition and so on, and perhaps a last value for the rest;
    - "sum" and "prod" over the index in `text`: the term, the first index, the last, and perhaps a step.

    On a power or a remainder, `text` may note how it was written.
    """

    __slots__ = ("letters", "name", "parts", "place", "size", "text")

    def __init__(self, name: str, place: int, parts: "tuple[Node, ...]" = (), text: str = "") -> None:
        self.name, self.place, self.parts, self.text = name, place, parts, text
        self.size: int = 1
        self.letters: dict[str, int] = {text: place} if name == "letter" else {}
        """Those that no sum within it gives a value, each with a place where it stands."""
        for k, part in enumerate(parts):
            self.size += part.size
            self.letters = part.letters | self.letters
            if k == 0 and name in ("sum", "prod"):
                self.letters.pop(text, None)
        if self.size > MOST_SYMBOLS:
            raise too_long(place)

    @property
    def condition(self) -> bool:
        return self.name in _CONDITIONS

    @property
    def whole(self) -> bool:
        """Whether it is written as a whole number."""
        return self.name == "number" and self.text.isdigit()


def applied(name: str, place: int, *parts: Node, text: str = "") -> Node:
    """A node whose parts are checked to be values, and conditions where they must be."""
    for part in parts:
        single(part)
    tests = parts if name in LOGIC else parts[:-1:2] if name in ("if", "cases") else ()
    if not all(test.condition for test in tests):
        raise located(f"A condition such as x > 0 is needed for the “{name}”", place)
    return Node(name, place, parts, text)


def single(node: Node) -> Node:
    if node.name in _NO_VALUES:
        raise located(_NO_VALUES[node.name], node.place)
    return node


def numeral(value: object, place: int) -> Node:
    return Node("number", place, text=str(value))


def located(message: str, place: int, advice: str = "") -> InputError:
    return InputError(f"{message} at character {place + 1}. {advice}".strip())


def ambiguous(what: str, place: int, one: str, other: str) -> InputError:
    one, other = (text if len(text) < 70 else f"{text[:32]}…{text[-32:]}" for text in (one, other))
    return located(f"{what} is ambiguous", place, f"Write either {one} or {other}.")


def too_long(place: int) -> InputError:
    return located(f"Written out, the formula passes the limit of {MOST_SYMBOLS:,} symbols", place)


def run(walk: Recursion[T]) -> T:
    stack: list[Recursion[Any]] = [walk]
    result: Any = None
    while stack:
        try:
            stack.append(stack[-1].send(result))
            result = None
        except StopIteration as end:
            stack.pop()
            result = end.value
    return result


def fold(root: Node, combine: Callable[[Node, list[T]], T]) -> T:
    """Combine each node with the results for its parts."""

    def walk(node: Node) -> Recursion[T]:
        results = []
        for part in node.parts:
            results.append((yield walk(part)))
        return combine(node, results)

    return run(walk(root))
