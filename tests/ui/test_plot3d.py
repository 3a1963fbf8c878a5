"""The 3-D view, on the pixels that it paints."""

import gc
import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QImage, QOpenGLContext, QWheelEvent
from PySide6.QtWidgets import QApplication, QDockWidget, QMainWindow

from explorer.document.view import Camera
from explorer.figures.marks import Axis, ColourScale, Curve, Points, Polygons, Space, Surface
from explorer.figures.plot3d.axes3d import decorate_space
from explorer.figures.themes import DARK, LIGHT
from explorer.ui.memory import give_back
from explorer.ui.plot3d import SpaceView
from explorer.ui.plot3d.canvas import GLCanvas
from tests.clocks import HUNG, HUNG_MS
from tests.ui.driver import wait_for

LEFT = Qt.MouseButton.LeftButton
BLUE_THEN_RED = ColourScale(0, 1, np.array([[0, 0, 200, 255], [200, 0, 0, 255]], np.uint8))
TOP, PLAIN, SKY = (0, 0, 0.8), (0.8, -0.8, 0), (-0.9, 0.9, 0.95)
WALLS = (0.4, 0, 0.6), (0, -0.4, 0.6)


def tower(*others, height=0.8):
    """A red tower on |x|, |y| < 0.4, in a blue plain."""
    lines = np.array([-1, -0.401, -0.399, 0.399, 0.401, 1])
    surface = Surface(lines, lines, np.pad(np.full((2, 2), height), 2), BLUE_THEN_RED, "network")
    axes = Axis("x", (-1, 1)), Axis("y", (-1, 1)), Axis("output", (0, 1))
    return Space((surface, *others), *axes, Camera(), scale=BLUE_THEN_RED)


def pixel(view, point):
    x, y, _ = decorate_space(tower(), view.camera, LIGHT, view.width(), view.height()).projection(
        np.array(point)
    )
    return QPoint(int(x), int(y))


def rgb(view, point, image=None):
    """What the widget paints where a point of the plot lands."""
    image = image or view.grab().toImage()
    return image.pixelColor(pixel(view, point) * image.devicePixelRatio()).getRgb()[:3]


def hue(view, point, image=None):
    colour = np.array(rgb(view, point, image))
    return ("red", "green", "blue")[colour.argmax()] if np.ptp(colour) > 70 else "grey"


def array(image):
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


@pytest.fixture
def show(qtbot, view):
    def show(space, theme=LIGHT):
        with qtbot.waitSignal(view.shown, timeout=HUNG_MS, check_params_cb=lambda shown: shown is space):
            view.show_figure(space, theme)

    return show


@pytest.fixture
def view(qtbot):
    view = SpaceView()
    qtbot.addWidget(view)
    view.resize(480, 360)
    with qtbot.waitExposed(view, timeout=HUNG_MS):
        view.show()
    yield view
    view.shutdown()


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=lambda theme: theme.name)
def test_the_surface_is_in_place_coloured_by_height_and_lit(view, show, theme):
    show(tower(), theme)
    for image in (view.grab().toImage(), view.picture()):
        assert [hue(view, point, image) for point in (TOP, PLAIN, SKY)] == ["red", "blue", "grey"]
        top, right, left = (rgb(view, point, image)[0] for point in (TOP, *WALLS))
        assert top == pytest.approx(200, abs=6), "a level face has the colour bar's colour"
        assert top - 25 > left > right + 25
        assert image.pixelColor(1, 1).name() == theme.paper


def test_the_surface_hides_what_is_behind_it(view, show):
    hidden, wire = (-0.6, 0.6, 0.05), np.array([[0.8, -1, 0.05], [0.8, 1, 0.05]])
    show(tower(Points(np.array([hidden]), "#00c000", 12), Curve(wire, "#00c000", 4)))
    assert (hue(view, hidden), hue(view, (0.8, 0, 0.05))) == ("red", "green")
    view.set_camera(Camera(122, 28))
    assert hue(view, hidden, view.picture()) == "green"


def test_a_finely_sampled_curve_keeps_its_shape_and_its_gaps(view, show):
    turns = np.linspace(0, 2 * np.pi, 801)
    circle = np.column_stack([0.9 * np.cos(turns), 0.9 * np.sin(turns), np.full(801, 0.9)])
    show(tower(Curve(np.where(abs(turns - 2)[:, None] < 0.3, np.nan, circle), "#00c000", 4)))
    image = view.picture()
    assert {hue(view, point, image) for point in circle[abs(turns - 2) > 0.35][::9]} == {"green"}
    assert hue(view, circle[255], image) != "green"


