"""Every plot, the error and the report, for scenes that are half built or out of all proportion."""

import json

import numpy as np
import pytest
from msgspec.structs import replace

from explorer import api, cli
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.engine.jobs import ErrorSearch, Request
from explorer.engine.plots import error_job, plot2d_job, plot3d_job, readout_job
from explorer.figures.marks import Points, Surface
from explorer.figures.plot2d.frames import frames
from explorer.figures.plot3d.axes3d import decorate_space
from explorer.figures.themes import LIGHT
from explorer.network import edits
from explorer.network.network import Network
from explorer.targets.formula import Formula


def dense(*sizes, scale=1.0, activation="tanh"):
    random = np.random.default_rng(0)
    kinds = [activation] * (len(sizes) - 2) + ["identity"]
    return Network.from_layers(
        (random.uniform(-1, 1, (m, n)) * scale, random.normal(size=n), kind)
        for m, n, kind in zip(sizes, sizes[1:], kinds, strict=False)
    )


def loose(*roles):
    network = edits.EMPTY
    for role in roles:
        network = edits.add_neurons(network, 1, role)[0]
    return network


def scene_of(network, text="", **view):
    target = Formula(text) if text else None
    inputs = max(network.inputs, target.inputs if target else 1)
    return Scene(target, ((-2.0, 2.0),) * inputs, Model(network=network), View(**view))


def last(job, scene, *more):
    request = Request(scene.plotted, ErrorSearch(scene.plotted), LIGHT, (600, 300), preview=True)
    return [result for result in job(request, *more) if result][-1]


SCENES = {
    "empty": scene_of(loose()),
    "only a target": scene_of(loose(), "x y"),
    "no inputs": scene_of(loose("output"), "x"),
    "no outputs": scene_of(loose("input", "hidden"), "x"),
    "no outputs, two inputs": scene_of(loose("input", "input", "hidden")),
    "unwired": scene_of(loose("input", "input", "hidden", "output"), "x"),
    "target with more inputs": scene_of(dense(1, 3, 1), "x + y + z"),
    "target with more outputs": scene_of(dense(1, 3, 1), "x, 2x"),
    "huge": scene_of(dense(1, 3, 1, scale=1e150, activation="relu"), "x"),
    "huge, two inputs": scene_of(dense(2, 3, 1, scale=1e150, activation="relu"), "x"),
    "steep": scene_of(dense(1, 3, 1, scale=1e308, activation="sigmoid"), "x"),
    "overflowing": scene_of(dense(1, 3, 3, 1, scale=1e300, activation="relu"), "x"),
    "overflowing, two inputs": scene_of(dense(2, 3, 3, 1, scale=1e300, activation="relu"), "x"),
    "12 inputs": scene_of(dense(12, 3, 1), "x12", axes=(7, 3)),
}


@pytest.mark.parametrize("name", SCENES)
def test_everything_copes(name, tmp_path, capsys):
    bare = SCENES[name]
    ids = bare.network.neurons[-2:-1].tolist()
    view = replace(bare.view, selected=tuple((k, k + 1) for k in ids), probe=bare.fixed, picked=bare.fixed)
    for scene in (bare, replace(bare, view=view)):
        figure = last(plot2d_job, scene).value
        assert all(np.isfinite(frame.gain).all() for frame in frames(figure, LIGHT, 600, 300))
        if len(scene.axes) == 2:
            space = last(plot3d_job, scene).value
            assert decorate_space(space, space.camera, LIGHT, 600, 300).behind
        assert ("network" in last(readout_job, scene, (0.5,) * len(scene.axes)).value[1]) == bool(
            scene.outputs
        )
    assert ("No output" in last(plot2d_job, bare).value.plots[0].title) == (not bare.outputs)
    error = last(error_job, bare).detail
    api.save(Document(bare), tmp_path / "a.nnx")
    assert cli.main(["report", str(tmp_path / "a.nnx"), "--json"]) == 0
    facts = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert facts["max_error"] == (error and error.worst) and facts["inputs"] == bare.network.inputs
    assert facts["note"] or not ("overflowing" in name or bare.mismatch)


def test_a_slice_is_the_network_with_the_other_inputs_held():
    fixed = tuple(np.linspace(-1, 1, 100).tolist())
    scene = scene_of(dense(100, 3, 1, scale=0.2), axes=(70, 3), fixed=fixed)
    (surface,) = last(plot3d_job, scene).value.marks
    points = np.tile(fixed, (len(surface.xs), 1))
    points[:, 70], points[:, 3] = surface.xs, surface.ys[5]
    np.testing.assert_allclose(surface.z[:, 5], scene.network(points)[:, 0], atol=1e-5)


def test_the_worst_error_is_ringed_only_on_its_slice():
    scene = scene_of(dense(3, 1, scale=0), "exp(x + y + z)")
    for z, rings in ((0.0, []), (2.0, [[2, 2]])):
        marks = last(plot3d_job, replace(scene, view=View(fixed=(0.0, 0.0, z)))).value.marks
        assert [mark.points[0, :2].tolist() for mark in marks if isinstance(mark, Points)] == rings


@pytest.mark.parametrize("before", [True, False])
def test_a_selected_neuron_is_plotted_before_and_after_its_activation(before):
    network = Network.from_layers([([[2.0], [-1.0]], [0.5], "tanh"), ([[3.0]], [0.0], "identity")])
    scene = scene_of(network, selected=((2, 3),), before_activation=before)
    space = last(plot3d_job, scene).value
    (surface,) = (mark for mark in space.marks if isinstance(mark, Surface))
    z = 2 * surface.xs[:, None] - surface.ys + 0.5
    np.testing.assert_allclose(surface.z, z if before else np.tanh(z), atol=1e-5)
    assert ("before" in space.title) == before
    _, first, second = last(plot2d_job, replace(scene, view=replace(scene.view, axes=(1,)))).value.plots
    y, z = (first if before else second).marks[0].points.T
    np.testing.assert_allclose(z, 0.5 - y if before else np.tanh(0.5 - y), atol=1e-9)
