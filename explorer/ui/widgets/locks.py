"""Shows an exercise's locks on widgets. It is the workspace that enforces them."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QToolTip, QWidget

from explorer.document import locks
from explorer.ui.workspace import Workspace


class Lock(QObject):
    """Keeps a widget disabled or hidden while a control is, whatever its owner asks for meanwhile."""

    def __init__(self, workspace: Workspace, widget: QWidget, *controls: str, spare: bool = False) -> None:
        """A `spare` widget is hidden even by a lock, since another shows the same and its room is needed."""
        super().__init__(widget)
        self._workspace, self._widget, self._controls = workspace, widget, controls
        self._spare, self._reason, self._hidden = spare, "", False
        self._disabled = self._put_away = False
        """What has been done to the widget, and so must be undone."""
        workspace.opened.connect(self._follow)
        self._follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), self._reason, self._widget)
            return True
        if event.type() in (QEvent.Type.EnabledChange, QEvent.Type.ShowToParent):
            self._hold()
        return False

    def _hold(self) -> None:
        if self._reason and not self._widget.testAttribute(Qt.WidgetAttribute.WA_ForceDisabled):
            self._disabled = True
            self._widget.setEnabled(False)
        if self._hidden and not self._widget.isHidden():
            self._put_away = True
            self._widget.hide()

    def _follow(self) -> None:
        document, widget = self._workspace.document, self._widget
        reason = next(
            (locks.lock_message(c) for c in self._controls if c in locks.barred_controls(document)), ""
        )
        hidden = any(control in locks.hidden_controls(document) for control in self._controls)
        hidden |= self._spare and bool(reason)
        if (reason, hidden) == (self._reason, self._hidden):
            return
        watched = (widget, *widget.findChildren(QWidget))
        for each in watched:
            each.removeEventFilter(self)
        if self._disabled:
            self._widget.setEnabled(True)
        if self._put_away:
            widget.show()
        self._reason, self._hidden, self._disabled, self._put_away = reason, hidden, False, False
        self._hold()
        for each in watched if reason else ():
            each.installEventFilter(self)
