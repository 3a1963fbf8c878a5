"""Scenes made into figures, coarse to fine, off the GUI thread."""
