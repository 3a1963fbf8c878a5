"""Arrows, labels, highlights and set ranges, by mouse and keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu

from explorer.constructions.towers import Towers
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.targets.formula import Formula
from explorer.ui.panels.ranges import RangesForm
from tests.ui.driver import CTRL, LEFT, dialog, drag, enter, find, on_plot, press, scroll, settle, share_of

Key = Qt.Key


def show(window, formula="sin(3x)", inputs=1):
    window.workspace.open(Document(Scene(Formula(formula), ((0.0, 2.0),) * inputs, Model(Towers(3)))))
    settle(window)


def choose(window, panel, letter):
    """Picks from the menu of a panel's Annotate button."""
    QTest.mouseClick(find(window, f"Annotate: {window.docks.panel(panel).title}"), LEFT)
    QTest.keyClick(dialog(window, QMenu), letter)
    settle(window)


def type_label(window, text, key=Key.Key_Return):
    QTest.keyClicks(find(window, "Label", QLineEdit), text)
    press(window, key)


def head_of(window, panel):
    (shown,) = window.docks.panel(panel).layer.shown()
    return shown.drawn.at


def test_an_arrow_is_placed_moved_edited_and_deleted(window):
    show(window)
    workspace, surface = window.workspace, window.docks.panel("2d").view.viewport()
    choose(window, "2d", "a")
    drag(surface, on_plot(window, 1.4, 0.6), on_plot(window, 0.5, 0.2))
    type_label(window, "$h_1$ is on")
    (arrow,) = workspace.scene.annotations
    assert (arrow.kind, arrow.text) == ("arrow", "$h_1$ is on")
    assert arrow.at == pytest.approx((0.5, 0.2), abs=0.02)

    drag(surface, on_plot(window, *arrow.at), on_plot(window, 1, -0.5))
    settle(window)
    assert workspace.scene.annotations[0].at == pytest.approx((1, -0.5), abs=0.02)
    assert workspace.scene.view.window is None  # The plot beneath was not panned.

    press(window, Key.Key_Return)
    type_label(window, "given up", Key.Key_Escape)
    assert workspace.scene.annotations[0].text == arrow.text
    press(window, Key.Key_Return)
    type_label(window, "new")
    assert workspace.scene.annotations[0].text == "new"

    press(window, Key.Key_Delete)
    assert not workspace.scene.annotations
    for _ in range(3):
        press(window, Key.Key_Z, CTRL)
    assert workspace.scene.annotations == (arrow,)


def test_a_highlight_follows_a_zoom_and_is_in_the_picture(window):
    show(window)
    panel, green = window.docks.panel("2d"), window.workspace.theme.series[1]
    assert share_of(panel.picture(), green) == 0
    choose(window, "2d", "h")
    drag(panel.view.viewport(), on_plot(window, 0.8, 0.5), on_plot(window, 1.2, -0.5))
    settle(window)
    assert share_of(panel.picture(), green) > 0
    before = head_of(window, "2d")
    scroll(panel.view.viewport(), on_plot(window, 1.1, 0), 2)
    settle(window)
    corner = on_plot(window, *window.workspace.scene.annotations[0].at)
    assert head_of(window, "2d") == pytest.approx(corner.toTuple(), abs=1)
    assert corner.x() < before[0] - 20


def test_a_label_without_words_is_not_kept_and_escape_drops_a_tool(window):
    show(window)
    surface = window.docks.panel("2d").view.viewport()
    choose(window, "2d", "l")
    QTest.mouseClick(surface, LEFT, pos=on_plot(window, 1, 0.5))
    type_label(window, " ")
    choose(window, "2d", "h")
    press(window, Key.Key_Escape)
    drag(surface, on_plot(window, 1, 0.8), on_plot(window, 1.3, 0.8))
    settle(window)
    assert not window.workspace.scene.annotations
    assert window.workspace.scene.view.window


def test_a_label_is_kept_when_the_focus_goes_elsewhere(window):
    show(window)
    choose(window, "2d", "l")
    press(window, Key.Key_Return)
    QTest.keyClicks(find(window, "Label", QLineEdit), "kept")
    (other := window.docks.panel("network").view).setFocus()
    settle(window)
    assert [each.text for each in window.workspace.scene.annotations] == ["kept"]
    assert other.hasFocus()


def test_the_keyboard_alone_places_selects_and_moves(window):
    show(window)
    choose(window, "2d", "l")
    press(window, Key.Key_Return)
    type_label(window, "middle")
    before = window.workspace.scene.annotations[0].at
    assert before[0] == pytest.approx(1, abs=0.02)
    press(window, Key.Key_Escape)
    press(window, Key.Key_F4)
    press(window, Key.Key_Right)
    after = window.workspace.scene.annotations[0].at
    assert after[0] > before[0]
    assert after[1] == pytest.approx(before[1])


def test_an_arrow_at_the_output_stays_there_as_the_towers_grow(window):
    show(window)
    view = window.docks.panel("network").view

    def output():
        return view.to_pixels.map(QPointF(*max(at for _, at in view.drawing.nodes)))

    choose(window, "network", "a")
    drag(view, output().toPoint() + QPoint(-20, -70), output().toPoint() + QPoint(3, 3))
    type_label(window, "sum")
    window.workspace.edit(window.workspace.scene.with_recipe(Towers(5)))
    settle(window)
    assert head_of(window, "network") == pytest.approx(output().toTuple())


def test_a_highlight_keeps_to_the_first_and_last_neurons_within_it(window):
    show(window)
    view = window.docks.panel("network").view
    centres = {int(ids[0]): view.to_pixels.map(QPointF(*at)).toPoint() for ids, at in view.drawing.nodes}
    choose(window, "network", "h")
    drag(view, centres[2] - QPoint(40, 32), centres[4] + QPoint(40, 32))
    settle(window)
    assert window.workspace.scene.annotations[0].neurons == [2, 4]


def test_an_arrow_lands_on_the_surface_and_turns_with_it(window):
    show(window, "x + y", 2)
    view = window.docks.panel("3d").view
    view.picture()
    settle(window)
    spot = np.array([1, 1, window.workspace.scene.network([[1, 1]])[0, 0]])
    tip = QPointF(*view.frame.axes.projection(spot)[:2]).toPoint()
    choose(window, "3d", "a")
    drag(view, tip + QPoint(60, -40), tip)
    type_label(window, "")
    assert window.workspace.scene.annotations[0].at == pytest.approx(spot, abs=0.1)
    press(window, Key.Key_Escape)
    press(window, Key.Key_Up)
    view.picture()
    settle(window)
    at = np.array(window.workspace.scene.annotations[0].at)
    assert head_of(window, "3d") == pytest.approx(view.frame.axes.projection(at)[:2])


def test_ranges_are_typed_refused_and_reset(window):
    show(window)
    view = window.docks.panel("2d").view
    automatic = view.frames[0].plot.y.range
    choose(window, "2d", "r")
    form = dialog(window, RangesForm)
    enter(window, "f(x) to", "2pi")
    enter(window, "x from", "0.5")
    assert view.frames[0].plot.y.range == (automatic[0], 2 * np.pi)
    assert view.frames[0].plot.x.range == (0.5, 2)
    enter(window, "f(x) from", "7")
    assert "less than" in form._message.text()
    assert view.frames[0].plot.y.range == (automatic[0], 2 * np.pi)
    QTest.mouseClick(find(window, "All automatic"), LEFT)
    settle(window)
    assert (view.frames[0].plot.x.range, view.frames[0].plot.y.range) == ((0, 2), automatic)
    form.close()
    QApplication.processEvents()
