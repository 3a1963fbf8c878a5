"""The lessons and exercises that come with the app."""

from explorer.course.lesson import Cover, Lesson, building, find, lessons, read
from explorer.course.scenes import scene_from

__all__ = ["Cover", "Lesson", "building", "find", "lessons", "read", "scene_from"]
