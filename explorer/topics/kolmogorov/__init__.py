"""Kolmogorov networks: the table that gives the idea, the shifted patterns, and the exact inner function."""
