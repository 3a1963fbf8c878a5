"""Dragging in the editor, in large networks against 2-4-1, and the memory of undo."""

import gc
import time
import tracemalloc

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from explorer.constructions.towers import Towers
from explorer.document.building import with_dense
from explorer.document.document import Document, blank_document, default_document
from explorer.document.history import History
from explorer.document.wiring import with_strength
from explorer.network.graph import graph
from tests.benchmarks.dragging import frame_rate, real_window, to_and_fro
from tests.benchmarks.timing import Row
from tests.ui.driver import LEFT, activate, settle
from tests.ui.editing import Hand

STEPS = 1000


def dragged(hand, start):
    before = hand.scene.model
    QTest.mousePress(hand.canvas, LEFT, pos=start)
    rate = frame_rate(
        hand.canvas.shown,
        lambda k: QTest.mouseMove(hand.canvas, start + QPoint(12 + to_and_fro(k, 30), 0)),
        2,
    )
    QTest.mouseRelease(hand.canvas, LEFT, pos=start)
    settle(hand.window)
    assert hand.scene.model != before
    return rate


def rates(window, scene):
    window.workspace.open(Document(scene))
    settle(window)
    hand = Hand(window)
    last = hand.canvas.plan.wires[-2]
    node = dragged(hand, hand.pixel(last.start.at))
    return {"node": node, "weight": dragged(hand, hand.on_wire(*last.pairs[0]))}


def longest_stall(window, scene):
    """The most processor time that the window's thread spends at once, as a neuron is deleted and added."""
    window.workspace.open(Document(scene))
    settle(window)
    activate(window)
    hand, workspace, longest = Hand(window), window.workspace, 0
    for key in Qt.Key.Key_Delete, Qt.Key.Key_N:
        hand.click(hand.pixel(next(n for n in hand.canvas.plan.nodes[::-1] if n.group.role == "hidden").at))
        before, start = hand.scene.network.hidden_units, time.thread_time()
        QTest.keyClick(hand.canvas, key)
        while workspace.tasks.busy() or not workspace.worker.idle:
            QApplication.processEvents()
            longest, start = max(longest, time.thread_time() - start), time.thread_time()
            time.sleep(0.005)
        settle(window)
        assert abs(hand.scene.network.hidden_units - before) == 1
    return longest


def undo_memory(name, scene):
    flat = graph(scene.network)
    history, pairs = History(Document(scene)), flat.links[["source", "target"]].tolist()
    tracemalloc.start()
    for k in range(STEPS):
        history.push(Document(with_strength(history.present.scene, [pairs[7 * k % len(pairs)]], k)))
        list(history.pack())
    gc.collect()
    held, copy = tracemalloc.get_traced_memory()[0], 8 * scene.network.parameter_count
    tracemalloc.stop()
    return Row(
        f"{STEPS:,} undo steps in {name}, against a copy of the weights for each",
        f"{held / 1e6:.1f} MB ({held / copy:.0f} copies)",
        f"{STEPS * copy / 1e6:,.0f} MB",
        STEPS * copy / held,
        2,
    )


def run():
    large = {
        "2-50-50-1": with_dense(blank_document().scene, "2-50-50-1"),
        "10,000 towers": default_document().scene.with_recipe(Towers(100)),
    }
    with real_window() as window:
        window.arrange("build")
        small = rates(window, with_dense(blank_document().scene, "2-4-1"))
        for name, scene in large.items():
            for what, rate in rates(window, scene).items():
                job, peer = f"Drag a {what} in {name}, against 2-4-1", small[what]
                yield Row(job, f"{rate:.0f} fps", f"{peer:.0f} fps", rate / peer, 0.5)
        for count in 316, 1000:
            stall = longest_stall(window, default_document().scene.with_recipe(Towers(count)))
            job = f"Longest stall as a neuron is deleted and added, {count:,}² towers"
            yield Row(job, f"{stall * 1e3:.0f} ms", "limit 50 ms", 0.05 / stall, 1)
    for name, scene in large.items():
        yield undo_memory(name, scene)
