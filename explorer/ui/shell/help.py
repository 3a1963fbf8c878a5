"""The Help menu's dialogs: the search for a command, the list of keys, the manual, and About."""

import re
from collections.abc import Sequence
from functools import partial
from importlib.metadata import version
from pathlib import Path

from PySide6.QtCore import QEvent, Qt, QTimer, QUrl
from PySide6.QtGui import (
    QDesktopServices,
    QImage,
    QKeyEvent,
    QTextBlock,
    QTextBlockFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextLength,
    QTextTable,
)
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
from explorer.ui.keys import native_keys, shortcut_names
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label, text_box
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.workspace import Workspace

PAGE_WIDTH = 820
FULL_WIDTH = QTextLength(QTextLength.Type.PercentageLength, 100)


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
        # The keys of a command that cannot be used just now must still be legible.
        self.list.setStyleSheet(
            f"::item {{ padding: 3px }} ::item:disabled {{ color: {workspace.theme.muted} }}"
        )
        self.list.header().setStretchLastSection(False)
        self.list.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.list.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self._items = []
        for place, command in self._commands:
            spelled = " or ".join(shortcut_names(command.keys))
            where = f" in the {command.local} panel" if command.local and command.keys else ""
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
        """Lists the best match first."""
        words = text.casefold().split()

        def misses(item: QTreeWidgetItem) -> tuple[bool, bool, int, bool]:
            """A command's own name counts for more than its menu's.

            It wins over a panel of that name, and both win over the panel's picture.
            """
            menu, _, name = item.text(0).casefold().rpartition(" ▸ ")
            count = sum((word not in name) + (not name.startswith(word)) for word in words)
            return item.isDisabled(), menu.endswith("picture of"), count, menu.endswith("panels")

        found = [
            item
            for item in self._items
            if all(word in f"{item.text(0)} {item.text(1)}".casefold() for word in words)
        ]
        while self.list.topLevelItemCount():
            self.list.takeTopLevelItem(0)
        self.list.addTopLevelItems(sorted(found, key=misses) if words else found)
        self._none.setVisible(not found)
        if first := self.list.topLevelItem(0):
            self.list.setCurrentItem(first)

    def _run(self, item: QTreeWidgetItem | None) -> None:
        if item and not item.isDisabled() and self.isVisible():
            # After this dialog has gone, so that the command finds the focus where it was.
            QTimer.singleShot(0, self._window, self._commands[self._items.index(item)][1].run)
            self.accept()


