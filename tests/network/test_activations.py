"""The activations of imported models, and a softmax in everything that takes a network."""

import numpy as np
import pytest
from pytest import approx

from explorer import fit
from explorer.analysis.proof.bound import prove
from explorer.analysis.proof.layers import Layers
from explorer.analysis.proof.strips import frame
from explorer.analysis.regions import piecewise_linear, regions
from explorer.document import building
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.inspection import selection_knobs
from explorer.errors import InputError
from explorer.export.request import ExportOptions
from explorer.export.tikz import tikz
from explorer.figures.text.equation_layout import lay_out_equations
from explorer.figures.text.equations import system
from explorer.figures.themes import LIGHT
from explorer.learning.settings import Settings
from explorer.learning.training import objective_of
from explorer.network import edits
from explorer.network.activations import FAMILIES, JOINT, NAMES, Activation
from explorer.network.network import Network
from explorer.targets.formula import Formula
from tests.learning.test_training import METHODS, X, finish, tangled
from tests.network.samples import JOINT_RULES, RULES, free_towers, grid, plain, random_layers

NEW = NAMES[NAMES.index("elu") :]
SIDE, SQUARE = np.linspace(-1, 1, 128), ((-1.0, 1.0),) * 2
CLASSES = np.eye(3)[np.digitize(X.sum(axis=1), [-0.4, 0.4])]


def dense(sizes, hidden="relu", output="softmax", seed=0):
    *layers, (w, b, _) = random_layers(np.random.default_rng(seed), sizes, hidden)
    return Network.from_layers([*layers, (w, b, output)])


def having(name, sizes=(2, 6, 3)):
    return dense(sizes, "tanh", name) if name in JOINT else dense(sizes, name, "identity")


def test_menus_list_every_activation_once():
    assert sorted(sum(FAMILIES, ())) == sorted(NAMES)


@pytest.mark.parametrize("name", NEW)
def test_values_far_out_and_near_zero(name):
    z = np.array([[-1e4, -800, -30, -1, -1e-9, 0, 0.5, 6, 7, 800, 1e4]])
    assert Activation(name)(z) == approx((RULES | JOINT_RULES)[name](z), rel=1e-12, abs=1e-12)


@pytest.mark.parametrize("output", ["identity", "sigmoid", "relu", *JOINT])
@pytest.mark.parametrize("hidden", ["relu", "leaky_relu", "relu6", "gelu", "silu", "elu"])
def test_fine_grids(hidden, output):
    network = dense([2, 60, 30, 3], hidden, output)
    wanted = plain(network, grid(SIDE, SIDE[::-1]))
    assert abs(network.on_grid(SIDE, SIDE[::-1]).reshape(-1, 3) - wanted).max() <= 1e-6 * np.ptp(wanted)


@pytest.mark.parametrize("size", [1e-20, 1e-12, 1])
def test_faint_tanh_units_keep_their_digits(size):
    (w, b, _), (v, _, _) = random_layers(np.random.default_rng(0), [2, 40, 1], "tanh")
    network = Network.from_layers([(size * w, size * b, "tanh"), (v / size, [0], "identity")])
    wanted = plain(network, grid(SIDE, SIDE))
    assert abs(network.on_grid(SIDE, SIDE).reshape(-1, 1) - wanted).max() <= 1e-6 * np.ptp(wanted)


@pytest.mark.parametrize("activated", [True, False])
@pytest.mark.parametrize("name", JOINT)
def test_some_units_of_a_softmax(name, activated):
    *layers, (w, b, _) = free_towers(np.random.default_rng(0), 40, outputs=3)
    for network in dense([2, 70, 3], output=name), Network.from_layers([*layers, (w, b, name)]):
        ids = network.neurons[[-1, -3]]
        found = network.unit_values(ids, SIDE, SIDE, activated=activated).reshape(-1, 2)
        assert abs(found - plain(network, grid(SIDE, SIDE), ids, activated)).max() < 1e-9


@pytest.mark.parametrize("reach", [1e-9, 1, 30])
@pytest.mark.parametrize("count", [1, 2])
def test_a_slice_through_hundreds_of_inputs(count, reach):
    network, held = dense([300, 200, 40, 10]), np.random.default_rng(1).random(300)
    lines = [reach * np.linspace(-1, 1, 4900 if count == 1 else 70)] * count
    points = np.hstack([np.tile(held[count:], (4900, 1)), grid(*lines)])
    found = network.on_grid(*held[count:, None], *lines)
    assert found.shape == (*map(len, lines), 10)
    assert abs(found.reshape(-1, 10) - plain(network, points)).max() < 1e-11


