"""See what neural networks can represent, and why."""

from explorer.api import export_figure, load, max_error, save, towers
from explorer.document.document import Document
from explorer.errors import InputError
from explorer.network.network import Network

__all__ = ["Document", "InputError", "Network", "export_figure", "load", "max_error", "save", "towers"]
