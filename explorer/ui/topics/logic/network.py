"""The dock that makes networks for a table: one unit, a unit per row, or fewer."""

from collections.abc import Callable
from dataclasses import replace

from PySide6.QtWidgets import QWidget

from explorer.analysis.conditions import Conditions
from explorer.constructions.boolean import by_rows, compact
from explorer.document import logic
from explorer.document.scene import Scene
from explorer.engine.inspection import Knob, offset_knob, weight_knob
from explorer.engine.jobs import Result
from explorer.network.network import Network
from explorer.targets.truth import TruthTable
from explorer.topics.logic.jobs import conditions_job
from explorer.ui.editor.inspector.knobs import KnobList
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.topics.logic.unit import UnitControls
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import label
from explorer.ui.widgets.locks import Lock
from explorer.ui.widgets.rows import fill, hbox, scroll_area, stack
from explorer.ui.widgets.watch import Watch
from explorer.ui.workspace import Workspace
from explorer.words import counted

PAGE = 8
"""The most rows whose conditions have sliders at once."""
_LOWERED = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
NetworkBuilder = Callable[[TruthTable], Network]


class LogicPanel(ResultPanel):
    id, title, role = "logic", "Logic", "controls"

    def __init__(self, workspace: Workspace) -> None:
        self.unit = UnitControls(workspace)
        self.count = name_widget(label(kind="muted", wrap=True), "Size of the network")
        self.met = name_widget(label(wrap=True), "Conditions met")
        self._knobs = KnobList(workspace)
        self._built: object = None
        """The table and the network that `count` speaks of."""
        per_row = button("One unit per row", "2ⁿ hidden units always do", lambda: self._build(by_rows))
        fewer = button("Fewer units", "A small network for this table", lambda: self._build(compact))
        self._building, heading = QWidget(), label("A network for any table", "heading")
        stack(self._building, heading, hbox(per_row, fewer), self.count, self.met, self._knobs)
        Lock(workspace, self._building, "constructions")
        body = scroll_area(fill(QWidget(), self.unit, self._building, margins=(12, 6, 12, 8), spacing=16))
        super().__init__(workspace, body, conditions_job)
        workspace.changed.connect(self._follow)
        Watch(workspace, self, lambda: workspace.subject, lambda: workspace.worker.cancel(self._adopt))

    @classmethod
    def applies(cls, scene: Scene) -> bool:
        return logic.has_two_classes(scene)

    def show_result(self, result: Result) -> None:
        found: Conditions | None = result.value
        scene = result.request.scene
        self.met.setVisible(found is not None)
        knobs, holds = ([], []) if found is None else _knobs(scene, found)
        self._knobs.show_knobs(knobs)
        theme = self.workspace.theme
        for slider, good in zip(self._knobs.sliders, holds, strict=False):
            slider.note.setText("holds" if good else "broken")
            slider.note.setStyleSheet(f"color: {theme.muted if good else theme.alert}")
        for index, slider in enumerate(self._knobs.sliders):
            slider.note.setVisible(index < len(holds))
        if found is not None:
            broken, count = int((~found.holds).sum()), len(found)
            text = (
                f"Conditions broken: {broken:,} of {count:,}."
                if broken
                else f"All {count:,} conditions hold."
            )
            self.met.setText(f"{text} Click a row to see its own." if count > PAGE else text)

    def _build(self, construction: NetworkBuilder) -> None:
        if table := logic.table_of(self.workspace.scene):
            self.workspace.worker.submit(self._adopt, map(construction, [table]))

    def _adopt(self, network: Network) -> None:
        scene = self.workspace.scene
        if table := logic.table_of(scene):
            self._built = table, network
            self.count.setText(_size(network.hidden_units, len(table.column)))
            self.workspace.edit(logic.with_logic_network(scene, network), self, by="constructions")

    def _follow(self) -> None:
        scene = self.workspace.scene
        self._building.setVisible(logic.table_of(scene) is not None)
        # Text that came or went under a slider would move it while it is held.
        if not self.workspace.live:
            self.count.setVisible(self._built == (scene.target, scene.model.network))


def _size(units: int, rows: int) -> str:
    if units == rows:
        return f"{rows:,} hidden units, each firing on its own row."
    if not units:
        return f"No hidden units instead of {rows:,}: one unit does it."
    return f"{counted(units, 'hidden unit')} instead of {rows:,}."


def _knobs(scene: Scene, found: Conditions) -> tuple[list[Knob], list[bool]]:
    """The output weights of the rows around the chosen one, whether each will do, and last the threshold."""
    first, bound = (logic.chosen_row(scene) or 0) // PAGE * PAGE, "θ" if scene.view.thresholds else "−bias"
    page, knobs = [found[row] for row in range(len(found))[first : first + PAGE]], []
    for each in page:
        name = "w" + str(each.row + 1).translate(_LOWERED)
        knob = weight_knob(scene, each.neuron, found.output, each.weight)
        knobs.append(replace(knob, label=f"{name} {'≥' if each.wanted else '<'} {bound}"))
    return [*knobs, offset_knob(scene, found.output, 0.0 - found.threshold)], [each.holds for each in page]
