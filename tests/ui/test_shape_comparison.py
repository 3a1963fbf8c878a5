"""Comparing shapes in the window."""

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from explorer.figures.text.tables import ROW
from explorer.ui.topics.depth.shape_figures import SurfacesPanel
from tests.clocks import endless
from tests.ui.driver import CTRL, LEFT, click, drag, enter, find, press, settle, wait_for


def test_a_preset_is_run_turned_adopted_and_cancelled(window, monkeypatch):
    workspace, dock = window.workspace, window.docks.panel("compare-shapes")
    press(window, Qt.Key.Key_6, CTRL)
    enter(window, "Shapes", "2-4-1")
    assert dock.message.isVisible()
    assert "two to eight" in dock.message.text()

    enter(window, "Epochs of the contest", "3")
    enter(window, "Seeds of the contest", "1")
    QTest.keyClick(find(window, "Preset of shapes"), Qt.Key.Key_2)
    wait_for(lambda: not window.workspace.tasks.busy())
    settle(window)
    before, contest = workspace.scene, workspace.scene.training.contest
    assert [(each.title, len(each.trials)) for each in contest.entrants] == [("2-32-1", 1), ("2-6-6-1", 1)]
    assert not dock.message.isVisible()

    table = find(window, "Table of shapes")
    row = table.to_pixels.map(QPointF(60, 2.5 * ROW)).toPoint()
    QTest.mouseClick(table, Qt.MouseButton.RightButton, pos=row)
    assert workspace.scene is before
    QTest.mouseClick(table, LEFT, pos=row)
    settle(window)
    assert workspace.scene.network.parameter_count == 67
    press(window, Qt.Key.Key_Z, CTRL)
    assert workspace.scene == before

    window.reveal(SurfacesPanel)
    settle(window)
    drag(find(window, "Shape 1 in 3-D"), QPoint(60, 60), QPoint(110, 80), steps=2)
    assert find(window, "Shape 2 in 3-D").camera == workspace.scene.view.camera != before.view.camera

    monkeypatch.setattr("explorer.ui.topics.depth.shapes_dock.run_shape_comparison", endless)
    enter(window, "Shapes", "2-99-99-1, 2-4-1")
    click(window, "Cancel contest")
    wait_for(lambda: not window.workspace.tasks.busy())
    assert workspace.scene.training.contest == contest
