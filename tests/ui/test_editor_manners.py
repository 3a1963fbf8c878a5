"""The editor does what someone who knows other diagram tools expects."""

import re
from itertools import combinations

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer.figures.marks import Text
from explorer.figures.text.metrics import bounds
from explorer.figures.themes import DARK
from explorer.figures.ticks import short
from explorer.targets.sets import rings
from tests.ui.driver import CTRL, LEFT, click, enter, find, pixels, press, settle, share_of
from tests.ui.test_editor import dense, hand, weights  # noqa: F401

# ruff: noqa: F811


def right_click(widget, at):
    """Gives the texts of the menu that opens."""
    QTest.mouseClick(widget, Qt.MouseButton.RightButton, pos=at)
    QApplication.sendEvent(
        widget, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, widget.mapToGlobal(at))
    )
    return [
        re.split(r"\t|  \(", action.text().replace("&", ""))[0]
        for action in QApplication.activePopupWidget().actions()
    ]


def choose(window, *texts):
    for text in texts:
        menu = QApplication.activePopupWidget()
        menu.setActiveAction(next(each for each in menu.actions() if each.text().replace("&", "") == text))
        QTest.keyClick(menu, Qt.Key.Key_Return)
    settle(window)


def type_keys(window, text):
    for letter in text:
        QTest.keyClick(QApplication.focusWidget(), letter)
    press(window, Qt.Key.Key_Return)


def activations(hand):
    return [group.activation.name for group in hand.scene.network.groups[1:]]


def test_typing_sets_the_selected_weight_or_bias(hand):
    dense(hand, "2-2-1")
    before, neurons = weights(hand), list(hand.scene.network.neurons)
    type_keys(hand.window, "1")
    assert "Select a link" in hand.canvas.note
    hand.click(hand.on_wire(0, 2))
    type_keys(hand.window, "-1")
    assert weights(hand) == before | {(0, 2): -1} and list(hand.scene.network.neurons) == neurons
    hand.keys("Ctrl+Z")
    assert weights(hand) == before
    hand.click(hand.pixel(hand.node(3).at))
    type_keys(hand.window, "1/3")
    assert hand.node(3).bias == 1 / 3 and find(hand.window, "Bias of h₂ value").text() == "1/3"


def test_the_box_shows_the_shape_and_another_keeps_the_activation(hand):
    dense(hand, "2-3-1")
    texts = right_click(hand.canvas, QPoint(5, 5))
    choose(hand.window, "Hidden activation", "ReLU")
    box = find(hand.window, "Dense network")
    assert "Paste" in texts and box.text() == "2-3-1"
    QTest.mouseClick(box, LEFT)
    settle(hand.window)
    type_keys(hand.window, "2-4-4-1")
    assert activations(hand) == ["relu", "relu", "identity"] and box.text() == "2-4-4-1"
    hand.keys("Ctrl+Z")
    assert box.text() == "2-3-1"


@pytest.mark.parametrize(
    ("items", "shape", "links"),
    [
        ("Input, Layer, Output, Layer, Neuron, Input, Output", "2-4-5-2", 8 + 20 + 10),
        ("Output, Neuron, Neuron, Input", "1-2-1", 4),
        ("Layer, Layer, Input, Output", "1-4-4-1", 4 + 16 + 4),
        ("2-D tower, Output, Input, Input, Neuron, Layer", "2-5-1-4-1", 8 + 2 + 8 + 4),
    ],
)
def test_a_click_wires_in_what_it_adds(hand, items, shape, links):
    for item in items.split(", "):
        click(hand.window, f"Add {item}")
    assert (find(hand.window, "Dense network").text(), len(weights(hand))) == (shape, links)
    plan = hand.canvas.plan
    assert all(wire.start.at[0] < wire.end.at[0] for wire in plan.wires)
    assert all(hand.canvas.rect().contains(hand.pixel(node.at)) for node in plan.nodes)


def test_a_neuron_dropped_on_another_is_wired_or_kept_apart(hand):
    one, other = hand.drop("Neuron", (100, 0)), hand.drop("Neuron", (280, 0))
    hand.drag(hand.node(one).at, hand.node(other).at)
    assert weights(hand) == {(one, other): 1} and hand.node(one).at[0] == pytest.approx(100, abs=2)
    hand.drag(hand.node(one).at, hand.node(other).at)
    assert hand.node(one).at[0] == pytest.approx(100, abs=2) and "taken" in hand.canvas.note


