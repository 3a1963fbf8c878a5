"""A panel of controls that starts long work."""

from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.ui.panels.panel import Panel
from explorer.ui.widgets.controls import Message
from explorer.ui.widgets.rows import scroll_area
from explorer.ui.widgets.watch import Watch
from explorer.ui.workspace import Workspace
from explorer.work import Work

T = TypeVar("T")


class TaskPanel(Panel):
    """Runs one task at a time, and cancels it at another document, target or domain."""

    role = "controls"

    def __init__(self, workspace: Workspace, key: str) -> None:
        self._key, self.message, self.content = key, Message(), QWidget()
        super().__init__(workspace, scroll_area(self.content))
        self._watch = Watch(
            workspace, self, lambda: (workspace.subject, self.depends_on(workspace.scene)), self._outdate
        )

    @property
    def busy(self) -> bool:
        return self.workspace.tasks.busy(self._key)

    def depends_on(self, scene: Scene) -> object:
        """What else in the scene cancels the task when it changes."""
        raise NotImplementedError

    def cancel(self) -> None:
        self.workspace.tasks.cancel(self._key)

    def _run(self, title: str, work: Work[T], then: Callable[[T], object]) -> None:
        self.cancel()
        self._watch.accept()
        self.workspace.tasks.run(title, work, then, key=self._key, failed=self._fail)

    def _run_reporting(
        self, title: str, work: Callable[[Callable[[T], None]], Work[object]], keep: Callable[[T, bool], None]
    ) -> None:
        """Gives `work` a function to report with. `keep` gets each report, and whether it is the first."""
        first = True

        def receive(report: T) -> None:
            nonlocal first
            with self._watch.own_edit():
                keep(report, first)
            first = False

        self.message.say()
        self._run(title, work(partial(self.workspace.tasks.report, receive)), lambda _: None)

    def _fail(self, error: InputError) -> None:
        self.message.say(str(error))

    def _outdate(self) -> None:
        self.cancel()
