"""Edits that add and remove neurons. What is added is selected, and all else keeps its place and weights."""

from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Ints
from explorer.constructions.blocks import Block, BlockKind
from explorer.constructions.dense import check_inputs, dense, parse_sizes
from explorer.document.arrangement import (
    COLUMN,
    ROW,
    CanvasPoint,
    free_place,
    members,
    parts_of,
    rows,
    with_parts,
)
from explorer.document.document import Document
from explorer.document.id_runs import runs
from explorer.document.model import Model, Part
from explorer.document.scene import Scene
from explorer.document.tuning import hidden_activations
from explorer.document.wiring import add_links, remove_links, weights_into
from explorer.errors import InputError
from explorer.network import edits
from explorer.network.activations import IDENTITY, SIGMOID, STEP, Activation
from explorer.network.graph import ROLES, graph
from explorer.network.groups import Role
from explorer.network.network import Network
from explorer.targets.sets import rings

Item: TypeAlias = Literal["input", "neuron", "layer", "output"] | BlockKind
PLAIN: dict[Item, Role] = {"input": "input", "neuron": "hidden", "layer": "hidden", "output": "output"}


def with_selection(scene: Scene, ids: Ints) -> Scene:
    return scene.with_view(selected=runs(ids), selected_links=())


def add_item(scene: Scene, item: Item, at: CanvasPoint | None = None, count: int = 1) -> Scene:
    """Adds an item at a free place near `at`. A block is linked to the first inputs and output."""
    parts, block = parts_of(scene), None
    match item:
        case "input" | "neuron" | "layer" | "output":
            check_inputs(scene.network.inputs + (count if item == "input" else 0))
            shared = (group.activation for group in scene.network.groups if group.activation.joint)
            activation = next(shared, IDENTITY) if item == "output" else _usual_activation(scene)
            network, ids = edits.add_neurons(scene.network, count, PLAIN[item], activation)
        case _:
            block = Block.sized(item, scene.domain, sum(part.block is not None for part in parts))
            network, ids = block.add_to(scene.network)
    part = Part(runs(ids), at or (_column_for(scene, PLAIN.get(item, "hidden")), 0.0), block)
    scene = scene.with_network(network, (*parts, free_place(parts, part)))
    return with_selection(plug_in_block(scene, block, ids) if block else scene, ids)


def add_wired(scene: Scene, item: Item, count: int = 1) -> Scene:
    """Adds an item where it belongs, and wires it to what is there. Only a layer has a `count`.

    A neuron joins the selected hidden layer, or else the last. A layer goes before the outputs.
    The first hidden neuron or block takes the place of the links from the inputs to the outputs.
    """
    if item == "layer" or (item == "neuron" and not scene.network.hidden_units):
        return _append_layer(scene, count if item == "layer" else 1)
    flat = graph(scene.network)
    if item not in PLAIN:
        if not scene.network.hidden_units:
            direct = flat.between(flat.with_role("input"), flat.with_role("output")[:1])
            scene = remove_links(scene, np.column_stack([direct["source"], direct["target"]]))
        return add_item(scene, item)
    role = PLAIN[item]
    alike = [part for part in _parts_with_role(scene, role) if not part.is_block]
    if alike:
        chosen = [part for part in alike if np.isin(members(scene, part), scene.selected).any()]
        grown = grow_layer(scene, max(reversed(chosen or alike), key=lambda part: part.at[0]))
    else:
        grown = add_item(scene, item)
    new, now = grown.selected, graph(grown.network)
    if role != "input" and not len(now.between(None, new)):
        ends = _loose_ends(scene) if role == "output" else flat.with_role("input")
        grown = _link_if_any(grown, ends, new)
    if role == "input":
        for part in _parts_with_role(scene, "hidden") or _parts_with_role(scene, "output"):
            own = members(scene, part)
            feeders = np.setdiff1d(now.between(None, own)["source"], own)
            if len(feeders) < (len(part.block.position) if part.block else 1):
                grown = add_links(grown, new, own)
    if role != "output" and not len(graph(grown.network).between(new, None)):
        # With weight 0, so that the outputs stay as they are.
        network = edits.connect(grown.network, new, flat.with_role("output"), 0.0)
        grown = grown.with_network(network, parts_of(grown))
    return grown


