"""Text as HTML. Mathematics is drawn as outlines, and everything else is escaped."""

import re
from collections.abc import Iterator
from html import escape
from itertools import groupby

import numpy as np

from explorer.figures.text.glossary import GlossaryEntry, find_terms
from explorer.figures.text.prose import MATH_SCALE, InlineMaths, WordPart, words
from explorer.figures.text.typeset import outlines
from explorer.figures.text.unicode_maths import plain

UNITS = 200
"""To the size of the type, in the outlines."""
BEARING = 0.05
STOPS = tuple(",.:;?!)")
HYPHENATED = re.compile(r"\b\d+(?:-\w{1,4}){1,6}\b")
"""Such as 3-D, or the shape 2-6-6-1, which a browser would break at a hyphen."""
_COMMANDS = {1: ("M", 1), 2: ("L", 1), 3: ("Q", 2), 4: ("C", 3), 79: ("Z", 1)}
"""For each of Matplotlib's path codes, SVG's command and the vertices that it takes."""


class Markup:
    """Writes the texts of one page, and keeps the formulas and the glossary's terms that they use."""

    def __init__(self) -> None:
        self._formulas: dict[str, int] = {}
        self._terms: dict[GlossaryEntry, int] = {}

    def html(self, text: str, terms: bool = False) -> str:
        """With `terms`, the first use of each of the glossary's is a button that shows its meaning."""
        parts: list[WordPart] = []
        for word in words(text):
            # Between the parts of a long formula, a line may end.
            gap = word.before or (" " if parts and _is_maths(parts[-1]) and _is_maths(word.parts[0]) else "")
            parts += [word.parts[0]._replace(content=gap), *word.parts]
        written, seen = list[str](), set[GlossaryEntry]()
        for (maths, bold, italic), alike in groupby(parts, lambda p: (_is_maths(p), p.bold, p.italic)):
            contents = [part.content for part in alike]
            if maths:
                run = "".join(self._maths(each) for each in contents if isinstance(each, InlineMaths))
            else:
                run = "".join(map(str, contents))
                run = "".join(self._with_terms(run, seen)) if terms else escape(run)
                run = HYPHENATED.sub(r'<span class="whole">\g<0></span>', run)
                if written and written[-1].endswith("</svg>") and run[:1] in STOPS:
                    written[-1], run = _whole(written[-1], run[0]), run[1:]
            run = f"<em>{run}</em>" if italic else run
            written.append(f"<strong>{run}</strong>" if bold else run)
        return "".join(written).replace("\n", "<br>")

    def definitions(self) -> str:
        """What the texts refer to. It goes at the end of the page."""
        meanings = "".join(
            f'<aside popover id="t{k}"><h3>{escape(entry.heading)}</h3>'
            f"<p>{self.html(entry.meaning)}</p></aside>"
            for entry, k in self._terms.items()
        )
        paths = "".join(f'<path id="m{k}" d="{_path(latex)}"/>' for latex, k in self._formulas.items())
        return f'{meanings}<svg class="outlines" aria-hidden="true"><defs>{paths}</defs></svg>'

    def _with_terms(self, text: str, seen: set[GlossaryEntry]) -> Iterator[str]:
        done = 0
        for entry, (start, end) in find_terms(text).items():
            if entry not in seen:
                seen.add(entry)
                k = self._terms.setdefault(entry, len(self._terms))
                yield escape(text[done:start])
                term = f'<button class="term" popovertarget="t{k}">{escape(text[start:end])}</button>'
                done = end + (text[end : end + 1] in STOPS)
                yield _whole(term, text[end:done])
        yield escape(text[done:])

    def _maths(self, maths: InlineMaths) -> str:
        """Its box ends at the baseline, so it stands in line with no style of its own."""
        k = self._formulas.setdefault(maths.latex, len(self._formulas))
        width, height = maths.right - maths.left + 2 * BEARING, max(maths.top, 0.1)
        box = " ".join(f"{UNITS * x:.0f}" for x in (maths.left - BEARING, -height, width, height))
        spoken = escape(plain(rf"\({maths.latex}\)").strip())
        return (
            f'<svg class="maths" role="img" aria-label="{spoken}" width="{width:.3f}em" '
            f'height="{height:.3f}em" viewBox="{box}"><use href="#m{k}"/></svg>'
        )


def _whole(html: str, stop: str) -> str:
    """A browser would let a line end between a formula or a button and the stop that follows it."""
    return f'<span class="whole">{html}{stop}</span>' if stop else html


def _is_maths(part: WordPart) -> bool:
    return isinstance(part.content, InlineMaths)


def _path(latex: str) -> str:
    vertices, codes = outlines(latex)
    points = np.rint(vertices * (UNITS * MATH_SCALE, -UNITS * MATH_SCALE)).astype(int)
    commands, done = [], 0
    while done < len(codes):
        name, count = _COMMANDS[int(codes[done])]
        commands.append(name + ("" if name == "Z" else " ".join(map(str, points[done : done + count].flat))))
        done += count
    return "".join(commands)
