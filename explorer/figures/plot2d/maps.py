"""The 2-D plot over two inputs: heat maps of the target, the network, the residual and the selection."""

from dataclasses import replace

import numpy as np

from explorer.analysis.fields import Field
from explorer.analysis.grids import middles
from explorer.analysis.walls import walls
from explorer.arrays import Domain, Floats
from explorer.figures.context import Subject, covering, extent, symmetric
from explorer.figures.marks import ColourScale, Curve, Image, Mark, Plot, Plots, Points, strokes
from explorer.figures.plot2d.band import partition_of
from explorer.figures.plot2d.handles import on_map, shapes
from explorer.figures.selection import Sheet, advice, lone_target, sheets
from explorer.figures.themes import LIGHT

FEWEST_PIXELS = 9
"""Towers that are at least this wide are outlined."""
MOST_SAMPLES = 256
"""Along a side of the selection's map."""


def arrangement(subject: Subject, count: int = 0) -> tuple[int, int]:
    """The number of columns that makes the maps largest, and about how many pixels a side then has."""
    width, height = subject.size
    count = count or 1 + len(sheets(subject)) + sum(_comparisons(subject))
    sides = {n: max(min(width // n - 55, height // -(-count // n) - 60), 32) for n in range(count, 0, -1)}
    return max(sides.items(), key=lambda item: item[1])


def resolution(subject: Subject, ratio: float) -> int:
    """Samples along a side. Towers that are too narrow to tell apart stay so at any `ratio` of pixels."""
    side, crowding = arrangement(subject)[1], _crowding(subject)
    return min(round(side * ratio), crowding - 6) if crowding > side else round(side * ratio)


def _crowding(subject: Subject) -> int:
    """The samples along a side below which the residual is taken tower by tower."""
    return 6 * max(len(walls(subject.cut, k).inside(w)) for k, w in enumerate(subject.scene.window))


def maps(subject: Subject, field: Field | None) -> Plots:
    """A network with no outputs has no field."""
    columns, side = arrangement(subject)
    selection = selection_maps(subject)
    if field:
        return Plots((*_outputs(subject, field, columns, side), *selection), columns)
    target = lone_target(subject)
    empty = Plot(probe_marks(subject), subject.axis(0), subject.axis(1))
    plot = _sheet(subject, target, side) if target else empty
    if selection:
        return Plots((replace(plot, title=plot.title or "No output", square=True), *selection), columns)
    return Plots((replace(plot, title=advice(subject), square=False),))


def selection_maps(subject: Subject) -> list[Plot]:
    return [_sheet(subject, sheet, arrangement(subject)[1]) for sheet in sheets(subject)]


def _comparisons(subject: Subject) -> tuple[bool, bool]:
    """Whether the target and the residual have maps. They give way to the selection's."""
    view, taken = subject.scene.view, len(sheets(subject))
    if not (subject.scene.function and subject.network.outputs):
        return False, False
    return view.show_target and taken < 2, view.show_residual and taken < 1


def _outputs(subject: Subject, field: Field, columns: int, side: int) -> list[Plot]:
    theme, window = subject.theme, subject.scene.window
    with_target, with_residual = _comparisons(subject)
    target = subject.wanted if field.target is None else extent(field.target)
    scale = subject.colours(covering(target, extent(field.network)))
    lit: list[Mark] = [Curve(outline(box), theme.lit)] if (box := subject.picked_footprint) else []

    plots = []
    if field.target is not None and with_target:
        plot = _heat_map(subject, "Target", field.target, scale, *lit)
        plots.append(plot if columns == 1 else replace(plot, scale=None))
    pixel, span = np.ptp(window, axis=1) / side, scale.high - scale.low
    handles = tuple(handle for shape in shapes(subject) for handle in on_map(shape, window, pixel, 2 * span))
    title = "Network: wire its output" if advice(subject) else "Network"
    plots.append(
        replace(
            _heat_map(subject, title, field.network, scale, *_cells(subject, side), *lit), handles=handles
        )
    )
    if field.residual is not None and with_residual:
        # Narrow towers are taken whole, which would otherwise read as a bias.
        title = "Peak residual" if _crowding(subject) > side else "Residual"
        here = subject.error and subject.error.output == subject.output and subject.worst
        worst = [Points(np.array([here]), theme.alert, 12, "ring")] if here else []
        colours = theme.scale(*symmetric(extent(field.residual)))
        plots.append(_heat_map(subject, title, field.residual, colours, *worst, *lit))
    return plots


def _sheet(subject: Subject, sheet: Sheet, side: int) -> Plot:
    count = min(side, MOST_SAMPLES)
    values = sheet.values(*(middles(np.linspace(*interval, count + 1)) for interval in subject.scene.window))
    title = sheet.title if side > 280 else sheet.brief
    return _heat_map(subject, title, values, subject.theme.scale(*covering(None, extent(values))))


def _heat_map(subject: Subject, title: str, values: Floats, colours: ColourScale, *over: Mark) -> Plot:
    pixels, (x, y) = colours(values.T), subject.scene.window
    pixels[~np.isfinite(values.T)] = 0
    marks = (Image(pixels, x, y, (values.T, colours)), *over, *probe_marks(subject))
    return Plot(marks, subject.axis(0), subject.axis(1), title, colours, square=True)


def probe_marks(subject: Subject) -> tuple[Mark, ...]:
    if not subject.probe:
        return ()
    (x, y), ((left, right), (bottom, top)), theme = subject.probe, subject.scene.window, subject.theme
    cross = np.array([[left, y], [right, y], [np.nan, np.nan], [x, bottom], [x, top]])
    at = np.array([subject.probe])
    return Curve(cross, theme.ink, 1, dashed=True), Points(at, theme.paper, 12), Points(at, theme.ink, 8)


def outline(box: Domain) -> Floats:
    (left, right), (bottom, top) = box
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])


def _rims(boxes: Floats) -> Floats:
    """Shape (boxes, 2, 2), each one's interval along x and along y → one line around them all."""
    rims = np.stack([boxes[:, 0, [0, 1, 1, 0, 0]], boxes[:, 1, [0, 0, 1, 1, 0]]], axis=-1)
    return strokes(rims)


def _cells(subject: Subject, pixels: int) -> list[Mark]:
    """The lines between the single towers."""
    scene, recipe = subject.scene, subject.scene.model.towers
    if not scene.view.show_towers:
        return []
    if found := partition_of(scene):
        low, high = np.array(scene.window).T
        boxes = np.stack([found.low, found.high], axis=-1)[:, list(scene.axes)]
        boxes = boxes[((boxes[..., 1] > low) & (boxes[..., 0] < high)).all(axis=1)]
        # Dark in any theme, since a dark theme's maps are bright; and fainter as they crowd.
        strength = round(np.interp(pixels / max(len(boxes), 1) ** 0.5, [2, 14], [24, 130]))
        crowded = len(boxes) > (pixels / 2) ** 2
        return [] if crowded else [Curve(_rims(boxes), f"{LIGHT.ink}{strength:02x}", 1)]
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
        return [Curve(np.concatenate(lines), subject.theme.paper + "50", 1)]
    low, high = np.array(scene.window).T
    for towers in subject.towers:
        boxes = towers.walls[((towers.walls[..., 1] > low) & (towers.walls[..., 0] < high)).all(axis=1)]
        if len(boxes) <= (pixels / FEWEST_PIXELS) ** 2:
            lines.append(_rims(boxes))
    # Fainter, since the wall between two towers is drawn twice.
    return [Curve(np.concatenate(lines), subject.theme.paper + "30", 1)]
