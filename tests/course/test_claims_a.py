"""What lessons 1 to 5 say is true, and what they ask for can be done."""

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
from explorer.network.graph import graph
from explorer.targets.truth import TruthTable
from explorer.topics.logic.functions import separable_count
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


def unit(step, weights, threshold):
    return scene("neuron", step, unit={"weights": weights, "threshold": threshold})


def worst(scene):
    x = np.linspace(*scene.domain[0], 20001)[:, None]
    return abs(scene.network(x) - scene.target(x)).max()


@pytest.mark.parametrize(
    ("step", "weights", "threshold", "wanted"),
    [(1, [1, 1], 2, "0001"), (2, [1, 1], 1, "0111"), (3, [1, -3], 1, "0010"), (4, [1, 1, 1], 2, "00010111")],
)
def test_the_counting_neurons_start_wrong_and_the_answers_mend_them(step, weights, threshold, wanted):
    shown, mended = scene("neuron", step), unit(step, weights, threshold)
    assert logic.unit_of(shown).is_mcculloch_pitts and logic.unit_of(mended).is_mcculloch_pitts
    assert column(shown) != column(mended) == shown.target.column == wanted


def test_the_leaders_vote_needs_a_weight():
    counting = (unit(5, list(w), threshold) for w in product([1, -4], repeat=3) for threshold in range(5))
    assert min(map(wrong, counting)) == wrong(scene("neuron", 5)) == 1
    assert wrong(scene("neuron", 5, weights=[[0, 3, 2]])) == 0


def test_a_negative_weight_silences_the_last_corner():
    assert (column(scene("neuron", 6)), column(scene("neuron", 6, weights=[[1, 2, -1]]))) == (
        "0011",
        "0010",
    )


def test_nand_is_left_to_the_reader_and_the_answer_solves_it():
    assert wrong(scene("neuron", 7)) > 0 == wrong(unit(7, [-1, -1], -1.5))


def test_the_rule_soon_learns_and_but_goes_round_on_xor():
    steps = rule(scene("neuron", 8))
    assert steps[-1].outcome == "converged"
    assert 3 < len(steps) < 20
    steps = rule(scene("xor", 2))
    assert steps[-1].outcome == "cycle"
    assert all(step.weights.any() for step in steps), "without weights there is no line to watch"


def test_the_share_of_separable_functions_falls():
    assert wrong(scene("xor", 1)) == 1
    assert [k for k in range(16) if not verdict(TruthTable(f"{k:04b}")).separable] == [0b0110, 0b1001]
    # OEIS A000609 gives 14, 104 and 1,882.
    shares = separable_count(2) / 16, separable_count(3) / 256, 1882 / 2**16
    assert [round(100 * share) for share in shares] == [88, 41, 3]


def test_two_lines_make_xor_and_moving_one_undoes_it():
    assert column(scene("xor", 5)) == "0110"
    assert column(scene("xor", 5, biases=[[3, -4.1]])) == "0111"
    shown, lowered = scene("xor", 6), scene("xor", 6, biases=[[3, -2]])
    rows = shown.target.points
    assert shown.network.units_at([2, 3], rows).tolist() == [[0, 0], [1, 0], [1, 0], [1, 1]]
    assert lowered.network.units_at([2, 3], rows).tolist() == [[0, 0], [1, 1], [1, 1], [1, 1]]


def test_each_row_has_its_own_neuron_and_its_own_weight():
    shown = scene("xor", 7)
    assert np.array_equal(shown.network.units_at([2, 3, 4, 5], shown.target.points), np.eye(4))
    assert column(scene("xor", 8)) == "0110"
    assert column(scene("xor", 8, weights=[[5, 6, 0]])) == "0111"


def test_parity_needs_only_three_neurons_that_count():
    shown = scene("xor", 9)
    small, rows = compact(shown.target), shown.target
    assert column(shown) == "01101001"
    assert (shown.network.hidden_units, small.hidden_units) == (8, 3)
    assert np.array_equal(small.units_at([3, 4, 5], rows.points), rows.bits.sum(axis=1)[:, None] >= [1, 2, 3])


