"""The number of linear regions in words, beside the bound and the number of parameters."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from explorer.analysis.regions import bound
from explorer.document.scene import Scene
from explorer.engine.jobs import ErrorSearch
from explorer.figures.slices import on_plot
from explorer.words import counted


class RegionCount(NamedTuple):
    figures: str = ""
    note: str = ""
    smooth: bool = False
    """Whether ReLUs in place of its activations would give the network regions."""


def count_job(scene: Scene, error_search: ErrorSearch) -> Iterator[RegionCount | None]:
    parameters, scene = scene.network.parameter_count, scene.plotted
    if not (region_search := error_search.region_search(scene)):
        yield RegionCount(note="The network needs an output.")
        return
    if region_search.smooth:
        yield RegionCount(
            note=region_search.smooth, smooth=not any(g.role == "lift" for g in scene.network.groups)
        )
        return
    most = bound(on_plot(scene))
    # A float could not hold a deep network's bound.
    written = f"{most:,}" if most < 10**12 else f"about {Decimal(most):.2e}"
    limits = f"Bound: {written} · Parameters: {parameters:,}"
    if not region_search.search_briefly():
        yield RegionCount(f"Counting…\n{limits}")
        yield from region_search.finish()
    if (regions := region_search.regions) is None:
        yield RegionCount(f"Not counted\n{limits}", region_search.fault)
        return
    count, pieces = len(regions), regions.pieces
    place = (
        "in view"
        if scene.view.window
        else "on this slice"
        if len(scene.axes) < len(scene.domain)
        else "in the domain"
    )
    note = "Each is one activation pattern."
    if regions.of_logits:
        note += " The logits are linear in it, before the outputs are squashed."
    if pieces != count:
        note += f" They make {counted(pieces, 'visibly different piece')}."
    yield RegionCount(f"{counted(count, 'region')} {place}\n{limits}", note)
