"""How an exported figure looks."""

from typing import Literal

from msgspec import Struct

from explorer.errors import InputError

PIXELS_PER_INCH = 96
LARGEST = (8192, 7680 * 5760)
"""Pixels along a side, and in all: 8K at 4:3."""


class ExportOptions(Struct, frozen=True):
    panels: tuple[str, ...] = ()
    """Names of views, side by side. An empty tuple stands for the scene's main plot."""
    size: tuple[float, float] = (40 / 3, 7.5)
    """In inches. Marks are measured in pixels of 1/96 inch, whatever the resolution."""
    dpi: float = 144
    theme: Literal["light", "dark"] = "light"
    transparent: bool = False
    text_size: float = 14
    """In points."""
    title: str = ""
    axis_names: tuple[str, str, str] = ("", "", "")
    """For x, y and z. An empty one keeps the figure's own."""

    def check(self) -> None:
        """Refuses options that make no sense."""
        if not (len(self.size) == 2 and all(1 <= side <= 100 for side in self.size)):
            raise InputError("The width and the height must be from 1 to 100 inches.")
        if not 10 <= self.dpi <= 2400:
            raise InputError("The resolution must be from 10 to 2,400 dots per inch.")
        if not 4 <= self.text_size <= 72:
            raise InputError("The text size must be from 4 to 72 points.")
        if self.theme not in ("light", "dark"):
            raise InputError(f"There is no theme {self.theme!r}. Choose light or dark.")
        if len(self.axis_names) != 3:
            raise InputError("There must be three axis names, for x, y and z. Any may be empty.")
        if len(self.panels) > self.size[0]:
            raise InputError(f"{len(self.panels)} panels need a width of at least {len(self.panels)} inches.")

    @property
    def resolution(self) -> tuple[int, int]:
        """An image's width and height in pixels. Refuses one past 8K."""
        self.check()
        width, height = (round(side * self.dpi) for side in self.size)
        if max(width, height) > LARGEST[0] or width * height > LARGEST[1]:
            raise InputError(
                f"An image of {width:,} × {height:,} pixels is past the limit of 8K. "
                "Lower the size or the resolution, or export SVG or PDF."
            )
        return width, height
