"""When the window collects garbage."""

import weakref
from threading import Event

from PySide6.QtCore import QTimer

from explorer.ui.memory import Collector
from tests.ui.driver import wait_for


class Cycle:
    def __init__(self):
        self.me = self


def test_garbage_is_collected_all_through_a_task_and_not_once_the_window_is_idle(window):
    timer, done = window.findChild(Collector).findChild(QTimer), Event()
    timer.setInterval(5)
    wait_for(lambda: not timer.isActive())

    def work():
        while not done.wait(0.002):
            yield None

    window.workspace.tasks.run("Working", work(), lambda _: None)
    for _ in range(3):
        cycle = weakref.ref(Cycle())
        wait_for(lambda cycle=cycle: cycle() is None)
    done.set()
    wait_for(lambda: not window.workspace.tasks.busy() and not timer.isActive())
