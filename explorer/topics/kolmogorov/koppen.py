"""The theorem's own inner function, sampled afresh for the stretch on show."""

from math import floor, log10
from textwrap import wrap

import numpy as np

from explorer.arrays import Interval
from explorer.constructions.koppen import rise
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext, extent, steady_range
from explorer.figures.marks import Axis, Curve, Mark, Plot, Plots, Text
from explorer.figures.ticks import short

WHOLE = 0.0, 1.0
MORAL = (
    "ψ is continuous and always rises, yet is all cliffs and flats at every scale. The fifth decimal of x "
    "can move it by just 10⁻³¹, which floating point loses, so the exact theorem is no practical recipe."
)


def stretch_of(scene: Scene) -> Interval:
    """The range of x on show, moved back inside the unit interval if it has left it."""
    low, high = scene.view.koppen or WHOLE
    width = min(high - low, 1)
    low = min(max(low, 0), 1 - width)
    return (low, min(low + width, 1)) if width > 1e-12 else WHOLE


def koppen_plots(context: PlotContext) -> Plots:
    theme, (width, _), (low, high) = context.theme, context.size, stretch_of(context.scene)
    x = np.linspace(low, high, 2 * width + 2)
    # Measured from the left edge, a rise far below ψ's own rounding still shows.
    psi = rise(low, x)
    name = f"ψ(x) − ψ({short(low, 3 - floor(log10(high - low)))})" if low > 0 else "ψ(x)"
    heights, size = steady_range(*extent(psi), 0.04), float(np.clip(width / 36, 11, 20))
    lines = wrap(MORAL, max(round(0.85 * width / size), 28))
    # A rising curve leaves the top left or the bottom right free.
    below, inset = psi[len(psi) // 2] > 0.7 * psi[-1], 0.015 * (high - low)
    at = (high - inset, heights[0]) if below else (low + inset, heights[1])
    first = 1.1 * len(lines) + 0.5 if below else -0.6
    marks: list[Mark] = [
        Text(at, line, theme.ink, size, (float(below), first - 1.1 * k)) for k, line in enumerate(lines)
    ]
    marks.append(Curve(np.column_stack([x, psi]), theme.accent, 2))
    zoom = f", magnified {short(1 / (high - low), 2)} times" if high - low < 0.95 else ""
    title = f"Köppen’s inner function{zoom}"
    return Plots((Plot(tuple(marks), Axis("x", (low, high)), Axis(name, heights), title),))
