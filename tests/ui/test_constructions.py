from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.relu import Interpolant, Sawtooth, Tent
from explorer.constructions.towers import Towers
from explorer.ui.panels.recipe import RecipeControls
from tests.ui.driver import CTRL, click, enter, find, press, settle


def choose(window, initial):
    chooser = find(window, "Construction")
    chooser.setFocus()
    QTest.keyClick(chooser, initial)
    settle(window)


def pick(window, kind):
    chooser = find(window, "Construction")
    chooser.showPopup()
    view = chooser.view()
    view.setCurrentIndex(view.model().index(chooser.findText(kind.title), 0))
    QTest.keyClick(view, Qt.Key.Key_Return)
    settle(window)


def test_constructions_and_targets_give_way_to_each_other(window):
    enter(window, "Formula", "sin(x)")
    workspace, first = window.workspace, window.workspace.scene
    pick(window, Sawtooth)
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

    pick(window, Sawtooth)
    enter(window, "Formula", "x^3")
    assert isinstance(workspace.scene.model.recipe, Interpolant) and find(window, "Pieces")
    enter(window, "Formula", "x*y")
    assert isinstance(workspace.scene.model.recipe, Towers)


def test_kolmogorov_shows_the_controls_that_apply(window):
    enter(window, "Formula", "x*y")
    pick(window, Kolmogorov)
    enter(window, "Cells value", "6")
    knots = window.findChild(RecipeControls).controls[Kolmogorov, "knots"]
    assert not knots.isVisible()
    click(window, "Splines")
    enter(window, "Knots value", "90")
    click(window, "Fit the outer splines")
    scene = window.workspace.scene
    assert (scene.model.recipe, scene.target.text) == (Kolmogorov(6, 5, "splines", 90, True), "x*y")

    enter(window, "Formula", "x^2")
    assert (window.workspace.scene.model.recipe, window.workspace.scene.network.inputs) == (
        scene.model.recipe,
        1,
    )
    click(window, "Neurons")
    assert window.workspace.scene.network.hidden_units == 5 * (6 + 7) and not knots.isVisible()
