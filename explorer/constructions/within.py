"""The smallest network that is within ε of the target everywhere."""

from math import inf
from numbers import Real
from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self
from weakref import WeakKeyDictionary

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Domain, Floats, Function, Interval
from explorer.constructions.parameters import Parameter
from explorer.constructions.partition import CUTTING, MOST_TOWERS, towers_within
from explorer.constructions.placement import Placement, fewest_pieces, fewest_towers
from explorer.constructions.recipe import Construction
from explorer.constructions.relu import polyline
from explorer.constructions.tube import Tube, tube
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.jumps import Obstacle, obstacle
from explorer.targets.target import Continuum, Target

if TYPE_CHECKING:
    from explorer.constructions.hats import FacetedSurface

WithinFamily = Literal["towers", "relu"]
SHARE, FINE_SHARE = 0.01, 0.0005
"""How much of ε the tube gives up, twice over: as a rule, and where one more tower or piece would show."""
FEW = 20
CELLS = (50_000, 500_000, 5_000_000)
"""The tube's budgets. Between them, an estimate may show that there is no use going on."""
FINEST = 1e-13
"""The least ε, as a share of the target's size."""
PROBES = 256
FEW_HATS = 16
"""Units, up to which the general proof of a surface is quick, and closer than its own."""

_boxes: WeakKeyDictionary[Network, int] = WeakKeyDictionary()
"""Towers of several inputs, and triangles, share their corners, so the weights do not tell their number."""


