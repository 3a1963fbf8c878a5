"""A truth table as a picture, with the network's answer beside the wanted one."""

from collections.abc import Collection, Iterator
from itertools import pairwise

import numpy as np

from explorer.analysis.scores import Score
from explorer.figures.marks import Curve, Drawing, Mark, Polygons, Text
from explorer.figures.themes import Theme
from explorer.figures.ticks import short
from explorer.targets.truth import TruthTable

MOST_ROWS = 16
MOST_SPELLED = 8
"""Inputs. With more, ±1 is written as a sign alone."""
ROW, WIDE = 26, 72
"""A row's height, and an output column's width."""


def cells(table: TruthTable, score: Score | None, row: int) -> list[str]:
    """Returns a row's inputs, its wanted output, and the actual one with a mark."""
    signs = ("−", "+") if table.inputs > MOST_SPELLED else ("−1", "1")
    off, on = signs if table.signed else ("0", "1")
    actual = "–"
    if score and score.wrong is not None:
        actual = f"{short(score.given[row, 0])}  {'✗' if score.wrong[row] else '✓'}"
    return [*(on if bit else off for bit in table.bits[row]), table.column[row], actual]


def headings(table: TruthTable) -> list[str]:
    return [*table.names(table.inputs), "wanted", "actual"]


def tally(table: TruthTable, score: Score | None) -> str:
    if not score or score.wrong is None:
        return ""
    wrong, rows = int(score.wrong.sum()), len(table.column)
    return f"{wrong:,} of {rows:,} rows wrong" if wrong else f"All {rows:,} rows right"


def table_figure(
    table: TruthTable, score: Score | None, theme: Theme, chosen: int | None, marked: Collection[int]
) -> Drawing:
    """Draws a truth table. A long one shows its ends, the chosen row, and some marked and wrong rows."""
    count = len(table.column)
    wrong = np.flatnonzero(score.wrong).tolist() if score and score.wrong is not None else []
    first = [0, count - 1, chosen or 0, *sorted(marked), *wrong[:4], *range(count)[:MOST_ROWS]]
    rows = sorted(list(dict.fromkeys(first))[: MOST_ROWS if count <= MOST_ROWS else 12])
    lines: list[int | None] = [0]
    for before, row in pairwise(rows):
        lines += [row] if row == before + 1 else [None, row]
    titles, shade = headings(table), row_tint(theme, False, True)
    edges = np.cumsum([0, *(max(34, 9 * len(name) + 12) for name in titles[:-2]), WIDE, WIDE])
    middles, width, height = (edges[1:] + edges[:-1]) / 2, float(edges[-1]), ROW * (len(lines) + 1)

    def marks() -> Iterator[Mark]:
        for x, title in zip(middles, titles, strict=True):
            yield Text((x, ROW / 2), title, theme.ink, 14, bold=True)
        for line, row in enumerate(lines, 1):
            y = ROW * (line + 0.5)
            if row is None:
                yield Text((width / 2, y), "· · ·", theme.muted, 14)
                continue
            if tint := row_tint(theme, row == chosen, row in marked):
                yield band(line, width, tint)
            colours = [theme.ink] * (table.inputs + 1) + [theme.alert if row in wrong else theme.muted]
            for x, text, colour in zip(middles, cells(table, score, row), colours, strict=True):
                yield Text((x, y), text, colour, 14, bold=x == middles[-2])
        yield from rules(width, height, theme)
        yield Curve(np.array([[edges[-3], 0], [edges[-3], height]], float), theme.muted, 0.8)
        yield Text((width / 2, height + 16), tally(table, score), theme.muted, 13)
        if marked:
            yield Text((width / 2, height + 36), "Rows that no one unit fits", theme.ink, 13, backing=shade)

    return Drawing(tuple(marks()), (-12, width + 12), (-12, height + (52 if marked else 32)))


def row_tint(theme: Theme, chosen: bool, marked: bool) -> str:
    return theme.fade(theme.lit, 0.24) if chosen else theme.fade(theme.positive, 0.16) if marked else ""


def band(line: int, width: float, colour: str) -> Polygons:
    """Returns the band of colour behind a line of a table. The headings are line 0."""
    top, bottom = ROW * line, ROW * (line + 1)
    return Polygons(np.array([[[0, top], [width, top], [width, bottom], [0, bottom]]], float), colour)


def rules(width: float, height: float, theme: Theme) -> Iterator[Curve]:
    """Yields the lines above and below a table, and under its headings."""
    for y, weight in ((0, 1.4), (ROW, 0.8), (height, 1.4)):
        yield Curve(np.array([[0, y], [width, y]], float), theme.ink, weight)
