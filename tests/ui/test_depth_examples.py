"""The Depth menu's examples, and the docks that they open."""

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

from explorer.document.document import Step, default_document
from explorer.ui.topics.depth.folds import AnatomyPanel, FoldingPanel, SecondLayer3DPanel, SecondLayerPanel
from tests.ui.driver import LEFT, settle, wait_for


def choose(window, word, title="&Depth against width"):
    (menu,) = [menu for menu in window.menuBar().findChildren(QMenu) if menu.title() == title]
    (action,) = [action for action in menu.actions() if word in action.text()]
    menu.popup(window.pos())
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    wait_for(lambda: not window.workspace.tasks.busy())
    settle(window)


def press(window, panel, plot, at):
    frame = panel.view.frames[plot]
    QTest.mouseClick(panel.view.viewport(), LEFT, pos=QPointF(*(at * frame.gain + frame.offset)).toPoint())
    settle(window)


def test_the_examples_open_with_their_docks_which_answer_the_mouse(window):
    choose(window, "Folding")
    folding, maps, solid = map(window.panel, (FoldingPanel, SecondLayerPanel, SecondLayer3DPanel))
    assert all(panel.isVisible() for panel in (folding, maps, solid))
    press(window, maps, 6, (0.5, 0.5))
    assert solid.result.value.z.label == "h₉"
    press(window, folding, 0, (-3, 0))
    assert window.workspace.scene.view.probe == pytest.approx((-3,), abs=0.15)

    choose(window, "Shared")
    assert window.panel(AnatomyPanel).isVisible()
    assert not maps.isVisible()
    assert len(window.panel(AnatomyPanel).result.value.plots) == 6

    before = window.workspace.scene.network
    window.docks.panel("training").reinitialise()
    wait_for(lambda: window.workspace.scene.network is not before)
    window.docks.panel("training").step()
    wait_for(lambda: window.workspace.scene.training.losses.points)
    settle(window)
    assert window.panel(AnatomyPanel).isVisible()
    assert window.panel(AnatomyPanel).result.request.scene.network is window.workspace.scene.network

    window.workspace.open(default_document())
    settle(window)
    assert window.docks.panel("2d").isVisible()
    assert not window.panel(AnatomyPanel).isVisible()


def test_an_example_joins_a_talk_that_is_being_made(window):
    first = window.workspace.scene
    window.workspace.set_steps(steps := (Step("Towers", first, ("3d",)),))
    choose(window, "Shared")
    assert window.workspace.document.steps == steps and window.panel(AnatomyPanel).isVisible()
    window.workspace.undo()
    assert window.workspace.scene.model == first.model
