MOVES = [
    lambda do: do.drag_to("y → h₁", 20),
    lambda do: do.drag_to("Bias of h₂", -30),
    lambda do: (do.drag_to("h₁ → out", 0), do.drag_to("h₂ → out", 0)),
    lambda do: do.drag_to("Bias of out", -25),
    lambda do: do.type("Towers", 14),
    lambda do: do.slide("Steepness", 0.8),
    lambda do: (do.drag_to("Bias of h₁", 20), do.type("Bias of h₂", 20)),
    lambda do: (do.drag_to("h₆ → out", -1), do.type("h₇ → out", -1)),
    lambda do: do.drag_to("h₈ → out", 1),
    lambda do: do.click("Sealed"),
    lambda do: do.type("Towers", 12),
]
