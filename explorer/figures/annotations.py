"""Turns annotations into flat marks in pixels, for the screen and for files alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from explorer.arrays import Floats
from explorer.document.annotations import Annotation, AnnotationColour
from explorer.figures.diagram.layout import HALF, anchored_at
from explorer.figures.marks import SQUARE, Curve, Drawing, Mark, Point, Polygons, Rect, Space
from explorer.figures.plot2d.frames import PlotFrame
from explorer.figures.plot3d.picking import pick_surface
from explorer.figures.plot3d.projection import Projection
from explorer.figures.text.metrics import width_of
from explorer.figures.text.prose import MATH_SCALE, TextBlock, Word, block_marks, join_words, words, wrap_text
from explorer.figures.themes import Theme

TEXT_SCALE = 1.2
"""A label's size, relative to the figure's other text."""
WIDEST = 16
"""A label wraps at this width, in sizes of its type."""
FAR = 1e5
_TURN = np.linspace(0, 2 * np.pi, 65)
_CIRCLE = np.column_stack([np.cos(_TURN), np.sin(_TURN)])


class Anchor(NamedTuple):
    point: Point
    neuron: int | None = None


@dataclass(frozen=True, eq=False)
class Placement(ABC):
    """How the points of one plot land in a picture, and back."""

    window: Rect
    size: float
    """Of the figure's text."""

    @property
    def unit(self) -> Floats:
        """The pixels across and down in which an annotation's offset is counted."""
        return np.array([self.window.width, self.window.height])

    @abstractmethod
    def to_pixels(self, anchor: Anchor) -> Floats | None:
        """Right and down, and in 3-D depth. None if the plot has no such place."""

    @abstractmethod
    def anchor_at(self, pixel: Floats, beside: Anchor | None = None) -> Anchor:
        """What lies under a pixel. With `beside`, a point at the same depth, or from the same neuron."""

    def span(self, first: Floats, second: Floats) -> tuple[Anchor, Anchor]:
        """The corners of a flat highlight, from their pixels."""
        return self.anchor_at(first), self.anchor_at(second)

    def shift_into_sight(self, anchor: Anchor) -> Floats | None:
        """How far from its own place the plot draws a point, or None if it leaves the point out."""
        return np.zeros(len(anchor.point))

    def clearance(self, anchor: Anchor) -> float:
        """Half the side of the square around an anchor at which an arrow stops."""
        return 0


@dataclass(frozen=True, eq=False)
class PlotPlacement(Placement):
    frame: PlotFrame

    def to_pixels(self, anchor: Anchor) -> Floats | None:
        return self.frame.to_pixels(np.array(anchor.point)) if len(anchor.point) == 2 else None

    def anchor_at(self, pixel: Floats, beside: Anchor | None = None) -> Anchor:
        return Anchor(tuple(self.frame.from_pixels(pixel).tolist()))


@dataclass(frozen=True, eq=False)
class SpacePlacement(Placement):
    space: Space
    projection: Projection

    @property
    def unit(self) -> Floats:
        return np.full(2, min(self.window.width, self.window.height))

    def to_pixels(self, anchor: Anchor) -> Floats | None:
        return self.projection(np.array(anchor.point)) if len(anchor.point) == 3 else None

    def shift_into_sight(self, anchor: Anchor) -> Floats | None:
        if len(anchor.point) != 3:
            return None
        ranges = self.projection.ranges
        shift = np.clip(anchor.point, *ranges.T) - anchor.point
        return None if (abs(shift) > 0.01 * np.ptp(ranges, axis=1))[:2].any() else shift

    def anchor_at(self, pixel: Floats, beside: Anchor | None = None) -> Anchor:
        projection = self.projection
        point = None if beside else pick_surface(self.space, projection, *pixel)
        if point is None:
            depth = projection(np.array(beside.point))[2] if beside else 0
            point = projection.from_box(projection.from_pixels(np.append(pixel, depth)))
        # A surface that leaves the box is drawn on its lid.
        return Anchor(tuple((point if beside else point.clip(*projection.ranges.T)).tolist()))


