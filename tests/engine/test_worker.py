from itertools import count
from queue import Queue
from threading import Event

import pytest

from explorer.engine.worker import Worker
from tests.clocks import HUNG


@pytest.fixture
def rig():
    results = Queue()
    worker = Worker(lambda: results.put(worker.take()[1]))
    yield worker, lambda: results.get(timeout=HUNG)
    worker.close()


def test_a_started_job_gives_its_first_result_and_then_the_newest_wins(rig):
    worker, take = rig
    started, go = Event(), Event()

    def slow():
        started.set()
        go.wait()
        yield from (None, "coarse", "fine")

    worker.submit("plot", slow())
    started.wait()
    for name in "abc":
        worker.submit("plot", iter([name, name.upper()]))
    go.set()
    assert [take(), take(), take()] == ["coarse", "c", "C"]


def test_an_endless_refinement_blocks_nothing(rig):
    worker, take = rig
    worker.submit("search", (None for _ in count()), urgent=False)
    worker.submit("plot", iter([1, 2]))
    assert [take(), take()] == [1, 2]


def test_a_failure_is_delivered_and_the_worker_goes_on(rig):
    worker, take = rig
    worker.submit("a", (1 / x for x in [0]))
    worker.submit("b", iter(["fine"]))
    assert isinstance(take(), ZeroDivisionError) and take() == "fine"


def test_a_background_job_waits_for_refinements(rig):
    worker, take = rig
    go = Event()
    worker.submit("plot", (go.wait() and result for result in ("coarse", None, None, "fine")))
    worker.submit_background("proof", iter([None, "proof"]))
    go.set()
    assert [take(), take(), take()] == ["coarse", "fine", "proof"]


def test_cancelling_drops_what_is_on_its_way_and_what_is_in_hand():
    notices, started, go = Queue(), Event(), Event()
    worker = Worker(lambda: notices.put(None))

    def job():
        yield "on its way"
        started.set()
        go.wait()
        yield "in hand"

    worker.submit("a", job())
    started.wait()
    worker.cancel("a")
    worker.submit("a", iter(["fresh"]))
    go.set()
    for _ in range(2):
        notices.get(timeout=HUNG)
    assert [worker.take(), worker.take()] == [("a", "fresh"), None]
    worker.close()
