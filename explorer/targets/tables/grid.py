"""Cuts a text's rows into cells, with Arrow's parser."""

import csv
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from explorer.errors import InputError
from explorer.targets.tables.cells import is_number, quoted
from explorer.targets.tables.layout import COMMENT, Layout, split
from explorer.targets.tables.table import Column, check_shape

Cells = Any
"""An Arrow array of text."""

LONGEST_FOOTER = 20
SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


@dataclass
class Grid:
    columns: list[Cells]
    lines: Column
    """Each row's line number."""
    notes: list[str]


def cut(body: str, layout: Layout) -> Grid:
    """`body` is the text from the first row on. Comments are blanked, so that rows keep their lines."""
    notes, width, count = [], len(layout.names), body.count("\n") + (not body.endswith("\n"))
    check_shape(count, width)
    if any(sign in body for sign in "#`%/"):
        body, comments = re.subn(f"\n{COMMENT}.*", "\n", "\n" + body)
        body = body[1:]
        if comments:
            notes.append(f"Skipped {comments:,} comment line{'s' * (comments > 1)} among the rows.")
    if layout.separator != " " and " " in body:
        body = re.sub(r"\n[ \t]+(?=\n|\Z)", "\n", body)
        if ' "' in body:  # Arrow sees a quote only at the very start of a cell
            body = re.sub(f'{re.escape(layout.separator)} +"', layout.separator + '"', body)
    columns, misfits = _parse(body + "\n" * (not body.endswith("\n")), layout)

    records = len(columns[0]) + len(misfits)
    lines = np.arange(records) + layout.first
    if '"' in body and (records < count or (len(columns[0]) and "\n" in columns[-1][-1].as_py())):
        lines = _record_lines(body, layout)[:records]
        notes.append("Some quoted cells span several lines.")
    stray = {int(lines[row.number - 1]): row.text for row in misfits}
    lines = np.delete(lines, [row.number - 1 for row in misfits])

    columns = [pc.utf8_trim(column, " \t\n\0\u00a0\u200b\ufeff") for column in columns]
    filled = sum(pc.binary_length(column).to_numpy() > 0 for column in columns)
    rows = np.flatnonzero(filled)
    for _ in range(min(LONGEST_FOOTER, len(rows) - 1)):
        last = [column[rows[-1]].as_py() for column in columns]
        label = next(filter(None, last))
        summary = (
            SUMMARY.fullmatch(label) and pc.sum(pc.equal(columns[last.index(label)], label)).as_py() == 1
        )
        if not (summary or (width > 1 and not any(last[1:]) and " " in label and not is_number(label))):
            break
        notes.append(f"Skipped line {lines[rows[-1]]:,}, below the data: {quoted(label)}.")
        rows = rows[:-1]
    for line, text in stray.items():
        cells = split(text, layout.separator)
        if not any(cells):
            continue
        if (
            not len(rows)
            or line < lines[rows[-1]]
            or is_number(cells[0])
            or (layout.separator != " " and any(map(is_number, cells)))
        ):
            raise _misfit(line, text, layout)
        notes.append(f"Skipped line {line:,}, below the data: {quoted(text)}.")
    if len(rows) < len(lines):
        columns = [column.take(rows) for column in columns]
    return Grid(columns, lines[rows], notes)


def _parse(body: str, layout: Layout) -> tuple[list[Cells], list[Any]]:
    """The columns, and the rows of another width."""
    misfits: list[Any] = []

    def set_aside(row: Any) -> str:
        misfits.append(row)
        return "skip" if len(misfits) <= 50 * LONGEST_FOOTER else "error"

    data = body.encode(errors="replace")
    names = [str(i) for i in range(len(layout.names))]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(_squeezed(data) if layout.separator == " " else data),
            # Only a single thread numbers the rows.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 22),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                newlines_in_values='"' in body,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        )
    except pa.ArrowInvalid as error:
        lines = _record_lines(body, layout)
        if misfits:
            raise _misfit(lines[misfits[0].number - 1], misfits[0].text, layout) from error
        raise InputError(f"The rows from line {layout.first} on cannot be read: {error}") from error
    return table.columns, misfits


def _squeezed(data: bytes) -> pa.Buffer:
    """One space between cells, and none at a line's ends."""
    codes = np.frombuffer(data.replace(b"\t", b" "), np.uint8)
    codes = codes[(codes != 32) | np.append(False, codes[:-1] > 32)]
    return pa.py_buffer(codes[(codes != 32) | np.append(codes[1:] != 10, False)])


def _record_lines(body: str, layout: Layout) -> Column:
    """Where each row starts, if quoted cells hold line ends. Arrow lets an open quote swallow the rest."""
    reader = csv.reader(body.split("\n"), delimiter=layout.separator, strict=True)
    starts = [layout.first]
    try:
        for _ in reader:
            starts.append(layout.first + reader.line_num)
    except csv.Error as error:
        raise InputError(
            f"Line {starts[-1]:,} has a quotation mark that is not closed at its cell's end."
        ) from error
    return np.array(starts)


def _misfit(line: int, text: str, layout: Layout) -> InputError:
    count = len(split(text[:100_000].replace("\n", " "), layout.separator))
    return InputError(
        f"Line {line:,} has {count} cell{'s' * (count != 1)}, but the table has {len(layout.names)} columns: "
        f"{quoted(text)}. Write NA in an empty cell, and quote a cell that holds the separator."
    )
