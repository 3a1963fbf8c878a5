"""Tries an installed nn-explorer from a folder of its own: python packaging/smoke.py PROGRAM"""

import csv
import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import h5py
import numpy as np
import pptx
import xlsxwriter
from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT))

from tests.display import virtual_display  # noqa: E402


def run(program, *words, **environment):
    done = subprocess.run(
        [*program, *words], capture_output=True, encoding="utf-8", timeout=120, env=os.environ | environment
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, f"{words}:\n{done.stdout}{done.stderr}"
    return done.stdout


def window(program):
    """It opens a file from its command line and another from the desktop, draws in 3-D, and shows Help."""
    run(program, "build", "towers", "--target", "sin(3x)cos(3y)", "--domain", "0:2,0:2", "-o", "towers.nnx")
    shutil.copy("towers.nnx", "first.nnx")
    with virtual_display():
        start = time.time()
        run(program, "first.nnx", NN_EXPLORER_PROBE=os.getcwd())
    report = json.loads(Path("report.json").read_text())
    pixels = np.asarray(Image.open("solids.png").convert("RGBA"))
    solid = pixels[pixels[..., 3] == 255]
    assert 0.05 < len(solid) / pixels[..., 3].size < 0.95 and len(np.unique(solid, axis=0)) > 100
    # Elsewhere, machines that build have no graphics driver to speak of.
    assert report["canvas"] == "GLCanvas" or sys.platform != "linux", "OpenGL did not draw it"
    assert report["icon"] and len(report["modules"]) > 100
    page, pictured = report["manual"]
    assert page.startswith("A lecturer") and pictured, "the manual is missing"
    assert re.search(r"nn-explorer \d+\.\d+", report["about"])
    assert not Path(report["package"]).is_relative_to(ROOT / "explorer"), "this is the checkout's own code"
    drawn = "by OpenGL" if report["canvas"] == "GLCanvas" else "WITHOUT OpenGL"
    print(f"  3-D drawn {drawn} after {report['drawn'] - start:.2f} s; {len(report['modules'])} modules load")


def lessons(program):
    listed = run(program, "lessons").splitlines()
    assert len(listed) == len(list(ROOT.glob("resources/lessons/*.toml")))
    run(program, "lessons", "2", "-o", "lesson.pptx", "--dpi", "50")
    assert f"({len(pptx.Presentation('lesson.pptx').slides)} steps)" in listed[1]


def figures(program):
    run(program, "lessons", "2", "-o", "lesson.pdf")
    printed = re.findall(rb"/Type\s*/Page\b", Path("lesson.pdf").read_bytes())
    assert len(printed) == len(pptx.Presentation("lesson.pptx").slides)
    for suffix, start in {"png": b"\x89PNG", "svg": b"<?xml", "pdf": b"%PDF", "gif": b"GIF"}.items():
        sweep = ["--sweep", "count=2:4"] * (suffix == "gif")
        run(program, "export", "towers.nnx", "-o", f"figure.{suffix}", "--dpi", "50", *sweep)
        assert Path(f"figure.{suffix}").read_bytes().startswith(start)


def pages(program):
    """A web page holds its script, its style and its pictures."""
    run(program, "export", "towers.nnx", "-o", "page.html", "--sweep", "count=2:3", "--dpi", "50")
    page = Path("page.html").read_text("utf-8")
    for part in ("<style", "addEventListener", "data:image/webp"):
        assert part in page, f"the page lacks {part}"


def templates(program):
    """A deck takes a template's size and master."""
    template = pptx.Presentation()
    template.slide_width, template.slide_master.name = 10_000_000, "Faculty"
    template.save("faculty.pptx")
    run(program, "export", "towers.nnx", "-o", "designed.pptx", "--template", "faculty.pptx", "--dpi", "50")
    deck = pptx.Presentation("designed.pptx")
    assert (deck.slide_width, deck.slide_master.name, len(deck.slides)) == (10_000_000, "Faculty", 1)


def processes(program):
    """Other processes, which a frozen app starts from its own program, draw the same frames as the first."""
    sweep = ["--sweep", "count=2:4", "--dpi", "50"]
    run(program, "export", "towers.nnx", "-o", "shared.gif", *sweep, NN_EXPLORER_PROBE=os.getcwd())
    assert "_run" in Path("shared.txt").read_text().split(), "no other process drew a frame"
    assert Path("shared.gif").read_bytes() == Path("figure.gif").read_bytes()


def tables(program):
    rows = [("höhe", "größe"), *((x, 2 * x + 1) for x in range(40))]
    Path("table.csv").write_text("".join(f"{x};{y}\n" for x, y in rows), "cp1252")
    with xlsxwriter.Workbook("table.xlsx") as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    reports = []
    for table in ("table.csv", "table.xlsx"):
        run(program, "train", "--data", table, "--epochs", "20", "-o", "trained.nnx")
        reports.append(run(program, "report", "trained.nnx"))
    assert reports[0] == reports[1], reports


def models(program):
    """An ONNX file of the app's own and a Keras file made here both come in with the right values."""
    config = {"name": "dense", "units": 1, "activation": "linear", "use_bias": True}
    layers = [
        {
            "module": "keras.layers",
            "class_name": "InputLayer",
            "config": {"name": "input", "batch_shape": [None, 1]},
        },
        {"module": "keras.layers", "class_name": "Dense", "config": config},
    ]
    with h5py.File(stored := io.BytesIO(), "w") as weights:
        weights["layers/dense/vars/0"], weights["layers/dense/vars/1"] = [[2.0]], [1.0]
    with ZipFile("line.keras", "w") as archive:
        archive.writestr(
            "config.json", json.dumps({"class_name": "Sequential", "config": {"layers": layers}})
        )
        archive.writestr("model.weights.h5", stored.getvalue())
    run(program, "export", "line.keras", "-o", "line.onnx")
    run(program, "export", "line.onnx", "-o", "line.csv")
    x, y = np.loadtxt("line.csv", delimiter=",", skiprows=1, encoding="utf-8-sig").T
    assert np.ptp(x) > 0 and np.allclose(y, 2 * x + 1)


def marking(program):
    """Other processes mark a class from Moodle's zip, and a Gradescope autograder holds the app's source."""
    os.mkdir("returned")
    for name, table in {"right": "0110", "wrong": "0001"}.items():
        run(program, "build", "boolean", "--table", table, "--compact", "-o", f"returned/{name}.nnx")
    with ZipFile("class.zip", "w") as archive:
        for number, name in enumerate(("right", "wrong"), 1):
            archive.write(f"returned/{name}.nnx", f"Student {number}_{number}_assignsubmission_file_/xor.nnx")
    right, wrong = csv.DictReader(io.StringIO(run(program, "check", "xor", "class.zip")))
    assert (right["student"], wrong["student"]) == ("Student 1", "Student 2"), (right, wrong)
    assert (right["met"], wrong["met"], right["points"]) == ("yes", "no", "10"), (right, wrong)
    run(program, "gradescope", "xor", "-o", "autograder.zip")
    with ZipFile("autograder.zip") as archive:
        assert {"explorer/__init__.py", "explorer/course/gradescope.py"} <= set(archive.namelist())
        assert f"numpy=={np.__version__}" in archive.read("requirements.txt").decode()


@contextmanager
def elsewhere():
    """An empty folder to work in, which also takes the settings where the system allows it."""
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, chdir(folder):
        os.environ |= {f"XDG_{kind}_HOME": folder for kind in ("CONFIG", "CACHE", "DATA", "STATE")}
        yield


def check(program, *trials):
    with elsewhere():
        for trial in trials:
            start = time.monotonic()
            trial(program)
            print(f"{trial.__name__}: passed in {time.monotonic() - start:.1f} s", flush=True)


if __name__ == "__main__":
    console = Path(sys.argv[1]).resolve()
    check([console], window, lessons, figures, pages, templates, processes, tables, models, marking)
    if sys.platform == "win32":
        check([console.with_name("nn-explorer-window.exe")], window)
