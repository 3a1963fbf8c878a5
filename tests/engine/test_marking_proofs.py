"""A worst-error goal is met only by a proof, also where the target jumps or has many inputs."""

import re

import numpy as np
import pytest

from explorer.analysis.proof import prove
from explorer.constructions.towers import Towers
from explorer.document.exercise import Exercise, Goal
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.exercise_authoring import check_provable, suggest_goals
from explorer.engine.marking import grade_work
from explorer.errors import InputError
from explorer.network import edits
from explorer.network.activations import NAMES, Activation
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.work import finish
from tests.analysis.test_algebraic import shallow

SIDE = ((-1.3, 1.7),)


def exercise(text, inputs, error, **options):
    return Exercise("", Goal("worst", error, **options), Formula(text), SIDE * inputs)


def mark(text, network, error=0.1):
    return finish(grade_work(exercise(text, network.inputs, error, lifts=True), network))


def ball(inputs, square=1.0, unit="step", steepness=1.0):
    """Fires where the sum of the inputs' squares is at most `square`."""
    network, _ = edits.add_neurons(edits.EMPTY, inputs, "input")
    network, lifts = edits.add_lifts(network, [(k, k) for k in range(inputs)])
    network, out = edits.add_neurons(network, 1, "output", Activation(unit), square * steepness)
    return edits.connect(network, lifts, out, -steepness)


@pytest.mark.parametrize(
    ("text", "inputs", "square"),
    [
        ("x^2 + y^2 <= 1", 2, 1),
        ("sqrt(x^2 + y^2) <= 0.7", 2, 0.49),
        ("hypot(x, y) <= 0.9", 2, 0.81),
        ("x^2 + y^2 + z^2 <= 0.3", 3, 0.3),
    ],
)
def test_a_ball_is_met_by_its_own_step_alone(text, inputs, square):
    assert mark(text, ball(inputs, square, steepness=10), 1e-9).proven
    for sliver in 1e-11, -1e-11:
        found = mark(text, ball(inputs, square + sliver))
        assert not found.met and found.value == 1
    found = mark(text, ball(inputs, square, "sigmoid", 1e10))
    assert not found.met and 0.1 < found.value < 0.501


def test_a_step_that_is_wrong_only_on_the_circle_fails():
    assert not mark("x^2 + y^2 < 1", ball(2)).met


def test_the_proof_finds_half_the_jump_of_a_continuous_network():
    proof = prove(ball(2, 0.9, "sigmoid", 1e9), Formula("x^2 + y^2 < 0.9"), SIDE * 2)
    assert proof.seen == pytest.approx(0.5, abs=1e-3) and proof.bound >= 0.5


@pytest.mark.parametrize(
    ("text", "weights", "biases", "heights", "bias"),
    [
        ("if(x >= 0.3, 2, 0) + sin(3x)/20", [[10]], [-3], [2], 0),
        ("(abs(x - 0.1) <= 0.7) + sin(3x)/20", [[1], [-1]], [0.6, 0.8], [1, 1], -1),
        ("floor(x) + sqrt(x + 2)/40", [[1]] * 3, [1, 0, -1], [1, 1, 1], -2),
        ("(y > x + 0.1) + (x >= 0.7) + atan(x y)/25", [[3, -3], [1, 0]], [0.3, -0.7], [-1, 1], 1),
    ],
)
def test_an_answer_that_jumps_with_the_target_need_not_be_exact(text, weights, biases, heights, bias):
    network = shallow("step", weights, biases, heights, bias)
    assert mark(text, network, 0.06).proven
    assert not mark(text, network, 0.04).met
    assert not mark(text, shallow("step", weights, np.add(biases, 1e-11), heights, bias), 0.06).met


def test_hard_towers_with_a_wall_on_the_jump_are_proven():
    target, domain = Formula("if(x < 0.3, sin(3x), x^2 + 2)"), ((0.0, 1.0),)
    task = Exercise("", Goal("worst", 0.1), target, domain)
    assert finish(grade_work(task, Towers(30, hard=True).build(target, domain))).proven
    assert not finish(grade_work(task, Towers(31, hard=True).build(target, domain))).met


