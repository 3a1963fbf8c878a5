"""What a test may lack on the system that runs it."""

import ctypes
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import pytest

WINDOWS = sys.platform == "win32"
WINE = WINDOWS and hasattr(ctypes.windll.ntdll, "wine_get_version")


def _can_link():
    with tempfile.TemporaryDirectory() as folder:
        with suppress(OSError):
            Path(folder, "link").symlink_to("target")
        return Path(folder, "link").is_symlink()


LINKS = _can_link()
needs_links = pytest.mark.skipif(
    not LINKS, reason="Wine makes no symbolic links, and Windows does only with a privilege"
)
windows_only = pytest.mark.skipif(not WINDOWS, reason="tests a rule of Windows")
