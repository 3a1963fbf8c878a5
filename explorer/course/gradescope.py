"""A Gradescope autograder: the zip that a lecturer uploads, and the program that it runs there."""

import json
import sys
from collections.abc import Sequence
from importlib.metadata import distributions, version
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from explorer.atomic import atomic_write
from explorer.course.class_marking import mark_files
from explorer.course.submissions import find_submissions
from explorer.document import file
from explorer.document.document import Document, for_students
from explorer.engine.marking import MOST_PARAMETERS
from explorer.engine.points import Mark, total, unmarked
from explorer.errors import InputError
from explorer.work import finish

LIBRARIES = "cloudpickle", "lark", "loky", "msgspec", "numpy", "onnx", "scipy"
"""Those that marking needs. The stand-alone app keeps their metadata."""
OPTIONAL_LIBRARIES = ("h5py",)
UNRANKED = MOST_PARAMETERS
"""The neurons on the leaderboard for a goal that is not met. No network that is marked has more."""
_SETUP = """#!/usr/bin/env bash
# Installs the Python and the libraries with which the assignment was exported, so that marks are the same.
set -euo pipefail
cd "${{AUTOGRADER:-/autograder}}"
python3 -m pip --version || {{ apt-get update && apt-get install -y python3-pip; }}
python3 -m pip install --target tools uv
tools/bin/uv venv --python {python} venv
tools/bin/uv pip install --python venv --compile-bytecode --requirement source/requirements.txt
venv/bin/python -m compileall -q source/explorer
PYTHONPATH=source venv/bin/python -c "import explorer.course.gradescope"
"""
_RUN = """#!/usr/bin/env bash
set -euo pipefail
cd "${AUTOGRADER:-/autograder}"
PYTHONPATH=source exec venv/bin/python -c "from explorer.course.gradescope import run; run()"
"""


def write_autograder(assignment: Document, path: Path) -> None:
    """The zip holds this program's own source, which is on no index, and none of the lecturer's work."""
    file.write_to(for_students(assignment), handout := BytesIO())
    pins = {name: version(name) for name in LIBRARIES}
    pins |= {name: found.version for name in OPTIONAL_LIBRARIES for found in distributions(name=name)}
    package = Path(__file__).parents[1]
    members = {
        "setup.sh": _SETUP.format(python="{}.{}".format(*sys.version_info)).encode(),
        "run_autograder": _RUN.encode(),
        "requirements.txt": "".join(f"{name}=={number}\n" for name, number in pins.items()).encode(),
        "assignment.nnx": handout.getvalue(),
    }
    for source in sorted(package.rglob("*.py")):
        if not source.is_relative_to(package / "ui"):
            members[source.relative_to(package.parent).as_posix()] = source.read_bytes()
    with atomic_write(path) as stream, ZipFile(stream, "w") as archive:
        for name, contents in members.items():
            # The mode counts only in an entry that says it is from Unix, which one from Windows would not.
            entry = ZipInfo(name)
            entry.create_system = 3
            entry.external_attr = (0o100755 if contents.startswith(b"#!") else 0o100644) << 16
            archive.writestr(entry, contents, ZIP_DEFLATED)


def run() -> None:
    """Marks the submission in Gradescope's folder tree, which is the working directory."""
    marks, note = _mark_submission(file.read("source/assignment.nnx"), Path("submission"))
    Path("results").mkdir(exist_ok=True)
    Path("results/results.json").write_text(json.dumps(_results(marks, note), indent=1), "ascii")


def _mark_submission(assignment: Document, folder: Path) -> tuple[Sequence[Mark], str]:
    try:
        files = [each for found in find_submissions([folder])[0] for each in found.files]
    except InputError:
        missing = "There is no .nnx file in your submission. Hand in your saved copy of the assignment."
        return unmarked(assignment, missing), missing
    best = max(finish(mark_files(assignment, files)), key=lambda one: (not one.fault, total(one.marks)[0]))
    choice = f"Of {len(files)} files, the best counts. " if len(files) > 1 else ""
    return best.marks, choice + (
        f"{best.name} was not marked. {best.fault}" if best.fault else f"Marked {best.name}."
    )


def _results(marks: Sequence[Mark], note: str) -> dict[str, object]:
    score, numbered = total(marks)[0], [(f"{k}. {mark.title}", mark) for k, mark in enumerate(marks, 1)]
    neurons = [
        {"name": f"{name}: hidden neurons", "value": mark.neurons if mark.met else UNRANKED, "order": "asc"}
        for name, mark in numbered
    ]
    return {
        "score": score,
        "output": note,
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "tests": [
            {"name": name, "score": mark.points, "max_score": mark.possible, "output": mark.feedback}
            for name, mark in numbered
        ],
        "leaderboard": [{"name": "Points", "value": score}, *neurons],
    }
