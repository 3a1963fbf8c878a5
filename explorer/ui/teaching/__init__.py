"""Lessons, talks and exercises in the window."""
