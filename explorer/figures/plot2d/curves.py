"""The 2-D plot along one input: target, network, single towers, the selection and the residual."""

from dataclasses import replace

import numpy as np

from explorer.analysis.grids import defined, merged
from explorer.analysis.profiles import MOST_OUTPUTS, Profile
from explorer.analysis.traces import Trace, trace
from explorer.analysis.walls import walls
from explorer.arrays import Floats, Interval
from explorer.document.detected_towers import output_of
from explorer.figures.context import PlotContext, covering_range, extent, symmetric_range
from explorer.figures.marks import Axis, Curve, Handle, Mark, Plot, Plots, Points, Polygons
from explorer.figures.plot2d.band import band, joint_marks
from explorer.figures.plot2d.handles import curve_handles, shapes, top_point
from explorer.figures.plot2d.towers import tower_marks, tower_peaks
from explorer.figures.samples import class_colour
from explorer.figures.selection import Overlay, empty_plot_hint, overlays, target_overlay


def curves(context: PlotContext, profile: Profile | None) -> Plots:
    """Draws the plots along one input. `profile` is None for a network with no outputs."""
    if profile:
        plots = _output_plots(context, profile)
    else:
        plots = [_overlay_plot(context, target_overlay(context), context.theme.ink, 1.4, 3)]
    plots[0] = replace(plots[0], title=empty_plot_hint(context) or _omitted_note(context))
    plots += [_overlay_plot(context, overlay, context.theme.lit, 2.2, 1.3) for overlay in overlays(context)]
    if profile and profile.residual and context.scene.view.show_residual:
        plots.append(_residual_plot(context, profile, context.axis(0)))
    return Plots(tuple(_with_probe(context, plot) for plot in plots))


def _output_plots(context: PlotContext, profile: Profile) -> list[Plot]:
    theme, view, x = context.theme, context.scene.view, context.axis(0)
    detected, draggable = context.towers if view.show_towers else (), shapes(context)
    towers = [mark for each in detected for mark in tower_marks(context, each)]
    tops = np.array([top_point(shape, x.range)[1] for shape in draggable])
    # Towers are summed before the output's activation, so if it has one they get a plot of their own.
    activation = output_of(context.network, context.output)[0].activation.name
    apart = activation != "identity" and bool(detected or draggable)

    reached = _visible_range(context, profile)
    if context.editing and draggable and not apart and not context.scene.model.recipe:
        reached = extent(np.array([*reached, *tops]))
    wanted = context.with_other_slices(_extent(profile.target) if profile.target else context.sample_range)
    if wanted and (error := context.scene.tolerance):
        wanted = wanted[0] - error, wanted[1] + error
    values = context.value_range("2d", "y", wanted, reached, *_evenly(profile.target), margin=0.04)
    if (detected or draggable) and not view.window:
        values = view.range_of("2d", "0", "y", _include_zero(values))
    pixel = (values[1] - values[0]) / context.size[1]

    marks: list[Mark] = [] if apart else towers
    edges: list[Handle] = []
    for k, line in enumerate(profile.target if view.show_target else ()):
        shade, band_handles = band(context, line, pixel, label=not k)
        marks += shade
        edges += band_handles
        marks += _trace_marks(line, theme.ink, 1.4, pixel, "" if k else "target")
    for k, line in enumerate(profile.network):
        marks += _trace_marks(line, _colour(context, k), 2.2, pixel, _name(context, k))
    marks += joint_marks(context)
    if profile.residual and view.show_residual and len(context.scene.domain) == 1:
        # Its key is always there, so that the plots stand still when the search ends.
        marks.append(Points(np.empty((0, 2)), theme.alert, 11, "ring", "worst error"))
    if context.probe:
        marks.append(_probe_dots(context, context.sliced([context.probe])[0, :MOST_OUTPUTS]))
    plots = [Plot(tuple(marks), x, Axis(context.quantity, values), share=3, cut=context.has_outliers)]
    if apart:
        sums = covering_range(None, extent(*map(tower_peaks, detected), tops, np.zeros(1)), 0.04)
        y = Axis("logit" if activation == "sigmoid" else "sum", sums)
        plots.append(Plot(tuple(towers), x, y, share=1.5, name="sum"))

    ranges = x.range, plots[-1].y.range
    pixels = np.ptp(ranges, axis=1) / (np.array(context.size) * [0.9, plots[-1].share / 6])
    handles = tuple(handle for shape in draggable for handle in curve_handles(shape, ranges, pixels))
    return [*plots[:-1], replace(plots[-1], handles=(*handles, *edges))]


