"""Exported models, run in onnxruntime."""

import numpy as np
import onnx
import pytest

from explorer.constructions.towers import Towers
from explorer.errors import InputError
from explorer.exchange.onnx_writer import model, model_bytes
from explorer.network import edits
from explorer.network.activations import NAMES, Activation
from explorer.network.curves import ActivationCurve
from explorer.network.network import Network
from tests.exchange.networks import JOINT, NETWORKS, SQUARE, assert_agrees, built, case


def run(data, points):
    onnxruntime = pytest.importorskip("onnxruntime")
    onnx.checker.check_model(data, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(data, options)
    dtype = {"tensor(float)": np.float32, "tensor(double)": np.float64}[session.get_inputs()[0].type]
    return session.run(["output"], {"input": np.asarray(points, dtype)})[0]


def operators(network, domain=None):
    return [node.op_type for node in model(network, domain).graph.node]


@pytest.mark.parametrize("name", NETWORKS)
def test_onnxruntime_agrees_with_the_engine(name):
    network, domain, points = case(name)
    assert_agrees(run(model_bytes(network, domain), points), network(points))


def test_a_dense_network_is_a_plain_graph_in_float32():
    network, _, points = case("dense log_softmax")
    assert operators(network) == ["Gemm", "Tanh", "Gemm", "Relu", "Gemm", "LogSoftmax"]
    values = run(model_bytes(network), points[:1])
    assert values.dtype == np.float32 and values.shape == (1, 3)


@pytest.mark.parametrize("name", [name for name in NAMES if name not in JOINT])
def test_activations_keep_float64_where_large_terms_cancel(name):
    """A difference quotient, of which float32 would leave two digits."""
    layers = [([[1, 1]], [1e-5, 0], Activation(name, 0.3)), ([[1e5], [-1e5]], [0], "identity")]
    network, points = Network.from_layers(layers), np.r_[-900, np.linspace(-9, 9, 721), 900][:, None]
    assert np.abs(run(model_bytes(network), points) - network(points)).max() < 1e-6


@pytest.mark.parametrize(("count", "steepness"), [(1, 1000.0), (4, 3.0), (16, 20.0), (50, 1000.0)])
def test_walls_keep_their_precision(count, steepness):
    network, domain = built(Towers(count, steepness), ((0.0, 1.0),))
    points = (np.arange(count + 1)[:, None] + np.linspace(-3, 3, 21) / steepness).reshape(-1, 1) / count
    assert_agrees(run(model_bytes(network, domain), points), network(points))


@pytest.mark.parametrize(("start", "span"), [(1.7e9, 1e7), (1e5, 1e3), (0, 1)])
@pytest.mark.parametrize("bump", [False, True])
def test_a_wall_that_random_points_miss_keeps_its_precision(start, span, bump):
    """Away from it, the second layer is flat and hides the first one's rounding. A bump shows no net rise."""
    w, middle = 1e4 / span, start + 0.4 * span
    # A second step gives the trial its range.
    steps = [[w, w, w]], [-w * middle, -w * middle - 5, -w * (start + 0.8 * span)], "sigmoid"
    gates = [[40, 0], [-40 * bump, 0], [0, 40]], [-20, -20], "sigmoid"
    network = Network.from_layers([steps, gates, ([[1], [1]], [0], "identity")])
    points = np.r_[start, middle + np.linspace(-9, 9, 501) / w, start + span][:, None]
    assert_agrees(run(model_bytes(network, ((start, start + span),)), points), network(points))


@pytest.mark.parametrize("scale", [1e-44, 1e44])
def test_outputs_beyond_the_reach_of_float32(scale):
    network = Network.from_layers([([[1.0]], [0], "tanh"), ([[scale]], [0], "identity")])
    points = np.linspace(-1, 1, 50)[:, None]
    assert_agrees(run(model_bytes(network), points) / scale, network(points) / scale)


def test_a_step_fires_at_zero_and_not_before():
    network = Network.from_layers([([[1.0]], [-0.7], "step")])
    assert run(model_bytes(network), [[np.nextafter(0.7, 0)], [0.7]]).tolist() == [[0], [1]]


@pytest.mark.parametrize("form", ["sealed", "textbook"])
def test_ten_thousand_towers_stay_small(form):
    network, domain = built(Towers(100, form=form), SQUARE)
    data, points = model_bytes(network, domain), np.random.default_rng(0).uniform(-1, 1, (30, 2))
    assert len(data) < 5e6
    assert_agrees(run(data, points), network(points))


@pytest.mark.parametrize("knots", [1, 2, 3, 4, 5, 6])
def test_short_curves(knots):
    rng, points = np.random.default_rng(knots), np.arange(-2, 8, 0.25)[:, None]
    for slopes in (None, rng.normal(size=knots)):
        curve = ActivationCurve(np.arange(knots), rng.normal(size=knots), slopes)
        network = Network.from_layers([([[1.0]], [0.0], Activation.of(curve))])
        assert_agrees(run(model_bytes(network), points), curve(points))


@pytest.mark.parametrize(("role", "missing"), [("input", "outputs"), ("output", "inputs")])
def test_half_a_network_is_refused(role, missing):
    with pytest.raises(InputError, match=f"no {missing}"):
        model_bytes(edits.add_neurons(edits.EMPTY, 1, role)[0])
