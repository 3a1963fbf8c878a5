import json
from fractions import Fraction
from functools import cache
from itertools import product

import numpy as np
import pytest

import explorer
from explorer.cli import main
from explorer.constructions import koppen, lookup
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.document.document import default_document
from explorer.document.model import Model
from explorer.document.points import with_data
from explorer.document.scene import Scene
from explorer.engine.sweeps import parse_sweep, sweeps
from explorer.errors import InputError
from explorer.network.fast.plan import plan
from explorer.network.fast.steps import GridPlane
from explorer.targets.data import Data
from explorer.targets.formula import Formula

WAVE, SQUARE = "sin(2pi x) cos(2pi y)", ((0.0, 1.0), (0.0, 1.0))


def errors(network, side=317):
    x = np.linspace(0, 1, side)
    return network.on_grid(x, x)[..., 0] - np.outer(np.sin(2 * np.pi * x), np.cos(2 * np.pi * x))


def rms(values):
    return np.sqrt(np.mean(values**2))


def data(points, values):
    return Data(np.array(points, float), np.array(values, float).reshape(len(points), 1), ("a", "b"))


@pytest.mark.parametrize(("cells", "worst"), [(10, 0.412), (20, 0.204), (40, 0.101), (80, 0.050)])
def test_the_error_halves_as_cells_and_patterns_double(cells, worst):
    network = explorer.kolmogorov(WAVE, SQUARE, cells, cells // 2)
    found = abs(errors(network)).max()
    assert round(found, 3) == worst
    if cells <= 20:
        assert found <= explorer.max_error(network, WAVE, SQUARE) < 1.04 * worst


PROBLEMS = {
    1: ("x^2; sin(x)", ((-3.0, 2.0),)),
    2: ("x y^2; sin(x) - y", ((-3.0, 2.0), (10.0, 11.5))),
    3: ("x y^2 + z; sin(x z) - y", ((-3.0, 2.0), (10.0, 11.5), (0.0, 1.0))),
    5: ("x1 x2 + x3^2 x4 - x5; x4 - x1", ((-3.0, 2.0), (10.0, 11.5), *((0.0, 1.0),) * 3)),
}


def by_the_formulas(target, domain, m, n, u):
    """Each pattern's ψ and g at points that are given in shares of the domain."""
    (low, high), k, steps, terms = np.transpose(domain), m + 2, [], []
    for q in range(n):
        j = np.floor(t := u * m + q / n)
        s = np.clip(n * (t - j - 1) + 1, 0, 1)
        steps.append(j + 3 * s**2 - 2 * s**3)
        c = np.clip((np.arange(k) - q / n + (1 - 1 / n) / 2) / m, 0, 1)
        table = target([low + (high - low) * centre[::-1] for centre in product(c, repeat=len(domain))])
        r = steps[-1] @ k ** np.arange(len(domain))
        terms.append(np.transpose([np.interp(r, np.arange(len(g)), g) for g in table.T]))
    return np.array(steps), np.array(terms)


@pytest.mark.parametrize("inputs", PROBLEMS)
@pytest.mark.parametrize(("m", "n"), [(1, 1), (3, 1), (1, 4), (4, 3)])
def test_every_unit_follows_the_formulas_on_any_domain(m, n, inputs):
    target, domain, recipe = Formula(PROBLEMS[inputs][0]), PROBLEMS[inputs][1], Kolmogorov(m, n)
    network, (low, high) = recipe.build(target, domain), np.transpose(domain)
    u = np.random.default_rng(0).random((300, inputs))
    points, (steps, terms) = low + (high - low) * u, by_the_formulas(target, domain, m, n, u)
    outer = network.with_role("hidden")[inputs * n :].reshape(-1, n)
    for q in range(n):
        np.testing.assert_allclose(
            network.units_at(recipe.inner_units(inputs)[:, q, 0], points), steps[q], atol=1e-10
        )
        np.testing.assert_allclose(network.units_at(outer[:, q], points), terms[q], atol=1e-7)
    np.testing.assert_allclose(network(points), terms.mean(axis=0), atol=1e-7)


@pytest.mark.parametrize("inputs", PROBLEMS)
def test_neurons_make_two_plain_layers_that_give_each_square_its_height(inputs):
    (text, domain), m, n = PROBLEMS[inputs], 3, 6
    network, (low, high) = explorer.kolmogorov(text, domain, m, n, neurons=True), np.transpose(domain)
    assert network.hidden_layers == 2
    assert [group.activation.name for group in network.groups[1:]] == ["sigmoid", "sigmoid", "identity"]
    u = np.random.default_rng(0).random((300, inputs))
    points, (steps, terms) = low + (high - low) * u, by_the_formulas(Formula(text), domain, m, n, u)
    outer = network.groups[2]
    shares = network.units_at(outer.neurons, points)[..., None] * network.groups[3].links[0].weights
    found = n * shares.reshape(len(u), n, -1, 2).sum(axis=2).swapaxes(0, 1)
    on_square = (steps % 1 == 0).all(axis=-1)
    assert on_square.mean() > 0.3
    assert abs(found - terms)[on_square].max() < 2e-4 * np.ptp(terms)
    np.testing.assert_allclose(network(points), found.mean(axis=0), atol=1e-8)


def plainly(network, points):
    for group in network.groups[1:]:
        points = group.activation(points @ group.links[0].weights + group.bias)
    return points


@pytest.mark.parametrize("inputs", [1, 2, 3])
@pytest.mark.parametrize("edited", [False, True])
def test_slices_of_neurons_are_those_of_plain_arithmetic(inputs, edited):
    text, domain = PROBLEMS[inputs]
    network = explorer.kolmogorov(text, domain, 20 if inputs == 1 else 5, 4, neurons=True)
    if edited:
        layers = [(g.links[0].weights.copy(), g.bias.copy(), g.activation) for g in network.groups[1:]]
        layers[1][0].data[40] *= 1.5
        layers[1][1][[3, 70]] += 200, -3
        network = explorer.Network.from_layers(layers)
    axes = [np.linspace(low - 0.2, high + 0.2, 41) for low, high in domain]
    points = np.random.default_rng(0).uniform(*np.transpose(domain), (3000, inputs))
    np.testing.assert_allclose(network(points), plainly(network, points), atol=1e-7)
    if inputs == 3:
        assert network.point_cost < network.hidden_units / 4
        axes[1] = np.array([10.4])
    wanted = plainly(network, np.array(list(product(*axes))))
    np.testing.assert_allclose(network.on_grid(*axes).reshape(wanted.shape), wanted, atol=1e-7)
    varying = [k for k, axis in enumerate(axes) if len(axis) > 1]
    stages = plan(
        network.groups, network.with_role("output"), GridPlane(network.groups[0], varying, np.zeros(inputs))
    )
    assert len(stages) == 1, "no hidden neuron is evaluated at every point"


def test_neurons_keep_the_error_and_then_train_and_export(tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")

    assert abs(errors(explorer.kolmogorov(WAVE, SQUARE, 20, 10, neurons=True))).max() == pytest.approx(
        0.204, rel=0.05
    )
    network, points = (
        explorer.kolmogorov(WAVE, SQUARE, 4, 3, neurons=True),
        np.random.default_rng(0).random((600, 2)),
    )
    explorer.save(network, tmp_path / "a.onnx", domain=SQUARE)
    session = onnxruntime.InferenceSession(str(tmp_path / "a.onnx"))
    (given,) = session.get_inputs()
    (found,) = session.run(None, {given.name: points.astype("f8" if "double" in given.type else "f4")})
    np.testing.assert_allclose(found, network(points), atol=1e-4)
    wanted = Formula(WAVE)(points)
    trained = explorer.fit(network, points, wanted, method="l-bfgs", epochs=30)
    assert rms(trained(points) - wanted) < 0.8 * rms(network(points) - wanted)


def test_three_inputs_gain_as_two_do_and_are_fitted_to_data():
    target, cube = Formula("sin(3x) cos(2y) + z^2"), ((0.0, 1.0),) * 3
    points = np.random.default_rng(2).random((8000, 3))
    coarse, fine = (abs(Kolmogorov(m, m).build(target, cube)(points) - target(points)).max() for m in (8, 16))
    assert fine / coarse == pytest.approx(0.5, abs=0.1)
    rows = Data(points, target(points), ("a", "b", "c"))
    for goal in rows, target:
        stairs, fitted = (Kolmogorov(6, 6, c, 2000, True).build(goal, cube) for c in ("staircase", "splines"))
        assert rms(fitted(points) - rows.values) < 0.85 * rms(stairs(points) - rows.values) < 0.15


@pytest.mark.parametrize("curves", ["staircase", "splines", "neurons"])
@pytest.mark.parametrize("inputs", [1, 3, 4, 8, 12])
def test_sliders_end_within_the_limits_and_more_inputs_shrink_the_recipe(inputs, curves):
    recipe = Kolmogorov(128, 64, curves)
    if not recipe.suits(Formula("x"), inputs):
        assert (inputs, curves) == (12, "neurons")
        return
    recipe = recipe.for_inputs(inputs)
    assert not recipe._excess(inputs)
    for name, end in ("cells", 128), ("patterns", 64):
        high = recipe.parameter(name, inputs).high
        assert high == 2 or not recipe.with_value(name, high)._excess(inputs)
        assert high == end or recipe.with_value(name, high + 1)._excess(inputs)


def test_splines_tend_to_the_staircases_and_a_fit_does_better():
    counts = (8, 30, 60, 150, 1000)
    plain, fitted = (
        [rms(errors(explorer.kolmogorov(WAVE, SQUARE, 10, 5, knots=k, fitted=fit), 90)) for k in counts]
        for fit in (False, True)
    )
    assert (np.diff(plain) < 0).all() and (np.diff(fitted) < 0).all()
    assert (np.array(fitted) < 0.85 * np.array(plain)).all()
    fine = explorer.kolmogorov(WAVE, SQUARE, 10, 5, knots=20_000)
    assert {len(group.activation.curve.knots) for group in fine.groups[1:-1]} == {20_000}
    assert abs(errors(fine, 90) - errors(explorer.kolmogorov(WAVE, SQUARE, 10, 5), 90)).max() < 2e-3


def test_data_are_followed_between_their_rows_and_fitted_at_them():
    points = np.random.default_rng(1).random((3000, 2))
    rows = data(points, Formula(WAVE)(points))
    stairs, fitted = (Kolmogorov(10, 5, c, 400, True).build(rows, SQUARE) for c in ("staircase", "splines"))
    assert rms(errors(fitted, 90)) < 0.85 * rms(errors(stairs, 90)) < 0.12
    assert rms(fitted(points) - rows.values) < 0.7 * rms(stairs(points) - rows.values)


@pytest.mark.parametrize("knots", [2, 20_000])
@pytest.mark.parametrize(
    "rows",
    [
        data([[0, 0], [1, 2], [2, 1]], [1, 2, 3]),
        data([[5, 0], [5, 1], [5, 2]], [1, 2, 3]),
        data([[0, 0], [1, 1]], [7, 7]),
        data([[1, 1], [1, 1]], [-1e100, 1e100]),
        data(np.empty((0, 2)), []),
    ],
)
def test_scant_data_give_a_network_near_their_range(rows, knots):
    network = Kolmogorov(10, 5, "splines", knots, True).build(rows, rows.domain)
    values = network.on_grid(*(np.linspace(*side, 20) for side in rows.domain))
    assert abs(values).max() <= 2 * abs(rows.values).max(initial=0)


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (
            ("x", [(0, 1)] * 6, 10, 5),
            {},
            "14,929,920 values of g; the limit is 4,000,000. Take at most 7 cells",
        ),
        (("x", [(0, 1)] * 4000, 10, 5), {}, r"about 2.7e\+4317 values.*fewer inputs"),
        (("x y", SQUARE, 80, 40), {"neurons": True}, "272,040 neurons; the limit is 50,000"),
        (("x y", SQUARE, 4, 4), {"neurons": True, "knots": 9}, "either splines or neurons"),
        (("x y", SQUARE, 10**9, 4), {}, "Cells must be a whole number from 1 to 128"),
        (("x y", SQUARE, 4, 0), {}, "Patterns must be"),
        (("x y", SQUARE, 2.5, 4), {}, "whole numbers"),
        (("x y", SQUARE, 4, 4), {"knots": 1}, "Knots must be"),
        (("x y", SQUARE, 4, 4), {"fitted": True}, "Only splines"),
        (("x; y; x y; x + y", SQUARE, 128, 64), {}, "limit is 4,000,000"),
    ],
)
def test_refusals_name_their_cause(arguments, options, cause):
    with pytest.raises(InputError, match=cause):
        explorer.kolmogorov(*arguments, **options)


