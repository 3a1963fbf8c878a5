"""What each hidden unit computes, as small multiples in the order in which they came."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from explorer.arrays import UNIT_SQUARE, Floats
from explorer.figures.context import PlotContext, extent, steady_range
from explorer.figures.marks import Curve, Drawing, Image, Mark, Text
from explorer.network.activation_specs import SPECS
from explorer.topics.cascade.residual import wide_table

MOST, GAP, TEXT = 100, 8, 12
CAPTION = 1.5 * TEXT


def unit_maps(context: PlotContext) -> Drawing:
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
    for k, values in enumerate(_values(context, [unit for unit, _ in units], side)):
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


def _values(context: PlotContext, ids: list[int], side: float) -> Iterator[Floats]:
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
