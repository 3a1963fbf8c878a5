"""The marks for the rows of a truth table or of data, and for the planes between their classes."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations, product

import numpy as np

from explorer.analysis.scores import labels
from explorer.analysis.separability import MOST_INPUTS, verdict
from explorer.arrays import Bools, Domain, Floats, Ints, distinct, with_held
from explorer.figures.context import PlotContext
from explorer.figures.marks import Curve, Mark, Point, Points, Polygons, Text
from explorer.figures.themes import Theme
from explorer.figures.ticks import short
from explorer.network.network import Network
from explorer.targets.target import Samples
from explorer.targets.truth import TruthTable

MOST_ROWS = 3000
"""The most rows that are drawn."""
FEWEST_WRONG = 100
"""At least this many of the drawn rows are wrong ones, if there are so many."""
RINGED = 64
"""With more points than this, wrong ones get a rim of ink, since rings would hide the classes."""
_MORE_COLOURS = {
    "light": ("#009e73", "#cc79a7", "#332288", "#c9b400", "#56b4e9", "#7a4b22", "#777777", "#882255"),
    "dark": ("#2fc79b", "#f0a3d0", "#8f7fff", "#f0e442", "#c4ecff", "#b98a5e", "#aaaaaa", "#d9508f"),
}
"""After the palettes of Okabe and Ito and of Tol, which colour-blind readers can tell apart."""


def class_colour(theme: Theme, index: int) -> str:
    """A class's colour. The first two, false and true, have the colours of negative and positive."""
    colours = theme.negative, theme.positive, *_MORE_COLOURS[theme.name]
    return colours[index % len(colours)]


