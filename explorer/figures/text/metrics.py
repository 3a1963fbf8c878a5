"""Measures text from the app's own font files, without a font engine."""

import struct
from functools import cache, lru_cache
from typing import Any

from explorer.figures.marks import Rect, Text
from explorer.resources import RESOURCES

LINE = 1.25
"""A line's height, in units of the text's size."""
ASCENT, DESCENT = 0.969, 0.241
"""Those of the font Inter, in units of its size."""


@cache
def _letter_widths(bold: bool) -> dict[int, float]:
    """Reads the advance of each code point, in units of the size, from the font's OpenType tables.

    It takes a millisecond, where importing a font library would add ten or more to every start.
    """
    data = (RESOURCES / "fonts" / f"Inter-{'SemiBold' if bold else 'Regular'}.ttf").read_bytes()

    def records(form: str, start: int, count: int) -> list[tuple[Any, ...]]:
        return list(struct.iter_unpack(form, data[start : start + count * struct.calcsize(form)]))

    def number(at: int, size: int = 2) -> int:
        return int.from_bytes(data[at : at + size])

    tables = {tag: start for tag, _, start, _ in records(">4sIII", 12, number(4))}
    em, cmap = number(tables[b"head"] + 18), tables[b"cmap"]
    advances = [advance / em for advance, _ in records(">Hh", tables[b"hmtx"], number(tables[b"hhea"] + 34))]
    # The map of format 12 lists runs of code points, each with the glyph of its first.
    starts = (cmap + offset for _, _, offset in records(">HHI", cmap + 4, number(cmap + 2)))
    start = next(start for start in starts if number(start) == 12)
    return {
        code: advances[min(glyph + code - first, len(advances) - 1)]
        for first, last, glyph in records(">III", start + 16, number(start + 12, 4))
        for code in range(first, last + 1)
    }


@lru_cache(maxsize=1024)
def width_of(text: str, size: float, bold: bool = False) -> float:
    """Returns the width of a line, without kerning. A letter that the font lacks counts as a square."""
    widths = _letter_widths(bold)
    return size * sum(widths.get(ord(letter), 1) for letter in text)


def elide_text(text: str, size: float, width: float, bold: bool = False) -> str:
    """Returns the text, cut short with an ellipsis if it is wider than `width`."""
    if width_of(text, size, bold) <= width:
        return text
    used = width_of("…", size, bold)
    for end, letter in enumerate(text):
        used += width_of(letter, size, bold)
        if used > width:
            return text[:end].rstrip() + "…"
    return text


def bounds(text: Text) -> Rect:
    """Returns the box of a line of text that is level, or turned by 90°."""
    (x, y), (u, v) = text.at, text.anchor
    width, height = width_of(text.text, text.size, text.bold), LINE * text.size
    if text.angle:
        width, height, u, v = height, width, v, 1 - u
    return Rect(x - u * width, y - v * height, x + (1 - u) * width, y + (1 - v) * height)
