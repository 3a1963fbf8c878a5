"""What depth does: a network's anatomy, its folding, composition, and how shapes compare."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec import Struct

from explorer.analysis.regions import iter_regions
from explorer.constructions.zigzags import attainable_regions, zigzag_network
from explorer.document.composing import is_composed
from explorer.document.region_counts import CountSettings
from explorer.document.scene import Scene
from explorer.document.shape_comparison import ComparedShape, ComparisonSettings, parameters
from explorer.document.shape_presets import parse_shapes
from explorer.engine.jobs import Request, Result, Results, immediate_job
from explorer.errors import InputError
from explorer.figures.context import PlotContext
from explorer.figures.layers import layers
from explorer.figures.marks import Axis, Figure, Plot, Plots, Space
from explorer.figures.themes import LIGHT
from explorer.network.network import Network
from explorer.topics.declaration import (
    CURVES,
    Computation,
    NumberSpec,
    TileSpec,
    TopicSpec,
    ViewSpec,
    choose_word,
    require,
)
from explorer.topics.depth import shape_comparison as shapes
from explorer.topics.depth.anatomy import anatomy_plots
from explorer.topics.depth.composition import composition_job, iter_stages
from explorer.topics.depth.folding import folding_plots
from explorer.topics.depth.region_counts import count_regions, region_bound, region_count_plots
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


def _with_region_counts(scene: Scene, table: TomlTable) -> Work[Scene]:
    found = yield from count_regions(scene, merge_fields(CountSettings(), table), lambda _: None)
    return scene.with_training(region_counts=found)


class _ZigzagTable(Struct, forbid_unknown_fields=True):
    depth: int
    width: int


def _with_zigzags(scene: Scene, table: _ZigzagTable) -> Scene:
    return shapes.with_adopted_network(scene, zigzag_network(scene.domain, table.depth, table.width))


def _by_shape(formula: Callable[[int, int, int], int]) -> NumberSpec:
    """A number that follows from the scene's inputs, and from a depth and a width given as words."""

    def compute(scene: Scene, words: str) -> int:
        if not (found := re.fullmatch(r"([1-9]) +([1-9][0-9]{0,2})", words)):
            raise InputError("Give a depth of up to 9 and a width of up to 999, such as 5 10.")
        return formula(len(scene.axes), *map(int, found.groups()))

    return NumberSpec(compute, takes_words=True)


def _counted_regions(scene: Scene, words: str, kind: str) -> int:
    counted = require(scene.training.region_counts, _COUNTS).shapes
    return choose_word({f"{each.depth} {each.width}": getattr(each, kind).median for each in counted}, words)


def _half_regions(scene: Scene, _: str, half: int) -> Computation[int]:
    """The regions of the first network, or those of the second over the values that the first gives it."""
    shown = require(scene if is_composed(scene) else None, _COMPOSED).plotted
    first, second, *_rest = yield from iter_stages(PlotContext(shown, shown.network, LIGHT, (0, 0)))
    stage = (first, second)[half]
    return len((yield from iter_regions(stage.network, stage.window)))


_COMPOSED, _COUNTS = "two composed networks", "regions counted against parameters"
_shape_view = partial(
    ViewSpec, applies=shapes.has_shape_comparison, needs="a comparison of shapes", throttle_ms=100
)

TOPIC = TopicSpec(
    views={
        "anatomy": _layer_view("Anatomy", anatomy_plots, 1.8),
        "folding": _layer_view("Folding", folding_plots, 1.6),
        "surfaces": _layer_view("Second layer", second_layer_plots, 1.5, second=True),
        "surface": _layer_view("Second layer in 3-D", second_layer_surface, second=True, solid=True),
        "composition": ViewSpec(
            "Composition", composition_job, is_composed, _COMPOSED, tile=TileSpec(2.4, curves=True)
        ),
        "region-counts": ViewSpec(
            "Region counts",
            immediate_job(region_count_plots),
            lambda scene: bool(scene.training.region_counts),
            _COUNTS,
            tile=TileSpec(2.2, curves=True),
        ),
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
        "first_regions": NumberSpec(partial(_half_regions, half=0), uses_view=True),
        "second_regions": NumberSpec(partial(_half_regions, half=1), uses_view=True),
        "attainable": _by_shape(attainable_regions),
        "region_bound": _by_shape(region_bound),
        "depth_parameters": _by_shape(lambda inputs, depth, width: parameters((inputs, *[width] * depth, 1))),
        "random_regions": NumberSpec(partial(_counted_regions, kind="random"), takes_words=True),
        "trained_regions": NumberSpec(partial(_counted_regions, kind="trained"), takes_words=True),
        "shape_rms": NumberSpec(partial(_median, what="error"), takes_words=True),
        "shape_regions": NumberSpec(partial(_median, what="regions"), takes_words=True),
        "shape_parameters": NumberSpec(
            lambda scene, shape: parameters(_compared_shape(scene, shape).sizes), takes_words=True
        ),
    },
    scene_keys={
        "contest": _with_shape_comparison,
        "adopt": _with_compared_shape,
        "count_regions": _with_region_counts,
        "attain": _with_zigzags,
    },
)
