"""Reading a guided document: which step is on show, and the docks that go with it."""

from zlib import crc32

from msgspec.structs import replace
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QMessageBox

from explorer.course.syllabus import CourseItem
from explorer.document import progress
from explorer.document.document import Document, Step
from explorer.ui.shell.layout import LayoutRequest
from explorer.ui.shell.shell import Shell
from explorer.ui.teaching.lessons.dock import LessonPanel
from explorer.ui.teaching.lessons.spotlight import Spotlight
from explorer.ui.teaching.talk.dock import StepsPanel
from explorer.ui.teaching.talk.talk import Talk
from explorer.ui.teaching.ticks import Ticks
from explorer.ui.widgets.controls import finish_typing


class LessonReader:
    def __init__(self, window: Shell, talk: Talk) -> None:
        self._window, self._workspace, self._talk = window, window.workspace, talk
        self.index = 0
        self.number: int | None = None
        """Of the lesson in the course, if it is one of those."""
        self.sequel: CourseItem | None = None
        """What follows it in the course."""
        self._seen = self._workspace.document
        # The controls need a moment to follow a new scene.
        self.settling = QTimer(window, singleShot=True, interval=80)
        self.settling.timeout.connect(self._point)
        self.spotlight, self.ticks = Spotlight(window), Ticks(window.settings, window)
        window.when_built(LessonPanel, self._connect)
        window.docks.closed.connect(lambda id: self.leave() if id == LessonPanel.id else None)
        self._workspace.changed.connect(self._follow)
        self._workspace.answered.connect(self._point_soon)

    @property
    def panel(self) -> LessonPanel:
        return self._window.panel(LessonPanel)

    @property
    def steps(self) -> tuple[Step, ...]:
        return self._workspace.document.steps

    @property
    def key(self) -> str:
        """What the lesson's ticks are kept by. A lecturer's own is known by its words."""
        words = "\n".join(step.name + step.task for step in self.steps)
        return f"lesson-{self.number}" if self.number else f"own-{crc32(words.encode()):x}"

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
            if self._window.guided:  # Another document may have come while the question was open.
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

    def open(self) -> None:
        """Starts on a document that has just been opened, if it is a lesson."""
        document = self._seen = self._workspace.document
        self.index, self._window.guided = (
            progress.current_step(document),
            document.guided and bool(document.steps),
        )
        if self._window.guided:
            self._show()
            self.panel.next.setFocus()
        else:
            self._point()

    def read(self) -> None:
        """Reads a talk as a lesson, from its chosen step."""
        self.index, self._window.guided = self._talk.panel.index, True
        self._window.docks.dismiss(StepsPanel.id)
        self.go(self.index)
        self.panel.next.setFocus()

    def edit(self) -> None:
        self._stop()
        self._talk.arrange_for(self.steps[self.index], text="")
        self._window.reveal(StepsPanel).list.choose([self.index])
        self._workspace.changed.emit()
        self._window.show_status(
            "The lesson is yours to edit. Lessons ▸ Read as a lesson shows how it looks."
        )

    def leave(self) -> None:
        """Keeps the scene, to work on in the usual layout."""
        self._stop()
        self._window.docks.ask(LayoutRequest(), text="")
        self._workspace.changed.emit()

    def _connect(self, panel: LessonPanel) -> None:
        panel.chosen.connect(self.go)
        panel.back.clicked.connect(self.back)
        panel.reset.clicked.connect(self.reset)
        panel.edit.clicked.connect(self.edit)
        panel.everything.clicked.connect(self._point)
        panel.card.progressed.connect(self._tick)
        self._talk.add_commands(panel, self._talk.copying)

    def _follow(self) -> None:
        """An undo may change the lesson's words, or take its steps away."""
        before, document = self._seen, self._workspace.document
        self._seen = document
        if self._window.guided and not document.steps:
            self.leave()
        elif self._window.guided and (document.steps is not before.steps or document.title != before.title):
            self._write()
        self._point_soon()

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
            if self._window.guided:
                self._show()

        if index == self.index and document == self._workspace.document:
            self._show()
        else:
            self._workspace.jump_to_scene(document.scene, swap, steps=document.steps)

    def _stop(self) -> None:
        self._window.files.stop_reading()
        self._window.guided = False
        self._point()

    def _show(self) -> None:
        step = self.steps[min(self.index, len(self.steps) - 1)]
        self._window.docks.ask(LayoutRequest(step=(step.panels, step.controls)), LessonPanel.id)
        self._write()
        self._point()
        self.settling.start()

    def _tick(self) -> None:
        if self.panel.card.done:
            self.ticks.add(self.key, self.index)
        self.panel.show_ticks(self.ticks.of(self.key))
        self._point_soon()

    def _point_soon(self) -> None:
        """Controls come and go with the scene, though not in the middle of a gesture."""
        if self._window.guided and not (self._workspace.live or self.settling.isActive()):
            self.settling.start()

    def _point(self) -> None:
        """Shows the controls that the step needs, and points at that of the first part that is not done."""
        if not (self._window.guided and self.index < len(self.steps)):
            self.spotlight.show_only(())
            self.spotlight.point_at("")
            return
        step, card = self.steps[self.index], self.panel.card
        self.spotlight.show_only(() if self.panel.everything.isChecked() else step.needs)
        part = min(set(range(len(step.checks) + 1)) - card.met)
        if card.done or 0 < len(step.checks) == part:
            self.spotlight.point_at("")
        else:
            self.spotlight.point_at(
                step.needs[: part + 1][-1] if step.needs else self.spotlight.named_in(step.task)
            )

    def _write(self) -> None:
        self.index = min(self.index, len(self.steps) - 1)
        self._window.files.read_at(self.index)
        if self.number:
            self.ticks.keep_place(self.key, self.index)
        self.panel.edit.setText("Copy and edit" if self.number and not self._window.files.path else "Edit")
        self.panel.show_step(self._workspace.document, self.index, self.number, self.sequel)
