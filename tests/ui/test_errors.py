import subprocess
import sys
import threading

import pytest
from PySide6.QtCore import QTimer

from explorer import cli
from explorer.document import file
from explorer.ui import log
from explorer.ui.errors import Errors
from tests.systems import windows_only
from tests.ui.driver import click, enter, settle, wait_for


def fail(text):
    raise LookupError(text)


def test_errors_on_any_thread_are_logged_and_told_once_and_the_work_is_kept(window, tmp_path, monkeypatch):
    for module, hook in (sys, "excepthook"), (sys, "unraisablehook"), (threading, "excepthook"):
        monkeypatch.setattr(module, hook, getattr(module, hook))
    Errors(window, tmp_path)
    enter(window, "Formula", "x + y")
    document, path = window.workspace.document, tmp_path / "errors.log"
    causes = {
        "slot": lambda: QTimer.singleShot(0, lambda: fail("slot")),
        "job": lambda: window.workspace.worker.submit(print, map(fail, ["job"])),
        "chore": lambda: window.workspace.tasks.run_file(lambda: fail("chore")),
        "thread": lambda: threading.Thread(target=fail, args=["thread"]).start(),
    }
    for name, cause in causes.items():
        cause()
        wait_for(window.banner.isVisible)
        assert f"LookupError: {name}" in window.banner.text.text() and str(path) in window.banner.text.text()
        click(window, "Dismiss the message")
        cause()
        wait_for(lambda name=name: name in window.statusBar().currentMessage())
        assert window.banner.isHidden() and path.read_text().count(f"LookupError: {name}") == 1
    settle(window)
    (copy,) = (tmp_path / "settings/unsaved").glob("*.nnx")
    assert window.workspace.document is document and file.read(copy).same_work(document)
    assert path.read_text().count("in fail\n") == len(causes)


def test_the_log_is_bounded_and_may_be_unwritable(tmp_path):
    for _ in range(40):
        log.record(ValueError("x" * 50_000), tmp_path)
    assert log.LIMIT < sum(path.stat().st_size for path in tmp_path.iterdir()) <= 2 * log.LIMIT
    assert "could not be logged" in log.record(ValueError(), tmp_path / "errors.log")


def test_a_caller_of_main_gets_the_error_itself(monkeypatch):
    monkeypatch.setattr(cli, "_parser", lambda _: fail("parser"))
    with pytest.raises(LookupError):
        cli.main(["report"])


@pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere, the app's folder cannot be moved")
def test_the_command_line_prints_one_line_and_a_crash_leaves_a_trace(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    folder = tmp_path / "nn-explorer"
    script = (
        "import atexit, os, pathlib; from explorer import cli; from explorer.ui import log\n"
        f"log.trace_crashes(pathlib.Path({str(folder)!r})); atexit.register(lambda: os.abort())\n"
        "cli._parser = lambda _: 1 / 0; cli.main()"
    )
    run = subprocess.run([sys.executable, "-c", script, "report"], capture_output=True, text=True)
    (line,) = run.stderr.splitlines()
    assert "ZeroDivisionError" in line and line.endswith(str(folder / "errors.log"))
    assert "Traceback" in (folder / "errors.log").read_text()
    assert "Fatal Python error: Aborted" in (folder / "crashes.log").read_text()


@windows_only
def test_a_harmless_com_exception_is_not_taken_for_a_crash(tmp_path):
    script = (
        "import contextlib, ctypes, pathlib, sys; from explorer.ui import log\n"
        "log.trace_crashes(pathlib.Path(sys.argv[1]))\n"
        "with contextlib.suppress(OSError): ctypes.windll.kernel32.RaiseException(0x8001010D, 0, 0, None)"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path], check=True)
    assert not list(tmp_path.iterdir())
