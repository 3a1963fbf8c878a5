"""The 2-D plot along one input: target, network, single towers, the selection and the residual."""

from dataclasses import replace

import numpy as np

from explorer.analysis.grids import defined, merged
from explorer.analysis.profiles import MOST_OUTPUTS, Profile
from explorer.analysis.traces import Trace, trace
from explorer.analysis.walls import walls
from explorer.arrays import Floats, Interval
from explorer.document.detected_towers import output_of
from explorer.figures.context import Subject, covering, extent, symmetric
from explorer.figures.marks import Axis, Curve, Handle, Mark, Plot, Plots, Points, Polygons
from explorer.figures.plot2d.band import allowed, band, joint_marks
from explorer.figures.plot2d.handles import on_curve, shapes, summit
from explorer.figures.plot2d.towers import tower_marks, tower_peaks
from explorer.figures.samples import class_colour
from explorer.figures.selection import Sheet, advice, lone_target, sheets


def curves(subject: Subject, profile: Profile | None) -> Plots:
    """A network with no outputs has no profile."""
    if profile:
        plots = _outputs(subject, profile)
    else:
        plots = [_sheet(subject, lone_target(subject), subject.theme.ink, 1.4, 3)]
    plots[0] = replace(plots[0], title=advice(subject) or _left_out(subject))
    plots += [_sheet(subject, sheet, subject.theme.lit, 2.2, 1.3) for sheet in sheets(subject)]
    if profile and profile.residual and subject.scene.view.show_residual:
        plots.append(_residual(subject, profile, subject.axis(0)))
    return Plots(tuple(_probed(subject, plot) for plot in plots))


def _outputs(subject: Subject, profile: Profile) -> list[Plot]:
    theme, view, x = subject.theme, subject.scene.view, subject.axis(0)
    standing, held = subject.towers if view.show_towers else (), shapes(subject)
    towers = [mark for each in standing for mark in tower_marks(subject, each)]
    tops = np.array([summit(shape, x.range)[1] for shape in held])
    # Towers are summed before the output's activation, so if it has one they get a plot of their own.
    activation = output_of(subject.network, subject.output)[0].activation.name
    apart = activation != "identity" and bool(standing or held)

    reached = _reached(subject, profile)
    if held and not apart and not subject.scene.model.recipe:
        reached = extent(np.array([*reached, *tops]))
    wanted = _extent(profile.target) if profile.target else subject.wanted
    if wanted and (error := allowed(subject.scene)):
        wanted = wanted[0] - error, wanted[1] + error
    values = covering(wanted, reached, 0.04)
    if (standing or held) and not view.window:
        values = _with_ground(values)
    pixel = (values[1] - values[0]) / subject.size[1]

    marks: list[Mark] = [] if apart else towers
    edges: list[Handle] = []
    for k, line in enumerate(profile.target if view.show_target else ()):
        shade, grips = band(subject, line, pixel, label=not k)
        marks += shade
        edges += grips
        marks += _marks(line, theme.ink, 1.4, pixel, "" if k else "target")
    for k, line in enumerate(profile.network):
        marks += _marks(line, _colour(subject, k), 2.2, pixel, _name(subject, k))
    marks += joint_marks(subject)
    if profile.residual and view.show_residual and len(subject.scene.domain) == 1:
        # Its key is always there, so that the plots stand still when the search ends.
        marks.append(Points(np.empty((0, 2)), theme.alert, 11, "ring", "worst error"))
    if subject.probe:
        marks.append(_dots(subject, subject.cut([subject.probe])[0, :MOST_OUTPUTS]))
    plots = [Plot(tuple(marks), x, Axis(subject.quantity, values), share=3)]
    if apart:
        sums = covering(None, extent(*map(tower_peaks, standing), tops, np.zeros(1)), 0.04)
        plots.append(
            Plot(tuple(towers), x, Axis("logit" if activation == "sigmoid" else "sum", sums), share=1.5)
        )

    ranges = x.range, plots[-1].y.range
    pixels = np.ptp(ranges, axis=1) / (np.array(subject.size) * [0.9, plots[-1].share / 6])
    handles = tuple(handle for shape in held for handle in on_curve(shape, ranges, pixels))
    return [*plots[:-1], replace(plots[-1], handles=(*handles, *edges))]


def _sheet(subject: Subject, sheet: Sheet | None, colour: str, width: float, share: float) -> Plot:
    axis = subject.axis(0)
    if not sheet:
        return Plot((), axis, Axis("output", (-1, 1)), share=share)
    edges = np.linspace(*axis.range, max(subject.size[0], 64))
    x = merged(axis.range, edges, walls(subject.cut, 0).near(axis.range).thinned(400).samples(2000))
    line = trace(x, defined(sheet.values(x)), edges)
    values = covering(None, _extent((line,)), 0.04)
    marks = _marks(line, colour, width, (values[1] - values[0]) / (subject.size[1] * share / 6))
    if subject.probe:
        marks.append(_dots(subject, sheet.values(np.array(subject.probe))))
    return Plot(tuple(marks), axis, Axis(sheet.brief, values), sheet.title, share=share)


