"""Edits, by neuron id. Each gives a new Network, in which all else is as it was.

Where ids and values are taken together, they are broadcast against each other: `sources[:, None]` with
`targets` means every pair.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Bools, Ints, distinct
from explorer.errors import InputError
from explorer.network.activations import IDENTITY, SIGMOID, Activation
from explorer.network.graph import (
    INPUT,
    LIFT,
    LINK,
    NEURON,
    OUTPUT,
    Graph,
    coded,
    graph,
    grouped,
    key,
    keys,
    neuron_rows,
    table,
)
from explorer.network.groups import LIFTS_ARE_FIXED, Group, Link, Matrix, Role
from explorer.network.network import Network

MOST_NEURONS = 1_000_000
MOST_LINKS = 5_000_000
EMPTY = grouped(Graph(np.empty(0, NEURON), np.empty(0, LINK)))


def check_size(neurons: int, links: int) -> None:
    for count, most, what in ((neurons, MOST_NEURONS, "neurons"), (links, MOST_LINKS, "links")):
        if count > most:
            raise InputError(f"That would make {count:,} {what}; the editor's limit is {most:,}.")


def free_ids(network: Network, count: int) -> Ints:
    """Above all in use, so that a new input or output comes last."""
    check_size(sum(group.size for group in network.groups) + count, 0)
    return np.arange(count) + max((int(g.neurons[-1]) + 1 for g in network.groups if g.size), default=0)


def add_neurons(
    network: Network, count: int, role: Role, activation: Activation = IDENTITY, bias: ArrayLike = 0.0
) -> tuple[Network, Ints]:
    ids, flat = free_ids(network, count), graph(network)
    rows = neuron_rows(ids, role, *((IDENTITY, 0) if role == "input" else (activation, bias)))
    return grouped(flat.with_rows(np.concatenate([flat.neurons, rows]), flat.links, [activation])), ids


def add_lifts(network: Network, pairs: Sequence[tuple[int, int]]) -> tuple[Network, Ints]:
    """A lift for each pair of inputs, which are counted from 0: (0, 0) is x², and (0, 1) is xy."""
    places = np.array(pairs, int).reshape(-1, 2)
    if ((places < 0) | (places >= network.inputs)).any():
        raise InputError(f"A lift multiplies two of the network's inputs, and it has {network.inputs}.")
    ids, flat, factors = free_ids(network, len(places)), graph(network), network.groups[0].neurons[places]
    links = table(LINK, factors, ids[:, None], 1 + (factors[:, :1] == factors[:, 1:]))
    neurons = np.concatenate([flat.neurons, neuron_rows(ids, "lift", IDENTITY, 1.0)])
    return grouped(flat.with_rows(neurons, np.concatenate([flat.links, links]))), ids


def remove_neurons(network: Network, ids: ArrayLike) -> Network:
    """Removes neurons and their links.

    An input takes its lifts with it. The last output of a softmax, always 1, becomes a sigmoid.
    """
    for group in network.groups:
        if group.activation.joint and group.size > 1 == len(np.setdiff1d(group.neurons, ids)):
            network = set_activation(network, group.neurons, SIGMOID)
    flat = graph(network)
    if len(lifts := flat.with_role("lift")):
        ids = np.append(ids, flat.between(ids, lifts)["target"])
    cut = np.isin(flat.links["source"], ids) | np.isin(flat.links["target"], ids)
    return grouped(
        replace(flat, neurons=flat.neurons[~np.isin(flat.neurons["id"], ids)], links=flat.links[~cut])
    )


def refusal(network: Network, sources: ArrayLike, targets: ArrayLike) -> str:
    """Why these neurons cannot all feed those; empty if they can."""
    flat = graph(network)
    start, end = distinct(flat.places(sources)), distinct(flat.places(targets))
    if (flat.neurons["role"][end] == INPUT).any():
        return "Nothing can feed an input."
    if (flat.neurons["role"][end] == LIFT).any():
        return LIFTS_ARE_FIXED
    if np.isin(start, end).any():
        return "A neuron cannot feed itself."
    if flat.downstream(targets)[start].any():
        return "That link would close a cycle."
    if (flat.neurons["role"][start] == OUTPUT).any():
        return "An output feeds nothing."
    if len(flat.between(sources, targets)) == len(start) * len(end):
        return "They are linked already."
    return ""


def connect(network: Network, sources: ArrayLike, targets: ArrayLike, weights: ArrayLike = 1.0) -> Network:
    """Adds links. Those that exist keep their weights."""
    flat = graph(network)
    check_size(0, len(flat.links) + np.broadcast(sources, targets).size)
    links = np.concatenate([table(LINK, sources, targets, weights), flat.links])
    return grouped(flat.with_rows(flat.neurons, links))


def disconnect(network: Network, sources: ArrayLike, targets: ArrayLike) -> Network:
    flat = graph(network)
    cut = np.isin(keys(flat.links), keys(table(LINK, sources, targets, 0)))
    if np.isin(flat.links["target"][cut], flat.with_role("lift")).any():
        raise InputError("A lift needs both its factors. Delete the lift itself.")
    return grouped(replace(flat, links=flat.links[~cut]))


def set_activation(network: Network, ids: ArrayLike, activation: Activation) -> Network:
    """Gives the neurons an activation. Inputs and lifts have none, and are passed over.

    A softmax is given to all the outputs, and is taken from all that share it.
    """
    flat = graph(network)
    if activation.joint and np.isin(ids, outputs := flat.with_role("output")).any():
        if len(outputs) < 2:
            raise InputError("A softmax needs two or more outputs. For one probability, use a sigmoid.")
        ids = np.append(ids, outputs)
    for group in network.groups:
        if group.activation.joint and np.isin(group.neurons, ids).any():
            ids = np.append(ids, group.neurons)
    neurons, places = flat.neurons.copy(), flat.places(ids).ravel()
    places = places[~np.isin(neurons["role"][places], (INPUT, LIFT))]
    neurons["kind"][places], neurons["slope"][places], neurons["curve"][places] = coded(activation)
    return grouped(flat.with_rows(neurons, flat.links, [activation]))


def set_frozen(network: Network, sources: ArrayLike, targets: ArrayLike, frozen: bool = True) -> Network:
    """Keeps weights from training, or frees them. A neuron paired with itself stands for its bias.

    Pairs that are no parameter are passed over.
    """
    chosen = np.intersect1d(key(sources, targets), graph(network).parameters())
    return Network(network.groups, (np.union1d if frozen else np.setdiff1d)(network.frozen, chosen))


def is_frozen(network: Network, sources: ArrayLike, targets: ArrayLike) -> Bools:
    """For each pair, as `set_frozen` takes them."""
    return np.isin(key(sources, targets), network.frozen)


# The two edits that are dragged work on the groups, and copy only the arrays that they touch.


def set_biases(network: Network, ids: ArrayLike, values: ArrayLike) -> Network:
    rows = table(LINK, 0, ids, values)
    groups, found = list(network.groups), 0
    for index, group, here, units in _owners(network, rows["target"]):
        bias = group.bias.copy()
        bias[units] = rows["weight"][here]
        groups[index], found = replace(group, bias=bias), found + len(units)
    if found < len(rows):
        raise InputError("There is no such bias.")
    return Network(groups, network.frozen)


def set_weights(network: Network, sources: ArrayLike, targets: ArrayLike, values: ArrayLike) -> Network:
    """Of links that exist."""
    wanted = table(LINK, sources, targets, values)
    by_id, groups, found = {group.id: group for group in network.groups}, list(network.groups), 0
    for index, group, here, units in _owners(network, wanted["target"]):
        links = list(group.links)
        for k, link in enumerate(links):
            fed, rows = _find(by_id[link.source].neurons, wanted["source"][here])
            if len(rows):
                links[k] = Link(
                    link.source, _assigned(link.weights, rows, units[fed], wanted["weight"][here][fed])
                )
                found += len(rows)
        groups[index] = replace(group, links=tuple(links))
    if found < len(wanted):
        raise InputError("There is no such link.")
    return Network(groups, network.frozen)


def _assigned(weights: Matrix, rows: Ints, units: Ints, values: ArrayLike) -> Matrix:
    if isinstance(weights, np.ndarray):
        weights = weights.copy()
        weights[rows, units] = values
        return weights
    stored = np.arange(weights.shape[1]).repeat(np.diff(weights.indptr)) * weights.shape[0] + weights.indices
    exist, places = _find(stored, units * weights.shape[0] + rows)
    if not exist.all():
        raise InputError("There is no such link.")
    data = weights.data.copy()
    data[places] = values
    return type(weights)((data, weights.indices, weights.indptr), weights.shape)


def _owners(network: Network, ids: Ints) -> Iterator[tuple[int, Group, Bools, Ints]]:
    """Each group after the inputs that holds some of the ids: its place, itself, which ids, and where."""
    for index, group in enumerate(network.groups[1:], 1):
        here, units = _find(group.neurons, ids)
        if len(units):
            if group.role == "lift":
                raise InputError(LIFTS_ARE_FIXED)
            yield index, group, here, units


def _find(ascending: Ints, wanted: Ints) -> tuple[Bools, Ints]:
    """Which of the wanted values are there, and the places of those."""
    places = np.searchsorted(ascending, wanted)
    there = places < len(ascending)
    there[there] = ascending[places[there]] == wanted[there]
    return there, places[there]
