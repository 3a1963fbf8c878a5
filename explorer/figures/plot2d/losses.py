"""Loss curves, on a logarithmic axis."""

from collections.abc import Sequence
from math import ceil, floor

import numpy as np

from explorer.arrays import Floats
from explorer.document.training import ComparedRun, Losses
from explorer.figures.context import extent
from explorer.figures.marks import Axis, Curve, Mark, Plot, Points
from explorer.figures.themes import Theme

LEAST = 1e-32
"""Where a loss of zero is drawn: about the square of a rounding error."""
RUN_COLOURS = 8
_MORE_COLOURS = {
    "light": ("#4b2991", "#56b4e9", "#d1491a", "#7c8494"),
    "dark": ("#a58bff", "#7fe3f5", "#ff7a45", "#9ba4b6"),
}


def loss_plot(losses: Losses, theme: Theme, button: str = "Train") -> Plot:
    if not losses.points:
        return Plot((), Axis("epoch", (0, 100)), Axis("loss", (-3, 0), log=True), f"Press {button} to begin")
    own, held = _lines(losses)
    marks: list[Mark] = [Curve(own, theme.accent, label="training")]
    if np.isfinite(held[:, 1]).any():
        marks.append(Curve(held, theme.positive, dashed=True, label="held out"))
    now = own[-1:] if losses.at is None else own[own[:, 0] == losses.at]
    return _loss_axes([*marks, Points(now, theme.accent, 8)])


def race_plot(contenders: Sequence[ComparedRun], theme: Theme) -> Plot:
    """Plots the losses of compared runs. That of a network that was not trained is a level line."""
    lines = [_lines(each.losses)[0] for each in contenders]
    end = max(line[:, 0].max(initial=1) for line in lines)
    marks: list[Mark] = []
    for index, line in enumerate(lines):
        level, colour = len(line) == 1, run_colour(index, theme)
        points = np.array([line[0], (end, line[0, 1])]) if level else line
        marks.append(Curve(points, colour, dashed=level))
    return _loss_axes(marks, "Training loss")


def run_colour(index: int, theme: Theme) -> str:
    return (*theme.series, *_MORE_COLOURS[theme.name])[index % RUN_COLOURS]


def log_axis(name: str, powers: Floats) -> Axis:
    """A logarithmic axis between whole powers of ten, so that it keeps still while the plot grows."""
    low, high = extent(powers)
    return Axis(name, (floor(low - 0.05), ceil(high + 0.05)), log=True)


def _lines(losses: Losses) -> tuple[Floats, Floats]:
    """Epochs against powers of ten: of the loss, and of the held-out loss."""
    table = np.array(losses.points, float).reshape(-1, 3)
    table[:, 1:] = np.log10(np.maximum(table[:, 1:], LEAST))
    return table[:, [0, 1]], table[:, [0, 2]]


def _loss_axes(marks: Sequence[Mark], title: str = "") -> Plot:
    points = np.vstack([mark.points for mark in marks if isinstance(mark, Curve)])
    y = log_axis("loss", points[:, 1])
    return Plot(tuple(marks), Axis("epoch", (0, 1.03 * points[:, 0].max(initial=10))), y, title)
