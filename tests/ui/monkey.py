"""Drives the window at random, and checks that it never fails, hangs, shows anything stale or keeps growing.

It runs under a window manager on a small screen, and checks the window's rules too.

    python -m tests.ui.monkey --actions 10000 --seed 1

A seed fixes the dice, but not how far the other threads have got, so two runs of it may part ways.
"""

import argparse
import faulthandler
import gc
import logging
import os
import sys
import threading
import time
import traceback
from collections import Counter, deque
from contextlib import chdir
from itertools import dropwhile
from operator import not_
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace
from PySide6.QtCore import QAbstractAnimation, QEvent, Qt, QTimer, qInstallMessageHandler
from PySide6.QtGui import QDesktopServices, QDrag
from PySide6.QtWidgets import QApplication

from explorer.document.document import default_document
from explorer.ui.app import open_window
from explorer.ui.application import Application
from explorer.ui.memory import give_back
from explorer.ui.panels.panel import Panel, ResultPanel
from explorer.ui.shell.dock import Dock
from explorer.ui.widgets.play_button import PlayButton
from explorer.ui.widgets.prose import Prose
from tests.clocks import HUNG
from tests.display import virtual_display
from tests.systems import WINE
from tests.ui.antics import Antics
from tests.ui.driver import wait_for
from tests.ui.staleness import Results, stale_numbers
from tests.ui.window_rules import clipped, moved, places

WEIGH_EVERY = 250
PLATFORM = ("QXcb", "Mouse event", "QStandardPaths")
"""Warnings that come from the bare X server, or from QTest."""
MOST_MB, MOST_OBJECTS = 100, 150
"""Of growth. Lists of sliders keep the most rows that they have needed, so the objects are allowed some."""


class Monkey(logging.Handler):
    """It goes on after a fault, so that one run finds several."""

    def __init__(self, folder, seed, diary):
        super().__init__(logging.ERROR)
        self.faults, self.done, self.recent = Counter(), Counter(), deque(maxlen=15)
        self.megabytes, self.objects = [], []
        self.count = self.plots = self.compared = 0
        self.beat, self.diary = time.monotonic(), diary
        sys.excepthook = lambda _, error, __: self.caught(error)
        threading.excepthook = sys.unraisablehook = lambda news: self.caught(news.exc_value)
        logging.getLogger("explorer").addHandler(self)
        qInstallMessageHandler(self._warned)
        threading.Thread(target=self._watch, daemon=True).start()
        self.window = open_window(folder / "settings")
        # A drag-and-drop waits for a real button to be let go, which QTest never does.
        self.escape = QTimer(interval=300)
        self.escape.timeout.connect(QDrag.cancel)
        self.escape.start()
        self.antics = Antics(self.window, folder, seed, self._note)
        self.size, self._reveal = self.window.size(), self.window.docks.reveal
        self.window.workspace.panel_wanted.disconnect(self._reveal)
        self.window.workspace.panel_wanted.connect(self._checked_reveal)
        self.window.docks.reveal = self._checked_reveal
        QDesktopServices.setUrlHandler("file", self.antics.outside, "open")
        self.results = Results(self.window.workspace, self.fault)

    def run(self, actions, every):
        for self.count in range(1, actions + 1):
            self._attempt(self.act)
            if self.count % every == 0 or self.count == actions:
                self._attempt(self.check_plots)
            if self.count % WEIGH_EVERY == 0:
                self._attempt(self.weigh)
        megabytes, objects = growth(self.megabytes), growth_by_path(self.objects)
        print(f"Growth: {megabytes} MB, {objects.total()} Qt objects", *objects.most_common(10), sep="\n")
        if megabytes > MOST_MB:
            self.fault(f"Grew steadily, by {megabytes} MB")
        if objects.total() > MOST_OBJECTS:
            self.fault(f"Grew steadily, by {objects.total()} Qt objects")
        self.window.removeEventFilter(self.antics.keep_open)
        self._attempt(self.window.leave)

    def act(self):
        """A throw of the dice that finds nothing to do is not an action."""
        before = self.done.total()
        while self.done.total() == before:
            self.antics.act()
        if self.window.size() != self.size:
            self.fault("The window changed its size", f"{self.size} to {self.window.size()}")
            self.size = self.window.size()

    def _checked_reveal(self, id):
        """A panel that shares another's place moves nothing. One that needs a place of its own must."""
        docks, before = self.window.docks, places(self.window)
        tabbed = docks.is_open(id) or not docks._has_place(docks[id])
        role, covered = docks.specs[id].role, docks.request.gallery
        hosts = any(docks.specs[other].role == role for other in before)
        self._reveal(id)
        if docks.specs[id].is_offered(self.window.workspace.document) and not docks.is_in_front(id):
            self.fault(f"Not in front: {id}")
        still = tabbed and hosts and role in ("figure", "controls") and not covered
        if still and (others := moved(before, places(self.window))):
            self.fault(f"Moved by {id}: {sorted(others)}", f"{before}\n{places(self.window)}")

    def check_plots(self):
        host = self.window.talk.stage or self.window
        workspace = host.workspace
        workspace.leaving.emit()
        for button in host.findChildren(PlayButton):
            button.stop()
        panels = (self.window.docks if host is self.window else host).panels.values()

        def shown():
            return [p for p in panels if isinstance(p, ResultPanel) and p.isVisible()]

        def quiet():
            QApplication.processEvents()
            if workspace.live or workspace.tasks.pending or any(panel.waiting for panel in shown()):
                return False
            return workspace.worker.idle

        rounds = 0
        while rounds < 3:  # The last results may still have been on their way, and may start more work.
            scene = workspace.scene
            wait_for(quiet, HUNG - 5)
            QApplication.processEvents()
            # A task, such as the search for a solution, may change the scene at any time.
            rounds = rounds + 1 if workspace.scene is scene else min(rounds + 1, 2)
        for panel in shown():
            self.plots += 1
            if stale(panel):
                self.fault(
                    f"Stale: {panel.title}",
                    f"{panel.result and panel.result.request.scene}\n{workspace.scene}",
                )
        for name in clipped(self.window) if host is self.window else ():
            self.fault(f"Clipped: {name}", str(places(self.window)))
        root = getattr(host, "slide", host)
        docks = [p for p in root.findChildren(Panel) if p.isVisible() and not p.visibleRegion().isEmpty()]
        texts = [prose for prose in root.findChildren(Prose) if prose.isVisible()]
        self.compared += len(docks) + len(texts)
        for where, text in list(stale_numbers(workspace, docks, texts)):
            self.fault(f"Stale number in {where}: {text.partition(':')[0]}", text)

    def weigh(self):
        """Always with the same document, so that the figures can be compared."""
        self.antics.put_away()
        self.window.files.new(default_document())
        self.antics.put_away()
        self.check_plots()
        gc.collect()
        give_back()  # As the window does, a second after it comes to rest.
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        self.megabytes.append(pages * os.sysconf("SC_PAGESIZE") >> 20)
        self.objects.append(count_objects())
        print(f"{self.count}: {self.megabytes[-1]} MB, {self.objects[-1].total()} Qt objects", flush=True)

    def caught(self, error):
        place = traceback.extract_tb(error.__traceback__)[-1:]
        self.fault(f"{type(error).__name__} at {place}", "".join(traceback.format_exception(error)))

    def emit(self, record):
        self.fault(record.getMessage(), self.format(record))

    def fault(self, what, details=""):
        self.faults[what] += 1
        if self.faults[what] == 1:
            print(f"FAULT {what}", details, "The last actions:", *list(self.recent), sep="\n", flush=True)

    def _warned(self, _, __, message):
        """Qt reports misuse in a warning, and goes on."""
        # Wine 8 lacks the call for the scale of a window's frame.
        lacking = WINE and message.startswith("EnableNonClientDpiScaling")
        if not (message.startswith(PLATFORM) or lacking):
            self.fault(
                f"Qt: {message.partition('(')[0]}", message + "\n" + "".join(traceback.format_stack(limit=25))
            )

    def _note(self, kind, what):
        self.done[kind] += 1
        self.recent.append(f"  {self.count}: {kind} {what}")
        # For a crash or a hang in compiled code, after which nothing can be printed.
        print(self.recent[-1], file=self.diary, flush=True)

    def _attempt(self, step):
        self.beat = time.monotonic()
        faulthandler.dump_traceback_later(HUNG + 10, exit=True)  # This one needs no turn at the interpreter.
        try:
            step()
            QApplication.processEvents()
            # A longer message takes two rounds to move the docks, and the next action is not to blame.
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        except Exception as error:
            self.caught(error)

    def _watch(self):
        while time.monotonic() < self.beat + HUNG:
            time.sleep(1)
        self.fault("Hang")
        faulthandler.dump_traceback()
        os._exit(1)


