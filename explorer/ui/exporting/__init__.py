"""Exporting from the window."""

from typing import TYPE_CHECKING

from explorer.ui.menus import Command

if TYPE_CHECKING:
    from explorer.ui.window import Window


class Exporter:
    def __init__(self, window: "Window") -> None:
        self.commands: list[Command] = []
