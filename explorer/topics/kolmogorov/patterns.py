"""One pattern of a Kolmogorov network, and the probe's way through it, read from the network itself."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.arrays import Domain, Floats, Interval, Ints
from explorer.constructions.kolmogorov import parts
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext, covering_range, extent
from explorer.figures.marks import Axis, Curve, Mark, Point, Points
from explorer.figures.themes import Theme
from explorer.network import curves
from explorer.network.network import Network
from explorer.words import SUBSCRIPTS

DEFAULT_PROBE = 0.6317, 0.4229
"""Where the probe stands until it is moved, in shares of the domain."""


def window_of(scene: Scene) -> Domain:
    """The window over both inputs in their own order, whichever the other plots show."""
    return scene.window if scene.axes == (0, 1) else scene.domain


def probe_of(scene: Scene) -> Point:
    if (probe := scene.view.probe) and len(probe) == 2:
        return probe
    return tuple(
        low + share * (high - low) for (low, high), share in zip(scene.domain, DEFAULT_PROBE, strict=True)
    )


def curve_of(network: Network, unit: int) -> curves.ActivationCurve:
    curve = next(group for group in network.groups if unit in group.neurons).activation.curve
    assert curve
    return curve


def pointer_marks(at: Point, corner: Point, theme: Theme) -> list[Mark]:
    """A dot on a curve, with dashes to the axes that meet at `corner`."""
    dot, dashes = np.array([at]), np.array([(at[0], corner[1]), at, (corner[0], at[1])])
    return [Curve(dashes, theme.lit, 1.2, True), Points(dot, theme.paper, 13), Points(dot, theme.lit, 9)]


@dataclass(frozen=True)
class Pattern:
    context: PlotContext

    @cached_property
    def units(self) -> Ints:
        """Shape (3, patterns): ψ of x, ψ of y, and g."""
        own = parts(self.context.network)
        return np.vstack([own.inner, own.outer[self.context.output]])

    @property
    def count(self) -> int:
        return self.units.shape[1]

    @property
    def index(self) -> int:
        return min(max(self.context.scene.view.pattern, 0), self.count - 1)

    @property
    def title(self) -> str:
        return f"Pattern {self.index + 1} of {self.count}"

    @property
    def smooth(self) -> bool:
        """Whether splines have replaced the staircases."""
        return getattr(self.context.scene.model.recipe, "curves", "") == "splines"

    @property
    def window(self) -> Domain:
        return window_of(self.context.scene)

    @property
    def probe(self) -> Point:
        return probe_of(self.context.scene)

    @cached_property
    def probed(self) -> Floats:
        """The values of `units` at the probe."""
        return self.context.network.units_at(self.units.ravel(), [self.probe]).reshape(3, -1)

    @cached_property
    def r(self) -> float:
        """The sum that g is given at the probe."""
        x, y = np.array(self.probe)[:, None]
        return float(self.values(x, y, activated=False)[0, 0])

    @cached_property
    def g(self) -> curves.ActivationCurve:
        return curve_of(self.context.network, self.units[2, self.index])

    @property
    def heights(self) -> Interval:
        return covering_range(self.context.sample_range, extent(self.g.values))

    def name(self, letter: str) -> str:
        return letter + str(self.index + 1).translate(SUBSCRIPTS)

    def axis(self, k: int) -> Axis:
        return Axis(self.context.scene.names[k], self.window[k])

    def values(self, xs: Floats, ys: Floats, activated: bool = True) -> Floats:
        """g on a grid, or else r."""
        return self.context.network.unit_values([self.units[2, self.index]], xs, ys, activated=activated)[
            ..., 0
        ]

    def psi(self, k: int, u: Floats, patterns: list[int], activated: bool = True) -> Floats:
        """The values of ψ along input k: shape (len(u), patterns)."""
        axes = (u, u[:1]) if k == 0 else (u[:1], u)
        values = self.context.network.unit_values(self.units[k, patterns], *axes, activated=activated)
        return values.reshape(len(u), -1)

    def knots(self, k: int) -> tuple[Floats, Floats]:
        """The knots of ψ along input k, and its values there."""
        ends = np.array(self.context.scene.domain[k])
        curve = curve_of(self.context.network, self.units[k, self.index])
        first, last = self.psi(k, ends, [self.index], activated=False)[:, 0]
        return ends[0] + (curve.knots - first) * (np.ptp(ends) / (last - first)), curve.values

    def stretches(self, k: int, rising: bool) -> Floats:
        """The joins of a staircase, or else its treads, cut to the window: shape (n, 2)."""
        at, values = self.knots(k)
        at, values = np.r_[-np.inf, at, np.inf], np.pad(values, 1, "edge")
        spans = np.column_stack([at[:-1], at[1:]])[(np.diff(values) != 0) == rising].clip(*self.window[k])
        return spans[spans[:, 1] - spans[:, 0] > 1e-9 * np.ptp(self.window[k])]

    def samples(self, k: int, count: int, between: int) -> Floats:
        """Even places along input k, and `between` more from knot to knot, so that no join is missed."""
        (low, high), at = self.window[k], self.knots(k)[0]
        fine = np.linspace(at[:-1], at[1:], between + 2)
        return np.union1d(np.linspace(low, high, count), fine[(fine > low) & (fine < high)])
