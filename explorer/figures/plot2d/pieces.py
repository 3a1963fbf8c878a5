"""A network's linear regions in the plots: joints along one input, polygons over two, and facets in 3-D."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from explorer.analysis.regions import Regions
from explorer.arrays import Floats, Interval, Ints, members
from explorer.figures import tilings
from explorer.figures.context import PlotContext, covering_range, extent, steady_range
from explorer.figures.marks import (
    ColourScale,
    Curve,
    Image,
    Mark,
    Mosaic,
    Plot,
    Plots,
    Points,
    Space,
    Surface,
    Tiles,
    rgba,
)
from explorer.figures.plot2d.maps import arrangement, probe_marks, selection_maps
from explorer.figures.plot2d.scatter import boundary_curve
from explorer.figures.themes import Theme
from explorer.figures.ticks import short
from explorer.words import counted

MOST_TILES = 40_000
"""More polygons than this are drawn as their means over pixels."""
JOINT_ROOM = 5
EDGE_ROOM = 2.5
"""Joints or edges that are fewer pixels apart than these, on average, are drawn as a tint of density."""
NAMED_LAYERS = 6
"""The legend names so many layers, and the deeper ones share a colour."""


def with_joints(context: PlotContext, regions: Regions, beneath: Callable[[PlotContext], Plots]) -> Plots:
    """Marks the joints on the curve of the output."""
    figure, theme, span = beneath(context), context.theme, context.scene.window[0]
    first, columns = figure.plots[0], max(context.size[0] - 100, 32)
    ends = np.append(regions.vertices[::2], span[1])
    slopes = regions.slopes[:, 0, context.output]
    heights = regions.network.on_grid(ends[1:-1]) if regions.of_logits else regions.heights[2::2]
    joints = np.column_stack([ends[1:-1], heights[:, context.output]])
    under: list[Mark] = []
    over: list[Mark] = []
    if _by_slope(context):
        reach = steady_range(0, abs(slopes).max() or 1)[1]
        # Pale, since the curves lie over it.
        scale = theme.scale(-reach, reach, 0.38)
        means = tilings.average_over_cells(ends, slopes, span, 2 * columns)[None]
        under, first = [Image(scale(means), span, first.y.range, (means, scale))], replace(first, scale=scale)
    for own, colour, label in _layers(context, regions.layers[2::2]):
        at = joints[own]
        if len(at) * JOINT_ROOM <= columns:
            rules = np.stack(np.broadcast_arrays(at[:, :1], [*first.y.range, np.nan]), axis=-1)
            under.append(Curve(rules.reshape(-1, 2), colour + "58", 1))
            over += [Points(at, theme.paper, 10), Points(at, colour, 7, label=label or "joint")]
        elif label:
            # The count so far rises evenly between joints, so evenly spaced ones give an even tint.
            so_far = np.interp(np.linspace(*span, columns + 1), at[:, 0], np.arange(len(at)))
            low, high = first.y.range
            strip = (low, low + 0.04 * (high - low))
            over.append(_tint(np.diff(so_far)[None], colour, span, strip))
            over.append(Points(at[:0], colour, 7, label=label))
    title = " · ".join(filter(None, (_title(context, regions), first.title)))
    first = replace(first, marks=(*under, *first.marks, *over), title=title)
    return replace(figure, plots=(first, *figure.plots[1:]))


def region_map(
    context: PlotContext, regions: Regions, ratio: float, exact: bool, boundary: Floats | None = None
) -> Plots:
    """Draws the linear regions as polygons, in place of all heat maps but the selection's."""
    selection, window = selection_maps(context), context.scene.window
    columns, side = arrangement(context, 1 + len(selection))
    marks: list[Mark] = []
    scale = None
    if _by_slope(context):
        values, scale = _steepness(context, regions)
        few = len(regions) <= MOST_TILES
        pixels = min(round(side * ratio), 2048) if exact and few else min(side, 256 if few else 640)
        fine = 3 if exact else 1
        means = tilings.rasterise_tiles(regions.vertices, regions.starts, values, window, pixels, fine)
        image = scale(means), window[0], window[1], (means, scale)
        tiles = Tiles(regions.vertices, regions.starts, values)
        marks.append(Mosaic(*image, tiles=tiles) if few else Image(*image))
    marks += _edges(context, regions, regions.vertices, side)
    if boundary is not None:
        marks.append(boundary_curve(boundary, context.theme))
    axes = context.axis(0), context.axis(1)
    plot = Plot((*marks, *probe_marks(context)), *axes, _title(context, regions), scale, square=True)
    return Plots((plot, *selection), columns)


def with_facets(context: PlotContext, regions: Regions, beneath: Callable[[PlotContext], Space]) -> Space:
    """Puts the true facets in the place of the output's mesh, which still serves to pick and to hide."""
    space = beneath(context)
    if regions.of_logits:
        return replace(space, title=f"{len(regions):,} regions of the logits: see the 2-D plot")
    if len(regions) > MOST_TILES:
        return replace(space, title=f"{len(regions):,} regions: too many facets, so sampled")
    corners = np.column_stack([regions.vertices, regions.heights[:, context.output]])
    # Coloured edges need a neutral surface.
    plain = np.zeros(len(regions)), context.theme.scale(0, 1)
    values, scale = _steepness(context, regions) if _by_slope(context) else plain
    tiles = Tiles(corners, regions.starts, values)
    marks = [
        replace(mark, tiles=tiles, scale=scale, label="") if isinstance(mark, Surface) else mark
        for mark in space.marks
    ]
    rim = _segments(regions, corners, np.flatnonzero(regions.layers == 0))
    marks.append(Curve(rim, context.theme.muted, 1, creases=True))
    marks += _edges(context, regions, corners, round(0.7 * min(context.size) * space.camera.zoom))
    # The mesh may have passed between the peaks.
    heights = extent(corners[:, 2])
    if heights[0] < space.z.range[0] or heights[1] > space.z.range[1]:
        space = replace(space, z=replace(space.z, range=covering_range(space.z.range, heights)))
    bar = scale if _by_slope(context) else None
    return replace(space, marks=tuple(marks), scale=bar, title=_title(context, regions))


