"""How numbers and gaps are spelled."""

import re

import numpy as np

from explorer.targets.tables.table import Column

SAMPLE = 200
"""How many of a column's cells tell what it holds."""

NO_LABEL = ("", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "<NA>", "#N/A", "?")
NO_NUMBER = (
    *NO_LABEL,
    *("na", "n.a.", "NAN", "Null", "None", "none", "missing", "\\N", ".", "-", "--", "–", "—"),
    *("#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"),
)
"""More than `NO_LABEL`, as "-" and "none" may well be classes."""

FALSE = ("false", "no", "f", "n", "off", "falsch", "nein", "faux", "non", "falso")
TRUE = ("true", "yes", "t", "y", "on", "wahr", "ja", "vrai", "oui", "verdadero")

GROUPING = " \u00a0\u202f\u2009'’"
"""Thousands separators that cannot be decimal marks."""
OTHER = {".": ",", ",": "."}


def _number(mark: str) -> str:
    whole = f"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{OTHER[mark]}{GROUPING}][0-9]{{3}})+)"
    digits = f"(?:{whole}(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eEdD][-+−]?[0-9]+)?"
    return f"^[-+−]?(?:{digits}|[iI]nf(?:inity)?|INF)$"


NUMBER = {mark: _number(mark) for mark in ".,"}
"""By decimal mark. 1.234 and 1,234 match both."""

spells = {mark: re.compile(pattern).match for mark, pattern in NUMBER.items()}
is_number = re.compile("|".join(NUMBER.values())).match
is_amount = re.compile(r"[-+−(<>~$€£¥₹ ]*\d[\d.,\s]*(?:[-)%$€£*]|[^\W\d][^\s\d]{0,5}|°\w?)?$").match
"""A number with something attached, such as 12 kg, $5 or (3.1)."""


def sample(column: Column, most: int = SAMPLE) -> Column:
    """Cells from the first to the last, evenly spread."""
    return column[np.linspace(0, len(column) - 1, min(most, len(column))).round().astype(int)]


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f"“{text[:40]}…”" if len(text) > 40 else f"“{text}”"


def csv_cell(text: str) -> str:
    """The text on one line, quoted as in a CSV file."""
    return '"' + " ".join(text.replace('"', '""').split()) + '"'
