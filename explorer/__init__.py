"""See what neural networks can represent, and why."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from explorer.api import (
        Intervals,
        approximate,
        at_least,
        barron,
        boolean,
        cascade,
        compare_shapes,
        compose,
        dimensions,
        export_figure,
        fit,
        kolmogorov,
        lesson,
        load,
        max_error,
        polygons,
        read_data,
        read_table,
        regions,
        ridges,
        save,
        scaling,
        separate,
        towers,
        with_scaling,
    )
    from explorer.document.document import Document
    from explorer.errors import InputError
    from explorer.network.network import Network
    from explorer.targets.data import Data
else:

    def __getattr__(name):
        """On first use, so that the command line imports only what its command needs."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from explorer import api

        return getattr(api, name)

    def __dir__():
        return sorted({*globals(), *__all__})


__all__ = [
    "Document",
    "InputError",
    "Network",
    "approximate",
    "at_least",
    "barron",
    "boolean",
    "cascade",
    "compare_shapes",
    "compose",
    "dimensions",
    "export_figure",
    "fit",
    "kolmogorov",
    "lesson",
    "load",
    "max_error",
    "polygons",
    "read_data",
    "read_table",
    "regions",
    "ridges",
    "save",
    "scaling",
    "separate",
    "show",
    "towers",
    "with_scaling",
]


def show(
    document_or_network: "Document | Network",
    target: "str | Data | None" = None,
    domain: "Intervals | None" = None,
) -> None:
    """Opens the window on a copy. A script waits until it is closed; a prompt or a notebook goes on."""
    from explorer.api import as_document
    from explorer.ui import launch

    launch.show(as_document(document_or_network, target, domain))
