"""Error against size on log axes, and the towers that more inputs would take."""

from math import ceil, floor, log10

import numpy as np

from explorer.constructions.towers import MOST_TOWERS
from explorer.document.scaling import EXACT, FAMILIES, Scaling, ScalingFamily, ScalingPoint
from explorer.figures.marks import Axis, Curve, Mark, Plot, Points, Polygons, Text
from explorer.figures.themes import Theme
from explorer.figures.ticks import short

SIZE = "parameters"
ERROR = "worst error (sampled)"
INPUTS = np.arange(1, 11)
WORDS = {2: "million", 3: "billion", 4: "trillion"}
"""By the power of a thousand."""


def family_colour(family: ScalingFamily, theme: Theme) -> str:
    blue, green, pink, gold = theme.series
    own = {"equal": blue, "adaptive": green, "ridges": pink, "shallow": theme.muted, "deep": theme.ink}
    # The interpolant is for one input and Kolmogorov's network for more, so they never meet.
    return (own | {"relu": gold, "kolmogorov": gold}).get(family, theme.alert)


def slope_text(found: Scaling, family: ScalingFamily) -> str:
    if any(map(found.exact, found.of(family))):
        return "exact"
    return format_slope(found.slope(family))


def format_slope(slope: float | None) -> str:
    return "" if slope is None else f"slope {slope:z.2f}".replace("-", "−")


def scaling_plot(found: Scaling, own: ScalingPoint | None, theme: Theme, size: float) -> Plot:
    """Plots error against size, with a ring on the scene's `own` network. A disc's `inputs` is its index."""
    name = SIZE + (" (weights, biases, curve values)" if found.of("kolmogorov") else " (weights and biases)")
    pairs = [(point.size, max(point.error, EXACT * found.spread)) for point in found.points]
    places, level = np.log10(np.reshape(pairs, (-1, 2))), log10(found.tolerance)
    across = places[:, 0] if pairs else np.array([1, 4])
    up = np.append(places[:, 1], level)
    x = Axis(name, (min(across.min() - 0.15, 0.9), max(across.max() + 0.2, 3.1)), log=True)
    y = Axis(ERROR, (floor(up.min() - 0.05), ceil(2 * up.max() + 0.2) / 2), log=True)
    marks: list[Mark] = [
        Curve(np.column_stack([x.range, [level] * 2]), theme.muted, 1, dashed=True),
        Text((x.range[0], level), f" ε = {short(found.tolerance)}", theme.muted, size, (0, 0)),
    ]
    for family, row in found.rows.items():
        order, colour = np.array([found.points.index(point) for point in row]), family_colour(family, theme)
        key = ", ".join(filter(None, (FAMILIES[family], slope_text(found, family))))
        marks.append(Curve(places[order], colour, 2, dashed=not row[0].model.recipe, label=key))
        marks.append(Points(places[order], colour, 8, inputs=order[:, None].astype(float)))
    if own:
        marks.append(Points(places[[found.points.index(own)]], theme.lit, 18, "ring"))
    return Plot(tuple(marks), x, y)


def format_count(count: int) -> str:
    """A count as one would say it: 4,900 or 24 million or 2.8×10¹⁸. Two digits, but for small ones."""
    if count < 1000:
        return str(count)
    if count > 10**300:
        return "over 10³⁰⁰"
    rounded = float(f"{count:.2g}")
    thousands = int(log10(rounded)) // 3
    if thousands in WORDS:
        return f"{short(rounded / 1000**thousands)} {WORDS[thousands]}"
    return short(rounded)


def curse_plot(found: Scaling, inputs: int, theme: Theme, room: tuple[int, int]) -> Plot:
    """Plots the nᵈ towers that d inputs take, with a ring on the target's own number of `inputs`."""
    count, limit, x = found.resolution(), log10(MOST_TOWERS), Axis("inputs", (0.5, 10.5))
    tolerance, size = f"ε = {short(found.tolerance)}", float(np.clip(min(room[0] / 36, room[1] / 24), 11, 18))
    if count is None:
        measured = found.slope("equal") is not None
        title = f"The error stalls short of {tolerance}" if measured else "Too few towers measured yet"
        return Plot((), x, Axis("equal towers", (0, 10), log=True), title)
    places = np.column_stack([INPUTS, INPUTS * log10(count)])
    top = 1.08 * max(places[-1, 1], limit + 1)
    (left, right), colour = x.range, family_colour("equal", theme)
    corners = np.array([[[left, limit], [right, limit], [right, top], [left, top]]])
    marks: list[Mark] = [
        Polygons(corners, theme.alert + "12"),
        Curve(corners[0, :2], theme.alert, 1.5, True, f"this app's limit: {MOST_TOWERS:,} towers"),
        Curve(places, colour),
        Points(places, colour, 8),
        Points(places[[inputs - 1]], theme.lit, 16, "ring"),
    ]
    # A low plot or a shallow line has no room for every label. The title and the axis take seven lines.
    line = 1.2 * size * top / max(room[1] - 7 * size, size)
    stride = min(ceil(line / max(places[0, 1], 1e-9)), 9)
    for d, height in places[::-stride].tolist():
        side = float(d > 5)  # Whichever has more room.
        backing = theme.paper if abs(height - limit) < line / 2 else ""
        at, anchor = (d + 0.35 * (1 - 2 * side), height), (side, 0.35 + 0.3 * side)
        marks.append(Text(at, format_count(count ** round(d)), theme.ink, size, anchor, backing=backing))
    y = Axis("equal towers", (-0.05 * top, top), log=True)
    return Plot(tuple(marks), x, y, f"{tolerance}: about {format_count(count)} towers per axis")
