"""The PlotContext that every figure is drawn from, and the ranges of axes."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil, floor, log10

import numpy as np

from explorer.analysis.error import Error
from explorer.analysis.outliers import range_without_outliers, range_without_tails
from explorer.analysis.scores import Score
from explorer.arrays import Domain, Floats, Interval
from explorer.document.detected_towers import DetectedTowers, detect_towers
from explorer.document.scene import Scene
from explorer.figures.marks import Axis, ColourScale, Point
from explorer.figures.slices import SlicedTarget, on_plot, range_of_all_slices, slice_network
from explorer.figures.themes import Theme
from explorer.network.network import Network
from explorer.targets.data import Data, notation_of
from explorer.targets.jumps import obstacle

GREYS = np.array([[grey, grey, grey, 255] for grey in range(256)], np.uint8)


@dataclass(frozen=True)
class PlotContext:
    scene: Scene
    network: Network
    theme: Theme
    size: tuple[int, int]
    """The room for the figure, in the pixels that marks are measured in."""
    error: Error | None = None
    score: Score | None = None
    editing: bool = False
    """Whether the ranges leave room for handles and tools, which an audience does not see."""

    @property
    def output(self) -> int:
        return min(max(self.scene.view.output, 0), self.network.outputs - 1)

    @property
    def picked_cell(self) -> tuple[int, ...] | None:
        recipe, point = self.scene.model.towers, self.scene.view.picked
        domain = self.scene.domain
        return recipe.cell(point, domain) if recipe and point and len(point) == len(domain) else None

    @cached_property
    def sliced(self) -> Network:
        """The network as a function of the plotted inputs."""
        scene = self.scene
        return on_plot(scene) if scene.plane else slice_network(self.network, scene.axes, scene.fixed)

    @property
    def target(self) -> SlicedTarget | None:
        """The target as a function of the plotted inputs, if it has values everywhere."""
        scene = self.scene
        return SlicedTarget(scene.function, scene.axes, scene.fixed) if scene.function else None

    @cached_property
    def sample_range(self) -> Interval | None:
        """The range of the samples' values, without outliers."""
        samples = self.scene.samples
        if not (samples and len(samples.points)):
            return None
        if samples.classes:
            return 0.0, 1.0
        return self._without_outliers or extent(samples.values[:, max(self.output, 0)])

    @property
    def _without_outliers(self) -> Interval | None:
        samples = self.scene.samples
        if not samples or samples.classes or self.is_picture:
            return None
        return range_without_outliers(samples, max(self.output, 0))

    @property
    def has_outliers(self) -> bool:
        """Whether the ranges leave rows of the table out. Unlike a pole, those have a value to be told."""
        return self._without_outliers is not None

    def without_strays(self, *values: Floats) -> Interval | None:
        """The range of values that a plot should keep to, if a table's outliers or a pole would flatten it.

        A domain holds no pole, but a zoomed-out plot may. The formula tells one from a tall peak.
        """
        scene = self.scene
        if self._without_outliers:
            return range_without_tails(*values)
        if not (scene.function and scene.view.window and (usual := range_without_tails(*values))):
            return None
        sides = dict(zip(scene.axes, scene.window, strict=True))
        found = obstacle(scene.function, tuple(sides.get(k, side) for k, side in enumerate(scene.domain)))
        return usual if found and found.kind == "pole" else None

    def value_range(
        self,
        view: str,
        axis: str,
        target: Interval | None,
        network: Interval,
        *values: Floats,
        margin: float = 0,
    ) -> Interval:
        """The main plot's range of values, as set or else without strays. `values` are the target's."""
        usual = self._without_outliers or (self.without_strays(*values) if values else None)
        if usual:  # The network may follow the strays.
            low, high = target = usual
            network = (
                network[0] if network[0] > 2 * low - high else low,
                network[1] if network[1] < 2 * high - low else high,
            )
        automatic = covering_range(target, network, margin)
        return self.scene.view.range_of(view, "0", axis, automatic)

    def with_other_slices(self, values: Interval | None) -> Interval | None:
        """A range of this slice's values, widened to hold those of the other slices."""
        others = range_of_all_slices(self.scene, max(self.output, 0))
        return extent(np.array([*values, *others])) if values and others else values or others

    def without_probe(self) -> "PlotContext":
        """The context without its probe. The slice stays where it is, even if it followed the probe."""
        return replace(self, scene=self.scene.with_view(probe=None, fixed=self.scene.fixed))

    @property
    def towers(self) -> tuple[DetectedTowers, ...]:
        if self.scene.plane or not self.network.outputs:
            return ()
        scene, found = self.scene, detect_towers(self.sliced, self.output)
        if found or len(scene.axes) < 2 or self.network.inputs <= 2:
            return found
        held = tuple((k, x) for k, x in enumerate(scene.fixed) if k not in scene.axes)
        return tuple(towers.along(scene.axes) for towers in detect_towers(self.network, self.output, held))

    @property
    def picked(self) -> Point | None:
        return self.scene.on_slice(self.scene.view.picked)

    @property
    def probe(self) -> Point | None:
        return self.scene.on_slice(self.scene.view.probe)

    @property
    def worst(self) -> Point | None:
        """The place of the worst error, if it is on the slice. Rows are marked in their own way."""
        error = self.error
        if not (error and error.worst and self.scene.function) or error.is_rounding(error.worst):
            return None
        return self.scene.on_slice(tuple(error.at))

    @property
    def picked_footprint(self) -> Domain | None:
        scene, point = self.scene, self.picked
        if not point:
            return None
        if scene.model.towers and (cell := self.picked_cell):
            box = scene.model.towers.footprint(cell, scene.domain)
            return tuple(box[k] for k in scene.axes)
        for towers in self.towers:
            if (index := towers.under(point)) is not None:
                sides = zip(towers.walls[index].tolist(), scene.axes, strict=True)
                return tuple((max(a, scene.domain[k][0]), min(b, scene.domain[k][1])) for (a, b), k in sides)
        return None

    def axis(self, index: int) -> Axis:
        scene, interval = self.scene, self.scene.window[index]
        if scene.plane:
            return Axis(f"{scene.axis_names[index]}, a mix of {len(scene.domain):,} inputs", interval)
        return self.input_axis(scene.axes[index], interval)

    def input_axis(self, index: int, interval: Interval) -> Axis:
        return Axis(self.scene.names[index], interval, notation=notation_of(self.scene.target, index))

    @property
    def is_picture(self) -> bool:
        return isinstance(self.scene.target, Data) and self.scene.target.is_picture

    def colours(self, values: Interval) -> ColourScale:
        """The colour scale for the network's values: greys for a picture, or else the theme's."""
        return ColourScale(*values, GREYS) if self.is_picture else self.theme.scale(*values)

    @property
    def quantity(self) -> str:
        """What an axis of the network's values is called: by the target, or else by the output neuron."""
        scene, classes = self.scene, self.scene.samples.classes if self.scene.samples else ()
        if isinstance(scene.target, Data) and scene.target.responses and scene.outputs:
            return scene.target.responses[min(max(self.output, 0), scene.target.outputs - 1)]
        if len(classes) == 2 and scene.outputs == 1 and classes != ("0", "1") and len("".join(classes)) < 16:
            return f"{classes[0]} (0) to {classes[1]} (1)"
        inputs = ", ".join(scene.names) if len(scene.domain) <= 3 else ""
        if scene.outputs > 1 or not 0 < len(inputs) <= 10:
            return "output"
        return f"{'f' if scene.function and 'f' not in scene.names else 'out'}({inputs})"


