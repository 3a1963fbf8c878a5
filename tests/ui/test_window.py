from collections import Counter

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QComboBox, QFileDialog, QLabel, QLineEdit, QSlider

from explorer.figures.themes import DARK, LIGHT
from explorer.ui.shell.pictures import save_picture
from tests.ui.driver import (
    CTRL,
    LEFT,
    click,
    dialog,
    drag,
    enter,
    find,
    on_plot,
    pixels,
    press,
    scroll,
    settle,
    share_of,
    wait_for,
)


def figure(window, name):
    return float(find(window, name).text().replace(",", ""))


def messages(window):
    return " ".join(
        each.text()
        for each in window.docks.panel("parameters").findChildren(QLabel, "message")
        if each.isVisible()
    )


def colourful(image):
    return (np.ptp(pixels(image), axis=-1) > 40).mean()


def test_it_opens_on_a_surface_that_survives_floating(window):
    assert figure(window, "Hidden neurons") == 2 * 17 + 17**2
    peak, moat = (on_plot(window, x, 0, 1) for x in (0.1, 2))
    maps = window.docks.panel("2d").picture()
    assert maps.pixelColor(peak).red() > 2 * maps.pixelColor(peak).blue()
    assert maps.pixelColor(moat).blue() > maps.pixelColor(moat).red()
    for floating in (False, True, False):
        if floating != window.docks["3d"].isFloating():
            click(window, "Float or dock: 3-D plot")
        assert window.docks["3d"].isFloating() == floating
        wait_for(lambda: colourful(window.docks.panel("3d").picture()) > 0.05)


def test_a_typed_formula_is_approximated(window):
    enter(window, "Formula", "sin(2x) + cos(x) + x")
    enter(window, "Towers value", "100")
    assert not window.docks.panel("3d").isVisible()
    assert figure(window, "Worst error") == pytest.approx(0.092, rel=0.02)
    assert (figure(window, "Hidden neurons"), figure(window, "Parameters")) == (200, 601)
    enter(window, "Formula", "x y")
    assert window.docks.panel("3d").isVisible()


def test_the_textbook_form_leaks(window):
    enter(window, "Formula", "sin(2x) sin(2y) + cos(x) cos(y) + x + y")
    assert figure(window, "Worst error") < 1
    click(window, "Textbook")
    assert figure(window, "Worst error") > 6.7


