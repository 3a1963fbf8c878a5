"""The small table f(x, y) that a lookup network computes, and its edits."""

import numpy as np

from explorer.arrays import Floats
from explorer.constructions.lookup import Lookup, table, values_of
from explorer.document.scene import Scene
from explorer.targets.data import Data


def entries(scene: Scene) -> Floats | None:
    """f(i, j) at [i, j], if the scene is a lookup of a table."""
    recipe, target = scene.model.recipe, scene.target
    suits = isinstance(recipe, Lookup) and recipe.suits(target, len(scene.domain))
    return values_of(target) if suits and isinstance(target, Data) else None


def entry_at_probe(scene: Scene, f: Floats) -> tuple[int, int]:
    """The entry nearest to the probe."""
    probe = scene.view.probe if len(scene.view.probe or ()) == 2 else None
    i, j = np.round(probe or (1, 1)).clip(0, np.subtract(f.shape, 1)).astype(int).tolist()
    return i, j


def with_entry(scene: Scene, f: Floats, at: tuple[int, int], value: float) -> Scene:
    changed = f.copy()
    changed[at] = value
    return scene if value == f[at] else scene.with_target(table(changed), scene.domain)
