"""The playground's edits. They work on any wiring, so they can follow edits that were made in the diagram.

A neuron or a lift joins a network without changing its output. Another set, depth or activation gets
random weights, since those that were learnt before are then a poor start.
"""

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Ints
from explorer.document import building, tuning
from explorer.document.arrangement import COLUMN, ROW, CanvasPoint, columns_of, with_parts
from explorer.document.id_runs import runs
from explorer.document.model import Part
from explorer.document.points import with_data
from explorer.document.scene import Scene
from explorer.engine.runs import with_random_weights
from explorer.network import edits
from explorer.network.activations import Activation
from explorer.network.graph import graph
from explorer.network.network import Network
from explorer.targets.sets import SETS

MOST_LAYERS, MOST_NEURONS = 6, 16
"""The + buttons stop here. The diagram's editor goes further."""
MOST_PARAMETERS = 20_000
"""A larger network cannot be edited between two frames."""
FIRST_LAYER = 8
"""The neurons of a layer that has no other to take its size from."""
WIDTH, CLOSEST, LIFTS_X = 520, 90, 76
"""On the canvas: from the inputs to the outputs, the least between two layers, and from inputs to lifts."""


def hidden_layers(network: Network) -> list[Ints]:
    """The ids of the hidden neurons, by depth."""
    hidden = network.with_role("hidden")
    return [layer for column in columns_of(network) if len(layer := np.intersect1d(column, hidden))]


def choose_set(scene: Scene, title: str) -> Scene:
    return _restarted(with_data(scene, SETS[title]()))


def choose_activation(scene: Scene, name: str) -> Scene:
    return _restarted(tuning.with_hidden_activation(scene, Activation(name)))


def add_layer(scene: Scene) -> Scene:
    """Puts a layer before the outputs, with the size and the activation of the last."""
    count, activation = FIRST_LAYER, Activation("tanh")
    if layers := hidden_layers(scene.network):
        count = min(len(layers[-1]), MOST_NEURONS)
        activation = graph(scene.network).activation(int(layers[-1][-1]))
    scene = building.add_wired(scene, "layer", count)
    return _restarted(tuning.with_activation(scene, scene.selected, activation))


def remove_layer(scene: Scene) -> Scene:
    """Removes the last hidden layer. What fed it then feeds the outputs."""
    network, last = scene.network, hidden_layers(scene.network)[-1]
    sources = np.unique(graph(network).between(None, last)["source"])
    network = edits.connect(network, sources[:, None], network.with_role("output"))
    return _restarted(scene.with_network(edits.remove_neurons(network, last)))


def add_neuron(scene: Scene, layer: int) -> Scene:
    part = Part(runs(hidden_layers(scene.network)[layer]), (0, 0))
    return in_columns(building.grow_layer(in_columns(scene), part))


def remove_neuron(scene: Scene, layer: int) -> Scene:
    return in_columns(building.remove_neurons(scene, hidden_layers(scene.network)[layer][-1:]))


def toggle_lift(scene: Scene, pair: tuple[int, int]) -> Scene:
    if (lift := building.lifts_of(scene.network).get(pair)) is None:
        return in_columns(building.with_lifts(scene, [pair]))
    return in_columns(building.remove_neurons(scene, np.array([lift])))


def in_columns(scene: Scene) -> Scene:
    """The scene with nothing selected and a column for each layer, close enough to fill a square panel."""
    network = scene.network
    inputs, lifts = network.with_role("input"), network.with_role("lift")
    layers = [*hidden_layers(network), network.with_role("output")]
    left = LIFTS_X if len(lifts) else 0
    pitch = float(np.clip((WIDTH - left) / len(layers), CLOSEST, COLUMN))
    # The lifts stand below the inputs, out of the way of their links.
    places: list[CanvasPoint] = [
        (0, -ROW * (len(lifts) + bool(len(lifts))) / 2),
        (left, ROW * (len(inputs) + 1) / 2),
    ]
    places += [(left + pitch * (k + 1), 0) for k in range(len(layers))]
    placed = zip([inputs, lifts, *layers], places, strict=True)
    parts = [Part(runs(ids), (float(x), float(y))) for ids, (x, y) in placed if len(ids)]
    return replace(with_parts(scene, parts), view=scene.view.without_selection())


def _restarted(scene: Scene) -> Scene:
    return with_random_weights(in_columns(scene))
