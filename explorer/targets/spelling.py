"""The many ways in which people write the same thing, and the one way that the lexer reads."""

import math
import re
import unicodedata

from explorer.targets.operations import FUNCTIONS

CONSTANTS = {"pi": (math.pi, r"\pi "), "tau": (math.tau, r"\tau "), "e": (math.e, "e")}

GREEK = dict(
    zip(
        "αβγθλμρφω",
        ["alpha", "beta", "gamma", "theta", "lambda", "mu", "rho", "varphi", "omega"],
        strict=True,
    )
)

ALIASES = {
    **{name: name for name in (*FUNCTIONS, "log", "pow", "clip", "square")},
    **{f"arc{name}": f"a{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")},
    **{f"ar{name}": f"a{name}" for name in ("sinh", "cosh", "tanh")},
    **{"cosec": "csc", "lg": "log10", "fabs": "abs", "absolute": "abs", "sgn": "sign", "ceiling": "ceil"},
    **{"minimum": "min", "maximum": "max", "heaviside": "step", "logistic": "sigmoid", "sigma": "sigmoid"},
    **{"power": "pow", "clamp": "clip", "where": "if"},
}
"""Each name that a function goes by → its own."""

_SYMBOLS = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys(["·", "⋅", "∙", "•", "×", "∗", ".*", r"\cdot", r"\times"], "*"),
    **dict.fromkeys(["÷", "∕", "⁄", "./", r"\div"], "/"),
    **dict.fromkeys(["**", ".^", "ˆ"], "^"),
    **dict.fromkeys(["≤", "⩽", r"\leq"], "<="),
    **dict.fromkeys(["≥", "⩾", r"\geq"], ">="),
    **dict.fromkeys(["≠", r"\neq"], "!="),
    **dict.fromkeys(["&&", "&", "∧"], " and "),
    **dict.fromkeys([r"\left", r"\right", r"\,", r"\;", "\\ ", "$", "\u200b", "\ufeff"], " "),
    **dict.fromkeys("\u2061\u2062", " "),  # The invisible operators in text copied from a web page.
    **{"∨": " or ", "¬": " not ", "π": "pi", "τ": "tau", "σ": "sigmoid", "ℯ": "e", "∣": "|", ":=": "="},
}
_PIECE = re.compile(
    "(?P<above>[⁰¹²³⁴-⁹⁺⁻⁽⁾ˣʸᶻᵗ]+)|(?P<below>[₀-₉]+)|(?<![0-9])(?P<fraction>[¼-¾⅐-⅞])|"
    + "|".join(map(re.escape, sorted(_SYMBOLS, key=len, reverse=True)))
    + "|.",
    re.DOTALL,
)


def plain(text: str) -> tuple[str, list[int]]:
    """The text in lower-case ASCII as far as it goes, and where each character of that came from."""
    pieces, places = [], []
    for match in _PIECE.finditer(text):
        piece = match[0]
        # A mixed number such as 2½ is left as it is, to be refused: 2·(1/2) would be wrong.
        if match.lastgroup or not piece.isnumeric():
            piece = unicodedata.normalize("NFKC", piece).lower()
        piece = _SYMBOLS.get(piece) or "".join(_SYMBOLS.get(letter, letter) for letter in piece)
        if match["above"]:  # e⁻ˣ² has two storeys.
            piece = re.sub("(?<=[a-z])(?=[0-9])", "^", piece)
        frame = {"above": "^({})", "below": "_{{{}}}", "fraction": "({})"}.get(match.lastgroup or "", "{}")
        pieces.append(frame.format(piece))
        places += [match.start()] * len(pieces[-1])
    return "".join(pieces), [*places, len(text)]


def shown(number: float, digits: int = 6) -> str:
    """A number for a message."""
    return f"{number + 0.0:.{digits}g}".replace("-", "−")
