"""Lays out a 3-D plot's box, grid, axes, legend and colour bar, as flat marks in pixels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import chain, combinations, product

import numpy as np

from explorer.arrays import Floats
from explorer.document.view import Camera
from explorer.figures.marks import SQUARE, Axis, Curve, Mark, Points, Polygons, Rect, Space, Text, strokes
from explorer.figures.plot2d.legends import beyond_note, colour_bar, header
from explorer.figures.plot3d.picking import pick_surface
from explorer.figures.plot3d.projection import Projection
from explorer.figures.text.metrics import LINE, bounds, elide_text, width_of
from explorer.figures.themes import Theme
from explorer.figures.ticks import ticks, written_ticks

SUNKEN = (0.12, 0.3)
"""A curve up to this far behind a surface, in units of the box, shows through at this strength."""
BURIED = 0.06
"""A ring more than this far behind a surface, in units of the box, is drawn faint."""
FEW_RINGS = 8
"""With more rings than this, none is tested for being buried."""
UNIT = np.eye(3)


@dataclass(frozen=True, eq=False)
class Decorations:
    """A 3-D plot's flat marks. Draw `behind`, the solids and `before` within `window`; then `around`."""

    projection: Projection
    window: Rect
    behind: tuple[Mark, ...]
    before: tuple[Mark, ...]
    around: tuple[Mark, ...]


def decorate_space(
    space: Space, camera: Camera, theme: Theme, width: float, height: float, size: float = 0
) -> Decorations:
    size = size or round(float(np.clip(9 + min(width / 1.3, height) / 120, 11, 18)))
    pad = round(0.7 * size)
    above, top = header(
        space.title, space.marks, theme, size, Rect(pad, pad, width - pad, height), space.show_legend
    )
    bar, right = colour_bar(space.scale, theme, size, Rect(0, top, width - pad, height))
    window = Rect(0, top, right, height)
    projection, behind = _fit_box((space.x, space.y, space.z), camera, theme, size, window, space.even)
    before = tuple(_rings_and_text(space, projection, theme))
    colours = (space.scale.low, space.scale.high) if space.scale else space.z.range
    if note := beyond_note(space.extremes, space.z.range) or beyond_note(space.extremes, colours):
        before += (Text((pad, top + pad / 2), note, theme.alert, size, (0, 0), backing=theme.paper + "d8"),)
    return Decorations(projection, window, behind, before, (*above, *(bar if space.show_bar else ())))


@lru_cache(maxsize=2)
def _fit_box(
    axes: tuple[Axis, ...], camera: Camera, theme: Theme, size: float, window: Rect, even: bool
) -> tuple[Projection, tuple[Mark, ...]]:
    """Fits the box and its axes into the window. It is cached, since a slider's move does not change it."""
    z_ticks = max((width_of(label, size) for _, label in ticks(*axes[2].range, 8)), default=0)
    left = max(z_ticks, 1.5 * size) + 2.6 * size
    # Seen from the side the box's lower edge is level, and so an axis's name lies below all of it.
    below = float(np.interp(abs(camera.elevation), [0, 25], [3.2, 1.7])) * size
    room = Rect(left, window.top + 0.5 * size, window.right - 1.8 * size, window.bottom - below)
    projection = Projection.fit(axes, camera, room, even)
    return projection, tuple(axes_marks(axes, projection, theme, size, window))


