"""Carries a strip through an activation: over the range of z, the activation stays near its chord."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from explorer.analysis.proof.curves import Outline
from explorer.analysis.proof.strips import EPS, Strip, frame
from explorer.arrays import Floats
from explorer.network.activations import SELU_ALPHA, SELU_SCALE, Activation

LIBM = 16 * EPS
"""Twice the relative error that is allowed to one activation's exp, tanh or sin."""
TINY = 1e-290
"""Allows for underflow, and is itself far enough from it to keep arithmetic fast."""


class _Chord(NamedTuple):
    """An activation takes the values a at z = low and b at z = high."""

    low: Floats
    high: Floats
    a: Floats
    b: Floats
    alpha: float = 1.0
    """An ELU's."""


class _ActivationShape(NamedTuple):
    least: Floats
    most: Floats
    below: Floats
    """How far under its chord it can be."""
    above: Floats
    doubt: Floats
    """The rounding error of a value."""


def activated(activation: Activation, z: Strip, outline: Outline | None) -> Strip:
    """`outline` is that of the activation's curve, if it has one."""
    if activation.name == "identity":
        return z
    if activation.name == "step":
        return Strip.flat((z.low >= 0) * 1.0, (z.high >= 0) * 1.0, len(z.rise))
    span = _Chord(z.low, z.high, activation(z.low), activation(z.high), activation.slope)
    return _along_chord(z, span, _curve(outline, span) if outline else _SHAPES[activation.name](span))


def exponential(z: Strip) -> Strip:
    span = _Chord(z.low, z.high, np.exp(z.low), np.exp(z.high))
    return _along_chord(z, span, _bent(span, span.a, span.b, span.b, np.zeros_like(span.b)))


def _along_chord(z: Strip, span: _Chord, shape: _ActivationShape) -> Strip:
    least, most = shape.least - shape.doubt, shape.most + shape.doubt
    slope = (span.b - span.a) / (z.high - z.low)
    offset, steep = z.value - z.low, np.abs(slope)
    value = span.a + slope * offset + (shape.above - shape.below) / 2
    slack = (shape.above + shape.below) / 2 + steep * z.slack
    slack += 4 * shape.doubt + 8 * EPS * (slack + steep * (np.abs(offset) + z.reach))
    # Across a wall, the range says more than any plane.
    middle, half = frame(least, most)
    sloped = slack < half
    value, slack = np.where(sloped, value, middle), np.where(sloped, slack, half)
    return Strip(value, np.where(sloped, slope * z.rise, 0), slack, least, most)


def _bent(s: _Chord, least: Floats, most: Floats, up: Floats, down: Floats) -> _ActivationShape:
    """With a second derivative from −down to up, it leaves its chord by at most that times width²/8."""
    square = (s.high - s.low) ** 2 * (0.125 + 1e-9)
    doubt = LIBM * np.maximum(np.abs(least), np.abs(most)) + TINY
    return _ActivationShape(least, most, up.clip(0) * square, down.clip(0) * square, doubt)


def _tanh(s: _Chord) -> _ActivationShape:
    """t″ = −2t(1 − t²)."""
    twice = 2 * (1 + LIBM - np.maximum(s.a, -s.b).clip(0) ** 2)
    return _bent(s, s.a, s.b, np.minimum(-s.a * twice, 0.77), np.minimum(s.b * twice, 0.77))


def _sigmoid(s: _Chord) -> _ActivationShape:
    """σ″ = σ(1 − σ)(1 − 2σ)."""
    nearest = np.minimum(np.maximum(s.a, 0.5), s.b)
    steepest = nearest * (1 + LIBM - nearest)
    up, down = steepest * (1 + LIBM - 2 * s.a), steepest * (2 * s.b - 1 + LIBM)
    return _bent(s, s.a, s.b, np.minimum(up, 0.0963), np.minimum(down, 0.0963))


def _softplus(s: _Chord) -> _ActivationShape:
    """Its second derivative is σ′, which is at most ¼ and at most exp(−|z|)."""
    up = np.minimum(np.exp(np.minimum(-s.low, s.high)), 0.25)
    return _bent(s, s.a, s.b, up, np.zeros_like(up))


def _gaussian(s: _Chord) -> _ActivationShape:
    """g″ = (4z² − 2)·g."""
    near, far = np.maximum(s.low, -s.high).clip(0), np.maximum(-s.low, s.high)
    most = np.exp(-near * near)
    up = np.fmin((4 * far * far - 2 + LIBM) * most, 0.893)
    shape = _bent(s, np.minimum(s.a, s.b), most, up, (2 + LIBM - 4 * near * near).clip(0) * most)
    # The rounding of z² is magnified by z².
    return shape._replace(doubt=shape.doubt * (1 + near.clip(max=30) ** 2))


