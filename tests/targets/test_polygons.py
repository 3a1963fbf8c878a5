"""Polygons as a target, and their threshold network, against exact fractions."""

from fractions import Fraction

import numpy as np
import pytest
from matplotlib.path import Path

import explorer
from explorer import cli
from explorer.analysis.error import measure
from explorer.analysis.proof import prove
from explorer.constructions.half_planes import EXAMPLE, EdgeByEdge
from explorer.constructions.towers import Towers
from explorer.course import scene_from
from explorer.document.exercise import Exercise, Goal
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.marking import grade_work
from explorer.engine.sweeps import sweeps
from explorer.errors import InputError
from explorer.network import edits
from explorer.targets.jumps import obstacle
from explorer.targets.polygons import PolygonSet
from explorer.work import finish

SQUARE = ((-1.0, 1.0),) * 2
COMB = [(0, 0), (7, 0), (7, 5), (6, 5), (6, 1), (4, 1), (4, 5), (3, 5), (3, 1), (1, 1), (1, 5), (0, 5)]
SPIRAL = [(0, 0), (6, 0), (6, 6), (2, 6), (2, 3), (3, 3), (3, 5), (5, 5), (5, 1), (1, 1), (1, 7), (0, 7)]
IN_LINE = [(0, 0), (1, 1), (3, 3), (3, 3), (5, 1), (6, 0), (7, 7), (4, 5), (2, 7), (0, 7), (0, 3), (0, 0)]


def holds(polygon, x, y):
    """By the crossings of a ray, in exact arithmetic. Edges are inside."""
    inside = False
    for (ax, ay), (bx, by) in zip(polygon, [*polygon[1:], polygon[0]], strict=True):
        side = (bx - ax) * (y - ay) - (by - ay) * (x - ax)
        if not side and min(ax, bx) <= x <= max(ax, bx) and min(ay, by) <= y <= max(ay, by):
            return True
        inside ^= (ay > y) != (by > y) and (side > 0) == (by > ay)
    return inside


def star(random, corners):
    angles = (np.arange(corners) + random.random(corners) * 0.9) * 2 * np.pi / corners
    way = np.column_stack([np.cos(angles), np.sin(angles)])[:: random.choice([1, -1])]
    return random.uniform(-0.4, 0.4, 2) + way * random.uniform(0.1, 0.7, (corners, 1))


@pytest.mark.parametrize("polygons", [[COMB], [SPIRAL[::-1]], [IN_LINE], [COMB, [(2, 2), (7, 3), (5, 7)]]])
@pytest.mark.parametrize(("unit", "shift"), [(Fraction(1), 0), (Fraction(1, 10), 100), (Fraction(1, 3), -1)])
def test_corners_and_edges_are_inside_even_where_no_float_lies_on_them(polygons, unit, shift):
    steps = [Fraction(k, 3) for k in range(-1, 23)]
    wanted = [[any(holds(each, x, y) for each in polygons) for y in steps] for x in steps]
    typed = [[[float(shift + unit * value) for value in corner] for corner in each] for each in polygons]
    axis = [float(shift + unit * step) for step in steps]
    for function in PolygonSet.of(typed), explorer.polygons(typed):
        assert np.array_equal(function.on_grid(axis, axis)[..., 0], wanted)
        assert [function([[x, x]])[0, 0] for x in axis] == np.diag(wanted).tolist()


@pytest.mark.parametrize("seed", range(6))
def test_concave_and_overlapping_polygons_are_exact_and_their_enclosures_hold(seed):
    random = np.random.default_rng(seed)
    outlines = [star(random, corners) for corners in (4, 9, 40)]
    target, network, points = (
        PolygonSet.of(outlines),
        explorer.polygons(outlines),
        random.uniform(-1, 1, (5000, 2)),
    )
    wanted = np.any([Path(each).contains_points(points) for each in outlines], axis=0)[:, None]
    assert np.array_equal(target(points), wanted) and np.array_equal(network(points), wanted)
    reach = random.random((2, *points.shape)) ** 4 / 5
    low, high = target.bounds(points - reach[0], points + reach[1])
    assert (low <= wanted).all() and (wanted <= high).all() and (low == high).mean() > 0.6
    assert {group.activation.name for group in network.groups[1:]} == {"step"}
    assert measure(network, target, SQUARE).worst == 0
    assert prove(network, target, SQUARE).bound == 0


