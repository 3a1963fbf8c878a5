"""The curse of dimensionality and Barron's rate, held against theory and against plain NumPy."""

import numpy as np
import pytest

import explorer
from explorer import cli
from explorer.constructions.barron import Barron, bell, variation
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.towers import Towers
from explorer.course import scene_from
from explorer.errors import InputError
from explorer.figures.marks import Points
from explorer.figures.themes import LIGHT
from explorer.targets.formula import Formula
from explorer.topics.approximation.dimensions import has_dimensions, open_bell_point, with_bell_point
from explorer.topics.registry import draw_view
from explorer.work import finish


@pytest.fixture(scope="module")
def scene():
    return explorer.dimensions().scene


def rms_in_ball(network, count=1500):
    """The first d coordinates of a point on a sphere in d + 2 are spread evenly through the ball."""
    x = np.random.default_rng(5).normal(size=(count, network.inputs + 2))
    x = (x / np.linalg.norm(x, axis=1, keepdims=True))[:, :-2]
    return np.sqrt(np.mean((network(x)[:, 0] - np.exp(-(x**2).sum(axis=1) / 2)) ** 2))


def test_towers_gain_ever_less_from_their_neurons_and_sampled_steps_do_not(scene):
    found = scene.training.dimensions
    for inputs in 1, 2, 3, 4:
        assert found.slope("towers", inputs) == pytest.approx(-1 / inputs, abs=0.03)
    for inputs in 2, 4, 8, 12:
        assert found.slope("barron", inputs) == pytest.approx(-0.5, abs=0.05)
        assert 0.005 < found.rows("barron")[inputs][-1].error < 0.02
    assert found.smallest("towers")[4].size > 10 * found.smallest("barron")[12].size


@pytest.mark.parametrize(("family", "inputs"), [("towers", 1), ("towers", 3), ("barron", 2), ("barron", 12)])
def test_a_point_opens_as_it_was_measured(scene, family, inputs, tmp_path):
    point = scene.training.dimensions.smallest(family)[inputs]
    explorer.save(explorer.Document(with_bell_point(scene, point)), tmp_path / "a.nnx")
    opened = explorer.load(tmp_path / "a.nnx").scene
    assert open_bell_point(opened) == point
    assert (opened.network.inputs, opened.network.hidden_units) == (inputs, point.size)
    assert rms_in_ball(opened.network) == pytest.approx(point.error, rel=0.1)


def test_the_measured_plots_show_only_for_a_bell(scene):
    for name, discs in ("dimensions", len(scene.training.dimensions.points)), ("curse", 8):
        marks = [m for plot in finish(draw_view(name, scene, LIGHT, (800, 500))).plots for m in plot.marks]
        assert sum(len(m.points) for m in marks if isinstance(m, Points) and m.inputs is not None) == discs
    assert not has_dimensions(scene.with_target(Formula("x"), scene.domain[:1]))
    fewer = scene.with_recipe(Barron(5))
    assert has_dimensions(fewer)
    assert (fewer.target, fewer.domain) == bell(5)


def test_a_construction_that_is_chosen_for_many_inputs_shrinks_to_fit(scene):
    six = scene.with_recipe(Barron(6))
    assert six.with_construction(Kolmogorov()).model.recipe == Kolmogorov(7, 5)
    assert six.with_construction(Towers()).network.inputs == 6
    assert six.with_target(Formula("x1 + x6"), six.domain).network.hidden_layers == 1


@pytest.mark.parametrize("inputs", [1, 3, 12])
def test_the_draws_have_the_bell_as_their_mean(inputs):
    r = np.linalg.norm(np.random.default_rng(1).normal(size=(20_000, inputs)), axis=1)
    swings = abs(np.diff(np.cos(np.outer(r, np.linspace(0, 1, 101))))).sum(axis=1)
    assert variation(inputs) == pytest.approx(2 * swings.mean(), rel=0.02)
    network = explorer.barron(inputs, 16_384)
    assert network.hidden_layers == 1
    assert rms_in_ball(network, 200) < variation(inputs) / 16_384**0.5 / 2


def test_more_units_only_add_to_the_draw():
    few, many = (explorer.barron(3, units, seed=4).groups[1].bias for units in (10, 3000))
    assert few.tolist() == many[:10].tolist()


def test_the_command_line_builds_them_and_refusals_name_the_limit(tmp_path):
    cli.main(["build", "barron", "--inputs", "7", "--units", "50", "-o", str(tmp_path / "a.nnx")])
    network = explorer.load(tmp_path / "a.nnx").network
    assert (network.inputs, network.hidden_units) == (7, 50)
    for arguments, cause in ((10**9, 5), "1 to 12"), ((2, 10**9), "16,384"), ((2.5, 5), "whole number"):
        with pytest.raises(InputError, match=cause):
            explorer.barron(*arguments)
    with pytest.raises(InputError, match="1, 2, 3, 4 inputs"):
        finish(scene_from({"dimensions": {"inputs": 5}}))
