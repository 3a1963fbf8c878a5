"""The Material Design icons, in a theme's colours."""

from functools import cache

import qtawesome
from PySide6.QtGui import QIcon

from explorer.figures.themes import Theme


@cache
def icon(name: str, theme: Theme) -> QIcon:
    return qtawesome.icon(f"mdi6.{name}", color=theme.muted, color_active=theme.ink)
