"""The Help menu's dialogs: the search for a command, the list of keys, the manual, and About."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import Qt, QTimer, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QKeyEvent, QKeySequence, QTextDocument
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QHeaderView,
    QMessageBox,
    QTextBrowser,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from explorer.resources import MANUAL
from explorer.ui.commands import Entry, iter_commands
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label, text_box
from explorer.ui.widgets.rows import row_of, stack
from explorer.ui.workspace import Workspace

PAGE_WIDTH = 820


class CommandSearch(QDialog):
    """Lists the commands whose place in the menus holds every word typed. Enter runs the chosen one."""

    def __init__(self, parent: QWidget, workspace: Workspace, table: Sequence[Entry], keyed: bool) -> None:
        """With `keyed`, only those that have keys are listed."""
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keys" if keyed else "Find a command")
        self._window = parent
        self._commands = [pair for pair in iter_commands(table) if pair[1].keys or not keyed]
        self.box, self.list = text_box("Search the commands"), name_widget(QTreeWidget(), "Commands")
        self.box.setPlaceholderText("Type a few letters of a command, such as export")
        self.list.setHeaderLabels(["Command", "Keys"])
        self.list.setRootIsDecorated(False)
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._items = []
        for place, command in self._commands:
            keys = QKeySequence.listFromString(command.keys)
            spelled = " or ".join(key.toString(QKeySequence.SequenceFormat.NativeText) for key in keys)
            where = " in the Network panel" if command.local and command.keys else ""
            self._items.append(item := QTreeWidgetItem(self.list, [place, spelled + where]))
            item.setDisabled(not command.is_enabled(workspace))
        self._none = label("No command has all of these words.", "muted")
        stack(self, self.box, self.list, self._none, margins=(10, 10, 10, 10))
        self.box.textChanged.connect(self._filter)
        self.list.itemActivated.connect(self._run)
        self._filter("")
        self.resize(min(760, parent.width()), min(520, parent.height()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The list is steered from the box."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._run(self.list.currentItem())
        elif event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down) and not self.list.hasFocus():
            self.list.keyPressEvent(event)
        else:
            super().keyPressEvent(event)

    def _filter(self, text: str) -> None:
        words = text.casefold().split()
        for item in self._items:
            item.setHidden(not all(word in f"{item.text(0)} {item.text(1)}".casefold() for word in words))
        found = [item for item in self._items if not item.isHidden()]
        self._none.setVisible(not found)

        def misses(item: QTreeWidgetItem) -> tuple[bool, int]:
            """A command's own name counts for more than its menu's."""
            name = item.text(0).rpartition(" ▸ ")[2].casefold()
            return item.isDisabled(), sum((word not in name) + (not name.startswith(word)) for word in words)

        if found:
            self.list.setCurrentItem(min(found, key=misses))

    def _run(self, item: QTreeWidgetItem | None) -> None:
        if item and not (item.isHidden() or item.isDisabled()) and self.isVisible():
            # After this dialog has gone, so that the command finds the focus where it was.
            QTimer.singleShot(0, self._window, self._commands[self._items.index(item)][1].run)
            self.accept()


class _ManualPages(QTextBrowser):
    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Shrinks pictures to the width of the page."""
        resource = super().loadResource(kind, name)
        if kind != QTextDocument.ResourceType.ImageResource.value or not resource:
            return resource
        return QImage.fromData(resource).scaledToWidth(PAGE_WIDTH, Qt.TransformationMode.SmoothTransformation)

    def doSetSource(self, name: QUrl | str, kind: QTextDocument.ResourceType) -> None:  # type: ignore[override]
        """Goes to the heading that a link names. Qt's Markdown gives headings no anchors."""
        super().doSetSource(name, kind)
        block, wanted = self.document().begin(), QUrl(name).fragment()
        while wanted and block.isValid():
            slug = "".join(c for c in block.text().lower().replace(" ", "-") if c.isalnum() or c == "-")
            if block.blockFormat().headingLevel() and slug == wanted:
                top = self.document().documentLayout().blockBoundingRect(block).top()
                self.verticalScrollBar().setValue(round(top))
            block = block.next()


def show_manual(parent: QWidget) -> None:
    dialog, pages = QDialog(parent), name_widget(_ManualPages(openExternalLinks=True), "Manual")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.setWindowTitle("Manual – nn-explorer")
    tools = row_of(QWidget(), button("‹  Back", "", pages.backward), button("Contents", "", pages.home))
    stack(dialog, tools, pages, margins=(10, 10, 10, 10))
    pages.document().setDocumentMargin(16)
    pages.setSource(QUrl.fromLocalFile(MANUAL / "index.md"))
    dialog.resize(min(PAGE_WIDTH + 80, parent.width()), parent.height() - 40)
    dialog.show()


def show_about(parent: QWidget) -> None:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("About nn-explorer")
    box.setIconPixmap(QApplication.windowIcon().pixmap(64))
    box.setText(f"nn-explorer {version('nn-explorer')}")
    box.setInformativeText("See what neural networks can represent, and why.")
    box.open()


def open_folder(path: Path) -> None:
    """Shows it in the system's file manager."""
    path.mkdir(parents=True, exist_ok=True)
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
