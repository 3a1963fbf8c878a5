"""Exercises in the window: making one, solving one, and marking what comes back."""

from explorer.ui.exercise.dock import ExercisePanel
from explorer.ui.exercise.menu import Exercises
from explorer.ui.topics import Topic

TOPIC = Topic("&Lessons", lambda window: Exercises(window).commands, (ExercisePanel,))
