"""Figures and networks, into files for other programs."""
