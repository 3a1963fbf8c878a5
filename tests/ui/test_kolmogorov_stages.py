"""The Kolmogorov menu's four stages, by mouse and keys."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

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
    click(window, "Gaps")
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


def test_a_refused_formula_is_not_what_the_next_stage_starts_from(window):
    stage(window, "idea")
    window.workspace.edit(window.workspace.scene.with_target(Formula("1/x + y"), SQUARE))
    settle(window)
    stage(window, "Splines")
    assert window.workspace.scene.model.recipe.curves == "splines"
