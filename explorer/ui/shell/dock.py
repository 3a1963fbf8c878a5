"""The frame in which a panel is docked, tabbed or floated. It builds the panel when that is first shown."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, cast

from PySide6.QtCore import QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QDockWidget, QSizePolicy, QWidget

from explorer.document import locks
from explorer.document.document import Document
from explorer.document.scene import Scene
from explorer.topics.registry import VIEWS
from explorer.ui.panels.figure import ViewPanel
from explorer.ui.panels.panel import Panel, PanelRole
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.painting import colour
from explorer.ui.widgets.rows import stack
from explorer.ui.workspace import Workspace

SMALLEST = QSize(120, 40)
"""It is the same for all figures, so that none can push another aside when it joins its tabs."""
CONTROLS_WIDTH, HEADER_HEIGHT = 296, 32


class PanelSpec(NamedTuple):
    """What is known of a panel before it is built."""

    id: str
    title: str
    build: Callable[[Workspace], Panel]
    applies: Callable[[Scene], bool]
    role: PanelRole = "figure"
    fixed_height: int = 0
    locked_by: tuple[str, ...] = ()

    @classmethod
    def of_class(cls, kind: type[Panel]) -> "PanelSpec":
        title, build = kind.title or VIEWS[kind.id].title, cast(Callable[[Workspace], Panel], kind)
        return cls(kind.id, title, build, kind.applies, kind.role, kind.fixed_height, kind.locked_by)

    @classmethod
    def of_view(cls, id: str) -> "PanelSpec":
        return cls(id, VIEWS[id].title, partial(ViewPanel, id=id), VIEWS[id].applies)

    def is_offered(self, document: Document) -> bool:
        """Whether it applies, and no exercise hides it."""
        return self.applies(document.scene) and not set(self.locked_by) & set(locks.hidden_controls(document))


class Dock(QDockWidget):
    built = Signal(Panel)
    closed = Signal()
    """By the user."""

    def __init__(self, spec: PanelSpec, workspace: Workspace, window: QWidget) -> None:
        super().__init__(spec.title, window)
        self.spec, self._workspace = spec, workspace
        self.panel: Panel | None = None
        self.is_open = False
        """An open dock is still hidden while its panel does not apply."""
        self.in_front = False
        """Neither hidden nor behind another's tab."""
        self.setObjectName(spec.id)
        self.setAccessibleName(f"{spec.title} panel")
        self.setAutoFillBackground(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # A click anywhere shows which panel is in use.
        self.setWidget(frame := QWidget())
        needed = QSize(CONTROLS_WIDTH if spec.role == "controls" else 0, spec.fixed_height - HEADER_HEIGHT)
        frame.setMinimumSize(needed.expandedTo(SMALLEST))
        if spec.role == "text":  # The same for all steps, so that the figures keep their size.
            self.setFeatures(self.DockWidgetFeature.DockWidgetClosable)
            frame.setFixedHeight(needed.height())
        self._column = stack(frame)
        self.setTitleBarWidget(QWidget())
        self.visibilityChanged.connect(partial(setattr, self, "in_front"))
        self.hide()

    def open(self) -> None:
        self.is_open = True
        self.show()

    def build(self) -> Panel:
        if not self.panel:
            self.panel = panel = self.spec.build(self._workspace)
            panel.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._column.addWidget(panel)
            if panel.locked_by:
                Lock(self._workspace, panel.body, *panel.locked_by)
            panel.hide()
            if self.spec.role != "text":
                panel.add_button("dock-window", "Float or dock", self._float_or_dock, last=True)
            panel.add_button("close", "Close", self.close, last=True)
            self.titleBarWidget().deleteLater()
            self.setTitleBarWidget(panel.header)
            self.built.emit(panel)
        return self.panel

    def closeEvent(self, event: QCloseEvent) -> None:
        super().closeEvent(event)
        self.is_open = False
        self.closed.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        # With a header of its own, a floating dock gets no frame from the system.
        if self.isFloating():
            with QPainter(self) as painter:
                painter.fillRect(self.rect(), colour(self._workspace.theme.muted))

    def _float_or_dock(self) -> None:
        self.setFloating(not self.isFloating())
        if self.isFloating():
            self.setGeometry(QRect(self.pos() + QPoint(48, 48), self.size() * 0.8))
