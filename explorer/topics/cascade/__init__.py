"""Cascade-correlation: its growth, its race against backpropagation, and their figures."""

from threading import Event
from typing import Annotated, Literal

from msgspec import Meta

from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Result, Results, immediate_job
from explorer.figures.marks import Plots
from explorer.learning.cascade.options import preset
from explorer.topics.cascade import growth
from explorer.topics.cascade.growth_figures import residual_plot, scores_plot, unit_maps
from explorer.topics.cascade.race import run_race
from explorer.topics.cascade.race_figure import race_plots
from explorer.topics.declaration import (
    CURVES,
    NumberSpec,
    TileSpec,
    TopicSpec,
    ViewSpec,
    choose_word,
    require,
)
from explorer.topics.toml_tables import TomlTable, merge_fields
from explorer.work import Work


def has_growth(scene: Scene) -> bool:
    return bool(scene.training.growth and scene.model.network)


def has_residual(scene: Scene) -> bool:
    return has_growth(scene) and bool(scene.target and scene.outputs and not scene.mismatch)


def _scores_job(request: Request) -> Results:
    assert request.scene.training.growth
    yield Result(request, Plots((scores_plot(request.scene.training.growth, request.theme),)))


def _residual_job(request: Request) -> Results:
    yield Result(request, Plots((residual_plot(request.context),)))


def _race_job(request: Request) -> Results:
    assert request.scene.training.race
    yield Result(request, race_plots(request.scene.training.race, request.theme))


def _race_epochs(scene: Scene, who: str) -> int:
    result = require(scene.training.race, "a race")
    return choose_word({"cascade": result.cascade, "backpropagation": result.backpropagation}, who).curve[-1][
        0
    ]


def _with_options(scene: Scene, table: TomlTable) -> Scene:
    table = dict(table)
    options = preset(table.pop("preset")) if "preset" in table else scene.training.cascade
    return scene.with_training(cascade=merge_fields(options, table))


def _grow_cascade(scene: Scene, until: Annotated[int, Meta(ge=0)] | Literal["start", "end"]) -> Work[Scene]:
    scene = growth.reset(scene)
    if until == "start":
        return scene
    run = growth.GrowthRun(scene)
    for frame in run.play(Event(), slow_start=False) if until == "end" else run.seek(until):
        if frame:
            scene = frame.applied(scene)
        yield None
    return scene


def _with_race(scene: Scene, _: bool) -> Work[Scene]:
    return scene.with_training(race=(yield from run_race(scene)))


TOPIC = TopicSpec(
    views={
        "candidates": ViewSpec("Candidates", _scores_job, has_growth, "a cascade", tile=CURVES),
        "residual": ViewSpec(
            "Residual",
            _residual_job,
            has_residual,
            "a cascade and its target",
            tile=lambda scene: CURVES if len(scene.axes) == 1 else TileSpec(),
        ),
        "units": ViewSpec(
            "Hidden units",
            immediate_job(unit_maps),
            has_growth,
            "a cascade",
            throttle_ms=200,
            tile=TileSpec(1.4),
        ),
        "race": ViewSpec(
            "Race",
            _race_job,
            lambda scene: bool(scene.training.race),
            "a race against backpropagation",
            throttle_ms=5000,
            tile=CURVES,
        ),
    },
    numbers={"race": NumberSpec(_race_epochs, takes_words=True)},
    scene_keys={"cascade": _with_options, "grow": _grow_cascade, "race": _with_race},
    keys_follow="train",
)
