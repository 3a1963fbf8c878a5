"""Cascade-correlation in the window: its panel, its two layouts and its commands."""

from functools import partial

from explorer.document.logic import named_preset
from explorer.document.scene import Scene
from explorer.targets.sets import published_spirals
from explorer.topics.cascade import has_growth
from explorer.topics.cascade.growth import example
from explorer.ui.commands import Command, Entry, Submenu
from explorer.ui.shell.layout import Column
from explorer.ui.shell.topic import TopicHost, WindowTopic
from explorer.ui.topics.cascade.dock import CascadePanel

LAYOUTS = {
    "cascade": (
        Column(0, {"cascade parameters": 0.66, "residual": 0.34}),
        Column(0.46, {"2d": 0.68, "candidates": 0.32}),
        Column(0.54, {"network": 0.68, "units": 0.32}),
    ),
    "race": (Column(0, {"cascade parameters": 1}), Column(1, {"race 2d network": 1})),
}


def _suggest_layout(scene: Scene) -> str:
    return "race" if scene.training.race else "cascade" if has_growth(scene) else ""


def _commands(host: TopicHost) -> list[Entry]:
    def open_parity(bits: int) -> None:
        host.open_example(example(named_preset("parity", bits), "parity"))

    def panel() -> CascadePanel:
        return host.reveal(CascadePanel)

    def has_raced() -> bool:
        return host.workspace.scene.training.race is not None

    return [
        Command("&Two spirals", "", lambda: host.open_example(example(published_spirals(), "spirals"))),
        Submenu("N-bit &parity", [Command(f"{n} bits", "", partial(open_parity, n)) for n in range(2, 11)]),
        None,
        Command("&Grow or pause", "Ctrl+J", lambda: panel().toggle(), control="search"),
        Command("&Step a phase", "", lambda: panel().step(), control="search"),
        Command("&Reset", "", lambda: panel().reset(), control="search"),
        Command("Race &backpropagation", "", lambda: panel().race(), control="search"),
        None,
        Command("Cascade &layout", "", lambda: host.arrange("cascade")),
        Command("R&ace layout", "", lambda: host.arrange("race"), has_raced),
    ]


TOPIC = WindowTopic("&Cascade-correlation", _commands, (CascadePanel,), LAYOUTS, _suggest_layout)
