from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.constructions.relu import Interpolant, Tent
from explorer.constructions.towers import Towers
from tests.ui.driver import CTRL, enter, find, press, settle


def choose(window, initial):
    chooser = find(window, "Construction")
    chooser.setFocus()
    QTest.keyClick(chooser, initial)
    settle(window)


def test_constructions_and_targets_give_way_to_each_other(window):
    enter(window, "Formula", "sin(x)")
    workspace, first = window.workspace, window.workspace.scene
    choose(window, Qt.Key.Key_End)
    assert workspace.scene.target.text == "x^2"
    press(window, Qt.Key.Key_Z, CTRL)
    assert workspace.scene == first and find(window, "Towers") and find(window, "Steepness")

    choose(window, Qt.Key.Key_Down)
    assert (workspace.scene.model.recipe, workspace.scene.target) == (Interpolant(), first.target)
    choose(window, Qt.Key.Key_Down)
    enter(window, "Folds value", "5")
    enter(window, "Highest x", "2")
    assert (workspace.scene.model.recipe, workspace.scene.target) == (Tent(5), None)
    assert workspace.scene.domain == ((0, 2),)
    choose(window, Qt.Key.Key_Home)
    assert (workspace.scene.model, workspace.scene.target) == (first.model, first.target)

    choose(window, Qt.Key.Key_End)
    enter(window, "Formula", "x^3")
    assert isinstance(workspace.scene.model.recipe, Interpolant) and find(window, "Pieces")
    enter(window, "Formula", "x*y")
    assert isinstance(workspace.scene.model.recipe, Towers)
