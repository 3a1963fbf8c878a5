"""The Document: all that is saved, as one immutable value."""

from functools import lru_cache
from math import isqrt

from msgspec import Struct
from msgspec.structs import replace

from explorer.arrays import Domain
from explorer.constructions.towers import Towers
from explorer.document.view import View
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.domain import as_domain
from explorer.targets.formula import Formula
from explorer.targets.gallery import Example, gallery


class Model(Struct, frozen=True):
    """A network, given either by a recipe that follows the target or by its weights."""

    recipe: Towers | None = None
    network: Network | None = None


class Scene(Struct, frozen=True):
    target: Formula | None
    domain: Domain
    model: Model
    view: View = View()

    @property
    def network(self) -> Network:
        """Builds the network if need be, and raises InputError if the parts do not fit together."""
        return _network(self.target, self.domain, self.model.recipe, self.model.network)

    @property
    def window(self) -> Domain:
        """The part of the inputs that is plotted."""
        return self.view.window or self.domain

    @property
    def outputs(self) -> int:
        source = self.model.network or self.target
        return source.outputs if source else 0

    @property
    def names(self) -> tuple[str, ...]:
        return (self.target or Formula("0")).names(len(self.domain))

    def with_target(self, target: Formula | None, domain: Domain) -> "Scene":
        model = self.model
        if model.recipe and model.recipe.count > model.recipe.most(len(domain)):
            # Going from one input to two: keep the total.
            model = replace(model, recipe=replace(model.recipe, count=isqrt(model.recipe.count)))
        view = self.view if domain == self.domain else replace(self.view, window=None, picked=None)
        return Scene(target, domain, model, replace(view, output=0))

    def inputs_for(self, target: Formula | None) -> int:
        """How many inputs the scene would have with this target."""
        if self.model.network:
            return max(self.model.network.inputs, target.inputs if target else 1)
        return target.inputs if target else len(self.domain)

    def with_example(self, example: Example) -> "Scene":
        scene = self.with_target(Formula(example.formula), example.domain)
        recipe = scene.model.recipe
        return scene.with_recipe(replace(recipe, count=example.count)) if recipe else scene

    def with_recipe(self, recipe: Towers) -> "Scene":
        return replace(self, model=Model(recipe))


class Document(Struct, frozen=True):
    scene: Scene

    @property
    def network(self) -> Network:
        return self.scene.network

    def same_work(self, other: "Document") -> bool:
        """Whether the two differ at most in how they are looked at."""
        return replace(self, scene=replace(self.scene, view=other.scene.view)) == other


def opening() -> Document:
    """What the window shows at first."""
    first = gallery()[0]
    return Document(Scene(Formula(first.formula), first.domain, Model(Towers(first.count))))


@lru_cache(maxsize=4)
def _network(
    target: Formula | None, domain: Domain, recipe: Towers | None, network: Network | None
) -> Network:
    as_domain(domain)
    if target:
        target.check(domain)
    if recipe:
        if not target:
            raise InputError("Towers need a target. Type a formula.")
        return recipe.build(target, domain)
    if not network:
        raise InputError("There is neither a network nor a recipe for one.")
    check_fit(network, target, domain)
    return network


def check_fit(network: Network, target: Formula | None, domain: Domain) -> None:
    if network.inputs != len(domain):
        raise InputError(f"The network has {network.inputs} input(s), but the domain has {len(domain)}.")
    if target and target.outputs != network.outputs:
        raise InputError(f"The network has {network.outputs} output(s), but the target has {target.outputs}.")
