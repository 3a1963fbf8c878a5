"""The command that asks how many neurons it takes, and the dock that answers."""

from explorer.constructions.towers import Towers
from explorer.constructions.within import Within, check_followable
from explorer.document.question import Question
from explorer.document.scene import FEW_TOWERS, Scene
from explorer.errors import InputError
from explorer.targets.jumps import obstacle
from explorer.topics.approximation.answers import MOST_INPUTS
from explorer.topics.approximation.within import is_within, spread
from explorer.ui.panels.figure import ViewPanel
from explorer.ui.shell.topic import TopicHost
from explorer.ui.topics.approximation.answers import AnswersPanel
from explorer.ui.widgets.controls import finish_typing
from explorer.work import Work

FIRST = 0.05, 0.1
"""The first ε, as a share of the target's range, with one input and with more: its towers can be seen."""


def ask_how_many(host: TopicHost) -> None:
    """Builds a first answer off the GUI thread, and shows it unless the scene has changed meanwhile."""
    finish_typing()
    before = host.workspace.scene

    def show(scene: Scene) -> None:
        now = host.workspace.scene
        if (before.target, before.domain, before.model) != (now.target, now.domain, now.model):
            return
        host.workspace.edit(scene)
        host.arrange("question")
        host.panel(AnswersPanel).start()
        if scene.target != before.target:
            host.show_status(
                "This needs a formula or a sketch, with up to four inputs. Undo brings yours back."
            )
        elif len(scene.domain) == 1:
            host.show_status("Type or slide ε, or drag the edge of the band.")
        else:
            host.show_status("Type or slide ε.")

    host.workspace.tasks.run("Counting the neurons", _first_answer(before), show, key="count")


def _first_answer(scene: Scene) -> Work[Scene]:
    if scene.training.question:
        return scene
    if not is_within(scene):
        if not (scene.function and len(scene.domain) <= MOST_INPUTS):
            scene = scene.with_construction(Within())
        assert scene.function
        # No continuous network comes nearer than half a jump.
        jump = found.size if (found := obstacle(scene.function, scene.domain)) else 0
        error = max(FIRST[len(scene.domain) > 1] * spread(scene.function, scene.domain), 0.6 * jump)
        scene = scene.with_recipe(Within(float(f"{error:.{2 if jump else 1}g}")))
    yield None
    try:
        _ = scene.network
    except InputError:
        assert scene.function
        check_followable(scene.function, scene.domain, scene.tolerance)
        # Only the towers are refused, so equal ones stand in until another family answers.
        question = Question(scene.tolerance, followed="best")
        return scene.with_recipe(Towers(FEW_TOWERS)).with_training(question=question)
    return scene.with_training(question=Question(scene.tolerance)).with_model(scene.model)


class CountPanel(ViewPanel):
    id, role = "answer", "strip"
