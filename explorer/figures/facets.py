"""The triangles of a surface that was built from flat facets, in the 2-D and the 3-D plot."""

from dataclasses import replace

import numpy as np

from explorer.arrays import Floats
from explorer.figures.context import PlotContext
from explorer.figures.marks import Curve, Mark, Surface, Tiles, strokes
from explorer.figures.themes import LIGHT

MOST_FACETS = 40_000
"""More are too small to see, and the surface is sampled."""


def facets_of(context: PlotContext) -> Floats | None:
    """The triangles that reach into the window: each corner's plotted inputs and height, (n, 3, 3)."""
    scene, recipe = context.scene, context.scene.model.recipe
    facets = recipe.facets(scene.target, scene.domain) if recipe and len(scene.axes) == 2 else None
    if facets is None:
        return None
    facets = facets[..., [*scene.axes, 2 + context.output]]
    if scene.window == scene.extent:
        return facets
    low, high = np.array(scene.window).T
    return facets[((facets[..., :2] > low).any(axis=1) & (facets[..., :2] < high).any(axis=1)).all(axis=1)]


def side_marks(facets: Floats, pixels: int, window: Floats) -> list[Mark]:
    """Draws the sides of triangles, in two or three dimensions, on a plot that is so many pixels wide."""
    if not 0 < len(facets) <= min((pixels / 2.5) ** 2, MOST_FACETS):
        return []
    sides = np.stack([facets, np.roll(facets, 1, axis=1)], axis=2).reshape(-1, 2, facets.shape[2])
    # Two triangles share each side, and it is told by its middle.
    middles = ((sides[..., :2].mean(axis=1) - window[:, 0]) / np.ptp(window, axis=1)) @ [1, 1j]
    sides = sides[np.unique(middles, return_index=True)[1]]
    # Dark in any theme, since a dark theme's maps are bright; and fainter as they crowd.
    strength = round(np.interp(pixels / len(facets) ** 0.5, [2, 14], [20, 120]))
    return [Curve(strokes(sides), f"{LIGHT.ink}{strength:02x}", 1, creases=True)]


def faceted(context: PlotContext, surface: Surface) -> list[Mark]:
    """The surface with its triangles' sides, and its true facets if they fill the window."""
    scene, facets = context.scene, facets_of(context)
    if facets is None or len(facets) > MOST_FACETS:
        return [surface]
    window = np.array(scene.window)
    if scene.window == scene.extent:
        (ux, uy), (vx, vy) = ((facets[:, k, :2] - facets[:, 0, :2]).T for k in (1, 2))
        facets = np.where((ux * vy > uy * vx)[:, None, None], facets, facets[:, ::-1])
        tiles = Tiles(facets.reshape(-1, 3), 3 * np.arange(len(facets) + 1), facets[..., 2].mean(axis=1))
        surface = replace(surface, tiles=tiles)
    inside = ((window[:, 0] <= facets[..., :2]) & (facets[..., :2] <= window[:, 1])).all(axis=(1, 2))
    return [
        surface,
        *side_marks(facets[inside], round(0.9 * min(context.size) * scene.view.camera.zoom), window),
    ]
