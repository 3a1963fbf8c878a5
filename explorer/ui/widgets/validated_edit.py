"""Changes of ε, which may be refused in the middle of a drag."""

from collections.abc import Callable

from explorer.document.scene import Scene
from explorer.engine.worker import Job
from explorer.ui.workspace import Workspace, build_error


class ValidatedEdit:
    """Puts a gesture's scenes into the document, as one undo step, once their networks have been built.

    So a refusal takes nothing back, and the gesture goes on. `Workspace.refused` tells of each verdict, with
    no words if all is well.
    """

    def __init__(self, workspace: Workspace, held: Callable[[], bool] = lambda: False) -> None:
        self._workspace, self._held = workspace, held
        self._subject = workspace.subject

    def ask(self, scene: Scene) -> None:
        self._workspace.worker.submit(self._answered, _validation_job(scene))

    def _answered(self, verdict: tuple[Scene, str]) -> None:
        (asked, complaint), workspace, now = verdict, self._workspace, self._workspace.scene
        if self._subject != workspace.subject:
            return
        if not complaint:
            edited = now.with_tolerance(asked.tolerance)
        elif question := now.training.question:  # Another family may reach the ε that this one cannot.
            edited, complaint = now.with_training(question=question.unanswered(asked.tolerance)), ""
        else:
            edited = now
        if self._held():
            workspace.edit(edited, self, live=True)
        elif edited != now:  # The answer to a drag's last move comes after its release.
            workspace.extend_edit(edited, self, live=False)
        workspace.refused.emit(self, complaint)


def _validation_job(scene: Scene) -> Job:
    yield scene, build_error(scene)
