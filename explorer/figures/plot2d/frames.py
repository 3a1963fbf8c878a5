"""Where the plots of a figure go, and their grids, ticks and legends as flat marks in pixels."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from explorer.arrays import Floats
from explorer.figures.marks import Axis, Curve, Handle, Mark, Plot, Plots, Points, Rect, Text
from explorer.figures.plot2d.handles import handle_marks
from explorer.figures.plot2d.legends import extended_bar, header, pointer
from explorer.figures.text.metrics import LINE, elide_text, width_of
from explorer.figures.themes import Theme
from explorer.figures.ticks import Ticks, decades, short, ticks, written_ticks


@dataclass(frozen=True, eq=False)
class PlotFrame:
    """Draw `behind`; the plot's marks, placed by `gain` and `offset` and cut to `window`; then `around`."""

    plot: Plot
    window: Rect
    behind: tuple[Mark, ...]
    around: tuple[Mark, ...]

    @cached_property
    def gain(self) -> Floats:
        (x0, x1), (y0, y1) = self.plot.x.range, self.plot.y.range
        return np.array([self.window.width / (x1 - x0), -self.window.height / (y1 - y0)])

    @cached_property
    def offset(self) -> Floats:
        return np.array([self.window.left, self.window.bottom]) - self.corners[0] * self.gain

    @property
    def corners(self) -> Floats:
        """The bottom left and the top right, in the plot's coordinates."""
        return np.array([self.plot.x.range, self.plot.y.range]).T

    @property
    def handles(self) -> tuple[list[Handle], Floats]:
        """The handles that are in sight, and their places in pixels."""
        low, high = self.corners
        seen = [handle for handle in self.plot.handles if ((low <= handle.at) & (handle.at <= high)).all()]
        return seen, self.to_pixels(np.reshape([handle.at for handle in seen], (-1, 2)))

    def to_pixels(self, points: Floats) -> Floats:
        return points * self.gain + self.offset

    def from_pixels(self, pixels: Floats) -> Floats:
        return (pixels - self.offset) / self.gain


def text_size(width: float, height: float) -> int:
    return round(float(np.clip(9.5 + min(width / 1.3, 1.5 * height) / 160, 11, 18)))


def frames(figure: Plots, theme: Theme, width: float, height: float, size: float = 0) -> list[PlotFrame]:
    """Lays out a figure. Plots share the labels of an x axis in a column, and of a y axis in a row."""
    size = size or text_size(width, height)
    if not figure.large_last:
        return _grid(figure, theme, Rect(0, 0, width, height), size)
    small, last = Plots(figure.plots[:-1], figure.columns), Plots(figure.plots[-1:])
    if width < height:
        edge = round(0.58 * height)
        rooms = Rect(0, 0, width, edge), Rect(0, edge, width, height)
    else:
        spare = max(width - 2.3 * height, 0) / 2
        edge = round(width / 2)
        rooms = Rect(spare, 0, edge, height), Rect(edge, 0, width - spare, height)
    return [*_grid(small, theme, rooms[0], 0.85 * size), *_grid(last, theme, rooms[1], size)]


