import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider

from explorer import api
from explorer.constructions.towers import Towers
from explorer.document.document import Document, Step
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.view import Camera, View
from explorer.targets.formula import Formula
from explorer.topics.registry import VIEWS
from explorer.ui.teaching.lessons.dock import LessonPanel
from explorer.ui.widgets.play_button import PlayButton
from tests.ui.driver import (
    CTRL,
    LEFT,
    SHIFT,
    click,
    drag,
    enter,
    find,
    pixels,
    press,
    settle,
    wait_for,
)

Key = Qt.Key
LINE = Scene(Formula("sin(3x)"), ((0.0, 2.0),), Model(Towers(5)))
HILL = Scene(Formula("x*y"), ((0.0, 1.0),) * 2, Model(Towers(4)), View(camera=Camera(20, 40)))
STEPS = (
    Step("<b>Few</b>", LINE, ("2d", "network"), "Five & no more"),
    Step("Hill", HILL, ("3d",)),
    Step("All", HILL, tuple(VIEWS)),
)


@pytest.fixture
def talk(window):
    window.files.new(Document(LINE, STEPS))
    settle(window)
    return window


def names(window):
    return [step.name for step in window.workspace.document.steps]


def choose(window, row):
    rows = window.talk.panel.list
    QTest.mouseClick(rows.viewport(), LEFT, pos=rows.visualItemRect(rows.item(row)).center())
    settle(window)


def present(window, modifiers=Qt.KeyboardModifier.NoModifier):
    press(window, Key.Key_F5, modifiers)
    stage = window.talk.stage
    wait_for(stage.isActiveWindow)
    rest(stage)
    return stage


def rest(stage):
    for _ in range(2):
        QApplication.processEvents()
        wait_for(lambda: not any(p.waiting for panels in stage.area.panels for p in panels.values()))
        for workspace in reversed(stage.area.workspaces):
            wait_for(lambda workspace=workspace: workspace.worker.idle)
            QApplication.processEvents()
    QApplication.processEvents()


def key(stage, which):
    QTest.keyClick(stage.windowHandle(), which)
    rest(stage)


def pull(stage, widget, pixels):
    start = stage.proxy.mapToScene(QPointF(widget.mapTo(stage.slide, widget.rect().center()))).toPoint()
    drag(stage.viewport(), start, start + QPoint(pixels, 0))
    rest(stage)


def test_words_are_in_the_document_as_they_are_typed_and_redraw_nothing(window, tmp_path):
    press(window, Key.Key_M, CTRL)
    assert window.isWindowModified()
    drawn = window.docks.panel("2d").result
    QTest.keyClicks(QApplication.focusWidget(), "First")
    for text in ("A caption", "A task", "A note"):
        press(window, Key.Key_Tab)
        QTest.keyClicks(QApplication.focusWidget(), text)
    settle(window)
    assert window.docks.panel("2d").result is drawn
    window.files.save_to(tmp_path / "talk.nnx")
    settle(window)
    (step,) = api.load(tmp_path / "talk.nnx").steps
    assert (step.name, step.caption, step.task, step.notes) == ("First", "A caption", "A task", "A note")
    assert step.scene == window.workspace.scene and {"2d", "network"} <= set(step.panels)
    assert "equations" not in step.panels and not window.isWindowModified()
    press(window, Key.Key_Z, CTRL)
    assert window.workspace.document.steps == (replace(step, notes=""),)
    assert find(window, "Step notes").toPlainText() == "" and window.isWindowModified()


def test_steps_are_moved_updated_and_deleted_and_all_is_undone(talk):
    click(talk, "Move step later: Steps")
    click(talk, "Move step later: Steps")
    assert names(talk) == ["Hill", "All", "<b>Few</b>"]
    enter(talk, "Towers value", "9")
    press(talk, Key.Key_M, CTRL | SHIFT)
    updated = talk.workspace.document.steps[2]
    assert (updated.scene.model.recipe.count, updated.caption) == (9, "Five & no more")
    choose(talk, 0)
    press(talk, Key.Key_Delete)
    assert names(talk) == ["All", "<b>Few</b>"]
    while talk.workspace.history.can_undo:
        press(talk, Key.Key_Z, CTRL)
    assert talk.workspace.document == Document(LINE, STEPS) and not talk.isWindowModified()


