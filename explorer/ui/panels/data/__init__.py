"""Data as a target: reading a table, its controls, and painting points."""
