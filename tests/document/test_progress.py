from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import explorer
from explorer.constructions.dense import dense
from explorer.constructions.towers import Towers
from explorer.document import progress
from explorer.document.document import Document, Step
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.training import Losses, Training
from explorer.network.graph import graph, grouped
from explorer.targets.formula import Formula
from explorer.targets.sets import SETS

GIVEN = Scene(Formula("x"), ((0.0, 1.0),), Model(Towers(8)))


def nudged(count):
    flat = graph(GIVEN.network)
    links = flat.links.copy()
    links["weight"][:count] += 1
    return GIVEN.with_network(grouped(type(flat).of(flat.neurons, links, (), [])))


@pytest.mark.parametrize(
    ("scene", "work"),
    [
        (GIVEN.with_recipe(Towers(80)), False),
        (replace(GIVEN, domain=((-6.0, 6.0),)), False),
        (nudged(3), False),
        (nudged(20), True),
        (replace(GIVEN, target=Formula("x^2")), True),
        (GIVEN.with_network(dense((1, 16, 1), GIVEN.domain)), True),
        (replace(GIVEN, training=Training(losses=Losses(((1, 0.5, None),)))), True),
    ],
)
def test_what_a_reader_would_miss(scene, work):
    assert progress.is_work(scene, GIVEN) == work


def test_a_lesson_with_data_opens_at_its_step(tmp_path):
    rings, moons = (Scene(data, data.domain, Model(Towers(2))) for data in (SETS["rings"](), SETS["moons"]()))
    steps = Step("Rings", rings, ()), Step("Moons", moons, ())
    for index, step in enumerate(steps):
        explorer.save(Document(step.scene, steps, guided=True), tmp_path / "a.nnx")
        opened = explorer.load(tmp_path / "a.nnx")
        assert progress.current_step(opened) == index and opened.scene == opened.steps[index].scene


def test_a_saved_lesson_keeps_its_place_and_its_work():
    document = explorer.load(Path(__file__).with_name("saved") / "lesson-in-progress.nnx")
    assert progress.current_step(document) == 1 and document.scene.target == Formula("x^2")
    np.testing.assert_allclose(progress.go_to_step(document, 0).network([[0.5]]), [[0.125]], atol=1e-3)


def test_a_talk_keeps_its_recent_scenes_aside_and_older_ones_that_are_work():
    document = explorer.load(Path(__file__).with_name("saved") / "aside.nnx")
    (by_hand,), (step,) = document.aside, document.steps
    assert by_hand.scene.network([[0.25]]).item() == 2 * 0.25 + 3 * 0.75 + 0.5
    assert progress.put_aside(document, step) == document.aside
    for count in range(10, 30):
        slid = step.scene.with_recipe(Towers(count))
        document = replace(document, aside=progress.put_aside(document, Step(str(count), slid, ())))
    assert [each.name for each in document.aside] == [*map(str, range(29, 19, -1)), by_hand.name]
