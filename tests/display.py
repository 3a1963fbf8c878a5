"""A screen for tests and benchmarks. Qt's offscreen platform will not do, as it has no OpenGL."""

import os
import socket
import struct
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager, nullcontext
from unittest import mock

# With -terminate the server lasts as long as its clients, however they end. Killing it instead
# would break the connection that Qt keeps until exit, and Qt answers that with exit status 1.
XVFB = "Xvfb -displayfd 1 -screen 0 {}x24 -dpi 96 +extension GLX -nolisten tcp -terminate"
# The request that opens an X connection: little-endian, protocol 11.0, no authorisation.
X_GREETING = struct.pack("<cxHHHHxx", b"l", 11, 0, 0, 0)


@contextmanager
def virtual_display(desktop=False):
    """Put Qt's windows on a private Xvfb; on macOS and Windows, which have no X, on the real display.

    A `desktop` is a laptop's screen, with a window manager.
    """
    if sys.platform in ("darwin", "win32"):
        yield
        return
    number = _start_server("1366x768" if desktop else "1920x1200")
    # Being a client ourselves keeps the server up while applications come and go.
    with socket.socket(socket.AF_UNIX) as client:
        client.connect(f"/tmp/.X11-unix/X{number}")
        client.sendall(X_GREETING)
        client.recv(1)
        environment = mock.patch.dict(os.environ, DISPLAY=f":{number}", QT_QPA_PLATFORM="xcb")
        with environment, _window_manager() if desktop else nullcontext():
            yield


@contextmanager
def _window_manager():
    """Openbox runs its start-up command once it is ready for windows."""
    with subprocess.Popen(["openbox", "--startup", "echo"], stdout=subprocess.PIPE) as manager:
        try:
            if not manager.stdout.readline():
                raise RuntimeError("Openbox did not start.")
            yield
        finally:
            manager.kill()


def _start_server(size):
    """Start Xvfb on a free display, and return its number once it is ready."""
    with tempfile.TemporaryFile("w+") as log:
        # In a session of its own, so that Ctrl+C reaches the tests alone.
        server = subprocess.Popen(
            XVFB.format(size).split(), stdout=subprocess.PIPE, stderr=log, start_new_session=True
        )
        threading.Thread(target=server.wait, name="Xvfb", daemon=True).start()
        with server.stdout:
            number = server.stdout.readline()
        if not number:
            log.seek(0)
            raise RuntimeError(f"Xvfb did not start:\n{log.read()}")
    return int(number)
