"""A target of polygons on the maps: its outlines, the handles of its corners, and the newest half-plane."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from explorer.arrays import Floats
from explorer.constructions.half_planes import EdgeByEdge
from explorer.document.polygons import CornerIndex, insert_corner, move_corner, remove_corner
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext
from explorer.figures.marks import Curve, Handle, Mark, Plots, Point, Points, strokes
from explorer.figures.plot2d.maps import arrangement
from explorer.figures.samples import section
from explorer.targets.polygons import PolygonSet

EDGE_ROOM = 36
"""The fewest pixels along an edge that has a handle for a new corner."""


def with_polygons(context: PlotContext, beneath: Callable[[PlotContext], Plots]) -> Plots:
    """The first map has the outlines and their handles, and the network's has the lines of its units."""
    figure, scene = beneath(context), context.scene
    target = scene.target
    if not isinstance(target, PolygonSet) or scene.axes != (0, 1):
        return figure
    plots = list(figure.plots)
    for index, plot in enumerate(plots):
        if plot.title == "Network" and isinstance(recipe := scene.model.recipe, EdgeByEdge):
            marks, title = _construction_marks(context, target, recipe.edges)
            plots[index] = replace(plot, marks=(*plot.marks, *marks), title=title)
    if scene.view.show_target:
        lines = [np.array([*each, each[0], (np.nan, np.nan)]) for each in target.polygons]
        marks = _cased(context, np.concatenate([np.empty((0, 2)), *lines]), context.theme.ink, 1.4)
        if len(path := np.array(target.unfinished)):
            marks += _cased(context, path, context.theme.ink, 2)
            marks.append(Points(path[:1], context.theme.ink, 20, "ring"))
        first, pixel = plots[0], np.ptp(scene.window, axis=1) / arrangement(context)[1]
        handles = (*first.handles, *_handles(target, pixel))
        plots[0] = replace(first, marks=(*first.marks, *marks), handles=handles)
    return replace(figure, plots=tuple(plots))


def _cased(context: PlotContext, line: Floats, colour: str, width: float, dashed: bool = False) -> list[Mark]:
    """A line on a wider one in the paper's colour, so that it shows over any colour of a map."""
    return [Curve(line, context.theme.paper + "c0", width + 2), Curve(line, colour, width, dashed)]


def _construction_marks(context: PlotContext, target: PolygonSet, edges: int) -> tuple[list[Mark], str]:
    """The cuts between convex parts, the newest edge's whole line while some are missing, and a title."""
    planes, theme = target.half_planes, context.theme
    sides = {tuple(ends.ravel()) for ends in planes.ends}
    cuts = [
        ends
        for ends in planes.ends[:edges]
        if (*ends[1], *ends[0]) in sides and tuple(ends[0]) < tuple(ends[1])
    ]
    marks: list[Mark] = [Curve(strokes(np.reshape(cuts, (-1, 2, 2))), theme.paper + "b0", 1.2, dashed=True)]
    if not 0 < edges < (total := len(planes.biases)):
        return marks, "Network"
    line = section(planes.weights[:, edges - 1], planes.biases[edges - 1], context.scene.window)
    marks += _cased(context, line, theme.ink, 1.2, dashed=True)
    marks += _cased(context, planes.ends[edges - 1], theme.lit, 3)
    return marks, f"Edge {edges} of {total}"


def _handles(target: PolygonSet, pixel: Floats) -> Iterator[Handle]:
    """While an outline is being drawn it alone has handles, so that it may pass close to the others."""
    outlines = (
        [(len(target.polygons), target.unfinished)] if target.unfinished else enumerate(target.polygons)
    )
    for number, outline in outlines:
        for place, corner in enumerate(outline):
            index = CornerIndex(number, place)
            drag = partial(_drag, move_corner, index)
            yield Handle(corner, "both", "corner", drag, removed=partial(remove_corner, index=index))
            way = np.subtract(outline[(place + 1) % len(outline)], corner)
            if not target.unfinished and np.hypot(*way / pixel) >= EDGE_ROOM:
                drag = partial(_drag, insert_corner, CornerIndex(number, place + 1))
                yield Handle(tuple((corner + way / 2).tolist()), "both", "corner", drag, adds=True)


def _drag(
    edit: Callable[[Scene, CornerIndex, Point], Scene], index: CornerIndex, scene: Scene, to: Point
) -> Scene:
    return edit(scene, index, to)
