"""The Lessons menu's commands, which open the gallery and the lessons, and move through their steps."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog

from explorer import course
from explorer.course import exercises
from explorer.course.syllabus import CourseItem, syllabus
from explorer.document import progress
from explorer.document.document import Document, default_document
from explorer.ui.commands import Command, Entry, Submenu
from explorer.ui.settings import welcomes
from explorer.ui.shell.shell import Shell
from explorer.ui.teaching.lessons.dock import LessonPanel
from explorer.ui.teaching.lessons.gallery import GalleryPanel
from explorer.ui.teaching.lessons.reader import LessonReader
from explorer.ui.teaching.talk.talk import Talk
from explorer.ui.topics.playground import open_playground
from explorer.ui.widgets.buttons import ToolButton, name_widget


class Guide:
    def __init__(self, window: Shell, talk: Talk) -> None:
        self._window, self._workspace = window, window.workspace
        self.reader = reader = LessonReader(window, talk)
        self._offered: tuple[Document, CourseItem] | None = None
        """What was built last. It may never open: the user may keep unsaved work."""
        self.item: CourseItem | None = None
        """The open document's place in the course, if it has one."""
        window.when_built(GalleryPanel, self._fill_gallery)
        window.when_built(LessonPanel, lambda panel: panel.next.clicked.connect(self.continue_course))
        window.docks.closed.connect(
            lambda id: window.docks.show_gallery(False) if id == GalleryPanel.id else None
        )
        self._workspace.opened.connect(self._begin)
        self._add_way_back()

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
        gallery = self._window.panel(GalleryPanel)
        gallery.show_progress(self.reader.ticks, self._place())
        gallery.resume.setFocus()

    def continue_course(self) -> None:
        """Goes to the next step, or from the last step or an exercise to whatever follows it."""
        reader = self.reader
        if self._window.guided and reader.index + 1 < len(reader.steps):
            reader.go(reader.index + 1)
        elif reader.sequel:
            self._open(reader.sequel)
        else:
            self.browse()

    def _add_way_back(self) -> None:
        """Puts a button for the gallery where it is in sight whenever the gallery is not."""
        back, bar = (
            name_widget(ToolButton(), "All lessons", "The list of lessons (F1)"),
            self._window.menuBar(),
        )
        back.setParent(bar)
        back.setText("‹  All lessons")
        back.setStyleSheet("color: palette(link); font-weight: 600; padding: 1px 10px")
        back.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        back.clicked.connect(self.browse)
        if bar.isNativeMenuBar():  # It is outside the window, and has no corner.
            self._window.statusBar().addPermanentWidget(back)
        else:
            bar.setCornerWidget(back)
        self._window.docks[GalleryPanel.id].visibilityChanged.connect(back.setHidden)

    def _place(self) -> tuple[CourseItem, int] | None:
        """Where the student left off, or what follows it if that is an exercise and is solved."""
        (key, index), items = self.reader.ticks.place, {item.key: item for item in syllabus()}
        if not (item := items.get(key)):
            return None
        if isinstance(item.source, course.Lesson):
            return item, min(index, item.source.steps - 1)
        return (self.reader.ticks.of(key) and _after(item)) or item, 0

    def _resume(self) -> None:
        item, index = self._place() or (syllabus()[0], 0)
        if item == self.item and (self._window.guided or not item.is_lesson):
            self._window.docks.show_gallery(False)  # It is still open, with the student's work.
        else:
            self._open(item, index)

    def _lesson_commands(self) -> list[Command]:
        return [
            Command(f"{item.number}   {item.source.title}".replace("&", "&&"), "", partial(self._open, item))
            for item in syllabus()
            if item.is_lesson
        ]

    def _fill_gallery(self, gallery: GalleryPanel) -> None:
        window = self._window
        gallery.fill(syllabus())
        gallery.playground.clicked.connect(lambda: open_playground(window))
        gallery.chosen.connect(self._open)
        gallery.resume.clicked.connect(self._resume)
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

    def _open(self, item: CourseItem, index: int = 0) -> None:
        def offer(document: Document) -> None:
            if index:
                document = progress.with_bookmark(progress.go_to_step(document, index), index)
            self._offered = document, item
            self._window.files.new(document)

        one = item.source
        work = course.build_lesson(one) if isinstance(one, course.Lesson) else exercises.build_exercise(one)
        self._workspace.tasks.cancel("lesson")
        self._workspace.tasks.run(f"Preparing “{one.title}”", work, offer, key="lesson")

    def _begin(self) -> None:
        """Finds a new document's place in the course. An exercise has one even if it comes from a file."""
        self._workspace.tasks.cancel("lesson")
        item = self._offered[1] if self._offered and self._offered[0] is self._document else None
        if not item and (bundled := exercises.source_of(self._document)):
            item = next((each for each in syllabus() if each.source is bundled), None)
        self._offered, self.item = None, item
        self.reader.number = item.number if item and item.is_lesson else None
        self.reader.sequel = _after(item) if item else None
        if item and not item.is_lesson:
            self.reader.ticks.keep_place(item.key)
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


def _after(item: CourseItem) -> CourseItem | None:
    items = syllabus()
    return next(iter(items[items.index(item) + 1 :]), None)
