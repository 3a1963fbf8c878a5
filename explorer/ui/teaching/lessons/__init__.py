"""Lessons in the window: the gallery, the Lesson dock and their menu."""

from explorer.ui.shell.topic import Topic
from explorer.ui.teaching.lessons.dock import LessonPanel
from explorer.ui.teaching.lessons.gallery import GalleryPanel
from explorer.ui.teaching.lessons.guide import Guide

TOPIC = Topic("&Lessons", lambda window: Guide(window).commands, (LessonPanel, GalleryPanel))
