"""A formula compiled into a deep ReLU network, whose bound is proven by carrying errors through it."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Literal, Self

from explorer.arrays import Domain, Function
from explorer.constructions.parameters import Parameter
from explorer.constructions.recipe import Construction, Subcircuit
from explorer.constructions.within import check_error
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.formula import Formula
from explorer.targets.target import Target

if TYPE_CHECKING:
    from explorer.constructions.deep.compiler import Compiled

MOST_INPUTS = 12


class Deep(Construction, frozen=True, tag="deep"):
    """The recipe that turns each step of the formula into a block of ReLUs."""

    title: ClassVar[str] = "Compiled from the formula"
    summary: ClassVar[str] = "compile a formula into a deep ReLU network that stays within an error of it"
    family: ClassVar[Literal["deep"]] = "deep"

    error: Annotated[
        float, Parameter("Error ε", "How far the network may be from the target, anywhere", 1e-9, 10, True)
    ] = 0.01

    def suits(self, target: Target | None, inputs: int) -> bool:
        return isinstance(target, Formula) and not target.classes and inputs <= MOST_INPUTS

    @property
    def tolerance(self) -> float:
        return self.error

    def with_tolerance(self, error: float) -> Self:
        return type(self)(error)

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        return self._compile(target, domain).network

    def proven_bound(self, target: Target | None, domain: Domain) -> float:
        return self._compile(target, domain).bound

    def subcircuits(self, target: Target | None, domain: Domain) -> dict[range, Subcircuit]:
        return self._compile(target, domain).subcircuits

    def _compile(self, target: object, domain: Domain) -> "Compiled":
        from explorer.constructions.deep.compiler import compile_formula

        check_error(self.error)
        if not isinstance(target, Formula):
            raise InputError("Only a typed formula can be compiled. Type one.")
        if len(domain) > MOST_INPUTS:
            raise InputError(
                f"A formula is compiled for up to {MOST_INPUTS} inputs, and not for {len(domain)}."
            )
        return compile_formula(target, tuple(domain), self.error)
