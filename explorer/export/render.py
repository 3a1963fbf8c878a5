"""Renders a page as pixels, or writes it as a PNG, SVG or PDF file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import StringIO
from typing import IO, Any, cast

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.backends.backend_svg import RendererSVG
from PIL import Image

from explorer.errors import InputError
from explorer.export.fonts import PdfFonts, SvgFonts
from explorer.export.mpl_renderer import PdfRenderer, PixelRenderer, SvgRenderer, SvgTextRenderer
from explorer.export.page_layout import Page
from explorer.export.request import PIXELS_PER_INCH, ExportOptions
from explorer.figures.marks import Pixels
from explorer.work import Work, finish

POINTS_PER_PIXEL = 72 / PIXELS_PER_INCH


def pixels(page: Page, options: ExportOptions) -> Pixels:
    """The page as RGBA rows from top to bottom, with straight alpha."""
    return rasterise_page(page, options.resolution, options.dpi / PIXELS_PER_INCH)


def rasterise_page(page: Page, resolution: tuple[int, int], ratio: float) -> Pixels:
    """Like `pixels`, with `ratio` pixels of the image to one of the page."""
    return finish(_rasterise(page, resolution, ratio))


def write(page: Page, options: ExportOptions, file: IO[bytes], suffix: str) -> Work[None]:
    match suffix.lower().lstrip("."):
        case "png":
            image = yield from _rasterise(page, options.resolution, options.dpi / PIXELS_PER_INCH)
            picture = Image.fromarray(image).convert("RGB" if page.paper else "RGBA")
            picture.save(file, "png", dpi=(options.dpi, options.dpi), compress_level=2)
        case "svg":
            yield from write_svg(page, file)
        case "pdf":
            with pdf_pages(file, options) as add_page:
                yield from add_page(page)
        case _:
            raise InputError(f"A figure cannot be written as {suffix!r}. Choose png, svg or pdf.")


@contextmanager
def pdf_pages(file: IO[bytes], options: ExportOptions) -> Iterator[Callable[[Page], Work[None]]]:
    """Opens a PDF, and gives a function whose work adds a page to it."""
    from matplotlib.backends import backend_pdf  # Slow to import, so PNG and SVG do without it.

    backend: Any = backend_pdf
    about = {"Creator": "nn-explorer", "CreationDate": None, "Title": options.title or None}
    document = backend.PdfFile(file, metadata=about)
    fonts = PdfFonts()
    document.writeFonts = lambda: fonts.embed(document)

    def add_page(page: Page) -> Work[None]:
        width, height = (side / PIXELS_PER_INCH for side in page.size)
        document.newPage(width, height)
        renderer = backend.RendererPdf(document, 72, height, width)
        yield from PdfRenderer(renderer, page, POINTS_PER_PIXEL, 72 * height, fonts).draw()
        renderer.finalize()

    yield add_page
    document.finalize()
    document.close()


def _rasterise(page: Page, resolution: tuple[int, int], ratio: float) -> Work[Pixels]:
    renderer = cast(Any, RendererAgg)(*resolution, 72)
    yield from PixelRenderer(renderer, page, ratio, resolution[1]).draw()
    return np.asarray(renderer.buffer_rgba())


def write_svg(page: Page, file: IO[bytes], outlined: bool = False) -> Work[None]:
    """`outlined` draws text as shapes, for programs that ignore embedded fonts, as PowerPoint does."""
    text, (width, height) = StringIO(), (side * POINTS_PER_PIXEL for side in page.size)
    renderer = cast(Any, RendererSVG)(width, height, text, metadata={"Creator": "nn-explorer", "Date": None})
    fonts, target = SvgFonts(), (renderer, page, POINTS_PER_PIXEL, height)
    yield from (SvgRenderer(*target) if outlined else SvgTextRenderer(*target, fonts)).draw()
    renderer.finalize()
    file.write(fonts.embed(text.getvalue()).encode())
