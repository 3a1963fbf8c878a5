"""Documents of format 1, which named docks by their titles, and read formulas by looser rules.

\\sqrt[3]{x} was √3·x. Here are those rules, frozen. They check nothing, since only formulas that
passed the checks were saved.
"""

import re
import unicodedata
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from explorer.errors import InputError
from explorer.targets.parser import LONGEST
from explorer.targets.reading import read

_FUNCTIONS = (
    "sin cos tan sec csc cot asin acos atan atan2 sinh cosh tanh sech asinh acosh atanh sinc exp ln log log2 "
    "log10 sqrt cbrt hypot abs sign floor ceil round mod min max step relu sigmoid softplus erf if pow clip "
    "square arcsin arccos arctan arctan2 arcsinh arccosh arctanh arsinh arcosh artanh cosec lg fabs absolute "
    "sgn ceiling minimum maximum heaviside logistic sigma power clamp where"
)
"""Each has kept its meaning, when it is called in lower case and with round brackets."""
_SYMBOLS = {
    **dict.fromkeys("−–—‐‑", "-"),
    **dict.fromkeys([*"·⋅∙•×∗", ".*", r"\cdot", r"\times"], "*"),
    **dict.fromkeys([*"÷∕⁄", "./", r"\div"], "/"),
    **dict.fromkeys(["**", ".^", "ˆ"], "^"),
    **dict.fromkeys(["&&", "&", "∧"], " and "),
    **dict.fromkeys([r"\left", r"\right", r"\,", r"\;", "\\ ", *"$\u200b\ufeff\u2061\u2062"], " "),
    **{"≤": "<=", "⩽": "<=", r"\leq": "<=", "≥": ">=", "⩾": ">=", r"\geq": ">=", "≠": "!=", r"\neq": "!="},
    **{"∨": " or ", "¬": " not ", "π": "pi", "τ": "tau", "σ": "sigmoid", "ℯ": "e", "∣": "|", ":=": "="},
}
_PIECE = r"(?s)([⁰¹²³⁴-⁹⁺⁻⁽⁾ˣʸᶻᵗ]+)|([₀-₉]+)|([¼-¾⅐-⅞])|" + "|".join([*map(re.escape, _SYMBOLS), "."])
_HEAD = r"\s*[^\W\d][\w{}]*\s*(?:\((\s*[a-zα-ω][\w{}\s,]*)\)\s*)?=(?!=)"
_NAMES = "|".join(sorted(_FUNCTIONS.split(), key=len, reverse=True))
_LIBRARY = r"(?:(?:np|numpy|math|torch|jnp|tf|sp|sympy)\.|\\)?"
_TOKENS = {
    "NUMBER": r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?",
    "WORD": r"(?<![a-z])(?:and|or|xor|not|else)(?![a-z])",
    "FRACTION": r"\\[dt]?frac",
    "FUNCTION": f"{_LIBRARY}(?:{_NAMES})(?!(?<=[0-9])[0-9.])"
    r"(?:_(?:[0-9]++(?!\.)|[({][0-9]+[)}]))?(?:\s*\^\s*(?:-?[0-9]++(?!\.)|[({]-?[0-9]+[)}]))?",
    "CONSTANT": f"{_LIBRARY}(?:pi|tau|e)",
    "INPUT": r"[a-zα-ω](?:_?[0-9]+|_\{[0-9]+\})?",
    **{"ROOT": "[√∛]", "OPEN": r"[(\[{|⌊⌈]", "CLOSE": r"[)\]}⌋⌉]", "COMPARE": "[<>=!]=|[<>]", "SIGN": "[-+]"},
    **{"TIMES": "[*/%]", "POWER": r"\^", "COMMA": "[,;]", "SPACE": r"\s+", "OTHER": "."},
}
_ENDS = ("NUMBER", "CONSTANT", "INPUT", "CLOSE")
_STARTS = ("NUMBER", "CONSTANT", "INPUT", "OPEN", "CALL", "FUNCTION", "ROOT", "FRACTION")
# GLUE stands between factors side by side. Lark settles conflicts by shifting, so the nearest run takes it.
_GRAMMAR = """
items: choice (COMMA choice)*
?choice: either | either IF either ELSE choice
?either: both | either (OR | XOR) both
?both: denial | both AND denial
?denial: chain | NOT denial
?chain: sum (COMPARE sum)*
?sum: product | sum SIGN product
?product: signed | product (TIMES | GLUE) signed
?signed: factor | SIGN signed
?run: signed | run GLUE signed
?factor: atom | atom (POWER signed | EXPONENTIAL run) | FUNCTION run -> call | ROOT signed
?atom: NUMBER | CONSTANT | INPUT | group | CALL group -> call | FRACTION group TIMES group
group: OPEN items CLOSE
%declare COMMA IF ELSE OR XOR AND NOT COMPARE SIGN TIMES GLUE POWER EXPONENTIAL
%declare FUNCTION ROOT NUMBER CONSTANT INPUT CALL FRACTION OPEN CLOSE
"""


