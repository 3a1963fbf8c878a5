"""The export dialog, the progress bar and the clipboard, by real events."""

import os
from threading import Event

import pytest
from PIL import Image
from pptx import Presentation
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction, QGuiApplication, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog, QLineEdit, QPushButton

import explorer
from explorer.constructions.towers import Towers
from explorer.document.document import Document, Step
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.export import formats
from explorer.figures.themes import DARK
from explorer.targets.formula import Formula
from explorer.ui.exporting.dialog import ExportDialog
from explorer.ui.widgets.controls import Message
from explorer.ui.widgets.task_bar import TaskBar
from tests.export.templates import darken, university
from tests.systems import needs_links
from tests.ui.driver import CTRL, LEFT, SHIFT, click, dialog, find, press, share_of, wait_for


def opened(window):
    press(window, Qt.Key.Key_E, CTRL)
    return dialog(window, ExportDialog)


def fill(box, name, text):
    field = find(box, name)
    QTest.keyClick(field, Qt.Key.Key_A, CTRL)
    QTest.keyClicks(field, text)


def pick(box, name, text):
    menu = find(box, name)
    QTest.keyClick(menu, Qt.Key.Key_Home)
    for _ in range(menu.findText(text, Qt.MatchFlag.MatchStartsWith)):
        QTest.keyClick(menu, Qt.Key.Key_Down)
    assert menu.currentText().startswith(text)


def export(window, box, path):
    QTest.mouseClick(box.go, LEFT)
    name = dialog(window, QFileDialog).findChild(QLineEdit, "fileNameEdit")
    name.setText(str(path))
    QTest.keyClick(name, Qt.Key.Key_Return)


def complaints(box):
    return [message.text() for message in box.findChildren(Message) if message.isVisible()]


@pytest.fixture
def endless(monkeypatch):
    """Exports that write until they are stopped. Is set once one has begun."""
    begun = Event()

    def write(document, order, file, suffix):
        file.write(b"partial")
        begun.set()
        while True:
            yield 0.5

    monkeypatch.setattr(formats, "write", write)
    return begun


def test_the_preview_and_the_file_follow_the_fields_which_are_remembered(launch, tmp_path):
    window = launch()
    box = opened(window)
    assert box.minimumSizeHint().width() < 1200 and box.height() < 660
    pick(box, "Size", "Slide, 4:3")
    pick(box, "Colours", "Dark")
    fill(box, "DPI", "40")
    fill(box, "Title", "a, <b> & $5")
    wait_for(lambda: not box.waiting)
    picture = box.preview.content
    assert (
        picture.width() / picture.height() == pytest.approx(4 / 3, 0.01)
        and share_of(picture, DARK.paper) > 0.3
    )
    export(window, box, tmp_path / "figure")
    wait_for(lambda: "Exported" in window.statusBar().currentMessage())
    assert Image.open(tmp_path / "figure.png").size == (400, 300) and not box.isVisible()
    window.leave()
    box = opened(launch())
    assert (find(box, "Title").text(), find(box, "Colours").currentText()) == ("a, <b> & $5", "Dark")


def test_mistakes_are_named_beside_their_fields_and_then_it_animates(window, tmp_path):
    box = opened(window)
    pick(box, "Format", "GIF")
    for name, wrong, right, words in (
        ("Height", "0", "3", "inches"),
        ("DPI", "2000", "20", "8K"),
        ("Text size", "big", "12", "not a number"),
        ("To", "-4", "3", "whole numbers"),
        ("Frames", "2.5", "2", "frames"),
    ):
        fill(box, name, wrong)
        (complaint,) = complaints(box)
        assert words in complaint and find(box, name).property("wrong") and not box.go.isEnabled()
        fill(box, name, right)
        assert not complaints(box) and box.go.isEnabled()
    export(window, box, tmp_path / "sweep.gif")
    wait_for(lambda: "Exported" in window.statusBar().currentMessage())
    assert Image.open(tmp_path / "sweep.gif").n_frames == 2


def test_a_deck_has_a_slide_for_each_step(launch, tmp_path):
    scene = Scene(Formula("x"), ((0, 1),), Model(Towers(3)))
    steps = (Step("Curve", scene, ("2d",)), Step("Wires", scene, ("network",)))
    explorer.save(Document(scene, steps), tmp_path / "talk.nnx")
    window = launch(tmp_path / "talk.nnx")
    box = opened(window)
    assert box.form.panels["3d"].isHidden() and find(box, "Show").count() == 3
    pick(box, "Format", "PowerPoint")
    export(window, box, tmp_path / "talk.pptx")
    wait_for(lambda: "Exported" in window.statusBar().currentMessage())
    assert [slide.shapes.title.text for slide in Presentation(tmp_path / "talk.pptx").slides] == [
        "Curve",
        "Wires",
    ]
    assert window.banner.isHidden()


def test_a_web_page_has_every_step_whatever_the_hidden_fields_hold(launch, tmp_path):
    scene = Scene(Formula("x"), ((0, 1),), Model(Towers(3)))
    steps = tuple(Step(name, scene, (), "Words.", kind="text") for name in ("First", "Second"))
    explorer.save(Document(scene, steps), tmp_path / "talk.nnx")
    window = launch(tmp_path / "talk.nnx")
    fill(box := opened(window), "Text size", "none")
    pick(box, "Format", "Web page")
    fill(box, "Title", "Week 3")
    assert not complaints(box) and not box.form.dpi.isVisible()
    export(window, box, tmp_path / "talk.html")
    wait_for(lambda: "Exported" in window.statusBar().currentMessage())
    page = (tmp_path / "talk.html").read_text("utf-8")
    assert all(f">{text}</h" in page for text in ("Week 3", "First", "Second"))


