"""Each shipped exercise starts unsolved, and is solved by the edits that its task asks for."""

import re

import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser
from msgspec.structs import replace

from explorer.course import exercises, lessons, scene_from
from explorer.course.syllabus import syllabus
from explorer.document import building, file, tuning
from explorer.document.arrangement import parts_of
from explorer.engine.marking import grade_work
from explorer.figures.text.prose import spans
from explorer.topics.registry import VIEWS
from explorer.work import finish


def changed(**table):
    return lambda scene: finish(scene_from(table, scene))


def dragged(*blocks):
    def solve(scene):
        places = [k for k, part in enumerate(scene.model.parts) if part.block]
        for k, numbers in zip(places, blocks, strict=True):
            scene = tuning.with_block(scene, k, replace(scene.model.parts[k].block, **numbers))
        return scene

    return solve


def fenced(scene):
    """Train, add a unit, and train again, up to the limit."""
    for _ in range(3):
        scene = changed(train=150)(scene)
        scene = building.grow_layer(scene, next(part for part in parts_of(scene) if part.neurons[0][0] == 2))
    return changed(train=150)(scene)


def regrown(scene):
    runs = (changed(cascade={"pool": 8, "seed": seed}, grow="end")(scene) for seed in range(2, 7))
    return next(run for run in runs if run.network.hidden_units <= 8)


# Round numbers, a little off the best, as a hand would leave them.
SOLUTIONS = {
    "one-line": changed(weights=[(1, 2, -1)]),
    "xor": changed(weights=[(1, 3, 1), (3, 4, -1)], biases=[(3, -1.5)]),
    "rings": changed(weights=[(0, 2, 0.05), (3, 2, 1), (4, 2, 1)], biases=[(2, -0.5)]),
    "rectangle": changed(
        weights=[(0, 1, 80), (0, 2, 80), (1, 3, 2), (2, 3, -2)], biases=[(1, -25), (2, -56)]
    ),
    "five-towers": dragged(*({"height": h} for h in (-1.2, -1.4, -0.3, -1.0, 1.0))),
    "two-blocks": dragged(
        {"position": (0.26, 0.31), "width": (0.3, 0.38)}, {"position": (0.74, 0.76), "height": 1.95}
    ),
    "oil": fenced,
    "parabola": dragged(
        *({"position": (s,), "height": h} for s, h in ((0.1, 0.45), (0.4, 0.65), (0.7, 0.55)))
    ),
    "fold": changed(weights=[(5, 7, 2.02), (6, 7, -3.98)]),
    "spirals": regrown,
    "greatest": changed(weights=[(0, 4, -1), (2, 4, 1), (3, 4, -1), (4, 5, 1)]),
    "wave": changed(recipe={"angle": 33.7, "steps": 10}),
    "good-start": lambda scene: changed(train=100)(
        dragged(*({"position": (s,)} for s in (0.15, 0.4, 0.6, 0.85)))(scene)
    ),
    "product": changed(weights=[(0, 3, -1), (1, 3, 1), (2, 4, 0.255), (3, 4, -0.25)]),
    "box": changed(biases=[(7, 41), (8, -119), (9, -51)]),
}


def opened(name):
    return finish(exercises.build_exercise(exercises.find_exercise(name)))


@pytest.mark.parametrize("one", exercises.exercises(), ids=lambda one: one.name)
def test_it_starts_unsolved_and_can_be_solved(one, tmp_path):
    document = opened(one.name)
    exercise, scene = document.exercise, document.scene
    start = finish(grade_work(exercise, scene))
    assert not start.met and not start.faults and start.progress < 0.8, start
    assert all(VIEWS[name].applies(scene) for name in exercise.panels)
    for formula in re.findall(r"\\\((.*?)\\\)", exercise.task):
        MathTextParser("path").parse(f"${formula}$")

    solved = replace(document, scene=SOLUTIONS[one.name](scene))
    mark = finish(grade_work(exercise, solved.scene))
    assert mark.met and mark.proven == (exercise.goal.kind == "worst"), mark
    file.write(solved, tmp_path / "returned.nnx")
    assert finish(grade_work(exercise, file.read(tmp_path / "returned.nnx").scene)) == mark


@pytest.mark.parametrize("one", exercises.exercises(), ids=lambda one: one.name)
def test_the_worked_solution_meets_the_goal_and_is_in_no_file(one, tmp_path):
    document, solution = opened(one.name), one.script.solution.text
    mark = finish(grade_work(document.exercise, finish(exercises.build_solution(one))))
    assert mark.met and "e-1" not in mark.result, mark
    assert len(document.exercise.hints) >= 2
    for text in (*document.exercise.hints, solution):
        assert not any("\\" in stretch for stretch, is_latex, *_ in spans(text) if not is_latex)
    file.write(document, tmp_path / "copy.nnx")
    copy = file.read(tmp_path / "copy.nnx")
    assert copy.exercise.hints == document.exercise.hints and exercises.source_of(copy) is one
    assert solution[-20:] not in repr(copy) and not finish(grade_work(copy.exercise, copy.scene)).met


def test_each_lesson_leads_to_an_exercise_of_its_own():
    assert [item.is_lesson for item in syllabus()] == [True, False] * len(lessons())
    assert sorted(item.source.number for item in syllabus() if not item.is_lesson) == [
        one.number for one in exercises.exercises()
    ]


def test_the_puzzles_best_heights_give_the_known_error():
    """The median under each tower is best for a mean absolute error."""
    x = np.arange(100) / 100
    f = 0.2 + 0.4 * x**2 + 0.3 * x * np.sin(15 * x) + 0.05 * np.cos(50 * x)
    heights = np.median(np.log(f / (1 - f)).reshape(5, 20), axis=1)
    document = opened("five-towers")
    best = dragged(*({"height": float(h)} for h in heights))(document.scene)
    assert finish(grade_work(document.exercise, best)).value == pytest.approx(0.3717, abs=5e-5)


@pytest.mark.parametrize(
    ("name", "table"), [("oil", {"train": 150}), ("good-start", {"train": 300}), ("spirals", {"grow": "end"})]
)
def test_one_press_of_the_button_is_not_enough(name, table):
    document = opened(name)
    assert not finish(grade_work(document.exercise, changed(**table)(document.scene))).met
