"""The many ways in which people and programs write the same sign, and the one way that the lexer reads."""

import re
import unicodedata
from typing import Literal, TypeAlias

Dialect: TypeAlias = Literal["plain", "latex", "wolfram", "matlab", "excel"]

BREAK, WIDE = "\f", "\v"
"""In plain text: the end of a word that no space follows, and a space that LaTeX was told to leave."""

_LETTERS = (
    "alpha beta gamma delta varepsilon zeta eta theta kappa lambda mu nu xi rho sigma varphi chi psi omega"
)
GREEK = dict(zip("αβγδεζηθκλμνξρσφχψω", _LETTERS.split(), strict=True))
LETTERS = {name: letter for letter, name in GREEK.items()} | {"epsilon": "ε", "phi": "φ", "vartheta": "θ"}

COMMANDS = {"frac": "FRACTION", "dfrac": "FRACTION", "tfrac": "FRACTION", "cfrac": "FRACTION"}
COMMANDS |= {"binom": "BINOMIAL", "dbinom": "BINOMIAL", "tbinom": "BINOMIAL", "sqrt": "RADICAL"}
COMMANDS |= {"over": "OVER", "choose": "OVER", "pmod": "PMOD"}
"""The LaTeX commands that have a syntax of their own, and their kinds of token."""

