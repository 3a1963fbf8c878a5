"""Towers of three inputs and more, in the window."""

from itertools import product

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from explorer.constructions.dense import dense
from explorer.constructions.towers import Towers
from explorer.constructions.within import Within
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.targets.formula import Formula
from explorer.topics.approximation import answers
from explorer.ui.panels.data.preview import TablePreview
from tests.ui.driver import CTRL, click, dialog, enter, press, settle
from tests.ui.test_data import use
from tests.ui.test_within import ask, wait_for_answers

CUBE = ((0.0, 1.0),) * 3


def test_a_formula_of_three_inputs_lowers_the_count_and_too_many_are_told_their_size(window):
    enter(window, "Towers value", "101")
    enter(window, "Formula", "x y z")
    assert window.workspace.scene.network.hidden_units == 11**3 + 3 * 11
    enter(window, "Towers value", "144")
    count = window.docks.panel("parameters").recipe.controls[Towers, "count"]
    assert "2,985,984 towers" in count.message.text() and count.note.text() == "10³ = 1,000"


def test_the_way_back_to_towers_fits_their_count_to_the_inputs(window):
    enter(window, "Towers value", "121")
    window.workspace.edit(Scene(Formula("x y z"), CUBE, Model(network=dense([3, 2, 1], CUBE))))
    settle(window)
    click(window, "Build towers")
    assert window.workspace.scene.model.towers.count == 11 and window.workspace.scene.network.inputs == 3


def test_the_height_axis_stands_still_while_the_slice_moves(window):
    window.workspace.open(Document(Scene(Formula("x y z"), CUBE, Model(Towers(4)))))
    for z in "0.1", "0.9":
        enter(window, "Hold z at value", z)
        assert window.docks.panel("3d").result.value.z.range == (0, 1)


@pytest.mark.parametrize("names", ["x,y,z,heat", "a,b,c,d"])
def test_a_table_of_three_inputs_gets_towers(window, names):
    rows = (f"{x},{y},{z},{x + y * z:.3f}" for x, y, z in product([0.13, 0.52, 0.71, 0.95], repeat=3))
    window.docks.panel("2d").view.setFocus()
    QGuiApplication.clipboard().setText("\n".join([names, *rows]))
    press(window, Qt.Key.Key_V, CTRL)
    use(window, dialog(window, TablePreview))
    scene = window.workspace.scene
    assert scene.model.towers and scene.names == tuple(names.split(",")[:3])


def test_the_question_goes_on_where_towers_are_too_many(window, monkeypatch):
    def refuse(*_):
        raise InputError("Not tried.")

    monkeypatch.setitem(answers._SEARCHES, "ridges", refuse)
    ask(window, "x + y + z", CUBE)
    assert isinstance(window.workspace.scene.model.recipe, Within)
    enter(window, "Formula", "100(x + y + z)")
    wait_for_answers(window)
    assert "limit is 100,000" in window.workspace.scene.training.question.answer("towers").note
    assert answers.open_answer(window.workspace.scene).bound <= 0.3

    monkeypatch.setitem(answers._SEARCHES, "fewest", refuse)
    ask(window, "sin(10(x + y + z))", CUBE)
    question = window.workspace.scene.training.question
    assert question.followed == "best" and "limit is 100,000" in question.answer("towers").note