def _grid(figure: Plots, theme: Theme, box: Rect, size: float) -> list[PlotFrame]:
    width, height = box.width, box.height
    pad, line = round(0.7 * size), LINE * size
    rows = [figure.plots[k : k + figure.columns] for k in range(0, len(figure.plots), figure.columns)]
    # Room for a few digits is always kept, so that the plots stand still while their labels change.
    widest = max(_widest_label(_axis_ticks(plot.y, 8), size) for plot in figure.plots)
    apart = any(plot.y != row[0].y for row in rows for plot in row)
    square = figure.plots[0].square
    least = 2 if len(rows) == 1 or width < 30 * size else 4
    # A map's axis is an input's, whose labels stay as they are.
    left = pad + line + 0.5 * size + (widest if square else size * max(np.ceil(widest / size), least))
    bars = [
        max(_bar_width(plot, size) for plot in figure.plots[k :: figure.columns]) for k in range(len(rows[0]))
    ]
    if apart:
        bars[:-1] = [bar + left for bar in bars[:-1]]
    across = (width - left - pad - sum(bars)) / len(bars)
    heads = [max(_header(plot, theme, size, Rect(0, 0, across, height))[1] for plot in row) for row in rows]
    heads = [head + 0.3 * size if head else pad for head in heads]
    # A title must be nearer to its own map than to the one above.
    mixed = len({plot.x.label for plot in figure.plots}) > 1
    gap = 2 * line + pad if mixed else 0.7 * size if square or figure.plots[-1].title else 0
    room = height - sum(heads) - gap * (len(rows) - 1) - 2 * line - 1.4 * pad
    shares = np.array([row[0].share for row in rows])
    downs = np.maximum(room * shares / shares.sum(), 8)
    across, top, margin = max(across, 8), box.top + 0.4 * pad, left - pad - line
    allowed = across
    if square:
        tall = _aspect(figure.plots[0])
        side = min(across, downs.min() / tall)
        left, top = left + (across - side) * len(bars) / 2, top + (room - tall * side * len(rows)) / 2
        across, downs[:] = side, tall * side

    result: list[PlotFrame] = []
    for row, head, down in zip(rows, heads, downs, strict=True):
        x = box.left + left
        for column, (plot, bar) in enumerate(zip(row, bars, strict=False)):
            window = Rect(
                round(x), round(top + head), round(x) + round(across), round(top + head) + round(down)
            )
            lowest = mixed or len(result) + figure.columns >= len(figure.plots)
            behind, border = _axes(
                plot.x, plot.y, window, theme, size, lowest, margin if apart or column == 0 else 0
            )
            reach = window.right + (1.5 * size if plot.scale else 0)
            above, spare = Rect(window.left, top, reach, box.bottom), allowed - across
            if column == 0:
                above = _widen_header(plot, theme, size, above, spare, 0.5 if len(bars) == 1 else 1)
            elif column == len(bars) - 1:
                above = _widen_header(plot, theme, size, above, spare, 0)
            around = [*border, *_header(plot, theme, size, above)[0]]
            if plot.scale and plot.show_bar:
                extremes, beside = plot.extremes if plot.cut else None, window.right + pad
                around += extended_bar(plot.scale, extremes, theme, size, beside, window.top, window.bottom)
            if plot.peaks is not None:
                around += _peak_marks(PlotFrame(plot, window, (), ()), plot.peaks, theme, size)
            if plot.handles:
                around += handle_marks(*PlotFrame(plot, window, (), ()).handles, theme.lit, theme.paper)
            result.append(_with_whole_rings(PlotFrame(plot, window, behind, tuple(around))))
            x += across + bar
        top += head + down + gap
    return result


def _peak_marks(frame: PlotFrame, peaks: Floats, theme: Theme, size: float) -> Iterator[Mark]:
    """Points at what lies above or below a plot, and gives the furthest value on each side."""
    (left, bottom), (right, top), window = *frame.corners, frame.window
    for side, limit, edge in (1, top, window.top), (-1, bottom, window.bottom):
        own = peaks[(side * (peaks[:, 1] - limit) > 0) & (left <= peaks[:, 0]) & (peaks[:, 0] <= right)]
        xs, y = frame.to_pixels(own)[:, 0].tolist(), edge + side * 0.8 * size
        yield from (pointer(x, y, side, 0.8 * size, theme.alert) for x in xs)
        if xs and not frame.plot.y.log:
            way, text = 1 if xs[0] < (window.left + window.right) / 2 else -1, short(own[0, 1], 3)
            yield Text(
                (xs[0] + 0.8 * way * size, y),
                text,
                theme.alert,
                size,
                (way < 0, 0.5),
                backing=theme.paper + "d8",
            )


def _aspect(plot: Plot) -> float:
    """A map's height over its width. A picture keeps its shape."""
    if plot.x.notation.kind == plot.y.notation.kind == "pixel":
        return float(np.clip(np.ptp(plot.y.range) / np.ptp(plot.x.range), 0.25, 4))
    return 1


def _with_whole_rings(frame: PlotFrame) -> PlotFrame:
    """Moves the rings to `around`. One often marks a place on the edge, where it would be cut in half."""
    plot, rings, others = frame.plot, list[Mark](), list[Mark]()
    low, high = frame.corners
    for mark in plot.marks:
        if isinstance(mark, Points) and mark.symbol == "ring":
            inside = mark.points[((low <= mark.points) & (mark.points <= high)).all(axis=1)]
            rings.append(replace(mark, points=frame.to_pixels(inside)))
        else:
            others.append(mark)
    return replace(frame, plot=replace(plot, marks=tuple(others)), around=(*frame.around, *rings))


def _axis_ticks(axis: Axis, most: int) -> Ticks:
    return decades(*axis.range, most) if axis.log else written_ticks(*axis.range, most, axis.notation)