@dataclass(frozen=True, eq=False)
class DrawingPlacement(Placement):
    drawing: Drawing
    zoom: float
    origin: Floats

    @property
    def unit(self) -> Floats:
        return np.full(2, 500 * self.zoom)

    def to_pixels(self, anchor: Anchor) -> Floats | None:
        if (centre := self._centre(anchor.neuron)) is None or len(anchor.point) != 2:
            return None
        return anchored_at(centre, anchor.point, self.drawing.rise) * self.zoom + self.origin

    def anchor_at(self, pixel: Floats, beside: Anchor | None = None) -> Anchor:
        point, nodes = (pixel - self.origin) / self.zoom, self.drawing.nodes
        if beside or not nodes:
            neuron = beside.neuron if beside else None
            return Anchor(tuple((point - (self._centre(neuron) or (0, 0))).tolist()), neuron)
        ids, centre = min(nodes, key=lambda node: float(np.hypot(*point - node[1])))
        inside = abs(point - centre).max() <= HALF
        return Anchor((0.0, 0.0) if inside else tuple((point - centre).tolist()), int(ids[0]))

    def span(self, first: Floats, second: Floats) -> tuple[Anchor, Anchor]:
        """Each corner counts from the nearest of the neurons within, if there are any."""
        low, high = np.sort((np.array([first, second]) - self.origin) / self.zoom, axis=0)
        within = tuple(node for node in self.drawing.nodes if (np.clip(node[1], low, high) == node[1]).all())
        near = replace(self, drawing=replace(self.drawing, nodes=within)) if within else self
        own = near.anchor_at(first)
        return self.anchor_at(first, own), self.anchor_at(second, near.anchor_at(second) if within else own)

    def clearance(self, anchor: Anchor) -> float:
        return (HALF + 2) * self.zoom if anchor.neuron is not None and not any(anchor.point) else 0

    def _centre(self, neuron: int | None) -> Point | None:
        return (
            (0, 0) if neuron is None else next((at for ids, at in self.drawing.nodes if neuron in ids), None)
        )


class DrawnAnnotation(NamedTuple):
    marks: list[Mark]
    label: TextBlock | None
    """Its words, in their place. They lie over the marks."""
    at: Floats
    end: Floats
    """An arrow's tail, a label's middle, or a highlight's other point."""
    outline: Floats
    """The arrow's line or the highlight's rim, of shape (n, 2)."""
    box: Rect
    """Around its label. Without words, it is where they would go."""


def ink_of(colour: AnnotationColour, theme: Theme) -> str:
    blue, green, _, yellow = theme.series
    return {"plain": theme.ink, "red": theme.alert, "blue": blue, "green": green, "yellow": yellow}[colour]


@lru_cache(maxsize=256)
def label_words(text: str) -> tuple[Word, ...]:
    return words(text)


def annotation_marks(annotations: Sequence[Annotation], placement: Placement, theme: Theme) -> Iterator[Mark]:
    for each in sorted(annotations, key=lambda each: each.is_in_front):
        if drawn := draw_annotation(each, label_words(each.text), placement, theme):
            yield from drawn.marks
            if label := drawn.label:  # In whole phrases, so that a search of the file finds them.
                joined = label._replace(runs=tuple(join_words(label.runs, _measure)))
                yield from block_marks(joined, *[ink_of(each.colour, theme)] * 2)


