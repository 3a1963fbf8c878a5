import gc
import threading

import pytest
from PySide6.QtCore import QEvent

from explorer.ui.app import open_window
from tests.clocks import HUNG_MS
from tests.ui.driver import settle, wait_for


@pytest.fixture(autouse=True)
def lasting_messages(monkeypatch):
    for name in ("shell.shell.STATUS_MS", "editor.canvas.NOTE_MS"):
        monkeypatch.setattr(f"explorer.ui.{name}", HUNG_MS)


@pytest.fixture
def launch(qapp, qtbot, tmp_path):
    """Opens windows that share a folder of settings, and closes them afterwards. Nothing may outlive them."""
    windows, threads, widgets = [], set(threading.enumerate()), set(qapp.allWidgets())

    def opened(path=None):
        window = open_window(tmp_path / "settings", path)
        windows.append(window)
        window.activateWindow()
        wait_for(lambda: window.isActiveWindow() or qapp.activeModalWidget())  # A file may bring a dialog.
        settle(window)
        return window

    yield opened
    for window in windows:
        window.leave()
        window.workspace._rest.stop()  # A gesture that a test left open must not come to rest in the next.
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    if set(qapp.allWidgets()) - widgets:
        gc.collect()
    new = [thread.name for thread in set(threading.enumerate()) - threads]
    # The pool of `explorer.threads` belongs to the process, and starts its threads on first use.
    assert not [name for name in new if not name.startswith("chunks_")], "threads were left running"
    assert not set(qapp.allWidgets()) - widgets, "widgets were left behind"


@pytest.fixture
def window(launch):
    return launch()
