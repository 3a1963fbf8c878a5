"""The command that asks how many neurons it takes, and the dock that answers."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize

from explorer.constructions.within import Within
from explorer.document.scene import Scene
from explorer.engine.worker import Job
from explorer.errors import InputError
from explorer.figures.plot2d.limits import obstacle_of
from explorer.topics.approximation.within import is_within, spread
from explorer.ui.panels.figure import DrawingPanel
from explorer.ui.shell.commands import Command, Entry
from explorer.ui.widgets.controls import finish_typing
from explorer.ui.widgets.drawing_view import DrawingView
from explorer.ui.workspace import Workspace

if TYPE_CHECKING:
    from explorer.ui.shell.window import MainWindow

FIRST = 0.05, 0.1
"""The first ε, as a share of the target's range, with one input and with two: its towers can be seen."""


class Question:
    def __init__(self, window: "MainWindow", suited: Callable[[Scene], str | None]) -> None:
        self._window, self._suited = window, suited
        self.commands: list[Entry] = [
            Command("How many &neurons do I need?", "", self._ask, control="constructions")
        ]

    def _ask(self) -> None:
        finish_typing()
        workspace = self._window.workspace
        workspace.worker.submit(self._answer, _first_answer(workspace.scene))

    def _answer(self, found: tuple[Scene, Scene | str]) -> None:
        (before, scene), window = found, self._window
        now = window.workspace.scene
        if (before.target, before.domain, before.model) != (now.target, now.domain, now.model):
            return
        if isinstance(scene, str):
            window.banner.show_error(scene)
            return
        window.workspace.edit(scene, self)
        window.docks.arrange(self._suited(scene) or "explore")
        if scene.target != before.target:
            window.show_status(
                "This needs a formula or a sketch, with one or two inputs. Undo brings yours back."
            )
        else:
            window.show_status(
                "Type or slide ε" + ", or drag the edge of the band" * (len(scene.domain) == 1) + "."
            )


def _first_answer(before: Scene) -> Job:
    scene = before
    try:
        if not is_within(scene):
            scene = scene.with_construction(Within())
            assert scene.function
            # No continuous network comes nearer than half a jump.
            jump = found.size if (found := obstacle_of(scene)) else 0
            error = max(FIRST[len(scene.domain) - 1] * spread(scene.function, scene.domain), 0.6 * jump)
            scene = scene.with_recipe(Within(float(f"{error:.{2 if jump else 1}g}")))
        _ = scene.network
    except InputError as refusal:
        yield before, str(refusal)
    else:
        yield before, scene


class _AnswerView(DrawingView):
    def sizeHint(self) -> QSize:
        return QSize(500, 110)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 70)


class CountPanel(DrawingPanel):
    shows = "answer"

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, _AnswerView())
