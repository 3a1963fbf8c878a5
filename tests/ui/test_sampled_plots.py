"""Truth tables and data in the window's plots."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from explorer.document.document import Document
from explorer.figures.plot3d.axes3d import decorate_space
from explorer.targets.truth import TruthTable
from explorer.ui.panels.error import ErrorPanel
from explorer.ui.panels.plots import Plot3DPanel
from tests.figures.sampled import blobs, noisy, scene_of, unit
from tests.ui.driver import LEFT, drag, find, on_plot, settle, share_of, wait_for


def show(window, scene):
    window.workspace.open(Document(scene))
    settle(window)
    window.docks.reveal("2d")
    window.docks["2d"].raise_()
    settle(window)
    return window.docks.panel("2d").view.viewport()


def handles(window, name):
    return [
        handle.at for handle in window.docks.panel("2d").view.frames[0].plot.handles if handle.name == name
    ]


def parameters(window):
    group = window.workspace.scene.network.groups[-1]
    return [*(np.eye(2) @ group.links[0].weights).ravel().tolist(), group.bias.item()]


def test_dragging_the_line_turns_or_into_and_in_one_undo_step(window):
    plot = show(window, scene_of(TruthTable("0001"), unit([1, 1], -0.5)))
    error = window.findChild(ErrorPanel)
    error.reveal()
    settle(window)
    assert (find(window, "Rows right").text(), error.place.text()) == ("2 of 4", "○ 2 of 4 rows wrong")
    ((x, y),) = handles(window, "threshold")
    drag(plot, on_plot(window, x, y), on_plot(window, x + 0.5, y + 0.5))
    settle(window)
    assert parameters(window) == [1, 1, -1.5]
    assert find(window, "Rows right").text() == "4 of 4"
    window.workspace.undo()
    assert parameters(window) == [1, 1, -0.5]


def test_turning_the_line_keeps_its_middle_and_gives_tidy_weights(window):
    plot = show(window, scene_of(TruthTable("0011"), unit([1, 1], -1)))
    start = max(handles(window, "angle"), key=lambda at: at[1])
    drag(plot, on_plot(window, *start), on_plot(window, 0.5, 1.3))
    settle(window)
    assert parameters(window) == [1.4, 0, -0.7]


def test_a_click_chooses_a_corner_of_the_square_and_then_another(window):
    plot = show(window, scene_of(TruthTable("0110"), unit([1, 1], -0.5)))
    for corner in ((1, 0), (1, 1)):
        QTest.mouseClick(plot, LEFT, pos=on_plot(window, corner[0] + 0.02, corner[1]))
        settle(window)
        assert window.workspace.scene.view.probe == corner


def test_a_click_chooses_a_corner_of_the_cube_and_the_slice_follows(window):
    show(window, scene_of(TruthTable("00010111"), unit([1, 1, 1], -1.5)))
    solid = window.findChild(Plot3DPanel)
    solid.reveal()
    settle(window)
    view = solid.view
    view.picture()
    projection = decorate_space(
        solid.result.value, view.camera, window.workspace.theme, *view.size().toTuple()
    ).projection
    QTest.mouseClick(view, LEFT, pos=QPointF(*projection(np.array([1.0, 0, 1]))[:2]).toPoint())
    assert window.workspace.scene.view.probe == (1, 0, 1)
    assert window.workspace.scene.fixed[2] == 1


def test_a_crowd_is_painted_where_it_lies(window):
    plot = show(window, scene_of(*blobs(20_000)))
    theme, picture = window.workspace.theme, plot.grab().toImage()
    for sign, colour in ((1, theme.negative), (-1, theme.positive)):
        at = on_plot(window, sign * 1.75, sign * 0.96)
        assert share_of(picture.copy(at.x() - 6, at.y() - 6, 12, 12), colour) > 0.3


def test_regression_gives_its_errors_over_the_rows(window):
    data, network = noisy(50, 1)
    show(window, scene_of(data, network))
    error, misses = window.findChild(ErrorPanel), np.tanh(1.5 * data.points + 0.2) - data.values
    wait_for(lambda: error.place.text().startswith("Worst at"))
    shown = [float(error.figures[name].text()) for name in ("Worst error", "RMS error")]
    np.testing.assert_allclose(shown, [abs(misses).max(), np.sqrt((misses**2).mean())], rtol=0.01)
