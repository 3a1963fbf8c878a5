import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from explorer.document.document import blank_document
from explorer.network.network import Network
from explorer.ui.widgets import play_button
from tests.ui.driver import CTRL, LEFT, enter, find, play_until, press, settle, wait_for
from tests.ui.test_inspector import RECTANGLE, show


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(play_button, "RATE", 1000)


def play(window, name):
    button = find(window, f"Play {name}")
    QTest.mouseClick(button, LEFT)
    assert button.playing
    return button


@pytest.mark.parametrize("way", ["click", "escape", "edit"])
def test_playing_stops_and_is_one_undo_step(window, way):
    workspace, before = window.workspace, window.workspace.scene.model
    button = play(window, "Towers")
    play_until(button, lambda: workspace.scene.model.recipe.count == 3)
    if way == "click":
        QTest.mouseClick(button, LEFT)
    elif way == "escape":
        QTest.keyClick(window, Qt.Key.Key_Escape)
    else:
        enter(window, "Steepness value", "77")
        press(window, Qt.Key.Key_Z, CTRL)
    settle(window)
    assert not button.playing
    assert workspace.scene.model.recipe.count == 3
    press(window, Qt.Key.Key_Z, CTRL)
    assert workspace.scene.model == before
    assert not workspace.history.can_undo


def test_a_weight_plays_to_its_end_and_every_frame_is_drawn(window):
    show(window, Network.from_layers(RECTANGLE))
    seen, draw = [], window.docks.panel("2d").show_result
    window.docks.panel("2d").show_result = lambda result: (
        seen.append(result.request.scene.network),
        draw(result),
    )
    button = play(window, "h₁ → out")
    wait_for(lambda: not button.playing)
    settle(window)
    assert len(set(map(id, seen))) == 60
    assert find(window, "h₁ → out value").text() == "2"
    assert window.workspace.scene.network([[0.5]])[0, 0] == pytest.approx(2)
    press(window, Qt.Key.Key_Z, CTRL)
    assert not window.workspace.history.can_undo


def test_the_camera_and_a_slice_play_with_no_undo_step(window):
    show(window, Network.from_layers([([[1], [2], [3]], [0], "tanh")]))
    turn = play(window, "Azimuth")
    play_until(turn, lambda: window.docks.panel("3d").view.camera.azimuth > -50)
    held = play(window, f"Hold {window.workspace.scene.names[2]} at")
    play_until(held, lambda: 0 < window.workspace.scene.fixed[2] < 0.5)
    assert not turn.playing
    press(window, Qt.Key.Key_Escape)
    assert not held.playing
    assert not window.workspace.history.can_undo


def test_a_button_that_is_hidden_under_the_mouse_does_not_play(window):
    button = find(window, "Play Towers")
    QTest.mousePress(button, LEFT)
    window.workspace.edit(blank_document().scene)
    QTest.mouseRelease(button, LEFT)
    assert not button.isVisible() and not button.playing
