import pytest

from explorer.constructions.towers import Towers
from explorer.targets.formula import Formula
from explorer.targets.gallery import gallery


@pytest.mark.parametrize("example", gallery(), ids=lambda example: example.name)
def test_every_example_is_a_sound_target(example):
    formula = Formula(example.formula)
    formula.check(example.domain)
    assert formula.inputs == len(example.domain)
    assert 1 <= example.count <= Towers.most(formula.inputs)


def test_names_differ_and_a_surface_comes_first():
    assert len({example.name for example in gallery()}) == len(gallery())
    assert gallery()[0].domain == ((-3, 3), (-3, 3))
