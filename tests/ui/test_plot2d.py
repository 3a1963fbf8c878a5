"""The 2-D plot's pixels, against those of an exported picture. pyqtgraph only prints its paint errors."""

import gc
from dataclasses import replace

import numpy as np
import pyqtgraph as pg
import pytest
from PySide6.QtCore import QEvent, QPoint
from PySide6.QtGui import QFont, QFontDatabase, QFontMetricsF
from PySide6.QtWidgets import QApplication
from scipy.ndimage import uniform_filter

from explorer.export.page_layout import Page, PageLayer
from explorer.export.render import rasterise_page
from explorer.figures.marks import Axis, Curve, Image, Plot, Plots, Points, Polygons, Text
from explorer.figures.text.metrics import width_of
from explorer.figures.themes import DARK, LIGHT
from explorer.resources import FONTS
from explorer.ui.plot2d.view import PlotView
from explorer.ui.widgets import painting
from explorer.ui.widgets.magnifier import Magnifier
from tests.ui.driver import drag, pixels, scroll

SIZE = 420, 300
RED, BLUE, UNIT = "#e03020", "#2060e0", (0.0, 1.0)
X = np.linspace(-0.2, 1.2, 200)
WAVE = np.column_stack([X, np.where(abs(X - 0.5) < 0.05, np.nan, 0.5 + 0.6 * np.sin(9 * X))])
ROWS = np.random.default_rng(0).random((400, 2))
SQUARE = np.array([(0, 0), (0.3, 0), (0.3, 0.3), (0, 0.3)])
RAMP = np.stack([*np.meshgrid(np.arange(0, 256, 4), np.arange(0, 256, 8)), *np.full((2, 32, 64), 255)], -1)
MARKS = {
    "curve": [Curve(WAVE, RED, 3)],
    "translucent curve": [Curve(WAVE, RED + "b0", 4)],
    "dashes": [Curve(0.15 + 0.7 * WAVE[20:90], RED, 4, dashed=True)],
    "polygons": [Polygons(np.array([SQUARE + 0.1, SQUARE + 0.8]), BLUE + "a0")],
    "discs": [Points(np.vstack([ROWS[:20], [np.nan, 0]]), BLUE, 14)],
    "crowd": [Points(ROWS, BLUE, 9), Points(ROWS, RED, 5.5)],
    "rings": [Points(ROWS[:20], RED, 16, "ring")],
    "image": [Image(RAMP.astype(np.uint8), (0.1, 0.9), (0.2, 1.0))],
    "text": [Text((0.4, 0.5), "Label", "#ffffff", 15, backing=BLUE)],
    "order": [Points(ROWS[:20], RED, 30), Polygons(2 * SQUARE[None], BLUE), Curve(WAVE, RED, 3)],
}


def figure(marks, x=UNIT, y=UNIT):
    """The marks, with the unit square stretched over the ranges."""
    low, span = np.array([x[0], y[0]]), np.array([x[1] - x[0], y[1] - y[0]])

    def stretch(mark):
        if isinstance(mark, Image):
            xs, ys = (low + np.array([mark.x, mark.y]).T * span).T
            return replace(mark, x=tuple(xs), y=tuple(ys))
        field = {Polygons: "corners", Text: "at"}.get(type(mark), "points")
        return replace(mark, **{field: low + getattr(mark, field) * span})

    return Plots((Plot(tuple(map(stretch, marks)), Axis("x", x), Axis("y", y)),))


def exported(view, theme, ratio=1):
    layers = []
    for frame in view.frames:
        inside = PageLayer(frame.plot.marks, frame.window, frame.gain, frame.offset)
        layers += [PageLayer(frame.behind), inside, PageLayer(frame.around)]
    page = Page(SIZE, theme.paper, tuple(layers))
    return rasterise_page(page, (ratio * SIZE[0], ratio * SIZE[1]), ratio)[..., :3].astype(int)


def difference(view, screen, theme=LIGHT, ratio=1):
    """The worst difference of colour within the axes, out of 255, over any patch of 5×5 pixels."""
    left, top, right, bottom = (ratio * int(side) for side in view.frames[0].window)
    error = (pixels(screen.toImage()) - exported(view, theme, ratio))[top:bottom, left:right]
    return abs(uniform_filter(error.astype(float), (5 * ratio, 5 * ratio, 1))).max()


