"""The Topics menu's ready examples, as tables for `scene_from`."""

from explorer.topics.toml_tables import TomlTable

# So narrow a network stalls from most seeds.
FOLDED: TomlTable = {
    "target": "sin(2x) + cos(x) + x",
    "domain": "-5:5",
    "shape": {"sizes": "1-2-10-1", "activation": "relu", "seed": 0},
    "train": 150,
    # From the origin, where the curve bends, the surfaces rise away from the eye.
    "view": {"probe": [1.0], "camera": {"azimuth": -125, "elevation": 34}},
}
SHARED: TomlTable = {
    "target": "sin(x), cos(x)",
    "domain": "-pi:pi",
    "shape": {"sizes": "1-3-2", "activation": "relu", "seed": 0},
    "train": 150,
}
_THREE_PIECES = [
    {"weights": [[1, 1, 1]], "biases": [1, 0.4, -0.3], "activation": "relu"},
    {"weights": [[1.5], [-3.5], [4]], "biases": [-0.3]},
]
# Each of the first network's three pieces covers all three of the second's.
COMPOSED: TomlTable = {
    "domain": "-1:1",
    "layers": [
        {"weights": [[1, 1, 1]], "biases": [1, 0.5, -0.5], "activation": "relu"},
        {"weights": [[4], [-6], [6]], "biases": [-1]},
    ],
    "compose": {"layers": _THREE_PIECES},
    "view": {"probe": [0.25]},
}
# Three lines that all cross cut the plane into seven regions.
COMPOSED_PLANE: TomlTable = {
    "domain": "-1:1, -1:1",
    "layers": [
        {"weights": [[0, -0.9, 0.9], [1, -0.5, -0.5]], "biases": [-0.15, -0.15, -0.15], "activation": "relu"},
        {"weights": [[2], [1.5], [1.5]], "biases": [-1]},
    ],
    "compose": {"layers": _THREE_PIECES},
    "view": {"probe": [0.1, 0.85]},
}

_WAVE: TomlTable = {"target": "cos(2x + 2y)", "domain": "-2:2, -2:2"}
_HILL: TomlTable = {"target": {"example": "Sombrero"}}
ONE_LAYER: dict[str, tuple[TomlTable, str]] = {
    "1  A &plane wave made of steps": (
        _WAVE
        | {"recipe": {"type": "ridges", "directions": 1, "steps": 12, "angle": 45, "activation": "step"}},
        "Drag Steps to the right. Then turn the ridge with Angle.",
    ),
    "2  A surface as a sum of &waves": (
        _HILL | {"recipe": {"type": "waves", "waves": 4}},
        "Drag Waves to the right, or play it. Select a neuron to see its wave.",
    ),
    "3  &Ridges add up": (
        _HILL | {"recipe": {"type": "ridges", "directions": 12, "steps": 12, "added": 3}},
        "Drag Ridges added to the right, or play it.",
    ),
    "4  A round tower and its &tail": (
        {"recipe": {"type": "round-tower"}},
        "Drag Directions to the right. The arms blur into a tail, which never goes.",
    ),
}
"""The stages of the argument for one hidden layer, by their commands, each with a hint."""
MORE_INPUTS: tuple[TomlTable, str] = (
    {"dimensions": {"open": "barron", "inputs": 12}, "view": {"show_target": False}},
    "Every dot is a network for the bell exp(−|x|²/2). Click one to open it.",
)
