"""Planes through many inputs."""

import csv

import numpy as np
import pytest
from msgspec.structs import replace

import explorer
from explorer.document.planes import with_informative_plane
from explorer.document.points import with_data
from explorer.engine.sweeps import parse_sweep
from explorer.figures.slices import on_plot
from explorer.figures.themes import LIGHT
from explorer.targets.data import Data
from explorer.targets.formula import Formula
from explorer.topics.registry import VIEWS, draw_view
from explorer.work import finish

INPUTS = 70
RNG = np.random.default_rng(0)
CENTRES = RNG.normal(size=(3, INPUTS)) * (np.arange(INPUTS) > 3)
LABELS = np.arange(90) % 3
ROWS = CENTRES[LABELS] + RNG.normal(size=(90, INPUTS)) * (np.arange(INPUTS) > 3)
DATA = Data(ROWS, np.eye(3)[LABELS], tuple(f"p{k}" for k in range(INPUTS)), ("a", "b", "c"))
NETWORK = explorer.Network.from_layers(
    [(CENTRES.T / 20, np.zeros(3), "tanh"), (9 * np.eye(3), [0] * 3, "softmax")]
)
BARE = with_informative_plane(explorer.api.as_document(NETWORK, None, None).scene)
WITH_ROWS = with_data(BARE, DATA, "keep")


def grid(scene):
    return np.stack(np.meshgrid(*(np.linspace(*side, 9) for side in scene.window)), axis=-1).reshape(-1, 2)


@pytest.mark.parametrize("scene", [BARE, WITH_ROWS])
def test_the_plot_shows_every_class_with_the_network_s_own_values(scene):
    places = grid(scene)
    points = np.array([scene.to_inputs(place) for place in places])
    assert np.allclose(on_plot(scene)(places), NETWORK(points))
    assert (NETWORK(points).max(axis=0) > 0.95).all()
    assert np.allclose(scene.on_slice(tuple(points[7])), places[7])
    assert scene.on_slice(tuple(points[7] + np.eye(INPUTS)[9])) is None


def test_rows_lie_in_the_regions_of_their_classes():
    assert (on_plot(WITH_ROWS)(WITH_ROWS.to_plot(ROWS)).argmax(axis=1) == LABELS).all()


@pytest.mark.parametrize("weight", [0, 1, 1e300])
def test_one_neuron_gets_a_plane_or_keeps_its_axes(weight):
    network = explorer.Network.from_layers([(np.full((20, 1), weight), [0], "sigmoid")])
    scene = with_informative_plane(explorer.api.as_document(network, None, None).scene)
    assert (np.ptp(on_plot(scene)(grid(scene))) > 0.99) == (weight > 0)


@pytest.mark.parametrize("scene", [BARE, WITH_ROWS])
def test_every_view_is_drawn(scene):
    view = replace(scene.view, selected=((5, 6),), probe=scene.to_inputs((0.5, 0.5)))
    for name, kind in VIEWS.items():
        if kind.applies(scene):
            assert finish(draw_view(name, replace(scene, view=view), LIGHT, (300, 200)))
    assert finish(draw_view("2d", scene, LIGHT, (300, 200))).plots[0].x.label == "u, a mix of 70 inputs"


def test_it_is_saved_and_exported(tmp_path):
    explorer.save(NETWORK, tmp_path / "net.onnx")
    document = explorer.load(tmp_path / "net.onnx")
    explorer.save(document, tmp_path / "net.nnx")
    assert explorer.load(tmp_path / "net.nnx").scene.plane == document.scene.plane is not None
    explorer.export_figure(explorer.Document(WITH_ROWS), tmp_path / "rows.csv")
    header, *rows = csv.reader((tmp_path / "rows.csv").read_text().splitlines())
    assert header[INPUTS : INPUTS + 2] == ["u", "v"]
    assert np.allclose(np.array(rows, float)[:, INPUTS : INPUTS + 2], WITH_ROWS.to_plot(ROWS))


def test_a_formula_or_a_held_input_brings_back_the_inputs_axes():
    assert not BARE.with_target(Formula("x1, x2, x3"), BARE.domain).plane
    held = parse_sweep("hold.x9", BARE).apply(BARE, 0.5)
    assert not held.plane and held.fixed[8] == 0.5
