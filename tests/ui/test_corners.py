"""Rare states of the window, which the monkey came upon."""

import pytest
from PySide6.QtCore import QMimeData, QPoint, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

import explorer
from explorer.constructions.ridges import Ridges
from explorer.document.document import blank_document, default_document
from explorer.figures.themes import LIGHT
from explorer.targets.formula import Formula
from explorer.ui.exporting.dialog import ExportDialog
from explorer.ui.panels.code.dock import CodePanel
from explorer.ui.panels.slices import SliceControls
from explorer.ui.teaching.talk.strip import SliderStrip
from explorer.ui.widgets.play_button import PlayButton
from explorer.ui.workspace import Workspace
from tests.clocks import HUNG_MS
from tests.ui.driver import CTRL, LEFT, PLAIN, SHIFT, activate, find, press, settle, wait_for

NOWHERE = Qt.DockWidgetArea.NoDockWidgetArea


@pytest.fixture
def workspace(qapp):
    workspace = Workspace(default_document(), LIGHT)
    yield workspace
    workspace.close()


def test_a_dock_finds_a_place_with_no_figure_on_show_and_when_its_host_has_gone(window, qtlog):
    for dock in window.docks.all.values():
        dock.close()
    press(window, Qt.Key.Key_K, CTRL | SHIFT)
    assert window.panel(CodePanel).isVisible() and window.dockWidgetArea(window.docks["code"]) != NOWHERE

    window.docks["code"].setFloating(True)
    for id in ("anatomy", "loss", "sizes"):
        window.docks.reveal(id)
        assert window.docks.panel(id).isVisible() and not window.docks[id].isFloating()
    assert not [record.message for record in qtlog.records if "QMainWindow" in record.message]


def test_the_plot_leaves_drags_and_dropped_files_to_the_window(window, tmp_path, qtlog):
    path, data, plot = tmp_path / "dropped.nnx", QMimeData(), window.docks.panel("2d").view
    explorer.save(explorer.towers("x", [(0, 1)], 3), path)
    at = plot.mapTo(window, plot.rect().center()).toPointF()
    offer = at, Qt.DropAction.CopyAction, data, LEFT, PLAIN
    for event in QDragEnterEvent(*offer), QDragLeaveEvent():  # Of no use to the window, like a talk's step.
        QApplication.sendEvent(window.windowHandle(), event)
    data.setUrls([QUrl.fromLocalFile(path)])
    for event in QDragEnterEvent(*offer), QDropEvent(*offer):
        QApplication.sendEvent(window.windowHandle(), event)
    settle(window)
    assert window.files.path == path
    assert not [record.message for record in qtlog.records if "drag" in record.message]


def test_a_sweep_stops_when_its_slider_leaves_the_strip(workspace, qtbot):
    qtbot.addWidget(strip := SliderStrip(workspace))
    workspace.open(default_document())
    strip.play()
    (button,) = [each for each in strip.findChildren(PlayButton) if each.playing]
    button.moved.connect(lambda: workspace.edit(blank_document().scene))
    wait_for(lambda: not workspace.scene.model.recipe)
    assert not button.playing
    workspace.close()  # Before the strip goes, as in a presentation.


def test_the_export_form_is_read_while_training_keeps_the_scene_moving(workspace, tmp_path):
    box = ExportDialog(None, workspace, QSettings(str(tmp_path / "settings"), QSettings.Format.IniFormat))
    orders = []
    box.wanted.connect(lambda order, _: orders.append(order))
    workspace.set_view(live=True)
    box.show()
    QTest.mouseClick(box.go, LEFT)
    QTest.keyClicks(box.form.title, "Epoch 7")
    QTest.mouseClick(box.go, LEFT)
    box.close()
    assert [order.options.title for order in orders] == ["", "Epoch 7"]


def test_typing_that_a_click_on_a_floating_dock_ends_is_applied_once_that_is_active(window, qapp, qtbot):
    """The new layout docks it, which deletes the window that Qt's activation points to."""
    window.workspace.edit(window.workspace.scene.with_recipe(Ridges()))
    window.docks.reveal("error")
    window.docks["error"].setFloating(True)
    activate(window)
    box = find(window, "Formula")
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, "x")
    with qtbot.waitSignal(
        qapp.focusWindowChanged, timeout=HUNG_MS, check_params_cb=lambda _: window.docks["error"].isFloating()
    ):
        window.docks.panel("error").activateWindow()
    wait_for(lambda: not window.docks["error"].isFloating())
    assert window.workspace.scene.target == Formula("x")


def test_a_slider_whose_input_goes_during_the_drag_lets_go(workspace, qtbot):
    plane = workspace.scene
    workspace.edit(plane.with_target(Formula("x + y + z"), ((0.0, 1.0),) * 3))
    qtbot.addWidget(controls := SliceControls(workspace))
    controls.show()
    workspace.changed.emit()
    slider = find(controls, "Hold z at")
    QTest.mousePress(slider, LEFT)
    workspace.edit(plane)
    QTest.mouseMove(slider, QPoint(5, 5))
    QTest.mouseRelease(slider, LEFT, pos=QPoint(5, 5))
    assert workspace.scene == plane
