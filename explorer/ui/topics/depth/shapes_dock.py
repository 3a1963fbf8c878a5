"""The dock from which shapes are compared."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QComboBox

from explorer.document.scene import Scene
from explorer.document.shape_comparison import MOST_SHAPES, ComparisonSettings, ShapeComparison
from explorer.document.shape_presets import PRESETS, parse_shapes, preset, suggest_shapes
from explorer.errors import InputError
from explorer.topics.depth.shape_comparison import run_shape_comparison
from explorer.ui.panels.task_panel import TaskPanel
from explorer.ui.topics.depth.shape_figures import adopt
from explorer.ui.widgets.buttons import button, name_widget
from explorer.ui.widgets.controls import NumberSlider, finish_typing, label, text_box
from explorer.ui.widgets.parameter_form import MenuChoice, ParameterForm
from explorer.ui.widgets.rows import fill
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace

ABOUT = "Trains ReLU networks on the target, all with the same rows, method and epochs."


class ShapeComparisonPanel(TaskPanel):
    id, title, locked_by = "compare-shapes", "Compare shapes", ("search",)

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, "contest")
        self._presets = name_widget(QComboBox(), "Preset of shapes")
        self._presets.setPlaceholderText("Run a preset…")
        self._presets.addItems(list(PRESETS))
        self._presets.textActivated.connect(self._take_preset)
        self.shapes = text_box(
            "Shapes", "Two to eight shapes: the size of each layer, from inputs to outputs"
        )
        self.shapes.returnPressed.connect(self.start)
        self._form = ParameterForm(workspace, ComparisonSettings, self._change)
        for control in self._form.values():
            assert isinstance(control, MenuChoice | NumberSlider)
            # The Training panel has controls of the same names.
            control.box.setAccessibleName(
                f"{control.box.accessibleName().removesuffix(' value')} of the contest"
            )
        for slider in self._form.sliders.values():
            slider.slider.setAccessibleName(f"{slider.box.accessibleName()} slider")
            slider.fold()
        self._show_rules(ComparisonSettings())
        go = button("Compare", "", self.start, "Compare the shapes")
        tip = "Make this shape's median network the scene's"
        self._uses = [
            button("", tip, partial(adopt, workspace, k), f"Use shape {k + 1}") for k in range(MOST_SHAPES)
        ]
        for use in self._uses:
            use.setMinimumWidth(1)
        shapes = label(ABOUT, "muted", wrap=True), self._presets, self.shapes, self.message
        fill(self.content, *shapes, *self._form.values(), go, 12, *self._uses)
        workspace.leaving.connect(self.cancel)
        WhileShown(workspace, self, self._follow)

    @property
    def _suggestion(self) -> str:
        """What an empty box stands for."""
        scene = self.workspace.scene
        return suggest_shapes(len(scene.domain), scene.target.outputs if scene.target else 1)

    def start(self) -> None:
        finish_typing()
        scene = self.workspace.scene
        try:
            shapes = parse_shapes(self.shapes.text() or self._suggestion, scene)
        except InputError as error:
            self.message.say(str(error), self.shapes)
            return
        work = partial(run_shape_comparison, scene, shapes, self._rules)
        self._run_reporting(f"Training {len(shapes) * self._rules.seeds} networks", work, self._keep)

    def depends_on(self, scene: Scene) -> object:
        return scene.training.contest

    def _keep(self, report: ShapeComparison, first: bool) -> None:
        scene = self.workspace.scene
        if first:
            self._origin = object()  # Each contest is an undo step of its own.
        self.workspace.extend_edit(scene.with_training(contest=report), self._origin, live=False)

    def _fail(self, error: InputError) -> None:
        self.message.say(str(error), self.shapes)

    def _take_preset(self, name: str) -> None:
        scene, text = preset(name, self.workspace.scene)
        self.workspace.edit(scene, self)
        self._presets.setCurrentIndex(-1)
        self.shapes.setText(text)
        self.shapes.setCursorPosition(0)
        self.start()

    def _follow(self) -> None:
        scene = self.workspace.scene
        self.shapes.setPlaceholderText(self._suggestion)
        entrants = scene.training.contest.entrants if scene.training.contest else ()
        for index, use in enumerate(self._uses):
            use.setVisible(index < len(entrants))
        for use, each in zip(self._uses, entrants, strict=False):
            use.setText(f"Use {each.title}")
            use.setEnabled(each.network is not None)

    def _outdate(self) -> None:
        self.cancel()
        if contest := self.workspace.scene.training.contest:
            self.shapes.setText(", ".join(each.title for each in contest.entrants))
            self.message.say()
            self._show_rules(contest.rules)

    def _change(self, name: str, value: object, live: bool = False) -> None:
        self._show_rules(replace(self._rules, **{name: value}))

    def _show_rules(self, rules: ComparisonSettings) -> None:
        self._rules = rules
        self._form.show_values(rules)