def test_a_softmax_stays_whole_through_edits():
    network = dense([2, 4, 3])
    uneven = edits.connect(edits.disconnect(network, [2, 3, 4, 5], 6), 0, 6)
    assert uneven.groups[-1].size == 3 and uneven(X).sum(axis=1) == approx(1)
    assert edits.remove_neurons(network, 7)(X) == approx(JOINT_RULES["softmax"](network.logits(X)[:, ::2]))
    assert edits.remove_neurons(network, [7, 8])(X) == approx(RULES["sigmoid"](network.logits(X)[:, :1]))
    linear = edits.set_activation(network, 7, Activation("identity"))
    assert linear(X) == approx(network.logits(X))
    assert edits.set_activation(linear, 8, Activation("softmax"))(X) == approx(network(X))
    longer = building.add_item(Scene(None, SQUARE, Model(network=network)), "output").network
    assert longer.outputs == 4 and longer(X).sum(axis=1) == approx(1) and longer(X).all()
    with pytest.raises(InputError, match="only for outputs"):
        edits.set_activation(network, 3, Activation("softmax"))
    with pytest.raises(InputError, match="two or more"):
        edits.set_activation(dense([2, 1], output="identity"), 2, Activation("softmax"))


@pytest.mark.parametrize("loss", ["squared", "cross-entropy"])
@pytest.mark.parametrize("name", JOINT)
def test_gradients_and_jacobians_match_finite_differences(name, loss):
    y = np.eye(2)[(X[:, 0] > 0) * 1]
    objective = objective_of(tangled("gelu", name), X, y, Settings(loss=loss), False)

    def oracle(point):
        out = objective.coordinates.network_at(point)(X)
        if loss == "squared":
            return np.mean((out - y) ** 2) / objective.loss.unit
        return -np.sum(y * (np.log(out) if name == "softmax" else out)) / len(X)

    point, step = np.random.default_rng(2).normal(size=(2, objective.coordinates.size)) * [[0.02], [1e-6]]
    state, passes = finish(objective.at(point))[1], objective.passes
    assert state.loss == approx(oracle(point))
    assert 2 * state.gradient @ step == approx(oracle(point + step) - oracle(point - step), rel=1e-4)
    jacobian = passes.jacobian(y.T, np.zeros((len(passes.parameters), len(X))))
    assert jacobian.sum(axis=1) == approx(passes.gradient(y.T))


@pytest.mark.parametrize("loss", ["squared", "cross-entropy"])
@pytest.mark.parametrize("method", METHODS)
def test_every_method_learns_classes_through_a_softmax(method, loss):
    trained = fit(
        dense([2, 6, 3], "silu"),
        X,
        CLASSES,
        method=method,
        loss=loss,
        rate=0.5 if method == "sgd" else 0.05,
        epochs=200,
    )
    assert np.mean(trained(X).argmax(axis=1) == CLASSES.argmax(axis=1)) > 0.85


@pytest.mark.parametrize(
    "activation", [*map(Activation, NEW), Activation("elu", -0.5), Activation("elu", 3)], ids=str
)
def test_strips_hold_on_boxes_of_any_size(activation):
    rng, units = np.random.default_rng(0), 5 if activation.joint else 1
    network = Network.from_layers([(np.array([[1, -2, 0.5, 9, 0]])[:, :units], np.zeros(units), activation)])
    low = rng.normal(size=(3000, 1)) * rng.choice([1, 5, 100], (3000, 1))
    high = low + 10 ** rng.uniform(-9, 2, low.shape)
    with np.errstate(all="ignore"):
        strip = Layers(network, SQUARE[:1]).enclose(low, high)
    points = (low + (high - low) * np.linspace(0, 1, 21)[:, None, None]).clip(low, high)
    values, (centre, radius) = network(points.reshape(-1, 1)).reshape(21, len(low), -1), frame(low, high)
    assert (strip.low <= values).all() and (values <= strip.high).all()
    assert (abs(values - strip.value - strip.rise[0] * ((points - centre) / radius)) <= strip.slack).all()


@pytest.mark.parametrize("name", NEW)
def test_proofs_are_tight(name):
    network, target = having(name), Formula("x y; sin(x); 0.3")
    proof = prove(network, target, SQUARE)
    assert proof.tight and abs(network.on_grid(SIDE, SIDE) - target.on_grid(SIDE, SIDE)).max() <= proof.bound


@pytest.mark.parametrize("output", ["sigmoid", *JOINT])
def test_regions_are_those_of_the_logits(output):
    found, linear = (regions(dense([2, 6, 5, 3], output=end), SQUARE) for end in (output, "identity"))
    assert found.of_logits and not linear.of_logits and np.array_equal(found.heights, linear.heights)
    assert "relu6" in piecewise_linear(dense([2, 6, 3], "relu6", output))


@pytest.mark.parametrize("name", NEW)
def test_each_is_typeset_drawn_and_inspected(name):
    scene = Scene(None, SQUARE, Model(network=having(name, (2, 2, 2))))
    equations = system(scene, "numbers")
    assert equations.equations[-1].aside and list(lay_out_equations(equations, LIGHT, 500))[-1].marks
    assert name[-3:].replace("anh", "tanh") in tikz(scene, ExportOptions()).lower()
    shown = selection_knobs(building.with_selection(scene, np.array([4 if name in JOINT else 2])))
    assert shown.activations == {name} and shown.joint == (name in JOINT)


def test_the_alpha_of_an_elu_is_a_knob():
    scene = building.with_selection(Scene(None, SQUARE, Model(network=having("elu"))), np.arange(2, 8))
    knob = selection_knobs(scene).knobs[0]
    assert (knob.label, knob.value) == ("ELU alpha", 1)
    assert knob.edit(scene, 0.5).network.groups[1].activation(np.array([-50.0])) == approx(-0.5)
