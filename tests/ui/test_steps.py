"""The Steps panel, and the sliders and the learning that a step has when it is presented."""

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QSlider
from shiboken6 import isValid

from explorer.constructions.dense import dense
from explorer.document.document import Document, Step, blank_document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.figures.ticks import short
from explorer.network.activations import SIGMOID
from explorer.network.network import Network
from explorer.targets.truth import TruthTable
from explorer.ui.teaching.talk.clipboard import MIME
from explorer.ui.teaching.talk.slider_form import SliderForm
from explorer.ui.teaching.talk.step_list import THUMBNAIL
from explorer.ui.teaching.talk.strip import _Remote
from tests.ui.driver import CTRL, activate, click, dialog, enter, find, pixels, press, settle, wait_for
from tests.ui.test_exporting import opened, pick
from tests.ui.test_talk import HILL, LINE, choose, key, names, present, pull

Key = Qt.Key
MORE = LINE.with_recipe(LINE.model.recipe.with_value("count", 50))
STEPS = Step("Few", LINE, ("2d",)), Step("Many", MORE, ("2d",), "{{towers@1}} and {{towers}}")
SQUARE = ((0.0, 1.0),) * 2
CORNERS = [[0, 0], [0, 1], [1, 0], [1, 1]]


@pytest.fixture
def talk(window):
    return show(window, Document(LINE, STEPS))


def show(window, document):
    window.files.new(document)
    settle(window)
    return window


def captions(window):
    return [step.caption for step in window.workspace.document.steps]


def run(window, text):
    (command,) = (each for each in window.talk.commands if each and each.text.replace("&", "") == text)
    assert command.is_enabled(window.workspace)
    command.run()
    settle(window)


def test_a_click_shows_the_step_and_a_scene_in_no_step_is_kept(talk):
    choose(talk, 1)
    assert talk.workspace.scene == MORE and find(talk, "Step title").text() == "Many"
    press(talk, Key.Key_Up)
    settle(talk)
    assert talk.workspace.scene == LINE and not talk.isWindowModified()
    run(talk, "Start a blank scene")
    assert talk.workspace.document == Document(blank_document().scene, STEPS)
    choose(talk, 0)
    assert not talk.workspace.document.aside and not talk.isWindowModified()
    enter(talk, "Towers value", "9")
    mine = talk.workspace.scene
    choose(talk, 1)
    menu = find(talk, "Scenes put aside").menu()
    menu.aboutToShow.emit()
    menu.actions()[0].trigger()
    assert talk.workspace.scene == mine and talk.workspace.document.steps == STEPS


def test_a_talk_opens_with_the_step_on_show_chosen(window):
    assert find(show(window, Document(MORE, STEPS)), "Step title").text() == "Many"


def test_thumbnails_show_their_steps_and_follow_an_update(talk):
    def inks():
        icons = (talk.talk.panel.list.item(row).icon() for row in range(2))
        return [pixels(icon.pixmap(THUMBNAIL).toImage())[2:-2, 2:-2] for icon in icons]

    wait_for(lambda: all(ink.std() > 3 for ink in inks()))
    few, many = inks()
    assert (few != many).any()
    assert few[..., 0].min() < 100, "A curve that is only reduced is paler than mid grey"
    choose(talk, 0)
    enter(talk, "Towers value", "50")
    click(talk, "Update step from the window: Steps")
    wait_for(lambda: inks()[0].std() > 3)
    assert (inks()[0] == many).all()


def test_a_copy_goes_on_quoting_the_step_that_its_original_quotes(talk):
    choose(talk, 0)
    press(talk, Key.Key_D, CTRL)
    assert names(talk) == ["Few", "Few", "Many"] and talk.talk.panel.index == 1
    choose(talk, 2)
    press(talk, Key.Key_C, CTRL)
    choose(talk, 0)
    press(talk, Key.Key_V, CTRL)
    wait_for(lambda: names(talk) == ["Few", "Many", "Few", "Many"])
    assert captions(talk)[1::2] == [STEPS[1].caption] * 2 and talk.workspace.scene == MORE


