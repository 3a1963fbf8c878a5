"""What all panels share: a header, and for those that show results, asking the worker for them."""

from collections.abc import Callable
from dataclasses import replace
from typing import ClassVar, Literal, TypeAlias

from PySide6.QtCore import QEvent, QObject, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QContextMenuEvent, QHideEvent, QImage, QShowEvent
from PySide6.QtWidgets import QFrame, QHBoxLayout, QSizePolicy, QToolButton, QWidget

from explorer.document.scene import Scene
from explorer.engine.jobs import ErrorSearch, Request, Result, Results
from explorer.figures.marks import Plots, Space
from explorer.figures.set_ranges import with_ranges
from explorer.topics.registry import VIEWS
from explorer.ui.commands import Command, Entry, popup
from explorer.ui.panels.annotations import AnnotationLayer, FigureView
from explorer.ui.widgets.buttons import ToolButton, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.icons import icon
from explorer.ui.widgets.magnifier import density
from explorer.ui.widgets.rows import stack
from explorer.ui.workspace import DRAG_IDLE_MS, Workspace

PanelRole: TypeAlias = Literal["figure", "strip", "controls", "summary", "text", "list"]
"""Figures fill the window, and a strip is a low one. Controls are tabs on the left, above any summaries.
The text of a lesson or an exercise stands above the figures, and a list stands at the right edge."""


class _TitleBar(QFrame):
    def minimumSizeHint(self) -> QSize:
        """Asks for no width, or a panel with a long title would widen the column whose tabs it joins."""
        return QSize(0, super().minimumSizeHint().height())


class Panel(QWidget):
    """The contents of a dock, or of a part of a slide. Its class attributes declare it to the window."""

    id = ""
    """Its name in layouts and in documents. If it names a view, that gives the title."""
    title = ""
    role: ClassVar[PanelRole] = "figure"
    fixed_height: ClassVar[int] = 0
    """In pixels, for a summary or a text."""
    locked_by: ClassVar[tuple[str, ...]] = ()
    """The controls of an exercise that lock it whole."""

    def __init__(self, workspace: Workspace, body: QWidget) -> None:
        super().__init__()
        self.workspace, self.body, self.title = workspace, body, self.title or VIEWS[self.id].title
        stack(self, body)
        self.setAutoFillBackground(True)  # A floating dock is all in the colour of its frame.
        self.extras: list[QWidget] = []
        """Controls beside a figure, which a lesson's step puts away unless it needs them."""
        self._icons: dict[QToolButton, str] = {}
        self._theme = workspace.theme
        self.badge = label(kind="badge")
        self.badge.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.header = _TitleBar(self)
        """A dock takes it as its title bar."""
        self.header.setObjectName("header")
        self.header.setMinimumWidth(1)
        self.header.hide()
        self._header = QHBoxLayout(self.header)
        self._header.setContentsMargins(10, 3, 4, 3)
        self._header.setSpacing(0)
        self._header.addWidget(label(self.title, "title"))
        self._header.addSpacing(10)
        self._header.addWidget(self.badge, 1)
        workspace.changed.connect(self._follow_theme)

    @classmethod
    def applies(cls, scene: Scene) -> bool:
        """Whether it has anything to say about a scene."""
        return cls.id not in VIEWS or VIEWS[cls.id].applies(scene)

    def add_button(
        self, picture: str, name: str, act: Callable[[], object], last: bool = False
    ) -> QToolButton:
        """Puts a button in the header, to the left of those already there unless it is to be the `last`."""
        button = name_widget(ToolButton(), f"{name}: {self.title}", name)
        button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        button.setIcon(icon(picture, self._theme))
        button.setIconSize(QSize(16, 16))
        button.setMinimumSize(button.iconSize())  # A narrow header would squeeze the icon to nothing.
        button.clicked.connect(lambda: act())
        self._icons[button] = picture
        self._header.insertWidget(-1 if last else 3, button)
        return button

    def reveal(self) -> None:
        """Asks the window to bring it to the front."""
        self.workspace.panel_wanted.emit(self.id)

    def picture(self) -> QImage:
        return self.body.grab().toImage()

    def hide_controls(self) -> None:
        """Puts away all but what an audience should see."""

    def shutdown(self) -> None:
        """Ends any threads of its own."""

    def _follow_theme(self) -> None:
        if self._theme is not self.workspace.theme:
            self._theme = self.workspace.theme
            for button, picture in self._icons.items():
                button.setIcon(icon(picture, self._theme))


def _on_set_ranges(results: Results, view: str) -> Results:
    for result in results:
        if result and isinstance(result.value, Plots | Space):
            request = result.request
            yield replace(result, value=with_ranges(result.value, request.scene, view, request.theme))
        else:
            yield result


