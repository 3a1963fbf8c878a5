"""A change of the inputs' scale, taken into the weights and biases."""

import numpy as np

from explorer.arrays import distinct
from explorer.network import edits
from explorer.network.graph import LINK, graph, keys, table
from explorer.network.network import Network


def substituted(network: Network, count: int, gain: float, shift: float) -> Network:
    """The network that gives at s what this one gives at x = gain · s + shift, in its first inputs."""
    flat, changed = graph(network), network.groups[0].neurons[:count]
    inputs = network.groups[0].neurons.tolist()
    maps = {own: (gain, shift) if own in changed else (1.0, 0.0) for own in inputs}
    # What each source becomes: a sum of sources, and a constant.
    expansions = {own: ([(own, g)], h) for own, (g, h) in maps.items()}
    for lift in flat.with_role("lift").tolist():
        first, second = flat.factors(lift).tolist()
        (g, h), (k, m) = maps[first], maps[second]
        expansions[lift] = [(lift, g * k), (first, g * m), (second, h * k)], h * m
    links, biases, parts = flat.tunable(flat.links), flat.neurons["bias"].copy(), [np.empty(0, LINK)]
    for source, (terms, constant) in expansions.items():
        out = links[links["source"] == source]
        parts += [table(LINK, own, out["target"], factor * out["weight"]) for own, factor in terms]
        biases[flat.places(out["target"])] += constant * out["weight"]
    new = np.concatenate(parts)
    if not len(new):
        return network
    _, firsts, homes = np.unique(keys(new), return_index=True, return_inverse=True)
    sources, targets, fed = new["source"][firsts], new["target"][firsts], distinct(new["target"])
    if (missing := ~np.isin(keys(new)[firsts], keys(links))).any():
        network = edits.connect(network, sources[missing], targets[missing])
    network = edits.set_weights(network, sources, targets, np.bincount(homes, new["weight"]))
    return edits.set_biases(network, fed, biases[flat.places(fed)])
