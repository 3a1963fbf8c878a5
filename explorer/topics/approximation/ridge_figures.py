"""Figures of the argument for one hidden layer: the newest ridge, and the tail of a round tower."""

import numpy as np

from explorer.analysis.grids import middles
from explorer.arrays import Floats
from explorer.constructions.ridges import RidgeFit, Ridges
from explorer.constructions.waves import RoundTower, tail_height
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext, extent, steady_range
from explorer.figures.marks import Axis, Curve, Image, Mark, Plot, Plots, Polygons, strokes
from explorer.network.activations import Activation
from explorer.targets.data import Data
from explorer.targets.target import Continuum

SAMPLES, MAP_SIDE = 400, 160
MOST_STEPS = 64
"""More are not drawn one by one."""


def has_ridges(scene: Scene) -> bool:
    return isinstance(scene.model.recipe, Ridges) and len(scene.domain) > 1


def has_round_tower(scene: Scene) -> bool:
    return isinstance(scene.model.recipe, RoundTower)


def ridge_plots(context: PlotContext) -> Plots:
    """Draws the ridge that was added last: from above, and along its direction with its steps."""
    scene, theme, recipe = context.scene, context.theme, context.scene.model.recipe
    assert isinstance(recipe, Ridges) and isinstance(scene.target, Continuum | Data)
    fit, index = recipe.fit(scene.target, scene.domain), recipe.value("added") - 1
    reach = abs(fit.directions[index]).sum()
    t = np.linspace(-reach, reach, SAMPLES)
    shares = Activation(recipe.activation)(t[:, None] * fit.slopes[index] + fit.biases[index])
    shares = (shares - fit.means[index]) * fit.weights[index, :, context.output]
    profile = shares.sum(axis=1)
    marks: list[Mark] = []
    if recipe.steps <= MOST_STEPS:
        lines = np.stack([np.broadcast_to(t, shares.T.shape), shares.T], axis=-1)
        marks.append(Curve(strokes(lines), theme.fade(theme.positive, 0.7), 1.2, label="each neuron"))
    marks.append(Curve(np.column_stack([t, profile]), theme.accent, 2.5, label="their sum"))
    # Neurons that nearly cancel can be far taller than their sum, which is the thing to see.
    size = abs(profile).max()
    heights = steady_range(*extent(profile, shares.clip(-3 * size, 3 * size)), 0.04)
    along = Plot(tuple(marks), Axis("t, along the arrow", (-reach, reach)), Axis("height", heights))
    if len(scene.axes) < 2 or scene.plane:
        return Plots((along,))
    width, height = context.size
    return Plots((_ridge_map(context, fit, index, t, profile), along), 2 if width > height else 1)


def _ridge_map(context: PlotContext, fit: RidgeFit, index: int, t: Floats, profile: Floats) -> Plot:
    scene, theme, direction = context.scene, context.theme, fit.directions[index]
    low, high = np.array(scene.domain, float).T
    middle, half, axes = low / 2 + high / 2, high / 2 - low / 2, list(scene.axes)
    xs, ys = (middles(np.linspace(*scene.domain[k], MAP_SIDE + 1)) for k in axes)
    points = np.tile(np.array(scene.fixed), (MAP_SIDE, MAP_SIDE, 1))
    points[..., axes[0]], points[..., axes[1]] = xs, ys[:, None]
    values = np.interp((points - middle) / half @ direction, t, profile)
    size = abs(profile).max() or 1.0
    colours = theme.scale(-size, size)
    sides = scene.domain[axes[0]], scene.domain[axes[1]]
    u = direction[axes]
    across = np.array([-u[1], u[0]])
    head = np.array([0.75 * u, 0.55 * u + 0.08 * across, 0.55 * u - 0.08 * across])
    marks = (
        Image(colours(values), *sides, (values, colours)),
        Curve(middle[axes] + half[axes] * np.array([-0.75 * u, 0.56 * u]), theme.ink, 2),
        Polygons((middle[axes] + half[axes] * head)[None], theme.ink),
    )
    x, y = (context.input_axis(k, side) for k, side in zip(axes, sides, strict=True))
    return Plot(marks, x, y, f"Ridge {index + 1} of {len(fit.directions)}", square=True)


def tail_plots(context: PlotContext) -> Plots:
    """Draws a cut through a round tower, beside the height that endless directions would leave."""
    scene, theme = context.scene, context.theme
    x = np.linspace(*scene.domain[0], 2 * SAMPLES + 1)
    curves = (
        Curve(np.column_stack([x, abs(x) < 1]), theme.muted, 1.5, True, "the tower that we want"),
        Curve(np.column_stack([x, tail_height(x)]), theme.positive, 2, label="endless directions"),
        Curve(np.column_stack([x, context.network.on_grid(x, [0]).ravel()]), theme.accent, label="network"),
    )
    return Plots((Plot(curves, Axis("x, along y = 0", scene.domain[0]), Axis("height", (-0.05, 1.1))),))
