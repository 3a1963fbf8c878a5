"""The 3-D plot: the network's surface, with the target as a net of wires over it."""

import numpy as np

from explorer.arrays import Floats
from explorer.figures.maps import outline
from explorer.figures.marks import Axis, Curve, Mark, Points, Space, Surface
from explorer.figures.subject import Subject, covering, extent

WIRES = 13
POINTS_PER_WIRE = 97


def surfaces(subject: Subject, xs: Floats, ys: Floats, z: Floats) -> Space:
    scene, theme, network = subject.scene, subject.theme, subject.network
    wires = _wires(subject) if scene.target else None
    heights = covering(None if wires is None else extent(wires[:, 2]), extent(z))
    scale = theme.scale(*heights)
    marks: list[Mark] = [Surface(xs, ys, z, scale, "network")]
    if wires is not None and scene.view.show_target:
        marks.append(Curve(wires, theme.ink + "a0", 1.2, label="target"))
    if box := subject.picked_footprint:
        top = network.on_grid(*([sum(side) / 2] for side in box))[0, 0, subject.output]
        lift = 0.004 * (heights[1] - heights[0])
        marks.append(Curve(np.column_stack([outline(box), np.full(5, top + lift)]), theme.lit, 3.5))
    error = subject.error
    if error and error.output == subject.output:
        (x, y), ((left, right), (bottom, far)) = error.at, scene.window
        if left <= x <= right and bottom <= y <= far:
            height = network.on_grid([x], [y])[0, 0, error.output]
            marks.append(Points(np.array([[x, y, height]]), theme.alert, 13, "ring", "worst error"))
    x_axis, y_axis = subject.axis(0), subject.axis(1)
    return Space(tuple(marks), x_axis, y_axis, Axis("output", heights), scene.view.camera, scale=scale)


def _wires(subject: Subject) -> Floats:
    target, window = subject.scene.target, subject.scene.window
    assert target
    families = []
    for across in (0, 1):
        axes = [np.linspace(*window[k], WIRES if k == across else POINTS_PER_WIRE) for k in (0, 1)]
        z = target.on_grid(*axes)[..., subject.output]
        points = np.stack([*np.meshgrid(*axes, indexing="ij"), np.where(np.isfinite(z), z, np.nan)], axis=-1)
        lines = np.pad(points.swapaxes(0, across), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        families.append(lines.reshape(-1, 3))
    return np.concatenate(families)
