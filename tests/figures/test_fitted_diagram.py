"""The diagram on a slide, where nobody can zoom."""

from itertools import combinations, pairwise

import numpy as np
import pytest

from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.figures.marks import Text
from explorer.figures.text.metrics import bounds
from explorer.figures.themes import LIGHT
from explorer.network.network import Network
from explorer.topics.registry import draw_view
from explorer.work import finish

HALF_SLIDE = (480, 430)


def drawn(sizes, room):
    random = np.random.default_rng(0)
    layers = [(random.normal(size=(a, b)), random.normal(size=b), "relu") for a, b in pairwise(sizes)]
    scene = Scene(None, ((-1.0, 1.0),) * sizes[0], Model(network=Network.from_layers(layers)))
    figure = finish(draw_view("network", scene, LIGHT, room))
    shares = np.ptp([figure.x, figure.y], axis=1) / room
    return [mark for mark in figure.marks if isinstance(mark, Text)], 1 / shares.max(), shares / shares.max()


@pytest.mark.parametrize("room", [HALF_SLIDE, (960, 430)])
@pytest.mark.parametrize("sizes", [(2, 3, 1), (2, 6, 6, 2), (1, 5, 5, 5, 5, 5, 1), (2, 40, 40, 1)])
def test_it_fills_its_room_with_words_that_can_be_read(sizes, room):
    words, zoom, filled = drawn(sizes, room)
    assert filled.min() > 0.7
    assert min(word.size for word in words) * zoom > 8
    assert not any(bounds(a).meets(bounds(b)) for a, b in combinations(words, 2))


def test_a_deep_network_gives_up_the_names_of_its_units():
    words, zoom, _ = drawn((1, *[8] * 16, 1), HALF_SLIDE)
    texts = [word.text for word in words]
    assert "h₁" not in texts and {"x", "out"} <= set(texts) and texts.count("8") == 16
    assert min(word.size for word in words) * zoom > 8
