"""Controls for inputs that are too many to have a row each: choose one, or all, and then set it."""

from collections.abc import Sequence
from unicodedata import normalize

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox, QListView, QWidget

from explorer.arrays import Domain
from explorer.targets.domain import as_domain, number
from explorer.ui.widgets.controls import format_for_box, label, text_box
from explorer.ui.widgets.rows import hbox

MOST_ROWS = 12


class InputChoice(QComboBox):
    """A combo box that stays quick with thousands of names. Typing one goes to it."""

    def __init__(self, name: str) -> None:
        super().__init__(maxVisibleItems=20, minimumContentsLength=4)
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setStyleSheet("combobox-popup: 0")  # A list that scrolls, rather than a menu.
        self.setView(QListView(uniformItemSizes=True))
        self._names: Sequence[str] = ()

    def offer(self, names: Sequence[str]) -> None:
        if names != self._names:
            self._names = names
            self.clear()
            # Subscripts cannot be typed.
            self.addItems([normalize("NFKC", name) for name in names] if len(names) > MOST_ROWS else names)


class IntervalControls(QWidget):
    """One row, for the interval of the input that is chosen in its middle."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._domain: Domain = ()
        self._choice = InputChoice("Input whose interval is set")
        self.ends = text_box("Lowest value"), text_box("Highest value")
        hbox(self.ends[0], label("≤"), self._choice, label("≤"), self.ends[1], parent=self)
        self._choice.setMinimumWidth(100)
        self._choice.activated.connect(self._fill)
        for box in self.ends:
            box.setAlignment(Qt.AlignmentFlag.AlignCenter)
            box.setPlaceholderText("varies")
            box.editingFinished.connect(self.edited)

    def show_domain(self, names: tuple[str, ...], domain: Domain) -> None:
        self._domain = domain
        self._choice.offer(("all inputs", *names))
        self._fill()

    def applied(self, domain: Domain) -> Domain:
        """The domain with the typed ends. Where they vary and none is typed, each input keeps its own."""
        if not any(box.isModified() for box in self.ends):
            return domain
        low, high = (number(box.text()) if box.text().strip() else None for box in self.ends)
        sides = list(domain)
        for k in self._chosen:
            sides[k] = (sides[k][0] if low is None else low, sides[k][1] if high is None else high)
        return as_domain(sides)

    @property
    def _chosen(self) -> Sequence[int]:
        index = self._choice.currentIndex()
        return [index - 1] if index > 0 else range(len(self._domain))

    def _fill(self) -> None:
        for end, box in enumerate(self.ends):
            values = {self._domain[k][end] for k in self._chosen}
            box.setText(format_for_box(values.pop()) if len(values) == 1 else "")
            box.setCursorPosition(0)
