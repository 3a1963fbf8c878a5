"""A document that a released version saved opens, whole, in every later one. Never save it again."""

from pathlib import Path

import pytest

import explorer
from explorer.network import edits

STEPS = {step.name: step for step in explorer.load(Path(__file__).with_name("version1.nnx")).steps}


@pytest.mark.parametrize(
    ("name", "points", "values"),
    [
        ("towers", [[0.1], [0.9]], [0.125, 0.875]),
        ("block", [[0], [0.5]], [0, 1]),
        ("trained", [[0], [1]], [1.75, 2.75]),
        ("table", [[0, 1], [1, 1]], [1, 0]),
        ("interpolant", [[0.25], [1]], [0.125, 1]),
        ("tent", [[0.25], [0.5]], [1, 0]),
        ("sawtooth", [[0.25], [1]], [0.125, 1]),
    ],
)
def test_each_network_gives_its_values(name, points, values):
    assert STEPS[name].scene.network(points)[:, 0] == pytest.approx(values, abs=1e-6)


def test_the_rest_is_there():
    trained, rings, block = (STEPS[name].scene for name in ("trained", "rings", "block"))
    assert (STEPS["table"].caption, STEPS["table"].notes) == ("A caption", "Notes")
    assert edits.is_frozen(trained.network, 0, 1) and trained.names == ("year",)
    assert trained.training.losses.points == ((0, 1, 2), (1, 0.5, None))
    assert trained.training.contest.entrants[0].sizes == (1, 2, 1) and trained.training.contenders
    assert (rings.network(rings.target.points) == rings.target.values).all()
    assert block.model.parts[-1].block.kind == "tower" and block.target.y == (0, 1, 0)
