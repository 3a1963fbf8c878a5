"""Figures as data: marks that the screen and the file renderers both draw."""
