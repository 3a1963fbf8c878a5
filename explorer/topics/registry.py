"""The list of topics, and the views of them all. Whatever is in VIEWS can be exported and presented."""

from collections.abc import Generator
from dataclasses import replace
from importlib import import_module

from explorer.document.logic import table_of
from explorer.document.scene import Scene
from explorer.engine.comparisons import loss_job, side_by_side_job
from explorer.engine.jobs import ErrorSearch, Request
from explorer.engine.network_jobs import equations_job, fitted_diagram_job
from explorer.engine.plots import has_surface, plot2d_job, plot3d_job
from explorer.errors import InputError
from explorer.figures.marks import Drawing, Figure, Plots, Space
from explorer.figures.set_ranges import plot_keys, with_ranges
from explorer.figures.themes import Theme
from explorer.topics.declaration import CURVES, TileSpec, TopicSpec, ViewSpec

NAMES = ("playground", "logic", "depth", "approximation", "kolmogorov", "cascade")
TOPICS: dict[str, TopicSpec] = {name: import_module(f"explorer.topics.{name}").TOPIC for name in NAMES}
FEW_EQUATIONS = 4


def _plot2d_tile(scene: Scene) -> TileSpec:
    if len(scene.axes) == 1:
        return CURVES
    return TileSpec(1.5 if scene.function else 1)  # A function has maps of target, network and residual.


def _equations_tile(scene: Scene) -> TileSpec:
    network = scene.model.network
    if network and (lines := network.hidden_units + network.outputs) <= FEW_EQUATIONS:
        return TileSpec(strip=0.08 * (lines + 1))
    return TileSpec()


VIEWS = {
    "3d": ViewSpec("3-D plot", plot3d_job, has_surface, "two inputs", tile=TileSpec(1.15)),
    "2d": ViewSpec("2-D plot", plot2d_job, tile=_plot2d_tile),
    "network": ViewSpec("Network", fitted_diagram_job, as_built=True, throttle_ms=200, tile=TileSpec(1.1)),
    "equations": ViewSpec("Equations", equations_job, as_built=True, throttle_ms=100, tile=_equations_tile),
    **{name: view for topic in TOPICS.values() for name, view in topic.views.items()},
    "loss": ViewSpec(
        "Loss",
        loss_job,
        lambda scene: bool(scene.training.losses.points),
        "a training run",
        throttle_ms=100,
        tile=TileSpec(0.9, strip=0.36, curves=True),
    ),
    "comparison": ViewSpec(
        "Side by side",
        side_by_side_job,
        lambda scene: bool(scene.training.contenders),
        "a comparison",
        throttle_ms=5000,
        tile=TileSpec(1.6),
    ),
}


def main_view(scene: Scene) -> str:
    """The name of the view to show when none is asked for."""
    if (table := table_of(scene)) and table.inputs != 3:
        return "2d"  # The square. As a surface, a table is a cliff that hides its rows.
    return next(name for name, view in VIEWS.items() if view.applies(scene))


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
    view = VIEWS[name]
    if not view.applies(scene):
        raise InputError(f"The panel {name!r} needs {view.needs}.")
    shown = scene if view.as_built else scene.plotted
    if not view.applies(shown):
        raise InputError(f"The panel {name!r} cannot be drawn. {scene.mismatch}")
    for result in view.job(Request(shown, error_search or ErrorSearch(scene.plotted), theme, size, ratio)):
        if result:
            figure = result.value
        yield None
    return _with_annotations(with_ranges(figure, scene, name, theme), scene, name)


def _with_annotations(figure: Figure, scene: Scene, name: str) -> Figure:
    if isinstance(figure, Plots):
        plots = zip(figure.plots, plot_keys(figure.plots), strict=True)
        return replace(
            figure, plots=tuple(replace(p, annotations=scene.annotations_on(name, k)) for p, k in plots)
        )
    return (
        replace(figure, annotations=scene.annotations_on(name, "0"))
        if isinstance(figure, Space | Drawing)
        else figure
    )
