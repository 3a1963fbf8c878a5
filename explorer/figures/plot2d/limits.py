"""Marks where the theorem does not apply: outside the domain, and at a jump."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from explorer.document.scene import Scene
from explorer.figures.context import PlotContext
from explorer.figures.marks import Curve, Mark, Plot, Plots, Points, Polygons, Text
from explorer.figures.plot2d.maps import outline
from explorer.figures.text.metrics import width_of
from explorer.figures.ticks import short
from explorer.targets.jumps import Obstacle, obstacle

SIZE = 13


def obstacle_of(scene: Scene) -> Obstacle | None:
    """The target's jump or other obstacle, if it has one and the network is built to approximate it."""
    promised = scene.model.towers or scene.tolerance
    return obstacle(scene.function, scene.domain) if promised and scene.function else None


def with_limits(context: PlotContext, beneath: Callable[[PlotContext], Plots]) -> Plots:
    figure, plots, found = beneath(context), [], obstacle_of(context.scene)
    for index, plot in enumerate(figure.plots):
        marks = _outside_marks(context, plot, index == 0)
        if found and (at := context.scene.on_slice(tuple(found.point))):
            marks += _jump_marks(context, plot, at, found, index == 0)
        plots.append(replace(plot, marks=(*plot.marks, *marks)))
    return replace(figure, plots=tuple(plots))


def _outside_marks(context: PlotContext, plot: Plot, labelled: bool) -> list[Mark]:
    scene, theme = context.scene, context.theme
    (left, right), (bottom, top) = window = plot.x.range, plot.y.range
    sides = [*(scene.domain[k] for k in scene.axes), plot.y.range][:2]
    (start, end), (near, far) = (
        np.clip(side, *seen).tolist() for side, seen in zip(sides, window, strict=True)
    )
    boxes = [((left, start), window[1]), ((end, right), window[1])]
    boxes += [((start, end), (bottom, near)), ((start, end), (far, top))]
    if not (boxes := [box for box in boxes if all(low < high for low, high in box)]):
        return []
    corners = np.array([outline(box)[:4] for box in boxes])
    if len(scene.axes) == 2:
        rim = Curve(outline(tuple(sides)), theme.ink, 1.4, dashed=True)
        # Not in the legend, whose coming would move the maps under a drag.
        x, y = np.mean(max(boxes, key=lambda box: np.ptp(box, axis=1).prod()), axis=1)
        name = Text((x, y), "outside", theme.ink, SIZE - 1, angle=0 if start < x < end else 90)
        return [Polygons(corners, theme.paper + "90"), rim, *([name] if labelled else [])]
    marks: list[Mark] = [Polygons(corners, theme.muted + "26")]
    for (low, high), _ in boxes if labelled else ():
        room = (high - low) / (right - left) * (context.size[0] - 90) - 16
        words = ("outside the domain: nothing is promised", "outside the domain", "outside")
        if text := next((text for text in words if width_of(text, SIZE) < room), ""):
            at = (low + high) / 2, top - 0.025 * (top - bottom)
            marks.append(Text(at, text, theme.ink, SIZE, (0.5, 0), backing=theme.paper + "d8"))
    return marks


def _jump_marks(
    context: PlotContext, plot: Plot, at: tuple[float, ...], found: Obstacle, labelled: bool
) -> list[Mark]:
    theme, label = context.theme, f"{found.kind} of {short(found.size)}" if labelled else ""
    if len(at) == 2:
        return [Points(np.array([at]), theme.paper, 12), Points(np.array([at]), theme.alert, 9, label=label)]
    label = label and f"{label} at {plot.x.label} = {short(at[0])}"
    return [Curve(np.column_stack([at * 2, plot.y.range]), theme.alert, 1.4, dashed=True, label=label)]
