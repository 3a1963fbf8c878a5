"""No command writes over its input or over a file of another kind, and no draft outlives a kill."""

import os
import runpy
import subprocess
import sys
from itertools import permutations
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import explorer
from explorer.atomic import NOT_ON_WINDOWS, atomic_write
from explorer.cli import main
from explorer.errors import InputError
from tests.systems import WINDOWS, needs_links, windows_only

TABLE = b"x,target\r\n" + b"".join(b"%d,%d\r\n" % (k, k * k) for k in range(20))
SUFFIXES = "png", "svg", "pdf", "gif", "pptx", "tex", "csv", "onnx", "py"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def towers(count=3):
    return explorer.towers("x", [(0, 1)], count)


@pytest.mark.parametrize("command", ["build towers", "train --epochs 2", "train --method cascade"])
@pytest.mark.parametrize(
    "output",
    ["mine.txt", "./sub/../mine.txt", "hard.nnx"]
    + [pytest.param(name, marks=needs_links) for name in ("soft.nnx", "soft.onnx")],
)
def test_a_command_keeps_its_table(command, output, capsys):
    Path("mine.txt").write_bytes(TABLE)
    os.mkdir("sub")
    os.link("mine.txt", "hard.nnx")
    if output.startswith("soft"):
        os.symlink("mine.txt", output)
    assert main([*command.split(), "--data", "mine.txt", "-o", output]) == 2
    printed = capsys.readouterr()
    assert "a file of your own" in printed.err and not printed.out  # It was refused before any work.
    assert Path("mine.txt").read_bytes() == Path(output).read_bytes() == TABLE


@pytest.mark.parametrize(
    "command",
    [
        "export mine.nnx -o {name}.csv",
        "export mine.nnx -o mine.tex",
        "export mine.nnx -o mine.png",
        "lessons 1 -o mine.pdf",
        "check xor . -o mine.csv",
    ],
)
def test_a_file_of_ones_own_is_kept(command):
    explorer.save(towers(), "mine.nnx")
    own = Path(command.split()[-1].format(name="mine"))
    own.write_bytes(TABLE)
    assert main(command.split()) == 2 and own.read_bytes() == TABLE


def test_each_kind_replaces_its_own_and_no_other():
    explorer.save(towers(), "a.nnx")
    for suffix in SUFFIXES:
        quick = {"frames": 2, "sweep": "count=1:2"} if suffix == "gif" else {}
        document = explorer.load(Path(__file__).parent / "document/saved/towers.nnx")
        explorer.export_figure(document if quick else towers(), f"a.{suffix}", dpi=20, **quick)
    assert main(["check", "xor", ".", "-o", "marks.csv"]) == 0
    samples = {path: path.read_bytes() for path in Path().iterdir()}
    assert len(samples) == len(SUFFIXES) + 2
    for path, content in samples.items():
        with atomic_write(path) as file:
            file.write(content)
    for old, new in permutations(samples, 2):
        with pytest.raises(InputError, match="Choose another name"), atomic_write(old) as file:
            file.write(samples[new])
    assert {path: path.read_bytes() for path in Path().iterdir()} == samples


def test_a_workbook_is_no_document_but_a_cut_or_empty_one_is():
    with ZipFile("table.xlsx", "w") as archive:
        archive.writestr("[Content_Types].xml", "")
    with pytest.raises(InputError, match="of your own"):
        explorer.save(towers(), "table.xlsx")
    explorer.save(towers(), "a.nnx")
    for size in 200, 0:
        os.truncate("a.nnx", size)
        explorer.save(towers(7), "a.nnx")
        assert explorer.load("a.nnx").network.hidden_units == 14


def test_a_document_too_large_to_open_does_not_replace_one_that_opens(monkeypatch):
    monkeypatch.setattr("explorer.document.file.MOST_BYTES", 20_000)
    explorer.save(towers(), "a.nnx")
    with pytest.raises(InputError, match="would not open"):
        explorer.save(towers(2000), "a.nnx")
    assert explorer.load("a.nnx").network.hidden_units == 6


def test_a_document_may_be_trained_in_place():
    explorer.save(towers(), "fit.nnx", target="x^2", domain=[(0, 1)])
    before = Path("fit.nnx").read_bytes()
    assert main(["train", "fit.nnx", "--epochs", "3", "-o", "fit.nnx"]) == 0
    assert Path("fit.nnx").read_bytes() != before


def test_a_draft_stays_while_its_writer_lives_and_goes_after_a_kill():
    script = (
        "from explorer.atomic import atomic_write\nwith atomic_write('b.nnx'): print(flush=True); input()"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as child:
        child.stdout.readline()
        explorer.save(towers(), "a.nnx")
        drafts = list(Path().glob(".*.part"))
        child.kill()
    Path(".download.part").touch()
    if WINDOWS:  # A draft that was closed a moment ago may be on its way into place.
        explorer.save(towers(), "a.nnx")
        os.utime(drafts[0], (0, 0))
    explorer.save(towers(), "a.nnx")
    assert len(drafts) == 1 and sorted(os.listdir()) == [".download.part", "a.nnx"]


def test_large_and_small_scripts_replace_each_other():
    for count, files in (100, ["net.npz", "net.py"]), (3, ["net.py"]), (200, ["net.npz", "net.py"]):
        explorer.export_figure(towers(count), "net.py")
        assert sorted(os.listdir()) == files


def test_a_script_that_is_in_use_holds_no_file_open():
    explorer.export_figure(towers(100), "net.py")
    script = runpy.run_path("net.py")
    assert script["weights"].fid is None
    explorer.export_figure(towers(200), "net.py")
    assert script["net"](np.array([[0.505]])) == pytest.approx(0.505, abs=0.01)


def test_the_names_that_windows_forbids():
    """From Microsoft's "Naming Files, Paths, and Namespaces"."""
    forbidden = [f"a{each}b.nnx" for each in '<>:"|?*\n'] + ["NUL", "con.nnx", "Aux.tar.gz", "COM1 .png"]
    assert all(map(NOT_ON_WINDOWS.search, forbidden))
    assert not any(map(NOT_ON_WINDOWS.search, ["cone.nnx", "a.con", "COM10.png", "Łukasz's θ [1], {2}.nnx"]))


@windows_only
@pytest.mark.parametrize(
    ("name", "cause"), [("fit 10:30.nnx", "“:”"), ("aux.nnx", "“aux"), ("why?.nnx", "“?”")]
)
def test_a_name_that_windows_forbids_is_refused_before_the_work(name, cause, capsys):
    assert main(["train", "--target", "x", "--domain", "0:1", "-o", name]) == 2
    printed = capsys.readouterr()
    assert f"Windows does not allow {cause}" in printed.err and not printed.out and not os.listdir()


@windows_only
def test_a_file_that_is_open_elsewhere_is_waited_for_and_then_explained(monkeypatch):
    explorer.save(towers(), "a.nnx")
    with open("a.nnx", "rb") as held:
        with pytest.raises(InputError, match="open in another program"):
            explorer.save(towers(7), "a.nnx")
        assert os.listdir() == ["a.nnx"] and explorer.load("a.nnx").network.hidden_units == 6
        monkeypatch.setattr("time.sleep", lambda _: held.close())
        explorer.save(towers(7), "a.nnx")
    assert explorer.load("a.nnx").network.hidden_units == 14
