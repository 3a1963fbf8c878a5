"""Carries strips through a softmax, whose logarithm is z − ln Σ eᶻ."""

import numpy as np

from explorer.analysis.proof.relaxations import activated, exponential
from explorer.analysis.proof.strips import Strip
from explorer.network.activations import Activation
from explorer.network.envelopes import EPS

_SOFTPLUS = Activation("softplus")


def normalised(activation: Activation, z: Strip) -> Strip:
    """ln(eᵃ + eᵇ) = a + softplus(b − a), so the units are merged in pairs, and nothing overflows."""
    total = z
    while (count := total.value.shape[1]) > 1:
        a, b, odd = (
            _units(total, *run) for run in ((0, count - 1, 2), (1, count, 2), (count // 2 * 2, count, 1))
        )
        merged = _plus(a, activated(_SOFTPLUS, _plus(b, a, -1), None), 1)
        total = Strip(*(np.concatenate(parts, axis=-1) for parts in zip(merged, odd, strict=True)))
    logs, doubt = _plus(z, total, -1), (z.value.shape[1] + 8) * EPS
    logs = Strip(logs.value, logs.rise, logs.slack + doubt, logs.low - doubt, np.fmin(logs.high + doubt, 0))
    return exponential(logs) if activation.name == "softmax" else logs


def _units(z: Strip, start: int, stop: int, step: int) -> Strip:
    return Strip(*(part[..., start:stop:step] for part in z))


def _plus(a: Strip, b: Strip, sign: int) -> Strip:
    value, rise = a.value + sign * b.value, a.rise + sign * b.rise
    slack = a.slack + b.slack + 8 * EPS * (np.abs(a.value) + np.abs(b.value) + a.reach + b.reach)
    reach = slack + np.abs(rise).sum(axis=0)
    low, high = (a.low + b.low, a.high + b.high) if sign > 0 else (a.low - b.high, a.high - b.low)
    low, high = np.fmax(low, value - reach), np.fmin(high, value + reach)
    return Strip(value, rise, slack, np.nextafter(low, -np.inf), np.nextafter(high, np.inf))
