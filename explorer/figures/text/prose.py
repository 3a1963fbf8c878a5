r"""Reads and wraps text with markup: $LaTeX$ or \(LaTeX\), **bold** and *italic*. All else is text."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate, takewhile
from typing import NamedTuple, TypeAlias

import numpy as np

from explorer.figures.marks import Maths, Text
from explorer.figures.text.metrics import ASCENT
from explorer.figures.text.typeset import outlines

MATH_SCALE = 1.15
"""STIX has smaller letters than Inter. At this scale the two look alike."""
RISE, DROP = 1.02, 0.31
"""A line's room above and below its baseline, in sizes of the type. Tall mathematics takes more."""
LONGEST, MOST_LATEX, DEEPEST = 4000, 1200, 5
"""Characters of a text that are shown, those that are typeset, and the levels of braces in a formula."""
_BEARING, _GLUE, _CLEARANCE = 0.04, 0.25, 0.1
_SHORT = 10
"""A formula that is narrower, in sizes of the type, is never broken."""
_UNBROKEN = 0.4
"""Nor is one that takes up to this share of a line: it goes to the next line whole."""
_FORMULA = re.compile(
    r"""\\\( (?P<round> (?:(?!\\\().){1,300}? ) \\\)
    | \\\[ (?P<square> (?:(?!\\\[).){1,300}? ) \\\]
    | (?<![\\$]) \$\$ (?P<double> [^$]{1,300} ) \$\$ (?![\d$])
    # Single dollars hug their formula, and are not those of an amount, as in "$5 or US$6".
    | (?<![\\\d]) \$ (?! \s | [\d.,]+ \s+ [a-zA-Z]{2} ) (?P<single> [^$]{1,300} ) (?<![\s\\]) \$ (?!\d)""",
    re.DOTALL | re.VERBOSE,
)
_EMPHASIS = r"(?<![\w)\]\\*])({0})(?=\*?[^\s*])(?!\.\w)(?:(?!\s{0}\S).){{1,1000}}?(?<![\s\\])({0})(?![\w(*])"
"""Stars hug their words and touch nothing outside, so `a*b*c` and `x**2 + y**2` stay as typed."""
_LIMITS = re.compile(r"(?:(\\(?:sum|prod|coprod|big[a-z]+))|\\(lim|max|min|sup))\s*(?=[_^])")
"""Signs whose limits mathtext would stack above and below them, which would make a line twice as tall."""
_SPELLINGS = {
    r"\\(le|ge|ne)(?![a-zA-Z])": r"\\\1q",
    r"\\tfrac": r"\\frac",
    r"\\((text|display)style|(no)?limits)(?![a-zA-Z])": "",
    r"(?<=\d),(?=\d{3}(?![\d)\]]))": "{,}",
}
"""Common LaTeX that mathtext lacks, and commas between thousands, which take no space."""
_SIGNS = {"=", "+", "-", "<", ">", r"\approx", r"\leq", r"\geq", r"\to"}
SLANT = 0.17
"""How far italic letters lean, as a share of their height."""

Measure: TypeAlias = Callable[[str, bool], float]
"""The width of a text, plain or bold, at size 1."""


class Span(NamedTuple):
    """A stretch of text in one style, without its markup."""

    text: str
    maths: bool = False
    """Whether it is LaTeX that can be typeset."""
    bold: bool = False
    italic: bool = False


class InlineMaths(NamedTuple):
    """LaTeX, and the box of its ink at size 1, with y up from the baseline."""

    latex: str
    left: float
    bottom: float
    right: float
    top: float


class WordPart(NamedTuple):
    content: str | InlineMaths
    bold: bool = False
    italic: bool = False


class Word(NamedTuple):
    """A piece of text that is never broken, such as a formula and the comma after it."""

    before: str
    """Empty, a space, or line breaks."""
    parts: tuple[WordPart, ...]


class TextRun(NamedTuple):
    x: float
    y: float
    """Of its origin on the baseline, in pixels from the top left."""
    part: str | InlineMaths
    size: float
    bold: bool
    italic: bool = False


class TextBlock(NamedTuple):
    runs: tuple[TextRun, ...]
    size: float
    height: float

    def moved(self, x: float, y: float) -> "TextBlock":
        return self._replace(runs=tuple(run._replace(x=run.x + x, y=run.y + y) for run in self.runs))