class Within(Construction, frozen=True, tag="within"):
    """Towers or straight pieces that are wide where the target allows it, and narrow where it does not."""

    title: ClassVar[str] = "Within an error"
    summary: ClassVar[str] = "the fewest towers or ReLUs that stay within an error of a formula"

    error: Annotated[
        float, Parameter("Error ε", "How far the network may be from the target, anywhere", 1e-4, 10, True)
    ] = 0.1
    family: Annotated[
        WithinFamily,
        Parameter(
            "Family", "Level towers, or straight pieces and flat triangles of ReLUs", inputs=range(1, 3)
        ),
    ] = "towers"

    def suits(self, target: Target | None, inputs: int) -> bool:
        return isinstance(target, Continuum) and inputs <= (max(CUTTING) if self.family == "towers" else 2)

    @property
    def tolerance(self) -> float:
        return self.error

    @property
    def has_towers(self) -> bool:
        return self.family == "towers"

    @property
    def marks_joints(self) -> bool:
        return self.family == "relu"

    def tower_count(self, network: Network) -> int | None:
        return self.count(network) if self.has_towers else None

    def with_tolerance(self, error: float) -> Self:
        return replace(self, error=error)

    def successor(self) -> Construction:
        return replace(self, family="towers")

    def proven_bound(self, target: Target | None, domain: Domain) -> float:
        surface = self._surface(target, domain)
        return surface.bound if surface and surface.network.hidden_units > FEW_HATS else inf

    def facets(self, target: Target | None, domain: Domain) -> Floats | None:
        surface = self._surface(target, domain)
        return surface.triangles if surface else None

    def noun(self, inputs: int) -> str:
        """What `count` counts."""
        return "tower" if self.family == "towers" else "piece" if inputs == 1 else "triangle"

    def count(self, network: Network) -> int:
        """The towers, straight pieces or triangles of a network that this recipe built."""
        if network.inputs > 1:
            return _boxes[network]
        return network.hidden_units // (2 if self.family == "towers" else 1)

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        self.check(len(domain))
        if not isinstance(target, Continuum):
            raise InputError("An error holds everywhere only against a formula or a sketch. Type a formula.")
        if surface := self._surface(target, domain):
            _boxes[surface.network] = len(surface.triangles)
            return surface.network
        if len(domain) > 1:
            return self._on_boxes(target, domain)
        with np.errstate(all="ignore"):
            placed = self._placed(target, domain[0])
            network = _towers(*placed) if self.family == "towers" else _hinges(*placed, self.error)
            missed = abs(network.on_grid(placed.x) - target.on_grid(placed.x)).max(axis=1)
        if not (missed <= self.error).all():
            raise self._too_fine(target, placed.x[missed.argmax()])
        return network

    def check(self, inputs: int) -> None:
        """Raises InputError unless the parameters make sense for so many inputs."""
        check_error(self.error)
        if self.family not in ("towers", "relu"):
            raise InputError(f"The family must be 'towers' or 'relu', not {self.family!r}.")
        if inputs > max(CUTTING):
            raise InputError(f"A network within an error is built for up to four inputs, not {inputs}.")
        if inputs > 2 and self.family == "relu":
            raise InputError("ReLU pieces are placed for one or two inputs. For more, choose towers.")

    def _surface(self, target: object, domain: Domain) -> "FacetedSurface | None":
        if not (self.family == "relu" and len(domain) == 2 and isinstance(target, Continuum)):
            return None
        from explorer.constructions.hats import faceted_surface

        return faceted_surface(target, domain, float(self.error))

    def _on_boxes(self, target: Continuum, domain: Domain) -> Network:
        try:
            network, count = towers_within(target, domain, self.error)
        except InputError:
            check_followable(target, domain, self.error)
            raise
        _boxes[network] = count
        return network

    def _placed(self, target: Continuum, interval: Interval) -> Placement:
        size = float(abs(target.on_grid(np.linspace(*interval, PROBES + 1))).max())
        if self.error < FINEST * size:
            raise InputError(
                f"An error of {self.error:g} is lost in rounding, since the target reaches {size:.3g}. "
                f"Ask for at least {2 * FINEST * size:.1g}."
            )
        # A far larger ε buys nothing, and would drown the target's digits.
        greatest = float(np.abs(target.bounds(*np.reshape(interval, (2, 1, 1)))).max())
        error = min(float(self.error), 1e6 * greatest + 1e-200, 1e300)
        place = fewest_towers if self.family == "towers" else fewest_pieces
        for cells in CELLS:
            if (room := tube(target, interval, error, SHARE, cells)).finished:
                break
            if not room.shut.any() and (single := place(room, 1)):
                return single  # Ripples that are too fine to trace need not be.
            if (estimate := self._estimate(target, room.x))[0] > 1.1 * MOST_TOWERS:
                raise self._too_many(*estimate)
        if room.finished and room.shut.any():  # A jump of nearly 2ε may yet fit.
            room = tube(target, interval, error, FINE_SHARE, len(room.x) + CELLS[0])
        if room.shut.any():
            raise self._blocked(target, room)
        if not (placed := place(room, MOST_TOWERS)):
            raise self._too_many(*self._estimate(target, room.x))
        if 2 < len(placed.x) <= FEW + 1:
            room = tube(target, interval, error, FINE_SHARE, CELLS[0])
            # One fewer, or it is not worth the longer proof.
            placed = (not room.shut.any() and place(room, len(placed.x) - 2)) or placed
        return placed

    def _estimate(self, target: Continuum, x: Floats) -> tuple[float, float]:
        """The count, cautious and plain, from how wide a tower or piece can be at some of the x."""
        edges = np.interp(np.linspace(0, len(x) - 1, PROBES + 1), np.arange(len(x)), x)
        at, t = edges[:-1] + 0.382 * np.diff(edges), np.linspace(0, 1, 9) ** 1.1
        length, fits, fails = x[-1] - x[0], np.full(PROBES, -64.0), np.zeros(PROBES)
        for _ in range(12):
            trial = (fits + fails) / 2
            width = length * 2**trial
            points = np.minimum(at, x[-1] - width)[:, None] + width[:, None] * t
            f = target.on_grid(points.clip(x[0], x[-1]).ravel()).reshape(PROBES, len(t), -1)
            if self.family == "relu":
                f = f - (f[:, -1:] - f[:, :1]) * t[:, None]
            good = np.ptp(f, axis=1).max(axis=1) <= 2 * self.error
            fits, fails = np.where(good, trial, fits), np.where(good, fails, trial)
        counts = np.sort(np.diff(edges) / length / 2**fails)
        # A probe that falls on a jump or a spike does not speak for its whole stretch.
        return float(counts.clip(0, counts[-8]).sum()), float(counts.sum())

    def _too_many(self, cautious: float, plain: float) -> InputError:
        sure = plain < 1.5 * cautious and cautious > MOST_TOWERS
        about = f"{'about' if sure else 'more than'} {float(f'{max(cautious, MOST_TOWERS):.2g}'):,.0f}"
        return InputError(
            f"An error of {self.error:g} would take {about} {self.noun(1)}s, and the limit is "
            f"{MOST_TOWERS:,}. Allow a larger error, or take a smaller domain."
        )

    def _blocked(self, target: Continuum, room: Tube) -> InputError:
        k = int(
            np.where(room.shut, np.nan_to_num(room.floor - room.ceiling, nan=inf).max(axis=1), -1).argmax()
        )
        x, (low, high) = float(room.x[k]), room.x[[0, -1]].tolist()
        reach = 1e-6 * max(high - low, abs(x))
        near = max(x - reach, low), min(x + reach, high)
        for side in (near, (low, high)):
            if (found := obstacle(target, (side,))) and found.size > self.error:
                return _obstructed(found)
        return self._too_fine(target, x)

    def _too_fine(self, target: Continuum, x: float) -> InputError:
        return InputError(
            f"Near {target.names(1)[0]} = {x:.6g} the target changes too quickly, or is rounded too "
            f"coarsely, to be followed within {self.error:g}. Allow a larger error, or change the domain."
        )


