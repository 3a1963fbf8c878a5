"""Error against size in the window."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from explorer.topics.approximation.scaling import iter_scaling, open_point
from explorer.ui.topics.approximation.question import ask_how_many
from explorer.ui.topics.approximation.scaling_figures import DimensionsPanel, ScalingPanel
from tests.clocks import endless
from tests.ui.driver import CTRL, LEFT, SHIFT, enter, find, press, settle, wait_for
from tests.ui.test_exercise import choose


def held_at_two_kolmogorov_points(scene):
    for found in iter_scaling(scene):
        yield found
        if found and len(found.of("kolmogorov")) > 1:
            yield from endless()


def test_a_run_is_cancelled_and_its_points_are_opened_and_undone(window, monkeypatch):
    monkeypatch.setattr(
        "explorer.ui.topics.approximation.scaling_dock.iter_scaling", held_at_two_kolmogorov_points
    )
    workspace, panel = window.workspace, window.panel(ScalingPanel)
    QTest.keyClick(window, Qt.Key.Key_L, CTRL | SHIFT)
    wait_for(lambda: (found := workspace.scene.training.scaling) and len(found.of("kolmogorov")) > 1)
    QTest.mouseClick(find(window, "Cancel sizes"), LEFT)
    wait_for(lambda: not window.workspace.tasks.busy())
    settle(window)
    before, found = workspace.scene, workspace.scene.training.scaling
    assert window.docks.panel("curse").isVisible()

    first, second, *_ = found.of("kolmogorov")
    frame = panel.view.frames[0]
    at = QPointF(*(np.log10([first.size, first.error]) * frame.gain + frame.offset)).toPoint()
    QTest.mouseClick(panel.view.viewport(), LEFT, pos=at)
    settle(window)
    assert workspace.scene.model == first.model
    press(window, Qt.Key.Key_Right)
    assert open_point(workspace.scene) == second
    for _ in range(2):
        assert panel.isVisible()
        press(window, Qt.Key.Key_Z, CTRL)
    assert workspace.scene == before

    enter(window, "Towers for ε value", "0.5")
    assert workspace.scene.training.scaling.tolerance == 0.5
    for _ in range(2):
        workspace.undo()
    settle(window)
    assert workspace.scene.training.scaling is None, "the whole run is one step"
    assert not panel.isVisible()


def test_more_inputs_are_measured_and_a_dot_opens_its_network(window):
    workspace = window.workspace
    choose(window, "More inputs: the curse, and a way round it")
    wait_for(lambda: workspace.scene.training.dimensions)
    settle(window)
    found, panel = workspace.scene.training.dimensions, window.panel(DimensionsPanel)
    assert workspace.scene.network.inputs == 12
    point = found.rows("towers")[3][1]
    at = panel.view.frames[0].to_pixels(np.log10([point.size, point.error]))
    QTest.mouseClick(panel.view.viewport(), LEFT, pos=QPointF(*at).toPoint())
    settle(window)
    assert (workspace.scene.network.inputs, workspace.scene.model.recipe) == (3, point.recipe)
    press(window, Qt.Key.Key_Up)
    assert workspace.scene.network.inputs == 2
    assert panel.isVisible()
    assert window.docks.panel("curse").isVisible()


def test_the_plot_takes_over_from_the_table_of_families(window, monkeypatch):
    monkeypatch.setattr(
        "explorer.ui.topics.approximation.scaling_dock.iter_scaling", held_at_two_kolmogorov_points
    )
    monkeypatch.setattr("explorer.ui.topics.approximation.answers.iter_all_answers", lambda _: iter(()))
    ask_how_many(window)
    wait_for(lambda: window.workspace.scene.training.question)
    QTest.keyClick(window, Qt.Key.Key_L, CTRL | SHIFT)
    wait_for(lambda: window.workspace.scene.training.scaling)
    QTest.mouseClick(find(window, "Cancel sizes"), LEFT)
    settle(window)
    assert window.panel(ScalingPanel).height() > 0.7 * window.height()
