"""Exact answers are proven and pass, wrong ones fail, and algebra's bound is never below a sample."""

import numpy as np
import pytest

from explorer.analysis.proof import prove
from explorer.analysis.proof.algebraic import algebraic_bound
from explorer.document.exercise import Exercise, Goal
from explorer.engine.marking import grade_work
from explorer.network.activations import NAMES, Activation
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.work import finish

SIDE = ((-3.0, 3.0),)


def shallow(activation, weights, biases, outgoing, bias=0.0):
    """`weights` has a row for each unit."""
    last = np.array(outgoing, float)[:, None], [bias], "identity"
    return Network.from_layers([(np.array(weights, float).T, biases, activation), last])


def mark(text, network, error=1e-8):
    goal = Goal("worst", error, activations=NAMES)
    return finish(grade_work(Exercise("", goal, Formula(text), SIDE * network.inputs), network))


CONTINUOUS = [
    ("abs(x - y)", "relu", [[1, -1], [-1, 1]], [0, 0], [1, 1], 0),
    ("max(x, y)", "relu", [[1, -1], [0, 1], [0, -1]], [0, 0, 0], [1, 1, -1], 0),
    ("min(x, y)", "relu", [[-2, 2], [0, 1]], [0, 3], [-0.5, 1], -3),
    ("relu(x + y)", "relu", [[0.1, 0.1]], [0], [10], 0),
    (
        "abs(0.3x - 0.7y + 0.1) + abs(x)",
        "relu",
        [[3, -7], [-3, 7], [1, 0], [-1, 0]],
        [1, -1, 0, 0],
        [0.1, 0.1, 1, 1],
        0,
    ),
    ("abs(x - y)", Activation("leaky_relu", 0.2), [[1, -1], [-1, 1]], [0, 0], [1.25, 1.25], 0),
    ("abs(x - 0.1)", "relu", [[1], [-1]], [-0.1, 0.1], [1, 1], 0),
    ("sigmoid(3x - 1)", "sigmoid", [[3]], [-1], [1], 0),
    ("sigmoid(x + y)", "sigmoid", [[1, 1]], [0], [1], 0),
    ("1/(1 + exp(-(2x - 0.3y)))", "sigmoid", [[-2, 0.3]], [0], [-1], 1),
    ("e^(x - y)/(2 + e^(x - y))", "sigmoid", [[1, -1]], [-np.log(2)], [1], 0),
    ("tanh(x - y)", "sigmoid", [[2, -2]], [0], [2], -1),
    ("tanh(pi x) - 0.3tanh(x + y/3)", "tanh", [[np.pi, 0], [-1, -1 / 3]], [0, 0], [1, 0.3], 0),
    ("ln(1 + exp(x + 2y)) + softplus(y)", "softplus", [[1, 2], [0, 1]], [0, 0], [1, 1], 0),
    ("exp(-(x + y - 0.1)^2/2)", "gaussian", [[0.5**0.5] * 2], [-0.1 * 0.5**0.5], [1], 0),
    ("exp(-100(x - y)^2)", "gaussian", [[10, -10]], [0], [1], 0),
    ("cos(2x + y)", "sine", [[-2, -1]], [np.pi / 2], [1], 0),
    ("(x + y) sigmoid(x + y)", "silu", [[1, 1]], [0], [1], 0),
    ("(x - y)/(1 + abs(x - y))", "softsign", [[1, -1]], [0], [1], 0),
]
JUMPING = [
    ("y >= x", "step", [[-1, 1]], [0], [1], 0),
    ("y > x", "step", [[1, -1]], [0], [-1], 1),
    ("y >= x + 0.3", "step", [[-10, 10]], [-3], [1], 0),
    ("x >= 1/3", "step", [[3]], [-1], [1], 0),
    ("floor(x/2 + y/7)", "step", [[7, 2]] * 3, [14, 0, -14], [1, 1, 1], -2),
]


@pytest.mark.parametrize("case", CONTINUOUS + JUMPING, ids=lambda case: case[0])
def test_an_exact_answer_passes_and_a_near_miss_fails(case):
    text, activation, weights, biases, outgoing, bias = case
    found = mark(text, shallow(*case[1:]))
    assert found.met and found.proven
    assert not mark(text, shallow(activation, weights, np.add(biases, 1e-6), outgoing, bias)).met
    assert not mark(text, shallow(activation, weights, biases, outgoing, bias + 2e-8)).met


