"""Keeps widgets in step with the document, at no cost while they are out of sight."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtWidgets import QWidget

from explorer.ui.workspace import Workspace


class WhileShown(QObject):
    """Calls `follow` at each change while the widget is on show, and just before it comes back.

    So `follow` may only bring widgets up to date: what a closed dock's commands need must be kept elsewhere.
    """

    def __init__(self, workspace: Workspace, widget: QWidget, follow: Callable[[], object]) -> None:
        super().__init__(widget)
        self._widget, self._follow = widget, follow
        widget.installEventFilter(self)
        workspace.changed.connect(self._changed)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self._follow()
        return False

    def _changed(self) -> None:
        if self._widget.isVisible():
            self._follow()
