"""Cascade-correlation (Fahlman and Lebiere, 1990): a network that grows one hidden unit at a time."""

from explorer.learning.cascade.growth import Grown, Growth, Outcome, cascade, grow
from explorer.learning.cascade.options import PRESETS, Options, preset

__all__ = ["PRESETS", "Grown", "Growth", "Options", "Outcome", "cascade", "grow", "preset"]
