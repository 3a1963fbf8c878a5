"""A Boolean function, given by its table."""

from functools import lru_cache

import numpy as np
from msgspec import Struct

from explorer.arrays import Bools, Domain, Floats
from explorer.errors import InputError
from explorer.targets.domain import check_inputs

MOST_INPUTS = 12


class TruthTable(Struct, frozen=True, tag="truth", omit_defaults=True):
    column: str
    """A 0 or a 1 for each row. The rows count up in binary, the first input being the most significant."""
    signed: bool = False
    """Whether the inputs are −1 and 1, rather than 0 and 1. A step unit's output is 0 or 1 either way."""
    expression: str = ""
    """What was typed, if the table came from that."""
    variables: tuple[str, ...] = ()
    """The inputs' names; by default a, b, c, …"""
    outputs = 1
    classes = ("false", "true")

    def __post_init__(self) -> None:
        rows = len(self.column)
        if self.column.strip("01"):
            raise InputError("A truth table's outputs must each be 0 or 1.")
        if rows < 2 or rows & (rows - 1):
            raise InputError(f"A truth table has 2, 4, 8, … rows, a power of two, not {rows:,}.")
        if self.inputs > MOST_INPUTS:
            raise InputError(f"This truth table has {self.inputs} inputs, and the limit is {MOST_INPUTS}.")
        if len(self.variables) not in (0, self.inputs) or not all(self.variables):
            raise InputError(f"A truth table of {self.inputs} inputs needs as many names.")

    @property
    def inputs(self) -> int:
        return len(self.column).bit_length() - 1

    @property
    def text(self) -> str:
        return self.expression or f"a truth table of {len(self.column):,} rows"

    @property
    def bits(self) -> Bools:
        """Shape (rows, inputs)."""
        return _bits(self.inputs)

    @property
    def points(self) -> Floats:
        return np.where(self.bits, 1.0, -1.0 if self.signed else 0.0)

    @property
    def values(self) -> Floats:
        return (np.frombuffer(self.column.encode(), np.uint8) == ord("1"))[:, None].astype(float)

    @property
    def domain(self) -> Domain:
        """The cube, with some room around it."""
        return ((-2.0, 2.0) if self.signed else (-0.5, 1.5),) * self.inputs

    def names(self, inputs: int) -> tuple[str, ...]:
        return padded(self.variables or tuple("abcdefghijkl"[: self.inputs]), inputs)

    def check(self, domain: Domain) -> None:
        check_room(domain, self.inputs)


def check_room(domain: Domain, inputs: int) -> None:
    """Rows need an interval for each of their inputs, though they may lie outside it."""
    if len(domain) < inputs:
        check_inputs(domain, inputs, "The rows have")


def padded(names: tuple[str, ...], inputs: int) -> tuple[str, ...]:
    """A target's names for its inputs, and numbered ones for those that only the network has."""
    return (*names, *(f"input {k + 1}" for k in range(len(names), inputs)))[:inputs]


@lru_cache(maxsize=2)
def _bits(inputs: int) -> Bools:
    bits = (np.arange(2**inputs)[:, None] >> np.arange(inputs)[::-1] & 1).astype(bool)
    bits.flags.writeable = False
    return bits
