"""See what neural networks can represent, and why."""

from explorer.api import (
    approximate,
    boolean,
    cascade,
    export_figure,
    fit,
    kolmogorov,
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
    "load",
    "max_error",
    "read_table",
    "regions",
    "save",
    "separate",
    "towers",
]
