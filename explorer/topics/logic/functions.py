"""Every Boolean function of two and of three inputs, as squares and cubes, the separable ones marked."""

from dataclasses import dataclass
from functools import cache
from math import ceil

import numpy as np

from explorer.analysis.separability import separation
from explorer.arrays import UNIT_SQUARE, Bools, Floats
from explorer.document.logic import table_of
from explorer.engine.jobs import Request, Result, Results
from explorer.figures.marks import Curve, Drawing, Mark, Point, Points, Polygons, Text, strokes
from explorer.figures.themes import Theme
from explorer.targets.truth import TruthTable

CELL, GAP, HEADING, MARGIN = 40, 3, 36, 10
COLUMNS = 16, 20, 26, 32, 37
LEGEND_WIDTH = 560
LARGEST = 1.8
"""The most by which the squares are magnified, to fill their row."""
_AXES = {2: np.array([(20, 0), (0, -20)]), 3: np.array([(19, 0), (0, -19), (7.5, -6.5)])}
"""Where each input leads on the page."""


@dataclass(frozen=True, eq=False)
class Shelf:
    """All the functions of so many inputs, in the order of their columns read as binary numbers."""

    inputs: int
    separable: Bools
    top: float
    columns: int
    scale: float = 1
    growth: float = 1
    """How much its words are enlarged, to be read when the gallery is shrunk."""

    @property
    def cell(self) -> float:
        """From one tile to the next."""
        return CELL * self.scale

    @property
    def corners(self) -> Floats:
        """Each tile's top left."""
        rows, columns = np.divmod(np.arange(len(self.separable)), self.columns)
        return np.column_stack(
            [columns * self.cell, self.top + HEADING * self.growth + rows * self.cell]
        ).astype(float)

    def table_at(self, point: Point) -> TruthTable | None:
        offsets = np.array(point) - self.corners + GAP / 2
        hit = np.flatnonzero(((offsets >= 0) & (offsets < self.cell)).all(axis=1))
        return table_by_number(self.inputs, int(hit[0])) if len(hit) else None


def table_by_number(inputs: int, number: int) -> TruthTable:
    return TruthTable(f"{number:0{2**inputs}b}")


def lay_out_shelves(two: Bools, three: Bools, size: tuple[int, int]) -> tuple[Shelf, Shelf]:
    """Places the functions of two inputs and of three, in as many columns as suit the room."""
    columns = min(COLUMNS, key=lambda n: max(n / size[0], (ceil(len(three) / n) + 4.5) / size[1]))
    # The legend must still fit under the tiles.
    growth = max(1, columns * CELL / max(1.1 * size[0], LEGEND_WIDTH))
    squares = Shelf(2, two, 0, columns, min(columns / len(two), LARGEST), growth)
    return squares, Shelf(3, three, HEADING * growth + squares.cell + MARGIN / 2, columns, growth=growth)


def gallery_drawing(shelves: tuple[Shelf, ...], chosen: TruthTable | None, theme: Theme) -> Drawing:
    marks = [mark for shelf in shelves for mark in _shelf_marks(shelf, chosen, theme)]
    right, bottom = shelves[-1].corners.max(axis=0) + CELL
    growth = shelves[-1].growth
    marks += _legend_marks(bottom + HEADING * growth / 2, growth, theme)
    return Drawing(tuple(marks), (-MARGIN, right - GAP + MARGIN), (0, bottom + HEADING * growth))


def _shelf_marks(shelf: Shelf, chosen: TruthTable | None, theme: Theme) -> list[Mark]:
    inputs, count, can = shelf.inputs, len(shelf.separable), shelf.separable
    tiles = shelf.corners[:, None] + (shelf.cell - GAP) * UNIT_SQUARE
    bits = table_by_number(inputs, 0).bits
    places = shelf.corners[:, None] + (shelf.cell - GAP) / 2 + shelf.scale * (bits - 0.5) @ _AXES[inputs]
    true = np.array([table_by_number(inputs, number).values[:, 0] == 1 for number in range(count)])
    edges = np.argwhere(np.triu((bits[:, None] != bits).sum(axis=2) == 1))
    title = f"{'Two' if inputs == 2 else 'Three'} inputs: one unit can do {can.sum()} of the {count}"
    marks: list[Mark] = [
        Text((0, shelf.corners[0, 1] - 6), title, theme.ink, 18 * shelf.growth, (0, 1), bold=True),
        Polygons(tiles[can, :4], _tint(theme)),
        Curve(strokes(tiles[~can]), theme.rule, 0.8),
        Curve(strokes(places[:, edges].reshape(-1, 2, 2)), theme.fade(theme.muted, 0.7), 0.7),
        *_corner_marks(places[true], places[~true], theme, shelf.scale),
    ]
    if chosen and chosen.inputs == inputs:
        marks.append(Curve(tiles[int(chosen.column, 2)], theme.lit, 3))
    return marks


def _legend_marks(y: float, growth: float, theme: Theme) -> list[Mark]:
    words = {16: "true", 82: "false", 166: "separable", 262: "first input across, second up, third back"}
    return [
        *_corner_marks(np.array([(6 * growth, y)]), np.array([(72 * growth, y)]), theme, growth),
        Polygons(np.array([(0, y) + growth * ((142, -9) + 18 * UNIT_SQUARE[:4])]), _tint(theme)),
        *(Text((x * growth, y), word, theme.muted, 15 * growth, (0, 0.5)) for x, word in words.items()),
    ]


def _corner_marks(true: Floats, false: Floats, theme: Theme, scale: float = 1) -> list[Mark]:
    return [Points(false, theme.negative, 3.8 * scale), Points(true, theme.positive, 6.5 * scale)]


def _tint(theme: Theme) -> str:
    return theme.fade(theme.series[1], 0.24)


def functions_job(request: Request) -> Results:
    """Gives the drawing, with its shelves as the detail."""
    two, three = (np.array([_is_separable(n, number) for number in range(2**2**n)]) for n in (2, 3))
    placed = lay_out_shelves(two, three, request.size)
    yield Result(request, gallery_drawing(placed, table_of(request.scene), request.theme), detail=placed)


def separable_count(inputs: int) -> int:
    """How many Boolean functions of so many inputs one unit can compute."""
    return sum(_is_separable(inputs, number) for number in range(2**2**inputs))


@cache
def _is_separable(inputs: int, number: int) -> bool:
    table = table_by_number(inputs, number)
    return separation(table.points, table.values).separable
