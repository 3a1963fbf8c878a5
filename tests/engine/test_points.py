"""Assignments, and the points that work on them earns."""

from pathlib import Path

import pytest
from msgspec.structs import replace

import explorer
from explorer.course import exercises
from explorer.document import assignment
from explorer.document.document import Document, blank_document, for_students
from explorer.document.exercise import Goal
from explorer.document.model import Model
from explorer.engine.points import NO_WORK, mark_assignment, mark_exercise, total
from explorer.errors import InputError
from explorer.targets.formula import Formula
from explorer.work import finish
from tests.engine.homework import HOMEWORK, answered, line, problem

SAVED = Path(__file__).parents[1] / "document" / "saved"


def points(work, against=HOMEWORK):
    return [mark.points for mark in finish(mark_assignment(against, work))]


@pytest.mark.parametrize(
    ("network", "earned"),
    [
        (line(1.1), 4),
        (line(1.0), 4),  # exactly at the goal
        (line(0.99), 1.8),
        (line(0.5), 1),
        (line(0.49), 0.8),
        (line(0.09), 0),
        (line(-3), 0),
        (line(1.1, neurons=3), 1),
        (line(0.5, neurons=3), 0.5),
        (line(1e308, 1e308), 0),
        (None, 0),
    ],
)
def test_partial_credit_follows_the_stated_rule(network, earned):
    assert points(answered(network)) == [earned, 0]


def test_a_mark_says_what_it_is_for():
    marks = first, second = finish(mark_assignment(HOMEWORK, answered(line(1.1, neurons=2), line(-1))))
    assert (first.title, first.neurons, second.title, total(marks)) == ("Up", 2, "Exercise 2", (7, 10))
    assert second.feedback == "Goal not met. Worst error: 1.1. Partial credit for 50% of the way to the goal."


def test_neither_a_constant_nor_a_head_start_earns_credit():
    exercise = problem("", 1.1, partial=1).exercise
    raised = replace(exercise, target=Formula("1.1x + 50"))
    ahead = replace(exercise, start=Model(network=line(0.6)))
    too_large = replace(exercise, start=Model(network=line(1.1, neurons=3)))
    cases = (raised, line(0, 50)), (raised, line(0.5, 50)), (ahead, line(0.6)), (ahead, line(0.8))
    earned = [finish(mark_exercise(*each)).points for each in (*cases, (too_large, line(1.1, neurons=3)))]
    assert earned == [0, 5, 0, 5, 0]


def test_the_goals_in_a_students_file_do_not_count():
    work = answered(line(0.5))
    work = replace(work, exercise=replace(work.exercise, goal=Goal("worst", 9), points=100, partial=1))
    assert points(work) == [1, 0]


def test_work_stays_with_its_exercise_when_the_assignment_changes():
    work = answered(line(1.1), line(-2.1))
    assert points(work, assignment.move(HOMEWORK, 1)) == [6, 4]
    assert points(work, assignment.remove(HOMEWORK)) == [6]
    longer = assignment.add(HOMEWORK, [problem("Up again", 1.1)])
    assert points(work, longer) == [4, 6, 0]
    assert finish(mark_assignment(longer, work))[2].feedback == NO_WORK


def test_a_lone_network_answers_only_a_lone_exercise():
    assert points(line(1.1)) == [0, 0]
    assert points(line(-2.1), assignment.remove(HOMEWORK)) == [6]


def test_an_exercise_from_before_points_is_all_or_nothing():
    old = explorer.load(SAVED / "exercise.nnx")
    easier = replace(old, exercise=replace(old.exercise, goal=replace(old.exercise.goal, value=0.8)))
    assert (points(old, old), points(old, easier)) == ([0], [10])  # Its error is 0.756, and the start's 2.24.


def test_all_work_is_saved_and_none_is_handed_out(tmp_path):
    explorer.save(answered(line(0.5), line(-2.1)), tmp_path / "work.nnx")
    assert points(explorer.load(tmp_path / "work.nnx")) == [1, 6]
    assert not any(one.scene.network.hidden_units for one in assignment.problems(for_students(HOMEWORK)))
    assert assignment.go_to(HOMEWORK, 1).same_work(HOMEWORK)
    assert not answered(line(1), None).same_work(answered(None, line(1)))


def test_limits(tmp_path):
    with pytest.raises(InputError, match="up to 20 exercises"):
        assignment.add(HOMEWORK, [problem("", 1)] * 19)
    with pytest.raises(InputError, match="of which one is open"):
        explorer.save(Document(HOMEWORK.scene, later=HOMEWORK.later), tmp_path / "none.nnx")
    for settings in {"points": 0}, {"points": float("nan")}, {"partial": 1.5}:
        with pytest.raises(InputError):
            problem("", 1, **settings)


@pytest.mark.slow
def test_the_courses_exercises_earn_all_when_solved_and_nothing_untouched(tmp_path):
    built = [finish(exercises.build_problem(one)) for one in exercises.exercises()]
    explorer.save(assignment.add(blank_document(), built), tmp_path / "all.nnx")
    course = explorer.load(tmp_path / "all.nnx")
    assert points(course, course) == [10] * len(built)
    assert points(for_students(course), course) == [0] * len(built)
    assert not exercises.source_of(for_students(course))
