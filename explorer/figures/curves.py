"""The 2-D plot for one input: target, network, single towers and residual."""

import numpy as np

from explorer.analysis.sampling import Profile, Trace
from explorer.arrays import Floats, Interval
from explorer.figures.marks import Axis, Curve, Mark, Plot, Plots, Points, Polygons
from explorer.figures.subject import Subject, covering, extent, symmetric
from explorer.figures.towers import tower_marks, tower_peaks


def curves(subject: Subject, profile: Profile) -> Plots:
    scene, theme, view = subject.scene, subject.theme, subject.scene.view
    recipe = scene.model.recipe if view.show_towers else None
    x = subject.axis(0)
    values = covering(_extent(profile.target) if profile.target else None, _extent(profile.network), 0.04)
    if recipe and not view.window:
        values = _with_ground(values)
    pixel = (values[1] - values[0]) / subject.size[1]
    several = len(profile.network) > 1

    marks: list[Mark] = tower_marks(subject) if recipe and not recipe.sigmoid_output else []
    for k, trace in enumerate(profile.target if view.show_target else ()):
        marks += _marks(trace, theme.ink, 1.4, pixel, "" if k else "target")
    for k, trace in enumerate(profile.network):
        marks += _marks(trace, _colour(subject, k), 2.2, pixel, f"output {k + 1}" if several else "network")
    if profile.residual and view.show_residual:
        # Its key is always there, so that the plots stand still when the search ends.
        marks.append(Points(np.empty((0, 2)), theme.alert, 11, "ring", "worst error"))
    plots = [Plot(tuple(marks), x, Axis("output", values), share=3)]

    if recipe and recipe.sigmoid_output:
        peaks = tower_peaks(subject)
        logits = covering(None, extent(peaks, np.zeros(1)), 0.04)
        plots.append(Plot(tuple(tower_marks(subject)), x, Axis("logit", logits), share=1.5))
    if profile.residual and view.show_residual:
        plots.append(_residual(subject, profile, x))
    return Plots(tuple(plots))


def _residual(subject: Subject, profile: Profile, x: Axis) -> Plot:
    reach = symmetric(_extent(profile.residual))[1]
    pixel = 2 * reach / (subject.size[1] / 4)
    marks = []
    for k, trace in enumerate(profile.residual):
        marks += _marks(trace, _colour(subject, k), 1, pixel)
    if error := subject.error:
        at, target = [error.at], subject.scene.target
        assert target
        signed = (subject.network(at) - target(at))[0, error.output]
        marks.append(Points(np.array([[error.at[0], signed]]), subject.theme.alert, 11, "ring"))
    return Plot(tuple(marks), x, Axis("residual", (-1.25 * reach, 1.25 * reach)), share=1.2)


def _colour(subject: Subject, output: int) -> str:
    return subject.theme.series[output % len(subject.theme.series)]


def _extent(traces: tuple[Trace, ...]) -> Interval:
    return extent(*(edge for trace in traces for edge in (trace.low, trace.high)))


def _with_ground(values: Interval) -> Interval:
    """Towers stand on zero, so show it unless that would flatten the curve."""
    low, high = values
    span = high - low
    return (min(low, -0.03 * span), max(high, 0.03 * span)) if low < span and high > -span else values


def _marks(trace: Trace, colour: str, width: float, pixel: float, label: str = "") -> list[Mark]:
    """A line, or a band where the trace is thicker than its slope alone makes it."""
    middle = (trace.low + trace.high) / 2
    if trace.low is trace.high or not (trace.high - trace.low - 1.5 * abs(np.gradient(middle)) > pixel).any():
        return [Curve(_points(trace.x, middle), colour, width, label=label)]
    known = np.isfinite(middle)
    x, low, high = trace.x[known], trace.low[known], trace.high[known]
    half = width * pixel / 2
    outline = np.concatenate([_points(x, high + half), _points(x, low - half)[::-1]])
    return [Polygons(outline[None], colour + "b0", label)]


def _points(x: Floats, y: Floats) -> Floats:
    return np.stack([x, np.where(np.isfinite(y), y, np.nan)], axis=1)
