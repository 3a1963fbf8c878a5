"""Two networks and their composition, side by side.

A fold is a part of the input that the first network lays out once, without turning back. Each has a colour,
and shows in the composition as one copy of the second network.
"""

from collections.abc import Generator, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from explorer.analysis.grids import middles
from explorer.analysis.regions import Regions, iter_regions
from explorer.arrays import Domain, Floats
from explorer.document.composing import middle_neurons
from explorer.engine.jobs import Request, Result, Results
from explorer.errors import InputError
from explorer.figures.context import PlotContext, extent, steady_range
from explorer.figures.marks import Axis, Curve, Image, Mark, Plot, Plots, Point, Points, Polygons, strokes
from explorer.figures.plot2d.frames import text_size
from explorer.figures.plot2d.losses import RUN_COLOURS, run_colour
from explorer.figures.slices import slice_network
from explorer.network.composition import split_network
from explorer.network.network import Network
from explorer.topics.depth.folding import strand_marks, strands
from explorer.words import SUBSCRIPTS, counted
from explorer.work import quietly

SAMPLES, SIDE = 1025, 160
MOST_REGIONS, MOST_FOLDS = 3000, 40
"""A network with more regions is only sampled, and over two inputs, more folds than this are not coloured."""
MOST_TWINS = 32
PALE = 0.65
TITLES = "First", "Second", "Composition"


@dataclass(frozen=True)
class Stage:
    """One of the three networks, as a function of the one or two coordinates of its plot."""

    network: Network
    window: Domain
    regions: Regions | None

    def line(self, *more: Floats) -> Floats:
        """Ascending places along its one input, with every joint among them."""
        places = [self.regions.vertices[:, 0]] if self.regions else []
        if not self.regions or self.regions.of_logits:
            places.append(np.linspace(*self.window[0], SAMPLES))
        return np.unique(np.concatenate([*places, *more]))

    def at(self, points: Floats) -> Floats:
        return np.nan_to_num(self.network(points.reshape(len(points), -1))).clip(-1e100, 1e100)


class FoldedInputs(NamedTuple):
    """Points of the first plot, and the places in the second plot that the first network takes them to."""

    inputs: Floats
    places: Floats

    def source(self, place: Point, near: Point | None) -> Point:
        """An input that goes to about this place. Of several, it is the one nearest to `near`."""
        if self.inputs.shape[1] == self.places.shape[1] == 1:
            y = self.places[:, 0]
            found = _crossings(self.inputs[:, 0], y, np.clip(place[0], y.min(), y.max()))[:, None]
        else:
            spans = np.ptp(self.places, axis=0).clip(1e-300)
            away = (abs(self.places - place[: len(spans)]) / spans).sum(axis=1)
            found = self.inputs[away <= away.min() + 1.5 / SIDE]
        moves = abs(found - (near or found[0])) / np.ptp(self.inputs, axis=0)
        return tuple(found[moves.sum(axis=1).argmin()].tolist())


def composition_job(request: Request) -> Results:
    """Gives the three plots, with the FoldedInputs as the detail."""
    context = request.context
    try:
        first, second, whole, folded = yield from quietly(iter_stages(context))
    except InputError as error:
        blank = Axis("", (0, 1))
        yield Result(request, Plots((Plot((), blank, blank, str(error)),)))
        return
    # A colour bar and an axis take room beside each plot, and a title and an axis take room above and below.
    (width, height), line = request.size, text_size(*request.size)
    rooms = {n: (width / n - 7 * line, height / ceil(3 / n) - 5 * line) for n in (3, 2, 1)}
    columns, (across, down) = max(rooms.items(), key=lambda item: min(item[1]))
    draw, square = (_curve_plots, down > 1.3 * across) if len(first.window) == 1 else (_map_plots, True)
    with np.errstate(all="ignore"):
        plots = zip(draw(context, first, second, whole), TITLES, (first, second, whole), strict=True)
        titled = tuple(replace(plot, title=_title(name, stage), square=square) for plot, name, stage in plots)
    yield Result(request, Plots(titled, columns), detail=folded)


