"""Which units must be evaluated for some chosen neurons, and which sums have a fast path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, product, takewhile
from threading import Lock
from typing import NamedTuple, TypeAlias
from weakref import WeakKeyDictionary

import numpy as np

from explorer.arrays import Bools, Floats, Ints, commonest
from explorer.errors import InputError
from explorer.network.activations import Activation
from explorer.network.fast.boxes import Units
from explorer.network.fast.corners import CornerSum, read_corners
from explorer.network.fast.crossings import CrossingSum, TableSum
from explorer.network.fast.profiles import Profiles, read_profiles
from explorer.network.fast.pyramids import PyramidSum, read_pyramids
from explorer.network.fast.steps import MANY_STEPS, GridPlane, HingeSum, StepSum, steps_on_plane, used
from explorer.network.fast.superposition import Superposition, read_superposition
from explorer.network.fast.tables import CrossingTable, read_table
from explorer.network.groups import Group, Link, Matrix, dense
from explorer.network.steps import IRREGULAR

FEWEST_UNITS = 12
"""Below this many per sum, the plain way is as quick."""
READ_PER_UNIT = 10_000
"""Evaluating one unit the plain way takes about as long as reading so many."""
FEWEST_HINGES = 256
MOST_SUMS = 64
REMEMBERED = 400_000
"""How many units' fast sums are kept, at about 100 bytes each."""

Sums: TypeAlias = list[StepSum | TableSum | CrossingSum | Superposition | PyramidSum]
ScatteredSums: TypeAlias = list[CrossingTable | CornerSum | Superposition]
"""For three inputs or more, which have no grid."""


class _Reading(NamedTuple):
    key: object
    """What a link was read for."""
    sums: Sums
    scattered: ScatteredSums
    units: Bools
    """Those that the sums cover."""


_known: WeakKeyDictionary[Link, dict[bool, _Reading]] = WeakKeyDictionary()
"""For as long as a link lives: its last reading on a slice, and its last among more inputs."""
_lock = Lock()


@dataclass
class Stage:
    """The needed units of one group: activation(Σ weights @ source + Σ fast sums + bias)."""

    id: int
    units: Ints
    activation: Activation
    bias: Floats
    final: bool
    """No other stage is fed by it."""
    columns: Ints
    """Where in the result the units at `rows` go."""
    rows: Ints
    feeds: list[tuple[int, Matrix]] = field(default_factory=list)
    """The source stage's id, and weights shaped (these units, its units)."""
    sums: Sums = field(default_factory=list)
    scattered: ScatteredSums = field(default_factory=list)
    lift: bool = False
    """Whether it is bias · Π source ** weights instead."""

    def total(self, values: dict[int, Floats], count: int, sums: Floats | None = None) -> Floats:
        """z at `count` points, from the values of the stages before: shape (units, count)."""
        if self.lift and self.feeds:
            source = np.vstack([values[self.feeds[0][0]], np.ones(count)])
            return source[self._factors[0]] * source[self._factors[1]] * self.bias[:, None]
        if sums is not None and not self.feeds:
            return sums + self.bias[:, None]
        # One at a time, since the dozens that feed a compiled sum would not fit the cache together.
        terms = (weights @ values[source] for source, weights in self.feeds)
        z: Floats = next(terms) if self.feeds else np.zeros((len(self.units), count))
        for term in terms if sums is None else chain(terms, [sums]):
            z += term
        z += self.bias[:, None]
        return z

    @cached_property
    def _factors(self) -> list[Ints]:
        """Each lift's first and second input. One that it lacks is the place after the last."""
        weights = self.feeds[0][1]
        so_far = dense(weights).cumsum(axis=1)
        return [(so_far < k).sum(axis=1) for k in (1, 2)]


