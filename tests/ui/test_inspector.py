import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider
from scipy import sparse

from explorer.constructions.blocks import Block
from explorer.document.document import Document
from explorer.document.id_runs import runs
from explorer.document.model import Model, Part
from explorer.document.scene import Scene
from explorer.network import edits
from explorer.network.activations import Activation
from explorer.network.curves import ActivationCurve
from explorer.network.graph import graph
from explorer.network.network import Network
from explorer.targets.domain import number
from explorer.targets.formula import Formula
from tests.ui.driver import CTRL, LEFT, click, drag, enter, find, pixels, press, settle, wait_for

RECTANGLE = [([[1000, 1000]], [-400, -600], "sigmoid"), ([[1], [-1]], [0], "identity")]


def show(window, network, parts=(), **view):
    scene = Scene(Formula("x"), ((0.0, 1.0),) * network.inputs, Model(None, network, parts))
    window.workspace.open(Document(scene))
    window.workspace.set_view(**view)
    settle(window)


def shown(window):
    sliders = [each for each in window.docks.panel("parameters").inspector.sliders if each.isVisible()]
    return {each.title.text(): number(each.box.text()) if each.box.text() else None for each in sliders}


def test_all_seven_numbers_are_in_sight_and_give_the_output(window):
    window.resize(1280, 720)
    show(window, Network.from_layers(RECTANGLE))
    enter(window, "h₂ → out value", "-1/3")
    enter(window, "Bias of out value", "1e-5/7")
    boxes = [each.box for each in window.docks.panel("parameters").inspector.sliders[:7]]
    assert [box.text() for box in boxes[5:]] == ["−1/3", "1.42857e−06"]
    whole = [number(box.toolTip().removeprefix("Exactly ") or box.text()) for box in boxes]
    w1, b1, w2, b2, v1, v2, c = whole
    expected = v1 / (1 + np.exp(-w1 * 0.601 - b1)) + v2 / (1 + np.exp(-w2 * 0.601 - b2)) + c
    assert (v2, c) == (-1 / 3, 1e-5 / 7)
    assert window.workspace.scene.network([[0.601]])[0, 0] == pytest.approx(expected, abs=1e-13)
    for each in window.docks.panel("parameters").inspector.sliders[:7]:
        assert each.visibleRegion().boundingRect() == each.rect()
        assert each.box.fontMetrics().horizontalAdvance(each.box.text()) < each.box.width() - 14


def test_a_range_stands_still_in_a_drag_which_is_one_undo_step(window):
    show(window, Network.from_layers(RECTANGLE))
    before, slider = window.workspace.scene, find(window, "x → h₁", QSlider)
    end = QPoint(slider.width() - 1, 10)
    drag(slider, QPoint(20, 10), end, release=False)
    wait_for(lambda: window.workspace.worker.idle)
    assert shown(window)["x → h₁"] == 2000 and slider.value() == slider.maximum()
    QTest.mouseRelease(slider, LEFT, pos=end)
    settle(window)
    assert find(window, "x → h₁", QSlider) is slider and slider.value() < slider.maximum()
    assert graph(window.workspace.scene.network).links["weight"].tolist() == [2000, 1000, 1, -1]
    press(window, Qt.Key.Key_Z, CTRL)
    assert window.workspace.scene == before and shown(window)["x → h₁"] == 1000

    for text in ("nan", "inf", "1e999", "0/0"):
        enter(window, "x → h₁ value", text)
        assert window.docks.panel("parameters").inspector.sliders[0].message.isVisible()
        assert window.workspace.scene == before
    for value in (-1e30, 5e-324, 0):
        enter(window, "x → h₁ value", str(value))
        assert graph(window.workspace.scene.network).links["weight"][0] == value


