import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider

from explorer import api
from explorer.constructions.dense import dense
from explorer.figures.marks import Points
from explorer.targets.sets import oil_survey
from explorer.targets.tables import ColumnChoice
from explorer.ui.panels.data.preview import TablePreview
from tests.ui.driver import (
    CTRL,
    LEFT,
    PLAIN,
    activate,
    click,
    dialog,
    drag,
    find,
    on_plot,
    press,
    settle,
)

BIRDS = """# field notes
id;bill;wing;mass;kind
1;3,5;10;400;tern
2;NA;11;410;tern
3;6,5;20;900;gull
4;7;22;950;gull
"""


def choose(window, start):
    gallery = window.docks.panel("parameters").target.gallery
    gallery.showPopup()
    view = gallery.view()
    index = view.model().index(gallery.findText(start, Qt.MatchFlag.MatchStartsWith), 0)
    view.setCurrentIndex(index)
    QTest.keyClick(view, Qt.Key.Key_Return)
    settle(window)


def tick(window, columns, row):
    QTest.mouseClick(columns.viewport(), LEFT, pos=columns.visualItemRect(columns.item(row)).center())
    settle(window)


def use(window, preview):
    QTest.mouseClick(preview.go, LEFT)
    activate(window)
    settle(window)


def marked_wrong(marks, window):
    """How many points have a red ring or, in a crowd, a rim of ink."""
    theme = window.workspace.theme
    rims = (mark for mark in marks if isinstance(mark, Points) and mark.colour in (theme.alert, theme.ink))
    return sum(len(mark.points) for mark in rims)


def test_a_table_from_the_command_line_is_previewed_and_is_one_undo_step(launch, tmp_path):
    (path := tmp_path / "birds.csv").write_text(BIRDS)
    window = launch(path)
    before, preview = window.workspace.scene, dialog(window, TablePreview)
    assert (preview.choice.inputs, preview.choice.outputs) == (("bill", "wing"), ("kind",))
    assert preview.notes.text() and "missing value: 1" in preview.summary.text()
    assert preview.width() <= 1280 and preview.height() <= 680
    tick(window, preview.outputs, 4)
    assert "one output" in preview.message.text() and not preview.go.isEnabled()
    tick(window, preview.outputs, 1)
    assert preview.choice == ColumnChoice(("wing", "mass"), ("bill",), "regression")
    tick(window, preview.outputs, 4)
    use(window, preview)
    scene = window.workspace.scene
    assert scene.target.points.tolist() == [[3.5, 10], [6.5, 20], [7, 22]] and scene.model.recipe
    assert not window.workspace.error_search.score.wrong.any()
    assert find(window, "Rows").text() == "3 rows, 1 left out"
    assert window.files.path is None  # Saving must never write over the table.
    press(window, Qt.Key.Key_Z, CTRL)
    assert window.workspace.scene == before and not window.workspace.history.can_undo


def test_a_dropped_table_keeps_a_network_that_fits_and_warns_before_replacing_one(window, tmp_path):
    window.workspace.edit(window.workspace.scene.with_network(dense([2, 3, 1], ((0, 1), (0, 1)))))
    own, offer = window.workspace.scene.network, QMimeData()
    (path := tmp_path / "birds.csv").write_text(BIRDS)
    offer.setUrls([QUrl.fromLocalFile(str(path))])
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(window, kind(QPointF(9, 9), Qt.DropAction.CopyAction, offer, LEFT, PLAIN))
    preview = dialog(window, TablePreview)
    settle(window)
    assert preview.network.currentData() == "keep" and not preview.warning.isVisible()
    tick(window, preview.inputs, 3)
    assert preview.warning.isVisible()
    use(window, preview)
    scene = window.workspace.scene
    assert scene.network.inputs == 3 and find(window, "Replaced network")
    assert scene.network(scene.target.points).mean() == pytest.approx(scene.target.values.mean(), abs=0.01)
    press(window, Qt.Key.Key_Z, CTRL)
    assert window.workspace.scene.network is own


def test_a_paste_is_previewed_and_prose_is_refused(window):
    window.docks.panel("2d").view.setFocus()
    QGuiApplication.clipboard().setText("Dear reader")
    press(window, Qt.Key.Key_V, CTRL)
    assert window.banner.isVisible() and "pasted" in window.banner.text.text()
    QGuiApplication.clipboard().setText("t\theight\n0\t5\n1\t7\n3\t2\n")
    press(window, Qt.Key.Key_V, CTRL)
    use(window, dialog(window, TablePreview))
    assert window.workspace.scene.target.values.ravel().tolist() == [5, 7, 2]


