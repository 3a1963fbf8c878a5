import runpy

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QLineEdit

from explorer.document.document import blank_document
from explorer.document.logic import new_table
from explorer.exchange.source import source
from explorer.figures.themes import DARK, LIGHT
from explorer.ui.panels.code.dock import CodePanel
from tests.ui.driver import CTRL, SHIFT, click, dialog, find, press, settle, share_of, wait_for


@pytest.fixture
def code(window):
    window.resize(1280, 720)
    settle(window)
    press(window, Qt.Key.Key_K, CTRL | SHIFT)
    return window.panel(CodePanel)


def test_the_command_gives_it_the_largest_plots_room(window, code):
    for layout in "explore", "train":
        window.arrange(layout)
        settle(window)
        press(window, Qt.Key.Key_K, CTRL | SHIFT)
        seen = code.listing.viewport().visibleRegion().boundingRect()
        assert seen.width() > 450 and seen.height() > 300, layout
        assert (window.width(), window.height()) == (1280, 720)


def test_it_follows_the_chooser_the_document_and_the_theme(window, code):
    window.workspace.edit(new_table().scene)
    settle(window)
    press(window, Qt.Key.Key_K, CTRL | SHIFT)
    find(window, "Library of the code").setFocus()
    press(window, Qt.Key.Key_Down)
    click(window, "Copy the code")
    assert QGuiApplication.clipboard().text() == source(window.workspace.scene.network, "pytorch").text
    assert not code.note.isVisible()
    assert share_of(code.listing.grab().toImage(), LIGHT.lit) > 0
    press(window, Qt.Key.Key_T, CTRL)
    picture = code.listing.grab().toImage()
    assert share_of(picture, DARK.lit) > 0 and share_of(picture, DARK.paper) > 0.8
    window.workspace.edit(blank_document().scene)
    settle(window)
    press(window, Qt.Key.Key_K, CTRL | SHIFT)
    assert "an output" in code.listing.placeholderText() and not code.listing.toPlainText()


def test_copy_tells_of_the_weights_and_save_writes_them(window, code, tmp_path):
    click(window, "Copy the code")
    assert code.note.isVisible() and "net.npz" in code.note.text()
    click(window, "Save the code")
    asking = dialog(window, QFileDialog)
    asking.findChild(QLineEdit, "fileNameEdit").setText(str(tmp_path / "towers.py"))
    asking.accept()
    wait_for(lambda: "Saved" in window.statusBar().currentMessage())
    points = np.random.default_rng(0).random((20, 2))
    net = runpy.run_path(str(tmp_path / "towers.py"))["net"]
    np.testing.assert_allclose(net(points), window.workspace.scene.network(points), atol=1e-8)
