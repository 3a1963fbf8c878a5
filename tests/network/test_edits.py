from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import explorer
from explorer import InputError, Network
from explorer.constructions.blocks import Block
from explorer.network import edits
from explorer.network.activations import Activation
from explorer.network.graph import graph, grouped
from tests.network.samples import SINGLE


def dense(*sizes):
    rng = np.random.default_rng(0)
    shapes = pairwise(sizes)
    return Network.from_layers(
        [(rng.normal(size=shape), rng.normal(size=shape[1]), "tanh") for shape in shapes]
    )


@given(st.data())
def test_random_edits_agree_with_a_dictionary_of_neurons(data):
    network, neurons, links = edits.EMPTY, {}, {}
    number = st.integers(-8, 8).map(lambda k: k / 4)
    smooth = st.sampled_from([name for name in SINGLE if name != "step"])
    for _ in range(30):
        action = data.draw(st.sampled_from("aaccccccdrwbk")) if len(neurons) > 2 else "a"
        a, b = (data.draw(st.sampled_from(sorted(neurons) or [0])) for _ in "ab")
        if action == "a":
            role = data.draw(st.sampled_from(["input", "hidden", "hidden", "output"]))
            name, bias = data.draw(smooth), data.draw(number)
            network, (new,) = edits.add_neurons(network, 1, role, Activation(name), bias)
            neurons[int(new)] = [role, name, bias]
        elif action == "c" and not edits.refusal(network, a, b):
            links[a, b] = data.draw(number)
            network = edits.connect(network, a, b, links[a, b])
        elif action in "dw" and links:
            pair = data.draw(st.sampled_from(sorted(links)))
            links[pair] = data.draw(number)
            network = edits.set_weights(network, *pair, links[pair])
            if action == "d":
                network = edits.disconnect(network, *pair)
                del links[pair]
        elif action == "r":
            network, links = edits.remove_neurons(network, a), {k: w for k, w in links.items() if a not in k}
            del neurons[a]
        elif action in "bk" and neurons[a][0] != "input":
            neurons[a][1:] = data.draw(smooth), data.draw(number)
            network = edits.set_biases(
                edits.set_activation(network, a, Activation(neurons[a][1])), a, neurons[a][2]
            )

    inputs = {n: 0.3 * k - 0.5 for k, n in enumerate(n for n in sorted(neurons) if neurons[n][0] == "input")}

    def value(n):
        z = neurons[n][2] + sum(w * value(a) for (a, b), w in links.items() if b == n)
        return inputs[n] if n in inputs else Activation(neurons[n][1])(np.array([z]))[0]

    assert network.parameter_count == len(links) + len(neurons) - len(inputs)
    if inputs:
        wanted = [value(n) for n in sorted(neurons) if neurons[n][0] == "output"]
        assert network([list(inputs.values())])[0] == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("source", "target", "reason"),
    [(1, 0, "input"), (1, 1, "itself"), (3, 1, "cycle"), (5, 6, "output"), (1, 3, "already")],
)
def test_impossible_links_are_refused_with_the_reason(source, target, reason):
    assert reason in edits.refusal(dense(1, 2, 2, 2), source, target)


def test_a_cycle_cannot_be_forced():
    with pytest.raises(InputError, match="cycle"):
        edits.connect(dense(1, 2, 2, 1), 3, 1)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_weights_stay_finite(value):
    with pytest.raises(InputError, match="finite"):
        edits.set_weights(dense(1, 2, 1), 0, 1, value)


@pytest.mark.parametrize("form", ["sealed", "textbook"])
def test_towers_survive_regrouping(form):
    network, x = explorer.towers("x y", [(0, 1)] * 2, 9, form=form), np.linspace(0, 1, 31)
    assert grouped(graph(network)).on_grid(x, x) == pytest.approx(network.on_grid(x, x), abs=1e-6)


def test_a_block_follows_its_numbers():
    network, inputs = edits.add_neurons(edits.EMPTY, 2, "input")
    network, output = edits.add_neurons(network, 1, "output")
    block = Block("tower2", (0.5, 0.5), (0.2, 0.2))
    network, ids = block.add_to(network)
    for port in (0, 1):
        network = edits.connect(network, inputs[port], *block.entries(ids, port))
    exits, heights = block.exits(ids)
    network = edits.connect(network, exits, output, heights)
    points = [[0.5, 0.5], [0.5, 2], [3, 2], [3.6, 2]]
    assert network(points)[:, 0] == pytest.approx([1, 0, 0, 0], abs=1e-6)
    moved = Block("tower2", (3, 2), (1, 0.4), -2, 300).written_to(network, ids)
    assert moved(points)[:, 0] == pytest.approx([0, 0, -2, 0], abs=1e-6)