def test_a_table_builds_reports_and_sweeps(tmp_path, capsys):
    table, path = tmp_path / "rows.csv", str(tmp_path / "a.nnx")
    table.write_text("a,b,c\n" + "".join(f"{i},{j},{i * j / 7}\n" for i in range(6) for j in range(6)))
    words = ["build", "kolmogorov", "--data", str(table), "--fitted", "-o", path]
    assert main(words) == 2 and "--fitted has no effect" in capsys.readouterr().err
    assert main([*words, "--curves", "splines"]) == 0
    capsys.readouterr()
    assert main(["report", path, "--json"]) == 0
    facts = json.loads(capsys.readouterr().out)
    assert (facts["hidden_units"], facts["rows"]) == (15, 36) and facts["rms_error"] < 0.1
    scene = explorer.load(path).scene
    assert parse_sweep("patterns=1:8", scene).apply(scene, 8).network.hidden_units == 24
    assert "knots" in sweeps(scene) and "knots" not in sweeps(scene.with_recipe(Kolmogorov()))
    assert with_data(scene, data([[0, 1], [1, 0]], [1, 2])).model == scene.model


def test_a_lookup_is_exact_and_keeps_its_table():
    values = np.random.default_rng(0).normal(size=(3, 5))
    rows = lookup.table(values)
    scene = Scene(rows, rows.domain, Model(lookup.Lookup()))
    np.testing.assert_array_equal(lookup.values_of(rows), values)
    np.testing.assert_allclose(scene.network.on_grid(range(3), range(5))[..., 0], values, atol=1e-14)
    assert scene.network.units_at([2], [[1, 4]]) == 1 + 3 * 4
    assert default_document().scene.with_construction(lookup.Lookup(), scene).target is rows
    assert scene.with_target(Formula("x y"), SQUARE).model.recipe == Kolmogorov()
    with pytest.raises(InputError, match="full table"):
        lookup.values_of(data(rows.points[1:], rows.values[1:]))


