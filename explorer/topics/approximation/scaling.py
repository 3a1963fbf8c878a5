"""Measures error against size for a scene's target, and the jobs of the two views of it."""

from collections.abc import Collection, Generator, Iterator
from math import isfinite
from time import monotonic

import numpy as np
from msgspec.structs import replace

from explorer.analysis.error import search
from explorer.arrays import Domain
from explorer.document.scaling import FAMILIES, Scaling, ScalingFamily, ScalingPoint
from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Result, Results
from explorer.errors import InputError
from explorer.figures.context import PlotContext
from explorer.figures.marks import Plots
from explorer.figures.plot2d.frames import text_size
from explorer.learning.examples import examples
from explorer.targets.target import Continuum
from explorer.topics.approximation.dimension_figures import measured_curse_plot
from explorer.topics.approximation.scaling_families import ModelSeries, model_series
from explorer.topics.approximation.scaling_figures import curse_plot, scaling_plot

SECONDS = 20.0
NEEDS = "a formula or a sketch of up to four inputs"
RIPPLE = 3e-4
"""Of the target's range: a stall below this is put down to ripple."""
RIPPLE_NOTE = "What is left of their error is the slight ripple from one step to the next."


def can_scale(scene: Scene) -> bool:
    return bool(scene.function) and len(scene.domain) <= 4


def iter_scaling(
    scene: Scene, seconds: float = SECONDS, families: Collection[ScalingFamily] = FAMILIES
) -> Iterator[Scaling | None]:
    """Yields the results so far with each new point, and None between slices of work.

    The family that has had the least time goes next, so cheap points come first. The points are always the
    same; only how many of them fit into `seconds` depends on the computer.
    """
    target, domain, end = scene.function, scene.domain, monotonic() + seconds
    if not target or not can_scale(scene):
        raise InputError(f"Error against size needs {NEEDS}.")
    values = examples(target, domain)[1]
    spread = float(np.ptp(values, axis=0).max() or abs(values).max() or 1)
    found = Scaling((), spread, _tolerance(scene, spread))
    rows = {
        family: _measure_family(family, models, target, domain)
        for family, models in model_series(target, domain, spread).items()
        if family in families
    }
    spent = dict.fromkeys(rows, 0.0)
    while spent and (start := monotonic()) < end:
        family = min(spent, key=spent.__getitem__)
        try:
            point = next(rows[family])
        except StopIteration:
            del spent[family]
            continue
        except InputError as error:  # It is at its size limit, or cannot follow the target. The others go on.
            del spent[family]
            found = replace(found, stops=(*found.stops, (family, str(error))))
            yield found if found.points else None
            continue
        spent[family] += monotonic() - start
        if point and _is_ripple(found, point):
            del spent[family]
            yield (found := replace(found, stops=(*found.stops, (family, RIPPLE_NOTE))))
        elif point and all(point.size != other.size for other in found.of(family)):
            yield (found := replace(found, points=(*found.points, point)))
            if found.exact(point):
                del spent[family]
        else:
            yield None
    if found.stops and not found.points:
        raise InputError(found.stops[0][1])


def _is_ripple(found: Scaling, point: ScalingPoint) -> bool:
    """Whether ridges have stalled at the ripple between their sigmoids, which would spoil their slope."""
    least = min((each.error for each in found.of("ridges")), default=np.inf)
    return point.family == "ridges" and 0.7 * least < point.error < RIPPLE * found.spread


def with_scaling(scene: Scene, found: Scaling) -> Scene:
    return scene.with_training(scaling=found)


def with_point_network(scene: Scene, point: ScalingPoint) -> Scene:
    """The scene with this point's network. What belonged to the network before it goes."""
    return replace(scene, view=replace(scene.view, picked=None)).with_model(point.model)


def open_point(scene: Scene) -> ScalingPoint | None:
    """The point whose network is the scene's."""
    points = scene.training.scaling.points if scene.training.scaling else ()
    own = scene.model.recipe, scene.model.network
    return next((point for point in points if (point.model.recipe, point.model.network) == own), None)


def _tolerance(scene: Scene, spread: float) -> float:
    if scene.model.tolerance:
        return scene.model.tolerance
    return scene.training.scaling.tolerance if scene.training.scaling else float(f"{spread / 100:.1g}")


def _measure_family(
    family: ScalingFamily, models: ModelSeries, target: Continuum, domain: Domain
) -> Generator[ScalingPoint | None, None, None]:
    for model in models:
        yield None
        if not model:
            continue
        network = model.recipe.build(target, domain) if model.recipe else model.network
        assert network
        for error in search(network, target, domain, slices=0):
            yield None
            if error and error.final and isfinite(error.worst):
                yield ScalingPoint(
                    family, model, network.parameter_count + network.curve_values, float(error.worst)
                )


def has_scaling(scene: Scene) -> bool:
    return bool(scene.training.scaling)


def scaling_job(request: Request) -> Results:
    scene = request.scene
    assert scene.training.scaling
    plot = scaling_plot(
        scene.training.scaling, open_point(scene), request.theme, text_size(*request.size) + 1
    )
    yield Result(request, Plots((plot,)))


def curse_plots(context: PlotContext) -> Plots:
    """The towers that more inputs would take for the scene's target, or else those measured on the bell."""
    if found := context.scene.training.scaling:
        return Plots((curse_plot(found, len(context.scene.domain), context.theme, context.size),))
    return Plots((measured_curse_plot(context),))
