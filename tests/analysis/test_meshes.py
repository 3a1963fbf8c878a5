import numpy as np
import pytest
from pytest import approx
from scipy.interpolate import RegularGridInterpolator

from explorer import Network
from explorer.analysis.meshes import mesh_axis
from tests.analysis.cases import SQUARE, SURFACE, fitted, towers


def mesh(network, count, window=SQUARE):
    axes = [mesh_axis(network, axis, interval, count) for axis, interval in enumerate(window)]
    for x, interval in zip(axes, window, strict=True):
        assert (x[0], x[-1]) == interval and (np.diff(x) > 0).all() and len(x) <= 1.2 * count
    return axes, network.on_grid(*axes)[..., 0]


@pytest.mark.parametrize(
    ("count", "options"),
    [
        (1, {}),
        (8, {}),
        (8, {"steepness": 2}),
        (16, {"steepness": 1000}),
        (8, {"form": "textbook"}),
        (100, {"hard": True}),
    ],
)
def test_the_mesh_follows_tops_and_walls(count, options):
    network, _ = towers(SURFACE, SQUARE, count, **options)
    axes, z = mesh(network, 256)
    x = np.sort(np.random.default_rng(0).uniform(-3, 3, 200))
    drawn = RegularGridInterpolator(axes, z)(tuple(np.meshgrid(x, x, indexing="ij")))
    miss = np.abs(drawn - network.on_grid(x, x)[..., 0])
    assert np.quantile(miss, 0.99) <= (1e-9 if options.get("hard") else 0.02 * np.ptp(z) + 1e-6)


def test_textbook_leaks_reach_the_ground():
    _, z = mesh(towers("1 + 0x y", SQUARE, 16, form="textbook")[0], 256)
    assert np.count_nonzero(z < 0.02) >= 15 * 15


@pytest.mark.parametrize("count", [100, 316])
def test_too_many_towers_are_sampled_on_their_tops(count):
    _, z = mesh(towers("1 + 0x y", SQUARE, count, form="textbook")[0], 128)
    assert z == approx(1, abs=1e-3)


def test_zooming_in_brings_back_the_walls():
    network, _ = towers("x", SQUARE, 300, hard=True)
    (xs, _), z = mesh(network, 128, ((0.01, 0.21),) * 2)
    rise = np.diff(z[:, 0])
    assert rise[rise > 1e-9] == approx([0.02] * 10)
    assert np.diff(xs)[rise > 1e-9].max() < 1e-9


def test_a_dense_network_gets_an_even_mesh():
    (xs, _), _ = mesh(fitted(SURFACE, SQUARE, [2, 10], "relu")[0], 64)
    assert xs == approx(np.linspace(-3, 3, 64))


@pytest.mark.parametrize("w", [100, 1000])
def test_a_lone_textbook_tower_has_its_top(w):
    steps = ([[w, w, 0, 0], [0, 0, w, w]], w * -np.array([0.4, 0.6, 0.4, 0.6]), "sigmoid")
    tower = Network.from_layers([steps, ([[50], [-50], [50], [-50]], [-75], "sigmoid")])
    xs, ys = (mesh_axis(tower, axis, (0, 1), 128) for axis in (0, 1))
    assert tower.on_grid(xs, ys).max() > 0.999
