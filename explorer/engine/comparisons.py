"""The loss curve's job, and the comparison of a network with what training makes of it and of its shape."""

from collections.abc import Generator
from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs

from explorer.document.model import Model
from explorer.document.points import is_playground
from explorer.document.scene import Scene
from explorer.document.training import ComparedRun, Losses, Training
from explorer.document.view import View
from explorer.engine.experiments import measure_error, train_scene
from explorer.engine.jobs import ErrorSearch, Request, Result, Results
from explorer.engine.plots import plot2d_job
from explorer.engine.runs import problem, with_random_weights
from explorer.figures.marks import Curve, Image, Mark, Plot, Plots, Text
from explorer.figures.plot2d.losses import loss_plot, race_plot, run_colour
from explorer.figures.ticks import short
from explorer.network.network import Network
from explorer.work import Work, as_part

WORK, FEWEST = 400_000_000, 50
"""A compared run has at most WORK / (rows × parameters) epochs, unless that is under FEWEST."""


def loss_job(request: Request) -> Results:
    button = "Play" if is_playground(request.scene) else "Train"
    yield Result(request, Plots((loss_plot(request.scene.training.losses, request.theme, button),)))


def run_comparison(scene: Scene) -> Work[tuple[ComparedRun, ...]]:
    """Returns the network as it is, trained further, and trained afresh, by the scene's settings."""
    network, x, _ = problem(scene)
    settings, afforded = scene.training.settings, WORK // max(len(x) * network.parameter_count, 1)
    settings = structs.replace(settings, epochs=min(settings.epochs, max(afforded, FEWEST)))
    scene = structs.replace(scene, training=Training(settings))
    runs = []
    for index, title in enumerate(("Trained further", "From random weights")):
        trained, losses = yield from as_part(
            train_scene(with_random_weights(scene) if index else scene), index, 2
        )
        runs.append(ComparedRun(title, trained, (yield from _describe_error(scene, trained)), losses))
    title = "Constructed" if scene.model.recipe else "As it was"
    error = yield from _describe_error(scene, scene.network)
    return ComparedRun(title, scene.network, error, Losses(runs[0].losses.points[:1])), *runs


def side_by_side_job(request: Request) -> Results:
    contenders, plots = request.scene.training.contenders, []
    for index, each in enumerate(contenders):
        colour = run_colour(index, request.theme)
        plots.append(keyed_plot(request_for_network(request, each.network), each.title, each.error, colour))
        yield None
    yield Result(request, Plots((*plots, race_plot(contenders, request.theme)), 2))


def _describe_error(scene: Scene, network: Network) -> Generator[None, None, str]:
    error_search = yield from measure_error(scene, network)
    if error_search.score and (wrong := error_search.score.wrong) is not None:
        return f"{wrong.sum():,} of {len(wrong):,} wrong"
    return f"RMS {short(error_search.error.rms)}" if error_search.error else "overflows"


def request_for_network(request: Request, network: Network, **looks: Any) -> Request:
    """A request to plot another network alone on the same target, in a quarter of the room."""
    whole, (width, height) = request.scene, request.size
    scene = Scene(whole.target, whole.domain, Model(network=network))
    map_of_function = len(whole.axes) == 2 and whole.function is not None
    view = View(axes=whole.axes, fixed=whole.fixed, output=whole.view.output, show_target=not map_of_function)
    view = structs.replace(view, axes=(), plane=whole.plane) if whole.plane else view
    view = structs.replace(view, show_towers=False, show_residual=False, **looks)
    scene = structs.replace(scene, view=view).plotted
    return Request(scene, ErrorSearch(scene), request.theme, (width // 2, height // 2), request.ratio)


def without_label(mark: Mark) -> Mark:
    return mark if isinstance(mark, Image | Text) else replace(mark, label="")


def keyed_plot(own: Request, title: str, error: str, colour: str) -> Plot:
    """The 2-D plot, whose only key is the network's colour, with its error."""
    plot: Plot = next(result for result in plot2d_job(own) if result).value.plots[0]
    marks = tuple(
        replace(mark, colour=colour, label="")
        if isinstance(mark, Curve) and mark.label == "network"
        else without_label(mark)
        for mark in plot.marks
    )
    key = Curve(np.empty((0, 2)), colour, label=error)
    return replace(plot, marks=(*marks, key), title=title, share=1, square=False, handles=())