@pytest.mark.parametrize("inputs", [3, 4])
def test_three_and_four_inputs_are_proven_and_a_needle_is_found(inputs):
    names = [f"x{k + 1}" for k in range(inputs)]
    total = shallow("identity", [[1] * inputs], [0], [1])
    needle = " + ".join(f"({name} - 0.3137)^2" for name in names)
    assert mark(" + ".join(names) + " + sin(x1 x2)/20", total).proven
    assert not mark(" + ".join(names) + f" + exp(-1e10({needle}))", total).met
    kinks = shallow("relu", [[1, -1, 2, 3][:inputs], [-1, 1, -2, -3][:inputs]], [0, 0], [1, 1])
    assert mark("abs(x1 - x2 + 2x3" + (" + 3x4)" if inputs == 4 else ")"), kinks, 1e-9).proven


UNPROVABLE = [
    ("x1 + x5", 5, {}, "up to 4 inputs"),
    ("if(x == 0, 1, sin(x)/x)", 1, {}, "No bound was found"),
    ("x^2 + y^2 < 1", 2, {}, "only with lifts"),
    ("y > sin(x)", 2, {"lifts": True}, "exactly the same place"),
    ("2(x > 0) + 0.25(y > sin(x))", 2, {"lifts": True}, "jumps by 0.25.*exactly the same place"),
    ("floor(9x) + 0.3(y > sin(x))", 2, {}, "jumps by 0.3.*exactly the same place"),
    ("if(x > 0, 5, exp(x)(y > sin(x)))", 2, {}, "exactly the same place"),
    ("2(x > 0) + 0.25(x^2 + y^2 < 1)", 2, {}, "jumps by 0.25.*only with lifts"),
    ("x > 0", 1, {"activations": ("relu",)}, "steps are not allowed"),
]


def blank(text, inputs):
    return Scene(Formula(text), SIDE * inputs, Model(network=shallow("relu", [[1] * inputs], [0], [0])))


@pytest.mark.parametrize(("text", "inputs", "options", "reason"), UNPROVABLE)
def test_a_goal_that_no_proof_could_meet_is_refused(text, inputs, options, reason):
    task, scene = exercise(text, inputs, 0.1, **options), blank(text, inputs)
    with pytest.raises(InputError, match=f"{reason}.*Mean absolute error"):
        finish(check_provable(scene, task))
    assert re.search(reason, finish(grade_work(task, scene)).result)


def test_an_exact_answer_with_five_inputs_is_not_passed_on_samples():
    found = mark("x1 + x5", shallow("identity", [[1, 0, 0, 0, 1]], [0], [1]))
    assert not found.met and "mean-error goal" in found.result


@pytest.mark.parametrize(
    "task",
    [
        exercise("x^2 + y^2 < 1", 2, 0.1, lifts=True),
        exercise("x^2 + y^2 < 1", 2, 0.6),
        exercise("abs(x) + abs(y) < 1", 2, 0.1),
        exercise("floor(3x)", 1, 0.1),
        exercise("2(x > 0) + 0.15(y > sin(x))", 2, 0.1),
        exercise("floor(3x) + floor(x + 2y) + (x^2 + y^2 < 1)", 2, 0.1, lifts=True),
        exercise("if(x < 0, x^2, sqrt(x))", 1, 0.001),
    ],
)
def test_a_goal_that_a_proof_could_meet_is_accepted(task):
    assert finish(check_provable(blank(task.target.text, task.inputs), task)) is None


def test_a_jump_along_any_curve_is_bridged_if_it_is_under_twice_the_goal():
    assert mark("2(x >= 0) + 0.15(y > sin(x))", shallow("step", [[1, 0]], [0], [2], 0.075)).proven


def test_the_lecturers_own_proof_shows_that_a_goal_can_be_met():
    layers = [(np.eye(2), [0, 0], "identity"), ([[1], [0]], [0], "sine")]
    network = Network.from_layers([*layers, ([[-1]], [0], "step")])
    task = exercise("sin(x) <= 0", 2, 0.1, activations=NAMES)
    assert finish(check_provable(Scene(task.target, task.domain, Model(network=network)), task)) is None
    with pytest.raises(InputError):
        finish(check_provable(blank("sin(x) <= 0", 2), task))


def test_a_mean_goal_is_suggested_where_a_worst_one_would_be_refused():
    assert list(finish(suggest_goals(blank("x^2 + y^2 < 1", 2)))) == ["mean", "worst"]
    assert list(finish(suggest_goals(blank("x y", 2)))) == ["worst", "mean"]
