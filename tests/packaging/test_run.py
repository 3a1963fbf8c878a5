import importlib.util
import re
import shutil
import subprocess
import sys
import tomllib
import venv
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from PySide6.QtCore import QLibraryInfo

ROOT = Path(__file__).parents[2]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="system packages are a Linux matter")


@pytest.fixture
def run(tmp_path):
    """The script in a checkout of its own, recording its set-up commands instead of running them."""
    checkout = tmp_path / "a checkout"
    (checkout / "packaging").mkdir(parents=True)
    for name in ("packaging/run.py", "pyproject.toml", "requirements.lock"):
        shutil.copy(ROOT / name, checkout / name)
    spec = importlib.util.spec_from_file_location("run", checkout / "packaging/run.py")
    script = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(script)
    venv.create(script.VENV, symlinks=sys.platform != "win32")
    script.commands = []
    script.step = lambda *command: script.commands.append(command) or True
    return script


def installs(run, task):
    """The packages named to pip besides the app, or None if nothing was run."""
    run.commands.clear()
    run.install_python_packages(task)
    return set(run.commands[-1][run.commands[-1].index(run.ROOT) + 1 :]) if run.commands else None


def test_each_task_installs_its_own_tools_once(run):
    assert installs(run, "app") == set()
    assert installs(run, "app") is None
    tools = {"grimp", "hypothesis", "mpmath", "onnxruntime", "pytest", "pytest-qt", "pytest-xdist", "sympy"}
    assert {Requirement(each).name for each in installs(run, "test")} == tools
    peers = {"onnxruntime", "pandas>=2.2", "pyscipopt>=6", "regioncam>=0.5.2", "torch==2.13.0"}
    assert installs(run, "bench") == peers
    assert [installs(run, task) for task in ("app", "test", "bench")] == [None] * 3


def test_a_changed_lock_is_installed_and_so_is_the_old_one_again(run):
    lock = run.LOCK.read_bytes()
    installs(run, "test")
    run.LOCK.write_bytes(lock + b"six==1.16.0\n")
    assert installs(run, "app") == set()
    run.LOCK.write_bytes(lock)
    assert "pytest" in installs(run, "test")


def test_a_failed_install_stops_and_is_tried_again(run, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(run, "step", lambda *command: "install" not in command)
        with pytest.raises(SystemExit, match="Could not install"):
            run.install_python_packages("app")
    assert installs(run, "app") == set()


def test_the_app_gets_the_callers_folder_arguments_and_streams(run, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)  # It may hold the real app.
    installs(run, "app")
    app = "import os, sys; print(os.listdir(), sys.argv[1:]); sys.exit(7)"
    (next(run.VENV.rglob("site-packages")) / "explorer.py").write_text(app)
    folder = tmp_path / "lecture"
    folder.mkdir()
    (folder / "explorer.py").write_text("raise ImportError")
    command = [sys.executable, run.__file__, "report", "a fit.nnx"]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (7, "['explorer.py'] ['report', 'a fit.nnx']\n")


@linux_only
@pytest.mark.parametrize(("user", "program"), [(0, "env"), (1000, "sudo")])
def test_debian_installs_only_what_is_missing(run, user, program, monkeypatch, capsys):
    run.DEBIAN = run.LOCK
    monkeypatch.setattr(run.os, "geteuid", lambda: user)
    run.LIBRARIES = {"libc.so.6": "libc6", "libabsent.so.1": "libabsent1"}
    run.install_system_packages(run.missing_from_system("app"))
    assert (run.commands[-1][0], run.commands[-1][-1]) == (program, "libabsent1")
    assert "libabsent1" in capsys.readouterr().err


@linux_only
def test_other_systems_are_told_what_is_missing(run, tmp_path, monkeypatch, capsys):
    run.DEBIAN = tmp_path / "absent"
    run.LIBRARIES = {"libabsent.so.1": "libabsent1"}
    monkeypatch.setenv("PATH", str(tmp_path))
    run.install_system_packages(run.missing_from_system("test"))
    assert "lacks libabsent.so.1, Xvfb" in capsys.readouterr().err
    assert not run.commands


@linux_only
def test_only_the_tests_of_pages_install_a_browser(run, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "chromium" in run.missing_from_system("test", ["tests/browser"]).values()
    assert "chromium" not in run.missing_from_system("test", ["-m", "slow"]).values()


@linux_only
def test_the_system_libraries_cover_what_qt_links_to(run):
    def linked(files):
        listing = subprocess.run(["ldd", *files], capture_output=True, text=True, check=True).stdout
        return dict(re.findall(r"(\S+) => (.+?)(?: \(|\n)", listing))

    qt = Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)).parent
    plugins = [qt / "plugins/platforms/libqxcb.so", *qt.glob("plugins/xcbglintegrations/*.so")]
    needed = {name: path for name, path in linked(plugins).items() if not path.startswith(str(qt))}
    listed = [path for name, path in needed.items() if name in run.LIBRARIES]
    # These come with every Debian system, or with another library in their package.
    given = {"libstdc++.so.6", "libgcc_s.so.1", "libzstd.so.1", "libgthread-2.0.so.0"}
    given |= {"libdl.so.2", "libpthread.so.0", "librt.so.1"}
    assert needed.keys() - run.LIBRARIES.keys() - linked(listed).keys() - given == set()


def test_the_lock_pins_every_requirement_and_names_no_place():
    config = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    groups = config["dependency-groups"]
    lock = (ROOT / "requirements.lock").read_text("utf-8")
    assert not re.search(r"[/\\]|^-", lock, re.MULTILINE)
    pins = re.findall(r"^([\w-]+)==(\S+)", lock, re.MULTILINE)
    for wanted in map(Requirement, config["project"]["dependencies"] + groups["test"] + groups["lint"]):
        versions = [version for name, version in pins if name == canonicalize_name(wanted.name)]
        assert versions and all(version in wanted.specifier for version in versions), f"lock {wanted}"
