"""Truth tables from typed expressions, from presets and from lists of outputs."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from typing import TYPE_CHECKING, Any

import numpy as np

from explorer.arrays import Bools, Ints
from explorer.errors import InputError
from explorer.targets.truth import MOST_INPUTS, TruthTable

if TYPE_CHECKING:
    from lark import Lark

LONGEST, DEEPEST = 10_000, 100

PRESETS: dict[str, Callable[[Ints, int], Bools]] = {
    "AND": lambda on, n: on == n,
    "OR": lambda on, n: on > 0,
    "NAND": lambda on, n: on < n,
    "NOR": lambda on, n: on == 0,
    "XOR": lambda on, n: on % 2 == 1,
    "XNOR": lambda on, n: on % 2 == 0,
    "majority": lambda on, n: 2 * on > n,
    "parity": lambda on, n: on % 2 == 1,
}
"""From how many of the n inputs are on, the output."""
_GATES = {name.lower(): rule for name, rule in PRESETS.items()} | {"maj": PRESETS["majority"]}
_WORDS = {*_GATES, "not", "implies", "iff", "true", "false"}

_GRAMMAR = r"""
?start: implication | start _IFF implication -> xnor
?implication: either | either _IMPLIES implication -> implies
?either: odd | either _OR odd -> or | either _NOR odd -> nor
?odd: both | odd _XOR both -> xor | odd _XNOR both -> xnor
?both: literal | both _AND literal -> and | both _NAND literal -> nand
?literal: atom | _NOT literal -> nor
?atom: NAME -> name | TRUE -> and | FALSE -> or | "(" start ")" | "[" start "]" | atom _PRIME -> nor
    | GATE "(" start ("," start)* ")" -> gate
_IFF.2: /iff\b|<-+>|<=+>|==?|[↔⇔≡]/i
_IMPLIES.3: /implies\b|-+>|=+>|[→⇒]/i
_OR: /or\b|\|\|?|[∨+]/i
_NOR: /nor\b|[↓⊽]/i
_XOR: /xor\b|!=|[\^⊕⊻≠]/i
_XNOR: /xnor\b|⊙/i
_AND: /and\b|&&?|[∧*·⋅]/i
_NAND: /nand\b|[↑⊼]/i
_NOT: /not\b|[~!¬]/i
_PRIME: /['’′]/
GATE: /(n?and|x?n?or|parity|maj(ority)?)\b/i
NAME: /[a-z](_?[0-9]+)?\b/i
TRUE: /(true|1)\b|⊤/i
FALSE: /(false|0)\b|⊥/i
%ignore /\s+/
"""


def parse_boolean(text: str) -> TruthTable:
    """The inputs are the names that occur, in alphabetical order, with x2 before x10."""
    from lark import Tree, UnexpectedCharacters, UnexpectedToken

    if len(text) > LONGEST:
        raise InputError(f"This expression has {len(text):,} characters, and the limit is {LONGEST:,}.")
    plain = unicodedata.normalize("NFKC", text).replace("−", "-")
    if max(accumulate((c in "([") - (c in ")]") for c in plain), default=0) > DEEPEST:
        raise InputError(f"The brackets are nested more than {DEEPEST} deep.")
    names = _names(plain)
    try:
        tree = _parser().parse(plain)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        found = error.char if isinstance(error, UnexpectedCharacters) else str(error.token)
        raise InputError(_fault(plain, found, error.pos_in_stream or 0)) from None
    bits = _rows(len(names))
    values: dict[int, Bools] = {}
    for node in tree.iter_subtrees():  # Leaves first, with no recursion.
        parts = [values.pop(id(child)) for child in node.children if isinstance(child, Tree)]
        if node.data == "name":
            value = bits[:, names.index(str(node.children[0]))]
        elif node.data == "implies":
            value = ~parts[0] | parts[1]
        else:
            # `not` is a NOR of one input; true and false are an AND and an OR of none.
            gate = _GATES[str(node.children[0] if node.data == "gate" else node.data).lower()]
            value = gate(np.reshape(parts, (-1, len(bits))).sum(axis=0), len(parts))
        values[id(node)] = value
    return TruthTable(_column(values[id(tree)]), expression=" ".join(text.split()), variables=names)


def preset(name: str, inputs: int) -> TruthTable:
    if name.lower() not in _GATES:
        raise InputError(f"There is no preset {name!r}. Choose from {', '.join(PRESETS)}.")
    if not 1 <= inputs <= MOST_INPUTS:
        raise InputError(f"A truth table has from 1 to {MOST_INPUTS} inputs, not {inputs}.")
    return TruthTable(_column(_GATES[name.lower()](_rows(inputs).sum(axis=1), inputs)))


def as_table(outputs: Any) -> TruthTable:
    """From a last column: 0s and 1s or bools, in a list or an array, or as text such as "0110"."""
    if isinstance(outputs, TruthTable):
        return outputs
    if isinstance(outputs, str):
        return TruthTable(re.sub(r"[\s,]", "", outputs))
    try:
        column = np.asarray(outputs)
    except ValueError:
        column = np.empty(())
    if not column.ndim or column.shape[1:] not in ((), (1,)):
        raise InputError("A truth table's outputs must be a flat list, such as [0, 1, 1, 0].")
    if column.dtype.kind not in "biuf" or not np.isin(column, (0, 1)).all():
        raise InputError("A truth table's outputs must each be 0 or 1.")
    return TruthTable(_column(column == 1))


def _rows(inputs: int) -> Bools:
    return TruthTable("0" * 2**inputs).bits


def _column(values: Bools) -> str:
    return (values.astype(np.uint8) + ord("0")).tobytes().decode()


def _names(text: str) -> tuple[str, ...]:
    names = dict.fromkeys(word for word in re.findall(r"\w+", text) if word.lower() not in _WORDS)
    for name in names:
        if not re.fullmatch(r"[01]|[a-zA-Z](_?[0-9]{1,6})?", name):
            raise InputError(
                f"Unknown name “{name[:30]}”. An input is one letter, or a letter and a number such as x1; "
                "join them with and, or, not, xor, nand, nor or ->."
            )
    inputs = sorted(set(names) - {"0", "1"}, key=lambda n: (n[0].lower(), int(n[1:].lstrip("_") or -1), n))
    if len(inputs) > MOST_INPUTS:
        raise InputError(f"This expression has {len(inputs)} inputs, and the limit is {MOST_INPUTS}.")
    return tuple(inputs) or ("a",)


def _fault(text: str, found: str, at: int) -> str:
    if not text.strip():
        return "Type an expression, such as a xor (b and not c)."
    if found:
        return f"Unexpected “{found}” at character {at + 1}."
    if sum(map(text.count, "([")) > sum(map(text.count, ")]")):
        return "A bracket is not closed."
    return "The expression ends too soon: an input is missing."


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr")
