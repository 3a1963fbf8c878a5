from itertools import product

import numpy as np
import pytest

from explorer.constructions.partition import cells, estimate, sealed, towers_within
from explorer.errors import InputError
from explorer.targets.formula import Formula

SQUARE = ((0.0, 1.0), (0.0, 1.0))
FRANKE = (
    "0.75exp(-((9x-2)^2 + (9y-2)^2)/4) + 0.75exp(-(9x+1)^2/49 - (9y+1)/10)"
    " + 0.5exp(-((9x-7)^2 + (9y-3)^2)/4) - 0.2exp(-(9x-4)^2 - (9y-7)^2)"
)


def on_walls(found, domain):
    """Every corner of every box, and points through the thickness of the walls that meet there."""
    first, last = np.array(domain).T
    corners = np.vstack([np.where(far, found.high, found.low) for far in product([0, 1], repeat=len(domain))])
    jitter = np.random.default_rng(0).normal(size=corners.shape) * 5e-10 * (last - first)
    return np.vstack([corners, corners + jitter]).clip(first, last)


@pytest.mark.parametrize(
    ("text", "domain", "error"),
    [
        (FRANKE, SQUARE, 0.05),
        ("sin(2x) sin(2y) + x + y", ((-3.0, 3.0), (-1.0, 2.0)), 0.6),
        ("sqrt(x) + abs(y - 0.3)", SQUARE, 0.06),
        ("1e7 + x y", SQUARE, 0.05),
        ("x y; cos(3x)", SQUARE, 0.06),
        ("x - 1000000 + y/1000", ((1e6, 1e6 + 1), (0.0, 1e3)), 0.1),
        ("sin(2x) sin(2y) + x z; abs(z)", ((-1.0, 2.0), (0.1, 0.9), (-0.3, 1.0)), 0.4),
        ("exp(-x1^2 - x2 x3) + sqrt(x4)", SQUARE * 2, 0.25),
    ],
)
def test_the_towers_tile_the_domain_and_stay_within_the_error(text, domain, error):
    target = Formula(text)
    found = cells(target, domain, error)
    network = sealed(found, domain)
    assert np.prod(found.high - found.low, axis=1).sum() == pytest.approx(np.ptp(domain, axis=1).prod())
    assert network((found.low + found.high) / 2) == pytest.approx(found.heights, abs=1e-6)
    axes, points = (
        [np.linspace(*side, {2: 301, 3: 31, 4: 13}[len(domain)]) for side in domain],
        on_walls(found, domain),
    )
    assert np.abs(network.on_grid(*axes) - target.on_grid(*axes)).max() <= error
    assert np.abs(network(points) - target(points)).max() <= error


def test_a_spike_between_the_samples_gets_its_towers():
    target = Formula("exp(-(10000(x - 0.3137))^2 - (10000(y - 0.6021))^2)")
    network, count = towers_within(target, SQUARE, 0.1)
    axes = [centre + np.linspace(-4e-4, 4e-4, 201) for centre in (0.3137, 0.6021)]
    assert np.abs(network.on_grid(*axes) - target.on_grid(*axes)).max() <= 0.1
    assert count < 500


def test_no_uniform_grid_with_under_twice_the_towers_is_as_good():
    target, error = Formula(FRANKE), 0.1
    _, count = towers_within(target, SQUARE, error)
    for m in range(1, 2 * count):
        for n in range(1, (2 * count - 1) // m + 1):
            # Whatever its height, a tower over two values more than 2ε apart misses one.
            f = target.on_grid(np.linspace(0, 1, 4 * m + 1), np.linspace(0, 1, 4 * n + 1))[..., 0]
            towers = np.lib.stride_tricks.sliding_window_view(f, (5, 5))[::4, ::4]
            assert np.ptp(towers, axis=(2, 3)).max() > 2 * error, (m, n)


def test_a_plane_takes_nearly_its_fewest_towers():
    # A rectangle on which x + y spans 2ε has an area of at most ε².
    assert 2500 <= towers_within(Formula("x + y"), SQUARE, 0.02)[1] <= 2900
    assert towers_within(Formula("3 + 0x y"), SQUARE, 0.01)[1] == 1


@pytest.mark.parametrize(("text", "error"), [("x + y + z", 0.1), ("x1 + x2 + x3 + x4", 0.3)])
def test_a_slope_of_more_inputs_takes_nearly_its_fewest_towers(text, error):
    # A box on which the sum of n inputs spans 2ε has a volume of at most (2ε/n)ⁿ.
    n = Formula(text).inputs
    fewest = (n / 2 / error) ** n
    assert fewest <= towers_within(Formula(text), SQUARE[:1] * n, error)[1] <= 1.3 * fewest


def test_the_size_that_more_inputs_would_need_is_told():
    bump, cube = Formula("exp(-x^2 - y^2 - z^2)"), ((-2.0, 2.0),) * 3
    assert estimate(bump, cube, 0.1) == pytest.approx(len(cells(bump, cube, 0.1).low), rel=0.3)
    with pytest.raises(InputError, match=r"about 1[23],000,000 towers"):
        cells(bump, cube, 0.005)


def test_too_many_towers_are_refused_with_a_fair_estimate():
    target = Formula(FRANKE)
    assert estimate(target, SQUARE, 0.02) == pytest.approx(len(cells(target, SQUARE, 0.02).low), rel=0.2)
    with pytest.raises(InputError, match=r"about [\d,]+ towers, and the limit is 100,000"):
        cells(target, SQUARE, 0.001)


@pytest.mark.parametrize(
    ("text", "error", "words"),
    [
        ("floor(2x) + 0y", 0.1, "near"),
        ("x + y", 0, "positive"),
        ("x + y", 1e-300, "limit"),
        ("1e15 + x y", 0.1, "too small"),
    ],
)
def test_what_cannot_be_built_is_refused(text, error, words):
    with pytest.raises(InputError, match=words):
        cells(Formula(text), SQUARE, error)
