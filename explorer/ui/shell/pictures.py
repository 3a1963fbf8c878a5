"""Pictures of a panel or of the window, as they are on screen."""

from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QImage, QImageWriter

from explorer.atomic import atomic_write


def write_png(picture: QImage, path: Path) -> None:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(picture)
    with atomic_write(path) as file:
        file.write(buffer.data().data())
