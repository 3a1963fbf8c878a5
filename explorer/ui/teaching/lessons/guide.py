"""The Lessons menu: between the course, its gallery and the reader."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QInputDialog, QMenu

from explorer import course
from explorer.course import exercises
from explorer.document.document import Document
from explorer.topics.registry import main_view
from explorer.ui.settings import welcomes
from explorer.ui.shell.commands import Command, Entry
from explorer.ui.shell.spread import spread_for
from explorer.ui.shell.topic import BESIDE_GALLERY
from explorer.ui.teaching.lessons.gallery import GalleryPanel, Offer
from explorer.ui.teaching.lessons.reader import LessonReader
from explorer.work import Work

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow


class Guide(QObject):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self._window, self._workspace = window, window.workspace
        self.gallery = gallery = window.panel(GalleryPanel)
        self.reader = reader = LessonReader(window)
        self._restore: Callable[[], None] | None = None
        self._opening = 0
        self._offered: tuple[Document, int | None] | None = None
        """What was built last, and its number. It may never open: the user may keep unsaved work."""
        self._sequel: Offer | None = None
        gallery.at_start.setChecked(welcomes(window.settings))
        gallery.at_start.toggled.connect(partial(window.settings.setValue, "welcome"))
        gallery.greeted.connect(self.browse)
        gallery.closed.connect(self._put_away)
        gallery.visibilityChanged.connect(self._give_way)
        gallery.toggleViewAction().setEnabled(False)
        reader.dock.next.clicked.connect(self.continue_course)
        self._workspace.changed.connect(self._follow)

        def reading() -> bool:
            return reader.reading

        def steps() -> bool:
            return bool(reader.steps)

        self.commands: list[Entry] = [
            Command("&All lessons and exercises", "F1", self.browse),
            self._menu(),
            None,
            Command("&Next step", "PgDown", self.continue_course, reading),
            Command("&Previous step", "PgUp", reader.back, reading),
            Command("&Reset step", "F7", reader.reset, reading),
            None,
            Command("&Copy and edit", "", reader.edit, reading),
            Command("Read as a le&sson", "", self._read, lambda: steps() and not reading()),
            Command("Open as a &guided lesson", "", self._mark, steps, lambda: self._document.guided),
            Command("Give it a &title…", "", self._ask_title, steps),
        ]

    @property
    def _document(self) -> Document:
        return self._workspace.document

    def browse(self) -> None:
        window, gallery = self._window, self.gallery
        if not gallery.cards:
            gallery.fill(self._lessons(), self._exercises())
        if gallery.isHidden():
            restore = window.docks.snapshot()
            self.reader.dock.hide()
            scene, width = self._workspace.scene, round((1 - BESIDE_GALLERY) * window.width())
            plots = spread_for(window.panels, scene, (main_view(scene), "2d"), ())
            window.docks.spread(plots._replace(controls=(gallery,), width=width))
            window.talk.dock.hide()
            self._restore = restore
        gallery.cards[(self.reader.number or 1) - 1].setFocus()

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

    def _menu(self) -> QMenu:
        menu = QMenu("&Lesson", self._window)

        def fill() -> None:
            for offer in self._lessons() if menu.isEmpty() else ():
                menu.addAction(f"{offer.number}   {offer.title}".replace("&", "&&"), offer.open)

        menu.aboutToShow.connect(fill)
        return menu

    def _open(self, one: Any, building: Callable[..., Work[Document]], number: int | None) -> None:
        def offer(document: Document) -> None:
            self._offered = document, number
            self._window.files.new(document)

        self._workspace.tasks.cancel("lesson")
        self._workspace.tasks.run(f"Preparing “{one.title}”", building(one), offer, key="lesson")

    def _put_away(self) -> None:
        restore, self._restore = self._restore, None
        if restore:
            restore()
            self.reader.dock.setVisible(self.reader.reading)

    def _give_way(self) -> None:
        """Some other layout has closed the gallery."""
        if self._restore and self.gallery.isHidden():
            self.reader.dock.setVisible(self.reader.reading)

    def _follow(self) -> None:
        opening, self._opening = self._opening, self._workspace.openings
        if opening != self._opening:
            self._workspace.tasks.cancel("lesson")
            if not self.gallery.isHidden() and not self._document.guided:
                self._put_away()
            number = self._offered[1] if self._offered and self._offered[0] is self._document else None
            later = [offer for offer in self._lessons() if offer.number == number + 1] if number else []
            self._offered, self._sequel = None, later[0] if later else None
            self.reader.number, self.reader.sequel = number, later[0].title if later else ""
        self.reader.follow()

    def _read(self) -> None:
        self.reader.read(self._window.talk.dock.index)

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
