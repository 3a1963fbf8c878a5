MOVES = [
    lambda do: do.type("y → h₁", -3),
    lambda do: (do.slide("Steps", 1), do.slide("Angle", 0.6)),
    lambda do: do.slide("Waves", 0.5),
    lambda do: do.slide("Ridges added", 1),
    lambda do: (do.type("Directions", 3), do.type("Steps", 30)),
    lambda do: (do.type("Directions", 20), do.pick("Activation", "Gaussian")),
    lambda do: (do.slide("Directions", 0.8), do.click("Cut the tail off")),
]
