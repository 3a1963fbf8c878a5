"""Every family's answer to "How many neurons do I need?"."""

import numpy as np
import pytest

import explorer
from explorer import course
from explorer.cli import main
from explorer.constructions.ridges import Ridges
from explorer.constructions.within import Within
from explorer.document.document import Document
from explorer.errors import InputError
from explorer.figures.themes import LIGHT
from explorer.targets.formula import Formula
from explorer.topics.approximation.answers import open_answer, with_opened
from explorer.topics.registry import draw_view
from explorer.work import finish


@pytest.fixture(scope="module")
def answered():
    table = {"target": "sin(2x) + cos(x) + x", "domain": "-3:3", "question": {"tolerance": 0.02}}
    return finish(course.scene_from(table))


@pytest.mark.parametrize(
    ("formula", "inputs", "function"),
    [
        ("sin(5x), x^3", 1, lambda x: np.column_stack([np.sin(5 * x), x**3])),
        ("exp(-4(x^2 + y^2))", 2, lambda x, y: np.exp(-4 * (x * x + y * y))[:, None]),
        ("x y + sin(2z)", 3, lambda x, y, z: (x * y + np.sin(2 * z))[:, None]),
    ],
)
def test_ridges_are_proven_within_the_error(formula, inputs, function):
    found = explorer.approximate(formula, [(-1, 1)] * inputs, 0.03, "ridges")
    points = np.random.default_rng(0).uniform(-1.1, 1.1, (20_000, inputs)).clip(-1, 1)
    assert abs(found.network(points) - function(*points.T)).max() <= found.bound <= 0.03
    assert found.network.hidden_layers == 1
    assert found.count == found.network.hidden_units <= 80


@pytest.mark.parametrize(
    ("formula", "inputs", "error", "family", "cause"),
    [
        ("sqrt(x^2 + y^2)", 2, 1e-4, "ridges", r"would take about [\d,]+ neurons in ridges"),
        ("x > 0.3", 1, 0.1, "ridges", "jumps by 1"),
        ("1/x", 1, 0.1, "fewest", "x = 0"),
        ("x1 + x5", 5, 0.1, "ridges", "at most 4 inputs"),
        ("x", 1, 0, "fewest", "above zero"),
        ("x", 1, 0.1, "cones", "must be one of"),
    ],
)
def test_refusals_name_the_cause(formula, inputs, error, family, cause):
    with pytest.raises(InputError, match=cause):
        explorer.approximate(formula, [(-1, 1)] * inputs, error, family)


def test_all_families_answer_with_the_best_first_and_open(answered):
    *answers, bound = answered.training.question.answers
    x = np.linspace(-3, 3, 5001)[:, None]
    assert len(answers) == 5 and answers[-1].family == "towers" and bound.family == "bound"
    assert open_answer(answered) == answers[0]
    for each in answers:
        network = with_opened(answered, each.family).network
        assert (network.hidden_units, network.hidden_layers) == (each.neurons, each.layers)
        assert abs(network(x) - np.sin(2 * x) - np.cos(x) - x).max() <= each.bound <= 0.02
    drawing = finish(draw_view("families", answered, LIGHT, (600, 200)))
    texts = [getattr(mark, "text", "") for mark in drawing.marks]
    places = [texts.index(f"{each.neurons:,}") for each in answers]
    assert places == sorted(places)


def test_answers_last_only_as_long_as_their_question(answered):
    towers = with_opened(answered, "towers")
    assert towers.training.question.answers == answered.training.question.answers
    for changed in (
        answered.with_tolerance(0.1),
        towers.with_tolerance(0.1),
        answered.with_target(Formula("x"), answered.domain),
    ):
        assert not changed.training.question.answers
    assert towers.with_tolerance(0.1).model.recipe == Within(0.1)
    edited = answered.with_recipe(Ridges(1, 3))
    assert edited.training.question.answers and not edited.tolerance and not open_answer(edited)
    assert not answered.with_construction(Ridges()).training.question


def test_a_saved_document_keeps_every_answer(answered, tmp_path):
    explorer.save(Document(answered), tmp_path / "asked.nnx")
    again, x = explorer.load(tmp_path / "asked.nnx").scene, np.linspace(-3, 3, 50)[:, None]
    assert open_answer(again) == again.training.question.answers[0]
    for each in answered.training.question.answers[:-1]:
        before, after = (with_opened(scene, each.family).network(x) for scene in (answered, again))
        np.testing.assert_array_equal(before, after)


@pytest.mark.parametrize("kind", ["ridges", "fewest", "deep"])
def test_the_command_line_builds_within_an_error(kind, tmp_path, capsys):
    path = str(tmp_path / "out.nnx")
    assert main(["build", kind, "--target", "sin(3x)", "--domain=0:2", "--error", "0.01", "-o", path]) == 0
    network, x = explorer.load(path).network, np.linspace(0, 2, 999)[:, None]
    assert f"{network.hidden_units} hidden neurons: the error is proven" in capsys.readouterr().out
    assert abs(network(x) - np.sin(3 * x)).max() <= 0.01


def test_an_answer_that_has_lost_its_recipe_is_still_proven(answered):
    scene = with_opened(answered, "relu")
    drawing = finish(draw_view("answer", scene.with_network(scene.network), LIGHT, (600, 200)))
    assert drawing.marks[1].text.startswith("Within ε = 0.02 everywhere")


@pytest.mark.parametrize("kind", ["ridges", "fewest"])
def test_a_file_from_the_command_line_keeps_the_error_that_was_asked_for(kind, tmp_path):
    path = str(tmp_path / "net.nnx")
    main(["build", kind, "--target", "sin(x)", "--domain=0:3", "--error", "0.05", "-o", path])
    scene = explorer.load(path).scene
    assert scene.tolerance == 0.05 and open_answer(scene).family == kind