_SPELLINGS = {
    "-": "− – — ‐ ‑",
    "*": r"· ⋅ ∙ • × ∗ .* \cdot \times \ast",
    "/": r"÷ ∕ ⁄ ./ \div",
    "^": "** .^ ˆ",
    "=": r":= ≔ \coloneqq \triangleq",
    "<": r"\lt",
    ">": r"\gt",
    "<=": r"≤ ⩽ \le \leq \leqslant",
    ">=": r"≥ ⩾ \ge \geq \geqslant",
    "!=": r"≠ ~= <> \ne \neq",
    " and ": r"&& ∧ \land \wedge",
    " or ": r"∨ \lor \vee",
    " xor ": r"⊕ ⊻ \oplus \veebar",
    " not ": r"¬ \neg \lnot",
    " mod ": r"\bmod \mod",
    "|": r"∣ ‖ \| \vert \Vert \mid",
    "⟨": r"\lvert \lVert",
    "⟩": r"\rvert \rVert",
    "⦃": r"\{ \lbrace",
    "⦄": r"\} \rbrace",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "⌊": r"\lfloor",
    "⌋": r"\rfloor",
    "⌈": r"\lceil",
    "⌉": r"\rceil",
    "∑": r"Σ \sum",
    "∏": r"Π \prod",
    "…": r"… ⋯ ... \dots \ldots \cdots",
    "∈": r"\in",
    "∞": r"\infty",
    "↦": r"-> => → \mapsto \to",
    "°": r"\degree",
    "%": r"\%",
    "_": r"\_",
    "π": r"\pi \[Pi]",
    "τ": r"\tau",
    "Γ": r"Γ \Gamma",
    "Φ": r"Φ \Phi",
    "e": "ℯ",
    "true": "'tanh' \"tanh\"",  # As in gelu(x, approximate="tanh").
    WIDE: r"\, \; \: \> \quad \qquad \enspace \thinspace",
    BREAK: r"\! \left \right \limits \nolimits \displaystyle \textstyle \nonumber \rm \big \Big \bigg \Bigg "
    "\u200b \ufeff \u2061 \u2062",  # The last are invisible, and come with text copied from a web page.
}
_SIGNS = {spelling: sign for sign, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_SIGNS |= {f"\\{name}": letter for name, letter in LETTERS.items()} | {"\\ ": WIDE, "\n": "\n"}
_SIGNS |= {"⟨": "〈", "⟩": "〉"}  # Typed ones are not the bars that these stand for here.

_FONT = r"\\(?:operatorname\*?|math(?:rm|it|sf|tt|op)|text(?:rm|it|sf|tt|normal)?|mbox)\s*"
_WORDS = r"(?:[A-Za-z0-9 ,.~]|\\[ _,;])"
_ARRAY = r"\\left\s*\\(?:\{|lbrace)\s*\{?\s*\\begin\{(?:array\}\s*\{[lcr]*|matrix|aligned)\}"
_REWRITES = {
    r"\.\.\.[ \r]*\n|\\\r?\n|\s#\s.*|(?<=;)\s*%.*": " ",  # A line that goes on, and comments.
    rf"\\begin\{{d?cases\*?\}}|{_ARRAY}": "⟦",
    r"\\end\{(?:d?cases\*?\}|(?:array|matrix|aligned)\}\s*\}?\s*\\right\s*\.)": "⟧",
    r"\\(?:(?:begin|end)\{(?:equation|align|displaymath)\*?|(?:label|tag)\{[^{}]*)\}": " ",
    r"\\\\(?:\[[0-9.]+[a-z]{2}\])?": "⏎",
    r"\\(?:left|[bB]igg?l)\s*(?:\\?\||\\l?[vV]ert)": "⟨",
    r"\\(?:right|[bB]igg?r)\s*(?:\\?\||\\r?[vV]ert)": "⟩",
    r"\\[bB]igg?[lr]": BREAK,
    r"\\math(?:bb|bf|ds|bbm)\s*(?:\{[1I]\}|1)_?|𝟙_?": f"{BREAK}boole{BREAK}",
    r"\^\s*(?:\\circ|\{\s*\\circ\s*\})": "°",
    r"(?<=[0-9.])\*\^(?=-?[0-9])": "e",  # Wolfram's 1.5*^-7.
    r"(?:functools\.)?reduce\((?:np|numpy)\.maximum,": "max(",
    r"(?:functools\.)?reduce\((?:np|numpy)\.minimum,": "min(",
    r"\(\s*\\(?:mathbf|boldsymbol|vec)\s*\{?x\}?\s*\)(?=\s*=)": BREAK,  # As in f(𝐱) = x₁x₂.
    r"\.astype\(float\)|(?<=\]),\s*axis=0(?=\))": BREAK,  # At one point, these change nothing.
    r"\\log(?=[0-9])": f"{BREAK}log",
    r"\.(?=\*\*)": ".",
}
_PIECE = "|".join(
    [
        r"(?P<same>(?!functools|reduce)[A-Za-z0-9]+|[)+])",
        *(f"(?P<r{k}>{pattern})" for k, pattern in enumerate(_REWRITES)),
        rf"\{{\s*(?:{_FONT}\{{(?P<braced>{_WORDS}{{2,}})\}}|\\rm\s+(?P<roman>[A-Za-z]{{2,}}))\s*\}}",
        rf"{_FONT}(?:\{{(?P<word>{_WORDS}+)\}})?",
        r"(?P<command>\\[A-Za-z]+) *",
        "(?P<above>[⁰¹²³⁴-⁹⁺⁻⁽⁾ⁿⁱʰʲʳʷʸˡˢˣᵃᵇᶜᵈᵉᶠᵍᵏᵐᵒᵖᵗᵘᵛᶻᶿ]+)|(?P<below>[₀-₎ₐ-ₜᵢⱼ]+)|(?P<fraction>[¼-¾⅐-⅞])",
        *(re.escape(sign) for sign in sorted(_SIGNS, key=len, reverse=True) if len(sign) > 1),
        "(?s:.)",
    ]
)
_REWRITTEN = {f"r{k}": text for k, text in enumerate(_REWRITES.values())}
_FRAME = r"\s*(?:\$+(?P<a>.*?)\$*|\\[(\[](?!Pi\])(?P<b>.*)\\[)\]])\s*"
_WIKIPEDIA = r"\s*\{\s*\\(?:display|text)style(.*)\}\s*"
_SIMPLE = re.compile(r"(?:[A-Za-z0-9 ()+\-/^]|\*(?![*^])|\.(?=[0-9]))*+")
"""Text with nothing to respell. It spares the window's start the compiling of the patterns above."""


def dialect_of(text: str) -> Dialect:
    """The program that the text shows signs of coming from. Some spellings mean different things in each."""
    if text.lstrip().startswith("=") or "PI()" in text:
        return "excel"
    if re.search(r"\\(?!\[Pi|\r?\n)", text):
        return "latex"
    if re.search(r"\b[A-Z][a-z][A-Za-z0-9]+\[|_\]", text):
        return "wolfram"
    # In Python's 1./x the point belongs to the number.
    return "matlab" if re.search(r"\.\^|(?:[A-Za-z][0-9]*|[)\] ])\.[*/]|@\(", text) else "plain"


def plain(text: str) -> tuple[str, list[int]]:
    """The text with one spelling of each sign, and where each character of that came from."""
    if _SIMPLE.fullmatch(text):
        return text, list(range(len(text) + 1))
    start, end = 0, len(text)
    for frame in (_FRAME, _WIKIPEDIA):
        if found := re.compile(frame, re.DOTALL).fullmatch(text, start, end):
            start, end = found.span(found.lastindex or 0)
    pieces: list[str] = []
    places: list[int] = []
    for match in re.compile(_PIECE).finditer(text, start, end):
        pieces.append(piece := match[0] if match.lastgroup == "same" else _respelled(match))
        places += range(*match.span()) if piece == match[0] else [match.start()] * len(piece)
    return "".join(pieces), [*places, len(text)]


def _respelled(match: re.Match[str]) -> str:
    kind = match.lastgroup or ""
    piece = match[kind or 0]
    if kind in _REWRITTEN:
        return _REWRITTEN[kind]
    if piece in _SIGNS:
        return _SIGNS[piece]
    if kind in ("braced", "roman", "word"):
        return BREAK + re.sub(r"\\[ ,;]|~", " ", piece).replace(r"\_", "_") + BREAK
    if kind == "command":
        return BREAK + piece + BREAK
    if piece.isspace() or re.fullmatch(_FONT, piece):
        return " "
    # These would come out as ordinary letters and digits, though they are raised, lowered or circled.
    if not kind and unicodedata.decomposition(piece[0]).startswith(("<su", "<ci", "<fr")):
        return piece
    piece = "".join(_SIGNS.get(letter, letter) for letter in unicodedata.normalize("NFKC", piece))
    if kind == "above":  # e⁻ˣ² has two storeys.
        return "^{" + re.sub("(?<=[a-z)])(?=[0-9])", "^", piece) + "}"
    if kind == "fraction":
        return r"\frac{" + piece.replace("/", "}{") + "}"
    return f"_{{{piece}}}" if kind == "below" else piece


def shown(number: float, digits: int = 6) -> str:
    """A number for a message."""
    return f"{number + 0.0:.{digits}g}".replace("-", "−")
