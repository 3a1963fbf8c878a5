"""Each kind of change needs its own control, and no other. Setting an exercise gives one that can be met."""

import pytest
from msgspec.structs import replace

from explorer.constructions.towers import Towers
from explorer.course import scene_from
from explorer.document import building, tuning
from explorer.document.document import Document, for_students
from explorer.document.exercise import CONTROLS, Exercise, Goal
from explorer.document.locks import violated_control
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.exercise_authoring import start_from, suggest_goals, suggested_locks
from explorer.engine.marking import grade_work
from explorer.engine.runs import with_random_weights
from explorer.network.activations import Activation
from explorer.network.graph import graph, keys
from explorer.targets.formula import Formula
from explorer.work import finish

TOWERS = Scene(Formula("sin(3x)"), ((0.0, 1.0),), Model(Towers(5)))
SCENE = building.with_dense(TOWERS, "1-3-1")
HIDDEN = graph(SCENE.network).with_role("hidden")


def needs(scene, by="", handed_out=True):
    def locking(control):
        goal = Goal("mean", 0.1)
        own = Exercise("", goal, SCENE.target, SCENE.domain, locked=(control,), handed_out=handed_out)
        return Document(SCENE, exercise=own)

    return {control for control in CONTROLS if violated_control(locking(control), scene, by)}


@pytest.mark.parametrize(
    ("scene", "by", "expected"),
    [
        (SCENE.with_target(Formula("x"), SCENE.domain), "", {"target"}),
        (SCENE.with_target(SCENE.target, ((0.0, 0.5),)), "", {"target"}),
        (SCENE.with_recipe(Towers()), "", {"constructions", "structure", "activations"}),
        (building.add_item(SCENE, "neuron"), "", {"structure"}),
        (building.add_item(SCENE, "neuron"), "paste", {"structure", "weights"}),
        (tuning.with_activation(SCENE, HIDDEN, Activation("elu")), "", {"activations"}),
        (tuning.with_biases(SCENE, HIDDEN, 3.0), "", {"weights"}),
        (tuning.with_biases(SCENE, HIDDEN, 3.0), "training", {"training"}),
        (replace(SCENE, view=replace(SCENE.view, show_target=False)), "", set()),
    ],
)
def test_a_change_needs_its_controls(scene, by, expected):
    assert needs(scene, by) == expected
    assert not needs(scene, by, handed_out=False)


def test_the_lecturers_network_meets_each_suggested_goal():
    scene = TOWERS
    goals = finish(suggest_goals(scene))
    assert set(goals) == {"worst", "mean"}
    for goal in goals.values():
        mark = finish(grade_work(Exercise("", goal, scene.target, scene.domain), scene))
        assert mark.met and goal.value < 1.4 * mark.value and mark.neurons == goal.neurons


LINE, RINGS = {"target": "sin(3x)"}, {"target": {"set": "rings"}}
CLICKS = {
    "towers": ({"recipe": {"type": "towers"}}, ""),
    "pieces": ({"recipe": {"type": "interpolant"}}, ""),
    "how many neurons": ({"recipe": {"type": "within"}}, ""),
    "error against size": ({"scaling": {"families": ["equal"], "size": 1}}, ""),
    "compare shapes": ({"contest": {"shapes": "1-2-1, 1-3-1", "epochs": 1, "seeds": 1}}, ""),
    "cascade": ({"grow": 1}, "training"),
    "train": ({"shape": {"sizes": "1-3-1"}, "train": 1}, "training"),
}


def handed_out(scene, goal):
    exercise = Exercise("", goal, scene.target, scene.domain, locked=suggested_locks(scene))
    return for_students(Document(scene, exercise=exercise))


@pytest.mark.parametrize(
    ("own", "free"),
    [
        ({"recipe": {"type": "towers", "count": 5}}, set()),
        ({"blocks": [{"kind": "tower", "position": 0.5}]}, set()),
        ({"shape": {"sizes": "1-3-1"}, "train": 3}, {"train"}),
        ({"grow": 1}, {"train"}),
    ],
)
def test_by_default_no_click_does_the_students_work(own, free):
    copy = handed_out(finish(scene_from(LINE | own)), Goal("worst", 0.1))
    after = {name: (finish(scene_from(table, copy.scene)), by) for name, (table, by) in CLICKS.items()}
    assert {name for name, click in after.items() if not violated_control(copy, *click)} == free
    assert not violated_control(copy, building.add_item(copy.scene, "tower"))


@pytest.mark.parametrize(
    "table",
    [
        LINE | {"layers": [{"weights": [[0]], "biases": [0]}]},
        LINE | {"layers": [{"weights": [[9]], "biases": [9]}]},
        LINE | {"recipe": {"type": "towers", "count": 1}},
        {"target": "sin(9x)/100000", "recipe": {"type": "towers", "count": 30}},
        {"target": "abs(x - 0.5)/100", "recipe": {"type": "interpolant", "pieces": 2}},
        RINGS | {"unit": {"weights": [0, 0], "threshold": 1}},
        RINGS | {"recipe": {"type": "towers"}},
        {"target": {"preset": "AND"}, "unit": {"weights": [1, -1], "threshold": 0}},
    ],
)
def test_no_suggested_goal_is_met_at_the_start_or_by_a_constant(table):
    scene = finish(scene_from(table))
    for goal in finish(suggest_goals(scene)).values():
        copy = handed_out(scene, goal)
        output = copy.network.neurons[-1:]
        starts = [tuning.with_biases(copy.scene, output, bias) for bias in (-1.0, 0.0, 0.5, 0.7, 1.0)]
        assert not any(finish(grade_work(copy.exercise, start)).reached for start in starts), goal


@pytest.mark.parametrize("scene", [with_random_weights(SCENE), TOWERS, building.add_item(SCENE, "tower")])
def test_a_flat_start_keeps_the_shape_and_none_of_the_answer(scene):
    start = start_from(scene, "flat").network
    assert keys(graph(start).links).tolist() == keys(graph(scene.network).links).tolist()
    assert not start([[0.1], [0.5], [0.8]]).any()
