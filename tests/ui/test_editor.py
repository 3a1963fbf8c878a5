from itertools import combinations

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from scipy.special import expit

from explorer.document.arrangement import COLLAPSED_ROWS, row_at
from explorer.figures.diagram.layout import heading_position
from explorer.figures.marks import Text
from explorer.figures.ticks import short
from explorer.network.graph import graph
from explorer.ui.editor.ports import ports
from tests.ui.driver import LEFT, SHIFT, click, drag, enter, find, settle
from tests.ui.editing import Hand


@pytest.fixture
def hand(window):
    return Hand(window).new()


def weights(hand):
    return {(s, t): w for s, t, w in graph(hand.scene.network).links.tolist()}


def places(hand):
    return {int(node.ids[0]): hand.pixel(node.at) for node in hand.canvas.plan.nodes}


def dense(hand, text):
    enter(hand.window, "Dense network", text)
    hand.canvas.setFocus()


def undo_redo_and_reopen(hand, path):
    window, built, steps = hand.window, hand.scene.model, 0
    while window.workspace.history.can_undo:
        QTest.keySequence(hand.canvas, "Ctrl+Z")
        steps += 1
    assert not len(hand.scene.network.neurons)
    for _ in range(steps):
        QTest.keySequence(hand.canvas, "Ctrl+Y")
    assert hand.scene.model == built
    window.files.save_to(path)
    settle(window)
    hand.new()
    window.files.open(path)
    settle(window)
    assert hand.scene.model.parts == built.parts and hand.scene.network is not built.network
    return steps


def test_the_rectangle_is_built_from_an_empty_canvas(hand, tmp_path):
    assert hand.window.docks.panel("equations").isVisible() and hand.canvas.width() > 500
    x, y = hand.drop("Input", (0, 0)), hand.drop("Output", (360, 0))
    up, down = hand.drop("Neuron", (180, -70)), hand.drop("Neuron", (180, 70))
    before = places(hand)
    for neuron, bias, height in ((up, -300, 2), (down, -600, -2)):
        hand.link(x, neuron, 1000)
        hand.link(neuron, y, height)
        hand.set_bias(neuron, bias)
    assert places(hand) == before
    assert undo_redo_and_reopen(hand, tmp_path / "rectangle.nnx") == 14
    network = hand.scene.network
    assert network.parameter_count == 7
    assert network([[0.1], [0.3], [0.45], [0.8]])[:, 0] == pytest.approx([0, 1, 2, 0], abs=1e-9)


