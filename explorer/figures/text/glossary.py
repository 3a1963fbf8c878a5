"""The glossary's terms, read from its page in the manual, and where a text uses them."""

import re
from functools import cache
from typing import NamedTuple

from explorer.resources import MANUAL

PAGE = MANUAL / "glossary.md"
"""Each heading lists a term's names, parted by commas. The paragraph below it is the meaning."""


class GlossaryEntry(NamedTuple):
    heading: str
    meaning: str


def find_terms(text: str) -> dict[GlossaryEntry, tuple[int, int]]:
    """The start and the end of each term's first use, singular or plural. The longest name wins."""
    entries, pattern = _index()
    found: dict[GlossaryEntry, tuple[int, int]] = {}
    for use in pattern.finditer(text):
        if entry := entries.get(use[1].lower()):
            found.setdefault(entry, use.span())
    return found


@cache
def _index() -> tuple[dict[str, GlossaryEntry], re.Pattern[str]]:
    entries: dict[str, GlossaryEntry] = {}
    for section in PAGE.read_text("utf-8").split("\n## ")[1:]:
        heading, _, meaning = section.partition("\n")
        entries |= dict.fromkeys(
            heading.lower().split(", "), GlossaryEntry(heading, " ".join(meaning.split()))
        )
    names = "|".join(map(re.escape, sorted(entries, key=len, reverse=True)))
    other_sense = "unit (?:square|cube|interval|ball|circle|disc)"
    return entries, re.compile(rf"\b(?!{other_sense})({names})(?:e?s)?\b", re.IGNORECASE)
