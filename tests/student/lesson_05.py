MOVES = [
    lambda do: do.drag_to("x → out₁", 50),
    lambda do: do.type("Bias of out₂", -10),
    lambda do: do.drag_to("h₂ → out", -1),
    lambda do: do.drag_plot((1.5, 1), (1.5, 3.1)),
    lambda do: do.click_plot(2.2, 0.5),
    None,
    lambda do: do.type("Towers", 80),
    lambda do: do.type("Error ε", 0.05),
    lambda do: do.type("Towers", 75),
]