def _widest_label(marked: Ticks, size: float) -> float:
    return max((width_of(label, size) for _, label in marked), default=0)


def _header(plot: Plot, theme: Theme, size: float, room: Rect) -> tuple[list[Mark], float]:
    return header(plot.title, plot.marks, theme, size, room, plot.show_legend)


def _widen_header(plot: Plot, theme: Theme, size: float, room: Rect, spare: float, leftward: float) -> Rect:
    """Widens a square plot's header past its sides, as little as will do, so that it need not wrap."""
    rooms = [
        room._replace(left=room.left - leftward * more, right=room.right + (1 - leftward) * more)
        for more in np.linspace(0, spare, 9 if spare else 1).tolist()
    ]
    lowest, title = _header(plot, theme, size, rooms[-1])[1], width_of(plot.title, size + 1, bold=True)
    fitting = (
        each for each in rooms if each.width >= title and _header(plot, theme, size, each)[1] <= lowest
    )
    return next(fitting, rooms[-1])


def _bar_width(plot: Plot, size: float) -> float:
    if not plot.scale:
        return 1.1 * size
    return 2.5 * size + max(
        size * np.ceil(_widest_label(ticks(plot.scale.low, plot.scale.high, 5), size) / size), 2 * size
    )


def _x_ticks(axis: Axis, pixels: float, size: float) -> Ticks:
    """Returns as many ticks as have room for their labels."""
    for most in range(int(np.clip(pixels / (2.8 * size), 3, 12)), 0, -1):
        marked = _axis_ticks(axis, most)
        step = (marked[1][0] - marked[0][0]) / (axis.range[1] - axis.range[0]) if len(marked) > 1 else 1
        # A date is long, and at either end it moves inward.
        if _widest_label(marked, size) * (1.3 if axis.notation.unit else 1) + 0.6 * size < step * pixels:
            break
    return marked


def _y_ticks(axis: Axis, pixels: float, size: float) -> Ticks:
    marked = _axis_ticks(axis, int(np.clip(pixels / (2 * size), 3, 8)))
    step = (marked[1][0] - marked[0][0]) / (axis.range[1] - axis.range[0]) if len(marked) > 1 else 1
    return marked if step * pixels > 1.3 * size else marked[:: 2 if pixels > 2.5 * size else len(marked) + 1]


@lru_cache(maxsize=64)  # Most of the axes stand still during a drag.
def _axes(
    x_axis: Axis, y_axis: Axis, window: Rect, theme: Theme, size: float, lowest: bool, margin: float
) -> tuple[tuple[Mark, ...], tuple[Mark, ...]]:
    """Returns the grid, and the border with its labels: those of y only if they are given a margin."""
    left, top, right, bottom = window
    along_x = _x_ticks(x_axis, window.width, size)
    along_y = _y_ticks(y_axis, window.height, size)
    xs = np.interp([value for value, _ in along_x], x_axis.range, (left, right))
    ys = np.interp([value for value, _ in along_y], y_axis.range, (bottom, top))
    # Lines through the middles of pixels are crisp.
    lines = [[(x, top), (x, bottom), (np.nan, np.nan)] for x in np.floor(xs) + 0.5]
    lines += [[(left, y), (right, y), (np.nan, np.nan)] for y in np.floor(ys) + 0.5]
    border = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]) + 0.5
    around: list[Mark] = [Curve(border, theme.rule, 1)]
    if lowest:
        for x, (_, label) in zip(xs.tolist(), along_x, strict=True):
            half = width_of(label, size) / 2 - 0.35 * size
            x = min(max(x, left + half), right - half)
            around.append(Text((x, bottom + 0.3 * size), label, theme.muted, size, (0.5, 0)))
        at = ((left + right) / 2, bottom + (0.3 + LINE) * size)
        around.append(Text(at, elide_text(x_axis.label, size, window.width), theme.ink, size, (0.5, 0)))
    if margin:
        for y, (_, label) in zip(ys.tolist(), along_y, strict=True):
            y = min(max(y, top + 0.3 * size), bottom - 0.3 * size)
            around.append(Text((left - 0.4 * size, y), label, theme.muted, size, (1, 0.5)))
        name = elide_text(y_axis.label, size, max(window.height, min(window.height + 2 * size, 6 * size)))
        around.append(Text((left - margin, (top + bottom) / 2), name, theme.ink, size, (0.5, 1), angle=90))
    return (Curve(np.array(lines).reshape(-1, 2), theme.rule + "90", 1),), tuple(around)
