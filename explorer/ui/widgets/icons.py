"""The Material Design icons, from QtAwesome's files: importing it loads all of Qt and a dozen fonts."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontDatabase, QIcon, QPainter, QPixmap

from explorer.figures.themes import Theme
from explorer.ui.widgets.painting import colour

SIDE = 64
"""Pixels. Qt shrinks the picture to suit the button and the screen."""


@cache
def _glyphs() -> tuple[QFont, dict[str, str]]:
    """The font, and the code point of each name, in hexadecimal."""
    package = find_spec("qtawesome")
    assert package and package.origin
    fonts = Path(package.origin).with_name("fonts")
    (file,), (names,) = fonts.glob("materialdesignicons6-*.ttf"), fonts.glob("materialdesignicons6-*.json")
    font = QFont(QFontDatabase.applicationFontFamilies(QFontDatabase.addApplicationFont(str(file))))
    font.setPixelSize(SIDE * 7 // 8)
    return font, msgspec.json.decode(names.read_bytes())


@cache
def icon(name: str, theme: Theme) -> QIcon:
    font, codes = _glyphs()
    result = QIcon()
    for mode, ink in (QIcon.Mode.Normal, theme.muted), (QIcon.Mode.Active, theme.ink):
        picture = QPixmap(SIDE, SIDE)
        picture.fill(Qt.GlobalColor.transparent)
        with QPainter(picture) as painter:
            painter.setFont(font)
            painter.setPen(colour(ink))
            painter.drawText(picture.rect(), Qt.AlignmentFlag.AlignCenter, chr(int(codes[name], 16)))
        result.addPixmap(picture, mode)
    return result
