"""Carries a strip through an activation: over the range of z, the activation stays near its chord."""

import numpy as np

from explorer.analysis.proof.curves import Outline
from explorer.analysis.proof.strips import Strip, frame
from explorer.arrays import Floats
from explorer.network.activations import Activation
from explorer.network.envelopes import EPS, LIBM, Chord, Envelope, from_curvature
from explorer.targets.reading import read


def activated(activation: Activation, z: Strip, outline: Outline | None) -> Strip:
    """Encloses activation(z). `outline` is that of the activation's curve, if it has one."""
    if activation.name == "identity":
        return z
    if activation.name == "step":
        return Strip.flat((z.low >= 0) * 1.0, (z.high >= 0) * 1.0, len(z.rise))
    span = Chord(z.low, z.high, activation(z.low), activation(z.high), activation.slope)
    if outline:
        return _along_chord(z, span, _from_slopes(span, *outline.over(span.low, span.high, span.a, span.b)))
    spec = activation.spec
    return _along_chord(z, span, spec.envelope(span) if spec.envelope else _from_formula(span, spec.formula))


def exponential(z: Strip) -> Strip:
    span = Chord(z.low, z.high, np.exp(z.low), np.exp(z.high))
    return _along_chord(z, span, from_curvature(span, span.a, span.b, span.b, np.zeros_like(span.b)))


def _along_chord(z: Strip, span: Chord, shape: Envelope) -> Strip:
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


def _from_formula(s: Chord, formula: str) -> Envelope:
    """Finds an envelope by interval arithmetic on the activation's definition."""
    program = read(formula).program
    low, high = (np.column_stack([end.ravel(), np.full(end.size, s.alpha)]) for end in (s.low, s.high))
    least, most, gentlest, steepest = (
        each.reshape(*s.low.shape, -1)[..., 0] for each in program.enclose(low, high)
    )
    # The chord's ends are rounded values, which the formula's bounds need not hold.
    doubt = 4 * LIBM * (1 + np.maximum(np.abs(least), np.abs(most)))
    return _from_slopes(s, least, most, gentlest, steepest, doubt)


def _from_slopes(
    s: Chord, least: Floats, most: Floats, gentlest: Floats, steepest: Floats, doubt: Floats
) -> Envelope:
    """Encloses a function.

    With slopes between two limits, it lies in a parallelogram whose diagonal is its chord.
    """
    width, rise = s.high - s.low, s.b - s.a
    over, under = (steepest * width - rise).clip(0) + 4 * doubt, (rise - gentlest * width).clip(0) + 4 * doubt
    apart = over * (under / (over + under))
    least, most = np.fmax(least, np.minimum(s.a, s.b) - apart), np.fmin(most, np.maximum(s.a, s.b) + apart)
    return Envelope(least, most, apart, apart, doubt)
