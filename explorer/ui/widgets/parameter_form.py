"""Makes the controls for a struct's declared parameters."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QWidget

from explorer.constructions.parameters import Parameter, declared
from explorer.learning.settings import TITLES
from explorer.network.activation_specs import SPECS
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.choices import ButtonChoice, choose, combo_box
from explorer.ui.widgets.controls import NumberSlider, label
from explorer.ui.widgets.rows import hbox
from explorer.ui.workspace import Workspace

MOST_BUTTONS = 4
MOST_LETTERS = 20
"""On a row of buttons that leaves room for the parameter's name."""
_TITLES = TITLES | {
    name: spec.title[0].upper() + spec.title[1:] for name, spec in SPECS.items() if spec.title
}


class MenuChoice(QWidget):
    """A parameter's name and a combo box, for choices whose names would not fit in a row of buttons."""

    def __init__(self, parameter: Parameter, choices: Iterable[str], chosen: Callable[[str], object]) -> None:
        super().__init__()
        self.box = combo_box(parameter.label, _titles(choices), chosen, parameter.help)
        hbox((label(parameter.label), 1), self.box, parent=self)

    def show_value(self, value: str) -> None:
        choose(self.box, value)


class Switch(QCheckBox):
    def __init__(self, text: str, tip: str, switched: Callable[[bool], object], name: str = "") -> None:
        super().__init__(text)
        name_widget(self, name or text, tip)
        self.clicked.connect(lambda: switched(self.isChecked()))

    def show_value(self, value: bool) -> None:
        self.setChecked(value)


Control = NumberSlider | MenuChoice | ButtonChoice | Switch


class ParameterForm(dict[str, Control]):
    """A control for each parameter, by the field's name. Its owner lays them out."""

    def __init__(
        self,
        workspace: Workspace,
        struct: type,
        change: Callable[..., None],
        names: Iterable[str] = (),
        buttons: bool = False,
    ) -> None:
        """`change` gets a field's name, its new value, and from a slider whether it is being dragged.

        `names` picks some of the fields. With `buttons`, a short choice is a row of buttons, not a menu.
        """
        for name in names or declared(struct):
            (kind, parameter), changed = declared(struct)[name], partial(change, name)
            if kind is bool:
                self[name] = Switch(parameter.label, parameter.help, changed)
            elif isinstance(kind, tuple) and buttons and len(kind) <= MOST_BUTTONS:
                title = parameter.label if sum(map(len, kind)) <= MOST_LETTERS else ""
                self[name] = choice = ButtonChoice(_titles(kind), parameter.help, title)
                choice.chosen.connect(changed)
            elif isinstance(kind, tuple):
                self[name] = MenuChoice(parameter, kind, changed)
            else:
                self[name] = slider = NumberSlider(parameter, whole=kind is int)
                slider.moved.connect(changed)
                slider.released.connect(workspace.end_gesture)

    @property
    def sliders(self) -> dict[str, NumberSlider]:
        return {name: control for name, control in self.items() if isinstance(control, NumberSlider)}

    def show_values(self, struct: Any) -> None:
        for name, control in self.items():
            control.show_value(getattr(struct, name))


def _titles(choices: Iterable[str]) -> dict[str, str]:
    return {choice: _TITLES.get(choice, choice.capitalize()) for choice in choices}
