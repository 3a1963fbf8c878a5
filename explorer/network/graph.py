"""A network as two flat tables, of neurons and of links: the form in which its shape is edited."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from explorer.arrays import Bools, Ints, distinct, find
from explorer.errors import InputError
from explorer.network.activation_specs import SPECS
from explorer.network.activations import JOINT, Activation
from explorer.network.caching import cached_by_network
from explorer.network.curves import ActivationCurve
from explorer.network.groups import Group, Link, Role
from explorer.network.network import Network

RecordArray: TypeAlias = NDArray[Any]
ROLES: tuple[Role, ...] = ("input", "hidden", "output", "lift")
INPUT, HIDDEN, OUTPUT, LIFT = range(4)
KINDS = tuple(SPECS)
NEURON = np.dtype(
    [("id", "i4"), ("role", "i2"), ("kind", "i2"), ("slope", "f8"), ("curve", "i8"), ("bias", "f8")]
)
"""`role` is a place in ROLES, and `kind` one in KINDS. `curve` is a Curve's key, or 0."""
LINK = np.dtype([("source", "i4"), ("target", "i4"), ("weight", "f8")])
LARGE = 60_000
"""Neurons and links."""


@dataclass(frozen=True, eq=False)
class Graph:
    neurons: RecordArray
    """By id."""
    links: RecordArray
    """By target, then source."""
    frozen: ArrayLike = ()
    """As in a Network, but it may name parameters that are gone."""
    curves: Mapping[int, ActivationCurve] = field(default_factory=dict)
    """By key. It may hold some that no neuron has."""

    @classmethod
    def of(
        cls,
        neurons: RecordArray,
        links: RecordArray,
        frozen: ArrayLike = (),
        curves: Iterable[ActivationCurve] = (),
    ) -> "Graph":
        """From rows in any order. Of two for the same neuron or link, the later one counts."""
        by_key = {curve.key: curve for curve in curves}
        return cls(_in_order(neurons, neurons["id"]), _in_order(links, keys(links)), frozen, by_key)

    def with_rows(self, neurons: RecordArray, links: RecordArray, new: Iterable[Activation] = ()) -> "Graph":
        """Other tables, as `of` takes them. `new` are the activations that they bring in."""
        return Graph.of(neurons, links, self.frozen, [*self.curves.values(), *curves_of(new)])

    def places(self, ids: ArrayLike) -> Ints:
        """The rows of these neurons."""
        wanted, known = np.asarray(ids), self.neurons["id"]
        many = wanted.size > LARGE and len(known) and known[-1] < 2 * wanted.size
        if many and 0 <= wanted.min() <= wanted.max() <= known[-1]:  # Looking up is quicker than searching.
            rows = np.zeros(known[-1] + 1, np.int32)
            rows[known] = np.arange(len(known), dtype=np.int32)
            places: Ints = rows[wanted]
        else:
            places = np.searchsorted(known, wanted := wanted.astype(int))
        if (places == len(known)).any() or (known[places] != wanted).any():
            raise InputError("There is no such neuron.")
        return places

    def rows(self, ids: ArrayLike) -> RecordArray:
        """Of these neurons, in the same shape."""
        found: RecordArray = self.neurons[self.places(ids)]
        return found

    def with_role(self, role: Role) -> Ints:
        return self.neurons["id"][self.neurons["role"] == ROLES.index(role)]

    def activation(self, neuron: int) -> Activation:
        return self.activation_in(self.rows(neuron))

    def activation_in(self, row: Any) -> Activation:
        """Of a row of the neurons."""
        return Activation(KINDS[row["kind"]], float(row["slope"]), self.curves.get(int(row["curve"])))

    def between(self, sources: ArrayLike | None, targets: ArrayLike | None) -> RecordArray:
        """The links from any of `sources` to any of `targets`. None stands for all neurons."""
        links = self.links
        for end, ids in (("target", targets), ("source", sources)):
            if ids is not None:
                links = links[np.isin(links[end], ids)]
        return links

    def tunable(self, links: RecordArray) -> RecordArray:
        """Those of these links whose weights are parameters: all but the ones into lifts."""
        lifts = self.with_role("lift")
        return links[~np.isin(links["target"], lifts)] if len(lifts) else links

    def factors(self, lift: int) -> Ints:
        """The ids of the inputs that a lift multiplies; a square has the same one twice."""
        links = self.between(None, lift)
        return links["source"].repeat(links["weight"].astype(int))

    def downstream(self, ids: ArrayLike) -> Bools:
        """For each neuron, whether it is one of these or is fed by them, however indirectly."""
        sources, targets = self.places(self.links["source"]), self.places(self.links["target"])
        reached = np.isin(self.neurons["id"], ids)
        while (new := reached[sources] & ~reached[targets]).any():
            reached[targets[new]] = True
        return reached

    def depths(self) -> Ints:
        """For each neuron, the length of its longest path from the inputs; at least 1 unless it is one."""
        sources, targets = self.places(self.links["source"]), self.places(self.links["target"])
        depths = (self.neurons["role"] != INPUT).astype(np.int32)
        rising = len(depths) + 1
        while rising:
            before, earlier = depths.copy(), rising
            np.maximum.at(depths, targets, before[sources] + 1)
            # Each round settles another layer, unless the links go round in a circle.
            if (rising := int(np.count_nonzero(depths != before))) >= earlier:
                raise InputError("The links form a cycle.")
        return depths

    def parameters(self) -> Ints:
        """The keys of all weights and biases."""
        biased = self.neurons["id"][~np.isin(self.neurons["role"], (INPUT, LIFT))]
        return np.concatenate([keys(self.tunable(self.links)), key(biased, biased)])