@pytest.mark.parametrize("case", CONTINUOUS + JUMPING[:2], ids=lambda case: case[0])
def test_the_bound_of_an_exact_answer_is_rounding(case):
    network = shallow(*case[1:])
    proof = prove(network, Formula(case[0]), SIDE * network.inputs)
    assert proof.tight and proof.bound < 1e-11


def test_a_deep_network_need_not_follow_the_formulas_order():
    """max(x, max(y, 0)) against max(max(x, y), 0)."""
    layers = [
        (np.eye(2), [3, 0], "relu"),
        ([[1, 0], [-1, 1]], [-3, 0], "relu"),
        ([[1], [1]], [0], "identity"),
    ]
    assert mark("max(max(x, y), 0)", Network.from_layers(layers)).proven


@pytest.mark.parametrize(
    ("text", "bias"), [("y > x + 0.25", -0.25), ("y > x + 0.3", -0.3), ("y >= x + 0.123", -0.123 - 1e-11)]
)
def test_a_step_that_is_wrong_on_a_line_or_a_sliver_fails(text, bias):
    found = mark(text, shallow("step", [[-1, 1]], [bias], [1]), 0.5)
    assert not found.met and found.value == 1


def test_a_jump_on_the_domains_edge_counts_though_other_cells_have_none():
    assert not mark("floor(relu(x)/6 + 0.5)", shallow("relu", [[1]], [0], [0]), 0.1).met


SPELLINGS = {
    "relu": ["relu(#)", "max(#, 0)", "(abs(#) + #)/2", "-min(0, -(#))"],
    "sigmoid": ["sigmoid(#)", "1/(1 + exp(-(#)))", "(1 + tanh((#)/2))/2"],
    "tanh": ["tanh(#)", "(exp(2(#)) - 1)/(exp(2(#)) + 1)"],
    "softplus": ["ln(1 + exp(#))", "# + softplus(-(#))"],
    "sine": ["sin(#)", "cos(# - pi/2)", "-sin(# + pi)"],
    "gaussian": ["exp(-(#)^2)"],
    "step": ["(# >= 0)", "(1 - (# < 0))"],
    "relu6": ["min(max(#, 0), 6)"],
    "gelu": ["(#)(1 + erf((#)/sqrt(2)))/2"],
    "softsign": ["(#)/(1 + abs(#))"],
}


@pytest.mark.parametrize("seed", range(120))
def test_the_bound_is_never_below_a_sample(seed):
    """The target spells out a network, which is then nudged, so that terms nearly cancel but not quite."""
    rng = np.random.default_rng(seed)
    texts, layers = list("xyz"[: 3 if seed % 6 == 0 else rng.integers(1, 3)]), []
    nudge = rng.choice([0, 1e-9, 1e-5, 1e-3, 0.3])
    for name in [*rng.choice(list(SPELLINGS), rng.integers(1, 3)), "identity"]:
        size = 1 if name == "identity" else rng.integers(1, 3)
        weights = rng.integers(-16, 17, (len(texts) + 1, size)) / (
            8 if name == "step" else rng.choice([8, 10])
        )
        sums = [" + ".join(f"{w}({t})" for w, t in zip(unit, [*texts, 1], strict=True)) for unit in weights.T]
        texts = [str(rng.choice(SPELLINGS.get(name, ["#"]))).replace("#", z) for z in sums]
        weights += nudge * rng.normal(size=weights.shape) * (rng.random(weights.shape) < 0.4)
        layers.append((weights[:-1], weights[-1], str(name)))
    network, target, visited = Network.from_layers(layers), Formula(texts[0]), []
    domain = ((-1.0, 1.5),) * network.inputs
    bound = finish(algebraic_bound(network, target, domain, lambda _, at: not visited.append(at[0])))
    # The middles of the cells, moved off the jumps, where floats are not exact arithmetic.
    middles = np.reshape(visited, (-1, network.inputs))
    points = np.vstack(
        [rng.uniform(-1, 1.5, (3000, network.inputs)), middles + rng.normal(0, 1e-12, middles.shape)]
    )
    points = points.clip(-1, 1.5)
    assert abs(network(points) - target(points)).max() <= bound + 1e-13
    if len(layers) == 2 and not nudge:
        assert bound < 1e-11
