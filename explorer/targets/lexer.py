"""Text → tokens. Here the bars of |x| are paired, and the products in 2πx are made explicit."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import NamedTuple

from explorer.errors import InputError
from explorer.targets.spelling import ALIASES, CONSTANTS, plain

MOST_INPUTS = 12

_CLOSING = {"(": ")", "[": "]", "{": "}", "|": "|", "⌊": "⌋", "⌈": "⌉"}
_SEVERAL = {"min", "max", "mod", "atan2", "hypot", "pow", "clip", "if"}
_ENDS = {"NUMBER", "CONSTANT", "INPUT", "CLOSE"}
_STARTS = {"NUMBER", "CONSTANT", "INPUT", "OPEN", "CALL", "FUNCTION", "ROOT", "FRACTION"}
_LIBRARY = r"(?:(?:np|numpy|math|torch|jnp|tf|sp|sympy)\.|\\)?"
_HEAD = re.compile(r"\s*(?P<name>[^\W\d][\w{}]*)\s*(?:\((?P<inputs>\s*[a-zα-ω][\w{}\s,]*)\)\s*)?=(?!=)")
_NAME = f"(?:{'|'.join(sorted(ALIASES, key=len, reverse=True))})(?!(?<=[0-9])[0-9.])"
_DECORATION = r"(?:_(?:[0-9]++(?!\.)|[({][0-9]+[)}]))?(?:\s*\^\s*(?:-?[0-9]++(?!\.)|[({]-?[0-9]+[)}]))?"
_TOKEN = re.compile(
    "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "NUMBER": r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:e[-+]?[0-9]+)?",
            "WORD": r"(?<![a-z])(?:and|or|xor|not|else)(?![a-z])",
            "FRACTION": r"\\[dt]?frac",
            "FUNCTION": _LIBRARY + _NAME + _DECORATION,
            "CONSTANT": f"{_LIBRARY}(?:{'|'.join(CONSTANTS)})",
            "INPUT": r"[a-zα-ω](?:_?[0-9]+|_\{[0-9]+\})?",
            "ROOT": "[√∛]",
            "OPEN": r"[(\[{|⌊⌈]",
            "CLOSE": r"[)\]}⌋⌉]",
            "COMPARE": "[<>=!]=|[<>]",
            "SIGN": "[-+]",
            "TIMES": "[*/%]",
            "POWER": r"\^",
            "COMMA": "[,;]",
            "SPACE": r"\s+",
            "OTHER": ".",
        }.items()
    )
)


class Word(NamedTuple):
    kind: str
    text: str
    place: int
    """Where it starts in the text as typed."""


def located(message: str, place: int, advice: str = "") -> InputError:
    return InputError(f"{message} at character {place + 1}. {advice}".strip())


class Lexer:
    def __init__(self, typed: str) -> None:
        self.typed = typed
        self.text, self.places = plain(typed)
        self.declared: list[str] = []
        """The inputs named on the left, as in f(s, t) = …"""
        self.results: list[str] = []
        """The names on the left, as in y = …"""
        self.open: list[tuple[Word, bool]] = []
        """Brackets not yet closed, and whether each holds several arguments."""
        self.words = [Word("START", "", 0)]
        self.spaced = False

        at = self._after_head(0)
        while match := _TOKEN.match(self.text, at):
            kind, at = match.lastgroup or "", match.end()
            if kind != "SPACE":
                self._add(self._read(kind, match))
            self.spaced = kind == "SPACE"
            if kind == "COMMA" and not self.open:
                at = self._after_head(at)
        if self.open:
            bracket = self.open[-1][0]
            raise located(f"Nothing closes the “{bracket.text}”", bracket.place)

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words[1:])

    def _after_head(self, at: int) -> int:
        head = _HEAD.match(self.text, at)
        if not head or head["name"] in ALIASES:
            return at
        self.results.append(_bare(head["name"]))
        if head["inputs"]:
            self.declared = [_bare(name) for name in head["inputs"].split(",")]
        return head.end()

    def _read(self, kind: str, match: re.Match[str]) -> Word:
        """Settle what a token is, from its neighbours."""
        text, place, last = match[0], self.places[match.start()], self.words[-1]
        rest = self.text[match.end() :]
        following = rest.lstrip()[:1]
        if kind == "WORD":
            kind = text.upper()
        elif kind == "FUNCTION" and text in ("mod", "if") and last.kind in _ENDS and self.spaced:
            kind, text = ("TIMES", "%") if text == "mod" else ("IF", text)
        elif kind == "FUNCTION" and following in _CLOSING:
            kind = "CALL"
        elif kind == "CONSTANT":
            text = re.split(r"[.\\]", text)[-1]
            # "sine(x)" is a slip, not sin(e)·x.
            if text == "e" and last.kind == "FUNCTION" and not self.spaced and following != "^":
                raise self._unknown(match)
            kind = "INPUT" if text in self.declared else kind
        elif kind == "INPUT":
            text = _bare(text)
            if not (text in self.declared or re.fullmatch("[xyz]|x[0-9]+", text)):
                raise self._unknown(match)
            if re.match(r"\[[0-9:, ]+\]", rest):
                raise located("Inputs take no index", place, "Write x1 for the first and x2 for the second.")
        elif kind == "POWER" and last.text == "e":
            kind = "EXPONENTIAL"
        elif text == "|" and last.kind in _ENDS and self.open and self.open[-1][0].text == "|":
            # After a coefficient, as in |2|x| − 1|, a second pair opens if enough bars are left to close it.
            nested = last.kind == "NUMBER" and rest[:1].isalpha() and self._bars_left(rest) > len(self._bars)
            kind = "OPEN" if nested else "CLOSE"
        elif text == "," and last.kind == "NUMBER" and not self.spaced and rest[:1].isdigit():
            if not (self.open and self.open[-1][1]):
                advice = (
                    "Write decimals with a point, as in 0.5, or put a space after a comma between outputs."
                )
                raise located("The comma is ambiguous", place, advice)
        elif kind == "OTHER":
            advice = "For two classes, compare with < or >." if text == "=" else ""
            raise located(f"Unexpected “{self.typed[place]}”", place, advice)
        return Word(kind, text, place)

    @property
    def _bars(self) -> list[Word]:
        return [word for word, _ in self.open if word.text == "|"]

    @staticmethod
    def _bars_left(rest: str) -> int:
        """How many of the bars to come can close an earlier one. One after an operator opens a pair."""
        return rest.count("|") - 2 * len(re.findall(r"[-+*/^(,<>=]\s*\|", rest))

    def _add(self, word: Word) -> None:
        last = self.words[-1]
        if word.kind == "OPEN":
            self.open.append((word, last.kind == "CALL" and function_name(last.text) in _SEVERAL))
        elif word.kind == "CLOSE":
            if not self.open:
                raise located(f"Nothing opens the “{word.text}”", word.place)
            bracket = self.open.pop()[0]
            if _CLOSING[bracket.text] != word.text:
                raise located(f"“{word.text}” does not match the “{bracket.text}”", bracket.place)
        if last.kind in _ENDS and word.kind in _STARTS:
            if last.kind == word.kind == "NUMBER":
                raise located("An operator is missing between two numbers", word.place)
            self.words.append(Word("GLUE" if self._glued(word) else "TIMES", "*", word.place))
        self.words.append(word)

    def _glued(self, word: Word) -> bool:
        """Whether a factor carries on the argument of "sin 2x" or the exponent of "e^-2x"."""
        before, last = self.words[-2:]
        letter = word.kind in ("INPUT", "CONSTANT") and word.text != "e"
        finished = before.kind == "POWER" or (before.kind == "EXPONENTIAL" and self.spaced)
        if last.kind in ("NUMBER", "CONSTANT") and not finished:
            return letter or word.kind == "OPEN"
        return letter and not self.spaced and last.kind != "CLOSE"

    def _unknown(self, match: re.Match[str]) -> InputError:
        whole = next(m for m in re.finditer(r"[^\W\d][\w.]*", self.text) if m.end() > match.start())
        start, end = self.places[whole.start()], self.places[whole.end()]
        name = whole[0].split(".")[-1]
        if re.fullmatch("[yz][0-9]+", name):
            advice = f"Did you mean {name[0]}^{name[1:]}?"
        elif len(name) > 1 and (close := get_close_matches(name, [*ALIASES, *CONSTANTS], 1)):
            advice = f"Did you mean {close[0]}?"
        else:
            advice = f"The inputs are x and y, or x1 to x{MOST_INPUTS}."
        return located(f"Unknown name “{self.typed[start:end]}”", start, advice)


def _bare(name: str) -> str:
    return re.sub(r"[_{}\s]", "", name)


def function_name(text: str) -> str:
    """A function's own name, without its library, base or power."""
    return ALIASES[re.split(r"[.\\]", re.split(r"[_^\s]", text)[0])[-1]]
