"""See what neural networks can represent, and why."""

from explorer.api import (
    Intervals,
    approximate,
    as_document,
    boolean,
    cascade,
    export_figure,
    fit,
    kolmogorov,
    lesson,
    load,
    max_error,
    read_table,
    regions,
    save,
    separate,
    towers,
)
from explorer.document.document import Document
from explorer.errors import InputError
from explorer.network.network import Network

__all__ = [
    "Document",
    "InputError",
    "Network",
    "approximate",
    "boolean",
    "cascade",
    "export_figure",
    "fit",
    "kolmogorov",
    "lesson",
    "load",
    "max_error",
    "read_table",
    "regions",
    "save",
    "separate",
    "show",
    "towers",
]


def show(
    document_or_network: Document | Network, target: str | None = None, domain: Intervals | None = None
) -> None:
    """Opens the window on a copy. A script waits until it is closed; a prompt or a notebook goes on."""
    from explorer.ui import showing

    showing.show(as_document(document_or_network, target, domain))
