"""The search for the fewest neurons. Every bound is held against NumPy's own values of the target."""

from itertools import islice

import numpy as np
import pytest
from numpy import cos, exp, sin
from threadpoolctl import threadpool_limits

import explorer
from explorer.cli import main
from explorer.errors import InputError
from explorer.learning import pruning
from explorer.targets.formula import Formula
from explorer.targets.sketch import Sketch
from explorer.topics.approximation.answers import iter_answers

SIDE = -1.0, 1.0


def worst_error(network, function, domain):
    low, high = np.array(domain, float).T
    shares = np.random.default_rng(0).uniform(-0.05, 1.05, (100_000, len(domain))).clip(0, 1)
    points = low + (high - low) * shares
    return abs(network(points) - np.column_stack([*np.atleast_2d(function(*points.T))])).max()


def answers(target, domain, error, seed=0):
    return filter(None, iter_answers("fewest", target, tuple(domain), error, seed))


@pytest.mark.parametrize(
    ("formula", "function", "domain", "error", "most", "kind"),
    [
        ("sin(2x) + cos(x) + x", lambda x: sin(2 * x) + cos(x) + x, [(-3, 3)], 0.01, 5, "tanh"),
        ("5000 + 300sin(x)", lambda x: 5000 + 300 * sin(x), [(100, 103)], 2e-4, 8, "tanh"),
        ("sin(3x), x^2, 7", lambda x: (sin(3 * x), x * x, 0 * x + 7), [SIDE], 0.01, 6, "tanh"),
        ("x y + sin(2z)", lambda x, y, z: x * y + sin(2 * z), [SIDE] * 3, 0.01, 8, "tanh"),
        # The fewest possible: the target is such a network, and no smaller one has its shape.
        (
            "tanh(x1 - x4) + tanh(2x2 + x3)",
            lambda a, b, c, d: np.tanh(a - d) + np.tanh(2 * b + c),
            [SIDE] * 4,
            0.01,
            2,
            "tanh",
        ),
        ("abs(x - y)", lambda x, y: abs(x - y), [SIDE] * 2, 1e-4, 2, "ReLU"),
        ("2x - 3y + 7", lambda x, y: 2 * x - 3 * y + 7, [(0, 10), (-5, 50)], 0.001, 1, ""),
        ("3", lambda x, y: 0 * x + 3, [SIDE] * 2, 1e-9, 1, ""),
    ],
)
def test_few_units_are_proven_within_the_error(formula, function, domain, error, most, kind):
    found = explorer.approximate(formula, domain, error, "fewest")
    assert worst_error(found.network, function, domain) <= found.bound + 1e-11 and found.bound <= error
    assert found.count == found.network.hidden_units <= most and found.network.hidden_layers == 1
    assert found.note.endswith(f"{kind} units")


def test_a_spike_between_the_samples_is_found_by_the_proof():
    found = explorer.approximate("exp(-(20000(x - 0.3137))^2)", [(0, 1)], 0.02, "fewest")
    spike = [(0.3134, 0.314)]
    assert worst_error(found.network, lambda x: exp(-((20000 * (x - 0.3137)) ** 2)), spike) <= found.bound
    assert found.bound <= 0.02 and found.note == "tanh units"


def test_answers_shrink_and_each_is_proven():
    found = list(answers(Formula("exp(-3(x^2 + y^2))"), [SIDE] * 2, 0.02))
    counts = [each.neurons for each in found]
    assert counts == sorted(counts, reverse=True) and counts[-1] < counts[0]
    assert [each.final for each in found] == [False] * (len(found) - 1) + [True]
    for each in found:
        worst = worst_error(each.model.network, lambda x, y: exp(-3 * (x * x + y * y)), [SIDE] * 2)
        assert worst <= each.bound <= 0.02


def test_a_sketch_takes_no_more_units_than_its_pieces():
    x, y = (0.0, 0.1, 0.13, 0.5, 0.52, 0.8, 1.0), (0.0, 1.0, -1.0, 0.3, 0.9, -0.4, 0.2)
    *_, found = answers(Sketch(x, y), [(0.0, 1.0)], 0.001)
    network = found.model.network or found.model.recipe.build(Sketch(x, y), ((0.0, 1.0),))
    assert worst_error(network, lambda at: np.interp(at, x, y), [(0, 1)]) <= found.bound <= 0.001
    assert found.neurons <= 6


def test_the_seed_alone_decides_the_network():
    def values(seed, threads):
        with threadpool_limits(threads):
            *_, found = islice(answers(Formula("sin(4x y)"), [SIDE] * 2, 0.02, seed), 2)
        return found.model.network([(0.3, -0.7), (0.9, 0.1)]).tolist()

    assert values(1, threads=1) == values(1, threads=3) != values(2, threads=1)


@pytest.mark.parametrize("seed", [-1, 0.5, "1", True])
def test_a_bad_seed_is_refused(seed):
    with pytest.raises(InputError, match="seed must be a whole number"):
        explorer.approximate("x", [SIDE], 0.1, "fewest", seed=seed)


def test_the_command_line_takes_the_seed(tmp_path):
    path = str(tmp_path / "out.nnx")
    words = ["build", "fewest", "--target", "sin(3x)", "--domain=0:2", "--error", "0.01", "--seed", "5"]
    assert main([*words, "-o", path]) == 0
    same = explorer.approximate("sin(3x)", [(0, 2)], 0.01, "fewest", seed=5).network
    assert explorer.load(path).network([[0.7]]) == same([[0.7]])


@pytest.mark.parametrize(
    ("formula", "domain", "construction"),
    [("sin(9x)", "0:2", "ReLU pieces"), ("sin(3x y)", "0:1,0:1", "ridges")],
)
def test_a_defeated_search_falls_back_and_says_so(
    formula, domain, construction, monkeypatch, tmp_path, capsys
):
    monkeypatch.setattr(pruning, "MOST_WEIGHTS", 4)
    path = str(tmp_path / "out.nnx")
    assert (
        main(["build", "fewest", "--target", formula, "--domain", domain, "--error", "0.02", "-o", path]) == 0
    )
    said = capsys.readouterr()
    assert f"by construction: {construction}" in said.out and "than a construction" in said.err
    assert explorer.load(path).scene.model.recipe


def test_a_construction_stands_in_while_a_slow_search_goes_on(monkeypatch):
    monkeypatch.setattr("explorer.topics.approximation.answers.LONG_WAIT", 0)
    first, second = islice(answers(Formula("sin(4x y)"), [SIDE] * 2, 0.02), 2)
    assert (first.note, first.final, second.note) == ("by construction: ridges", False, "tanh units")
    assert second.neurons < first.neurons


def test_an_error_that_is_lost_in_rounding_is_refused():
    with pytest.raises(InputError, match=r"found no network within 1e-17\. .* lost in rounding"):
        explorer.approximate("sin(3x)", [SIDE], 1e-17, "fewest")
