"""How much room text takes, estimated without a font engine and on the generous side."""

from functools import lru_cache

from explorer.figures.marks import Rect, Text

LINE = 1.25
"""A line's height, in units of the text's size."""
_WIDTHS = {
    **dict.fromkeys(" .,:;'|!ijlI", 0.3),
    **dict.fromkeys("()[]/frt⁻⁰¹²³⁴⁵⁶⁷⁸⁹₀₁₂", 0.43),
    **dict.fromkeys("abcdeghknopqsuvxyz", 0.6),
    **dict.fromkeys("0123456789−+×=", 0.66),
    **dict.fromkeys("mwMW%@…", 1.0),
}


@lru_cache(maxsize=1024)
def width_of(text: str, size: float) -> float:
    return size * sum(_WIDTHS.get(letter, 0.76) for letter in text)


def elide_text(text: str, size: float, width: float) -> str:
    """The text, cut short with an ellipsis if it is wider than `width`."""
    if width_of(text, size) <= width:
        return text
    used = width_of("…", size)
    for end, letter in enumerate(text):
        used += width_of(letter, size)
        if used > width:
            return text[:end].rstrip() + "…"
    return text


def bounds(text: Text) -> Rect:
    """The box of a line of text that is level, or turned by 90°."""
    (x, y), (u, v) = text.at, text.anchor
    width, height = width_of(text.text, text.size), LINE * text.size
    if text.angle:
        width, height, u, v = height, width, v, 1 - u
    return Rect(x - u * width, y - v * height, x + (1 - u) * width, y + (1 - v) * height)
