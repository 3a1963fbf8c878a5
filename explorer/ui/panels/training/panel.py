"""What the docks that train a network and that grow a cascade have in common."""

from collections.abc import Callable
from functools import partial
from typing import Generic

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from explorer.ui.panels.panel import Panel
from explorer.ui.panels.training.player import F, Player
from explorer.ui.widgets.buttons import button
from explorer.ui.widgets.controls import finish_typing
from explorer.ui.widgets.icons import icon
from explorer.ui.widgets.rows import scroll_area
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace
from explorer.work import Work


class PlayerPanel(Panel, Generic[F]):
    """Plays a run. Beside that it makes one comparison at a time, which leaves the network alone."""

    started = Signal()
    compared = Signal()

    def __init__(
        self, title: str, workspace: Workspace, player: Player[F], key: str, verb: str, keys: str
    ) -> None:
        self.player, self._key, self.content = player, key, QWidget()
        super().__init__(title, workspace, scroll_area(self.content))
        self._verb, self._play = verb, button(verb, f"{verb} or pause ({keys})", self.toggle)
        self._look: object = None
        self._compared: object = None
        """The task of the last comparison."""
        player.changed.connect(self._show_play)
        workspace.changed.connect(self._drop_stale)
        WhileShown(workspace, self._play, self._show_play)

    @property
    def comparing(self) -> bool:
        return self.workspace.tasks.busy(self._key)

    def task(self) -> tuple[object, ...]:
        """A comparison is of no use once this has changed."""
        return self.workspace.openings, self.workspace.scene.target, self.workspace.scene.domain

    def toggle(self) -> None:
        if self.player.playing:
            self.player.pause()
        else:
            self._begin(self.player.play)

    def step(self) -> None:
        self._begin(self.player.step)

    def _begin(self, act: Callable[[], None]) -> None:
        finish_typing()
        act()
        self.started.emit()

    def _compare(self, title: str, work: Work[object], field: str) -> None:
        """The result goes into this field of the scene's training."""
        self._compared = self.task()
        self.workspace.tasks.run(
            title,
            work,
            partial(self._take, field),
            key=self._key,
            failed=lambda error: self.player.end(fault=error),
        )

    def _take(self, field: str, result: object) -> None:
        if self._compared == self.task():
            scene = self.workspace.scene
            self.workspace.edit(replace(scene, training=replace(scene.training, **{field: result})), self)
            self.compared.emit()

    def _drop_stale(self) -> None:
        if self.comparing and self._compared != self.task():
            self.workspace.tasks.cancel(self._key)

    def _show_play(self) -> None:
        if self._look != (look := (self.player.playing, self.workspace.theme)):
            self._look = look
            text, picture = ("Pause", "pause") if self.player.playing else (self._verb, "play")
            self._play.setText(text)
            self._play.setAccessibleName(text)
            self._play.setIcon(icon(picture, self.workspace.theme))
