"""The control of ε."""

from dataclasses import replace

from explorer.arrays import Domain
from explorer.constructions.deep import Deep
from explorer.constructions.parameters import Parameter
from explorer.document.scene import Scene
from explorer.engine.worker import Job
from explorer.errors import InputError
from explorer.targets.domain import number
from explorer.targets.target import Continuum
from explorer.topics.approximation.within import spread
from explorer.ui.widgets.controls import NumberSlider, format_for_box
from explorer.ui.widgets.validated_edit import ValidatedEdit
from explorer.ui.widgets.watch import Watch
from explorer.ui.workspace import Workspace

FINEST = 1e-4, 5e-4
"""The slider's left end as a share of the target's range, with one input and with more."""
FINEST_COMPILED = 1e-9


class Tolerance(NumberSlider):
    """The slider of ε. It spans the target's own scale, and its box takes any positive number."""

    def __init__(self, workspace: Workspace, parameter: Parameter) -> None:
        super().__init__(parameter)
        self._workspace = workspace
        self._edit: ValidatedEdit | None = None
        """The edit of the drag under way."""
        self.moved.connect(self._ask)
        self.released.connect(self._let_go)
        workspace.refused.connect(self._refused)
        Watch(
            workspace,
            self,
            lambda: (workspace.subject, bool(asked_tolerance(workspace.scene)), _finest(workspace.scene)),
            self._measure,
        )

    def show_value(self, value: float, parameter: Parameter | None = None) -> None:
        super().show_value(value)

    def _ask(self, error: float, live: bool) -> None:
        scene = self._workspace.scene
        if not asked_tolerance(scene):
            return
        scene = scene.with_tolerance(error)
        # Playing keeps to errors that work, and must see each edit at once. A question is never refused.
        if (self.play and self.play.playing) or not scene.model.tolerance:
            self._workspace.edit(scene, self, live)
        else:
            edit = (live and self._edit) or ValidatedEdit(self._workspace, lambda: self.held)
            self._edit = edit if live else None
            edit.ask(scene)

    def _let_go(self) -> None:
        self._edit = None
        self._workspace.end_gesture()
        if self.message.text():
            self._place_handle()

    def _refused(self, origin: object, complaint: str) -> None:
        if isinstance(origin, ValidatedEdit):
            stands = self.box.text() == format_for_box(self._value)
            self.message.say(complaint, self.box if complaint and not stands else None)
            if complaint:
                self._place_handle()

    def _measure(self) -> None:
        scene = self._workspace.scene
        if asked_tolerance(scene) and scene.function:
            self.message.say()
            self._workspace.worker.submit(self._scale, _ends(scene.function, scene.domain, _finest(scene)))

    def _scale(self, ends: tuple[float, float]) -> None:
        self.parameter = replace(self.parameter, low=ends[0], high=ends[1], log=True)
        self._place_handle()

    def _parse(self, text: str) -> float:
        if (error := number(text)) <= 0:
            raise InputError("ε must be more than 0.")
        return error


def asked_tolerance(scene: Scene) -> float:
    """The ε that the user has asked for, which the network may not have reached; 0 if there is none."""
    return scene.training.question.tolerance if scene.training.question else scene.tolerance


def _finest(scene: Scene) -> float:
    return FINEST_COMPILED if isinstance(scene.model.recipe, Deep) else FINEST[len(scene.domain) > 1]


def _ends(target: Continuum, domain: Domain, finest: float) -> Job:
    target.check(domain)
    reach = spread(target, domain)
    yield float(f"{finest * reach:.1g}"), float(f"{reach / 2:.1g}")
