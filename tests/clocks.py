"""Keeps the computer's speed out of the tests."""

from itertools import count

HUNG = 300
"""Seconds. A wait that lasts this long has hung. No test passes or fails by a shorter limit."""
HUNG_MS = 1000 * HUNG


def counting_clock(tick=1e-6):
    """A clock that moves only when it is read, so that a budget of seconds becomes one of steps."""
    readings = count()
    return lambda: tick * next(readings)


def endless(*_):
    """Work that ends only when it is cancelled."""
    while True:
        yield None
