from tests.ui import driver


def drag_probe(do, *places):
    for x in places:
        do.drag_plot((do.scene.view.probe[0], 0), (x, 0), "folding")


def compare_five_seeds(do):
    driver.enter(do.window, "Seeds of the contest", "5")
    do.click("Compare the shapes")
    do.wait()


def compare_fairly(do):
    driver.enter(do.window, "Shapes", "2-32-1, 2-9-9-1")
    do.wait()


MOVES = [
    lambda do: drag_probe(do, 0.8),
    lambda do: do.type("Folds", 5),
    lambda do: do.type("Pieces", 16),
    lambda do: do.type("Bias of h₅", -0.7),
    lambda do: do.type("Terms", 4),
    lambda do: drag_probe(do, -1),
    lambda do: do.click_plot(2, 2, "surfaces", 2),
    lambda do: drag_probe(do, -4.8, 4.8),
    lambda do: do.type("Bias of h₄", 1.5),
    lambda do: do.turn(60, 0),
    compare_five_seeds,
    compare_fairly,
    None,
]
