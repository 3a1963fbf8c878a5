"""Error against size, held against approximation theory."""

from functools import cache
from itertools import islice

import numpy as np
import pytest
from msgspec.structs import replace

from explorer.constructions.towers import Towers
from explorer.document import file
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.figures.marks import Text
from explorer.figures.themes import LIGHT
from explorer.targets.formula import Formula
from explorer.topics.approximation.scaling import iter_scaling, open_point, with_point_network, with_scaling
from explorer.topics.approximation.scaling_figures import curse_plot, format_count, slope_text


def scene_of(formula, inputs=1):
    return Scene(Formula(formula), ((0.0, 1.0),) * inputs, Model(Towers(3)))


@cache
def measured(formula, family, points, inputs=1):
    *_, last = islice(filter(None, iter_scaling(scene_of(formula, inputs), 600, [family])), points)
    return last


def scaled():
    return with_scaling(scene_of("sin(5x)"), measured("sin(5x)", "equal", 6))


@pytest.mark.parametrize(
    ("formula", "inputs", "family", "slope"),
    [
        ("sin(5x)", 1, "equal", -1),
        ("sin(5x)", 1, "adaptive", -1),
        ("sin(5x)", 1, "relu", -2),
        ("sin(2x) + y", 2, "equal", -0.5),
        ("sin(2x) + y + z", 3, "equal", -1 / 3),
    ],
)
def test_slopes_are_those_of_theory(formula, inputs, family, slope):
    assert measured(formula, family, 6, inputs).slope(family) == pytest.approx(slope, abs=0.08)


def test_the_interpolant_of_a_parabola_misses_by_a_quarter_of_the_squared_width():
    for point in measured("x^2", "relu", 3).points:
        n = point.model.recipe.pieces
        assert (point.size, point.error) == (3 * n + 1, pytest.approx(1 / n**2 / 4))


@pytest.mark.parametrize(
    ("formula", "inputs"), [("sin(5x)", 1), ("sin(2x) y", 2), ("sin(x1 + x4) + x2 x3", 4)]
)
def test_ridges_gain_on_a_smooth_target_faster_than_a_grid(formula, inputs):
    assert measured(formula, "ridges", 4, inputs).slope("ridges") < -1 / inputs


def test_searched_networks_beat_the_interpolant_at_a_fraction_of_its_size():
    (point,) = measured("sin(9x)", "fewest", 1).points
    assert any(
        p.size > 1.5 * point.size and p.error > point.error for p in measured("sin(9x)", "relu", 2).points
    )


def test_kolmogorovs_size_counts_its_tables():
    (point,) = measured("x y", "kolmogorov", 1, 2).points
    network = point.model.recipe.build(Formula("x y"), ((0.0, 1.0),) * 2)
    assert point.size >= network.parameter_count + 4 * 6**2


def test_a_trained_point_is_saved_opens_as_measured_and_goes_with_its_target(tmp_path):
    found = measured("sin(5x)", "shallow", 1)
    file.write(
        Document(with_point_network(with_scaling(scene_of("sin(5x)"), found), found.points[0])),
        tmp_path / "a.nnx",
    )
    scene, x = file.read(tmp_path / "a.nnx").scene, np.linspace(0, 1, 100_001)[:, None]
    assert open_point(scene).size == 13
    assert open_point(scene).error == pytest.approx(abs(scene.network(x) - np.sin(5 * x)).max(), rel=1e-3)
    assert scene.with_target(Formula("x"), scene.domain).training.scaling is None


@pytest.mark.parametrize("tolerance", [0.05, 1e-4])
def test_towers_per_axis_follow_from_the_steepest_slope(tolerance):
    """Level towers of width 1/n miss sin(5x) by 5/2n. The smaller ε lies beyond what was measured."""
    found = replace(measured("sin(5x)", "equal", 6), tolerance=tolerance)
    assert found.resolution() == pytest.approx(2.5 / tolerance, rel=0.04)
    texts = [mark.text for mark in curse_plot(found, 1, LIGHT, (600, 500)).marks if isinstance(mark, Text)]
    assert texts == [format_count(found.resolution() ** d) for d in range(10, 0, -1)]


def test_a_jump_gets_no_count_and_a_line_no_slope():
    assert "stall" in curse_plot(measured("sign(x - 0.3137)", "equal", 5), 1, LIGHT, (600, 500)).title
    line = measured("2x", "relu", 5)
    assert (len(line.points), slope_text(line, "relu")) == (1, "exact")


def test_counts_are_spoken():
    counts = 345, 4913, 999_999, 24_137_569, 17**15
    assert list(map(format_count, counts)) == ["345", "4,900", "1 million", "24 million", "2.9×10¹⁸"]


def test_limits():
    assert not list(iter_scaling(scene_of("x"), seconds=0))
    with pytest.raises(InputError, match="up to four inputs"):
        next(iter_scaling(scene_of("x + y + z", 5)))


def test_a_family_that_cannot_follow_says_why_and_the_others_go_on():
    run = filter(None, iter_scaling(scene_of("sign(x - 0.3137)"), 600, ["adaptive", "relu"]))
    ((family, why),) = next(found for found in run if found.stops and found.of("relu")).stops
    assert family == "adaptive"
    assert "0.3137" in why


def test_ridges_end_where_they_stall_so_that_their_slope_is_that_of_their_fall():
    scene = Scene(Formula("sin(3x) + x^2/4"), ((-3.0, 3.0),), Model(Towers(4)))
    *_, found = filter(None, iter_scaling(scene, seconds=1e9, families=["ridges"]))
    assert found.slope("ridges") < -4
    assert "ripple" in dict(found.stops)["ridges"]
