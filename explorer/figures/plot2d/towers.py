"""The single towers of a network with one input, read from its weights."""

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.document.detected_towers import DetectedTowers
from explorer.figures.context import PlotContext
from explorer.figures.marks import Curve, Mark, Polygons

NARROWEST = 4
"""Pixels. Narrower towers are drawn as one silhouette, which cannot alias."""
MOST_SEEN = 12_000
"""Of more towers than this, the silhouette is made from the tallest."""
_ACROSS_A_WALL = np.array([-9, -5, -3.4, -2.4, -1.6, -0.8, 0, 0.8, 1.6, 2.4, 3.4, 5, 9])


def tower_marks(context: PlotContext, towers: DetectedTowers) -> list[Mark]:
    theme, (low, high) = context.theme, context.scene.window[0]
    walls, heights = towers.walls[:, 0], towers.heights
    tail = 0 if towers.unit.name == "step" else 9 / abs(towers.w[:, 0, 0]).min()
    seen: Ints = np.flatnonzero((walls[:, 1] > low - tail) & (walls[:, 0] < high + tail))
    if len(seen) > MOST_SEEN:
        seen = _tallest(heights, seen)
    elif towers.unit.name != "step":
        tails = 9 / abs(towers.w[seen, 0, 0])
        seen = seen[(walls[seen, 1] + tails > low) & (walls[seen, 0] - tails < high)]
    marks: list[Mark] = []
    if len(seen) > context.size[0] / NARROWEST:
        centres = (walls[seen, 0].clip(low, high) + walls[seen, 1].clip(low, high)) / 2
        order = np.argsort(centres, kind="stable")
        marks += _silhouette(context, centres[order], _peaks(towers, seen[order]))
    else:
        outlines = _outlines(towers, seen)
        for colour, signed in ((theme.positive, heights[seen] >= 0), (theme.negative, heights[seen] < 0)):
            # Neighbours differ in shade, so that each can be told from the next.
            marks += [Polygons(outlines[signed & (seen % 2 == k)], colour + ("38", "60")[k]) for k in (0, 1)]
    if context.picked and (index := towers.under(context.picked)) is not None:
        outline = _outlines(towers, np.array([index]))
        marks += [Polygons(outline, theme.lit + "70"), Curve(outline[0], theme.lit)]
    return marks


def tower_peaks(towers: DetectedTowers) -> Floats:
    """The heights that the towers reach; of very many, only the tallest."""
    every = np.arange(len(towers.heights))
    return _peaks(towers, every if len(every) <= MOST_SEEN else _tallest(towers.heights, every))


def _peaks(towers: DetectedTowers, which: Ints) -> Floats:
    """Soft towers never reach their full height."""
    step, w, half = towers.unit, towers.w[which, 0], np.diff(towers.walls[which, 0])[:, 0] / 2
    return towers.heights[which] * (step(abs(w[:, 0]) * half) - step(-abs(w[:, 1]) * half))


def _tallest(heights: Floats, among: Ints) -> Ints:
    """The highest and the lowest of each run of neighbours, which are all that a silhouette shows."""
    each, first = -(-4 * len(among) // MOST_SEEN), among[0]
    own = heights[first : among[-1] + 1] if among[-1] - first < len(among) else heights[among]
    whole = len(own) // each * each
    runs, starts = own[:whole].reshape(-1, each), np.arange(0, whole, each)
    ends = np.stack([starts + runs.argmax(axis=1), starts + runs.argmin(axis=1)], axis=1)
    return among[np.append(ends, np.arange(whole, len(own)))]


def _outlines(towers: DetectedTowers, which: Ints) -> Floats:
    step, w, walls, heights = (
        towers.unit,
        abs(towers.w[which, 0]),
        towers.walls[which, 0],
        towers.heights[which],
    )
    if step.name == "step":
        return np.stack([walls.repeat(2, axis=1), heights[:, None] * [0, 1, 1, 0]], axis=-1)
    x = np.sort(np.hstack([walls[:, [k]] + _ACROSS_A_WALL / w[:, [k]] for k in (0, 1)]), axis=1)
    y = heights[:, None] * (step(w[:, :1] * (x - walls[:, :1])) - step(w[:, 1:] * (x - walls[:, 1:])))
    return np.stack([x, y], axis=-1)


def _silhouette(context: PlotContext, centres: Floats, peaks: Floats) -> list[Mark]:
    """The tallest tower above and below zero in each few pixels."""
    every = -(-len(peaks) * NARROWEST // (2 * context.size[0]))
    starts = np.arange(0, len(peaks), every)
    x = centres[np.minimum(starts + every // 2, len(peaks) - 1)]
    x = np.concatenate([centres[:1], x, centres[-1:]])
    marks: list[Mark] = []
    for colour, tallest in ((context.theme.positive, np.maximum), (context.theme.negative, np.minimum)):
        y = np.pad(tallest(tallest.reduceat(peaks, starts), 0), 1)
        marks.append(Polygons(np.stack([x, y], axis=-1)[None], colour + "4c"))
    return marks
