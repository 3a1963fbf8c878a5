"""Controls that choose a Boolean function, and how it is written."""

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox, QWidget

from explorer.document import logic
from explorer.errors import InputError
from explorer.targets.expressions import PRESETS, parse_boolean
from explorer.targets.truth import MOST_INPUTS, TruthTable
from explorer.ui.widgets.buttons import name_widget
from explorer.ui.widgets.choices import ButtonChoice
from explorer.ui.widgets.controls import Message, text_box
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.rows import hbox, stack
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace
from explorer.words import counted


class FunctionControls(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._table = TruthTable("00")
        self._inputs = name_widget(QComboBox(maxVisibleItems=MOST_INPUTS), "Number of inputs")
        self._inputs.addItems([counted(n, "input") for n in range(1, MOST_INPUTS + 1)])
        self._presets = name_widget(QComboBox(placeholderText="Preset…"), "Preset")
        self._presets.addItems(list(PRESETS))
        self.expression = text_box("Expression", "Such as a xor (b and not c), or a & ~b. Then press Enter.")
        self.expression.setPlaceholderText("Type: a xor (b and not c)")
        self.message = Message()
        self._values = ButtonChoice(
            {False: "0/1", True: "±1"}, "The inputs' values. The weights are converted to suit."
        )
        self._notation = ButtonChoice(
            {True: "Threshold", False: "Bias"}, "Fire when the sum reaches θ, or when sum + bias reaches 0"
        )
        # A slider is called Threshold too.
        self._notation.buttons[True].setAccessibleName("Write thresholds")
        self._notation.buttons[False].setAccessibleName("Write biases")
        choices = hbox((self._inputs, 1), (self._presets, 1))
        ways = hbox((self._values, 2), 8, (self._notation, 3))
        stack(self, choices, self.expression, self.message, ways)
        self._inputs.activated.connect(lambda index: self._use(logic.resize_table(self._table, index + 1)))
        self._presets.textActivated.connect(
            lambda name: self._use(logic.named_preset(name, self._table.inputs))
        )
        self.expression.editingFinished.connect(self._typed)
        self._values.chosen.connect(self._sign)
        self._notation.chosen.connect(lambda on: workspace.set_view(thresholds=on))
        for widget in (self._inputs, self._presets, self.expression, self._values):
            Lock(workspace, widget, "target", spare=True)
        WhileShown(workspace, self, self._follow)

    def _use(self, table: TruthTable) -> None:
        table = replace(table, signed=self._table.signed)
        self._workspace.edit(logic.with_table(self._workspace.scene, table), self)

    def _sign(self, signed: bool) -> None:
        try:
            self._workspace.edit(logic.with_signs(self._workspace.scene, signed), self)
        except InputError as error:
            self.message.say(str(error))
            self._follow()

    def _typed(self) -> None:
        if not self.expression.isModified() or not logic.table_of(self._workspace.scene):
            return
        try:
            table = parse_boolean(text) if (text := self.expression.text().strip()) else None
        except InputError as error:
            self.message.say(str(error), self.expression)
            return
        self.expression.setModified(False)
        self.message.say()
        if table:
            self._use(table)

    def _follow(self) -> None:
        scene = self._workspace.scene
        if not (table := logic.table_of(scene)):
            return
        self._values.show_value(table.signed)
        self._notation.show_value(scene.view.thresholds)
        if table != self._table:
            self._table = table
            self._inputs.setCurrentIndex(table.inputs - 1)
            self._presets.setCurrentIndex(self._presets.findText(logic.preset_of(table) or ""))
            self.expression.setText(table.expression)
            self.expression.setCursorPosition(0)
            self.message.say()
