"""What only large networks go through, against the plain way."""

import weakref

import numpy as np
import pytest
from scipy.special import expit

from explorer.constructions.towers import Towers
from explorer.errors import InputError
from explorer.network import edits, steps
from explorer.network import graph as graphs
from explorer.network.activations import Activation
from explorer.network.caching import cached_by_network
from explorer.network.fast import tables
from explorer.network.graph import graph
from explorer.targets.formula import Formula

TARGETS = {1: Formula("sin(5x) + x"), 2: Formula("sin(5x) + x y"), 3: Formula("sin(5x) + y z")}


def towers(inputs, *recipe):
    return Towers(*recipe).build(TARGETS[inputs], ((0.0, 1.0),) * inputs)


def plainly(network, *axes):
    values = {0: np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))}
    for group in network.groups[1:]:
        z = sum(values[link.source] @ link.weights for link in group.links) + group.bias
        values[group.id] = {"sigmoid": expit, "step": lambda z: 1.0 * (z >= 0), "identity": np.array}[
            group.activation.name
        ](z)
    return values[group.id].reshape(*map(len, axes), -1)


@pytest.mark.parametrize("form", ["sealed", "textbook"])
@pytest.mark.parametrize(("inputs", "count"), [(1, 5000), (2, 30), (3, 9)])
def test_a_drag_of_steepness_shares_the_rest_and_stays_true(monkeypatch, form, inputs, count):
    monkeypatch.setattr(steps, "CHUNK", 1000)
    random = np.random.default_rng(0)
    first = towers(inputs, count, 20.0, form)
    for steepness in 20.0, 1.0, 300.0:
        network = towers(inputs, count, steepness, form)
        assert network.groups[2:] == first.groups[2:]
        axes = [np.sort(random.uniform(-0.1, 1.1, size)) for size in (40, 9, 1)[:inputs]]
        assert network.on_grid(*axes) == pytest.approx(plainly(network, *axes), abs=2e-6)
    # Two steps that were equal no longer are, and the last is turned round and soft.
    last = first.groups[1].neurons[-1]
    moved = edits.set_biases(first, inputs + 2, 0.3 - first.groups[1].links[0].values.flat[2] * 0.4)
    moved = edits.set_biases(edits.set_weights(moved, inputs - 1, last, -2), last, 1)
    assert moved.on_grid(*axes) == pytest.approx(plainly(moved, *axes), abs=2e-6)


def test_a_python_function_is_asked_again():
    class Level:
        value = 1.0

        def on_grid(self, x):
            return np.full((len(x), 1), self.value)

    level = Level()
    low = Towers().build(level, ((0, 1),))
    level.value = 2.0
    assert [each([[0.5]]).item() for each in (low, Towers().build(level, ((0, 1),)))] == pytest.approx([1, 2])


@pytest.mark.parametrize("form", ["sealed", "textbook"])
def test_a_large_table_is_exact_where_it_is_flat(monkeypatch, form):
    monkeypatch.setattr(tables, "MANY_CELLS", 0)
    network, x = towers(2, 60, 20.0, form), 0.5083 + np.linspace(0, 1e-9, 3)
    assert network.on_grid(x, x) == pytest.approx(plainly(network, x, x), abs=1e-11)


def test_questions_about_a_large_network_agree_with_its_tables(monkeypatch):
    network = edits.set_activation(towers(2, 6, 20.0, "textbook"), [5, 150], Activation("leaky_relu", 0.3))
    whole, random = graph(network), np.random.default_rng(0)
    monkeypatch.setattr(graphs, "LARGE", 0)
    for _ in range(20):
        sources, targets = (random.choice(network.neurons, size) for size in random.integers(1, 200, 2))
        for ends in (sources, targets), (None, targets), (sources, None):
            assert np.array_equal(graph(network).between(*ends), whole.between(*ends))
        assert np.array_equal(graph(network).rows(sources), whole.rows(sources))
        cycle = whole.downstream(targets[:1])[whole.places(sources[:9])].any()
        if targets[0] > 1 and targets[0] not in sources[:9]:
            assert ("cycle" in edits.refusal(network, sources[:9], targets[:1])) == cycle
    with pytest.raises(InputError, match="no such neuron"):
        graph(network).rows(10_000)


def test_past_the_editors_limit_only_numbers_are_edited(monkeypatch):
    network = towers(1, 10)
    monkeypatch.setattr(edits, "MOST_NEURONS", 20)
    with pytest.raises(InputError, match=r"only weights and biases.*has 22"):
        edits.remove_neurons(network, [3])
    assert edits.set_biases(network, 3, 0.5).groups[1].bias[2] == 0.5


def test_a_cached_result_goes_with_its_network():
    ids = cached_by_network(2)(lambda network: network.neurons.copy())
    network = towers(1, 11)
    result = weakref.ref(ids(network))
    assert ids(network) is result()
    del network
    assert result() is None
