"""The keys of a scene that take time. Each does what the window's button does, from the same seeds."""

from math import inf
from threading import Event
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from explorer.course.tables import TomlTable, check_keys, merge_fields
from explorer.document import tuning
from explorer.document.scaling import Scaling, ScalingFamily
from explorer.document.scene import Scene
from explorer.document.shape_comparison import ComparisonSettings
from explorer.document.shape_presets import parse_shapes
from explorer.engine import runs
from explorer.engine.comparisons import run_comparison
from explorer.engine.timeline import Timeline
from explorer.errors import InputError
from explorer.topics.approximation import scaling
from explorer.topics.cascade import growth
from explorer.topics.cascade.race import run_race
from explorer.topics.depth.shape_comparison import run_shape_comparison, with_adopted_network
from explorer.work import Work


class Ladders(Struct, forbid_unknown_fields=True):
    families: Annotated[list[ScalingFamily], Meta(min_length=1)]
    size: int = 1000
    """Each family ends with its first network of this size or more, however fast the computer is."""
    tolerance: Annotated[float, Meta(gt=0)] | None = None


def train_scene(scene: Scene, epochs: int) -> Work[Scene]:
    """The scene's own number of epochs is left for the reader's run."""
    timeline, settings = Timeline(scene.network.parameter_count), scene.training.settings
    for epoch in runs.epochs(_keep_results(scene, settings=merge_fields(settings, {"epochs": epochs}))):
        if epoch:
            timeline.add(epoch)
        yield epoch.number / epochs if epoch else None
    return _keep_results(
        tuning.with_all_weights(scene, timeline.moments[-1].network), losses=timeline.losses()
    )


def grow_cascade(scene: Scene, until: Annotated[int, Meta(ge=0)] | Literal["start", "end"]) -> Work[Scene]:
    scene = growth.reset(scene)
    if until == "start":
        return scene
    run = growth.GrowthRun(scene)
    for frame in run.play(Event(), slow_start=False) if until == "end" else run.seek(until):
        if frame:
            scene = frame.applied(scene)
        yield None
    return scene


def with_race(scene: Scene, _: bool) -> Work[Scene]:
    return _keep_results(scene, race=(yield from run_race(scene)))


def with_comparison(scene: Scene, epochs: int) -> Work[Scene]:
    brief = _keep_results(scene, settings=merge_fields(scene.training.settings, {"epochs": epochs}))
    return _keep_results(scene, contenders=(yield from run_comparison(brief)))


def with_shape_comparison(scene: Scene, table: TomlTable) -> Work[Scene]:
    rules = merge_fields(
        ComparisonSettings(), {key: value for key, value in table.items() if key != "shapes"}
    )
    if min(rules.seeds, rules.epochs) < 1:
        raise InputError("There must be at least one seed and one epoch.")
    shapes = parse_shapes(str(table.get("shapes", "")), scene)
    return _keep_results(
        scene, contest=(yield from run_shape_comparison(scene, shapes, rules, lambda _: None))
    )


def with_compared_shape(scene: Scene, shape: str) -> Scene:
    if not (contest := scene.training.contest):
        raise InputError("There is no comparison of shapes to take a network from.")
    networks = {each.title: each.network for each in contest.entrants if each.network}
    check_keys([shape], networks)
    return with_adopted_network(scene, networks[shape])


def with_scaling_results(scene: Scene, ladders: Ladders) -> Work[Scene]:
    rows: list[Scaling] = []
    for done, family in enumerate(ladders.families):
        row = Scaling()
        for found in scaling.scaling(scene, inf, [family]):
            row = found or row
            if row.points and row.points[-1].size >= ladders.size:
                break
            yield done / len(ladders.families)
        rows.append(row)
    points = tuple(point for row in rows for point in row.points)
    stops = tuple(stop for row in rows for stop in row.stops)
    tolerance = ladders.tolerance or rows[0].tolerance
    return scaling.with_scaling(scene, Scaling(points, rows[0].spread, tolerance, stops))


def _keep_results(scene: Scene, **results: object) -> Scene:
    return replace(scene, training=replace(scene.training, **results))
