"""The Lessons menu's commands, which open the gallery and the lessons, and move through their steps."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from explorer import course
from explorer.course import exercises
from explorer.document.document import Document, default_document
from explorer.ui.commands import Command, Entry, Submenu
from explorer.ui.settings import welcomes
from explorer.ui.shell.shell import Shell
from explorer.ui.teaching.lessons.dock import LessonPanel
from explorer.ui.teaching.lessons.gallery import GalleryPanel, Offer
from explorer.ui.teaching.lessons.reader import LessonReader
from explorer.ui.teaching.talk.talk import Talk
from explorer.work import Work


class Guide:
    def __init__(self, window: Shell, talk: Talk) -> None:
        self._window, self._workspace = window, window.workspace
        self.reader = reader = LessonReader(window, talk)
        self._offered: tuple[Document, int | None] | None = None
        """What was built last, and its number. It may never open: the user may keep unsaved work."""
        self._sequel: Offer | None = None
        window.when_built(GalleryPanel, self._fill_gallery)
        window.when_built(LessonPanel, lambda panel: panel.next.clicked.connect(self.continue_course))
        window.docks.closed.connect(
            lambda id: window.docks.show_gallery(False) if id == GalleryPanel.id else None
        )
        self._workspace.opened.connect(self._begin)

        def reading() -> bool:
            return window.guided

        def steps() -> bool:
            return bool(reader.steps)

        self.commands: list[Entry] = [
            Command("&All lessons and exercises", "F1", self.browse),
            Submenu("&Lesson", self._lesson_commands),
            None,
            Command("&Next step", "PgDown", self.continue_course, reading),
            Command("&Previous step", "PgUp", reader.back, reading),
            Command("&Reset step", "F7", reader.reset, reading),
            None,
            Command("&Copy and edit", "", reader.edit, reading),
            Command("Read as a le&sson", "", reader.read, lambda: steps() and not reading()),
            Command("Open as a &guided lesson", "", self._mark, steps, lambda: self._document.guided),
            Command("Give it a &title…", "", self._ask_title, steps),
        ]

    @property
    def _document(self) -> Document:
        return self._workspace.document

    def browse(self) -> None:
        self._window.docks.show_gallery(True)
        self._window.panel(GalleryPanel).cards[(self.reader.number or 1) - 1].setFocus()

    def continue_course(self) -> None:
        reader = self.reader
        if reader.index + 1 < len(reader.steps):
            reader.go(reader.index + 1)
        elif self._sequel:
            self._sequel.open()
        else:
            self.browse()

    def _lessons(self) -> list[Offer]:
        return [
            Offer(
                one.title, one.summary, one.number, partial(self._open, one, course.build_lesson, one.number)
            )
            for one in course.lessons()
        ]

    def _exercises(self) -> list[Offer]:
        return [
            Offer(one.title, one.summary, None, partial(self._open, one, exercises.build_exercise, None))
            for one in exercises.exercises()
        ]

    def _lesson_commands(self) -> list[Command]:
        return [
            Command(f"{one.number}   {one.title}".replace("&", "&&"), "", one.open) for one in self._lessons()
        ]

    def _fill_gallery(self, gallery: GalleryPanel) -> None:
        window = self._window
        gallery.fill(self._lessons(), self._exercises())
        gallery.at_start.setChecked(welcomes(window.settings))
        gallery.at_start.toggled.connect(partial(window.settings.setValue, "welcome"))
        gallery.escaped.connect(lambda: window.docks.show_gallery(False))
        gallery.left.connect(self._explore)

    def _explore(self) -> None:
        """Leaves the gallery, and the lesson or the exercise behind it."""
        window, exercise = self._window, self._document.exercise
        if exercise and exercise.handed_out:  # Its locks come with the document.
            window.files.new(default_document())
        elif window.guided:
            self.reader.leave()
        else:
            window.docks.show_gallery(False)

    def _open(self, one: Any, building: Callable[..., Work[Document]], number: int | None) -> None:
        def offer(document: Document) -> None:
            self._offered = document, number
            self._window.files.new(document)

        self._workspace.tasks.cancel("lesson")
        self._workspace.tasks.run(f"Preparing “{one.title}”", building(one), offer, key="lesson")

    def _begin(self) -> None:
        """Finds a new document's place in the course, if it has one."""
        self._workspace.tasks.cancel("lesson")
        number = self._offered[1] if self._offered and self._offered[0] is self._document else None
        later = [offer for offer in self._lessons() if offer.number == number + 1] if number else []
        self._offered, self._sequel = None, later[0] if later else None
        self.reader.number, self.reader.sequel = number, later[0].title if later else ""
        self.reader.open()

    def _mark(self) -> None:
        self._workspace.edit_document(guided=not self._document.guided)
        if self._document.guided:
            self._window.show_status("The lesson will open at the step that is on show when you save it.")
        if self._document.guided and not self._document.title:
            self._ask_title()

    def _ask_title(self) -> None:
        dialog = QInputDialog(self._window)
        dialog.setWindowTitle("Lesson title")
        dialog.setLabelText("The title that readers see above each step:")
        dialog.setTextValue(self._document.title)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.textValueSelected.connect(lambda title: self._workspace.edit_document(title=title.strip()))
        dialog.open()
