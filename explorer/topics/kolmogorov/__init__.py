"""Kolmogorov networks: the table that gives the idea, the shifted patterns, and the exact inner function."""

from explorer.constructions.kolmogorov import Kolmogorov
from explorer.document.lookups import entries
from explorer.document.scene import Scene
from explorer.engine.jobs import immediate_job
from explorer.topics.declaration import CURVES, TopicSpec, ViewSpec
from explorer.topics.kolmogorov import koppen, lookup
from explorer.topics.kolmogorov import pattern_figures as figures


def has_patterns(scene: Scene) -> bool:
    return isinstance(scene.model.recipe, Kolmogorov)


def has_lookup(scene: Scene) -> bool:
    return entries(scene) is not None


_LOOKUP, _PATTERNS = (has_lookup, "a lookup table"), (has_patterns, "a Kolmogorov network")

TOPIC = TopicSpec(
    views={
        "lookup-table": ViewSpec("Table f", immediate_job(lookup.table_drawing), *_LOOKUP),
        "lookup-map": ViewSpec("Map to r", immediate_job(lookup.numbering_plots), *_LOOKUP),
        "lookup-g": ViewSpec("Function g", immediate_job(lookup.outer_function_plots), *_LOOKUP, tile=CURVES),
        "staircases": ViewSpec("Inner functions ψ", immediate_job(figures.staircase_plots), *_PATTERNS),
        "squares": ViewSpec("Squares and gaps", immediate_job(figures.square_plots), *_PATTERNS),
        "numbered-squares": ViewSpec("Numbered squares", immediate_job(figures.grid_plots), *_PATTERNS),
        "outer": ViewSpec("Outer function g", immediate_job(figures.outer_plots), *_PATTERNS, tile=CURVES),
        "pattern": ViewSpec(
            "One pattern",
            immediate_job(figures.pattern_surface),
            lambda scene: has_patterns(scene) and len(scene.domain) > 1,
            "a Kolmogorov network of two inputs or more",
        ),
        "koppen": ViewSpec("Exact inner function", immediate_job(koppen.koppen_plots), *_PATTERNS),
    }
)
