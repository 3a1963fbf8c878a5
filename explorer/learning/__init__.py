"""Generators of better Networks."""
