"""Linear regions in the window."""

from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSlider

from explorer.analysis.regions import iter_regions
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.engine import region_search
from explorer.figures.marks import Curve, Points
from explorer.network.network import Network
from explorer.targets.formula import Formula
from tests.ui.driver import CTRL, LEFT, click, drag, find, on_plot, press, settle, share_of, wait_for

CROSS = Network.from_layers([([[1, 0], [0, 1]], [0, 0], "relu"), ([[2], [-3]], [1], "identity")])
"""1 + 2 relu(x) − 3 relu(y)."""


def show(window, network, **view):
    domain = ((-1.0, 1.0),) * network.inputs
    window.workspace.open(Document(Scene(None, domain, Model(network=network), View(**view))))
    press(window, Qt.Key.Key_5, CTRL)


def plot(window):
    return window.docks.panel("2d").view.figure.plots[0]


def test_regions_are_switched_on_counted_and_hovered(window):
    show(window, CROSS)
    theme, choice = window.workspace.theme, find(window, "Linear regions")
    assert window.workspace.scene.view.regions == "slope"  # The layout turns them on.
    for key, name in ((Qt.Key.Key_Down, "layer"), (Qt.Key.Key_Up, "slope"), (Qt.Key.Key_Down, "layer")):
        QTest.keyClick(choice, key)
        settle(window)
        assert window.workspace.scene.view.regions == name
        assert plot(window).title.startswith("4 regions")
        assert len(window.docks.panel("3d").result.value.marks[0].tiles.starts) == 5
    assert find(window, "Region count").text() == "4 regions in the domain\nBound: 4 · Parameters: 9"
    assert find(window, "Region note").text() == "Each is one activation pattern."
    assert [mark.label for mark in plot(window).marks if mark.label] == ["layer 1"]
    assert share_of(window.docks.panel("2d").picture(), theme.series[0]) > 0

    def lit():
        marks = window.docks.panel("network").result.value.marks
        rims = [m.points for m in marks if isinstance(m, Curve) and m.colour == theme.lit]
        return np.isfinite(np.concatenate(rims)[:, 0]).sum() // 5

    viewport = window.docks.panel("2d").view.viewport()
    for at, words, count in (((0.5, 0.5), "2 x − 3 y + 1", 2), ((-0.5, 0.5), "−3 y + 1", 1)):
        QTest.mouseMove(viewport, on_plot(window, *at))
        wait_for(lambda words=words: f"in this region: {words}\n" in window.docks.panel("2d").readout.text())
        settle(window)
        assert lit() == count
        readout = window.docks.panel("2d").readout
        assert readout.geometry().bottom() == readout.parent().rect().bottom()  # Away from the region.
    QTest.mouseMove(viewport, QPoint(1, 1))
    wait_for(lambda: lit() == 0)


def test_joints_follow_a_slider_on_a_slice(window):
    network = Network.from_layers([([[1, 1], [1, 0]], [0, 0.5], "relu"), ([[1], [0]], [0], "identity")])
    unit = int(network.groups[1].neurons[0])
    show(window, network, regions="layer", axes=(0,), fixed=(0, 0.25), selected=((unit, unit + 1),))

    def joints():
        (mark,) = [m for m in plot(window).marks if isinstance(m, Points) and m.label == "layer 1"]
        return mark.points[:, 0].tolist()

    assert joints() == pytest.approx([-0.5, -0.25])
    assert find(window, "Region count").text().startswith("3 regions on this slice")
    assert "2 visibly different pieces" in find(window, "Region note").text()
    (slider,) = [
        s for s in window.findChildren(QSlider) if s.isVisible() and "bias" in s.accessibleName().lower()
    ]
    middle = slider.rect().center()
    drag(slider, middle, middle - QPoint(6, 0), release=False)
    settle(window)
    bias = window.workspace.scene.network.groups[1].bias[0]
    assert bias != 0
    assert joints() == pytest.approx(sorted([-0.5, -0.25 - bias]))
    QTest.mouseRelease(slider, LEFT)


def test_regions_follow_training(window, monkeypatch):
    monkeypatch.setattr(region_search, "WAIT_SECONDS", np.inf)  # No picture is shown before its regions.
    scene = Scene(Formula("x*y"), ((-1.0, 1.0),) * 2, Model(network=CROSS), View(regions="slope"))
    window.workspace.open(Document(scene))
    press(window, Qt.Key.Key_4, CTRL)
    assert window.docks.panel("3d").result.request.scene.network is CROSS
    QTest.mouseClick(find(window, "Train"), LEFT)
    wait_for(lambda: window.docks.panel("3d").result.request.scene.network is not CROSS)
    tiles, network = (
        window.docks.panel("3d").result.value.marks[0].tiles,
        window.docks.panel("3d").result.request.scene.network,
    )
    middle = tiles.corners[: tiles.starts[1], :2].mean(axis=0)
    gradient = (network(middle + 1e-6 * np.eye(2)) - network([middle])) / 1e-6
    assert tiles.values[0] == pytest.approx(np.linalg.norm(gradient), abs=1e-5)
    wait_for(lambda: window.docks.panel("training").player.worker.idle)
    settle(window)


def test_smooth_units_are_explained_and_too_many_regions_are_not_counted(window, monkeypatch):
    smooth = Network.from_layers([([[1, 0], [0, 1]], [0, 0], "tanh"), ([[2], [-3]], [1], "sigmoid")])
    show(window, smooth, regions="slope")
    assert "tanh units are smooth" in find(window, "Region note").text()
    click(window, "Switch to ReLU")
    assert window.workspace.scene.network([[0.5, -0.5]]).item() == 2
    assert plot(window).title == "4 regions, by slope"
    monkeypatch.setattr(region_search, "iter_regions", partial(iter_regions, most=3))
    show(window, CROSS, regions="slope")
    assert find(window, "Region count").text().startswith("Not counted")
    assert "more than 3" in find(window, "Region note").text()
    assert "region" not in plot(window).title
