"""How well a network does on the rows of a truth table or of data."""

from collections.abc import Generator
from dataclasses import dataclass

import numpy as np

from explorer.analysis.conditions import looked_up
from explorer.analysis.grids import slice_size
from explorer.analysis.tally import Error, Tally
from explorer.arrays import Bools, Floats, Ints, with_held
from explorer.network.network import Network
from explorer.targets.target import Samples
from explorer.targets.truth import TruthTable


@dataclass(frozen=True, eq=False)
class Score:
    error: Error
    given: Floats
    """The network's outputs: shape (rows, outputs)."""
    wrong: Bools | None
    """The rows put in another class than their own; None for regression."""


def labels(values: Floats) -> Ints:
    """The class that each row stands for: a single output says 1 above ½; of several, the largest wins."""
    return (values[..., 0] > 0.5).astype(int) if values.shape[-1] == 1 else values.argmax(axis=-1)


def scoring(
    network: Network, samples: Samples, fixed: tuple[float, ...] = ()
) -> Generator[None, None, Score]:
    """Yields between slices of the rows, of which there must be some.

    Inputs that the network has beyond the samples' are held at their values in `fixed`.
    """
    points, wanted = samples.points, samples.values
    if network.inputs > samples.inputs:
        points = with_held(points, fixed[samples.inputs :])
    given = looked_up(network, samples) if isinstance(samples, TruthTable) else None
    if given is None:
        given, step = np.empty(wanted.shape), slice_size(network)
        for start in range(0, len(points), step):
            given[start : start + step] = network(points[start : start + step])
            yield None
    tally = Tally(network, network)
    averages = tally.averages(tally.compare(given, wanted, list(points.T)), [np.ones(len(points))])
    wrong = labels(given) != labels(wanted) if samples.classes else None
    return Score(tally.result(averages, final=True), given, wrong)
