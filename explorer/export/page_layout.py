"""Lays a scene's panels out side by side, as they are on the screen, in layers of flat marks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from explorer.arrays import Floats
from explorer.document.scene import Scene
from explorer.engine.jobs import ErrorSearch
from explorer.export.request import PIXELS_PER_INCH, ExportOptions
from explorer.export.solids import Facets, flat_facets, flatten_marks
from explorer.figures.annotations import (
    DrawingPlacement,
    Placement,
    PlotPlacement,
    SpacePlacement,
    annotation_marks,
)
from explorer.figures.marks import (
    Axis,
    Curve,
    Drawing,
    Figure,
    Mark,
    Mosaic,
    Plot,
    Plots,
    Points,
    Polygons,
    Rect,
    Space,
    Spaces,
    Text,
)
from explorer.figures.plot2d.frames import frames
from explorer.figures.plot3d.axes3d import decorate_space
from explorer.figures.text.metrics import LINE, elide_text, width_of
from explorer.figures.themes import LIGHT, THEMES, Theme
from explorer.topics.registry import draw_view, main_view
from explorer.work import Work

USUAL_TEXT = 15
"""The text size in pixels that views assume when they choose what fits in a figure."""
MOST_SAMPLES = 4096
"""The most samples along a panel's side. A larger image enlarges its heat maps."""
WIDEST_SPACE, TALLEST_SPACE = 1.8, 1.15
"""A 3-D plot's most width for its height, and the reverse, which keep its title and colour bar near it."""
TRANSPARENT_THEME = replace(LIGHT, ink="#747c8d", muted="#747c8d")
"""For a transparent figure: this grey has a contrast of 4.2 with both white and the dark theme's paper."""


@dataclass(frozen=True, eq=False)
class PageLayer:
    """Marks whose positions `gain` and `offset` take to pixels, and whose sizes `zoom` scales."""

    marks: Sequence[Mark | Facets]
    window: Rect | None = None
    """The rectangle to which the marks are clipped."""
    gain: Floats = field(default_factory=lambda: np.ones(2))
    offset: Floats = field(default_factory=lambda: np.zeros(2))
    zoom: float = 1

    def moved(self, x: float, y: float) -> "PageLayer":
        window = self.window and Rect(*np.add(self.window, (x, y, x, y)).tolist())
        return replace(self, window=window, offset=np.add(self.offset, (x, y)))


@dataclass(frozen=True, eq=False)
class Page:
    size: tuple[float, float]
    """In pixels of 1/96 inch, which count right and down."""
    paper: str
    """The background colour, or "" if it is transparent."""
    layers: tuple[PageLayer, ...]


def draw_page(scene: Scene, options: ExportOptions) -> Work[Page]:
    return compose((yield from figures(scene, options)), options)


def figures(
    scene: Scene, options: ExportOptions, error_search: ErrorSearch | None = None
) -> Work[list[Figure]]:
    """Computes the figure of each panel."""
    options.check()
    names, error_search = options.panels or (main_view(scene),), error_search or ErrorSearch(scene.plotted)
    _, room, size = divide_page(options, len(names))
    zoom = size / USUAL_TEXT
    extent = round(room.width / zoom), round(room.height / zoom)
    ratio = zoom * min(options.dpi / PIXELS_PER_INCH, MOST_SAMPLES / max(room.width, room.height))
    result = []
    for name in names:
        result.append((yield from draw_view(name, scene, theme_of(options), extent, ratio, error_search)))
    return result


def compose(figures: Sequence[Figure], options: ExportOptions) -> Page:
    options.check()
    theme, (title, room, size) = theme_of(options), divide_page(options, len(figures))
    layers = [PageLayer(title)]
    for index, figure in enumerate(figures):
        panel = _panel_layers(_rename_axes(figure, *options.axis_names), theme, room.width, room.height, size)
        layers += [layer.moved(index * room.width, room.top) for layer in panel]
    if options.transparent:
        layers = [replace(layer, marks=list(_make_translucent(layer.marks, theme))) for layer in layers]
    return Page(options.page_size, "" if options.transparent else theme.paper, tuple(layers))


def theme_of(options: ExportOptions) -> Theme:
    return TRANSPARENT_THEME if options.transparent and options.theme == "light" else THEMES[options.theme]


def divide_page(options: ExportOptions, panels: int) -> tuple[list[Text], Rect, float]:
    """Gives the title, the first panel's box, and the text size, reduced if it would crowd the plots."""
    width, height = options.page_size
    across, wanted = width // panels, options.text_size * PIXELS_PER_INCH / 72
    title, top = [], 0
    if words := " ".join(options.title.split()):
        large, room = min(1.35 * wanted, height / 12), 0.94 * width
        large = float(np.clip(0.999 * room / width_of(words, 1, bold=True), 0.6 * large, large))
        top = round((LINE + 0.6) * large)
        at = (width / 2, top - LINE * large / 2)
        title = [Text(at, elide_text(words, large, room, bold=True), theme_of(options).ink, large, bold=True)]
    lines = 9 if across > 3.5 * height else 16  # A strip has few, or its text would be tiny.
    return title, Rect(0, top, across, height), min(wanted, across / 22, (height - top) / lines)