def stale(panel):
    if not panel.result:
        return True
    shown, wanted = panel.result.request, panel.request()
    # The camera turns a picture that is already there.
    view = replace(shown.scene.view, camera=wanted.scene.view.camera)
    return (replace(shown.scene, view=view), shown.theme) != (wanted.scene, wanted.theme)


def growth(figures):
    """How far the floor rose from the middle third to the last. The first third is the warm-up."""
    third = len(figures) // 3
    return min(figures[-third:]) - min(figures[third : 2 * third]) if third else 0


def count_objects():
    """The Qt objects in all windows, by their path of classes, such as "MainWindow/Dock 2d/QWidget"."""

    def paths(each, above=""):
        path = above + type(each).__name__ + (f" {each.spec.id}" if isinstance(each, Dock) else "")
        if not (isinstance(each, QAbstractAnimation) and each.state() == each.State.Running):  # A dock moves.
            yield path
        for child in each.children():
            yield from paths(child, f"{path}/")

    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    tops = [each for each in QApplication.topLevelWidgets() if not each.parent()]
    return Counter(path for top in tops for path in paths(top))


def growth_by_path(counts):
    """Panels and dialogs are built when first shown, however late, so a path grows from its first count."""
    grown = Counter()
    for path in set().union(*counts):
        since = list(dropwhile(not_, (count[path] for count in counts)))
        grown[path] = growth(since[:1] * (len(counts) - len(since)) + since)
    return +grown  # What has shrunk must not hide a leak elsewhere.


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--every", type=int, default=50, help="actions between checks of what is on show")
    options, began = parser.parse_args(), time.monotonic()
    faulthandler.enable()
    with TemporaryDirectory(prefix="monkey-") as folder, chdir(folder), virtual_display(desktop=True):
        print(f"Seed {options.seed}. After a crash, see {folder}/actions.txt", flush=True)
        os.environ |= dict.fromkeys(["XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME"], folder)
        QApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
        _application = Application()
        with open("actions.txt", "w", encoding="utf-8") as diary:
            monkey = Monkey(Path(folder), options.seed, diary)
            monkey.run(options.actions, options.every)
    print(dict(monkey.done), *monkey.faults.items(), sep="\n")
    seconds = time.monotonic() - began
    checked = f"{monkey.plots} plots checked, {monkey.compared} panels and texts compared"
    print(f"{monkey.count} actions, {checked}, {len(monkey.faults)} faults, {seconds:.0f} s")
    return bool(monkey.faults)


if __name__ == "__main__":
    sys.exit(main())