def test_a_patch_on_the_surface_shows(view, show):
    show(tower(Polygons(np.array([[[-0.3, -0.3, 0.8], [0.3, -0.3, 0.8], [0, 0.3, 0.8]]]), "#00ff00e0")))
    assert hue(view, TOP) == "green"


def test_heights_past_the_box_are_grey_and_undefined_ones_leave_a_hole(view, show):
    show(tower(height=1e300))
    assert (hue(view, (0, 0, 1)), hue(view, WALLS[0])) == ("grey", "red")
    show(tower(height=np.nan))
    assert (hue(view, (0.1, 0.1, 0)), hue(view, PLAIN)) == ("grey", "blue")


def test_edges_become_smooth_at_rest(qtbot, view, show):
    view._idle_timer.setInterval(HUNG_MS)
    show(tower())
    quick = array(view.grab().toImage())
    view._idle_timer.setInterval(0)
    wait_for(lambda: (array(view.grab().toImage()) != quick).any())
    np.testing.assert_array_equal(array(view.grab().toImage()), array(view.picture()))


def test_a_drag_turns_the_plot_and_a_double_click_resets_it(qtbot, view, show):
    show(tower())
    picks, before = [], array(view.picture())
    view.picked.connect(lambda *point: picks.append(point))
    start = pixel(view, TOP)
    with qtbot.waitSignal(view.camera_moved, timeout=HUNG_MS):
        qtbot.mousePress(view, LEFT, pos=start)
        qtbot.mouseMove(view, start + QPoint(50, 25))
        qtbot.mouseRelease(view, LEFT, pos=start + QPoint(50, 25))
    assert view.camera == Camera(Camera().azimuth - 20, Camera().elevation + 10)
    assert hue(view, PLAIN, view.picture()) == "blue"
    assert (array(view.picture()) != before).mean() > 0.05
    assert not picks
    qtbot.mouseDClick(view, LEFT, pos=QPoint(5, 200))
    np.testing.assert_array_equal(array(view.picture()), before)


def test_the_wheel_and_the_keys_zoom_and_turn(qtbot, view, show):
    def red():
        pixels = array(view.picture())[:, :400]
        return (pixels[..., 0] - pixels[..., 2] > 70).sum()

    show(tower())
    before, at, none = red(), QPointF(200, 200), Qt.KeyboardModifier.NoModifier
    buttons, phase = Qt.MouseButton.NoButton, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(view, QWheelEvent(at, at, QPoint(), QPoint(0, 240), buttons, none, phase, False))
    assert view.camera.zoom > 1
    assert red() / before == pytest.approx(view.camera.zoom**2, rel=0.03)
    for _ in range(20):
        qtbot.keyClick(view, Qt.Key.Key_Down)
    assert view.camera.elevation == 90
    qtbot.keyClick(view, Qt.Key.Key_Home)
    assert view.camera == Camera()


def test_clicks_and_hovering_find_the_surface(qtbot, view, show):
    show(tower())
    with qtbot.waitSignal(view.picked, timeout=HUNG_MS) as picked:
        qtbot.mouseClick(view, LEFT, pos=pixel(view, (0.2, -0.1, 0.8)))
    assert picked.args == pytest.approx([0.2, -0.1], abs=0.03)
    with qtbot.assertNotEmitted(view.picked):
        qtbot.mouseClick(view, LEFT, pos=pixel(view, SKY))
    with qtbot.waitSignal(
        view.hovered, timeout=HUNG_MS, check_params_cb=lambda at: at == pytest.approx(PLAIN, abs=0.03)
    ):
        qtbot.mouseMove(view, pixel(view, PLAIN))


def test_the_newest_figure_wins(view, show):
    shown = []
    view.shown.connect(shown.append)
    for _ in range(30):
        view.show_figure(tower(), LIGHT)
    show(tower(height=0.3))
    assert len(shown) <= 2
    assert hue(view, (0, 0, 0.3)) == "blue"


