"""Domains, and the numbers that are typed to give them."""

import math
import re
from typing import Any

import numpy as np

from explorer.arrays import Domain, Interval
from explorer.errors import InputError
from explorer.targets.reading import check_length, read
from explorer.targets.spelling import shown
from explorer.words import counted

FARTHEST = 1e100
NARROWEST = 1e-100
FINEST = 1e-6
"""The least width, as a share of the ends' size. The steepest wall of a million towers is 1e-9 of the width,
which then still spans a few floats."""

MOST_INPUTS = 4096


def as_domain(value: Any) -> Domain:
    """Check a list of (low, high), one for each input. A bare pair is one input."""
    try:
        ends = np.array(value, float, ndmin=2)
    except (TypeError, ValueError, OverflowError):
        ends = np.zeros(1)
    if ends.size == 0:
        raise InputError("The domain is empty. Give a (low, high) pair for each input.")
    if ends.shape[1:] != (2,):
        raise InputError("A domain is a list of (low, high) pairs of numbers, such as [(-3, 3), (0, 1)].")
    if len(ends) > MOST_INPUTS:
        raise InputError(f"The domain has {len(ends):,} intervals, and the limit is {MOST_INPUTS:,}.")
    return tuple(_interval(low, high) for low, high in ends.tolist())


def check_inputs(domain: Domain, inputs: int, who: str = "The network has", other: str = "domain") -> None:
    if inputs != len(domain):
        raise InputError(f"{who} {counted(inputs, 'input')}, but the {other} has {len(domain)}.")


def parse_domain(text: str) -> Domain:
    """Read intervals such as "-3:3,0:2pi"."""
    pairs = [part.split(":") for part in re.split("[,;]", text)]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError("Write a domain as low:high for each input, such as -3:3 or 0:1.5,0:2pi.")
    return as_domain([[number(end) for end in pair] for pair in pairs])


def number(text: str) -> float:
    """Read what is typed in a box: 2π, −3, 1e-3, 1/3 or 0,5."""
    text = text.strip()
    if not text:
        raise InputError("A number is missing.")
    if re.search(r"(?<![0-9.])[1-9][0-9]{0,2},[0-9]{3}(?![0-9])|\.[0-9]{3},[0-9]", text):
        raise InputError("The comma is ambiguous. Write thousands as 1000, and decimals as 1.5.")
    check_length(text)
    try:
        reading = read(re.sub("(?<=[0-9]),(?=[0-9])", ".", text) if text.count(",") == 1 else text)
    except InputError as error:
        if not text.isalpha():
            raise
        raise InputError(f"“{text[:40]}” is not a number.") from error
    program = reading.program
    if program.axes and text.isalpha() and text.lower() not in "xyz":
        raise InputError(f"“{text}” is not a number.")
    value = program.steps[program.outputs[0]]
    if len(program.outputs) > 1 or reading.classes or not isinstance(value, float):
        raise InputError("One number is needed here, such as 2.5, 1/3 or 2π.")
    return value


def _interval(low: float, high: float) -> Interval:
    name = f"The domain from {shown(low, 15)} to {shown(high, 15)}"
    size = max(abs(low), abs(high))
    if not (math.isfinite(low) and math.isfinite(high)):
        raise InputError(f"{name} must have finite ends.")
    if low == high:
        raise InputError(f"{name} is empty: its ends are equal.")
    if low > high:
        raise InputError(f"{name} is reversed: the low end comes first.")
    if size > FARTHEST:
        raise InputError(f"{name} is too large: its ends must be within ±1e100.")
    if high - low < max(NARROWEST, FINEST * size):
        raise InputError(f"{name} is too narrow for floating point to tell towers apart. Widen or shift it.")
    return low, high
