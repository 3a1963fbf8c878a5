"""The weights between two sets of neurons, as a matrix whose cells are looked up one at a time."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Ints
from explorer.document.scene import Scene
from explorer.network.graph import graph, keys


@dataclass(frozen=True, eq=False)
class LinkSpan:
    """The links into some neurons, or out of them."""

    title: str
    neurons: Ints
    outgoing: bool = False


class WeightMatrix:
    """A column for each neuron that is fed. Row 0 holds their biases, and each later row is a source."""

    def __init__(self, scene: Scene, span: LinkSpan) -> None:
        self.scene, flat = scene, graph(scene.network)
        links = flat.between(span.neurons, None) if span.outgoing else flat.between(None, span.neurons)
        links = flat.tunable(links)
        self.sources = np.flatnonzero(np.bincount(links["source"]))
        self.targets = np.flatnonzero(np.bincount(links["target"])) if span.outgoing else span.neurons
        self._keys, self._weights = keys(links), links["weight"]
        self._biases = flat.rows(self.targets)["bias"]
        self._largest = [float(abs(values).max(initial=1e-300)) for values in (self._biases, self._weights)]

    def value(self, row: int, column: int) -> float | None:
        """None where there is no link."""
        if not row:
            return float(self._biases[column])
        key = int(self.targets[column]) << 32 | int(self.sources[row - 1])
        place = self._keys.searchsorted(key)
        return float(self._weights[place]) if place < len(self._keys) and self._keys[place] == key else None

    def share(self, row: int, value: float) -> float:
        """A value's size, against the largest of its kind."""
        return abs(value) / self._largest[row > 0]

    def first_row(self, column: int) -> int:
        """Of the column's first link, or else of its bias."""
        target = int(self.targets[column])
        start, stop = self._keys.searchsorted([target << 32, (target + 1) << 32])
        return 1 + int(self.sources.searchsorted(self._keys[start] & 0xFFFFFFFF)) if stop > start else 0
