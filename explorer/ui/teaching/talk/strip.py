"""The sliders of a presentation, in one line."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QWidget

from explorer.figures.ticks import short
from explorer.targets.domain import number
from explorer.ui.panels.parameters import ParametersPanel
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.controls import NumberSlider, label
from explorer.ui.widgets.rows import hbox
from explorer.ui.workspace import Workspace

MOST = 4
VALUE = 80
"""Pixels, for the longest value, such as −1.29×10⁻¹². It is fixed, so no slider moves under the hand."""


class _Remote(QWidget):
    """A small slider that moves another, which is out of sight."""

    def __init__(self, source: NumberSlider) -> None:
        super().__init__()
        self.source = source
        self._title, self._value = label(kind="muted"), label()
        self._value.setFixedWidth(VALUE)
        far = source.slider
        self._slider = near = type(far)(Qt.Orientation.Horizontal)
        near.setRange(far.minimum(), far.maximum())
        near.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        near.setMinimumWidth(50)
        near.sliderPressed.connect(lambda: far.setSliderDown(True))
        near.valueChanged.connect(far.setValue)
        near.sliderReleased.connect(lambda: far.setSliderDown(False))
        near.sliderReleased.connect(self.follow)
        hbox(self._title, (near, 1), self._value, parent=self)
        self.setMaximumWidth(300)

    def follow(self) -> None:
        source = self.source
        self._title.setText(source.title.text())
        text = source.box.text()
        self._value.setText(text if len(text) < 8 else short(number(text), 3))
        name_widget(self._slider, source.slider.accessibleName())
        if not self._slider.isSliderDown():
            with QSignalBlocker(self._slider):
                self._slider.setValue(source.slider.value())


class SliderStrip(QWidget):
    """Offers the first few sliders that the Parameters dock would, whichever they are."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._dock = ParametersPanel(workspace)
        self._dock.setParent(self)
        self._dock.hide()
        self._remotes: list[_Remote] = []
        self._row = hbox(None, parent=self)
        self.setFixedHeight(24)
        self._touched: NumberSlider | None = None
        workspace.changed.connect(self._follow)
        workspace.answered.connect(self._follow)

    def play(self) -> None:
        """Starts or stops the sweep of the slider that was touched last, or else of the first."""
        sources = [remote.source for remote in self._remotes if remote.source.play]
        source = self._touched if self._touched in sources else next(iter(sources), None)
        if source and source.play:
            source.play.click()

    def stop(self) -> None:
        for remote in self._remotes:
            if remote.source.play:
                remote.source.play.stop()

    def _follow(self) -> None:
        sliders = self._dock.findChildren(NumberSlider)
        sources = [each for each in sliders if each.isVisibleTo(self._dock) and each.isEnabled()][:MOST]
        if sources != [remote.source for remote in self._remotes]:
            for remote in self._remotes:
                # Its button is never on show, so it would not notice that it is going.
                if remote.source.play and remote.source not in sources:
                    remote.source.play.stop(settle=False)
                remote.hide()
                remote.deleteLater()
            self._remotes = [_Remote(source) for source in sources]
            for index, remote in enumerate(self._remotes):
                self._row.insertWidget(index, remote, 1)
        for remote in self._remotes:
            remote.follow()
            if remote.source.held:
                self._touched = remote.source