@pytest.mark.slow
def test_a_template_is_chosen_previewed_and_remembered(launch, tmp_path):
    path, window = university(tmp_path / "university.pptx", darken), launch()
    pick(box := opened(window), "Format", "PowerPoint")
    QTest.keyClick(find(box, "Template"), Qt.Key.Key_End)
    name = dialog(window, QFileDialog).findChild(QLineEdit, "fileNameEdit")
    name.setText(str(path))
    QTest.keyClick(name, Qt.Key.Key_Return)
    wait_for(lambda: "template" in box.note.text())
    shown = box.preview.content
    assert shown.width() / shown.height() == pytest.approx(4 / 3, abs=0.01)
    assert shown.pixelColor(0, 0).name() == DARK.paper and not box.form.preset.isVisible()
    export(window, box, tmp_path / "talk.pptx")
    wait_for(lambda: "Exported" in window.statusBar().currentMessage())
    assert Presentation(tmp_path / "talk.pptx").slides[0].slide_layout.name == "Folie 1"

    path.unlink()
    box = opened(launch())
    assert find(box, "Template").currentText() == "university.pptx"
    wait_for(lambda: "moved or deleted" in "".join(complaints(box)))
    assert not box.go.isEnabled()
    pick(box, "Template", "None")
    assert box.go.isEnabled() and box.form.preset.isVisible()


def test_an_export_names_the_slides_whose_numbers_could_not_be_filled_in(launch, tmp_path):
    scene = Scene(Formula("x"), ((0, 1),), Model(Towers(3)))
    captions = "{{towers}} towers", "A loss of {{loss}}", "{{wurst}}"
    explorer.save(Document(scene, tuple(Step("", scene, ("2d",), c) for c in captions)), tmp_path / "t.nnx")
    window = launch(tmp_path / "t.nnx")
    pick(box := opened(window), "Format", "PowerPoint")
    export(window, box, tmp_path / "talk.pptx")
    wait_for(lambda: "Exported" in window.statusBar().currentMessage())
    slide = Presentation(tmp_path / "talk.pptx").slides[1]
    assert "A loss of {{loss}}" in [shape.text for shape in slide.shapes if shape.has_text_frame]
    said = window.banner.text.text()
    assert window.banner.isVisible() and "caption of slide 2" in said
    assert "needs a training run" in said and said.endswith("See also slide 3.")


@pytest.mark.parametrize("way", ["cancel", "close"])
def test_a_stopped_export_leaves_no_file(window, tmp_path, endless, way):
    (folder := tmp_path / "out").mkdir()
    export(window, opened(window), folder / "figure.png")
    wait_for(lambda: endless.is_set() and window.findChild(TaskBar).bar.value() == 500)
    assert len(os.listdir(folder)) == 1
    if way == "cancel":
        click(window, "Cancel export")
        wait_for(lambda: "cancelled" in window.statusBar().currentMessage())
        assert not window.findChild(TaskBar).isVisible()
    else:
        assert window.close()
    assert not os.listdir(folder)


@needs_links
def test_an_unwritable_path_is_reported(window, tmp_path):
    (tmp_path / "figure.png").symlink_to(tmp_path / "nowhere" / "figure.png")
    export(window, opened(window), tmp_path / "figure.png")
    wait_for(window.banner.isVisible)
    assert "Cannot write" in window.banner.text.text()


def test_the_shortcut_copies_the_main_plot_and_then_the_panel_last_used(window):
    def copied(title):
        press(window, Qt.Key.Key_C, CTRL | SHIFT)
        wait_for(lambda: not window.workspace.tasks.busy("export"))
        assert title in window.statusBar().currentMessage()
        data = QGuiApplication.clipboard().mimeData()
        assert QImage.fromData(data.data("image/png")).width() == 1920
        return data.data("image/svg+xml").data()

    plot = copied("3-D plot" if len(window.workspace.scene.axes) > 1 else "2-D plot")
    QTest.mouseClick(window.docks.panel("network").view, LEFT, pos=QPoint(3, 3))
    assert b"<svg" in plot and copied("Network") != plot
    QGuiApplication.clipboard().clear()


def test_a_model_has_no_looks(launch, tmp_path):
    window = launch()
    box = opened(window)
    pick(box, "Format", "ONNX")
    wait_for(lambda: not box.waiting)
    assert "(batch, " in box.preview.content and "Sigmoid(" in box.preview.content
    assert not any(field.isVisible() for field in (*box.findChildren(QLineEdit), box.form.dialect))
    export(window, box, tmp_path / "net")
    wait_for((tmp_path / "net.onnx").exists)


def test_source_is_in_the_chosen_library(launch, tmp_path):
    window = launch()
    box = opened(window)
    pick(box, "Format", "Python")
    pick(box, "Library", "PyTorch")
    wait_for(lambda: not box.waiting)
    assert "import torch" in box.preview.content
    export(window, box, tmp_path / "net")
    wait_for((tmp_path / "net.py").exists)
    assert (tmp_path / "net.py").read_text().startswith(box.preview.content)


def test_the_talk_menu_offers_a_deck_and_enter_exports_after_close_has_been_used(window):
    box = opened(window)
    (close,) = [each for each in box.findChildren(QPushButton) if each.text() == "Close"]
    close.setFocus()
    QTest.mouseClick(close, LEFT)
    (action,) = [each for each in window.findChildren(QAction) if each.text() == "E&xport a deck…"]
    action.trigger()
    assert dialog(window, ExportDialog).suffix == "pptx"
    assert box.go.isDefault() and not close.isDefault()