def draw_annotation(
    annotation: Annotation, label: Sequence[Word], placement: Placement, theme: Theme
) -> DrawnAnnotation | None:
    """Lays an annotation out within its plot. It is None while what it points at is out of sight."""
    anchor, window = Anchor(annotation.at, annotation.neuron), placement.window
    if (shift := placement.shift_into_sight(anchor)) is None:
        return None
    anchor = anchor._replace(point=tuple(anchor.point + shift))
    if (place := placement.to_pixels(anchor)) is None or not np.isfinite(place).all():
        return None
    low, high = np.reshape(window, (2, 2))
    at, ink, size = place[:2], ink_of(annotation.colour, theme), round(TEXT_SCALE * placement.size)
    way = annotation.offset * placement.unit
    # The words of a level arrow wrap in the room behind its tail, rather than shorten it.
    behind = (high - at - way if way[0] > 0 else at + way - low)[0]
    level = annotation.kind == "arrow" and abs(way[0]) > 2 * abs(way[1]) and behind > WIDEST * size / 2
    block, half = _wrap(label, size, min(WIDEST * size, (behind if level else window.width) - size))
    marks: list[Mark] = []
    if annotation.kind == "highlight":
        neuron = annotation.neuron if annotation.to_neuron is None else annotation.to_neuron
        other = placement.to_pixels(Anchor(tuple(annotation.to + shift), neuron))
        if other is None or not np.isfinite(other).all():
            return None
        end, reach = other[:2], (other - place).clip(-FAR, FAR)
        rim = at + np.linalg.norm(reach) * _CIRCLE if len(place) == 3 else at + (end - at) * (SQUARE + 1) / 2
        outline = rim.clip(low, high)
        if not np.ptp(outline, axis=0).all():
            return None
        marks += [Polygons(outline[None], ink + "30"), *_cased_line(outline, ink, size / 9, theme)]
        (left, top), (right, _) = outline.min(axis=0), outline.max(axis=0)
        middle = np.array([(left + right) / 2, top - half[1] - size / 5]).clip(low + half, high - half)
    elif ((at < low - 1) | (at > high + 1)).any():
        return None
    else:
        end = (at + way).clip(low, high)
        outline, middle = np.empty((0, 2)), end
        if annotation.kind == "label":
            end = middle = end.clip(low + half, high - half)
        else:
            middle = (end + _to_edge(end - at, half)).clip(low + half, high - half)
            if label and (abs(middle - at) < half + size).all() and (abs(end - at) > size).any():
                # The plot's edge has pushed the words onto what the arrow points at.
                rise = half[1] + 2 * size
                middle[1] = at[1] + (-rise if at[1] - rise - half[1] > low[1] else rise)
                middle = middle.clip(low + half, high - half)
            end = middle + _to_edge(at - middle, half) if label else end
            outline = np.array([end, at + _to_edge(end - at, np.full(2, placement.clearance(anchor)))])
            marks += _arrow(outline, ink, size, theme)
    box = Rect(*(middle - half).tolist(), *(middle + half).tolist())
    if label:
        marks.append(Polygons(_rounded(middle, half, size / 4)[None], theme.paper + "e0"))
    placed = block.moved(box.left + 0.3 * size, box.top + 0.1 * size)
    return DrawnAnnotation(marks, placed if label else None, at, end, outline, box)


def _measure(text: str, bold: bool) -> float:
    return width_of(text, 1, bold)


def _wrap(label: Sequence[Word], size: float, width: float) -> tuple[TextBlock, Floats]:
    """The label's lines, and half the width and height of the box around them."""
    block = wrap_text(label, size, width, _measure)
    ends = (
        run.x + width_of(run.part, run.size, run.bold)
        if isinstance(run.part, str)
        else run.x + run.part.right * run.size / MATH_SCALE
        for run in block.runs
    )
    return block, np.array([max(ends, default=0) + 0.6 * size, block.height + 0.2 * size]) / 2


def _to_edge(way: Floats, half: Floats) -> Floats:
    """From the middle of a box to its edge, in a direction."""
    return way * (half / np.maximum(abs(way), 1e-9)).min() if way.any() else way


def _cased_line(line: Floats, ink: str, width: float, theme: Theme) -> list[Mark]:
    """A line with a rim of paper, which keeps it apart from any colour beneath it."""
    return [Curve(line, theme.fade(ink, 0), 2 * width), Curve(line, ink, width)]


def _arrow(ends: Floats, ink: str, size: float, theme: Theme) -> list[Mark]:
    tail, tip = ends
    if (length := np.hypot(*tail - tip)) < 1:
        return []
    back = (tail - tip) * min(0.85 * size / length, 1)
    side = 0.38 * np.array([-back[1], back[0]])
    head = np.array([tip, tip + back + side, tip + 0.8 * back, tip + back - side, tip])
    casing, line = _cased_line(np.array([tail, tip + 0.7 * back]), ink, size / 8, theme)
    return [casing, Curve(head, theme.paper, size / 8), line, Polygons(head[None], ink)]


def _rounded(middle: Floats, half: Floats, radius: float) -> Floats:
    arc = _CIRCLE[2::4]
    return middle + np.sign(arc) * (half - radius) + radius * arc
