"""What the network still gets wrong, which is all that the next candidates see."""

import numpy as np

from explorer.arrays import Floats, with_held
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext, extent, symmetric_range
from explorer.figures.marks import Axis, Curve, Image, Mark, Plot, Points
from explorer.figures.samples import dot_size, subset
from explorer.targets.truth import TruthTable

TITLE = "Output − target"
SIDE = 96


def wide_table(scene: Scene) -> TruthTable | None:
    """The target, if it is a table with too many inputs to plot."""
    table = scene.target
    return table if isinstance(table, TruthTable) and len(scene.domain) == table.inputs > 2 else None


def residual_plot(context: PlotContext) -> Plot:
    scene, theme = context.scene, context.theme
    if not scene.samples:
        return _function_residual_plot(context)
    rows, inputs = subset(len(scene.samples.points)), scene.samples.inputs
    points = with_held(scene.samples.points[rows], scene.fixed[inputs:])
    misses = (context.network(points) - scene.samples.values[rows])[:, context.output]
    reach = (-1.0, 1.0) if scene.samples.classes else symmetric_range(extent(misses))
    size = min(dot_size(len(rows)), 11)
    if table := wide_table(scene):
        x, places = Axis("inputs that are on", (-0.5, inputs + 0.5)), table.bits[rows].sum(axis=1)
    elif len(scene.axes) == 1:
        x, places = context.axis(0), points[:, scene.axes[0]]
    else:
        dots = _residual_dots(context, scene.to_plot(points), misses, reach[1], 1.2 * size)
        return Plot(dots, context.axis(0), context.axis(1), TITLE, square=True)
    dots = _residual_dots(context, np.column_stack([places, misses]), misses, reach[1], size)
    zero = Curve(np.column_stack([x.range, (0, 0)]), theme.muted, 1)
    return Plot((zero, *dots), x, Axis("residual", (1.1 * reach[0], 1.1 * reach[1])), TITLE)


def _residual_dots(
    context: PlotContext, places: Floats, misses: Floats, reach: float, size: float
) -> tuple[Mark, ...]:
    """Coloured by sign, in five sizes. Those that are all but right are specks."""
    theme, levels = context.theme, np.round(5 * abs(misses) / reach).clip(0, 5)
    marks: list[Mark] = [Points(places[levels == 0], theme.muted, 3)]
    for level in range(1, 6):
        for sign, colour, name in ((-1, theme.negative, "low"), (1, theme.positive, "high")):
            own = places[(levels == level) & (sign * misses > 0)]
            marks.append(
                Points(own, colour, max(size * (level / 5) ** 0.5, 3), label=name if level == 3 else "")
            )
    return tuple(marks)


def _function_residual_plot(context: PlotContext) -> Plot:
    window, theme = context.scene.window, context.theme
    count = 400 if len(window) == 1 else SIDE
    axes = [low + (high - low) * (np.arange(count) + 0.5) / count for low, high in window]
    assert context.target
    misses = (context.sliced.on_grid(*axes) - context.target.on_grid(*axes))[..., context.output]
    reach = symmetric_range(extent(misses))
    if len(window) == 1:
        line = Curve(np.column_stack([axes[0], misses]), theme.alert)
        return Plot((line,), context.axis(0), Axis("residual", reach), TITLE)
    scale = theme.scale(*reach)
    image = Image(scale(misses.T), window[0], window[1], (misses.T, scale))
    return Plot((image,), context.axis(0), context.axis(1), TITLE, scale, square=True)
