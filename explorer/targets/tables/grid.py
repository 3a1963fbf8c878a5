"""Cuts a text's rows into cells, with Arrow's parser."""

import csv
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from explorer.errors import InputError
from explorer.targets.tables.cells import NO_NUMBER, is_number, quoted
from explorer.targets.tables.layout import COMMENT, TextLayout, split
from explorer.targets.tables.table import Column, check_shape
from explorer.words import counted

CellArray = Any
"""An Arrow array of text, or of floats where the parser could convert them all."""

RETURN, NEWLINE, SPACE = b"\r\n "
BLOCK = 1 << 16
LONGEST_FOOTER = 20
MOST_MISFITS = 1_000
SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)


@dataclass
class Grid:
    columns: list[CellArray]
    lines: Column
    """Each row's line number."""
    notes: list[str]


@dataclass
class Body:
    """The rows' text, ready for the parser. Every line keeps its number, and has an end."""

    data: pa.Buffer
    """UTF-8, in Arrow's own memory: its threads would abort if they freed Python's while that exits."""
    blocks: Column
    """The byte and the line at which each block starts, and the last one ends."""
    comments: int
    quotes: bool

    @property
    def count(self) -> int:
        return int(self.blocks[-1, 1])

    def lines(self, places: Column) -> list[bytes]:
        """`places` count from 0, and ascend."""
        found = []
        owners = np.searchsorted(self.blocks[:, 1], places, "right") - 1
        for owner in np.unique(owners):
            (start, first), (end, _) = self.blocks[owner : owner + 2]
            lines = bytes(self.data[start:end]).split(b"\n")
            found += [lines[place] for place in places[owners == owner] - first]
        return found


def cut(text: str, start: int, layout: TextLayout) -> Grid:
    """Cuts the rows, which begin at `start`, into columns of cells."""
    body, notes = _prepare(text, start, layout.separator), []
    data, count = body.data, body.count
    check_shape(count, len(layout.names))
    if body.comments:
        notes.append(f"Skipped {counted(body.comments, 'comment line')} among the rows.")
    columns, misfits = _parse(data, layout, body.quotes)

    records = len(columns[0]) + len(misfits)
    lines = np.arange(layout.first, layout.first + records, dtype=np.int32)
    if body.quotes and (records < count or text.count('"', text.rfind("\n", 0, -1) + 1) % 2):
        lines = _record_lines(data, layout)[:records]
        if records < count:
            notes.append("Some quoted cells span several lines.")
    strays = {int(lines[row.number - 1]): row.text for row in misfits}
    if misfits:
        lines = np.delete(lines, [row.number - 1 for row in misfits])

    # A row of NA is kept, to be counted as left out. Only its line tells it from an empty row.
    rows = np.arange(len(lines), dtype=np.int32)
    if len(gaps := _gaps(columns)):
        nothing = b' \t\r\n"' + layout.separator.encode()
        empty = [not line.strip(nothing) for line in body.lines(lines[gaps] - layout.first)]
        rows = np.delete(rows, gaps[empty]) if any(empty) else rows
    rows = _above_footer(columns, lines, rows, notes)
    if not len(rows):
        raise InputError(f"No rows were found from line {layout.first} on.")
    for line, stray in strays.items():
        if any(cells := split(stray, layout.separator)):
            telling = cells[:1] if layout.separator == " " else cells
            if line < lines[rows[-1]] or any(map(is_number, telling)):
                raise _misfit(line, stray, layout)
            notes.append(f"Skipped line {line:,}, below the data: {quoted(stray)}.")
    if len(rows) < len(lines):
        columns, lines = [column.take(rows) for column in columns], lines[rows]
    return Grid(columns, lines, notes)


def _prepare(text: str, start: int, separator: str) -> Body:
    """Readies the text for the parser, block by block: copies of the whole would cost more than parsing.

    Comments are blanked. Quick searches spare most blocks the slow ones.
    """
    data = pa.allocate_buffer((len(text) + 1) * (1 if text.isascii() else 4))
    writer, blocks, comments, quotes = pa.FixedSizeBufferWriter(data), [(0, 0)], 0, False
    while start < len(text):
        end = text.find("\n", start + BLOCK) + 1 or len(text)
        block, start = text[start:end].encode(), end
        block += b"\n" * (block[-1] != NEWLINE)
        if RETURN in block and (separator == " " or _lone_returns(block)):  # Arrow takes CRLF as it is
            block = block.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        if any(sign in block for sign in b"#`%"):
            block, found = re.subn(f"(?m)^{COMMENT}.*".encode(), b"", block)
            comments += found
        quotes |= b'"' in block
        if quotes and SPACE in block:  # Arrow sees a quote only at the very start of a cell
            block = re.sub(f'{re.escape(separator)} +"'.encode(), f'{separator}"'.encode(), block)
        codes = _squeezed(block) if separator == " " else np.frombuffer(block, np.uint8)
        writer.write(codes)
        blocks.append((writer.tell(), blocks[-1][1] + int(np.count_nonzero(codes == NEWLINE))))
    return Body(data[: writer.tell()], np.array(blocks), comments, quotes)