def plan(groups: Sequence[Group], neurons: Ints, plane: GridPlane | None) -> list[Stage]:
    """The stages in order of evaluation. Without a plane, every unit goes the plain way."""
    by_id = {group.id: group for group in groups}
    needed: dict[int, Bools] = {}
    missing = np.ones(len(neurons), bool)
    # Rounding must not move a threshold unit off z = 0, so what feeds one is added up the plain way.
    exact = {group.id for group in groups if group.activation.name == "step"}
    stages: dict[int, Stage] = {}
    links: list[tuple[Stage, int, Matrix, Bools]] = []
    for group in reversed(groups):
        if not group.size:
            continue
        places = group.neurons.searchsorted(neurons)
        columns = (group.neurons.take(places, mode="clip") == neurons).nonzero()[0]
        final = group.id not in needed
        if final and not len(columns):
            continue
        wanted = np.zeros(group.size, bool) if final else needed[group.id].copy()
        missing[columns], wanted[places[columns]] = False, True
        if group.activation.joint:  # each unit of a softmax is fed by all the others
            wanted[:], final = True, False
        units = wanted.nonzero()[0]
        rows = units.searchsorted(places[columns])
        stage = Stage(group.id, units, group.activation, group.bias[units], final, columns, rows)
        stages[group.id], stage.lift = stage, group.role == "lift"
        covered: set[int] = set()
        free = group.id not in exact and len(units) <= MOST_SUMS
        if plane and free and (found := read_superposition(by_id, group, units, plane)):
            (stage.scattered if len(plane.varying) > 2 else stage.sums).append(found[0])
            covered = found[1]
        for link in (link for link in group.links if link.source not in covered):
            source = by_id[link.source]
            weights = link.weights if len(units) == group.size else link.weights[:, units]
            sources = used(weights)
            if group.id in exact:
                exact.add(source.id)
            elif plane and not stage.lift and source.size >= FEWEST_UNITS:
                sources &= ~_take_over(stage, by_id, link, weights, sources, plane)
            if np.count_nonzero(sources):
                needed[source.id] = sources | needed.get(source.id, False)
                links.append((stage, source.id, weights, sources))
    if missing.any():
        raise InputError(f"The network has no neuron with id {neurons[missing][0]}.")
    for stage, source_id, weights, sources in links:
        stage.feeds.append((source_id, _rows(weights, sources, stages[source_id].units)))
    return list(reversed(stages.values()))


def _rows(weights: Matrix, plain: Bools, units: Ints) -> Matrix:
    """The transposed weights from these units, with zeros for those that do not go the plain way."""
    if len(units) < len(plain):
        weights, plain = weights[units], plain[units]
    if not isinstance(weights, np.ndarray) and weights.shape[0] * weights.shape[1] <= 8 * weights.nnz + 1000:
        weights = weights.toarray()
    return weights.T if np.count_nonzero(plain) == len(plain) else weights.T * plain


def _take_over(
    stage: Stage, groups: dict[int, Group], link: Link, weights: Matrix, wanted: Bools, plane: GridPlane
) -> Bools:
    """Give the stage what can be had of one link without a pass over every unit and point; say which."""
    source = groups[link.source]
    taken = np.zeros(source.size, bool)
    if source is plane.inputs:
        stage.bias = stage.bias + plane.origin @ weights
        taken[plane.varying] = True
        return ~taken
    sums = len(stage.units)
    if sums > MOST_SUMS or np.count_nonzero(wanted) < FEWEST_UNITS + 2 * sums + source.size // READ_PER_UNIT:
        return taken
    # An edited network shares links with the one before it, so the groups that lead here are in the key.
    before = [*takewhile(lambda group: group.id != stage.id, groups.values())]
    key = before, stage.units.tolist(), stage.final, plane.varying, plane.origin.tolist()
    in_space = len(plane.varying) > 2
    known = _known.get(link, {}).get(in_space)
    if known is None or known.key != key:
        if in_space:
            known = _Reading(key, [], *_read_scattered(groups, link, stage, weights, plane))
        else:
            found, units = _read_sums(groups, link, stage, weights, wanted, plane)
            known = _Reading(key, found, [], units)
        with _lock:
            own = _known.pop(link, {}) | {in_space: known}
            if (
                source.size + sum(len(each.units) for other in _known.values() for each in other.values())
                > REMEMBERED
            ):
                _known.clear()
            _known[link] = own
    stage.sums += known.sums
    stage.scattered += known.scattered
    return known.units


