"""Named columns of equal length, and how large they may be."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from explorer.errors import InputError

MOST_BYTES = 200_000_000
MOST_CELLS = 20_000_000
MOST_COLUMNS = 2_000

ROW_NUMBER = "row number"

Column = np.ndarray[Any, Any]
Order = Literal["day-first", "month-first"]


@dataclass(frozen=True)
class Times:
    """Dates or times of day, from one column or from several."""

    columns: tuple[str, ...]
    days: Callable[[Order], Column]
    """Since 1970, or since midnight if they are not `dated`; NaN where missing. May raise InputError."""
    dated: bool = True
    order: Order | None = None
    doubt: str = ""
    """Names a date that could be either way round, if no other proves the `order`."""

    def at(self, clock: "Times") -> "Times":
        """These dates, with those times of day."""
        return replace(
            self, columns=self.columns + clock.columns, days=lambda o: self.days(o) + clock.days(o)
        )


@dataclass(frozen=True, eq=False, repr=False)
class Table(Mapping[str, Column]):
    """A column holds floats, NaN where missing; or `str` objects, "" where missing."""

    columns: dict[str, Column]
    notes: tuple[str, ...] = ()
    """What was skipped or assumed, in sentences fit to show."""
    doubts: dict[str, str] = field(default_factory=dict)
    """For each column that looks like numbers but is held as text, the line to blame."""
    times: dict[str, Times] = field(default_factory=dict)
    amounts: dict[str, Column] = field(default_factory=dict)
    """The text of each column of numbers that had a unit in every cell, as in $5."""
    picture: bool = False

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

    @property
    def extras(self) -> list[str]:
        """What can be an input, though it is no column: a date from several columns, and the row number."""
        return [name for name in (*self.times, ROW_NUMBER) if name not in self]

    def as_written(self) -> "Table":
        """With its amounts as text."""
        return replace(self, columns=self.columns | self.amounts)

    def is_spoiled(self, name: str, distinct: int) -> bool:
        """Whether a column with so many values is numbers with slips, rather than codes: 2, 4 or “5more”."""
        return name in self.doubts and (distinct > 10 or self.rows < 5 * distinct)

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
