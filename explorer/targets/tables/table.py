"""Named columns of equal length, and how large they may be."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from explorer.errors import InputError

MOST_BYTES = 200_000_000
MOST_CELLS = 20_000_000
MOST_COLUMNS = 2_000

Column = np.ndarray[Any, Any]


@dataclass(frozen=True, eq=False, repr=False)
class Table(Mapping[str, Column]):
    """A column holds floats, NaN where missing; or `str` objects, "" where missing."""

    columns: dict[str, Column]
    notes: tuple[str, ...] = ()
    """What was skipped or assumed, in sentences fit to show."""
    doubts: dict[str, str] = field(default_factory=dict)
    """For each column that looks like numbers but is held as text, the line to blame."""

    def __getitem__(self, name: str) -> Column:
        return self.columns[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.columns)

    def __len__(self) -> int:
        return len(self.columns)

    def __repr__(self) -> str:
        return "\n".join([f"Table of {self.rows:,} rows: {', '.join(self)}", *self.notes])

    @property
    def rows(self) -> int:
        return len(next(iter(self.values()), ()))

    def numeric(self, name: str) -> bool:
        return self[name].dtype != object


def check_bytes(size: int, subject: str) -> None:
    if size > MOST_BYTES:
        raise InputError(f"{subject} {size / 1e6:,.0f} MB. The limit is {MOST_BYTES / 1e6:,.0f} MB.")


def check_shape(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS or rows * columns > MOST_CELLS:
        raise InputError(
            f"The table spans {rows:,} rows and {columns:,} columns. "
            f"The limits are {MOST_CELLS:,} cells and {MOST_COLUMNS:,} columns."
        )
