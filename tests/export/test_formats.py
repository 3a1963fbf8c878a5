"""Exporting from Python and the command line."""

import csv
import errno
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

import explorer
from explorer import Document, InputError, Network, export_figure
from explorer.cli import main
from explorer.document.document import Step
from explorer.export import formats
from explorer.export.request import ExportRequest
from explorer.export.tikz import escape_latex

LINE = Network.from_layers([([[2.0]], [-1], "identity")])
SMALL = ["--size", "4x3", "--dpi", "50"]


@pytest.fixture(autouse=True)
def documents(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main(["build", "towers", "--target", "sin(x)", "--domain=0:3", "--count", "5", "-o", "a.nnx"])
    scene = explorer.load("a.nnx").scene
    steps = (Step("Curve", scene, ("2d",)), Step("Wires", scene, ("network",)))
    explorer.save(Document(scene, steps), "talk.nnx")


def table(path):
    with open(path, newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return header, np.array(rows, float)


def pages(path):
    return len(re.findall(rb"/Type /Page\b", Path(path).read_bytes()))


def test_with_no_options_and_no_display_it_is_1920_wide():
    bare = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    script = "import sys, explorer.cli as c; print(c.main(sys.argv[1:]), 'PySide6' in sys.modules)"
    command = [sys.executable, "-c", script, "export", "a.nnx", "-o", "a.PNG"]
    assert subprocess.check_output(command, env=bare, text=True) == "0 False\n"
    assert Image.open("a.PNG").size == (1920, 1080)


def test_options_reach_the_picture():
    assert main(["export", "a.nnx", "-o", "a.png", *SMALL, "--theme", "dark"]) == 0
    assert Image.open("a.png").size == (200, 150) and max(Image.open("a.png").getpixel((0, 0))) < 50
    export_figure(
        LINE, "b.png", size=np.array([4, 3]), dpi=np.float64(50), transparent=True, panels=["network"]
    )
    assert Image.open("b.png").getpixel((0, 0))[3] == 0


def test_sweeps():
    for output in ("a.gif", "a.pdf"):
        assert main(["export", "a.nnx", "-o", output, "--sweep", "count=1:9", "--frames", "3", *SMALL]) == 0
    assert Image.open("a.gif").n_frames == pages("a.pdf") == 3


def test_steps():
    for step, output in (("all", "each/{step}.png"), ("Wires", "named.png"), ("all", "talk.pdf")):
        assert main(["export", "talk.nnx", "--step", step, "-o", output, *SMALL]) == 0
    assert (
        Path("each/1.png").read_bytes() != Path("each/2.png").read_bytes() == Path("named.png").read_bytes()
    )
    assert pages("talk.pdf") == 2


def test_a_batch_goes_on_past_bad_files_and_overwrites_nothing(capsys):
    os.mkdir("other")
    explorer.save(LINE, "other/a.nnx")
    Path("bad.nnx").write_text("nonsense")
    assert main(["export", "bad.nnx", "a.nnx", "other/a.nnx", "talk.nnx", "-o", "out/{name}.csv"]) == 2
    first, second = capsys.readouterr().err.splitlines()
    assert "bad.nnx" in first and "other/a.nnx" in second
    assert sorted(os.listdir("out")) == ["a.csv", "talk.csv"] and "target" in table("out/a.csv")[0]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("a.nnx -o a.bmp", ".png"),
        ("a.nnx talk.nnx -o a.png", "{name}"),
        ("a.nnx -o nowhere/a.png", "nowhere"),
        ("a.nnx -o a.png --size big", "16:9"),
        ("a.nnx -o a.png --dpi nan", "resolution"),
        ("a.nnx -o a.png --dpi 2000", "8K"),
        ("a.nnx -o a.png --panels 3d", "two inputs"),
        ("a.nnx -o a.png --sweep count", ".gif"),
        ("a.nnx -o a.png --frames 3", "slider"),
        ("a.nnx -o a.gif --sweep speed", "count"),
        ("a.nnx -o a.png --step 1", "no steps"),
        ("talk.nnx -o a.png --step 3", "1 to 2"),
        ("talk.nnx -o a.png --step all", "{step}"),
        ("a.nnx -o a.tex --title 塔", "塔"),
    ],
)
def test_refusals(words, message, capsys):
    assert main(["export", *words.split()]) == 2
    assert message in capsys.readouterr().err
    assert sorted(os.listdir()) == ["a.nnx", "talk.nnx"]


@pytest.mark.parametrize("options", [{"colour": "red"}, {"dpi": "high"}, {"size": (1,)}, {"title": object()}])
def test_python_refuses_bad_options(options):
    with pytest.raises(InputError, match="option"):
        export_figure(LINE, "a.png", **options)


def test_a_full_disk_or_cancelling_leaves_the_old_file(monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    export_figure(LINE, "a.csv", domain=[(5, 6)])
    old = Path("a.csv").read_text()
    work = formats.export(explorer.load("a.nnx"), Path("a.csv"), ExportRequest())
    next(work), next(work)
    work.close()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        export_figure(LINE, "a.csv")
    assert Path("a.csv").read_text() == old and len(os.listdir()) == 3


def test_values_are_exact_and_names_stay_text():
    export_figure(LINE, "a.csv", target="x^2", domain=[(0, 1)], axis_names=["=1+1"])
    header, rows = table("a.csv")
    x = np.linspace(0, 1, 1001)
    assert header == ["'=1+1", "target", "network", "residual"]
    assert np.array_equal(rows, np.column_stack([x, x * x, 2 * x - 1, 2 * x - 1 - x * x]))


def test_values_follow_the_window_and_the_slice():
    weights = np.array([[1, 0], [10, 1], [100, 0]])
    explorer.save(Network.from_layers([(weights, [0, 0], "identity")]), "three.nnx")
    scene = explorer.load("three.nnx").scene
    view = replace(scene.view, axes=(2, 0), fixed=(0, 0.25, 0), window=((0, 0.5), (-1, 0)))
    export_figure(Document(replace(scene, view=view)), "a.csv")
    header, rows = table("a.csv")
    assert header == ["x", "y", "z", "network1", "network2"]
    assert (rows[:, :3].min(0).tolist(), rows[:, :3].max(0).tolist()) == ([-1, 0.25, 0], [0, 0.25, 0.5])
    assert np.allclose(rows[:, 3:], rows[:, :3] @ weights)


def test_tikz_names_every_neuron_and_link():
    network = Network.from_layers([([[1.5, -2]], [0, 3], "tanh"), ([[4], [-5e-8]], [0], "identity")])
    export_figure(network, "a.tex")
    source = Path("a.tex").read_text("ascii")
    links = re.findall(r"\\draw\[(\w+)\] \((\w+)\.east\).*\((\w+)\.west\)", source)
    assert sorted(map(" ".join, links)) == [
        "negative h2 out",
        "negative x h2",
        "positive h1 out",
        "positive x h1",
    ]
    assert all(text in source for text in ("{$h_{2}$}", "{$-$2}", "{b = 3}", "^{-8}"))


def test_tikz_collapses_large_layers():
    export_figure(explorer.towers("x", [(0, 1)], 1000), "a.tex")
    source = Path("a.tex").read_text("ascii")
    assert source.count(r"\node[hidden") == 6 and "1,994 more" in source


def test_text_stays_text_in_latex():
    assert escape_latex(r"$5 & <b>_% \input{a}") == r"$\$$5 \& $<$b$>$\_\% \textbackslash{}input\{a\}"
