"""What a notebook shows of a document: its scene as a figure, or its steps as a page."""

from html import escape
from io import BytesIO

from explorer.document.document import Document
from explorer.export import formats
from explorer.export.request import ExportOptions, ExportRequest
from explorer.topics.registry import main_view
from explorer.work import finish

SIZE, DPI, TEXT_SIZE = (9.0, 3.75), 192, 11
"""The figure has twice the pixels that it takes up, so that it is sharp on a fine screen."""
FRAME_HEIGHT = 760


def figure(document: Document) -> tuple[bytes, dict[str, int]]:
    """A PNG of the main plot and the diagram, and the width at which to show it."""
    panels = tuple(dict.fromkeys((main_view(document.scene), "network")))
    options = ExportOptions(panels, SIZE, DPI, text_size=TEXT_SIZE)
    return _written(document, ExportRequest(options), "png"), {"width": round(options.page_size[0])}


def framed_page(document: Document) -> str:
    """The frame keeps the page's style and script apart from the notebook's."""
    page = _written(document, ExportRequest(), "html").decode()
    return (
        f'<iframe title="{escape(document.title or "The steps of a talk")}" sandbox="allow-scripts" '
        f'width="100%" height="{FRAME_HEIGHT}" style="border:0" srcdoc="{escape(page)}"></iframe>'
    )


def _written(document: Document, request: ExportRequest, suffix: str) -> bytes:
    finish(formats.write(document, request, file := BytesIO(), suffix))
    return file.getvalue()
