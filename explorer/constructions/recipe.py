"""What all recipes have in common."""

from math import inf
from typing import Any, ClassVar, Self

from msgspec import Struct
from msgspec.structs import replace

from explorer.arrays import Domain, Floats, Function
from explorer.constructions.parameters import Parameter, declared
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.target import Target


class Subcircuit(Struct, frozen=True):
    """The neurons that compute one step of a compiled formula. Its value is a weighted sum of neurons."""

    label: str
    """Of the operation, such as × or max."""
    text: str
    """The part of the formula that it stands for."""
    exits: tuple[int, ...]
    weights: tuple[float, ...]
    offset: float

    def __post_init__(self) -> None:
        if len(self.exits) != len(self.weights):
            raise InputError("A block of a compiled formula needs a weight for each neuron of its sum.")


class Construction(Struct, frozen=True):
    """A few declared parameters, from which a network follows. Its tag names it in files and commands."""

    title: ClassVar[str]
    summary: ClassVar[str]
    follows_target: ClassVar[bool] = True
    """If not, it starts on `own_domain`, beside `own_target`. So it does if no target at hand suits it."""
    own_target: ClassVar[Target | None] = None
    own_domain: ClassVar[Domain] = ((0.0, 1.0),)
    lends_target: ClassVar[bool] = True
    """Whether the target that it had is offered to the recipe that is chosen next."""
    kept_for_data: ClassVar[bool] = False
    """Whether keeping it is the first choice when a table that it suits is opened."""

    @property
    def tolerance(self) -> float:
        """The ε that the network is built to stay within, or 0 if it is not built for one."""
        return 0

    @property
    def has_towers(self) -> bool:
        return False

    @property
    def marks_joints(self) -> bool:
        """Whether the plot marks where its ReLUs bend the output."""
        return False

    def own_problem(self) -> tuple[Target | None, Domain]:
        """The target and the domain that it starts on, if it does not follow the user's."""
        return self.own_target, self.own_domain

    def build(self, target: Function | Data | None, domain: Domain) -> Network:
        raise NotImplementedError

    def proven_bound(self, target: Target | None, domain: Domain) -> float:
        """A bound on the network's error that its construction proves; infinite if it proves none."""
        return inf

    def subcircuits(self, target: Target | None, domain: Domain) -> dict[range, Subcircuit]:
        """The blocks in which the diagram shows the network, by the ids of their neurons."""
        return {}

    def suits(self, target: Target | None, inputs: int) -> bool:
        raise NotImplementedError

    def parameter(self, name: str, inputs: int) -> Parameter:
        """Its declaration, with the range that holds for this many inputs."""
        return declared(type(self))[name][1]

    def most_for(self, name: str, target: Target | None) -> int | None:
        """The value past which a count changes nothing more for this target, if there is one."""
        return None

    def applies(self, name: str) -> bool:
        """Whether a parameter has a meaning, as the others stand."""
        return True

    def note(self, name: str, domain: Domain) -> str:
        """What a parameter's value comes to, in a few words."""
        return ""

    def facets(self, target: Target | None, domain: Domain) -> Floats | None:
        """The flat triangles of its surface, if it has them: shape (triangles, 3, inputs + outputs)."""
        return None

    def tower_count(self, network: Network) -> int | None:
        """How many towers a network of this recipe has, if it has towers."""
        return None

    def value(self, name: str) -> Any:
        """A parameter's value, as its control shows it."""
        return getattr(self, name)

    def for_inputs(self, inputs: int) -> Self:
        """The recipe, made smaller if it would be past its limit with so many inputs."""
        return self

    def with_value(self, name: str, value: object) -> Self:
        """The recipe with one parameter set, as its control sets it."""
        return replace(self, **{name: value})

    def with_tolerance(self, error: float) -> Self:
        """The recipe for another ε. One that has no ε stays as it is."""
        return self

    def for_any_target(self) -> Self:
        """The recipe without the options that suit only some targets."""
        return self

    def successor(self) -> "Construction | None":
        """The recipe to try in its place, for a target that it does not suit."""
        return None
