"""Labelled points and planes as marks, in two or three dimensions."""

from collections.abc import Callable, Iterable, Sequence
from itertools import product

import numpy as np

from explorer.arrays import Bools, Domain, Floats, Ints, distinct
from explorer.figures.marks import Curve, Mark, Point, Points, Polygons
from explorer.figures.themes import Theme

MOST = 3000
"""Rows that are drawn."""
FEWEST_WRONG = 100
"""Wrong rows among them, if there are so many."""
RINGED = 300
"""Among more points, rings would hide the classes, so the wrong ones get a rim of ink."""
_MORE_COLOURS = {
    "light": ("#009e73", "#cc79a7", "#332288", "#c9b400", "#56b4e9", "#7a4b22", "#777777", "#882255"),
    "dark": ("#2fc79b", "#f0a3d0", "#8f7fff", "#f0e442", "#c4ecff", "#b98a5e", "#aaaaaa", "#d9508f"),
}
"""After the palettes of Okabe and Ito and of Tol, which colour-blind readers can tell apart."""


def class_colour(theme: Theme, index: int) -> str:
    """The first two are those of negative and positive, as false and true."""
    colours = theme.negative, theme.positive, *_MORE_COLOURS[theme.name]
    return colours[index % len(colours)]


def subset(rows: int, wrong: Bools | None = None) -> Ints:
    """The rows to draw, ascending: the same ones every time, and some wrong ones besides."""
    if rows <= MOST:
        return np.arange(rows)
    chosen = np.random.default_rng(0).choice(rows, MOST, replace=False)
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
        marks.append(Points(points[wrong], theme.ink, size + 3.5))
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
