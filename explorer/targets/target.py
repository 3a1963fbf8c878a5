"""What a network is asked to represent.

Each kind is a tagged, frozen Struct that raises InputError when made from bad parts, and has:

- `inputs` and `outputs`, and `names(inputs)` for the axes; it may be given more inputs than it needs;
- `text`, which says what it is;
- `check(domain)`, which raises InputError unless it can be used there.
"""

from typing import TypeAlias

from explorer.targets.data import Data
from explorer.targets.formula import Formula
from explorer.targets.polygons import PolygonSet
from explorer.targets.sets import Synthetic
from explorer.targets.sketch import Sketch
from explorer.targets.truth import TruthTable

Continuum: TypeAlias = Formula | Sketch | PolygonSet
"""Has values everywhere: by a call at points, by `on_grid`, and by `evaluate` for inputs that broadcast."""

Samples: TypeAlias = TruthTable | Data | Synthetic
"""Has `values` at its `points` only, the names of its `classes` if any, and a `domain` that suits it."""

Target: TypeAlias = Continuum | Samples
