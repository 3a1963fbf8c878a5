"""A cascade's run, its views and its race."""

from threading import Event

import numpy as np
import pytest
from msgspec.structs import replace

from explorer.document import file
from explorer.document.document import Document
from explorer.document.logic import named_preset
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.training import Training
from explorer.figures.marks import Image, Text
from explorer.figures.themes import LIGHT
from explorer.learning.cascade.options import PRESETS, CascadeOptions
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.formula import Formula
from explorer.targets.sets import published_spirals
from explorer.topics.cascade.growth import GrowthRun, example, preset_of, with_preset
from explorer.topics.cascade.race import fixed_network, run_race
from explorer.topics.cascade.race_figure import count_moving_units
from explorer.topics.registry import draw_view
from explorer.work import finish


def after(frames, scene):
    return [*frames][-1].applied(scene)


def grown(target, domain):
    scene = Scene(target, domain, Model(), training=Training(cascade=CascadeOptions(most_units=3)))
    return after(GrowthRun(scene).play(Event(), False), scene)


def raced():
    scene = grown(Formula("x y"), ((0.0, 1.0), (0.0, 1.0)))
    race = finish(run_race(example(named_preset("parity", 2), "parity").scene))
    return replace(scene, training=replace(scene.training, race=race))


def test_a_rewound_run_goes_on_the_same_way_even_from_a_file(tmp_path):
    start = example(named_preset("parity", 5), "parity").scene
    run = GrowthRun(start)
    end = after(run.play(Event(), False), start)
    back = after(run.seek(1), end)
    assert back.network.hidden_units == 1 < back.training.growth.reached == end.network.hidden_units
    file.write(Document(back), tmp_path / "a.nnx")
    opened = file.read(tmp_path / "a.nnx").scene
    stepped = after(GrowthRun(opened).step(), opened).training.growth
    assert (stepped.phase, stepped.place) == ("candidates", 2)
    for again in (run, GrowthRun(opened)):
        scene, rows = after(again.play(Event(), False), back), start.target.points
        assert scene.training.growth.epochs == end.training.growth.epochs
        assert np.array_equal(scene.network(rows), end.network(rows))


def test_the_maps_are_the_networks_own():
    scene = grown(Formula("sin(3x) + y^2"), ((0.0, 2.0), (-1.0, 0.5)))
    [image] = finish(draw_view("residual", scene, LIGHT, (400, 300))).plots[0].marks
    x, y = 2 * 70.5 / 96, -1 + 1.5 * 10.5 / 96
    assert image.source[0][10, 70] == pytest.approx(
        scene.network([[x, y]]).item() - np.sin(3 * x) - y**2, abs=1e-4
    )
    marks = finish(draw_view("units", scene, LIGHT, (400, 300))).marks
    assert sum(isinstance(mark, Image) for mark in marks) == scene.network.hidden_units == 3


@pytest.mark.parametrize("inputs", [1, 2, 4])
def test_data_with_several_outputs_are_drawn(inputs):
    points = np.random.default_rng(0).uniform(-1, 1, (40, inputs))
    data = Data(points, np.sin(points[:, :1] * [3, 5]), tuple("abcd"[:inputs]))
    scene = grown(data, data.domain)
    dots = finish(draw_view("residual", scene, LIGHT, (400, 300))).plots[0].marks[inputs == 1 :]
    assert sum(len(mark.points) for mark in dots) == 40
    marks = finish(draw_view("units", scene, LIGHT, (400, 300))).marks
    assert sum(isinstance(mark, Text) for mark in marks) == scene.network.hidden_units > 1


def test_the_race_is_one_that_both_can_win_and_shows_the_herd():
    race = finish(run_race(example(named_preset("parity", 4), "parity").scene))
    assert all(runner.result.startswith("solved") for runner in (race.cascade, race.backpropagation))
    assert (
        count_moving_units(race.cascade) == pytest.approx(1) and count_moving_units(race.backpropagation) > 4
    )


def test_the_spirals_opponent_has_lang_and_witbrocks_138_weights():
    assert fixed_network(example(published_spirals(), "spirals").scene).parameter_count == 138


def test_a_preset_is_still_known_after_the_docks_changes():
    for name in PRESETS:
        assert preset_of(replace(with_preset(CascadeOptions(seed=3), name), pool=5, kind="sine")) == name


def test_a_unit_that_computes_parity_is_a_chessboard():
    table = named_preset("parity", 5)
    layers = [(np.full((5, 1), np.pi), [-np.pi / 2], "sine"), (np.ones((1, 1)), [0], "identity")]
    scene = replace(example(table, "parity").scene, model=Model(network=Network.from_layers(layers)))
    cells = finish(draw_view("units", scene, LIGHT, (400, 300))).marks[0].pixels[::64, ::32, 0]
    assert cells.shape == (4, 8) and np.array_equal(
        cells == cells[0, 0], np.indices((4, 8)).sum(axis=0) % 2 == 0
    )


def test_every_number_of_units_can_be_gone_back_to_after_pruning():
    start = example(published_spirals(), "compact").scene
    run = GrowthRun(start)
    end = after(run.play(Event(), False), start)
    counts = range(end.training.growth.reached + 1)
    assert [after(run.seek(k), end).network.hidden_units for k in counts] == [*counts]
    assert after(run.seek(end.network.hidden_units), end).network is end.network
