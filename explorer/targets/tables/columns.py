"""Turns columns of cells into numbers or labels."""

import re
import unicodedata
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from explorer.errors import InputError
from explorer.targets.dates import parse_stamp
from explorer.targets.tables.cells import (
    FALSE,
    GROUPING,
    NO_LABEL,
    NO_NUMBER,
    NUMBER,
    OTHER,
    SAMPLE,
    TRUE,
    is_amount,
    is_number,
    quoted,
)
from explorer.targets.tables.grid import CellArray, Grid
from explorer.targets.tables.layout import TextLayout
from explorer.targets.tables.table import Column, Table
from explorer.targets.tables.times import find_times

PADDING = " \t\r\n\0\u00a0\u200b\ufeff"
CURRENCIES = "$£¥€₹"
AMOUNT_UNIT = re.compile(rf"[{CURRENCIES}]|%$|°[CF]?$|(?<=\d\s)[^\W\d]{{1,4}}(/[^\W\d]{{1,3}})?$")
"""Letters need a space before them, since 3D and 4G are labels."""


def convert(grid: Grid, layout: TextLayout) -> Table:
    notes, doubts, columns, written = layout.notes + grid.notes, {}, {}, {}
    cells = _named(layout.names, grid.columns, notes)
    texts = {name: column for name, column in cells.items() if column.type == pa.string()}
    numeric = {name: _given(column) for name, column in texts.items() if _looks_numeric(column)}
    amounts = {name: found for name, (given, _) in numeric.items() if (found := _without_unit(given))}
    marks = {name: _decimal_mark(given) for name, (given, _) in numeric.items() if name not in amounts}
    shown = set(marks.values()) & set(OTHER) | ({layout.mark} if layout.proven else set())

    for name in cells:
        if name not in texts:
            columns[name] = np.require(cells[name].to_numpy(), requirements="W")
            continue
        if name in numeric:
            given, where = numeric[name]
            digits, unit = amounts.get(name, (given, ""))
            lines, mark = grid.lines[where], _amount_mark(digits, unit) if unit else marks[name]
            try:
                mark = _settle(digits, lines, shown, layout.mark, name, notes) if mark == "?" else mark
            except InputError as error:
                if not unit:
                    raise
                # Doubtful amounts need not stop the other columns.
                doubts[name], columns[name] = str(error), _labels(cells[name], grid.lines, name, notes)
                notes.append(f"{error} The column is read as text.")
                continue
            values, bad = _numbers(digits, mark)
            if not len(bad):
                if unit:
                    written[name] = _labels(cells[name], grid.lines, name, [])
                    first = f"{quoted(given[0].as_py())} is {values[0]:.15g}"
                    notes.append(f"Column {quoted(name)} is counted in {unit}, so {first}.")
                columns[name] = np.full(len(where), np.nan)
                columns[name][where] = values
                continue
            doubt = (
                f"Line {lines[bad[0]]:,}: {quoted(given[bad[0]].as_py())} in column {quoted(name)} "
                f"is not a plain number{' with a decimal comma' if mark == ',' else ''}."
            )
            # A few such cells are slips. Many make a column of codes, which need not stop the others.
            if len(bad) <= max(1, len(lines) // 10) < len(lines):
                raise InputError(f"{doubt} Correct it, or write NA.")
            doubts[name] = doubt
            notes.append(f"{doubt} The column is read as text.")
        columns[name] = _labels(cells[name], grid.lines, name, notes)
    times = find_times(columns, grid.lines, notes)
    return Table(columns, tuple(notes), doubts, times, written)


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _named(names: list[str], columns: list[CellArray], notes: list[str]) -> dict[str, CellArray]:
    """Every column gets a name of its own; those with neither name nor content are dropped."""
    named: dict[str, CellArray] = {}
    for place, (name, column) in enumerate(zip(map(_tidy, names), columns, strict=True), 1):
        if not name and column.type == pa.string() and not len(_given(column)[0]):
            continue
        unique = name or f"column {place}"
        while unique in named:
            unique += f" ({place})"
        if name and unique != name:
            notes.append(f"Column {place} repeats the name {quoted(name)}, and is called {quoted(unique)}.")
        named[unique] = column
    return named


def _given(cells: CellArray) -> tuple[CellArray, Column]:
    """The cells that are not missing, and which they are."""
    cells = pc.utf8_trim(cells, PADDING)
    present = pc.invert(pc.is_in(cells, pa.array(NO_NUMBER)))
    return cells.filter(present), present.to_numpy(zero_copy_only=False)


def _sample(cells: CellArray) -> CellArray:
    places = np.linspace(0, len(cells) - 1, min(SAMPLE, len(cells)), dtype=int)
    return pa.array([cells[place].as_py() for place in places], pa.string())


def _looks_numeric(cells: CellArray) -> bool:
    sample = (_given(_sample(cells))[0] or _sample(_given(cells)[0])).to_pylist()
    numbers = (is_number(cell) or (is_amount(cell) and not parse_stamp(cell)) for cell in sample)
    return 2 * sum(map(bool, numbers)) >= len(sample)


def _without_unit(cells: CellArray) -> tuple[CellArray, str] | None:
    """The numbers and their unit, if every cell has the same one, as in $5, 12 kg or 3%."""
    unit = len(cells) and AMOUNT_UNIT.search(cells[0].as_py())
    if not unit:
        return None
    sign, space = re.escape(unit[0]), r"[\s\p{Zs}]*"
    if not _all_match(cells, rf"^[-+−(]?{sign}|{sign}\)?$"):
        return None
    cells = pc.replace_substring_regex(cells, f"{space}{sign}{space}", "", max_replacements=1)
    if unit[0] in CURRENCIES:  # Accountants put a loss in brackets.
        cells = pc.replace_substring_regex(cells, r"^\((.*)\)$", r"-\1")
    return (cells, unit[0]) if _all_match(cells, "|".join(NUMBER.values())) else None


def _all_match(cells: CellArray, pattern: str) -> bool:
    return bool(pc.all(pc.match_substring_regex(cells, pattern)).as_py())


def _amount_mark(cells: CellArray, unit: str) -> str:
    """Like `_decimal_mark`. But $1,200 is whole, and so is 1,200 € in a column that has 950 € too."""
    mark = _decimal_mark(cells)
    if mark != "?" or unit not in CURRENCIES:
        return mark
    commas = pc.any(pc.match_substring(cells, ",")).as_py()
    if (commas and unit != "€") or not _all_match(cells, "[.,]"):
        return "." if commas else ","
    return "?"


def _decimal_mark(cells: CellArray) -> str:
    """The mark that the column proves; "?" if its only marks are as in 1.234; "" if it has none."""
    for candidates in (_sample(cells), cells):
        marked = candidates.filter(pc.match_substring_regex(candidates, "[.,]"))
        point, comma = (
            pc.match_substring_regex(marked, NUMBER[mark]).to_numpy(zero_copy_only=False) for mark in ".,"
        )
        if (point != comma).any():
            return "." if point.sum() >= comma.sum() else ","
    return "?" if point.any() else ""


def _settle(cells: CellArray, lines: Column, shown: set[str], usual: str, name: str, notes: list[str]) -> str:
    """Decide between 1.234 and 1234 by the other columns, or else by the custom of such files."""
    place = pc.index(pc.match_substring_regex(cells, "^[^.,]+[.,][0-9]{3}"), True).as_py()
    cell = cells[place].as_py()
    used = "," if "," in cell else "."
    start = f"Line {lines[place]:,}: {quoted(cell)} in column {quoted(name)}"
    if shown == {OTHER[used]}:
        notes.append(
            f"{start} is read as {cell.replace(used, '')}, going by the other columns' decimal mark."
        )
        return OTHER[used]
    if shown == {used} or (not shown and used == usual):
        return used
    raise InputError(
        f"{start} may mean {cell.replace(used, '')} or have three decimals. "
        "Save the table without thousands separators, or with another number of decimals."
    )


def _numbers(cells: CellArray, mark: str) -> tuple[Column, Column]:
    """The values, and the places of the cells that are no numbers."""
    if mark != "," or not pc.any(pc.match_substring(cells, ".")).as_py():
        with suppress(pa.ArrowInvalid):
            plain = pc.replace_substring(cells, ",", ".") if mark == "," else cells
            return plain.cast(pa.float64()).to_numpy(), np.empty(0, int)
    mark = mark or "."
    bad = np.flatnonzero(~pc.match_substring_regex(cells, NUMBER[mark]).to_numpy())
    if len(bad):
        return np.empty(0), bad
    for old, new in ((f"[{OTHER[mark]}{GROUPING}]", ""), (",", "."), ("−", "-"), ("[dD]", "e")):
        cells = pc.replace_substring_regex(cells, old, new)
    return cells.cast(pa.float64()).to_numpy(), bad


def _labels(cells: CellArray, lines: Column, name: str, notes: list[str]) -> Column:
    coded = pc.dictionary_encode(cells).combine_chunks()
    codes = coded.indices.to_numpy()
    words = pc.utf8_trim(coded.dictionary, PADDING)
    words = pc.if_else(pc.is_in(words, pa.array(NO_LABEL)), "", words)
    labels = words.to_numpy(zero_copy_only=False)
    accented = np.flatnonzero(~pc.string_is_ascii(words).to_numpy(zero_copy_only=False))
    labels[accented] = [_tidy(label) for label in labels[accented]]
    seen: dict[str, str] = {}
    for code, label in enumerate(labels if len(labels) <= SAMPLE else ()):
        key = re.sub(r"\.$", "", unicodedata.normalize("NFKC", label).casefold())
        if key not in ("", *FALSE, *TRUE) and (twin := seen.setdefault(key, label)) != label:
            line = lines[np.argmax(codes == code)]
            notes.append(
                f"Line {line:,}: {quoted(label)} in column {quoted(name)} counts apart from {quoted(twin)}."
            )
            break
    return labels.take(codes)
