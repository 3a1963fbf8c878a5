import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QSlider

from explorer.document.document import Document, Step
from explorer.ui.teaching.talk.slide_form import SlideForm
from tests.engine.trained import learner
from tests.export.test_slide_layout import side_by_side, towers
from tests.figures.test_fitted_diagram import dense
from tests.ui.driver import CTRL, LEFT, click, dialog, drag, enter, find, pixels, press, settle, wait_for
from tests.ui.test_talk import key, present, pull, rest

Key = Qt.Key


def start(window, *steps):
    window.files.new(Document(steps[0].scene, steps))
    settle(window)


def open_form(window):
    click(window, "Slide layout…")
    return dialog(window, SlideForm)


def tap(form, name):
    QTest.mouseClick(find(form, name), LEFT, pos=QPoint(8, 8))


def tick(form, row):
    box = form.panels.visualItemRect(form.panels.item(row))
    QTest.mouseClick(form.panels.viewport(), LEFT, pos=QPoint(box.left() + 10, box.center().y()))
    QApplication.processEvents()


@pytest.mark.slow
def test_fifty_towers_are_put_beside_five_and_labelled(window):
    start(window, Step("Towers", towers(5), ("2d",)))
    form = open_form(window)
    tap(form, "Add from window")
    assert "already" in form.message.text() and not window.talk.steps[0].beside
    enter(window, "Towers value", "50")
    tap(form, "Add from window")
    wait_for(lambda: [box.placeholderText() for box in form.labels[:2]] == ["5 towers", "50 towers"])
    QTest.keyClicks(form.labels[1], "{{towerz}}")
    wait_for(lambda: "towerz" in form.message.text())
    (step,) = window.talk.steps
    assert (step.scene, step.beside[0].scene.model.recipe.count) == (towers(5), 50)
    assert step.beside[0].label == "{{towerz}}"
    window.workspace.undo()
    assert form.labels[1].text() == ""
    wait_for(lambda: isinstance(form.preview.content, QImage))
    tap(form, "Remove scene 2")
    assert not window.talk.steps[0].beside and not form.labels[1].isVisible()
    form.close()


def test_panels_are_ticked_and_ordered_and_one_always_stays(window):
    start(window, Step("Towers", towers(5), ("2d",)), Step("More", towers(9), ("2d",)))
    form = open_form(window)
    tick(form, 0)
    assert window.talk.steps[0].panels == ("2d",) and "needs a panel" in form.message.text()
    tick(form, 1)
    tap(form, "Move the panel earlier")
    QTest.keyClick(form.arrangement, Key.Key_Down)
    tap(form, "Show the target’s formula")
    step = window.talk.steps[0]
    assert (step.panels, step.arrangement, step.show_formula) == (("network", "2d"), "row", True)
    window.talk.update()
    assert window.talk.steps[0].panels[:2] == ("network", "2d")
    window.workspace.set_steps(window.talk.steps[1:])
    assert not form.isVisible()


def test_a_panel_that_is_taken_off_a_slide_does_not_come_back_with_an_update(window):
    start(window, Step("Towers", towers(5), ("2d", "network")))
    window.talk.go()
    form = open_form(window)
    tick(form, 1)
    assert form.isVisible()
    form.close()
    enter(window, "Towers value", "9")
    click(window, "Update step from the window: Steps")
    (step,) = window.talk.steps
    assert (step.scene.model.recipe.count, step.panels) == (9, ("2d",))


def test_each_scene_of_a_slide_is_shown_in_the_window_and_updated_from_it(window):
    start(window, side_by_side(towers(5), towers(50)))
    form = open_form(window)
    for number, before, after in (2, 50, 40), (1, 5, 4):
        tap(form, f"Show scene {number} in the window")
        settle(window)
        assert window.workspace.scene.model.recipe.count == before
        enter(window, "Towers value", str(after))
        tap(form, f"Update scene {number} from the window")
    (step,) = window.talk.steps
    assert [scene.model.recipe.count for scene in (step.scene, step.beside[0].scene)] == [4, 40]
    assert form.isVisible() and not window.workspace.document.aside
    form.close()


