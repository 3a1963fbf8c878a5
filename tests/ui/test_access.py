"""The window by the keyboard alone, and as a screen reader meets it."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible, QAction, QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QDockWidget,
    QHeaderView,
    QTabBar,
    QWidget,
)

from explorer.constructions.towers import Towers
from explorer.constructions.within import Within
from explorer.document.document import Document, Step
from explorer.document.logic import new_table, table_of
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.targets.formula import Formula
from explorer.ui.shell.focus import FocusRing
from explorer.ui.topics.logic.function_gallery import FunctionsPanel
from tests.ui.driver import CTRL, SHIFT, dialog, enter, find, press, settle, wait_for

Key = Qt.Key
CURVE = Scene(Formula("2 + sin(3x)"), ((0.0, 2.0),), Model(Towers(5)))
COMPOUND = (QComboBox, QAbstractSpinBox, QAbstractItemView, QTabBar)
"""Their parts are Qt's own."""


def lineage(widget):
    while widget := widget.parentWidget():
        yield widget


def controls(root):
    for widget in root.findChildren(QWidget):
        operated = widget.focusPolicy().value & Qt.FocusPolicy.TabFocus.value
        operated = (operated or isinstance(widget, QAbstractButton)) and not widget.focusProxy()
        part = isinstance(widget, QHeaderView | QTabBar) or widget.objectName().startswith("qt_")
        if operated and not part and not any(isinstance(each, COMPOUND) for each in lineage(widget)):
            yield widget


def faults(root):
    for widget in controls(root):
        home = next((each.windowTitle() for each in lineage(widget) if each.windowTitle()), "")
        name = QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
        if not (widget.accessibleName() if isinstance(widget, QComboBox) else name):
            yield f"{home}: a {type(widget).__name__} has no name"
        if isinstance(widget, QAbstractButton) and not (widget.text() or widget.toolTip()):
            yield f"{home}: “{name}” has no tooltip"


def choose(window, text):
    next(each for each in window.findChildren(QAction) if each.text().replace("&", "") == text).trigger()


def in_sight(widget):
    top = widget.window().childAt(widget.mapTo(widget.window(), widget.rect().center()))
    return top is widget or widget.isAncestorOf(top)


def dock_in_focus():
    now = QApplication.focusWidget()
    return next((each for each in (now, *lineage(now)) if isinstance(each, QDockWidget)), None)


def test_every_control_has_a_name_and_every_bare_icon_a_tooltip(launch):
    window = launch(Document(CURVE))
    for id in window.docks.specs:
        window.docks.panel(id)
    window.arrange("explore")
    window.workspace.set_view(selected=((1, 2),))
    settle(window)
    found = set()
    QGuiApplication.clipboard().setText("x,y\n0,1\n1,2\n2,0\n")
    for command in ("Make an exercise…", "Paste a table", "Export…"):
        choose(window, command)
        box = dialog(window, QDialog)
        assert len(list(controls(box))) > 2
        box.reject()
        found |= set(faults(box))
    choose(window, "All lessons and exercises")
    assert len(list(controls(window))) > 200
    found |= set(faults(window))
    assert not found, "\n".join(sorted(found))


def test_keys_go_round_all_docks_and_the_focus_shows(launch):
    window = launch(Document(CURVE))
    docks, seen = [dock for dock in window.docks.all.values() if not dock.isHidden()], []
    for _ in docks:
        press(window, Key.Key_F8)
        seen.append(dock_in_focus())
        assert in_sight(QApplication.focusWidget())
    assert set(seen) == set(docks) and len(docks) > 4
    press(window, Key.Key_F8, SHIFT)
    assert sum(ring.isVisible() for ring in window.findChildren(FocusRing)) == 1
    assert dock_in_focus() is seen[-2]

    window.docks["parameters"].raise_()
    settle(window)
    find(window, "Gallery").setFocus()
    order = []
    while (now := QApplication.focusWidget()) not in order:
        order.append(now)
        assert in_sight(now), now.accessibleName()
        if now is window.docks.panel("2d").view:
            (ring,) = [each for each in window.findChildren(FocusRing) if each.isVisible()]
            assert ring.geometry() == now.geometry()
        QTest.keyClick(now, Key.Key_Tab)
    names = [widget.accessibleName() for widget in order]
    assert now is order[0] and names[:4] == ["Gallery", "Formula", "Lowest x", "Highest x"]
    assert names.index("Towers") < names.index("2-D plot") < names.index("Close: 2-D plot")
    assert window.docks.panel("network").view in order

    window.docks["error"].setFloating(True)
    window.docks.panel("2d").view.setFocus()
    for _ in docks:
        before = dock_in_focus()
        press(window, Key.Key_F8)
        wait_for(lambda before=before: QApplication.focusWidget() and dock_in_focus() is not before)
        seen.remove(dock_in_focus())


def test_keys_move_a_tower_and_the_band_and_choose_a_boolean_function(launch):
    window = launch(Document(CURVE))
    workspace, view, xs = window.workspace, window.docks.panel("2d").view, [[0.2], [1.0], [1.8]]
    view.setFocus()
    for key in (Key.Key_Return, Key.Key_Space, Key.Key_Up, Key.Key_Up):
        press(window, key)
    rise = (workspace.scene.network(xs) - CURVE.network(xs)).ravel()
    assert np.allclose(rise * -view.frames[0].gain[1], [0, 12, 0], atol=0.5)
    press(window, Key.Key_Escape)
    press(window, Key.Key_Right)
    assert workspace.scene.window[0][0] > 0

    workspace.open(Document(CURVE.with_recipe(Within(0.2))))
    settle(window)
    view.setFocus()
    for key in (Key.Key_Space, Key.Key_Up):
        press(window, key)
    assert workspace.scene.model.recipe.error > 0.2
    press(window, Key.Key_Z, CTRL)
    assert workspace.scene.model.recipe.error == 0.2

    workspace.open(new_table())
    gallery = window.panel(FunctionsPanel)
    gallery.reveal()
    settle(window)
    gallery.view.setFocus()
    for key in (Key.Key_Right, Key.Key_Return):
        press(window, key)
    assert table_of(workspace.scene).column == "0001"
    for key in (Key.Key_Left, Key.Key_Down, Key.Key_Right, Key.Key_Return):
        press(window, key)
    assert table_of(workspace.scene).column == "00000001" and gallery.view.hasFocus()


def test_steps_tell_of_unknown_numbers_and_broken_mathematics(launch):
    window = launch(Document(CURVE, (Step("One", CURVE, ("2d",), r"\(x^{{hidden}}\) and {{worst:2}}"),)))
    steps = window.talk.panel
    steps.reveal()
    settle(window)
    assert not steps.message.isVisible()
    enter(window, "Step task", "{{hiden}}")
    assert steps.message.text() == "There is no number “hiden”. Did you mean “hidden”?"
    enter(window, "Step task", r"\(\frac{1\)")
    assert steps.message.text() == r"This mathematics cannot be typeset: \(\frac{1\)"
