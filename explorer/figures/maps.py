"""The 2-D plot for two inputs: heat maps of the target, the network and the residual."""

import numpy as np

from explorer.analysis.sampling import Field
from explorer.analysis.walls import walls
from explorer.arrays import Domain, Floats
from explorer.figures.marks import ColourScale, Curve, Image, Mark, Plot, Plots, Points
from explorer.figures.subject import Subject, covering, extent, symmetric

FEWEST_PIXELS = 9
"""Towers that are at least this wide are outlined."""


def arrangement(subject: Subject) -> tuple[int, int]:
    """The number of columns that makes the maps largest, and about how many pixels a side then has."""
    view, (width, height) = subject.scene.view, subject.size
    count = 1 + bool(subject.scene.target) * (view.show_target + view.show_residual)
    sides = {n: max(min(width // n - 55, height // -(-count // n) - 60), 32) for n in range(count, 0, -1)}
    return max(sides.items(), key=lambda item: item[1])


def maps(subject: Subject, field: Field) -> Plots:
    theme, view, window = subject.theme, subject.scene.view, subject.scene.window
    columns, side = arrangement(subject)
    target = None if field.target is None else extent(field.target)
    scale = theme.scale(*covering(target, extent(field.network)))
    lit: list[Mark] = [Curve(outline(box), theme.lit)] if (box := subject.picked_footprint) else []

    def heat_map(title: str, values: Floats, colours: ColourScale, *over: Mark, bar: bool = True) -> Plot:
        pixels = colours(values.T)
        pixels[~np.isfinite(values.T)] = 0
        marks = (Image(pixels, window[0], window[1]), *over, *lit)
        return Plot(marks, subject.axis(0), subject.axis(1), title, colours if bar else None, square=True)

    plots = []
    if field.target is not None and view.show_target:
        plots.append(heat_map("Target", field.target, scale, bar=columns == 1))
    plots.append(heat_map("Network", field.network, scale, *_cells(subject, side)))
    if field.residual is not None and view.show_residual:
        error = subject.error
        # Narrow towers are taken whole, which would otherwise read as a bias.
        crowded = any(len(walls(subject.network, k).inside(w)) * 6 > side for k, w in enumerate(window))
        title = "Worst residual nearby" if crowded else "Residual"
        here = error and error.output == subject.output
        worst = [Points(np.array([error.at]), theme.alert, 12, "ring")] if error and here else []
        plots.append(heat_map(title, field.residual, theme.scale(*symmetric(extent(field.residual))), *worst))
    return Plots(tuple(plots), columns)


def outline(box: Domain) -> Floats:
    (left, right), (bottom, top) = box
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])


def _cells(subject: Subject, pixels: int) -> list[Mark]:
    """The lines between the single towers."""
    scene, recipe = subject.scene, subject.scene.model.recipe
    if not (recipe and scene.view.show_towers):
        return []
    lines = []
    for axis, (low, high) in enumerate(scene.window):
        edges = np.linspace(*scene.domain[axis], recipe.count + 1)[1:-1]
        edges = edges[(edges > low) & (edges < high)]
        if len(edges) * FEWEST_PIXELS > pixels:
            return []
        line = np.full((len(edges), 3, 2), np.nan)
        line[:, :2, axis], line[:, :2, 1 - axis] = edges[:, None], scene.domain[1 - axis]
        lines.append(line.reshape(-1, 2))
    return [Curve(np.concatenate(lines), subject.theme.paper + "50", 1)]
