"""Text → tokens. Every character is accounted for: a name is known as a whole, or refused as a whole."""

import re

from explorer.errors import InputError
from explorer.targets.bars import settle_bars
from explorer.targets.names import ALIASES, CONSTANTS, JOINING, LIBRARIES, advice_for
from explorer.targets.spelling import BREAK, COMMANDS, GREEK, LETTERS, WIDE, dialect_of, plain
from explorer.targets.tokens import Token
from explorer.targets.tree import LOGIC, ambiguous, located

MOST_INPUTS = 12

_CLOSING = dict(zip("([{⦃⟨⌊⌈⟦", ")]}⦄⟩⌋⌉⟧", strict=True))
_WORDS = {word: word.upper() for word in (*LOGIC, "else", "for", "in")}
_WORDS |= {"when": "FOR", "otherwise": "ELSE", "elsewhere": "ELSE", "degree": "POSTFIX"}
_VALUES = {name: name for name in (*CONSTANTS, "true", "false", "none", "nan", "infinity")}
_VALUES |= {"π": "pi", "τ": "tau", "inf": "infinity", "oo": "infinity", "∞": "infinity"}
_DEFINED = {"tanh", "sinc", "erf", "erfc", "sign", "sgn", "step", "relu", "sigmoid", "softplus"}
"""A formula that starts with tanh(x) = defines it, whereas one that starts with sin(x) = is an equation."""

_ALSO_LETTERS = ("eq", "ne", "gamma")
"""Functions only before a bracket."""

_NAMES = r"[^\W\d][\w{}\s,]*+"
_HEAD = (
    r"\s*(?:def\s+|\\(?=tanh))?(?P<name>(?:\\(?:hat|tilde)\s*\{?)?[^\W\d][\w{}]*+)\s*"
    rf"(?:[(\[]\s*(?P<inputs>{_NAMES})[)\]]\s*|(?<=\s)(?P<bare>[a-z])\s*)?(?:&?\s*=(?!=)|:\s*return\b)"
)
_FUNCTION = rf"\s*(?:lambda\s+({_NAMES}):|@\(\s*({_NAMES})\)|(?:\w\s*:\s*)?\(?({_NAMES})\)?\s*↦)"
_TOKEN = re.compile(
    r"(?P<gap>\s*)(?:"
    + "|".join(
        f"(?P<{kind}>{pattern})"
        for kind, pattern in {
            "NUMBER": r"(?:[0-9]+(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?",
            "KEYWORD": r"(?:a_)?m(?:in|ax)\s*=|(?:default|negative_slope|alpha|approximate|axis)=",
            "NAME": r"\\?[A-Za-z]+(?:\.[A-Za-z]+)*(?:[A-Za-z0-9_]|\.(?=reduce))*|[^\W\d_]|∞",
            "OPEN": r"[(\[{⦃⟨⌊⌈⟦]",
            "CLOSE": r"[)\]}⦄⟩⌋⌉⟧]",
            "SIGN": "[-+]",
            "TIMES": r"\*|//?",
            "POWER": r"\^",
            "COMMA": "[,;]",
            "COMPARE": "[<>=!]=|[<>=]",
            "POSTFIX": r"°|!!|_\+|_\{\+\}",
            "ROOT": "[√∛∜]",
            "SERIES": "[∑∏]",
            "TO": r"\.\.(?!\.)",
            "OTHER": r"\S",
        }.items()
    )
    + ")"
)
_OTHERS = {"|": "BAR", "%": "PERCENT", "!": "BANG", "~": "TILDE", "&": "AND", "_": "BELOW", ":": "COLON"}
_OTHERS |= {"⏎": "ROW", "∈": "IN", ".": "STOP", "…": "DOTS"}
_PIECE = re.compile("|".join([*sorted([*JOINING, "pi", "tau"], key=len, reverse=True), "."]))
_BRACKET = re.compile(r"\s*(?:[(\[]|\{\s*\()")
_SUBSCRIPT = re.compile(r"_?([0-9]+)|_\{\s*([0-9]+)\s*\}")
_ALONE = re.compile(r"(?<![A-Za-z\\])[A-Za-z](?![A-Za-z]|\.[A-Za-z]|\s*\((?![^()]*[-+]))")


