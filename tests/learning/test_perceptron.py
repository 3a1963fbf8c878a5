from itertools import product

import numpy as np

from explorer.analysis.separability import verdict
from explorer.learning.perceptron import perceptron_rule
from explorer.targets.expressions import preset
from explorer.targets.truth import TruthTable


def test_or_as_worked_by_hand():
    table = preset("OR", 2)
    steps = list(perceptron_rule([0, 0], 0, table.points, table.values))
    assert [(step.row, *step.weights, step.bias) for step in steps] == [
        (0, 0, 0, -1),
        (1, 0, 1, 0),
        (0, 0, 1, -1),
        (2, 1, 1, 0),
        (0, 1, 1, -1),
        (None, 1, 1, -1),
    ]
    assert steps[-1].outcome == "converged"


def test_it_cycles_just_where_no_unit_exists():
    for column in [*product("01", repeat=4), *product("01", repeat=8)]:
        table = TruthTable("".join(column))
        *steps, last = perceptron_rule([0.3, -0.7, 0.1][: table.inputs], 0.2, table.points, table.values, 0.1)
        assert last.outcome == ("converged" if verdict(table).separable else "cycle")
        if last.outcome == "cycle":
            assert last.period and (len(steps) == last.period or steps[-last.period - 1].bias == last.bias)


def test_it_gives_up_on_points_that_never_repeat():
    points = np.random.default_rng(0).normal(size=(40, 2))
    steps = list(perceptron_rule([0, 0], 0, points, np.arange(40) % 2, most=50))
    assert len(steps) == 51 and steps[-1].outcome == "undecided"