_PANEL_IDS = {
    "3-D plot": "3d",
    "2-D plot": "2d",
    "Hidden space": "hidden",
    "Separability": "proof",
    "Boolean functions": "functions",
    "Truth table": "table",
    "Second layer": "surfaces",
    "Second layer in 3-D": "surface",
    "Shapes in 2-D": "shapes",
    "Shapes in 3-D": "shapes-3d",
    "Table of shapes": "shapes-table",
    "Errors of shapes": "shapes-errors",
    "Side by side": "comparison",
    "Table f": "lookup-table",
    "Map to r": "lookup-map",
    "Function g": "lookup-g",
    "Inner functions ψ": "staircases",
    "Squares and gaps": "squares",
    "Outer function g": "outer",
    "One pattern": "pattern",
    "Exact inner function": "koppen",
    "Hidden units": "units",
    "How many neurons": "answer",
    "Error against size": "scaling",
    "Curse of dimensionality": "curse",
}
"""The titles whose ids are not simply the same words in lower case."""


def panel_id(name: str) -> str:
    """The id of a panel that is named by its id, or by its title in format 1."""
    return _PANEL_IDS.get(name, name.lower().replace(" ", "-"))


def migrate(document: Any) -> None:
    """Changes a document's JSON: the names of docks, and each formula that would now be read otherwise."""
    waiting = [document]
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            waiting += node
        elif isinstance(node, dict):
            waiting += node.values()
            if isinstance(names := node.get("controls"), list):
                node["controls"] = [panel_id(name) if isinstance(name, str) else name for name in names]
            if node.get("type") == "formula" and isinstance(text := node.get("text"), str):
                node["text"] = as_read_then(text) if len(text) <= LONGEST else text
                node["migrated"] = len(text) <= LONGEST < len(node["text"])


@lru_cache(maxsize=256)
def as_read_then(text: str) -> str:
    from lark import LarkError

    try:
        then = read(_add_brackets(text)).text
    except (InputError, LarkError, IndexError):  # The file is damaged, and the reader will say how.
        return text
    with suppress(InputError):
        if read(text).text == then:
            return text
    return then


def _add_brackets(typed: str) -> str:
    """With brackets around every operation, which leaves no room for another reading."""
    from lark import Token

    words, declared = _words(re.sub(_PIECE, _plain, typed))
    parser = _parser().parse_interactive("")
    for word in words:
        parser.feed_token(Token(*word))
    tree = parser.feed_token(Token("$END", ""))
    texts: dict[int, str] = {}
    for node in tree.iter_subtrees():
        parts = [str(child) if isinstance(child, str) else texts[id(child)] for child in node.children]
        texts[id(node)] = _spell_plainly(node.data, parts)
    return f"out({', '.join(declared)}) = " * bool(declared) + f"({texts[id(tree)]})"


@cache
def _parser() -> Any:
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr", lexer="basic", start="items")


