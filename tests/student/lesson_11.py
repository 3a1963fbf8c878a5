from PySide6.QtTest import QTest

from tests.ui import driver


def click_entry(do):
    table = do.window.docks.panel("lookup-table")
    cell = table.grid.visualRect(table.entries.index(0, 2))
    QTest.mouseClick(table.grid.viewport(), driver.LEFT, pos=cell.center())


def zoom_in(do):
    view = do.window.docks.panel("koppen").view.viewport()
    driver.scroll(view, view.rect().center(), 12)


MOVES = [
    click_entry,
    lambda do: do.click_plot(6, 8, "lookup-g"),
    lambda do: do.drag_plot((0.42, 1), (0.85, 3), "staircases"),
    lambda do: do.drag_plot((0.42, 0.67), (0.6, 0.85), "numbered-squares"),
    lambda do: do.type("Cells", 10),
    lambda do: do.drag_plot((0.42, 0.67), (0.42, 0.85), "numbered-squares"),
    lambda do: do.click("Show gaps"),
    lambda do: do.slide("Pattern", 0.5),
    lambda do: do.drag_plot((0.485, 0.665), (0.2, 0.3), "squares"),
    lambda do: driver.enter(do.window, "Formula", "x y"),
    lambda do: (do.type("Cells", 20), do.type("Patterns", 10)),
    lambda do: do.type("Knots", 120),
    lambda do: do.type("Cells", 20),
    zoom_in,
]
