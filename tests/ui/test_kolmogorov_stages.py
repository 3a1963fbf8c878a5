"""The Kolmogorov menu's five stages, by mouse and keys."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer.constructions.kolmogorov import Kolmogorov
from explorer.targets.formula import Formula
from explorer.ui.topics.kolmogorov.docks import KoppenPanel, PatternPanel, SquaresPanel
from explorer.ui.topics.kolmogorov.lookup import CurvePanel, EntriesPanel, MapPanel
from explorer.ui.topics.kolmogorov.stages import SQUARE
from tests.ui.driver import CTRL, LEFT, click, find, press, scroll, settle
from tests.ui.test_depth_examples import choose
from tests.ui.test_depth_examples import press as press_on


def stage(window, word):
    choose(window, word, "&Kolmogorov networks")


def title(window, id):
    return window.docks.panel(id).result.value.plots[0].title


def type_entry(window, text):
    for character in text:
        QTest.keyClick(QApplication.focusWidget(), character)
    press(window, Qt.Key.Key_Return)


def test_the_table_is_linked_editable_and_undoable(window):
    stage(window, "idea")
    table = window.panel(EntriesPanel)
    press(window, Qt.Key.Key_Up)
    type_entry(window, "1/4")
    assert title(window, MapPanel.id).endswith("= 9")
    assert title(window, CurvePanel.id) == "g(9) = f(1, 2) = 0.25"
    type_entry(window, "many")
    assert "not a number" in table.message.text()
    assert window.workspace.scene.network([[1, 2]]) == 0.25
    press(window, Qt.Key.Key_Z, CTRL)
    assert title(window, CurvePanel.id) == "g(9) = f(1, 2) = 5"
    press_on(window, window.panel(CurvePanel), 0, np.array([3, 4]))
    assert table.entries.place(table.grid.currentIndex()) == (3, 0)


def test_the_probe_the_pattern_and_the_zoom_answer_in_the_later_stages(window):
    stage(window, "Staircases")
    squares = window.panel(SquaresPanel)
    press_on(window, squares, 0, np.array([-1.6, 1.4]))
    assert window.workspace.scene.view.probe == pytest.approx((-1.6, 1.4), abs=0.05)
    assert title(window, SquaresPanel.id) == "r = 2 + 12 × 7 = 86"
    press(window, Qt.Key.Key_BracketLeft, CTRL)
    assert title(window, "outer").startswith("g₅(")
    assert window.panel(PatternPanel).chooser.value() == 4
    before = window.panel(PatternPanel).result.value.marks[0]
    click(window, "Show gaps")
    # The target is low at the edge, but in a gap the pattern passes its peak.
    assert before.z[0].max() < 0.1 < 1.5 < window.panel(PatternPanel).result.value.marks[0].z[0].max()

    stage(window, "Splines")
    assert not find(window, "Knots").visibleRegion().isEmpty()

    stage(window, "inner function")
    exact = window.panel(KoppenPanel)
    QTest.mouseClick(exact.view.viewport(), LEFT)
    scroll(exact.view.viewport(), exact.view.rect().center(), 8)
    settle(window)
    x = exact.result.value.plots[0].marks[-1].points[:, 0]
    assert np.ptp(x) < 0.2
    assert len(x) > exact.view.width()
    press(window, Qt.Key.Key_Z, CTRL)
    assert squares.isVisible()
    assert not exact.isVisible()


def test_the_last_stage_keeps_three_inputs_and_the_probe_stays_on_the_slice(window):
    workspace = window.workspace
    scene = workspace.scene.with_recipe(Kolmogorov(3, 4)).with_target(Formula("x y + z"), SQUARE + SQUARE[:1])
    workspace.edit(scene.with_view(axes=(0, 2), fixed=(0.5, 0.25, 0.5)))
    settle(window)
    stage(window, "neurons")
    assert (workspace.scene.model.recipe, workspace.scene.network.hidden_layers) == (
        Kolmogorov(3, 4, "neurons"),
        2,
    )
    assert find(window, "Neurons").visibleRegion().boundingRect() == find(window, "Neurons").rect()
    press_on(window, window.panel(SquaresPanel), 0, np.array([0.3, 0.8]))
    assert workspace.scene.view.probe == pytest.approx((0.3, 0.25, 0.8), abs=0.02)


def test_with_one_input_the_probe_moves_along_a_line(window):
    workspace = window.workspace
    workspace.edit(workspace.scene.with_recipe(Kolmogorov(4, 5)).with_target(Formula("x"), SQUARE[:1]))
    settle(window)
    press_on(window, window.panel(SquaresPanel), 0, np.array([0.3, 0.5]))
    press(window, Qt.Key.Key_Right)
    assert workspace.scene.view.probe == pytest.approx((0.32,), abs=0.03)
    assert title(window, "squares") == "r = 1"


def test_a_refused_formula_is_not_what_the_next_stage_starts_from(window):
    stage(window, "idea")
    window.workspace.edit(window.workspace.scene.with_target(Formula("1/x + y"), SQUARE))
    settle(window)
    stage(window, "Splines")
    assert window.workspace.scene.model.recipe.curves == "splines"
