"""Lessons in the window: the gallery, the Lesson panel and their menu."""
