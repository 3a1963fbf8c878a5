"""Reads from the weights which units are activation(U(x) + V(y) + … + bias), and their profiles U, V, …."""

from collections.abc import Iterator
from functools import partial, reduce
from operator import iadd
from typing import NamedTuple

import numpy as np
from scipy import sparse

from explorer.arrays import Bools, Floats, Ints
from explorer.network.activations import SIGMOID, STEP, Activation
from explorer.network.fast.boxes import Pick, Units
from explorer.network.fast.steps import GridPlane, steps_on_plane
from explorer.network.groups import Group, Matrix, as_sparse
from explorer.network.steps import IRREGULAR
from explorer.threads import map_threaded

MOST_STEPS = 8
"""Per unit, axis and activation."""


class Profiles(NamedTuple):
    """Σⱼ a[j]·activations[j](w[j]·x + b[j]) for each unit. The arrays have shape (steps, units)."""

    activations: list[Activation]
    a: Floats
    w: Floats
    b: Floats

    def of(self, units: Ints) -> "Profiles":
        return Profiles(self.activations, self.a[:, units], self.w[:, units], self.b[:, units])

    def at(self, pick: Pick, x: Floats) -> Floats:
        terms = []
        for activation, a, w, b in zip(self.activations, self.a, self.w, self.b, strict=True):
            z: Floats = pick(w) * x
            if activation == SIGMOID:  # a/(1 + e⁻ᶻ), in two passes fewer
                np.exp(np.subtract(-pick(b), z, out=z), out=z)
                terms.append(np.divide(pick(a), np.add(z, 1, out=z), out=z))
            else:
                z = activation.overwrite(np.add(z, pick(b), out=z))
                terms.append(np.multiply(z, pick(a), out=z))
        return reduce(iadd, terms)


class Crossings(NamedTuple):
    units: Units
    profiles: list[Profiles]
    held: Floats | None
    """What the steps along the held inputs add to each unit's bias, if there are any."""


def crossed(activation: Activation, u: Floats, v: Floats, bias: Floats | float) -> Floats:
    """activation(u + v + bias), where u and v run along different axes."""
    if activation != SIGMOID:  # in the plain order, so that an exact zero stays one
        return activation.overwrite(u + v + bias)
    u = u + bias
    if np.broadcast(u, v).size < 2 * (u.size + v.size) or min(np.abs(u).max(), np.abs(v).max()) > 300:
        return SIGMOID.overwrite(u + v)
    # An exponential per side of the box, in place of one per point. Only one of them can overflow.
    z = np.exp(-u.clip(-np.inf, 400)) * np.exp(-v.clip(-np.inf, 400))
    z += 1
    return np.divide(1, z, out=z)


def read_profiles(
    groups: dict[int, Group], group: Group, plane: GridPlane, wanted: Bools
) -> Iterator[Crossings]:
    """Sets of wanted units that are fed by a few steps and nothing else, with their profiles."""
    sources = [groups[link.source] for link in group.links]
    usual = max(sources, key=lambda source: source.size).activation
    if usual.spec.reach is None:
        return
    tables = [steps_on_plane(source, plane) for source in sources]
    axis, w, b = tables[0] if len(tables) == 1 else map(np.concatenate, zip(*tables, strict=True))
    if (axis == IRREGULAR).all():
        return
    activations = list(dict.fromkeys([usual, *(source.activation for source in sources)]))
    axes = max(len(plane.varying), 2)
    kinds = [(axes + 1) * activations.index(source.activation) for source in sources]
    feed = _stack([link.weights for link in group.links])
    # Per step: its axis, or the one after the last if it has none, plus a multiple for its activation.
    kind = np.repeat(np.array(kinds, np.int16), [source.size for source in sources])
    kind += np.where(axis == IRREGULAR, axes, axis)
    held, constant = None, (w == 0) & (axis != IRREGULAR)
    if constant.any() and (group.activation != STEP or adds_exactly(group)):
        levels = np.split(b, np.cumsum([source.size for source in sources[:-1]]).astype(int))
        values = np.concatenate([own.activation(z) for own, z in zip(sources, levels, strict=True)])
        held, kind[constant] = feed.T @ np.where(constant, values, 0), -1
    kind = kind.take(feed.indices)
    kind[feed.data == 0] = -1
    # Per kind: its links, and where each unit's begin among them.
    links = [np.flatnonzero(kind == k) for k in range((axes + 1) * len(activations))]
    bounds = [_bounds(kind == k, feed.indptr) if len(found) else None for k, found in enumerate(links)]
    counts = {k: np.diff(starts) for k, starts in enumerate(bounds) if starts is not None}
    regular, unusual = wanted.copy(), np.zeros_like(wanted)
    for k, count in counts.items():
        regular &= count <= (0 if k % (axes + 1) == axes else MOST_STEPS)
        unusual |= count > (0 if k > axes else MOST_STEPS)

    def profiles(units: Units, along: int) -> Profiles:
        rules, entries, present = [], [], []
        for k in range(along, len(bounds), axes + 1):
            if (starts := bounds[k]) is not None:
                count, first = counts[k][units], starts[:-1][units]
                for slot in range(count.max()):
                    rules.append(activations[k // (axes + 1)])
                    entries.append(links[k].take(first + slot, mode="clip"))
                    present.append(slot < count)
        if not rules:
            return Profiles([usual], *np.zeros((3, 1, len(wanted[units]))))
        entry, there = np.array(entries), np.array(present)
        source = feed.indices.take(entry).astype(int)
        arrays = feed.data.take(entry), w.take(source), b.take(source)
        # A unit with fewer steps than the others is filled up with zeros.
        return Profiles(rules, *(arrays if there.all() else (array * there for array in arrays)))

    # The few that an edit has given another activation must not slow the rest.
    for chosen in regular & ~unusual, regular & unusual:
        if chosen.any():
            units = slice(None) if chosen.all() else np.flatnonzero(chosen)
            own = map_threaded(partial(profiles, units), range(axes), group.size)
            yield Crossings(units, own, None if held is None else held[units])


def adds_exactly(group: Group) -> bool:
    """Whether its weights and biases are small and round, so that their order cannot move a sum off zero."""
    numbers = (group.bias, *(link.values for link in group.links))
    return all(np.abs(own).max(initial=0) < 2**20 and np.array_equal(own, own.round()) for own in numbers)


def _bounds(chosen: Bools, columns: Ints) -> Ints:
    before = np.zeros(len(chosen) + 1, np.int32)
    np.cumsum(chosen, out=before[1:])
    return before.take(columns)


def _stack(blocks: list[Matrix]) -> Matrix:
    blocks = [as_sparse(block) for block in blocks]
    return blocks[0] if len(blocks) == 1 else sparse.vstack(blocks, format="csc")
