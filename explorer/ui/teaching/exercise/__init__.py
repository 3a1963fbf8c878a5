"""Exercises in the window: making one, solving one, and marking what comes back."""