def test_a_click_on_a_step_brings_its_panels_and_camera_and_keeps_the_scene_left(talk):
    enter(talk, "Towers value", "9")
    mine = talk.workspace.scene
    choose(talk, 1)
    assert talk.workspace.scene == HILL and [step.scene for step in talk.workspace.document.aside] == [mine]
    assert (
        talk.docks.panel("3d").isVisible()
        and not talk.docks.panel("2d").isVisible()
        and not talk.docks.panel("network").isVisible()
    )
    assert talk.docks.panel("3d").view.camera == HILL.view.camera
    press(talk, Key.Key_Z, CTRL)
    assert (
        talk.workspace.scene == mine
        and talk.docks.panel("2d").isVisible()
        and talk.docks.panel("network").isVisible()
    )
    press(talk, Key.Key_Y, CTRL)
    assert (
        talk.workspace.scene == HILL
        and talk.docks.panel("3d").isVisible()
        and not talk.docks.panel("2d").isVisible()
    )


def test_a_talk_is_live_and_leaves_no_trace(talk):
    before = talk.workspace.document, talk.saveState(), talk.geometry()
    stage = present(talk)
    assert stage.size() == stage.screen().size() and stage.title.text() == "<b>Few</b>"
    assert stage.panels["2d"].result.request.ratio == stage.width() / 960
    pull(stage, find(stage.slide, "Towers", QSlider), 30)
    assert stage.panels["2d"].result.request.scene.model.recipe.count > 5 and not stage.workspace.live
    pull(stage, stage.panels["2d"].view, 60)
    assert stage.workspace.scene.window[0][0] < 0
    key(stage, Key.Key_PageDown)
    assert [name for name, panel in stage.panels.items() if panel.isVisible()] == ["3d"]
    pull(stage, stage.panels["3d"].view, 80)
    assert stage.panels["3d"].view.camera.azimuth < 20
    key(stage, Key.Key_R)
    assert stage.panels["3d"].view.camera == HILL.view.camera
    key(stage, Key.Key_B)
    assert not pixels(stage.grab().toImage()).any()
    key(stage, Key.Key_Right)
    assert stage.index == 1 and pixels(stage.grab().toImage()).any()
    key(stage, Key.Key_Left)
    assert stage.workspace.scene == LINE
    QTest.keyClick(stage.windowHandle(), Key.Key_Escape)
    settle(talk)
    assert talk.talk.stage is None and not talk.workspace.history.can_undo
    assert (talk.workspace.document, talk.saveState(), talk.geometry()) == before


def test_the_first_slide_fits_and_only_the_steps_panels_are_built(window):
    window.files.new(Document(LINE, STEPS[:2]))
    settle(window)
    stage = present(window)
    assert set(stage.panels) == {"2d", "network", "3d"}
    for name in STEPS[0].panels:
        assert stage.panels[name].parentWidget().rect().contains(stage.panels[name].geometry())


def test_a_turn_draws_each_view_once(talk, monkeypatch):
    choose(talk, 1)
    stage, asked = present(talk, SHIFT), []
    for name, panel in stage.panels.items():
        monkeypatch.setattr(panel, "_job", lambda r, name=name, job=panel._job: asked.append(name) or job(r))
    key(stage, Key.Key_PageDown)
    assert sorted(asked) == sorted(name for name, kind in VIEWS.items() if kind.applies(HILL))
    assert all(stage.panels[name].result.request.scene == HILL for name in asked)


