"""The marks that figures are made of.

Positions are in the plot's own coordinates. Widths and sizes are in screen pixels, except in a `Drawing`,
where they are in its coordinates too and so grow as it is zoomed. Colours are "#rrggbb" or "#rrggbbaa".
Text is always plain text.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from explorer.arrays import Floats, Interval, Ints
from explorer.document.annotations import Annotation
from explorer.document.scene import Scene
from explorer.document.view import Camera
from explorer.targets.notation import PLAIN, Notation

Pixels: TypeAlias = NDArray[np.uint8]
Point: TypeAlias = tuple[float, ...]
DragAxes: TypeAlias = Literal["x", "y", "both"]
CROWD = 200
"""More points than this are drawn as copies of one marker."""
SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
"""A closed outline around the origin."""


def rgba(colour: str) -> Pixels:
    """The red, green, blue and alpha of "#rrggbb" or "#rrggbbaa"."""
    return np.frombuffer(bytes.fromhex(colour[1:] + "ff")[:4], np.uint8)


@dataclass(frozen=True, eq=False)
class ColourScale:
    """Values from low to high, spread evenly over a table of RGBA colours."""

    low: float
    high: float
    table: Pixels
    strength: float = 1
    """The colours' intensity, from 0 for the paper's colour to 1 for their own."""

    def __call__(self, values: Floats) -> Pixels:
        """Shape (…) → (…, 4)."""
        steps = len(self.table)
        index = np.nan_to_num((values - self.low) * (steps / (self.high - self.low)), copy=False)
        rows = index.clip(0, steps - 1).astype(np.intp, order="C")
        return self.table.view(np.uint32)[rows, 0][..., None].view(np.uint8)


@dataclass(frozen=True, eq=False)
class Curve:
    """A line through points of shape (n, 2), or (n, 3) in a `Space`. A row of NaN lifts the pen."""

    points: Floats
    colour: str
    width: float = 2
    dashed: bool = False
    label: str = ""
    creases: bool = False
    """Whether it is single segments that lie on a surface, and so should not show through it."""


def strokes(lines: Floats) -> Floats:
    """Shape (lines, points, 2 or 3) → the points of one Curve, which lifts the pen between the lines."""
    count, _, axes = lines.shape
    return np.concatenate([lines, np.full((count, 1, axes), np.nan)], axis=1).reshape(-1, axes)


@dataclass(frozen=True, eq=False)
class Polygons:
    """Filled shapes: corners of shape (shapes, corners, 2), or (shapes, corners, 3) in a `Space`."""

    corners: Floats
    colour: str
    label: str = ""


@dataclass(frozen=True, eq=False)
class Points:
    points: Floats
    colour: str
    size: float = 8
    """The diameter."""
    symbol: Literal["disc", "ring"] = "disc"
    label: str = ""
    inputs: Floats | None = None
    """The row of inputs that each point stands for, if a click can choose it."""

    @property
    def relief(self) -> float:
        """How many pixels behind a surface a disc still shows. A small disc and its rim get the same."""
        return max(self.size / 2, 8)


@dataclass(frozen=True, eq=False)
class Image:
    """RGBA pixels of shape (rows, columns, 4). Row 0 lies at y[0] and column 0 at x[0]."""

    pixels: Pixels
    x: Interval
    y: Interval
    source: tuple[Floats, ColourScale] | None = None
    """The values that the pixels stand for, and how they were coloured."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Maths(Image):
    """An image of LaTeX, which a file can set again as outlines."""

    latex: str
    colour: str
    size: float
    baseline: float
    """How far down the image it lies, from 0 to 1."""


@dataclass(frozen=True, eq=False)
class Tiles:
    """Convex polygons that tile a plot's inputs. Polygon k has `corners[starts[k]:starts[k + 1]]`."""

    corners: Floats
    """Anticlockwise: shape (n, 2), or (n, 3) in a `Space`."""
    starts: Ints
    values: Floats
    """The value by which each polygon is coloured."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Mosaic(Image):
    """An image of tiles, which a file draws as polygons, in the colours of its `source`."""

    tiles: Tiles


@dataclass(frozen=True, eq=False)
class Surface:
    """Heights z[i, j] over ascending, perhaps uneven xs[i] and ys[j]: lit, and coloured by height."""

    xs: Floats
    ys: Floats
    z: Floats
    scale: ColourScale
    label: str = ""
    tiles: Tiles | None = None
    """Its true facets, which are drawn in place of the grid."""


@dataclass(frozen=True, eq=False)
class Text:
    at: tuple[float, ...]
    text: str
    colour: str
    size: float = 13
    anchor: tuple[float, float] = (0.5, 0.5)
    """The point of the text's box that lies on `at`: (0, 0) is its top left, (1, 1) its bottom right."""
    bold: bool = False
    backing: str = ""
    """A colour to put behind it."""
    angle: float = 0
    """Degrees, anticlockwise."""
    italic: bool = False
    """Only files draw it, for the words of slides."""


