"""The 3-D plot of a truth table or of data: classes among three inputs, or values over two."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from explorer.document.scene import Scene
from explorer.figures.context import PlotContext
from explorer.figures.marks import Axis, Curve, Mark, Space
from explorer.figures.names import neuron_names
from explorer.figures.plot2d.units import first_layer, planes, single_unit
from explorer.figures.samples import (
    class_colour,
    corner_marks,
    plane_marks,
    row_marks,
    rows_of,
    witness_marks,
)
from explorer.figures.selection import empty_plot_hint
from explorer.targets.truth import TruthTable

MOST_PLANES = 4
"""The most hidden units whose planes are drawn."""
MOST_STEMS = 64
"""Up to this many points are joined to the surface by lines."""


def has_cube(scene: Scene) -> bool:
    return bool(scene.samples and scene.samples.classes and scene.samples.inputs > 2 and not scene.plane)


def cube(context: PlotContext) -> Space:
    """Draws the rows and the units' planes over the plotted inputs and the first of the others."""
    scene, theme = context.scene, context.theme
    third = next(k for k in range(len(scene.domain)) if k not in scene.axes)
    axes, box = (*scene.axes, third), (*scene.window, scene.domain[third])
    rows = rows_of(context, axes)
    at, note = rows.inputs[:, axes], rows.note
    if isinstance(scene.samples, TruthTable) and len(at):
        # The corners fill the box, with room for a plane that cuts one off.
        room = 0.2 * np.ptp(at)
        box = ((float(at.min() - room), float(at.max() + room)),) * 3
    marks: list[Mark] = []
    if plane := single_unit(context, axes):
        marks += plane_marks(plane.weights, plane.bias, box, theme.series[1], "threshold")
    else:
        hidden = [group for group in first_layer(context.network) if group.role == "hidden"]
        ids = np.concatenate([np.empty(0, int), *(group.neurons for group in hidden)])
        found = [plane for group in hidden for plane in planes(context, group, axes)]
        selected = np.flatnonzero(np.isin(ids, scene.selected))
        weights = np.reshape([each.weights for each in found], (-1, 3))
        middle = weights @ np.mean(box, axis=1) + [each.bias for each in found]
        cutting = np.flatnonzero(abs(middle) < abs(weights) @ np.ptp(box, axis=1) / 2)
        shown = (selected if len(selected) else cutting)[:MOST_PLANES].tolist()
        for k, (index, name) in enumerate(zip(shown, neuron_names(scene, ids[shown]), strict=True)):
            colour = theme.lit if len(selected) == 1 else class_colour(theme, 2 + k)
            marks += plane_marks(found[index].weights, found[index].bias, box, colour, name)
        if len(shown) < len(ids):
            note = "; ".join(filter(None, [note, f"{len(shown)} of {len(ids):,} hidden units"]))
    edges, names = corner_marks(context, rows, axes)
    marks += [*edges, *witness_marks(context, axes), *row_marks(context, rows, at), *names]
    x, y, z = (context.input_axis(k, side) for k, side in zip(axes, box, strict=True))
    return Space(tuple(marks), x, y, z, scene.view.camera, empty_plot_hint(context) or note, even=True)


def with_row_dots(context: PlotContext, beneath: Callable[[PlotContext], Space]) -> Space:
    """Puts the rows, at their values, on the network's surface."""
    scene = context.scene
    rows, output = rows_of(context, scene.axes), max(context.output, 0)
    space = beneath(context.without_probe() if rows.chosen.any() else context)
    if space.z.label != context.quantity or not scene.view.show_target or context.is_picture:
        return space
    at = np.column_stack([scene.to_plot(rows.inputs), rows.targets[:, output]])
    marks = row_marks(context, rows, at, digits=False)
    if rows.outputs is not None and len(at) <= MOST_STEMS:
        feet = np.column_stack([at[:, :2], rows.outputs[:, output]])
        stems = np.stack([at, feet, at * np.nan], axis=1).reshape(-1, 3)
        marks.insert(0, Curve(stems, context.theme.ink, 1.3))
    if scene.samples and scene.samples.classes and scene.samples.outputs > 1:
        space = replace(space, z=Axis(f"output for {scene.samples.classes[output]}", space.z.range))
    return replace(space, marks=(*space.marks, *marks), title=space.title or rows.note)
