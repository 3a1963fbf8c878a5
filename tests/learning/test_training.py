"""Gradients against finite differences, the methods against closed forms, and the cases that users meet."""

import subprocess
import sys
import tracemalloc
from itertools import islice

import numpy as np
import pytest
from scipy.special import log_softmax

import explorer
from explorer import InputError, Network, fit
from explorer.analysis.scores import labels
from explorer.cli import main
from explorer.constructions.dense import dense
from explorer.document import clipboard
from explorer.document.document import Document
from explorer.document.history import History
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.learning.coordinates import flattened
from explorer.learning.settings import Settings
from explorer.learning.starts import reinitialised, with_sigmoids
from explorer.learning.training import objective_of, training
from explorer.network import edits
from explorer.network.activations import Activation
from explorer.network.graph import ends, graph
from tests.network.samples import SINGLE

METHODS = ["sgd", "adam", "l-bfgs", "levenberg-marquardt"]
SQUARE = ((-1.0, 1.0),) * 2
X = np.random.default_rng(0).uniform(-1, 1, (60, 2))
Y = np.column_stack([X[:, 0] * X[:, 1], np.sin(2 * X[:, 0])])


def finish(work):
    seen = []
    while True:
        try:
            seen.append(next(work))
        except StopIteration as end:
            return [each for each in seen if each], end.value


def mse(network, x, y):
    return np.mean((network(x) - np.reshape(y, (len(x), -1))) ** 2)


def normal(sizes, activation="tanh", output="identity"):
    random, kinds = np.random.default_rng(1), [activation] * (len(sizes) - 2) + [output]
    shapes = zip(sizes, sizes[1:], kinds, strict=False)
    return Network.from_layers([(random.normal(size=(a, b)), random.normal(size=b), k) for a, b, k in shapes])


def tangled(activation="tanh", output="identity"):
    """Dense, sparse and skip links, lifts, a unit that feeds nothing, and a frozen weight and bias."""
    network = edits.disconnect(normal([2, 3, 3, 2], activation, output), [0, 2], [3, 5])
    network, lifts = edits.add_lifts(network, [(0, 0), (0, 1)])
    network, idle = edits.add_neurons(network, 1, "hidden", Activation("sine"))
    network = edits.connect(network, [0, *lifts, 3, 1], [8, 6, 9, 9, *idle], 0.3)
    return edits.set_frozen(network, [1, 4], [2, 4])


@pytest.mark.parametrize("activation", [name for name in SINGLE if name != "step"])
@pytest.mark.parametrize(
    ("loss", "output"),
    [
        ("squared", "identity"),
        ("squared", "tanh"),
        ("cross-entropy", "identity"),
        ("cross-entropy", "sigmoid"),
    ],
)
def test_gradients_match_finite_differences_of_the_network_itself(activation, loss, output):
    x, y = X + np.array([0.5, -0.2]), Y * [1, 9] + 3 if loss == "squared" else np.eye(2)[labels(Y)]
    objective = objective_of(tangled(activation, output), x, y, Settings(loss=loss), False)

    def oracle(point):
        out = objective.coordinates.network_at(point)(x)
        if loss == "squared":
            return np.mean((out - y) ** 2) / objective.loss.unit
        logs = np.log(np.where(y, out, 1 - out)) if output == "sigmoid" else y * log_softmax(4 * out, axis=1)
        return -logs.sum() / len(x)

    random = np.random.default_rng(2)
    point, directions = (
        random.normal(size=(2, objective.coordinates.size))[0] / 50,
        random.normal(size=(3, 99)),
    )
    state = finish(objective.at(point))[1]
    assert state.loss == pytest.approx(oracle(point))
    for step in 1e-6 * directions[:, : len(point)]:
        assert 2 * state.gradient @ step == pytest.approx(
            oracle(point + step) - oracle(point - step), rel=1e-4
        )


