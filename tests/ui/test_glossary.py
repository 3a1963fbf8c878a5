"""Terms in a lesson's words link to the glossary."""

from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer.figures.text.glossary import find_terms
from explorer.ui.shell.help import ManualPages
from tests.ui.driver import LEFT, click, dialog, find, press, settle
from tests.ui.test_lessons import LESSON, STEPS

Key = Qt.Key
TEXT = r"Two hidden layers (of ReLUs) have biases, \(weight\) and a bias. Reunited, they lose."


def reading(launch):
    window = launch(replace(LESSON, steps=(replace(STEPS[0], caption=TEXT), *STEPS[1:])))
    return window, window.guide.reader.panel.text


def test_a_term_is_found_once_and_by_its_longest_name():
    text = "On the unit square, a hidden layer of Units, more hidden layers, and a weightless neuron."
    found = {entry.heading: text[start:end] for entry, (start, end) in find_terms(text).items()}
    assert found == {"Hidden layer": "hidden layer", "Neuron, node, unit": "Units"}


def test_a_click_explains_a_term_and_leads_to_the_whole_glossary(launch):
    window, text = reading(launch)
    assert [(link.entry.heading[:4], len(link.boxes)) for link in text.links] == [
        ("Hidd", 2),
        ("ReLU", 1),
        ("Bias", 1),
    ]
    QTest.mouseClick(text, LEFT, pos=QPoint(5, 8))
    assert not QApplication.activePopupWidget()
    QTest.mouseClick(text, LEFT, pos=text.links[2].boxes[0].center().toPoint())
    note = QApplication.activePopupWidget()
    assert note.accessibleName().startswith("Bias: The number that a neuron adds")
    QTest.mouseClick(find(note, "Glossary"), LEFT)
    assert dialog(window, ManualPages).toPlainText().startswith("Glossary") and window.guided


def test_the_task_and_its_answer_link_their_terms_too(launch):
    step = replace(STEPS[0], task="Drag the bias.", answer="It is a sigmoid.")
    window = launch(replace(LESSON, steps=(step, *STEPS[1:])))
    card = window.guide.reader.panel.card
    click(window, "Show the answer")
    for words, term in (card.task, "Bias:"), (card.reply, "Sigmoid:"):
        QTest.mouseClick(words, LEFT, pos=words.links[0].boxes[0].center().toPoint())
        note = QApplication.activePopupWidget()
        assert note.accessibleName().startswith(term)
        QTest.keyClick(note, Key.Key_Escape)


def test_keys_explain_a_term_and_leave_the_lesson_where_it_was(launch):
    window, text = reading(launch)
    for _ in range(30):
        if not text.hasFocus():
            QTest.keyClick(QApplication.focusWidget(), Key.Key_Backtab)
    press(window, Key.Key_Right)
    press(window, Key.Key_Return)
    note = QApplication.activePopupWidget()
    assert note.accessibleName().startswith("ReLU")
    QTest.keyClick(note, Key.Key_Escape)
    settle(window)
    assert not QApplication.activePopupWidget() and text.hasFocus() and window.guide.reader.index == 0
