"""The 3-D plot of files, against that of OpenGL, whose depth buffer shares no code with it."""

from dataclasses import replace
from unittest import mock

import numpy as np
import pytest
from scipy.ndimage import minimum_filter

from explorer.document.view import Camera
from explorer.figures.marks import Axis, ColourScale, Curve, Points, Polygons, Space, Surface
from explorer.figures.themes import LIGHT
from explorer.ui.plot3d import SpaceView
from explorer.ui.plot3d.soft import SoftCanvas
from tests.ui.test_plot3d import array

SCALE, GREEN = LIGHT.scale(-1, 1), ColourScale(-1, 1, np.array([[0, 170, 60, 255]], np.uint8))
LINE = np.linspace(-1, 1, 31)
WALLS = np.sort(np.add.outer(np.linspace(-1, 1, 8), [-0.002, 0.002]).ravel())[1:-1]
TOWERS = np.random.default_rng(0).uniform(-1, 1, (7, 7)).repeat(2, axis=0).repeat(2, axis=1)
WAVE = np.outer(np.sin(4 * LINE), np.cos(3 * LINE))
MARKS = {
    "towers and a wire": (
        Surface(WALLS, WALLS, TOWERS, SCALE),
        Curve(np.column_stack([LINE, 0.8 * np.sin(5 * LINE), 0.5 * np.cos(7 * LINE)]), "#000000", 5),
        Points(np.random.default_rng(1).uniform(-1, 1, (12, 3)), "#00aa00", 4),
    ),
    "crossing": (
        Surface(LINE, LINE, WAVE, SCALE),
        Surface(LINE[::10], LINE[::6], np.add.outer(LINE[::10], LINE[::6]) / 3, GREEN),
    ),
    "a hole and a lid": (
        Surface(LINE, LINE, np.where(np.hypot.outer(LINE, LINE) < 0.3, np.nan, 1.6 * WAVE), SCALE),
    ),
    "a tint": (
        Surface(LINE, LINE, abs(LINE)[:, None] + 0 * LINE - 0.5, SCALE),
        Polygons(np.array([[[-0.7, -0.3, 0], [0.7, -0.3, 0], [0.7, 0.3, 0], [-0.7, 0.3, 0]]]), "#a63bd4a0"),
    ),
}
CAMERAS = [Camera(), Camera(35, 12), Camera(140, -30), Camera(-160, 55, 2), Camera(-90, 90), Camera(0, 20)]


def pictures(space):
    view = SpaceView()
    view.resize(482, 400)
    view.show_figure(space, LIGHT)
    shots = [(view.set_camera(camera), array(view.picture()))[1] for camera in CAMERAS]
    view.shutdown()
    return np.array(shots)


def both(name):
    space = Space(MARKS[name], *(Axis(axis, (-1, 1)) for axis in "xyz"), Camera())
    with mock.patch("explorer.ui.plot3d.renderer._open_canvas", return_value=SoftCanvas()):
        soft = pictures(replace(space))
    with mock.patch("explorer.ui.plot3d.soft.SoftCanvas", side_effect=lambda: None):
        return soft, pictures(space)


@pytest.mark.parametrize("name", MARKS)
def test_it_shows_what_opengl_shows(qapp, name):
    soft, hard = both(name)
    apart = abs(soft - hard).max(axis=-1)
    # Edges are smoothed differently, so only patches count as wrong.
    wrong = (minimum_filter(apart, (1, 3, 3)) > 24).sum(axis=(1, 2))
    assert (np.ptp(hard, axis=-1) > 60).mean() > 0.05
    assert wrong.max() < 25, wrong
    assert apart.mean(axis=(1, 2)).max() < 3
