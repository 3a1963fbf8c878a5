"""The View: what of a scene is shown, zoomed and selected."""

from typing import Literal, TypeAlias

import numpy as np
from msgspec import Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike

from explorer.arrays import Domain, Floats, Interval
from explorer.document.id_runs import IdRuns, RunNumber
from explorer.errors import InputError
from explorer.targets.domain import as_domain

CodeDialect: TypeAlias = Literal["numpy", "pytorch", "keras"]
DIALECTS: dict[CodeDialect, str] = {"numpy": "NumPy", "pytorch": "PyTorch", "keras": "Keras"}


class Camera(Struct, frozen=True):
    """Orbits the middle of a 3-D plot. Angles are in degrees; azimuth 0 looks from +x, and −90 from −y."""

    azimuth: float = -58.0
    elevation: float = 28.0
    zoom: float = 1.0


class ObliquePlane(Struct, frozen=True):
    """A slice on which all inputs change: the points origin + u·directions[0] + v·directions[1]."""

    origin: tuple[float, ...]
    directions: tuple[tuple[float, ...], tuple[float, ...]]
    extent: tuple[Interval, Interval]
    """The ranges of u and v."""

    def __post_init__(self) -> None:
        as_domain(self.extent)
        if any(len(each) != len(self.origin) for each in self.directions):
            raise InputError("A plane's origin and directions must have a number for each input.")

    def at(self, places: ArrayLike) -> Floats:
        """Shape (…, 2) → (…, inputs)."""
        return np.asarray(places, float) @ np.array(self.directions) + np.array(self.origin)


class AxisRange(Struct, frozen=True, omit_defaults=True):
    """The ends that the user has set for an axis or a colour scale. One that is None is automatic."""

    view: str
    plot: str
    axis: Literal["x", "y", "z", "colour"]
    low: float | None = None
    high: float | None = None

    def __post_init__(self) -> None:
        if not all(abs(end) <= 1e150 for end in (self.low, self.high) if end is not None):
            raise InputError("The ends of a range must lie between −1e150 and 1e150.")
        if self.low is not None and self.high is not None and not _is_drawable(self.low, self.high):
            raise InputError("The lower end of a range must be clearly less than its upper end.")

    def applied_to(self, automatic: Interval) -> Interval:
        """An automatic end gives way if the other has been set beyond it."""
        low = automatic[0] if self.low is None else self.low
        high = automatic[1] if self.high is None else self.high
        if _is_drawable(low, high):
            return low, high
        span = max(automatic[1] - automatic[0], 1e-3 * abs(low), 1e-3 * abs(high), 1e-100)
        return (high - span, high) if self.low is None else (low, low + span)


def _is_drawable(low: float, high: float) -> bool:
    return high - low > max(1e-9 * abs(low), 1e-150)


class View(Struct, frozen=True):
    window: Domain | None = None
    """The part of the plotted inputs that the plots are zoomed to; None for the whole domain."""
    axes: tuple[int, ...] = (0, 1)
    """Which one or two inputs are plotted. With none, `plane` is."""
    plane: ObliquePlane | None = None
    fixed: tuple[float, ...] = ()
    """A value for every input, at which those that are not plotted are held."""
    camera: Camera = Camera()
    output: int = 0
    """Which output the heat maps and the surface show."""
    before_activation: bool = False
    """Whether the surface shows the selected neuron before its activation."""
    show_target: bool = True
    show_towers: bool = True
    show_residual: bool = True
    regions: Literal["off", "slope", "layer"] = "off"
    """Whether the plots show the linear regions, and what colours them."""
    show_witness: bool = False
    """Whether to mark the rows that prove that one unit cannot do the target."""
    thresholds: bool = False
    """Whether a step unit is written with its threshold θ, rather than its bias b = −θ."""
    picked: tuple[float, ...] | None = None
    """A point whose tower is highlighted."""
    selected: IdRuns = ()
    """The selected neurons. After an undo, some may no longer exist."""
    selected_links: tuple[tuple[RunNumber, RunNumber], ...] = ()
    """The source and the target of each selected link."""
    probe: tuple[float, ...] | None = None
    """A value for every input, whose way through the network the diagram shows."""
    hidden_layer: int = -1
    """Which layer the hidden space shows, counting from 0; by default the last."""
    hidden_units: tuple[RunNumber, ...] = ()
    """The neurons on its three axes, where there are more to choose from."""
    slow_start: bool = True
    """Whether a training run gathers speed, so that a short one can be watched."""
    equations: Literal["numbers", "rounded", "symbols"] = "numbers"
    pattern: int = 0
    """Which of a Kolmogorov network's shifted patterns is shown, counting from 0."""
    show_gaps: bool = False
    """Whether its surface has the walls that stand in the gaps, and hide the squares."""
    koppen: Interval | None = None
    """The interval of Köppen's inner function that is shown, or None if the function is not."""
    dialect: CodeDialect = "numpy"
    """The library that the network's code is shown for."""
    ranges: tuple[AxisRange, ...] = ()

    def range_of(self, view: str, plot: str, axis: str, automatic: Interval) -> Interval:
        """The range of an axis or a colour scale, with whichever ends the user has set."""
        own = (each for each in self.ranges if (each.view, each.plot, each.axis) == (view, plot, axis))
        return next((each.applied_to(automatic) for each in own), automatic)

    def without_selection(self) -> "View":
        return replace(self, selected=(), selected_links=())
