"""How an exported figure looks."""

from collections.abc import Generator
from typing import Literal, TypeAlias, TypeVar

from msgspec import Struct

T = TypeVar("T")
Work: TypeAlias = Generator[float | None, None, T]
"""Yields often, with the share that is done where it knows, and returns its result. Closing it cancels it."""


class Options(Struct, frozen=True):
    panels: tuple[str, ...] = ()
    """Names of views, side by side. None stands for the scene's main plot."""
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
