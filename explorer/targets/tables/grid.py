"""Cuts a text's rows into cells, block by block: with NumPy where they are regular, else with `csv`."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from io import StringIO
from itertools import compress

import numpy as np

from explorer.errors import InputError
from explorer.targets.tables.cells import NO_NUMBER, is_number, quoted
from explorer.targets.tables.decimals import plain_numbers, short_decimals
from explorer.targets.tables.layout import COMMENT, TextLayout, split
from explorer.targets.tables.table import Column, check_shape
from explorer.words import counted

RETURN, NEWLINE, SPACE, QUOTE, ZERO = b'\r\n "0'
BLOCK = 1 << 18
LONGEST_FOOTER = 20
MOST_MISFITS = 1_000
SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|mean|average):?", re.IGNORECASE)
AS_NAN = dict.fromkeys(NO_NUMBER, "nan")

Misfits = dict[int, str]
"""The rows of another width, by line number."""


@dataclass
class Grid:
    columns: list[Column]
    """Of `str` objects, or of floats where every cell is a plain number or missing."""
    lines: Column
    """Each row's line number."""
    notes: list[str]


def cut(text: str, start: int, layout: TextLayout) -> Grid:
    """Cuts the rows, which begin at `start`, into columns of cells."""
    blocks, comments = _blocks(text, start, layout.separator)
    count = sum(map(_count_lines, blocks))
    check_shape(count, len(layout.names))
    # Most tables go on as they start. The others are read as text, to find the cell at fault.
    try:
        grid, misfits = _parse(blocks, count, layout, layout.plain)
    except InputError:
        raise
    except ValueError:
        grid, misfits = _parse(blocks, count, layout, ())
    if comments:
        grid.notes.insert(0, f"Skipped {counted(comments, 'comment line')} among the rows.")
    if not len(grid.lines):
        raise InputError(f"No rows were found from line {layout.first} on.")
    _drop_footer(grid)
    for line, stray in misfits.items():
        if any(cells := split(stray, layout.separator)):
            telling = cells[:1] if layout.separator == " " else cells
            if line < grid.lines[-1] or any(map(is_number, telling)):
                raise _misfit(line, stray, layout)
            grid.notes.append(f"Skipped line {line:,}, below the data: {quoted(stray)}.")
    return grid


def _blocks(text: str, start: int, separator: str) -> tuple[list[bytes], int]:
    """Blocks of whole lines in UTF-8, small enough for the processor's cache, and the number of comments.

    Comments are blanked, so every line keeps its number. Quick searches spare most blocks the slow ones.
    """
    blocks, comments = [], 0
    while start < len(text):
        end = text.find("\n", start + BLOCK) + 1 or len(text)
        block, start = text[start:end].encode(), end
        block += b"\n" * (block[-1] != NEWLINE)
        if RETURN in block:
            codes = np.frombuffer(block, np.uint8)
            if ((codes[:-1] == RETURN) & (codes[1:] != NEWLINE)).any():
                block = re.sub(b"\r\n?", b"\n", block)
            block = block.replace(b"\r", b"")
        if any(sign in block for sign in b"#`%"):
            block, found = re.subn(f"(?m)^{COMMENT}.*".encode(), b"", block)
            comments += found
        if QUOTE in block and SPACE in block:  # a quote counts only at the very start of a cell
            block = re.sub(f'{re.escape(separator)} +"'.encode(), f'{separator}"'.encode(), block)
        blocks.append(_squeezed(block).tobytes() if separator == " " else block)
    return blocks, comments


def _count_lines(block: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == NEWLINE))


def _squeezed(lines: bytes) -> Column:
    """One space between cells, and none at a line's ends."""
    codes = np.frombuffer(lines.replace(b"\t", b" "), np.uint8)
    keep = codes != SPACE
    keep[1:] |= codes[:-1] > SPACE
    codes = codes if keep.all() else codes[keep]
    trailing = (codes[:-1] == SPACE) & (codes[1:] == NEWLINE)
    return codes[np.append(~trailing, True)] if trailing.any() else codes