def _dots(subject: Subject, values: Floats) -> Points:
    """What the probe finds."""
    places = np.column_stack(np.broadcast_arrays(np.array(subject.probe), values))
    return Points(places[np.isfinite(values)], subject.theme.ink, 9)


def _probed(subject: Subject, plot: Plot) -> Plot:
    if not subject.probe:
        return plot
    line = Curve(
        _points(np.repeat(subject.probe, 2), np.array(plot.y.range)), subject.theme.ink, 1, dashed=True
    )
    return replace(plot, marks=(*plot.marks, line))


def _residual(subject: Subject, profile: Profile, x: Axis) -> Plot:
    # A band keeps its size, and what leaves it outside the domain leaves the plot.
    error = allowed(subject.scene)
    # A spike may hide between the plot's samples, but its ring must be in sight.
    spike = subject.error.worst if subject.error and subject.worst and subject.error.worst < np.inf else 0
    reach = symmetric((0, error) if error else (0, max(*np.abs(_extent(profile.residual)), spike)))[1]
    pixel = 2 * reach / (subject.size[1] / 4)
    zero = np.zeros(2)
    marks, handles = band(subject, Trace(np.array(x.range), zero, zero), pixel, label=False)
    for k, line in enumerate(profile.residual):
        marks += _marks(line, _colour(subject, k), 1, pixel)
    if (worst := subject.error) and subject.worst:
        at, target = [subject.worst], subject.target
        assert target
        signed = (subject.cut(at) - target(at))[0, worst.output]
        marks.append(Points(np.array([[subject.worst[0], signed]]), subject.theme.alert, 11, "ring"))
    return Plot(
        tuple(marks), x, Axis("residual", (-1.25 * reach, 1.25 * reach)), share=1.2, handles=tuple(handles)
    )


def _left_out(subject: Subject) -> str:
    outputs = subject.network.outputs
    return f"The first {MOST_OUTPUTS} of {outputs:,} outputs" if outputs > MOST_OUTPUTS else ""


def _name(subject: Subject, output: int) -> str:
    """The output for a class has that class's colour, and so its key."""
    if subject.network.outputs == 1:
        return "network"
    if _left_out(subject):
        return ""
    return "" if subject.scene.samples and subject.scene.samples.classes else f"output {output + 1}"


def _colour(subject: Subject, output: int) -> str:
    if subject.scene.samples and subject.scene.samples.classes:
        return class_colour(subject.theme, output) if subject.network.outputs > 1 else subject.theme.ink
    return subject.theme.series[output % len(subject.theme.series)]


def _extent(traces: tuple[Trace, ...]) -> Interval:
    return extent(*(edge for trace in traces for edge in (trace.low, trace.high)))


def _reached(subject: Subject, profile: Profile) -> Interval:
    """Beyond its data a trained network may shoot off, which is no reason to flatten the data."""
    scene = subject.scene
    if (
        not (scene.samples and scene.samples.inputs == 1 and len(scene.samples.points) > 2)
        or scene.view.window
    ):
        return _extent(profile.network)
    low, high = scene.samples.points.min(), scene.samples.points.max()
    among = [((low <= t.x) & (t.x <= high), t) for t in profile.network]
    if not among[0][0].any():
        return _extent(profile.network)
    return extent(*(edge[inside] for inside, t in among for edge in (t.low, t.high)))


def _with_ground(values: Interval) -> Interval:
    """Towers stand on zero, so show it unless that would flatten the curve."""
    low, high = values
    span = high - low
    return (min(low, -0.03 * span), max(high, 0.03 * span)) if low < span and high > -span else values


def _marks(trace: Trace, colour: str, width: float, pixel: float, label: str = "") -> list[Mark]:
    """A line, or a band where the trace is thicker than its slope alone makes it."""
    middle = trace.low / 2 + trace.high / 2
    if trace.low is trace.high or not (trace.high - trace.low - 1.5 * abs(np.gradient(middle)) > pixel).any():
        return [Curve(_points(trace.x, middle), colour, width, label=label)]
    known = np.isfinite(middle)
    x, low, high = trace.x[known], trace.low[known], trace.high[known]
    half = width * pixel / 2
    outline = np.concatenate([_points(x, high + half), _points(x, low - half)[::-1]])
    return [Polygons(outline[None], colour + "b0", label)]


def _points(x: Floats, y: Floats) -> Floats:
    return np.stack([x, np.where(np.isfinite(y), y, np.nan)], axis=1)
