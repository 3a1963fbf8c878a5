from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from tests.ui.driver import LEFT


def click_tile(do, number):
    view = do.find("All Boolean functions")
    middle = QPointF(*view.corners[number] + view.cells[number] / 2)
    assert view.to_pixels.m11() * view.cells[number] >= 40, "the squares are too small to read"
    QTest.mouseClick(view, LEFT, pos=view.to_pixels.map(middle).toPoint())
    do.wait()


def click_row(do, row):
    grid = do.window.docks.panel("table").grid
    QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(grid.model().index(row, 0)).center())
    do.wait()


def mend_the_corner(do):
    do.drag_to("Threshold θ", 1.5)
    assert not do.parts_done
    do.drag_to("Threshold θ", 0.5)
    do.drag_to("Weight of b", -1)


def run_to_the_end(do):
    do.click("Step")
    assert do.parts_done == 1
    do.run_rule()


MOVES = [
    mend_the_corner,
    run_to_the_end,
    lambda do: (click_tile(do, 1), click_tile(do, 9)),
    None,
    lambda do: do.drag_to("Threshold of h₂", 4.5),
    lambda do: do.drag_to("Threshold of h₂", 1.5),
    lambda do: (click_row(do, 2), click_row(do, 3)),
    lambda do: do.drag_to("w₄ < θ", 1),
    lambda do: do.click("Fewer units"),
]
