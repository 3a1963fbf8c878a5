"""Readies a large text for the parser. Lines keep their numbers, and quick searches spare slow passes."""

import re

import numpy as np
import pyarrow as pa

from explorer.targets.tables.layout import COMMENT
from explorer.targets.tables.table import Column

NEWLINE, SPACE = b"\n "
BLOCK = 1 << 18
"""Bytes that stay in the processor's cache."""


def cleaned(text: str, start: int, separator: str, notes: list[str]) -> str:
    """Changes nothing before `start`."""

    def has(sign: str) -> bool:
        return text.find(sign, start) >= 0

    if any(map(has, "#`%")):
        body, comments = re.subn(f"\n{COMMENT}.*", "\n", text[start:])
        text = text[:start] + body
        if comments:
            notes.append(f"Skipped {comments:,} comment line{'s' * (comments > 1)} among the rows.")
    if separator == " ":
        return text.replace("\t", " ")
    if has('"') and has(" "):  # Arrow sees a quote only at the very start of a cell
        return text[:start] + re.sub(f'{re.escape(separator)} +"', f'{separator}"', text[start:])
    return text


def encoded(text: str, start: int, squeeze: bool) -> pa.Buffer:
    """UTF-8 from `start` on; if squeezed, with one space between cells and none at a line's ends.

    The memory is Arrow's own, since its threads would abort if they freed Python's while that exits.
    """
    data = pa.array([text], pa.large_string()).buffers()[2][len(text[:start].encode()) :]
    if not squeeze:
        return data
    squeezed, rest = pa.BufferOutputStream(), b""
    for block in _blocks(data):
        lines, end, rest = (rest + block.tobytes()).rpartition(b"\n")
        squeezed.write(_squeezed(lines + end))
    squeezed.write(_squeezed(rest + b"\n") if rest else b"")
    return squeezed.getvalue()


def _squeezed(lines: bytes) -> bytes:
    codes = np.frombuffer(lines, np.uint8)
    keep = codes != SPACE
    keep[1:] |= codes[:-1] > SPACE
    codes = codes if keep.all() else codes[keep]
    trailing = (codes[:-1] == SPACE) & (codes[1:] == NEWLINE)
    return (codes[np.append(~trailing, True)] if trailing.any() else codes).tobytes()


def _blocks(data: pa.Buffer) -> list[Column]:
    codes = np.frombuffer(data, np.uint8)
    return [codes[place : place + BLOCK] for place in range(0, len(codes), BLOCK)]


def count_lines(data: pa.Buffer) -> int:
    return sum(int(np.count_nonzero(block == NEWLINE)) for block in _blocks(data)) + (data[-1] != NEWLINE)


def pick_lines(data: pa.Buffer, places: Column) -> list[bytes]:
    """`places` count from 0."""
    ends = [np.flatnonzero(block == NEWLINE) + i * BLOCK for i, block in enumerate(_blocks(data))]
    bounds, view = np.concatenate([[0], *ends, [len(data)]]), memoryview(data)
    return [
        bytes(view[a:b]) for a, b in zip(bounds[places].tolist(), bounds[places + 1].tolist(), strict=True)
    ]
