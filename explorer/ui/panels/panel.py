"""What all docks share: a header, and for those that show results, asking the worker for them."""

from collections.abc import Callable
from typing import ClassVar

from PySide6.QtCore import QEvent, QObject, QPoint, QRect, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QDockWidget, QFrame, QHBoxLayout, QMainWindow, QSizePolicy, QToolButton, QWidget

from explorer.engine.jobs import ErrorSearch, Request, Result, Results
from explorer.ui.widgets.buttons import ToolButton, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.icons import icon
from explorer.ui.widgets.magnifier import density
from explorer.ui.widgets.painting import colour
from explorer.ui.workspace import DRAG_IDLE_MS, Workspace


class Panel(QDockWidget):
    save_wanted = Signal(object)
    copy_wanted = Signal(object)
    pinned: ClassVar[bool] = False
    """Whether layouts leave it where it is."""

    def __init__(self, title: str, workspace: Workspace, body: QWidget) -> None:
        super().__init__(title)
        self.workspace, self.body = workspace, body
        self.setObjectName(title)
        self.setAccessibleName(f"{title} panel")
        self.setWidget(body)
        self.host: Panel | None = None
        """The dock whose tab it becomes when it opens. Until then it is in no layout, and costs nothing."""
        self._icons: dict[QToolButton, str] = {}
        self._theme = workspace.theme
        self.badge = label(kind="badge")
        self.badge.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self._bar = QFrame(self)
        self._bar.setObjectName("header")
        self._header = QHBoxLayout(self._bar)
        self._header.setContentsMargins(10, 3, 4, 3)
        self._header.setSpacing(0)
        self._header.addWidget(label(title, "title"))
        self._header.addSpacing(10)
        self._header.addWidget(self.badge, 1)
        self.add_button("close", "Close", self.close)
        if not self.pinned:
            self.add_button("dock-window", "Float or dock", self._float_or_dock)
        self.setAutoFillBackground(True)
        workspace.changed.connect(self._follow_theme)

    def add_button(self, picture: str, name: str, act: Callable[[], object]) -> QToolButton:
        """Puts a button in the header, to the left of those already there."""
        button = name_widget(ToolButton(), f"{name}: {self.windowTitle()}", name)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setIcon(icon(picture, self._theme))
        button.setIconSize(QSize(16, 16))
        button.clicked.connect(lambda: act())
        self._icons[button] = picture
        self._header.insertWidget(3, button)
        return button

    def attach_to(self, parent: QWidget) -> None:
        """Puts it in a window, closed. Given a header any earlier, Qt would make a window of it."""
        self.setParent(parent)
        self.setTitleBarWidget(self._bar)
        self.hide()

    def setVisible(self, visible: bool) -> None:
        if visible and self.host and isinstance(window := self.parent(), QMainWindow):
            host, self.host = self.host, None
            if host.isFloating() or window.dockWidgetArea(host) == Qt.DockWidgetArea.NoDockWidgetArea:
                window.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self)
            else:
                window.tabifyDockWidget(host, self)
        super().setVisible(visible)

    @property
    def wanted(self) -> bool:
        return not self.isHidden()

    def set_wanted(self, wanted: bool) -> None:
        self.setVisible(wanted)

    def applies(self) -> bool:
        """Whether it has anything to say about the scene."""
        return True

    def picture(self) -> QImage:
        return self.body.grab().toImage()

    def hide_controls(self) -> None:
        """Puts away all but what an audience should see."""
        self.setTitleBarWidget(QWidget())

    def shutdown(self) -> None:
        """Ends any threads of its own."""

    def paintEvent(self, event: QPaintEvent) -> None:
        # With a header of its own, a floating dock gets no frame from the system.
        if self.isFloating():
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), colour(self._theme.muted))

    def _float_or_dock(self) -> None:
        self.setFloating(not self.isFloating())
        if self.isFloating():
            self.setGeometry(QRect(self.pos() + QPoint(48, 48), self.size() * 0.8))

    def _follow_theme(self) -> None:
        if self._theme is not self.workspace.theme:
            self._theme = self.workspace.theme
            for button, picture in self._icons.items():
                button.setIcon(icon(picture, self._theme))


class ResultPanel(Panel):
    """While visible, keeps a job's newest result on show."""

    shows: ClassVar[str] = ""
    """Its name among the engine's VIEWS, if what it shows is a figure."""
    throttle_ms = 0
    """Milliseconds between requests during a drag. Panels that wait leave more time to the main plot."""

    def __init__(
        self, title: str, workspace: Workspace, body: QWidget, job: Callable[[Request], Results]
    ) -> None:
        super().__init__(title, workspace, body)
        self.result: Result | None = None
        self._job = job
        self._error_search: ErrorSearch | None = None
        self._seen = self._suspended = False
        self._pause = QTimer(self, singleShot=True)
        self._resized = QTimer(self, singleShot=True, interval=DRAG_IDLE_MS // 4)
        self._resized.timeout.connect(self.refresh)
        self.add_button("content-copy", "Copy picture", lambda: self.copy_wanted.emit(self))
        self.add_button("image-outline", "Save picture", lambda: self.save_wanted.emit(self))
        workspace.outdated.connect(self._outdated)
        self.visibilityChanged.connect(self._shown_or_hidden)
        body.installEventFilter(self)

    def request(self) -> Request:
        workspace, live = self.workspace, self.workspace.live
        size = (max(self.body.width(), 1), max(self.body.height(), 1))
        # Once a network has been previewed, go straight to its exact picture.
        preview = live or workspace.error_search is not self._error_search
        ratio = density(self.body)
        return Request(
            workspace.scene.plotted, workspace.error_search, workspace.theme, size, ratio, preview, not live
        )

    @property
    def waiting(self) -> bool:
        return self._resized.isActive()

    @property
    def on_show(self) -> bool:
        """Neither closed nor behind another's tab."""
        return self._seen and self.applies()

    def show_if_suspended(self) -> None:
        """Shows a panel that was put away only because it did not apply."""
        if self._suspended:
            self._suspended = False
            self.show()

    @property
    def wanted(self) -> bool:
        return self._suspended or not self.isHidden()

    def set_wanted(self, wanted: bool) -> None:
        """Shows or hides it, whatever it was waiting for."""
        self._suspended = False
        self.setVisible(wanted)

    def refresh(self) -> None:
        if self.applies():
            self.show_if_suspended()
        elif not self.isHidden():
            self._suspended = True
            self.hide()
        if not self._seen or not self.applies():
            self.workspace.worker.cancel(self._receive)
        elif not (self.workspace.live and self._pause.isActive()):
            self._let_others_go()
            self._resized.stop()  # This request has the new size already.
            request = self.request()
            self._error_search = request.error_search
            self.workspace.worker.submit(self._receive, self._job(request))

    def show_result(self, result: Result) -> None:
        raise NotImplementedError

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange):
            self._resized.start()
        return False

    def _let_others_go(self) -> None:
        """Only within a gesture, so that its first edit is never passed over."""
        if self.throttle_ms and self.workspace.live:
            self._pause.start(self.throttle_ms)

    def _outdated(self) -> None:
        """A closed dock catches up when it opens."""
        if self.wanted:
            self.refresh()

    def _shown_or_hidden(self, visible: bool) -> None:
        self._seen = visible
        # Not at once: Qt may be in the middle of laying out the docks.
        self._resized.start()

    def _receive(self, result: Result) -> None:
        self.result = result
        self._let_others_go()  # Again, however long the job took.
        self.badge.setText("preview" * result.preview)
        self.show_result(result)
