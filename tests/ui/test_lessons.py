from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QInputDialog

from explorer import api, course
from explorer.constructions.towers import Towers
from explorer.document.document import Document, Step
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.figures.themes import THEMES
from explorer.targets.formula import Formula
from explorer.ui.teaching.lessons.cards import thumbnail
from tests.ui.driver import CTRL, LEFT, SHIFT, activate, click, dialog, enter, find, press, settle, wait_for
from tests.ui.test_exercise import choose

Key = Qt.Key
FEW, MORE = (Scene(Formula("sin(3x)"), ((0.0, 2.0),), Model(Towers(n))) for n in (5, 8))
STEPS = (
    Step("Few", FEW, ("2d",), "There are {{towers}}.", task="Add some.", controls=("parameters", "error")),
    Step("More", MORE, ("2d",), controls=("parameters", "error")),
    Step("Learn", FEW.with_network(FEW.network), ("2d", "network"), controls=("training",)),
)
LESSON = Document(FEW, STEPS, title="Towers", guided=True)


def docks(window):
    return {dock.windowTitle() for dock in window.docks.all.values() if dock.isVisible()}


def test_steps_arrange_the_window_and_play_is_undone_but_not_asked_about(launch):
    window = launch(LESSON)
    dock, layouts = window.guide.reader.panel, []
    window.docks["2d"].dockLocationChanged.connect(layouts.append)
    assert docks(window) == {"Lesson", "2-D plot", "Parameters", "Error"}
    assert dock.text.text() == "There are 5."
    enter(window, "Towers value", "9")
    played = window.workspace.scene
    press(window, Key.Key_PageDown)
    assert window.workspace.scene == MORE and dock.count.text() == "Step 2 of 3" and not layouts
    press(window, Key.Key_Z, CTRL)
    assert window.workspace.scene == played and dock.heading.text() == "Few"
    assert not window.isWindowModified()
    click(window, "Step 3")
    assert docks(window) == {"Lesson", "2-D plot", "Network", "Training"}
    QTest.keyClick(QApplication.focusWidget() or window, Key.Key_R, CTRL)
    wait_for(lambda: "Loss" in docks(window))
    assert docks(window) == {"Lesson", "2-D plot", "Network", "Training", "Loss"}
    press(window, Key.Key_PageUp)
    assert window.workspace.scene == MORE and not window.docks.panel("training").player.playing


def test_a_talk_is_marked_as_a_lesson_opens_as_one_and_is_edited_again(launch, tmp_path):
    window = launch(Document(MORE, STEPS))
    choose(window, "Open as a guided lesson")
    box = dialog(window, QInputDialog)
    box.setTextValue("Mine")
    QTest.keyClick(box, Key.Key_Return)
    assert "Lesson" not in docks(window)
    window.files.save_to(tmp_path / "mine.nnx")
    settle(window)
    saved = api.load(tmp_path / "mine.nnx")
    assert (saved.title, saved.guided, saved.scene) == ("Mine", True, MORE)
    window.files.open(tmp_path / "mine.nnx")
    activate(window)
    settle(window)
    assert window.workspace.scene == MORE and {"Lesson", "Steps"} & docks(window) == {"Lesson"}
    click(window, "Edit the lesson")
    assert {"Lesson", "Steps"} & docks(window) == {"Steps"} and not window.isWindowModified()
    window.docks["error"].close()
    press(window, Key.Key_M, CTRL | SHIFT)
    assert window.workspace.document.steps[1].controls == ("parameters",) and window.isWindowModified()


def test_the_gallery_gives_the_window_back_and_opens_a_lesson_by_keys(window):
    before, size = docks(window), window.docks.panel("3d").size()
    press(window, Key.Key_F1)
    assert docks(window) == {"Lessons", "3-D plot", "2-D plot"}
    press(window, Key.Key_Escape)
    assert (docks(window), window.docks.panel("3d").size()) == (before, size)
    press(window, Key.Key_F1)
    click(window, "Show the lessons at the start")
    assert not window.settings.value("welcome", True, bool)
    find(window, f"Lesson 1: {course.find(1).title}").setFocus()
    press(window, Key.Key_Right)
    QTest.keyClick(QApplication.focusWidget(), Key.Key_Return)
    assert find(window, "Lesson progress")
    wait_for(lambda: window.guided)
    assert window.workspace.document.title == course.find(2).title and "Lessons" not in docks(window)

    for lesson in course.lessons():
        assert all(thumbnail(lesson.number, theme).exists() for theme in THEMES.values()), lesson.name
        for step in lesson.script:
            assert {*step.controls, *step.panels} <= set(window.docks.specs), (lesson.name, step.title)


def test_a_click_is_dropped_if_a_late_file_takes_the_lesson_away_before_it_ends(launch):
    window = launch(LESSON)
    button = find(window, "Edit the lesson")
    QTest.mousePress(button, LEFT)
    window.files.new(Document(MORE))
    QTest.mouseRelease(button, LEFT)
    assert "Steps" not in docks(window) and "yours to edit" not in window.statusBar().currentMessage()
