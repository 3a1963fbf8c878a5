"""Exporting from the window."""

import io
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from msgspec.structs import replace
from PySide6.QtCore import QMimeData, QObject
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QApplication, QWidget

from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.topics.registry import VIEWS, main_view
from explorer.ui import keys
from explorer.ui.shell.dock import Dock
from explorer.ui.shell.shell import Shell
from explorer.ui.widgets.choices import choose
from explorer.ui.widgets.controls import finish_typing
from explorer.work import Work, held_at

if TYPE_CHECKING:
    from explorer.export.request import ExportOptions, ExportRequest
    from explorer.ui.exporting.dialog import ExportDialog

T = TypeVar("T")


class Exporter(QObject):
    def __init__(self, window: Shell) -> None:
        super().__init__(window)
        self._window = window
        self._used = ""
        """The view that last had the focus."""
        self.dialog: ExportDialog | None = None
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._notice)

    def open(self) -> None:
        finish_typing()
        dialog = self._dialog()
        dialog.show()
        dialog.raise_()
        dialog.activateWindow()

    def open_deck(self) -> None:
        from explorer.ui.exporting.form import DECKS

        form = self._dialog().form
        if form.format not in DECKS:
            choose(form.kind, DECKS[0])
            form.changed.emit()
        self.open()

    def copy(self) -> None:
        """The panel last used, or else the main plot, with the size and the colours set in the dialog."""
        from explorer.export.request import ExportOptions

        finish_typing()
        scene = self._window.workspace.scene
        try:
            options = self._dialog().form.options(scene, own_panels=True)
        except InputError:
            options = ExportOptions()
        # A title is for one figure, and would be a surprise on the next.
        panels = (self._used,) if self._window.docks.is_in_front(self._used) else ()
        options = replace(options, panels=panels, title="", axis_names=("", "", ""))
        title = VIEWS[panels[0] if panels else main_view(scene)].title
        self._run("Copying the figure", _copies(scene, options), partial(self._put, title))

    def save_code(self) -> None:
        from explorer.export import formats
        from explorer.export.request import ExportRequest

        window, document = self._window, self._window.workspace.document

        def start(path: Path) -> None:
            work = formats.export(document, path, ExportRequest(dialect=document.scene.view.dialect))
            self._run(f"Saving {path.name}", work, report)

        def report(paths: list[Path]) -> None:
            window.show_status(f"Saved {' and '.join(map(str, paths))}")

        window.files.ask_where("Save the code", "Python source (*.py)", "net.py", start)

    def _put(self, title: str, copies: tuple[QImage, bytes, bytes]) -> None:
        image, png, svg = copies
        data = QMimeData()
        data.setImageData(image)
        data.setData("image/png", png)
        data.setData("image/svg+xml", svg)
        QGuiApplication.clipboard().setMimeData(data)
        # On a Mac, Qt offers other programs only the image, as TIFF.
        self._window.show_status(f"Copied as {'a picture' if keys.MAC else 'PNG and SVG'}: {title}")

    def _dialog(self) -> "ExportDialog":
        from explorer.ui.exporting.dialog import ExportDialog

        if not self.dialog:
            self.dialog = ExportDialog(self._window, self._window.workspace, self._window.settings)
            self.dialog.wanted.connect(self._ask_where)
        return self.dialog

    def _ask_where(self, order: "ExportRequest", suffix: str) -> None:
        from explorer.export import formats
        from explorer.export.faults import export_warning
        from explorer.export.formats import FORMATS

        window = self._window
        document = window.workspace.document

        def work(path: Path) -> Work[tuple[str, list[Path]]]:
            warning = yield from held_at(None, export_warning(document, order, suffix))
            return warning, (yield from formats.export(document, path, order))

        def done(outcome: tuple[str, list[Path]]) -> None:
            warning, paths = outcome
            window.show_status(
                f"Exported {paths[0]}" + "".join(f", and {p.name} beside it" for p in paths[1:])
            )
            if warning:
                window.show_error(f"{paths[0].name} was exported. {warning}")

        def start(path: Path) -> None:
            self._dialog().accept()
            self._run(f"Exporting {path.name}", work(path), done)

        name = f"{window.files.stem}.{suffix}"
        window.files.ask_where("Export", f"{FORMATS[suffix]} (*.{suffix})", name, start)

    def _notice(self, _: QWidget | None, widget: QWidget | None) -> None:
        while widget and not isinstance(widget, Dock):
            widget = widget.parentWidget()
        if isinstance(widget, Dock) and widget.spec.id in VIEWS:
            self._used = widget.spec.id

    def _run(self, title: str, work: Work[T], then: Callable[[T], object]) -> None:
        cancelled = partial(self._window.show_status, "The export was cancelled")
        self._window.workspace.tasks.run(title, work, then, key="export", cancelled=cancelled)


def _copies(scene: Scene, options: "ExportOptions") -> Work[tuple[QImage, bytes, bytes]]:
    from explorer.export import page_layout, render

    sheet, png, svg = (yield from page_layout.draw_page(scene, options)), io.BytesIO(), io.BytesIO()
    yield from render.write(sheet, options, png, "png")
    yield from render.write(sheet, options, svg, "svg")
    return QImage.fromData(png.getvalue()), png.getvalue(), svg.getvalue()
