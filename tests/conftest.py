"""What every test run has: a private screen, private settings, repeatable examples and no time limits."""

import os
import tempfile
from contextlib import ExitStack
from types import SimpleNamespace
from unittest import mock

import pytest
from hypothesis import settings
from PySide6.QtCore import QCoreApplication, Qt

from explorer.learning import blas
from tests.clocks import counting_clock
from tests.display import virtual_display

USER_FOLDERS = ["XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "MPLCONFIGDIR"]

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")


def pytest_addoption(parser):
    parser.addoption("--desktop", action="store_true", help="use a small screen with a window manager")


def pytest_configure(config):
    # A fixture would be too late: Matplotlib reads its folder when a test module imports it.
    run = ExitStack()
    config.add_cleanup(run.close)
    home = run.enter_context(tempfile.TemporaryDirectory(prefix="nn-explorer-", ignore_cleanup_errors=True))
    folders = {name: tempfile.mkdtemp(prefix=name, dir=home) for name in USER_FOLDERS}
    # Tests have the cores already, and some watch what is drawn in their own process.
    run.enter_context(mock.patch.dict(os.environ, folders, LOKY_MAX_CPU_COUNT="1"))
    blas.one_thread_for_good()  # The workers fill the cores already, and BLAS threads spin as they wait.
    # The system's own dialogs are no widgets, so a test could neither see nor answer them.
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeMenuBar)  # Nor is a Mac's menu bar.
    run.enter_context(virtual_display(config.getoption("desktop")))


@pytest.fixture(autouse=True)
def counted_time(monkeypatch):
    """For the work that stops after so many seconds."""
    for name in (
        "topics.approximation.scaling.monotonic",
        "topics.cascade.race.thread_time",
    ):
        monkeypatch.setattr(f"explorer.{name}", counting_clock())
    for name in ("learning.fitting.time", "learning.cascade.growth.time"):
        monkeypatch.setattr(f"explorer.{name}", SimpleNamespace(monotonic=counting_clock()))