class ResultPanel(Panel):
    """While visible, keeps a job's newest result on show. The job is its view's, unless another is given."""

    save_wanted = Signal(object)
    copy_wanted = Signal(object)
    throttle_ms = 0
    """Milliseconds between requests during a drag. Panels that wait leave more time to the main plot."""
    show_delay_ms = 0
    """From being shown until its first request. Panels that appear with it go first."""
    as_built = False
    """Whether it shows the network as it was built, rather than as it is plotted."""

    def __init__(
        self, workspace: Workspace, body: QWidget, job: Callable[[Request], Results] | None = None
    ) -> None:
        super().__init__(workspace, body)
        if view := VIEWS.get(self.id):
            self.throttle_ms, self.as_built = self.throttle_ms or view.throttle_ms, view.as_built
        # One class serves all plain views, so it cannot say when each applies.
        self._applies = view.applies if view and not type(self).id else self.applies
        self.result: Result | None = None
        self.divert: Callable[[Result], bool] = lambda _: False
        """Asked at each result: whether another takes it, and calls `show_result` later."""
        self._job = job or VIEWS[self.id].job
        self._error_search: ErrorSearch | None = None
        self.layers: list[AnnotationLayer] = []
        self._editable = True
        self._annotate_button: QToolButton | None = None
        self._pause = QTimer(self, singleShot=True)
        self._resized = QTimer(self, singleShot=True)
        self._resized.timeout.connect(self.refresh)
        self.add_button("content-copy", "Copy picture", lambda: self.copy_wanted.emit(self))
        self.add_button("image-outline", "Save picture", lambda: self.save_wanted.emit(self))
        workspace.outdated.connect(self.refresh)
        body.installEventFilter(self)

    def annotate(self, view: FigureView, button: bool = False) -> None:
        """Lets a widget that shows its figure carry annotations, if asked with a `button` in the header."""
        self.layers.append(layer := AnnotationLayer(self.workspace, view, self.id))
        layer.editable = self._editable
        if button:
            self._annotate_button = self.add_button("annotate", "Annotate", self._show_annotate_menu)

    @property
    def layer(self) -> AnnotationLayer | None:
        """The annotations of the figure that is on show."""
        return next((layer for layer in self.layers if layer.view.isVisible()), None)

    @property
    def has_ranges(self) -> bool:
        return bool(self.layer and self.result and isinstance(self.result.value, Plots | Space))

    def figure_entries(self) -> list[Entry]:
        """The commands that annotate its figure and set its ranges."""
        ranges = [Command("Axis and colour &ranges…", "", self.ask_for_ranges)] if self.has_ranges else []
        return [*(self.layer.entries() if self.layer else ()), *ranges]

    def ask_for_ranges(self) -> None:
        from explorer.ui.panels.ranges import RangesForm

        assert self.result
        RangesForm(self.window(), self.workspace, self.id, self.title, self.result.value).open_beside(self)

    def _show_annotate_menu(self) -> None:
        button = self._annotate_button
        assert button
        popup(self, self.workspace, self.figure_entries(), button.mapToGlobal(button.rect().bottomLeft()))

    def menu_entries(self) -> list[Entry]:
        """What a right click offers."""
        return self.figure_entries()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.header.isVisible() and (entries := self.menu_entries()):  # On a slide it is not visible.
            popup(self, self.workspace, entries, event.globalPos())
        else:
            event.ignore()

    def hide_controls(self) -> None:
        self._editable = False
        for layer in self.layers:
            layer.editable = False

    def request(self) -> Request:
        workspace, live = self.workspace, self.workspace.live
        size = (max(self.body.width(), 1), max(self.body.height(), 1))
        # Once a network has been previewed, go straight to its exact picture.
        preview = live or workspace.error_search is not self._error_search
        scene = workspace.scene if self.as_built else workspace.scene.plotted
        return Request(
            scene,
            workspace.error_search,
            workspace.theme,
            size,
            density(self.body),
            preview,
            not live,
            self._editable,
        )

    @property
    def waiting(self) -> bool:
        """Whether it is about to ask for a new result."""
        return self._resized.isActive()

    def refresh(self) -> None:
        if not self._applies(self.workspace.scene):
            return  # A gesture has changed the topic, and the dock stays until it ends.
        if self.isVisible() and not (self.workspace.live and self._pause.isActive()):
            self._start_pause()
            self._resized.stop()  # This request has the new size already.
            request = self.request()
            self._error_search = request.error_search
            self.workspace.worker.submit(self._receive, _on_set_ranges(self._job(request), self.id))

    def show_result(self, result: Result) -> None:
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        # Never at once: Qt may be in the middle of laying out the docks.
        self._resized.start(self.show_delay_ms)

    def hideEvent(self, event: QHideEvent) -> None:
        self.workspace.worker.cancel(self._receive)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange) and not self.waiting:
            self._resized.start(DRAG_IDLE_MS // 4)
        return False

    def _start_pause(self) -> None:
        """Only within a gesture, so that its first edit is never passed over."""
        if self.throttle_ms and self.workspace.live:
            self._pause.start(self.throttle_ms)

    def _receive(self, result: Result) -> None:
        self.result = result
        self._start_pause()  # Again, however long the job took.
        self.badge.setText("preview" if result.preview else "")
        if not self.divert(result):
            self.show_result(result)
