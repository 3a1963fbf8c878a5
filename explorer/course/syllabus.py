"""The order of the course: its parts, their lessons, and the exercise that follows each lesson."""

from typing import NamedTuple

from explorer.course.exercises import BundledExercise, find_exercise
from explorer.course.lesson import Lesson, lessons

PARTS = {
    1: "What one neuron can do",
    4: "From layers to towers",
    7: "Data, limits and ReLUs",
    10: "Depth, and other designs",
    13: "How large must a network be?",
}
"""The heading of each part, by the number of its first lesson."""


class CourseItem(NamedTuple):
    key: str
    """What a student's progress is kept by, such as `lesson-5` or `exercise-xor`."""
    source: Lesson | BundledExercise
    number: int
    """Of the lesson, or of the lesson that the exercise follows."""
    tasks: tuple[int, ...]
    """The indices of the steps that can be ticked. An exercise is one such step."""

    @property
    def is_lesson(self) -> bool:
        return isinstance(self.source, Lesson)

    @property
    def name(self) -> str:
        return (
            f"Lesson {self.number}: {self.source.title}"
            if self.is_lesson
            else f"Exercise: {self.source.title}"
        )


def syllabus() -> list[CourseItem]:
    """Lists the lessons and the exercises in the order in which a student takes them."""
    items = []
    for lesson in lessons():
        tasks = tuple(index for index, step in enumerate(lesson.script) if step.task)
        items.append(CourseItem(f"lesson-{lesson.number}", lesson, lesson.number, tasks))
        if name := lesson.exercise:
            items.append(CourseItem(f"exercise-{name}", find_exercise(name), lesson.number, (0,)))
    return items