def test_a_selected_neurons_weights_slide_and_a_sweep_ends_with_its_step(window):
    wired = LINE.with_network(LINE.network)
    wired = replace(wired, view=View(selected=((2, 3),)))
    window.files.new(Document(LINE, (Step("Wired", wired, ("2d",)), STEPS[0])))
    settle(window)
    stage = present(window)
    slider = next(each for each in stage.slide.findChildren(QSlider) if each.isVisible())
    pull(stage, slider, -20)
    assert stage.workspace.scene.network([[0.4]]) != wired.network([[0.4]])
    key(stage, Key.Key_PageDown)
    QTest.keyClick(stage.windowHandle(), Key.Key_P)
    wait_for(lambda: stage.workspace.scene != LINE)
    key(stage, Key.Key_PageUp)
    assert not any(button.playing for button in stage.slide.findChildren(PlayButton))
    assert stage.workspace.scene == wired and not stage.workspace.live


def test_a_task_typed_in_the_dock_is_presented_with_its_numbers_and_mathematics(talk):
    box = talk.talk.panel.texts["task"]
    talk.docks.reveal("steps")
    QTest.keyClicks(box, r"Move \(\sigma\) in {{towers}} towers")
    stage = present(talk)
    assert stage.task.accessibleName() == "Try: Move σ in 5 towers"
    assert (
        stage.caption.geometry().bottom() < stage.task.y() and pixels(stage.task.grab().toImage()).std() > 5
    )
    key(stage, Key.Key_PageDown)
    assert not stage.task.isVisible() and not stage.caption.isVisible()
    stage.close()


def test_the_numbers_on_a_slide_and_in_a_lesson_follow_the_slider(window):
    def expected(count):
        x = np.linspace(0, 2, 200_001)
        miss = api.towers("sin(3x)", [(0, 2)], count)(x[:, None])[:, 0] - np.sin(3 * x)
        return [count, pytest.approx(abs(miss).max(), rel=0.01)]

    def numbers(prose):
        return [float(word) for word in prose.text().split()]

    step = Step("{{towers}}", LINE, ("2d",), "{{towers}} {{worst}}", controls=("parameters",))
    window.files.new(Document(LINE, (step,), guided=True))
    settle(window)
    enter(window, "Towers value", "9")
    assert numbers(window.panel(LessonPanel).text) == expected(9)
    stage = present(window)
    assert numbers(stage.caption) == expected(5)
    pull(stage, next(each for each in stage.slide.findChildren(QSlider) if each.isVisible()), -30)
    count = stage.workspace.scene.model.recipe.count
    assert count != 5 and numbers(stage.title) == [count] and numbers(stage.caption) == expected(count)
    key(stage, Key.Key_R)
    assert numbers(stage.caption) == expected(5)


def test_enter_leads_to_the_caption_which_warns_of_numbers_that_the_step_lacks(talk):
    dock = talk.talk.panel
    dock.rename()
    QTest.keyClick(dock.name, Key.Key_Return)
    assert talk.focusWidget() is dock.texts["caption"]
    for text, warning in (
        ("{{worst@4}}", "no step “4”"),
        ("{{rows}}", "needs a truth table"),
        ("{{towers}}", ""),
    ):
        QTest.keyClick(talk.focusWidget(), Key.Key_A, CTRL)
        QTest.keyClicks(talk.focusWidget(), text)
        settle(talk)
        assert warning in dock.message.text() and bool(warning) == bool(dock.message.text())


def test_a_step_does_not_give_away_an_answer_that_was_not_asked_for(window):
    press(window, Key.Key_B, CTRL)
    settle(window)
    press(window, Key.Key_M, CTRL)
    click(window, "Can one unit do this?")
    press(window, Key.Key_M, CTRL)
    assert ["proof" in step.panels for step in window.workspace.document.steps] == [False, True]


def test_undoing_a_visit_to_a_step_brings_back_the_layout_that_was_chosen(talk):
    talk.arrange("anatomy")
    settle(talk)
    before = {dock.spec.id for dock in talk.docks.in_front}
    choose(talk, 1)
    assert talk.workspace.scene == HILL and not talk.docks.is_in_front("anatomy")
    press(talk, Key.Key_Z, CTRL)
    assert "anatomy" in before and {dock.spec.id for dock in talk.docks.in_front} == before
