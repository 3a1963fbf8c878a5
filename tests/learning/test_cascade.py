import numpy as np
import pytest
from msgspec.structs import replace

from explorer import api
from explorer.cli import main
from explorer.errors import InputError
from explorer.learning.cascade.growth import cascade, grow
from explorer.learning.cascade.options import PRESETS, CascadeOptions
from explorer.learning.cascade.phases import Quickprop
from explorer.targets.expressions import preset
from explorer.targets.sets import published_spirals

SPIRALS = published_spirals()
XOR = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), [0, 1, 1, 0]


def arms(i):
    arm = 6.5 * (104 - i) / 104 * np.array([np.sin(i * np.pi / 16), np.cos(i * np.pi / 16)])
    return np.stack([-arm.T, arm.T], axis=1).reshape(-1, 2), np.tile([0, 1], len(i))


def test_the_benchmark_spirals_are_the_published_ones():
    points, labels = arms(np.arange(97))
    assert np.allclose(SPIRALS.points, points) and (SPIRALS.values[:, 0] == labels).all()


def test_quickprop_jumps_to_the_vertex_of_a_parabola_but_at_most_doubles_its_step():
    vertex, point = np.array([1.0, 1.0]), np.zeros(2)
    quickprop = Quickprop(point, np.array([1.5, 0.1]))
    point += quickprop.step(vertex - point)
    assert np.allclose(point, [1.5, 0.1])
    point += quickprop.step(vertex - point)
    assert np.allclose(point, [1, 0.1 + 2 * 0.1 + 0.1 * 0.9])


def test_the_spirals_are_solved_by_frozen_units_each_fed_by_all_before_it():
    ends = [g for g in grow(SPIRALS.points, SPIRALS.values, PRESETS["spirals"]) if g.ends_phase]
    network = ends[-1].network
    assert [g.phase for g in ends] == ["outputs", "candidates"] * ends[-1].units + ["outputs"]
    assert ends[-1].outcome.won and not any(g.outcome for g in ends[:-1]) and len(ends[1].scores) == 8
    assert abs(network(SPIRALS.points) - SPIRALS.values).max() < 0.4 and 10 <= network.hidden_units <= 20
    assert [len(group.links) for group in network.groups] == list(range(len(network.groups)))
    assert network.parameter_count - len(network.frozen) == 3 + network.hidden_units
    early = ends[6].network.groups[1:-1]
    assert all((a.bias == b.bias).all() for a, b in zip(early, network.groups[1:4], strict=True))


def test_the_same_seed_gives_the_same_run():
    table = preset("parity", 6)
    runs = [cascade(table.points, table.values, seed, "parity") for seed in (1, 1, 2)]
    first, again, other = (grown.network(table.points) for grown in runs)
    assert (first == again).all() and (first != other).any() and ((first > 0.5) == table.values).all()


def test_compact_needs_few_units_and_is_right_between_the_points():
    grown, (midway, labels) = cascade(SPIRALS.points, SPIRALS.values, 0, "compact"), arms(np.arange(96) + 0.5)
    assert grown.won and ((grown.network(SPIRALS.points) > 0.5) == SPIRALS.values).all()
    assert grown.network.hidden_units <= 9 and np.mean((grown.network(midway)[:, 0] > 0.5) == labels) > 0.9


@pytest.mark.parametrize("name", PRESETS)
@pytest.mark.parametrize("classes", [True, False])
def test_the_network_has_the_reported_error_on_raw_inputs_of_any_scale(name, classes):
    u = np.random.default_rng(0).uniform(-1, 1, (60, 2))
    x = np.column_stack([1e6 + 1e3 * u[:, 0], 1e-9 * u[:, 1], np.full(60, 0.1)])
    labels, values = np.digitize(abs(u[:, 0]), [0.3, 0.7]), u**2 * [1e5, 1e-3] + 7
    options = replace(PRESETS[name], classes=classes, kind="mixed", most_units=4)
    run = list(grow(x, labels if classes else values, options))
    for growth in (run[len(run) // 2], run[-1]):
        given = growth.network(x)
        wanted = np.eye(3)[labels] if classes else values
        assert growth.error == pytest.approx(np.mean((given - wanted) ** 2), rel=1e-3)
        assert growth.wrong == ((given.argmax(axis=1) != labels).sum() if classes else None)
    assert run[-1].error < 0.5 * wanted.var(axis=0).mean()
    assert [g.epochs for g in run] == list(range(1, len(run) + 1))


def test_a_run_that_does_not_converge_says_so_and_keeps_its_best():
    *earlier, last = grow(SPIRALS.points, SPIRALS.values, CascadeOptions(most_units=3))
    assert not last.outcome.won and "limit of 3 hidden units" in last.outcome.reason
    assert last.wrong <= min(g.wrong for g in earlier if g.ends_phase)


def test_a_point_with_both_labels_takes_the_commoner():
    x, labels = np.vstack([XOR[0], [[1, 1], [1, 1]]]), [0, 1, 1, 1, 0, 0]
    *_, last = grow(x, labels, PRESETS["parity"])
    assert last.outcome.won and last.wrong == 1 and "can get 1 row right" in last.outcome.reason
    assert ((last.network(XOR[0])[:, 0] > 0.5) == XOR[1]).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([[0], [0], [1]], [0, 1, 1]), "contradictory"),
        ((np.ones((4, 2)), XOR[1]), "inputs are constant"),
        ((XOR[0], [1, 1, 1, 1]), "same class"),
        ((XOR[0], [0, 1, np.nan, 0]), "NaN"),
        ((XOR[0], [0, 1]), "4 rows"),
        ((np.ones((4, 2, 2)), XOR[1]), "shape"),
        (([], []), "shape"),
        ((XOR[0], [0.1, 0.2, 0.3, 0.4]), "regression"),
        ((*XOR, -1), "Seed"),
        ((*XOR, 0, "fast"), "spirals, parity, compact"),
    ],
)
def test_bad_input_gets_a_message(arguments, message):
    with pytest.raises(InputError, match=message):
        cascade(*arguments)


def test_the_command_grows_a_network_and_saves_the_best_even_if_it_fails(tmp_path, capsys):
    out = str(tmp_path / "grown.nnx")
    words, table = ["train", "--method", "cascade", "-o", out], preset("parity", 4)
    assert main([*words, "--parity", "4"]) == 0
    assert ((api.load(out).scene.network(table.points) > 0.5) == table.values).all()
    assert main([*words, "--target", "x^2", "--domain", "-2:2"]) == 0
    assert api.max_error(api.load(out).scene.network, "x^2", [(-2, 2)]) < 0.2
    assert main([*words, "--set", "benchmark spirals", "--most-units", "2"]) == 1
    assert "limit of 2" in capsys.readouterr().err and api.load(out).scene.network.hidden_units <= 2
    assert main([*words, "--parity", "4", "--shape", "4-2-1"]) and "--shape" in capsys.readouterr().err
