"""Draws a step's figure: its scenes and their panels, placed as they are in a presentation."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from explorer.document.document import Step
from explorer.engine.jobs import ErrorSearch
from explorer.errors import InputError
from explorer.export.headings import headings
from explorer.export.page_layout import Page, PageLayer, compose, divide_page, figures, theme_of
from explorer.export.request import PIXELS_PER_INCH, ExportOptions
from explorer.export.slides import SlideText, outline_width
from explorer.export.tiles import FigureLayout, Tile, lay_out, scenes_of, share_axes
from explorer.figures.marks import Drawing, Figure, Maths, Rect, Text
from explorer.figures.text.prose import block_marks, join_words
from explorer.work import Work


def draw_step(step: Step, options: ExportOptions) -> Work[Page]:
    """The page is blank for a title slide or a text slide."""
    return compose_step((yield from step_figures(step, options)), step, options)


def step_figures(step: Step, options: ExportOptions, search: ErrorSearch | None = None) -> Work[list[Figure]]:
    """Computes the figure of each tile, and last a drawing of the labels and formulas."""
    layout, scenes, drawn = _layout(step, options), scenes_of(step), []
    searches = [search or ErrorSearch(step.scene.plotted), *(ErrorSearch(s.plotted) for s in scenes[1:])]
    for tile in layout.tiles:
        drawn += yield from figures(scenes[tile.scene], _alone(tile, options), searches[tile.scene])
    ink, texts = theme_of(options).ink, (yield from headings(step, layout, outline_width))
    marks = tuple(mark for text in texts for mark in text_marks(text, ink, ink))
    return [*drawn, Drawing(marks, (0, options.page_size[0]), (0, options.page_size[1]))]


def compose_step(drawn: Sequence[Figure], step: Step, options: ExportOptions) -> Page:
    *panels, words = drawn
    assert isinstance(words, Drawing)
    tiles, theme = _layout(step, options).tiles, theme_of(options)
    layers = [PageLayer([*divide_page(options, 1)[0], *words.marks])]
    for tile, figure in share_axes(dict(zip(tiles, panels, strict=True)), scenes_of(step), theme).items():
        page = compose([figure], _alone(tile, options))
        layers += [layer.moved(tile.box.left, tile.box.top) for layer in page.layers]
    return Page(options.page_size, "" if options.transparent else theme.paper, tuple(layers))


def text_marks(words: SlideText, ink: str, bold_ink: str) -> Iterator[Text | Maths]:
    joined = words.block._replace(runs=tuple(join_words(words.block.runs, outline_width)))
    return block_marks(joined.moved(words.box.left, words.box.top), ink, bold_ink)


def _layout(step: Step, options: ExportOptions) -> FigureLayout:
    return lay_out(step, Rect(0, divide_page(options, 1)[1].top, *options.page_size), options.panels)


def _alone(tile: Tile, options: ExportOptions) -> ExportOptions:
    """The options that draw a tile's panel by itself."""
    inches = tile.box.width / PIXELS_PER_INCH, tile.box.height / PIXELS_PER_INCH
    if min(inches) < 1:
        raise InputError(
            "A panel would be less than an inch high or wide. Show fewer, or arrange them otherwise."
        )
    return replace(options, panels=(tile.view,), size=inches, title="")
