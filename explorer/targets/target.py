"""What a network is asked to represent."""

from typing import TypeAlias

from explorer.targets.formula import Formula
from explorer.targets.sketch import Sketch

Target: TypeAlias = Formula | Sketch
"""Each kind is a tagged, frozen Struct that raises InputError when made from bad parts, and has:

- `inputs` and `outputs`, and `names(inputs)` for the axes; it may be given more inputs than it needs;
- `text`, which says what it is;
- `check(domain)`, which raises InputError unless it can be used there;
- its values: by a call at points, by `on_grid`, and by `evaluate` for inputs that broadcast to a shape.
"""
