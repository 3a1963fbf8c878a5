"""The window's rules, under a real window manager on a screen of 1366×768. Run with `--desktop`."""

import re

import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QMenu, QWidget

import explorer
from explorer import course
from explorer.course import exercises
from explorer.document.document import blank_document
from explorer.document.model import Model
from explorer.ui.widgets.controls import NumberSlider
from explorer.work import finish
from tests.ui.driver import CTRL, LEFT, click, find, press, settle, wait_for
from tests.ui.window_rules import clipped, is_in_sight, moved, places

Key = Qt.Key


@pytest.fixture(autouse=True)
def same_size(window):
    """Whatever a test does, the window keeps its size and stays on the screen."""
    assert window.screen().size().toTuple() == (1366, 768)
    wait_for(lambda: window.frameGeometry().height() > window.height())  # The manager has framed it.
    size = window.size()
    yield
    assert window.size() == size and window.screen().geometry().contains(window.frameGeometry())


def open_card(window, name):
    press(window, Key.Key_F1)
    (card,) = [
        each for each in window.findChildren(QAbstractButton) if each.accessibleName().startswith(name)
    ]
    QTest.mouseClick(card, LEFT)
    wait_for(lambda: not window.workspace.tasks.busy())
    settle(window)


def choose_panel(window, title):
    (menu,) = [each for each in window.menuBar().findChildren(QMenu) if each.title() == "&Panels"]
    menu.popup(window.pos())
    menu.setActiveAction(next(action for action in menu.actions() if action.text() == title))
    QTest.keyClick(menu, Key.Key_Return)
    settle(window)


def test_lessons_and_exercises_follow_each_other_in_the_same_room(window):
    for number in range(1, 7):
        open_card(window, f"Lesson {number}:")
        assert window.docks.is_in_front("lesson") and not list(clipped(window))
        open_card(window, "Exercise: XOR by hand")
        assert window.docks.is_in_front("exercise") and not window.docks.is_open("lesson")
        assert not list(clipped(window))


def test_explore_on_my_own_leaves_the_lesson_and_escape_goes_back_to_it(window):
    open_card(window, "Lesson 5:")
    before = places(window)
    press(window, Key.Key_F1)
    press(window, Key.Key_Escape)
    assert window.guided and places(window) == before
    press(window, Key.Key_F1)
    click(window, "Explore on my own")
    assert not window.guided and {"parameters", "2d", "network", "error"} == set(places(window))


@pytest.mark.parametrize("beside_steps", [False, True])
def test_a_panel_that_is_asked_for_comes_to_the_front_and_nothing_else_moves(window, beside_steps):
    window.workspace.open(explorer.Document(explorer.lesson(9).steps[1].scene))
    if beside_steps:
        window.docks.reveal("steps")
    settle(window)
    specs = [spec for spec in window.docks.specs.values() if spec.is_offered(window.workspace.document)]
    asked = [spec for spec in specs if spec.role in ("figure", "controls") and spec.id != "gallery"]
    assert {"anatomy", "folding", "code", "cascade"} <= {spec.id for spec in asked}
    for spec in asked:
        if not window.docks.is_in_front(spec.id):
            before = places(window)
            choose_panel(window, spec.title)
            assert window.docks.is_in_front(spec.id) and window.docks.panel(spec.id).isVisible(), spec.id
            assert window.rect().contains(window.docks[spec.id].geometry()), spec.id
            assert not moved(before, places(window)), spec.id


def test_the_list_of_steps_leaves_no_gap_below_a_lesson(window):
    open_card(window, "Lesson 2:")
    top = window.docks["table"].y()
    for id in "training", "loss", "steps", "code":
        window.docks.reveal(id)
        settle(window)
        assert window.docks["table"].y() == top, id


def test_a_message_that_is_dismissed_leaves_no_gap_below_a_lesson(window):
    open_card(window, "Lesson 2:")
    before = places(window)
    window.show_error("A message")
    settle(window)
    assert places(window) != before
    click(window, "Dismiss the message")
    assert places(window) == before
    window.docks.reveal("training")
    settle(window)
    assert not moved(before, places(window))


def test_controls_that_open_beside_a_lesson_alone_leave_it_its_width(window):
    open_card(window, "Lesson 2:")
    for dock in window.docks.in_front:
        if dock.spec.role not in ("text", "controls"):
            dock.close()
    settle(window)
    before = places(window)
    window.docks.reveal("training")
    settle(window)
    assert "lesson" in before and not moved(before, places(window))


def test_a_drag_that_leaves_a_topic_asks_nothing_of_its_figures(window, monkeypatch):
    window.workspace.open(explorer.Document(explorer.lesson(11).steps[-1].scene))
    window.arrange("patterns")
    settle(window)
    assert window.docks.is_in_front("squares")
    plain = Model(network=explorer.towers("x y", [(0, 1), (0, 1)], 2))
    window.workspace.set_view(live=True, slow_start=False)  # The gesture begins within the topic.
    asked = []
    monkeypatch.setattr(window.docks.panel("squares"), "request", lambda: asked.append("squares"))
    window.workspace.edit(replace(window.workspace.scene, model=plain), live=True)
    window.docks.panel("squares").refresh()
    assert window.docks.is_in_front("squares") and not asked
    settle(window)
    assert not window.docks.is_in_front("squares")


