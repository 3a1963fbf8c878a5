"""Text as outlines, which look the same in every viewer."""

from functools import lru_cache

import numpy as np
from matplotlib import get_data_path
from matplotlib.font_manager import get_font
from matplotlib.path import Path
from matplotlib.textpath import TextToPath

from explorer.resources import RESOURCES

ASCENT, DESCENT = 0.969, 0.241
"""Inter's, in units of its size."""
_SIZE = 100
_FALLBACK = f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf"


@lru_cache(maxsize=1024)
def outline_text(text: str, bold: bool) -> tuple[Path, float]:
    """One line at size 1, with y up from the baseline; and its width."""
    # Matplotlib keeps a font object for each thread.
    font = get_font([str(RESOURCES / "fonts" / f"Inter-{'SemiBold' if bold else 'Regular'}.ttf"), _FALLBACK])
    font.set_size(_SIZE, 72)
    # The place of a last, blank glyph is the width of all that comes before it.
    places, glyphs, _ = TextToPath().get_glyphs_with_font(font, text + " ")
    vertices = [glyphs[name][0].reshape(-1, 2) + np.array([x, y]) for name, x, y, _ in places]
    codes = np.concatenate([glyphs[name][1] for name, *_ in places])
    return Path(np.concatenate(vertices) / _SIZE, codes), places[-1][1] / _SIZE
