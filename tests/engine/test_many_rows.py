import numpy as np
import pytest

from explorer.document.document import opening
from explorer.document.points import with_data
from explorer.engine.jobs import Study
from explorer.targets.data import Data


def test_many_rows_give_an_estimate_before_all_are_scored():
    x, y = np.random.default_rng(0).normal(size=(2, 50_000, 1))
    scene = with_data(opening().scene, Data(x, y, ("x",)))
    study, rms = Study(scene), np.sqrt(np.mean((scene.network(x) - y) ** 2))
    while not study.error:
        study.advance()
    assert not study.final and not study.score and study.error.rms == pytest.approx(rms, rel=0.05)
    while study.advance():
        pass
    assert study.final.rms == pytest.approx(rms)