def test_a_convex_polygon_is_one_and_of_its_edges_which_cut_in_one_by_one():
    target = PolygonSet.of([[(0, 0), (1, 0), (1, 1), (0, 1)]])
    middles = np.arange(-1, 2) + 0.5
    networks = [EdgeByEdge(edges).build(target, SQUARE) for edges in range(5)]
    assert [network.on_grid(middles, middles).sum() for network in networks] == [0, 6, 4, 2, 1]
    assert [network.hidden_units for network in networks] == [0, 1, 2, 3, 4]
    assert sweeps(Scene(target, SQUARE, Model(EdgeByEdge())))["edges"].values == [0, 1, 2, 3, 4]


def test_a_network_with_one_edge_moved_is_not_called_exact():
    network = EdgeByEdge().build(EXAMPLE, SQUARE)
    edges = network.groups[1]
    moved = edits.set_biases(network, edges.neurons[-1], edges.bias[-1] + 1e-7)
    assert prove(moved, EXAMPLE, SQUARE, budget=0.05).bound >= 1


@pytest.mark.parametrize(
    ("polygons", "message"),
    [
        ([[(0, 0), (1, 1), (1, 0), (0, 1)]], r"from \(0, 0\) to \(1, 1\) meets the one from \(1, 0\)"),
        ([[(0, 0), (4, 0), (4, 2), (2, 0), (0, 2)]], "touch itself"),
        ([[(0, 0), (2, 0), (1, 0), (1, 1)]], "touch itself"),
        ([[(0, 0), (0.1, 0.3), (0.3, 0.9)]], "not on one line"),
        ([[(0, 0), (1, 1)]], "three corners"),
        ([[(0, 0), (1, np.nan), (0, 1)]], "numbers"),
        ([(0, 0), (1, 0), (0, 1)], "list of polygons"),
        ([[(k, k * k) for k in range(501)]], "limit is 500"),
    ],
)
def test_what_is_no_polygon_is_refused(polygons, message):
    with pytest.raises(InputError, match=message):
        explorer.polygons(polygons)


def test_it_jumps_only_where_the_domain_shows_an_edge():
    assert obstacle(EXAMPLE, SQUARE).size == 1
    assert not obstacle(EXAMPLE, ((-0.65, -0.45), (-0.6, 0.3)))  # A cut between convex parts runs through.


def test_a_lesson_sets_polygons_for_any_network():
    table = {"target": {"polygons": [[[0, 0], [1, 0], [0, 1]]]}, "domain": "-1:2, -1:2"}
    exact = finish(scene_from(table | {"recipe": {"type": "polygons"}}))
    towers = exact.with_recipe(Towers(30))
    trained = finish(scene_from(table | {"shape": {"sizes": "2-6-1"}, "train": 40}))
    for scene in exact, towers, trained:
        assert scene.network([[0.3, 0.3], [1.5, 1.5]])[:, 0] == pytest.approx([1, 0], abs=0.3)


@pytest.mark.parametrize(("bias", "met"), [(0.7, True), (0.7001, False)])
def test_an_exercise_is_met_by_a_students_own_exact_network(bias, met):
    target = PolygonSet.of([[(0.1, 0.1), (0.5, 0.1), (0.1, 0.3)]])
    edges = [[1, 0, -1], [0, 1, -2]], [-0.1, -0.1, bias], "step"
    network = explorer.Network.from_layers([edges, (np.ones((3, 1)), [-3], "step")])
    exercise = Exercise("Make the triangle.", Goal("worst", 0.1), target, SQUARE)
    assert finish(grade_work(exercise, network)).reached == met
    assert finish(grade_work(exercise, explorer.polygons(target.polygons))).reached


def test_it_is_built_reported_and_exported_on_the_command_line(tmp_path, capsys):
    path, given = (
        str(tmp_path / "a.nnx"),
        ["--polygon", "-1,0 1/2,0 0,1", "--polygon", "(0, 0), (1, 1), (1, 0)"],
    )
    assert not cli.main(["build", "polygons", *given, "--domain=-1:1,-1:1", "-o", path])
    assert explorer.load(path).scene.target.polygons == (
        ((-1, 0), (0.5, 0), (0, 1)),
        ((0, 0), (1, 1), (1, 0)),
    )
    assert not cli.main(["report", path]) and "2 polygons with 6 corners" in capsys.readouterr().out
    assert not cli.main(["export", path, "--panels", "2d", "-o", str(tmp_path / "a.svg")])