def test_related_sliders_share_a_marked_scale_and_rest_on_round_values(window):
    show(window, Network.from_layers([([[1, 3, 30]], [0, 0, 0], "sigmoid")]))
    one, three, thirty = (find(window, f"x → out{k}", QSlider) for k in "₁₂₃")
    assert [each.value() for each in (one, three, thirty)] == [510, 530, 800]
    assert [text for _, text in one.marks if text] == ["−40", "−20", "0", "20", "40"]
    middle, seen = one.width() // 2, []
    QTest.mousePress(one, LEFT, pos=QPoint(middle - 30, 24))
    for x in range(middle - 29, middle + 30):
        QTest.mouseMove(one, QPoint(x, 24))
        seen.append(shown(window)["x → out₁"])
    QTest.mouseRelease(one, LEFT, pos=QPoint(x, 24))
    settle(window)
    assert set(seen) == set(range(int(seen[0]), int(seen[-1]) + 1)) and seen.count(0) >= 5
    assert thirty.value() == 800
    enter(window, "x → out₁ value", "100")
    assert [each.value() for each in (one, thirty)] == [750, 575]
    QTest.keyClick(three, Qt.Key.Key_Right)
    assert shown(window)["x → out₂"] == 5
    for _ in range(2):
        press(window, Qt.Key.Key_Z, CTRL)
    assert thirty.value() == 800


def test_one_control_sets_the_hidden_layers_and_spares_the_output(window):
    layers = [([[1, 2]], [-3, -3], "sigmoid"), ([[1], [1]], [0], "tanh"), ([[-1]], [0], "identity")]
    show(window, Network.from_layers(layers))
    inspector = window.docks.panel("parameters").inspector

    def kinds():
        return [group.activation.name for group in window.workspace.scene.network.groups[1:]]

    QTest.keyClicks(find(window, "Activation"), "r")
    settle(window)
    assert kinds() == ["relu", "relu", "identity"]
    assert inspector.hint.isVisible() and "The network is dead" in inspector.hint.text()
    enter(window, "Bias of h₁ value", "0")
    assert not inspector.hint.isVisible()
    canvas = window.docks.panel("network").view
    canvas.setFocus()
    press(window, Qt.Key.Key_A, CTRL)
    assert find(window, "Activation").currentText() == "ReLU"
    find(window, "Activation").setFocus()
    press(window, Qt.Key.Key_Down)
    settle(window)
    assert kinds() == ["leaky_relu", "leaky_relu", "identity"]


def test_a_neuron_has_a_step_position_and_an_activation(window):
    show(window, Network.from_layers(RECTANGLE), selected=runs([1]))
    assert list(shown(window).values()) == [0.4, 1000, 1000, -400, 1]
    enter(window, "Step position value", "0.1")
    enter(window, "Step steepness value", "7")
    assert list(shown(window).values()) == [0.1, 7, 7, -0.7, 1]
    enter(window, "x → h₁ value", "0")
    assert not find(window, "Step position").isEnabled()
    QTest.keyClicks(find(window, "Activation"), "le")
    settle(window)
    enter(window, "Leaky slope value", "0.5")
    assert window.workspace.scene.network([[0.0]])[0, 0] == pytest.approx(-0.35)
    window.workspace.set_view(selected=(), selected_links=((2, 3),))
    settle(window)
    assert shown(window) == {"h₂ → out": -1}


def test_a_block_is_tuned_and_opened(window):
    block = Block("tower", (0.5,), (0.2,))
    network, ids = block.add_to(Network.from_layers([([[0]], [0], "identity")]))
    network = edits.connect(edits.connect(network, 0, *block.entries(ids, 0)), ids, 1, [1, -1])
    show(window, network, (Part(runs(ids), (0, 0), block),), selected=runs(ids))
    for name, text in (("Position", "0.25"), ("Height", "3"), ("Steepness", "1000"), ("Width", "-1")):
        enter(window, f"{name} value", text)
    assert "above zero" in window.docks.panel("parameters").inspector.sliders[1].message.text()
    assert window.workspace.scene.network([[0.25], [0.35], [0.5]]).ravel() == pytest.approx([3, 1.5, 0])
    click(window, "Open block")
    assert shown(window)["Bias of h₂"] == -350