def _sine(s: _Chord) -> _ActivationShape:
    """It is its own second derivative, negated. Crests are looked for in a slightly wider range."""
    first, last = s.low / (2 * np.pi) - 0.25, s.high / (2 * np.pi) - 0.25
    first, last = first - 4 * EPS * (1 + np.abs(first)), last + 4 * EPS * (1 + np.abs(last))
    least = np.where(np.floor(last - 0.5) < first - 0.5, np.minimum(s.a, s.b), -1)
    most = np.where(np.floor(last) < first, np.maximum(s.a, s.b), 1)
    return _bent(s, least, most, -least, most)


def _hinge(s: _Chord) -> _ActivationShape:
    """Two lines through the origin, so it is furthest from its chord there."""
    across = (s.low < 0) & (s.high > 0)
    chord = np.where(across, (s.a * s.high - s.b * s.low) / (s.high - s.low), 0)
    least, most = np.minimum(s.a, s.b), np.maximum(s.a, s.b)
    least = np.where(across, np.minimum(least, 0), least)
    return _ActivationShape(least, most, chord.clip(0), (-chord).clip(0), 2 * EPS * np.maximum(-least, most))


def _sag(low: Floats, high: Floats) -> Floats:
    """How far a ReLU falls below its chord, rounded up."""
    return np.where((low < 0) & (high > 0), -low * high / (high - low) * (1 + 1e-9), 0)


def _relu6(s: _Chord) -> _ActivationShape:
    """relu(z) − relu(z − 6)."""
    return _ActivationShape(s.a, s.b, _sag(s.low, s.high), _sag(s.low - 6, s.high - 6), 2 * EPS * s.b)


def _elu(s: _Chord, scale: float = 1.0) -> _ActivationShape:
    """scale·(α·g + (1 − α)·relu), where g is the ELU with α = 1, whose g″ is eᶻ below zero and 0 above."""
    across, ends = (s.low < 0) & (s.high > 0), np.array([s.a, s.b])
    least = np.where(across, np.minimum(ends.min(axis=0), 0), ends.min(axis=0))
    bend = scale * s.alpha * np.exp(np.minimum(s.high, 0)) * (s.low < 0)
    shape = _bent(s, least, ends.max(axis=0), bend, -bend)
    kink = scale * (1 - s.alpha) * _sag(s.low, s.high)
    return shape._replace(below=shape.below + kink.clip(0), above=shape.above + (-kink).clip(0))


def _softsign(s: _Chord) -> _ActivationShape:
    """Its second derivative is −2·sign(z)/(1 + |z|)³."""
    bend = 2 / (1 + np.maximum(s.low, -s.high).clip(0)) ** 3
    return _bent(s, s.a, s.b, bend * (s.low < 0), bend * (s.high > 0))


def _gated(s: _Chord, trough: tuple[float, float], depth: float, up: float, down: float) -> _ActivationShape:
    """z times a gate. It falls to one trough and then rises, and |f″| is at most (2 + |z|)·exp(−|z|)."""
    near = np.maximum(s.low, -s.high).clip(0, 100)
    tail = (2 + near) * np.exp(-near)
    least = np.where((s.low < trough[1]) & (s.high > trough[0]), -depth, np.minimum(s.a, s.b))
    shape = _bent(s, least, np.maximum(s.a, s.b), np.minimum(tail, up), np.minimum(tail, down))
    # In the lower tail a gate has few digits of its own, but its error is small beside 1.
    return shape._replace(doubt=4 * (shape.doubt + LIBM))


def _curve(outline: Outline, s: _Chord) -> _ActivationShape:
    """With slopes between two limits, it lies in a parallelogram whose diagonal is its chord."""
    least, most, gentlest, steepest, doubt = outline.over(s.low, s.high, s.a, s.b)
    width, rise = s.high - s.low, s.b - s.a
    over, under = (steepest * width - rise).clip(0) + 4 * doubt, (rise - gentlest * width).clip(0) + 4 * doubt
    apart = over * (under / (over + under))
    least, most = np.fmax(least, np.minimum(s.a, s.b) - apart), np.fmin(most, np.maximum(s.a, s.b) + apart)
    return _ActivationShape(least, most, apart, apart, doubt)


_SHAPES: dict[str, Callable[[_Chord], _ActivationShape]] = {
    "sigmoid": _sigmoid,
    "tanh": _tanh,
    "relu": _hinge,
    "leaky_relu": _hinge,
    "gaussian": _gaussian,
    "sine": _sine,
    "softplus": _softplus,
    "elu": _elu,
    "selu": lambda s: _elu(s._replace(alpha=SELU_ALPHA), SELU_SCALE),
    "gelu": partial(_gated, trough=(-0.753, -0.751), depth=0.16998, up=0.798, down=0.109),
    "gelu_tanh": partial(_gated, trough=(-0.753, -0.751), depth=0.17005, up=0.798, down=0.109),
    "silu": partial(_gated, trough=(-1.279, -1.278), depth=0.27847, up=0.5, down=0.037),
    "softsign": _softsign,
    "relu6": _relu6,
}
