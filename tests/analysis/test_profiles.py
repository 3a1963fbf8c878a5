import numpy as np
import pytest
from pytest import approx

from explorer import Network
from explorer.analysis.profiles import profile
from explorer.targets.formula import Formula
from tests.analysis.cases import CURVE, LINE, towers

COLUMNS = 777


@pytest.mark.parametrize("exact", [False, True])
@pytest.mark.parametrize(
    ("count", "window"),
    [(300, (-2.9, 2.9)), (777, (-2.9, 2.9)), (10_000, (0, 0.4)), (100_000, (-2.9, 2.9)), (100_000, (0, 0.1))],
)
def test_crowded_towers_give_the_residual_s_envelope(count, window, exact):
    network, target = towers("sin(x)", LINE, count, hard=True)
    (band,) = profile(network, target, window, COLUMNS, exact).residual
    half_step = np.abs(np.cos(band.x)) * 3 / count
    assert band.high == approx(half_step, abs=0.05 * half_step.max())
    assert band.low == approx(-half_step, abs=0.05 * half_step.max())


@pytest.mark.parametrize(
    ("count", "steepness", "window"), [(5, 1000, (-3, 3)), (100, 20, (-3, 3)), (100_000, 20, (1, 1.001))]
)
def test_a_polyline_stays_within_a_pixel_of_the_network(count, steepness, window):
    network, target = towers(CURVE, LINE, count, steepness=steepness)
    drawn = profile(network, target, window, COLUMNS, exact=False)
    (line,) = drawn.network
    assert drawn.exact and line.low is line.high and len(line.x) <= 2 * COLUMNS + 2
    x, pixel = np.linspace(*window, 20_001), (window[1] - window[0]) / COLUMNS
    y = network.on_grid(x)[:, 0]
    beside = np.stack([np.interp(x + shift * pixel, line.x, line.low) for shift in np.linspace(-1, 1, 9)])
    slack = np.ptp(y) / 1000
    assert ((beside.min(axis=0) - slack <= y) & (y <= beside.max(axis=0) + slack)).all()


def test_a_preview_takes_no_more_samples_for_more_towers(monkeypatch):
    sizes, on_grid = [], Network.on_grid
    monkeypatch.setattr(Network, "on_grid", lambda self, x: sizes.append(len(x)) or on_grid(self, x))
    for count in 16, 10_000, 100_000:
        profile(*towers(CURVE, LINE, count), LINE[0], COLUMNS, exact=False)
    assert max(sizes) == sizes[0]


def test_a_target_too_fine_to_follow_is_a_band():
    (band,) = profile(*towers("sin(5000x)", LINE, 4), LINE[0], COLUMNS, exact=True).target
    assert np.median(band.high) > 0.9 and np.median(band.low) < -0.9


def test_an_undefined_target_leaves_a_gap():
    drawn = profile(*towers("sqrt(x)", ((0, 1),), 4), (-1, 1), COLUMNS, exact=True)
    for line in *drawn.target, *drawn.residual:
        assert (np.isnan(line.low) == (line.x < 0)).all()


def test_one_trace_per_output():
    network, _ = towers("1.5 + x, 1.5 - x", LINE, 6, hard=True)
    drawn = profile(network, None, LINE[0], COLUMNS, True)
    assert [np.interp(2.4, line.x, line.low) for line in drawn.network] == approx([4, -1])
    assert drawn.target == drawn.residual == ()


@pytest.mark.parametrize("window", [(50, 60), (-1e6, 1e6), (1, 1 + 1e-9)])
def test_any_window_can_be_drawn(window):
    network = towers(CURVE, LINE, 1000)[0]
    for exact in False, True:
        (line,) = profile(network, Formula("0"), window, COLUMNS, exact).residual
        assert np.isfinite([line.low, line.high]).all() and (np.diff(line.x) > 0).all()
