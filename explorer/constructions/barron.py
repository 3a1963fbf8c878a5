"""Barron's way round the curse of dimensionality: write the target as a mean of steps, and sample that mean.

1. The bell exp(−|x|²/2) is the mean of the waves cos(w·x), over w from the standard normal distribution.
2. With r = |w| and t = w·x/r, a wave is an integral of steps: cos(rt) = 1 − ∫ r·sin(rs)·[|t| > s] ds, s > 0.
   Inside the unit ball |t| ≤ 1, so s ends at 1. As w and −w are equally likely, [|t| > s] is twice [t > s].
3. So the bell is 1 − V times the mean of sign(sin(rs))·[t > s], where w and s are drawn in proportion to
   r·|sin(rs)|, and V is twice the total of that.
4. A mean of n draws errs by at most V/√n in RMS, whatever the number of inputs. Nothing is fitted.
"""

from functools import cache, lru_cache
from typing import Annotated, ClassVar

import numpy as np

from explorer.arrays import Domain, Floats, Function
from explorer.constructions.parameters import Parameter, check_declared
from explorer.constructions.recipe import Construction
from explorer.constructions.ridges import Ridges
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.domain import check_inputs
from explorer.targets.formula import Formula
from explorer.targets.target import Target

MOST_INPUTS, MOST_UNITS = 12, 16_384
BATCH = 1024
"""How many units are proposed at a time. It is fixed, so that more units only add to those before."""


@cache
def bell(inputs: int) -> tuple[Formula, Domain]:
    """The target exp(−|x|²/2), and the cube around the unit ball."""
    names = "xyz"[:inputs] if inputs <= 3 else [f"x{k + 1}" for k in range(inputs)]
    squares = " + ".join(f"{name}^2" for name in names)
    return Formula(f"exp(-({squares})/2)"), ((-1.0, 1.0),) * inputs


def is_bell(target: Target | None, inputs: int) -> bool:
    return inputs <= MOST_INPUTS and target == bell(inputs)[0]


class Barron(Construction, frozen=True, tag="barron"):
    """One hidden layer of step units that are drawn at random from the bell's Fourier integral."""

    title: ClassVar[str] = "Sampled steps (Barron)"
    summary: ClassVar[str] = "follow a bell of many inputs inside the unit ball, by steps drawn at random"
    follows_target: ClassVar[bool] = False

    inputs: Annotated[int, Parameter("Inputs", "How many inputs the bell has", 1, MOST_INPUTS)] = 2
    units: Annotated[int, Parameter("Neurons", "How many steps are drawn", 1, MOST_UNITS, True)] = 256
    seed: Annotated[int, Parameter("Seed", "Another seed draws other steps", 0, 99)] = 0

    def own_problem(self) -> tuple[Target | None, Domain]:
        check_declared(self)
        return bell(self.inputs)

    def suits(self, target: Target | None, inputs: int) -> bool:
        return inputs == self.inputs and is_bell(target, inputs)

    def successor(self) -> Construction:
        return Ridges()  # One hidden layer too, and for any number of inputs.

    def note(self, name: str, domain: Domain) -> str:
        return "for |x| ≤ 1" if name == "units" else ""

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        check_declared(self)
        check_inputs(domain, self.inputs)
        directions, places, signs = self.draw()
        weights = -variation(self.inputs) / self.units * signs[:, None]
        return Network.from_layers([(directions.T, -places, "step"), (weights, [1.0], "identity")])

    def draw(self) -> tuple[Floats, Floats, Floats]:
        """Each step's direction w/r, its place s, and the sign of sin(rs)."""
        # NumPy keeps this generator's numbers the same in every version, and a document saves only the seed.
        random, batches, count = np.random.RandomState(self.seed), [], 0
        while count < self.units:
            # One more normal coordinate multiplies the density of the length by r. Rejection adds |sin(rs)|.
            normal = random.standard_normal((BATCH, self.inputs + 1))
            places, chances = random.random_sample((2, BATCH))
            sines = np.sin(np.linalg.norm(normal, axis=1) * places)
            batches.append(np.column_stack([normal[:, 1:], places, sines])[chances < abs(sines)])
            count += len(batches[-1])
        rows = np.concatenate(batches)[: self.units]
        w = rows[:, :-2]
        return w / np.linalg.norm(w, axis=1, keepdims=True), rows[:, -2], np.sign(rows[:, -1])


@lru_cache(maxsize=MOST_INPUTS)
def variation(inputs: int) -> float:
    """V: twice the mean of how far cos(rs) rises and falls as s goes from 0 to 1."""
    r = (np.arange(16_000) + 0.5) / 1000
    half_turns, rest = np.divmod(r, np.pi)
    density = r ** (inputs - 1) * np.exp(-(r**2) / 2)
    return float(2 * np.average(2 * half_turns + 1 - np.cos(rest), weights=density))
