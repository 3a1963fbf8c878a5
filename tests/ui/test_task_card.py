"""A lecturer writes how a task answers back, and a reader meets it."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import explorer
from explorer.constructions.towers import Towers
from explorer.document.document import Choice, Document, Step
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.targets.formula import Formula
from explorer.topics.checks import check_syntax, is_met
from explorer.ui.teaching.talk.task_form import TaskForm
from explorer.work import finish
from tests.ui.driver import click, dialog, enter, find, settle

START = Scene(Formula("x"), ((0.0, 1.0),), Model(Towers(5)))
STEP = Step("Towers", START, ("2d",), task="Double Towers. What halves?", controls=("parameters",))


@pytest.mark.parametrize(
    ("check", "met"),
    [
        ("{{towers}} >= 2 {{towers@start}}", True),
        ("{{worst}} < 0.06 and {{recipe hard}} is false", True),
        ("{{worst}} < 0.04", False),
        ("{{recipe count}} changed and {{recipe form}} is Sealed", True),
        ("{{recipe steepness}} changed or {{field view.camera}} changed", False),
        ("{{weight 0 1}} == 200 and {{activation 1}} is sigmoid and {{field domain.0.1}} == 1", True),
        ("{{epochs}} < 5", False),
        ("{{field __class__}} changed", False),
        ("1/({{towers}} - 10) > 0", False),
    ],
)
def test_checks(check, met):
    check_syntax(check)
    assert finish(is_met(check, START.with_recipe(Towers(10)), START)) == met


@pytest.mark.parametrize(
    "check", ["{{towerz}} > 1", "{{towers}} + 1", "1 < 2", "{{towers@3}} > 1", "{{towers}} > y"]
)
def test_a_faulty_check_is_refused(check):
    with pytest.raises(InputError):
        check_syntax(check)


def test_a_lecturer_writes_it_all_in_the_window(window, tmp_path):
    window.workspace.open(Document(START, (STEP,)))
    settle(window)
    click(window, "Answer and checks…")
    form = dialog(window, TaskForm)
    enter(window, "Towers value", "10")
    QTest.mouseClick(find(form, "Use what I have changed"), Qt.MouseButton.LeftButton)
    settle(window)
    for name, text in ("Answer", "The error."), ("Controls", "Towers"), ("Choice 1 text", "The error"):
        QTest.keyClicks(find(form, name), text)
    settle(window)
    assert "Tick the choice" in form.message.text()
    QTest.keyClick(find(form, "Choice 1 is right"), Qt.Key.Key_Space)
    form.close()
    explorer.save(window.workspace.document, tmp_path / "talk.nnx")
    (step,) = explorer.load(tmp_path / "talk.nnx").steps
    assert (step.checks, step.needs, step.answer) == (("{{recipe count}} >= 10",), ("Towers",), "The error.")
    assert step.choices == (Choice("The error", "", True),)


def test_a_reader_is_pointed_answered_and_remembered(launch):
    choices = Choice("The width", "It does, but so does more."), Choice("Both", "Yes.", True)
    extras = {
        "needs": ("Towers",),
        "checks": ("{{towers}} >= 10",),
        "notice": "Now {{towers}}.",
        "answer": "Both.",
    }
    step = Step("Towers", START, ("2d",), task=STEP.task, controls=("parameters",), choices=choices, **extras)
    lesson = Document(START, (step, STEP), guided=True)
    window = launch(lesson)
    reader = window.guide.reader
    card, formula = reader.panel.card, window.docks.panel("parameters").target
    assert reader.spotlight.pointed is find(window, "Towers") and not formula.isVisible()
    click(window, "All controls")
    assert formula.isVisible() and find(window, "Steepness")
    click(window, "All controls")
    enter(window, "Towers value", "12")
    assert card.reply.text() == "Now 12." and not card.done
    click(window, "Choice 1")
    assert card.reply.accessibleName() == "Not quite. It does, but so does more." and not card.done
    click(window, "Show the answer")
    assert card.reply.text() == "Both."
    click(window, "Choice 2")
    assert card.done
    click(window, "Next step")
    assert formula.isVisible() and reader.spotlight.pointed is find(window, "Towers")
    window.leave()
    assert find(launch(lesson), "Step 1").text() == "✓"
