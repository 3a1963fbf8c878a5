"""The playground's edits, and what it asks of sets and of training."""

import numpy as np
import pytest

import explorer
from explorer.constructions.dense import blank_network
from explorer.document.arrangement import layer_sizes
from explorer.document.building import lifts_of
from explorer.document.document import default_document
from explorer.document.model import Model
from explorer.document.points import is_playground, with_data
from explorer.document.scene import Scene
from explorer.learning.settings import Settings
from explorer.learning.training import training
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.targets.sets import SETS, rings, spirals
from explorer.topics.playground import edits, new_playground
from explorer.ui.topics.playground.sets import CAPTIONS
from explorer.work import finish
from tests.document.test_saved import FOLDER


def test_every_set_has_a_button_and_keeps_the_shape():
    assert set(CAPTIONS) == set(SETS)
    for title in SETS:
        scene = edits.choose_set(new_playground().scene, title)
        assert is_playground(scene) and layer_sizes(scene.network) == [2, 8, 8, 1]
        assert np.ptp(scene.network(scene.target.points)) > 0.1


def test_a_neuron_or_a_lift_joins_without_changing_the_output():
    scene = new_playground().scene
    grown = edits.toggle_lift(edits.toggle_lift(edits.add_neuron(scene, 0), (0, 1)), (1, 1))
    assert layer_sizes(grown.network) == [2, 9, 8, 1] and set(lifts_of(grown.network)) == {
        (0, 1),
        (1, 1),
    }
    back = edits.remove_neuron(edits.toggle_lift(edits.toggle_lift(grown, (0, 1)), (1, 1)), 0)
    assert back.network.parameter_count == scene.network.parameter_count
    for each in grown, back:
        np.testing.assert_allclose(each.network(scene.target.points), scene.network(scene.target.points))


def test_layers_stay_fully_linked_down_to_none_and_back():
    scene = edits.toggle_lift(new_playground().scene, (0, 0))
    scene = edits.remove_layer(edits.remove_layer(scene))
    assert (layer_sizes(scene.network), scene.network.parameter_count) == ([2, 1], 3 + 1)
    scene = edits.remove_neuron(edits.choose_activation(edits.add_layer(scene), "gelu"), 0)
    network = edits.add_layer(scene).network
    assert (layer_sizes(network), network.parameter_count) == ([2, 7, 7, 1], 4 * 7 + 8 * 7 + 8)
    assert [group.activation.name for group in network.weighted] == ["gelu", "gelu", "sigmoid"]


@pytest.mark.parametrize("sizes", [[1, 5, 3, 1], [2, 5, 3, 1], [3, 5, 3, 4]])
def test_a_set_keeps_the_hidden_layers_of_a_dense_network(sizes):
    scene = Scene(Formula("x"), ((0.0, 1.0),) * sizes[0], Model(network=blank_network(sizes, "relu")))
    network = with_data(scene, spirals()).model.network
    assert layer_sizes(network) == [2, 5, 3, 1]
    assert [group.activation.name for group in network.weighted[:2]] == ["relu", "relu"]
    assert with_data(default_document().scene, spirals()).model.towers


@pytest.mark.parametrize("method", ["auto", "adam", "l-bfgs"])
@pytest.mark.parametrize("bias", [-100.0, 0.5])
def test_training_names_a_dead_network_and_only_that(method, bias):
    data = rings()
    layers = (np.eye(2), [2, 2], "relu"), (np.eye(2) / 9, [bias, bias], "relu"), ([[1], [1]], [0], "sigmoid")
    settings = Settings(method=method, epochs=30, held_out=0.2)
    reason = finish(training(Network.from_layers(layers), data.points, data.values, settings, classes=True))
    assert reason.startswith("The network is dead") == (bias < 0)


def test_a_saved_playground_is_one():
    assert is_playground(explorer.load(FOLDER / "playground.nnx").scene)
