"""Starting the application."""

import ctypes
import gc
import signal
import sys
from pathlib import Path

# Before Qt: once PySide6 is loaded, it reads the source of every module that is imported, all SciPy's too.
import explorer.topics.registry  # noqa: F401

# isort: split
from PySide6.QtGui import QFontDatabase, QIcon
from PySide6.QtWidgets import QApplication

from explorer.document import file
from explorer.document.document import Document
from explorer.learning import blas
from explorer.resources import FONTS, RESOURCES
from explorer.ui.application import Application
from explorer.ui.errors import Errors
from explorer.ui.launch import check_display
from explorer.ui.log import trace_crashes
from explorer.ui.memory import Collector
from explorer.ui.settings import home, settings, welcomes
from explorer.ui.window import MainWindow


def run(first: Path | Document | None = None) -> int:
    check_display()
    trace_crashes(home())
    application = Application()
    # Qt's loop would never notice Ctrl+C. Unsaved work survives this, as it does any kill.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    window = open_window(home(), first, starting=True)
    gc.freeze()  # What is there now stays, so no collection need look through it.
    Errors(window, home())
    application.file_chosen.connect(window.files.open)
    status = application.exec()
    window.leave()
    return status


def open_window(folder: Path, first: Path | Document | None = None, starting: bool = False) -> MainWindow:
    """A window that keeps its settings in `folder`. The QApplication must exist.

    When the app is `starting` with nothing to open, it shows the gallery of lessons.
    """
    _keep_responsive()
    for font in FONTS:
        QFontDatabase.addApplicationFont(str(font))
    QApplication.setWindowIcon(QIcon(str(RESOURCES / "icon.svg")))
    window = MainWindow(settings(folder))
    Collector(window, window.workspace)
    window.show()  # First, so that the docks are placed in the room that there really is.
    if isinstance(first, Document):
        window.files.new(first)
    else:
        window.files.start(first)
    if starting and first is None and welcomes(window.settings):
        window.guide.browse()
    window.workspace.changed.emit()
    return window


def _keep_responsive() -> None:
    """With the defaults, a busy worker starves the window of the interpreter and of cores."""
    blas.one_thread_for_good()
    if sys.platform == "win32":
        # Python rounds its waits down to whole milliseconds, and Windows rounds them up to 15.6 unless asked.
        sys.setswitchinterval(0.001)
        ctypes.windll.winmm.timeBeginPeriod(1)
    else:
        sys.setswitchinterval(0.0005)


def _run_on_copy(path: Path) -> int:
    """Opens the temporary file that `explorer.show` has written, and deletes it."""
    try:
        document = file.read(path)
    finally:
        path.unlink()
    return run(document)


if __name__ == "__main__":
    sys.exit(_run_on_copy(Path(sys.argv[1])))
