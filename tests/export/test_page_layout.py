"""Where the parts of a figure lie on a page, and how large they are."""

import numpy as np
import pytest

from explorer.document.view import Camera
from explorer.export.page_layout import compose
from explorer.export.request import ExportOptions
from explorer.figures.marks import Axis, Image, Plot, Plots, Points, Space, Text
from explorer.figures.plot2d.frames import frames
from explorer.figures.text.metrics import bounds
from explorer.figures.themes import LIGHT

AXIS = Axis("x", (0, 1))


def drawn(figure, kind, **options):
    layers = compose([figure], ExportOptions(**options)).layers
    return [(mark, layer) for layer in layers for mark in layer.marks if isinstance(mark, kind)]


@pytest.mark.parametrize("points", [14, 20])
def test_labels_and_rings_in_a_plot_grow_with_its_ticks(points):
    marks = Text((0.5, 0.5), "label", LIGHT.ink, 15), Points(np.array([[0.5, 0.5]]), LIGHT.ink, 15, "ring")
    found = drawn(Plots((Plot(marks, AXIS, AXIS),)), Text | Points, text_size=points)
    assert [mark.size * layer.zoom for mark, layer in found] == pytest.approx([points * 4 / 3] * len(found))


def test_a_colour_bar_stays_near_its_surface_in_a_wide_room():
    space = Space((), AXIS, AXIS, AXIS, Camera(), scale=LIGHT.scale(0, 1))
    ((bar, layer),) = drawn(space, Image, size=(16, 4))
    assert 0 < bar.x[0] + layer.offset[0] - 8 * 96 < 4 * 96


def test_the_legend_of_a_second_square_plot_stays_above_it():
    dots = tuple(Points(np.zeros((1, 2)), LIGHT.ink, 8, label=f"class number {k}") for k in range(6))
    plots = Plot((), AXIS, AXIS, "Before", square=True), Plot(dots, AXIS, AXIS, "After", square=True)
    _, frame = frames(Plots(plots, 2), LIGHT, 1200, 400)
    boxes = [bounds(mark) for mark in frame.around if isinstance(mark, Text) and "class" in mark.text]
    assert len(boxes) == 6 and all(box.bottom <= frame.window.top and box.right <= 1200 for box in boxes)
