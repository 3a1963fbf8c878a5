"""Approximation in the window: one hidden layer, "How many neurons do I need?", and error against size."""

from functools import partial

from explorer.constructions.deep import Deep
from explorer.course import scene_from
from explorer.course.examples import MORE_INPUTS, ONE_LAYER
from explorer.document.document import Document
from explorer.document.scene import Scene
from explorer.topics.approximation.dimensions import has_dimensions
from explorer.topics.approximation.ridge_figures import has_ridges, has_round_tower
from explorer.topics.approximation.scaling import can_scale, open_point
from explorer.topics.approximation.within import is_within
from explorer.topics.toml_tables import TomlTable
from explorer.ui.commands import Command, Entry, Submenu
from explorer.ui.shell.layout import Column
from explorer.ui.shell.topic import TopicHost, WindowTopic
from explorer.ui.topics.approximation.answers import AnswersPanel, LayersPanel
from explorer.ui.topics.approximation.question import CountPanel, ask_how_many
from explorer.ui.topics.approximation.scaling_dock import SizesPanel
from explorer.ui.topics.approximation.scaling_figures import CursePanel, DimensionsPanel, ScalingPanel

LAYOUTS = {
    "within": (
        Column(0, {"parameters": 1}),
        Column(0.64, {"answer": 0.22, "2d": 0.78}),
        Column(0.36, {"3d network": 1, "error": 0}),
    ),
    "question": (
        Column(0, {"parameters": 1}),
        Column(0.58, {"families": 0.33, "2d": 0.67}),
        Column(0.42, {"answer": 0.27, "3d network layers pieces": 0.73}),
    ),
    "layers": (
        Column(0, {"parameters": 1}),
        Column(0.58, {"families": 0.33, "network": 0.67}),
        Column(0.42, {"layers pieces": 0.55, "plots": 0.45}),
    ),
    "deep": (
        Column(0, {"parameters": 1}),
        Column(0.58, {"answer": 0.2, "network": 0.8}),
        Column(0.42, {"plots": 1, "error": 0}),
    ),
    "ridges": (
        Column(0, {"parameters training": 1}),
        Column(0.58, {"3d": 0.62, "2d": 0.38}),
        Column(0.42, {"ridge tail network": 1, "error": 0}),
    ),
    "dimensions": (
        Column(0, {"parameters": 1}),
        Column(0.62, {"dimensions": 0.55, "curse": 0.45}),
        Column(0.38, {"3d": 0.55, "2d network": 0.45}),
    ),
    "scaling": (
        Column(0, {"sizes parameters": 1}),
        Column(0.58, {"scaling": 1}),
        Column(0.42, {"2d 3d": 0.5, "curse": 0.5}),
    ),
}


def _suggest_layout(scene: Scene) -> str:
    if not open_point(scene) and (scene.training.question or is_within(scene)):
        plain = "deep" if isinstance(scene.model.recipe, Deep) else "within"
        return "question" if scene.training.question else plain
    if scene.training.scaling:
        return "scaling"
    if has_dimensions(scene):
        return "dimensions"
    return "ridges" if has_ridges(scene) or has_round_tower(scene) else ""


def _commands(host: TopicHost) -> list[Entry]:
    workspace = host.workspace

    def open_stage(table: TomlTable, hint: str) -> None:
        def offer(scene: Scene) -> None:
            host.open_example(Document(scene))
            host.show_status(hint)

        workspace.tasks.run("Building the example", scene_from(table), offer)

    def measure_sizes() -> None:
        if workspace.scene.tolerance:  # Its own layout would leave the plot a small tab.
            host.arrange("scaling")
        host.reveal(SizesPanel).start()

    stages = [Command(text, "", partial(open_stage, *stage)) for text, stage in ONE_LAYER.items()]
    return [
        Submenu("&One hidden layer", stages),
        Command("How many &neurons do I need?", "", partial(ask_how_many, host), control="constructions"),
        Command("How many la&yers?", "", partial(ask_how_many, host, True), control="constructions"),
        Command(
            "Error against si&ze",
            "Ctrl+Shift+L",
            measure_sizes,
            lambda: can_scale(workspace.scene),
            control="constructions",
        ),
        Command("More &inputs: the curse, and a way round it", "", partial(open_stage, *MORE_INPUTS)),
        None,
        Command(
            "Sizes &layout",
            "",
            lambda: host.arrange("scaling"),
            lambda: bool(workspace.scene.training.scaling),
        ),
    ]


PANELS = CountPanel, AnswersPanel, LayersPanel, SizesPanel, ScalingPanel, DimensionsPanel, CursePanel
TOPIC = WindowTopic("&Approximation", _commands, PANELS, LAYOUTS, _suggest_layout, priority=1)
