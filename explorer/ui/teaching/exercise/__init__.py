"""Exercises in the window: making one, solving one, and marking what comes back."""

from explorer.ui.shell.topic import Topic
from explorer.ui.teaching.exercise.dock import ExercisePanel
from explorer.ui.teaching.exercise.menu import Exercises

TOPIC = Topic("&Lessons", lambda window: Exercises(window).commands, (ExercisePanel,))