def _append_layer(scene: Scene, count: int) -> Scene:
    """Puts a layer between the outputs and all that feeds them. The outputs move aside for it."""
    flat = graph(scene.network)
    outputs = flat.with_role("output")
    feeders = np.unique(flat.between(None, outputs)["source"])
    # A block is wired as a whole.
    blocks = [members(scene, part) for part in parts_of(scene) if part.block]
    sources = np.union1d(feeders, [k for own in blocks if np.isin(own, feeders).any() for k in own]).astype(
        int
    )
    sources = sources if len(sources) else _loose_ends(scene)
    last = _parts_with_role(scene, "output")
    x = max((part.at[0] for part in parts_of(scene) if part not in last), default=0.0) + COLUMN
    moved = [replace(p, at=(max(p.at[0], x + COLUMN), p.at[1])) if p in last else p for p in parts_of(scene)]
    y = float(np.mean([part.at[1] for part in last])) if last else 0.0
    return insert_layer(with_parts(scene, moved), sources, outputs, (x, y), count)


def _parts_with_role(scene: Scene, role: Role) -> list[Part]:
    alike = scene.network.with_role(role)
    return [part for part in parts_of(scene) if part.neurons[0][0] in alike]


def _loose_ends(scene: Scene) -> Ints:
    """The hidden parts that feed no other hidden one, or else the inputs and their lifts."""
    flat = graph(scene.network)
    hidden, ends = flat.with_role("hidden"), []
    for own in (members(scene, part) for part in _parts_with_role(scene, "hidden")):
        if np.isin(flat.between(own, hidden)["target"], own).all():
            ends.append(own)
    return np.sort(np.concatenate(ends or [flat.with_role("input"), flat.with_role("lift")]))


def _link_if_any(scene: Scene, sources: Ints, targets: Ints) -> Scene:
    return add_links(scene, sources, targets) if len(sources) and len(targets) else scene


def lifts_of(network: Network) -> dict[tuple[int, ...], int]:
    """Each lift's id, by the two inputs that it multiplies, counted from 0."""
    flat, inputs = graph(network), network.with_role("input")
    lifts = {lift: flat.between(None, lift) for lift in network.with_role("lift").tolist()}
    return {
        tuple(np.searchsorted(inputs, links["source"]).repeat(links["weight"].astype(int)).tolist()): lift
        for lift, links in lifts.items()
    }


def with_lifts(scene: Scene, pairs: Sequence[tuple[int, int]]) -> Scene:
    """Adds products of inputs in a column after them. They feed what the inputs feed, with weight 0."""
    flat, parts = graph(scene.network), parts_of(scene)
    network, new = edits.add_lifts(scene.network, pairs)
    if len(lifts := flat.with_role("lift")):
        x = _column_for(scene, "lift")
    else:
        left = _column_for(scene, "input")
        x = left + COLUMN
        parts = tuple(replace(p, at=(p.at[0] + COLUMN, p.at[1])) if p.at[0] > left else p for p in parts)
    # A link of weight 0 would contradict a block's numbers.
    closed = [*lifts, *(neuron for part in parts if part.block for neuron in members(scene, part))]
    fed = np.setdiff1d(flat.between(flat.with_role("input"), None)["target"], closed)
    network = edits.connect(network, new[:, None], fed, 0.0)
    part = free_place(parts, Part(runs(new), (x, 0.0)))
    return with_selection(scene.with_network(network, (*parts, part)), new)


def lifted_rings() -> Document:
    """A document of two rings that no line separates, and a step unit that does: x² + y² ≥ 0.49."""
    data = rings()
    network, lifts = edits.add_lifts(edits.add_neurons(edits.EMPTY, 2, "input")[0], [(0, 0), (1, 1), (0, 1)])
    network, unit = edits.add_neurons(network, 1, "output", STEP, -0.49)
    network = edits.connect(network, lifts, unit, [1.0, 1.0, 0.0])
    return Document(Scene(data, data.domain, Model(network=network)))


