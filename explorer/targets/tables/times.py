"""Finds the columns that tell the time, alone or together. Their cells are converted only when chosen."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from explorer.errors import InputError
from explorer.targets.dates import DAY, MONTH_NUMBERS, Day, Stamp, parse_stamp
from explorer.targets.tables.cells import NO_NUMBER, quoted, sample
from explorer.targets.tables.table import Column, Order, Times

LAST_YEAR = 2039
"""Of those written with two digits."""
EXCEL_1970 = 25_569
ISO = re.compile(r"([1-9]\d{3}-\d\d(-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,3})?)?)?)?)?", re.ASCII).fullmatch
TIMELY = re.compile(r"date|time|day|month|period|epoch|unix|datum|^(ds|dt|ts)$|yyyy", re.IGNORECASE)
YEAR = re.compile(r"years?|yr|yy(yy)?|jahr|année|año", re.IGNORECASE)
PARTS = {
    "month": re.compile(r"month|mo|mon|mnth|mm|monat|mois|mes", re.IGNORECASE),
    "quarter": re.compile(r"quarter|qtr|q", re.IGNORECASE),
    "day": re.compile(r"day|dy|dd|tag|jour|día", re.IGNORECASE),
    "hour": re.compile(r"hour|hr|hh", re.IGNORECASE),
    "minute": re.compile(r"minute", re.IGNORECASE),
}


def find_times(columns: Mapping[str, Column], lines: Column, notes: list[str]) -> dict[str, Times]:
    """By name. A date that is spread over several columns is called, say, “year-month”."""
    times: dict[str, Times] = {}
    for name, column in columns.items():
        found = _written(name, column, lines, notes) if column.dtype == object else _packed(name, column)
        times |= {name: found} if found else {}
    # A table has one custom.
    proven = {each.order for each in times.values() if each.order and not each.doubt}
    for name, each in times.items():
        if each.doubt and len(proven) == 1:
            times[name] = replace(each, order=min(proven), doubt="")
        elif each.doubt:
            notes.append(f"{each.doubt} The dates are read {each.order}." if each.order else each.doubt)
    for joined in list(_joined(columns, lines, times)):
        if (name := "-".join(joined.columns)) not in columns:
            times[name] = joined
    return times


def _written(name: str, cells: Column, lines: Column, notes: list[str]) -> Times | None:
    texts = [cell for cell in sample(cells) if cell not in NO_NUMBER]
    if not any(map(parse_stamp, texts[:10])):
        return None
    stamps = [stamp for text in texts if (stamp := parse_stamp(text)) and _possible(stamp.day)]
    if len(stamps) < 0.75 * len(texts) or _lack_years(texts):
        return None
    days = [stamp.day for stamp in stamps if stamp.day]
    year_first = _year_first(days, texts)
    days = list(map(_reversed, days)) if year_first else days
    first_year = _first_year(days, name, notes)
    zones = [stamp.zone for stamp in stamps if stamp.zone is not None]
    if len(set(zones)) > 1:
        notes.append(f"Column {quoted(name)} has several time zones. All times are given in the first one.")

    @cache
    def convert(order: Order) -> Column:
        listed = cells.tolist()
        if days and all(map(ISO, listed)):
            try:
                return (np.array(listed, "datetime64[ms]") - np.datetime64(0, "ms")) / np.timedelta64(1, "D")
            except ValueError:
                pass  # The slow way names the line.
        values = dict.fromkeys(listed, np.nan)
        zone = zones[0] if zones else None
        for text in (text for text in values if text not in NO_NUMBER):
            stamp, count = parse_stamp(text), None if days else 0
            if stamp and (day := stamp.day):
                day = _reversed(day) if year_first else day.swapped() if order == "month-first" else day
                count = day.serial(first_year) if days else None
            if not stamp or count is None:
                raise InputError(
                    f"Line {lines[listed.index(text)]:,}: {quoted(text)} in column {quoted(name)} is not a "
                    f"{'date' if days else 'time of day'} like the others. Correct it, or write NA."
                )
            zone = stamp.zone if zone is None else zone
            shift = 0 if zone is None or stamp.zone is None else zone - stamp.zone
            values[text] = count + (stamp.seconds + shift) / DAY
        return np.array([values[text] for text in listed])

    times = Times((name,), convert, dated=bool(days))
    return _ordered(times, cells, lines, days) if any(day.swappable for day in days) else times


def _possible(day: Day | None) -> bool:
    ways = (day, day.swapped(), _reversed(day)) if day else ()
    return not ways or any(way.serial() is not None for way in ways)


def _lack_years(texts: list[str]) -> bool:
    """Jan-01, Jan-02, … are days of one month, not Januaries."""
    if not all(re.fullmatch(r"\D+[0-3]\d", text) for text in texts):
        return False
    return 2 * sum(a[:-2] == b[:-2] and a != b for a, b in pairwise(texts)) >= len(texts)


def _reversed(day: Day) -> Day:
    return Day(day.day, day.month, day.year) if day.swappable and day.year < 100 else day


def _year_first(days: list[Day], texts: list[str]) -> bool:
    """As in 98-12-31. That is rare, so the rows must be in order this way, and closer than otherwise."""
    if not (days and all(re.match(r"\d\d[-/]\d\d[-/]\d\d\b", text) for text in texts)):
        return False
    own, *others = (_steps(list(map(way, days))) for way in (_reversed, lambda day: day, Day.swapped))
    if own is None or not ((own >= 0).all() or (own <= 0).all()):
        return False
    # 01/01/20, 02/01/20, … are whole years apart if the year comes first.
    return all(other is None or abs(own).sum() < abs(other).sum() for other in others)


def _steps(days: list[Day]) -> Column | None:
    counts = [day.serial() for day in days]
    return None if None in counts else np.diff(np.array(counts))


def _first_year(days: list[Day], name: str, notes: list[str]) -> int:
    """The century that holds years of two digits: the one that keeps them together."""
    years = sorted({day.year for day in days if day.year < 100})
    if not years:
        return LAST_YEAR - 99
    gap, last = max((b - a, a) for a, b in pairwise([*years, years[0] + 100]))
    last = LAST_YEAR - (LAST_YEAR - last) % 100
    span = f"{last - 100 + gap} to {last}" if len(years) > 1 else last
    notes.append(f"The two-digit years of column {quoted(name)} are read as {span}.")
    return last - 99 + gap // 2


def _ordered(times: Times, cells: Column, lines: Column, days: list[Day]) -> Times:
    """A number above 12 tells the day from the month. Failing that, only a custom or even spacing can."""
    if all(max(day.day, day.month) <= 12 for day in days if day.swappable):
        # Without their times of day, the cells are few.
        distinct = dict.fromkeys(cell.partition(" ")[0] or cell for cell in dict.fromkeys(cells.tolist()))
        days = [stamp.day for text in distinct if (stamp := parse_stamp(text)) and stamp.day] or days
    days = [day for day in days if day.swappable]
    late_days, late_months = sum(day.day > 12 for day in days), sum(day.month > 12 for day in days)
    if late_days or late_months or all(day.day == day.month for day in days):
        proof: Order = "day-first" if late_days >= late_months else "month-first"
        return replace(times, order=proof if late_days or late_months else None)
    stamps: Iterator[Stamp | None] = map(parse_stamp, cells)
    row = next(k for k, s in enumerate(stamps) if s and s.day and s.day != s.day.swapped())
    order: Order | None = None
    if re.match(r"\d+\.", cells[row]):
        order = "day-first"
    elif len({day.year for day in days}) > 1:
        ways: dict[Order, list[Day]] = {"day-first": days, "month-first": [day.swapped() for day in days]}
        even = [way for way, own in ways.items() if _even(_steps(own))]
        order = even[0] if len(even) == 1 else None
    doubt = (
        f"Line {lines[row]:,}: {quoted(cells[row])} in column {quoted(times.columns[0])} "
        "could have the day or the month first."
    )
    return replace(times, order=order, doubt=doubt)


def _even(steps: Column | None) -> bool:
    return steps is not None and len(steps) > 3 and bool(np.ptp(steps) <= 3)


def _packed(name: str, column: Column) -> Times | None:
    """Numbers such as 20240131 and 202401, Unix times and Excel's counts of days, where the name agrees."""
    if not TIMELY.search(name) or not len(known := column[~np.isnan(column)]):
        return None
    low, high = known.min(), known.max()
    per_second = 1 if high < 4e9 else 1000
    if 5e8 < low / per_second <= high / per_second < 4e9:
        return Times((name,), lambda _: column / per_second / DAY)
    if name.lower() in ("date", "datetime", "datum") and 20_000 < low <= high < 60_000:
        return Times((name,), lambda _: column - EXCEL_1970)
    if not (1500e2 < low <= high < 2200e2 or 1500e4 < low <= high < 2200e4):
        return None
    digits = column if high > 1e6 else 100 * column + 1
    days = _calendar(digits // 10_000, digits // 100 % 100, digits % 100)
    return Times((name,), lambda _: days) if np.isfinite(days).sum() == len(known) else None


def _calendar(year: Column, month: Column, day: Column) -> Column:
    """Days since 1970; NaN where there is no such day."""
    parts = np.array([year, month, day]).clip(0, 1e4)
    sound = ((parts >= 1) & (parts % 1 == 0) & (parts <= [[9999], [12], [31]])).all(axis=0)
    year, month, day = np.where(sound, parts, 1).astype(int)
    start = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    days = start.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    return np.where(sound & (days.astype("datetime64[M]") == start), days.astype(int), np.nan)


def _joined(columns: Mapping[str, Column], lines: Column, times: dict[str, Times]) -> Iterator[Times]:
    """A date beside a time of day; and a year with its month or quarter, day, hour and minute."""
    for one, other in pairwise(columns):
        if one in times and other in times and times[one].dated and not times[other].dated:
            yield times[one].at(times[other])
    year = next((name for name in columns if YEAR.fullmatch(name) and is_year(columns[name])), None)
    names = {part: next(filter(words.fullmatch, columns), "") for part, words in PARTS.items()}
    used: dict[str, str] = {}
    for part in ("month", "day", "hour", "minute") if names["month"] else ("quarter",):
        name = names[part]
        if not (year and name and name not in times and np.isfinite(_part(sample(columns[name]))).any()):
            break
        used[part] = name

    @cache
    def convert(_: Order) -> Column:
        assert year
        parts, ones = {part: _part(columns[name]) for part, name in used.items()}, np.ones(len(lines))
        month = parts["month"] if "month" in parts else 3 * parts["quarter"] - 2
        days = _calendar(columns[year], month, parts.get("day", ones))
        given = [
            columns[name] != "" if columns[name].dtype == object else ~np.isnan(columns[name])
            for name in (year, *used.values())
        ]
        if len(bad := np.flatnonzero(np.isnan(days) & np.all(given, axis=0))):
            raise InputError(f"Line {lines[bad[0]]:,}: {', '.join((year, *used.values()))} give no date.")
        return days + parts.get("hour", 0) / 24 + parts.get("minute", 0) / 1440

    if year and used:
        yield Times((year, *used.values()), convert)


def is_year(column: Column) -> bool:
    """Whether it holds whole numbers that could be years."""
    known = column[:0] if column.dtype == object else column[np.isfinite(column)]
    return bool(len(known) and 1000 <= known.min() <= known.max() <= 2500 and not (known % 1).any())


def _part(column: Column) -> Column:
    """Numbers, from names of months, Q1 or M01 too."""
    if column.dtype != object:
        return column
    numbers = MONTH_NUMBERS | {f"{form}{k}": k for k in range(1, 13) for form in ("q", "q0", "m", "m0")}
    return np.array([numbers.get(cell.lower().rstrip("."), np.nan) for cell in column.tolist()], float)