def _lone_returns(lines: bytes) -> bool:
    codes = np.frombuffer(lines, np.uint8)
    return bool(((codes[:-1] == RETURN) & (codes[1:] != NEWLINE)).any())


def _squeezed(lines: bytes) -> Column:
    """One space between cells, and none at a line's ends."""
    codes = np.frombuffer(lines.replace(b"\t", b" "), np.uint8)
    keep = codes != SPACE
    keep[1:] |= codes[:-1] > SPACE
    codes = codes if keep.all() else codes[keep]
    trailing = (codes[:-1] == SPACE) & (codes[1:] == NEWLINE)
    return codes[np.append(~trailing, True)] if trailing.any() else codes


def _parse(data: pa.Buffer, layout: TextLayout, quotes: bool) -> tuple[list[CellArray], list[Any]]:
    """The columns, and the rows of another width."""
    names = [str(i) for i in range(len(layout.names))]
    misfits: list[Any] = []

    def set_aside(row: Any) -> str:
        misfits.append(row)
        return "skip" if len(misfits) <= MOST_MISFITS else "error"

    def parsed(quick: bool) -> list[CellArray]:
        types = {n: pa.float64() if quick and i in layout.plain else pa.string() for i, n in enumerate(names)}
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            # Only a single thread numbers the rows.
            pyarrow.csv.ReadOptions(column_names=names, use_threads=quick),
            pyarrow.csv.ParseOptions(
                delimiter=layout.separator,
                newlines_in_values=quotes,
                ignore_empty_lines=False,
                invalid_row_handler=None if quick else set_aside,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=types, null_values=NO_NUMBER, decimal_point=layout.mark, check_utf8=False
            ),
        ).columns

    # Most tables go on as they start. The others are read as text, to find the cell or the line at fault.
    with suppress(pa.ArrowInvalid):
        return parsed(quick=True), []
    try:
        return parsed(quick=False), misfits
    except pa.ArrowInvalid as error:
        lines = _record_lines(data, layout)
        if misfits:
            raise _misfit(lines[misfits[0].number - 1], misfits[0].text, layout) from error
        raise InputError(f"The rows from line {layout.first} on cannot be read: {error}") from error


def _gaps(columns: list[CellArray]) -> Column:
    """The rows that may be empty."""
    if numbers := [column for column in columns if column.type == pa.float64()]:
        if not all(column.null_count for column in numbers):
            return np.empty(0, int)
        empty = [column.is_null() for column in numbers]
    else:
        empty = [pc.equal(pc.ascii_trim_whitespace(column), "") for column in columns]
    return np.flatnonzero(np.all([column.to_numpy() for column in empty], axis=0))


def _above_footer(columns: list[CellArray], lines: Column, rows: Column, notes: list[str]) -> Column:
    """Returns the rows without the closing ones of totals or of prose."""
    for _ in range(min(LONGEST_FOOTER, len(rows) - 1)):
        last = [column[rows[-1]].as_py() for column in columns]
        filled = [place for place, cell in enumerate(last) if cell not in (None, "")]
        if not filled or not isinstance(label := last[filled[0]], str):
            break
        prose = len(last) > 1 and filled == [0] and " " in label.strip() and not is_number(label)
        if not (prose or SUMMARY.fullmatch(label)) or pc.sum(pc.equal(columns[filled[0]], label)).as_py() > 1:
            break
        notes.append(f"Skipped line {lines[rows[-1]]:,}, below the data: {quoted(label)}.")
        rows = rows[:-1]
    return rows


def _record_lines(data: pa.Buffer, layout: TextLayout) -> Column:
    """Where each row starts, if quoted cells hold line ends. Arrow lets an open quote swallow the rest."""
    reader = csv.reader(bytes(data).decode().split("\n"), delimiter=layout.separator, strict=True)
    starts = [layout.first]
    try:
        for _ in reader:
            starts.append(layout.first + reader.line_num)
    except csv.Error as error:
        raise InputError(f"Line {starts[-1]:,} has a quotation mark that does not close its cell.") from error
    return np.array(starts)


def _misfit(line: int, text: str, layout: TextLayout) -> InputError:
    count = len(split(text[:100_000].replace("\n", " "), layout.separator))
    return InputError(
        f"Line {line:,} has {counted(count, 'cell')}, but the table has {len(layout.names)} columns: "
        f"{quoted(text)}. Write NA in an empty cell, and quote a cell that holds the separator."
    )
