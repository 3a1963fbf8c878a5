"""Reads many numbers at once, each rounded exactly as `float` would round it."""

import struct

import msgspec
import numpy as np

from explorer.targets.tables.cells import OTHER
from explorer.targets.tables.table import Column

MINUS, ZERO = b"-0"
SHORT = 15
"""Floats hold whole numbers of so many digits exactly, so one division by a power of ten rounds rightly."""
TENS = np.array([10**power for power in range(SHORT + 1)], float)


def short_decimals(codes: Column, starts: Column, ends: Column, mark: str) -> tuple[Column, Column]:
    """The values of cells such as -12.375 among the bytes `codes`, and which cells are such.

    It takes the first character of all cells, then the second, and so on. Among long cells it tries none.
    """
    if not len(starts) or (ends - starts).mean() > SHORT:
        return np.empty(len(starts)), np.zeros(len(starts), bool)
    negative = codes.take(starts) == MINUS
    starts = starts + negative
    lengths = np.minimum(ends - starts, SHORT + 1).astype(np.uint8)
    whole = np.zeros(len(starts))
    digits, marks, decimals = np.zeros((3, len(starts)), np.uint8)
    for place in range(min(lengths.max(), SHORT)):
        code, inside = codes[place:].take(starts, mode="clip"), lengths > place
        is_digit = inside & (code - ZERO < 10)
        whole *= 1 + is_digit * np.uint8(9)
        whole += is_digit * (code - ZERO)
        digits += is_digit
        decimals += is_digit & (marks > 0)
        marks += inside & (code == ord(mark))
    values = whole / TENS.take(decimals) * (1 - 2 * negative.view(np.int8))
    return values, (digits + marks == lengths) & (digits > 0) & (marks < 2)


def plain_numbers(lines: bytes, count: int, mark: str) -> Column:
    """So many numbers, one in each line and without thousands separators. Raises ValueError for all else."""
    if OTHER[mark].encode() in lines or b"_" in lines:
        raise ValueError("Thousands are grouped.")
    lines = lines.replace(b",", b".").removesuffix(b"\n")
    try:
        # Most numbers are spelled as in JSON, whose parser rounds as `float` does and is much faster.
        numbers = msgspec.json.decode(b"[%b]" % lines.replace(b"\n", b","), type=list[float])
    except msgspec.DecodeError:
        numbers = list(map(float, lines.split(b"\n")))
    if len(numbers) != count:
        raise ValueError("A cell is blank, or has several lines.")
    return np.frombuffer(struct.Struct(f"{count}d").pack(*numbers))  # twice as fast as np.array
