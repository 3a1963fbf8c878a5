"""Round values along an axis, and numbers written for people."""

from collections.abc import Sequence
from decimal import ROUND_CEILING, Context, Decimal
from functools import lru_cache
from itertools import count
from math import ceil, floor, isfinite, log10, ulp

Ticks = Sequence[tuple[float, str]]
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
PLAIN = range(-4, 6)
"""The powers of ten that are written out in full."""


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


def rounded_up(bound: float, digits: int = 3) -> float:
    """To so many significant digits. Rounded down, it would not be a bound."""
    return float(Context(digits, ROUND_CEILING).create_decimal(repr(float(bound))))


def _plain(value: Decimal) -> str:
    return format(value, ",f").replace("-", "−") if value else "0"


def _scientific(value: Decimal) -> str:
    if not value:
        return "0"
    power = value.adjusted()
    return f"{_plain(value.scaleb(-power).normalize())}×10{str(power).translate(SUPERSCRIPTS)}"
