"""A slider for a number that has no bounds."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from math import floor, log10

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from explorer.constructions.parameters import Parameter
from explorer.document.tuning import with_frozen
from explorer.engine.inspection import FARTHEST, Knob, reach
from explorer.engine.sweeps import Sweep, knob_sweep
from explorer.errors import InputError
from explorer.figures.ticks import short
from explorer.network.edits import is_frozen
from explorer.targets.domain import number
from explorer.ui.widgets.buttons import ToolButton, name_widget
from explorer.ui.widgets.controls import POSITIONS, NumberSlider, format_for_box
from explorer.ui.widgets.icons import icon
from explorer.ui.widgets.locks import Lock
from explorer.ui.workspace import Workspace

LONGEST = 10
"""Characters. A longer number is shown to six digits, until its box has the focus."""


class KnobSlider(NumberSlider):
    """The slider of a weight or a bias. Its range follows the value, but never during a drag."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(Parameter("Weight", ""))
        self._workspace = workspace
        self.knob: Knob | None = None
        self.note.hide()
        self.title.clear()
        self.title.setMinimumWidth(1)  # A long row must not widen the panel.
        self.box.setFixedHeight(26)
        self.box.installEventFilter(self)
        self.moved.connect(self._edit)
        self.released.connect(self._adapt)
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

    def show_knob(self, knob: Knob, fresh: bool = False) -> None:
        """Shows a number. `fresh` says that it is another than before, even if its label is the same."""
        fresh |= not self.knob or self.knob.label != knob.label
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
            self._show(knob.value, fresh)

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
        self._workspace.edit(with_frozen(self._workspace.validated_scene(), *self.knob.pair, frozen), self)

    def _sweep(self) -> Sweep:
        """Makes the sweep to play, and gives the slider its range."""
        assert self.knob
        sweep = knob_sweep(replace(self.knob, value=self._value))
        self.parameter = replace(self.parameter, low=sweep.start, high=sweep.stop)
        self.slider.setToolTip(f"From {short(sweep.start, 6)} to {short(sweep.stop, 6)}")
        return sweep

    def _show(self, value: float, fresh: bool = False) -> None:
        self._value = value
        self._write(self.box.hasFocus())
        self.message.say()
        self._adapt(fresh)

    def _write(self, whole: bool) -> None:
        """Writes the value in the box. Only typing is read back, so the weight keeps all its digits."""
        exact = format_for_box(self._value)
        self.box.setText(
            exact if whole or len(exact) <= LONGEST else format_for_box(float(f"{self._value:.6g}"))
        )
        self.box.setToolTip("" if self.box.text() == exact else f"Exactly {exact}")
        self.box.setFixedWidth(max(76, self.box.fontMetrics().horizontalAdvance(self.box.text()) + 18))
        self.box.setCursorPosition(0)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        # The box's own menu takes the focus too, and must find the text as it was.
        moved = isinstance(event, QFocusEvent) and event.reason() != Qt.FocusReason.PopupFocusReason
        if moved and self.box.text() and not self.box.isModified():
            self._write(event.type() == QEvent.Type.FocusIn)
        return False

    def _adapt(self, fresh: bool = False) -> None:
        if self.held or not self.knob:
            self._place_handle()
            return
        p, value = self.parameter, min(max(self._value, -FARTHEST), FARTHEST)
        if self.knob.usual and self.knob.log:
            low, high = self.knob.usual
            if value >= high or value <= low:
                low, high = min(low, max(value / 10, 1 / FARTHEST)), max(high, value * 10)
        elif self.knob.usual:
            low, high = self.knob.usual
            margin = max(high - low, low - value, value - high) / 2
            low, high = value - margin if value <= low else low, value + margin if value >= high else high
        else:
            high = reach(abs(value))
            low = -high
        # A handle that jumped after every small change could not be used.
        fits = p.low < value < p.high and (value == 0 or p.high - p.low <= 10 * (high - low))
        if fresh or not fits:
            self.parameter = replace(p, low=low, high=high, log=self.knob.log)
            self.slider.setToolTip(f"From {short(low, 6)} to {short(high, 6)}")
        self._place_handle()

    def _rounded(self, value: float) -> float:
        p = self.parameter
        digits = -floor(log10((p.high - p.low) / POSITIONS))
        return super()._rounded(value) if p.log else round(value, digits) + 0.0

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
            if self._last and slider.play:
                for pair in pairwise((self._last, slider.box, slider.slider, slider.play, slider.lock)):
                    QWidget.setTabOrder(*pair)
                self._last = slider.lock
        for index, slider in enumerate(self.sliders):
            slider.setVisible(index < len(knobs))
            if index < len(knobs):
                slider.show_knob(knobs[index], fresh)
