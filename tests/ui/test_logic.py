"""The truth table and its docks, driven as in a lecture."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer import api
from explorer.document import logic
from explorer.document.building import lifted_rings
from explorer.document.document import default_document
from explorer.figures.marks import Text
from explorer.figures.themes import LIGHT
from explorer.network import edits
from explorer.network.substitution import substituted
from explorer.topics.registry import draw_view
from explorer.ui.topics.logic import rule
from explorer.ui.topics.logic.answer import AnswerPanel
from explorer.ui.topics.logic.network import LogicPanel
from explorer.ui.topics.logic.table import TablePanel
from explorer.work import finish
from tests.ui.driver import CTRL, LEFT, click, enter, find, press, settle, wait_for


@pytest.fixture
def lecture(window):
    window.resize(1276, 688)
    press(window, Qt.Key.Key_B, CTRL)
    return window


def outputs(window):
    scene = window.workspace.scene
    return "".join(str(int(y)) for y in scene.network(scene.target.points)[:, 0])


def click_cell(window, row, column):
    panel = window.panel(TablePanel)
    index = panel.rows.index(row, column)
    panel.grid.scrollTo(index)
    QTest.mouseClick(panel.grid.viewport(), LEFT, pos=panel.grid.visualRect(index).center())
    settle(window)


def texts(drawing):
    return [mark.text for mark in drawing.marks if isinstance(mark, Text)]


def test_a_mcculloch_pitts_unit_and_its_notations(lecture, tmp_path):
    table = lecture.panel(TablePanel)
    assert lecture.width() == 1276 and table.tally.text() == "2 of 4 rows wrong"
    enter(lecture, "Threshold value", "1")
    assert outputs(lecture) == "0111" and table.tally.text() == "All 4 rows right"
    assert "out, θ = 1" in texts(lecture.docks.panel("network").result.value)
    click(lecture, "Inhibitory b")
    click(lecture, "±1")
    assert outputs(lecture) == "0010" and lecture.workspace.scene.target.points.min() == -1
    assert find(lecture, "Inhibitory b").isChecked() and find(lecture, "Threshold value").text() == "1"
    api.save(lecture.workspace.document, tmp_path / "unit.nnx")
    assert api.load(tmp_path / "unit.nnx").scene.view.thresholds
    click(lecture, "0/1")
    click(lecture, "Write biases")
    assert "out, bias = −1" in texts(lecture.docks.panel("network").result.value)
    click(lecture, "Perceptron")
    enter(lecture, "Weight of b value", "2")
    enter(lecture, "Bias value", "-2")
    assert outputs(lecture) == "0101"


def test_one_unit_gets_weights_or_a_proof(lecture):
    answer, table = lecture.panel(AnswerPanel), lecture.panel(TablePanel)
    click(lecture, "Can one unit do this?")
    click(lecture, "Use these weights")
    assert outputs(lecture) == "0111"
    click_cell(lecture, 3, 2)
    assert lecture.workspace.scene.target.column == "0110"
    assert "Both cannot hold" in answer.reasons.text() and set(table.rows.marked) == {0, 1, 2, 3}
    enter(lecture, "Expression", "a and banana")
    assert "banana" in table.controls.message.text() and lecture.workspace.scene.target.column == "0110"


def test_the_rule_converges_on_or_in_one_undo_step_and_cycles_on_xor(lecture, monkeypatch):
    monkeypatch.setattr(rule, "SLOW", 0)
    monkeypatch.setattr(rule, "FAST", 0)
    controls = lecture.panel(LogicPanel).unit.rule
    click(lecture, "Perceptron")
    click(lecture, "Step")
    assert lecture.panel(TablePanel).rows.chosen == 1 and "did not fire" in controls.news.text()
    press(lecture, Qt.Key.Key_Z, CTRL)
    for expression, word in (("a or b", "Converged"), ("a xor b", "cycle")):
        enter(lecture, "Expression", expression)
        before = lecture.workspace.scene.network
        click(lecture, "Run")
        wait_for(lambda: not controls.running)
        assert word in controls.news.text()
        assert (outputs(lecture) == lecture.workspace.scene.target.column) == (word == "Converged")
        press(lecture, Qt.Key.Key_Z, CTRL)
        assert lecture.workspace.scene.network is before


def test_conditions_are_checked_as_weights_change(lecture):
    panel = lecture.panel(LogicPanel)
    enter(lecture, "Expression", "a xor b")
    click(lecture, "One unit per row")
    assert outputs(lecture) == "0110" and panel.met.text() == "All 4 conditions hold."
    enter(lecture, "w₂ ≥ θ value", "-0.5")
    assert outputs(lecture) == "0010" and "1 of 4" in panel.met.text()
    click(lecture, "±1")
    assert outputs(lecture) == "0010" and "1 of 4" in panel.met.text()


def test_twelve_inputs(lecture):
    enter(lecture, "Expression", "parity(a, b, c, d, e, f, g, h, i, j, k, l)")
    click(lecture, "Fewer units")
    assert "12 hidden units instead of 4,096" in lecture.panel(LogicPanel).count.text()
    click(lecture, "One unit per row")
    click_cell(lecture, 3001, 0)
    scene, layout = lecture.workspace.scene, lecture.docks.panel("network").result.detail
    assert scene.network.groups[1].neurons[3001] in layout.neurons
    click_cell(lecture, 3001, 12)
    assert lecture.panel(TablePanel).tally.text() == "1 of 4,096 rows wrong"
    shown = texts(finish(draw_view("table", lecture.workspace.scene, LIGHT, (600, 400))))
    assert sum("✗" in text for text in shown) == 1 and "· · ·" in shown and len(shown) < 200


def test_tables_towers_and_points_lead_to_each_other(lecture):
    table, gallery = lecture.panel(TablePanel), lecture.docks.panel("parameters").target.gallery
    lecture.docks.reveal("parameters")
    settle(lecture)
    QTest.keyClick(gallery, Qt.Key.Key_Home)
    settle(lecture)
    assert lecture.workspace.scene.model.recipe and not table.isVisible()
    QTest.keyClick(gallery, Qt.Key.Key_End)
    settle(lecture)
    assert logic.table_of(lecture.workspace.scene) and table.isVisible()
    lecture.workspace.open(lifted_rings())
    settle(lecture)
    click(lecture, "Can one unit do this?")
    assert lecture.panel(AnswerPanel).verdict.text().startswith("No") and not table.isVisible()


def test_a_formula_typed_over_a_table_can_be_given_towers(lecture):
    enter(lecture, "Expression", "a and b or c and d")
    lecture.docks.reveal("parameters")
    settle(lecture)
    enter(lecture, "Formula", "sin(3x)")
    click(lecture, "Build towers")
    assert lecture.workspace.scene.model.recipe and len(lecture.workspace.scene.domain) == 1
    for _ in range(2):
        press(lecture, Qt.Key.Key_Z, CTRL)
    assert lecture.panel(TablePanel).tally.isVisible() and lecture.workspace.scene.target.inputs == 4


def test_resizing_keeps_the_function_of_the_inputs_that_stay():
    table = logic.TruthTable("0010")
    wider = logic.resize_table(table, 3)
    assert np.array_equal(wider.values[:, 0], wider.bits[:, 0] & ~wider.bits[:, 1])
    assert logic.resize_table(wider, 2) == table
    assert logic.resize_table(logic.named_preset("majority", 2), 3).column == "00010111"


@pytest.mark.parametrize("gain, shift", [(0.5, 0.5), (2.0, -1.0)])
def test_a_change_of_values_goes_through_lifts(gain, shift):
    random = np.random.default_rng(0)
    network, lifts = edits.add_lifts(edits.add_neurons(edits.EMPTY, 3, "input")[0], [(0, 0), (0, 1), (1, 2)])
    network, output = edits.add_neurons(network, 1, "output", bias=0.3)
    network = edits.connect(network, [0, *lifts], output, random.normal(size=4))
    points = random.normal(size=(20, 3))
    expected = network(points * [gain, gain, 1] + [shift, shift, 0])
    assert np.allclose(substituted(network, 2, gain, shift)(points), expected)


def test_the_table_is_presented(lecture):
    press(lecture, Qt.Key.Key_M, CTRL)
    assert "table" in lecture.workspace.document.steps[0].panels
    press(lecture, Qt.Key.Key_F5)
    stage = lecture.talk.stage
    panel = stage.panels["table"]
    wait_for(lambda: panel.figure.drawing)
    assert panel.figure.isVisible() and "2 of 4 rows wrong" in texts(panel.figure.drawing)
    stage.close()


def test_a_click_is_dropped_if_the_table_goes_before_it_ends(lecture):
    click(lecture, "Perceptron")
    play = find(lecture, "Play Threshold θ")
    QTest.mousePress(play, LEFT)
    lecture.workspace.edit(default_document().scene)
    QTest.mouseRelease(play, LEFT)
    assert not play.playing and lecture.workspace.scene.model == default_document().scene.model