def extent(*arrays: Floats) -> Interval:
    """The least and the greatest finite value."""
    finite = np.concatenate([np.empty(0), *(array[np.isfinite(array)] for array in arrays)])
    return (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)


def steady_range(low: float, high: float, margin: float = 0, flat: float = 1e-11) -> Interval:
    """A range widened to round numbers, so that an axis stands still while the samples shift a little.

    One that is narrower than `flat` times its size counts as a single value.
    """
    low, high = (min(max(end, -1e300), 1e300) for end in (low, high))
    size = max(abs(low), abs(high))
    if high - low <= max(flat * size, 1e-290):
        low, high = (low - size / 2, high + size / 2) if size > 1e-280 else (-1, 1)
    span = high - low
    step = 10.0 ** floor(log10(span / 2.5)) / 4
    slack = 0.02 * step - margin * span
    return floor((low + slack) / step) * step, ceil((high - slack) / step) * step


def covering_range(target: Interval | None, network: Interval, margin: float = 0) -> Interval:
    """The target's range, widened only if the network clearly leaves it."""
    if target is None:
        return steady_range(*network, margin)
    low, high = target
    if low == high == 0 and max(map(abs, network)) < 1e-9:  # Rounding is no reason to magnify zero.
        network = target
    leeway = max(0.01, margin) * (high - low)
    return steady_range(
        network[0] if network[0] < low - leeway else low,
        network[1] if network[1] > high + leeway else high,
        margin,
        # Towers miss a constant by a hair, which is no reason to magnify it.
        1e-4 if low == high else 1e-11,
    )


def symmetric_range(values: Interval) -> Interval:
    """The least range ±(1, 2 or 5 times a power of ten) that holds the values. It is for errors."""
    reach = min(max(abs(values[0]), abs(values[1]), 1e-9), 1e300)
    power = 10.0 ** floor(log10(reach))
    reach = next(power * m for m in (1, 2, 5, 10, 20) if power * m >= reach)
    return -reach, reach
