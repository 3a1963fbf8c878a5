"""Approximation: how many neurons an error takes, and error against size."""
