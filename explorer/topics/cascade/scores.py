"""The race within a pool of candidates."""

import numpy as np

from explorer.document.training import GrowthState
from explorer.figures.context import steady_range
from explorer.figures.marks import Axis, Curve, Plot, Points, strokes
from explorer.figures.themes import Theme


def scores_plot(moment: GrowthState, theme: Theme) -> Plot:
    """Each candidate's correlation with the residual error, by epoch. The leader stands out."""
    x, name = Axis("epoch of the pool", (0, 50)), "score"
    if not moment.scores:
        return Plot((), x, Axis(name, (0, 1)), "Candidates race once the outputs stall")
    scores = np.array(moment.scores).T
    lines = np.stack(np.broadcast_arrays(np.arange(scores.shape[1]) + 1.0, scores), axis=-1)
    leader, racing = lines[scores[:, -1].argmax()], moment.phase == "candidates"
    others = theme.fade(theme.muted, 0.6)
    marks = (
        Curve(strokes(lines), others, 1.3),
        Points(lines[:, -1], others, 6),
        Curve(leader, theme.accent, 2.6, label=f"best of {len(scores)}"),
        Points(leader[-1:], theme.accent, 9),
    )
    title = f"{'Racing' if racing else 'The race'} to be unit {moment.place}"
    x = Axis(x.label, (0, 1.02 * 50 * np.ceil(scores.shape[1] / 50)))
    return Plot(marks, x, Axis(name, (0, steady_range(0, 1.08 * scores.max())[1])), title)
