"""What the monkey does. It finds its controls in the window, so a new one is covered as soon as it shows."""

from inspect import isfunction
from pathlib import Path
from random import Random

from PySide6 import QtWidgets as widgets
from PySide6.QtCore import QEvent, QMimeData, QObject, QPoint, QPointF, Qt, QThread, QTimer, QUrl, Slot
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeyEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QMenu, QMessageBox, QWidget
from shiboken6 import isValid

import explorer
from tests.ui.driver import CTRL, LEFT, PLAIN, SHIFT, scroll

Key = Qt.Key
NUMBERS = ["0", "1", "2", "3", "-1", "0.5", "-2.5", "7", "12", "0.05", "pi"]
FORMULAS = ["x^2", "sin(3x)", "x*y", "abs(x) + y", "x + y + z", "a xor b", "1/x", "log(x)", "x < y", "2, 3"]
UNSOUND = [
    "",
    " ",
    "nan",
    "inf",
    "1e308",
    "-1e308",
    "1e-320",
    "9" * 30,
    "((",
    "é∑😀",
    "<b>$\\frac{$",
    "{x}%s",
]
KEYS = "Del Backspace Return Esc Tab Space Left Right Up Down Home End PgUp PgDown F2 + - R P B".split()  # noqa: SIM905
CHORDS = ["Ctrl+A", "Ctrl+C", "Ctrl+X", "Ctrl+V", "Ctrl+D", "Shift+Right", "Shift+Tab"]
BUTTONS = (widgets.QAbstractButton, widgets.QComboBox, widgets.QTabBar)
BOXES = (widgets.QLineEdit, widgets.QPlainTextEdit, widgets.QTextEdit)


class Outside(QObject):
    """Stands in for the desktop's file manager, so that nothing outside the window is started."""

    @Slot(QUrl)
    def open(self, _):
        pass


class KeepOpen(QObject):
    """Keeps a window open, whether Quit is chosen in a menu or in the list of commands."""

    def eventFilter(self, _, event):
        if closing := event.type() == QEvent.Type.Close:
            event.ignore()
        return closing


