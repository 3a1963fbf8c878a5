"""The lessons and exercises that come with the app."""

from explorer.course.lesson import Cover, Lesson, build_lesson, find, lessons, read
from explorer.course.scenes import scene_from

__all__ = ["Cover", "Lesson", "build_lesson", "find", "lessons", "read", "scene_from"]
