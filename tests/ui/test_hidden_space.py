"""The hidden space, and adding lifts in the window."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMenu

import explorer
from explorer.document import building, tuning
from explorer.document.document import Document, blank_document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.figures.marks import Curve, Points, Polygons, Text
from explorer.network.network import Network
from explorer.targets.truth import TruthTable
from explorer.ui.topics.logic.hidden import HiddenPanel
from tests.ui.driver import LEFT, find, settle

XOR = TruthTable("0110")
OR_AND = [([[1, 1], [1, 1]], [-0.5, -1.5], "step"), ([[1], [-1]], [-0.5], "step")]
BY_ROWS = [
    ([[-1, -1, 1, 1], [-1, 1, -1, 1]], [0, -1, -1, -2], "step"),
    ([[0], [1], [1], [0]], [-0.5], "step"),
]


def xor(layers):
    return Document(Scene(XOR, XOR.domain, Model(network=Network.from_layers(layers))))


def shown(window, document):
    window.workspace.open(document)
    settle(window)
    panel = window.panel(HiddenPanel)
    panel.reveal()
    settle(window)
    return panel


def marks(figure, kind, label=None):
    return [m for m in figure.marks if isinstance(m, kind) and label in (None, getattr(m, "label", None))]


def test_xor_becomes_separable_and_rows_that_meet_share_a_label(window):
    assert not window.panel(HiddenPanel).isVisible()
    before, after = shown(window, xor(OR_AND)).result.value.plots
    assert (before.y.label, after.x.label, after.y.label) == ("b", "h₁", "h₂")
    assert marks(after, Points, "true")[0].points.tolist() == [[1, 0], [1, 0]]
    assert {m.text: m.at for m in marks(after, Text)} == {"00": (0, 0), "01, 10": (1, 0), "11": (1, 1)}
    assert marks(after, Curve, "out")[0].points @ [1, -1] == pytest.approx([0.5, 0.5])


def test_the_plane_cuts_the_lifted_rings_and_follows_a_drag(window):
    panel = shown(window, building.lifted_rings())
    for bias in (-0.49, -0.3):
        window.workspace.edit(tuning.with_biases(window.workspace.scene, 5, bias), live=True)
        settle(window)
        corners = marks(panel.result.value, Polygons)[0].corners[0]
        assert corners[:, 0] + corners[:, 1] == pytest.approx(np.full(4, -bias))
    x, y = window.workspace.scene.target.points[1::2].T
    assert ([x * x, y * y, x * y] == marks(panel.result.value, Points, "outer")[0].points.T).all()


def test_choosing_three_units_of_four(window, tmp_path):
    panel = shown(window, xor(BY_ROWS))
    assert marks(panel.result.value, Polygons)
    QTest.keyClick(find(window, "Unit on axis 3"), Qt.Key.Key_Down)
    settle(window)
    assert panel.result.value.z.label == "h₄"
    assert not marks(panel.result.value, Polygons)
    assert "reads others" in panel.result.value.title
    explorer.save(window.workspace.document, tmp_path / "xor.nnx")
    assert explorer.load(tmp_path / "xor.nnx").scene.view.hidden_units == (2, 3, 5)


def test_lifts_are_added_from_the_menu_and_undone(window):
    window.workspace.open(Document(building.with_dense(blank_document().scene, "2-1")))
    settle(window)
    (menu,) = [each for each in window.findChildren(QMenu) if each.title() == "Lift"]
    menu.popup(window.geometry().center())
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(menu.actions()[0]).center())
    settle(window)
    window.workspace.undo()
    assert window.workspace.scene.network.parameter_count == 3
    window.workspace.redo()
    settle(window)
    assert window.workspace.scene.network.units_at([3, 4, 5], [[3, 5]]).tolist() == [[9, 25, 15]]
