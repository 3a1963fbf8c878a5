"""Mathematics as pixels, glyphs or outlines."""

import re
import unicodedata
from functools import lru_cache
from threading import Lock

import numpy as np

from explorer.arrays import Floats
from explorer.figures.marks import Pixels
from explorer.figures.text.glyphs import LOADED_SIZE, Glyph, GlyphRun

MATH_FONT = "stix"
LONGEST = 600
"""Characters of LaTeX. More would be wider than a screen, and slow."""

_lock = Lock()
"""Mathtext has one parser, which keeps state while it works."""
_OWN_SPELLING = {r"\&": "&", r"\#": r"\sharp "}
"""Matplotlib does not know these two."""
_CASES = re.compile(r"\\begin\{cases\}((?:(?!\\begin\{cases\}).)*?)\\end\{cases\}")
"""The innermost."""


def typeset(latex: str, size: float, colour: str) -> Pixels:
    """Returns rGBA rows from top to bottom, with straight alpha. `size` is the font's, in pixels.

    LaTeX past LONGEST characters ends in an ellipsis.
    """
    return on_baseline(latex, size, colour)[0]


def on_baseline(latex: str, size: float, colour: str) -> tuple[Pixels, int]:
    """Returns the pixels of `typeset`, and how many of the rows lie above the baseline."""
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


def outlines(latex: str) -> tuple[Floats, Pixels]:
    """Returns the vertices and codes of a Matplotlib path, at size 1, with y up from the baseline."""
    return formula_glyphs(latex).outline


@lru_cache(maxsize=2048)
def formula_glyphs(latex: str) -> GlyphRun:
    with _lock:
        from matplotlib.font_manager import FontProperties
        from matplotlib.mathtext import MathTextParser

        font = FontProperties(size=LOADED_SIZE, math_fontfamily=MATH_FONT)
        parsed = MathTextParser("path").parse(f"${_for_display(latex)}$", dpi=72, prop=font)
    glyphs = tuple(
        Glyph(str(face.fname), number, _character(code), x / LOADED_SIZE, y / LOADED_SIZE, size / LOADED_SIZE)
        for face, size, code, number, x, y in parsed.glyphs
    )
    rules = tuple(map(tuple, (np.reshape(parsed.rects, (-1, 4)) / LOADED_SIZE).tolist()))
    return GlyphRun(glyphs, parsed.width / LOADED_SIZE, rules)


def _character(code: int) -> str:
    """Empty for an accent, and for a code that has a meaning only in its font."""
    return "" if unicodedata.category(chr(code)) in ("Mn", "Co") else chr(code)


def _for_display(latex: str) -> str:
    shown = shorten_latex(latex)
    while cases := _CASES.search(shown):
        shown = shown[: cases.start()] + _stack_cases(cases[1]) + shown[cases.end() :]
    return shown


def _stack_cases(cases: str) -> str:
    """Rewrites cases, which mathtext lacks, as centred rows whose cells are padded to one width."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    def width(latex: str) -> float:
        font = FontProperties(size=100, math_fontfamily=MATH_FONT)
        return MathTextParser("path").parse(f"$|{{{latex}}}|$", dpi=72, prop=font).width

    em = width(r"\hspace{1}") - width("")
    cells = [f"{row}&".split("&")[:2] for row in cases.split(r" \\ ")]
    rows = [r"\,\rlap{\phantom{\int}}"] * len(cells)  # The unseen sign keeps them apart.
    for column, gap in zip(zip(*cells, strict=True), (0.8, 0), strict=True):
        widths = [width(cell) for cell in column]
        for k, cell in enumerate(column):
            rows[k] += rf"{{{cell}}}\hspace{{{(max(widths) - widths[k]) / em + gap:.3f}}}"
    if len(rows) == 1:
        return rf"\left\{{{rows[0]}\right."
    # As the two halves of a fraction without a rule, the rows are centred on the line.
    top, bottom = (r"\\".join(half) for half in (rows[: len(rows) // 2], rows[len(rows) // 2 :]))
    return rf"\left\{{\genfrac{{}}{{}}{{0}}{{0}}{{\substack{{{top}}}}}{{\substack{{{bottom}}}}}\right."


def shorten_latex(latex: str) -> str:
    """Sets outer fractions at full size. Past the limit, it stops at a sign and closes the open groups."""
    shown = ""
    closers: list[str] = []
    for piece in re.finditer(r"\\(?:frac|binom)\{|\\(?:begin|end)\{cases\}|\}\{|\\[a-z]+\(?|\\.|.", latex):
        text = piece[0]
        if piece.start() > LONGEST and text in ("+", "-", "(", r"\,", " "):
            return shown + r"\ldots " + "".join(reversed(closers))
        outer = all(closer == r"\right." for closer in closers)
        shown += r"\dfrac{" if outer and text == r"\frac{" else _OWN_SPELLING.get(text, text)
        if text.startswith(r"\left"):
            closers.append(r"\right.")
        elif text == r"\begin{cases}":
            closers.append(r"\end{cases}")
        elif text.endswith("{") and text not in ("}{", r"\{"):
            closers.append(r"}{\ldots}" if text in (r"\frac{", r"\binom{") else "}")
        elif text == "}{":
            closers[-1] = "}"
        elif text in ("}", r"\right", r"\end{cases}"):
            closers.pop()
    return shown
