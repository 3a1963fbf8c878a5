"""The docks that count linear regions against parameters, and show the counts."""

from functools import partial

from msgspec.structs import replace

from explorer.document.region_counts import MOST_DEPTH, CountSettings, RegionCounts
from explorer.document.scene import Scene
from explorer.document.shape_comparison import format_sizes, parameters
from explorer.document.shape_presets import with_inputs
from explorer.figures.marks import Point
from explorer.topics.depth.region_counts import KINDS, count_regions, dot_network
from explorer.topics.depth.shape_comparison import with_adopted_network
from explorer.ui.panels.figure import FigurePanel
from explorer.ui.panels.task_panel import TaskPanel
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import finish_typing, label
from explorer.ui.widgets.parameter_form import ParameterForm
from explorer.ui.widgets.rows import fill
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace

ABOUT = (
    f"Trains ReLU networks of 1 to {MOST_DEPTH} hidden layers on the target, and counts their linear regions "
    "exactly, before and after."
)
HINT = (
    "Each dot is a real network. Click one, or press the arrow keys in the plot, to open it. "
    "A bar goes from the least count of the seeds to the most."
)


class CountRegionsPanel(TaskPanel):
    id, title, locked_by = "count-regions", "Count regions", ("search",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "counting")
        self._form = ParameterForm(workspace, CountSettings, self._change)
        for name, slider in self._form.sliders.items():
            # Other panels have controls of the same names.
            slider.box.setAccessibleName(f"{name.capitalize()} of the count")
            slider.slider.setAccessibleName(f"{name.capitalize()} of the count slider")
            slider.fold()
        self._show_settings(CountSettings())
        tip = "With another number of inputs, it starts from a target of the gallery. Undo brings yours back"
        starts = [
            button(text, tip, partial(self.start, inputs))
            for inputs, text in ((1, "Count for one input"), (2, "Count for two inputs"))
        ]
        self.opened = name_widget(label(wrap=True), "Open shape")
        about, self._hint = label(ABOUT, "muted", wrap=True), label(HINT, "muted", wrap=True)
        fill(self.content, about, *self._form.values(), *starts, self.message, self._hint, self.opened)
        workspace.leaving.connect(self.cancel)
        WhileShown(workspace, self, self._follow)

    def start(self, inputs: int) -> None:
        finish_typing()
        if refusal := self.workspace.edit(with_inputs(self.workspace.scene, inputs), self):
            self.message.say(refusal)
            return
        work = partial(count_regions, self.workspace.scene, self._settings)
        self._run_reporting("Counting regions", work, self._keep)

    def depends_on(self, scene: Scene) -> object:
        return scene.training.region_counts

    def _keep(self, report: RegionCounts, first: bool) -> None:
        if first:
            self._origin = object()  # Each count is an undo step of its own.
        scene = self.workspace.scene.with_training(region_counts=report)
        self.workspace.extend_edit(scene, self._origin, live=False)
        if first:
            self.workspace.panel_wanted.emit(RegionCountsPanel.id)

    def _follow(self) -> None:
        scene = self.workspace.scene
        found, network = scene.training.region_counts, scene.model.network
        self._hint.setVisible(found is not None)
        sizes = tuple(group.size for group in network.groups) if found and network else ()
        on_plot = found and any(found.sizes(shape.depth, shape.width) == sizes for shape in found.shapes)
        self.opened.setText(f"Open: {format_sizes(sizes)}, {parameters(sizes)} parameters" if on_plot else "")

    def _outdate(self) -> None:
        self.cancel()
        if found := self.workspace.scene.training.region_counts:
            self._show_settings(found.settings)

    def _change(self, name: str, value: object, live: bool = False) -> None:
        self._show_settings(replace(self._settings, **{name: value}))

    def _show_settings(self, settings: CountSettings) -> None:
        self._settings = settings
        self._form.show_values(settings)


class RegionCountsPanel(FigurePanel):
    id = "region-counts"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._chosen = -1, 0
        """The indices of the shape and the kind that were opened last."""
        self.view.setAccessibleDescription("Click a dot, or press the arrow keys, to open its network")
        self.view.chosen.connect(lambda row: self._open(int(row[0]), int(row[1])))
        self.view.nudge = self._move

    def _move(self, shift: Point) -> bool:
        """Up and down go from shape to shape, and left and right from plot to plot."""
        across, up = ((x > 0) - (x < 0) for x in shift)
        index, kind = self._chosen
        self._open(index + up if index >= 0 else 0, (kind + across) % len(KINDS))
        return True

    def _open(self, index: int, kind: int) -> None:
        scene = self.workspace.scene
        if (found := scene.training.region_counts) and 0 <= index < len(found.shapes):
            self._chosen, network = (index, kind), dot_network(scene, found.shapes[index], KINDS[kind])
            by = "constructions" if KINDS[kind] == "attainable" else "training"
            self.workspace.edit(with_adopted_network(scene, network).with_view(regions="layer"), by=by)
