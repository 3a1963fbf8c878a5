"""Documents of every kind, in every format. Those named release1 are from the first release.

Never save one again. `values.json` has what the network of each scene gave when it was saved.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest

import explorer
from explorer.document.model import RECIPES

FOLDER = Path(__file__).with_name("saved")
VALUES = json.loads((FOLDER / "values.json").read_text())
each_document = pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.nnx")))


def leaves(path):
    """By their places in the JSON, with each array in place of its name."""

    def walk(node, place):
        if isinstance(node, dict):
            for key, child in node.items():
                yield from walk(child, f"{place}.{key}")
        elif isinstance(node, list):
            yield place, len(node)
            for index, child in enumerate(node):
                yield from walk(child, f"{place}[{index}]")
        else:
            yield place, archive.read(node) if node in archive.namelist() else node

    with ZipFile(path) as archive:
        return dict(walk(json.loads(archive.read("document.json")), ""))


@each_document
def test_nothing_is_dropped(name, tmp_path):
    explorer.save(explorer.load(FOLDER / f"{name}.nnx"), tmp_path / "again.nnx")
    before, after = leaves(FOLDER / f"{name}.nnx"), leaves(tmp_path / "again.nnx")
    del before[".version"]
    ids = {"Parameters": "parameters", "Inspector": "inspector"}  # Format 1 names controls by their titles.
    before |= {place: ids.get(value, value) for place, value in before.items() if ".controls[" in place}
    if name == "release1-formulas":  # Their texts are migrated.
        before = {place: value for place, value in before.items() if not place.endswith(".target.text")}
    assert {place: after.get(place, "dropped") for place in before} == before


@each_document
def test_each_network_gives_its_values(name):
    document = explorer.load(FOLDER / f"{name}.nnx")
    scenes = [document.scene, *(step.scene for step in document.steps)]
    for scene, recorded in zip(scenes, VALUES[name], strict=True):
        np.testing.assert_allclose(scene.network(recorded["points"]), recorded["values"], 1e-7, 1e-9)


def test_every_recipe_has_a_document():
    recipes = {type(explorer.load(FOLDER / f"{name}.nnx").scene.model.recipe) for name in VALUES}
    assert recipes >= set(RECIPES)


def test_a_numpy_number_is_saved_as_a_plain_one(tmp_path):
    document = explorer.load(FOLDER / "within.nnx")
    scene = document.scene.with_tolerance(np.float64(0.25))
    explorer.save(explorer.Document(scene), tmp_path / "again.nnx")
    assert explorer.load(tmp_path / "again.nnx").scene.tolerance == 0.25
