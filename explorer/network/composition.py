"""One network fed into another. The first one's outputs become the middle neurons, between the two."""

import numpy as np
from scipy import sparse

from explorer.arrays import Bools, Floats, Ints, distinct
from explorer.errors import InputError
from explorer.network import edits
from explorer.network.activations import IDENTITY
from explorer.network.graph import (
    HIDDEN,
    KINDS,
    LINK,
    OUTPUT,
    Graph,
    RecordArray,
    ends,
    graph,
    grouped,
    key,
    keys,
    neuron_rows,
    table,
)
from explorer.network.network import Network
from explorer.words import counted


def compose(first: Network, second: Network) -> Network:
    """The network that computes second(first(x)), with no linear neuron left between them."""
    return merge_linear(*chain_networks(first, second))


def chain_networks(first: Network, second: Network) -> tuple[Network, Ints]:
    """Feeds the second network from the first one's outputs. Gives the whole, and those neurons' ids.

    The first network's neurons keep their ids.
    """
    _check_chain(first, second)
    before, after, middle = graph(first), graph(second), first.with_role("output")
    edits.check_size(0, len(before.links) + len(after.links))
    inputs = after.places(second.with_role("input"))
    own = np.delete(after.neurons, inputs)
    own["id"] = edits.free_ids(first, len(own))
    new_ids = np.insert(own["id"], inputs - np.arange(len(inputs)), middle)

    def renumbered(ids: Ints) -> Ints:
        return new_ids[after.places(ids)]

    neurons = before.neurons.copy()
    neurons["role"][before.places(middle)] = HIDDEN
    links = table(
        LINK, *(renumbered(after.links[end]) for end in ("source", "target")), after.links["weight"]
    )
    frozen = np.union1d(first.frozen, key(*map(renumbered, ends(second.frozen))))
    tables = np.concatenate([neurons, own]), np.concatenate([before.links, links])
    return grouped(Graph.of(*tables, frozen, [*before.curves.values(), *after.curves.values()])), middle


def _check_chain(first: Network, second: Network) -> None:
    for name, network in (("first", first), ("second", second)):
        if not (network.inputs and network.outputs):
            raise InputError(f"The {name} network needs an input and an output before it can be composed.")
    if first.outputs != second.inputs:
        raise InputError(
            f"The first network has {counted(first.outputs, 'output')}, but the second has "
            f"{counted(second.inputs, 'input')}. To be composed, they must have equally many."
        )
    if any(group.activation.joint for group in first.groups):
        raise InputError(
            "The first network ends in a softmax, which cannot feed other neurons. "
            "Give its outputs another activation."
        )
    if len(second.with_role("lift")):
        raise InputError(
            "The second network has lifts, such as x² or xy. A lift multiplies the inputs of the whole "
            "network, so only the first network may have them."
        )


def merge_linear(network: Network, ids: Ints) -> Network:
    """Takes the linear ones among these hidden neurons into the weights and biases of those that they feed.

    A new weight or bias is frozen only if all the numbers that it is made of were.
    """
    flat = graph(network)
    ids = ids[flat.rows(ids)["kind"] == KINDS.index(IDENTITY.name)]
    # One that feeds another of them must wait until that one is gone.
    waiting = distinct(flat.between(ids, ids)["source"])
    ids = np.setdiff1d(ids, waiting)
    if not len(ids):
        return network
    into, out = flat.between(None, ids), flat.between(ids, None)
    paths = np.bincount(ids.searchsorted(into["target"]), minlength=len(ids))[ids.searchsorted(out["source"])]
    most = min(int(paths.sum()), len(distinct(into["source"])) * len(distinct(out["target"])))
    edits.check_size(0, len(flat.links) - len(into) - len(out) + most)

    # A bias is written as the weight from one more neuron, the last, whose value is always 1.
    count, own = len(flat.neurons), flat.neurons["id"]
    sources = np.append(flat.places(flat.links["source"]), np.full(count, count))
    targets = np.append(flat.places(flat.links["target"]), np.arange(count))
    merged = np.append(np.isin(own, ids), False)

    def bypassed(values: Floats | Bools) -> sparse.csr_array:
        whole = sparse.csr_array((values.astype(float), (sources, targets)), (count + 1, count + 1))
        return whole + whole[:, merged] @ whole[merged]

    # The product of the weights alone would lose the links whose weights are zero.
    rows, columns = bypassed(np.ones(len(sources))).nonzero()
    rows, columns = (each[~(merged[rows] | merged[columns])] for each in (rows, columns))
    with np.errstate(over="ignore", invalid="ignore"):
        values = bypassed(np.append(flat.links["weight"], flat.neurons["bias"]))[rows, columns]
    if not np.isfinite(values).all():
        raise InputError("The products of the two networks' weights are too large for floating point.")
    is_bias, neurons = rows == count, flat.neurons.copy()
    neurons["bias"][columns[is_bias]] = values[is_bias]
    new = table(LINK, own[np.where(is_bias, columns, rows)], own[columns], values)
    frozen = _still_frozen(network, ids, new) if len(network.frozen) else network.frozen
    shorter = Graph.of(neurons[~merged[:-1]], new[~is_bias], frozen, flat.curves.values())
    return merge_linear(grouped(shorter), waiting)


def _still_frozen(network: Network, ids: Ints, new: RecordArray) -> Ints:
    """The keys of the `new` parameters that no free one goes into, once the neurons `ids` are merged."""
    flat = graph(network)
    loose = np.isin(keys(new), np.setdiff1d(flat.parameters(), network.frozen))
    is_bias = new["source"] == new["target"]
    for neuron in ids.tolist():
        into, out = flat.between(None, neuron), flat.between(neuron, None)
        free_sources = into["source"][~np.isin(keys(into), network.frozen)]
        free_targets = out["target"][~np.isin(keys(out), network.frozen)]
        through = np.isin(new["target"], out["target"]) & (is_bias | np.isin(new["source"], into["source"]))
        free_bias = key(neuron, neuron) not in network.frozen
        free_before = np.where(is_bias, free_bias, np.isin(new["source"], free_sources))
        loose |= through & (free_before | np.isin(new["target"], free_targets))
    return np.sort(keys(new)[~loose])


def split_network(network: Network, middle: Ints) -> tuple[Network, Network]:
    """The two networks that meet at these neurons, with their ids: the reverse of `chain_networks`."""
    flat = graph(network)
    is_middle = np.isin(flat.neurons["id"], middle)
    later = (flat.downstream(middle) | (flat.neurons["role"] == OUTPUT)) & ~is_middle
    # A neuron that the inputs do not reach is a constant, and goes with the network that it feeds.
    constant = ~flat.downstream(network.with_role("input")) & ~is_middle
    sources, targets = (flat.places(flat.links[end]) for end in ("source", "target"))
    if ((later | is_middle)[sources] & is_middle[targets]).any():
        raise InputError("One middle neuron feeds another, so these are no longer two networks.")
    if (later[targets] & ~(later | is_middle | constant)[sources]).any():
        raise InputError("A link skips the middle neurons, so these are no longer two networks.")

    def part(neurons: RecordArray, kept: Bools, fed: Bools) -> Network:
        links = flat.links[kept[sources] & fed[targets]]
        return grouped(Graph(neurons[kept], links, (), flat.curves))

    before, after = flat.neurons.copy(), flat.neurons.copy()
    before["role"][is_middle] = OUTPUT
    after[is_middle] = neuron_rows(middle, "input", IDENTITY, 0)
    return part(before, ~later, ~later), part(after, later | constant | is_middle, later | constant)