@pytest.mark.parametrize(("loss", "outputs"), [("squared", 3), ("cross-entropy", 3), ("cross-entropy", 1)])
def test_the_curvature_of_a_linear_network_is_its_hessian(loss, outputs):
    y = np.eye(3)[np.arange(60) % 3, :outputs]
    objective = objective_of(normal([2, outputs]), X, y, Settings(loss=loss, l2=0.1), False)
    steps = 1e-5 * np.eye(3 * outputs)
    bends = [finish(objective.at(h))[1].gradient - finish(objective.at(-h))[1].gradient for h in steps]
    assert finish(objective.curvature(0 * steps[0]))[1] == pytest.approx(np.array(bends) / 2e-5, abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_each_method_finds_the_ridge_regression(method):
    x, y = (X - X.mean(axis=0)) / X.std(axis=0), Y[:, 1]
    wanted = np.linalg.solve(x.T @ x / 60 + 0.3 * np.eye(2), x.T @ y / 60)
    trained = fit(normal([2, 1]), x, y, method=method, l2=0.3, rate=0.05, epochs=400)
    assert trained.groups[1].links[0].weights.ravel() == pytest.approx(wanted, abs=1e-4)


@pytest.mark.parametrize("activation", [name for name in SINGLE if name != "step"])
def test_float32_gives_the_same_gradient(activation):
    objective = objective_of(tangled(activation), X, Y, Settings(), False)
    point = np.full(objective.coordinates.size, 0.01)
    exact, rough = (finish(each.at(point))[1].gradient for each in (objective, objective.rough()))
    assert 0 < abs(rough - exact).max() < 1e-5 * abs(exact).max()


def test_l1_removes_a_useless_weight():
    weights = fit(normal([2, 1]), X, Y[:, 1], l1=0.2).groups[1].links[0].weights.ravel()
    assert weights[0] > 0.5 and abs(weights[1]) < 1e-5


@pytest.mark.parametrize("method", METHODS)
def test_deleted_links_and_frozen_bits_survive_training_and_the_file(method, tmp_path):
    start, x = tangled(), X + 0.5
    explorer.save(fit(start, x, Y, method=method, epochs=40), tmp_path / "a.nnx")
    trained = explorer.load(tmp_path / "a.nnx").network
    assert mse(trained, x, Y) < mse(start, x, Y) / 2
    (old, keys), (new, same) = flattened(start), flattened(trained)
    assert keys.tolist() == same.tolist()
    held = edits.is_frozen(trained, *ends(keys))
    assert held.sum() == 2 and old[held].tobytes() == new[held].tobytes()
    assert flattened(reinitialised(start, x, Y))[0][held].tobytes() == old[held].tobytes()


def test_frozen_marks_survive_edits_undo_and_copies():
    network = edits.set_frozen(dense([2, 60, 1], SQUARE), [0, 2, 2], [2, 2, 62])
    assert len(edits.set_activation(edits.set_biases(network, 2, 7), 2, Activation("tanh")).frozen) == 3
    assert not edits.is_frozen(edits.connect(edits.disconnect(network, 0, 2), 0, 2), 0, 2)
    scene = Scene(None, SQUARE, Model(network=network))
    copy = clipboard.duplicate_neurons(scene, np.array([2])).network
    assert len(copy.frozen) == 6 and edits.is_frozen(copy, [0, 63, 63], [63, 63, 62]).all()
    assert (
        len(clipboard.paste_neurons(scene, clipboard.copy_neurons(scene, np.array([2, 62]))).network.frozen)
        == 5
    )
    history = History(Document(scene))
    for k in range(6):
        history.push(
            Document(scene.with_network(edits.set_frozen(edits.set_biases(network, 3, k), 0, 2, False)))
        )
    assert list(history.pack())
    while history.can_undo:
        history.undo()
    assert history.present.network.frozen.tolist() == network.frozen.tolist()


@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "relu", "gaussian"])
@pytest.mark.parametrize("unit", [1e-6, 1000])
def test_raw_units_from_weights_near_one(activation, unit):
    years = np.linspace(1958, 2025, 200)
    x, y = np.column_stack([years, np.full(200, 0.1)]), unit * (4 + np.sin(years / 10))
    with pytest.warns(UserWarning, match="afresh"):
        trained = fit(normal([2, 12, 1], activation), x, y, until=2e-3 * unit**2)
    assert mse(trained, x, y) <= 2e-3 * unit**2


def test_a_network_that_fits_is_continued_not_redrawn():
    start, x = explorer.towers("x^2", [(0, 1)], 10), np.linspace(0, 1, 100)[:, None]
    assert fit(start, x, x**2, until=1) is start
    epochs, _ = finish(training(start, x, x**2, Settings(epochs=5, held_out=0.25)))
    losses = [epoch.loss for epoch in epochs[:-1]]  # The last goes back to the best on the rows held out.
    assert losses == sorted(losses, reverse=True) and not epochs[-1].note
    assert 0.75 * losses[-1] + 0.25 * epochs[-2].held_out == pytest.approx(mse(epochs[-2].network, x, x**2))


def test_new_weights_bend_inside_the_data():
    x = X * [30, 800] + [2000, 4000]
    network = reinitialised(tangled(), x, Y, 3)
    values = network.units_at(np.arange(2, 8), x)  # Unit 4 has a frozen bias, and unit 2 a frozen weight.
    assert (np.ptp(values, axis=0) > 0.8).all()
    assert graph(network).parameters().tolist() == graph(tangled()).parameters().tolist()


@pytest.mark.parametrize("output", ["identity", "sigmoid"])
@pytest.mark.parametrize("count", [2, 3])
def test_cross_entropy_gives_the_right_labels(output, count):
    wanted = np.digitize(np.hypot(*X.T), [0.6, 0.9][: count - 1])
    y = wanted[:, None] if count == 2 else np.eye(3)[wanted]
    start = reinitialised(normal([2, 8, y.shape[1]], output=output), X, y)
    assert (
        labels(finish(training(start, X, y, Settings(epochs=200), True))[0][-1].network(X)) == wanted
    ).all()


