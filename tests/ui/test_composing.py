"""Composing networks, and counting regions, in the window."""

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit

import explorer
from explorer.course import scene_from
from explorer.document.document import Document
from explorer.ui.topics.depth.folds import CompositionPanel
from explorer.ui.topics.depth.region_counts import RegionCountsPanel
from explorer.work import finish
from tests.clocks import endless
from tests.network.test_composition import dense
from tests.ui import driver
from tests.ui.driver import CTRL, click, dialog, enter, settle, wait_for
from tests.ui.editing import Hand
from tests.ui.test_depth_examples import choose, press

X = np.linspace(0, 1, 101)[:, None]


def finish_tasks(window):
    wait_for(lambda: not window.workspace.tasks.busy())
    settle(window)


def test_the_example_follows_the_probe_and_edits_of_either_half(window):
    choose(window, "one input")
    panel, hand, workspace = window.panel(CompositionPanel), Hand(window), window.workspace
    assert panel.isVisible() and hand.canvas.isVisible()
    press(window, panel, 2, (0.8, 0))
    assert workspace.scene.view.probe == pytest.approx((0.8,), abs=0.02)
    # The probe stays on its fold, where y = 4x − 3.
    press(window, panel, 1, (-0.6, 0))
    assert workspace.scene.view.probe == pytest.approx((0.6,), abs=0.02)

    def titles():
        return [int(plot.title.split()[1]) for plot in panel.result.value.plots]

    assert titles() == [3, 3, 9]
    hand.set_bias(7, -5)
    assert titles() == [3, 2, 6]
    hand.set_bias(3, -5)
    assert titles()[0] == 2


def test_a_network_is_composed_with_itself_a_copy_and_a_file_and_then_merged(window, tmp_path):
    workspace = window.workspace
    workspace.open(Document(finish(scene_from({"recipe": {"type": "tent", "folds": 1}}))))
    settle(window)
    tent, hand = workspace.scene.network, Hand(window)
    hand.canvas.setFocus()
    hand.keys("Ctrl+A", "Ctrl+C")
    choose(window, "itself", "Compos&e")
    assert window.panel(CompositionPanel).isVisible()
    assert workspace.scene.network(X) == pytest.approx(tent(tent(X)))
    choose(window, "copied", "Compos&e")
    assert workspace.scene.network(X) == pytest.approx(tent(tent(tent(X))))
    driver.press(window, Qt.Key.Key_Z, CTRL)
    assert workspace.scene.network(X) == pytest.approx(tent(tent(X)))

    for name, sizes in (("wrong", [2, 3, 1]), ("right", [1, 3, 1])):
        explorer.save(second := dense(sizes), path := tmp_path / f"{name}.nnx")
        choose(window, "file", "Compos&e")
        box = dialog(window, QFileDialog).findChild(QLineEdit)
        QTest.keyClicks(box, str(path))
        QTest.keyClick(box, Qt.Key.Key_Return)
        finish_tasks(window)
        if name == "wrong":
            assert window.banner.isVisible() and workspace.scene.network.hidden_units == 5
    choose(window, "Merge", "Compos&e")
    assert workspace.scene.network(X) == pytest.approx(second(tent(tent(X))))
    assert workspace.scene.network.hidden_units == 7
    assert not window.panel(CompositionPanel).isVisible()


def test_regions_are_counted_opened_and_cancelled(window, monkeypatch):
    workspace = window.workspace
    window.arrange("region-counts")
    settle(window)
    enter(window, "Epochs of the count", "2")
    enter(window, "Seeds of the count", "1")
    click(window, "Count for one input")
    finish_tasks(window)
    panel, found = window.panel(RegionCountsPanel), workspace.scene.training.region_counts
    assert panel.isVisible() and (found.inputs, len(found.shapes)) == (1, 20)

    at = QPointF(*panel.view.frames[0].to_pixels(np.array([34, np.log10(64)]))).toPoint()
    QTest.mouseClick(panel.view.viewport(), driver.LEFT, pos=at)
    settle(window)
    assert len(explorer.regions(workspace.scene.network, workspace.scene.domain)) == 64
    QTest.keyClick(panel.view, Qt.Key.Key_Left)
    assert workspace.scene.network is found.shapes[2].trained.network

    monkeypatch.setattr("explorer.ui.topics.depth.region_counts.count_regions", endless)
    click(window, "Count for one input")
    click(window, "Cancel counting")
    finish_tasks(window)
    assert workspace.scene.training.region_counts is found