@pytest.mark.parametrize("empty", [False, True])
def test_training_moves_no_figure(window, empty):
    if empty:
        window.files.new(blank_document())
        settle(window)
    before = places(window)
    QTest.keyClick(QApplication.focusWidget() or window, Key.Key_R, CTRL)
    player = window.docks.panel("training").player
    wait_for(lambda: player.fault or player.frame)
    player.halt()
    settle(window)
    after = places(window)
    assert set(after) - set(before) == ({"training"} if empty else {"training", "loss"})
    assert set(before) - set(after) == {"parameters"} and not moved(before, after)


def test_the_users_arrangement_outlasts_a_topic_a_lesson_and_an_empty_network(window):
    window.resizeDocks([window.docks["3d"], window.docks["2d"]], [200, 450], Qt.Orientation.Vertical)
    click(window, "Close: Error")
    before = places(window)
    press(window, Key.Key_B, CTRL)
    assert "table" in places(window)
    open_card(window, "Lesson 1:")
    press(window, Key.Key_N, CTRL)
    assert "equations" in places(window)
    press(window, Key.Key_N, CTRL | Qt.KeyboardModifier.ShiftModifier)
    assert places(window) == before


def test_a_window_that_starts_on_a_document_has_the_heights_of_its_layout(launch):
    window = launch(explorer.Document(explorer.lesson(5).steps[6].scene))
    started = places(window)
    press(window, Key.Key_1, CTRL)
    assert places(window) == started and started["error"][3] < started["network"][3] / 2


def test_the_steps_take_their_room_from_the_figures_and_none_from_the_gallery(window):
    before = places(window)
    press(window, Key.Key_F1)
    gallery = places(window)
    press(window, Key.Key_Escape)
    press(window, Key.Key_M, CTRL)
    assert places(window)["parameters"] == before["parameters"] and not list(clipped(window, ("list",)))
    press(window, Key.Key_F1)
    assert places(window) == gallery


@pytest.mark.parametrize("key", [Key.Key_1, Key.Key_2, Key.Key_4])
def test_a_layout_comes_back_as_it_was_after_the_gallery_and_after_a_restart(window, launch, key):
    press(window, key, CTRL)
    before = places(window)
    press(window, Key.Key_F1)
    press(window, Key.Key_Escape)
    assert places(window) == before
    window.docks.remember()
    window.settings.sync()
    assert places(launch()) == before


def named_in(task, panel):
    """The controls that a task names, in the order of its words."""
    names = {each: each.title.text() for each in panel.findChildren(NumberSlider)}
    names |= {each: each.text() for each in panel.body.findChildren(QAbstractButton)}
    found = {each: name and re.search(rf"\b{re.escape(name)}\b", task) for each, name in names.items()}
    return sorted(
        (each for each in found if found[each] and each.isVisible()), key=lambda each: found[each].start()
    )


@pytest.mark.parametrize("number", [lesson.number for lesson in course.lessons()])
def test_no_control_that_a_step_needs_is_clipped(window, number):
    window.workspace.open(lesson := explorer.lesson(number))
    for index, step in enumerate(lesson.steps):
        if index:
            press(window, Key.Key_PageDown)
        wait_for(lambda: not window.guide.reader.settling.isActive())
        settle(window)
        assert {*step.panels, *step.controls[:1], "lesson"} <= set(places(window)), step.name
        assert not list(clipped(window, ("controls", "text", "figure"))), step.name
        assert is_in_sight(find(window, "Next step", QWidget))
        for panel in (dock.panel for dock in window.docks.in_front if dock.spec.role == "controls"):
            assert all(map(is_in_sight, named_in(step.task, panel)[:1])), step.name


def test_no_control_that_an_exercise_needs_is_clipped(window):
    for exercise in exercises.exercises():
        window.workspace.open(document := finish(exercises.build_exercise(exercise)))
        settle(window)
        assert {*document.exercise.controls[:1], "exercise"} <= set(places(window)), exercise.title
        assert not list(clipped(window, ("controls", "text", "figure"))), exercise.title


def test_a_narrow_header_leaves_its_buttons_room_for_their_icons(window):
    window.resizeDocks([window.docks["2d"], window.docks["network"]], [1000, 1], Qt.Orientation.Horizontal)
    settle(window)
    header = window.docks.panel("network").header
    assert header.width() < 130
    assert min(each.width() for each in header.findChildren(QAbstractButton) if each.isVisible()) >= 16


def test_a_panel_with_a_wide_header_joins_a_narrow_column_and_moves_nothing(window):
    for id in "3d", "network", "error":
        window.docks[id].close()
    window.resizeDocks(
        [window.docks["parameters"], window.docks["2d"]], [1230, 129], Qt.Orientation.Horizontal
    )
    settle(window)
    before = places(window)
    window.docks.reveal("equations")
    settle(window)
    assert window.docks.is_in_front("equations") and not moved(before, places(window))


def test_a_message_that_was_dismissed_over_the_gallery_stays_away(window):
    before = places(window)
    window.show_error("A message")
    settle(window)
    press(window, Key.Key_F1)
    window.banner.hide()
    press(window, Key.Key_Escape)
    assert not window.banner.isVisible() and places(window).keys() == before.keys()
