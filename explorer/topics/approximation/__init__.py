"""Approximation: one hidden layer, how many neurons an error takes, and error against size."""

from math import inf
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from explorer.analysis.lower_bounds import fewest_units
from explorer.constructions.barron import is_bell
from explorer.document.dimensions import BellFamily, Dimensions
from explorer.document.question import AnswerFamily, AnswerRow, Question
from explorer.document.scaling import Scaling, ScalingFamily
from explorer.document.scene import Scene
from explorer.engine.jobs import immediate_job
from explorer.topics.approximation import dimensions, scaling, term_figures, within
from explorer.topics.approximation.answer_table import answer_table
from explorer.topics.approximation.answers import with_all_answers
from explorer.topics.approximation.dimension_figures import dimension_plots
from explorer.topics.approximation.layer_figures import has_pieces, layer_plots, piece_plots, pieces_of
from explorer.topics.approximation.ridge_figures import has_ridges, has_round_tower, ridge_plots, tail_plots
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
from explorer.work import Work, held_at

_ASKED = "the question of how many neurons an error takes"
_MEASURED = "errors measured against size"
_BELLS = "errors measured against the number of inputs"


def _has_question(scene: Scene) -> bool:
    return bool(scene.training.question)


def _tolerance(scene: Scene, _: str) -> float:
    return (scene.training.question or require(scene.training.scaling, _MEASURED)).tolerance


def _pieces_needed(scene: Scene, _: str = "") -> int:
    return require(pieces_of(scene.training.question), f"{_ASKED}, for one input")


def _at_least(scene: Scene, layers: str) -> int:
    return fewest_units(
        _pieces_needed(scene), choose_word({str(count): count for count in range(1, 21)}, layers)
    )


def _slope(scene: Scene, family: str) -> float:
    results = require(scene.training.scaling, _MEASURED)
    return require(choose_word({each: results.slope(each) for each in results.rows}, family), "three sizes")


def _resolution(scene: Scene, _: str) -> int:
    results = require(scene.training.scaling, _MEASURED)
    return require(results.resolution(), "equal towers whose error falls")


class _ScalingTable(Struct, forbid_unknown_fields=True):
    families: Annotated[list[ScalingFamily], Meta(min_length=1)]
    size: int = 1000
    """Each family ends with its first network of this size or more, however fast the computer is."""
    tolerance: Annotated[float, Meta(gt=0)] | None = None


def _with_scaling_results(scene: Scene, table: _ScalingTable) -> Work[Scene]:
    rows: list[Scaling] = []
    for done, family in enumerate(table.families):
        row = Scaling()
        for found in scaling.iter_scaling(scene, inf, [family]):
            row = found or row
            if row.points and row.points[-1].size >= table.size:
                break
            yield done / len(table.families)
        rows.append(row)
    points = tuple(point for row in rows for point in row.points)
    stops = tuple(stop for row in rows for stop in row.stops)
    tolerance = table.tolerance or rows[0].tolerance
    return scaling.with_scaling(scene, Scaling(points, rows[0].spread, tolerance, stops))


class _QuestionTable(Struct, forbid_unknown_fields=True):
    tolerance: Annotated[float, Meta(gt=0)]
    open: AnswerFamily | Literal["best"] = "best"
    families: tuple[AnswerRow, ...] = ()
    """Those that answer as the lesson opens; by default all."""


def _with_answers(scene: Scene, table: _QuestionTable) -> Work[Scene]:
    scene = scene.with_training(question=Question(table.tolerance, table.open))
    return with_all_answers(scene, table.families)


def _answered_neurons(scene: Scene, family: str) -> int:
    answers = require(scene.training.question, _ASKED).answers
    return choose_word({each.family: each.neurons for each in answers if each.model}, family)


class _DimensionsTable(Struct, forbid_unknown_fields=True):
    open: BellFamily = "towers"
    inputs: int = 2
    tolerance: Annotated[float, Meta(gt=0)] | None = None


def _with_dimensions(scene: Scene, table: _DimensionsTable) -> Work[Scene]:
    found = yield from dimensions.measure_dimensions()
    found = Dimensions(found.points, table.tolerance or found.tolerance)
    return dimensions.with_dimensions(scene, found, table.open, table.inputs)


def _rate(scene: Scene, words: str) -> float:
    found = require(scene.training.dimensions, _BELLS)
    slopes = {f"{p.family} {p.inputs}": found.slope(p.family, p.inputs) for p in found.points}
    return require(choose_word(slopes, words), "three sizes")


def _needed_neurons(scene: Scene, words: str) -> int:
    found = require(scene.training.dimensions, _BELLS)
    points = (point for family in get_args(BellFamily) for point in found.smallest(family).values())
    return choose_word({f"{point.family} {point.inputs}": point.size for point in points}, words)


def _ball_rms(scene: Scene, _: str) -> Computation[float]:
    fits = is_bell(scene.target, scene.network.inputs) and not scene.mismatch
    network = require(scene.network if fits else None, "a network for the bell exp(−|x|²/2)")
    return (yield from held_at(None, dimensions.ball_error(network)))


TOPIC = TopicSpec(
    views={
        "answer": ViewSpec(
            "How many neurons",
            within.answer_job,
            within.is_within,
            "a network built for an error ε",
            tile=TileSpec(strip=0.24, always_strip=True),
        ),
        "families": ViewSpec(
            "Families",
            immediate_job(answer_table),
            _has_question,
            _ASKED,
            tile=TileSpec(strip=0.3, always_strip=True),
        ),
        "layers": ViewSpec("Layers", immediate_job(layer_plots), _has_question, _ASKED),
        "pieces": ViewSpec("Pieces", immediate_job(piece_plots), has_pieces, f"{_ASKED}, for one input"),
        "ridge": ViewSpec(
            "Ridge",
            immediate_job(ridge_plots),
            has_ridges,
            "ridges over two inputs or more",
            tile=TileSpec(1.6, curves=True),
        ),
        "terms": ViewSpec(
            "Terms",
            immediate_job(term_figures.term_plots),
            term_figures.has_terms,
            term_figures.NEEDS,
        ),
        "tail": ViewSpec("Tail", immediate_job(tail_plots), has_round_tower, "a round tower", tile=CURVES),
        "scaling": ViewSpec(
            "Error against size", scaling.scaling_job, scaling.has_scaling, _MEASURED, tile=CURVES
        ),
        "curse": ViewSpec(
            "Curse of dimensionality",
            immediate_job(scaling.curse_plots),
            lambda scene: scaling.has_scaling(scene) or dimensions.has_dimensions(scene),
            _MEASURED,
            tile=CURVES,
        ),
        "dimensions": ViewSpec(
            "Dimensions",
            immediate_job(dimension_plots),
            dimensions.has_dimensions,
            _BELLS,
            tile=TileSpec(1.8, curves=True),
        ),
    },
    numbers={
        "slope": NumberSpec(_slope, takes_words=True),
        "resolution": NumberSpec(_resolution),
        "tolerance": NumberSpec(_tolerance),
        "pieces_needed": NumberSpec(_pieces_needed),
        "at_least": NumberSpec(_at_least, takes_words=True),
        "neurons": NumberSpec(_answered_neurons, takes_words=True),
        "rate": NumberSpec(_rate, takes_words=True),
        "needed": NumberSpec(_needed_neurons, takes_words=True),
        "ball_rms": NumberSpec(_ball_rms),
    },
    scene_keys={"scaling": _with_scaling_results, "question": _with_answers, "dimensions": _with_dimensions},
)
