"""A function of one value as polynomials on a few pieces, which crowd towards a cusp or a near pole."""

from dataclasses import dataclass
from functools import partial
from math import inf

import numpy as np
from numpy.polynomial import Chebyshev

from explorer.arrays import Floats, Interval
from explorer.constructions.deep.circuit import MOST_UNITS, Circuit, Signal, combine
from explorer.constructions.deep.remainders import REMAINDERS, Remainder, power
from explorer.enclosures import Bounds
from explorer.errors import InputError
from explorer.network.envelopes import EPS
from explorer.targets.operations import OPERATIONS
from explorer.targets.program import Apply, Input, Program

USUAL_DEGREE, MOST_DEGREE = 28, 64
"""A piece is halved until the first would do. It may then need more, as the pieces share the error."""
DEFINED_ON = {"sqrt": (0, inf), "^": (0, inf), "asin": (-1, 1), "acos": (-1, 1), "acosh": (1, inf)}
"""For the functions that are finite at an end of their domain, which an enclosure may overstep."""


@dataclass(frozen=True)
class UnaryFunction:
    """One of a formula's functions, or a constant power, on the interval that holds its argument."""

    program: Program
    remainder: Remainder | None
    low: float
    high: float

    @classmethod
    def of(cls, name: str, interval: Interval, exponent: Bounds | None = None) -> "UnaryFunction":
        low, high = np.clip(interval, *DEFINED_ON.get(name, (-inf, inf))).tolist()
        if exponent is None:
            program = Program((Input(0), Apply(OPERATIONS[name], (0,))), (1,), {})
            return cls(program, REMAINDERS.get(name), low, high)
        middle = float(exponent[0] / 2 + exponent[1] / 2)
        program = Program((Input(0), middle, Apply(OPERATIONS[name], (0, 1))), (2,), {1: exponent})
        return cls(program, partial(power, middle), low, high)

    def __call__(self, u: Floats) -> Floats:
        return self.program.values([u])[-1]

    def enclose(self, low: Floats, high: Floats) -> tuple[Floats, Floats, Floats]:
        """On each interval: how far its values can differ, its steepest slope, and how far its slopes can."""
        least, most, gentlest, steepest = (
            each.reshape(-1) for each in self.program.enclose(low.reshape(-1, 1), high.reshape(-1, 1))
        )
        found = most - least, np.maximum(-gentlest, steepest), steepest - gentlest
        spread, slope, bend = (np.nan_to_num(each, nan=inf, posinf=inf).reshape(low.shape) for each in found)
        return spread, slope, bend

    def changes(self, steps: Floats) -> Floats:
        """For each step, the most that the function changes over it: its modulus of continuity.

        Slopes can be endless only at an end or at zero, so near those the values are bounded instead.
        """
        places = np.array([self.low, np.clip(0, self.low, self.high), self.high])[:, None]
        near = ((places + way * 2 * steps).clip(self.low, self.high) for way in (-1, 1))
        starts, stops = places[:-1] + steps, places[1:] - steps
        between = np.where(starts < stops, self.enclose(np.fmin(starts, stops), stops)[1] * steps, 0)
        everywhere = self.enclose(places[0], places[2])[1] * steps
        return np.fmin(everywhere, np.vstack([self.enclose(*near)[0], between]).max(axis=0))

    def allowed_error(self, change: float) -> float:
        """About the greatest error in the argument that moves the value by at most `change`."""
        steps = (self.high - self.low) * 2.0 ** -np.arange(4, 100, 0.25)
        return float(steps[self.changes(steps) <= change].max(initial=0))

    def build(self, circuit: Circuit, u: Signal, tolerance: float) -> Signal:
        """Adds the units for f(u), which err by about `tolerance` beyond what the error of u causes."""
        wider = UnaryFunction(self.program, self.remainder, self.low - u.error, self.high + u.error)
        slope, wider_slope = (
            each.enclose(np.array([each.low]), np.array([each.high]))[1] for each in (self, wider)
        )
        # Where it turns steep just outside its interval, the argument is first clipped to that.
        clipped = not wider_slope[0] < 1.1 * slope[0] + 1e-300
        function = self if clipped else wider
        made = function._follow(circuit, u.exact, clipped, tolerance)
        return made.widened(float(function.changes(np.array([u.error]))[0]) if u.error else 0)

    def _follow(self, circuit: Circuit, u: Signal, clipped: bool, tolerance: float) -> Signal:
        """f(low) plus each piece's rise, which starts at one knot and stays level after the next."""
        knots, strays = self._pieces(tolerance / 2)
        values, straight = self(knots), strays <= tolerance / 2
        hinges = [combine((1, u), offset=-knot) for knot in knots.tolist()]
        hinges[-1] = hinges[-1] if clipped else Signal({})
        for k in range(len(knots)) if clipped else range(1, len(knots) - 1):
            hinges[k] = circuit.relu(hinges[k], self.high - knots[k] + hinges[k].error)
        # Outside its piece a straight rise is exact, but a polynomial errs there too.
        stray = float(strays[straight].max(initial=0))
        share, rises = (tolerance - stray) / max(int((~straight).sum()), 1), []
        for k, width in enumerate(np.diff(knots).tolist()):
            t = combine((2 / width, hinges[k]), (-2 / width, hinges[k + 1]), offset=-1)
            if straight[k]:
                series, miss = np.array([values[k + 1] + values[k], values[k + 1] - values[k]]) / 2, 0.0
            else:
                series, miss = self._series(knots[k], knots[k + 1], share / 2)
            series[0] -= values[k]
            rounding = 64 * EPS * float(abs(values[k : k + 2]).max())
            rises.append((1.0, circuit.polynomial(t, series, share - miss).widened(miss + rounding)))
        return combine(*rises, offset=float(values[0])).widened(stray)

    def _pieces(self, tolerance: float) -> tuple[Floats, Floats]:
        """The knots, and how far the function strays from its chord on each piece."""
        low, high, starts, strays = np.array([self.low]), np.array([self.high]), [], []
        while len(low):
            spread, _, bend = self.enclose(low, high)
            stray, middle = np.fmin(spread, bend * (high - low) / 4), low / 2 + high / 2
            smooth = (self._misses(low, high, USUAL_DEGREE) <= tolerance / 8).any(axis=1)
            done = smooth | (stray <= tolerance)
            starts.append(low[done])
            strays.append(stray[done])
            if 2 * len(low) > MOST_UNITS or ((middle <= low) | (middle >= high))[~done].any():
                raise InputError("It changes too quickly to be followed so closely.")
            low, high = np.append(low[~done], middle[~done]), np.append(middle[~done], high[~done])
        order = np.argsort(np.concatenate(starts))
        return np.append(np.concatenate(starts)[order], self.high), np.concatenate(strays)[order]

    def _misses(self, low: Floats, high: Floats, most: int) -> Floats:
        """How far the polynomials through Chebyshev's points can be off, for the degrees from 1 to `most`."""
        if not self.remainder:
            return np.full((len(low), most), inf)
        low, high = low[:, None], high[:, None]
        misses = 2.001 * self.remainder(low, high, np.arange(2, most + 2), (high - low) / 4)
        return np.nan_to_num(misses, nan=inf, posinf=inf)

    def _series(self, low: float, high: float, tolerance: float) -> tuple[Floats, float]:
        """A Chebyshev series without its least terms, and a bound on its error."""
        ends = np.array([low]), np.array([high])
        misses = self._misses(*ends, MOST_DEGREE)[0]
        index = int((misses <= max(tolerance / 4, misses.min())).argmax())
        series = np.asarray(Chebyshev.interpolate(self, index + 1, (low, high)).coef, float)
        # The points and the values are rounded, and interpolation magnifies that by a few.
        scale = abs(series).sum() * (index + 2) + self.enclose(*ends)[1][0] * max(-low, high)
        miss = misses[index] + 16 * EPS * scale
        order = 2 + np.argsort(abs(series[2:]))
        dropped = order[abs(series[order]).cumsum() <= tolerance - miss]
        miss += abs(series[dropped]).sum()
        series[dropped] = 0
        return series, float(miss)
