"""Where the keyboard's focus goes, and the ring that shows it.

Qt's own order is that in which widgets were made, which means nothing once docks and rows come and go.
"""

from PySide6.QtCore import QEvent, QObject, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QRegion
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QCheckBox,
    QDockWidget,
    QLineEdit,
    QMainWindow,
    QScrollArea,
    QSlider,
    QSplitter,
    QWidget,
)

Reason = Qt.FocusReason
_DIRECT = Qt.FindChildOption.FindDirectChildrenOnly


def stops(widget: QWidget) -> list[QWidget]:
    """What Tab visits, in reading order. Docks go column by column, each with its header last."""
    children = widget.findChildren(QWidget, options=_DIRECT)
    children = [each for each in children if each.isVisible() and each.isEnabled() and not each.isWindow()]
    if isinstance(widget, QMainWindow):
        # Qt keeps a dock that is behind a tab outside the window.
        children = sorted((each for each in children if each.geometry().right() > 0), key=_column)
    elif isinstance(widget, QDockWidget):
        children.sort(key=lambda each: each is not widget.widget())
    else:
        children = _in_rows(children)
    inner = [stop for child in children for stop in stops(child)]
    # Words that do not fit are scrolled by the arrow keys.
    long = isinstance(widget, QScrollArea) and widget.verticalScrollBar().maximum() and not inner
    tabbed = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value and not widget.focusProxy()
    return [widget, *inner] if tabbed or long or widget is QApplication.focusWidget() else inner


def tab(window: QWidget, forward: bool) -> bool:
    order, now = stops(window), window.focusWidget()
    if order:
        index = order.index(now) + (1 if forward else -1) if now in order else 0
        _give(order[index % len(order)], Reason.TabFocusReason if forward else Reason.BacktabFocusReason)
    return bool(order)


def next_dock(window: QMainWindow, way: int) -> None:
    """Goes through all open docks, those behind tabs and those afloat too."""

    def place(dock: QDockWidget) -> tuple[bool, tuple[int, int], str]:
        tabs = filter(_is_open, [dock, *window.tabifiedDockWidgets(dock)])
        return dock.isFloating(), max(map(_column, tabs)), dock.windowTitle()

    docks = sorted(filter(_is_open, window.findChildren(QDockWidget)), key=place)
    now = QApplication.focusWidget()
    if docks:
        index = next((k + way for k, d in enumerate(docks) if now and (d is now or d.isAncestorOf(now))), 0)
        dock = docks[index % len(docks)]
        dock.raise_()
        dock.activateWindow()
        _give(next((each for each in stops(dock) if each is not dock), dock), Reason.ShortcutFocusReason)


class FocusTracker(QObject):
    """Puts a ring round what has the focus, from when a key moves it until a click does."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._keyed = False
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def _follow(self, _: QWidget | None, widget: QWidget | None) -> None:
        if not widget or widget.isWindow():
            return
        by_key = widget.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        self._keyed = (self._keyed or by_key) and not QApplication.mouseButtons()
        # These show the focus themselves, and a splitter would take the ring for another pane.
        unfit = isinstance(widget, QLineEdit | QSlider | QCheckBox) or isinstance(widget.parent(), QSplitter)
        if self._keyed and not unfit:
            FocusRing(widget)


class FocusRing(QWidget):
    """It lies over the widget and is no part of it, so it stays out of the widget's pictures."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget.parentWidget())
        self._inked = isinstance(widget, QAbstractButton)  # A button may have the accent's colour already.
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        widget.installEventFilter(self)
        self._cover(widget)
        self.show()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.Move, QEvent.Type.Resize) and isinstance(watched, QWidget):
            self._cover(watched)
        elif event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide, QEvent.Type.MouseButtonPress):
            self.hide()
            self.deleteLater()
        return False

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().text() if self._inked else self.palette().accent(), 2))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(1, 1, -1, -1), 4, 4)

    def _cover(self, widget: QWidget) -> None:
        self.setGeometry(widget.geometry())
        self.setMask(QRegion(self.rect()).subtracted(QRegion(self.rect().adjusted(4, 4, -4, -4))))


def _give(widget: QWidget, reason: Qt.FocusReason) -> None:
    widget.setFocus(reason)
    parent = widget.parentWidget()
    while parent:
        if isinstance(parent, QScrollArea):
            parent.ensureWidgetVisible(widget, 0, 20)
        parent = parent.parentWidget()


def _is_open(dock: QDockWidget) -> bool:
    return not dock.isHidden()


def _column(widget: QWidget) -> tuple[int, int]:
    return widget.x(), widget.y()


def _in_rows(widgets: list[QWidget]) -> list[QWidget]:
    rows: list[list[QWidget]] = []
    for widget in sorted(widgets, key=QWidget.y):
        if rows and widget.y() < rows[-1][0].geometry().center().y():
            rows[-1].append(widget)
        else:
            rows.append([widget])
    return [widget for row in rows for widget in sorted(row, key=QWidget.x)]
