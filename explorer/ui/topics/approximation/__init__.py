"""Approximation in the window: "How many neurons do I need?", and error against size."""
