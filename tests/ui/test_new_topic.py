"""A topic takes a folder in `topics`, one in `ui/topics` and one line. Then the window has it."""

import subprocess
import sys
from pathlib import Path

from tests.clocks import HUNG
from tests.topics.test_declaration import add_toy_topic

IN_THE_WINDOW = """
from explorer.ui.commands import Command
from explorer.ui.shell.layout import Column
from explorer.ui.shell.topic import WindowTopic

def commands(host):
    return [Command("Show the &ramp", "Ctrl+9", lambda: host.arrange("ramp"))]

LAYOUTS = {"ramp": (Column(0, {"parameters": 1}), Column(1, {"ramp": 1}))}
TOPIC = WindowTopic("To&y", commands, layouts=LAYOUTS)
"""
USE = """
import pathlib, sys
import explorer.topics, explorer.ui.topics
explorer.topics.__path__.insert(0, "topics")
explorer.ui.topics.__path__.insert(0, "ui/topics")
sys.path.insert(0, sys.argv[1])
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication
from explorer.ui.app import open_window
from explorer.ui.commands import iter_commands
from tests.ui.driver import CTRL, press, settle, share_of, wait_for

application, window = QApplication([]), open_window(pathlib.Path("settings"))
window.activateWindow()
wait_for(window.isActiveWindow)
settle(window)
press(window, Qt.Key.Key_9, CTRL)
print(sorted(dock.windowTitle() for dock in window.docks.in_front))
print(share_of(window.docks.panel("ramp").picture(), "#123456") > 0.001)
print([place for place, _ in iter_commands(window.commands) if "amp" in place and "xample" not in place])
window.leave()
"""


def test_a_toy_topic_gets_its_menu_its_keys_its_layout_and_a_panel(tmp_path):
    add_toy_topic(tmp_path)
    (tmp_path / "ui/topics/toy").mkdir(parents=True)
    (tmp_path / "ui/topics/toy/__init__.py").write_text(IN_THE_WINDOW)
    command = [sys.executable, "-X", "utf8", "-c", USE, Path(__file__).parents[2]]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=HUNG)
    shown, drawn, offered = run.stdout.splitlines() or [run.stderr] * 3
    assert (shown, drawn) == ("['Parameters', 'Ramp']", "True")
    assert "View ▸ Panels ▸ Ramp" in offered and "Topics ▸ Toy ▸ Show the ramp" in offered
