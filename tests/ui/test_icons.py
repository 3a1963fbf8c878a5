"""The icons that come with the app."""

import numpy as np
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QImage

from explorer.figures.themes import DARK, LIGHT
from explorer.resources import RESOURCES
from explorer.ui.widgets.icons import icon


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_every_icon_is_drawn_in_the_themes_colours_at_the_screens_density(qapp, theme):
    paths = list((RESOURCES / "icons").glob("*.svg"))
    assert paths
    for path in paths:
        for mode, colour in (QIcon.Mode.Normal, theme.muted), (QIcon.Mode.Active, theme.ink):
            image = icon(path.stem, theme).pixmap(QSize(16, 16), 2, mode).toImage()
            assert image.size() == QSize(32, 32)
            image.convertTo(QImage.Format.Format_RGBA8888)
            pixels = np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)
            solid = pixels[pixels[:, 3] == 255, :3]
            assert 0 < len(solid) < len(pixels) / 2
            assert {f"#{pixel.tobytes().hex()}" for pixel in solid} == {colour.lower()}
