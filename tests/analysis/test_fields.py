import numpy as np
import pytest
from pytest import approx

from explorer.analysis.fields import field
from tests.analysis.cases import SQUARE, SURFACE, fitted, towers

SHAPE, INNER = (131, 150), ((-2.8, 2.8),) * 2
CROWDED = [(100, INNER), (100, ((-1, 1.7), (0, 2.5))), (316, INNER), (316, ((0, 1), (1, 2)))]


def image(network, target, window, exact, shape=SHAPE, **options):
    *pauses, last = field(network, target, window, shape, exact, **options)
    assert not any(pauses) and (exact or not pauses)
    return last


def centres(window, shape=SHAPE):
    return [
        low + (high - low) * (np.arange(n) + 0.5) / n for (low, high), n in zip(window, shape, strict=True)
    ]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(("count", "window"), CROWDED)
def test_crowded_towers_on_a_plane_leave_an_even_residual(count, window, exact):
    drawn = image(*towers("x + 2y", SQUARE, count, hard=True), window, exact)
    # Half a step along each axis. A tower that the window cuts may show less.
    assert drawn.residual[4:-4, 4:-4] == approx(9 / count, rel=0.02)
    assert np.abs(drawn.network - drawn.target).max() < 9 / count + 1.5 * np.ptp(window[0]) / SHAPE[0]


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(("count", "window"), CROWDED[:2])
def test_leaks_show_evenly_and_make_no_moire(count, window, exact):
    drawn = image(*towers("1 + 0x y", SQUARE, count, form="textbook"), window, exact)
    assert drawn.residual[4:-4, 4:-4] == approx(-1, abs=0.01)
    assert np.ptp(drawn.network[4:-4, 4:-4]) < 0.03


def test_a_pixel_is_the_mean_of_the_network_over_it():
    network, target = towers(SURFACE, SQUARE, 7)
    fine = network.on_grid(*centres(SQUARE, (SHAPE[0] * 4, SHAPE[1] * 4)))
    means = fine.reshape(SHAPE[0], 4, SHAPE[1], 4).mean(axis=(1, 3))
    drawn = image(network, target, SQUARE, exact=True)
    assert np.abs(drawn.network - means).max() < 0.005 * np.ptp(means)
    assert drawn.target == approx(target.on_grid(*centres(SQUARE))[..., 0])


def test_one_output_of_two():
    network, target = fitted("x + y, 1.5y - x", SQUARE, [2, 10], "tanh")
    drawn = image(network, target, SQUARE, False, (9, 8), output=1)
    x, y = centres(SQUARE, (9, 8))
    assert drawn.target == approx(1.5 * y - x[:, None])
    assert drawn.network == approx(network.on_grid(x, y)[..., 1])
    assert drawn.residual == approx(drawn.network - drawn.target)


@pytest.mark.parametrize("exact", [False, True])
def test_without_a_target_or_where_it_is_undefined(exact):
    network, target = towers("sqrt(x) + y", ((0, 1), (0, 1)), 4)
    drawn = image(network, target, SQUARE, exact, (20, 20))
    assert np.isnan(drawn.residual[:9]).all() and np.isfinite(drawn.residual[10:]).all()
    bare = image(network, None, SQUARE, exact, (20, 20))
    assert bare.target is bare.residual is None and (bare.network == drawn.network).all()


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize("side", [(50, 60), (-1e6, 1e6), (-4, 4), (1, 1 + 1e-9)])
def test_any_window_can_be_drawn(side, exact):
    drawn = image(*towers(SURFACE, SQUARE, 30), (side, side), exact, (32, 33))
    assert np.isfinite([drawn.network, drawn.residual]).all()
