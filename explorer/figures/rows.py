"""The rows of a truth table or of data that a plot shows, and what is drawn on them."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np

from explorer.analysis.scores import labels
from explorer.analysis.separability import MOST_INPUTS, verdict
from explorer.arrays import Bools, Floats, Ints, with_held
from explorer.figures.context import PlotContext
from explorer.figures.marks import Curve, Mark, Points, Polygons, Text
from explorer.figures.samples import class_colour, dot_size, sample_marks, subset
from explorer.figures.ticks import short
from explorer.network.network import Network
from explorer.targets.target import Samples
from explorer.targets.truth import TruthTable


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
    """What is left out."""


def rows_of(context: PlotContext, axes: tuple[int, ...]) -> PlottedRows:
    """Of a table, the face that the slice stands on. Of data, all rows, or a subset of them."""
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
    """Cached, since moving the slice changes no row."""
    return network(with_held(samples.points[list(index)], rest))


def _fill_inputs(context: PlotContext, points: Floats) -> Floats:
    """Inputs that only the network has stand where the slice does."""
    return with_held(points, context.scene.fixed[points.shape[1] :])


def size_of(context: PlotContext, rows: PlottedRows) -> float:
    """Of a disc. A table's corners are large enough to hold a digit, and grow with the figure."""
    room = min(context.size)
    if isinstance(context.scene.samples, TruthTable):
        return round(float(np.clip(room / 18, 16, 38)))
    return dot_size(max(len(rows.inputs), 24)) * float(np.clip(room / 550, 0.7, 1.3))


def row_marks(context: PlotContext, rows: PlottedRows, at: Floats, digits: bool = True) -> list[Mark]:
    """`at` is the place of each row."""
    samples, theme, size = context.scene.samples, context.theme, size_of(context, rows)
    assert samples
    names = samples.classes or ("data",)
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
    """A hull of true rows and one of false rows, and the mean that lies in both: no plane can part them."""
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
            marks.append(
                Polygons(np.array(list(combinations(at, 3))), colour + ("50" if len(at) == 3 else "14"))
            )
        lines = [(a, b, a * np.nan) for a, b in combinations(at, 2)]
        marks.append(Curve(np.reshape(lines, (-1, len(axes))), colour, 3.5))
    total = sum(side.values())
    mean = np.array([[times / total for times in side.values()]]) @ at
    used = _fill_inputs(context, samples.points[[*witness.false, *witness.true]])
    label = "common mean" + ", projected" * bool(np.delete(used != context.scene.fixed, axes, axis=1).any())
    return [*marks, Points(mean, theme.paper, 18), Points(mean, theme.ink, 13, label=label)]
