"""The jobs of the 2-D plot, the 3-D plot, the error and the readout."""

from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import replace
from functools import partial, wraps
from typing import Concatenate, ParamSpec

import numpy as np

from explorer.analysis.classes import ExactClasses, iter_classes
from explorer.analysis.fields import field
from explorer.analysis.meshes import mesh_axis
from explorer.analysis.profiles import profile
from explorer.analysis.regions import Regions
from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Result, Results
from explorer.errors import InputError
from explorer.figures.context import PlotContext
from explorer.figures.marks import Figure, Plots, Space
from explorer.figures.plot2d.curves import curves
from explorer.figures.plot2d.limits import with_limits
from explorer.figures.plot2d.maps import maps, resolution
from explorer.figures.plot2d.pieces import MOST_TILES, formula, region_map, with_facets, with_joints
from explorer.figures.plot2d.polygons import with_polygons
from explorer.figures.plot2d.scatter import SampledClasses, class_map, sample_classes, with_scatter
from explorer.figures.plot2d.units import single_unit
from explorer.figures.plot3d.cubes import cube, has_cube, with_row_dots
from explorer.figures.plot3d.surfaces import shown_overlay, surfaces
from explorer.figures.selection import overlays
from explorer.network.network import Network
from explorer.work import quietly

PREVIEW = 128
MESH = 256
UNDER_FACETS = 24
"""Samples along a side of a preview's mesh, where it serves only to pick."""
REGIONS = 384
PRODUCTS = {False: 2e8, True: 5e9}
"""Multiplications for a grid that is evaluated in one go, by whether it is the exact one."""
P = ParamSpec("P")


def has_surface(scene: Scene) -> bool:
    return len(scene.axes) > 1


def _limit_grid_side(network: Network, side: int, exact: bool) -> int:
    """The side of a square grid, cut down for a network whose deep, dense layers cost at every point."""
    links = (link for group in network.groups[2:] if group.role == "hidden" for link in group.links)
    cost = sum(
        link.weights.size
        for link in links
        if isinstance(link.weights, np.ndarray) and link.source != network.groups[0].id
    )
    return min(side, max(24, int((PRODUCTS[exact] / (cost + 1)) ** 0.5)))


def _ignore_overflow(
    job: Callable[Concatenate[Request, P], Results],
) -> Callable[Concatenate[Request, P], Results]:
    """Runs a job without overflow warnings. A hand-built network may overflow; that part is not drawn."""

    @wraps(job)
    def quiet(request: Request, /, *args: P.args, **kwargs: P.kwargs) -> Results:
        return quietly(job(request, *args, **kwargs))

    return quiet


def _with_regions(job: Callable[[Request, Regions | None], Results]) -> Callable[[Request], Results]:
    """Gives a job the linear regions. While many are being found, a preview does without them."""

    def with_regions(request: Request) -> Results:
        region_search = request.error_search.region_search(request.scene)
        if region_search and not region_search.search_briefly():
            for result in job(replace(request, preview=True, exact=False), None):
                yield result and replace(result, request=request, preview=True)
            yield from region_search.finish()
        yield from job(request, region_search.regions if region_search else None)

    return with_regions


def _find_classes(
    context: PlotContext, side: int, exact: bool
) -> Generator[None, None, ExactClasses | SampledClasses]:
    """The classes from the linear regions. A preview is sampled, as is a curved or very large network."""
    if exact:
        with suppress(InputError):
            return (yield from iter_classes(context.sliced, context.scene.window))
    return sample_classes(context.sliced, context.scene.window, side)


@_ignore_overflow
@_with_regions
def plot2d_job(request: Request, found: Regions | None) -> Results:
    """Draws the 2-D plot: curves for one input, and maps for two."""
    window, context, samples = request.scene.window, request.context, request.scene.samples
    draw: Callable[[PlotContext], Plots]
    if not context.network.outputs:
        draw = partial(curves, profile=None) if len(window) == 1 else partial(maps, field=None)
        if samples and len(window) == 2:
            draw = partial(class_map, regions=None)
        yield Result(request, with_scatter(context, draw) if samples else with_polygons(context, draw))
        return
    for exact in request.passes:
        side = _limit_grid_side(context.network, REGIONS if exact else PREVIEW, exact)
        if len(window) == 1:
            columns = max(round(request.size[0] * request.ratio), 64)
            line = profile(context.sliced, context.target, window[0], columns, exact)
            draw, exact = partial(curves, profile=line), line.exact
        elif found:
            boundary = None
            if samples and samples.classes:
                boundary = (yield from _find_classes(context, side, exact)).boundary
            draw = partial(region_map, regions=found, ratio=request.ratio, exact=exact, boundary=boundary)
        elif samples and samples.classes:
            if single_unit(context, request.scene.axes):
                draw, exact = partial(class_map, regions=None), True
            else:
                draw = partial(class_map, regions=(yield from _find_classes(context, side, exact)))
        else:
            shape = (max(resolution(context, request.ratio), PREVIEW) if exact else side,) * 2
            for image in field(context.sliced, context.target, window, shape, exact, output=context.output):
                if image is None:
                    yield None
                else:
                    draw = partial(maps, field=image)
        if samples:
            draw = partial(with_scatter, beneath=draw)
        if found and len(window) == 1:
            draw = partial(with_joints, regions=found, beneath=draw)
        if request.scene.function:
            draw = partial(with_limits, beneath=partial(with_polygons, beneath=draw))
        yield Result(request, draw(context), preview=not exact)
        if exact:
            break
    yield from _with_worst_error(request, context, draw)