def test_steps_are_refused_unless_frozen():
    steps, x, y = explorer.boolean("0110"), [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    with pytest.raises(InputError, match=r"flat.*sigmoids"):
        fit(steps, x, y)
    assert mse(fit(with_sigmoids(steps), x, y, until=1e-3), x, y) <= 1e-3
    hard = normal([2, 9, 1], "step")
    hard = edits.set_frozen(hard, hard.neurons[:, None], hard.groups[1].neurons)
    assert mse(fit(hard, X, Y[:, 1]), X, Y[:, 1]) < Y[:, 1].var()


def test_divergence_stops_and_keeps_a_finite_network():
    epochs, reason = finish(training(normal([2, 4, 2], "relu"), X, Y, Settings(method="sgd", rate=100)))
    assert "diverged" in reason and np.isfinite(epochs[-1].network(X)).all()
    with pytest.warns(RuntimeWarning, match="diverged"):
        fit(normal([2, 4, 2]), X, Y, method="sgd", rate=100)


def test_a_goal_out_of_reach_gives_the_best_and_a_warning():
    saddle = Network.from_layers([([[0], [0]], [0], "tanh"), ([[0, 0]], [0, 0], "identity")])
    with pytest.warns(RuntimeWarning, match="above the 1e-09"), pytest.warns(UserWarning, match="again"):
        assert mse(fit(saddle, X, Y, until=1e-9), X, Y) < 0.99 * Y.var(axis=0).mean()


def test_rows_with_nan_are_left_out():
    spoiled = fit(tangled(), np.vstack([X, [np.nan, 0]]), np.vstack([Y, [5, 5]]), epochs=3)
    assert (spoiled(X) == fit(tangled(), X, Y, epochs=3)(X)).all()


@pytest.mark.parametrize(
    ("x", "y", "options", "cause"),
    [
        (X[:, 0], Y, {}, "2 input"),
        (X, Y[1:], {}, "60 rows"),
        (X * np.nan, Y, {}, "no complete rows"),
        (X * np.inf, Y, {}, "infinity"),
        ([["a", "b"]], Y, {}, "real numbers"),
        (X, Y, {"loss": "cross-entropy"}, "from 0 to 1"),
        (X, Y, {"rate": -1}, "Learning rate"),
        (X, Y, {"until": np.nan}, "until"),
        (X, Y, {"speed": 1}, "Unknown setting"),
    ],
)
def test_bad_input_is_named(x, y, options, cause):
    with pytest.raises(InputError, match=cause):
        fit(tangled(), x, y, **options)


def test_many_rows_are_sampled_first():
    x = np.sort(np.random.default_rng(0).uniform(-3, 3, (100_000, 1)), axis=0)
    assert mse(fit(normal([1, 6, 1]), x, np.sin(x), until=1e-5), x, np.sin(x)) <= 1e-5


def test_ten_thousand_towers_train_in_bounded_memory():
    towers, x = explorer.towers("x*y", SQUARE, 100), np.random.default_rng(0).uniform(-1, 1, (400, 2))
    tracemalloc.start()
    first, last = islice(filter(None, training(towers, x, x.prod(axis=1), Settings())), 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert last.loss < first.loss and peak < 40e6
    assert last.network.parameter_count == towers.parameter_count


def test_the_same_seed_gives_the_same_run_in_a_new_process(tmp_path):
    words = ["train", "--target=x*y", "--domain=0:1,0:1", "--batch-size=200", "--epochs=3", "--seed"]
    subprocess.run([sys.executable, "-m", "explorer", *words, "4", "-o", tmp_path / "new.nnx"], check=True)
    for seed in "45":
        assert main([*words, seed, "-o", str(tmp_path / f"{seed}.nnx")]) == 0
    new, same, other = (explorer.load(tmp_path / f"{name}.nnx").network(X) for name in ("new", "4", "5"))
    assert (new == same).all() and (new != other).any()


def test_the_command_trains_on_text_labels(tmp_path, capsys):
    table, out = tmp_path / "t.csv", str(tmp_path / "t.nnx")
    table.write_text("a,b,side\n" + "".join(f"{a},{b},{'up' if b > a * a else 'down'}\n" for a, b in X))
    words = ["train", "--data", str(table), "-o", out]
    assert main([*words, "--target", "side", "--shape", "2-4-1"]) == 0
    scene = explorer.load(out).scene
    assert (labels(scene.network(X)) == labels(scene.target.values)).all()
    assert main([*words, "--shape", "3-4-1"]) == main([*words, "--inputs", "c"]) == 2
    assert "no column 'c'" in capsys.readouterr().err
