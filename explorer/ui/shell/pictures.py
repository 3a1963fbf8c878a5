"""Pictures of a panel or of the whole window, as they are on screen."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer
from PySide6.QtGui import QGuiApplication, QImage, QImageWriter

from explorer.atomic import atomic_write
from explorer.ui.panels.panel import Panel
from explorer.ui.shell.shell import Shell


def copy_picture(shell: Shell, panel: Panel | None) -> None:
    QGuiApplication.clipboard().setImage(_picture(shell, panel))
    shell.show_status("Copied the picture")


def save_picture(shell: Shell, panel: Panel | None) -> None:
    picture, name = _picture(shell, panel), panel.title.lower().replace(" ", "-") if panel else "window"

    def write(path: Path) -> None:
        shell.workspace.tasks.run_file(
            partial(_write_png, picture, path), lambda _: shell.show_status(f"Saved {path}")
        )

    shell.files.ask_where("Save picture", "PNG images (*.png)", f"{name}.png", write)


def _picture(shell: Shell, panel: Panel | None) -> QImage:
    return panel.picture() if panel else shell.grab().toImage()


def _write_png(picture: QImage, path: Path) -> None:
    buffer = QBuffer()
    QImageWriter(buffer, b"png").write(picture)
    with atomic_write(path) as file:
        file.write(buffer.data().data())
