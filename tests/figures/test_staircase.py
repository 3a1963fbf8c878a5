"""The diagram of a cascade."""

from itertools import combinations

import numpy as np
import pytest

from explorer.document.arrangement import is_cascade, tidy_parts
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.export.request import ExportOptions
from explorer.export.tikz import tikz
from explorer.figures.context import PlotContext
from explorer.figures.diagram.drawing import diagram
from explorer.figures.diagram.layout import HALF, lay_out
from explorer.figures.diagram.routes import CORNER
from explorer.figures.marks import Curve, Text
from explorer.figures.text.metrics import bounds
from explorer.figures.themes import THEMES
from explorer.network import edits
from explorer.network.activations import Activation
from explorer.network.groups import Group, Link
from explorer.network.network import Network
from explorer.topics.registry import draw_view
from explorer.work import finish


def cascade(units, outputs=1, inputs=2):
    random, groups = np.random.default_rng(0), [Group(0, np.arange(inputs), np.zeros(inputs), role="input")]
    for k, size in enumerate([1] * units + [outputs], 1):
        links = tuple(Link(group.id, random.normal(0, 2, (group.size, size))) for group in groups)
        role = "hidden" if k <= units else "output"
        groups.append(
            Group(
                k, k + inputs - 1 + np.arange(size), random.normal(size=size), Activation("tanh"), links, role
            )
        )
    return edits.set_frozen(Network(groups), np.arange(units + inputs)[:, None], inputs + np.arange(units))


def scene_of(network):
    return Scene(None, ((-1.0, 1.0),) * network.inputs, Model(None, network))


@pytest.mark.parametrize(("units", "outputs"), [(1, 1), (5, 3), (15, 1)])
def test_each_link_has_its_own_corner_and_crosses_no_neuron(units, outputs):
    scene = scene_of(cascade(units, outputs))
    layout, frozen = lay_out(scene), units * (units + 3) // 2
    assert layout.squared.sum() == len(layout.wires) == frozen + outputs * (units + 2)
    assert [layout.wire_at(tuple(corner), 6) for corner in layout.paths[:, CORNER]] == list(layout.wires)
    along = np.linspace(layout.paths[:, :-1], layout.paths[:, 1:], 6).reshape(-1, 1, 2)
    assert abs(along - layout.centres).max(axis=-1).min() >= HALF - 1e-9
    np.testing.assert_allclose(lay_out(tidy_parts(scene)).centres, layout.centres)

    theme = THEMES["light"]
    drawing = diagram(PlotContext(scene, scene.network, theme, (800, 600)), layout)
    assert ((along > (drawing.x[0], drawing.y[0])) & (along < (drawing.x[1], drawing.y[1]))).all()
    (boxes,) = (m for m in drawing.marks if isinstance(m, Curve) and m.colour == theme.ink and not m.dashed)
    assert np.isnan(boxes.points[:, 0]).sum() == frozen + 1  # and the key's
    assert tikz(scene, ExportOptions()).count(r"\node[frozen]") == frozen


def test_a_small_network_with_skip_links_is_no_cascade():
    assert is_cascade(cascade(1)) and not is_cascade(Network(cascade(1).groups))


@pytest.mark.parametrize(("units", "inputs"), [(5, 2), (8, 2), (15, 2), (5, 8)])
def test_a_long_cascade_keeps_its_words_legible_and_apart(units, inputs):
    scene, size = scene_of(cascade(units, 1, inputs)), (480, 400)
    drawing = diagram(PlotContext(scene, scene.network, THEMES["light"], size), lay_out(scene))
    zoom = min(size / np.ptp([drawing.x, drawing.y], axis=1))
    texts = [mark for mark in drawing.marks if isinstance(mark, Text)]
    assert {"frozen", "h₅", "hidden: tanh"} <= {text.text for text in texts}
    assert min(text.size for text in texts) * zoom > 11
    for a, b in combinations(map(bounds, texts), 2):
        assert a.right <= b.left or b.right <= a.left or a.bottom <= b.top or b.bottom <= a.top


@pytest.mark.parametrize("room", [(480, 430), (900, 430)])
@pytest.mark.parametrize("units", [3, 8, 15])
def test_on_a_slide_it_fills_its_room(units, room):
    figure = finish(draw_view("network", scene_of(cascade(units)), THEMES["light"], room))
    shares = np.ptp([figure.x, figure.y], axis=1) / room
    assert shares.min() > 0.85 * shares.max()
