"""The 3-D plot: the network's surface, with the target as a net of wires over it."""

from functools import lru_cache

import numpy as np

from explorer.arrays import Domain, Floats
from explorer.figures.maps import outline
from explorer.figures.marks import Axis, Curve, Mark, Points, Polygons, Space, Surface
from explorer.figures.subject import Subject, covering, extent
from explorer.targets.formula import Formula

WIRES = 13
POINTS_PER_WIRE = 97


def surfaces(subject: Subject, xs: Floats, ys: Floats, z: Floats) -> Space:
    scene, theme, network = subject.scene, subject.theme, subject.network
    wires = _wires(scene.target, scene.window, subject.output, theme.ink) if scene.target else None
    heights = covering(None if wires is None else extent(wires.points[:, 2]), extent(z))
    scale = theme.scale(*heights)
    marks: list[Mark] = [Surface(xs, ys, z, scale, "network")]
    if wires is not None and scene.view.show_target:
        marks.append(wires)
    if box := subject.picked_footprint:
        top = network.on_grid(*([sum(side) / 2] for side in box))[0, 0, subject.output]
        lift = 0.004 * (heights[1] - heights[0])
        rim = np.column_stack([outline(box), np.full(5, top + lift)])
        marks += [Polygons(rim[None, :4], theme.lit + "a0"), Curve(rim, theme.lit, 2.5)]
    error = subject.error
    if error and error.output == subject.output:
        (x, y), ((left, right), (bottom, far)) = error.at, scene.window
        if left <= x <= right and bottom <= y <= far:
            height = network.on_grid([x], [y])[0, 0, error.output]
            marks.append(Points(np.array([[x, y, height]]), theme.alert, 13, "ring", "worst error"))
    x_axis, y_axis = subject.axis(0), subject.axis(1)
    return Space(tuple(marks), x_axis, y_axis, Axis("output", heights), scene.view.camera, scale=scale)


@lru_cache(maxsize=2)
def _wires(target: Formula, window: Domain, output: int, ink: str) -> Curve:
    """The same mark for as long as the target stays, so that what draws it can keep its work."""
    families = []
    for across in (0, 1):
        axes = [np.linspace(*window[k], WIRES if k == across else POINTS_PER_WIRE) for k in (0, 1)]
        z = target.on_grid(*axes)[..., output]
        points = np.stack([*np.meshgrid(*axes, indexing="ij"), np.where(np.isfinite(z), z, np.nan)], axis=-1)
        lines = np.pad(points.swapaxes(0, across), ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        families.append(lines.reshape(-1, 3))
    return Curve(np.concatenate(families), ink + "90", 1.2, label="target")
