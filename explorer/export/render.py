"""A sheet as pixels, or as a PNG, SVG or PDF file. Matplotlib is loaded on first use."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import StringIO
from typing import IO, Any, cast

import numpy as np

from explorer.errors import InputError
from explorer.export.page_layout import Page
from explorer.export.request import PIXELS_PER_INCH, ExportOptions
from explorer.figures.marks import Pixels
from explorer.work import Work

POINTS = 72 / PIXELS_PER_INCH
"""To a pixel."""


def pixels(page: Page, options: ExportOptions) -> Pixels:
    """RGBA rows from top to bottom, with straight alpha."""
    return rasterise_page(page, options.resolution, options.dpi / PIXELS_PER_INCH)


def rasterise_page(page: Page, resolution: tuple[int, int], ratio: float) -> Pixels:
    """With `ratio` of its pixels to one of the sheet's."""
    image, steps = _raster(page, resolution, ratio)
    list(steps)
    return image


def write(page: Page, options: ExportOptions, file: IO[bytes], suffix: str) -> Work[None]:
    match suffix.lower().lstrip("."):
        case "png":
            yield from _png(page, options, file)
        case "svg":
            yield from _svg(page, file)
        case "pdf":
            with _pdf(file, options) as document:
                yield from _draw_pdf_page(document, page)
        case _:
            raise InputError(f"A figure cannot be written as {suffix!r}. Choose png, svg or pdf.")


@contextmanager
def pdf_pages(file: IO[bytes], options: ExportOptions) -> Iterator[Callable[[Page], None]]:
    """Gives a function that adds a page."""

    def add(page: Page) -> None:
        list(_draw_pdf_page(document, page))

    with _pdf(file, options) as document:
        yield add


def _raster(page: Page, resolution: tuple[int, int], ratio: float) -> tuple[Pixels, Iterator[float]]:
    """An image, and the steps that fill it."""
    from matplotlib.backends.backend_agg import RendererAgg

    from explorer.export.mpl_renderer import PixelRenderer

    renderer = cast(Any, RendererAgg)(*resolution, 72)
    return np.asarray(renderer.buffer_rgba()), PixelRenderer(renderer, page, ratio, resolution[1]).draw()


def _png(page: Page, options: ExportOptions, file: IO[bytes]) -> Work[None]:
    from PIL import Image

    image, steps = _raster(page, options.resolution, options.dpi / PIXELS_PER_INCH)
    yield from steps
    picture = Image.fromarray(image).convert("RGB" if page.paper else "RGBA")
    picture.save(file, "png", dpi=(options.dpi, options.dpi), compress_level=2)


def _svg(page: Page, file: IO[bytes]) -> Work[None]:
    from matplotlib.backends.backend_svg import RendererSVG

    from explorer.export.mpl_renderer import SvgRenderer

    text, (width, height) = StringIO(), (side * POINTS for side in page.size)
    renderer = cast(Any, RendererSVG)(width, height, text, metadata={"Creator": "nn-explorer", "Date": None})
    yield from SvgRenderer(renderer, page, POINTS, height).draw()
    renderer.finalize()
    file.write(text.getvalue().encode())


@contextmanager
def _pdf(file: IO[bytes], options: ExportOptions) -> Iterator[Any]:
    from matplotlib.backends import backend_pdf

    backend: Any = backend_pdf
    about = {"Creator": "nn-explorer", "CreationDate": None, "Title": options.title or None}
    document = backend.PdfFile(file, metadata=about)
    yield document
    document.finalize()
    document.close()


def _draw_pdf_page(document: Any, page: Page) -> Iterator[float]:
    from matplotlib.backends import backend_pdf

    from explorer.export.mpl_renderer import PdfRenderer

    backend: Any = backend_pdf
    width, height = (side / PIXELS_PER_INCH for side in page.size)
    document.newPage(width, height)
    renderer = backend.RendererPdf(document, 72, height, width)
    yield from PdfRenderer(renderer, page, POINTS, 72 * height).draw()
    renderer.finalize()
