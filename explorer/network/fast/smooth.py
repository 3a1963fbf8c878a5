"""A smooth network on a fine grid, from its values at far fewer Chebyshev points."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander

from explorer.arrays import Floats
from explorer.network.activations import Activation
from explorer.network.fast.plan import Stage

TRIAL = 32
TAIL = 4
"""How many of the last coefficients stand for those left out."""
TOLERANCE = 2e-8
LEAST_WORK = 500_000
"""Units times points."""


class _QuickTanh(Activation):
    """1 − 2/(e²ᶻ + 1) takes half the time. Its error is small beside 1, though not beside a small value."""

    def overwrite(self, z: Floats) -> Floats:
        np.exp(np.add(z, z, out=z), out=z)
        z += 1
        return np.subtract(1, np.divide(2, z, out=z), out=z)


def interpolated(
    stages: list[Stage], axes: Sequence[Floats], evaluate: Callable[[list[Stage], list[Floats]], Floats]
) -> Floats | None:
    """What `evaluate(stages, axes)` gives, shape (len(x), len(y), columns), or None if it must run."""
    if len(axes) != 2 or min(map(len, axes)) < 2 * TRIAL:
        return None
    work = sum(len(stage.units) for stage in stages) * len(axes[0]) * len(axes[1])
    if work < LEAST_WORK or any(stage.sums or not stage.activation.spec.analytic for stage in stages):
        return None
    if any(stage.lift for stage in stages):  # the bound on slopes below is for sums
        return None
    centres, radii = [a.min() / 2 + a.max() / 2 for a in axes], [np.ptp(a) / 2 for a in axes]
    # With this many, no unit's z moves by more than π between points, so no bump can hide there.
    counts = np.maximum(TRIAL, np.ceil(_steepest(stages) * np.array(radii)))
    quick = [replace(s, activation=_QuickTanh("tanh")) if s.activation.name == "tanh" else s for s in stages]
    noise = _noise(stages)
    while min(radii) > 0 and counts.prod() < 0.4 * len(axes[0]) * len(axes[1]) and counts.max() <= 512:
        nodes = [chebpts1(int(n)) for n in counts]
        values = evaluate(quick, [c + r * t for c, r, t in zip(centres, radii, nodes, strict=True)])
        values = np.moveaxis(values, -1, 0)
        left, right = (chebvander(t, len(t) - 1) * np.r_[1, [2] * (len(t) - 1)] / len(t) for t in nodes)
        series = left.T @ values @ right
        scale = np.ptp(values, axis=(1, 2)) + 1e-4 * np.abs(values).max(axis=(1, 2)) + 1e-300
        if quick is not stages and noise > TOLERANCE * scale.min():
            quick = stages
            continue
        sizes = np.abs(series) / scale[:, None, None]
        tails = np.array([sizes[:, -TAIL:].sum(axis=2).max(), sizes[:, :, -TAIL:].sum(axis=1).max()])
        if (tails <= TOLERANCE).all():
            left, right = (
                chebvander((axis - c) / r, len(t) - 1)
                for axis, c, r, t in zip(axes, centres, radii, nodes, strict=True)
            )
            return np.moveaxis(left @ series @ right.T, 0, -1)
        # The coefficients fall geometrically, which tells how many it takes.
        growth = np.log(TOLERANCE) / np.log(tails.clip(TOLERANCE, 0.5))
        counts = np.ceil(counts * growth * 1.2)
    return None


def _noise(stages: list[Stage]) -> float:
    """A bound on what the quick tanh adds to any unit's error."""
    errors = dict[int, Floats]()
    for stage in stages:
        terms = (abs(weights) @ errors[source] for source, weights in stage.feeds)
        own = 1e-15 if stage.activation.name == "tanh" else 0
        errors[stage.id] = sum(terms, np.zeros(len(stage.units))) * stage.activation.spec.steepest + own
    return 4 * max(own.max(initial=0) for own in errors.values())  # a sigmoid's sum errs by more than it


def _steepest(stages: list[Stage]) -> float:
    """A bound on how fast any bent unit's z changes with an input."""
    slopes, steepest = dict[int, Floats](), 0.0
    for stage in stages:
        terms = (abs(weights) @ slopes[source] for source, weights in stage.feeds)
        z = sum(terms, np.zeros(len(stage.units))) if stage.feeds else np.ones(len(stage.units))
        slopes[stage.id] = z * stage.activation.spec.steepest
        if stage.activation.name != "identity":
            steepest = max(steepest, z.max())
    return steepest
