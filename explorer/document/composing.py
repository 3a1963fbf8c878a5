"""Edits that feed a scene's network into a second one.

The middle neurons stay in the network, so that the editor and training work on both halves as on any other.
"""

from msgspec.structs import replace

from explorer.arrays import Ints
from explorer.document.clipboard import paste_neurons
from explorer.document.document import blank_document
from explorer.document.id_runs import among, runs
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.network.composition import chain_networks, merge_linear
from explorer.network.network import Network


def is_composed(scene: Scene) -> bool:
    return bool(scene.model.middle and scene.model.network)


def middle_neurons(scene: Scene) -> Ints:
    return among(scene.model.middle, scene.network.with_role("hidden"))


def merged_network(scene: Scene) -> Network:
    """The scene's network without its linear middle neurons."""
    return merge_linear(scene.network, middle_neurons(scene)) if is_composed(scene) else scene.network


def with_second(scene: Scene, second: Network) -> Scene:
    """Feeds the scene's network into a second one. An earlier composition is merged, and is now the first."""
    network, middle = chain_networks(merged_network(scene), second)
    return _with_middle(scene, network, middle)


def with_merged(scene: Scene) -> Scene:
    """Makes a composition one plain network."""
    if not is_composed(scene):
        raise InputError("There is nothing to merge, since the network is not a composition of two.")
    network = merged_network(scene)
    return _with_middle(scene, network, network.neurons[:0])


def copied_network(text: str) -> Network:
    """The network that the clipboard's text holds."""
    network = paste_neurons(blank_document().scene, text).network
    if not (network.inputs and network.outputs):
        raise InputError("The copy lacks a network's inputs or outputs. Select all of it, and copy again.")
    return network


def _with_middle(scene: Scene, network: Network, middle: Ints) -> Scene:
    scene = scene.with_network(network, ())
    return replace(
        scene, model=replace(scene.model, middle=runs(middle)), view=scene.view.without_selection()
    )
