"""Notices when what some work depends on has changed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from PySide6.QtCore import QObject

from explorer.ui.workspace import Workspace


class Watch(QObject):
    """Calls `react` at the workspace's first change, and whenever `state` gives another value than before.

    To guard against a stale result, `react` cancels the job or the task, which drops what is on its way.
    """

    def __init__(
        self, workspace: Workspace, parent: QObject, state: Callable[[], object], react: Callable[[], object]
    ) -> None:
        super().__init__(parent)
        self._state, self._react = state, react
        self._seen, self._editing = object(), False
        workspace.changed.connect(self._check)

    @property
    def outdated(self) -> bool:
        return not self._editing and self._state() != self._seen

    def accept(self) -> None:
        """Takes the present state as seen, without reacting."""
        self._seen = self._state()

    @contextmanager
    def own_edit(self) -> Iterator[None]:
        """Changes that are made inside it cause no reaction."""
        self._editing = True
        try:
            yield
        finally:
            self._editing = False
            self.accept()

    def _check(self) -> None:
        if self.outdated:
            self.accept()
            self._react()
