import json
import re

import numpy as np
import pytest

import explorer
from explorer import InputError
from explorer.cli import main
from explorer.constructions.within import Within
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.sweeps import sweeps
from explorer.targets.formula import Formula
from explorer.targets.sketch import Sketch

UNIT = (0, 1)
WIGGLE, SLOPE = "0.2 + 0.4x^2 + 0.3x sin(15x) + 0.05cos(50x)", "sin(2x) + cos(x) + x"
SPIKE = "exp(-(10000(x-0.3137))^2)"
FAMILIES = pytest.mark.parametrize("family", ["towers", "relu"])


def count(text, interval, error, family):
    recipe = Within(error, family)
    return recipe.count(recipe.build(Formula(text), (interval,)))


def greedy_towers(f, error):
    """On dense samples, shape (n, outputs). No network does with fewer."""
    towers = 0
    while len(f):
        fits = (np.maximum.accumulate(f) - np.minimum.accumulate(f) <= 2 * error).all(axis=1)
        f, towers = f[fits.sum() :], towers + 1
    return towers


def loose_pieces(x, f, error):
    """The fewest pieces that need not even meet, which no polyline beats."""

    def fits(a, b):
        run, rise = x[a:b, None] - x[a:b], f[a:b, None] - f[a:b]
        run, rise = run[run > 0], rise[run > 0]
        return ((rise - 2 * error) / run).max() <= ((rise + 2 * error) / run).min()

    start = pieces = 0
    while start < len(x) - 1:
        stop = start + 2
        while stop < len(x) and fits(start, min(stop + 4, len(x))):
            stop += 4
        while stop < len(x) and fits(start, stop + 1):
            stop += 1
        start, pieces = stop, pieces + 1
    return pieces


@pytest.mark.parametrize(("text", "interval", "fewest"), [(WIGGLE, UNIT, 95), (SLOPE, (-3, 3), 458)])
def test_towers_against_known_counts(text, interval, fewest):
    assert fewest <= count(text, interval, 0.01, "towers") <= 1.03 * fewest


@pytest.mark.parametrize("text", ["sqrt(x)", "abs(x - 0.3)", "sin(9x), x^2", "0.015 sin(300x) + x", "0.099x"])
def test_towers_against_a_greedy_walk(text):
    fewest = greedy_towers(Formula(text).on_grid(np.linspace(0, 1, 30_001) ** 2), 0.01)
    assert fewest <= count(text, UNIT, 0.01, "towers") <= 1.1 * fewest


@pytest.mark.parametrize("text", [WIGGLE, "sin(20x)", "sqrt(x)", "abs(sin(9x))", "tanh(30x - 9)"])
def test_pieces_against_a_lower_bound(text):
    x = np.linspace(0, 1, 700) ** 2
    fewest = loose_pieces(x, Formula(text).on_grid(x)[:, 0], 0.005)
    assert fewest <= count(text, UNIT, 0.005, "relu") <= 1.25 * fewest


def test_pieces_use_the_whole_band():
    # The best line misses x² on a width w by w²/8. Interpolation misses by twice that, and needs 50.
    assert count("x^2", UNIT, 1e-4, "relu") == np.ceil(1 / np.sqrt(8e-4)) == 36


def test_outputs_share_their_joints():
    x = np.linspace(0, 6, 1000)
    ideal = np.trapezoid(np.sqrt(np.maximum(abs(np.sin(x)), abs(np.cos(x))) / 16e-4), x)
    assert count("sin(x), cos(x)", (0, 6), 1e-4, "relu") <= 1.15 * ideal


@FAMILIES
@pytest.mark.parametrize(
    ("text", "interval", "error"),
    [
        (WIGGLE, UNIT, 0.01),
        (SPIKE, UNIT, 0.01),
        ("sin(x), abs(x - 1), 2", (0, 6), 0.05),
        ("0.001 sin(1e6 x)", UNIT, 0.01),
        ("0", UNIT, 0.01),
        ("x", UNIT, 1e300),
        ("sqrt(x)", UNIT, 0.005),
        ("x^0.17", UNIT, 0.01),
        ("1e90 sin(x)", (0, 6), 1e89),
        ("1e-90 sin(1e50 x)", (0, 6e-50), 1e-91),
        ("1e6 + sin(x)", (1e6, 1e6 + 6), 0.05),
        ("x^2 + 0.019(x > 0.3)", UNIT, 0.01),
        ("0.01999(x > 0.5)", UNIT, 0.01),
    ],
)
def test_it_is_within_the_error_and_proven(text, interval, error, family):
    found = explorer.approximate(text, [interval], error, family)
    t = np.concatenate([np.linspace(0, 1, 2001) ** 3, np.linspace(0.313, 0.3144, 501)])
    x = (interval[0] + (interval[1] - interval[0]) * t)[:, None]
    assert abs(found.network(x) - Formula(text)(x)).max() <= found.bound <= error
    assert found.network.hidden_units == found.count * (2 if family == "towers" else 1)


