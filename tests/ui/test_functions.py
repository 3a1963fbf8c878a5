from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

from explorer.figures.marks import Text
from explorer.figures.text.metrics import bounds
from explorer.figures.themes import LIGHT
from explorer.topics.registry import draw_view
from explorer.ui.topics.logic.function_gallery import FunctionsPanel
from explorer.work import finish
from tests.export.test_render import XOR
from tests.ui.driver import LEFT, drag, settle


def test_a_click_in_the_gallery_sets_the_target(window):
    panel, before = window.panel(FunctionsPanel), window.workspace.scene
    panel.reveal()
    settle(window)
    words = " ".join(mark.text for mark in panel.view.drawing.marks if isinstance(mark, Text))
    assert "14 of the 16" in words and "104 of the 256" in words

    def tile(column):
        corner = panel.result.detail[len(column) == 8].corners[int(column, 2)]
        return panel.view.to_pixels.map(QPointF(*corner + 18)).toPoint()

    drag(panel.view, tile("0110"), tile("0110") + QPoint(30, 0))
    assert window.workspace.scene == before
    for column in "0110", "00010111":
        QTest.mouseClick(panel.view, LEFT, pos=tile(column))
        settle(window)
        assert window.workspace.scene.target.column == column and panel.isVisible()


def test_the_gallerys_words_can_be_read_on_half_a_slide():
    figure = finish(draw_view("functions", XOR, LIGHT, (520, 400)))
    words, zoom = [mark for mark in figure.marks if isinstance(mark, Text)], 520 / (figure.x[1] - figure.x[0])
    assert all(word.size * zoom > 12 and bounds(word).right < figure.x[1] for word in words)
