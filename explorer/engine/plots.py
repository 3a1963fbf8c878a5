"""The jobs of the 2-D plot, the 3-D plot, the error and the readout."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, wraps
from typing import Concatenate, ParamSpec

import numpy as np

from explorer.analysis.fields import field
from explorer.analysis.meshes import mesh_axis
from explorer.analysis.profiles import profile
from explorer.analysis.regions import Regions
from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Result, Results
from explorer.figures.context import Subject
from explorer.figures.marks import Figure, Plots, Space
from explorer.figures.plot2d.class_regions import regions
from explorer.figures.plot2d.curves import curves
from explorer.figures.plot2d.limits import with_limits
from explorer.figures.plot2d.maps import maps, resolution
from explorer.figures.plot2d.pieces import MOST_TILES, formula, region_map, with_facets, with_joints
from explorer.figures.plot2d.scatter import class_map, scattered
from explorer.figures.plot2d.units import single_unit
from explorer.figures.plot3d.cubes import cube, dotted, has_cube
from explorer.figures.plot3d.surfaces import shown, surfaces
from explorer.figures.selection import sheets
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


def _affordable(network: Network, side: int, exact: bool) -> int:
    """The side of a square grid, cut down for a network whose deep, dense layers cost at every point."""
    links = (link for group in network.groups[2:] if group.role == "hidden" for link in group.links)
    cost = sum(link.weights.size for link in links if isinstance(link.weights, np.ndarray))
    return min(side, max(24, int((PRODUCTS[exact] / (cost + 1)) ** 0.5)))


def _overflowing(
    job: Callable[Concatenate[Request, P], Results],
) -> Callable[Concatenate[Request, P], Results]:
    """A network built by hand may overflow anywhere. What is not finite is left out of the picture."""

    @wraps(job)
    def quiet(request: Request, /, *args: P.args, **kwargs: P.kwargs) -> Results:
        return quietly(job(request, *args, **kwargs))

    return quiet


def _surveying(job: Callable[[Request, Regions | None], Results]) -> Callable[[Request], Results]:
    """Gives a job the linear regions. While many are being found, a preview does without them."""

    def surveyed(request: Request) -> Results:
        survey = request.study.survey(request.scene)
        if survey and not survey.hurry():
            for result in job(replace(request, preview=True, exact=False), None):
                yield result and replace(result, request=request, preview=True)
            yield from survey.finish()
        yield from job(request, survey.regions if survey else None)

    return surveyed


@_overflowing
@_surveying
def flat_job(request: Request, found: Regions | None) -> Results:
    """The 2-D plot."""
    window, subject, samples = request.scene.window, request.subject, request.scene.samples
    draw: Callable[[Subject], Plots]
    if not subject.network.outputs:
        draw = partial(curves, profile=None) if len(window) == 1 else partial(maps, field=None)
        if samples and len(window) == 2:
            draw = partial(class_map, regions=None)
        yield Result(request, scattered(subject, draw) if samples else draw(subject))
        return
    for exact in request.passes:
        side = _affordable(subject.network, REGIONS if exact else PREVIEW, exact)
        if len(window) == 1:
            columns = max(round(request.size[0] * request.ratio), 64)
            line = profile(subject.cut, subject.target, window[0], columns, exact)
            draw, exact = partial(curves, profile=line), line.exact
        elif found:
            boundary = None
            if samples and samples.classes:
                boundary = regions(subject.cut, window, side).boundary
            draw = partial(region_map, regions=found, ratio=request.ratio, exact=exact, boundary=boundary)
        elif samples and samples.classes:
            if single_unit(subject, request.scene.axes):
                draw, exact = partial(class_map, regions=None), True
            else:
                draw = partial(class_map, regions=regions(subject.cut, window, side))
        else:
            shape = (max(resolution(subject, request.ratio), PREVIEW) if exact else side,) * 2
            for image in field(subject.cut, subject.target, window, shape, exact, output=subject.output):
                if image is None:
                    yield None
                else:
                    draw = partial(maps, field=image)
        if samples:
            draw = partial(scattered, beneath=draw)
        if found and len(window) == 1:
            draw = partial(with_joints, regions=found, beneath=draw)
        if request.scene.function:
            draw = partial(with_limits, beneath=draw)
        yield Result(request, draw(subject), preview=not exact)
        if exact:
            break
    yield from _with_worst_error(request, subject, draw)


@_overflowing
@_surveying
def solid_job(request: Request, found: Regions | None) -> Results:
    """The 3-D plot."""
    subject = request.subject
    sheet = shown(subject)
    draw: Callable[[Subject], Space]
    if has_cube(request.scene):
        yield Result(request, cube(subject))
        yield from _with_worst_error(request, subject, cube)
        return
    for exact in request.passes:
        faceted = found and sheet and not sheet.title
        coarse = UNDER_FACETS if faceted and found and len(found) <= MOST_TILES else PREVIEW
        count = _affordable(subject.network, MESH if exact else coarse, exact)
        window = request.scene.window
        # A mesh that is fitted to the output may pass over what a neuron does.
        xs, ys = (
            mesh_axis(subject.cut, axis, side, count)
            if sheet and not sheet.title
            else np.linspace(*side, count)
            for axis, side in enumerate(window)
        )
        draw = partial(surfaces, xs=xs, ys=ys, z=sheet.values(xs, ys) if sheet else None)
        if found and faceted:
            draw = partial(with_facets, regions=found, beneath=draw)
        if request.scene.samples:
            draw = partial(dotted, beneath=draw)
        yield Result(request, draw(subject), preview=not exact)
    yield from _with_worst_error(request, subject, draw)


@_overflowing
def error_job(request: Request) -> Results:
    """Gives the network, with its Error as the detail: an estimate first, if there is no final one yet."""
    network, study = request.scene.network, request.study
    while not study.error and study.advance():
        yield None
    final = study.final  # Another job may finish the search while this one is put aside.
    yield Result(request, network, bool(study.error and not final), study.error)
    if request.exact and not final:
        while study.advance():
            yield None
        yield Result(request, network, detail=study.error)


@_overflowing
def proof_job(request: Request) -> Results:
    """Gives what `error_job` does, once the study has its proof."""
    while request.study.prove():
        yield None
    yield Result(request, request.scene.network, detail=request.study.error)


@_overflowing
def readout_job(request: Request, point: tuple[float, ...]) -> Results:
    """The values at one point of the plot, by name. The detail is its region, in words and as neurons."""
    subject, axes, values = request.subject, [np.array([x]) for x in point], {}
    if subject.network.outputs:
        values["network"] = float(subject.cut.on_grid(*axes).ravel()[subject.output])
    if subject.target:
        values["target"] = float(subject.target.on_grid(*axes).ravel()[max(subject.output, 0)])
    if len(values) == 2:
        values["residual"] = values["network"] - values["target"]
    values |= {sheet.brief: sheet.values(*axes).item() for sheet in sheets(subject)}
    words, active, survey = [], frozenset[int](), request.study.survey(request.scene)
    inside = all(low <= x <= high for x, (low, high) in zip(point, request.scene.window, strict=True))
    if inside and survey and (found := survey.regions):
        index = found.at(point)
        active = frozenset(found.active(index).tolist())
        words = [
            f"in this region{', as a logit' * found.of_logits}: {formula(subject, found, index)}",
            f"active neurons: {len(active):,} of {subject.network.hidden_units:,}",
        ]
    yield Result(request, (point, values), detail=(words, active))


def _with_worst_error(request: Request, subject: Subject, draw: Callable[[Subject], Figure]) -> Results:
    if request.exact and request.scene.target and not subject.error:
        while request.study.advance():
            yield None
        yield Result(request, draw(replace(subject, error=request.study.final, score=request.study.score)))