@pytest.fixture
def view(qtbot):
    for font in FONTS:
        QFontDatabase.addApplicationFont(str(font))
    qtbot.addWidget(view := PlotView())
    view.resize(*SIZE)
    return view


@pytest.mark.parametrize(
    ("x", "y", "theme"),
    [
        (UNIT, UNIT, LIGHT),
        (UNIT, UNIT, DARK),
        ((1.0, 1 + 2e-9), (0.0, 1e-150), LIGHT),
        ((1.7e9, 1.7e9 + 60), (-1e150, 1e150), LIGHT),
    ],
)
def test_each_kind_of_mark_looks_as_it_does_in_a_file(view, x, y, theme):
    for name, marks in MARKS.items():
        view.show_figure(figure(marks, x, y), theme)
        screen = view.grab()
        assert difference(view, screen, theme) < 60, name
        view.show_figure(figure([], x, y), theme)
        assert difference(view, screen, theme) > 90, f"the comparison would miss a lost {name}"


def test_marks_grow_in_a_magnifier_and_stay_sharp(qtbot):
    qtbot.addWidget(magnifier := Magnifier(view := PlotView(), SIZE))
    magnifier.resize(2 * SIZE[0], 2 * SIZE[1])
    magnifier.show()
    for name in MARKS.keys() - {"text"}:
        view.show_figure(figure(MARKS[name]), LIGHT)
        assert difference(view, magnifier.grab(), ratio=2) < 60, name
    view.show_figure(figure([Points(np.tile([0.52, 0.52], (300, 1)), BLUE + "04", 60)]), LIGHT)
    magnifier.grab()
    (scatter,) = [each for each in items(view, pg.ScatterPlotItem) if each.isVisible()]
    assert scatter.fragmentAtlas.pixmap.width() >= 120


def items(view, kind=object):
    return {item for item in view.scene().items() if isinstance(item, kind)}


def test_a_pan_or_zoom_moves_the_picture_with_no_new_figure(view):
    view.set_window((UNIT, UNIT), (UNIT, UNIT))
    view.zoomed.connect(lambda window: view.set_window(window, (UNIT, UNIT)))
    view.show_figure(figure([*MARKS["image"], *MARKS["order"], *MARKS["crowd"]]), LIGHT)
    view.show()
    middle, gain = QPoint(200, 130), view.frames[0].gain
    drag(view.viewport(), middle, middle + QPoint(40, 20))
    assert view.frames[0].corners[0] * gain == pytest.approx([-40, -20])
    assert difference(view, view.grab()) < 60
    for _ in range(4):
        scroll(view.viewport(), middle, 1)
        assert difference(view, view.grab()) < 60
    assert (view.frames[0].gain / gain > 3).all()


def test_items_are_reused_and_go_with_their_view(qapp):
    widgets, boxes, view = set(QApplication.allWidgets()), set(pg.ViewBox.AllViews), PlotView()
    assert not items(view)
    seen = []
    for _ in range(2):
        for marks in MARKS.values():
            view.show_figure(figure(marks), LIGHT)
            view.grab()
        seen.append(items(view))
    assert seen[0] == seen[1]
    assert all(items(view, kind) for kind in (pg.PlotCurveItem, pg.ScatterPlotItem, pg.ImageItem))
    view.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    del view, seen
    gc.collect()
    assert set(QApplication.allWidgets()) <= widgets
    assert set(pg.ViewBox.AllViews) <= boxes


@pytest.mark.usefixtures("view")
@pytest.mark.parametrize("bold", [False, True])
def test_text_is_as_wide_as_qt_sets_it(bold):
    large = QFont(painting.font(1000, bold))
    large.setKerning(False)
    for text in ("network", "−0.125", "WWW mmm", "illicit (1)", "Größe σ₁ × 10⁻³ …", "Привет"):
        truth = QFontMetricsF(large).horizontalAdvance(text)
        assert width_of(text, 1000, bold) == pytest.approx(truth, rel=0.005), text