class Antics:
    """Mouse events go to the window system's windows, so that Qt routes them as it would a user's."""

    def __init__(self, window, folder, seed, note):
        self.window, self.folder, self.note, self.dice = window, folder / "files", note, Random(seed)
        self.outside, self.keep_open = Outside(), KeepOpen()
        window.installEventFilter(self.keep_open)
        self.folder.mkdir()
        self._make_files()
        window.settings.setValue("folder", str(self.folder))
        # A button's menu, or the question about replacing a file, holds up the click in a loop of its own.
        self._rescue = QTimer(interval=50)
        self._rescue.timeout.connect(self._leave_loop)
        self._rescue.start()

    def act(self):
        modal = QApplication.activeModalWidget()
        if QApplication.activePopupWidget():
            return self._answer_popup()
        if isinstance(modal, QFileDialog):
            return self._choose_file(modal)
        if isinstance(modal, QMessageBox):
            return self._answer(modal)
        odds = {self.click: 6, self.type: 4, self.slide: 2, self.poke: 3, self.drag: 3, self.key: 2}
        if modal or self.window.talk.stage:
            odds |= {self.escape: 3}
        else:
            odds |= {self.command: 6, self.edit: 3, self.undo: 2, self.drop_file: 0.5, self.escape: 0.5}
        self.dice.choices([*odds], [*odds.values()])[0]()

    def command(self):
        bar = self.window.menuBar()
        title = self.dice.choice(bar.actions())
        self.note("menu", title.text())
        QTest.mouseClick(bar, LEFT, pos=bar.actionGeometry(title).center())
        for _ in range(4):
            self._answer_popup()

    def click(self):
        if widget := self._pick("click", lambda each: isinstance(each, BUTTONS)):
            self._mouse(widget, [self._spot(widget)])

    def slide(self):
        if widget := self._pick("slide", lambda each: isinstance(each, widgets.QAbstractSlider)):
            self._mouse(widget, [self._spot(widget) for _ in range(3)])

    def type(self):
        if box := self._pick("type in", lambda each: isinstance(each, BOXES) and not each.isReadOnly()):
            box.window().activateWindow()
            box.setFocus()
            self._write(box, self.dice.choice(self.dice.choice([NUMBERS, NUMBERS, FORMULAS, UNSOUND])))

    def poke(self):
        if widget := self._pick("poke", _is_canvas):
            top, spot, how = widget.window(), self._spot(widget), self.dice.randrange(5)
            there = widget.mapTo(top, spot)
            if how == 0:
                scroll(widget, spot, self.dice.choice([-5, -1, 1, 5]))
            elif how == 1:
                QTest.mouseMove(top.windowHandle(), there)
            elif how == 2:
                QTest.mouseDClick(top.windowHandle(), LEFT, PLAIN, there)
            else:
                self._mouse(widget, [spot], LEFT if how == 3 else Qt.MouseButton.RightButton)

    def drag(self):
        if widget := self._pick("drag in", _is_canvas):
            self._mouse(widget, [self._spot(widget) for _ in range(3)])

    def edit(self):
        """Aims at neurons, ports and the palette, which chance would seldom hit."""
        canvas = self.window.docks.panel("network").view
        if not canvas.isVisible() or not canvas.plan or not canvas.plan.nodes:
            return self.drag()
        one, other = self.dice.choices(canvas.plan.nodes, k=2)
        at, port, end = (canvas.pixel(point).toPoint() for point in (one.at, one.exit, other.at))
        paths = {"select": [at], "move": [at, self._spot(canvas)], "wire": [port, (port + end) / 2, end]}
        if tools := [
            b
            for b in self.window.docks.panel("network").tools.findChildren(widgets.QAbstractButton)
            if b.isVisible()
        ]:
            tool = self.dice.choice(tools)
            start = canvas.mapFromGlobal(tool.mapToGlobal(tool.rect().center()))
            paths[f"drop {tool.accessibleName()}"] = [start, end, self._spot(canvas)]
        how = self.dice.choice([*paths])
        self.note("edit", how)
        self._mouse(canvas, paths[how])

    def key(self):
        focus = QApplication.focusWidget() or self.window
        if isinstance(focus, BOXES):
            self.note("type in", _name(focus))
            return self._write(focus, self.dice.choice(NUMBERS + UNSOUND))
        chord = self.dice.choice(KEYS + CHORDS)
        self.note("key", f"{chord} in {_name(focus)}")
        top = focus.window()
        QTest.keySequence(top.windowHandle(), QKeySequence(chord))

    def undo(self):
        key = self.dice.choice([Key.Key_Z, Key.Key_Z, Key.Key_Y])
        self.note("history", key.name)
        self.window.activateWindow()
        QTest.keyClick(self.window.windowHandle(), key, CTRL)

    def escape(self):
        top = self._tops()[-1]
        self.note("escape", _name(top))
        QTest.keyClick(top, Key.Key_Escape)

    def drop_file(self):
        path, data = self.dice.choice(sorted(self.folder.iterdir())), QMimeData()
        self.note("drop", path.name)
        data.setUrls([QUrl.fromLocalFile(path)])
        for kind, at in ((QDragEnterEvent, QPoint(9, 9)), (QDropEvent, QPointF(9, 9))):
            QApplication.sendEvent(self.window, kind(at, Qt.DropAction.CopyAction, data, LEFT, PLAIN))

    def put_away(self):
        """Closes menus, dialogs and the presentation. Unsaved work is given up."""
        while (
            top := QApplication.activePopupWidget()
            or QApplication.activeModalWidget()
            or self.window.talk.stage
        ):
            discard = isinstance(top, QMessageBox) and top.button(QMessageBox.StandardButton.Discard)
            (discard.click if discard else top.close)()
            QApplication.processEvents()

    def _make_files(self):
        network = explorer.towers("x*y", [(0, 1), (0, 1)], 3)
        for name in ("towers.nnx", "model.onnx"):
            explorer.save(network, self.folder / name)
        (self.folder / "old.nnx").write_bytes(
            (Path(__file__).parents[1] / "document/version1.nnx").read_bytes()
        )
        (self.folder / "table.csv").write_text(
            "a,b,c\n" + "".join(f"{k % 5},{k / 7},{k % 2}\n" for k in range(30))
        )
        for path in sorted(self.folder.iterdir()):
            whole = path.read_bytes()
            path.with_stem(f"cut-{path.stem}").write_bytes(whole[: len(whole) // 2])

    def _tops(self):
        if only := QApplication.activeModalWidget() or self.window.talk.stage:
            return [only]
        others = [w for w in self.window.children() if isinstance(w, widgets.QDialog) and w.isVisible()]
        return [self.window, *others]

    def _pick(self, kind, suits):
        top = self.dice.choice(self._tops())
        root = getattr(top, "slide", top)  # A presentation's widgets are in a graphics scene.
        found = [widget for widget in _shown(root) if suits(widget)]
        self.dice.shuffle(found)
        for widget in found:
            for area in _lineage(widget):
                if isinstance(area, widgets.QScrollArea):
                    area.ensureWidgetVisible(widget)
            if isValid(widget) and not widget.visibleRegion().isEmpty():
                self.note(kind, _name(widget))
                return widget if root is top or kind == "type in" else top.viewport()
        return None

    def _spot(self, widget):
        box = widget.visibleRegion().boundingRect()
        return box.topLeft() + QPoint(
            int(self.dice.random() * box.width()), int(self.dice.random() * box.height())
        )

    def _mouse(self, widget, path, button=LEFT):
        top, keys = widget.window(), self.dice.choice([PLAIN] * 8 + [SHIFT, CTRL])
        handle, path = top.windowHandle(), [widget.mapTo(top, point) for point in path]
        QTest.mousePress(handle, button, keys, path[0])
        for point in path[1:]:
            if isValid(handle):
                QTest.mouseMove(handle, point)
        if len(path) > 1 and self.dice.random() < 0.05 and isValid(handle):
            QTest.keySequence(handle, QKeySequence(self.dice.choice(["Ctrl+Z", "Esc", "Del", "Ctrl+Y"])))
        QTest.mouseRelease(handle if isValid(handle) else self.window.windowHandle(), button, keys, path[-1])

    def _write(self, box, text):
        self.note("text", repr(text))
        QTest.keyClick(box, Key.Key_A, CTRL)
        QTest.keyClick(box, Key.Key_Backspace)
        QApplication.sendEvent(box, QKeyEvent(QEvent.Type.KeyPress, 0, PLAIN, text))
        if isValid(box):
            QTest.keyClick(box, self.dice.choice([Key.Key_Return] * 3 + [Key.Key_Tab]))

    def _leave_loop(self):
        if QThread.currentThread().loopLevel():
            modal = QApplication.activeModalWidget()
            if QApplication.activePopupWidget():
                self._answer_popup()
            elif isinstance(modal, QMessageBox):
                self._answer(modal)
            elif modal:  # A late answer from a thread opened it, on top of the question that waits.
                self.escape()

    def _answer_popup(self):
        popup = QApplication.activePopupWidget()
        if isinstance(popup, QMenu):
            offered = [a for a in popup.actions() if a.isEnabled() and a.isVisible() and not a.isSeparator()]
            if offered:
                action = self.dice.choice(offered)
                self.note("choose", action.text())
                popup.setActiveAction(action)
                if QApplication.activePopupWidget() is popup:  # Or else it has opened a menu of its own.
                    QTest.keyClick(popup, Key.Key_Return)
            else:
                popup.close()
        elif popup:
            view = popup.findChild(widgets.QAbstractItemView) or popup
            keys = [self.dice.choice([Key.Key_Up, Key.Key_Down])] * self.dice.randrange(6)
            self.note("list", [key.name for key in keys])
            for key in (*keys, Key.Key_Return):
                QTest.keyClick(view, key)
            if isValid(popup):
                popup.close()

    def _answer(self, box):
        button = self.dice.choice(box.buttons() + [box.button(QMessageBox.StandardButton.Discard)] * 3)
        button = button or box.buttons()[0]
        self.note("answer", f"{box.text()[:50]!r}: {button.text()}")
        QTest.mouseClick(button, LEFT)

    def _choose_file(self, dialog):
        """Only ever types a path in its own folder: a click in this dialog could lead anywhere."""
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.folder / f"made-{self.dice.randrange(5)}"
        elif dialog.fileMode() == QFileDialog.FileMode.Directory:
            path = self.folder
        else:
            path = self.dice.choice(sorted(self.folder.iterdir()))
        self.note("file", f"{dialog.windowTitle()}: {path.name}")
        box = dialog.findChild(widgets.QLineEdit, "fileNameEdit")
        box.setText(str(path))
        QTest.keyClick(box, Key.Key_Escape if self.dice.random() < 0.15 else Key.Key_Return)


def _shown(parent):
    for child in parent.children():
        if isinstance(child, QWidget) and child.isVisible() and child.isEnabled():
            yield child
            yield from _shown(child)


def _is_canvas(widget):
    """Whatever handles the mouse itself, or shows a scene or a table."""
    area = widget.parentWidget()
    viewed = isinstance(area, widgets.QGraphicsView | widgets.QAbstractItemView) and widget is area.viewport()
    return viewed or (isfunction(type(widget).mousePressEvent) and not isinstance(widget, widgets.QSlider))


def _lineage(widget):
    """All are held at once: PySide takes a parent for deleted when the child that named it is let go."""
    line = [widget]
    while isValid(line[-1]) and (parent := line[-1].parentWidget()):
        line.append(parent)
    return [each for each in line if isValid(each)]


def _name(widget):
    return " < ".join(filter(None, [each.accessibleName() for each in _lineage(widget)]))
