"""Growing a cascade in the real window."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from explorer import api
from explorer.document.document import blank_document
from explorer.document.logic import named_preset
from explorer.topics.cascade.growth import example
from explorer.ui.topics.cascade.dock import CascadePanel
from tests.ui.driver import CTRL, LEFT, enter, find, press, settle, wait_for

PARITY = named_preset("parity", 4)


def tap(window, name, **where):
    QTest.mouseClick(find(window.panel(CascadePanel), name), LEFT, **where)
    wait_for(lambda: window.panel(CascadePanel).player.worker.idle)
    settle(window)


def test_a_cascade_is_stepped_grown_rewound_and_undone(window):
    workspace, dock = window.workspace, window.panel(CascadePanel)
    workspace.open(example(PARITY, "parity"))
    settle(window)
    start = workspace.scene.network
    for phase, units in (("outputs", 0), ("candidates", 0), ("outputs", 1)):
        tap(window, "Step")
        assert (workspace.scene.training.growth.phase, workspace.scene.network.hidden_units) == (phase, units)
    assert window.docks.panel("candidates").result.value.plots[0].title == "The race to be unit 1"
    tap(window, "Slow enough to watch", pos=QPoint(8, 8))
    tap(window, "Grow")
    alone = api.cascade(PARITY.points, PARITY.values, preset="parity")
    assert np.array_equal(workspace.scene.network(PARITY.points), alone.network(PARITY.points))
    assert dock.news.text() == alone.reason and alone.won
    tap(window, "Hidden units", pos=QPoint(2, 8))
    assert workspace.scene.network.hidden_units == 0
    press(window, Qt.Key.Key_Z, CTRL)
    assert workspace.scene.network is start and not workspace.history.can_undo

    enter(window, "Most units value", "0")
    tap(window, "Grow")
    assert dock.news.text().startswith("Stopped at the limit of 0 hidden units")


def test_a_closed_dock_rests_and_catches_up_when_it_opens(window):
    workspace, dock = window.workspace, window.panel(CascadePanel)
    workspace.open(example(PARITY, "parity"))
    settle(window)
    enter(window, "Most units value", "7")
    box = find(dock, "Most units value")
    window.docks[dock.id].close()
    workspace.undo()
    assert box.text() == "7"
    dock.reveal()
    assert box.text() == str(workspace.scene.training.cascade.most_units) != "7"


def test_the_race_leaves_the_network_alone_and_a_missing_target_is_named(window):
    workspace, dock = window.workspace, window.panel(CascadePanel)
    workspace.open(example(named_preset("parity", 2), "parity"))
    settle(window)
    start = workspace.scene.network
    tap(window, "Race backpropagation")
    wait_for(lambda: window.docks.panel("race").result)
    assert window.docks.panel("race").isVisible() and workspace.scene.network is start
    workspace.open(blank_document())
    settle(window)
    press(window, Qt.Key.Key_J, CTRL)
    wait_for(dock.message.isVisible)
    assert "nothing to learn" in dock.message.text()