def test_the_empty_canvas_and_the_plots_have_their_own_menus(hand):
    dense(hand, "2-2-1")
    hand.click(hand.pixel(hand.node(2).at))
    texts = right_click(hand.canvas, QPoint(5, 5))
    assert "Delete" not in texts and "Fit the network" in texts and not len(hand.scene.selected)
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Escape)
    plot = hand.window.docks.panel("2d").view.viewport()
    assert "Save picture" in right_click(plot, plot.rect().center())
    choose(hand.window, "Probe")
    assert hand.scene.view.probe
    space = hand.window.docks.panel("3d").view
    assert "Reset the camera" in right_click(space, space.rect().center())
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Escape)


def test_a_floated_panel_and_a_menu_suit_the_dark_theme(hand):
    dense(hand, "2-3-3-1")
    hand.click(hand.on_wire(0, 2))
    type_keys(hand.window, "2")
    press(hand.window, Qt.Key.Key_T, CTRL)
    try:
        click(hand.window, "Float or dock: Network")
        tools, dock = hand.window.docks.panel("network").tools, hand.window.docks["network"]
        picture = dock.grab().toImage().copy(tools.geometry().translated(tools.mapTo(dock, QPoint())))
        assert dock.isFloating() and share_of(picture, DARK.panel) > 0.7
        assert all(hand.canvas.rect().contains(hand.pixel((x, 0))) for x in (-30, 570))
        right_click(hand.canvas, QPoint(5, 5))
        menu = QApplication.activePopupWidget()
        assert pixels(menu.grab().toImage())[:, 0].min() > 100
        QTest.keyClick(menu, Qt.Key.Key_Escape)
    finally:
        hand.window.activateWindow()
        QTest.keySequence(hand.window, "Ctrl+T")


def test_crowded_weight_labels_give_way_until_their_neuron_is_selected(hand):
    def texts():
        marks = [mark for mark in hand.canvas.drawing.marks if isinstance(mark, Text)]
        for a, b in combinations(
            (bounds(mark) for mark in marks if mark.size == 11 or "b =" in mark.text), 2
        ):
            assert a.right <= b.left or b.right <= a.left or a.bottom <= b.top + 2 or b.bottom <= a.top + 2
        return {mark.text for mark in marks}

    dense(hand, "2-4-1")
    assert set(map(short, weights(hand).values())) <= texts()
    dense(hand, "2-5-1")
    shown = texts()
    assert {pair for pair, w in weights(hand).items() if short(w) in shown} == {(k, 7) for k in range(2, 7)}
    hand.click(hand.pixel(hand.node(4).at))
    assert texts() - shown == {short(weights(hand)[k, 4]) for k in (0, 1)}


def test_text_that_is_too_small_gives_way_to_larger_headings(hand):
    def painted():
        marks = hand.canvas.marks_to_paint(hand.canvas.drawing)
        return {mark.text: mark.size * hand.canvas.zoom for mark in marks if isinstance(mark, Text)}

    dense(hand, "2-4-1")
    assert "sigmoid" in painted()
    while hand.canvas.zoom > 0.5:
        hand.keys("Ctrl+-")
    assert "sigmoid" not in painted() and painted()["4 units"] == pytest.approx(10)
    assert min(painted().values()) >= 6


def test_many_wrong_points_are_not_buried_in_red(hand):
    data, theme = rings(), hand.window.workspace.theme
    dense(hand, "2-1")
    hand.window.workspace.edit(hand.scene.with_target(data, data.domain))
    settle(hand.window)
    picture = hand.window.docks.panel("2d").picture()
    assert hand.window.workspace.error_search.score.wrong.sum() > 50
    assert share_of(picture, theme.alert) < 0.02 * share_of(picture, theme.positive)


def test_an_error_that_is_only_rounding_reads_as_zero(hand):
    dense(hand, "1-1")
    enter(hand.window, "Formula", "0.1x + 0.2x + 1")
    enter(hand.window, "Bias of out value", "1")
    enter(hand.window, "x → out value", "0.3")
    panel = hand.window.docks.panel("error")
    assert 0 < panel.result.detail.worst < 1e-15 and find(hand.window, "Worst error").text() == "≈ 0"
    enter(hand.window, "x → out value", "0.300000001")
    assert find(hand.window, "Worst error").text() == "1×10⁻⁹"


def test_a_shape_too_long_for_its_box_ends_in_an_ellipsis_until_it_is_clicked(hand):
    shape = "2-3-3-3-3-3-3-3-3-3-3-3-1"
    dense(hand, shape)
    box = find(hand.window, "Dense network")
    assert box.text().endswith("…") and shape.startswith(box.text()[:-1])
    QTest.mouseClick(box, LEFT)
    settle(hand.window)
    assert box.selectedText() == shape
