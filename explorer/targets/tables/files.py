"""From a file or pasted text to a table. Libraries are imported on first use."""

import csv
import os
import re
import stat
from collections.abc import Sequence
from io import StringIO
from pathlib import Path

from explorer.errors import InputError, needing
from explorer.targets.tables.columns import convert
from explorer.targets.tables.dialects import rewritten
from explorer.targets.tables.grid import cut
from explorer.targets.tables.layout import SEPARATORS, sniff
from explorer.targets.tables.table import MOST_COLUMNS, Table, check_bytes

HEAD_LINES, HEAD_LETTERS = 1_000, 200_000
"""The data must start within these."""
LONGEST_LINE = 50 * MOST_COLUMNS


def read(path: str | os.PathLike[str]) -> Table:
    try:
        status = os.stat(path)
        if not stat.S_ISREG(status.st_mode):
            raise InputError(f"Cannot open {path}: it is not a file.")
        check_bytes(status.st_size, "The file has")
        data = Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror or error}.") from error
    if data.startswith((b"\x89PNG", b"\xff\xd8\xff")):
        from explorer.targets.tables.picture import read_picture

        return read_picture(data)
    if data.startswith(b"PK\3\4"):
        with needing("python-calamine", "workbooks", "save the sheet as CSV"):
            from explorer.targets.tables.workbook import sheet_text

        text, notes = sheet_text(data)
        return _parse(text, "\t", notes)

    if not (encoding := find_encoding(data)):
        raise InputError("The file is not xlsx, PNG or JPEG, nor text in UTF-8, UTF-16 or Windows-1252.")
    text = data.decode(encoding)
    del data  # the columns reuse this memory; fresh pages are slow to get
    return parse(text)


def find_encoding(data: bytes) -> str | None:
    from charset_normalizer import from_bytes

    # Tables are no prose: judged as such, UTF-8 with a real minus sign passes for Windows-1252. With next to
    # nothing to judge, the first encoding that fits every byte wins.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=100,
        cp_isolation=["utf_8", "utf_16", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    return match.encoding if match else None


def parse(text: str) -> Table:
    check_bytes(len(text), "The text has")
    text = text.removeprefix("\ufeff").rstrip("\x1a")
    if text.count("\0", 0, 1000) > min(len(text), 1000) / 5:
        raise InputError("Line 1 is not text. Save the table as xlsx, or as CSV in UTF-8.")
    if re.match(r'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:', text):
        raise InputError("This is JSON, which is not read as a table. Save the table as CSV or xlsx.")
    if told := re.match(r'"?sep=([\t;|,])"?(?=[\r\n])', text):  # Excel's hint
        return _parse(text[told.end() :], told[1])
    if dialect := rewritten(text):
        text, separator, notes = dialect
        return _parse(text, separator, notes, headed=True)
    return _parse(text, SEPARATORS)


def _parse(text: str, separators: str, notes: Sequence[str] = (), headed: bool = False) -> Table:
    """`headed` is whether the first row is known to hold the names."""
    lines = StringIO(text[:HEAD_LETTERS], newline="").readlines()
    for number, line in enumerate(lines, 1):
        if len(line) > LONGEST_LINE:
            raise InputError(f"Line {number} is longer than {LONGEST_LINE:,} characters.")
    lines = lines[: min(HEAD_LINES, len(lines) - (len(text) > HEAD_LETTERS))]
    try:
        layout = sniff([line.rstrip("\r\n") for line in lines], separators, headed)
        layout.notes[:0] = notes
        start = sum(len(line) for line in lines[: layout.first - 1])
        return convert(cut(text, start, layout), layout)
    except (csv.Error, UnicodeError) as error:
        raise InputError(f"The table cannot be read: {error}.") from error
