"""Equations as marks: aligned at their relations, and wrapped to a width."""

import re
import textwrap
from collections.abc import Collection, Iterator
from functools import lru_cache

from explorer.figures.marks import Drawing, Mark, Maths, Text
from explorer.figures.text.equations import System
from explorer.figures.text.metrics import width_of
from explorer.figures.text.typeset import on_baseline
from explorer.figures.themes import Theme

SIZE = 19
LINE = 29
GAP = 4
MARGIN = 14
NOTE = 12

_typeset_term = lru_cache(maxsize=2048)(on_baseline)
"""Terms are set one by one and kept, so that a changed weight costs one term."""


def lay_out_equations(
    system: System, theme: Theme, width: float, ratio: float = 1, lit: Collection[int] = ()
) -> Iterator[Drawing | None]:
    """Yields None after each term, and at last the drawing. `ratio` is its pixels to a unit."""
    marks: list[Mark] = []

    def measure(latex: str, ink: str) -> float:
        return _typeset_term(_space_sign(latex), SIZE * ratio, ink)[0].shape[1] / ratio

    def add_term(latex: str, ink: str, x: float, y: float) -> float:
        """Adds a term on whole pixels, or it would be blurred. Returns the place for the next."""
        pixels, rise = _typeset_term(_space_sign(latex), SIZE * ratio, ink)
        left, top, (rows, columns, _) = round(x * ratio), round(y * ratio) - rise, pixels.shape
        box = (left / ratio, (left + columns) / ratio), (top / ratio, (top + rows) / ratio)
        marks.append(
            Maths(pixels, *box, latex=_space_sign(latex), colour=ink, size=SIZE, baseline=rise / rows)
        )
        return (left + columns) / ratio + GAP

    # Only as wide as its lines, so that a slide can enlarge short equations.
    y, right, column = MARGIN / 2, width if system.note else 0.0, 0.0
    letters = len(system.note) * (width - 2 * MARGIN) / max(width_of(system.note, NOTE), 1)
    for line in textwrap.wrap(system.note, max(int(letters), 20)):
        marks.append(Text((MARGIN, y), line, theme.muted, NOTE, (0, 0)))
        y += 1.5 * NOTE
    inks = [theme.muted if e.aside else theme.lit if e.neuron in lit else theme.ink for e in system.equations]
    for equation, ink in zip(system.equations, inks, strict=True):
        column = max(column, MARGIN + measure(equation.left, ink))
        yield None
    y -= LINE - SIZE
    for equation, ink in zip(system.equations, inks, strict=True):
        y += LINE
        add_term(equation.left, ink, column - measure(equation.left, ink), y)
        x = start = add_term(equation.relation, ink, column + GAP, y)
        for index, term in enumerate(equation.terms):
            if index and x + measure(term, ink) > width - MARGIN:
                x, y = start + SIZE, y + LINE - GAP
            x = add_term(term, ink, x, y)
            right = max(right, x)
            yield None
    yield Drawing(tuple(marks), (0, right), (0, y + MARGIN))


def _space_sign(term: str) -> str:
    """Puts a space after a term's sign, which would be taken for a unary one when set alone."""
    return re.sub(r"^([-+]) ", r"\1\\:", term)
