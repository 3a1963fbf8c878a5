"""Faster ways to evaluate networks of particular forms on a grid."""
