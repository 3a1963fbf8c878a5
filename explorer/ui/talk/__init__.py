"""Capturing and presenting steps."""
