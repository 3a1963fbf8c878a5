"""A compiled formula in the window, by mouse and keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest

import explorer
from explorer.constructions.deep import Deep
from explorer.document import tuning
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.figures.marks import Image, Points
from explorer.targets.formula import Formula
from explorer.topics.approximation.answers import open_answer
from tests.ui.driver import CTRL, LEFT, enter, on_plot, press, settle
from tests.ui.editing import Hand
from tests.ui.test_within import wait_for_answers, words

SQUARE = ((-1.0, 1.0),) * 2


@pytest.fixture
def hand(window):
    window.workspace.open(Document(Scene(Formula("max(x y, x^2)"), SQUARE, Model(Deep(1e-3)))))
    settle(window)
    return Hand(window)


def blocks(hand):
    return {node.part.subcircuit.label: node for node in hand.canvas.plan.nodes if node.part.subcircuit}


def test_a_block_is_plotted_when_selected_and_opens_into_its_neurons(window, hand):
    assert set(blocks(hand)) == {"×", "x²", "max"}
    window.docks.reveal("2d")
    product = blocks(hand)["×"]
    hand.click(hand.pixel(product.at))
    plot = window.docks.panel("2d").result.value.plots[-1]
    values = next(mark for mark in plot.marks if isinstance(mark, Image)).source[0]
    middles = (np.arange(len(values)) + 0.5) / len(values) * 2 - 1
    assert values == pytest.approx(np.outer(middles, middles), abs=1e-3)

    QTest.mouseDClick(hand.canvas, LEFT, pos=hand.pixel(product.at))
    settle(window)
    assert set(blocks(hand)) == {"x²", "max"} and hand.scene.model.recipe == Deep(1e-3)
    assert {len(hand.node(neuron).ids) for neuron in product.ids} == {1}
    press(window, Qt.Key.Key_Z, CTRL)
    assert len(blocks(hand)) == 3


def test_blocks_follow_epsilon_and_last_until_a_weight_is_edited(window, hand, tmp_path):
    before = len(blocks(hand)["×"].ids)
    enter(window, "Error ε value", "1e-7")
    assert len(blocks(hand)["×"].ids) > before and "Within ε = 1×10⁻⁷ everywhere" in words(window)
    hand.drag(blocks(hand)["max"].at, np.add(blocks(hand)["max"].at, (0, 70)))
    moved = blocks(hand)["max"].at
    explorer.save(window.workspace.document, tmp_path / "moved.nnx")
    window.workspace.open(explorer.load(tmp_path / "moved.nnx"))
    settle(window)
    assert blocks(hand)["max"].at == moved and hand.scene.model.parts
    window.workspace.edit(tuning.with_biases(hand.scene, hand.scene.network.with_role("output"), 1.0))
    settle(window)
    assert not blocks(hand)


def test_how_many_layers_pins_the_answer_and_a_dot_opens_a_network(window):
    window.workspace.open(Document(Scene(Formula("x^2"), ((0.0, 1.0),), Model(Deep(0.002)))))
    next(each for each in window.findChildren(QAction) if each.text() == "How many la&yers?").trigger()
    wait_for_answers(window)
    question = window.workspace.scene.training.question
    # A line misses x² on a width w by w²/8 at best, so it takes 8 pieces.
    assert (question.answer("bound").neurons, question.answer("relu").neurons) == (7, 8)
    assert open_answer(window.workspace.scene).family == "deep"
    view, row = window.docks.panel("layers").view, question.answers.index(question.answer("towers"))
    marks = view.figure.plots[0].marks
    dot = next(m for m in marks if isinstance(m, Points) and m.inputs is not None and m.inputs[0, 0] == row)
    QTest.mouseClick(view.viewport(), LEFT, pos=on_plot(window, *dot.points[0], panel="layers"))
    settle(window)
    assert open_answer(window.workspace.scene).family == "towers"
