"""The exported autograder, run by its own script in a folder tree like Gradescope's."""

import json
import os
import re
import subprocess
import sys
from zipfile import ZipFile

import grimp
import pytest

import explorer
from explorer.cli import main
from explorer.course.gradescope import LIBRARIES, OPTIONAL_LIBRARIES
from explorer.document import assignment, file
from tests.engine.homework import HOMEWORK, answered, line


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("export")
    explorer.save(HOMEWORK, folder / "homework.nnx")
    for _ in range(2):  # An earlier export may be replaced.
        assert main(["gradescope", str(folder / "homework.nnx"), "-o", str(folder / "grader.zip")]) == 0
    return folder / "grader.zip"


def test_the_zip_has_the_scripts_and_no_solution(exported):
    with ZipFile(exported) as archive:
        for name in "setup.sh", "run_autograder":
            entry, script = archive.getinfo(name), archive.read(name)
            assert (entry.create_system, entry.external_attr >> 16 & 0o777) == (3, 0o755)
            assert script.startswith(b"#!") and b"\r" not in script
        assert not any(name.startswith("explorer/ui/") for name in archive.namelist())
        assert re.fullmatch(rb"([\w-]+==\S+\n)+", archive.read("requirements.txt"))
        inside = file.read_from(archive.open("assignment.nnx"), "")
    assert [one.scene.network.hidden_units for one in assignment.problems(inside)] == [0, 0]


def test_it_installs_every_library_that_marking_can_come_to_import():
    graph = grimp.build_graph("explorer", include_external_packages=True, cache_dir=None)
    graph.remove_module("explorer.course.gradebook")  # Gradescope has its own.
    needed = {name.partition(".")[0] for name in graph.find_upstream_modules("explorer.course.gradescope")}
    protobuf = "google"  # It comes with onnx.
    assert needed - sys.stdlib_module_names == {"explorer", protobuf, *LIBRARIES, *OPTIONAL_LIBRARIES}


def test_a_students_copy_is_not_exported(tmp_path, capsys):
    explorer.save(answered(), tmp_path / "copy.nnx")
    assert main(["gradescope", str(tmp_path / "copy.nnx"), "-o", str(tmp_path / "grader.zip")])
    assert "students' copy" in capsys.readouterr().err and not (tmp_path / "grader.zip").exists()


GOOD, PARTIAL = answered(line(1.1, neurons=2), line(-2.1)), answered(line(0.5), line(-2.1))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Gradescope runs its Bash scripts on Linux")
@pytest.mark.parametrize(
    ("files", "scores", "neurons", "note"),
    [
        ({"my work/Łukasz.nnx": GOOD, "notes.txt": b"Hello"}, [4, 6], [2, 1], "Marked my work/Łukasz.nnx"),
        ({"a.nnx": PARTIAL}, [1, 6], [10**6, 1], "Marked a.nnx"),
        ({"a.nnx": PARTIAL, "b.nnx": GOOD, "c.nnx": b""}, [4, 6], [2, 1], "Of 3 files, the best counts"),
        ({}, [0, 0], [10**6] * 2, "no .nnx file"),
        ({"a.nnx": b"PK\x03\x04 cut short"}, [0, 0], [10**6] * 2, "damaged"),
    ],
    ids=["good", "partial", "several", "missing", "damaged"],
)
def test_run_autograder(exported, tmp_path, files, scores, neurons, note):
    with ZipFile(exported) as archive:
        archive.extractall(tmp_path / "source")
    # In place of setup.sh: this Python, without the libraries that the script would not install.
    (tmp_path / "venv").symlink_to(sys.prefix)
    for name in "PySide6", "matplotlib", "PIL", "charset_normalizer", "python_calamine":
        (tmp_path / "source" / f"{name}.py").write_text("raise ImportError(__name__)")
    (script := (tmp_path / "source/run_autograder").rename(tmp_path / "run_autograder")).chmod(0o755)
    (tmp_path / "submission").mkdir()
    for name, contents in files.items():
        (path := tmp_path / "submission" / name).parent.mkdir(exist_ok=True)
        path.write_bytes(contents) if isinstance(contents, bytes) else explorer.save(contents, path)
    subprocess.run([script], env=os.environ | {"AUTOGRADER": str(tmp_path)}, check=True)
    results = json.loads((tmp_path / "results/results.json").read_text())
    assert results["score"] == sum(scores) and note in results["output"]
    tests = [(each["name"], each["score"], each["max_score"]) for each in results["tests"]]
    assert tests == [("1. Up", scores[0], 4), ("2. Exercise 2", scores[1], 6)]
    board = [(each["value"], each.get("order", "desc")) for each in results["leaderboard"]]
    assert board == [(sum(scores), "desc"), *((count, "asc") for count in neurons)]
