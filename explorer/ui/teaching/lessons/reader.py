"""Reading a guided document: which step is on show, and the docks that go with it."""

import re
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox, QScrollArea, QWidget

from explorer.document import progress
from explorer.document.document import Document, Step
from explorer.topics.registry import VIEWS
from explorer.ui.shell.spread import DOWN, Spread, spread_for
from explorer.ui.teaching.lessons.dock import HEIGHT, LessonPanel
from explorer.ui.widgets.controls import finish_typing

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow


class LessonReader:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._workspace = window, window.workspace
        self.dock = dock = window.panel(LessonPanel)
        self.reading = False
        self.index = 0
        self.number: int | None = None
        """Of the lesson in the course, if it is one of those."""
        self.sequel = ""
        self._opening = 0
        self._seen = self._workspace.document
        self._added: tuple[str, ...] = ()
        """Views that the reader's play has called for."""
        self._spread: Spread | None = None
        # The controls need a moment to follow a new scene.
        self._settled = QTimer(dock, singleShot=True, interval=80)
        self._settled.timeout.connect(self._reveal)
        window.addDockWidget(Qt.DockWidgetArea.TopDockWidgetArea, dock)
        dock.hide()
        dock.chosen.connect(self.go)
        dock.back.clicked.connect(self.back)
        dock.reset.clicked.connect(self.reset)
        dock.edit.clicked.connect(self.edit)
        dock.closed.connect(self.leave)
        window.docks.wished.connect(self._add)

    @property
    def steps(self) -> tuple[Step, ...]:
        return self._workspace.document.steps

    def go(self, index: int) -> None:
        """The step that is left keeps the reader's work, so nothing is asked."""
        document = self._put_away()
        self._jump(progress.go_to_step(document, index), index)
        if document.steps[index].work:
            self._window.show_status(
                "Your work in this step is back. Reset step (F7) shows the lesson’s own scene."
            )

    def back(self) -> None:
        if self.index:
            self.go(self.index - 1)

    def reset(self) -> None:
        """Asks first, if that gives up work."""

        def reset() -> None:
            if self.reading:  # Another document may have come while the question was open.
                self._jump(replace(self._workspace.document, scene=self.steps[self.index].scene), self.index)

        if self._put_away() is self._workspace.document:
            reset()
            return
        text = "Reset this step, and give up your work in it?"
        box = QMessageBox(QMessageBox.Icon.Question, "Reset step", text, parent=self._window)
        box.setInformativeText("Undo brings it back, as long as this document stays open.")
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setDefaultButton(box.addButton("Reset", QMessageBox.ButtonRole.AcceptRole))
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.defaultButton().clicked.connect(reset)
        box.open()

    def read(self, index: int) -> None:
        self._turn(reading=True)
        self.index = index
        self.go(index)
        self.dock.next.setFocus()

    def edit(self) -> None:
        self._stop()
        self._window.talk.tucked = False
        self._window.talk.dock.list.setCurrentRow(self.index)
        self._window.talk.arrange_for(self.steps[self.index])
        self._workspace.changed.emit()
        self._window.show_status(
            "The lesson is yours to edit. Lessons ▸ Read as a lesson shows how it looks."
        )

    def leave(self) -> None:
        """Keeps the scene, to work on in the usual layout."""
        self._stop()
        self._window.docks.arrange_for_scene()
        self._workspace.changed.emit()

    def follow(self) -> None:
        workspace, document = self._workspace, self._workspace.document
        opening, self._opening = self._opening, workspace.openings
        if opening != self._opening:
            self._seen, self.index = document, progress.current_step(document)
            self._turn(reading=document.guided and bool(document.steps))
            if self.reading:
                self._show()
                self.dock.next.setFocus()
        elif self.reading and not document.steps:
            self.leave()
        elif self.reading:
            before, self._seen = self._seen, document
            if document.steps is not before.steps or document.title != before.title:
                self._write()
            if self._window.docks.held and self._wanted() != self._spread:
                self._arrange()

    def _put_away(self) -> Document:
        """The document as it would be with the work on show kept in its step."""
        finish_typing()
        self._workspace.leaving.emit()
        self._workspace.validated_scene()
        return progress.store_work(self._workspace.document, self.index, self._window.files.saved)

    def _jump(self, document: Document, index: int) -> None:
        """One undo step."""
        other = index

        def swap() -> None:
            nonlocal other
            other, self.index = self.index, other
            if self.reading:
                self._show()

        if index == self.index and document == self._workspace.document:
            self._show()
        else:
            self._workspace.jump_to_scene(document.scene, swap, steps=document.steps)

    def _turn(self, reading: bool) -> None:
        self.reading = self._window.guided = self._window.talk.tucked = reading
        self.dock.setVisible(reading)
        if reading:
            self._window.talk.dock.hide()
            self._window.resizeDocks([self.dock], [HEIGHT], DOWN)

    def _stop(self) -> None:
        self._window.files.stop_reading()
        self.reading = self._window.guided = False
        self.dock.hide()

    def _show(self) -> None:
        self._added = ()
        self._write()
        self._arrange()
        self._settled.start()

    def _reveal(self) -> None:
        """Scrolls the controls to the first that the task names."""
        docks = self._spread.controls if self._spread and self.reading else ()
        if not docks or not isinstance(area := docks[0].body, QScrollArea):
            return
        task, shown = self.steps[self.index].task, [w for w in area.findChildren(QWidget) if w.isVisible()]
        names = {widget: widget.accessibleName() or widget.property("text") for widget in shown}
        found = {w: re.search(rf"\b{re.escape(name)}\b", task) for w, name in names.items() if name}
        named = [(match.start(), -match.end(), k) for k, match in enumerate(found.values()) if match]
        area.verticalScrollBar().setValue(0)
        if named:
            area.ensureWidgetVisible(list(found)[min(named)[2]], 0, 60)

    def _write(self) -> None:
        self.index = min(self.index, len(self.steps) - 1)
        self._window.files.read_at(self.index)
        self._window.talk.dock.list.setCurrentRow(self.index)
        self.dock.edit.setText("Copy and edit" if self.number and not self._window.files.path else "Edit")
        self.dock.show_step(self._workspace.document, self.index, self.number, self.sequel)

    def _wanted(self) -> Spread:
        step = self.steps[self.index]
        return spread_for(
            self._window.panels, self._workspace.scene, step.panels + self._added, step.controls
        )

    def _arrange(self) -> None:
        window, self._spread = self._window, self._wanted()
        self.dock.show()
        window.diagram.tools.setVisible("Network" in self.steps[self.index].controls)
        window.docks.spread(self._spread)

    def _add(self, views: tuple[str, ...]) -> None:
        """A topic has asked for its layout. All that it gets is room for the first thing that is new."""
        step = self.steps[self.index]
        new = [name for name in views if not VIEWS[name].applies(step.scene)]
        if new and not set(new) & {*step.panels, *self._added}:
            self._added = (new[0],)
            self._arrange()
