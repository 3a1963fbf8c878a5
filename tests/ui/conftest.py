import gc

import pytest
from PySide6.QtCore import QEvent
from PySide6.QtTest import QTest

from explorer.ui.app import open_window
from tests.ui.driver import settle


@pytest.fixture
def launch(qapp, qtbot, tmp_path):
    """Opens windows that share a folder of settings, and closes them afterwards."""
    windows = []

    def opened(path=None):
        window = open_window(tmp_path / "settings", path)
        windows.append(window)
        window.activateWindow()
        assert QTest.qWaitForWindowActive(window)
        settle(window)
        return window

    yield opened
    for window in windows:
        window.leave()
        window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)


@pytest.fixture
def window(launch):
    return launch()