@cache
def exact(d):
    """Köppen's recursion, in fractions."""
    k = next(k for k in range(1, 20) if (d * 10**k).denominator == 1)
    last, unit = int(d * 10**k) % 10, Fraction(1, 10**k)
    if k == 1:
        return d
    if last < 9:
        return exact(d - last * unit) + Fraction(last, 10 ** (2**k - 1))
    return (exact(d - unit) + exact(d + unit)) / 2


def test_koppen_values():
    np.testing.assert_allclose(koppen.psi([0.01, 0.09, 0.31, 0.099]), [0.001, 0.054, 0.301, 0.0770004], 1e-14)
    x, y = koppen.sampled(0, 1, 1001)
    np.testing.assert_allclose(y, [float(exact(Fraction(k, 1000))) for k in range(1001)], 1e-14)
    assert x[-1] == y[-1] == 1


@pytest.mark.parametrize("start", ["0.314", "0.31415", "0.0999999", "0.899999999"])
def test_koppen_far_in(start):
    low, unit = Fraction(start), Fraction(1, 10 ** len(start))
    wanted = [exact(low + k * unit) for k in range(101)]
    x, y = koppen.sampled(float(low), float(low + 100 * unit), 101)
    np.testing.assert_allclose(y, np.array(wanted, float), 1e-14)
    np.testing.assert_allclose(koppen.rise(x[0], x), [float(w - wanted[0]) for w in wanted], 1e-12)


def test_a_fit_does_not_magnify_rounding():
    recipe, points = Kolmogorov(3, 3, "splines", 10, True), np.random.default_rng(0).random((100, 2))
    one, other = (recipe.build(Formula(f"{k}(sin(3x) + y)"), SQUARE)(points) / k for k in (1, 3))
    np.testing.assert_allclose(one, other, atol=1e-9)
