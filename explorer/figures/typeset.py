"""Mathematics as pixels, or as outlines."""

import re
from functools import lru_cache
from threading import Lock

import numpy as np

from explorer.arrays import Floats
from explorer.figures.marks import Pixels

MATH_FONT = "stix"
LONGEST = 600
"""Characters of LaTeX. More would be wider than a screen, and slow."""

_lock = Lock()
"""Mathtext has one parser, which keeps state while it works."""
_OWN_SPELLING = {r"\&": "&", r"\#": r"\sharp "}
"""Matplotlib does not know these two."""


def typeset(latex: str, size: float, colour: str) -> Pixels:
    """RGBA rows from top to bottom, with straight alpha. `size` is the font's, in pixels.

    LaTeX past LONGEST characters ends in an ellipsis.
    """
    return on_baseline(latex, size, colour)[0]


def on_baseline(latex: str, size: float, colour: str) -> tuple[Pixels, int]:
    """The same, and how many of the rows lie above the baseline."""
    from matplotlib.colors import to_rgba

    ink, depth = _ink(latex, size)
    *rgb, alpha = to_rgba(colour)
    pixels = np.empty((*ink.shape, 4), np.uint8)
    pixels[..., :3] = np.rint(np.multiply(rgb, 255))
    pixels[..., 3] = np.rint(ink * alpha)
    return pixels, round(len(ink) - depth)


@lru_cache(maxsize=32)
def _ink(latex: str, size: float) -> tuple[Pixels, float]:
    with _lock:
        from matplotlib.font_manager import FontProperties
        from matplotlib.mathtext import MathTextParser

        font = FontProperties(size=size, math_fontfamily=MATH_FONT)
        parsed = MathTextParser("agg").parse(f"${_for_display(latex)}$", dpi=72, prop=font)
        return np.array(parsed.image), parsed.depth


@lru_cache(maxsize=2048)
def outlines(latex: str) -> tuple[Floats, Pixels]:
    """The vertices and codes of a Matplotlib path, for a font of size 1. y counts up from the baseline."""
    with _lock:
        from matplotlib.font_manager import FontProperties
        from matplotlib.textpath import TextToPath

        setter, font = TextToPath(), FontProperties(math_fontfamily=MATH_FONT)
        vertices, codes = setter.get_text_path(font, f"${_for_display(latex)}$", ismath=True)
        return np.array(vertices, float) / setter.FONT_SCALE, np.array(codes, np.uint8)


def _for_display(latex: str) -> str:
    """Set outer fractions at full size. Past the limit, stop at a sign and close the groups still open."""
    shown = ""
    closers: list[str] = []
    for piece in re.finditer(r"\\frac\{|\}\{|\\[a-z]+\(?|\\.|.", latex):
        text = piece[0]
        if piece.start() > LONGEST and text in ("+", "-", "(", r"\,", " "):
            return shown + r"\ldots " + "".join(reversed(closers))
        outer = all(closer == r"\right." for closer in closers)
        shown += r"\dfrac{" if outer and text == r"\frac{" else _OWN_SPELLING.get(text, text)
        if text.startswith(r"\left"):
            closers.append(r"\right.")
        elif text.endswith("{") and text not in ("}{", r"\{"):
            closers.append(r"}{\ldots}" if text == r"\frac{" else "}")
        elif text == "}{":
            closers[-1] = "}"
        elif text in ("}", r"\right"):
            closers.pop()
    return shown
