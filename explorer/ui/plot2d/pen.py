"""Drawing polygons on the 2-D plot, by mouse or by keyboard."""

import numpy as np
from PySide6.QtCore import Qt

from explorer.arrays import Floats
from explorer.document import polygons
from explorer.document.polygons import CornerIndex, polygons_of
from explorer.figures.marks import Point
from explorer.ui.keys import native_keys
from explorer.ui.plot2d.tools import ProbeDrag
from explorer.ui.plot2d.view import REACH
from explorer.ui.workspace import Workspace

HINT = native_keys(
    "Click to place corners, and click the first again to close the polygon. "
    "With keys: the arrows aim, and Enter places a corner."
)
CLOSED_HINT = "Drag a corner, or the middle of an edge for a new one. A right click removes a corner."


class CornerPress:
    """A press with the polygon tool: it places a corner, which a drag carries on, or it closes the outline.

    It reads the document and not the picture, which may lag behind quick clicks.
    """

    def __init__(self, workspace: Workspace, gain: Floats) -> None:
        self._workspace, self._gain, self._before = workspace, gain, workspace.scene
        self._start: Point | None = None
        self._moved = False

    def move(self, point: Point) -> None:
        target, first = polygons_of(self._before), self._start is None
        self._start = self._start or point
        assert target
        away = np.hypot(*((np.reshape(target.unfinished, (-1, 2)) - self._start) * self._gain).T)
        self._moved |= bool(np.hypot(*np.subtract(point, self._start) * self._gain) > REACH / 2)
        if away.min(initial=np.inf) > REACH:
            scene = polygons.extend_outline(self._before, point if self._moved else self._start)
        elif (place := int(away.argmin())) in (0, len(away) - 1):
            # The last corner again is the second half of a double click.
            if not first:
                return
            scene = polygons.close_outline(self._before)
        elif self._moved:
            scene = polygons.move_corner(self._before, CornerIndex(len(target.polygons), place), point)
        else:
            return
        self._workspace.edit(scene, self, live=True)


def press_key(workspace: Workspace, key: int, gain: Floats) -> bool:
    """Acts on a key while the polygon tool is held, and returns whether it was one for the tool."""
    scene, target = workspace.scene, polygons_of(workspace.scene)
    if not target:
        return False
    if key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
        if aim := scene.on_slice(scene.view.probe):
            CornerPress(workspace, gain).move(aim)
            workspace.end_gesture()
        elif target.unfinished:
            workspace.edit(polygons.close_outline(scene))
        else:
            ProbeDrag(workspace).nudge((0, 0))
    elif target.unfinished and key == Qt.Key.Key_Escape:
        workspace.edit(polygons.discard_outline(scene))
    elif target.unfinished and key in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
        last = CornerIndex(len(target.polygons), len(target.unfinished) - 1)
        workspace.edit(polygons.remove_corner(scene, last))
    else:
        return False
    return True
