"""Fits to noisy rows against the functions that made them, and what becomes of the weights that are given."""

import subprocess
import sys
import warnings
from threading import Event

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.spatial.distance import cdist

import explorer
from explorer import Network, fit
from explorer.cli import main
from explorer.constructions.dense import dense
from explorer.constructions.towers import Towers
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.training import Training
from explorer.engine import runs
from explorer.learning.cascade.growth import grow
from explorer.learning.cascade.options import PRESETS
from explorer.learning.evidence import Fit
from explorer.learning.gaussian_process import DECAYS, LENGTHS, gaussian_process
from explorer.learning.settings import Settings
from explorer.learning.starts import reinitialised
from explorer.learning.training import training
from explorer.targets.data import Data
from explorer.targets.sets import moons, published_spirals, spirals


def normal(sizes, seed=0, activation="tanh", output="identity"):
    random, kinds = np.random.default_rng(100 + seed), [activation] * (len(sizes) - 2) + [output]
    shapes = zip(sizes, sizes[1:], kinds, strict=False)
    return Network.from_layers([(random.normal(size=(a, b)), random.normal(size=b), k) for a, b, k in shapes])


def wave(x):
    return np.sin(x[:, :1]) * np.cos(x[:, 1:]).prod(axis=1, keepdims=True)


def noisy(seed, inputs=1, noise=0.2):
    random, rows, end = np.random.default_rng(seed), 100 * inputs**2, 4 - inputs
    x = random.uniform(-end, end, (rows, inputs))
    return x, wave(x) + noise * random.normal(size=(rows, 1))


def worst(network, x, truth=wave):
    points = np.random.default_rng(0).uniform(x.min(axis=0), x.max(axis=0), (4000, x.shape[1]))
    return abs(network(points) - truth(points)).max()


def share_wrong(network, rows):
    return np.mean((network(rows.points) > 0.5) != rows.values)


def least_wrong(arcs, noise, rows):
    """The best that can be done where each class is a mixture of Gaussians along its arc."""
    density = np.exp(-cdist(rows.points, arcs.points, "sqeuclidean") / (2 * noise**2))
    return np.mean((density @ (2 * arcs.values - 1) > 0) != rows.values)


def test_the_evidence_of_a_linear_model_is_its_gaussian_marginal_likelihood():
    random = np.random.default_rng(0)
    x, y = random.normal(size=(30, 4)), random.normal(size=30)

    def ours(decay):
        w = np.linalg.solve(x.T @ x + decay * np.eye(4), x.T @ y)
        loss = (np.sum((x @ w - y) ** 2) + decay * w @ w) / 2
        return Fit.of(None, decay, loss, np.linalg.eigvalsh(x.T @ x), 30).evidence

    def exact(decay):
        from scipy.stats import multivariate_normal

        shape = np.eye(30) + x @ x.T / decay
        return multivariate_normal(cov=shape * (y @ np.linalg.solve(shape, y)) / 30).logpdf(y)

    assert ours(0.1) - ours(7) == pytest.approx(exact(0.1) - exact(7))


