"""The Depth menu's ready examples, as tables for `scene_from`. So narrow a network stalls from most seeds."""

from explorer.topics.toml_tables import TomlTable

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
