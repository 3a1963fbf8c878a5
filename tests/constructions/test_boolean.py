from itertools import product

import numpy as np
import pytest

from explorer import Network
from explorer.analysis.conditions import conditions, looked_up
from explorer.analysis.separability import verdict
from explorer.constructions.boolean import by_rows, compact
from explorer.targets.expressions import as_table, parse_boolean, preset
from explorer.targets.truth import TruthTable


@pytest.mark.parametrize("signed", [False, True])
@pytest.mark.parametrize("inputs", [1, 2, 3])
def test_every_small_function_is_built_both_ways(inputs, signed):
    for column in product("01", repeat=2**inputs):
        table = TruthTable("".join(column), signed)
        full, small = by_rows(table), compact(table)
        assert full(table.points).tolist() == small(table.points).tolist() == table.values.tolist()
        assert full.hidden_units == 2**inputs and conditions(full, table).holds.all()
        assert small.hidden_units <= inputs and (small.hidden_units == 0) == verdict(table).separable


@pytest.mark.parametrize(
    ("table", "most"),
    [
        (preset("parity", 12), 12),
        (preset("majority", 11), 0),
        (parse_boolean("a&b | c&d | e&f | g&h | i&j | k&l"), 6),
        (parse_boolean("(a|b) & (c|d) & (e|f) & (g|h)"), 4),
        (parse_boolean("a ^ ~b ^ c ^ d ^ (e & ~e)"), 4),
        (as_table(np.random.default_rng(0).random(4096) < 0.5), 4096 / 6),
    ],
)
def test_compact_is_much_smaller(table, most):
    network = compact(table)
    assert network.hidden_units <= most and np.array_equal(network(table.points), table.values)


def test_conditions_agree_with_the_network_wherever_its_weights_are():
    table, random = TruthTable("01101011", signed=True), np.random.default_rng(0)
    for _ in range(20):
        hidden, output = table.points[random.permutation(8)].T, (random.integers(0, 3, (8, 1)), [-1], "step")
        network = Network.from_layers([(hidden, [-3] * 8, "step"), output])
        right = (network(table.points) == table.values)[:, 0].tolist()
        assert [condition.holds for condition in conditions(network, table)] == right
        assert np.array_equal(looked_up(network, table), network(table.points))
    assert looked_up(Network.from_layers([(hidden * 0.1, [-0.3] * 8, "step"), output]), table) is None
    for bias, activation in (-1, "step"), (-4, "step"), (-3, "relu"):
        assert conditions(Network.from_layers([(hidden, [bias] * 8, activation), output]), table) is None
    assert conditions(compact(table), table) is None
