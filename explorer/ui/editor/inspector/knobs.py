"""A slider for a number that has no bounds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import log10

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from explorer.arrays import Interval
from explorer.constructions.parameters import Parameter
from explorer.document.tuning import with_frozen
from explorer.engine.inspection import ALIKE, FARTHEST, Knob, shared_reaches
from explorer.engine.sweeps import Sweep, knob_sweep
from explorer.errors import InputError
from explorer.figures.ticks import Ticks, decades, short, ticks
from explorer.network.edits import is_frozen
from explorer.targets.domain import number
from explorer.ui.widgets.buttons import ToolButton, name_widget
from explorer.ui.widgets.controls import HANDLE, POSITIONS, NumberSlider, Slider, show_number
from explorer.ui.widgets.icons import icon
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.painting import font
from explorer.ui.workspace import Workspace

MOST_MARKS, MOST_LABELS = 11, 5
DETENT = 0.12
"""A dragged handle rests on a mark while it is within this share of the way to the next."""


class MarkedSlider(Slider):
    """A slider with a scale beneath it. It is filled from zero, so that the fill shows a sign and a size."""

    def __init__(self, orientation: Qt.Orientation) -> None:
        super().__init__(orientation)
        self.setObjectName("marked")
        self.marks: Ticks = ()
        """Positions, each with its label, which may be empty."""
        self.zero = 0.0
        """The position of zero, or of the end that is nearest to it."""

    @property
    def groove_y(self) -> int:
        return HANDLE // 2

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, y = self.palette(), self.groove_y
        super().paintEvent(event)
        if not self.isEnabled():
            return
        zero, handle = self.x_of(round(self.zero)), self.x_of(self.sliderPosition())
        with QPainter(self) as painter:
            left = zero if zero < handle else handle + HANDLE // 2
            painter.fillRect(left, y - 2, max(abs(handle - zero) - HANDLE // 2, 0), 4, palette.accent())
            painter.setPen(palette.placeholderText().color())
            painter.setFont(font(10))
            for position, text in self.marks:
                x, width = self.x_of(round(position)), painter.fontMetrics().horizontalAdvance(text) + 2
                if abs(x - handle) > HANDLE // 2:
                    painter.drawLine(x, y + 4, x, y + (7 if text else 5))
                room = QRectF(min(max(x - width / 2, 0), self.width() - width), HANDLE, width, 12)
                painter.drawText(room, Qt.AlignmentFlag.AlignCenter, text)


class KnobSlider(NumberSlider):
    """The slider of a weight or a bias. Its list gives it a range, which never changes during a drag."""

    rested = Signal()
    """It has a new value, and is not held."""

    def __init__(self, workspace: Workspace) -> None:
        self._scale = MarkedSlider(Qt.Orientation.Horizontal)
        super().__init__(Parameter("Weight", ""), slider=self._scale)
        self._workspace = workspace
        self.knob: Knob | None = None
        self.note.hide()
        self.title.clear()
        self.title.setMinimumWidth(1)  # A long row must not widen the panel.
        self.box.setFixedHeight(24)
        self._grid.setVerticalSpacing(0)
        self.moved.connect(self._edit)
        self.released.connect(self.rested)
        self.released.connect(workspace.end_gesture)
        self.offer_play(workspace, self._sweep)
        self.lock = name_widget(ToolButton(), "Freeze", "Freeze: training leaves it as it is")
        self.lock.setCheckable(True)
        self.lock.setObjectName("tool")
        self.lock.setFixedSize(22, 22)
        self.lock.clicked.connect(self._freeze)
        self.lock.setStyleSheet("padding: 0")
        self._track.addWidget(self.lock)
        self._show_lock()
        self.lock.toggled.connect(self._show_lock)
        workspace.changed.connect(self._show_lock)
        Lock(workspace, self, "weights")

    def show_knob(self, knob: Knob, fresh: bool) -> None:
        """Shows a number. `fresh` says that it is another than before."""
        self.knob = knob
        if fresh and self.play:
            self.play.stop()
            self.play.setAccessibleName(f"Play {knob.label}")
            self.title.setText(knob.label)
            self.slider.setAccessibleName(knob.label)
            self.box.setAccessibleName(f"{knob.label} value")
            self.setToolTip(knob.help)
            self.lock.setAccessibleName(f"Freeze {knob.label}")
        network = self._workspace.scene.model.network
        self.lock.setVisible(knob.pair is not None)
        self.lock.setChecked(bool(knob.pair and network and is_frozen(network, *knob.pair)))
        self.setEnabled(knob.value is not None)
        if knob.value is None:
            self.box.clear()
        # During a drag this slider is ahead of the news from the worker. Training must not spoil typing.
        elif fresh or not (self.held or self._typing or (knob.value == self._value and self.box.text())):
            self._show(knob.value)

    @property
    def _typing(self) -> bool:
        return self._workspace.live and self.box.hasFocus() and self.box.isModified()

    def _show_lock(self) -> None:
        picture = icon(
            "lock" if self.lock.isChecked() else "lock-open-variant-outline", self._workspace.theme
        )
        if picture.cacheKey() != self.lock.icon().cacheKey():
            self.lock.setIcon(picture)

    def _freeze(self, frozen: bool) -> None:
        assert self.knob and self.knob.pair
        source, target = self.knob.pair
        self._workspace.apply(lambda scene: with_frozen(scene, source, target, frozen), self)

    def _sweep(self) -> Sweep:
        assert self.knob
        return knob_sweep(
            replace(self.knob, value=self._value, usual=(self.parameter.low, self.parameter.high))
        )

    def _show(self, value: float) -> None:
        self._value = value
        show_number(self.box, value)
        self.box.setFixedWidth(max(76, self.box.fontMetrics().horizontalAdvance(self.box.text()) + 18))
        self.box.setCursorPosition(0)
        self.message.say()
        self._place_handle()

    @property
    def present_knob(self) -> Knob:
        """Its knob with the value on show, which may be ahead of the news from the worker."""
        assert self.knob
        return self.knob if self.knob.value is None else replace(self.knob, value=self._value)

    def usual_range(self) -> Interval:
        """The knob's usual range, widened to take in its value."""
        assert self.knob and self.knob.usual
        (low, high), value = self.knob.usual, min(max(self._value, -FARTHEST), FARTHEST)
        if low < value < high:
            return low, high
        if self.knob.log:
            return min(low, max(value / 10, 1 / FARTHEST)), max(high, value * 10)
        margin = max(high - low, low - value, value - high) / 2
        return (value - margin, high) if value <= low else (low, value + margin)

    def fits(self, wanted: Interval) -> bool:
        """Whether its range will do in place of this one. A handle that jumped at every change is no use."""
        p = self.parameter
        inside = self.present_knob.value is None or p.low < self._value < p.high
        return inside and (p.high - p.low <= ALIKE * (wanted[1] - wanted[0]) or self._value == 0)

    def set_range(self, low: float, high: float) -> None:
        assert self.knob
        self.parameter = replace(self.parameter, low=low, high=high, log=self.knob.log)
        self.slider.setToolTip(f"From {short(low, 6)} to {short(high, 6)}")
        if self.knob.log:
            marks = {10.0**k: short(10.0**k) for k, _ in decades(log10(low), log10(high), MOST_LABELS)}
        else:
            named = dict(ticks(low, high, MOST_LABELS))
            if max(map(len, named.values()), default=0) > 6:
                named = dict(ticks(low, high, 3))
            fine = dict.fromkeys(dict(ticks(low, high, MOST_MARKS)), "")
            marks = (fine if set(named) <= set(fine) else {}) | named
        self._scale.marks = [(self._position(value), text) for value, text in sorted(marks.items())]
        self._scale.zero = self._position(0)
        self._scale.update()
        self._place_handle()

    def _slid(self, position: int) -> None:
        """Gives each mark a wider hold than the values between, all of which stay within reach."""
        marks = [0.0, *(at for at, _ in self._scale.marks if 0 < at < POSITIONS), POSITIONS]
        holds = [at for a, b in pairwise(marks) for at in (a + DETENT * (b - a), b - DETENT * (b - a))]
        position = np.interp(position, holds, np.repeat(marks, 2)[1:-1]).item()
        self.moved.emit(self._at(position), self.slider.isSliderDown())

    def _typed(self) -> None:
        if self.box.isModified():
            self.enter(self.box.text())

    def enter(self, text: str) -> None:
        try:
            value = number(text)
        except InputError as error:
            self.message.say(str(error), self.box)
        else:
            self._edit(value, False)

    def _edit(self, value: float, live: bool) -> None:
        if not (self.knob and self._workspace.permits("weights")):
            return
        try:
            scene = self.knob.edit(self._workspace.scene, value) if value != self._value else None
        except InputError as error:
            self.message.say(str(error), self.box)
        else:
            self._show(value)
            if scene:
                self._workspace.edit(scene, self, live, by="weights")
            if not self.held:
                self.rested.emit()


