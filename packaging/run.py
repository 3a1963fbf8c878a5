"""Set up whatever is missing, then run nn-explorer or its checks. Needs only Python 3.11 or later.

python3 packaging/run.py [ARGS]          start the app; ARGS go to nn-explorer
python3 packaging/run.py test [ARGS]     run the tests; ARGS go to pytest
python3 packaging/run.py lint            check style, types and layers
python3 packaging/run.py resolve         check that there are wheels for each system and Python
python3 packaging/run.py bench [NAMES]   run the benchmarks
python3 packaging/run.py wheel [FOLDER]  build the sdist and the wheel, and try the wheel
python3 packaging/run.py freeze [FOLDER] build the stand-alone app, and try it
"""

import ctypes
import hashlib
import importlib.util
import os
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 (this script is where an older Python finds out)
    sys.exit(f"nn-explorer needs Python 3.11 or later, and this is {platform.python_version()}.")

import tomllib

ROOT = Path(__file__).resolve().parent.parent
LOCK = ROOT / "requirements.lock"
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
TASKS = ("test", "lint", "resolve", "bench", "wheel", "freeze")
DEBIAN = Path("/etc/debian_version")  # Ubuntu has it too

# What Qt's core libraries and its xcb and GL plugins link to, and Mesa's driver, by Debian package.
LIBRARIES = {
    "libdbus-1.so.3": "libdbus-1-3",
    "libEGL.so.1": "libegl1",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libGL.so.1": "libgl1",
    "libglib-2.0.so.0": "libglib2.0-0t64 | libglib2.0-0",
    "libGLX_mesa.so.0": "libglx-mesa0",
    "libX11.so.6": "libx11-6",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb.so.1": "libxcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-glx.so.0": "libxcb-glx0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}

LINTERS = [
    ["-m", "ruff", "check"],
    ["-m", "ruff", "format", "--check"],
    ["-m", "mypy"],
    ["-c", "from importlinter.cli import lint_imports_command; lint_imports_command(['--no-logo'])"],
]


def main(args):
    task = args.pop(0) if args and args[0] in TASKS else "app"
    if sys.platform == "linux":
        install_system_packages(missing_from_system(task, args))
    if task == "freeze":
        return freeze(Path(args[0] if args else ROOT / "dist").resolve())
    install_python_packages(task)
    if task == "wheel":
        return become_python(ROOT / "packaging/wheel_check.py", *args)
    if task == "resolve":
        return become_python(ROOT / "packaging/resolve.py")
    if task == "app":
        # With -P, a file such as numpy.py in the caller's folder cannot stand in for a library.
        return become_python("-P", "-m", "explorer", *args)
    os.chdir(ROOT)
    if task == "lint":
        failures = sum(subprocess.call([PYTHON, *linter]) != 0 for linter in LINTERS)
        return min(failures, 1)
    if task == "test" and not args:
        # Many tests start a Python of their own, which may be set to keep no bytecode.
        step(PYTHON, "-m", "compileall", "-q", "explorer")
        args = ["-m", "not slow"]
        if sys.platform == "linux":
            # Each worker has a screen of its own. Elsewhere they would take the keyboard from each other.
            args += ["--numprocesses=auto", "--maxprocesses=4", "--dist=worksteal"]
    return become_python("-m", "pytest" if task == "test" else "tests.benchmarks", *args)


def freeze(folder):
    """Build in a fresh environment, since PyInstaller takes every optional library that it finds."""
    tools = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["dependency-groups"]["freeze"]
    inside = "nn-explorer.app/Contents/MacOS" if sys.platform == "darwin" else "nn-explorer"
    with tempfile.TemporaryDirectory() as work:
        python = Path(work, PYTHON.relative_to(VENV))
        places = ["--distpath", folder, "--workpath", Path(work, "build"), "--noconfirm"]
        steps = [
            [sys.executable, "-m", "venv", work],
            [python, "-m", "pip", "install", "--quiet", "--no-compile", "--constraint", LOCK, ROOT, *tools],
            [python, "-P", "-m", "PyInstaller", *places, ROOT / "packaging/app/nn-explorer.spec"],
            [python, ROOT / "packaging/smoke.py", folder / inside / "nn-explorer"],
        ]
        return 0 if all(step(*command) for command in steps) else 1