def test_the_textbook_tower_is_built_from_single_neurons(hand, tmp_path):
    inputs = [hand.drop("Input", (-40, y)) for y in (-80, 80)]
    steps = [hand.drop("Neuron", (110, y)) for y in (-130, -44, 44, 130)]
    top, out = hand.drop("Neuron", (270, 0)), hand.drop("Output", (400, 0))
    for k, step in enumerate(steps):
        hand.link(inputs[k // 2], step, 100)
        hand.link(step, top, 50 * (-1) ** k)
        hand.set_bias(step, (-30, -70)[k % 2])
    hand.set_bias(top, -75)
    hand.wire(top, out)
    undo_redo_and_reopen(hand, tmp_path / "tower.nnx")
    points = np.vstack([[0.5, 0.5], [0.5, 0.9], np.random.default_rng(0).random((200, 2))])
    ridges = expit(100 * points - 30) - expit(100 * points - 70)
    values = hand.scene.network(points)[:, 0]
    assert values == pytest.approx(expit(50 * ridges.sum(axis=1) - 75), abs=1e-9)
    assert values[:2] == pytest.approx([1, 0], abs=1e-9)


def test_impossible_links_and_numbers_are_refused_with_the_reason(hand):
    dense(hand, "1-1-1-1")
    model = hand.scene.model
    for source, target, reason in ((2, 1, "cycle"), (1, 0, "input"), (1, 2, "already")):
        hand.wire(source, target, release=False)
        assert reason in hand.canvas.note
        QTest.mouseRelease(hand.canvas, LEFT, pos=hand.pixel(hand.node(target).at))
    hand.set(hand.on_wire(0, 1), "1/0")
    assert hand.canvas.box.isVisible() and hand.canvas.note != "Weight"
    QTest.keyClick(hand.canvas.box, Qt.Key.Key_Escape)
    assert hand.scene.model == model and hand.canvas.hasFocus()


def test_a_layer_is_dropped_in_and_a_weight_scrubbed(hand):
    dense(hand, "2-3-1")
    old = weights(hand)
    hand.drop("Layer", (270, 0))
    new = weights(hand)
    assert set(new) - set(old) == {p for k in range(6, 10) for p in ((2, k), (3, k), (4, k), (k, 5))}
    assert {pair: new[pair] for pair in new.keys() & old.keys()} == {p: w for p, w in old.items() if p[1] < 5}
    start = hand.on_wire(0, 2)
    drag(hand.canvas, start, start + QPoint(40, 0))
    assert [pair for pair, w in weights(hand).items() if w > new[pair]] == [(0, 2)]
    hand.keys("Ctrl+Z")
    assert weights(hand) == new
    hand.keys("Del")
    assert set(new) - set(weights(hand)) == {(0, 2)}


def test_whole_layers_are_wired_at_once(hand):
    hand.drop("Input", (0, 0))
    hand.drop("Layer", (180, 0))
    hand.drop("Output", (360, 0))
    layer = hand.canvas.plan.parts[1]
    hand.drag(hand.node(0).exit, heading_position(layer))
    port = next(port for port in ports(hand.canvas.plan) if port.owner == layer and port.leaving)
    hand.drag(port.at, hand.node(5).at)
    assert hand.scene.network.parameter_count == 13
    hand.drop("Neuron", hand.node(2).at)
    assert hand.scene.network.parameter_count == 16 and len(hand.canvas.plan.parts) == 3


def test_a_block_wires_itself_and_is_copied_and_opened(hand):
    QTest.keyClick(find(hand.window, "Add Input"), Qt.Key.Key_Return)
    for item in ("Output", "1-D tower"):
        click(hand.window, f"Add {item}")
    points = [[0.1], [0.5], [0.9]]
    assert len(hand.canvas.plan.nodes) == 3
    assert hand.scene.network(points)[:, 0] == pytest.approx([0, 1, 0], abs=1e-6)
    hand.keys("Ctrl+X", "Ctrl+V", "Ctrl+D", "Return")
    assert len(hand.canvas.plan.nodes) == 5
    assert hand.scene.network(points)[:, 0] == pytest.approx([0, 2, 0], abs=1e-6)


def test_a_network_is_built_with_keys_alone(hand):
    hand.keys("Alt+1", "Alt+3", "Alt+2", "L", "Del", "Left", "W", "Right", "Return", "L", "]", "]")
    assert weights(hand) == {(0, 2): 1.2, (2, 1): 1}
    hand.keys("Right", "Return")
    hand.type("-pi")
    assert hand.scene.network([[2.0]])[0, 0] == pytest.approx(expit(2.4 - np.pi))


def test_selecting_and_moving_keep_a_recipe_and_an_edit_drops_it(window):
    hand = Hand(window)
    hand.keys("Ctrl+2")
    recipe, steps = hand.scene.model.recipe, hand.canvas.plan.parts[1]
    hand.click(hand.pixel(heading_position(steps)))
    assert len(hand.scene.selected) == 34
    hand.click(hand.pixel(hand.node(0).at), SHIFT)
    assert len(hand.scene.selected) == 35
    hand.drag((-90, -90), (30, 90))
    assert list(hand.scene.selected) == [0, 1]
    hand.drag(hand.node(0).at, (-60, hand.node(0).at[1]))
    assert hand.node(1).at[0] == pytest.approx(-60, abs=2) and hand.scene.model.recipe == recipe
    hand.click(hand.pixel(row_at(hand.canvas.plan.parts[2], COLLAPSED_ROWS)))
    hand.type(200)
    assert hand.node(36 + 199).ids.tolist() == [36 + 199]
    hand.keys("Down", "Del")
    assert not hand.scene.model.recipe and 36 + 200 not in hand.scene.network.neurons
    hand.keys("Ctrl+Z")
    assert hand.scene.model.recipe == recipe


def test_the_context_menu_sets_an_activation_and_the_probe_shows_values(hand):
    dense(hand, "2-2-1")
    at = hand.pixel(hand.node(2).at)
    QTest.mouseClick(hand.canvas, Qt.MouseButton.RightButton, pos=at)
    QApplication.sendEvent(hand.canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    for text in ("Acti&vation", "tanh"):
        menu = QApplication.activePopupWidget()
        action = next(each for each in menu.actions() if each.text() == text)
        menu.setActiveAction(action)
        QTest.keyClick(menu, Qt.Key.Key_Return)
    flat, w = graph(hand.scene.network), weights(hand)
    assert [flat.activation(k).name for k in (2, 3)] == ["tanh", "sigmoid"]
    hand.window.workspace.set_view(probe=(0.25, 0.5))
    settle(hand.window)
    value = np.tanh(0.25 * w[0, 2] + 0.5 * w[1, 2] + flat.neurons["bias"][2])
    assert short(value) in [mark.text for mark in hand.canvas.drawing.marks if isinstance(mark, Text)]


@pytest.mark.parametrize("width", [250, 330, 560])
def test_the_whole_palette_fits_a_narrow_panel(hand, window, width):
    panel = window.docks.panel("network")
    panel.setFixedWidth(width)
    settle(window)
    boxes = [part.geometry() for part in panel.tools.children() if part.isWidgetType()]
    assert panel.tools.width() == width and len(boxes) == 10
    assert all(panel.tools.rect().contains(box) for box in boxes)
    assert not any(one.intersects(other) for one, other in combinations(boxes, 2))
