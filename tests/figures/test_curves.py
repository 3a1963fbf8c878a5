"""The plot along one input."""

import numpy as np
import pytest

from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.figures.themes import LIGHT
from explorer.network.network import Network
from explorer.topics.registry import draw_view
from explorer.work import finish


@pytest.mark.parametrize(
    ("outputs", "title", "keys"), [(64, "", 64), (10_000, "The first 64 of 10,000 outputs", 0)]
)
def test_of_very_many_outputs_the_first_are_drawn_and_the_title_says_so(outputs, title, keys):
    lines = Network.from_layers([(np.arange(outputs)[None], np.zeros(outputs), "identity")])
    (plot,) = finish(draw_view("2d", Scene(None, ((0, 1),), Model(network=lines)), LIGHT, (600, 500))).plots
    assert (plot.title, sum(bool(mark.label) for mark in plot.marks)) == (title, keys)
    np.testing.assert_allclose([mark.points[-1, 1] for mark in plot.marks], range(64))
