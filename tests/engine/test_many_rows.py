import numpy as np
import pytest

from explorer import InputError, Network
from explorer.document.document import blank_document, default_document
from explorer.document.model import Model
from explorer.document.points import with_data
from explorer.document.scene import Scene
from explorer.engine.jobs import ErrorSearch
from explorer.figures.themes import LIGHT
from explorer.targets.data import Data
from explorer.targets.truth import TruthTable
from explorer.topics.registry import draw_view
from explorer.work import finish


def test_many_rows_give_an_estimate_before_all_are_scored():
    x, y = np.random.default_rng(0).normal(size=(2, 50_000, 1))
    scene = with_data(default_document().scene, Data(x, y, ("x",)))
    error_search, rms = ErrorSearch(scene), np.sqrt(np.mean((scene.network(x) - y) ** 2))
    while not error_search.error:
        error_search.advance()
    assert (
        not error_search.final
        and not error_search.score
        and error_search.error.rms == pytest.approx(rms, rel=0.05)
    )
    while error_search.advance():
        pass
    assert error_search.final.rms == pytest.approx(rms)


def test_rows_of_one_value_are_drawn_before_the_network_has_an_output():
    data = Data(np.eye(2), np.ones((2, 1)), ("x", "y"))
    scene = blank_document().scene.with_target(data, ((0.0, 1.0), (0.0, 1.0)))
    (plot,) = finish(draw_view("2d", scene.plotted, LIGHT, (400, 300))).plots
    assert plot.scale.low < 1 < plot.scale.high


def test_a_panel_that_needs_the_rows_says_so_when_the_outputs_do_not_match_them():
    network = Network.from_layers([(np.ones((2, 3)), np.zeros(3), "step")])
    scene = Scene(TruthTable("0110"), ((0.0, 1.0),) * 2, Model(network=network))
    with pytest.raises(InputError, match="differ in outputs"):
        finish(draw_view("proof", scene, LIGHT, (400, 300)))
