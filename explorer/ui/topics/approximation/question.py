"""The command that asks how many neurons it takes, and the dock that answers."""

from explorer.constructions.deep import Deep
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
from explorer.ui.workspace import build_error
from explorer.work import Work

FIRST = 0.05, 0.1
"""The first ε, as a share of the target's range, with one input and with more: its towers can be seen."""
FIRST_COMPILED = 1e-3


def ask_how_many(host: TopicHost, layers: bool = False) -> None:
    """Builds a first answer off the GUI thread, and shows it unless the scene has changed meanwhile.

    If the question is one of `layers`, that answer is the compiled formula.
    """
    finish_typing()
    before = host.workspace.scene

    def show(scene: Scene) -> None:
        now = host.workspace.scene
        if (before.target, before.domain, before.model) != (now.target, now.domain, now.model):
            return
        host.workspace.edit(scene)
        host.arrange("layers" if layers else "question")
        host.panel(AnswersPanel).start()
        if scene.target != before.target:
            host.show_status("This needs a formula of up to 12 inputs. Undo brings your own target back.")
        elif len(scene.domain) == 1:
            host.show_status("Type or slide ε, or drag the edge of the band.")
        else:
            host.show_status("Type or slide ε.")

    host.workspace.tasks.run("Counting the neurons", _first_answer(before, layers), show, key="count")


def _first_answer(scene: Scene, layers: bool) -> Work[Scene]:
    if (layers or len(scene.domain) > MOST_INPUTS["towers"]) and (compiled := _compiled(scene)):
        scene = compiled
    elif scene.training.question:
        return scene
    if not is_within(scene):
        if not (scene.function and len(scene.domain) <= MOST_INPUTS["towers"]):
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


def _compiled(scene: Scene) -> Scene | None:
    """The scene with its formula compiled, unless that cannot be done."""
    if not (scene.function and Deep().suits(scene.target, len(scene.domain))):
        return None
    error = scene.tolerance or float(f"{FIRST_COMPILED * spread(scene.function, scene.domain):.1g}")
    return None if build_error(compiled := scene.with_recipe(Deep(error))) else compiled


class CountPanel(ViewPanel):
    id, role = "answer", "strip"