def test_it_survives_floating_docking_and_hiding(qtbot, view):
    window, dock = QMainWindow(), QDockWidget()
    dock.setWidget(view)
    window.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, dock)
    window.resize(500, 400)
    window.show()
    for step, floating in enumerate([True, False, True, False]):
        dock.setFloating(floating)
        dock.hide()
        height = (0.8, 0.3)[step % 2]
        view.show_figure(tower(height=height), LIGHT)
        with qtbot.waitSignal(view.shown, timeout=HUNG_MS):
            dock.show()
        wait_for(lambda h=height: hue(view, (0, 0, h)) == ("red" if h > 0.5 else "blue"))
    view.setParent(None)
    window.close()


def test_a_figure_that_cannot_be_drawn_does_not_end_the_view(view, show, caplog):
    good = tower()
    show(replace(good, marks=(replace(good.marks[0], z=np.zeros((2, 3))),)))
    assert "could not be drawn" in caplog.text
    show(good)
    assert hue(view, TOP) == "red"


def test_shutdown_during_work_ends_the_thread(qtbot, view):
    others = set(threading.enumerate())
    view.show_figure(tower(), LIGHT)
    QApplication.processEvents()  # The thread starts at the next turn of the loop.
    (worker,) = set(threading.enumerate()) - others
    view.shutdown()
    assert not worker.is_alive()
    with qtbot.assertNotEmitted(view.shown, wait=30):
        view.show_figure(tower(), LIGHT)


def test_deleting_the_view_ends_the_thread(qtbot):
    view, others = SpaceView(), set(threading.enumerate())
    view.show()
    view.show_figure(tower(), LIGHT)
    QApplication.processEvents()  # The thread starts at the next turn of the loop.
    (worker,) = set(threading.enumerate()) - others
    view.deleteLater()
    qtbot.waitUntil(lambda: not worker.is_alive(), timeout=HUNG_MS)


SCRIPT = """
from tests.ui.test_plot3d import *
application, view = QApplication([]), SpaceView()
view.resize(480, 360)
view.show()
view.show_figure(tower(), LIGHT)
image = view.picture()
print(image.width(), hue(view, TOP, image), hue(view, PLAIN, image), getattr(view._frame, "message", ""))
view.show_figure(tower(), DARK)
"""


def in_another_process(**environment):
    """It ends during a frame, and without a call of `shutdown`."""
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT],
        env=os.environ | environment,
        cwd=os.path.dirname(__file__) + "/../..",
        capture_output=True,
        text=True,
        timeout=HUNG,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_dense_screen_gets_all_its_pixels():
    assert in_another_process(QT_SCALE_FACTOR="2").split() == ["960", "red", "blue"]


def test_without_opengl_it_is_still_seen():
    assert in_another_process(QT_QPA_PLATFORM="offscreen", DISPLAY="").split() == ["480", "red", "blue"]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_plot_at_rest_does_not_keep_its_smooth_buffers(view, show):
    def resident_after(width, height):
        view.resize(width, height)
        view.picture()
        give_back()
        return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")

    lines = np.linspace(-1, 1, 120)  # Several batches.
    show(tower(Surface(lines, lines, np.outer(lines, lines) ** 2, BLUE_THEN_RED, "target")))
    small = resident_after(480, 360)
    # Kept, they would take 150 bytes a pixel.
    assert resident_after(900, 700) - small < 70 * 900 * 700


def test_a_hidden_plot_gives_up_its_context_and_draws_again_when_shown(qtbot, view, show):
    def canvases():
        return {id(each) for each in gc.get_objects() if isinstance(each, GLCanvas)}

    others = canvases()
    show(tower())
    (own,) = canvases() - others
    view.hide()
    qtbot.waitUntil(lambda: own not in canvases(), timeout=HUNG_MS)
    view.show()
    show(tower(height=0.7))
    assert hue(view, PLAIN) == "blue"


def test_a_context_is_made_and_destroyed_on_the_gui_thread(view, show, monkeypatch):
    """Elsewhere, either can deadlock with a widget that is being deleted."""
    threads = []

    class Noted(QOpenGLContext):
        def __init__(self):
            super().__init__()
            threads.append(threading.current_thread())

        def __del__(self):
            threads.append(threading.current_thread())

    monkeypatch.setattr("explorer.ui.plot3d.renderer.QOpenGLContext", Noted)
    show(tower())
    view.shutdown()
    assert threads == [threading.main_thread()] * 2