def missing_from_system(task, args=()):
    """What the task needs and this Linux system lacks, each with the Debian package that holds it."""
    missing = {}
    if not importlib.util.find_spec("ensurepip"):
        missing["Python's ensurepip"] = f"python3.{sys.version_info.minor}-venv"
    if task not in ("lint", "resolve"):
        missing |= {library: package for library, package in LIBRARIES.items() if not loads(library)}
    if task not in ("app", "lint", "resolve") and not shutil.which("Xvfb"):
        missing["Xvfb"] = "xvfb"
    if task == "test" and not shutil.which("openbox"):
        missing["Openbox"] = "openbox"
    if task == "test" and any("tests/browser" in arg for arg in args) and not shutil.which("chromium"):
        missing["Chromium"] = "chromium"
    if task == "freeze" and not shutil.which("objdump"):
        missing["objdump"] = "binutils"
    return missing


def loads(library):
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def install_system_packages(missing):
    """Install them with apt, or else name them and carry on: only the window needs most of them."""
    if not missing:
        return
    if not DEBIAN.exists():
        say(f"This system lacks {', '.join(missing)}. Please install them with its package manager.")
        return
    packages = ", ".join(missing.values())
    sudo = ["sudo"] if os.geteuid() else []
    apt = [*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    say(f"Installing system packages with {' '.join([*sudo, 'apt-get'])}: {packages}")
    step(*apt, "update")  # fails if any one source does, which need not matter here
    if not step(*apt, "satisfy", "--no-install-recommends", "--no-remove", packages):
        say(f'They could not be installed. As root, run: apt-get satisfy "{packages}"')


def install_python_packages(task):
    """Put the app and the task's tools into .venv at their locked versions, unless they are there."""
    config = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    tools = config["dependency-groups"].get(task, [])
    inputs = (LOCK.read_bytes(), config["project"], config["dependency-groups"], ROOT, sys.version_info[:2])
    digest = hashlib.sha256(repr(inputs).encode()).hexdigest()
    # The stamp holds the digest, then the tasks that have been set up for it.
    stamp = VENV / "installed.txt"
    done = stamp.read_text().split() if PYTHON.exists() and stamp.exists() else []
    if digest not in done:
        done = [digest]
    if task in done:
        return
    say(f"Installing Python packages into {VENV}")
    # Also replaces an environment that was left half made, or whose Python has gone or is another version.
    probe = f"import pip, sys; sys.exit(sys.version_info[:2] != {sys.version_info[:2]})"
    if not (PYTHON.exists() and step(PYTHON, "-c", probe)):
        done = [digest]
        if not step(sys.executable, "-m", "venv", "--clear", VENV):
            sys.exit(f"Could not make {VENV}.")
    stamp.unlink(missing_ok=True)
    pip = [PYTHON, "-m", "pip", "--disable-pip-version-check"]
    if not step(*pip, "install", "--constraint", LOCK, "--editable", ROOT, *tools):
        sys.exit("Could not install the Python packages; pip gives the reason above.")
    stamp.write_text(" ".join([*done, task, "app"]))


def step(*command):
    """Run a set-up command, leaving standard output to the app. Returns whether it succeeded."""
    try:
        return subprocess.call(command, stdin=subprocess.DEVNULL, stdout=sys.stderr) == 0
    except OSError as error:
        say(error)
        return False


def say(message):
    print(message, file=sys.stderr, flush=True)


def become_python(*args):
    """Hand over to the environment's Python, so that signals and the exit status are its own."""
    if os.name == "nt":  # Windows cannot replace a process
        return subprocess.call([PYTHON, *args])
    os.execv(PYTHON, [PYTHON, *args])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