def plug_in_block(scene: Scene, block: Block, ids: Ints) -> Scene:
    flat = graph(scene.network)
    inputs, outputs = flat.with_role("input")[: len(block.position)], flat.with_role("output")[:1]
    return _link_if_any(_link_if_any(scene, inputs, ids), ids, outputs)


def insert_layer(scene: Scene, sources: Ints, targets: Ints, at: CanvasPoint, count: int) -> Scene:
    """Puts a new layer in place of the links from `sources` to `targets`."""
    old = graph(scene.network).between(sources, targets)
    scene = add_item(remove_links(scene, np.column_stack([old["source"], old["target"]])), "layer", at, count)
    new = scene.selected
    return _link_if_any(_link_if_any(scene, sources, new), new, targets)


def grow_layer(scene: Scene, part: Part) -> Scene:
    """Adds a neuron to a layer, linked like its last. Its outgoing weights are 0, so no output changes."""
    if part.is_block:
        raise InputError("A block has a fixed number of neurons. Open it first.")
    flat, last = graph(scene.network), int(members(scene, part)[-1])
    role = ROLES[flat.rows(last)["role"]]
    if role == "lift":
        raise InputError("Choose another product from Edit ▸ Add ▸ Lift.")
    check_inputs(scene.network.inputs + (role == "input"))
    network, new = edits.add_neurons(scene.network, 1, role, flat.activation(last))
    longer = Part(runs(np.append(members(scene, part), new)), part.at)
    longer = replace(longer, at=(part.at[0], part.at[1] + ROW * (rows(longer) - rows(part)) / 2))
    parts = tuple(longer if each == part else each for each in parts_of(scene))
    # A link of weight 0 would contradict a block's numbers.
    blocked = [neuron for each in parts if each.block for neuron in members(scene, each)]
    sources = np.setdiff1d(flat.between(None, last)["source"], blocked)
    network = edits.connect(network, new, np.setdiff1d(flat.between(last, None)["target"], blocked), 0.0)
    if len(sources):
        weights, bias = weights_into(scene.with_network(network), sources, new)
        network = edits.set_biases(edits.connect(network, sources[:, None], new, weights), new, bias)
    return with_selection(scene.with_network(network, parts), new)


def remove_neurons(scene: Scene, ids: Ints) -> Scene:
    return scene.with_network(edits.remove_neurons(scene.network, ids), parts_of(scene))


def with_dense(scene: Scene, text: str) -> Scene:
    """Replaces the network with a dense one of sizes such as "2-8-8-1". Activations and lifts stay."""
    sizes, hidden = parse_sizes(text), _usual_activation(scene)
    lifts = [
        (pair[0], pair[1]) for pair in lifts_of(scene.network) if len(pair) == 2 and max(pair) < sizes[0]
    ]
    kinds = {group.activation for group in scene.network.groups if group.role == "output"}
    output = kinds.pop() if len(kinds) == 1 else IDENTITY
    if output.curve or (output.joint and sizes[-1] == 1):
        output = IDENTITY if output.curve else SIGMOID
    scene = scene.with_network(edits.add_neurons(edits.EMPTY, sizes[0], "input")[0], ())
    scene = scene.with_network(dense(sizes, scene.domain, 0, hidden, output))
    return with_selection(with_lifts(scene, lifts) if lifts else scene, np.empty(0, int))


def _usual_activation(scene: Scene) -> Activation:
    """The activation for new hidden neurons: that of the first that bends, or else a sigmoid."""
    return next((each for each in hidden_activations(scene) if not each.curve and each != IDENTITY), SIGMOID)


def _column_for(scene: Scene, role: Role) -> float:
    """The x of the latest part with this role, or else the role's usual column."""
    xs = [part.at[0] for part in _parts_with_role(scene, role)]
    past = [part.at[0] + COLUMN for part in parts_of(scene) if role == "output"]
    return xs[-1] if xs else max([float(COLUMN * ROLES.index(role)), *past])
