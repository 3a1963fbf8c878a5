"""Threshold logic: truth tables, separability, the Boolean functions and the hidden space."""