class Lexer:
    def __init__(self, typed: str) -> None:
        self.typed, self.dialect = typed, dialect_of(typed)
        self.text, self.places = plain(typed)
        self.declared: list[str] = []
        """The inputs named on the left, as in f(s, t) = …"""
        self.results: list[str] = []
        """The names on the left, as in y = …"""
        self.tokens = [Token("START", "", 0)]
        self._cases: dict[str, str] = {}
        if self.dialect == "excel":
            kept = [k for k, sign in enumerate(self.text) if sign != "$"]
            self.places = [self.places[k] for k in (*kept, -1)]
            self.text = re.sub(r"^(\s*)=", r"\1 ", self.text.replace("$", ""))
        elif self.dialect == "latex":
            self.text = self.text.replace("~", WIDE)

        at, depth = self._after_head(0), 0
        self._letters = {*"xyze", *self.declared, *map(str.lower, _ALONE.findall(self.text, at))}
        """Those that a longer word may be a product of."""
        while match := _TOKEN.match(self.text, at):
            at = self._add(match)
            kind = self.tokens[-1].kind
            depth += (kind == "OPEN") - (kind == "CLOSE")
            if kind == "COMMA" and not depth:
                at = self._after_head(at)
        self.tokens.append(Token("END", "", len(typed)))
        self._match_brackets()

    def unknown(self, place: int, advice: str = "") -> InputError:
        """Returns the error for an unknown name at a place in the text as typed."""
        names = re.finditer(r"\\?[^\W\d](?:\w|\.(?=[^\W\d]))*", self.typed)
        word = next((name for name in names if name.start() <= place < name.end()), None)
        text, start = (word[0], word.start()) if word else (self.typed[place], place)
        if text.startswith(("\\math", "\\text", "\\operatorname")):
            text = re.split("(?<=})", self.typed[start:])[0]
        name = re.split(r"[.\\]", text)[-1].lower()
        if re.fullmatch("[a-z][2-9]", name):
            advice = f"Did you mean {name[0]}^{name[1:]}? {advice}"
        elif name in ("i", "j"):
            advice = "A formula cannot have complex numbers."
        usual = f"The inputs are x and y, or x1 to x{MOST_INPUTS}." if len(name) < 3 else ""
        return located(f"Unknown name “{text[:40]}”", start, advice or advice_for(name) or usual)

    def _after_head(self, at: int) -> int:
        """Notes the names in a left side such as f(s, t) =, and returns where the formula itself starts."""
        if not any(sign in self.text for sign in "=:@↦"):
            return at
        inputs = None
        if head := re.compile(_HEAD).match(self.text, at):
            name = _bare(head["name"])
            pieces = _PIECE.findall(name)
            product = len(pieces) > 1 and {*pieces} <= {*"xyz", *JOINING}
            equation = name not in _DEFINED and (name in JOINING or head["bare"])
            if product or equation or (name in "xyz" and name == head["inputs"]):
                return at
            self.results.append(name)
            inputs, at = head["inputs"] or head["bare"], head.end()
        if function := re.compile(_FUNCTION).match(self.text, at):
            inputs, at = function[function.lastindex or 0], function.end()
        if inputs:
            self.declared = [_bare(name) for name in inputs.split(",")]
        return at

    def _add(self, match: re.Match[str]) -> int:
        """Adds the matched token, and returns where the next one starts."""
        kind = match.lastgroup or ""
        text, start, gap = match[kind], match.start(kind), match["gap"].replace(BREAK, "")
        place = self.places[start]
        if kind == "NAME":
            return self._add_name(text, start, gap)
        if kind == "OTHER":
            if text not in _OTHERS:
                raise located(f"Unexpected “{self.typed[place]}”", place)
            kind = _OTHERS[text]
        elif kind == "NUMBER" and self.dialect == "latex" and re.fullmatch("[2-9]e[-+][0-9]+", text):
            raise ambiguous(f"“{text}”", place, f"{text[0]}*e {text[2]} {text[3:]}", f"{text[0]}.0{text[1:]}")
        self.tokens.append(Token(kind, text.lower(), place, gap))
        return match.end()

    def _add_name(self, text: str, start: int, gap: str) -> int:
        place, end = self.places[start], start + len(text)
        library, _, name = text.removesuffix(".reduce").lower().rpartition(".")
        if text.startswith("\\"):
            if text[1:] in COMMANDS:
                self.tokens.append(Token(COMMANDS[text[1:]], text, place, gap))
                return end
            name = name[1:]
            if name not in ALIASES and name not in _VALUES:
                raise self.unknown(place)
        name = text if text in "ΓΦ" and text.lower() not in self.declared else name
        called = bool(_BRACKET.match(self.text, end))
        key = "sigmoid" if called and name in ("σ", "sigma") and "σ" not in self.declared else name
        key = key.replace("_", "")
        if library and not (LIBRARIES.fullmatch(library) and (key in ALIASES or name in _VALUES)):
            raise self.unknown(place)
        if name in _WORDS and not library:
            token = Token(_WORDS[name], name, place, gap)
        elif name in _VALUES and name not in self.declared:
            token = Token("CONSTANT", _VALUES[name], place, gap)
        elif key in ALIASES and (called or self._stands_alone(key, end)):
            if called and text[0].isupper() and self.text[end] == "[":
                library = "wolfram"
            if name.endswith("_"):  # It starts a subscript, as in log_{2}.
                end -= 1
            token = Token("FUNCTION", ALIASES[key], place, gap, library)
        elif library:
            raise self.unknown(place)
        else:
            return self._add_factors(start, gap)
        self.tokens.append(token)
        return end

    def _stands_alone(self, name: str, end: int) -> bool:
        """Whether a function's name is that, though no bracket follows. In x/log2 the 2 is the argument."""
        if name[-1].isdigit():
            return self.dialect != "latex" and bool(re.match(r"\s*[\^|⌊⌈{]|\s+[\w√]", self.text[end:]))
        return name not in _ALSO_LETTERS

    def _add_factors(self, start: int, gap: str) -> int:
        """A word that is no name may be a product of names that are known, as in 2pix and xsinx."""
        word = re.compile("[A-Za-z]+|.").match(self.text, start)
        assert word
        name, end, place = word[0].lower(), word.end(), self.places[start]
        pieces = [LETTERS[name]] if name in LETTERS else _PIECE.findall(name)
        if name in _WORDS or (name in ALIASES and name not in _ALSO_LETTERS):  # Digits follow it.
            pieces = [name]
        letters = [piece for piece in pieces if len(piece) == 1]
        called = _BRACKET.match(self.text, end) and len(pieces[-1]) == 1
        if not all(re.fullmatch(f"[a-z{''.join(GREEK)}]", letter) for letter in letters):
            raise located(f"Unexpected “{self.typed[place]}”", place)
        # erfcx(x) is not erfc(x)·x.
        misleading = called and (JOINING & {*pieces} or len({*letters}) < len(letters))
        timed = pieces[1:] == ["t"] and pieces[0] in self._letters - {*"xyzet"}  # As in sin kt.
        if misleading or (len(pieces) > 1 and not timed and not self._letters.issuperset(letters)):
            raise self.unknown(place)
        if pieces[-1] == "e" and JOINING & {*pieces[-2:]} and not self.text.startswith("^", end):
            raise self.unknown(place)
        if name == "ex" and self.dialect == "plain" and "e" not in self.declared:
            raise ambiguous("“ex”", place, "e^x", "e*x")
        for piece in pieces:
            token = Token("LETTER", piece, self.places[start], gap)
            if piece in _WORDS:
                token.kind = _WORDS[piece]
            elif piece in ALIASES:
                token.kind, token.text = "FUNCTION", ALIASES[piece]
            elif piece in CONSTANTS and piece not in self.declared:
                token.kind = "CONSTANT"
            elif (
                piece not in "xyz"
                and self._cases.setdefault(piece, self.text[start]) == self.text[start].swapcase()
            ):
                raise located(
                    f"Case does not matter, so {piece} and {piece.upper()} would be one letter,", place
                )
            self.tokens.append(token)
            start, gap = start + len(piece), ""
        below = _SUBSCRIPT.match(self.text, end)
        numbered = below and token.text + (below[1] or below[2])
        if below and numbered and (token.kind == "LETTER" or self._is_named(token, numbered)):
            token.kind, token.text, token.bare = "LETTER", numbered, below[0].isdigit()
            return below.end()
        if token.kind == "FUNCTION" and below and below[0].isdigit():
            return self._after_digits(token, below)
        return end

    def _is_named(self, token: Token, numbered: str) -> bool:
        return token.text == "e" and (self.dialect == "excel" or numbered in self.declared)

    def _after_digits(self, function: Token, digits: re.Match[str]) -> int:
        """Digits that touch a function are a base in log3(x), and start the argument in sin2x."""
        name, whole = function.text, function.text + digits[0]
        following = self.text[digits.end() :]
        called = _BRACKET.match(following)
        if name == "mod" or following[:1] == ".":
            return digits.start()
        if called and whole in ALIASES:
            function.text = ALIASES[whole]
            return digits.end()
        if name == "log" and called:
            self.tokens += [Token("BELOW", "_", function.place), Token("NUMBER", digits[0], function.place)]
            return digits.end()
        if name == "log" and re.match(r"\s*\w" if whole in ALIASES else r"\s+\w", following):
            raise ambiguous(f"“{whole}”", function.place, f"log_{digits[0]}(x)", f"log({digits[0]}x)")
        if called:
            raise ambiguous(f"“{whole}”", function.place, f"{name}(x)^{digits[0]}", f"{name}({digits[0]}x)")
        return digits.start()

    def _match_brackets(self) -> None:
        tokens = self.tokens
        opened, starts, bars = [0], [0], [list[int]()]
        for k, token in enumerate(tokens):
            inside = tokens[opened[-1]]
            if token.text == "&":
                token.kind, token.text = ("CELL", "&") if inside.text == "⟦" else ("AND", "and")
            elif token.kind in ("COMMA", "STOP"):
                after = tokens[k + 1]
                if (
                    after.kind in ("END", "ROW")
                    or after.text == "⟧"
                    or (after.text, inside.text) == ("&", "⟦")
                ):
                    token.kind = "SKIP"  # The punctuation of a sentence or a statement.
                elif token.kind == "STOP":
                    raise located("Unexpected “.”", token.place)
            if token.kind == "BAR":
                bars[-1].append(k)
            elif token.kind == "OPEN":
                opened.append(k), starts.append(k), bars.append([])  # type: ignore[func-returns-value]
            elif token.kind in ("COMMA", "CELL", "ROW", "CLOSE", "END"):
                if token.kind == "END" and opened[-1]:
                    raise located(f"Nothing closes the “{inside.typed}”", inside.place)
                if bars[-1]:
                    settle_bars(tokens, bars[-1], starts[-1], k)
                starts[-1], bars[-1] = k, []
                inside.several |= token.kind == "COMMA"
                if token.kind == "CLOSE":
                    self._close(opened.pop(), k)
                    del starts[-1], bars[-1]

    def _close(self, start: int, end: int) -> None:
        bracket, token = self.tokens[start], self.tokens[end]
        if not start:
            raise located(f"Nothing opens the “{token.typed}”", token.place)
        interval = self.tokens[start - 1].kind == "IN" and bracket.text in "([" and token.text in ")]"
        if _CLOSING[bracket.text] != token.text and not interval:
            raise located(f"“{token.typed}” does not match the “{bracket.typed}”", bracket.place)
        bracket.close = end


def _bare(name: str) -> str:
    name = re.sub(r"[_{}\s]", "", name).lower()
    return LETTERS.get(name, name)
