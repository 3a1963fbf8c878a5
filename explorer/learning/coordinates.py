"""A network's parameters as one vector, in units in which its inputs and outputs are standardised."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from explorer.arrays import Floats, Ints
from explorer.constructions.dense import deviations
from explorer.network.graph import ends, key
from explorer.network.groups import Group, Link, Matrix
from explorer.network.network import Network


def flattened(network: Network) -> tuple[Floats, Ints]:
    """All parameters and their keys: for each group its biases, then each link's weights unit by unit."""
    ids, values, keys = {group.id: group.neurons for group in network.groups}, [], []
    for group in network.weighted:
        values.append(group.bias)
        keys.append(key(group.neurons, group.neurons))
        for link in group.links:
            w, sources = link.weights, ids[link.source]
            values.append(link.values.T.ravel())
            if isinstance(w, np.ndarray):
                keys.append(key(sources, group.neurons[:, None]).ravel())
            else:
                keys.append(key(sources[w.indices], group.neurons.repeat(np.diff(w.indptr))))
    return np.concatenate(values), np.concatenate(keys)


def spans(network: Network) -> list[tuple[Group, slice, list[slice]]]:
    """Where each group's biases, and the weights of each of its links, lie in the vector."""
    found, end = [], 0
    for group in network.weighted:
        sizes = [group.size, *(link.values.size for link in group.links)]
        bias, *links = (slice(end, end := end + size) for size in sizes)
        found.append((group, bias, links))
    return found


def shaped(values: Floats, like: Matrix) -> Matrix:
    """A link's span of the vector as a matrix of shape (units, sources), which shares its memory."""
    if isinstance(like, np.ndarray):
        return values.reshape(like.shape[::-1])
    matrix = sparse.csr_array((values, like.indices, like.indptr), like.shape[::-1])
    matrix.data = values  # SciPy copies a small view of a large array.
    return matrix


def rebuilt(network: Network, values: Floats) -> Network:
    """The same links and frozen marks, with these parameters."""
    groups = {group.id: group for group in network.groups}
    for group, bias, places in spans(network):
        links = []
        for link, place in zip(group.links, places, strict=True):
            links.append(Link(link.source, shaped(values[place], link.weights).T.copy()))
        groups[group.id] = replace(group, bias=values[bias].copy(), links=tuple(links))
    return Network(groups.values(), network.frozen)


def given(network: Network) -> list[Group]:
    """The groups whose values no parameter changes: the inputs, then their lifts."""
    return [group for group in network.groups if group.role in ("input", "lift")]


def features(network: Network, points: Floats) -> Floats:
    """The values of the given groups: shape (their units, rows)."""
    return np.vstack([points.T, *(network.units_at(g.neurons, points).T for g in given(network)[1:])])


class Coordinates:
    """Training moves a point, which starts at zero and has a coordinate for each free parameter.

    It sees each input, lift and (if `scaled_outputs`) linear output as (value − mean) / spread. A weight w is
    then w · its source's spread / its target's, and the biases take up the means.
    """

    def __init__(self, network: Network, x: Floats, y: Floats, scaled_outputs: bool) -> None:
        self.network = network
        ids, outputs = network.neurons, network.with_role("output")
        mean, spread = np.zeros(len(ids)), np.ones(len(ids))
        self._given = np.searchsorted(ids, np.concatenate([group.neurons for group in given(network)]))
        self._outputs = np.searchsorted(ids, outputs)
        columns = features(network, x).T
        mean[self._given], spread[self._given] = columns.mean(axis=0), deviations(columns)
        for group in network.weighted:
            if scaled_outputs and group.role == "output" and group.activation.name == "identity":
                own = y[:, np.searchsorted(outputs, group.neurons)]
                places = np.searchsorted(ids, group.neurons)
                mean[places], spread[places] = own.mean(axis=0), deviations(own)
        self._mean, self._spread, self.output_spread = mean, spread, spread[self._outputs]

        self._raw, keys = flattened(network)
        sources, targets = (np.searchsorted(ids, end) for end in ends(keys))
        self._biases = biases = np.flatnonzero(sources == targets)
        self._owners, self._targets = targets[biases], targets
        self._factors = np.where(sources == targets, 1, spread[sources]) / spread[targets]
        self._means = np.where(sources == targets, 0, mean[sources])
        self.start = self._raw.copy()
        self.start[biases] += self._shifts(self._raw) - mean[self._owners]
        self.start *= self._factors

        self._free = free = ~np.isin(keys, network.frozen)
        self.size = int(free.sum())
        self.weights = (free & (sources != targets)).astype(float)
        """1 for each parameter that is a free weight, and 0 for the others. Likewise `hidden_biases`."""
        self.hidden_biases = (free & (sources == targets) & ~np.isin(targets, self._outputs)).astype(float)
        self.directions: Matrix | None = None
        """How the parameters change with each coordinate, unless one for one: shape (parameters, size)."""
        if not free.all():
            # A frozen bias cannot take up the means, so its standardised form moves with its unit's weights.
            bias_of, moving = np.zeros(len(ids), int), np.flatnonzero(free)
            bias_of[self._owners] = biases
            tied = bias_of[targets[moving]]
            drag = ~free[tied] * (self._means / spread[sources])[moving]
            entries = np.concatenate([np.ones(self.size), drag]) / np.tile(np.hypot(1, drag), 2)
            where = np.concatenate([moving, tied]), np.tile(np.arange(self.size), 2)
            self.directions = sparse.csr_array((entries, where), (len(free), self.size))

    def standardised(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """Shapes (inputs and lifts, rows) and (outputs, rows)."""
        first, second = (
            np.ascontiguousarray((values - self._mean[places, None]) / self._spread[places, None])
            for values, places in ((features(self.network, x), self._given), (y.T, self._outputs))
        )
        return first, second

    def change(self, point: Floats) -> Floats:
        """Of the standardised parameters, from `start`."""
        return point if self.directions is None else self.directions @ point

    def pulled_back(self, gradient: Floats) -> Floats:
        """From derivatives by the standardised parameters, along the first axis, those by the coordinates."""
        return gradient if self.directions is None else self.directions.T @ gradient

    def network_at(self, point: Floats) -> Network:
        """Builds the network at a point, in the data's own units."""
        if not point.any():
            return self.network
        change = self.change(point) / self._factors
        change[self._biases] -= self._shifts(change)
        return rebuilt(self.network, np.where(self._free, self._raw + change, self._raw))

    def _shifts(self, values: Floats) -> Floats:
        """For each bias, what the sources' means add to its unit's sum."""
        return np.bincount(self._targets, values * self._means)[self._owners].astype(float)
