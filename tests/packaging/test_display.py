import subprocess
import sys
import time
from pathlib import Path

import pytest
from PySide6.QtGui import QOpenGLContext

from tests.clocks import HUNG

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tests run on Xvfb")

SHOW_A_WINDOW = """
import os, socket, struct
from PySide6.QtWidgets import QApplication, QWidget
from tests.display import virtual_display
with virtual_display():
    application, window = QApplication(), QWidget()
    window.show()
    with socket.socket(socket.AF_UNIX) as client:
        client.connect("/tmp/.X11-unix/X" + os.environ["DISPLAY"][1:])
        print(*struct.unpack("i", client.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 4)), flush=True)
    {}
application.processEvents()
"""


def is_running(pid):
    try:
        return bool(Path(f"/proc/{pid}/cmdline").read_bytes())
    except OSError:
        return False


def test_the_screen_is_large_and_has_opengl(qapp):
    screen = qapp.primaryScreen()
    assert (qapp.platformName(), screen.size().toTuple(), screen.depth()) == ("xcb", (1920, 1200), 24)
    assert QOpenGLContext().create()


@pytest.mark.parametrize(("ending", "status"), [("pass", 0), ("os.kill(os.getpid(), 9)", -9)])
def test_the_server_ends_with_the_process(ending, status, pytestconfig):
    command = [sys.executable, "-c", SHOW_A_WINDOW.format(ending)]
    child = subprocess.run(command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE)
    assert child.returncode == status
    server, give_up = int(child.stdout), time.monotonic() + HUNG
    while is_running(server) and time.monotonic() < give_up:
        time.sleep(0.01)
    assert server > 0 and not is_running(server)
