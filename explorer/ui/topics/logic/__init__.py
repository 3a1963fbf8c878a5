"""The docks of threshold logic."""
