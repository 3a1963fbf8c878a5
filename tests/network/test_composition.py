"""Composing networks, against calling one after the other."""

import numpy as np
import pytest
from scipy import sparse

import explorer
from explorer import InputError, Network, compose
from explorer.constructions.relu import Sawtooth, Tent
from explorer.network import edits
from explorer.network.activations import Activation
from explorer.network.composition import chain_networks, merge_linear, split_network
from explorer.network.graph import ends, graph, key

UNIT = ((0.0, 1.0),)


def dense(sizes, hidden="relu", output="identity", seed=0):
    random, kinds = np.random.default_rng(seed), [hidden] * (len(sizes) - 2) + [output]
    shapes = zip(sizes, sizes[1:], kinds, strict=False)
    return Network.from_layers((random.normal(size=(a, b)), random.normal(size=b), k) for a, b, k in shapes)


def tangled(inputs, outputs, seed):
    """With skip links, missing links and mixed activations."""
    random, network = np.random.default_rng(seed), dense([inputs, 4, 3, outputs], seed=seed)
    ids, links = network.neurons, graph(network).links
    cut = links[random.random(len(links)) < 0.3]
    network = edits.disconnect(network, cut["source"], cut["target"])
    network = edits.connect(network, ids[[0, 0, inputs]], ids[[-1, inputs + 5, -1]], random.normal(size=3))
    return edits.set_activation(network, ids[inputs + 1], Activation("tanh"))


def assert_composes(first, second, extra=0):
    x, both = np.random.default_rng(1).uniform(0, 1, (200, first.inputs)), compose(first, second)
    np.testing.assert_allclose(both(x), second(first(x)), 1e-9, 1e-9)
    assert both.hidden_units == first.hidden_units + second.hidden_units + extra
    return both


def test_dense_networks_become_the_dense_network_of_the_textbook():
    first, second = dense([1, 3, 1]), dense([1, 3, 1], seed=1)
    both = assert_composes(first, second)
    assert [group.size for group in both.groups] == [1, 3, 3, 1]
    assert (both.hidden_layers, both.parameter_count) == (2, 22)
    outer = first.groups[2].links[0].weights @ second.groups[1].links[0].weights
    np.testing.assert_allclose(both.groups[2].links[0].weights, outer)


@pytest.mark.parametrize("seed", range(12))
def test_any_wiring_composes_and_splits_again(seed):
    inputs, middle, outputs = np.random.default_rng(seed).integers(1, 4, 3).tolist()
    first, second = tangled(inputs, middle, seed), tangled(middle, outputs, seed + 100)
    assert_composes(first, second)
    for given, found in zip((first, second), split_network(*chain_networks(first, second)), strict=True):
        x = np.random.default_rng(seed).normal(size=(20, given.inputs))
        np.testing.assert_allclose(found(x), given(x), 1e-12, 1e-12)


def test_constructions_compose():
    tent = Tent(3).build(None, UNIT)
    assert len(explorer.regions(assert_composes(tent, tent), UNIT)) == 64
    assert_composes(*[Sawtooth(4).build(None, UNIT)] * 2)
    assert_composes(explorer.towers("x*y", UNIT * 2, 20), explorer.towers("sin(x)", UNIT, 10))
    assert_composes(explorer.kolmogorov("x*y", UNIT * 2, 4, 3), tent)
    assert_composes(dense([2, 3]), dense([3, 1]))


def test_outputs_that_are_not_linear_become_hidden_units():
    assert_composes(dense([2, 4, 3], output="sigmoid"), dense([3, 2, 4], output="softmax"), extra=3)
    mixed = edits.set_activation(dense([1, 2, 2]), 3, Activation("tanh"))
    assert_composes(mixed, dense([2, 2, 1]), extra=1)


def test_lifts_of_the_first_stay_and_so_do_links_of_weight_zero():
    lifted, new = edits.add_lifts(dense([2, 3, 1]), [(0, 1)])
    both = assert_composes(edits.connect(lifted, new, 5, 2.0), dense([1, 2, 1]))
    assert len(both.with_role("lift")) == 1
    zero = edits.set_weights(dense([1, 3, 1]), 1, 4, 0.0)
    assert assert_composes(zero, zero).parameter_count == 22


def test_sparse_layers_stay_sparse():
    eye = Network.from_layers([(sparse.eye_array(900), np.zeros(900), kind) for kind in ("relu", "identity")])
    assert assert_composes(eye, eye).parameter_count == 3 * 2 * 900


def test_an_output_that_feeds_another_is_merged_too():
    first = edits.connect(dense([1, 3, 2]), 4, 5, 0.7)
    assert_composes(first, dense([2, 2, 1]))


def test_a_merged_weight_is_frozen_only_if_all_its_factors_were():
    def frozen(network, pairs=None):
        sources, targets = ends(graph(network).parameters()) if pairs is None else np.transpose(pairs)
        return edits.set_frozen(network, sources, targets)

    small = dense([1, 2, 1])
    whole = compose(frozen(small), frozen(small))
    assert len(whole.frozen) == whole.parameter_count
    # The second network's hidden units become 4 and 5, and its output 6.
    both = compose(frozen(small, [(0, 1), (1, 3)]), frozen(small, [(0, 2), (2, 2), (1, 3)]))
    assert both.frozen.tolist() == sorted(key([0, 1, 4], [1, 5, 6]).tolist())


@pytest.mark.parametrize(
    ("first", "second", "complaint"),
    [
        (dense([1, 2, 2]), dense([3, 2, 1]), "has 2 outputs, but the second has 3 inputs"),
        (dense([1, 2, 2], output="softmax"), dense([2, 1]), "ends in a softmax"),
        (dense([1, 2]), edits.add_lifts(dense([2, 1]), [(0, 0)])[0], "second network has lifts"),
        (edits.EMPTY, dense([1, 1]), "first network needs an input"),
        (dense([1, 3000, 1]), dense([1, 3000, 1]), "9,006,000 links"),
        (*[Network.from_layers([([[1e200]], [0], "identity")])] * 2, "too large"),
        ("x", dense([1, 1]), "Expected a Network"),
    ],
)
def test_what_cannot_be_composed_is_named(first, second, complaint):
    with pytest.raises(InputError, match=complaint):
        compose(first, second)


def test_a_link_past_the_middle_cannot_be_split_but_can_be_merged():
    network, middle = chain_networks(dense([1, 2, 1]), dense([1, 2, 1]))
    network = edits.connect(network, 1, 4, 0.5)
    with pytest.raises(InputError, match="skips the middle"):
        split_network(network, middle)
    x = np.linspace(-2, 2, 50)[:, None]
    np.testing.assert_allclose(merge_linear(network, middle)(x), network(x))