def test_a_title_slide_and_a_text_slide_are_added_and_presented(window):
    for kind, title in ("title", "Towers"), ("text", "Plan"):
        window.talk.capture(kind)
        QTest.keyClicks(window.talk.panel.name, title)
        QTest.keyClicks(window.talk.panel.texts["caption"], "- We use {{inputs}} inputs")
    press(window, Key.Key_M, CTRL)
    assert [step.kind for step in window.talk.steps] == ["title", "text", "figure"]
    stage = present(window)
    assert stage.words.accessibleName() == "Towers\n- We use 2 inputs"
    key(stage, Key.Key_Right)
    assert stage.words.accessibleName() == "Plan\n• We use 2 inputs"
    assert pixels(stage.grab().toImage())[: stage.height() // 2].std() > 5
    assert not any(each.isVisible() for each in (*stage.panels.values(), *stage.slide.findChildren(QSlider)))
    key(stage, Key.Key_Right)
    assert not stage.words.accessibleName() and stage.panels["2d"].isVisible()
    stage.close()


@pytest.mark.slow
def test_presented_scenes_keep_the_same_axes_zoom_and_camera(window):
    hills = side_by_side(towers(2, "x*y", 2), towers(3, "x*y", 2), panels=("3d",))
    start(window, side_by_side(towers(5), towers(50)), hills)
    stage = present(window)
    few, many = (panels["2d"].view for panels in stage.area.panels)

    def ranges(view):
        return [(frame.plot.x.range, frame.plot.y.range) for frame in view.frames]

    wait_for(lambda: ranges(few) == ranges(many) != [])
    assert stage.area.words.accessibleName() == "5 towers\n50 towers"
    pull(stage, find(stage.slide, "Towers", QSlider), 10)
    count = stage.workspace.scene.model.recipe.count
    assert count != 5 and stage.area.words.accessibleName() == f"{count:,} towers\n50 towers"
    pull(stage, many, 60)
    wait_for(lambda: ranges(few) == ranges(many))
    assert ranges(few)[0][0][0] < 0
    key(stage, Key.Key_Right)
    left, right = (panels["3d"].view for panels in stage.area.panels)
    pull(stage, right, 80)
    assert left.camera == right.camera != hills.scene.view.camera
    key(stage, Key.Key_R)
    assert left.camera == right.camera == hills.scene.view.camera
    stage.close()


def test_a_neuron_that_is_dragged_on_the_stage_stays_under_the_mouse(window):
    start(window, Step("Ten units", dense((1, 10, 1)), ("network",)))
    stage = present(window)
    view = stage.panels["network"].view
    assert view.plan.stretch[0] > 1.5

    def places():
        return [view.pixel(node.at).toPoint() for node in view.plan.nodes]

    before, way = places(), QPoint(60, 25)
    drag(view, before[-1], before[-1] + way)
    rest(stage)
    assert places()[:-1] == before[:-1]
    assert (places()[-1] - before[-1] - way).manhattanLength() <= 2


def test_the_buttons_for_learning_stay_in_place_when_they_are_pressed(window):
    start(window, Step("Untrained", learner(), ("2d",)))
    stage = present(window)
    button = find(stage.slide, "Step")
    before = button.mapTo(stage.slide, QPoint()), button.size()
    QTest.mouseClick(button, LEFT)
    wait_for(lambda: find(stage.slide, "Learning news").text())
    rest(stage)
    assert (button.mapTo(stage.slide, QPoint()), button.size()) == before


def test_a_presented_network_that_grows_after_a_drag_stays_in_sight(window):
    start(window, Step("Growing", dense((1, 2, 1)), ("network",)))
    stage = present(window)
    view = stage.panels["network"].view
    grip = view.pixel(view.plan.nodes[-1].at).toPoint()
    drag(view, grip, grip + QPoint(0, 30))
    stage.workspace.edit(dense((1, 9, 9, 9, 1)), stage)
    rest(stage)
    assert len(view.plan.nodes) == 29
    assert all(view.rect().contains(view.pixel(node.at).toPoint()) for node in view.plan.nodes)