def test_a_lessons_steps_are_pasted_into_another_programs_talk(window):
    show(window, Document(LINE, STEPS, guided=True))
    run(window, "Copy all steps")
    wait_for(lambda: "Copied 2 steps" in window.statusBar().currentMessage())
    window.talk._clipboard._last = None  # As another program, which has only the bytes.
    window.files.new(Document(HILL, (Step("Hill", HILL, ("2d",)),)))
    run(window, "Paste steps")
    wait_for(lambda: names(window) == ["Hill", "Few", "Many"])
    assert captions(window)[2] == "{{towers@2}} and {{towers}}" and window.workspace.scene == LINE
    (damaged := QMimeData()).setData(MIME, b"PK and no more")
    QApplication.clipboard().setMimeData(damaged)
    run(window, "Paste steps")
    wait_for(window.banner.isVisible)
    assert "What was copied" in window.banner.text.text() and len(names(window)) == 3
    QApplication.clipboard().clear()


def test_the_chosen_sliders_are_live_within_their_ends(talk):
    click(talk, "Choose sliders…: Steps")
    form = dialog(talk, SliderForm)
    settle(talk)
    pick(form, "Live slider 1", "Steepness")
    pick(form, "Main slider", "Towers")
    for name, text in ("Live slider 1 from", "2"), ("Live slider 1 to", "30"), ("Main slider to", "2.5"):
        box = find(form, name)
        box.selectAll()
        QTest.keyClicks(box, text + "\r")
    assert "whole numbers" in form.message.text()
    form.close()
    step = talk.workspace.document.steps[0]
    assert (step.sliders, step.sweep) == (("steepness=2.0:30.0",), "count=1.0:200.0")
    activate(talk)
    stage = present(talk)
    (slider,) = (each for each in stage.slide.findChildren(QSlider) if each.isVisible())
    pull(stage, slider, -200)
    assert stage.workspace.scene.model.recipe.steepness == 2


def test_a_live_slider_shortens_a_number_that_has_commas(window):
    remote = _Remote(find(window, "Towers value").parent())
    remote.source.show_value(1_000_000)
    assert remote.source.box.text() == "1,000,000"
    remote.follow()
    assert short(1e6, 3) in [each.text() for each in remote.findChildren(QLabel)]


def test_the_choice_of_sliders_leaves_no_job_behind_when_another_document_closes_it(talk):
    talk.workspace.set_view(selected=((1, 2),))
    click(talk, "Choose sliders…: Steps")
    form = dialog(talk, SliderForm)
    settle(talk)
    talk.workspace.open(Document(MORE, STEPS[::-1]))
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    settle(talk)  # A late result would raise, in the form that is gone.
    assert not isValid(form)


def test_the_export_preview_pages_through_the_slides(talk):
    pick(box := opened(talk), "Format", "PowerPoint")
    wait_for(lambda: box.note.text() == "Slide 1 of 2.")
    first = pixels(box.preview.grab().toImage())
    activate(box)
    QTest.keyClick(find(box, "Format"), Key.Key_PageDown)
    wait_for(lambda: box.note.text() == "Slide 2 of 2.")
    assert (pixels(box.preview.grab().toImage()) != first).any()
    QTest.mouseClick(find(box, "Next slide"), Qt.MouseButton.LeftButton)
    wait_for(lambda: box.note.text() == "Slide 1 of 2.")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("column", "network", "controls", "verb"),
    [
        ("0001", Network.from_layers([([[0], [0]], [0], "step")]), (), "Run"),
        ("0110", dense([2, 8, 1], SQUARE, output=SIGMOID), (), "Train"),
        ("0110", dense([2, 1], SQUARE, output=SIGMOID), ("cascade",), "Grow"),
    ],
)
def test_learning_is_played_while_presenting(window, column, network, controls, verb):
    def outputs():
        return "".join(str(int(value > 0.5)) for value in np.ravel(stage.workspace.scene.network(CORNERS)))

    scene = Scene(TruthTable(column), SQUARE, Model(network=network))
    show(window, Document(scene, (Step("", scene, ("2d",), controls=controls),)))
    stage = present(window)
    assert find(stage.slide, verb) and outputs() != column
    QTest.keyClick(stage.windowHandle(), Key.Key_S)
    wait_for(lambda: stage.workspace.scene.network is not network and find(stage.slide, verb))
    QTest.keyClick(stage.windowHandle(), Key.Key_L)
    wait_for(lambda: outputs() == column and find(stage.slide, "Learning news").text())
    key(stage, Key.Key_R)
    assert stage.workspace.scene == scene == window.workspace.scene and find(stage.slide, verb)
