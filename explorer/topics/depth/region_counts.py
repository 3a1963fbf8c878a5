"""Counts the linear regions of random and trained networks of each depth, and plots them by parameters."""

from collections.abc import Callable, Generator
from functools import lru_cache
from itertools import count
from math import log10
from typing import Literal, TypeAlias

import numpy as np
from msgspec.structs import replace

from explorer.analysis.regions import iter_regions
from explorer.arrays import Domain
from explorer.constructions.dense import blank_network
from explorer.constructions.zigzags import FEWEST, attainable_regions, layer_regions, zigzag_network
from explorer.document.region_counts import (
    MOST_DEPTH,
    CountedNetworks,
    CountedShape,
    CountSettings,
    RegionCounts,
)
from explorer.document.scene import Scene
from explorer.document.shape_comparison import parameters
from explorer.engine.experiments import train_from_seed
from explorer.errors import InputError
from explorer.figures.context import PlotContext
from explorer.figures.marks import Axis, Curve, Mark, Plot, Plots, Points, Text
from explorer.figures.plot2d.frames import text_size
from explorer.figures.plot2d.losses import run_colour
from explorer.learning.examples import examples
from explorer.learning.settings import Settings
from explorer.network.network import Network
from explorer.words import counted
from explorer.work import Work, as_part, held_at

MOST_PARAMETERS = 500
"""Of a network with one output. It makes 10 the greatest width for five layers."""
WIDTHS = 4
DEPTHS = range(1, MOST_DEPTH + 1)
WeightKind: TypeAlias = Literal["attainable", "random", "trained"]
KINDS: tuple[WeightKind, ...] = ("attainable", "random", "trained")
_kept_zigzags = lru_cache(maxsize=WIDTHS * MOST_DEPTH)(zigzag_network)
"""Gives the very same network again, by which its dot knows that it is open."""


def region_bound(inputs: int, depth: int, width: int) -> int:
    """No weights give more regions: each layer cuts every region of those before it at most so finely."""
    bound: int = layer_regions(inputs, width) ** depth
    return bound


def all_widths(inputs: int, depth: int) -> range:
    """From the narrowest layer that can fold every input, to the widest within the parameters."""
    too_wide = next(w for w in count(1) if parameters((inputs, *[w] * depth, 1)) > MOST_PARAMETERS)
    return range(FEWEST * inputs, too_wide)


def counted_shapes(inputs: int) -> list[tuple[int, int]]:
    """The depths and widths that are measured, with the narrowest of each depth first."""
    spans = [all_widths(inputs, depth) for depth in DEPTHS]
    widths = np.geomspace([span[0] for span in spans], [span[-1] for span in spans], WIDTHS).round()
    return list(
        dict.fromkeys((depth, int(w)) for row in widths for depth, w in zip(DEPTHS, row, strict=True))
    )


def count_regions(
    scene: Scene, settings: CountSettings, report: Callable[[RegionCounts], object]
) -> Work[RegionCounts]:
    """Trains networks on the scene's target, and counts their regions. Reports after each shape."""
    from explorer.learning.starts import reinitialised

    target, inputs = scene.target_to_learn(), len(scene.domain)
    if inputs > 2:
        raise InputError(f"Linear regions are counted for one or two inputs, and this target has {inputs}.")
    x, y = examples(target, scene.domain)
    found, shapes = RegionCounts(inputs, target.outputs, settings), counted_shapes(inputs)
    method, total = Settings("l-bfgs", "squared", epochs=settings.epochs), len(shapes) * settings.seeds
    for index, (depth, width) in enumerate(shapes):
        blank, trained = blank_network(found.sizes(depth, width)), []
        for seed in range(settings.seeds):
            run = train_from_seed(blank, x, y, method, seed, bool(scene.samples))
            trained.append((yield from as_part(run, index * settings.seeds + seed, total)).network)
        drawn, done = [reinitialised(blank, x, y, seed) for seed in range(settings.seeds)], index + 1
        before = yield from held_at(done / len(shapes), _count_each(drawn, scene.domain))
        after = yield from held_at(done / len(shapes), _count_each(trained, scene.domain))
        report(found := replace(found, shapes=(*found.shapes, CountedShape(depth, width, before, after))))
    return found


