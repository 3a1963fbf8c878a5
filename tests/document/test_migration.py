"""Formulas in documents of format 1 keep the meaning that they had when they were saved."""

from pathlib import Path

import pytest
from msgspec.structs import replace

import explorer
from explorer.document.migration import as_read_then
from explorer.targets.formula import Formula
from explorer.targets.gallery import gallery
from tests.document.test_file import rewritten

SAVED = Path(__file__).with_name("saved") / "release1-formulas.nnx"


def test_the_text_spells_out_the_old_reading():
    document = explorer.load(SAVED)
    texts = {step.name: step.scene.target.text for step in document.steps}
    assert document.scene.target == Formula("f(x) = sqrt(3)*x")
    assert document.exercise.target.text == "f(x) = sqrt(2*x)"
    assert texts["Bars"] == "f(x) = abs(2)*2*x - 1*abs(-1)"
    assert texts["NumPy"] == "f(x) = exp(2*x)"
    assert texts["Remainder"] == "f(x) = mod(x, 2)*pi"
    assert texts["Base"] == "f(x) = log(2, x)"
    assert texts["Power"] == "f(x1, x2) = 0.5*x2 + 3"
    assert texts["Plain"] == "sin 2x + x²"
    assert len(texts["Long"]) > 1000


def test_it_is_migrated_once(tmp_path):
    document = explorer.load(SAVED)
    document = replace(document, scene=replace(document.scene, target=Formula(r"\sqrt[3]{x}")))
    explorer.save(document, tmp_path / "new.nnx")
    assert explorer.load(tmp_path / "new.nnx") == document


def test_the_work_left_in_a_step_is_migrated(tmp_path):
    document = explorer.load(SAVED)
    work = replace(document.scene, target=Formula("np.exp2(x)"))
    explorer.save(
        replace(document, steps=(replace(document.steps[0], work=work),)), path := tmp_path / "a.nnx"
    )
    rewritten(path, lambda index, _: index.update(version=1))
    assert explorer.load(path).steps[0].work.target.text == "f(x) = exp(2*x)"


@pytest.mark.parametrize("text", [example.formula for example in gallery()])
def test_a_formula_that_still_reads_the_same_is_left_as_it_was_typed(text):
    assert as_read_then(text) == text
