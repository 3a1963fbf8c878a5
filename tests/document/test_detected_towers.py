import msgspec
import numpy as np
import pytest

from explorer.constructions.towers import Towers
from explorer.document.detected_towers import detect_towers
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.figures.context import PlotContext
from explorer.figures.plot2d.handles import tower_shape, wall_handles
from explorer.figures.themes import LIGHT
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.targets.target import Target


@pytest.mark.parametrize("hard", [False, True])
@pytest.mark.parametrize(("inputs", "form"), [(1, "sealed"), (2, "sealed"), (2, "textbook")])
def test_a_recipe_s_towers_are_read_from_its_weights(inputs, form, hard):
    target = Formula("x + 2y" if inputs == 2 else "x")
    network = Towers(5, form=form, hard=hard).build(target, ((0.0, 5.0),) * inputs)
    (towers,) = detect_towers(network, 0)
    point = (1.5, 3.5)[:inputs]
    index = towers.under(point)
    assert len(towers.heights) == 5**inputs
    np.testing.assert_allclose(towers.walls[index], [[1, 2], [3, 4]][:inputs])
    assert towers.heights[index] == pytest.approx(target([point])[0, 0])


@pytest.mark.parametrize("form", ["sealed", "textbook"])
@pytest.mark.parametrize("inputs", [3, 4])
def test_a_tower_that_a_slice_goes_through_is_raised_alone(inputs, form):
    target, domain = Formula("x1 + 2x2 + 4x3" + " - x4" * (inputs - 3)), ((0.0, 3.0),) * inputs
    centre = (2.5, 1.5, 0.5, 1.5)[:inputs]
    scene = Scene(target, domain, Model(Towers(3, 100, form))).with_view(axes=(2, 0), fixed=centre)
    (towers,) = PlotContext(scene, scene.network, LIGHT, (600, 400)).towers
    shape = tower_shape(towers, towers.under((0.5, 2.5)))
    assert len(towers.heights) == 9 and shape.height == pytest.approx(target([centre])[0, 0])
    assert shape.walls.clip(0, 3) == pytest.approx(np.array([[0, 1], [2, 3]]))
    axes, wanted = [np.arange(3) + 0.5] * inputs, np.zeros((3,) * inputs)
    wanted[tuple(int(x) for x in centre)] = 2
    raised = shape.edit(scene, np.zeros((2, 2)), 2.0).network.on_grid(*axes) - scene.network.on_grid(*axes)
    assert raised[..., 0] == pytest.approx(wanted, abs=1e-6)


def test_steps_pair_up_in_any_order_and_either_direction():
    steps = ([[-90, 90, -90, 90]], [27, -54, 9, -72], "sigmoid")
    network = Network.from_layers([steps, ([[2], [3], [-2], [-3]], [0], "identity")])
    (towers,) = detect_towers(network, 0)
    np.testing.assert_allclose(towers.walls[:, 0], [[0.1, 0.3], [0.6, 0.8]])
    np.testing.assert_allclose(towers.heights, network([[0.2], [0.7]])[:, 0], atol=0.01)


def test_a_shared_wall_stops_at_the_next():
    scene = Scene(Formula("x + 2y"), ((0.0, 5.0),) * 2, Model(Towers(5)))
    (towers,) = detect_towers(scene.network, 0)
    _, _, right, *_ = wall_handles(
        tower_shape(towers, towers.under((1.5, 3.5))), scene.domain, np.full(2, 0.01), 1
    )
    (after,) = detect_towers(right.dragged(scene, (9, 3.5)).network, 0)
    np.testing.assert_allclose(after.walls[after.under((1.5, 0.5)), 0], [1, 2.98])
    np.testing.assert_allclose(after.heights, towers.heights)


@pytest.mark.parametrize(("x", "y"), [([0], [0]), ([0, 1], [0]), ([1, 0], [0, 0]), ([0, 1], [0, 1e200])])
def test_a_bad_sketch_is_refused_when_it_is_read(x, y):
    with pytest.raises((InputError, msgspec.ValidationError), match="sketch"):
        msgspec.json.decode(msgspec.json.encode({"type": "sketch", "x": x, "y": y}), type=Target)