def _count_each(networks: list[Network], domain: Domain) -> Generator[None, None, CountedNetworks]:
    counts = []
    for network in networks:
        counts.append(len((yield from iter_regions(network, domain))))
    return CountedNetworks(tuple(counts), networks[np.argsort(counts, kind="stable")[(len(counts) - 1) // 2]])


def dot_network(scene: Scene, shape: CountedShape, kind: WeightKind) -> Network:
    """The network that a dot of the plots stands for."""
    if kind == "attainable":
        return _kept_zigzags(scene.domain, shape.depth, shape.width)
    return (shape.random if kind == "random" else shape.trained).network


def region_count_plots(context: PlotContext) -> Plots:
    """What is possible, what random networks have and what trained ones have, on the same axes.

    A dot's `inputs` are the indices of its shape and of its kind.
    """
    found, theme, (width, height) = context.scene.training.region_counts, context.theme, context.size
    assert found
    inputs, size = found.inputs, text_size(width, height)
    widths = {depth: all_widths(inputs, depth) for depth in DEPTHS}
    most = max(parameters(found.sizes(depth, own[-1])) for depth, own in widths.items())
    top = max(log10(region_bound(inputs, depth, own[-1])) for depth, own in widths.items())
    x, y = Axis("parameters", (0, 1.05 * most)), Axis("linear regions", (0, 1.08 * top), log=True)
    marks: dict[WeightKind, list[Mark]] = {kind: [] for kind in KINDS}
    for depth, own in widths.items():
        colour = run_colour(depth - 1, theme)
        across = [parameters(found.sizes(depth, each)) for each in own]
        for formula, dashed in ((region_bound, True), (attainable_regions, False)):
            line = np.column_stack([across, [log10(formula(inputs, depth, each)) for each in own]])
            marks["attainable"].append(Curve(line, colour, 1.3 if dashed else 2, dashed))
        for kind in KINDS:
            marks[kind] += _depth_marks(context, found, depth, kind)
    record, key = attainable_regions(inputs, MOST_DEPTH, widths[MOST_DEPTH][-1]), np.empty((0, 2))
    if inputs > 1:
        marks["attainable"].append(Curve(key, theme.muted, 1.3, True, "upper bound"))
    name = "attainable" if inputs > 1 else "bound, attained"
    marks["attainable"].append(Curve(key, theme.muted, 2, label=f"{name}: up to {record:,}"))
    # The key to the colours stands in the room above the random networks' curves.
    for depth in DEPTHS:
        place, colour = (0.05 * most, y.range[1]), run_colour(depth - 1, theme)
        anchor = 0, depth - MOST_DEPTH - 0.3
        marks["random"].append(Text(place, counted(depth, "layer"), colour, size, anchor, bold=True))
    titles = "The most possible", "Random weights", f"Trained for {counted(found.settings.epochs, 'epoch')}"
    plots = (Plot(tuple(marks[kind]), x, y, title) for kind, title in zip(KINDS, titles, strict=True))
    return Plots(tuple(plots), 3 if width > 0.9 * height else 1)


def _depth_marks(context: PlotContext, found: RegionCounts, depth: int, kind: WeightKind) -> list[Mark]:
    """The dots of one depth. Measured ones are medians, with bars from the least count to the most."""
    order = sorted((shape.width, k) for k, shape in enumerate(found.shapes) if shape.depth == depth)
    shapes, colour = [found.shapes[k] for _, k in order], run_colour(depth - 1, context.theme)
    if not shapes:
        return []
    across, marks = [parameters(found.sizes(depth, shape.width)) for shape in shapes], list[Mark]()
    if kind == "attainable":
        counts = [attainable_regions(found.inputs, depth, shape.width) for shape in shapes]
        dots = np.column_stack([across, [log10(each) for each in counts]])
    else:
        own = [shape.random if kind == "random" else shape.trained for shape in shapes]
        dots = np.column_stack([across, np.log10([each.median for each in own])])
        ranges = np.log10([(min(each.counts), max(each.counts), np.nan) for each in own])
        marks += [
            Curve(np.column_stack([np.repeat(across, 3), ranges.ravel()]), colour, 1),
            Curve(dots, colour),
        ]
    opened = [dot_network(context.scene, shape, kind) is context.scene.model.network for shape in shapes]
    marks.append(Points(dots[opened], context.theme.lit, 17, "ring"))
    rows = np.array([(k, KINDS.index(kind)) for _, k in order], float)
    return [*marks, Points(dots, colour, 7, inputs=rows)]