@_ignore_overflow
@_with_regions
def plot3d_job(request: Request, found: Regions | None) -> Results:
    """Draws the 3-D plot: surfaces, or the cube of a truth table."""
    context = request.context
    sheet = shown_overlay(context)
    draw: Callable[[PlotContext], Space]
    if has_cube(request.scene):
        yield Result(request, cube(context))
        yield from _with_worst_error(request, context, cube)
        return
    for exact in request.passes:
        faceted = found and sheet and not sheet.title
        coarse = UNDER_FACETS if faceted and found and len(found) <= MOST_TILES else PREVIEW
        count = _limit_grid_side(context.network, MESH if exact else coarse, exact)
        window = request.scene.window
        # A mesh that is fitted to the output may pass over what a neuron does.
        xs, ys = (
            mesh_axis(context.sliced, axis, side, count)
            if sheet and not sheet.title
            else np.linspace(*side, count)
            for axis, side in enumerate(window)
        )
        draw = partial(surfaces, xs=xs, ys=ys, z=sheet.values(xs, ys) if sheet else None)
        if found and faceted:
            draw = partial(with_facets, regions=found, beneath=draw)
        if request.scene.samples:
            draw = partial(with_row_dots, beneath=draw)
        yield Result(request, draw(context), preview=not exact)
    yield from _with_worst_error(request, context, draw)


@_ignore_overflow
def error_job(request: Request) -> Results:
    """Gives the network, with its Error as the detail: an estimate first, if there is no final one yet."""
    network, error_search = request.scene.network, request.error_search
    while not error_search.error and error_search.advance():
        yield None
    final = error_search.final  # Another job may finish the search while this one is put aside.
    yield Result(request, network, bool(error_search.error and not final), error_search.error)
    if request.exact and not final:
        yield from error_search.finish()
        yield Result(request, network, detail=error_search.error)


@_ignore_overflow
def proof_job(request: Request) -> Results:
    """Gives what `error_job` does, once the error search has its proof."""
    yield from request.error_search.finish(prove=True)
    yield Result(request, request.scene.network, detail=request.error_search.error)


@_ignore_overflow
def readout_job(request: Request, point: tuple[float, ...]) -> Results:
    """The values at one point of the plot, by name. The detail is its region, in words and as neurons."""
    context, axes, values = request.context, [np.array([x]) for x in point], {}
    if context.network.outputs:
        values["network"] = float(context.sliced.on_grid(*axes).ravel()[context.output])
    if context.target:
        values["target"] = float(context.target.on_grid(*axes).ravel()[max(context.output, 0)])
    if len(values) == 2:
        values["residual"] = values["network"] - values["target"]
    values |= {sheet.brief: sheet.values(*axes).item() for sheet in overlays(context)}
    words, active, region_search = [], frozenset[int](), request.error_search.region_search(request.scene)
    inside = all(low <= x <= high for x, (low, high) in zip(point, request.scene.window, strict=True))
    if inside and region_search and (found := region_search.regions):
        index = found.at(point)
        active = frozenset(found.active(index).tolist())
        words = [
            f"in this region{', as a logit' if found.of_logits else ''}: {formula(context, found, index)}",
            f"active neurons: {len(active):,} of {context.network.hidden_units:,}",
        ]
    yield Result(request, (point, values), detail=(words, active))


def _with_worst_error(
    request: Request, context: PlotContext, draw: Callable[[PlotContext], Figure]
) -> Results:
    if request.exact and request.scene.target and not context.error:
        yield from request.error_search.finish()
        yield Result(
            request,
            draw(replace(context, error=request.error_search.final, score=request.error_search.score)),
        )
