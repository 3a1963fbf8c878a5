"""A short run of the fuzzer, and the faults that longer ones found."""

import json
import subprocess
import sys
from functools import reduce
from operator import getitem
from pathlib import Path

import pytest

import explorer
from explorer import InputError
from explorer.figures.themes import LIGHT
from explorer.topics.registry import draw_view
from explorer.work import finish
from tests.clocks import HUNG
from tests.fuzz import mutations

ROOT = Path(__file__).parents[2]


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory.")
@pytest.mark.slow
def test_damaged_inputs_are_read_or_refused(tmp_path):
    pytest.importorskip("h5py")
    pytest.importorskip("onnxruntime")
    # In a process of its own, for the cap on memory. A count rather than a time makes it repeatable.
    command = [sys.executable, "-m", "tests.fuzz", "--inputs", "8", "--folder", tmp_path]
    command += ["--seconds", "inf", "--each", str(HUNG)]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout + run.stderr


def changed(folder, name, place, value):
    members = mutations.members((ROOT / "tests/document/saved" / f"{name}.nnx").read_bytes())
    index = json.loads(members["document.json"])
    *way, last = (int(key) if key.isdecimal() else key for key in place.split("."))
    reduce(getitem, way, index["document"]["scene"])[last] = value
    (path := folder / "a.nnx").write_bytes(mutations.zipped({**members, "document.json": json.dumps(index)}))
    return path


@pytest.mark.parametrize(
    ("name", "place", "value", "cause"),
    [
        ("cascade", "training.growth.scores.0", [], "a score for each candidate"),
        ("cascade", "training.race.cascade.curve", [], "curve"),
        ("cascade", "training.race.cascade.spans", [], "an end for each stretch"),
        ("cascade", "training.race.backpropagation.changes.0", [], "a move for each unit"),
        ("scaling", "training.scaling.points.0.size", 10**30, "size"),
        ("contest", "training.contest.entrants.0.sizes.1", 2**63, "sizes"),
        ("trained", "training.losses.points.0.0", 10**400, "points"),
        ("trained", "training.settings.seed", 10**400, "Seed must be"),
        ("trained", "view.selected", [[0, 2**63]], "selected"),
        ("blocks", "model.parts.2.neurons", [[2, 3]], "has 2 neuron"),
        ("blocks", "model.parts.2.neurons", [[90, 92]], "does not have"),
    ],
)
def test_a_field_that_makes_no_sense_is_refused(tmp_path, name, place, value, cause):
    with pytest.raises(InputError, match=cause):
        explorer.load(changed(tmp_path, name, place, value))


def test_a_reversed_window_gives_way_to_the_domain(tmp_path):
    scene = explorer.load(changed(tmp_path, "towers", "view.window.0", [0.5, 0])).scene
    assert scene.window == scene.domain


@pytest.mark.parametrize("point", [[0.5], [1e308, 0.5], [0.5, 0.5, 0.5]])
def test_any_picked_point_can_be_drawn(tmp_path, point):
    scene = explorer.load(changed(tmp_path, "towers", "view.picked", point)).scene
    assert finish(draw_view("network", scene, LIGHT, (200, 150)))
