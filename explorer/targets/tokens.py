"""A token of a formula."""

from msgspec import Struct

from explorer.targets.tree import COMPARISONS

_TYPED = str.maketrans({"⦃": r"\{", "⦄": r"\}", "⟨": "|", "⟩": "|", "⟦": r"\begin", "⟧": r"\end", "⏎": r"\\"})


class Token(Struct):
    kind: str
    text: str
    place: int
    """Where it starts in the text as typed."""
    gap: str = ""
    """The space before it."""
    library: str = ""
    """A function's, such as np, or "wolfram" for one with a capital and square brackets."""
    bare: bool = False
    """Of a letter whose subscript is written on the line, as in x2."""
    close: int = 0
    """Of an opening bracket: which token closes it."""
    several: bool = False
    """Of an opening bracket: whether it has commas of its own."""

    @property
    def tests(self) -> bool:
        """Whether it makes a condition."""
        return self.kind == "COMPARE" or (self.kind == "FUNCTION" and self.text in COMPARISONS)

    @property
    def typed(self) -> str:
        return self.text.translate(_TYPED)
