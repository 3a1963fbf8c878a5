"""A target given as a typed formula."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from msgspec import Struct
from numpy.typing import ArrayLike

from explorer.arrays import Domain, Floats
from explorer.enclosures import Bounds, Enclosure
from explorer.errors import InputError
from explorer.targets.domain import as_domain
from explorer.targets.faults import Fault, FaultSearch
from explorer.targets.parser import LONGEST
from explorer.targets.reading import check_length, read
from explorer.targets.spelling import shown
from explorer.words import counted

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")


class Formula(Struct, frozen=True, omit_defaults=True, tag="formula"):
    """Raises InputError when made from text that cannot be read."""

    text: str
    migrated: bool = False
    """Whether it may pass the limit of length, because it was spelled out from an older file."""

    def __post_init__(self) -> None:
        if not isinstance(self.text, str):
            raise InputError(f'A formula is text, such as "sin(x)", not {type(self.text).__name__}.')
        check_length(self.text, LONGEST * (20 if self.migrated else 1))
        read(self.text)

    @property
    def inputs(self) -> int:
        """How many inputs it needs. It can be given more."""
        return len(read(self.text).names)

    @property
    def outputs(self) -> int:
        return len(read(self.text).program.outputs)

    @property
    def classes(self) -> bool:
        """Whether it is a condition, with the values 0 and 1."""
        return read(self.text).classes

    @property
    def latex(self) -> str:
        """How it was read, as LaTeX without the dollar signs."""
        return read(self.text).latex

    @property
    def reading(self) -> str:
        """How it was read, as plain text with every sign and bracket spelled out."""
        return read(self.text).text

    def names(self, inputs: int) -> tuple[str, ...]:
        """A label for each of so many axes, in the formula's own style."""
        own = read(self.text).names
        numbered = [f"x{k + 1}" for k in range(inputs + len(own))]
        spare = numbered if len(own[0]) > 1 or inputs > 3 else [*"xyz"]
        if own == tuple("xyz")[: len(own)]:
            own = ()
        names = [*own, *(name for name in spare if name not in own)]
        return tuple(name.translate(_SUBSCRIPTS) for name in names[:inputs])

    def __call__(self, points: ArrayLike) -> Floats:
        """Shape (n, inputs) → (n, outputs). NaN or ±inf where it is undefined."""
        table = np.asarray(points, float)
        if table.ndim != 2:
            raise InputError(f"Points must have the shape (n, inputs), not {table.shape}.")
        return self.evaluate(list(table.T), table.shape[:1])

    def on_grid(self, *axes: ArrayLike) -> Floats:
        """One array of coordinates per input → shape (len(axes[0]), …, outputs)."""
        lines = np.ix_(*(np.asarray(axis, float).ravel() for axis in axes))
        return self.evaluate([line.astype(float, copy=False) for line in lines], tuple(a.size for a in lines))

    def check(self, domain: Domain) -> None:
        """Raise InputError unless it is defined and bounded on the whole closed domain."""
        if fault := self.fault(domain):
            advice = "Change the formula or the domain."
            if fault.why == "is 0/0":
                advice = "For sin(x)/x write sinc(x); otherwise choose a domain without that point."
            raise InputError(f"{self.describe(fault, len(as_domain(domain)))}. {advice}")

    def fault(self, domain: Domain) -> Fault | None:
        """A place where it is undefined or unbounded, if one is found."""
        domain = as_domain(domain)
        self._require(len(domain), "the domain has intervals for")
        return _fault(self, domain)

    def describe(self, fault: Fault, inputs: int) -> str:
        names, axes = self.names(inputs), read(self.text).program.axes
        place = ", ".join(f"{names[k]} = {shown(fault.point[k])}" for k in axes) or "every point"
        why = f", where it {fault.why}" if fault.why else ""
        return f"The target {fault.what} {place}{why}"

    def evaluate(self, inputs: Sequence[Floats], shape: tuple[int, ...]) -> Floats:
        """An array for each input, all of which broadcast to `shape` → (*shape, outputs)."""
        self._require(len(inputs), "was given")
        program = read(self.text).program
        values = program.values(inputs)
        return np.stack([np.broadcast_to(values[k], shape) for k in program.outputs], axis=-1, dtype=float)

    def bounds(self, low: Floats, high: Floats) -> Bounds:
        """Proven bounds, (n, outputs), wherever it is defined in boxes with corners of shape (n, inputs)."""
        self._require(low.shape[1], "was given")
        return read(self.text).program.bounds(low, high)

    def enclose(self, low: Floats, high: Floats) -> Enclosure:
        """Bounds that are tighter on small boxes, and slopes."""
        self._require(low.shape[1], "was given")
        return read(self.text).program.enclose(low, high)

    def _require(self, given: int, verb: str) -> None:
        if given < self.inputs:
            inputs = f"{counted(self.inputs, 'input')} ({', '.join(self.names(self.inputs))})"
            raise InputError(f"The formula has {inputs}, but {verb} only {given}.")


@lru_cache(maxsize=256)
def _fault(formula: Formula, domain: Domain) -> Fault | None:
    return FaultSearch(read(formula.text).program, domain[: formula.inputs]).run()