def test_a_huge_sparse_layer_is_edited_in_a_table(window):
    weights = sparse.csc_array((np.tile([2.0, -2.0], 20_000), (np.arange(40_000), np.arange(40_000) // 4)))
    layers = [(np.ones((1, 40_000)), np.zeros(40_000), "step"), (weights, np.zeros(10_000), "identity")]
    for id in set(window.docks.all) - {"parameters"}:
        window.docks[id].close()
    show(window, Network.from_layers(layers))
    click(window, "Weight table")
    table = window.docks.panel("parameters").inspector.table
    wait_for(table.isActiveWindow)
    QTest.keyClick(find(window, "Weights shown"), Qt.Key.Key_Down)
    settle(window)
    model, view = table.model, table.view
    assert (model.rowCount(), model.columnCount()) == (40_001, 10_000)
    assert [model.index(row, 1).data() for row in (0, 4, 5, 6)] == ["0", None, "2", "−2"]
    picture = pixels(view.viewport().grab().toImage())
    plus, minus = (view.visualRect(model.index(row, 1)).center() for row in (5, 6))
    assert (picture[plus.y(), plus.x()].argmax(), picture[minus.y(), minus.x()].argmax()) == (0, 2)

    def weight():
        return graph(window.workspace.scene.network).links["weight"][40_005]

    QTest.mouseClick(view.viewport(), LEFT, pos=minus)
    QTest.keyClicks(view, "7")
    press(window, Qt.Key.Key_Return)
    assert weight() == 7 and table.slider.title.text() == "h₆ → out₂"
    drag(table.slider.slider, QPoint(100, 10), QPoint(0, 10))
    settle(window)
    assert model.index(6, 1).data() == str(int(weight())).replace("-", "−") and weight() < 0
    press(window, Qt.Key.Key_Z, CTRL)
    assert weight() == 7
    view.setFocus()
    QTest.keyClicks(view, "n")
    QTest.keyClicks(QApplication.focusWidget(), "an")
    press(window, Qt.Key.Key_Return)
    assert weight() == 7 and "not a number" in table.slider.message.text()


def test_an_edited_tower_drops_the_recipe_and_there_is_a_way_back(window):
    recipe = window.workspace.scene.model.recipe
    window.workspace.set_view(selected=runs([50]))
    settle(window)
    enter(window, "Bias of h₄₉ value", "3")
    edited = window.workspace.scene.model
    assert not edited.recipe
    window.docks.panel("parameters").body.ensureWidgetVisible(find(window, "Build towers"))
    click(window, "Build towers")
    assert window.workspace.scene.model.recipe == recipe
    press(window, Qt.Key.Key_Z, CTRL)
    assert window.workspace.scene.model == edited


def test_the_equations_follow_edits_and_are_copied(window):
    window.docks.reveal("equations")
    show(window, Network.from_layers(RECTANGLE))
    before = pixels(window.docks.panel("equations").picture())
    enter(window, "Bias of h₁ value", "-123.5")
    assert (pixels(window.docks.panel("equations").picture()) != before).any()
    click(window, "Copy as LaTeX: Equations")
    assert r"h_{1} &= \sigma(1000\,x - 123.5)" in QGuiApplication.clipboard().text()
    QTest.keyClicks(find(window, "Form of the equations"), "s")
    settle(window)
    click(window, "Copy as LaTeX: Equations")
    assert r"h_{1} &= \sigma(w_{x,h_{1}}\,x + b_{h_{1}})" in QGuiApplication.clipboard().text()


def test_a_huge_bias_is_plotted(window):
    show(window, Network.from_layers(RECTANGLE), selected=runs([1]))
    enter(window, "Bias of h₁ value", "-1e200")
    assert window.docks.panel("2d").result.request.scene.network is window.workspace.scene.network


def test_a_curve_is_named_but_not_offered(window):
    table = Activation.of(ActivationCurve([0, 1, 2], [0, 1, 0]))
    show(window, Network.from_layers([([[2]], [0], table), ([[1]], [0], "identity")]), selected=runs([1]))
    box = find(window, "Activation")
    assert (box.currentIndex(), box.placeholderText(), box.findText("Tabulated")) == (-1, "Tabulated", -1)
    assert "3 knots, from 0 to 2" in window.docks.panel("parameters").inspector.hint.text()
    enter(window, "x → h₁ value", "3")
    assert window.workspace.scene.network([[0.5]])[0, 0] == 0.5


def test_only_outputs_are_offered_a_softmax(window):
    network = Network.from_layers([([[1, -1]], [0, 0], "elu"), ([[1, 2], [3, -1]], [0, 0], "identity")])
    show(window, network, selected=runs([1]))
    box = find(window, "Activation")
    assert box.currentText() == "ELU" and box.findText("Softmax") < 0 and shown(window)["ELU alpha"] == 1
    window.workspace.set_view(selected=runs([3]))
    settle(window)
    QTest.keyClicks(box, "log")
    settle(window)
    assert np.exp(window.workspace.scene.network([[0.3]])).sum() == pytest.approx(1)
