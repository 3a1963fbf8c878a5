"""Edits of a scene's numbers. An edit that contradicts a recipe or a block also removes that."""

from math import copysign

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from explorer.arrays import Ints, distinct, find
from explorer.constructions.blocks import Block
from explorer.document import arrangement
from explorer.document.id_runs import among
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.network import edits
from explorer.network.activations import JOINT, Activation
from explorer.network.graph import graph
from explorer.network.network import Network


def with_weights(scene: Scene, sources: ArrayLike, targets: ArrayLike, values: ArrayLike) -> Scene:
    network = edits.set_weights(scene.network, sources, targets, values)
    return dissolve_blocks(scene, np.append(sources, targets)).with_network(network)


def with_all_weights(scene: Scene, network: Network) -> Scene:
    """Takes all the weights from a network of the same neurons, such as training gives."""
    blocks = any(part.block for part in scene.model.parts)
    return (dissolve_blocks(scene, network.neurons) if blocks else scene).with_network(network)


def with_biases(scene: Scene, ids: ArrayLike, values: ArrayLike) -> Scene:
    return dissolve_blocks(scene, ids).with_network(edits.set_biases(scene.network, ids, values))


def with_frozen(scene: Scene, sources: ArrayLike, targets: ArrayLike, frozen: bool) -> Scene:
    """Freezes or thaws links; a neuron paired with itself is its bias. Blocks and results are kept."""
    changed = scene.with_network(edits.set_frozen(scene.network, sources, targets, frozen))
    return replace(changed, training=scene.training)


def with_selection_frozen(scene: Scene, frozen: bool) -> Scene:
    """Freezes or thaws the selected links, or the selected neurons' biases and the weights into them."""
    ids = scene.selected
    links = graph(scene.network).between(None, ids)
    own = np.column_stack([np.append(links["source"], ids), np.append(links["target"], ids)])
    pairs = own if len(ids) else np.array(scene.view.selected_links, int).reshape(-1, 2)
    return with_frozen(scene, pairs[:, 0], pairs[:, 1], frozen)


def with_activation(scene: Scene, ids: ArrayLike, activation: Activation) -> Scene:
    return dissolve_blocks(scene, ids).with_network(edits.set_activation(scene.network, ids, activation))


def hidden_neurons(scene: Scene) -> Ints:
    """The hidden neurons, without those that join the two halves of a composed network."""
    hidden, middle = scene.network.with_role("hidden"), scene.model.middle
    return np.setdiff1d(hidden, among(middle, hidden), assume_unique=True) if middle else hidden


def hidden_activations(scene: Scene) -> list[Activation]:
    """The distinct activations of the hidden neurons, from the inputs on."""
    groups = (group for group in scene.network.groups if group.role == "hidden")
    own = (group for group in groups if len(among(scene.model.middle, group.neurons)) < group.size)
    return list(dict.fromkeys(group.activation for group in own))


def with_hidden_activation(scene: Scene, activation: Activation) -> Scene:
    """Gives all hidden layers an activation. The weights, the outputs and the places stay."""
    return _with_activation_in_place(scene, hidden_neurons(scene), activation)


def activation_targets(scene: Scene, ids: Ints) -> Ints:
    """Those of the selected neurons that a choice of activation is for: outputs only if none is hidden."""
    hidden = ids[find(hidden_neurons(scene), ids)[0]]
    return hidden if len(hidden) else ids


def with_selection_activation(scene: Scene, activation: Activation) -> Scene:
    """Gives the selected neurons an activation, or all hidden layers if none is selected."""
    if not len(ids := scene.selected):
        return with_hidden_activation(scene, activation)
    return _with_activation_in_place(
        scene, ids if activation.joint else activation_targets(scene, ids), activation
    )


def _with_activation_in_place(scene: Scene, ids: Ints, activation: Activation) -> Scene:
    if not len(ids):
        return scene
    return with_activation(arrangement.with_parts(scene, arrangement.parts_of(scene)), ids, activation)


def with_relus(scene: Scene) -> Scene:
    """Turns hidden units that are not piecewise linear into ReLUs, and such outputs into plain sums.

    A softmax after hidden units stays, since its logits have the regions.
    """
    kept = JOINT if scene.network.hidden_units else ()
    for role, name in (("hidden", "relu"), ("output", "identity")):
        groups = (group for group in scene.network.groups if group.role == role)
        if ids := [
            g.neurons for g in groups if not g.activation.spec.straight and g.activation.name not in kept
        ]:
            scene = with_activation(scene, np.concatenate(ids), Activation(name))
    return scene


def with_step(
    scene: Scene, neuron: int, position: float | None = None, steepness: float | None = None
) -> Scene:
    """Sets the position −b/w or the steepness |w| of a neuron with one source, and keeps the other."""
    flat = graph(scene.network)
    links = flat.between(None, neuron)
    if len(links) != 1 or not links["weight"][0]:
        raise InputError("Only a neuron with one weight, which is not zero, has a step position.")
    if steepness is not None and steepness <= 0:
        raise InputError("The steepness must be above zero.")
    source, _, weight = links[0].tolist()
    if position is None:
        position = -float(flat.rows(neuron)["bias"]) / weight
    if steepness is not None:
        weight = copysign(steepness, weight)
    bias = 0.0 - weight * position
    # A hard step needs the product to its last bit, to fire exactly at its position.
    if flat.activation(neuron).name != "step":
        bias = float(f"{bias:.15g}")
    return with_biases(with_weights(scene, source, neuron, weight), neuron, bias)


def with_block(scene: Scene, index: int, block: Block) -> Scene:
    """Gives the block of `scene.model.parts[index]` new numbers."""
    parts = list(scene.model.parts)
    parts[index] = replace(parts[index], block=block)
    ids = among(parts[index].neurons, scene.network.neurons)
    return scene.with_network(block.written_to(scene.network, ids), tuple(parts))


def dissolve_blocks(scene: Scene, ids: ArrayLike) -> Scene:
    """Turns the blocks that hold any of these neurons into plain neurons."""
    touched = distinct(np.asarray(ids, int))
    held = [among(part.neurons, touched) for part in scene.model.parts if part.block]
    inside = np.sort(np.concatenate([np.empty(0, int), *held]))
    return arrangement.ungroup_parts(scene, inside) if len(inside) else scene
