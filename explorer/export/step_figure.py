"""Draws a step's figure: its panels, placed as they are in a presentation."""

from collections.abc import Sequence

from msgspec.structs import replace

from explorer.document.document import Step
from explorer.engine.jobs import ErrorSearch
from explorer.export.page_layout import Page, PageLayer, compose, divide_page, figures
from explorer.export.request import PIXELS_PER_INCH, ExportOptions
from explorer.export.slides import panels_of, tiles
from explorer.figures.marks import Figure, Rect
from explorer.work import Work


def draw_step(step: Step, options: ExportOptions) -> Work[Page]:
    return compose_step((yield from step_figures(step, options)), step, options)


def step_figures(step: Step, options: ExportOptions, search: ErrorSearch | None = None) -> Work[list[Figure]]:
    """Computes the figure of each tile."""
    drawn, search = [], search or ErrorSearch(step.scene.plotted)
    for _, own in _tiles(step, options):
        drawn += yield from figures(step.scene, own, search)
    return drawn


def compose_step(drawn: Sequence[Figure], step: Step, options: ExportOptions) -> Page:
    layers = [PageLayer(divide_page(options, 1)[0])]
    for figure, (box, own) in zip(drawn, _tiles(step, options), strict=True):
        tile = compose([figure], own)
        layers += [layer.moved(box.left, box.top) for layer in tile.layers]
    return Page(options.page_size, tile.paper, tuple(layers))


def _tiles(step: Step, options: ExportOptions) -> list[tuple[Rect, ExportOptions]]:
    """Each panel's box, and the options that draw it alone. Panels in the options replace the step's."""
    room = Rect(0, divide_page(options, 1)[1].top, *options.page_size)
    boxes = tiles(options.panels or panels_of(step), step.scene, room)
    inches = {
        name: (box.width / PIXELS_PER_INCH, box.height / PIXELS_PER_INCH) for name, box in boxes.items()
    }
    return [
        (box, replace(options, panels=(name,), size=inches[name], title="")) for name, box in boxes.items()
    ]
