"""Turns columns of cells into numbers or labels."""

import re
import unicodedata
from contextlib import suppress
from itertools import compress

import numpy as np

from explorer.errors import InputError
from explorer.targets.dates import parse_stamp
from explorer.targets.tables.cells import (
    FALSE,
    GROUPING,
    NO_LABEL,
    NO_NUMBER,
    OTHER,
    SAMPLE,
    TRUE,
    is_amount,
    is_number,
    quoted,
    spells,
)
from explorer.targets.tables.decimals import plain_numbers
from explorer.targets.tables.grid import Grid
from explorer.targets.tables.layout import TextLayout
from explorer.targets.tables.table import Column, Table
from explorer.targets.tables.times import find_times

PADDING = " \t\r\n\0\u00a0\u200b\ufeff"
SHAPE = bytes.maketrans(b"23456789", b"11111111")
CURRENCIES = "$£¥€₹"
AMOUNT_UNIT = re.compile(rf"[{CURRENCIES}]|%$|°[CF]?$|(?<=\d\s)[^\W\d]{{1,4}}(/[^\W\d]{{1,3}})?$")
"""Letters need a space before them, since 3D and 4G are labels."""


def convert(grid: Grid, layout: TextLayout) -> Table:
    notes, doubts, columns, written = layout.notes + grid.notes, {}, {}, {}
    cells = _named(layout.names, grid.columns, notes)
    texts = {name: column for name, column in cells.items() if column.dtype == object}
    numeric = {name: _given(column) for name, column in texts.items() if _looks_numeric(column)}
    amounts = {name: found for name, (given, _) in numeric.items() if (found := _without_unit(given))}
    marks = {name: _decimal_mark(given) for name, (given, _) in numeric.items() if name not in amounts}
    shown = set(marks.values()) & set(OTHER) | ({layout.mark} if layout.proven else set())

    for name in cells:
        if name not in texts:
            columns[name] = cells[name]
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
                    first = f"{quoted(given[0])} is {values[0]:.15g}"
                    notes.append(f"Column {quoted(name)} is counted in {unit}, so {first}.")
                columns[name] = np.full(len(where), np.nan)
                columns[name][where] = values
                continue
            doubt = (
                f"Line {lines[bad[0]]:,}: {quoted(given[bad[0]])} in column {quoted(name)} "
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


def _named(names: list[str], columns: list[Column], notes: list[str]) -> dict[str, Column]:
    """Every column gets a name of its own; those with neither name nor content are dropped."""
    named: dict[str, Column] = {}
    for place, (name, column) in enumerate(zip(map(_tidy, names), columns, strict=True), 1):
        if not name and column.dtype == object and not _given(column)[0]:
            continue
        unique = name or f"column {place}"
        while unique in named:
            unique += f" ({place})"
        if name and unique != name:
            notes.append(f"Column {place} repeats the name {quoted(name)}, and is called {quoted(unique)}.")
        named[unique] = column
    return named


def _given(column: Column) -> tuple[list[str], Column]:
    """The cells that are not missing, and which they are."""
    cells, missing = [cell.strip(PADDING) for cell in column.tolist()], set(NO_NUMBER)
    if missing.isdisjoint(cells):
        return cells, np.ones(len(cells), bool)
    present = [cell not in missing for cell in cells]
    return list(compress(cells, present)), np.array(present)


def _places(count: int) -> Column:
    return np.linspace(0, count - 1, min(SAMPLE, count), dtype=int)


def _sample(cells: list[str]) -> list[str]:
    return [cells[place] for place in _places(len(cells))]


def _looks_numeric(column: Column) -> bool:
    sample = _given(column[_places(len(column))])[0] or _sample(_given(column)[0])
    numbers = (is_number(cell) or (is_amount(cell) and not parse_stamp(cell)) for cell in sample)
    return 2 * sum(map(bool, numbers)) >= len(sample)


def _without_unit(cells: list[str]) -> tuple[list[str], str] | None:
    """The numbers and their unit, if every cell has the same one, as in $5, 12 kg or 3%."""
    found = AMOUNT_UNIT.search(cells[0]) if cells else None
    if not found:
        return None
    unit, sign, bare = found[0], re.escape(found[0]), {}
    has_unit = re.compile(rf"^[-+−(]?{sign}|{sign}\)?$").search
    for cell in dict.fromkeys(cells):
        before, _, after = cell.partition(unit)
        digits = before.rstrip() + after.lstrip()
        if unit in CURRENCIES and digits[:1] + digits[-1:] == "()":  # Accountants put a loss in brackets.
            digits = "-" + digits[1:-1]
        if not (has_unit(cell) and is_number(digits)):
            return None
        bare[cell] = digits
    return [bare[cell] for cell in cells], unit


def _amount_mark(cells: list[str], unit: str) -> str:
    """Like `_decimal_mark`. But $1,200 is whole, and so is 1,200 € in a column that has 950 € too."""
    mark = _decimal_mark(cells)
    if mark != "?" or unit not in CURRENCIES:
        return mark
    commas = any("," in cell for cell in cells)
    if (commas and unit != "€") or not all("." in cell or "," in cell for cell in cells):
        return "." if commas else ","
    return "?"


def _decimal_mark(cells: list[str]) -> str:
    """The mark that the column proves; "?" if its only marks are as in 1.234; "" if it has none."""
    for candidates in (_sample(cells), cells):
        marked = [cell for cell in candidates if "." in cell or "," in cell]
        point, comma = (_spelled(marked, mark) for mark in ".,")
        if (point != comma).any():
            return "." if point.sum() >= comma.sum() else ","
    return "?" if point.any() else ""


def _spelled(cells: list[str], mark: str) -> Column:
    """Which cells are numbers with this decimal mark. Only their shapes are matched, as those are few."""
    shapes = "\n".join([cell.replace("\n", "?") for cell in cells]).encode().translate(SHAPE).split(b"\n")
    fits = {shape: bool(spells[mark](shape.decode())) for shape in set(shapes)}
    return np.fromiter(map(fits.get, shapes), bool, len(cells))


def _settle(cells: list[str], lines: Column, shown: set[str], usual: str, name: str, notes: list[str]) -> str:
    """Decide between 1.234 and 1234 by the other columns, or else by the custom of such files."""
    place = next((i for i, cell in enumerate(cells) if re.match("[^.,]+[.,][0-9]{3}", cell)), -1)
    cell = cells[place]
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


def _numbers(cells: list[str], mark: str) -> tuple[Column, Column]:
    """The values, and the places of the cells that are no numbers."""
    mark, lines = mark or ".", "\n".join(cells)
    with suppress(ValueError):
        return plain_numbers(lines.encode(), len(cells), mark), np.empty(0, int)
    bad = np.flatnonzero(~_spelled(cells, mark))
    if len(bad):
        return np.empty(0), bad
    for old, new in (dict.fromkeys(OTHER[mark] + GROUPING, "") | {"−": "-", "d": "e", "D": "e"}).items():
        lines = lines.replace(old, new)
    return plain_numbers(lines.encode(), len(cells), mark), bad


def _labels(column: Column, lines: Column, name: str, notes: list[str]) -> Column:
    cells, missing = column.tolist(), set(NO_LABEL)
    words = dict.fromkeys(cells)
    labels = [word.strip(PADDING) for word in words]
    labels = ["" if label in missing else label if label.isascii() else _tidy(label) for label in labels]
    seen: dict[str, str] = {}
    for word, label in zip(words, labels, strict=True) if len(labels) <= SAMPLE else ():
        key = re.sub(r"\.$", "", unicodedata.normalize("NFKC", label).casefold())
        if key not in ("", *FALSE, *TRUE) and (twin := seen.setdefault(key, label)) != label:
            line = lines[cells.index(word)]
            notes.append(
                f"Line {line:,}: {quoted(label)} in column {quoted(name)} counts apart from {quoted(twin)}."
            )
            break
    if labels == list(words):
        return column
    return np.fromiter(map(dict(zip(words, labels, strict=True)).get, cells), object, len(cells))
