"""Handles, the probe, the pencil and slices, by mouse and keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSlider

from explorer import api
from explorer.constructions.blocks import Block
from explorer.document.document import Document, blank_document
from explorer.document.id_runs import runs
from explorer.document.model import Model, Part
from explorer.document.scene import Scene
from explorer.network import edits
from explorer.network.network import Network
from explorer.targets.formula import Formula
from tests.ui.driver import CTRL, LEFT, click, drag, enter, find, on_plot, press, settle


def show(window, network, inputs=1, parts=(), target=None):
    window.workspace.open(Document(Scene(target, ((0.0, 1.0),) * inputs, Model(None, network, parts))))
    settle(window)


def value(window, *point):
    return window.workspace.scene.network([point])[0, 0]


def pull(window, name, dx, dy, plot=0, which=0):
    """Drags a handle by so much of the plot's own units."""
    view = window.docks.panel("2d").view
    x, y = [handle for handle in view.frames[plot].plot.handles if handle.name == name][which].at
    start, end, axis = (
        on_plot(window, x, y, plot),
        on_plot(window, x + dx, y + dy, plot),
        view.frames[plot].plot.y,
    )
    drag(view.viewport(), start, end, release=False)
    settle(window)
    assert view.frames[plot].plot.y == axis
    QTest.mouseRelease(view.viewport(), LEFT, pos=end)
    settle(window)


def test_a_rectangle_built_by_hand_is_dragged(window):
    network = Network.from_layers([([[500, 500]], [-100, -200], "sigmoid"), ([[1], [-1]], [0], "identity")])
    show(window, network)
    pull(window, "position", 0.3, 0)
    pull(window, "width", 0.2, 0, which=1)
    pull(window, "height", 0, -0.4)
    heights = [value(window, x) for x in (0.3, 0.48, 0.52, 0.88, 0.92)]
    assert heights == pytest.approx([0, 0, 0.6, 0.6, 0], abs=0.01)
    for _ in range(3):
        press(window, Qt.Key.Key_Z, CTRL)
    assert window.workspace.scene.network is network


@pytest.mark.parametrize("kind", ["step", "hinge", "tower", "tower2"])
def test_a_dragged_block_stays_a_block(window, kind):
    inputs = 1 + (kind == "tower2")
    block = Block(kind, (0.4,) * inputs, (0.3,) * inputs)
    network, sources = edits.add_neurons(edits.EMPTY, inputs, "input")
    network, ids = block.add_to(network)
    network, output = edits.add_neurons(network, 1, "output")
    for port, source in enumerate(sources):
        network = edits.connect(network, source, *block.entries(ids, port))
    exits, heights = block.exits(ids)
    show(window, edits.connect(network, exits, output, heights), inputs, (Part(runs(ids), (0, 0), block),))
    pull(window, "position", 0.2, 0.1)
    pull(window, "height", 0, -0.1)
    moved = window.workspace.scene.model.parts[0].block
    assert moved.position == pytest.approx((0.6, 0.5)[:inputs], abs=0.02) and 0.4 < moved.height < 0.95
    x, share = {"step": (0.9, 1), "hinge": (0.9, 0.3)}.get(kind, (0.6, 1))
    assert value(window, *(x, 0.5)[:inputs]) == pytest.approx(share * moved.height, abs=0.01)


def test_the_clicked_tower_of_a_recipe_is_dragged(window):
    before = window.workspace.scene.network
    QTest.mouseClick(window.docks.panel("2d").view.viewport(), LEFT, pos=on_plot(window, 0.2, 0.2, 1))
    settle(window)
    pull(window, "height", 0, 1, plot=1)
    centres = np.linspace(*window.workspace.scene.domain[0], 33)[1::2]
    rise = window.workspace.scene.network.on_grid(centres, centres) - before.on_grid(centres, centres)
    assert np.argwhere(abs(rise[..., 0]) > 0.01).tolist() == [[8, 8]]
    assert not window.workspace.scene.model.recipe and window.docks.panel("2d").view.frames[1].plot.handles


def test_the_probe_follows_mouse_and_keys_on_a_slice(window):
    show(window, Network.from_layers([([[1], [2], [4]], [0], "identity")]), 3)
    click(window, "Probe: 2-D plot")
    drag(window.docks.panel("2d").view.viewport(), on_plot(window, 0.5, 0.5), on_plot(window, 0.2, 0.7))
    press(window, Qt.Key.Key_Right)
    slider = find(window, "Hold z at", QSlider)
    drag(slider, QPoint(slider.width() // 2, 10), QPoint(slider.width() - 1, 10))
    settle(window)
    assert window.workspace.scene.view.probe == pytest.approx((0.22, 0.7, 1), abs=0.008)
    (ring,) = [mark for mark in window.docks.panel("3d").result.value.marks if mark.label == "probe"]
    assert ring.points[0, 2] == pytest.approx(0.22 + 1.4 + 4, abs=0.03)
    QTest.keyClick(find(window, "Second axis"), Qt.Key.Key_End)
    settle(window)
    x, y = window.docks.panel("2d").result.value.plots[0].marks[0].points.T
    assert y == pytest.approx(x + 1.4 + 4, abs=0.02) and not window.docks.panel("3d").isVisible()
    click(window, "Probe: 2-D plot")
    assert window.workspace.scene.view.probe is None


def test_towers_follow_a_sketch_which_is_saved(window, tmp_path):
    enter(window, "Formula", "x")
    click(window, "Sketch the target: 2-D plot")
    drag(window.docks.panel("2d").view.viewport(), on_plot(window, 0, 2), on_plot(window, -2, 2))
    settle(window)
    assert [value(window, x) for x in (-0.95, 1.3125)] == pytest.approx([2, 1.3125], abs=0.03)
    assert "sketch" in find(window, "Formula").placeholderText()
    assert float(find(window, "Worst error").text()) > 1
    enter(window, "Highest x", "4")
    api.save(window.workspace.document, tmp_path / "a.nnx")
    assert api.load(tmp_path / "a.nnx").scene.target([[-1], [4]])[:, 0] == pytest.approx([2, 3], abs=0.03)
    for _ in range(2):
        press(window, Qt.Key.Key_Z, CTRL)
    assert window.workspace.scene.target == Formula("x")

    window.workspace.open(blank_document())
    settle(window)
    drag(window.docks.panel("2d").view.viewport(), on_plot(window, 0.2, 0.5), on_plot(window, 0.6, 0.5))
    assert window.workspace.scene.target([[0.4], [0.8]])[:, 0] == pytest.approx([0.5, 0], abs=0.01)
    enter(window, "Formula", "2x")
    assert window.workspace.scene.target == Formula("2x")