def formula(context: PlotContext, regions: Regions, index: int) -> str:
    """A region's affine map, such as 2x − 0.5y + 1."""
    names = [*(f" {name}" for name in context.scene.axis_names), ""]
    numbers = [*regions.slopes[index, :, context.output], regions.offsets[index, context.output]]
    terms = (f"{short(number, 4)}{name}" for number, name in zip(numbers, names, strict=True) if number)
    return " + ".join(terms).replace("+ −", "− ") or "0"


def _by_slope(context: PlotContext) -> bool:
    return context.scene.view.regions == "slope"


def _title(context: PlotContext, regions: Regions) -> str:
    return counted(len(regions), "region") + (", by slope" if _by_slope(context) else "")


def _steepness(context: PlotContext, regions: Regions) -> tuple[Floats, ColourScale]:
    """The length of each region's gradient."""
    values = np.hypot(*regions.slopes[:, :, context.output].T)
    return values, context.theme.scale(0, steady_range(0, values.max() or 1)[1])


def _layers(context: PlotContext, layers: Ints) -> Iterator[tuple[Ints, str, str]]:
    """For each colour: the indices of its cuts, the colour, and its label in the legend."""
    if _by_slope(context):
        yield np.arange(len(layers)), context.theme.ink, ""
        return
    capped, deepest = layers.clip(max=NAMED_LAYERS), layers.max(initial=0)
    for layer in np.flatnonzero(np.bincount(capped)).tolist():
        label = f"layers {layer}–{deepest}" if layer == NAMED_LAYERS < deepest else f"layer {layer}"
        yield np.flatnonzero(capped == layer), _layer_colour(context.theme, layer), label


def _layer_colour(theme: Theme, layer: int) -> str:
    return (*theme.series, theme.lit, theme.muted)[layer - 1]


def _edges(context: PlotContext, regions: Regions, corners: Floats, side: int) -> list[Mark]:
    """Draws the regions' edges, with the first layer's on top. `side` is the plot's, in pixels."""
    window, after = context.scene.window, regions.following
    low, span = np.array(window)[:, 0], np.ptp(window, axis=1)
    x, y = (regions.vertices.T - low[:, None]) * (side / span)[:, None]
    dx, dy = x[after] - x, y[after] - y
    # Two polygons share each edge, and run along it in opposite directions.
    once = np.flatnonzero((regions.layers > 0) & (dx + 2**0.5 * dy > 0))
    lengths = np.sqrt(dx[once] ** 2 + dy[once] ** 2)
    room = side**2 / max(lengths.sum(), 1)
    marks: list[Mark] = []
    keys: list[Mark] = []
    for own, colour, label in _layers(context, regions.layers[once]):
        edges, dimensions = once[own], corners.shape[1]
        if label:
            keys.append(Curve(np.empty((0, dimensions)), colour, 2, label=label))
        if len(own) <= 2 * MOST_TILES and lengths[own].sum() * EDGE_ROOM <= side**2:
            # Lines fade as they crowd, or they would hide the colours between them.
            alpha = np.clip(room / 8, 0.6, 1) if label else np.clip(room / 40, 0.12, 0.6)
            ink = colour if alpha == 1 else f"{colour}{round(255 * alpha):02x}"
            width = 1.6 if label and room > 25 else 1
            marks.append(Curve(_segments(regions, corners, edges), ink, width, creases=True))
        elif label and dimensions == 2:
            starts, steps = np.column_stack([x[edges], y[edges]]), np.column_stack([dx[edges], dy[edges]])
            marks.append(_tint(_density(starts, steps, side), colour, *window))
    return [*marks[::-1], *keys]


def _segments(regions: Regions, corners: Floats, edges: Ints) -> Floats:
    lines = np.full((3 * len(edges), corners.shape[1]), np.nan)
    lines[::3], lines[1::3] = corners.take(edges, axis=0), corners.take(regions.following[edges], axis=0)
    return lines


def _density(starts: Floats, steps: Floats, side: int) -> Floats:
    """The length of line in each pixel, from samples at seeded random places, which cannot form moiré."""
    lengths = np.hypot(*steps.T)
    counts = np.ceil(lengths * min(4, 2e6 / lengths.sum())).astype(int).clip(1)
    whose, place = members(counts)
    shares = place + np.random.default_rng(0).random(len(whose))
    x, y = (starts[whose] + (shares / counts[whose])[:, None] * steps[whose]).astype(int).clip(0, side - 1).T
    return np.bincount(y * side + x, (lengths / counts)[whose], side**2).astype(float).reshape(side, side)


def _tint(density: Floats, colour: str, x: Interval, y: Interval) -> Image:
    pixels = np.tile(rgba(colour), (*density.shape, 1))
    pixels[..., 3] = -150 * np.expm1(-density)
    return Image(pixels, x, y)
