"""Networks that training can start from."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from explorer.arrays import Floats
from explorer.constructions.dense import HIDDEN_SPREAD, OUTPUT_SPREAD, centring, deviations, few_digits, gains
from explorer.errors import InputError
from explorer.learning.coordinates import features, flattened, given, rebuilt, shaped, spans
from explorer.learning.examples import checked
from explorer.network.activations import SIGMOID
from explorer.network.edits import set_activation
from explorer.network.graph import ends, graph
from explorer.network.groups import Group
from explorer.network.network import Network

SAMPLES = 64
FLAT = 4.0
"""A unit whose sum stays this far to one side of zero has no bend there."""
ENOUGH = 16
"""So many units that bend are worth keeping. A large trained network has many that do not."""
FAR = 3.0
"""Anywhere among evenly spread bends, the sums are at most twice as large as in their midst."""
LOUD = 100.0
"""Outputs that vary so many times more than the targets drown them."""
ASTRAY = 3.0
"""Errors that vary so many times more than the targets show that a network was not made for them."""


class StepUnitsError(InputError):
    """`with_sigmoids` is the remedy."""


def check_trainable(network: Network) -> None:
    """Step units may stay if nothing that they depend on is trained."""
    steps = [group.neurons for group in network.weighted if group.activation.name == "step"]
    if len(network.frozen) == network.parameter_count:
        raise InputError("Every weight and bias is frozen, so there is nothing to train.")
    if steps:
        flat = graph(network)
        trained = ends(np.setdiff1d(flat.parameters(), network.frozen, assume_unique=True))[1]
        if flat.downstream(trained)[flat.places(np.concatenate(steps))].any():
            raise StepUnitsError(
                "Step units cannot be trained by gradients: a step is flat on both sides, so a small change "
                "of its weights changes nothing. Replace the steps with sigmoids, which are smooth steps."
            )


def with_sigmoids(network: Network) -> Network:
    """Sigmoids in place of the step units, with the same weights."""
    steps = [group.neurons for group in network.weighted if group.activation.name == "step"]
    return set_activation(network, np.concatenate(steps), SIGMOID) if steps else network


def reinitialised(
    network: Network, x: ArrayLike, y: ArrayLike, seed: int = 0, *, hidden: bool = True
) -> Network:
    """New weights that put each unit's bend at one of the rows, and linear outputs in the range of y.

    The links and the frozen parameters stay as they are, and so do the hidden units unless `hidden`.
    """
    x, y = checked(network, x, y)
    random = np.random.default_rng(seed)
    values = _given_values(network, x[random.permutation(max(len(x), SAMPLES))[:SAMPLES] % len(x)])
    known, old, keys = set(values), *flattened(network)
    new, free, outputs = old.copy(), ~np.isin(keys, network.frozen), network.with_role("output")
    ids = {group.id: group.neurons for group in network.groups}
    for group, bias, places in spans(network):
        sums, last = partial(_sums, group, places, new, values), group.role == "output"
        if last or hidden:
            # For each weight: its unit, and its source's mean and spread.
            own = slice(bias.stop, places[-1].stop if places else bias.stop)
            units, facts = np.searchsorted(group.neurons, ends(keys[own])[1]), [np.empty((2, 0))]
            for link, span in zip(group.links, places, strict=True):
                spread = deviations(values[link.source])
                # A unit that is all but constant at the samples must not get an enormous weight.
                spread = np.maximum(spread, 0 if link.source in known else 0.1 * spread.mean())
                sources = np.searchsorted(ids[link.source], ends(keys[span])[0])
                facts.append(np.array([values[link.source].mean(axis=0), spread])[:, sources])
            mean, spread = np.hstack(facts)

            linear = last and group.activation.name == "identity"
            wanted = y[:, np.searchsorted(outputs, group.neurons)] if linear else None
            # A sigmoid rises half as fast as the other activations bend.
            width = (
                OUTPUT_SPREAD if last else HIDDEN_SPREAD / (1 if group.activation.spec.steepest < 0.5 else 2)
            )
            new[own] = random.normal(size=len(units)) / spread
            factors = gains(sums(), width, random) * (1 if wanted is None else deviations(wanted))
            new[own] = np.where(free[own], few_digits(new[own] * factors[units]), old[own])
            level = centring(sums()) if wanted is None else wanted.mean(axis=0) - sums().mean(axis=0)
            new[bias] = np.where(free[bias], level, old[bias])
            # What a frozen bias cannot take up falls to the weights of sources that are far from zero.
            lever = free[own] * mean / spread
            shares = (level - new[bias]) / (1 + np.bincount(units, lever**2, group.size))
            new[own] = np.where(free[own], new[own] + shares[units] * lever / spread, old[own])
        values[group.id] = group.activation(sums() + new[bias])
    return rebuilt(network, new)


def within_reach(network: Network, x: Floats, y: Floats, seed: int) -> tuple[Network, str]:
    """The network itself, unless it is so far from the data that gradients cannot help; and what was done.

    Weights near 1 on years near 2,000 are: every unit is flat across the data.
    """
    rows = np.linspace(0, len(x) - 1, SAMPLES).astype(int)
    points, wanted = x[rows], y[rows]
    (layers, outputs), variance = _all_sums(network, points), np.mean(deviations(wanted) ** 2)
    if np.mean((outputs - wanted) ** 2) < 0.9 * variance:
        return network, ""
    known = {group.id for group in given(network)}
    first = [
        group
        for group in network.weighted
        if group.activation.name != "identity" and group.links and {k.source for k in group.links} <= known
    ]
    if first:
        sums = np.hstack([layers[group.id] for group in first])
        low, high = np.sort(sums, axis=0)[[SAMPLES // 16, -1 - SAMPLES // 16]]
        bending = np.sum((low <= FLAT) & (high >= -FLAT))
        if bending < min(len(low) / 2, ENOUGH) and _made_for_elsewhere(network, first, sums):
            note = "The units lay far from the data, so their weights were drawn afresh."
            return reinitialised(network, x, y, seed), note
    if np.ptp(wanted, axis=0).any() and not outputs.var(axis=0).mean() < LOUD**2 * variance:
        note = "The output weights were far too large for the data, and were drawn afresh."
        return reinitialised(network, x, y, seed, hidden=False), note
    return network, ""


def unseen_weights(network: Network, x: Floats, y: Floats) -> Floats:
    """For each parameter, 1 if it leads into or out of a hidden unit that has no bend among the rows, else 0.

    The rows cannot tell where that unit bends, so smoothing must leave what it does elsewhere. But a network
    has nothing to keep if most of its units bend among the rows and it is far off there, as a random one is.
    """
    extremes = [x.argmin(axis=0)[:SAMPLES], x.argmax(axis=0)[:SAMPLES]]
    rows = np.concatenate([np.linspace(0, len(x) - 1, SAMPLES).astype(int), *extremes])
    (layers, outputs), keys, straight = _all_sums(network, x[rows]), flattened(network)[1], []
    for group in network.weighted:
        sums = layers[group.id]
        if group.role == "hidden" and group.activation.name != "identity":
            span = np.array([sums.min(axis=0), sums.max(axis=0)])
            one_sided, slopes = span[0] * span[1] > 0, group.activation.with_derivative(span)[1]
            straight.append(group.neurons[one_sided & (abs(slopes[1] - slopes[0]) < 1e-3)])
    unseen = np.concatenate([[], *straight])
    astray = (np.std(outputs - y[rows], axis=0) > ASTRAY * deviations(y[rows])).all()
    if astray and len(unseen) < network.hidden_units / 2:
        return np.zeros(len(keys))
    return np.isin(ends(keys), unseen).any(axis=0).astype(float)


def _made_for_elsewhere(network: Network, first: list[Group], sums: Floats) -> bool:
    """Whether the first layer's `sums` at the rows are much larger than in the midst of its units' bends.

    They are not on a small part of a network's own domain, although few of its units bend there.
    """
    from scipy.sparse.linalg import lsqr

    def weights(group: Group, source: Group) -> sparse.csr_array:
        links = (link.weights for link in group.links if link.source == source.id)
        return sparse.csr_array(next(links, (source.size, group.size)))

    matrix = sparse.block_array([[weights(group, source) for group in first] for source in given(network)])
    least = lsqr(matrix.T, -np.concatenate([group.bias for group in first]), iter_lim=50)[3]
    return bool(np.mean(sums**2) > FAR**2 * (1 + least**2 / sums.shape[1]))


def _given_values(network: Network, points: Floats) -> dict[int, Floats]:
    """The values of the inputs and lifts, by group: shape (rows, units)."""
    columns, end = features(network, points).T, 0
    return {group.id: columns[:, end : (end := end + group.size)] for group in given(network)}


def _all_sums(network: Network, points: Floats) -> tuple[dict[int, Floats], Floats]:
    """Each weighted group's sums, and the outputs: shapes (rows, units). So few rows are not worth a plan."""
    values, layers, ids = _given_values(network, points), {}, network.with_role("output")
    outputs = np.empty((len(points), len(ids)))
    for group in network.weighted:
        terms = (values[link.source] @ link.weights for link in group.links)
        layers[group.id] = sum(terms, np.tile(group.bias, (len(points), 1)))
        values[group.id] = group.activation(layers[group.id])
        if group.role == "output":
            outputs[:, ids.searchsorted(group.neurons)] = values[group.id]
    return layers, outputs


def _sums(group: Group, places: list[slice], parameters: Floats, values: dict[int, Floats]) -> Floats:
    """Without the biases: shape (rows, units)."""
    total = np.zeros((len(next(iter(values.values()))), group.size))
    for link, span in zip(group.links, places, strict=True):
        total += values[link.source] @ shaped(parameters[span], link.weights).T
    return total
