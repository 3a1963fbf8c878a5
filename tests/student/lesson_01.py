MOVES = [
    lambda do: do.slide("Threshold", 2 / 3),
    lambda do: do.slide("Threshold", 1 / 3),
    lambda do: do.click("Inhibitory b"),
    lambda do: (do.type("Threshold", 2), do.turn(30, 0)),
    lambda do: do.drag_to("Weight of a", 1.8),
    lambda do: do.drag_to("Weight of b", -1),
    lambda do: (do.drag_to("Weight of b", -1), do.drag_to("Threshold θ", -1.5)),
    lambda do: (do.click("Step"), do.run_rule()),
]
