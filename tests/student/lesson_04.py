MOVES = [
    lambda do: do.drag_to("Bias of out", 2),
    lambda do: do.drag_to("Bias of h₁", 0),
    lambda do: do.drag_to("h₁ → out", 10),
    lambda do: (do.drag_to("x → h₁", -2), do.drag_to("Bias of h₂", 1)),
    lambda do: do.drag_to("Bias of h₂", -5),
    lambda do: (do.drag_plot((1, 0.5), (2, 0.5)), do.drag_plot((0.5, 1), (0.5, 0.5))),
    lambda do: do.drag_to("h₃ → out", -0.5),
    lambda do: do.train(),
]