def key(sources: ArrayLike, targets: ArrayLike) -> Ints:
    """One number for each weight. No neuron feeds itself, so that pair stands for its bias."""
    return np.asarray(targets, np.int64) << 32 | np.asarray(sources, np.int64)


def ends(keys: Ints) -> tuple[Ints, Ints]:
    """The sources and the targets that these keys stand for."""
    return keys & 0xFFFFFFFF, keys >> 32


def keys(links: RecordArray) -> Ints:
    found = links["target"].astype(np.int64)  # As `key`, but in place, since there may be millions.
    found <<= 32
    found |= links["source"]
    return found


def table(dtype: np.dtype[Any], *columns: ArrayLike) -> RecordArray:
    """Rows from columns, which are broadcast against each other."""
    arrays = np.broadcast_arrays(*columns)
    rows = np.empty(arrays[0].size, dtype)
    for name, array in zip(dtype.names or (), arrays, strict=True):
        rows[name] = array.ravel()
    return rows


def neuron_rows(ids: ArrayLike, role: Role, activation: Activation, bias: ArrayLike) -> RecordArray:
    return table(NEURON, ids, ROLES.index(role), *coded(activation), bias)


def coded(activation: Activation) -> tuple[int, float, int]:
    """Its kind, slope and curve, as a row of neurons holds them."""
    return KINDS.index(activation.name), activation.slope, activation.curve.key if activation.curve else 0


def curves_of(activations: Iterable[Activation]) -> list[ActivationCurve]:
    return [activation.curve for activation in activations if activation.curve]


def graph(network: Network) -> Graph:
    return _LazyGraph(network) if is_large(network) else _small_graph(network)


def is_large(network: Network) -> bool:
    """Whether its tables take long enough to be felt, and so much memory that they are not kept."""
    return network.link_count + len(network.neurons) > LARGE


@cached_by_network(3)
def _small_graph(network: Network) -> Graph:
    whole = _LazyGraph(network)
    return Graph(whole.neurons, whole.links, whole.frozen, whole.curves)


class _LazyGraph(Graph):
    """Answers questions about some neurons from the groups. A whole table is made only if it is asked for."""

    _network: Network

    def __init__(self, network: Network) -> None:
        curves = {curve.key: curve for curve in curves_of(group.activation for group in network.groups)}
        vars(self).update(_network=network, frozen=network.frozen, curves=curves)

    @cached_property
    def neurons(self) -> RecordArray:
        rows = np.concatenate(
            [neuron_rows(g.neurons, g.role, g.activation, g.bias) for g in self._network.groups]
        )
        return _in_order(rows, rows["id"])

    @cached_property
    def links(self) -> RecordArray:
        return self.between(None, None)

    def with_role(self, role: Role) -> Ints:
        return self._network.with_role(role)

    def rows(self, ids: ArrayLike) -> RecordArray:
        wanted = np.asarray(ids, int)
        rows, missing = np.empty(wanted.size, NEURON), wanted.size
        for group in self._network.groups:
            here, units = find(group.neurons, wanted.ravel())
            rows[here] = neuron_rows(group.neurons[units], group.role, group.activation, group.bias[units])
            missing -= len(units)
        if missing:
            raise InputError("There is no such neuron.")
        return rows.reshape(wanted.shape)[()]

    def between(self, sources: ArrayLike | None, targets: ArrayLike | None) -> RecordArray:
        ids = {group.id: group.neurons for group in self._network.groups}
        starts, ends = (None if own is None else distinct(np.asarray(own, int)) for own in (sources, targets))
        links = [np.empty(0, LINK)]
        for group in self._network.groups:
            for link in group.links:
                w, feeding, fed = link.weights, ids[link.source], group.neurons
                if ends is not None and len(units := find(fed, ends)[1]) < len(fed):
                    w, fed = w[:, units], fed[units]
                if starts is not None and len(rows := find(feeding, starts)[1]) < len(feeding):
                    w, feeding = w[rows], feeding[rows]
                if isinstance(w, np.ndarray):
                    links.append(table(LINK, feeding, fed[:, None], w.T))
                else:
                    links.append(table(LINK, feeding[w.indices], fed.repeat(np.diff(w.indptr)), w.data))
        found = np.concatenate(links)
        del links
        return _in_order(found, keys(found))


