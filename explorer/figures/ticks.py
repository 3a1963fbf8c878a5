"""Round values and dates along an axis, and numbers written for people."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from decimal import ROUND_CEILING, Context, Decimal
from functools import lru_cache
from itertools import count
from math import ceil, floor, isfinite, log10, ulp

from explorer.targets.dates import DAY, MONTHS
from explorer.targets.notation import Notation
from explorer.words import SUPERSCRIPTS

Ticks = Sequence[tuple[float, str]]
PLAIN = range(-4, 6)
"""The powers of ten that are written out in full."""
SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600)
HOURS = (2, 3, 6, 12, 24, 48)
"""The possible steps between the ticks of a clock, in seconds and in hours."""


@lru_cache(maxsize=128)  # A drag asks for the same ones at every frame.
def ticks(low: float, high: float, most: int) -> Ticks:
    """At most `most` values from low to high, 1, 2 or 5 times a power of ten apart, each with its label."""
    low, high = sorted((float(low), float(high)))
    if most < 1 or not (isfinite(low) and isfinite(high)):
        return []
    if low == high:
        return [(low, short(low, 6))]
    # Decimals keep 3 × 0.1 round, and cannot overflow. Floats tell no finer steps apart than a few ulp.
    start, stop, slack = Decimal(repr(low)), Decimal(repr(high)), Decimal("1e-9")
    finest = max(high / (most + 1) - low / (most + 1), 4 * ulp(max(-low, high)))
    steps = (Decimal(m).scaleb(power) for power in count(floor(log10(finest))) for m in (1, 2, 5))
    values: list[Decimal] = []
    for step in steps:
        first, last = ceil(start / step - slack), floor(stop / step + slack)
        if step >= finest and last - first < most:
            values = [k * step for k in range(first, last + 1)]
            break
    plain = max(map(abs, values), default=step).adjusted() in PLAIN
    return [(float(value), _plain(value) if plain else _scientific(value)) for value in values]


@lru_cache(maxsize=128)
def written_ticks(low: float, high: float, most: int, notation: Notation) -> Ticks:
    """Like `ticks`, for an input whose values may stand for labels, years, dates or times."""
    if notation.labels:
        seen = [(k, text) for k, text in enumerate(notation.labels, notation.origin) if low <= k <= high]
        seen = seen[:: len(seen) // max(most + 1, 3) + 1]
        return [(float(k), text[:15] + "…" if len(text) > 16 else text) for k, text in seen]
    if notation.unit and low < high:
        with suppress(OverflowError, ValueError):  # beyond the calendar
            return _clock_ticks(low, high, max(most, 1), notation)
    marked = ticks(low, high, most)
    if notation.kind == "year":
        return [(value, text.replace(",", "")) for value, text in marked if high - low < 2 or value % 1 == 0]
    return marked


def _clock_ticks(low: float, high: float, most: int, notation: Notation) -> Ticks:
    """Ticks at times of day. Each midnight, or else the first tick, names the day. Long spans use dates."""
    start, stop = low * notation.unit, high * notation.unit
    steps = (*SECONDS, *(3600 * hours for hours in HOURS))
    step = next((step for step in steps if floor(stop / step) - ceil(start / step) < most), 0)
    if not step and notation.kind == "time":
        return ticks(low, high, most)
    if not step:
        return _calendar_ticks(low, high, most, notation)
    marked: list[tuple[float, str]] = []
    length = len("00:00" if step >= 60 else "00:00:00" if step >= 1 else "00:00:00.00")
    for k in range(ceil(start / step), floor(stop / step) + 1):
        value = k * step / notation.unit
        moment = notation.moment(value)
        time = f"{moment:%H:%M:%S.%f}"[:length]
        if notation.kind == "time":
            text = "24:00" if value == 24 else time
        elif k * step % DAY == 0:
            text = _day(moment, year=not marked and step >= DAY)
        else:
            text = time if marked or ceil(start / DAY) <= floor(stop / DAY) else f"{_day(moment)} {time}"
        marked.append((value, text))
    return marked


def _calendar_ticks(low: float, high: float, most: int, notation: Notation) -> Ticks:
    """Ticks on days of the month, on the first of some months, or on New Year's Day."""
    first, last = notation.moment(low), notation.moment(high)
    months = range(12 * first.year + first.month - 1, 12 * last.year + last.month)
    month_days = (1, 5, 10, 15, 20, 25), (1, 8, 15, 22), (1, 15)
    ways: list[tuple[int, tuple[int, ...]]] = [(1, days) for days in month_days]
    ways += [(step, (1,)) for step in (1, 2, 3, 6, *(12 * m * 10**p for p in range(4) for m in (1, 2, 5)))]
    for step, days in ways:
        if len(months) // step > most + 2:
            continue
        dates = (datetime(k // 12, k % 12 + 1, day) for k in months if k % step == 0 for day in days)
        if len(seen := [date for date in dates if first <= date <= last]) <= most:
            break
    if step >= 12:
        return [(notation.value(date), str(date.year)) for date in seen]
    if len(days) == 1:
        # The year stands in place of January, or else beside the first month.
        texts = [str(date.year) if date.month == 1 else MONTHS[date.month - 1] for date in seen]
        if seen and all(date.month > 1 for date in seen):
            texts[0] += f" {seen[0].year}"
        return list(zip(map(notation.value, seen), texts, strict=True))
    return [(notation.value(date), _day(date, year=date == seen[0])) for date in seen]


def _day(moment: datetime, year: bool = False) -> str:
    return f"{moment.day} {MONTHS[moment.month - 1]}" + (f" {moment.year}" if year else "")


def decades(low: float, high: float, most: int) -> Ticks:
    """At most `most` whole exponents from low to high, each with the label of its power of ten."""
    step = max(ceil((floor(high) - ceil(low) + 1) / max(most, 1)), 1)
    powers = (step * k for k in range(ceil(low / step), floor(high / step) + 1))
    return [(k, str(10**k) if k in (0, 1) else "10" + str(k).translate(SUPERSCRIPTS)) for k in powers]


def short(value: float, digits: int = 3) -> str:
    """A number to so many significant digits, with no trailing zeros: −0.0412, 12,346 or 1.5×10⁻⁷."""
    if not isfinite(value):
        return "∞" if value > 0 else "−∞" if value < 0 else "undefined"
    rounded = Decimal(f"{value:.{digits}g}").normalize()
    if rounded.adjusted() not in PLAIN:
        return _scientific(rounded)
    # Zeros in place of a whole number's last digits would be no shorter, and less true.
    return _plain(Decimal(round(float(value))) if rounded.adjusted() >= digits else rounded)


def round_step(most: float) -> float:
    """The largest step up to `most` that is 1, 2 or 5 times a power of ten."""
    digit, _, power = f"{most:e}".partition("e")
    return float(f"{max(m for m in (1, 2, 5) if m <= float(digit))}e{power}")


def round_up(bound: float, digits: int = 3) -> float:
    """Rounds up to so many significant digits, so that a bound stays one."""
    return float(Context(digits, ROUND_CEILING).create_decimal(repr(float(bound))))


def _plain(value: Decimal) -> str:
    return format(value, ",f").replace("-", "−") if value else "0"


def _scientific(value: Decimal) -> str:
    if not value:
        return "0"
    power = value.adjusted()
    return f"{_plain(value.scaleb(-power).normalize())}×10{str(power).translate(SUPERSCRIPTS)}"
