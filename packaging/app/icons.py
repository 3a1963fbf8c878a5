"""The icon in each system's format, drawn from resources/icon.svg."""

from PIL import Image
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer

SIDE = 1024


def write(svg, folder):
    """icon.ico and icon.icns, each with every size that its system asks for."""
    canvas = QImage(SIDE, SIDE, QImage.Format.Format_RGBA8888)
    canvas.fill(0)
    with QPainter(canvas) as painter:
        QSvgRenderer(str(svg)).render(painter)
    picture = Image.frombytes("RGBA", (SIDE, SIDE), bytes(canvas.constBits()))
    picture.save(folder / "icon.ico")
    # The Dock's icons fill 824 pixels of 1,024.
    inset = Image.new("RGBA", picture.size)
    inset.paste(picture.resize((824, 824)), (100, 100))
    inset.save(folder / "icon.icns")
