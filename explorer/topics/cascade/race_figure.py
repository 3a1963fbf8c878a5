"""Cascade-correlation against backpropagation: their errors, and which of their units move when."""

import numpy as np

from explorer.arrays import Floats
from explorer.document.training import Race, RaceEntry
from explorer.figures.marks import Axis, Curve, Mark, Plot, Plots, Points, Polygons
from explorer.figures.plot2d.losses import LEAST, log_axis
from explorer.figures.themes import Theme


def count_moving_units(runner: RaceEntry) -> float:
    """How many units move in a stretch, on average: (Σd)² / Σd², which is k if k move equally far."""
    moves = [np.array(row) for row in runner.changes if any(row)]
    return float(np.mean([d.sum() ** 2 / (d @ d) for d in moves])) if moves else 0.0


def race_plots(race: Race, theme: Theme) -> Plots:
    runners = (race.cascade, theme.accent), (race.backpropagation, theme.positive)
    curves = [np.array(runner.curve) for runner, _ in runners]
    powers = [np.log10(np.maximum(curve[:, 2], LEAST)) for curve in curves]
    y, plots = log_axis("sq. error", np.concatenate(powers)), []
    for column, name in enumerate(("epochs", "seconds of computing")):
        marks: list[Mark] = []
        for k, (runner, colour) in enumerate(runners):
            line = np.column_stack([curves[k][:, column], powers[k]])
            label = runner.result if column else runner.title
            marks += [Curve(line, colour, 2.4, label=label), Points(line[-1:], colour, 9)]
        end = max(curve[-1, column] for curve in curves) or 1
        plots.append(Plot(tuple(marks), Axis(name, (0, 1.04 * end)), y, f"By {name.split()[0]}"))
    return Plots((*plots, *(_movement_plot(runner, colour) for runner, colour in runners)), 2)


def _movement_plot(runner: RaceEntry, colour: str) -> Plot:
    """A lane for each unit. A bar is as thick as its move, against the largest in that stretch."""
    moves = np.array(runner.changes, ndmin=2)
    units, edges = moves.shape[1], np.array([0, *runner.spans], float)
    bars = _bars(moves, edges) if moves.size else np.empty((0, 4, 2))
    count = count_moving_units(runner)
    return Plot(
        (Polygons(bars, colour, runner.method),),
        Axis("epochs", (0, edges[-1] or 1)),
        Axis("hidden unit", (0.4, max(units, 5) + 0.6)),
        f"{runner.title}: {count:.1f} change at once",
    )


def _bars(moves: Floats, edges: Floats) -> Floats:
    stretch, unit = np.nonzero(moves)
    half = 0.42 * moves[stretch, unit] / moves.max(axis=1)[stretch]
    xs = np.column_stack([edges[stretch + k] for k in (0, 1, 1, 0)])
    return np.stack([xs, unit[:, None] + 1 + half[:, None] * [-1, -1, 1, 1]], axis=-1)