def _rename_axes(figure: Figure, x: str, y: str, z: str) -> Figure:
    def rename(axis: Axis, name: str) -> Axis:
        return replace(axis, label=" ".join(name.split()) or axis.label)

    if isinstance(figure, Space):
        return replace(figure, x=rename(figure.x, x), y=rename(figure.y, y), z=rename(figure.z, z))
    if isinstance(figure, Spaces):
        return Spaces(tuple(cast(Space, _rename_axes(space, x, y, z)) for space in figure.spaces))
    if isinstance(figure, Plots):
        # A plot of something else, such as the residual beneath a curve, keeps the name of its y axis.
        own = figure.plots[0].y.label
        plots = (
            replace(p, x=rename(p.x, x), y=rename(p.y, y if p.y.label == own else "")) for p in figure.plots
        )
        return replace(figure, plots=tuple(plots))
    return figure


def _panel_layers(
    figure: Figure, theme: Theme, width: float, height: float, size: float
) -> Iterator[PageLayer]:
    # Lines, dots and labels grow with the text, and are finer in a small panel.
    weight = min(1, (min(width / 1.3, height) / 480) ** 0.5) * max(size / USUAL_TEXT, 1)
    match figure:
        case Plots():
            rows = -(-len(figure.plots) // figure.columns)
            if figure.large_last:
                size = min(size, max(width, height) / 48, min(width, height) / 24)
            else:
                size = min(size, width / (4 + 11 * figure.columns), height / (4 + 6 * rows))
            bare = replace(figure, plots=tuple(replace(plot, handles=()) for plot in figure.plots))
            for frame in frames(bare, theme, width, height, size):
                yield PageLayer(frame.behind)
                marks = [flat_facets(mark) if isinstance(mark, Mosaic) else mark for mark in frame.plot.marks]
                yield PageLayer(marks, frame.window, frame.gain, frame.offset, weight)
                rings = [mark for mark in frame.around if isinstance(mark, Points) and mark.symbol == "ring"]
                yield PageLayer([mark for mark in frame.around if mark not in rings])
                yield PageLayer(rings, zoom=weight)
                yield from _annotated(frame.plot, PlotPlacement(frame.window, size, frame), theme)
        case Space() if width > WIDEST_SPACE * height or height > TALLEST_SPACE * width:
            across, down = min(width, int(WIDEST_SPACE * height)), min(height, int(TALLEST_SPACE * width))
            for layer in _panel_layers(figure, theme, across, down, size):
                yield layer.moved((width - across) // 2, (height - down) // 2)
        case Space():
            box = decorate_space(figure, figure.camera, theme, width, height, size)
            solids = flatten_marks(figure.marks, box.projection, box.window)
            yield PageLayer(box.behind, box.window)
            yield PageLayer([*solids, *box.before], box.window, zoom=weight)
            yield PageLayer(box.around)
            yield from _annotated(figure, SpacePlacement(box.window, size, figure, box.projection), theme)
        case Spaces(spaces):
            columns = figure.columns(width, height)
            across, down = width // columns, height // -(-len(spaces) // columns)
            for index, space in enumerate(spaces):
                row, column = divmod(index, columns)
                for layer in _panel_layers(space, theme, across, down, min(size, across / 20, down / 18)):
                    yield layer.moved(column * across, row * down)
        case Drawing():
            extent, room = np.array([figure.x, figure.y]), np.array([width, height])
            zoom = min(*((room - size) / np.ptp(extent, axis=1).clip(1)), 2 * size / USUAL_TEXT)
            origin = room / 2 - zoom * extent.mean(1)
            yield PageLayer(figure.marks, None, np.full(2, zoom), origin, zoom)
            yield from _annotated(
                figure, DrawingPlacement(Rect(0, 0, width, height), size, figure, zoom, origin), theme
            )


def _annotated(figure: Plot | Space | Drawing, placement: Placement, theme: Theme) -> Iterator[PageLayer]:
    if figure.annotations:
        yield PageLayer(list(annotation_marks(figure.annotations, placement, theme)))


def _make_translucent(marks: Iterable[Mark | Facets], theme: Theme) -> Iterator[Mark | Facets]:
    """Turns panes and grids into tints of whatever lies behind the figure."""
    tints = {theme.panel: "#8890a018", theme.rule: "#8890a058", theme.rule + "90": "#8890a038"}
    for mark in marks:
        if isinstance(mark, Curve | Polygons) and mark.colour in tints:
            yield replace(mark, colour=tints[mark.colour])
        else:
            yield mark
