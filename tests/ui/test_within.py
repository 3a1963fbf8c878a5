"""How many neurons do I need? By mouse and keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest

from explorer.constructions.towers import Towers
from explorer.constructions.within import Within
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.figures.marks import Text
from explorer.figures.themes import LIGHT
from explorer.targets.formula import Formula
from explorer.topics.approximation.within import count_equal_towers
from explorer.topics.registry import draw_view
from explorer.ui.topics.approximation.question import CountPanel
from explorer.work import finish
from tests.ui.driver import (
    CTRL,
    LEFT,
    click,
    drag,
    enter,
    on_plot,
    play_until,
    press,
    scroll,
    settle,
    wait_for,
)

UNIT = ((0.0, 1.0),)


def wait_for_answers(window):
    settle(window)
    wait_for(lambda: not window.workspace.tasks.busy())
    settle(window)


def ask(window, formula, domain=UNIT):
    window.workspace.open(Document(Scene(Formula(formula), domain, Model(Towers(4)))))
    (action,) = [each for each in window.findChildren(QAction) if "neurons do I need" in each.text()]
    action.trigger()
    wait_for_answers(window)
    return window.docks.panel("parameters").recipe.controls[Within, "error"]


def build_within(window, formula, error):
    """Without the question, to which no ε is refused."""
    window.workspace.open(Document(Scene(Formula(formula), UNIT, Model(Within(error)))))
    settle(window)
    return window.docks.panel("parameters").recipe.controls[Within, "error"]


def words(window):
    return " | ".join(mark.text for mark in window.panel(CountPanel).figure_view.drawing.marks)


def error(window):
    return window.workspace.scene.model.recipe.error


def test_epsilon_is_typed_and_dragged_and_refused(window):
    control = build_within(window, "1000x", 50)
    enter(window, "Error ε value", "60")
    # A tower spans a rise of 2ε, and 1000/120 = 8.3.
    assert "18 neurons, for 9 towers" in words(window)
    assert "Within ε = 60 everywhere" in words(window)

    port = window.docks.panel("2d").view.viewport()
    drag(port, on_plot(window, 0.6, 660), on_plot(window, 0.6, 750))
    settle(window)
    assert error(window) == pytest.approx(150, abs=10)
    press(window, Qt.Key.Key_Z, CTRL)
    assert error(window) == 60

    enter(window, "Error ε value", "0.0001")
    assert "5,000,000 towers" in control.message.text()
    assert error(window) == 60
    enter(window, "Error ε value", "70")
    click(window, "ReLU")
    assert "1 neuron, for 1 straight piece" in words(window)
    assert not control.message.text()


def test_a_drag_goes_on_through_a_refusal(window):
    control = build_within(window, "if(x < 0.5, 0, 1)", 0.6)
    assert "0.5" in window.docks.panel("parameters").target.obstacle.text()
    assert any(
        "jump" in getattr(mark, "label", "") for mark in window.docks.panel("2d").view.figure.plots[0].marks
    )
    first, port = error(window), window.docks.panel("2d").view.viewport()
    drag(port, on_plot(window, 0.2, first), on_plot(window, 0.2, 0.8), release=False)
    settle(window)
    QTest.mouseMove(port, on_plot(window, 0.2, 0.2))
    settle(window)
    assert "jump" in control.message.text()
    assert error(window) == pytest.approx(0.8, abs=0.02)
    QTest.mouseMove(port, on_plot(window, 0.2, 0.7))
    QTest.mouseRelease(port, LEFT, pos=on_plot(window, 0.2, 0.7))
    settle(window)
    assert error(window) == pytest.approx(0.7, abs=0.02)
    assert not control.message.text()
    press(window, Qt.Key.Key_Z, CTRL)
    assert error(window) == first


def test_epsilon_is_played_as_one_step(window):
    control = ask(window, "x")
    first = error(window)
    QTest.mouseClick(control.play, LEFT)
    play_until(control.play, lambda: first < error(window) < 8 * first)
    click(window, "Play Error ε")
    press(window, Qt.Key.Key_Z, CTRL)
    assert error(window) == first


def test_the_band_ends_with_the_domain(window):
    ask(window, "x^2")
    scroll(window.docks.panel("2d").view.viewport(), on_plot(window, 0.5, 0.5) + QPoint(0, 1), -4)
    settle(window)
    plot = window.docks.panel("2d").view.figure.plots[0]
    assert plot.x.range[0] < 0
    assert plot.handles[0].along[[0, -1], 0].tolist() == [0, 1]
    assert sum(isinstance(mark, Text) and "outside" in mark.text for mark in plot.marks) == 2


def test_a_partition_is_drawn_and_proven():
    scene = Scene(Formula("x y"), UNIT * 2, Model(Within(0.2)))
    (plot,) = [
        plot for plot in finish(draw_view("2d", scene, LIGHT, (900, 500))).plots if plot.title == "Network"
    ]
    rims = plot.marks[1].points.reshape(-1, 6, 2)[:, :4]
    assert len(rims) == scene.model.recipe.count(scene.network) > 1
    assert np.ptp(rims, axis=1).prod(axis=1).sum() == pytest.approx(1)
    assert "Within ε = 0.2 everywhere" in finish(draw_view("answer", scene, LIGHT, (900, 500))).marks[1].text


@pytest.mark.parametrize(("formula", "inputs", "count"), [("x", 1, 34), ("x + y", 2, 67)])
def test_equal_towers_on_a_slope(formula, inputs, count):
    """Each input adds half a tower's width to the error."""
    steps = count_equal_towers(Formula(formula), UNIT * inputs, 0.015)
    assert finish(steps) == count == np.ceil(inputs / 0.03)
