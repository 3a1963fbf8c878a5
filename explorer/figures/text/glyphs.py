"""Text as glyphs in their places, which a file draws as outlines or writes as characters."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np

from explorer.arrays import Floats
from explorer.figures.marks import Pixels
from explorer.resources import RESOURCES

LOADED_SIZE = 100
"""The size at which fonts are read. FreeType rounds to 1/64 of a unit."""
BLANK = -1
"""The index of a glyph with no ink and no width, for the characters after the first of a ligature."""


class Glyph(NamedTuple):
    font: str
    """The path of its file."""
    number: int
    """Its index in the font."""
    character: str
    """Empty if it is only a part of one, such as an accent."""
    x: float = 0
    y: float = 0
    size: float = 1


@dataclass(frozen=True, eq=False)
class GlyphRun:
    """A line of text or a formula at size 1, with y up from the baseline."""

    glyphs: tuple[Glyph, ...]
    width: float
    rules: tuple[tuple[float, float, float, float], ...] = ()
    """The left, bottom, width and height of each bar, as of a fraction."""

    @cached_property
    def outline(self) -> tuple[Floats, Pixels]:
        """The vertices and codes of a Matplotlib path."""
        vertices, codes = [np.empty((0, 2))], [np.empty(0, np.uint8)]
        for glyph in self.glyphs:
            shape = glyph_shape(glyph.font, glyph.number)
            vertices.append(shape.vertices * glyph.size + (glyph.x, glyph.y))
            codes.append(shape.codes)
        for x, y, width, height in self.rules:
            vertices.append(np.add([(0, 0), (0, height), (width, height), (width, 0), (0, 0)], (x, y)))
            codes.append(np.array([1, 2, 2, 2, 79], np.uint8))
        return np.concatenate(vertices), np.concatenate(codes)

    @cached_property
    def ornaments(self) -> "GlyphRun":
        """The bars and glyphs that stand for no character."""
        return GlyphRun(tuple(glyph for glyph in self.glyphs if not glyph.character), self.width, self.rules)


class GlyphShape(NamedTuple):
    vertices: Floats
    codes: Pixels
    advance: float


@lru_cache(maxsize=4096)
def glyph_shape(font: str, number: int) -> GlyphShape:
    from matplotlib.ft2font import LoadFlags

    if number == BLANK:
        return GlyphShape(np.empty((0, 2)), np.empty(0, np.uint8), 0)
    face = load_font(font)
    advance = face.load_glyph(number, LoadFlags.NO_HINTING).linearHoriAdvance / 65536
    vertices, codes = face.get_path()
    return GlyphShape(vertices.reshape(-1, 2) / LOADED_SIZE, codes.astype(np.uint8), advance / LOADED_SIZE)


@lru_cache(maxsize=1024)
def line_glyphs(text: str, bold: bool) -> GlyphRun:
    """Sets one line in Inter, and in DejaVu where that lacks a letter."""
    from matplotlib import get_data_path
    from matplotlib.ft2font import LoadFlags

    inter = RESOURCES / "fonts" / f"Inter-{'SemiBold' if bold else 'Regular'}.ttf"
    face = load_font(str(inter), f"{get_data_path()}/fonts/ttf/DejaVuSans.ttf")
    glyphs, cluster, first = [], "", BLANK
    for item in face._layout(text, LoadFlags.NO_HINTING):
        glyph = Glyph(
            str(item.ft_object.fname), item.glyph_index, "", item.x / LOADED_SIZE, item.y / LOADED_SIZE
        )
        # Each glyph of a letter with accents names all of its characters.
        if len(cluster) > 1 and item.char == cluster and item.glyph_index != first:
            glyphs.append(glyph)
            continue
        cluster, first = item.char, item.glyph_index
        after = glyph._replace(number=BLANK, x=glyph.x + glyph_shape(glyph.font, first).advance)
        glyphs += [(after if k else glyph)._replace(character=each) for k, each in enumerate(cluster)]
    ends = (glyph.x + glyph_shape(glyph.font, glyph.number).advance for glyph in glyphs)
    return GlyphRun(tuple(glyphs), max(ends, default=0))


def load_font(*files: str) -> Any:
    """Returns this thread's own font object. The later files supply the letters that the first lacks."""
    from matplotlib.font_manager import get_font

    face = get_font(files)
    face.set_size(LOADED_SIZE, 72)
    return face