def check_error(error: float) -> None:
    if isinstance(error, bool) or not (isinstance(error, Real) and 0 < float(error) < inf):
        raise InputError(f"The error must be a number above zero, such as 0.01, not {error!r}.")


def check_followable(target: Continuum, domain: Domain, error: float) -> None:
    """Raises InputError if the target has a pole, or a jump that no continuous network is within ε of."""
    if (found := obstacle(target, domain)) and not found.size < 2 * error:
        raise _obstructed(found)


def _obstructed(found: Obstacle) -> InputError:
    advice = f" Allow an error above {found.size / 2:.3g}." if found.kind == "jump" else ""
    return InputError(found.text + advice)


def _towers(walls: Floats, heights: Floats) -> Network:
    """Tower k is h·(step at its left wall − step at its right wall). The outer walls are off the domain."""
    reach = walls[-1] - walls[0]
    walls = np.concatenate([[walls[0] - reach], walls[1:-1], [walls[-1] + reach]])
    # Towers far taller than their differences stand on a common base, which keeps the sum's rounding small.
    base = np.where(abs(heights[0]) > 100 * np.ptp(heights, axis=0), heights[0], 0) * (len(heights) > 1)
    weights = np.stack([heights - base, base - heights], axis=1).reshape(2 * len(heights), -1)
    steps = np.ones((1, len(weights))), -np.repeat(walls, 2)[1:-1], "step"
    return Network.from_layers([steps, (weights, base, "identity")])


def _hinges(joints: Floats, heights: Floats, error: float) -> Network:
    """A ReLU for each piece. They all face right, unless a steep piece's rounding would spoil the rest."""
    slopes = np.diff(heights, axis=0) / np.diff(joints)[:, None]
    steepness = abs(slopes).max(axis=1)
    if (steepness * (joints[-1] - joints[:-1])).max() < 1e8 * error:
        return polyline(joints, heights)
    # The first unit carries the flattest piece's line, and the others face away from that piece.
    flattest = int(steepness.argmin())
    facing = np.where(np.arange(len(slopes)) > flattest, 1.0, -1.0)
    facing[0] = 1
    weights = np.vstack([slopes[flattest], np.diff(slopes, axis=0)])
    bias = heights[flattest] - slopes[flattest] * (joints[flattest] - joints[0])
    return Network.from_layers([(facing[None], -facing * joints[:-1], "relu"), (weights, bias, "identity")])
