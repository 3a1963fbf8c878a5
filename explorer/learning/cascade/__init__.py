"""Cascade-correlation (Fahlman and Lebiere, 1990): a network that grows one hidden unit at a time."""
