"""The views of a growing cascade."""

from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Result, Results, immediate_job
from explorer.engine.view_spec import ViewSpec
from explorer.figures.marks import Plots
from explorer.topics.cascade.race_figure import race_plots
from explorer.topics.cascade.residual import residual_plot
from explorer.topics.cascade.scores import scores_plot
from explorer.topics.cascade.units import unit_maps


def has_growth(scene: Scene) -> bool:
    return bool(scene.training.growth and scene.model.network)


def has_residual(scene: Scene) -> bool:
    return has_growth(scene) and bool(scene.target and scene.outputs and not scene.mismatch)


def scores_job(request: Request) -> Results:
    assert request.scene.training.growth
    yield Result(request, Plots((scores_plot(request.scene.training.growth, request.theme),)))


def residual_job(request: Request) -> Results:
    yield Result(request, Plots((residual_plot(request.context),)))


def race_job(request: Request) -> Results:
    assert request.scene.training.race
    yield Result(request, race_plots(request.scene.training.race, request.theme))


VIEWS = {
    "candidates": ViewSpec("Candidates", scores_job, has_growth, "a cascade"),
    "residual": ViewSpec("Residual", residual_job, has_residual, "a cascade and its target"),
    "units": ViewSpec("Hidden units", immediate_job(unit_maps), has_growth, "a cascade"),
    "race": ViewSpec(
        "Race", race_job, lambda scene: bool(scene.training.race), "a race against backpropagation"
    ),
}
