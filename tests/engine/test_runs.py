"""Runs and their timeline, without a window."""

from threading import Event
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace

from explorer import api
from explorer.document.building import add_item
from explorer.document.document import Document
from explorer.engine import timeline
from explorer.engine.comparisons import run_comparison
from explorer.engine.runs import TrainingRun, epochs, with_new_random_weights
from explorer.figures.themes import LIGHT
from explorer.figures.ticks import decades
from explorer.topics.registry import draw_view
from explorer.work import finish
from tests.clocks import counting_clock
from tests.engine.trained import X, learner, towers


def stepped(run, count):
    return [[frame for frame in run.step() if frame][-1] for _ in range(count)]


def test_going_on_after_a_rewind_is_the_run_that_was_never_interrupted():
    scene = learner(method="adam", batch_size=16)
    straight = (epoch for epoch in epochs(scene) if epoch)
    wanted = next(epoch for epoch in straight if epoch.number == 12)
    run = TrainingRun(scene)
    stepped(run, 8)
    (back,) = run.seek(3)
    assert (back.epoch.number, back.losses.at, back.count) == (3, 3, 9)
    frame = stepped(run, 9)[-1]
    assert frame.epoch.number == 12 and np.array_equal(frame.network(X), wanted.network(X))


def test_a_run_opens_blocks():
    scene = add_item(learner(), "tower")
    assert any(part.block for part in scene.model.parts)
    trained = stepped(TrainingRun(scene), 1)[0].applied(scene)
    assert not any(part.block for part in trained.model.parts)
    assert np.array_equal(trained.network.neurons, scene.network.neurons)


def test_drawing_weights_twice_takes_the_next_seed():
    first = with_new_random_weights(learner(seed=4))
    second = with_new_random_weights(first)
    assert [scene.training.settings.seed for scene in (first, second)] == [4, 5]
    assert not np.allclose(first.network(X), second.network(X))
    assert np.array_equal(second.network(X), with_new_random_weights(learner(seed=5)).network(X))


def test_a_slow_start_shows_a_short_run_epoch_by_epoch(monkeypatch):
    monkeypatch.setattr("explorer.engine.runs.perf_counter", counting_clock(0.002))
    monkeypatch.setattr("explorer.engine.runs.sleep", lambda _: None)
    wanted, numbers = Event(), []
    wanted.set()
    for frame in filter(None, TrainingRun(learner()).play(wanted, slow_start=True)):
        numbers.append(frame.epoch.number)
        wanted.set()
        if len(numbers) == 5:
            break
    assert np.diff(numbers).tolist() == [1] * 4 and not frame.ending


@pytest.mark.parametrize("parameters", [10, 100_000, 10_000_000])
def test_the_timeline_is_bounded_and_keeps_both_ends(parameters):
    kept = timeline.Timeline(parameters)
    for number in range(50_002):
        kept.add(SimpleNamespace(number=number, loss=1.0 + number % 2, held_out=None))
    numbers = [moment.number for moment in kept.moments]
    assert numbers == sorted(set(numbers)) and (numbers[0], numbers[-1]) == (0, 50_001)
    assert len(numbers) <= max(timeline.MOST_BYTES / timeline.BYTES / parameters, 3)
    points = kept.losses().points
    assert set(numbers) <= {point[0] for point in points} and len(points) < 2 * 700
    assert {loss for number, loss, _ in points if 20_000 < number < 40_000} == {1, 2}  # The swing shows.


def test_a_comparison_states_each_network_s_own_error_and_is_saved(tmp_path):
    scene = towers()
    contenders = finish(run_comparison(scene))
    assert contenders[0].network is scene.network
    x = np.linspace(-3, 3, 20_001)[:, None]
    for each in contenders:
        assert each.network.parameter_count == scene.network.parameter_count
        rms = np.sqrt(np.mean((each.network(x) - np.sin(x)) ** 2))
        assert float(each.error[4:].replace("×10⁻", "e-").translate(DIGITS)) == pytest.approx(rms, rel=0.1)
    scene = replace(scene, training=replace(scene.training, contenders=contenders))
    api.save(Document(scene), tmp_path / "a.nnx")
    plots = finish(draw_view("comparison", api.load(tmp_path / "a.nnx").scene, LIGHT, (800, 600))).plots
    assert [(p.title, p.marks[-1].label) for p in plots[:3]] == [(c.title, c.error) for c in contenders]
    losses = [point[1] for point in contenders[2].losses.points]
    np.testing.assert_allclose(10 ** plots[3].marks[2].points[:, 1], losses)


DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")


def test_a_log_axis_is_marked_at_powers_of_ten():
    assert decades(-2, 1, 8) == [(-2, "10⁻²"), (-1, "10⁻¹"), (0, "1"), (1, "10")]
    assert [power for power, _ in decades(-9, 1, 4)] == [-9, -6, -3, 0]
