"""The edits of a large network, which are worked out on another thread."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSlider

from explorer.document.building import with_dense
from explorer.document.document import Document, blank_document
from explorer.network import graph
from tests.ui.driver import CTRL, enter, find, press, settle, wait_for
from tests.ui.editing import Hand


@pytest.fixture
def hand(window, monkeypatch):
    monkeypatch.setattr(graph, "LARGE", 0)
    window.workspace.open(Document(with_dense(blank_document().scene, "2-4-1")))
    window.arrange("build")
    settle(window)
    hand = Hand(window)
    hand.click(hand.pixel(hand.node(3).at))
    return hand


def test_edits_wait_their_turn_and_each_is_an_undo_step(hand):
    for key in Qt.Key.Key_N, Qt.Key.Key_N, Qt.Key.Key_Delete, Qt.Key.Key_N:
        QTest.keyClick(hand.canvas, key)
    assert hand.scene.network.hidden_units == 4
    settle(hand.window)
    assert hand.scene.network.hidden_units == 5, "The last has no selection, and so adds nothing."
    press(hand.window, Qt.Key.Key_Z, CTRL)
    assert hand.scene.network.hidden_units == 6


def test_an_edit_that_another_overtakes_is_dropped(hand):
    QTest.keyClick(hand.canvas, Qt.Key.Key_Delete)
    QTest.keyClick(hand.canvas, Qt.Key.Key_BracketRight)
    nudged = hand.scene.network
    settle(hand.window)
    assert hand.scene.network is nudged and nudged.hidden_units == 4
    assert "Try again" in hand.canvas.note


def test_a_drag_of_a_large_recipe_ends_on_its_newest_scene(window, monkeypatch):
    monkeypatch.setattr("explorer.ui.workspace.SLOW_LINKS", 0)
    enter(window, "Towers value", "5")
    slider, workspace = find(window, "Steepness", QSlider), window.workspace
    slider.setSliderDown(True)
    for _ in range(3):
        slider.setValue(slider.value() + 40)
    assert workspace.deferred
    wait_for(lambda: window.docks.panel("2d").result.request.scene == workspace.scene)
    slider.setSliderDown(False)
    settle(window)
    assert not workspace.deferred and not window.docks.panel("2d").result.preview