Mark: TypeAlias = Curve | Polygons | Points | Image | Surface | Text


@dataclass(frozen=True, eq=False)
class Handle:
    """Something to drag in a plot."""

    at: Point
    way: DragAxes
    """Along which axes it moves."""
    name: str
    """What it changes."""
    dragged: Callable[[Scene, Point], Scene]
    """Pure: from the scene as the drag began, and the point that the handle is taken to, the new scene."""
    along: Floats | None = None
    """A line, of shape (n, 2), by any point of which it can be taken too."""
    adds: bool = False
    """Whether a drag adds a new one of what it names."""
    removed: Callable[[Scene], Scene] | None = None
    """Pure: the scene without what it stands for, if that can be removed."""

    @property
    def hint(self) -> str:
        if self.adds:
            return f"Drag to add a {self.name}"
        return f"Drag to change the {self.name}" + (", or right-click to remove it" if self.removed else "")


@dataclass(frozen=True)
class Axis:
    label: str
    range: Interval
    log: bool = False
    """Whether its coordinates are powers of ten."""
    notation: Notation = PLAIN


@dataclass(frozen=True, eq=False)
class Plot:
    """Marks between two axes, first at the back. Those with a label are in the legend."""

    marks: tuple[Mark, ...]
    x: Axis
    y: Axis
    title: str = ""
    scale: ColourScale | None = None
    """Shown as a colour bar."""
    share: float = 1
    """Of the figure's height, relative to the plots above and below it."""
    square: bool = False
    handles: tuple[Handle, ...] = ()
    show_legend: bool = True
    show_bar: bool = True
    """A hidden legend or colour bar keeps its room, so that the plot is as large as its neighbour."""
    name: str = ""
    """What annotations and ranges know it by, if it comes and goes beside other plots."""
    cut: bool = False
    """Whether its range may leave values out. They are then found, as `extremes` or `peaks`."""
    extremes: Interval | None = None
    """The least and the greatest of the values that its colours stand for."""
    peaks: Floats | None = None
    """The furthest points above and below its y axis, of shape (n, 2)."""
    annotations: tuple[Annotation, ...] = ()


@dataclass(frozen=True, eq=False)
class Space:
    """Marks between three axes, seen through a camera."""

    marks: tuple[Mark, ...]
    x: Axis
    y: Axis
    z: Axis
    camera: Camera
    title: str = ""
    scale: ColourScale | None = None
    even: bool = False
    """Whether the box is a cube, rather than as tall as its room allows."""
    show_legend: bool = True
    show_bar: bool = True
    cut: bool = False
    extremes: Interval | None = None
    """As for a `Plot`, of its heights."""
    annotations: tuple[Annotation, ...] = ()


@dataclass(frozen=True, eq=False)
class Drawing:
    """Marks with no axes, such as a diagram. Units are equal both ways, and y grows downward."""

    marks: tuple[Mark, ...]
    x: Interval
    y: Interval
    nodes: tuple[tuple[Ints, Point], ...] = ()
    """In a network's diagram, the neurons of each node and its centre."""
    annotations: tuple[Annotation, ...] = ()
    rise: float = 0
    """How far annotations over a diagram's headings move up, since the headings have been enlarged."""


@dataclass(frozen=True, eq=False)
class Plots:
    """Plots over the same inputs, filled row by row."""

    plots: tuple[Plot, ...]
    columns: int = 1
    large_last: bool = False
    """Whether the last plot, which sums up the others, stands apart from their grid and is as large as it."""


@dataclass(frozen=True, eq=False)
class Spaces:
    """3-D plots that are seen through one camera, filled row by row."""

    spaces: tuple[Space, ...]

    def columns(self, width: float, height: float) -> int:
        """As many as make each plot largest."""
        count = len(self.spaces)
        return max(range(1, count + 1), key=lambda n: min(width / n, height / -(-count // n)), default=1)


Figure: TypeAlias = Plots | Space | Spaces | Drawing


class Rect(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def meets(self, other: "Rect") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom

    def holds(self, other: "Rect") -> bool:
        across = self.left <= other.left and other.right <= self.right
        return across and self.top <= other.top and other.bottom <= self.bottom