def spans(text: str) -> Iterator[Span]:
    """Reads the markup. Whatever is not closed, or cannot be typeset, stays as it was typed."""
    marks: list[tuple[int, int, str, str]] = []
    rest, spent = text[:LONGEST], 0

    def take(start: int, end: int, kind: str, content: str = "") -> None:
        nonlocal rest
        marks.append((start, end, kind, content))
        rest = rest[:start] + "\0" * (end - start) + rest[end:]

    for found in _FORMULA.finditer(rest):
        latex = " ".join(_latex(found).split())
        for spelling, known in _SPELLINGS.items():
            latex = re.sub(spelling, known, latex)
        if (spent := spent + len(latex) + 8) <= MOST_LATEX and _terms(latex):
            take(*found.span(), "maths", latex)
    for found in re.finditer(r"\\([$*])", rest):
        take(*found.span(), "text", found[1])
    for kind, stars in ("bold", r"\*\*"), ("italic", r"\*"):
        for found in re.finditer(_EMPHASIS.format(stars), rest):
            take(*found.span(1), kind)
            take(*found.span(2), kind)
    done, style = 0, {"bold": False, "italic": False}
    for start, end, kind, content in [*sorted(marks), (len(text), 0, "text", "")]:
        if stretch := text[done:start] + (content if kind == "text" else ""):
            yield Span(stretch, **style)
        if kind == "maths":
            yield Span(content, True, **style)
        elif kind in style:
            style[kind] = not style[kind]
        done = end


def has_formula(text: str) -> bool:
    """Whether the text seems to hold LaTeX. It is quick: nothing is typeset."""
    return bool(_FORMULA.search(text[:LONGEST]))


def _latex(found: re.Match[str]) -> str:
    return "".join(found.groups(""))


def words(text: str, lead: str = "", bold: bool = False) -> tuple[Word, ...]:
    """Splits text into words and typesets its formulas, for any size and width. `lead` is put first, bold.

    A lead that ends in a colon is left out if no text follows it.
    """
    text = text.strip() if len(text) <= LONGEST else text[:LONGEST] + "…"
    result = [Word("", (WordPart(lead, bold=True),))] if lead and (text or lead[-1] != ":") else []
    before = " " if result else ""

    def add(part: WordPart, may_break: bool) -> None:
        nonlocal before
        if before or may_break or not result:
            result.append(Word(before, (part,)))
        else:
            result[-1] = result[-1]._replace(parts=(*result[-1].parts, part))
        before = ""

    for stretch, is_latex, strong, italic in spans(text):
        # A long run without spaces, as in Chinese, may break too.
        parts = _terms(stretch) if is_latex else re.findall(r"[ \t\r\n]+|[^ \t\r\n]{1,24}", stretch)
        for index, part in enumerate(parts):
            if isinstance(part, str) and part[0] in " \t\r\n":
                before = "\n" * part.count("\n") or " "
            else:
                add(WordPart(part, bold or strong, italic), index > 0)
    return tuple(result)


def estimate_words(text: str, lead: str = "", bold: bool = False) -> tuple[Word, ...]:
    """Returns words of about the true length, quickly: nothing is typeset."""
    text = _FORMULA.sub(
        lambda found: re.sub(r"[{}_^]", "", re.sub(r"\\[a-zA-Z]+", "x", _latex(found))), text[:LONGEST]
    )
    return words(text.replace("\\", "/").replace("$", "S"), lead, bold)


def wrap_text(text: Sequence[Word], size: float, width: float, measure: Measure) -> TextBlock:
    """Fills lines from the left. A word that is wider than a line is set smaller."""
    lines: list[list[TextRun]] = [[]] if text else []
    x = 0.0
    for index, (before, parts) in enumerate(text):
        widths = _widths(parts, measure)
        own = min(size, max(width, 1) / max(sum(widths), 1e-9))
        if before:
            x += size * measure(" ", False)
        elif x and _continues_formula(text[index]):
            x += size * _GLUE
        terms = takewhile(_continues_formula, (text[later] for later in range(index + 1, len(text))))
        whole = size * (sum(widths) + sum(_GLUE + sum(_widths(term.parts, measure)) for term in terms))
        needed = whole if before and whole <= _UNBROKEN * width else own * sum(widths)
        if breaks := before.count("\n") or int(bool(lines[-1]) and x + needed > width):
            lines += [[] for _ in range(breaks)]
            x = 0
        for (part, bold, italic), extent in zip(parts, widths, strict=True):
            if isinstance(part, str):
                lines[-1].append(TextRun(x, 0, part, own, bold, italic))
            else:
                lines[-1].append(TextRun(x + own * (_BEARING - part.left), 0, part, own * MATH_SCALE, bold))
            x += own * extent
    runs, y = [], 0.0
    for line in lines:
        tall = [run.part for run in line if isinstance(run.part, InlineMaths)]
        y += size * max([RISE, *(part.top + _CLEARANCE for part in tall)])
        runs += [run._replace(y=y) for run in line]
        y += size * max([DROP, *(-part.bottom for part in tall)])
    return TextBlock(tuple(runs), size, y)


