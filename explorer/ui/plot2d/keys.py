"""Moves a plot's handles by keyboard: Space takes the next, the arrows move it, and Escape lets it go."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from explorer.arrays import Floats
from explorer.figures.marks import Curve, Handle, Mark, Point, Text
from explorer.figures.plot2d.frames import PlotFrame
from explorer.figures.themes import Theme

ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}
"""Across and down the screen."""
STRIDE = 6
"""Pixels for each press. With Shift, one."""
_TURN = np.linspace(0, 2 * np.pi, 33)
_RING = 11 * np.column_stack([np.cos(_TURN), np.sin(_TURN)])


class _PlacedHandle(NamedTuple):
    handle: Handle
    pixel: Floats
    frame: PlotFrame


class KeyedHandle:
    """The handle that the keys move. Each picture has new ones, so it is the nearest of its kind."""

    def __init__(self) -> None:
        self._last: _PlacedHandle | None = None

    def release(self) -> None:
        self._last = None

    def handle(self, frames: Sequence[PlotFrame]) -> Handle | None:
        placed = _place_handles(frames)
        return None if (index := self._index(placed)) is None else placed[index].handle

    def press(
        self, event: QKeyEvent, frames: Sequence[PlotFrame], pull: Callable[[Handle, Point], None]
    ) -> bool:
        """Acts on a key, and returns whether it was one for the handles."""
        placed, shifted = _place_handles(frames), event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        index = self._index(placed)
        if event.key() == Qt.Key.Key_Space and placed:
            self._last = placed[0 if index is None else (index + (-1 if shifted else 1)) % len(placed)]
        elif index is not None and event.key() == Qt.Key.Key_Escape:
            self.release()
        elif index is not None and event.key() in ARROWS:
            handle, _, frame = self._last = placed[index]
            free = np.array([handle.way != "y", handle.way != "x"])
            shift = free * ARROWS[event.key()] * (1 if shifted else STRIDE) / frame.gain
            pull(handle, tuple((handle.at + shift).tolist()))
        else:
            return False
        return True

    def marks(self, frames: Sequence[PlotFrame], theme: Theme) -> list[Mark]:
        """Returns a ring around the handle, and the name of what it changes, in pixels."""
        placed = _place_handles(frames) if self._last else []
        if (index := self._index(placed)) is None:
            return []
        handle, (x, y), frame = placed[index]
        side = 1 if x < (frame.window.left + frame.window.right) / 2 else -1
        at, anchor = (x + 14 * side, y - 16), (side < 0, 0.5)
        name = Text(
            at,
            f"new {handle.name}" if handle.adds else handle.name,
            theme.paper,
            12,
            anchor,
            backing=theme.ink,
        )
        return [Curve(_RING + np.array([x, y]), theme.ink, 2), name]

    def _index(self, placed: list[_PlacedHandle]) -> int | None:
        if not (last := self._last):
            return None
        kind = last.handle.name, last.handle.way
        alike = (k for k, each in enumerate(placed) if (each.handle.name, each.handle.way) == kind)
        return min(alike, key=lambda k: float(np.hypot(*placed[k].pixel - last.pixel)), default=None)


def _place_handles(frames: Sequence[PlotFrame]) -> list[_PlacedHandle]:
    return [_PlacedHandle(*pair, frame) for frame in frames for pair in zip(*frame.handles, strict=True)]
