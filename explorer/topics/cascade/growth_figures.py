"""The figures of a growing cascade: its hidden units, its residual, and the scores of its candidates."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from explorer.arrays import UNIT_SQUARE, Floats, with_held
from explorer.document.scene import Scene
from explorer.document.training import GrowthState
from explorer.figures.context import PlotContext, extent, steady_range, symmetric_range
from explorer.figures.marks import Axis, Curve, Drawing, Image, Mark, Plot, Points, Text, strokes
from explorer.figures.samples import dot_size, subset
from explorer.figures.themes import Theme
from explorer.network.activation_specs import SPECS
from explorer.targets.truth import TruthTable

MOST, GAP, TEXT = 100, 8, 12
CAPTION = 1.5 * TEXT
RESIDUAL_TITLE = "Output − target"
SIDE = 96


def unit_maps(context: PlotContext) -> Drawing:
    """Draws what each hidden unit computes, as small multiples in the order in which they came."""
    scene, theme, (width, height) = context.scene, context.theme, context.size
    hidden = (group for group in context.network.groups if group.role == "hidden")
    units = [(unit, group.activation.name) for group in hidden for unit in group.neurons[:MOST]][:MOST]
    if not units:
        words = Text((width / 2, height / 2), "No hidden units yet", theme.muted, TEXT + 2)
        return Drawing((words,), (0, width), (0, height))
    table = wide_table(scene)
    foot = CAPTION if table else 0
    side, columns = max(
        (min((width - GAP) / n - GAP, (height - GAP - foot) / ceil(len(units) / n) - CAPTION - 2), n)
        for n in range(1, len(units) + 1)
    )
    side, rows = max(side, 24), ceil(len(units) / columns)
    columns = ceil(len(units) / rows)
    across, down = columns * (side + GAP) - GAP, rows * (side + CAPTION + 2)
    marks: list[Mark] = []
    for k, values in enumerate(_unit_values(context, [unit for unit, _ in units], side)):
        corner = np.array([k % columns * (side + GAP), k // columns * (side + CAPTION + 2) + CAPTION])
        (left, top), kind = corner.tolist(), units[k][1]
        low, high = SPECS[kind].range or steady_range(*extent(values))
        if values.ndim == 2:
            marks.append(
                Image(
                    theme.scale(low, high)(values),
                    (left, left + side),
                    (top + side, top),
                )
            )
        else:
            shares = np.column_stack([np.linspace(0, 1, len(values)), (high - values) / (high - low)])
            marks.append(Curve(corner + side * (0.08 + 0.84 * shares), theme.accent, 1.8))
        newest = k == len(units) - 1
        colour = theme.ink if newest else theme.muted
        marks.append(Curve(corner + side * UNIT_SQUARE, colour if newest else theme.rule, 1 + newest / 2))
        name = f"{k + 1} · {kind.capitalize()}" if side > 6.5 * TEXT else str(k + 1)
        marks.append(Text((left, top - 2), name, colour, TEXT, (0, 1), bold=newest))
    if table:
        words = Text(
            (across / 2, down + 2),
            "Karnaugh maps: a cell for each row of the table",
            theme.muted,
            TEXT,
            (0.5, 0),
        )
        marks.append(words)
    spare_x, spare_y = max(width - across, 2 * GAP) / 2, max(height - down - foot, GAP) / 2
    return Drawing(tuple(marks), (-spare_x, across + spare_x), (-spare_y, down + foot + spare_y))


def _unit_values(context: PlotContext, ids: list[int], side: float) -> Iterator[Floats]:
    """For each unit: its values along the one input, or an image of the two or of a table's rows."""
    scene = context.scene
    if table := wide_table(scene):
        # In Gray code, neighbouring cells differ in one input. Many pixels to a cell keep its edges sharp.
        across, down = (table.inputs + 1) // 2, table.inputs // 2
        x, y = (np.arange(256) * 2**bits // 256 for bits in (across, down))
        rows = (y ^ y >> 1)[::-1, None] << across | x ^ x >> 1
        return iter(context.network.units_at(ids, table.points).T[:, rows])
    count = 200 if len(scene.axes) == 1 else int(np.clip(1.5 * side, 48, 256))
    axes = (low + (high - low) * (np.arange(count) + 0.5) / count for low, high in scene.window)
    return iter(context.sliced.unit_values(ids, *axes).T)


def wide_table(scene: Scene) -> TruthTable | None:
    """The target, if it is a table with too many inputs to plot."""
    table = scene.target
    return table if isinstance(table, TruthTable) and len(scene.domain) == table.inputs > 2 else None


def residual_plot(context: PlotContext) -> Plot:
    """Plots what the network still gets wrong, which is all that the next candidates see."""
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
        return Plot(dots, context.axis(0), context.axis(1), RESIDUAL_TITLE, square=True)
    dots = _residual_dots(context, np.column_stack([places, misses]), misses, reach[1], size)
    zero = Curve(np.column_stack([x.range, (0, 0)]), theme.muted, 1)
    return Plot((zero, *dots), x, Axis("residual", (1.1 * reach[0], 1.1 * reach[1])), RESIDUAL_TITLE)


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
        return Plot((line,), context.axis(0), Axis("residual", reach), RESIDUAL_TITLE)
    scale = theme.scale(*reach)
    image = Image(scale(misses.T), window[0], window[1], (misses.T, scale))
    return Plot((image,), context.axis(0), context.axis(1), RESIDUAL_TITLE, scale, square=True)


def scores_plot(moment: GrowthState, theme: Theme) -> Plot:
    """Each candidate's correlation with the residual error, by epoch. The leader stands out."""
    x, name = Axis("epoch of the pool", (0, 50)), "score"
    if not moment.scores:
        return Plot((), x, Axis(name, (0, 1)), "Candidates race once the outputs stall")
    scores = np.array(moment.scores).T
    lines = np.stack(np.broadcast_arrays(np.arange(scores.shape[1]) + 1.0, scores), axis=-1)
    leader, racing = lines[scores[:, -1].argmax()], moment.phase == "candidates"
    others = theme.fade(theme.muted, 0.6)
    marks = (
        Curve(strokes(lines), others, 1.3),
        Points(lines[:, -1], others, 6),
        Curve(leader, theme.accent, 2.6, label=f"best of {len(scores)}"),
        Points(leader[-1:], theme.accent, 9),
    )
    title = f"{'Racing' if racing else 'The race'} to be unit {moment.place}"
    x = Axis(x.label, (0, 1.02 * 50 * np.ceil(scores.shape[1] / 50)))
    return Plot(marks, x, Axis(name, (0, steady_range(0, 1.08 * scores.max())[1])), title)
