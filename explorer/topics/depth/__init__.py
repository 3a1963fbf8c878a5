"""What depth does: a network's anatomy, its folding, and the comparison of shapes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from explorer.document.scene import Scene
from explorer.document.shape_comparison import ComparedShape, ComparisonSettings, parameters
from explorer.document.shape_presets import parse_shapes
from explorer.engine.jobs import Request, Result, Results
from explorer.errors import InputError
from explorer.figures.context import PlotContext
from explorer.figures.layers import layers
from explorer.figures.marks import Axis, Figure, Plot, Plots, Space
from explorer.network.network import Network
from explorer.topics.declaration import (
    CURVES,
    NumberSpec,
    TileSpec,
    TopicSpec,
    ViewSpec,
    choose_word,
    require,
)
from explorer.topics.depth import shape_comparison as shapes
from explorer.topics.depth.anatomy import anatomy_plots
from explorer.topics.depth.folding import folding_plots
from explorer.topics.depth.second_layer import (
    NEEDS,
    has_second_layer,
    second_layer_plots,
    second_layer_surface,
)
from explorer.topics.depth.shape_figures import min_median_max
from explorer.topics.toml_tables import TomlTable, check_keys, merge_fields
from explorer.work import Work


def _layer_view(
    title: str,
    draw: Callable[[PlotContext], Figure],
    width: float = 1,
    second: bool = False,
    solid: bool = False,
) -> ViewSpec:
    """A view inside a network with hidden units, or with a `second` layer over two units."""
    needs = NEEDS if second else "hidden units and an output"

    def suits(network: Network) -> bool:
        return has_second_layer(network) if second else bool(network.outputs and layers(network))

    def applies(scene: Scene) -> bool:
        if network := scene.model.network:
            return suits(network)
        # A recipe's network is not built just to ask, so its job may still find that it does not suit.
        return not second or len(scene.domain) == 1

    def job(request: Request) -> Results:
        blank, lack = Axis("", (0, 1)), f"Needs {needs}"
        if suits(request.scene.network):
            with np.errstate(all="ignore"):
                figure = draw(request.context)
        elif solid:
            figure = Space((), blank, blank, blank, request.scene.view.camera, lack)
        else:
            figure = Plots((Plot((), blank, blank, lack),))
        yield Result(request, figure)

    return ViewSpec(title, job, applies, needs, tile=TileSpec(width))


def _compared_shape(scene: Scene, shape: str) -> ComparedShape:
    entrants = require(scene.training.contest, "a comparison of shapes").entrants
    return choose_word({each.title: each for each in entrants}, shape)


def _median(scene: Scene, shape: str, what: str) -> float:
    three = min_median_max(getattr(trial, what) for trial in _compared_shape(scene, shape).trials)
    return require(three, "a shape that could be measured")[1]


def _with_shape_comparison(scene: Scene, table: TomlTable) -> Work[Scene]:
    rules = merge_fields(
        ComparisonSettings(), {key: value for key, value in table.items() if key != "shapes"}
    )
    if min(rules.seeds, rules.epochs) < 1:
        raise InputError("There must be at least one seed and one epoch.")
    sizes = parse_shapes(str(table.get("shapes", "")), scene)
    return scene.with_training(
        contest=(yield from shapes.run_shape_comparison(scene, sizes, rules, lambda _: None))
    )


def _with_compared_shape(scene: Scene, shape: str) -> Scene:
    if not (contest := scene.training.contest):
        raise InputError("There is no comparison of shapes to take a network from.")
    networks = {each.title: each.network for each in contest.entrants if each.network}
    check_keys([shape], networks)
    return shapes.with_adopted_network(scene, networks[shape])


_shape_view = partial(
    ViewSpec, applies=shapes.has_shape_comparison, needs="a comparison of shapes", throttle_ms=100
)

TOPIC = TopicSpec(
    views={
        "anatomy": _layer_view("Anatomy", anatomy_plots, 1.8),
        "folding": _layer_view("Folding", folding_plots, 1.6),
        "surfaces": _layer_view("Second layer", second_layer_plots, 1.5, second=True),
        "surface": _layer_view("Second layer in 3-D", second_layer_surface, second=True, solid=True),
        "shapes": _shape_view("Shapes in 2-D", shapes.fits_job, tile=TileSpec(1.6)),
        "shapes-3d": _shape_view(
            "Shapes in 3-D",
            shapes.surfaces_job,
            applies=shapes.has_surfaces,
            needs="a comparison of shapes on two inputs",
            tile=TileSpec(1.6),
        ),
        "shapes-table": _shape_view(
            "Table of shapes", shapes.shape_table_job, as_built=True, tile=TileSpec(strip=0.3)
        ),
        "shapes-errors": _shape_view("Errors of shapes", shapes.scores_job, tile=CURVES),
    },
    numbers={
        "shape_rms": NumberSpec(partial(_median, what="error"), takes_words=True),
        "shape_regions": NumberSpec(partial(_median, what="regions"), takes_words=True),
        "shape_parameters": NumberSpec(
            lambda scene, shape: parameters(_compared_shape(scene, shape).sizes), takes_words=True
        ),
    },
    scene_keys={"contest": _with_shape_comparison, "adopt": _with_compared_shape},
)
