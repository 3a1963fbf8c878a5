"""The figures that a scene can be drawn as. Whatever is listed here can be exported and presented."""

from collections.abc import Generator

from explorer.document.logic import has_two_classes, table_of
from explorer.document.scene import Scene
from explorer.engine.comparisons import loss_job, side_by_side_job
from explorer.engine.diagrams import diagram_job
from explorer.engine.equations import equations_job
from explorer.engine.jobs import ErrorSearch, Request
from explorer.engine.plots import has_surface, plot2d_job, plot3d_job
from explorer.engine.view_spec import ViewSpec
from explorer.errors import InputError
from explorer.figures.marks import Figure
from explorer.figures.themes import Theme
from explorer.topics.approximation import scaling, within
from explorer.topics.cascade import jobs as cascade_jobs
from explorer.topics.depth import jobs as depth_jobs
from explorer.topics.depth.shape_comparison import (
    fits_job,
    has_shape_comparison,
    has_surfaces,
    scores_job,
    shape_table_job,
    surfaces_job,
)
from explorer.topics.kolmogorov import jobs as kolmogorov_jobs
from explorer.topics.logic.function_jobs import functions_job
from explorer.topics.logic.hidden_jobs import has_hidden_space, hidden_job
from explorer.topics.logic.jobs import separability_job, table_job

VIEWS = {
    "3d": ViewSpec("3-D plot", plot3d_job, has_surface, "two inputs"),
    "2d": ViewSpec("2-D plot", plot2d_job),
    "network": ViewSpec("Network", diagram_job, as_built=True),
    "equations": ViewSpec("Equations", equations_job, as_built=True),
    "hidden": ViewSpec(
        "Hidden space", hidden_job, has_hidden_space, "a truth table or data, and hidden units or lifts"
    ),
    "proof": ViewSpec(
        "Separability", separability_job, has_two_classes, "a truth table, or data of two classes"
    ),
    "functions": ViewSpec("Boolean functions", functions_job),
    "table": ViewSpec(
        "Truth table", table_job, lambda scene: table_of(scene) is not None, "a truth table", True
    ),
    **depth_jobs.VIEWS,
    "loss": ViewSpec("Loss", loss_job, lambda scene: bool(scene.training.losses.points), "a training run"),
    "shapes": ViewSpec("Shapes in 2-D", fits_job, has_shape_comparison, "a comparison of shapes"),
    "shapes-3d": ViewSpec(
        "Shapes in 3-D", surfaces_job, has_surfaces, "a comparison of shapes on two inputs"
    ),
    "shapes-table": ViewSpec(
        "Table of shapes", shape_table_job, has_shape_comparison, "a comparison of shapes", True
    ),
    "shapes-errors": ViewSpec("Errors of shapes", scores_job, has_shape_comparison, "a comparison of shapes"),
    "comparison": ViewSpec(
        "Side by side", side_by_side_job, lambda scene: bool(scene.training.contenders), "a comparison"
    ),
    **kolmogorov_jobs.VIEWS,
    **cascade_jobs.VIEWS,
    **within.VIEWS,
    **scaling.VIEWS,
}


def main_view(scene: Scene) -> str:
    if (table := table_of(scene)) and table.inputs != 3:
        return "2d"  # The square. As a surface, a table is a cliff that hides its rows.
    return next(name for name, kind in VIEWS.items() if kind.applies(scene))


def draw_view(
    name: str,
    scene: Scene,
    theme: Theme,
    size: tuple[int, int],
    ratio: float = 1,
    error_search: ErrorSearch | None = None,
) -> Generator[None, None, Figure]:
    """Yields between slices of work, and returns a view's exact figure."""
    if name not in VIEWS:
        raise InputError(f"There is no panel {name!r}. Choose from {', '.join(VIEWS)}.")
    kind = VIEWS[name]
    if not kind.applies(scene):
        raise InputError(f"The panel {name!r} needs {kind.needs}.")
    shown = scene if kind.as_built else scene.plotted
    if not kind.applies(shown):
        raise InputError(f"The panel {name!r} cannot be drawn. {scene.mismatch}")
    for result in kind.job(Request(shown, error_search or ErrorSearch(scene.plotted), theme, size, ratio)):
        if result:
            figure = result.value
        yield None
    return figure
