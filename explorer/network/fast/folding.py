"""ReLUs that stay on or off over a whole grid, as most do on a slice through many inputs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from explorer.arrays import Floats
from explorer.network.fast.plan import Stage

FEWEST = 16
"""Units that are worth folding."""


def folded(stages: list[Stage], axes: Sequence[Floats]) -> list[Stage]:
    """Those of the first layer are linear there, so they become weights from the inputs, and biases.

    The first stage must be the inputs that run along the axes.
    """
    if len(stages) < 3 or any(stage.activation.name == "step" for stage in stages):
        return stages  # rounding must not move a threshold unit off z = 0
    inputs, layer, *later = stages
    if layer.activation.name != "relu" or layer.sums or len(layer.rows) or not layer.feeds:
        return stages
    corners = np.array(list(product(*((axis.min(), axis.max()) for axis in axes)))).T
    z, slopes = layer.total({inputs.id: corners}, corners.shape[1]), layer.feeds[0][1]
    on = (z > 0).all(axis=1)
    kept = np.flatnonzero(~on & ~(z <= 0).all(axis=1))
    dense = all(isinstance(weights, np.ndarray) for stage in stages for _, weights in stage.feeds)
    if not dense or len(z) - len(kept) < FEWEST:
        return stages
    bias, feeds = layer.bias[kept], [(inputs.id, slopes[kept])]
    stages = [inputs, replace(layer, units=layer.units[kept], bias=bias, feeds=feeds)]
    for stage in later:
        own = dict(stage.feeds)
        if (weights := own.get(layer.id)) is not None:
            own[layer.id], passed = weights[:, kept], weights[:, on]
            own[inputs.id] = passed @ slopes[on] + own.get(inputs.id, 0)
            stage = replace(stage, bias=stage.bias + passed @ layer.bias[on], feeds=list(own.items()))
        stages.append(stage)
    return stages
