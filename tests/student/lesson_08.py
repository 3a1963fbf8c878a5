from math import log10

from tests.ui.driver import enter, wait_for


def reinitialise(do):
    do.click("Re-initialise")
    wait_for(lambda: not do.scene.model.recipe)  # The weights are drawn on the training thread.


def click_the_last_dots(do):
    for row in do.scene.training.scaling.rows.values():
        do.click_plot(log10(row[-1].size), log10(row[-1].error), "scaling")


MOVES = [
    reinitialise,
    lambda do: do.train(),
    lambda do: (do.pick("Method", "Levenberg-Marquardt"), do.train()),
    lambda do: (do.type("Epochs", 2000), do.click("Compare side by side"), do.wait()),
    lambda do: do.type("Towers", 300),
    lambda do: (enter(do.window, "Lowest x", "-6"), enter(do.window, "Highest x", "6")),
    lambda do: do.type("Error ε", 0.05),
    click_the_last_dots,
    lambda do: do.type("Towers for ε", 0.3),
]
