"""Edits, by neuron id. Each gives a new Network, in which all else is as it was.

Where ids and values are taken together, they are broadcast against each other: `sources[:, None]` with
`targets` means every pair.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Bools, Ints, distinct, find, members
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
from explorer.network.groups import LIFTS_ARE_FIXED, Group, Link, Matrix, Role, with_values
from explorer.network.network import Network

MOST_NEURONS = 2_500_000
MOST_LINKS = 5_000_000
EMPTY = grouped(Graph(np.empty(0, NEURON), np.empty(0, LINK)))


def check_size(neurons: int, links: int) -> None:
    for count, most, what in ((neurons, MOST_NEURONS, "neurons"), (links, MOST_LINKS, "links")):
        if count > most:
            raise InputError(f"That would make {count:,} {what}; the editor's limit is {most:,}.")


def can_reshape(network: Network) -> bool:
    """Whether it is small enough for the edits that work on its tables."""
    return sum(group.size for group in network.groups) <= MOST_NEURONS


def _tables(network: Network) -> Graph:
    if not can_reshape(network):
        raise InputError(
            f"With more than {MOST_NEURONS:,} neurons, only weights and biases can be edited. This "
            f"network has {len(network.neurons):,}."
        )
    return graph(network)


def free_ids(network: Network, count: int) -> Ints:
    """Above all in use, so that a new input or output comes last."""
    check_size(sum(group.size for group in network.groups) + count, 0)
    return np.arange(count) + max((int(g.neurons[-1]) + 1 for g in network.groups if g.size), default=0)


def add_neurons(
    network: Network, count: int, role: Role, activation: Activation = IDENTITY, bias: ArrayLike = 0.0
) -> tuple[Network, Ints]:
    flat, ids = _tables(network), free_ids(network, count)
    rows = neuron_rows(ids, role, *((IDENTITY, 0) if role == "input" else (activation, bias)))
    flat = flat.with_rows(np.concatenate([flat.neurons, rows]), flat.links, [activation])
    return grouped(flat), ids


def add_lifts(network: Network, pairs: Sequence[tuple[int, int]]) -> tuple[Network, Ints]:
    """A lift for each pair of inputs, which are counted from 0: (0, 0) is x², and (0, 1) is xy."""
    places = np.array(pairs, int).reshape(-1, 2)
    if ((places < 0) | (places >= network.inputs)).any():
        raise InputError(f"A lift multiplies two of the network's inputs, and it has {network.inputs}.")
    ids, flat, factors = free_ids(network, len(places)), _tables(network), network.groups[0].neurons[places]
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
    flat = _tables(network)
    if len(lifts := flat.with_role("lift")):
        ids = np.append(ids, flat.between(ids, lifts)["target"])
    cut = np.isin(flat.links["source"], ids) | np.isin(flat.links["target"], ids)
    neurons = flat.neurons[~np.isin(flat.neurons["id"], ids)]
    flat = Graph(neurons, flat.links[~cut], flat.frozen, flat.curves)
    return grouped(flat)


def refusal(network: Network, sources: ArrayLike, targets: ArrayLike) -> str:
    """Why these neurons cannot all feed those; empty if they can."""
    flat = graph(network)
    start, end = flat.rows(distinct(sources)), flat.rows(distinct(targets))
    if (end["role"] == INPUT).any():
        return "Nothing can feed an input."
    if (end["role"] == LIFT).any():
        return LIFTS_ARE_FIXED
    if np.isin(start["id"], end["id"]).any():
        return "A neuron cannot feed itself."
    if _feeds(network, end["id"], start["id"]):
        return "That link would close a cycle."
    if (start["role"] == OUTPUT).any():
        return "An output feeds nothing."
    if len(flat.between(sources, targets)) == len(start) * len(end):
        return "They are linked already."
    return ""


def _feeds(network: Network, sources: Ints, targets: Ints) -> bool:
    """Whether any of the sources feeds any of the targets, however indirectly."""
    reached, left = dict[int, Bools](), len(targets)
    for group in network.groups:
        own = np.zeros(group.size, bool)
        own[find(group.neurons, sources)[1]] = True
        for link in (link for link in group.links if link.source in reached):
            own |= reached[link.source] @ with_values(link.weights, np.ones(link.values.size, bool))
        if own[units := find(group.neurons, targets)[1]].any():
            return True
        if not (left := left - len(units)):
            break
        if own.any():
            reached[group.id] = own
    return False


def connect(network: Network, sources: ArrayLike, targets: ArrayLike, weights: ArrayLike = 1.0) -> Network:
    """Adds links. Those that exist keep their weights."""
    flat = _tables(network)
    check_size(0, len(flat.links) + np.broadcast(sources, targets).size)
    flat = flat.with_rows(flat.neurons, np.concatenate([table(LINK, sources, targets, weights), flat.links]))
    return grouped(flat)


def disconnect(network: Network, sources: ArrayLike, targets: ArrayLike) -> Network:
    flat = _tables(network)
    cut = np.isin(keys(flat.links), keys(table(LINK, sources, targets, 0)))
    if np.isin(flat.links["target"][cut], flat.with_role("lift")).any():
        raise InputError("A lift needs both its factors. Delete the lift itself.")
    return grouped(flat.with_rows(flat.neurons, flat.links[~cut]))


def set_activation(network: Network, ids: ArrayLike, activation: Activation) -> Network:
    """Gives the neurons an activation. Inputs and lifts have none, and are passed over.

    A softmax is given to all the outputs, and is taken from all that share it.
    """
    flat = _tables(network)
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
    chosen = np.intersect1d(key(sources, targets), _tables(network).parameters())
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
            fed, rows = find(by_id[link.source].neurons, wanted["source"][here])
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
    columns = distinct(units)
    which, rank = members(weights.indptr[columns + 1] - weights.indptr[columns])
    entries = weights.indptr[columns][which] + rank
    stored = columns[which] * weights.shape[0] + weights.indices[entries]
    exist, places = find(stored, units * weights.shape[0] + rows)
    if not exist.all():
        raise InputError("There is no such link.")
    data = weights.data.copy()
    data[entries[places]] = values
    return with_values(weights, data)


def _owners(network: Network, ids: Ints) -> Iterator[tuple[int, Group, Bools, Ints]]:
    """Each group after the inputs that holds some of the ids: its place, itself, which ids, and where."""
    for index, group in enumerate(network.groups[1:], 1):
        here, units = find(group.neurons, ids)
        if len(units):
            if group.role == "lift":
                raise InputError(LIFTS_ARE_FIXED)
            yield index, group, here, units
