"""Every task of every lesson is done through the window, and is ticked then and not before.

The module `lesson_NN` has a list `MOVES`, with a function for each step that has checks, and None for others.
"""

from importlib import import_module

import pytest
from PySide6.QtCore import Qt

from explorer import course
from tests.student.student import Student
from tests.ui.driver import click, press, settle, wait_for


@pytest.mark.parametrize("lesson", course.lessons(), ids=lambda lesson: f"{lesson.number:02}")
def test_each_task_is_ticked_when_it_is_done(window, lesson):
    window.resize(1366, 736)
    press(window, Qt.Key.Key_F1)
    click(window, f"Lesson {lesson.number}: {lesson.title}")
    wait_for(lambda: window.guided)
    student, reader = Student(window), window.guide.reader
    moves, card = import_module(f"tests.student.lesson_{lesson.number:02}").MOVES, reader.panel.card
    for index, (step, move) in enumerate(zip(reader.steps, moves, strict=True)):
        student.wait()
        where = f"step {index + 1}"
        assert step.answer and (step.checks or step.choices) and bool(step.checks) == bool(move), where
        assert all(choice.reason for choice in step.choices) and bool(step.notice) == bool(step.checks), where
        assert not card.met and index not in reader.ticks.of(reader.key), where
        if step.needs and step.checks:
            assert reader.spotlight.pointed is student.find(step.needs[0]), where
        if move:
            move(student)
            settle(window)
            assert card.met == set(range(len(step.checks))), where
            assert card.reply.text() and not reader.spotlight.pointed, where
        for number, choice in sorted(enumerate(step.choices, 1), key=lambda each: each[1].right):
            assert not card.done, where
            button = card.choices[number - 1]
            assert button.sizeHint().width() <= button.width() + 8, f"{where}: “{choice.text}” is clipped"
            student.click(f"Choice {number}")
            if choice.right:
                break
        assert index in reader.ticks.of(reader.key), where
        if index + 1 < len(moves):
            student.click("Next step")
