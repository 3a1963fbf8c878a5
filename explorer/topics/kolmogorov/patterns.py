"""One pattern of a Kolmogorov network, and the probe's way through it, read from the network itself."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from explorer.arrays import Bools, Domain, Floats, Interval, Ints
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext, covering_range, extent
from explorer.figures.marks import Axis, Curve, Mark, Point, Points
from explorer.figures.themes import Theme
from explorer.network.curves import ActivationCurve, SigmoidSum
from explorer.words import SUBSCRIPTS

DEFAULT_PROBE = 0.6317, 0.4229
"""Where the probe stands until it is moved, in shares of the domain."""


def axes_of(scene: Scene) -> tuple[int, ...]:
    """The inputs that the patterns are drawn over, ascending: those of the plots, made up to two."""
    others = (k for k in range(len(scene.domain)) if k not in scene.axes)
    return tuple(sorted([*scene.axes, *others][:2]))


def window_of(scene: Scene) -> Domain:
    """The window over those inputs. It is zoomed only if the other plots show just them, in that order."""
    axes = axes_of(scene)
    return scene.window if scene.axes == axes else tuple(scene.domain[k] for k in axes)


def probe_of(scene: Scene) -> Point:
    """The probe's place along those inputs."""
    axes, probe = axes_of(scene), scene.view.probe
    if probe and len(probe) == len(scene.domain):
        return tuple(probe[k] for k in axes)
    sides = (scene.domain[k] for k in axes)
    return tuple(low + share * (high - low) for (low, high), share in zip(sides, DEFAULT_PROBE, strict=False))


def on_slice(scene: Scene, point: Point) -> Point:
    """A place along those inputs, with the others held where the slice is."""
    along = dict(zip(axes_of(scene), point, strict=True))
    return tuple(along.get(k, value) for k, value in enumerate(scene.fixed))


def pointer_marks(at: Point, corner: Point, theme: Theme) -> list[Mark]:
    """A dot on a curve, with dashes to the axes that meet at `corner`."""
    dot, dashes = np.array([at]), np.array([(at[0], corner[1]), at, (corner[0], at[1])])
    return [Curve(dashes, theme.lit, 1.2, True), Points(dot, theme.paper, 13), Points(dot, theme.lit, 9)]


@dataclass(frozen=True)
class Pattern:
    context: PlotContext

    @property
    def recipe(self) -> Kolmogorov:
        recipe = self.context.scene.model.recipe
        assert isinstance(recipe, Kolmogorov)
        return recipe

    @cached_property
    def axes(self) -> tuple[int, ...]:
        """The inputs that are drawn. A method's `k` is a place in this."""
        return axes_of(self.context.scene)

    @cached_property
    def units(self) -> Ints:
        """The neurons that add up to each ψ: shape (inputs, patterns, neurons)."""
        return self.recipe.inner_units(len(self.context.scene.domain))

    @property
    def strides(self) -> Floats:
        return self.recipe.strides(len(self.units))

    @property
    def count(self) -> int:
        return self.recipe.patterns

    @property
    def index(self) -> int:
        return min(max(self.context.scene.view.pattern, 0), self.count - 1)

    @property
    def title(self) -> str:
        return f"Pattern {self.index + 1} of {self.count}"

    @property
    def smooth(self) -> bool:
        """Whether splines have replaced the staircases."""
        return self.recipe.curves == "splines"

    @property
    def window(self) -> Domain:
        return window_of(self.context.scene)

    @property
    def probe(self) -> Point:
        return probe_of(self.context.scene)

    @property
    def point(self) -> Point:
        """The probe, with a value for every input."""
        return on_slice(self.context.scene, self.probe)

    @cached_property
    def levels(self) -> Floats:
        """Each ψ at the probe: shape (inputs, patterns)."""
        values = self.context.network.units_at(self.units.ravel(), [self.point])
        return values.reshape(self.units.shape).sum(axis=-1)

    @cached_property
    def r(self) -> float:
        """The sum that g is given at the probe."""
        return float(self.strides @ self.levels[:, self.index])

    @property
    def held(self) -> float:
        """The part of r that comes from the inputs that are not drawn."""
        return float(np.delete(self.strides * self.levels[:, self.index], self.axes).sum())

    @cached_property
    def g(self) -> ActivationCurve | SigmoidSum:
        return self.recipe.outer_curve(self.context.network, self.context.output, self.index)

    @cached_property
    def height(self) -> float:
        """g at the probe."""
        return float(self.g([self.r])[0])

    def votes(self) -> Floats:
        """Each pattern's g at the probe."""
        network, output = self.context.network, self.context.output
        sums = enumerate(self.strides @ self.levels)
        return np.concatenate([self.recipe.outer_curve(network, output, q)([r]) for q, r in sums])

    def gaps(self) -> Bools:
        """Whether the probe is in a gap: shape (inputs, patterns)."""
        lines = (self.recipe.places(*side) for side in self.context.scene.domain)
        steps = self.recipe.staircase()([w * x + b for (w, b), x in zip(lines, self.point, strict=True)])
        return np.asarray((abs(np.round(steps) - steps) > 1e-9) & (not self.smooth))

    @property
    def heights(self) -> Interval:
        values = self.g.values[1:] if isinstance(self.g, SigmoidSum) else self.g.values
        return covering_range(self.context.sample_range, extent(values))

    def name(self, letter: str) -> str:
        return letter + str(self.index + 1).translate(SUBSCRIPTS)

    def axis(self, k: int) -> Axis:
        return Axis(self.context.scene.names[self.axes[k]], self.window[k])

    def sums(self, *places: Floats) -> Floats:
        """r on a grid over the inputs that are drawn."""
        terms = (
            self.strides[self.axes[k]] * self.psi(k, u, [self.index])[:, 0] for k, u in enumerate(places)
        )
        return reduce(np.add.outer, terms) + self.held

    def values(self, *places: Floats) -> Floats:
        """g on such a grid."""
        return self.g.overwrite(self.sums(*places))

    def steps(self, k: int, u: Floats, patterns: list[int]) -> Floats:
        """The neurons of ψ along input k: shape (len(u), patterns, neurons)."""
        units = self.units[self.axes[k], patterns]
        grid = (u if axis == self.axes[k] else [0.0] for axis in range(len(self.units)))
        return self.context.network.unit_values(units.ravel(), *grid).reshape(len(u), *units.shape)

    def psi(self, k: int, u: Floats, patterns: list[int]) -> Floats:
        """The values of ψ along input k: shape (len(u), patterns)."""
        return self.steps(k, u, patterns).sum(axis=-1)

    def knots(self, k: int) -> tuple[Floats, Floats]:
        """The knots of ψ along input k, and its values there. Neurons follow those of the staircase."""
        curve = self.context.network.groups[1].activation.curve or self.recipe.staircase()
        weight, biases = self.recipe.places(*self.context.scene.domain[self.axes[k]])
        return (curve.knots - biases[self.index]) / weight, curve.values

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
