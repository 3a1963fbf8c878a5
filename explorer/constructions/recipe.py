"""What all recipes have in common."""

from numbers import Integral
from typing import ClassVar

from msgspec import Struct

from explorer.arrays import Domain, Function
from explorer.constructions.parameters import Parameter, declared
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.target import Target


class Construction(Struct, frozen=True):
    """A few declared parameters, from which a network follows. Its tag names it in files and commands."""

    title: ClassVar[str]
    summary: ClassVar[str]
    follows_target: ClassVar[bool] = True
    """If not, it starts on `own_domain`, beside `own_target`."""
    own_target: ClassVar[Target | None] = None
    own_domain: ClassVar[Domain] = ((0.0, 1.0),)

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        raise NotImplementedError

    def suits(self, target: Target | None, inputs: int) -> bool:
        raise NotImplementedError

    def parameter(self, name: str, inputs: int) -> Parameter:
        """Its declaration, with the range that holds for this many inputs."""
        return declared(type(self))[name][1]

    def applies(self, name: str) -> bool:
        """Whether a parameter has a meaning, as the others stand."""
        return True

    def note(self, name: str, domain: Domain) -> str:
        """What a parameter's value comes to, in a few words."""
        return ""

    def _check_whole(self, name: str) -> None:
        value, p = getattr(self, name), self.parameter(name, 1)
        if not (isinstance(value, Integral) and p.low <= int(value) <= p.high):
            raise InputError(f"The {name} must be a whole number from {p.low:,} to {p.high:,}, not {value}.")
