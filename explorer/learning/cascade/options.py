"""How a cascade is grown."""

from typing import Annotated, Literal

from msgspec import Struct

from explorer.constructions.parameters import Parameter, check_declared
from explorer.errors import InputError
from explorer.learning.settings import OVERFIT


class CascadeOptions(Struct, frozen=True):
    """The settings of a run.

    The defaults are the paper's for the two spirals. Inputs are standardised, so any units will do.
    """

    kind: Annotated[
        Literal["sigmoid", "gaussian", "sine", "mixed"],
        Parameter("Candidates", "The activation of the candidate units; mixed has all three"),
    ] = "sigmoid"
    pool: Annotated[int, Parameter("Pool", "How many candidates compete for each place", 1, 64)] = 8
    most_units: Annotated[int, Parameter("Most units", "Growth stops at so many hidden units", 0, 100)] = 40
    seed: Annotated[int, Parameter("Seed", "Decides the starting weights", 0, 2**31 - 1)] = 0
    retrain: Annotated[
        bool, Parameter("Retrain", "Thaw the hidden units after each is added, and prune them at the end")
    ] = False
    tolerance: Annotated[
        float,
        Parameter("Tolerance", "Regression ends at this RMS error, as a share of the spread", 1e-6, 1, True),
    ] = 0.02
    overfit: Annotated[bool, OVERFIT] = False
    classes: bool = True
    """If not, regression."""
    spread: float = 2.6
    """The standard deviation that each input is scaled to."""
    output_rate: float = 1.0
    candidate_rate: float = 100.0
    patience: int = 12
    """The outputs have stalled when so many epochs change their error by less than a hundredth."""

    def __post_init__(self) -> None:
        check_declared(self)
        if not all(0 < v < 1e6 for v in (self.spread, self.output_rate, self.candidate_rate, self.patience)):
            raise InputError("The spread, the rates and the patience must be above 0 and below a million.")


PRESETS = {
    "spirals": CascadeOptions(),
    "parity": CascadeOptions(kind="gaussian", spread=1.0, output_rate=0.35, candidate_rate=1.0, patience=8),
    "compact": CascadeOptions(
        kind="sine", pool=24, most_units=20, retrain=True, spread=4.0, candidate_rate=2.0
    ),
}


def preset(name: str) -> CascadeOptions:
    if not (isinstance(name, str) and name in PRESETS):
        raise InputError(f"There is no preset {name!r}. Choose from {', '.join(PRESETS)}.")
    return PRESETS[name]
