"""A network as it is saved: a recipe or weights, and the parts in which it is drawn on the canvas."""

from typing import TypeAlias, get_args

from msgspec import Struct

from explorer.constructions.barron import Barron
from explorer.constructions.blocks import Block
from explorer.constructions.deep import Deep
from explorer.constructions.half_planes import EdgeByEdge
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.lookup import Lookup
from explorer.constructions.recipe import Subcircuit
from explorer.constructions.relu import Interpolant, Sawtooth, Tent
from explorer.constructions.ridges import Ridges
from explorer.constructions.towers import Towers
from explorer.constructions.waves import RoundTower, Waves
from explorer.constructions.within import Within
from explorer.document.id_runs import IdRuns
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.words import counted

Recipe: TypeAlias = (
    Towers
    | Interpolant
    | Tent
    | Sawtooth
    | Ridges
    | Waves
    | RoundTower
    | Barron
    | Kolmogorov
    | Lookup
    | Within
    | Deep
    | EdgeByEdge
)
RECIPES: tuple[type[Recipe], ...] = get_args(Recipe)


class Part(Struct, frozen=True, omit_defaults=True):
    """Neurons that stand together on the canvas: a single one, a layer or a block."""

    neurons: IdRuns
    at: tuple[float, float]
    """The position of its centre."""
    block: Block | None = None
    subcircuit: Subcircuit | None = None

    def __post_init__(self) -> None:
        if self.block and self.size != (needed := len(self.block.wiring.biases)):
            raise InputError(f"A block of this kind has {counted(needed, 'neuron')}, not {self.size}.")

    @property
    def is_block(self) -> bool:
        """Whether it is drawn as one node: a ready block, or a step of a compiled formula."""
        return bool(self.block or self.subcircuit)

    @property
    def size(self) -> int:
        return sum(stop - start for start, stop in self.neurons)


class Model(Struct, frozen=True, omit_defaults=True):
    recipe: Recipe | None = None
    """The construction that builds the network from the target. Without one, `network` holds it."""
    network: Network | None = None
    parts: tuple[Part, ...] = ()
    """The layout on the canvas. Neurons that are in no part are put in columns by their depth."""
    middle: IdRuns = ()
    """In a composition of two networks, the neurons that were the first one's outputs and feed the second."""

    @property
    def towers(self) -> Towers | None:
        """The recipe, if it is one for towers."""
        return self.recipe if isinstance(self.recipe, Towers) else None

    @property
    def tolerance(self) -> float:
        """The ε that the network was built to stay within, or 0 if it was not built for one."""
        return self.recipe.tolerance if self.recipe else 0
