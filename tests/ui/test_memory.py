"""When the window collects garbage, and what it gives back."""

import subprocess
import sys
import weakref
from threading import Event

import pytest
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


THREAD_THAT_FREES = """
import os, pathlib, threading
from explorer.ui.application import Application
from explorer.ui.memory import give_back

def megabytes():
    give_back()
    return int(pathlib.Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20

def work():
    for _ in range(3):  # Once so large a block has been freed, glibc takes the next from a heap.
        len(b"x" * (24 << 20))

application, thread = Application(), threading.Thread(target=work)
before = megabytes()
thread.start(), thread.join()
print(megabytes() - before)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="Only glibc has these heaps.")
def test_what_a_thread_has_freed_goes_back_to_the_system(window):
    kept = subprocess.run([sys.executable, "-c", THREAD_THAT_FREES], capture_output=True, check=True).stdout
    assert int(kept) < 8
