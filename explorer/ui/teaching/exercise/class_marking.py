"""Marking a class in the window: a form for the files, and then the table of results."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QTableWidget,
    QTableWidgetItem,
)

from explorer.course.class_marking import ClassMarks, Result, mark_class
from explorer.course.gradebook import Gradebook, read_gradebook
from explorer.document.assignment import titles
from explorer.errors import InputError
from explorer.ui.shell.shell import Shell
from explorer.ui.tasks import in_one_step
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.choices import combo_box
from explorer.ui.widgets.controls import Message, label
from explorer.ui.widgets.rows import hbox, row_of, stack

CSV = "CSV tables (*.csv)"
MARGINS = 11, 11, 11, 11
Standard = QDialogButtonBox.StandardButton


class MarkingForm(QDialog):
    """It is hidden while the marking runs, and comes back if that is refused."""

    def __init__(self, window: Shell) -> None:
        super().__init__(window)
        self._window, self._tasks, self._assignment = (
            window,
            window.workspace.tasks,
            window.workspace.document,
        )
        self._own = [window.files.path] if window.files.path else []
        self._book: Gradebook | None = None
        self.setWindowTitle("Mark a class")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.source = name_widget(QLineEdit(), "Submissions")
        self.source.setPlaceholderText("The zip from Moodle or Canvas, or a folder")
        self.gradebook = name_widget(QLineEdit(), "Gradebook")
        self.gradebook.setPlaceholderText("Optional. Moodle’s worksheet, or Canvas’s gradebook")
        self.column = combo_box("Assignment in the gradebook", {})
        self.found, self.message = label(wrap=True), Message()
        self._form = form = QFormLayout()
        choose_source = partial(self._choose, self.source, "Submissions")
        zips = partial(choose_source, "Zip archives (*.zip);;All files (*)")
        form.addRow(
            "Submissions",
            row_of(
                self.source,
                button("Zip…", "Choose the archive that you downloaded", zips, "Choose a zip"),
                button("Folder…", "Choose a folder of files", partial(choose_source, ""), "Choose a folder"),
            ),
        )
        choose_book = partial(self._choose, self.gradebook, "Gradebook", CSV)
        form.addRow(
            "Gradebook",
            row_of(self.gradebook, button("Choose…", "It is not changed", choose_book, "Choose a gradebook")),
        )
        form.addRow("Assignment", self.column)
        form.addRow("", self.found)
        buttons = QDialogButtonBox(Standard.Ok | Standard.Cancel)
        self._start = name_widget(buttons.button(Standard.Ok), "Start marking")
        self._start.setText("Mark…")
        buttons.accepted.connect(self._ask_where)
        buttons.rejected.connect(self.reject)
        stack(self, form, self.message, None, buttons, margins=MARGINS)
        self._start.setDefault(True)
        self.resize(640, 200)
        self.source.textChanged.connect(self._refresh)
        self.column.currentIndexChanged.connect(self._refresh)
        self.gradebook.textChanged.connect(self._read_gradebook)
        self._refresh()

    def done(self, result: int) -> None:
        self._tasks.cancel("gradebook")
        super().done(result)

    def _choose(self, field: QLineEdit, title: str, kind: str) -> None:
        """With no kind of file, it asks for a folder."""
        near = Path(self.source.text()) if self.source.text() else self._window.files.path
        folder = near.parent if near else self._window.settings.value("folder", "")
        dialog = QFileDialog(self, title, str(folder), kind)
        dialog.setFileMode(QFileDialog.FileMode.ExistingFile if kind else QFileDialog.FileMode.Directory)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.fileSelected.connect(field.setText)
        dialog.open()

    def _read_gradebook(self, name: str) -> None:
        self._tasks.cancel("gradebook")
        self._take_gradebook(None)
        if name:
            work = in_one_step(partial(read_gradebook, Path(name)))
            self._tasks.run("", work, self._take_gradebook, key="gradebook", failed=self._refuse)

    def _take_gradebook(self, book: Gradebook | None) -> None:
        self._book, columns = book, book.columns if book else ()
        self.column.clear()
        self.column.setPlaceholderText("Choose the assignment to fill in")
        self.column.addItems([column.title for column in columns])
        self.column.setCurrentIndex(0 if len(columns) == 1 else -1)
        self._refresh()

    def _refresh(self) -> None:
        book, index = self._book, self.column.currentIndex()
        self.message.say()
        self._form.setRowVisible(self.column, self.column.count() > 1)
        self._start.setEnabled(bool(self.source.text()) and (index >= 0 or not self.gradebook.text()))
        if book and index >= 0:
            column = book.columns[index]
            self.found.setText(
                f"{book.system}, with {len(column.entries):,} students and grades out of {column.maximum:g}. "
                "You get a filled copy to upload."
            )
        else:
            self.found.setText("" if self.gradebook.text() else "Without one, you get a table of points.")

    def _ask_where(self) -> None:
        source, book = Path(self.source.text()), self._book
        name = book.path.with_stem(f"{book.path.stem}-filled") if book else source.parent / "marks.csv"
        title = "Save the filled gradebook" if book else "Save the marks"
        self._window.files.ask_where(title, CSV, str(name), partial(self._mark, source))

    def _mark(self, source: Path, output: Path) -> None:
        def show(marks: ClassMarks) -> None:
            self.accept()
            MarksDialog(self._window, marks, output).show()

        def cancelled() -> None:
            self.reject()
            self._window.show_status("Marking was cancelled, and nothing was written")

        gradebook = (self._book, self._book.columns[self.column.currentIndex()]) if self._book else None
        work = mark_class(self._assignment, [source], output, gradebook, self._own)
        self.hide()
        title = f"Marking {source.name}"
        self._tasks.run(title, work, show, key="marking", failed=self._refuse, cancelled=cancelled)

    def _refuse(self, error: InputError) -> None:
        self.message.say(str(error))
        if self.isHidden():
            self.open()


class MarksDialog(QDialog):
    def __init__(self, window: Shell, marks: ClassMarks, output: Path) -> None:
        super().__init__(window)
        self._window, self._marks, self._output = window, marks, output
        self.setWindowTitle("Marks")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.summary = name_widget(label(f"{marks.summary}\nSaved as {output}", wrap=True), "Summary")
        self.table = name_widget(_results_table(marks), "Marks of the class")
        self.details = name_widget(QPlainTextEdit(readOnly=True, tabChangesFocus=True), "Feedback")
        self.details.setPlaceholderText("Click on a student to read the feedback, or on a heading to sort.")
        self.details.setFixedHeight(130)
        self.table.currentItemChanged.connect(self._show_details)
        save = button("Save this table…", "The points for each exercise, and the notes, as CSV", self._save)
        close = button("Close", "", self.accept)
        stack(self, self.summary, (self.table, 1), self.details, hbox(save, None, close), margins=MARGINS)
        close.setDefault(True)
        self.resize(1000, 600)

    def _show_details(self, item: QTableWidgetItem) -> None:
        result = self._marks.results[item.data(Qt.ItemDataRole.UserRole)]
        lines = result.notes, *result.remarks, f"File: {result.file.name}" if result.file else ""
        self.details.setPlainText("\n".join(filter(None, lines)))

    def _save(self) -> None:
        def write(path: Path) -> None:
            saved = f"Saved {path}"
            window.workspace.tasks.run_file(
                partial(marks.write_table, path), lambda _: window.show_status(saved)
            )

        window, marks = self._window, self._marks
        window.files.ask_where("Save the marks", CSV, str(self._output.with_name("marks.csv")), write)


def _results_table(marks: ClassMarks) -> QTableWidget:
    def points_for(index: int, result: Result) -> float | None:
        return result.marks[index].points if result.marks else None

    columns: dict[str, Callable[[Result], str | float | None]] = {"Student": lambda each: str(each.student)}
    if marks.column:
        columns[f"Grade\nof {marks.column.maximum:g}"] = lambda each: each.grade
    columns[f"Points\nof {marks.possible:g}"] = lambda each: each.points
    if len(names := titles(marks.assignment)) > 1:
        columns |= {f"Exercise\n{k + 1}": partial(points_for, k) for k in range(len(names))}
    columns["Notes"] = lambda each: each.notes
    table = QTableWidget(len(marks.results), len(columns))
    table.setHorizontalHeaderLabels(list(columns))
    for row, result in enumerate(marks.results):
        for column, value_of in enumerate(columns.values()):
            item = QTableWidgetItem()
            value = value_of(result)
            item.setData(Qt.ItemDataRole.DisplayRole, float(value) if isinstance(value, int) else value)
            item.setData(Qt.ItemDataRole.UserRole, row)
            if not isinstance(value, str):
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            table.setItem(row, column, item)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    table.setTabKeyNavigation(False)
    table.setWordWrap(False)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 8)
    header = table.horizontalHeader()
    header.resizeSections(QHeaderView.ResizeMode.ResizeToContents)
    header.resizeSection(0, min(header.sectionSize(0), 280))
    header.resizeSection(len(columns) - 1, 200)
    header.setStretchLastSection(True)
    header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
    table.setSortingEnabled(True)
    return table
