"""Turns a chosen column into inputs of a network: numbers, days, hours, or 0 and 1 for categories."""

from typing import Any, NamedTuple

import numpy as np

from explorer.errors import InputError
from explorer.targets.dates import DAY, MONTH_NUMBERS, MONTHS, WEEKDAY_NUMBERS
from explorer.targets.notation import PLAIN, Notation
from explorer.targets.tables.cells import FALSE, TRUE, quoted
from explorer.targets.tables.table import ROW_NUMBER, Column, Order, Table, Times, check_shape
from explorer.targets.tables.times import YEAR, is_year

MOST_CATEGORIES = 100


class OrderError(InputError):
    """The user must say which way round the dates are."""

    def __init__(self, doubt: str) -> None:
        super().__init__(f"{doubt} Choose day-first or month-first.")
        self.doubt = doubt


class InputColumn(NamedTuple):
    name: str
    values: Column
    """NaN where missing."""
    notation: Notation = PLAIN


def inputs_from(table: Table, name: str, order: Order | None = None) -> list[InputColumn]:
    if name in table.times:
        return [_time(name, table.times[name], order)]
    if name == ROW_NUMBER and name not in table:
        return [InputColumn(name, np.arange(1.0, table.rows + 1))]
    column = table[name]
    if table.numeric(name):
        years = (YEAR.fullmatch(name) or name.lower().endswith(("year", "date"))) and is_year(
            np.floor(column)
        )
        return [InputColumn(name, column, Notation("year") if years else PLAIN)]
    return _categories(table, name)


def _time(name: str, times: Times, order: Order | None) -> InputColumn:
    order = order or times.order if times.doubt else times.order or "day-first"
    if not order:
        raise OrderError(times.doubt)
    days = times.days(order)
    if not times.dated:
        return InputColumn(name, np.round(days * DAY, 3) / 3600, Notation("time"))
    # Counted from 1970, the seconds of one day would lie too close together for towers.
    known = days[np.isfinite(days)]
    origin = int(known.min().clip(-1e6, 1e6) // 1) if len(known) and np.ptp(known) < 1 else 0
    return InputColumn(name, days - origin, Notation("date", origin))


def distinct(column: Column) -> list[Any]:
    """Sorted, without the missing."""
    if column.dtype == object:
        return sorted(set(column.tolist()) - {""})
    return list(np.unique(column[np.isfinite(column)]))


def truth(column: Column) -> InputColumn | None:
    """A column of TRUE and FALSE, or of yes and no, in any case of letters, as 1 and 0."""
    found = distinct(column) if column.dtype == object else []
    false, true = ([label for label in found if label.lower() in words] for words in (FALSE, TRUE))
    if not found or len(false) + len(true) < len(found):
        return None
    labels = (false[0] if false else "0", true[0] if true else "1")
    values = _coded(column, dict.fromkeys(false, 0) | dict.fromkeys(true, 1))
    return InputColumn("", values, Notation("label", 0, labels))


def _coded(column: Column, codes: dict[str, int]) -> Column:
    return np.array([codes.get(cell, np.nan) for cell in column.tolist()], float)


def _categories(table: Table, name: str) -> list[InputColumn]:
    column = table[name]
    found = distinct(column)
    if table.is_spoiled(name, len(found)):
        raise InputError(table.doubts[name])
    if not 1 <= len(found) <= MOST_CATEGORIES:
        raise InputError(
            f"Column {quoted(name)} holds {len(found):,} different texts. "
            f"An input can have up to {MOST_CATEGORIES} categories."
        )
    if known := truth(column):
        return [known._replace(name=name)]
    months = {label: MONTH_NUMBERS.get(label.lower().rstrip("."), 0) for label in found}
    if all(months.values()):
        return [InputColumn(name, _coded(column, months), Notation("label", 1, MONTHS))]
    if all(label.lower() in WEEKDAY_NUMBERS for label in found):
        found.sort(key=lambda label: WEEKDAY_NUMBERS[label.lower()])
    codes = _coded(column, {label: k for k, label in enumerate(found)})
    if len(found) <= 2:
        return [InputColumn(name, codes, Notation("label", 0, tuple(found)))]
    check_shape(table.rows, len(found))
    notation = Notation("label", 0, ("no", "yes"))
    return [
        InputColumn(f"{name}: {label}", np.where(np.isnan(codes), np.nan, codes == k), notation)
        for k, label in enumerate(found)
    ]
