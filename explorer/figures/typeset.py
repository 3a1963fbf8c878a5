"""Mathematics as pixels."""

from functools import lru_cache
from threading import Lock

import numpy as np

from explorer.figures.marks import Pixels

MATH_FONT = "stix"

_lock = Lock()
"""Mathtext has one parser, which keeps state while it works."""


def typeset(latex: str, size: float, colour: str) -> Pixels:
    """RGBA rows from top to bottom, with straight alpha. `size` is the font's, in pixels."""
    from matplotlib.colors import to_rgba

    ink = _ink(latex, size)
    *rgb, alpha = to_rgba(colour)
    pixels = np.empty((*ink.shape, 4), np.uint8)
    pixels[..., :3] = np.rint(np.multiply(rgb, 255))
    pixels[..., 3] = np.rint(ink * alpha)
    return pixels


@lru_cache(maxsize=32)
def _ink(latex: str, size: float) -> Pixels:
    with _lock:
        from matplotlib.font_manager import FontProperties
        from matplotlib.mathtext import MathTextParser

        font = FontProperties(size=size, math_fontfamily=MATH_FONT)
        return np.array(MathTextParser("agg").parse(f"${latex}$", dpi=72, prop=font).image)
