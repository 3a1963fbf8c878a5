"""What lessons 1 to 4 say is true, and what they ask for can be done."""

from functools import cache
from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from explorer import course
from explorer.analysis.separability import verdict
from explorer.constructions.boolean import compact
from explorer.document import logic
from explorer.learning.perceptron import perceptron_rule
from explorer.work import finish

X = np.linspace(-4, 4, 801)


@cache
def lesson(name):
    return finish(course.build_lesson(course.find(name)))


def scene(name, step, **changes):
    """A step's scene, after the reader's changes."""
    return finish(course.scene_from(changes, lesson(name).steps[step - 1].scene))


def column(scene):
    return "".join(str(int(y > 0.5)) for y in scene.network(scene.samples.points)[:, 0])


def wrong(scene):
    return int(((scene.network(scene.samples.points) > 0.5) != scene.samples.values).sum())


def curve(scene):
    return scene.network(X[:, None])[:, 0]


def rule(scene):
    unit, rows = logic.unit_of(scene), scene.samples
    return list(perceptron_rule(unit.weights, -unit.threshold, rows.points, rows.values))


@pytest.mark.parametrize(("step", "wanted"), [(1, "0001"), (2, "0111"), (3, "0010"), (4, "01111111")])
def test_the_counting_neurons_compute_what_is_said(step, wanted):
    shown = scene("neuron", step)
    assert logic.unit_of(shown).is_mcculloch_pitts
    assert column(shown) == shown.target.column == wanted


def test_the_chairs_vote_needs_a_weight():
    counting = (
        scene("neuron", 5, unit={"weights": list(weights), "threshold": threshold})
        for weights in product([1, -4], repeat=3)
        for threshold in range(5)
    )
    assert min(map(wrong, counting)) == wrong(scene("neuron", 5)) == 1
    assert wrong(scene("neuron", 5, weights=[[0, 3, 2]])) == 0


def test_nand_is_left_to_the_reader_and_the_notes_solve_it():
    assert wrong(scene("neuron", 6)) > 0
    assert wrong(scene("neuron", 6, unit={"weights": [-1, -1], "threshold": -1.5})) == 0


def test_the_rule_soon_learns_and_but_goes_round_on_xor():
    steps = rule(scene("neuron", 7))
    assert steps[-1].outcome == "converged"
    assert 3 < len(steps) < 20
    assert rule(scene("xor", 2))[-1].outcome == "cycle"


def test_two_lines_make_xor_and_moving_one_undoes_it():
    assert not verdict(scene("xor", 2).target).separable
    assert column(scene("xor", 4)) == "0110"
    assert column(scene("xor", 4, biases=[[3, -2.1]])) == "0111"
    shown, lowered = scene("xor", 5), scene("xor", 5, biases=[[3, -0.9]])
    rows = shown.target.points
    assert shown.network.units_at([2, 3], rows).tolist() == [[0, 0], [1, 0], [1, 0], [1, 1]]
    assert lowered.network.units_at([2, 3], rows).tolist() == [[0, 0], [1, 1], [1, 1], [1, 1]]


def test_each_row_has_its_own_detector_and_its_own_weight():
    shown = scene("xor", 6)
    assert np.array_equal(shown.network.units_at([2, 3, 4, 5], shown.target.points), np.eye(4))
    assert column(scene("xor", 7)) == "0110"
    assert column(scene("xor", 7, weights=[[5, 6, 0.5]])) == "0111"


def test_parity_needs_fewer_units_than_rows():
    shown = scene("xor", 8)
    assert column(shown) == "01101001"
    assert (shown.network.hidden_units, compact(shown.target).hidden_units) == (8, 3)


def test_no_line_parts_the_rings_but_the_lifts_do():
    assert not verdict(scene("lifting", 1).target).separable
    assert [wrong(scene("lifting", step)) for step in (2, 3, 5, 6, 8)] == [0] * 5


def test_the_ellipse_opens_when_the_products_weight_passes_two():
    far = [[100, -100]]
    assert scene("lifting", 4, weights=[[5, 2, 1.9]]).network(far) == 1
    assert scene("lifting", 4, weights=[[5, 2, 2.1]]).network(far) == 0


@pytest.mark.parametrize("seed", [1, 2])
def test_another_start_learns_the_rings_but_not_the_spirals(seed):
    again = {"settings": {"seed": seed}, "randomise": True}
    assert wrong(scene("lifting", 6, **again, train=200)) == 0
    assert wrong(scene("lifting", 8, **again, train=400)) == 0
    for spirals in scene("lifting", 7), scene("lifting", 7, **again, train=200):
        assert 0.4 < wrong(spirals) / len(spirals.target.points) < 0.6


def test_a_larger_bias_moves_the_sigmoid_left():
    assert curve(scene("layers", 1, biases=[[1, 2]])) == pytest.approx(expit(2 * (X + 1)))


def test_seven_parameters_stay_below_one_and_without_sigmoids_make_a_line():
    assert scene("layers", 2).network.parameter_count == 7
    assert 0.999 < curve(scene("layers", 3, weights=[[1, 3, 50]])).max() <= 1
    assert np.diff(curve(scene("layers", 4)), 2) == pytest.approx(0, abs=1e-12)


def test_two_steep_nodes_make_a_rectangle_and_a_third_a_step():
    assert curve(scene("layers", 5)) == pytest.approx(expit(3 * X + 3) - expit(3 * X - 3))
    clear = abs(abs(X) - 1) > 0.1
    assert curve(scene("layers", 6))[clear] == pytest.approx(1.0 * (abs(X) < 1)[clear], abs=1e-3)
    assert curve(scene("layers", 7))[[0, 250, 450, -1]] == pytest.approx([0, 1, 0, 0.5], abs=1e-3)


def test_training_improves_on_the_rectangles():
    built, trained = (
        abs(curve(each) - np.exp(-(X**2) / 4)).max()
        for each in (scene("layers", 8), scene("layers", 8, train=100))
    )
    assert trained < built / 10
