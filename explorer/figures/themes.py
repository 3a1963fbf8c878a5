"""Light and dark colours. Blue is negative and orange positive: colour-blind readers can tell them apart."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from explorer.figures.marks import ColourScale, Pixels, rgba

FONT = "Inter"


@dataclass(frozen=True)
class Theme:
    name: str
    paper: str
    """Behind a plot."""
    panel: str
    """Behind controls."""
    ink: str
    muted: str
    """Ticks and secondary text."""
    rule: str
    """Grid lines and borders."""
    accent: str
    """The network, and whatever is in focus."""
    lit: str
    """Whatever is selected."""
    alert: str
    negative: str
    positive: str
    series: tuple[str, ...]
    diverging: tuple[str, ...]

    @cached_property
    def _table(self) -> Pixels:
        stops = np.array([rgba(colour) for colour in self.diverging])
        at, known = np.linspace(0, 1, 1023), np.linspace(0, 1, len(stops))
        return np.stack([np.interp(at, known, channel) for channel in stops.T], 1).round().astype(np.uint8)

    def fade(self, colour: str, strength: float) -> str:
        """Mixes a colour with the paper's. It stays opaque, since translucent lines show their joints."""
        own, paper = (rgba(each)[:3].astype(int) for each in (colour, self.paper))
        return "#" + (paper + strength * (own - paper)).round().astype(np.uint8).tobytes().hex()

    def scale(self, low: float, high: float, strength: float = 1) -> ColourScale:
        """Colours for values from low to high.

        A range that reaches zero gets the part of the diverging scale that keeps zero neutral; one that
        does not gets the whole half of its sign.
        """
        reach = max(abs(low), abs(high))
        first, last = (0 if low >= 0 else low / reach), (0 if high <= 0 else high / reach)
        start, stop = (round((end + 1) * 511) for end in (first, last))
        table, paper = self._table[start : stop + 1], rgba(self.paper).astype(int)
        return ColourScale(low, high, (paper + strength * (table - paper)).round().astype(np.uint8), strength)

    def rescale(self, scale: ColourScale, low: float, high: float) -> ColourScale:
        """The scale over another range. One with its own colours, such as a picture's greys, keeps them."""
        if np.array_equal(scale.table, self.scale(scale.low, scale.high, scale.strength).table):
            return self.scale(low, high, scale.strength)
        return ColourScale(low, high, scale.table, scale.strength)


LIGHT = Theme(
    name="light",
    paper="#ffffff",
    panel="#f4f5f8",
    ink="#1c2230",
    muted="#5d6678",
    rule="#dde1e8",
    accent="#2563d9",
    lit="#a63bd4",
    alert="#c92a3d",
    negative="#2b74c4",
    positive="#e57a12",
    series=("#2563d9", "#0e9873", "#d4579b", "#b8860b"),
    diverging=("#123f7d", "#2b74c4", "#8fc0ea", "#f3f1ec", "#fbc57c", "#ee8420", "#a8400a"),
)
DARK = Theme(
    name="dark",
    paper="#14171e",
    panel="#1d212b",
    ink="#e8ebf2",
    muted="#9ba4b6",
    rule="#313747",
    accent="#62a0ff",
    lit="#dc8cff",
    alert="#ff7585",
    negative="#58a6f0",
    positive="#ffa040",
    series=("#62a0ff", "#3fd0a4", "#f58cc3", "#e8c24a"),
    diverging=("#a5dcff", "#4a9ce8", "#3f6fb0", "#676d7d", "#b5733a", "#ee8f2e", "#ffdc94"),
)
THEMES = {theme.name: theme for theme in (LIGHT, DARK)}