def iter_stages(context: PlotContext) -> Generator[None, None, tuple[Stage, Stage, Stage, FoldedInputs]]:
    """The first network, the second over the values that the first gives it, and the composition."""
    scene, middle = context.scene, middle_neurons(context.scene)
    if not (len(middle) and context.network.outputs):
        raise InputError("A composition needs a middle neuron and an output.")
    before, after = split_network(context.sliced, middle)
    first = yield from _stage(before, scene.window)
    if len(scene.window) == 1:
        inputs = first.line(np.linspace(*scene.window[0], SIDE))[:, None]
    else:
        grid = np.meshgrid(*(np.linspace(*side, SIDE // 2) for side in scene.window))
        corners = [first.regions.vertices] if first.regions else []
        inputs = np.vstack([np.reshape(grid, (2, -1)).T, *corners])
    places = first.at(inputs)[:, :2]
    window = tuple(_reach(column) for column in places.T)
    # Past two middle neurons, the others are held at their values for the probe.
    held = first.at(np.array([context.probe or np.mean(scene.window, axis=1)]))[0]
    second = yield from _stage(slice_network(after, tuple(range(len(window))), tuple(held.tolist())), window)
    return first, second, (yield from _stage(context.sliced, scene.window)), FoldedInputs(inputs, places)


def _stage(network: Network, window: Domain) -> Generator[None, None, Stage]:
    with suppress(InputError):
        return Stage(network, window, (yield from iter_regions(network, window, MOST_REGIONS)))
    return Stage(network, window, None)


def _reach(values: Floats) -> tuple[float, float]:
    """The interval that the values fill, or one around them if they are all but equal."""
    low, high = extent(values)
    return (low, high) if high - low > 1e-9 * max(abs(low), abs(high)) else steady_range(low, low)


def _title(name: str, stage: Stage) -> str:
    return f"{name}: {counted(len(stage.regions), 'region')}" if stage.regions else name


def _names(context: PlotContext, count: int) -> tuple[list[str], str]:
    """What the axes call so many middle neurons, and the output."""
    stem = next((name for name in "yuvw" if name not in context.scene.names), "middle")
    numbers = [""] if count == 1 else [str(k + 1).translate(SUBSCRIPTS) for k in range(count)]
    return [stem + number for number in numbers], stem + "′"


def _value_axis(name: str, values: Floats) -> Axis:
    return Axis(name, steady_range(*extent(values), 0.05))


def _crossings(x: Floats, y: Floats, level: float) -> Floats:
    """Where the straight lines between the points (x, y) reach a level."""
    z = y - level
    k = np.flatnonzero(z[:-1] * z[1:] < 0)
    return np.append(x[z == 0], x[k] - z[k] * (x[k + 1] - x[k]) / (z[k + 1] - z[k]))


def _dot(context: PlotContext, at: Floats) -> list[Mark]:
    return [Points(at, context.theme.paper, 14), Points(at, context.theme.ink, 10)]


# One input


def fold_ends(first: Stage) -> Floats:
    """The ends of the folds along one input. With several middle neurons, a fold ends where any turns."""
    x = first.line()
    rises = np.diff(y := first.at(x), axis=0)
    ways = np.sign(rises) * (abs(rises) > 1e-12 * np.ptp(y, axis=0))
    # A level stretch belongs to the fold before it.
    latest = np.maximum.accumulate(np.arange(len(ways))[:, None] * (ways != 0), axis=0)
    ways = np.take_along_axis(ways, latest, axis=0)
    return np.concatenate([x[:1], x[1:-1][(ways[:-1] * ways[1:] < 0).any(axis=1)], x[-1:]])


def _curve_plots(context: PlotContext, first: Stage, second: Stage, whole: Stage) -> Iterator[Plot]:
    theme, ends, probe = context.theme, fold_ends(first), np.array(context.probe or [])
    x = whole.line(first.line(), ends)
    y, out = first.at(x)[:, :2], whole.at(x)[:, context.output]
    names, name = _names(context, first.network.outputs)
    folds = [slice(a, b + 1) for a, b in pairwise(x.searchsorted(ends).tolist())]
    twins = _crossings(x, y[:, 0], first.at(probe)[0, 0]) if len(probe) and len(names) == 1 else probe
    twins = twins if len(twins) <= MOST_TWINS else probe

    def by_fold(across: Floats, up: Floats, width: float = 3) -> list[Mark]:
        points, gap = np.column_stack([across, up]), np.full((1, 2), np.nan)
        return [
            Curve(
                np.vstack([part for fold in own for part in (points[fold], gap)]), run_colour(k, theme), width
            )
            for k in range(RUN_COLOURS)
            if (own := folds[k::RUN_COLOURS])
        ]

    def along_input(marks: list[Mark], axis: Axis, stage: Stage, column: int) -> Plot:
        """With a ring at each other input that the first network takes to the same place as the probe."""
        if len(probe):
            at = np.column_stack([probe, stage.at(probe)[:, column]])
            level = np.column_stack([first.window[0], at[[0, 0], 1]])
            rings = np.column_stack([twins, stage.at(twins)[:, column]]) if len(twins) else at
            marks = [Curve(level, theme.muted, 1, True), *marks, Points(rings, theme.ink, 10, "ring")]
            marks += _dot(context, at)
        return Plot(tuple(marks), context.axis(0), axis)

    if len(names) == 1:
        yield along_input(by_fold(x, y[:, 0]), _value_axis(names[0], y), first, 0)
        spans = [extent(y[fold]) for fold in folds]
        yield _second_curve(context, second, spans, first.at(probe) if len(probe) else None, names[0], name)
    else:
        # A curve for each of the two, of which the second is the thinner.
        marks = [*by_fold(x, y[:, 0]), *by_fold(x, y[:, 1], 1.3)]
        marks += [Curve(y[:0], theme.muted, w, label=each) for each, w in zip(names, (3, 1.3), strict=False)]
        yield along_input(marks, _value_axis(", ".join(names[:2]), y), first, 0)
        dot = _dot(context, first.at(probe)[:, :2]) if len(probe) else []
        yield _heat_map(context, second, context.output, names, [*by_fold(*y.T), *dot])
    yield along_input(by_fold(x, out), _value_axis(name, out), whole, context.output)


def _second_curve(
    context: PlotContext,
    second: Stage,
    spans: list[tuple[float, float]],
    probed: Floats | None,
    name: str,
    output: str,
) -> Plot:
    """The second network over one middle neuron. Beneath it, a bar shows how much of it each fold covers."""
    theme, y = context.theme, second.line()
    values = second.at(y)[:, context.output]
    low, high = _value_axis(output, values).range
    spans = spans if len(spans) <= 2 * RUN_COLOURS else []
    pitch = (high - low) * min(0.05, 0.3 / max(len(spans), 1))
    marks: list[Mark] = [
        Curve(np.column_stack([span, [low - pitch * k] * 2]), run_colour(k, theme), 3)
        for k, span in enumerate(spans)
    ]
    marks.append(Curve(np.column_stack([y, values]), theme.ink, 2.5))
    up = Axis(output, (low - pitch * len(spans), high))
    if probed is not None:
        at = np.column_stack([probed, second.at(probed)[:, context.output]])
        marks.insert(0, Curve(np.column_stack([at[[0, 0], 0], up.range]), theme.muted, 1, True))
        marks += _dot(context, at)
    return Plot(tuple(marks), Axis(name, second.window[0]), up)


# Two inputs


def _map_plots(context: PlotContext, first: Stage, second: Stage, whole: Stage) -> Iterator[Plot]:
    """Each linear region of the first network is a fold. Without regions, a grid shows how it bends."""
    theme, (names, name) = context.theme, _names(context, first.network.outputs)
    probe = np.array([context.probe]) if context.probe else None
    probed = None if probe is None else first.at(probe)[:, :2]
    few = first.regions and len(first.regions) <= MOST_FOLDS and not first.regions.of_logits
    folds = [region.vertices for region in first.regions] if first.regions and few else []
    here = [] if probe is None else _dot(context, probe)

    def rims(polygons: list[Floats], window: Domain) -> list[Mark]:
        lines = (_inset(corners, window) for corners in polygons)
        return [Curve(np.vstack([rim, rim[:1]]), run_colour(k, theme), 2.2) for k, rim in enumerate(lines)]

    outlines = rims(folds, first.window)
    if len(names) == 1:
        yield _heat_map(context, first, 0, [], [*outlines, *here])
        yield _second_curve(context, second, [extent(first.at(f)) for f in folds], probed, names[0], name)
    else:
        if folds:
            tints = (theme.fade(run_colour(k, theme), 0.25) for k in range(len(folds)))
            before: list[Mark] = [Polygons(f[None], tint) for f, tint in zip(folds, tints, strict=True)]
            after = rims([first.at(fold)[:, :2] for fold in folds], second.window)
        else:
            plain, grid = context.without_probe(), strands(context).reshape(-1, 2)
            before, after = strand_marks(plain, grid), strand_marks(plain, first.at(grid)[:, :2])
        yield Plot((*before, *outlines, *here), context.axis(0), context.axis(1))
        there = [] if probed is None else _dot(context, probed)
        yield _heat_map(context, second, context.output, names, [*after, *there])
    yield _heat_map(context, whole, context.output, [], [*outlines, *here])


def _inset(corners: Floats, window: Domain) -> Floats:
    """A polygon drawn a little towards its middle, so that two neighbours both show their rims."""
    inward = corners.mean(axis=0) - corners
    lengths = np.hypot(*(inward / np.ptp(window, axis=1)).T)[:, None]
    return corners + inward * np.minimum(0.012 / lengths.clip(1e-300), 0.3)


def _heat_map(context: PlotContext, stage: Stage, column: int, names: list[str], over: list[Mark]) -> Plot:
    """A pale map of one output, with the edges of its regions. Without `names`, it is over the inputs."""
    theme, (x, y) = context.theme, stage.window
    values = stage.network.on_grid(*(middles(np.linspace(*side, SIDE + 1)) for side in (x, y)))[..., column].T
    scale = theme.scale(*steady_range(*extent(values)), PALE)
    marks: list[Mark] = [Image(scale(values), x, y, (values, scale))]
    if found := stage.regions:
        inner = np.flatnonzero(found.layers)
        edges = np.stack([found.vertices[inner], found.vertices[found.following[inner]]], axis=1)
        marks.append(Curve(strokes(edges), theme.ink + "38", 1))
    axes = [Axis(*pair) for pair in zip(names, (x, y), strict=False)] or [context.axis(k) for k in (0, 1)]
    return Plot((*marks, *over), axes[0], axes[1], scale=scale)
