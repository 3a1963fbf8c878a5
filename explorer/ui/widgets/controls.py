"""Small widgets that several panels use."""

import re
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from math import exp, log, pi

from PySide6.QtCore import QEvent, QPointF, QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import (
    QApplication,
    QGridLayout,
    QLabel,
    QLineEdit,
    QSlider,
    QStyle,
    QWidget,
)

from explorer.constructions.parameters import Parameter
from explorer.engine.sweeps import Sweep
from explorer.errors import InputError
from explorer.figures.ticks import round_step, short
from explorer.targets.notation import PLAIN
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.play_button import PlayButton
from explorer.ui.widgets.rows import hbox
from explorer.ui.workspace import Workspace

POSITIONS = 1000
STOPS = 80
"""A slider rests on at least so many round values."""
HANDLE = 16
"""A handle's width and height, in pixels."""
LONGEST = 10
"""Characters. A longer number is shown to six digits."""
_TURNS = {
    sign * share * pi: prefix + text
    for sign, prefix in ((1, ""), (-1, "−"))
    for share, text in ((0.25, "π/4"), (0.5, "π/2"), (1, "π"), (2, "2π"), (3, "3π"), (4, "4π"))
}


def label(text: str = "", kind: str = "", wrap: bool = False) -> QLabel:
    """A label that never reads its text as HTML. `kind` picks a look from the style sheet."""
    widget = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    widget.setObjectName(kind)
    return widget


def is_for_window(event: QEvent, undo_too: bool) -> bool:
    """Whether a text box must pass a key on. On Linux it would take Ctrl+E for "end of line"."""
    if not isinstance(event, QKeyEvent):
        return False
    travel = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
    exporting = QKeySequence(event.keyCombination()) == QKeySequence("Ctrl+E")
    return exporting or (undo_too and any(map(event.matches, travel)))


class _TextBox(QLineEdit):
    """A line edit that leaves undo to the window, unless it holds typing that has not been applied."""

    def __init__(self) -> None:
        super().__init__()
        self._unfinished = False
        """Whether losing the focus ends an edit. Qt keeps its own note of this private."""
        self.textEdited.connect(self._begin)
        self.editingFinished.connect(self._end)

    def _begin(self) -> None:
        self._unfinished = True

    def _end(self) -> None:
        self._unfinished = False

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """Puts off `editingFinished` while another window is being activated.

        The edit may dock a floating panel, and Qt crashes if the window that it is activating goes.
        """
        later = self._unfinished and event.reason() == Qt.FocusReason.ActiveWindowFocusReason
        blocked = self.blockSignals(later or self.signalsBlocked())
        super().focusOutEvent(event)
        self.blockSignals(blocked)
        if later:
            QTimer.singleShot(0, self, self.editingFinished.emit)

    def event(self, event: QEvent) -> bool:
        if is_for_window(event, undo_too=not self.isModified()):
            event.ignore()
            return False
        return super().event(event)


def text_box(name: str, tip: str = "") -> QLineEdit:
    return name_widget(_TextBox(), name, tip)


def finish_typing() -> None:
    """Applies what was typed last, as Enter would."""
    if isinstance(box := QApplication.focusWidget(), _TextBox) and box.isModified():
        box.editingFinished.emit()


def format_for_box(value: float) -> str:
    """A number as it goes in a box: short, and read back exactly."""
    text = _TURNS.get(value) or repr(float(value)).removesuffix(".0")
    if len(text) > LONGEST and 0.01 <= abs(value) < 100:
        ratio = Fraction(value).limit_denominator(100)
        text = str(ratio) if float(ratio) == value else text
    return text.replace("-", "−")


def show_number(box: QLineEdit, value: float) -> None:
    """Writes a number in a box from which only typing is read back. A long one's digits go in the tooltip."""
    exact = format_for_box(value)
    box.setText(exact if len(exact) <= LONGEST else format_for_box(float(f"{value:.6g}")))
    box.setToolTip("" if box.text() == exact else f"Exactly {exact}")