def _plain(match: re.Match[str]) -> str:
    piece = unicodedata.normalize("NFKC", match[0]).lower()
    piece = _SYMBOLS.get(piece) or "".join(_SYMBOLS.get(letter, letter) for letter in piece)
    if match[1]:
        return "^(" + re.sub("(?<=[a-z])(?=[0-9])", "^", piece) + ")"
    return f"_{{{piece}}}" if match[2] else f"({piece})" if match[3] else piece


def _words(text: str) -> tuple[list[tuple[str, str]], list[str]]:
    """The kind and text of each token, and the inputs that were named on the left."""
    pattern = re.compile("|".join(f"(?P<{kind}>{each})" for kind, each in _TOKENS.items()))
    words, declared, opened, spaced, heading = [("", "")] * 2, list[str](), list[str](), False, True
    at = 0
    while at < len(text):
        if heading and (head := re.compile(_HEAD).match(text, at)):
            at, declared = head.end(), re.sub(r"[_{}\s]", "", head[1]).split(",") if head[1] else declared
        if not (match := pattern.match(text, at)):
            break
        kind, word, at = match.lastgroup or "", match[0], match.end()
        (before, _), (last, last_word), rest = *words[-2:], text[at:]
        if kind == "WORD":
            kind = word.upper()
        elif word in ("mod", "if") and last in _ENDS and spaced:
            kind, word = ("TIMES", "%") if word == "mod" else ("IF", word)
        elif kind == "FUNCTION" and rest.lstrip().startswith((*"([{|⌊⌈",)):
            kind = "CALL"
        elif kind == "CONSTANT":
            word = re.split(r"[.\\]", word)[-1]
            kind = "INPUT" if word in declared else kind
        elif kind == "INPUT":
            word = re.sub(r"^(.)_?\{?([0-9]+)\}?", r"\1_\2", word)
        elif kind == "POWER" and last_word == "e":
            kind = "EXPONENTIAL"
        elif word == "|" and last in _ENDS and opened[-1:] == ["|"]:
            closing = rest.count("|") - 2 * len(re.findall(r"[-+*/^(,<>=]\s*\|", rest))
            kind = (
                "OPEN" if last == "NUMBER" and rest[:1].isalpha() and closing > opened.count("|") else "CLOSE"
            )
        opened = [*opened, word] if kind == "OPEN" else opened[:-1] if kind == "CLOSE" else opened
        if last in _ENDS and kind in _STARTS:
            letter = kind in ("INPUT", "CONSTANT") and word != "e"
            if last in ("NUMBER", "CONSTANT") and not (
                before == "POWER" or (before == "EXPONENTIAL" and spaced)
            ):
                glued = letter or kind == "OPEN"
            else:
                glued = letter and not spaced and last != "CLOSE"
            words.append(("GLUE" if glued else "TIMES", "*"))
        words += [(kind, word)] * (kind != "SPACE")
        spaced, heading = kind == "SPACE", kind == "COMMA" and not opened
    return words[2:], declared


def _spell_plainly(rule: str, parts: list[str]) -> str:
    match rule, parts:
        case "items", _:
            return ", ".join(parts[::2])
        case "group", [bracket, inside, _]:
            return {"|": "abs", "⌊": "floor", "⌈": "ceil"}.get(bracket, "") + f"({inside})"
        case "atom", [_, a, _, b]:
            return f"({a}/{b})"
        case _, [a, "%" | "^" as sign, b]:
            return f"({'mod' if sign == '%' else 'pow'}({a}, {b}))"
        case "call", [word, given]:
            return _write_call(word, given)
    return f"({' '.join(parts)})"


def _write_call(word: str, given: str) -> str:
    *library, name = re.split(r"[.\\]", re.split(r"[_^\s]", word)[0])
    base, power = (re.search(rf"{mark}[\s({{]*(-?[0-9]+)", word) for mark in ("_", r"\^"))
    if name == "sinc":
        name, given = "sympy.sinc", f"pi*{given}" if any(library) and word[0] != "s" else given
    if power and power[1] == "-1":
        name, power = f"a{name}", None
    call = f"{name}({given}, {base[1]})" if base else f"{name}({given})"
    return f"({call}^({power[1]}))" if power else f"({call})"
