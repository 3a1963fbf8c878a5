"""Undo and redo."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from explorer.arrays import find
from explorer.document.document import Document
from explorer.network.curves import ActivationCurve
from explorer.network.edits import can_reshape
from explorer.network.graph import Graph, RecordArray, graph, grouped, keys
from explorer.network.network import Network
from explorer.threads import slices

CHUNK = 1 << 16
UNPACKED_STEPS = 3
"""This many undo and redo steps, those nearest to the present, are never packed."""
MOST_HUGE_STEPS = 3
"""Of undo, in a network whose shape cannot be edited."""
MIN_PACKED_PARAMETERS = 200
"""A network is packed only if it has more parameters than this."""


class History:
    """Snapshots of a document. `pack` reduces the networks of distant ones to their differences.

    A copy of a History is independent of it, since the two stacks are replaced and never changed.
    """

    def __init__(self, document: Document) -> None:
        self.present = document
        self.last_jump: object = None
        """What marked the step that was last undone or redone as a jump, if anything did."""
        # Each ends in the step next to the present.
        self._past: list[_HistoryEntry] = []
        self._future: list[_HistoryEntry] = []

    @property
    def can_undo(self) -> bool:
        return bool(self._past)

    @property
    def can_redo(self) -> bool:
        return bool(self._future)

    def push(self, document: Document, jump: object = None) -> None:
        """Starts a new step. To go on with the current one, set `present`."""
        past, network = self._past, self.present.scene.model.network
        if network and not can_reshape(network):  # It is too large to pack.
            past = past[-MOST_HUGE_STEPS + 1 :]
        self._past, self._future = [*past, _HistoryEntry(self.present, jump)], []
        self.present = document

    def undo(self) -> None:
        *self._past, step = self._past
        self._future, self.last_jump = [*self._future, _HistoryEntry(self.present, step.jump)], step.jump
        self.present = step.document(self.present)

    def redo(self) -> None:
        *self._future, step = self._future
        self._past, self.last_jump = [*self._past, _HistoryEntry(self.present, step.jump)], step.jump
        self.present = step.document(self.present)

    def pack(self) -> Iterator[None]:
        """Packs the distant steps and unpacks the near ones, so that undo is quick. It yields after each.

        It may run on another thread during edits.
        """
        for steps in (self._past, self._future):
            for nearer, step in pairwise(steps[: -UNPACKED_STEPS - 1 : -1]):
                if step.unpack(nearer):
                    yield None
            for step, nearer in pairwise(steps[: 1 - UNPACKED_STEPS]):
                if step.pack(nearer):
                    yield None


class _HistoryEntry:
    def __init__(self, document: Document, jump: object) -> None:
        self.jump = jump
        self._frozen: ArrayLike = ()
        self._curves: list[ActivationCurve] = []
        self._state: tuple[Document, tuple[_Difference, _Difference] | None] = (document, None)

    def document(self, nearer: Document) -> Document:
        document, differences = self._state
        if not differences:
            return document
        weights = nearer.scene.model.network  # Not `nearer.network`, since its target may be refused.
        assert weights
        base, (neurons, links) = graph(weights), differences
        curves = [*base.curves.values(), *self._curves]
        flat = Graph.of(neurons.restore(base.neurons), links.restore(base.links), self._frozen, curves)
        return _with_network(document, grouped(flat))

    def unpack(self, nearer: "_HistoryEntry") -> bool:
        document, differences = nearer._state
        if differences or not self._state[1]:
            return False
        self._state = self.document(document), None
        return True

    def pack(self, nearer: "_HistoryEntry") -> bool:
        document = self._state[0]
        network, base = document.scene.model.network, nearer._state[0].scene.model.network
        if not (network and base) or network.parameter_count <= MIN_PACKED_PARAMETERS:
            return False
        if not (can_reshape(network) and can_reshape(base)):
            return False
        own, other = graph(network), graph(base)
        differences = _Difference(own.neurons, other.neurons), _Difference(own.links, other.links)
        self._frozen = network.frozen
        self._curves = [curve for key, curve in own.curves.items() if key not in other.curves]
        self._state = _with_network(document, None), differences
        return True


class _Difference:
    """How one table differs from another: the rows that are new or changed, and the keys that are gone."""

    def __init__(self, rows: RecordArray, other: RecordArray) -> None:
        known, kept, changed = _keys(other), np.zeros(len(other), bool), [rows[:0]]
        for part in (rows[piece] for piece in slices(len(rows), CHUNK)):
            same, theirs = find(known, _keys(part))
            kept[theirs] = True
            same[same] = part[same] == other[theirs]
            changed.append(part[~same])
        self._rows, self._absent = np.concatenate(changed), known[~kept]

    def restore(self, other: RecordArray) -> RecordArray:
        return np.concatenate([other[~np.isin(_keys(other), self._absent)], self._rows])


def _keys(rows: RecordArray) -> RecordArray:
    return rows["id"].astype(int) if "id" in (rows.dtype.names or ()) else keys(rows)


def _with_network(document: Document, network: Network | None) -> Document:
    model = replace(document.scene.model, network=network)
    return replace(document, scene=replace(document.scene, model=model))
