"""The diagram on a slide, where nobody can zoom."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from msgspec.structs import replace

from explorer.document.annotations import Annotation
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.figures.annotations import DrawingPlacement, draw_annotation, label_words
from explorer.figures.diagram.layout import HALF
from explorer.figures.marks import Rect, Text
from explorer.figures.text.metrics import bounds
from explorer.figures.themes import LIGHT
from explorer.network.network import Network
from explorer.topics.registry import draw_view
from explorer.work import finish

HALF_SLIDE = (480, 430)


def dense(sizes):
    random = np.random.default_rng(0)
    layers = [(random.normal(size=(a, b)), random.normal(size=b), "relu") for a, b in pairwise(sizes)]
    return Scene(None, ((-1.0, 1.0),) * sizes[0], Model(network=Network.from_layers(layers)))


def drawn(sizes, room):
    figure = finish(draw_view("network", dense(sizes), LIGHT, room))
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


@pytest.mark.parametrize("height", range(420, 700, 40))
def test_no_name_touches_a_neuron_of_a_tall_layer(height):
    figure = finish(draw_view("network", dense((1, 10, 1)), LIGHT, (480, height)))
    names = [mark for mark in figure.marks if isinstance(mark, Text) and mark.text.startswith("h")]
    squares = [Rect(x - HALF, y - HALF, x + HALF, y + HALF) for _, (x, y) in figure.nodes]
    assert len(names) == 10
    assert not any(bounds(name).meets(square) for name in names for square in squares)


@pytest.mark.parametrize("room", [HALF_SLIDE, (480, 260)])
def test_a_label_that_was_put_over_a_heading_stays_in_sight_and_clear_of_it(room):
    scene = dense((1, 10, 1))
    label = Annotation(
        "label", "network", (0.0, -80.0), text="first", neuron=int(scene.network.with_role("hidden")[0])
    )
    figure = finish(draw_view("network", replace(scene, annotations=(label,)), LIGHT, room))
    zoom = room[1] / (figure.y[1] - figure.y[0])
    placement = DrawingPlacement(
        Rect(0, 0, *room), 15, figure, zoom, -zoom * np.array([figure.x[0], figure.y[0]])
    )
    box = draw_annotation(label, label_words(label.text), placement, LIGHT).box
    (heading,) = (mark for mark in figure.marks if isinstance(mark, Text) and mark.text == "10 units")
    assert 0 <= box.top < box.bottom <= (bounds(heading).top - figure.y[0]) * zoom
