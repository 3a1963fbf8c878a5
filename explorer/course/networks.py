"""The keys of a scene that give its network, and those that change it."""

from statistics import fmean
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from explorer.constructions import boolean
from explorer.constructions.blocks import Block, BlockKind
from explorer.constructions.dense import blank_network, dense, parse_sizes
from explorer.constructions.neuron import best_neuron
from explorer.document import building, composing, logic, tuning, wiring
from explorer.document.model import RECIPES, Model, Part
from explorer.document.scene import Scene
from explorer.engine.runs import problem
from explorer.errors import InputError
from explorer.learning.starts import reinitialised
from explorer.network import edits
from explorer.network.activations import Activation
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.topics.toml_tables import TomlTable, check_keys, merge_fields

Natural = Annotated[int, Meta(ge=0)]


class LayerSpec(Struct, forbid_unknown_fields=True):
    weights: list[list[float]]
    """A row for each input, and a column for each unit."""
    biases: list[float]
    activation: str = "identity"


class ShapeSpec(Struct, forbid_unknown_fields=True):
    sizes: str
    activation: str = "sigmoid"
    output: str = ""
    seed: Natural = 0


class SecondSpec(Struct, forbid_unknown_fields=True):
    layers: list[LayerSpec]


class UnitSpec(Struct, forbid_unknown_fields=True):
    weights: list[float]
    threshold: float


class BlockSpec(Struct, forbid_unknown_fields=True):
    kind: BlockKind
    position: float | tuple[float, ...]
    width: float | tuple[float, ...] = 1.0
    height: float = 1.0
    steepness: float = 100.0
    input: Natural = 0


def with_recipe(scene: Scene, table: TomlTable) -> Scene:
    """Sets the recipe. One of the type that the scene has already keeps the parameters that are not named."""
    kinds = {str(kind.__struct_config__.tag): kind for kind in RECIPES}
    recipe, table = scene.model.recipe, dict(table)
    if (name := table.pop("type", None)) is not None:
        check_keys([str(name)], kinds)
        recipe = recipe if isinstance(recipe, kinds[name]) else kinds[name]()
    if not recipe:
        raise InputError(f"The scene has no recipe yet. Give its type: {', '.join(kinds)}.")
    recipe = merge_fields(recipe, table)
    if recipe.follows_target or (scene.target and recipe.suits(scene.target, len(scene.domain))):
        scene = scene.with_recipe(recipe)
    else:
        scene = scene.with_construction(recipe)
    _ = scene.network  # Its parameters are checked as it is built.
    return scene


def with_layers(scene: Scene, layers: list[LayerSpec]) -> Scene:
    return _with_given_network(scene, _layered_network(layers))


def with_second(scene: Scene, second: SecondSpec | Literal["itself"]) -> Scene:
    """Feeds the scene's network into a second one."""
    if isinstance(second, SecondSpec):
        return composing.with_second(scene, _layered_network(second.layers))
    return composing.with_second(scene, composing.merged_network(scene))


def with_merged(scene: Scene, _: bool) -> Scene:
    return composing.with_merged(scene)


def with_shape(scene: Scene, shape: ShapeSpec) -> Scene:
    """Sets a dense network of random weights: with a target, those that training starts from."""
    sizes = parse_sizes(shape.sizes)
    last = shape.output or ("sigmoid" if scene.has_classes else "identity")
    scene = _with_given_network(scene, blank := blank_network(sizes, shape.activation, last))
    if scene.target:
        return _with_given_network(scene, reinitialised(*problem(scene), shape.seed))
    network = dense(sizes, scene.domain, shape.seed)
    for group, wanted in zip(network.groups[1:], blank.groups[1:], strict=True):
        network = edits.set_activation(network, group.neurons, wanted.activation)
    return _with_given_network(scene, network)


def with_unit(scene: Scene, unit: UnitSpec) -> Scene:
    return _with_given_network(scene, boolean.unit(unit.weights, unit.threshold))


def with_blocks(scene: Scene, blocks: list[BlockSpec]) -> Scene:
    """Adds blocks as if they were dropped on the canvas, between the inputs and one output."""
    domain, scene = scene.domain, _with_given_network(scene, edits.EMPTY)
    for _ in domain:
        scene = building.add_item(scene, "input")
    scene = building.add_item(replace(scene, domain=domain), "output")
    for each in blocks:
        sides = 2 if each.kind == "tower2" else 1
        if each.input + sides > len(domain) or (each.input and sides > 1):
            raise InputError(f"This {each.kind} needs an input that the domain does not have.")
        position, width = (v if isinstance(v, tuple) else (v,) * sides for v in (each.position, each.width))
        block = Block(each.kind, position, width, each.height, each.steepness)
        scene = building.add_item(scene, each.kind)
        entries, weight = block.entries(scene.selected, 0)
        scene = tuning.with_block(scene, len(scene.model.parts) - 1, block)
        if each.input:
            network = edits.disconnect(scene.network, 0, entries)
            scene = scene.with_network(edits.connect(network, each.input, entries, weight))
    return _without_selection(
        replace(scene, model=replace(scene.model, parts=_centre_columns(scene.model.parts)))
    )


def with_named_network(
    scene: Scene, name: Literal["empty", "rows", "compact", "best neuron", "fixed"]
) -> Scene:
    if name == "fixed":
        return scene.with_network(scene.network)
    if name == "empty":
        return _with_given_network(scene, edits.EMPTY)
    if name == "best neuron":
        if not (isinstance(scene.target, Data) and logic.has_two_classes(scene)):
            raise InputError("The best neuron needs data of two classes.")
        return _with_given_network(scene, best_neuron(scene.target))
    if not (table := logic.table_of(scene)):
        raise InputError("This network needs a truth table as its target.")
    return _with_given_network(scene, (boolean.by_rows if name == "rows" else boolean.compact)(table))


def with_lifts(scene: Scene, pairs: list[tuple[int, int]]) -> Scene:
    return _without_selection(building.with_lifts(scene, pairs))


def with_weights(scene: Scene, links: list[tuple[int, int, float]]) -> Scene:
    """Sets weights, and adds any link that is not there yet."""
    for source, target, weight in links:
        scene = scene.with_network(edits.connect(scene.network, source, target))
        scene = tuning.with_weights(scene, source, target, weight)
    return scene


def without_links(scene: Scene, links: list[tuple[int, int]]) -> Scene:
    return wiring.remove_links(scene, links)


def with_biases(scene: Scene, biases: list[tuple[int, float]]) -> Scene:
    for neuron, bias in biases:
        scene = tuning.with_biases(scene, [neuron], bias)
    return scene


def with_activations(scene: Scene, activations: dict[str, list[int]]) -> Scene:
    for name, neurons in activations.items():
        scene = tuning.with_activation(scene, neurons, Activation(name))
    return scene


def _layered_network(layers: list[LayerSpec]) -> Network:
    return Network.from_layers((each.weights, each.biases, each.activation) for each in layers)


def _centre_columns(parts: tuple[Part, ...]) -> tuple[Part, ...]:
    """Centres each column on one line, since the canvas puts what is added below what is there."""

    def middle(x: float) -> float:
        return fmean(part.at[1] for part in parts if part.at[0] == x)

    return tuple(replace(part, at=(part.at[0], part.at[1] - middle(part.at[0]))) for part in parts)


def _without_selection(scene: Scene) -> Scene:
    return replace(scene, view=scene.view.without_selection())


def _with_given_network(scene: Scene, network: Network) -> Scene:
    return scene.with_model(Model(network=network))