def _parse(blocks: list[bytes], count: int, layout: TextLayout, plain: Sequence[int]) -> tuple[Grid, Misfits]:
    """Skips the empty rows. Raises ValueError if one of the `plain` columns holds text."""
    numeric = np.isin(np.arange(len(layout.names)), plain)
    numbers = np.empty((numeric.sum(), count))
    texts = np.empty((len(numeric) - len(numbers), count), object)
    lines, misfits, notes = np.empty(count, np.int32), Misfits(), list[str]()
    waiting, line, done = iter(blocks), layout.first, 0
    for block in waiting:
        if regular := _regular_cells(block, layout):
            values, words = _converted(*regular, numeric, layout.mark)
            starts = np.arange(line, line + len(regular[1]) // len(numeric))
            line += len(starts)
        else:
            cells, starts, line = _irregular_cells(block, waiting, line, layout, misfits, notes)
            wanted = np.tile(numeric, len(starts))
            values = _numbers(list(compress(cells, wanted.tolist())), layout.mark)
            words = list(compress(cells, (~wanted).tolist()))
        rows = slice(done, done := done + len(starts))
        lines[rows] = starts
        numbers[:, rows] = values.reshape(len(starts), len(numbers)).T
        # Equal words share one object, which saves most of their memory.
        kept = np.fromiter(map(dict[str, str]().setdefault, words, words), object, len(words))
        texts[:, rows] = kept.reshape(len(starts), len(texts)).T
    kinds = iter(texts), iter(numbers)
    return Grid([next(kinds[kind])[:done] for kind in numeric.tolist()], lines[:done], notes), misfits


def _regular_cells(block: bytes, layout: TextLayout) -> tuple[Column, Column] | None:
    """The block's bytes with a line end after each cell, and the places of those.

    None unless each line is a row of the right width that is not empty, and quotes only enclose whole cells.
    """
    codes, width = np.frombuffer(block, np.uint8).copy(), len(layout.names)
    breaks = codes == NEWLINE
    ends = np.flatnonzero(breaks | (codes == ord(layout.separator)))
    if QUOTE in block:
        quotes = np.flatnonzero(codes == QUOTE)
        ends = ends[np.searchsorted(quotes, ends) % 2 == 0]
    if len(ends) != width * np.count_nonzero(breaks) or not breaks[ends[width - 1 :: width]].all():
        return None
    last = codes[ends[::width] - 1]  # of each row's first cell, which mostly shows that the row is not empty
    filled = (last > QUOTE) & (last != ord(layout.separator))
    if not filled.all() and b"\n\n" in b"\n" + block.translate(None, _filler(layout).encode()):
        return None
    codes[ends] = NEWLINE
    if QUOTE in block:
        if (codes[quotes[::2] - 1] != NEWLINE).any() or (codes[quotes[1::2] + 1] != NEWLINE).any():
            return None
        codes = codes[codes != QUOTE]
        ends = np.flatnonzero(codes == NEWLINE)
    return codes, ends


def _filler(layout: TextLayout) -> str:
    """What an empty row may hold. A row of NA is kept, to be counted as left out."""
    return f' \t"{layout.separator}'


def _converted(codes: Column, ends: Column, numeric: Column, mark: str) -> tuple[Column, list[str]]:
    """The regular cells of the `numeric` columns as numbers, and the others as text, row by row."""
    starts, wanted = np.append(0, ends[:-1] + 1), np.tile(numeric, len(ends) // len(numeric))
    words = _picked(codes, starts[~wanted], ends[~wanted]).decode().split("\n")[:-1]
    if words:
        starts, ends = starts[wanted], ends[wanted]
    values, done = short_decimals(codes, starts, ends, mark)
    rest = np.flatnonzero(~done)
    in_digit = codes[ends[rest] - 1] - ZERO < 10  # as no spelling of a gap ends
    long, odd = rest[in_digit], rest[~in_digit]
    values[long] = plain_numbers(_picked(codes, starts[long], ends[long]), len(long), mark)
    values[odd] = _numbers(_picked(codes, starts[odd], ends[odd]).decode().split("\n")[:-1], mark)
    return values, words


def _picked(codes: Column, starts: Column, ends: Column) -> bytes:
    """These cells, each with its line end."""
    sizes = ends + 1 - starts
    if sizes.sum() == len(codes):
        return codes.tobytes()
    return codes.take(np.repeat(ends + 1 - sizes.cumsum(), sizes) + np.arange(sizes.sum())).tobytes()


def _numbers(cells: list[str], mark: str) -> Column:
    return plain_numbers("\n".join(map(AS_NAN.get, cells, cells)).encode(), len(cells), mark)


def _irregular_cells(
    block: bytes, later: Iterator[bytes], first: int, layout: TextLayout, misfits: Misfits, notes: list[str]
) -> tuple[list[str], Column, int]:
    """The cells, each row's line number, and the next line's. An open quote reads on in `later`."""
    lines = StringIO(block.decode()).readlines()

    def feed() -> Iterator[str]:
        yield from lines
        for more in later:
            lines.extend(added := StringIO(more.decode()).readlines())
            yield from added
        yield ""  # so that a quote left open in the last line spans two

    reader, filler = csv.reader(feed(), delimiter=layout.separator), _filler(layout) + "\n"
    cells, starts, width = [], [], len(layout.names)
    while (start := reader.line_num) < len(lines):
        try:
            row, text = next(reader), lines[start]
            if spans := reader.line_num > start + 1:
                text = "".join(lines[start : reader.line_num])
                notes[:] = ["Some quoted cells span several lines."]
            # Only the strict reader minds a quote that swallows other rows or cells.
            if spans or (len(row) != width and text.count('"') % 2):
                next(csv.reader([text], delimiter=layout.separator, strict=True))
        except csv.Error as error:
            if '"' not in lines[start]:
                raise
            raise InputError(
                f"Line {first + start:,} has a quotation mark that does not close its cell."
            ) from error
        if not text.strip(filler):
            continue
        if len(row) == width:
            cells += row
            starts.append(first + start)
            continue
        misfits[first + start] = text.removesuffix("\n")
        if len(misfits) > MOST_MISFITS:
            raise _misfit(*min(misfits.items()), layout)
    return cells, np.array(starts, int), first + len(lines)


def _drop_footer(grid: Grid) -> None:
    """Drops the closing rows of totals or of prose."""
    whole = grid.columns
    for _ in range(min(LONGEST_FOOTER, len(grid.lines) - 1)):
        last = [column[-1] for column in grid.columns]
        filled = [i for i, cell in enumerate(last) if (cell if isinstance(cell, str) else not np.isnan(cell))]
        if not filled or not isinstance(label := last[filled[0]], str):
            break
        prose = len(last) > 1 and filled == [0] and " " in label.strip() and not is_number(label)
        if not (prose or SUMMARY.fullmatch(label)) or whole[filled[0]].tolist().count(label) > 1:
            break
        grid.notes.append(f"Skipped line {grid.lines[-1]:,}, below the data: {quoted(label)}.")
        grid.columns, grid.lines = [column[:-1] for column in grid.columns], grid.lines[:-1]


def _misfit(line: int, text: str, layout: TextLayout) -> InputError:
    count = len(split(text[:100_000].replace("\n", " "), layout.separator))
    return InputError(
        f"Line {line:,} has {counted(count, 'cell')}, but the table has {len(layout.names)} columns: "
        f"{quoted(text)}. Write NA in an empty cell, and quote a cell that holds the separator."
    )
