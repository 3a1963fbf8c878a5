"""The 2-D plot over two inputs: heat maps of the target, the network, the residual and the selection."""

from dataclasses import replace

import numpy as np

from explorer.analysis.fields import Field
from explorer.analysis.grids import middles
from explorer.analysis.walls import tower_walls
from explorer.arrays import Domain, Floats
from explorer.figures.context import PlotContext, covering_range, extent, symmetric_range
from explorer.figures.facets import facets_of, side_marks
from explorer.figures.marks import ColourScale, Curve, Image, Mark, Plot, Plots, Points, strokes
from explorer.figures.plot2d.band import partition_of
from explorer.figures.plot2d.handles import map_handles
from explorer.figures.selection import Overlay, empty_plot_hint, overlays, target_overlay
from explorer.figures.themes import LIGHT

FEWEST_PIXELS = 9
"""Towers that are at least this many pixels wide are outlined."""
MOST_SAMPLES = 256
"""The most samples along a side of the selection's map."""


def arrangement(context: PlotContext, count: int = 0) -> tuple[int, int]:
    """The number of columns that makes the maps largest, and about how many pixels a side then has."""
    width, height = context.size
    count = count or 1 + len(overlays(context)) + sum(_comparisons(context))
    sides = {n: max(min(width // n - 55, height // -(-count // n) - 60), 32) for n in range(count, 0, -1)}
    return max(sides.items(), key=lambda item: item[1])


def resolution(context: PlotContext, ratio: float) -> int:
    """The samples along a map's side. Towers too narrow to tell apart stay so at any pixel `ratio`."""
    side, crowding = arrangement(context)[1], _crowded_side(context)
    return min(round(side * ratio), crowding - 6) if crowding > side else round(side * ratio)


def _crowded_side(context: PlotContext) -> int:
    """The samples along a side below which the residual is taken tower by tower."""
    return 6 * max(len(tower_walls(context.sliced, k).inside(w)) for k, w in enumerate(context.scene.window))


def maps(context: PlotContext, field: Field | None) -> Plots:
    """Draws the heat maps. `field` is None for a network with no outputs."""
    columns, side = arrangement(context)
    selection = selection_maps(context)
    if field:
        return Plots((*_output_maps(context, field, columns, side), *selection), columns)
    target = target_overlay(context)
    empty = Plot(probe_marks(context), context.axis(0), context.axis(1))
    plot = _overlay_map(context, target, side) if target else empty
    if selection:
        return Plots((replace(plot, title=plot.title or "No output", square=True), *selection), columns)
    return Plots((replace(plot, title=empty_plot_hint(context), square=False),))


def selection_maps(context: PlotContext) -> list[Plot]:
    return [_overlay_map(context, overlay, arrangement(context)[1]) for overlay in overlays(context)]


def _comparisons(context: PlotContext) -> tuple[bool, bool]:
    """Whether the target and the residual have maps. The selection's maps take their places."""
    view, taken = context.scene.view, len(overlays(context))
    if not (context.scene.function and context.network.outputs):
        return False, False
    return view.show_target and taken < 2, view.show_residual and taken < 1


def _output_maps(context: PlotContext, field: Field, columns: int, side: int) -> list[Plot]:
    theme = context.theme
    with_target, with_residual = _comparisons(context)
    target = context.sample_range if field.target is None else extent(field.target)
    wanted, known = context.with_other_slices(target), () if field.target is None else (field.target,)
    scale = context.colours(context.value_range("2d", "colour", wanted, extent(field.network), *known))
    lit: list[Mark] = [Curve(outline(box), theme.lit)] if (box := context.picked_footprint) else []

    plots = []
    if field.target is not None and with_target:
        plot = replace(_heat_map(context, "Target", field.target, scale, *lit), name="target")
        plots.append(plot if columns == 1 else replace(plot, scale=None))
    title = "Network: wire its output" if empty_plot_hint(context) else "Network"
    plot = _heat_map(context, title, field.network, scale, *_tower_lines(context, side), *lit)
    handles = map_handles(context, side, 2 * (scale.high - scale.low))
    # The target's map may share this one's colour bar.
    plots.append(
        replace(plot, handles=handles, cut=context.has_outliers, extremes=extent(*known) if known else None)
    )
    if field.residual is not None and with_residual:
        # Narrow towers are taken whole, which would otherwise read as a bias.
        title = "Peak residual" if _crowded_side(context) > side else "Residual"
        here = context.error and context.error.output == context.output and context.worst
        worst = [Points(np.array([here]), theme.alert, 12, "ring")] if here else []
        usual = context.without_strays(field.residual) or extent(field.residual)
        plot = _heat_map(context, title, field.residual, theme.scale(*symmetric_range(usual)), *worst, *lit)
        plots.append(replace(plot, name="residual"))
    return plots


def _overlay_map(context: PlotContext, overlay: Overlay, side: int) -> Plot:
    edges = (np.linspace(*interval, min(side, MOST_SAMPLES) + 1) for interval in context.scene.window)
    values = overlay.values(*map(middles, edges))
    title = overlay.title if side > 280 else overlay.brief
    return _heat_map(context, title, values, context.theme.scale(*covering_range(None, extent(values))))


def _heat_map(context: PlotContext, title: str, values: Floats, colours: ColourScale, *over: Mark) -> Plot:
    pixels, (x, y) = colours(values.T), context.scene.window
    pixels[~np.isfinite(values.T)] = 0
    marks = (Image(pixels, x, y, (values.T, colours)), *over, *probe_marks(context))
    return Plot(marks, context.axis(0), context.axis(1), title, colours, square=True)


def probe_marks(context: PlotContext) -> tuple[Mark, ...]:
    if not context.probe:
        return ()
    (x, y), ((left, right), (bottom, top)), theme = context.probe, context.scene.window, context.theme
    cross = np.array([[left, y], [right, y], [np.nan, np.nan], [x, bottom], [x, top]])
    at = np.array([context.probe])
    return Curve(cross, theme.ink, 1, dashed=True), Points(at, theme.paper, 12), Points(at, theme.ink, 8)


def outline(box: Domain) -> Floats:
    (left, right), (bottom, top) = box
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])


def _box_outlines(boxes: Floats) -> Floats:
    """Shape (boxes, 2, 2), each one's interval along x and along y → one line around them all."""
    rims = np.stack([boxes[:, 0, [0, 1, 1, 0, 0]], boxes[:, 1, [0, 0, 1, 1, 0]]], axis=-1)
    return strokes(rims)


def _tower_lines(context: PlotContext, pixels: int) -> list[Mark]:
    """The lines between the single towers, or between the triangles of ReLUs."""
    scene, recipe = context.scene, context.scene.model.towers
    if (facets := facets_of(context)) is not None:
        return side_marks(facets[..., :2], pixels, np.array(scene.window))
    if not scene.view.show_towers:
        return []

    def in_window(boxes: Floats) -> Floats:
        low, high = np.array(scene.window).T
        return boxes[((boxes[..., 1] > low) & (boxes[..., 0] < high)).all(axis=1)]

    if found := partition_of(scene):
        boxes = in_window(np.stack([found.low, found.high], axis=-1)[:, list(scene.axes)])
        # Dark in any theme, since a dark theme's maps are bright; and fainter as they crowd.
        strength = round(np.interp(pixels / max(len(boxes), 1) ** 0.5, [2, 14], [24, 130]))
        crowded = len(boxes) > (pixels / 2) ** 2
        return [] if crowded else [Curve(_box_outlines(boxes), f"{LIGHT.ink}{strength:02x}", 1)]
    lines: list[Floats] = [np.empty((0, 2))]
    if recipe:
        for axis, (low, high) in enumerate(scene.window):
            edges = np.linspace(*scene.domain[scene.axes[axis]], recipe.count + 1)[1:-1]
            edges = edges[(edges > low) & (edges < high)]
            if len(edges) * FEWEST_PIXELS > pixels:
                return []
            line = np.full((len(edges), 3, 2), np.nan)
            line[:, :2, axis], line[:, :2, 1 - axis] = edges[:, None], scene.domain[scene.axes[1 - axis]]
            lines.append(line.reshape(-1, 2))
        return [Curve(np.concatenate(lines), context.theme.paper + "50", 1)]
    for towers in context.towers:
        boxes = in_window(towers.walls)
        if len(boxes) <= (pixels / FEWEST_PIXELS) ** 2:
            lines.append(_box_outlines(boxes))
    # Fainter, since the wall between two towers is drawn twice.
    return [Curve(np.concatenate(lines), context.theme.paper + "30", 1)]
