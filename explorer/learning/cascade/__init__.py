"""Cascade-correlation (Fahlman and Lebiere, 1990): a network that grows one hidden unit at a time."""

from explorer.learning.cascade.growth import CascadeOutcome, Grown, Growth, cascade, grow
from explorer.learning.cascade.options import PRESETS, CascadeOptions, preset

__all__ = ["PRESETS", "CascadeOptions", "CascadeOutcome", "Grown", "Growth", "cascade", "grow", "preset"]
