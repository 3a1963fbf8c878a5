"""LaTeX as ordinary characters, for text that must stay editable or be read aloud."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from explorer.figures.text.prose import spans
from explorer.figures.text.typeset import shorten_latex

THIN, TIE = "\u202f", "\u00a0"
"""Spaces at which no line ends."""
_RELATIONS = set("=<>≈≤≥≠→←↦⇒⇔∈≡∼∝")
_OPERATORS = set("+−×·⋅±∘⊕∧∨")
_ACCENTS = {"hat": "\u0302", "widehat": "\u0302", "bar": "\u0304", "overline": "\u0305", "tilde": "\u0303"}
_ACCENTS |= {"widetilde": "\u0303", "vec": "\u20d7", "dot": "\u0307", "ddot": "\u0308"}
_SPACES = {",": THIN, ":": THIN, ";": " ", " ": " ", "quad": "\u2003", "qquad": "\u2003\u2003", "!": ""}
_PLAIN = {"-": "−", "'": "′", "~": " ", r"\|": "‖"}
_SETS = str.maketrans("RNZQC", "ℝℕℤℚℂ")
_SILENT = {"rm", "it", "bf", "cal", "sf", "tt"}


class StyledSpan(NamedTuple):
    text: str
    maths: bool = False
    italic: bool = False
    bold: bool = False
    level: int = 0
    """1 in a superscript, −1 in a subscript."""


def iter_styled_spans(text: str) -> Iterator[StyledSpan]:
    for stretch, is_latex, bold, italic in spans(text):
        if is_latex:
            yield from _maths_spans(stretch)
        else:
            yield StyledSpan(stretch, italic=italic, bold=bold)


def plain(text: str) -> str:
    """Returns the text with no styles at all, so that _ and ^ mark the scripts."""
    return _unstyled(iter_styled_spans(text))


@lru_cache(maxsize=2048)
def plain_latex(latex: str) -> str:
    """Like `plain`, for bare LaTeX that mathtext can set. The rows of cases follow each other."""
    latex = shorten_latex(latex).replace(r"\begin{cases}", r"\{").replace(r"\end{cases}", r"\}")
    return _unstyled(_maths_spans(re.sub(r"(?<!\\)&", "~", latex.replace(r" \\ ", ";~"))))


def _maths_spans(latex: str) -> Iterator[StyledSpan]:
    tokens = deque(re.findall(r"\\[a-zA-Z]+|\\?.", latex))
    for style, alike in groupby(_group(tokens, StyledSpan("", True, True)), lambda span: span[1:]):
        yield StyledSpan("".join(span.text for span in alike), *style)


def _unstyled(styled: Iterable[StyledSpan]) -> str:
    parts, script = [], 0
    for level, alike in groupby(styled, lambda span: span.level):
        part = "".join(span.text for span in alike)
        if script and not level and part[:1].isalnum():  # Or it would read as more of the script.
            parts.append(" ")
        script = level
        parts.append(" ^_"[level] + (part if part.isalnum() else f"({part})") if level else part)
    return "".join(parts).replace(THIN, " ").replace(TIE, " ")


def _group(tokens: deque[str], style: StyledSpan, end: str = "}") -> list[StyledSpan]:
    result: list[StyledSpan] = []
    while tokens and tokens[0] != end:
        if tokens[0] == " ":
            tokens.popleft()
            continue
        grouped, atom = tokens[0] == "{", _atom(tokens, style)
        sign, last = "".join(span.text for span in atom), result[-1].text[-1:] if result else "("
        if not style.level and not grouped:
            if sign in _RELATIONS or (sign in _OPERATORS and last not in f"([{{, {THIN}{TIE}"):
                atom = [atom[0]._replace(text=(TIE if result else "") + sign + TIE)]
            elif sign == "," and tokens and tokens[0] != "}":
                atom = [atom[0]._replace(text="," + THIN)]
        result += atom
    if tokens:
        tokens.popleft()
    return result


def _atom(tokens: deque[str], style: StyledSpan) -> list[StyledSpan]:
    from matplotlib._mathtext_data import tex2uni

    while tokens and tokens[0] == " ":
        tokens.popleft()
    token = tokens.popleft() if tokens else ""
    name, upright = token[1:] if token.startswith("\\") else "", style._replace(italic=False)

    def literal(text: str) -> list[StyledSpan]:
        return [upright._replace(text=text)]

    def bracket(part: list[StyledSpan]) -> list[StyledSpan]:
        simple = "".join(span.text for span in part if span.level == style.level).replace(".", "")
        return part if len(simple) < 2 or simple.isdigit() else [*literal("("), *part, *literal(")")]

    if token == "{":
        return _group(tokens, style)
    if token in ("^", "_"):
        if style.level:  # There is only one level of scripts.
            return literal(token) + bracket(_atom(tokens, style))
        return _atom(tokens, style._replace(level=1 if token == "^" else -1))
    if name in ("frac", "dfrac"):
        return [*bracket(_atom(tokens, style)), *literal("/"), *bracket(_atom(tokens, style))]
    if name == "binom":
        return [*literal("C("), *_atom(tokens, style), *literal(", "), *_atom(tokens, style), *literal(")")]
    if name == "sqrt":
        index = _group(tokens, style._replace(level=1), "]")[1:] if tokens and tokens[0] == "[" else []
        return [*index, *literal("√"), *bracket(_atom(tokens, style))]
    if name in _ACCENTS:
        return [span._replace(text=span.text + _ACCENTS[name]) for span in _atom(tokens, style)]
    if name in ("left", "right", "middle"):
        return [span for span in _atom(tokens, style) if span.text != "."]
    if name == "text" and "}" in tokens:
        return literal("".join(iter(tokens.popleft, "}")).lstrip(" ").removeprefix("{"))
    if name == "mathbb":
        return [span._replace(text=span.text.translate(_SETS)) for span in _atom(tokens, upright)]
    if name.startswith("math") or name in ("operatorname", "boldsymbol"):
        slanted, bold = name in ("mathit", "mathcal", "boldsymbol"), name in ("mathbf", "boldsymbol")
        return _atom(tokens, style._replace(italic=slanted, bold=bold))
    if name == "hspace":
        _atom(tokens, style)
        return literal(" ")
    if name in _SILENT or name in _SPACES:
        return literal(_SPACES.get(name, ""))
    if name.isalpha() and name not in tex2uni:  # A function, such as sin.
        following = next((each for each in tokens if each != " "), "")
        return literal(name if following in ("", "(", "_", "^", r"\left") else name + THIN)
    letter = _PLAIN.get(token) or (chr(tex2uni[name]) if name.isalpha() else name or token)
    variable = letter.isalpha() and (letter.isascii() or letter.islower())
    return [(style if variable else upright)._replace(text=letter)]