def test_plots_follow_a_drag_which_is_one_undo_step(window):
    slider = find(window, "Towers", QSlider)
    before = window.workspace.scene
    end = QPoint(slider.width() - 1, 10)
    drag(slider, QPoint(slider.width() // 2, 10), end, release=False)
    wait_for(lambda: window.docks.panel("3d").result.request.scene.model.recipe.count == 1000)
    QTest.mouseRelease(slider, LEFT, pos=end)
    settle(window)
    assert not window.docks.panel("3d").result.preview and not window.docks.panel("2d").result.preview
    press(window, Qt.Key.Key_Z, CTRL)
    assert window.workspace.scene == before


@pytest.mark.parametrize(
    ("field", "text", "cause"),
    [
        ("Formula", "sin(x", "Nothing closes"),
        ("Formula", "1/x + y", "x = 0"),
        ("Lowest x", "5", "5"),
        ("Towers value", "1001", "1,000"),
    ],
)
def test_bad_input_is_explained_and_the_picture_stays(window, field, text, cause):
    scene, picture = window.workspace.scene, window.docks.panel("2d").picture()
    enter(window, field, text)
    assert cause in messages(window)
    assert find(window, field).text() == text
    assert window.workspace.scene == scene
    assert window.docks.panel("2d").picture() == picture


def test_zooming_evaluates_again_and_hovering_reads_out(window):
    enter(window, "Formula", "x")
    enter(window, "Towers value", "100000")
    viewport = window.docks.panel("2d").view.viewport()
    for _ in range(8):
        scroll(viewport, on_plot(window, 1, 1), 4)
        settle(window)
    ((low, high),) = window.workspace.scene.window
    assert high - low < 0.002 and low == pytest.approx(1, abs=0.02)
    (line,) = [
        mark for mark in window.docks.panel("2d").result.value.plots[0].marks if mark.label == "network"
    ]
    x, y = line.points.T
    assert y == pytest.approx(window.workspace.scene.network(x[:, None])[:, 0])
    assert abs(y - x).max() > 1e-5  # The stairs, which are 6e-5 high, can be seen.
    QTest.mouseMove(viewport, on_plot(window, (low + high) / 2, (low + high) / 2))
    wait_for(window.docks.panel("2d").readout.text)
    words = window.docks.panel("2d").readout.text().split()
    assert low < float(words[2]) < high and float(words[5]) == pytest.approx(low, abs=0.002)
    click(window, "Show the whole domain: 2-D plot")
    assert window.workspace.scene.window == ((-3, 3),)


def test_clicking_a_tower_lights_its_neurons(window):
    assert share_of(window.docks.panel("network").picture(), LIGHT.lit) == 0
    QTest.mouseClick(window.docks.panel("2d").view.viewport(), LEFT, pos=on_plot(window, 0.1, 0.1, 1))
    settle(window)
    assert window.workspace.scene.view.picked == pytest.approx((0.1, 0.1), abs=0.05)
    assert share_of(window.docks.panel("network").picture(), LIGHT.lit) > 0.002


def test_pictures_go_to_a_file_and_to_the_clipboard(window, tmp_path):
    click(window, "Copy picture: 2-D plot")
    assert (pixels(QGuiApplication.clipboard().image()) == pixels(window.docks.panel("2d").picture())).all()
    save_picture(window, None)
    chooser = dialog(window, QFileDialog)
    chooser.findChild(QLineEdit).setText(str(tmp_path / "whole"))
    chooser.accept()
    settle(window)
    assert QImage(str(tmp_path / "whole.png")).size() == window.size()


def test_layout_and_theme_are_remembered(launch):
    first = launch()
    click(first, "Close: Error")
    press(first, Qt.Key.Key_T, CTRL)
    enter(first, "Formula", "x")
    first.leave()
    second = launch()
    assert not second.docks.is_open("error") and second.docks.is_in_front("3d")
    assert share_of(second.docks.panel("2d").picture(), DARK.paper) > 0.3


def test_it_fits_a_small_screen_and_names_every_control(window):
    assert window.minimumSizeHint().width() <= 1280 and window.minimumSizeHint().height() <= 680
    kinds = (QAbstractButton, QComboBox, QLineEdit, QSlider)
    controls = [each for kind in kinds for each in window.findChildren(kind) if each.isVisible()]
    assert len(controls) > 20 and all(each.accessibleName() for each in controls)


def test_undo_reaches_the_document_from_a_box(window):
    enter(window, "Towers value", "30")
    press(window, Qt.Key.Key_Z, CTRL)
    assert find(window, "Towers value").text() == "16"


def test_a_refused_target_is_tried_again_once_the_advice_is_followed(window):
    enter(window, "Formula", "y > sin(x)")
    click(window, "Sigmoid output")
    enter(window, "Formula", "3x")
    assert "turn the sigmoid output off" in messages(window)
    click(window, "Sigmoid output")
    assert window.workspace.scene.target.text == "3x" and not messages(window)


def test_no_two_commands_share_a_shortcut(window):
    keys = Counter(key.toString() for action in window.findChildren(QAction) for key in action.shortcuts())
    assert len(keys) > 20 and [key for key, count in keys.items() if key and count > 1] == []


def test_a_multiple_of_pi_stays_as_it_was_typed(window):
    enter(window, "Highest x", "2pi")
    assert window.workspace.scene.domain[0][1] == 2 * np.pi
    window.workspace.undo()
    window.workspace.redo()
    assert find(window, "Highest x").text() == "2π"


def test_a_double_click_resets_the_view_and_lights_no_tower(window, monkeypatch):
    monkeypatch.setattr("explorer.ui.panels.plots.monotonic", lambda: 0.0)
    view = window.docks.panel("2d").view
    window.workspace.set_view(window=((-1.0, 1.0), (-1.0, 1.0)))
    settle(window)
    box = view.frames[0].window
    at = view.mapTo(window, QPoint(round(box.left + box.width / 3), round(box.top + box.height / 3)))
    QTest.mouseDClick(window.windowHandle(), Qt.MouseButton.LeftButton, pos=at)
    assert (window.workspace.scene.view.window, window.workspace.scene.view.picked) == (None, None)
    QTest.mouseClick(window.windowHandle(), Qt.MouseButton.LeftButton, pos=at)
    assert window.workspace.scene.view.picked