def test_doubtful_dates_wait_for_a_choice_and_then_label_the_plot(window):
    window.docks.panel("2d").view.setFocus()
    QGuiApplication.clipboard().setText("day\tsold\n01/02/2024\t5\n01/03/2024\t90\n01/04/2024\t6\n")
    press(window, Qt.Key.Key_V, CTRL)
    preview = dialog(window, TablePreview)
    settle(window)
    assert "day or the month first" in preview.message.text() and not preview.go.isEnabled()
    QTest.keyClick(preview.order, Qt.Key.Key_Down)
    settle(window)
    assert "From 2024-02-01 to 2024-04-01" in preview.summary.text()
    use(window, preview)
    plot = window.docks.panel("2d").result.value.plots[0]
    assert (plot.x.notation.kind, plot.y.label) == ("date", "sold")


def test_a_pasted_picture_is_rebuilt_the_right_way_up(window):
    image = QImage(4, 3, QImage.Format.Format_RGB32)
    image.fill(Qt.GlobalColor.black)
    image.setPixelColor(0, 0, Qt.GlobalColor.white)
    QGuiApplication.clipboard().setImage(image)
    window.docks.panel("2d").view.setFocus()
    press(window, Qt.Key.Key_V, CTRL)
    preview = dialog(window, TablePreview)
    settle(window)
    use(window, preview)
    corners = window.workspace.scene.network(np.array([[0, 2], [3, 2], [0, 0]]))
    assert corners.ravel() == pytest.approx([1, 0, 0], abs=0.05)


def test_strokes_paint_a_class_and_erase_and_each_is_one_undo_step(window):
    choose(window, "Paint your own points  ·  2")
    canvas, workspace = window.docks.panel("2d").view.viewport(), window.workspace
    drag(canvas, on_plot(window, -0.8, 0.5), on_plot(window, 0.8, 0.5))
    settle(window)
    first = workspace.scene.target
    assert (
        len(first.points) > 5 and np.allclose(first.points[:, 1], 0.5, atol=0.02) and not first.values.any()
    )
    QTest.keyClick(find(window, "Class to paint"), Qt.Key.Key_Down)
    QTest.mouseClick(canvas, LEFT, pos=on_plot(window, 0, -0.5))
    settle(window)
    assert workspace.scene.network(np.array([[0, -0.5], [0, 0.5]])).ravel() == pytest.approx([1, 0], abs=0.01)
    click(window, "Erase points: 2-D plot")
    drag(canvas, on_plot(window, *first.points[0]), on_plot(window, 0.9, 0.5), steps=2)
    settle(window)
    assert workspace.scene.target.values.tolist() == [[1]]
    for _ in range(2):
        press(window, Qt.Key.Key_Z, CTRL)
    assert workspace.scene.target is first


def test_clicks_over_one_input_are_heights(window):
    choose(window, "Wavy ramp")
    click(window, "Paint points: 2-D plot")
    for x, y in ((-0.5, 0.25), (0.5, -0.75)):
        QTest.mouseClick(window.docks.panel("2d").view.viewport(), LEFT, pos=on_plot(window, x, y))
        settle(window)
    assert window.workspace.scene.network(np.array([[-1], [1]])).ravel() == pytest.approx(
        [0.25, -0.75], abs=0.02
    )


def test_one_neuron_fails_on_the_oil_survey_and_towers_separate_it(window):
    choose(window, "Oil survey, synthetic")
    for button, layers in (("One neuron", 0), ("Towers for the data", 2)):
        click(window, button)
        scene = window.workspace.scene
        wrong = ((scene.network(scene.target.points) > 0.5) != scene.target.values).sum()
        assert sum(group.role == "hidden" for group in scene.network.groups) == layers
        assert wrong == 0 if layers else wrong > 50
        assert window.docks.panel("2d").isVisible() and window.docks.panel("3d").isVisible()
        assert marked_wrong(window.docks.panel("2d").result.value.plots[0].marks, window) == wrong
        assert marked_wrong(window.docks.panel("3d").result.value.marks, window) == wrong


def test_noise_follows_a_drag_and_is_saved(window, tmp_path):
    choose(window, "Oil")
    slider, before = find(window, "Noise", QSlider), window.workspace.scene
    drag(slider, QPoint(40, 10), QPoint(120, 10), release=False)
    data = window.workspace.scene.target
    assert data.noise > 0.1 and np.array_equal(data.points, oil_survey(data.noise).points)
    QTest.mouseRelease(slider, LEFT, pos=QPoint(120, 10))
    api.save(window.workspace.document, tmp_path / "oil.nnx")
    assert api.load(tmp_path / "oil.nnx").scene.target.noise == data.noise
    press(window, Qt.Key.Key_Z, CTRL)
    assert window.workspace.scene.target is before.target