def grouped(flat: Graph) -> Network:
    """The network whose groups are the neurons of equal depth, role and activation. A softmax stays whole."""
    neurons, links = flat.neurons, flat.links
    inputs = neurons["role"] == INPUT
    if inputs[flat.places(links["target"])].any():
        raise InputError("Nothing can feed an input.")
    slopes = distinct(neurons["slope"])
    variants = slopes.searchsorted(neurons["slope"])
    if flat.curves:  # a curve has no use for a slope, and groups of curves follow the order of their ids
        _, firsts, which = np.unique(neurons["curve"], return_index=True, return_inverse=True)
        variants = np.where(neurons["curve"], firsts[which], variants)
    depths = flat.depths().astype(int)
    if (joint := np.isin(neurons["kind"], [KINDS.index(name) for name in JOINT])).any():
        depths[joint], variants[joint] = depths[joint].max(), 0
    traits = (depths * len(ROLES) + neurons["role"]) * len(KINDS) + neurons["kind"]
    # The inputs are group 0, even when there are none.
    traits = (traits * len(neurons) + variants) * ~inputs
    kinds = distinct(np.append(traits, 0))
    homes = kinds.searchsorted(traits).astype(np.min_scalar_type(len(kinds)))
    del traits, variants, depths
    sources, targets = flat.places(links["source"]), flat.places(links["target"])
    members = _split(homes, len(kinds))
    ranks = np.empty(len(neurons), np.int32)
    for rows in members:
        ranks[rows] = np.arange(len(rows))

    groups = [Group(0, neurons["id"][inputs].astype(int), np.zeros(len(members[0])), role="input")]
    for home, (rows, feeding) in enumerate(zip(members, _split(homes[targets], len(kinds)), strict=True)):
        if home:
            origins, feeds = homes[sources[feeding]], []
            for origin in np.flatnonzero(np.bincount(origins)).tolist():
                some, shape = feeding[origins == origin], (len(members[origin]), len(rows))
                feeds.append(
                    Link(
                        origin,
                        _matrix(links["weight"][some], ranks[sources[some]], ranks[targets[some]], shape),
                    )
                )
            first, ids, bias = neurons[rows[0]], neurons["id"][rows].astype(int), neurons["bias"][rows]
            activation, role = flat.activation_in(first), ROLES[first["role"]]
            groups.append(Group(home, ids, bias, activation, tuple(feeds), role))
    frozen = np.asarray(flat.frozen, np.int64)
    if len(frozen) and not (exist := np.isin(frozen, flat.parameters())).all():
        frozen = frozen[exist]
    return Network(groups, frozen)


def _matrix(weights: RecordArray, rows: Ints, units: Ints, shape: tuple[int, int]) -> Any:
    """From links ordered by unit, then row. It is dense only if every link exists."""
    if len(weights) == shape[0] * shape[1]:
        return weights.reshape(shape[::-1]).T.copy()
    starts = np.searchsorted(units, np.arange(shape[1] + 1, dtype=np.int32)).astype(np.int32)
    return sparse.csc_array((weights, rows, starts), shape)


def _split(labels: Ints, count: int) -> list[Ints]:
    """For each label from 0 to count − 1, where it stands."""
    order = np.argsort(labels, kind="stable").astype(np.int32)
    return np.split(order, np.bincount(labels, minlength=count).cumsum()[:-1])


def _in_order(rows: RecordArray, by: Ints) -> RecordArray:
    if (by[1:] <= by[:-1]).any():
        order = np.argsort(by, kind="stable")
        by = by[order]
        order = order[np.append(by[1:] != by[:-1], True)]
        del by
        rows = rows[order]
    rows.flags.writeable = False
    return rows
