"""`nn-explorer check`, on folders such as a course system unpacks."""

import csv
import os
from multiprocessing import active_children
from threading import Event
from types import SimpleNamespace
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from msgspec.structs import replace

import explorer
from explorer.cli import main
from explorer.course import folders
from explorer.document import file
from explorer.document.document import Document, default_document
from explorer.document.exercise import Exercise, Goal
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.network.network import Network
from explorer.targets.formula import Formula
from explorer.targets.truth import TruthTable
from explorer.work import finish

TABLE = TruthTable("0110")
EXERCISE = Exercise("XOR", Goal("table", neurons=2), TABLE, TABLE.domain)
XOR = Network.from_layers([([[1, 1], [1, 1]], [-0.5, -1.5], "step"), ([[1], [-1]], [-0.5], "step")])
OR = Network.from_layers([([[1], [1]], [-0.5], "step")])


def hand_in(path, network, exercise=EXERCISE):
    path.parent.mkdir(parents=True, exist_ok=True)
    scene = Scene(exercise.target, exercise.domain, Model(network=network))
    file.write(Document(scene, exercise=exercise), path)


def rows(text):
    return {row["file"]: row for row in csv.DictReader(text.splitlines())}


def test_a_class_is_marked(tmp_path, capsys):
    folder, marks = tmp_path / "returned", tmp_path / "marks.csv"
    hand_in(folder / "lecturer.nnx", XOR)
    hand_in(folder / "Zoë_17" / "xor.NNX", XOR)
    hand_in(folder / "=1+1.nnx", OR)
    hand_in(folder / "easier.nnx", OR, replace(EXERCISE, target=TruthTable("0111")))
    explorer.export_figure(explorer.load(folder / "lecturer.nnx"), folder / "exported.onnx")
    (folder / "cut.nnx").write_bytes((folder / "easier.nnx").read_bytes()[:200])
    (folder / "link.nnx").symlink_to(folder / "lecturer.nnx")
    for name in (".DS_Store", "__MACOSX/a.nnx", "._cut.nnx", "index.html", "Bob/shot.png", "a.keras", "a.pt"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("nothing")

    assert main(["check", str(folder / "lecturer.nnx"), str(folder), "-o", str(marks)]) == 0
    found = rows(marks.read_text("utf-8-sig"))
    assert {name: (row["met"], row["value"]) for name, row in found.items()} == {
        "Zoë_17/xor.NNX": ("yes", "1.0"),
        "exported.onnx": ("yes", "1.0"),
        "'=1+1.nnx": ("no", "0.75"),
        "easier.nnx": ("no", "0.75"),
        **dict.fromkeys(["cut.nnx", "link.nnx", "Bob/shot.png", "a.keras", "a.pt"], ("no", "")),
    }
    assert "damaged" in found["cut.nnx"]["remarks"] and "pickle" in found["a.pt"]["remarks"]
    told = capsys.readouterr().out
    assert "2 of 9 met the goal" in told and "passed over: index.html" in told


def serve_but_stick_on_a(exercise, pipe):
    """Runs in the marking process."""

    def opened(path):
        if path.name == "a.nnx":
            (path.parent / f".stuck-{os.getpid()}").touch()
            Event().wait()
        return file.read(path)

    folders.open_document = opened
    folders._serve(exercise, pipe)


def test_a_stuck_file_is_given_up_and_the_rest_go_on(tmp_path, capsys, monkeypatch):
    for name in "ab":
        hand_in(tmp_path / f"{name}.nnx", XOR)
    ticks = []

    def clock():
        """Time passes only while a process is stuck."""
        ticks.extend(each for each in active_children() if (tmp_path / f".stuck-{each.pid}").exists())
        return len(ticks)

    monkeypatch.setattr(folders, "monotonic", clock)
    monkeypatch.setattr(folders, "_serve", serve_but_stick_on_a)
    assert main(["check", "xor", str(tmp_path), "--seconds", "1"]) == 0
    found = rows(capsys.readouterr().out)
    assert "limit of 1 s" in found["a.nnx"]["remarks"] and found["b.nnx"]["met"] == "yes"


def test_a_slow_computer_gives_the_same_mark(tmp_path, monkeypatch):
    """Each look for news takes 0.4 of the limit, and only every second one finds any."""
    exercise = Exercise("", Goal("worst", 0.2), Formula("sin(3x)"), ((0.0, 1.0),))
    hand_in(tmp_path / "a.nnx", explorer.towers("sin(3x)", [(0, 1)], 20), exercise)
    sent, looks = [], []
    with pytest.raises(IndexError):  # When it asks for a second file.
        folders._serve(exercise, SimpleNamespace(send=sent.append, recv=[tmp_path / "a.nnx"].pop))

    def poll(_):
        looks.append(0.4)
        return len(looks) % 2 == 0

    monkeypatch.setattr(folders, "monotonic", lambda: sum(looks))
    mark = finish(folders._await_grade(SimpleNamespace(poll=poll, recv=iter(sent[1:]).__next__), 1))
    assert mark.met and mark.proven and sum(looks) > 5


def test_a_huge_file_is_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(folders, "MOST_BYTES", 2**20)
    with ZipFile(tmp_path / "a.nnx", "w", ZIP_DEFLATED) as archive:
        archive.writestr("document.json", b" " * 2**21)
    assert "limit of 1 MB" in finish(folders.grade_file(EXERCISE, tmp_path / "a.nnx")).faults[0]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["nonsense", "."], "five-towers"),
        (["plain.nnx", "."], "not an exercise"),
        (["xor", "missing"], "not a folder"),
        (["xor", "empty"], "no .nnx"),
        (["xor", ".", "-o", "plain.nnx"], ".csv"),
    ],
)
def test_refusals_name_the_cause(words, cause, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    file.write(default_document(), "plain.nnx")
    assert main(["check", *words]) == 2
    assert cause in capsys.readouterr().err
