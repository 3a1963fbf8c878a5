"""Cascade-correlation: its growth, its race against backpropagation, and their figures."""
