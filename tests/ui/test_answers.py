"""The families side by side, and ridges, by mouse and keyboard."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from explorer.constructions.ridges import Ridges
from explorer.constructions.within import Within
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.figures.text.tables import ROW
from explorer.targets.formula import Formula
from explorer.topics.approximation import answers
from explorer.topics.approximation.answer_table import table_rows
from explorer.ui.topics.approximation.answers import AnswersPanel
from tests.ui.driver import CTRL, LEFT, click, enter, press, settle, wait_for
from tests.ui.test_exercise import choose
from tests.ui.test_within import ask, wait_for_answers, words


def choose_row(window, family):
    view = window.panel(AnswersPanel).view
    line = list(table_rows(window.workspace.scene)).index(family) + 1.5
    QTest.mouseClick(view, LEFT, pos=view.to_pixels.map(QPointF(100, ROW * line)).toPoint())
    settle(window)


def test_a_click_opens_a_family_which_then_follows_epsilon_and_the_target(window):
    workspace = window.workspace
    ask(window, "sin(6x)")
    assert answers.is_answered(workspace.scene) and isinstance(workspace.scene.model.recipe, Within)
    choose_row(window, "ridges")
    before = workspace.scene.network.hidden_units
    assert f"{before} neurons, in 1 hidden layer | Within ε = 0.1 everywhere" in words(window)

    enter(window, "Error ε value", "0.003")
    wait_for_answers(window)
    assert workspace.scene.model.recipe.steps > before
    assert "Within ε = 0.003 everywhere" in words(window)
    press(window, Qt.Key.Key_Z, CTRL)
    assert workspace.scene.network.hidden_units == before and answers.is_answered(workspace.scene)

    QTest.keyClick(window.panel(AnswersPanel).view, Qt.Key.Key_Up)
    settle(window)
    assert answers.open_answer(workspace.scene).family != "ridges"
    choose_row(window, "fewest")
    enter(window, "Formula", "x y")
    wait_for_answers(window)
    assert answers.open_answer(workspace.scene).family == "fewest" and workspace.scene.network.inputs == 2
    enter(window, "Formula", "x^2")
    wait_for_answers(window)
    assert workspace.scene.network.inputs == 1


def test_an_error_that_towers_cannot_reach_goes_to_the_best_family(window):
    control = ask(window, "1000x")
    enter(window, "Error ε value", "0.0001")
    wait_for_answers(window)
    question = window.workspace.scene.training.question
    assert "5,000,000 towers" in question.answer("towers").note and not control.message.text()
    assert answers.open_answer(window.workspace.scene) == question.answers[0]
    enter(window, "Error ε value", "60")
    wait_for_answers(window)
    choose_row(window, "towers")
    assert "18 neurons, for 9 towers" in words(window)


def test_the_search_can_be_stopped_and_resumed(window, monkeypatch):
    def endless(*_):
        while True:
            yield None

    ask(window, "x^2")
    with monkeypatch.context() as patch:
        patch.setitem(answers._SEARCHES, "fewest", endless)
        window.workspace.edit(window.workspace.scene.with_tolerance(0.01))
        wait_for(lambda: len(window.workspace.scene.training.question.answers) == 5)
        click(window, "Stop or resume the search")
    wait_for_answers(window)
    assert not answers.is_answered(window.workspace.scene)
    click(window, "Stop or resume the search")
    wait_for_answers(window)
    assert answers.is_answered(window.workspace.scene)


def test_ridges_are_added_one_at_a_time(window):
    window.workspace.open(Document(Scene(Formula("x y"), ((-1.0, 1.0),) * 2, Model(Ridges(6, 5)))))
    settle(window)
    enter(window, "Ridges added value", "2")
    assert window.workspace.scene.network.hidden_units == 10
    assert window.docks.panel("ridge").result.value.plots[0].title == "Ridge 2 of 6"
    enter(window, "Ridges added value", "6")
    enter(window, "Directions value", "9")
    assert window.workspace.scene.network.hidden_units == 45


def test_a_kolmogorov_stage_takes_over_from_the_question(window):
    ask(window, "x")
    choose(window, "3  Splines")
    settle(window)
    assert window.docks.panel("staircases").isVisible() and not window.panel(AnswersPanel).isVisible()