def _overlay_plot(
    context: PlotContext, overlay: Overlay | None, colour: str, width: float, share: float
) -> Plot:
    axis = context.axis(0)
    if not overlay:
        return Plot((), axis, Axis("output", (-1, 1)), share=share)
    edges = np.linspace(*axis.range, max(context.size[0], 64))
    x = merged(axis.range, edges, walls(context.sliced, 0).near(axis.range).thinned(400).samples(2000))
    line = trace(x, defined(overlay.values(x)), edges)
    values = covering_range(None, _extent((line,)), 0.04)
    marks = _trace_marks(line, colour, width, (values[1] - values[0]) / (context.size[1] * share / 6))
    if context.probe:
        marks.append(_probe_dots(context, overlay.values(np.array(context.probe))))
    return Plot(tuple(marks), axis, Axis(overlay.brief, values), overlay.title, share=share)


def _probe_dots(context: PlotContext, values: Floats) -> Points:
    """Marks the values at the probe."""
    places = np.column_stack(np.broadcast_arrays(np.array(context.probe), values))
    return Points(places[np.isfinite(values)], context.theme.ink, 9)


def _with_probe(context: PlotContext, plot: Plot) -> Plot:
    if not context.probe:
        return plot
    ends = _points(np.repeat(context.probe, 2), np.array(plot.y.range))
    return replace(plot, marks=(*plot.marks, Curve(ends, context.theme.ink, 1, dashed=True)))


def _residual_plot(context: PlotContext, profile: Profile, x: Axis) -> Plot:
    # A band keeps its size, and what leaves it outside the domain leaves the plot.
    error = context.scene.tolerance
    # A spike may hide between the plot's samples, but its ring must be in sight.
    spike = context.error.worst if context.error and context.worst and context.error.worst < np.inf else 0
    usual = context.without_strays(*_evenly(profile.residual))
    reach = symmetric_range(
        (0, error) if error else usual or (0, max(*np.abs(_extent(profile.residual)), spike))
    )[1]
    pixel = 2 * reach / (context.size[1] / 4)
    zero = np.zeros(2)
    marks, handles = band(context, Trace(np.array(x.range), zero, zero), pixel, label=False)
    for k, line in enumerate(profile.residual):
        marks += _trace_marks(line, _colour(context, k), 1, pixel)
    if (worst := context.error) and context.worst:
        at, target = [context.worst], context.target
        assert target
        signed = (context.sliced(at) - target(at))[0, worst.output]
        marks.append(Points(np.array([[context.worst[0], signed]]), context.theme.alert, 11, "ring"))
    y = Axis("residual", (-1.25 * reach, 1.25 * reach))
    return Plot(tuple(marks), x, y, share=1.2, handles=tuple(handles), name="residual")


def _omitted_note(context: PlotContext) -> str:
    outputs = context.network.outputs
    return f"The first {MOST_OUTPUTS} of {outputs:,} outputs" if outputs > MOST_OUTPUTS else ""


def _name(context: PlotContext, output: int) -> str:
    """An output's label in the legend. A class's output has none, since it has that class's colour."""
    if context.network.outputs == 1:
        return "network"
    return "" if _omitted_note(context) or context.scene.has_classes else f"output {output + 1}"


def _colour(context: PlotContext, output: int) -> str:
    if context.scene.has_classes:
        return class_colour(context.theme, output) if context.network.outputs > 1 else context.theme.ink
    return context.theme.series[output % len(context.theme.series)]


def _evenly(traces: tuple[Trace, ...]) -> list[Floats]:
    """The traces' values at even steps. Their own points crowd where they bend, as they do near a pole."""
    return [
        np.interp(np.linspace(*extent(trace.x), 200), trace.x, edge)
        for trace in traces
        for edge in (trace.low, trace.high)
        if len(edge)
    ]


def _extent(traces: tuple[Trace, ...]) -> Interval:
    return extent(*(edge for trace in traces for edge in (trace.low, trace.high)))


def _visible_range(context: PlotContext, profile: Profile) -> Interval:
    """The network's range over its data. Beyond them it may shoot off, which would flatten the plot."""
    samples = context.scene.samples
    if context.scene.view.window or not (samples and samples.inputs == 1 and len(samples.points) > 2):
        return _extent(profile.network)
    low, high = samples.points.min(), samples.points.max()
    among = [((low <= t.x) & (t.x <= high), t) for t in profile.network]
    if not among[0][0].any():
        return _extent(profile.network)
    return extent(*(edge[inside] for inside, t in among for edge in (t.low, t.high)))


def _include_zero(values: Interval) -> Interval:
    """Widens a range to zero, on which towers stand, unless that would flatten the curve."""
    low, high = values
    span = high - low
    return (min(low, -0.03 * span), max(high, 0.03 * span)) if low < span and high > -span else values


def _trace_marks(trace: Trace, colour: str, width: float, pixel: float, label: str = "") -> list[Mark]:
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
