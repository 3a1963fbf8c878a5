"""The playground, by mouse and keys."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTabBar

import explorer
from explorer.document.arrangement import layer_sizes
from explorer.document.tuning import with_biases
from explorer.topics.playground.edits import hidden_layers
from explorer.ui.exporting.dialog import ExportDialog
from explorer.ui.panels.training.run_player import training_player
from tests.ui.driver import CTRL, LEFT, click, dialog, find, press, settle, wait_for
from tests.ui.editing import Hand
from tests.ui.test_exercise import choose
from tests.ui.test_training import reach, rest, tap  # noqa: F401

PANELS = {"playground", "shape", "network", "2d", "loss"}


@pytest.fixture
def player(window):
    return training_player(window.workspace)


@pytest.fixture
def playground(window):
    window.resize(1366, 736)
    choose(window, "New playground")
    settle(window)
    return window


def in_front(window):
    return {dock.spec.id for dock in window.docks.in_front}


@pytest.mark.parametrize("width", [1089, 1366])  # A laptop's screen at 125%, and at 100%.
def test_the_activations_names_are_whole(playground, width):
    playground.resize(width, 582)
    wait_for(lambda: playground.width() == width)
    choose(playground, "New playground")
    settle(playground)
    for each in (find(playground, name) for name in ("ReLU", "Tanh", "Sigmoid", "Linear")):
        assert each.width() >= each.sizeHint().width()


def goes_on(player):
    """Waits until a new run has changed the weights."""
    wait_for(lambda: player.playing and player.frame and player.frame.epoch.number > 0)


def test_five_clicks_learn_the_spirals(window, player, reach):  # noqa: F811
    press(window, Qt.Key.Key_F1)  # The start page.
    for name in "Playground", "Spirals", "Add a layer", "ReLU":
        click(window, name)
    tap(window, "Play")
    reach(300)
    scene = window.workspace.scene
    assert scene.target.title == "two spirals" and layer_sizes(scene.network) == [2, 8, 8, 8, 1]
    assert [group.activation.name for group in scene.network.weighted] == [*["relu"] * 3, "sigmoid"]
    assert np.mean((scene.network(scene.target.points) > 0.5) == scene.target.values) >= 0.99
    assert find(window, "Epoch").text() == "300" and in_front(window) == PANELS
    assert float(find(window, "Training loss").text()) < 0.05 > float(find(window, "Held-out loss").text())


def test_it_goes_on_training_through_edits_until_an_undo(playground, player):
    window, workspace = playground, playground.workspace
    press(window, Qt.Key.Key_Period, CTRL)
    tap(window, "Play")
    for name in (
        "Moons",
        "Remove a layer",
        "Add a neuron in layer 1",
        "Sigmoid",
        "Input xy",
        "Re-initialise",
    ):
        goes_on(player)
        tap(window, name)
        assert player.frame is None and find(window, "Pause")
    goes_on(player)
    network = workspace.scene.network
    assert (workspace.scene.target.title, layer_sizes(network)) == ("moons", [2, 9, 1])
    assert len(network.with_role("lift")) == 1 and network.weighted[0].activation.name == "sigmoid"
    assert in_front(window) == PANELS
    QTest.keyClick(window, Qt.Key.Key_Z, CTRL)
    rest(window)
    assert find(window, "Play") and workspace.history.can_redo


def test_the_epochs_count_on_unless_the_weights_are_drawn_afresh(playground, player):
    tap(playground, "Play")
    wait_for(lambda: player.frame and player.frame.epoch.number >= 5)
    tap(playground, "Add a neuron in layer 1")
    before = int(find(playground, "Epoch").text())
    wait_for(lambda: player.frame and player.frame.index)
    numbers = [number for number, _, _ in player.frame.losses.points]
    assert before >= 5 and numbers[0] == 0 and numbers == sorted(set(numbers))
    player.seek(0)
    rest(playground)
    assert find(playground, "Epoch").text() == str(before)
    tap(playground, "Play")
    tap(playground, "Moons")
    goes_on(player)
    player.seek(0)
    rest(playground)
    assert find(playground, "Epoch").text() == "0"


def test_pause_holds_straight_after_an_edit(playground, player):
    tap(playground, "Play")
    goes_on(player)
    tap(playground, "XOR")
    tap(playground, "Pause")
    rest(playground)
    assert not player.running and not playground.workspace.scene.training.losses.points


def test_training_waits_for_a_drag_of_a_weight_and_goes_on_from_it(playground, player):
    hand, workspace = Hand(playground), playground.workspace
    source, target = int(hidden_layers(hand.scene.network)[-1][0]), int(hand.scene.network.neurons[-1])

    def weight(network):
        return network.weighted[-1].links[0].weights[0, 0]

    tap(playground, "Play")
    goes_on(player)
    hand.canvas.setFocus()
    QTest.mousePress(hand.canvas, LEFT, pos=(at := hand.on_wire(source, target)))
    wait_for(lambda: not player.playing)
    before = weight(workspace.scene.network)
    for rise in 20, 60:
        QTest.mouseMove(hand.canvas, at + QPoint(rise, -rise))
        settle(playground)
    dragged = workspace.scene.network
    assert weight(dragged) != before and player.running and not player.playing
    QTest.mouseRelease(hand.canvas, LEFT, pos=at + QPoint(60, -60))
    goes_on(player)
    player.seek(0)
    rest(playground)
    assert weight(workspace.scene.network) == weight(dragged)


def test_a_dead_network_is_named(playground, player):
    click(playground, "ReLU")
    scene = playground.workspace.scene
    playground.workspace.edit(with_biases(scene, hidden_layers(scene.network)[1], -1000))
    tap(playground, "Play")
    wait_for(lambda: not player.running)
    fault = playground.docks.panel("playground").fault
    assert fault.isVisible() and fault.text().startswith("The network is dead")
    click(playground, "Re-initialise")
    assert not fault.isVisible()


def test_regions_equations_and_export_take_one_click(playground):
    window = playground
    click(window, "Regions")
    assert "need ReLU" in find(window, "Region note").text()
    click(window, "ReLU")
    assert window.docks.panel("2d").result.value.plots[0].title.endswith(" regions")
    button = window.docks.panel("playground")._equations
    for shown in "equations", "network":
        QTest.mouseClick(button, LEFT)
        settle(window)
        assert shown in in_front(window) and button.isChecked() == (shown == "equations")
    tap(window, "Export")
    dialog(window, ExportDialog).reject()


def test_the_training_tab_joins_the_run_and_the_equations_follow_it(playground, player):
    tap(playground, "Play")
    goes_on(player)
    bar = next(b for b in playground.findChildren(QTabBar) if b.isVisible() and b.tabText(0) == "Playground")
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(1).center())
    assert "training" in in_front(playground) and player.playing and find(playground, "Pause")
    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(0).center())
    tap(playground, "Equations")
    page = playground.docks.panel("equations").page
    wait_for(lambda: page.drawing.marks)
    first = page.drawing
    wait_for(lambda: page.drawing is not first)
    assert player.playing


def test_a_saved_playground_reopens_as_one(playground, launch, tmp_path):
    click(playground, "Moons")
    click(playground, "Step")
    rest(playground)
    explorer.save(playground.workspace.document, tmp_path / "moons.nnx")
    again = launch(tmp_path / "moons.nnx")
    assert in_front(again) == PANELS and find(again, "Moons").isChecked()
    assert find(again, "Epoch").text() == "1"
