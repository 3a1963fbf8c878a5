"""Threshold logic: truth tables, separability, the Boolean functions and the hidden space."""

from explorer.document.logic import has_two_classes, table_of
from explorer.topics.declaration import NumberSpec, TileSpec, TopicSpec, ViewSpec, choose_word
from explorer.topics.logic.functions import functions_job, separable_count
from explorer.topics.logic.hidden_space import has_hidden_space, hidden_job
from explorer.topics.logic.jobs import describe_separability, separability_job, table_job

_INPUTS = {"1": 1, "2": 2, "3": 3}

TOPIC = TopicSpec(
    views={
        "hidden": ViewSpec(
            "Hidden space", hidden_job, has_hidden_space, "a truth table or data, and hidden units or lifts"
        ),
        "proof": ViewSpec(
            "Separability", separability_job, has_two_classes, "a truth table, or data of two classes"
        ),
        "functions": ViewSpec("Boolean functions", functions_job, throttle_ms=500, tile=TileSpec(1.4)),
        "table": ViewSpec(
            "Truth table",
            table_job,
            lambda scene: table_of(scene) is not None,
            "a truth table",
            as_built=True,
            tile=TileSpec(0.7),
        ),
    },
    numbers={
        "functions": NumberSpec(lambda _, n: 2**2 ** choose_word(_INPUTS, n), takes_words=True),
        "separable": NumberSpec(lambda _, n: separable_count(choose_word(_INPUTS, n)), takes_words=True),
        "target_separable": NumberSpec(lambda scene, _: describe_separability(scene)),
    },
)