def _rings_and_text(space: Space, projection: Projection, theme: Theme) -> Iterator[Mark]:
    """Projects rings and text, which nothing hides. One above or below the box stays on its lid or floor."""

    def place(points: Floats) -> Floats:
        inside = projection.to_box(points)
        inside[..., 2] = inside[..., 2].clip(-projection.reach[2], projection.reach[2])
        return projection.to_pixels(inside)

    for mark in space.marks:
        if isinstance(mark, Points) and mark.symbol == "ring" and len(mark.points) > FEW_RINGS:
            inside = (abs(projection.to_box(mark.points)) <= projection.reach).all(axis=1)
            yield replace(mark, points=place(mark.points[inside])[:, :2])
        elif isinstance(mark, Points) and mark.symbol == "ring":
            for x, y, depth in place(mark.points[np.isfinite(mark.points).all(axis=1)]):
                at, seen = np.array([[x, y]]), pick_surface(space, projection, x, y)
                buried = seen is not None and place(seen)[2] > depth + BURIED * projection.scale
                # A rim of paper on both sides keeps the ring apart from any colour beneath it.
                paper = theme.paper + ("70" if buried else "d0")
                yield from (Points(at, paper, mark.size + rim, "ring") for rim in (-2.5, 2.5))
                yield replace(mark, points=at, colour=mark.colour[:7] + "b0" if buried else mark.colour)
        elif isinstance(mark, Text) and np.isfinite(mark.at).all():
            yield replace(mark, at=tuple(place(np.array(mark.at, dtype=float))[:2]))


@dataclass(frozen=True, eq=False)
class Ruler:
    """An axis along an edge of the box, in pixels."""

    name: str
    ends: Floats
    outward: Floats
    """The unit vector across it that points away from the box."""
    shares: Floats
    """Where its ticks are: 0 at the low end, 1 at the high."""
    labels: list[str]

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.ends[1] - self.ends[0]))

    @property
    def places(self) -> Floats:
        return self.ends[0] + self.shares[:, None] * (self.ends[1] - self.ends[0])

    def inward(self, end: int) -> Floats:
        """The unit vector along it from its low end (0) or its high end (−1)."""
        return (self.ends[~end] - self.ends[end]) / self.length


def axes_marks(
    axes: Sequence[Axis], projection: Projection, theme: Theme, size: float, window: Rect
) -> list[Mark]:
    """Draws the box's far sides, their grid and the three axes, with labels that stay within the window."""
    rulers = [_ruler(axis, k, projection, size) for k, axis in enumerate(axes)]
    faces, grid = [], []
    for k in range(3):
        far = UNIT[k] * (-0.5 if projection.turn[2, k] >= 0 else 0.5)
        i, j = (k + 1) % 3, (k + 2) % 3
        faces.append(far + SQUARE[:4] @ UNIT[[i, j]] / 2)
        for marked, other in ((i, j), (j, i)):
            shares = np.union1d(rulers[marked].shares.round(6), [0, 1])
            middles = far + (shares[:, None] - 0.5) * UNIT[marked]
            grid.append(np.stack([middles - UNIT[other] / 2, middles + UNIT[other] / 2], axis=1))
    corners = projection.to_pixels(np.array(faces) * projection.sides)[..., :2]
    lines = projection.to_pixels(np.concatenate(grid) * projection.sides)[..., :2]
    # An axis seen end on has no room for anything.
    seen = [ruler for ruler in rulers if ruler.length > 2 * size]
    edges = [ruler.ends[None] for ruler in rulers]
    edges += [np.stack([r.places, r.places + 0.3 * size * r.outward], axis=1) for r in seen]
    return [
        Polygons(corners, theme.panel),
        Curve(strokes(lines), theme.rule, 1),
        Curve(strokes(np.concatenate(edges)), theme.muted + "b0", 1),
        *_axis_labels(seen, theme, size, window),
    ]


