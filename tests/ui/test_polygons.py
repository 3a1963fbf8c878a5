"""Drawing polygons and dragging their corners, by mouse and keyboard; and the triangles of ReLU surfaces."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QComboBox, QLabel

from explorer.constructions.half_planes import EXAMPLE, EdgeByEdge
from explorer.constructions.within import Within
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.figures.marks import Curve, Surface
from explorer.targets.formula import Formula
from tests.ui.driver import CTRL, LEFT, click, drag, enter, find, on_plot, play_until, press, settle, wait_for

SQUARE, Key = ((-1.0, 1.0),) * 2, Qt.Key
ARROW = [(-0.8, -0.6), (0.0, -0.2), (0.8, -0.6), (0.0, 0.7)]


def plot(window):
    return window.docks.panel("2d").view


def target(window):
    return window.workspace.scene.target


def near(corners):
    return pytest.approx(np.array(corners), abs=0.03)


def tap(window, *points, button=LEFT):
    """Clicks without waiting for the pictures in between."""
    for point in points:
        QTest.mouseClick(plot(window).viewport(), button, pos=on_plot(window, *point))
    settle(window)


def pull(window, start, end, release=True, steps=4):
    drag(
        plot(window).viewport(), on_plot(window, *start), on_plot(window, *end), release=release, steps=steps
    )
    settle(window)


def values(window, *points):
    return window.workspace.scene.network(points)[:, 0].tolist()


@pytest.fixture
def blank(window):
    window.workspace.open(Document(Scene(Formula("x y"), SQUARE, Model(Within()))))
    settle(window)
    click(window, "Draw polygons: 2-D plot")
    return window


@pytest.fixture
def example(window):
    window.workspace.open(Document(Scene(EXAMPLE, SQUARE, Model(EdgeByEdge()))))
    settle(window)
    return window


def test_clicks_draw_overlapping_polygons_that_are_proven_exact_and_undone_corner_by_corner(blank):
    tap(blank, *ARROW)
    assert values(blank, (0, 0.2)) == [0]
    tap(blank, ARROW[0])
    assert np.array(target(blank).polygons) == near([ARROW])
    tap(blank, (0, 0.2), (0.9, 0.2), (0.9, 0.9))
    QTest.mouseDClick(plot(blank).viewport(), LEFT, pos=on_plot(blank, 0.9, 0.9))
    QTest.mouseRelease(plot(blank).viewport(), LEFT, pos=on_plot(blank, 0.9, 0.9))
    settle(blank)
    assert values(blank, (0, -0.5), (-0.2, 0), (0.15, 0.25), (0.8, 0.5)) == [0, 1, 1, 1]
    wait_for(lambda: find(blank, "Proof", QLabel).text() == "Proven: exact everywhere")
    press(blank, Key.Key_Z, CTRL)
    press(blank, Key.Key_Z, CTRL)
    assert (len(target(blank).polygons), len(target(blank).unfinished)) == (1, 2)
    for _ in range(8):
        press(blank, Key.Key_Z, CTRL)
    assert target(blank) == Formula("x y") and not find(blank, "Draw polygons: 2-D plot").isChecked()


def test_an_outline_that_would_cross_itself_is_refused_and_kept(blank):
    tap(blank, (-0.5, -0.5), (0.5, 0.5), (0.5, -0.5), (-0.5, 0.5))
    assert len(target(blank).unfinished) == 3 and "may not cross" in blank.statusBar().currentMessage()
    press(blank, Key.Key_Backspace)
    tap(blank, (-0.5, -0.5))
    assert len(target(blank).unfinished) == 2 and "three corners" in blank.statusBar().currentMessage()
    press(blank, Key.Key_Escape)
    assert not target(blank).unfinished


def test_corners_are_dragged_live_added_and_removed(example):
    pull(example, (0.5, 0.45), (0.8, 0.9), release=False)
    assert values(example, (0.77, 0.7)) == [1]
    QTest.mouseRelease(plot(example).viewport(), LEFT, pos=on_plot(example, 0.8, 0.9))
    press(example, Key.Key_Z, CTRL)
    assert target(example) == EXAMPLE
    pull(example, (0.55, -0.325), (0.7, -0.9))
    assert np.array(target(example).polygons[1]) == near(
        [(0.25, -0.45), (0.7, -0.9), (0.85, -0.2), (0.5, 0.45)]
    )
    tap(example, (0.7, -0.9), button=Qt.MouseButton.RightButton)
    assert target(example) == EXAMPLE
    tap(example, (0.5, 0.45), button=Qt.MouseButton.RightButton)
    assert target(example).polygons == EXAMPLE.polygons[:1]
    pull(example, (-0.3, -0.1), (-0.95, -0.1), steps=7)  # None ends within a pixel of the far edge.
    assert -0.78 < target(example).polygons[0][2][0] < -0.65
    assert "may not cross" in example.statusBar().currentMessage()


def test_the_keyboard_alone_draws_moves_adds_and_removes(blank):
    for keys in [], [], [Key.Key_Right] * 15, [Key.Key_Up] * 15, []:
        for key in keys:
            QTest.keyClick(plot(blank), key)
        press(blank, Key.Key_Return)
    assert np.array(target(blank).polygons) == near([[(0, 0), (0.6, 0), (0.6, 0.6)]])
    for key in Key.Key_Space, Key.Key_Left, Key.Key_Space, Key.Key_Down, Key.Key_Down:
        press(blank, key)
    first, added, *others = target(blank).polygons[0]
    assert first[0] < 0 and added[1] < -0.04 and len(others) == 2
    press(blank, Key.Key_Delete)
    assert target(blank).polygons == ((first, *others),)


def test_play_adds_the_edges_one_at_a_time(example):
    seen = set()
    example.workspace.changed.connect(lambda: seen.add(example.workspace.scene.model.recipe.edges))
    play = find(example, "Play Edges")
    QTest.mouseClick(play, LEFT)
    play_until(play, lambda: 3 in seen)
    play.stop()
    settle(example)
    assert seen == {0, 1, 2, 3} and plot(example).frames[1].plot.title == "Edge 3 of 10"
    assert find(example, "Worst error", QLabel).text() == "1"


def test_the_gallery_and_the_topics_menu_lead_to_the_tool(window):
    gallery = find(window, "Gallery", QComboBox)
    gallery.activated.emit(gallery.findData("polygons"))
    settle(window)
    assert find(window, "Draw polygons: 2-D plot").isChecked() and target(window).polygons == ()
    enter(window, "Formula", "sin(x)")
    assert target(window) == Formula("sin(x)") and len(window.workspace.scene.domain) == 1
    window.workspace.open(Document(Scene(Formula("x y"), SQUARE, Model(Within()))))
    window.files.when_safe = lambda then: then()
    next(each for each in window.findChildren(QAction) if "Polygons, edge" in each.text()).trigger()
    settle(window)
    assert find(window, "Draw polygons: 2-D plot").isChecked() and target(window) == EXAMPLE


def test_both_plots_show_the_triangles_of_a_relu_surface(window):
    window.workspace.open(Document(Scene(Formula("x^2 + y^2"), SQUARE, Model(Within(0.1, "relu")))))
    settle(window)
    counts = []
    for error in "0.1", "0.02":
        enter(window, "Error ε value", error)
        scene = window.workspace.scene
        counts.append(count := scene.model.recipe.count(scene.network))
        (sides,) = [mark for mark in plot(window).frames[1].plot.marks if isinstance(mark, Curve)]
        surface = next(m for m in window.docks.panel("3d").result.value.marks if isinstance(m, Surface))
        assert len(surface.tiles.values) == count and 1.5 * count < len(sides.points) / 3 < 2 * count
    assert counts[1] > 2 * counts[0]
