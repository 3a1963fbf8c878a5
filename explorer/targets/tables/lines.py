"""Readies a large text for the parser, block by block: copies of the whole would cost more than parsing."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from explorer.targets.tables.layout import COMMENT
from explorer.targets.tables.table import Column

RETURN, NEWLINE, SPACE = b"\r\n "
BLOCK = 1 << 16


@dataclass
class Body:
    """Every line keeps its number, and has an end."""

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


def prepare(text: str, start: int, separator: str) -> Body:
    """Comments are blanked. Quick searches spare most blocks the slow ones."""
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
