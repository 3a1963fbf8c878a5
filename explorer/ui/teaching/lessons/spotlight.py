"""Points at the control that a task names, and puts away the controls that its step does not need."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from PySide6.QtCore import QEvent, QObject, QPoint, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QWidget,
)
from shiboken6 import isValid

from explorer.ui.panels.panel import Panel
from explorer.ui.shell.shell import Shell
from explorer.ui.widgets.controls import Message, NumberSlider
from explorer.ui.widgets.painting import colour
from explorer.ui.workspace import Workspace

MARGIN = 5
_MOVES = QEvent.Type.Move, QEvent.Type.Resize, QEvent.Type.Show, QEvent.Type.Hide


class _Ring(QWidget):
    """A line around a widget, which follows it and lets the mouse through."""

    def __init__(self, workspace: Workspace, around: QWidget) -> None:
        chain = list(_with_parents(around))
        # It scrolls with the controls, and has room in their margins. Elsewhere it stays inside its widget.
        areas = [part for part in chain[1:] if isinstance(part, QScrollArea)]
        super().__init__(areas[0].widget() if areas else around)
        self._workspace, self._margin = workspace, MARGIN if areas else 0
        self._around = next((part for part in chain if isinstance(part, NumberSlider)), around)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for part in chain:
            part.installEventFilter(self)
        self._follow()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _MOVES:
            self._follow()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(colour(self._workspace.theme.lit), 2))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 6, 6)

    def _follow(self) -> None:
        around, host, margin = self._around, self.parentWidget(), self._margin
        shown = bool(
            host and isValid(around) and (host is around or host.isAncestorOf(around)) and around.isVisible()
        )
        if host and shown:
            place = around.rect().translated(around.mapTo(host, QPoint()))
            self.setGeometry(place.adjusted(-margin, -margin + 1, margin, margin - 1) & host.rect())
            self.raise_()
        self.setVisible(shown)


class Spotlight(QObject):
    def __init__(self, window: Shell) -> None:
        super().__init__(window)
        self._window, self._workspace = window, window.workspace
        self._hidden: list[QWidget] = []
        """What has been put away, and is to come back."""
        self._watched: list[QWidget] = []
        """What is to stay hidden, even if its owner shows it."""
        self._ring: _Ring | None = None
        self.pointed: QWidget | None = None

    def show_only(self, names: Sequence[str]) -> None:
        """In each panel of controls that has some of these names, shows only those. With none, shows all."""
        spare: list[QWidget] = []
        for panel in self._panels() if names else ():
            content = panel.body.widget() if isinstance(panel.body, QScrollArea) else None
            needed = [w for w in self._controls(panel) if w.accessibleName() in names]
            kept = {part for widget in needed for part in _with_parents(widget)}
            if content and (layout := content.layout()) and needed and panel.role == "controls":
                spare += _unneeded(layout, kept)
            spare += [widget for widget in panel.extras if widget not in kept]
        before, self._hidden = [w for w in self._hidden if isValid(w)], []
        back = [widget for widget in before if widget not in spare]
        self._watched = spare
        for widget in back:
            widget.show()
        for widget in spare:
            widget.installEventFilter(self)
            if widget in before or not widget.isHidden():
                self._hidden.append(widget)
                widget.hide()
        if back:  # Their owners may have wanted some of them hidden meanwhile.
            self._workspace.changed.emit()

    def point_at(self, name: str) -> None:
        """Rings the control of this name and scrolls to it, if it is on show."""
        shown = (w for panel in self._panels() for w in self._controls(panel) if w.isVisible())
        widget = next((w for w in shown if name and w.accessibleName() == name), None)
        if widget is self.pointed:
            return
        if self._ring and isValid(self._ring):
            self._ring.deleteLater()
        self.pointed, self._ring = widget, _Ring(self._workspace, widget) if widget else None
        for area in _with_parents(widget) if widget else ():
            if widget and isinstance(area, QScrollArea) and (content := area.widget()) and area is not widget:
                # With room to spare, since a name stands above its slider.
                area.ensureVisible(0, widget.mapTo(content, widget.rect().center()).y(), 0, 60)

    def named_in(self, task: str) -> str:
        """The first control on show whose name the task uses, if any."""
        panels = (panel for panel in self._panels() if panel.role == "controls")
        names = {w.accessibleName() for panel in panels for w in self._controls(panel) if w.isVisible()}
        found = (re.search(rf"(?<!\w){re.escape(name)}(?!\w)", task) for name in names if name)
        return min(((m.start(), -m.end(), m[0]) for m in found if m), default=(0, 0, ""))[2]

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if (
            event.type() == QEvent.Type.ShowToParent
            and isinstance(watched, QWidget)
            and watched in self._watched
        ):
            if watched not in self._hidden:
                self._hidden.append(watched)
            watched.hide()
        return False

    def _panels(self) -> list[Panel]:
        return [dock.panel for dock in self._window.docks.in_front if dock.panel and dock.spec.role != "text"]

    def _controls(self, panel: Panel) -> list[QWidget]:
        """Those that their owners show, whether or not they have been put away here."""
        return [
            widget
            for root in (panel.body, panel.header)
            for widget in (root, *root.findChildren(QWidget))
            if widget.accessibleName()
            and all(not part.isHidden() or part in self._hidden for part in _with_parents(widget))
        ]


def _with_parents(widget: QWidget | None) -> Iterator[QWidget]:
    while widget:
        yield widget
        widget = widget.parentWidget()


def _widgets(item: QWidget | QLayout) -> list[QWidget]:
    if isinstance(item, QWidget):
        return [item]
    return [widget for _, inner in _items(item) for widget in _widgets(inner)]


def _items(layout: QLayout) -> list[tuple[int, QWidget | QLayout]]:
    """Its widgets and layouts in order, each with its index.

    PySide would keep what `itemAt` gives after Qt has deleted it, and crash once that memory is used again.
    """
    owner = layout.parentWidget()
    children = [*layout.children(), *(owner.children() if owner else ())]
    places = {layout.indexOf(each): each for each in children if isinstance(each, QWidget | QLayout)}
    return [(k, places[k]) for k in sorted(places) if k >= 0]


def _unneeded(layout: QLayout, kept: set[QWidget]) -> list[QWidget]:
    """The widgets of the rows that hold nothing that is kept. A row keeps its heading, and messages stay."""
    if isinstance(layout, QHBoxLayout):
        return []
    rows: dict[int, list[QWidget | QLayout]] = {}
    for k, item in _items(layout):
        place = cast(tuple[int, ...], layout.getItemPosition(k)) if isinstance(layout, QGridLayout) else (k,)
        rows.setdefault(place[0], []).append(item)
    spare: list[QWidget] = []
    heading = None
    for items in rows.values():
        widgets = [widget for item in items for widget in _widgets(item)]
        if not kept.intersection(widgets):
            spare += [widget for widget in widgets if not isinstance(widget, Message)]
            heading = next((widget for widget in widgets if widget.objectName() == "heading"), heading)
            continue
        if heading in spare:
            spare.remove(heading)
        inner = items[0] if len(items) == 1 else None
        inner = inner.widget() if isinstance(inner, QScrollArea) else inner
        nested = inner.layout() if isinstance(inner, QWidget) else inner
        if nested and not isinstance(inner, NumberSlider) and kept.intersection(_widgets(nested)):
            spare += _unneeded(nested, kept)
    return spare