def _read_scattered(
    groups: dict[int, Group], link: Link, stage: Stage, weights: Matrix, plane: GridPlane
) -> tuple[ScatteredSums, Bools]:
    """Units of no weight are read too, since they show that a grid is regular."""
    sums: ScatteredSums = []
    source, heights = groups[link.source], dense(weights).T
    taken = np.zeros(source.size, bool)
    if not all(own.source == plane.inputs.id for own in source.links):
        table = read_table(groups, link, stage.units.tolist(), heights, plane)
        if table and len(table[0].biases) == 1:
            return [table[0]], table[1]
        for units, profiles, bias in _crossings(groups, source, plane, ~taken):
            if found := read_corners(source.activation, profiles, bias, heights[:, units]):
                sums.append(found[0])
                taken[units] = found[1]
    return sums, taken


def _crossings(
    groups: dict[int, Group], group: Group, plane: GridPlane, wanted: Bools
) -> Iterator[tuple[Units, list[Profiles], Floats]]:
    """Sets of wanted units, with their profiles and whole biases. A few are read without the others."""
    chosen = np.flatnonzero(wanted)
    if few := 2 * len(chosen) < group.size:
        links = tuple(Link(link.source, link.weights[:, chosen]) for link in group.links)
        group = replace(group, neurons=group.neurons[chosen], bias=group.bias[chosen], links=links)
    for units, profiles, held in read_profiles(groups, group, plane, wanted[chosen] if few else wanted):
        yield chosen[units] if few else units, profiles, group.bias[units] + (0 if held is None else held)


def _read_sums(
    groups: dict[int, Group], link: Link, stage: Stage, weights: Matrix, wanted: Bools, plane: GridPlane
) -> tuple[Sums, Bools]:
    sums: Sums = []
    source, heights = groups[link.source], dense(weights).T
    taken = np.zeros(source.size, bool)
    if pyramids := read_pyramids(groups, source, heights, wanted, plane):
        return [pyramids[0]], pyramids[1]
    from_inputs = [own.source == plane.inputs.id for own in source.links]
    if any(from_inputs) and source.activation.spec.reach is not None:
        axis, w, b = steps_on_plane(source, plane)
        taken = wanted & (axis != IRREGULAR)
        # Among very many, a few that an edit has made soft or turned round must not slow the rest.
        usual = w >= commonest(w) / 4 if source.size >= MANY_STEPS else taken
        for d, alike in product((0, 1), (usual, ~usual)):
            if (chosen := wanted & (axis == d) & alike).any():
                pick = slice(None) if chosen.all() else np.flatnonzero(chosen)
                sums.append(StepSum(d, source.activation, w[pick], b[pick], heights[:, pick]))
    if any(from_inputs) and source.activation.name == "relu" and source.size >= FEWEST_HINGES:
        axis, w, b = steps_on_plane(source, plane)
        if len(plane.varying) == 1 and (taken := wanted & (axis == 0)).any():
            sums.append(HingeSum(0, source.activation, w[taken], b[taken], heights[:, taken]))
    if not all(from_inputs) and (table := read_table(groups, link, stage.units.tolist(), heights, plane)):
        # A later unit could magnify the error of a rough sum.
        sums.append(TableSum(table[0], stage.final))
        taken |= table[1]
    if not all(from_inputs) and (left := wanted & ~taken).any():
        for units, profiles, bias in _crossings(groups, source, plane, left):
            # A few edited units are not worth the risk of a retry.
            rough = stage.final and 2 * len(bias) > source.size
            sums.append(CrossingSum(source.activation, profiles, bias, heights[:, units], rough))
            taken[units] = True
    return sums, taken