@FAMILIES
def test_random_sketches(family):
    random = np.random.default_rng(0)
    for _ in range(15):
        x, error = np.sort(random.random(30)), 10 ** random.uniform(-2, 0)
        sketch = Sketch(tuple(x.tolist()), tuple(random.normal(size=30).tolist()))
        network, x = Within(error, family).build(sketch, (UNIT,)), np.union1d(x, np.linspace(0, 1, 5001))
        assert abs(network.on_grid(x) - sketch.on_grid(x)).max() < error
        assert family == "towers" or network.hidden_units <= 31


@pytest.mark.parametrize(
    ("text", "error", "family", "message"),
    [
        *(("x", bad, "towers", "above zero") for bad in (0, -1, np.nan, np.inf, "0.1", None)),
        ("x", 1e-17, "relu", "rounding"),
        ("x", 1e-6, "towers", "about 500,000 towers"),
        ("x^2", 1e-12, "relu", "about 350,000 pieces"),
        ("x", 0.1, "spline", "family"),
        ("x > 0.25", 0.1, "towers", "jumps.*0.25"),
        ("0.01(x > 0.1) + (x > 0.7)", 0.1, "relu", "jumps.*0.7"),
        ("1/(x - 0.5)", 0.1, "relu", "x = 0.5"),
    ],
)
def test_refusals(text, error, family, message):
    with pytest.raises(InputError, match=message):
        explorer.approximate(text, [UNIT], error, family)


def test_two_inputs():
    found = explorer.approximate("x y", [UNIT] * 2, 0.2)
    assert found.count > 1 and explorer.max_error(found.network, "x y", [UNIT] * 2) <= found.bound <= 0.2
    with pytest.raises(InputError, match="jumps by 1"):
        explorer.approximate("x > y", [UNIT] * 2, 0.2)


def test_the_error_outlives_a_new_target_and_can_be_swept():
    scene = Scene(Formula("x"), (UNIT,), Model(Within(0.03, "relu")))
    assert scene.with_target(Formula("x y"), (UNIT,) * 2).model.recipe == Within(0.03, "relu")
    assert sweeps(scene)["error"].values[-1] == 0.03


@pytest.mark.parametrize(
    ("words", "family"),
    [
        ("towers --error 0.01", "towers"),
        ("--error=0.01", "towers"),
        ("relu --error 0.01", "relu"),
        ("interpolant --epsilon 0.01", "relu"),
        ("--error 0.01 relu", "relu"),
        ("--family relu --error 0.01", "relu"),
        ("within --error 0.01 --family relu", "relu"),
    ],
)
def test_commands(words, family, tmp_path, capsys):
    path = str(tmp_path / "a.nnx")
    assert main(["build", *words.split(), "--target", "x^2", "--domain", "0:1", "-o", path]) == 0
    said = re.fullmatch(r"(\d+) \w+, (\d+) hidden neurons: .* at most (.*)\.\n", capsys.readouterr().out)
    assert explorer.load(path).scene.model.recipe == Within(0.01, family)
    assert main(["report", path, "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert facts["towers" if family == "towers" else "pieces"] == int(said[1])
    assert facts["hidden_units"] == int(said[2]) and float(said[3]) <= 0.01
    assert facts["proven"] and facts["max_error"] <= facts["bound"] <= 0.01


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("towers --error 0.1 --count 16", "--count does not go with --error"),
        ("relu --error 0.1 --count 16", "--count does not go with --error"),
        ("towers --error -1e-3", "above zero"),
    ],
)
def test_refused_commands(words, message, tmp_path, capsys):
    path = tmp_path / "a.nnx"
    assert main(["build", *words.split(), "--target", "x", "--domain", "0:1", "-o", str(path)]) == 2
    assert message in capsys.readouterr().err and not path.exists()


def test_a_report_bounds_a_spike_that_samples_miss(tmp_path, capsys):
    explorer.save(explorer.towers("0", [UNIT], 4), path := tmp_path / "a.nnx", target=SPIKE, domain=[UNIT])
    assert main(["report", str(path), "--json"]) == 0
    assert 1 <= json.loads(capsys.readouterr().out)["bound"] <= 1.05
