"""The band of ±ε around the target, whose edges are dragged, and the joints of the network inside it."""

from functools import lru_cache, partial

import numpy as np

from explorer.analysis.traces import Trace
from explorer.arrays import Floats, Interval
from explorer.constructions.partition import Boxes, cells
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext
from explorer.figures.marks import Curve, Handle, Mark, Point, Points, Polygons
from explorer.figures.ticks import short

JOINT_ROOM = 7
"""Joints that are fewer pixels apart than this, on average, are left unmarked."""
_cells = lru_cache(maxsize=2)(cells)


def partition_of(scene: Scene) -> Boxes | None:
    """The towers' boxes that the slice goes through, if they were built for an ε on several inputs."""
    error = scene.model.tolerance if scene.model.recipe and scene.model.recipe.has_towers else 0
    if not error or len(scene.domain) == 1:
        return None
    found, ends = _cells(scene.function, scene.domain, error), np.array(scene.domain)[:, 1]
    inside = (found.low <= scene.fixed) & ((scene.fixed < found.high) | (found.high == ends))
    inside[:, scene.axes] = True
    return Boxes(*(part[inside.all(axis=1)] for part in found))


def band(context: PlotContext, around: Trace, pixel: float, label: bool) -> tuple[list[Mark], list[Handle]]:
    """The band around a trace, and its handles. It ends with the domain. `pixel` is the height of a pixel."""
    error, colour = context.scene.tolerance, context.theme.series[1]
    (start, end), (left, right) = context.scene.domain[0], context.scene.window[0]
    start, end = max(start, left), min(end, right)
    known = np.isfinite(around.low) & np.isfinite(around.high)
    if not (error and start < end and known.any()):
        return [], []
    xs = around.x[known]
    x = np.concatenate([[start], xs[(start < xs) & (xs < end)], [end]])
    upper, lower = (
        np.column_stack([x, np.interp(x, xs, side[known]) + way * error])
        for side, way in ((around.high, 1), (around.low, -1))
    )
    name = f"within ε = {short(error, 6)}" if label else ""
    marks: list[Mark] = [Polygons(np.concatenate([upper, lower[::-1]])[None], colour + "2c", name)]
    marks += [Curve(edge, colour, 1.2) for edge in (upper, lower)]
    place = _flattest_point(upper, (start, end))
    handles = []
    for edge, way in ((upper, 1), (lower, -1)):
        at = place, float(np.interp(place, *edge.T))
        handles.append(Handle(at, "y", "allowed error", partial(_drag_edge, at[1], way, pixel), edge))
    # The two grips of a thin band would hide the curve between them.
    return marks, handles if error > 18 * pixel else [handles[0]]


def _flattest_point(edge: Floats, interval: Interval) -> float:
    """Where the band is flattest, and so looks widest."""
    places = interval[0] + np.diff(interval) * np.linspace(0.08, 0.92, 85)
    heights = np.interp(places, *edge.T)
    slopes = abs(np.diff(heights))
    return float(places[1 + (slopes[1:] + slopes[:-1]).astype(np.float16).argmin()])


def _drag_edge(start: float, way: int, pixel: float, scene: Scene, to: Point) -> Scene:
    """Sets ε from a drag of one edge, which stops just short of the target."""
    error = max(scene.tolerance + way * (to[1] - start), min(pixel, scene.tolerance) / 2)
    return scene.with_tolerance(float(f"{error:.2g}"))


def joint_marks(context: PlotContext) -> list[Mark]:
    """Marks the points where the ReLUs bend the output."""
    scene, theme, recipe = context.scene, context.theme, context.scene.model.recipe
    if not (recipe and recipe.marks_joints and scene.view.regions == "off"):
        return []
    (start, end), (left, right) = scene.domain[0], scene.window[0]
    x = np.empty(0)
    for group in context.network.groups:
        if group.role == "hidden":
            x = np.append(x, -group.bias / (np.ones(1) @ group.links[0].weights))
    x = np.unique(x[(max(start, left) < x) & (x < min(end, right))])
    if not 0 < len(x) * JOINT_ROOM <= context.size[0]:
        return [Points(np.empty((0, 2)), theme.accent, 7, label="joint")]
    at = np.column_stack([x, context.network(x[:, None])[:, context.output]])
    return [Points(at, theme.paper, 10), Points(at, theme.accent, 7, label="joint")]
