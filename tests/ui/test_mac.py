"""What Qt's Cocoa plug-in does, replayed on any system."""

import re
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel, QMenu, QWidget

from explorer.document.document import Document, Step, default_document
from explorer.ui import keys
from explorer.ui.commands import iter_commands
from explorer.ui.shell.help import ManualPages, show_manual
from tests.ui.driver import CTRL, SHIFT, press, settle, wait_for

ROOT = Path(__file__).parents[2]
Key, CONTROL = Qt.Key, Qt.KeyboardModifier.MetaModifier
PC_NAMES = re.compile(r"\b(Ctrl|Alt)\b|Shift\+|[Pp]ress Enter")

# As qcocoaapplicationdelegate.mm does at launch, and then for a double click in the Finder.
OPEN_FILES = """
import sys
from PySide6.QtGui import QFileOpenEvent
from explorer.ui.application import Application
application = Application()
application.file_chosen.connect(print)
for name in [*(each for each in sys.orig_argv[1:] if each not in application.arguments()), "later.nnx"]:
    application.sendEvent(application, QFileOpenEvent(name))
"""


@pytest.fixture
def mac(monkeypatch):
    monkeypatch.setattr(keys, "MAC", True)


def test_only_a_file_from_the_finder_is_opened_and_no_argument():
    command = [sys.executable, "-c", OPEN_FILES, "Łukasz’s fit.nnx"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert done.stdout == "later.nnx\n"


@pytest.mark.skipif(sys.platform != "linux", reason="Only there can a name be any bytes.")
def test_an_argument_need_not_be_unicode():
    start = "from explorer.ui.application import Application; Application()"
    assert subprocess.call([sys.executable, "-c", start, b"caf\xe9.nnx"], cwd=ROOT) == 0


def test_the_menu_bar_binds_no_key_of_one_panel_and_none_of_the_system(mac, window):
    # qcocoamenuitem.mm binds whatever follows a tab in an item's text, or else its first shortcut.
    items = [item for menu in window.menuBar().findChildren(QMenu) for item in menu.actions()]
    assert not [item.text() for item in items if "\t" in item.text()]
    bound = {key.toString() for item in items for key in item.shortcuts()}
    local = {key for _, each in iter_commands(window.commands) if each.local for key in each.keys.split("; ")}
    system = {f"Ctrl+{key}" for key in ("Tab", "Shift+Tab", "M", "H", "Space", "`", "Shift+Q", "Shift+3")}
    assert {"Ctrl+V", "Space"} <= local and "Ctrl+S" in bound and not bound & (local | system)
    paste = QKeySequence("Ctrl+V").toString(QKeySequence.SequenceFormat.NativeText)
    assert f"&Paste  ({paste})" in [item.text() for item in items]


def test_control_takes_the_place_of_command_and_the_delete_key_deletes_a_step(mac, window):
    def hit(key, modifiers):
        QTest.keyClick(QApplication.focusWidget() or window, key, modifiers)
        settle(window)

    hit(Key.Key_M, CTRL)
    assert not window.workspace.document.steps
    hit(Key.Key_M, CONTROL)
    assert len(window.workspace.document.steps) == 1
    before = QApplication.focusWidget()
    hit(Key.Key_Tab, CONTROL)
    assert QApplication.focusWidget() is not before
    window.talk.panel.list.setFocus()
    press(window, Key.Key_Backspace)
    assert not window.workspace.document.steps


def test_a_copied_figure_is_not_said_to_be_svg(mac, window):
    press(window, Key.Key_C, CTRL | SHIFT)
    wait_for(lambda: not window.workspace.tasks.busy("export"))
    assert window.statusBar().currentMessage().startswith("Copied as a picture")
    # The only type that qutimimeconverter.mm gives to other programs, as public.tiff.
    assert "application/x-qt-image" in QGuiApplication.clipboard().mimeData().formats()
    QGuiApplication.clipboard().clear()


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("Redo (Ctrl+Shift+Z), or Ctrl+., Ctrl+] and Alt+1", "Redo (⇧⌘Z), or ⌘., ⌘] and ⌥1"),
        ("Ctrl+M, Ctrl+Shift+M and Ctrl+Tab", "⌃M, ⇧⌘M and ⌃Tab"),
        ("Shift+click, or click with Ctrl or Shift", "⇧-click, or click with Command or Shift"),
        ("Enter a number, and press Enter", "Enter a number, and press Return"),
        ('Alter `Ctrl` and\n```\nCommand("Ctrl+9")\n```', 'Alter `Ctrl` and\n```\nCommand("Ctrl+9")\n```'),
    ],
)
def test_keys_are_named_as_the_system_names_them(written, shown, monkeypatch):
    for on_mac, expected in ((True, shown), (False, written)):
        monkeypatch.setattr(keys, "MAC", on_mac)
        assert keys.native_keys(written) == expected


def test_the_manual_and_a_lesson_name_a_macs_keys(mac, window):
    show_manual(window, "teaching.md")
    pages = window.findChild(ManualPages)
    assert "Capture step (⌃M)" in pages.toPlainText() and not PC_NAMES.search(pages.toPlainText())
    scene = default_document().scene
    window.files.new(Document(scene, (Step("Undo", scene, ("2d",), caption="Press Ctrl+Z."),), guided=True))
    settle(window)
    assert window.guide.reader.panel.text.text() == "Press ⌘Z."


@pytest.mark.slow
def test_no_panel_names_a_pcs_keys(mac, window):
    for name in window.docks.specs:
        window.docks.panel(name)
    texts = [each.text() for each in window.findChildren(QLabel)]
    for widget in window.findChildren(QWidget):
        texts += [widget.toolTip(), widget.accessibleDescription()]
    assert "One epoch (⌘.)" in texts and not list(filter(PC_NAMES.search, texts))
