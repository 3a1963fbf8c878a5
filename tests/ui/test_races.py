"""Gestures that come before the worker has answered."""

from contextlib import contextmanager
from threading import Event

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.document.document import default_document
from explorer.figures.themes import LIGHT
from explorer.targets.formula import Formula
from explorer.ui.editor.inspector.table import WeightTable
from explorer.ui.workspace import Workspace
from tests.ui.driver import CTRL, LEFT, find, press, settle
from tests.ui.editing import Hand

TOO_LARGE = "-1e308"


@contextmanager
def busy(window):
    """Keeps the worker from giving any verdict."""
    free = Event()
    window.workspace.worker.submit(lambda _: None, map(free.wait, [None]))
    try:
        yield
    finally:
        free.set()
    settle(window)


def type_formula(window, text):
    box = find(window, "Formula")
    box.setFocus()
    box.selectAll()
    QTest.keyClicks(box, text + "\r")
    assert window.workspace.scene.target == Formula(text)


def test_the_editor_works_on_the_scene_that_a_refused_edit_goes_back_to(window):
    hand, workspace, refusals = Hand(window), window.workspace, []
    canvas, target, node = hand.canvas, hand.scene.target, hand.canvas.plan.nodes[0]
    workspace.refused.connect(lambda _, why: refusals.append(why))
    gestures = [
        *(lambda key=key: QTest.keySequence(canvas, key) for key in ("Ctrl+A", "Space", "Down", "F2", "W")),
        lambda: (canvas.repaint(), QTest.mouseClick(canvas, LEFT, pos=hand.pixel(node.at))),
        lambda: QTest.keyClick(canvas, Qt.Key.Key_2, Qt.KeyboardModifier.AltModifier),
    ]
    neurons = len(hand.scene.network.neurons)
    with busy(window):
        for count, gesture in enumerate(gestures, 1):
            type_formula(window, TOO_LARGE + "+0" * count)
            canvas.setFocus()
            gesture()
            assert hand.scene.target == target
    assert refusals and all("too large" in why for why in refusals)
    assert len(hand.scene.network.neurons) == neurons + 1


def test_undo_and_redo_pass_over_a_refused_edit_that_another_overtook(window):
    workspace, first = window.workspace, window.workspace.scene.target
    with busy(window):
        type_formula(window, TOO_LARGE)
        type_formula(window, "x*y")
    window.docks.panel("network").view.setFocus()
    press(window, Qt.Key.Key_Z, CTRL)
    assert workspace.scene.target == first
    press(window, Qt.Key.Key_Y, CTRL)
    assert workspace.scene.target == Formula("x*y")


def test_the_weight_table_offers_no_slider_before_its_matrix_has_come(qapp):
    workspace = Workspace(default_document(), LIGHT)
    table = WeightTable(workspace, None)
    workspace.worker.close()
    assert not table.slider.play.isEnabled()