def _widths(parts: Sequence[WordPart], measure: Measure) -> list[float]:
    return [
        measure(part, bold) if isinstance(part, str) else part.right - part.left + 2 * _BEARING
        for part, bold, _ in parts
    ]


def _continues_formula(word: Word) -> bool:
    return not word.before and isinstance(word.parts[0].content, InlineMaths)


def join_words(runs: Sequence[TextRun], measure: Measure) -> list[TextRun]:
    """Joins a line's neighbouring words of one style, so that a file can be searched for phrases."""
    joined: list[TextRun] = []
    for before, run in zip([None, *runs], runs, strict=False):
        if before and isinstance(before.part, str) and isinstance(run.part, str) and before.y == run.y:
            gap = (run.x - before.x) / run.size - measure(before.part, before.bold)
            if before._replace(x=run.x, part=run.part) == run and gap < 1.5 * measure(" ", False):
                joined[-1] = joined[-1]._replace(part=f"{joined[-1].part}{' ' * (gap > 0.01)}{run.part}")
                continue
        joined.append(run)
    return joined


def block_marks(block: TextBlock, ink: str, bold_ink: str) -> Iterator[Text | Maths]:
    """The marks of a block of text, for a file."""
    for x, y, part, size, bold, italic in block.runs:
        if isinstance(part, str):
            yield Text(
                (x, y - ASCENT * size), part, bold_ink if bold else ink, size, (0, 0), bold, italic=italic
            )
        else:  # Files draw outlines, from the origin, and have no use for pixels.
            none = np.zeros((1, 1, 4), np.uint8)
            yield Maths(none, (x, x), (y, y), latex=part.latex, colour=ink, size=size, baseline=0)


def fit_text(text: Sequence[Word], size: float, width: float, height: float, measure: Measure) -> TextBlock:
    """Shrinks the type until the text fits."""
    while (block := wrap_text(text, size, width, measure)).height > max(height, 1):
        size *= min(0.94, (max(height, 1) / block.height) ** 0.25)
    return block


@lru_cache(maxsize=512)
def _terms(latex: str) -> tuple[InlineMaths, ...]:
    """Cuts a long formula after its outer signs, where a line may end. Empty if it cannot be typeset."""
    tokens = re.findall(r"\\[a-zA-Z]+|\\?.", latex)
    nesting = [*accumulate((each in ("{", r"\left")) - (each in ("}", r"\right")) for each in tokens)]
    if not tokens or "$" in tokens or tokens[-1] in "^_\\":
        return ()
    if nesting[-1] or not all(0 <= level <= DEEPEST for level in nesting):
        return ()
    terms, brackets = [""], 0
    for token, level in zip(tokens, nesting, strict=True):
        brackets += (token in ("(", "[", r"\{")) - (token in (")", "]", r"\}"))
        binary = terms[-1].strip()[-1:] not in ("", "^", "_", ",")
        terms[-1] += token
        if token in _SIGNS and binary and not level and not brackets:
            terms.append("")
    try:
        if (whole := _formula(latex)).right < _SHORT:
            return (whole,)
        return tuple(_formula(term) for term in terms if term.strip())
    except Exception:  # Besides its ValueError, mathtext lets slip whatever odd input causes.
        return ()


def _formula(term: str) -> InlineMaths:
    term = _LIMITS.sub(r"\\mathrm{\1\2}", term).replace(r"\int_", r"{∫\hspace{0.15}}_")
    latex = f"{{{term.strip()} }}"  # Within a group, fractions stay as small as a line needs.
    vertices, codes = outlines(latex)
    ink = MATH_SCALE * vertices[codes != 79]  # The vertex that closes a contour means nothing.
    if not (abs(ink) < (300, 4)).all():
        raise ValueError("Too large for a line.")
    return InlineMaths(latex, *ink.min(axis=0).tolist(), *ink.max(axis=0).tolist())
