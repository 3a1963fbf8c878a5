"""Depth in the window: its examples, the views inside a network, and the comparison of shapes."""
