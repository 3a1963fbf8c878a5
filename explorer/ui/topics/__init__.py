"""Each topic's panels and commands."""
