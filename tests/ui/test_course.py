"""Going through the course: ticks, Continue, the way on and back, hints and solutions."""

from collections import Counter

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from explorer import api, course
from explorer.course import exercises
from explorer.ui.panels.panel import ResultPanel
from explorer.ui.teaching.exercise.dock import ExercisePanel
from explorer.ui.teaching.lessons.gallery import GalleryPanel
from tests.ui import driver
from tests.ui.driver import CTRL, SHIFT, dialog, enter, find, press, settle, wait_for

Key = Qt.Key
XOR = "Exercise: XOR by hand"


def click(window, name):
    """Also waits for any lesson or solution that the click has asked for."""
    driver.click(window, name)
    wait_for(lambda: not window.workspace.tasks.busy())
    settle(window)


def card_of(number):
    return f"Lesson {number}: {course.find(number).title}"


def open_from_gallery(window, name):
    click(window, "All lessons")
    click(window, name)


def solve_xor(window):
    for name, value in ("b → h₂", "1"), ("Threshold of h₂", "1.5"), ("h₂ → out", "-1"):
        enter(window, f"{name} value", value)


def test_continue_opens_the_step_that_was_left_and_its_ticks_are_kept(window, launch):
    click(window, "All lessons")
    assert find(window, "Continue").title.startswith("Start")
    click(window, "Continue")
    assert window.workspace.document.title == course.find(1).title
    click(window, "Step 3")
    window.guide.reader.ticks.add("lesson-1", 0)
    scene = window.workspace.scene
    open_from_gallery(window, "Continue")
    assert window.workspace.scene is scene and window.docks.is_in_front("lesson")
    window.leave()

    again = launch()
    click(again, "All lessons")
    assert "step 3 of" in find(again, "Continue").summary
    assert find(again, card_of(1)).ticks[:2] == (True, False) and not any(find(again, card_of(2)).ticks)
    click(again, "Continue")
    assert again.guide.reader.panel.heading.text() == course.find(1).script[2].title
    assert not again.isWindowModified()


@pytest.mark.parametrize("place", ["lesson-1 999", "lesson-99 x"])
def test_a_place_that_the_course_no_longer_has_does_no_harm(window, place):
    window.settings.setValue("place", place)
    open_from_gallery(window, "Continue")
    assert window.guided and window.guide.item.key == "lesson-1"


def test_a_lesson_leads_to_its_exercise_and_that_to_the_next_lesson(window):
    open_from_gallery(window, card_of(2))
    window.guide.reader.go(course.find(2).steps - 1)
    click(window, "Next step")
    assert window.workspace.document.title == "XOR by hand"
    solve_xor(window)
    click(window, "All lessons")
    assert find(window, XOR).done and find(window, "Continue").summary.startswith(card_of(3))
    press(window, Key.Key_Escape)
    click(window, "Next lesson")
    box = dialog(window, QMessageBox)
    box.button(QMessageBox.StandardButton.Discard).click()
    settle(window)
    assert window.guided and window.workspace.document.title == course.find(3).title


def test_the_playground_has_a_card_and_a_way_back(window):
    open_from_gallery(window, "Playground")
    assert window.docks.is_in_front("playground") and not window.docks.is_in_front("gallery")
    back = find(window, "All lessons")
    click(window, "All lessons")
    assert window.docks.is_in_front("gallery") and not back.isVisible()


def test_hints_come_one_at_a_time(window):
    open_from_gallery(window, XOR)
    dock, seen = window.panel(ExercisePanel), []
    for _ in range(5):
        seen.append(dock.help.text())
        click(window, "Show a hint")
    first = exercises.find_exercise("xor").script.hints[0]
    assert seen[:2] == ["", first] and len(set(seen)) == 4 and seen[4] == first


def test_the_solution_can_be_undone_earns_no_tick_and_is_not_saved(window, tmp_path):
    open_from_gallery(window, XOR)
    dock, workspace, ticks = window.panel(ExercisePanel), window.workspace, window.guide.reader.ticks
    enter(window, "b → h₂ value", "0.75")
    own = workspace.scene.network
    click(window, "Show the solution")
    assert (dock.verdict.text(), dock.figures.text()) == ("The solution", "4 of 4 rows right.")
    assert dock.help.accessibleName().startswith("Solution: With weights of 1")
    window.files.save_to(tmp_path / "mine.nnx")
    settle(window)
    assert dock.verdict.text() == "The solution" and not window.isWindowModified()
    press(window, Key.Key_Z, CTRL)
    assert workspace.scene.network is own and (dock.verdict.text(), dock.help.text()) == ("Not yet", "")
    press(window, Key.Key_Z, CTRL | SHIFT)
    enter(window, "h₂ → out value", "-2")
    assert dock.verdict.text() == "The solution"
    click(window, "Show the solution")
    assert workspace.scene.network is own
    press(window, Key.Key_Z, CTRL)
    click(window, "Start again")
    assert dock.solution.text() == "Solution" and not ticks.of("exercise-xor")

    workspace.open(api.load(tmp_path / "mine.nnx"))
    settle(window)
    assert find(window, "b → h₂ value").text() == "0.75" and dock.solution.isVisible()
    solve_xor(window)
    assert ticks.of("exercise-xor") == {0}


@pytest.mark.parametrize("number", [2, 5])
def test_the_next_step_redraws_each_plot_at_most_twice(window, monkeypatch, number):
    """A redraw is one request to the worker, which may answer with a preview first."""
    window.resize(1362, 736)
    open_from_gallery(window, card_of(number))
    redraws, request = Counter(), ResultPanel.request
    monkeypatch.setattr(ResultPanel, "request", lambda panel: redraws.update([panel.title]) or request(panel))
    for step in course.find(number).script[1:]:
        redraws.clear()
        click(window, "Next step")
        assert 1 <= max(redraws.values()) <= 2, (step.title, redraws)


def test_the_whole_course_fits_a_small_screen(window):
    window.resize(1276, 688)
    click(window, "All lessons")
    gallery = window.panel(GalleryPanel)
    for card in gallery.resume, gallery.playground, *gallery.cards.values():
        assert card.visibleRegion().boundingRect() == card.rect(), card.accessibleName()