class KnobList(QVBoxLayout):
    """As many sliders as there are numbers to show."""

    def __init__(self, workspace: Workspace, spacing: int = 0, after: QWidget | None = None) -> None:
        """Tab goes from `after` to the first of them."""
        super().__init__()
        self._workspace, self._last = workspace, after
        self.sliders: list[KnobSlider] = []
        self._count = 0
        self.setSpacing(spacing)

    def show_knobs(self, knobs: Sequence[Knob], fresh: bool | None = None) -> None:
        """Unless `fresh` says, the numbers count as others than before when there are more or fewer."""
        fresh, self._count = len(knobs) != self._count if fresh is None else fresh, len(knobs)
        while len(self.sliders) < len(knobs):
            self.sliders.append(slider := KnobSlider(self._workspace))
            self.addWidget(slider)
            slider.rested.connect(self._rescale)
            if self._last and slider.play:
                for pair in pairwise((self._last, slider.box, slider.slider, slider.play, slider.lock)):
                    QWidget.setTabOrder(*pair)
                self._last = slider.lock
        replaced, at_rest = False, not (self._workspace.live or any(slider.held for slider in self.sliders))
        for index, slider in enumerate(self.sliders):
            slider.setVisible(index < len(knobs))
            if index < len(knobs):
                another = not slider.knob or slider.knob.label != knobs[index].label
                changed = another or slider.present_knob.value != knobs[index].value
                slider.show_knob(knobs[index], fresh or another)
                # After an undo or in another step of a lesson, the old ranges mean nothing.
                replaced |= another or (changed and at_rest)
        self._rescale(fresh or replaced)

    def _rescale(self, fresh: bool = False) -> None:
        """Gives new ranges where the old ones no longer do. Sliders that share one change together."""
        shown = self.sliders[: self._count]
        if not fresh and any(slider.held for slider in shown):
            return
        for slider in (slider for slider in shown if slider.present_knob.usual):
            if fresh or not slider.fits(slider.usual_range()):
                slider.set_range(*slider.usual_range())
        sharing = [slider for slider in shown if not slider.present_knob.usual]
        reaches = list(zip(sharing, shared_reaches([slider.present_knob for slider in sharing]), strict=True))
        # A range is too wide only if it is for all that have it.
        needed = {slider.parameter.high: reach for slider, reach in sorted(reaches, key=lambda pair: pair[1])}
        if fresh or not all(
            slider.fits((-(end := needed[slider.parameter.high]), end)) for slider in sharing
        ):
            for slider, reach in reaches:
                slider.set_range(-reach, reach)