def test_the_gaussian_process_is_the_textbooks_with_the_greatest_marginal_likelihood():
    x, y = noisy(0)
    *_, ours = gaussian_process(x, y)

    def textbook(length, decay):
        kernel = np.exp(-cdist(ours.points, x, "sqeuclidean") / (2 * (length * x.std()) ** 2))
        covariance = np.eye(100) + kernel[:100] / decay
        shares = np.linalg.solve(covariance, y - y.mean())
        misfit = 50 * np.log(np.vdot(y - y.mean(), shares) / 2)
        return -misfit - np.linalg.slogdet(covariance)[1] / 2, y.mean() + kernel @ shares / decay

    fits = (textbook(length, decay) for length in LENGTHS[:16] for decay in DECAYS)
    evidence, mean = max(fits, key=lambda found: found[0])
    assert ours.evidence == pytest.approx(evidence, abs=1e-3) and ours.mean == pytest.approx(mean, abs=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_a_noisy_sine_is_fitted_smoothly(seed):
    x, y = noisy(seed)
    assert worst(fit(normal([1, 20, 1], seed), x, y), x) < 0.25


@pytest.mark.parametrize(
    ("sizes", "activation", "settings"),
    [
        ([2, 20, 1], "tanh", {}),
        ([2, 10, 10, 1], "tanh", {}),
        ([1, 20, 1], "relu", {}),
        ([1, 30, 30, 1], "tanh", {}),
        ([1, 30, 30, 1], "relu", {}),
        ([2, 40, 40, 1], "relu", {}),
        ([1, 20, 1], "sigmoid", {"method": "adam"}),
        ([1, 20, 1], "tanh", {"held_out": 0.2}),
    ],
)
@pytest.mark.slow
def test_so_it_is_by_other_networks_and_methods(sizes, activation, settings):
    x, y = noisy(0, sizes[0])
    assert worst(fit(normal(sizes, 0, activation), x, y, **settings), x) < 0.25


@pytest.mark.parametrize(
    ("sizes", "activation", "seed"), [([2, 40, 40, 1], "relu", 18), ([2, 20, 1], "tanh", 12)]
)
def test_so_it_is_with_unlucky_noise_and_the_losses_are_those_of_the_rows(sizes, activation, seed):
    x, y = noisy(seed, 2)
    epochs = list(filter(None, training(normal(sizes, seed, activation), x, y, Settings(), noisy=True)))
    assert worst(epochs[-1].network, x) < 0.25
    for epoch in epochs[::-20]:
        assert epoch.loss == pytest.approx(np.mean((epoch.network(x) - y) ** 2))


@pytest.mark.parametrize(
    ("sizes", "activation", "epochs"), [([1, 20, 1], "tanh", 50), ([1, 30, 30, 1], "relu", 200)]
)
@pytest.mark.parametrize("seed", [0, 5, 13])
def test_few_epochs_leave_no_overfit(sizes, activation, epochs, seed):
    x, y = noisy(seed)
    assert worst(fit(normal(sizes, seed, activation), x, y, epochs=epochs), x) < 0.25


def test_a_steep_ridge_that_the_units_suit_is_not_blurred():
    def ridge(x):
        return np.tanh(3 * x.sum(axis=1, keepdims=True))

    x, y = noisy(0, 2)
    y += ridge(x) - wave(x)
    assert worst(fit(normal([2, 20, 1]), x, y), x, ridge) < 0.15  # The Gaussian process is off by 0.28.
    assert worst(explorer.cascade(x, y, preset="parity", classes=False).network, x, ridge) < 0.15


@pytest.mark.slow
def test_a_network_with_more_weights_than_a_long_table_has_rows_beats_a_straight_fit():
    random = np.random.default_rng(0)
    x, new = random.normal(size=(1500, 8)), random.normal(size=(2000, 8))

    def truth(x):
        return np.tanh(2 * x[:, :1]) + 0.3 * x[:, 1:2]

    y = truth(x) + 0.6 * random.normal(size=(1500, 1))
    trained = fit(reinitialised(normal([8, 200, 1]), x, y), x, y, seconds=np.inf)
    straight = new @ np.linalg.lstsq(x, y)[0]
    assert np.std(trained(new) - truth(new)) < np.std(straight - truth(new)) / 2


@pytest.mark.slow
def test_many_swings_are_not_taken_for_noise():
    random, x = np.random.default_rng(0), np.linspace(0, 150, 300)[:, None]
    trained = fit(dense([1, 50, 1], [(0, 150)]), x, np.sin(x) + 0.2 * random.normal(size=x.shape))
    between = x[1:] - 0.25
    assert np.std(trained(between) - np.sin(between)) < 0.35  # A flat line has 0.71.


def test_overfitting_is_one_setting_away():
    x, y = noisy(0)
    assert worst(fit(normal([1, 20, 1]), x, y, overfit=True, epochs=1000), x) > 1


def test_rows_without_noise_are_fitted_closely():
    x, y = noisy(0, noise=0)
    assert worst(fit(normal([1, 20, 1]), x, y, epochs=500), x) < 1e-4
    x, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [[0], [1], [1], [0]]
    assert fit(normal([2, 4, 1]), x, y)(x) == pytest.approx(np.array(y), abs=1e-9)
    exact_rows, start = published_spirals(), normal([2, 12, 1], output="sigmoid")
    usual = fit(start, exact_rows.points, exact_rows.values, epochs=99)
    exact = fit(start, exact_rows.points, exact_rows.values, epochs=99, overfit=True, loss="cross-entropy")
    assert (usual(exact_rows.points) == exact(exact_rows.points)).all()


def test_training_ends_soon_after_classes_that_lie_apart_are_told_apart():
    labels = np.arange(100) % 5
    x = np.c_[np.cos(labels), np.sin(labels)] + np.random.default_rng(0).normal(0, 0.05, (100, 2))
    start = normal([2, 8, 5], output="softmax")
    *_, last = filter(None, training(start, x, np.eye(5)[labels], Settings(epochs=200), noisy=True))
    assert last.number < 100 and (last.network(x).argmax(axis=1) == labels).all()


def test_classes_that_overlap_get_a_boundary_that_holds_for_new_rows():
    rows, new = moons(0.2), moons(0.2, 1, 4000)
    least = least_wrong(moons(0, 2, 1000), 0.2, new)

    start, table = normal([2, 16, 1], output="sigmoid"), (rows.points, rows.values)
    assert share_wrong(fit(start, *table), new) < least + 0.02
    assert share_wrong(explorer.cascade(*table).network, new) < least + 0.02
    assert share_wrong(explorer.cascade(*table, overfit=True).network, new) > least + 0.05


@pytest.mark.parametrize("noise", [pytest.param(0.08, marks=pytest.mark.slow), 0.12])
def test_a_cascade_finds_noisy_spirals_and_not_their_noise(noise):
    rows, new = spirals(noise), spirals(noise, 99, 4000)
    grown = explorer.cascade(rows.points, rows.values)
    assert share_wrong(grown.network, new) < least_wrong(spirals(0, 0, 1000), noise, new) + 0.03
    assert f"{round(300 * share_wrong(grown.network, rows))} of 300 points wrong" in grown.reason


def test_a_cascade_tells_the_benchmark_spirals_with_a_little_noise_from_random_labels():
    rows = published_spirals(0.02)
    assert share_wrong(explorer.cascade(rows.points, rows.values).network, rows) == 0
    shuffled = np.random.default_rng(0).permutation(rows.values)
    assert not explorer.cascade(rows.points, shuffled).network.hidden_units


@pytest.mark.slow
def test_a_large_network_does_not_learn_three_overlapping_classes_by_heart():
    random = np.random.default_rng(0)
    x = random.normal(size=(3600, 8))
    labels = np.argmax(x[:, :3] + 0.6 * random.normal(size=(3600, 3)), axis=1)
    table, new = (x[:600], np.eye(3)[labels[:600]]), x[600:]
    trained = fit(reinitialised(normal([8, 40, 40, 3], output="softmax"), *table), *table, seconds=np.inf)
    least = np.mean(new[:, :3].argmax(axis=1) != labels[600:])
    assert np.mean(trained(new).argmax(axis=1) != labels[600:]) < least + 0.05


@pytest.mark.parametrize("preset", ["spirals", "parity", "compact"])
@pytest.mark.parametrize("inputs", [1, 2])
def test_a_cascade_stops_at_a_smooth_fit(preset, inputs):
    x, y = noisy(1, inputs)
    grown = explorer.cascade(x, y, preset=preset, classes=False)
    assert grown.won and "noise" in grown.reason and worst(grown.network, x) < 0.25


@pytest.mark.parametrize(("preset", "seed"), [("parity", 17), ("compact", 11)])
def test_so_it_does_with_unlucky_noise_and_its_errors_are_those_of_the_rows(preset, seed):
    x, y = noisy(seed, 2)
    epochs = list(grow(x, y, replace(PRESETS[preset], classes=False)))
    assert worst(epochs[-1].network, x) < 0.25
    for epoch in epochs[::-200]:
        assert epoch.error == pytest.approx(np.mean((epoch.network(x) - y) ** 2))


@pytest.mark.parametrize("seed", range(3))
def test_a_cascade_has_enough_units_for_the_edges_of_a_bump(seed):
    def bump(x):
        return np.exp(-(x**2).sum(axis=1, keepdims=True))

    x, y = noisy(seed, 2)
    grown = explorer.cascade(x, y - wave(x) + bump(x), classes=False)
    assert worst(grown.network, x, bump) < 0.25


def test_a_cascade_still_learns_every_row_of_classes_that_only_touch():
    x = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    for labels in (np.hypot(*x.T) < 0.7, x[:, 0] * x[:, 1] > 0):
        assert ((explorer.cascade(x, labels).network(x)[:, 0] > 0.5) == labels).all()


def ended(scene):
    *_, frame = filter(None, runs.TrainingRun(scene).play(Event(), slow_start=False))
    return frame


def test_the_towers_that_a_table_opens_with_train_to_a_smooth_fit():
    x, y = noisy(0)
    table = Data(x, y, ("x",))
    assert worst(ended(Scene(table, table.domain, Model(Towers()))).network, x) < 0.25


def test_the_best_epoch_on_the_rows_held_out_is_kept_everywhere():
    x, y = noisy(0)
    # A penalty of one's own turns the smoothing off, so that the held-out loss rises.
    start, table, settings = (
        normal([1, 20, 1]),
        Data(x, y, ("x",)),
        {"held_out": 0.3, "l2": 1e-12, "epochs": 300},
    )
    epochs = list(filter(None, training(start, x, y, Settings(**settings))))
    best = min(epochs, key=lambda epoch: epoch.held_out)
    assert epochs[-1] is best and epochs[-2].held_out > 1.5 * best.held_out
    frame = ended(Scene(table, table.domain, Model(network=start), training=Training(Settings(**settings))))
    assert frame.losses.at == best.number and (best.number, best.loss, best.held_out) in frame.losses.points
    assert f"Epoch {best.number} did best" in frame.ending
    for network in (frame.network, fit(start, x, y, **settings)):
        assert network(x) == pytest.approx(best.network(x))
    *_, last = filter(None, training(start, x, y, Settings(**settings, overfit=True)))
    assert last.number == 300


@pytest.mark.parametrize("low", [-3, -0.6, 1.8])
@pytest.mark.parametrize("wanted", [np.sin, np.cos, np.zeros_like])
def test_fine_tuning_on_part_of_the_domain_keeps_the_network(low, wanted):
    towers, x = explorer.towers("sin(x)", [(-3, 3)], 10), np.linspace(low, low + 1.2, 50)[:, None]
    everywhere = np.linspace(-3, 3, 601)[:, None]
    with warnings.catch_warnings(action="error"):
        tuned = fit(towers, x, wanted(x), epochs=1, rate=1e-6)
    assert abs(tuned(everywhere) - towers(everywhere)).max() < 1e-3


def test_smoothing_leaves_the_towers_that_the_rows_do_not_reach():
    towers, x = explorer.towers("sin(x)", [(-3, 3)], 10), np.linspace(-3, -1.8, 50)[:, None]
    far = np.linspace(-1, 3, 401)[:, None]
    assert abs(fit(towers, x, np.sin(x), epochs=200)(far) - towers(far)).max() < 0.1


def test_weights_that_are_drawn_afresh_are_reported_by_every_interface(tmp_path, capsys):
    start, x = normal([1, 8, 1]), np.linspace(1960, 2020, 40)[:, None]
    table = Data(x, np.sin(x / 10), ("year",))
    with pytest.warns(UserWarning, match="drawn afresh"):
        fit(start, x, table.values, epochs=5)
    scene = Scene(table, table.domain, Model(network=start), training=Training(Settings(epochs=5)))
    assert "drawn afresh" in ended(scene).epoch.note
    explorer.save(explorer.Document(scene), path := str(tmp_path / "years.nnx"))
    assert main(["train", path, "--epochs", "5", "-o", path]) == 0
    assert "drawn afresh" in capsys.readouterr().out


def test_the_limit_of_one_thread_reaches_a_blas_that_is_loaded_later(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    script = """
from explorer.learning import blas
blas.one_thread_for_good()
import scipy.linalg, threadpoolctl
assert {each["num_threads"] for each in threadpoolctl.threadpool_info()} <= {1}
"""
    subprocess.run([sys.executable, "-c", script], check=True)
