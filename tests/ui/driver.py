"""Drives the real window with mouse and key events."""

import time

import numpy as np
from PySide6.QtCore import QKeyCombination, QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from explorer.ui.keys import shortcuts
from tests.clocks import HUNG, HUNG_MS

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def wait_for(condition, seconds=HUNG):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "gave up waiting"
        QApplication.processEvents()
        time.sleep(0.002)


def activate(window):
    """On Windows, `isActiveWindow` is true before Qt has heard of it and sends the keys there."""
    window.activateWindow()
    wait_for(lambda: QApplication.activeWindow() is window)


def settle(window):
    """Waits until every panel shows the document as it now is."""

    def done():
        QApplication.processEvents()
        workspace = window.workspace
        return (
            workspace.worker.idle
            and not workspace.live
            and not workspace.tasks.pending
            and not workspace.tasks.busy("edit")
            and not window.guide.reader.settling.isActive()
            and not any(getattr(panel, "waiting", False) for panel in window.docks.panels.values())
        )

    for _ in range(2):  # The last results may still have been on their way, and may start more work.
        wait_for(done)
        QApplication.processEvents()


def play_until(button, condition):
    """Gives a playing slider its frames one by one, so that none is missed and it goes no further."""
    player = button._player
    player.frame_ms = HUNG_MS
    player._pause.setInterval(HUNG_MS)
    while not condition():
        assert button.playing
        wait_for(player._pause.isActive)
        player._pause.stop()
        player.due.emit()


def find(window, name, kind=QWidget):
    (widget,) = [w for w in window.findChildren(kind) if w.accessibleName() == name and w.isVisible()]
    return widget


def click(window, name):
    widget = find(window, name)
    QTest.mouseClick(widget, LEFT, pos=QPoint(8, widget.height() // 2))
    settle(window)


def enter(window, name, text):
    box = find(window, name)
    box.setFocus()
    QTest.keyClick(box, Qt.Key.Key_A, CTRL)
    QTest.keyClick(box, Qt.Key.Key_Backspace)
    QTest.keyClicks(box, text)
    QTest.keyClick(box, Qt.Key.Key_Return)
    settle(window)


def press(window, key, modifiers=PLAIN):
    """Presses the keys that a PC has for something, or those that take their place on a Mac."""
    if modifiers & CTRL:
        (moved,) = shortcuts(QKeySequence(QKeyCombination(modifiers, key)).toString())
        modifiers = moved[0].keyboardModifiers()
    QTest.keyClick(QApplication.focusWidget() or window, key, modifiers)
    settle(window)


def drag(widget, start, end, modifiers=PLAIN, release=True, steps=4):
    QTest.mousePress(widget, LEFT, modifiers, start)
    for step in range(1, steps + 1):
        time.sleep(0.012)  # pyqtgraph drops moves that come faster than 100 a second.
        QTest.mouseMove(widget, start + (end - start) * (step / steps))
        QApplication.processEvents()
    if release:
        QTest.mouseRelease(widget, LEFT, modifiers, end)


def scroll(widget, at, notches):
    here, there = QPointF(at), QPointF(widget.mapToGlobal(at))
    none, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(here, there, QPoint(), QPoint(0, 120 * notches), none, PLAIN, phase, False)
    QApplication.sendEvent(widget, event)


def on_plot(window, x, y, index=0, panel="2d"):
    """Where a point of the 2-D plot is on its viewport."""
    frame = window.docks.panel(panel).view.frames[index]
    return QPointF(*(np.array([x, y]) * frame.gain + frame.offset)).toPoint()


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


def share_of(image, colour):
    """The share of a picture's pixels that have about this colour."""
    return (abs(pixels(image) - list(bytes.fromhex(colour[1:7]))).max(axis=-1) < 24).mean()


def dialog(window, kind):
    wait_for(lambda: any(each.isVisible() for each in window.findChildren(kind)))
    return next(each for each in window.findChildren(kind) if each.isVisible())