class Message(QLabel):
    """Says what is wrong, beside the field that caused it. Takes no room while there is nothing to say."""

    def __init__(self) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.PlainText)
        self.setObjectName("message")
        self._field: QWidget | None = None
        self.hide()

    def say(self, text: str = "", field: QWidget | None = None) -> None:
        if text == self.text() and field is self._field:
            return
        for widget, wrong in ((self._field, False), (field, True)):
            if widget:
                widget.setProperty("wrong", wrong)
                widget.style().polish(widget)
        self._field = field
        self.setText(text)
        self.setVisible(bool(text))


class Slider(QSlider):
    """A slider that jumps to a press, and ignores the mouse once an edit has hidden it."""

    stepped = Signal(int)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self.isVisible():
            return
        # Take the handle to the pointer first, so that a press anywhere starts a drag.
        x = round(event.position().x())
        if event.button() == Qt.MouseButton.LeftButton and abs(x - self.x_of(self.value())) >= HANDLE // 2:
            self.setSliderDown(True)
            self.setValue(
                QStyle.sliderValueFromPosition(0, POSITIONS, x - HANDLE // 2, self.width() - HANDLE)
            )
        at = QPointF(event.position().x(), self.groove_y)
        super().mousePressEvent(
            QMouseEvent(
                event.type(), at, self.mapToGlobal(at), event.button(), event.buttons(), event.modifiers()
            )
        )

    @property
    def groove_y(self) -> int:
        return self.height() // 2

    def x_of(self, position: int) -> int:
        """Where the middle of the handle is at a position."""
        return QStyle.sliderPositionFromValue(0, POSITIONS, position, self.width() - HANDLE) + HANDLE // 2

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.isVisible():
            super().mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.setSliderDown(False)

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling a panel must not change the numbers that pass under the pointer.
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        ways = {Qt.Key.Key_Right: 1, Qt.Key.Key_Up: 1, Qt.Key.Key_Left: -1, Qt.Key.Key_Down: -1}
        if way := ways.get(Qt.Key(event.key())):
            self.stepped.emit(way)
        else:
            super().keyPressEvent(event)


class NumberSlider(QWidget):
    """A parameter's name, a slider and a box to type in."""

    moved = Signal(object, bool)
    """The new value, and whether it is being dragged."""
    released = Signal()

    def __init__(self, parameter: Parameter, whole: bool = False, slider: Slider | None = None) -> None:
        super().__init__()
        self.parameter, self._whole = parameter, whole
        self._value, self.notation = parameter.low, PLAIN
        self.check_excess: Callable[[float], None] | None = None
        """Gets a typed number above the range, and may raise an InputError that says more than that."""
        self.slider = slider or Slider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(POSITIONS)
        self.slider.setSingleStep(10)
        self.slider.setPageStep(100)
        self.slider.setAccessibleName(parameter.label)
        self.box = text_box(f"{parameter.label} value")
        self.box.setFixedWidth(76)
        self.box.setAlignment(Qt.AlignmentFlag.AlignRight)
        self.title, self.note, self.message = label(parameter.label), label(kind="muted"), Message()
        self.setToolTip(parameter.help)
        self._grid = grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setVerticalSpacing(2)
        grid.setColumnStretch(1, 1)
        grid.addWidget(self.title, 0, 0)
        grid.addWidget(self.note, 0, 1, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(self.box, 0, 2)
        self._track = hbox(self.slider, spacing=2)
        self.play: PlayButton | None = None
        grid.addLayout(self._track, 1, 0, 1, 3)
        grid.addWidget(self.message, 2, 0, 1, 3)
        self.slider.valueChanged.connect(self._slid)
        self.slider.stepped.connect(self._step)
        self.slider.sliderReleased.connect(self.released)
        self.box.editingFinished.connect(self._typed)

    def fold(self) -> None:
        """Puts the slider between the name and the box, where height is short."""
        self.note.hide()
        self.title.setMinimumWidth(80)
        self.box.setFixedWidth(60)
        self._grid.addWidget(self.slider, 0, 1)

    def offer_play(self, workspace: Workspace, sweep: Callable[[], Sweep]) -> None:
        self.play = name_widget(PlayButton(workspace, sweep), f"Play {self.parameter.label}", "Play or stop")
        self.play.moved.connect(lambda value: self.moved.emit(value, True))
        self._track.addWidget(self.play)

    @property
    def held(self) -> bool:
        """Whether it is being dragged or played."""
        return self.slider.isSliderDown() or bool(self.play and self.play.playing)

    @property
    def value(self) -> float:
        return self._value

    def show_value(self, value: float, parameter: Parameter | None = None) -> None:
        """Shows a value, and perhaps a new range, without signalling."""
        if value == self._value and self.box.text() and parameter in (None, self.parameter):
            return
        self._value, self.parameter = value, parameter or self.parameter
        written = self.notation.write(value, self.parameter.high - self.parameter.low)
        if written or self._whole:
            self.box.setText(written or f"{value:,}")
        else:
            show_number(self.box, value)
        if written:
            self.box.setFixedWidth(
                max(self.box.width(), min(self.fontMetrics().horizontalAdvance(written) + 20, 140))
            )
        self.message.say()
        self._place_handle()

    def _place_handle(self) -> None:
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(self._position(self._value)))

    def _position(self, value: float) -> float:
        p = self.parameter
        value = min(max(value, p.low), p.high)
        return POSITIONS * (
            log(value / p.low) / log(p.high / p.low) if p.log else (value - p.low) / (p.high - p.low)
        )

    def _at(self, position: float) -> float:
        p, share = self.parameter, min(max(position / POSITIONS, 0), 1)
        value = p.low * exp(share * log(p.high / p.low)) if p.log else p.low + share * (p.high - p.low)
        own = self.notation
        value = own.rounded(value, p.high - p.low) if own.unit or own.labels else self._rounded(value)
        value = {0.0: p.low, 1.0: p.high}.get(share, min(max(value, p.low), p.high))
        return round(value) if self._whole else value

    def _rounded(self, value: float) -> float:
        p = self.parameter
        if self._whole or p.log:
            return float(f"{value:.{3 if self._whole else 2}g}")
        step = round_step((p.high - p.low) / STOPS)
        return float(round(value / step) * Decimal(repr(step))) + 0.0

    def _slid(self, position: int) -> None:
        self.moved.emit(self._at(position), self.slider.isSliderDown())

    def _step(self, way: int) -> None:
        """Moves by an arrow key. The value always changes, though a count's first steps lie far apart."""
        start, plain = self._position(self._value), not (self.notation.labels or self.notation.unit)
        value = self._at(start + way * self.slider.singleStep())
        if plain and not self._whole:
            stops = (self._at(start + way * k) for k in range(1, POSITIONS // 10))
            value = next((stop for stop in stops if way * (stop - self._value) > 0), value)
        if self._whole and value == self._value:
            value = int(min(max(value + way, self.parameter.low), self.parameter.high))
        elif value == self._value and not plain:
            value = self._at(
                self._position(value + way) if self.notation.labels else self._position(value) + 25 * way
            )
        self.moved.emit(value, False)

    def _typed(self) -> None:
        if not self.box.isModified():
            return
        try:
            value = self._parse(self.box.text())
        except InputError as error:
            self.message.say(str(error), self.box)
        else:
            self.message.say()
            self.box.setModified(False)
            self.moved.emit(int(value) if self._whole else float(value), False)

    def _parse(self, text: str) -> float:
        p = self.parameter
        # In a count, 10,000 and 10 000 can only mean ten thousand.
        value = self.notation.read(re.sub(r"(?<=\d)[,\s](?=\d{3}\b)", "", text) if self._whole else text)
        if value > p.high and self.check_excess:
            self.check_excess(value)
        if not p.low <= value <= p.high or (self._whole and value % 1):
            kind = "a whole number " if self._whole else ""
            low, high = (self.notation.write(end) or short(end, 6) for end in (p.low, p.high))
            raise InputError(f"{p.label} must be {kind}from {low} to {high}.")
        return value
