"""Runs a comparison of shapes, and has the jobs of its views."""

from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf, isfinite

from msgspec import structs

from explorer.analysis.regions import iter_regions
from explorer.constructions.dense import blank_network
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.shape_comparison import (
    ComparedShape,
    ComparisonSettings,
    ShapeComparison,
    Sizes,
    Trial,
)
from explorer.engine.comparisons import keyed_plot, request_for_network, without_label
from explorer.engine.experiments import measure_error, train_from_seed
from explorer.engine.jobs import Request, Result, Results
from explorer.engine.plots import plot2d_job, plot3d_job
from explorer.errors import InputError
from explorer.figures.marks import Space
from explorer.figures.plot2d.losses import run_colour
from explorer.figures.ticks import short
from explorer.learning.examples import examples
from explorer.learning.settings import Settings
from explorer.network.network import Network
from explorer.topics.depth.shape_figures import (
    error_range,
    linked_plots,
    linked_spaces,
    shape_plots,
    shape_table,
)
from explorer.work import Work, as_part


def run_shape_comparison(
    scene: Scene,
    shapes: Sequence[Sizes],
    rules: ComparisonSettings,
    report: Callable[[ShapeComparison], object],
) -> Work[ShapeComparison]:
    """Trains and measures every shape from one seed, and then from the next. Reports after each trial."""
    from explorer.learning.training import chosen_method

    assert scene.target
    x, y = examples(scene.target, scene.domain)
    # Only the starting weights differ: even the batches are the same.
    settings = Settings(rules.method, "squared", epochs=rules.epochs)
    blanks, noisy = [blank_network(sizes) for sizes in shapes], bool(scene.samples)
    for blank in blanks:
        chosen_method(blank, len(x), settings)
    entrants = [ComparedShape(sizes) for sizes in shapes]
    trained: list[list[Network]] = [[] for _ in shapes]
    total = rules.seeds * len(shapes)
    for done in range(total):
        seed, index = divmod(done, len(shapes))
        last = yield from as_part(train_from_seed(blanks[index], x, y, settings, seed, noisy), done, total)
        trained[index].append(last.network)
        trials = (*entrants[index].trials, (yield from _measure_network(scene, last.network)))
        ranked = sorted((inf if each.error is None else each.error, k) for k, each in enumerate(trials))
        entrants[index] = ComparedShape(shapes[index], trials, trained[index][ranked[seed // 2][1]])
        report(comparison := ShapeComparison(tuple(entrants), rules, len(x)))
    return comparison


def with_adopted_network(scene: Scene, network: Network) -> Scene:
    return structs.replace(scene, view=structs.replace(scene.view, picked=None)).with_model(
        Model(network=network)
    )


def has_shape_comparison(scene: Scene) -> bool:
    comparison = scene.training.contest
    return bool(comparison and any(each.network for each in comparison.entrants))


def has_surfaces(scene: Scene) -> bool:
    return has_shape_comparison(scene) and len(scene.axes) > 1


def shape_table_job(request: Request) -> Results:
    yield Result(request, shape_table(_shape_comparison(request), request.theme, request.scene.model.network))


def scores_job(request: Request) -> Results:
    width, height = request.size
    yield Result(request, shape_plots(_shape_comparison(request), request.theme, width > 1.2 * height))


def fits_job(request: Request) -> Results:
    plots, medians = [], _median_requests(request)
    if request.scene.function and len(request.scene.axes) == 2:
        # A map cannot have the target drawn over it, as a curve has.
        beside = _median_requests(request, show_target=True)[0][0]
        plots.append(next(filter(None, plot2d_job(beside))).value.plots[0])
    for own, title, key, colour in medians:
        # A map has no room for a key, so its title gives the error.
        plots.append(keyed_plot(own, f"{title}: {key}" if len(own.scene.axes) == 2 else title, key, colour))
        yield None
    yield Result(request, linked_plots(plots, request.theme, request.size))


def surfaces_job(request: Request) -> Results:
    spaces = []
    for own, title, key, _ in _median_requests(request, show_target=request.scene.view.show_target):
        space: Space = next(filter(None, plot3d_job(own))).value
        spaces.append(replace(space, marks=tuple(map(without_label, space.marks)), title=f"{title}: {key}"))
        yield None
    yield Result(request, linked_spaces(spaces, request.theme))


def _shape_comparison(request: Request) -> ShapeComparison:
    assert request.scene.training.contest
    return request.scene.training.contest


def _median_requests(request: Request, **looks: bool) -> list[tuple[Request, str, str, str]]:
    """For each shape that has a network: a request for it alone, its title, its error and its colour."""
    view, medians = request.scene.view, []
    for index, each in enumerate(_shape_comparison(request).entrants):
        if each.network:
            own = request_for_network(request, each.network, window=view.window, camera=view.camera, **looks)
            key = f"RMS {short(three[1])}" if (three := error_range(each)) else "overflows"
            medians.append((own, each.short_title, key, run_colour(index, request.theme)))
    return medians


def _measure_network(scene: Scene, network: Network) -> Generator[None, None, Trial]:
    error, count = (yield from measure_error(scene, network)).error, None
    # Regions are refused past two inputs, and past their budget.
    with suppress(InputError):
        count = len((yield from iter_regions(network, scene.domain)))
    return Trial(float(error.rms) if error and isfinite(error.rms) else None, count)