class ManualPages(QTextBrowser):
    """Shows the manual's Markdown, with the spacing, tables and anchors that Qt's reader leaves out."""

    def __init__(self) -> None:
        super().__init__(openExternalLinks=True)
        name_widget(self, "Manual")
        self.document().setDocumentMargin(20)
        self.document().setIndentWidth(24)
        self.sourceChanged.connect(self._open_page)

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        """Names keys as the system does, and shrinks pictures more smoothly than painting would."""
        resource = super().loadResource(kind, name)
        if kind == QTextDocument.ResourceType.MarkdownResource.value and resource:
            return native_keys(resource.toStdString())
        if kind != QTextDocument.ResourceType.ImageResource.value or not resource:
            return resource
        ratio, smoothly = self.devicePixelRatio(), Qt.TransformationMode.SmoothTransformation
        picture = QImage.fromData(resource).scaledToWidth(round(PAGE_WIDTH * ratio), smoothly)
        picture.setDevicePixelRatio(ratio)
        return picture

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._style()

    def _open_page(self, source: QUrl) -> None:
        self._style()
        self.scrollToAnchor(source.fragment())

    def _style(self) -> None:
        edit = QTextCursor(self.document())
        edit.beginEditBlock()
        # Code in a table escapes its bars, and Qt's reader keeps the backslashes.
        while not (bar := self.document().find("\\|")).isNull():
            bar.insertText("|")
        for table in self.document().rootFrame().childFrames():
            if isinstance(table, QTextTable):
                self._style_table(table)
        block = self.document().begin()
        while block.isValid():
            self._style_block(block)
            block = block.next()
        edit.endEditBlock()

    def _style_block(self, block: QTextBlock) -> None:
        cursor, form = QTextCursor(block), block.blockFormat()
        if level := form.headingLevel():
            form.setTopMargin(0 if level == 1 else 22)
        elif form.hasProperty(QTextFormat.Property.BlockCodeLanguage):
            form.setBackground(self.palette().alternateBase())
            form.setNonBreakableLines(False)
        elif not cursor.currentTable():
            form.setTopMargin(4 if block.textList() else 10)
            form.setBottomMargin(form.topMargin())
            form.setLineHeight(3, QTextBlockFormat.LineHeightTypes.LineDistanceHeight.value)
        cursor.setBlockFormat(form)
        for span in block.textFormats():
            letters = span.format
            if level:
                letters.setAnchor(True)
                letters.setAnchorNames([re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")])
            if letters.anchorHref():
                letters.setForeground(self.palette().link())
            if letters.fontFixedPitch():
                letters.setProperty(QTextFormat.Property.FontPixelSize, self.font().pixelSize() - 1)
            if letters.isImageFormat():
                letters.setProperty(QTextFormat.Property.ImageMaxWidth, FULL_WIDTH)
            cursor.setPosition(block.position() + span.start)
            cursor.setPosition(cursor.position() + span.length, QTextCursor.MoveMode.KeepAnchor)
            cursor.setCharFormat(letters)

    def _style_table(self, table: QTextTable) -> None:
        form = table.format()
        form.setWidth(FULL_WIDTH)
        form.setBorderCollapse(True)
        form.setBorder(1)
        form.setBorderStyle(form.BorderStyle.BorderStyle_Solid)
        form.setBorderBrush(self.palette().alternateBase())
        form.setCellPadding(5)
        form.setTopMargin(6)
        form.setBottomMargin(10)
        table.setFormat(form)
        if (corner := table.firstCursorPosition()).atBlockEnd() and table.cellAt(
            0, 0
        ).lastPosition() > corner.position():
            # After a block of code, Qt's reader starts the first cell with an empty line, and not in bold.
            corner.deleteChar()
            corner.setBlockFormat(QTextBlockFormat())
            corner.movePosition(corner.MoveOperation.EndOfBlock, corner.MoveMode.KeepAnchor)
            corner.setCharFormat(table.cellAt(0, 1).lastCursorPosition().charFormat())
        for column in range(table.columns()):
            heading = (cell := table.cellAt(0, column)).format()
            heading.setBackground(self.palette().alternateBase())
            cell.setFormat(heading)


def show_manual(parent: QWidget, page: str = "") -> None:
    """Opens it beside the window, or brings it to the front, at this page or the one that was being read."""
    if not (dialog := parent.findChild(QDialog, "manual")):
        dialog, pages = QDialog(parent), ManualPages()
        dialog.setObjectName("manual")
        dialog.setWindowTitle("Manual – nn-explorer")
        contents = partial(pages.setSource, QUrl.fromLocalFile(MANUAL / "index.md"))
        tools = button("‹  Back", "", pages.backward, "Back"), button("Contents", "", contents)
        for tool in tools:
            tool.setAutoDefault(False)
        tools[0].setEnabled(False)
        pages.backwardAvailable.connect(tools[0].setEnabled)
        stack(dialog, hbox(*tools, (QWidget(), 1)), pages, margins=(10, 10, 10, 10))
        contents()
        pages.setFocus()
        dialog.resize(min(PAGE_WIDTH + 80, parent.width()), parent.height() - 40)
    if page and (browser := dialog.findChild(ManualPages)):
        browser.setSource(QUrl.fromLocalFile(MANUAL / page))
    dialog.show()
    dialog.raise_()
    dialog.activateWindow()


def show_about(parent: QWidget) -> None:
    box = QMessageBox(parent)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setWindowTitle("About nn-explorer")
    box.setIconPixmap(QApplication.windowIcon().pixmap(64))
    box.setText(
        f"<h3>nn-explorer {version('nn-explorer')}</h3>See what neural networks can represent, and why."
    )
    box.open()


def open_folder(path: Path) -> None:
    """Shows it in the system's file manager."""
    path.mkdir(parents=True, exist_ok=True)
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))