def subset(rows: int, wrong: Bools | None = None) -> Ints:
    """The rows to draw, ascending: the same ones every time, and some wrong ones besides."""
    if rows <= MOST_ROWS:
        return np.arange(rows)
    chosen = np.random.default_rng(0).choice(rows, MOST_ROWS, replace=False)
    if wrong is not None and wrong[chosen].sum() < FEWEST_WRONG:
        missed = np.flatnonzero(wrong)
        chosen = np.append(chosen, missed[:: max(len(missed) // FEWEST_WRONG, 1)][:FEWEST_WRONG])
    return distinct(chosen)


def dot_size(count: int) -> float:
    return round(float(np.interp(np.log2(max(count, 1)), [3, 6, 9, 11.5], [20, 11, 7, 4.5])), 1)


def sample_marks(
    points: Floats,
    classes: Ints | None,
    wrong: Bools | None,
    theme: Theme,
    names: Sequence[str] = (),
    size: float = 0,
    inputs: Floats | None = None,
) -> list[Mark]:
    """Discs at points of shape (rows, 2 or 3), coloured by class, or in ink if `classes` is None.

    Wrong ones are ringed. `names` are for the legend. With `inputs`, a click on a disc chooses its row.
    """
    size = size or dot_size(len(points))
    own = np.zeros(len(points), int) if classes is None else classes
    marks: list[Mark] = [Points(points, theme.paper, size + min(size / 3, 4), inputs=inputs)]
    crowded = len(points) > RINGED
    if wrong is not None and crowded:
        marks.append(Points(points[wrong], theme.ink, size + 2.6))
    for k in range(max(len(names), own.max(initial=0) + 1)):
        colour = theme.ink if classes is None else class_colour(theme, k)
        marks.append(Points(points[own == k], colour, size, label=names[k] if k < len(names) else ""))
    if wrong is not None:
        # Its key is always there, so that the plot stands still as rows come right.
        ringed, colour = (points[:0], theme.ink) if crowded else (points[wrong], theme.alert)
        marks.append(Points(ringed, colour, 1.25 * size + 3.5, "ring", "wrong"))
    return marks


def chosen_at(marks: Iterable[Mark], place: Callable[[Floats], Floats], pixel: Point) -> Point | None:
    """The inputs of the row whose disc is under a pixel. `place` takes points to pixels."""
    for mark in marks:
        if isinstance(mark, Points) and mark.inputs is not None and len(mark.points):
            away = np.hypot(*(place(mark.points)[:, :2] - pixel).T)
            if away.min() <= mark.size / 2 + 3:
                return tuple(mark.inputs[away.argmin()].tolist())
    return None


def section(weights: Floats, bias: float, box: Domain) -> Floats:
    """Where weights · x + bias = 0 within a box: a line's two ends, or a polygon's corners in order.

    Empty if it misses the box, or only touches it.
    """
    count, (low, high) = len(box), np.array(box, float).T
    bits = np.array(list(product((0.0, 1.0), repeat=count)))
    z = (low + bits * (high - low)) @ weights + bias
    a, b = np.nonzero((abs(bits[:, None] - bits).sum(axis=2) == 1) & (z[:, None] < 0) & (z >= 0))
    found = bits[a] + (z[a] / (z[a] - z[b]))[:, None] * (bits[b] - bits[a])
    found = np.unique(found[np.isfinite(found).all(axis=1)].round(12), axis=0)
    if len(found) < count:
        return np.empty((0, count))
    if count == 3:
        flat = np.delete(found - found.mean(axis=0), abs(weights * (high - low)).argmax(), axis=1)
        found = found[np.argsort(np.arctan2(*flat.T))]
    return low + found * (high - low)


def plane_marks(weights: Floats, bias: float, box: Domain, colour: str, label: str = "") -> list[Mark]:
    """The plane weights · x + bias = 0, cut to a box of three intervals: translucent, with a rim."""
    corners = section(weights, bias, box)
    if not len(corners):
        return []
    rim = np.concatenate([corners, corners[:1]])
    return [Polygons(corners[None], colour[:7] + "48", label), Curve(rim, colour, 2)]


@dataclass(frozen=True, eq=False)
class PlottedRows:
    inputs: Floats
    """Shape (rows, the scene's inputs)."""
    targets: Floats
    outputs: Floats | None
    """None for a network without outputs."""
    classes: Ints | None
    wrong: Bools | None
    chosen: Bools
    note: str
    """A sentence on what is left out."""


def rows_of(context: PlotContext, axes: tuple[int, ...]) -> PlottedRows:
    """The rows to plot: a truth table's on the slice's face, or all or a subset of the rows of data."""
    scene, samples = context.scene, context.scene.samples
    assert samples
    points, held, notes = samples.points, [k for k in range(samples.inputs) if k not in axes], []
    index: Ints
    if isinstance(samples, TruthTable):
        index = np.flatnonzero((points[:, held] == np.array(scene.fixed)[held]).all(axis=1))
        if held:
            levels = sorted({scene.fixed[k] for k in held})
            alike = [[*(scene.names[k] for k in held if scene.fixed[k] == x), short(x)] for x in levels]
            notes.append("where " + ", ".join(map(" = ".join, alike)))
    else:
        index = subset(len(points), context.score.wrong if context.score else None)
        if len(index) < len(points):
            notes.append(f"{len(index):,} of {len(points):,} rows")
        if held:
            notes.append("projected onto the slice")
    inputs, targets = _fill_inputs(context, points[index]), samples.values[index]
    # Not from the score, which a preview does not wait for.
    outputs = None
    if context.network.outputs and len(index):
        outputs = _row_outputs(context.network, samples, tuple(index.tolist()), scene.fixed[samples.inputs :])
    classes = labels(targets) if samples.classes else None
    wrong = None if classes is None or outputs is None else labels(outputs) != classes
    probe = scene.view.probe or ()
    chosen = (inputs == probe).all(axis=1) if len(probe) == inputs.shape[1] else np.zeros(len(index), bool)
    note = ", ".join(notes)
    return PlottedRows(inputs, targets, outputs, classes, wrong, chosen, note[:1].upper() + note[1:])


@lru_cache(maxsize=2)
def _row_outputs(
    network: Network, samples: Samples, index: tuple[int, ...], rest: tuple[float, ...]
) -> Floats:
    """The network's outputs for these rows. They are cached, since moving the slice changes none."""
    return network(with_held(samples.points[list(index)], rest))


def _fill_inputs(context: PlotContext, points: Floats) -> Floats:
    """Appends the fixed values of the inputs that only the network has."""
    return with_held(points, context.scene.fixed[points.shape[1] :])


def size_of(context: PlotContext, rows: PlottedRows) -> float:
    """The diameter of a row's disc, which grows with the figure. A truth table's can hold a digit."""
    room = min(context.size)
    if isinstance(context.scene.samples, TruthTable):
        return round(float(np.clip(room / 18, 16, 38)))
    return dot_size(max(len(rows.inputs), 24)) * float(np.clip(room / 550, 0.7, 1.3))


def row_marks(context: PlotContext, rows: PlottedRows, at: Floats, digits: bool = True) -> list[Mark]:
    """Draws the rows at the places `at`."""
    samples, theme, size = context.scene.samples, context.theme, size_of(context, rows)
    assert samples
    names = ("wanted 0", "wanted 1") if isinstance(samples, TruthTable) else samples.classes or ("data",)
    marks = sample_marks(at, rows.classes, rows.wrong, theme, names, size, rows.inputs)
    if digits and isinstance(samples, TruthTable):
        for place, value in zip(at.tolist(), rows.targets[:, 0], strict=True):
            marks.append(Text(tuple(place), f"{value:.0f}", theme.paper, round(0.62 * size), bold=True))
    return marks + lit_marks(context, rows, at)


def lit_marks(context: PlotContext, rows: PlottedRows, at: Floats) -> list[Mark]:
    if not rows.chosen.any():
        return []
    size = 1.25 * size_of(context, rows)
    return [Points(at[rows.chosen][:1], context.theme.lit, size + more, "ring") for more in (10, 13)]


def corner_marks(
    context: PlotContext, rows: PlottedRows, axes: tuple[int, ...]
) -> tuple[list[Mark], list[Mark]]:
    """A table's square or cube: its edges, and the inputs beside each corner."""
    if not isinstance(context.scene.samples, TruthTable) or not len(rows.inputs):
        return [], []
    at, theme, size = rows.inputs[:, axes], context.theme, size_of(context, rows)
    edges = [(a, b, a * np.nan) for a, b in combinations(at, 2) if (a != b).sum() == 1]
    names: list[Mark] = []
    for place in at:
        text, above = "(" + ", ".join(map(short, place)) + ")", place[-1] > at[:, -1].mean()
        # Anchored past its own box, to clear the disc and its rings at any zoom.
        anchor, letters = (0.5, 2.3 if above else -1.3), min(max(round(0.72 * size), 11), 17)
        names.append(Text(tuple(place.tolist()), text, theme.ink, letters, anchor))
    return [Curve(np.reshape(edges, (-1, len(axes))), theme.muted, 1.3)], names


def witness_marks(context: PlotContext, axes: tuple[int, ...]) -> list[Mark]:
    """Draws the hulls of some true and some false rows, and a mean in both: no plane can separate them."""
    samples, theme = context.scene.samples, context.theme
    if not (context.scene.view.show_witness and samples and len(samples.classes) == 2):
        return []
    if not (len(samples.points) and samples.inputs <= MOST_INPUTS and (witness := verdict(samples).witness)):
        return []
    marks: list[Mark] = []
    for value, side in ((0, witness.false), (1, witness.true)):
        at, colour = _fill_inputs(context, samples.points[list(side)]), class_colour(theme, value)
        at = context.scene.to_plot(at) if context.scene.plane else at[:, axes]
        if len(at) > 2:
            triangles = np.array(list(combinations(at, 3)))
            marks.append(Polygons(triangles, colour + ("50" if len(at) == 3 else "14")))
        lines = [(a, b, a * np.nan) for a, b in combinations(at, 2)]
        marks.append(Curve(np.reshape(lines, (-1, len(axes))), colour, 3.5))
    total = sum(side.values())
    mean = np.array([[times / total for times in side.values()]]) @ at
    used = _fill_inputs(context, samples.points[[*witness.false, *witness.true]])
    off_slice = np.delete(used != context.scene.fixed, axes, axis=1).any()
    label = "common mean, projected" if off_slice else "common mean"
    return [*marks, Points(mean, theme.paper, 18), Points(mean, theme.ink, 13, label=label)]
