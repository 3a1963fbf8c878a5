from math import log10


def click_a_dot_for_four_inputs(do):
    point = do.scene.training.dimensions.smallest("towers")[4]
    do.click_plot(log10(point.size), log10(point.error), "dimensions")


MOVES = [
    lambda do: do.slide("Hold z at", 0.8),
    lambda do: do.slide("Hold z at", 0.8),
    lambda do: (do.slide("Hold z at", 0.8), do.drag_to("Bias of out", -75)),
    lambda do: do.slide("Hold z at", 0.65),
    lambda do: do.type("Towers", 18),
    click_a_dot_for_four_inputs,
    lambda do: (do.slide("Seed", 0.3), do.type("Neurons", 500)),
    None,
    None,
]