def _ruler(axis: Axis, k: int, projection: Projection, size: float) -> Ruler:
    """Places an axis and its ticks: x and y along the box's lower outline, and z up its left side."""
    right, down, front = projection.turn
    if k == 2:
        edge = np.append(np.where(right[:2] + 1e-6 * front[:2] > 0, -0.5, 0.5), 0)
    else:
        other = 1 - k
        lower = down[other] + 1e-6 * front[other] + 1e-9 * right[other]
        edge = UNIT[other] * (0.5 if lower > 0 else -0.5) - UNIT[2] / 2
    ends = projection.to_pixels((edge + np.outer([-0.5, 0.5], UNIT[k])) * projection.sides)[:, :2]
    run = ends[1] - ends[0]
    length = max(float(np.linalg.norm(run)), 1e-9)
    outward = np.array([-run[1], run[0]]) / length
    if outward @ (ends.mean(axis=0) - projection.middle[:2]) < 0:
        outward = -outward
    low, high = axis.range
    for most in range(int(np.clip(length / (1.9 * size), 3, 8)), 0, -1):
        marked = written_ticks(low, high, most, axis.notation)
        shares = np.array([(value - low) / (high - low) if high > low else 0.5 for value, _ in marked])
        if len(marked) < 2:
            break
        across, down_by = np.abs(run) * (shares[1] - shares[0])
        if across > max(width_of(label, size) for _, label in marked) + size / 2 or down_by > 1.5 * size:
            break
    return Ruler(axis.label, ends, outward, shares, [label for _, label in marked])


def _axis_labels(rulers: list[Ruler], theme: Theme, size: float, window: Rect) -> list[Text]:
    """The axes' names and tick labels, without any that would meet an earlier one or leave the window."""
    numbers = [
        [
            _move_aside(Text(tuple(at), label, theme.muted, size), ruler.outward, 0.45 * size)
            for at, label in zip(ruler.places, ruler.labels, strict=True)
        ]
        for ruler in rulers
    ]
    sides = list(zip(rulers, numbers, strict=True))
    names = [_axis_name(ruler, labels, theme, size, window) for ruler, labels in sides if ruler.name]
    for one, other in combinations(sides, 2):
        _separate_labels(*one, *other)
    kept: dict[Text, Rect] = {}
    for text in chain(names, *numbers):
        box = bounds(text)
        if window.holds(box) and not any(box.meets(other) for other in kept.values()):
            kept[text] = box
    return list(kept)


def _separate_labels(one: Ruler, its: list[Text], other: Ruler, others: list[Text]) -> None:
    """Moves the last labels of two axes a little away from their shared corner, if that makes both fit."""
    for i, j in product((0, -1), repeat=2) if its and others else ():
        for way in np.arange(5) * 0.2 * its[i].size:
            a, b = _shift_text(its[i], one.inward(i) * way), _shift_text(others[j], other.inward(j) * way)
            # Side by side they need a clear space, or 3 and −3 read as a difference.
            if not bounds(replace(a, text=f"  {a.text}  ")).meets(bounds(b)):
                its[i], others[j] = a, b
                break


def _axis_name(ruler: Ruler, labels: list[Text], theme: Theme, size: float, window: Rect) -> Text:
    upright = abs(ruler.outward[0]) > 0.97 and len(ruler.name) > 2
    name = elide_text(ruler.name, size + 1, 0.9 * window.height if upright else 0.4 * window.width)
    text = Text(tuple(ruler.ends.mean(axis=0)), name, theme.ink, size + 1, angle=90 if upright else 0)
    depth = max((2 * _half_depth(label, ruler.outward) for label in labels), default=0)
    text = _move_aside(text, ruler.outward, depth + (0.9 if abs(ruler.outward[0]) > 0.97 else 0.6) * size)
    # A name that overhangs the window slides back in, unless zooming has carried it far out.
    box = bounds(text)
    dx = max(window.left + 1 - box.left, 0) + min(window.right - 1 - box.right, 0)
    dy = max(window.top + 1 - box.top, 0) + min(window.bottom - 1 - box.bottom, 0)
    near = abs(dx) < box.width + 2 * size and abs(dy) < box.height + LINE * size
    return _shift_text(text, np.array([dx, dy])) if near else text


def _move_aside(text: Text, outward: Floats, gap: float) -> Text:
    """The text, moved so that it keeps a gap from the line through its place."""
    return _shift_text(text, outward * (gap + _half_depth(text, outward)))


def _shift_text(text: Text, by: Floats) -> Text:
    return replace(text, at=tuple((text.at + by).tolist()))


def _half_depth(text: Text, direction: Floats) -> float:
    box = bounds(text)
    return float(np.hypot(box.width * direction[0], box.height * direction[1])) / 2
