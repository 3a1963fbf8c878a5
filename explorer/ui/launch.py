"""A window for a script or a prompt.

It has a process of its own, so the caller loads no Qt, keeps its collector, threads and signals as they were,
and can go on computing while the window stays live.
"""

import os
import subprocess
import sys
from tempfile import mkstemp
from threading import Thread

from explorer.document import file
from explorer.document.document import Document
from explorer.errors import InputError


def check_display() -> None:
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"} & set(os.environ):
        raise InputError("The window needs a display, and there is none. For the commands, see --help.")


def show(document: Document) -> None:
    check_display()
    handle, path = mkstemp(".nnx")
    os.close(handle)
    try:
        file.write(document, path)
    except BaseException:
        os.unlink(path)
        raise
    prompt = hasattr(sys, "ps1")  # Python's own prompt, IPython and Jupyter all set it.
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "explorer.ui.app", path],
        stdin=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
        # Ctrl+C at a prompt is not meant for the window.
        start_new_session=prompt,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0) if prompt else 0,
    )
    if prompt:
        Thread(target=process.wait, daemon=True).start()
    elif process.wait():
        raise RuntimeError(f"The window ended with status {process.returncode}.")
