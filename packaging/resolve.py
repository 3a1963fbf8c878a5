"""Check with uv that the app and its tests install from wheels alone, on each system and each Python."""

import os
import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PYTHONS = ["3.11", "3.12", "3.13", "3.14", "3.15"]
# The oldest of each system for which PySide6 has a wheel.
SYSTEMS = [
    "x86_64-manylinux_2_34",
    "aarch64-manylinux_2_39",
    "x86_64-pc-windows-msvc",
    "aarch64-pc-windows-msvc",
    "x86_64-apple-darwin",
    "aarch64-apple-darwin",
]
# With the system's certificates, uv trusts the same index as pip does.
SETTINGS = {"MACOSX_DEPLOYMENT_TARGET": "14.0", "UV_SYSTEM_CERTS": "1"}


def resolves(*args):
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", *args]
    return subprocess.call(command, cwd=ROOT, env=os.environ | SETTINGS, stdout=subprocess.DEVNULL) == 0


def main():
    with tempfile.TemporaryDirectory() as folder:
        # Finding what each package needs may fetch its wheel, so that is done once for all systems.
        pins = Path(folder, "pins.txt")
        wanted = ["pyproject.toml", "--group", "test", "--constraints", "requirements.lock"]
        if not resolves(*wanted, "--universal", "--python-version", PYTHONS[0], "--output-file", pins):
            return 1
        failures = 0
        for system, python in product(SYSTEMS, PYTHONS):
            target = ["--python-platform", system, "--python-version", python]
            works = resolves(pins, "--no-deps", "--offline", "--only-binary", ":all:", *target)
            print(f"{system}, Python {python}: {'ok' if works else 'FAILED'}", flush=True)
            failures += not works
    return min(failures, 1)


if __name__ == "__main__":
    sys.exit(main())
