"""Lessons in the window: the gallery, the Lesson dock and their menu."""

from explorer.ui.course.dock import LessonPanel
from explorer.ui.course.gallery import GalleryPanel
from explorer.ui.course.guide import Guide
from explorer.ui.topics import Topic

TOPIC = Topic("&Lessons", lambda window: Guide(window).commands, (LessonPanel, GalleryPanel))