def test_no_line_separates_the_rings_but_the_lifts_do():
    assert not verdict(scene("lifting", 1).target).separable
    assert [wrong(scene("lifting", step)) for step in (2, 3, 6, 7, 12)] == [0] * 5
    assert wrong(scene("lifting", 7, activations={"sigmoid": [2]})) == 0
    assert wrong(scene("lifting", 5)) > 0 == wrong(scene("lifting", 5, weights=[[5, 2, -0.1]]))


def test_the_weights_and_the_bias_shape_the_curve():
    lines = scene("lifting", 2, weights=[[4, 2, 0]]).network
    assert lines([[0.69, 9], [0.71, 0], [-0.69, 9], [-0.71, 0]]).ravel().tolist() == [0, 1, 0, 1]
    far = [[100, -100]]
    assert scene("lifting", 4, weights=[[5, 2, 0.9]]).network(far) == 1
    assert scene("lifting", 4, weights=[[5, 2, 1.1]]).network(far) == 0
    assert "1" not in column(scene("lifting", 6, biases=[[2, -1.4]]))


def test_training_learns_the_rings_but_not_the_spirals():
    assert wrong(scene("lifting", 8)) > 10 and wrong(scene("lifting", 11)) > 10
    trained = scene("lifting", 8, train=200)
    *squares, mixed = graph(trained.network).between(None, 2)["weight"]
    assert wrong(trained) == 0 and min(squares) > 10 * abs(mixed)
    assert wrong(scene("lifting", 11, train=400)) == 0
    for epochs in 20, 200:
        assert 0.4 < wrong(scene("lifting", 10, train=epochs)) / 120 < 0.6


def test_a_larger_bias_moves_the_sigmoid_left():
    assert curve(scene("layers", 1, biases=[[1, 2]])) == pytest.approx(expit(2 * (X + 1)))


def test_seven_parameters_stay_below_one_and_without_sigmoids_make_a_line():
    assert scene("layers", 2).network.parameter_count == 7
    assert 0.999 < curve(scene("layers", 3, weights=[[1, 3, 50]])).max() <= 1
    assert np.diff(curve(scene("layers", 4)), 2) == pytest.approx(0, abs=1e-12)


def test_two_steep_neurons_make_a_rectangle_and_a_third_a_step():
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


def test_a_bias_of_minus_ten_puts_the_step_at_one_and_a_weight_of_minus_one_makes_a_tower():
    assert scene("towers", 2, biases=[[2, -10]]).network([[1]])[0, 1] == pytest.approx(0.5)
    tower = scene("towers", 3, weights=[[2, 3, -1]]).network
    assert tower([[-2], [0], [2]]).ravel() == pytest.approx([0, 1, 0], abs=1e-6)
    assert scene("towers", 4).target([[1.5]]).item() == pytest.approx(3.07, abs=0.005)
    assert scene("towers", 5, recipe={"count": 50}).network.hidden_units == 100


def test_the_residual_is_large_where_the_target_is_steep():
    shown = scene("towers", 6)

    def miss(low, high):
        x = np.linspace(low, high, 200)[:, None]
        return abs(shown.network(x) - shown.target(x)).max()

    assert miss(0, 0.3) == pytest.approx(worst(shown))
    assert miss(0.8, 1.15) < worst(shown) / 8 and miss(2.8, 3.4) < worst(shown) / 20


def test_twice_the_neurons_halve_the_error():
    doubled = worst(scene("towers", 7, recipe={"count": 80}))
    assert round(doubled, 2) == 0.06 and doubled == pytest.approx(worst(scene("towers", 7)) / 2, rel=0.05)
    wide, thin = (scene("towers", 8, recipe={"error": error}) for error in (0.1, 0.05))
    assert thin.network.hidden_units == pytest.approx(2 * wide.network.hidden_units, rel=0.1)
    assert (
        worst(scene("towers", 9, recipe={"count": 75}))
        < 0.03
        < worst(scene("towers", 9, recipe={"count": 65}))
    )
