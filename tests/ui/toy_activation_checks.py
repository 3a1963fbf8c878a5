"""What the activation of toy_activation.py can do. test_new_activation.py runs these with that plugin."""

import numpy as np
import onnx
import onnxruntime
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QContextMenuEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from pytest import approx

import explorer
from explorer.analysis.proof import prove
from explorer.analysis.proof.layers import Layers
from explorer.analysis.proof.strips import frame
from explorer.analysis.walls import walls
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.exchange.source import source
from explorer.figures.text.equation_layout import lay_out_equations
from explorer.figures.text.equations import system
from explorer.figures.themes import LIGHT
from explorer.network.graph import graph
from explorer.targets.formula import Formula
from tests.exchange.running import loaded
from tests.exchange.test_keras_reader import layer, saved  # noqa: F401
from tests.ui.test_editor import dense, hand  # noqa: F401

LINE, X = ((-4.0, 4.0),), np.linspace(-4, 4, 161)[:, None]
W, B, V = np.array([[1.0, -2, 0.5]]), np.array([0.0, 1, -1]), np.array([[1.0], [0.5], [-2]])
NETWORK = explorer.Network.from_layers([(W, B, "hard_swish"), (V, [0], "identity")])


def hard_swish(z):
    """As Howard et al. (2019) and PyTorch's manual give it, piece by piece."""
    return np.where(z <= -3, 0, np.where(z >= 3, z, z * (z + 3) / 6))


Y = hard_swish(X @ W + B) @ V


def is_the_same(network):
    return network.groups[1].activation.name == "hard_swish" and network(X) == approx(Y, abs=1e-5)


def test_it_evaluates_and_turns_where_it_says():
    assert NETWORK(X) == approx(Y, abs=1e-14) and NETWORK.on_grid(X[:, 0]) == approx(Y, abs=1e-14)
    assert walls(NETWORK, 0).position.tolist() == [-4, -3, -1, 2, 3, 8]


def test_it_trains():
    start = explorer.Network.from_layers([(W + 0.03, B - 0.03, "hard_swish"), (1.1 * V, [0.3], "identity")])
    assert explorer.fit(start, X, Y, until=1e-12)(X) == approx(Y, abs=1e-4)


def test_it_saves_and_opens(tmp_path):
    explorer.save(NETWORK, tmp_path / "net.nnx")
    assert is_the_same(explorer.load(tmp_path / "net.nnx").network)


def test_it_is_in_the_editors_menu(hand):  # noqa: F811
    dense(hand, "2-2-1")
    at = hand.pixel(hand.node(2).at)
    QTest.mouseClick(hand.canvas, Qt.MouseButton.RightButton, pos=at)
    QApplication.sendEvent(hand.canvas, QContextMenuEvent(QContextMenuEvent.Reason.Mouse, at, at))
    for text in ("Acti&vation", "hard swish"):
        menu = QApplication.activePopupWidget()
        menu.setActiveAction(next(each for each in menu.actions() if each.text() == text))
        QTest.keyClick(menu, Qt.Key.Key_Return)
    assert graph(hand.scene.network).activation(2).name == "hard_swish"


def test_it_is_typeset():
    equations = system(Scene(None, LINE, Model(network=NETWORK)), "numbers")
    assert r"\\mathrm{hswish}(z)" in repr(equations.equations[-1])
    assert list(lay_out_equations(equations, LIGHT, 500))[-1].marks


def test_it_is_a_function_of_formulas():
    assert Formula("hard_swish(2x - 1)")(X) == approx(hard_swish(2 * X - 1), abs=1e-14)


def test_its_strips_hold_every_value():
    random = np.random.default_rng(0)
    low = random.normal(size=(3000, 1)) * random.choice([1, 5, 100], (3000, 1))
    high = low + 10 ** random.uniform(-9, 2, low.shape)
    with np.errstate(all="ignore"):
        strip = Layers(NETWORK, LINE).enclose(low, high)
    points = (low + (high - low) * np.linspace(0, 1, 21)[:, None, None]).clip(low, high)
    values, (centre, radius) = hard_swish(points @ W + B) @ V, frame(low, high)
    assert (strip.low <= values).all() and (values <= strip.high).all()
    assert (abs(values - strip.value - strip.rise[0] * ((points - centre) / radius)) <= strip.slack).all()


def test_it_gets_a_proven_bound():
    proof = prove(NETWORK, Formula("sqrt(x^2 + 1)"), LINE)
    worst = abs(Y - np.sqrt(X**2 + 1)).max()
    assert proof.tight and worst <= proof.bound <= 1.05 * worst
    exact = Formula("hard_swish(x) + hard_swish(1 - 2x)/2 - 2 hard_swish(x/2 - 1)")
    assert prove(NETWORK, exact, LINE).bound < 1e-12


def test_it_goes_to_onnx_by_name_and_comes_back(tmp_path):
    explorer.save(NETWORK, path := tmp_path / "net.onnx", domain=LINE)
    assert "HardSwish" in [node.op_type for node in onnx.load(path).graph.node]
    [given] = onnxruntime.InferenceSession(path).run(None, {"input": X.astype(np.float32)})
    assert given == approx(Y, abs=1e-5) and is_the_same(explorer.load(path).network)


def test_it_is_spelled_out_where_onnx_needs_float64(tmp_path):
    network = explorer.Network.from_layers(
        [([[1, 1]], [1e-5, 0], "hard_swish"), ([[1e5], [-1e5]], [0], "identity")]
    )
    explorer.save(network, path := tmp_path / "net.onnx", domain=LINE)
    wanted = approx(1e5 * (hard_swish(X + 1e-5) - hard_swish(X)), abs=1e-8)
    assert onnxruntime.InferenceSession(path).run(None, {"input": X})[0] == wanted
    assert explorer.load(path).network(X) == wanted


def test_it_is_read_from_keras(saved):  # noqa: F811
    weights, points = np.array([[1.0, -2], [3, 0.5]]), np.hstack([X, X[::-1] ** 2])
    path = saved([layer("Dense", "mine", activation="hard_silu")], {"dense": [weights, np.zeros(2)]})
    assert explorer.load(path).network(points) == approx(hard_swish(points @ weights))


def test_its_numpy_source_runs(tmp_path):
    assert loaded(NETWORK, "numpy", tmp_path)(X) == approx(Y, abs=1e-14)


@pytest.mark.parametrize(("dialect", "words"), [("pytorch", "nn.Hardswish()"), ("keras", '"hard_silu"')])
def test_other_source_names_it(dialect, words):
    assert words in source(NETWORK, dialect).text
