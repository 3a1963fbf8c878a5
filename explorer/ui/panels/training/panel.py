"""What the panels that train a network and that grow a cascade have in common."""

from collections.abc import Callable
from typing import Generic

from explorer.engine.runs import F
from explorer.errors import InputError
from explorer.ui.panels.task_panel import TaskPanel
from explorer.ui.panels.training.run_player import RunPlayer
from explorer.ui.widgets.buttons import button
from explorer.ui.widgets.controls import finish_typing
from explorer.ui.widgets.icons import icon
from explorer.ui.widgets.while_shown import WhileShown
from explorer.ui.workspace import Workspace
from explorer.work import Work


class PlayerPanel(TaskPanel, Generic[F]):
    """Plays a run. Its task is a comparison, which leaves the network alone."""

    def __init__(self, workspace: Workspace, player: RunPlayer[F], key: str, verb: str, keys: str) -> None:
        super().__init__(workspace, key)
        self.player = player
        self._verb, self._play = verb, button(verb, f"{verb} or pause ({keys})", self.toggle)
        self._look: object = None
        player.changed.connect(self._show_play)
        WhileShown(workspace, self._play, self._show_play)

    def toggle(self) -> None:
        self._begin(self.player.toggle)

    def step(self) -> None:
        self._begin(self.player.step)

    def _begin(self, act: Callable[[], None]) -> None:
        finish_typing()
        act()

    def _compare(self, title: str, work: Work[object], field: str) -> None:
        """Runs the work, and puts its result into this field of the scene's training."""

        def keep(result: object) -> None:
            self.workspace.edit(self.workspace.scene.with_training(**{field: result}), self)
            self.workspace.panel_wanted.emit(self._key)  # The key names the view of the result.

        self._run(title, work, keep)

    def _fail(self, error: InputError) -> None:
        self.player.end(fault=error)

    def _show_play(self) -> None:
        if self._look != (look := (self.player.running, self.workspace.theme)):
            self._look = look
            text, picture = ("Pause", "pause") if self.player.running else (self._verb, "play")
            self._play.setText(text)
            self._play.setAccessibleName(text)
            self._play.setIcon(icon(picture, self.workspace.theme))
