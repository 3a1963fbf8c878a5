from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

from explorer.figures.marks import Text
from explorer.ui.topics.logic.function_gallery import FunctionsPanel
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
