"""How far each activation can stray from a chord of its graph, with rounding allowed for. Proofs use it."""

from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats

EPS = float(np.finfo(float).eps)
"""Twice the greatest relative error of one rounding."""
LIBM = 16 * EPS
"""Twice the relative error that is allowed to one activation's exp, tanh or sin."""
TINY = 1e-290
"""Allows for underflow, and is itself far enough from it to keep arithmetic fast."""


class Chord(NamedTuple):
    """An activation takes the values a at z = low and b at z = high."""

    low: Floats
    high: Floats
    a: Floats
    b: Floats
    alpha: float = 1.0
    """Its `slope`, if it has one."""


class Envelope(NamedTuple):
    """Where an activation can be between the ends of a chord."""

    least: Floats
    most: Floats
    below: Floats
    """How far under its chord it can be."""
    above: Floats
    doubt: Floats
    """The rounding error of a value."""


def from_curvature(s: Chord, least: Floats, most: Floats, up: Floats, down: Floats) -> Envelope:
    """With a second derivative from −down to up, it leaves its chord by at most that times width²/8."""
    square = (s.high - s.low) ** 2 * (0.125 + 1e-9)
    doubt = LIBM * np.maximum(np.abs(least), np.abs(most)) + TINY
    return Envelope(least, most, up.clip(0) * square, down.clip(0) * square, doubt)


def tanh(s: Chord) -> Envelope:
    """t″ = −2t(1 − t²)."""
    twice = 2 * (1 + LIBM - np.maximum(s.a, -s.b).clip(0) ** 2)
    return from_curvature(s, s.a, s.b, np.minimum(-s.a * twice, 0.77), np.minimum(s.b * twice, 0.77))


def sigmoid(s: Chord) -> Envelope:
    """σ″ = σ(1 − σ)(1 − 2σ)."""
    nearest = np.minimum(np.maximum(s.a, 0.5), s.b)
    steepest = nearest * (1 + LIBM - nearest)
    up, down = steepest * (1 + LIBM - 2 * s.a), steepest * (2 * s.b - 1 + LIBM)
    return from_curvature(s, s.a, s.b, np.minimum(up, 0.0963), np.minimum(down, 0.0963))


def softplus(s: Chord) -> Envelope:
    """Its second derivative is σ′, which is at most ¼ and at most exp(−|z|)."""
    up = np.minimum(np.exp(np.minimum(-s.low, s.high)), 0.25)
    return from_curvature(s, s.a, s.b, up, np.zeros_like(up))


def gaussian(s: Chord) -> Envelope:
    """g″ = (4z² − 2)·g."""
    near, far = np.maximum(s.low, -s.high).clip(0), np.maximum(-s.low, s.high)
    most = np.exp(-near * near)
    up = np.fmin((4 * far * far - 2 + LIBM) * most, 0.893)
    shape = from_curvature(s, np.minimum(s.a, s.b), most, up, (2 + LIBM - 4 * near * near).clip(0) * most)
    # The rounding of z² is magnified by z².
    return shape._replace(doubt=shape.doubt * (1 + near.clip(max=30) ** 2))


def square(s: Chord) -> Envelope:
    """Its second derivative is 2."""
    least = np.maximum(s.low, -s.high).clip(0) ** 2
    return from_curvature(s, least, np.maximum(s.a, s.b), np.full_like(least, 2), np.zeros_like(least))


def sine(s: Chord) -> Envelope:
    """It is its own second derivative, negated. Crests are looked for in a slightly wider range."""
    first, last = s.low / (2 * np.pi) - 0.25, s.high / (2 * np.pi) - 0.25
    first, last = first - 4 * EPS * (1 + np.abs(first)), last + 4 * EPS * (1 + np.abs(last))
    least = np.where(np.floor(last - 0.5) < first - 0.5, np.minimum(s.a, s.b), -1)
    most = np.where(np.floor(last) < first, np.maximum(s.a, s.b), 1)
    return from_curvature(s, least, most, -least, most)


def hinge(s: Chord) -> Envelope:
    """Two lines through the origin, so it is furthest from its chord there."""
    across = (s.low < 0) & (s.high > 0)
    chord = np.where(across, (s.a * s.high - s.b * s.low) / (s.high - s.low), 0)
    least, most = np.minimum(s.a, s.b), np.maximum(s.a, s.b)
    least = np.where(across, np.minimum(least, 0), least)
    return Envelope(least, most, chord.clip(0), (-chord).clip(0), 2 * EPS * np.maximum(-least, most))


def _sag(low: Floats, high: Floats) -> Floats:
    """How far a ReLU falls below its chord, rounded up."""
    return np.where((low < 0) & (high > 0), -low * high / (high - low) * (1 + 1e-9), 0)


def relu6(s: Chord) -> Envelope:
    """relu(z) − relu(z − 6)."""
    return Envelope(s.a, s.b, _sag(s.low, s.high), _sag(s.low - 6, s.high - 6), 2 * EPS * s.b)


def elu(s: Chord, scale: float = 1.0) -> Envelope:
    """scale·(α·g + (1 − α)·relu), where g is the ELU with α = 1, whose g″ is eᶻ below zero and 0 above."""
    across, ends = (s.low < 0) & (s.high > 0), np.array([s.a, s.b])
    least = np.where(across, np.minimum(ends.min(axis=0), 0), ends.min(axis=0))
    bend = scale * s.alpha * np.exp(np.minimum(s.high, 0)) * (s.low < 0)
    shape = from_curvature(s, least, ends.max(axis=0), bend, -bend)
    kink = scale * (1 - s.alpha) * _sag(s.low, s.high)
    return shape._replace(below=shape.below + kink.clip(0), above=shape.above + (-kink).clip(0))


def softsign(s: Chord) -> Envelope:
    """Its second derivative is −2·sign(z)/(1 + |z|)³."""
    bend = 2 / (1 + np.maximum(s.low, -s.high).clip(0)) ** 3
    return from_curvature(s, s.a, s.b, bend * (s.low < 0), bend * (s.high > 0))


def gated(s: Chord, trough: tuple[float, float], depth: float, up: float, down: float) -> Envelope:
    """z times a gate. It falls to one trough and then rises, and |f″| is at most (2 + |z|)·exp(−|z|)."""
    near = np.maximum(s.low, -s.high).clip(0, 100)
    tail = (2 + near) * np.exp(-near)
    least = np.where((s.low < trough[1]) & (s.high > trough[0]), -depth, np.minimum(s.a, s.b))
    shape = from_curvature(s, least, np.maximum(s.a, s.b), np.minimum(tail, up), np.minimum(tail, down))
    # In the lower tail a gate has few digits of its own, but its error is small beside 1.
    return shape._replace(doubt=4 * (shape.doubt + LIBM))
