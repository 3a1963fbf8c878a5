"""Training in the real window."""

from time import sleep

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox

from explorer import api
from explorer.document.annotations import Annotation
from explorer.document.building import with_dense
from explorer.document.document import Document
from explorer.engine.runs import epochs
from explorer.figures.marks import Curve
from tests.clocks import endless
from tests.engine.trained import X, learner, towers
from tests.ui.driver import CTRL, LEFT, dialog, enter, find, press, settle, wait_for


@pytest.fixture
def player(window):
    return window.docks.panel("training").player


def begin(window, scene):
    window.workspace.open(Document(scene))
    press(window, Qt.Key.Key_4, CTRL)


def tap(window, name):
    QTest.mouseClick(find(window, name), LEFT)


def rest(window):
    wait_for(lambda: window.docks.panel("training").player.worker.idle)
    settle(window)


@pytest.fixture
def reach(player, monkeypatch):
    """Takes the place of the slow start's clock: a run gets as far as it is told to, and waits there."""
    allowed = [0]

    def paced_epochs(run):
        first = max(run._shown, 0)
        while True:
            if run._shown < first + allowed[-1]:
                run._advance()
            else:
                sleep(0.001)
            yield 0

    monkeypatch.setattr("explorer.engine.runs.TrainingRun._paced_epochs", paced_epochs)

    def reached(number):
        allowed.append(number)
        wait_for(lambda: player.frame and player.frame.epoch.number == number)

    return reached


def test_a_run_is_live_is_one_undo_step_and_is_not_disturbed_by_looking(window, player, reach):
    scene = replace(towers(), training=learner(method="adam", held_out=0.2).training)
    begin(window, scene)
    tap(window, "Train")
    reach(1)
    wait_for(lambda: (result := window.docks.panel("loss").result) and result.value.plots[0].marks)
    canvas = window.docks.panel("network").view
    QTest.mouseClick(canvas, LEFT, pos=canvas.pixel(canvas.plan.nodes[-1].at).toPoint())
    QTest.keyClick(window, Qt.Key.Key_T, CTRL)
    window.workspace.end_gesture()
    reach(9)
    assert player.playing and window.workspace.scene.view.selected
    tap(window, "Pause")
    rest(window)
    tap(window, "Step")
    rest(window)
    number, trained = player.frame.epoch.number, window.workspace.scene
    alone = next(epoch for epoch in epochs(scene) if epoch and epoch.number == number)
    assert np.array_equal(trained.network(X), alone.network(X)) and not trained.model.recipe
    assert window.docks.panel("2d").result.request.scene.network is trained.network
    curves = [
        mark for mark in window.docks.panel("loss").result.value.plots[0].marks if isinstance(mark, Curve)
    ]
    assert [10 ** curve.points[-1, 1] for curve in curves] == pytest.approx([alone.loss, alone.held_out])

    timeline = find(window, "Timeline")
    QTest.mouseClick(timeline, LEFT)
    rest(window)
    assert abs(player.frame.epoch.number - number / 2) <= 1
    QTest.mouseClick(timeline, LEFT, pos=QPoint(2, 10))
    rest(window)
    np.testing.assert_allclose(window.workspace.scene.network(X), scene.network(X), atol=1e-9)
    press(window, Qt.Key.Key_Z, CTRL)
    assert window.workspace.document.same_work(Document(scene)) and not window.workspace.history.can_undo


def test_an_undo_or_an_edit_stops_a_run_and_loses_nothing(window, player, reach):
    begin(window, scene := learner(method="adam"))
    tap(window, "Train")
    reach(1)
    shown = window.workspace.scene.network
    press(window, Qt.Key.Key_Z, CTRL)
    assert not player.playing and window.workspace.scene.network is scene.network
    press(window, Qt.Key.Key_Y, CTRL)
    assert window.workspace.scene.network is shown
    tap(window, "Train")
    reach(1)
    shown = window.workspace.scene.network
    enter(window, "Held out value", "0.25")
    assert "Stopped" in find(window, "Training news").text() and window.workspace.scene.network is shown
    assert window.workspace.scene.training.settings.held_out == 0.25


def test_an_annotation_leaves_a_run_going(window, player, reach):
    begin(window, learner(method="adam"))
    tap(window, "Train")
    reach(1)
    label = Annotation("label", "2d", (0.0, 0.0), text="here")
    window.workspace.edit(replace(window.workspace.scene, annotations=(label,)), window)
    reach(player.frame.epoch.number + 2)
    assert player.playing and window.workspace.scene.annotations == (label,)


def test_a_run_is_autosaved_and_stands_still_when_the_window_is_closed(window, player, reach, tmp_path):
    begin(window, learner(method="adam"))
    tap(window, "Train")
    reach(1)
    player._checkpoint.setInterval(50)
    # The scene may have been autosaved before the run began.
    wait_for(lambda: any(api.load(p).scene.training.losses.points for p in tmp_path.rglob("unsaved/*.nnx")))
    kept = api.load(next(tmp_path.rglob("unsaved/*.nnx"))).scene
    assert player.playing and kept.training.losses.points and kept.training.settings.method == "adam"
    window.close()
    asked = window.workspace.document
    box = dialog(window, QMessageBox)
    rest(window)
    assert not player.playing and window.workspace.document is asked
    QTest.mouseClick(box.button(QMessageBox.StandardButton.Cancel), LEFT)


def test_step_units_are_refused_until_sigmoids_are_swapped_in(window, player):
    begin(window, towers(hard=True))
    tap(window, "Step")
    rest(window)
    assert (
        "sigmoid" in window.docks.panel("training").message.text() and not window.workspace.history.can_undo
    )
    tap(window, "Swap in sigmoids")
    rest(window)
    tap(window, "Step")
    rest(window)
    assert (
        find(window, "Epoch").text() == "Epoch 1" and not window.docks.panel("training").message.isVisible()
    )


def test_divergence_is_said_and_the_network_stays_finite(window, player):
    scene = learner(method="sgd", rate=10.0)
    begin(window, replace(scene, view=replace(scene.view, slow_start=False)))
    tap(window, "Train")
    wait_for(lambda: not player.playing)
    assert "diverged" in window.docks.panel("training").message.text()
    assert np.isfinite(window.workspace.scene.network(X)).all()


def test_a_comparison_can_be_cancelled_and_leaves_the_network_alone(window, monkeypatch):
    begin(window, scene := towers())
    with monkeypatch.context() as patch:
        patch.setattr("explorer.ui.panels.training.dock.run_comparison", endless)
        tap(window, "Compare side by side")
    window.workspace.tasks.cancel("comparison")
    wait_for(lambda: not window.workspace.tasks.busy())
    assert not window.workspace.history.can_undo
    tap(window, "Compare side by side")
    wait_for(lambda: window.docks.panel("comparison").result)
    assert window.docks.panel("comparison").isVisible() and window.workspace.scene.model == scene.model
    assert len(window.docks.panel("comparison").figure_view.frames) == 4


def test_a_comparison_does_not_land_in_the_next_document(window):
    begin(window, scene := towers())
    tap(window, "Compare side by side")
    window.workspace.open(Document(scene))
    wait_for(lambda: not window.workspace.tasks.busy())
    assert not window.workspace.history.can_undo


def test_a_comparison_does_not_land_on_the_next_network(window):
    begin(window, scene := towers())
    tap(window, "Compare side by side")
    window.workspace.edit(with_dense(scene, "1-2-1"))
    wait_for(lambda: not window.workspace.tasks.busy())
    assert not window.workspace.scene.training.contenders


def test_a_comparison_can_be_asked_for_again_after_an_unexpected_error(window, monkeypatch, qtbot):
    monkeypatch.setattr("explorer.ui.panels.training.dock.run_comparison", lambda _: (1 / 0 for _ in "."))
    begin(window, towers())
    with qtbot.captureExceptions() as raised:
        tap(window, "Compare side by side")
        wait_for(lambda: not window.workspace.tasks.busy())
    assert [kind for kind, *_ in raised] == [ZeroDivisionError]
    assert find(window, "Compare side by side").isEnabled()


def test_what_is_frozen_is_dashed_and_survives_training(window, player):
    begin(window, scene := learner())
    press(window, Qt.Key.Key_2, CTRL)
    canvas, before = window.docks.panel("network").view, scene.network.groups
    node = next(node for node in canvas.plan.nodes if node.ids[0] == before[1].neurons[0])
    QTest.mouseClick(canvas, LEFT, pos=canvas.pixel(node.at).toPoint())
    press(window, Qt.Key.Key_Z)
    sliders = [
        slider for slider in window.docks.panel("parameters").inspector.sliders if slider.lock.isVisible()
    ]
    assert [slider.lock.isChecked() for slider in sliders] == [True, True, False]
    QTest.mouseClick(sliders[2].lock, LEFT)
    settle(window)
    assert any(isinstance(mark, Curve) and mark.dashed for mark in canvas.drawing.marks)
    for _ in range(3):
        press(window, Qt.Key.Key_Period, CTRL)
        rest(window)
    for old, new in zip(before[1:], window.workspace.scene.network.groups[1:], strict=True):
        assert (old.links[0].values == new.links[0].values).ravel().tolist() == [True, False, False]
    assert window.workspace.scene.network.groups[1].bias[0] == before[1].bias[0]
