import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier, Event, get_ident

import numpy as np
import pytest

from explorer import threads
from explorer.processes import map_isolated
from explorer.threads import map_threaded, slices
from explorer.work import finish


@pytest.fixture(autouse=True)
def three_threads(monkeypatch):
    with ThreadPoolExecutor(2) as pool:
        monkeypatch.setattr(threads, "_threads", 3)
        monkeypatch.setattr(threads, "_pool", pool)
        yield


@pytest.mark.parametrize("count", [0, 1, 2, 500])
def test_results_come_in_order(count):
    assert map_threaded(lambda k: k * k, iter(range(count))) == [k * k for k in range(count)]


def test_every_thread_works_with_the_callers_error_state():
    together = Barrier(3, timeout=60)

    def look(_):
        together.wait()
        return get_ident(), np.geterr()["over"]

    with np.errstate(over="raise"):
        idents, states = zip(*map_threaded(look, range(3)), strict=True)
    assert len(set(idents)) == 3 and set(states) == {"raise"}


def test_nested_calls_end():
    together = Barrier(3, timeout=60)

    def row(k):
        together.wait()
        return map_threaded(lambda j: 10 * k + j, range(3))

    assert map_threaded(row, range(3)) == [[0, 1, 2], [10, 11, 12], [20, 21, 22]]


def test_the_error_is_that_of_the_first_item_to_have_one():
    later_failed = Event()

    def fail(k):
        if k == 0:
            later_failed.wait(60)
        later_failed.set()
        raise IndexError(k)

    with pytest.raises(IndexError, match=r"^0$"):
        map_threaded(fail, range(100))


@pytest.mark.slow
def test_a_worker_process_uses_one_thread():
    def count(_):
        yield None
        return sys.modules["explorer.threads"]._threads

    assert finish(map_isolated(count, [0], 60)) == [1]


def test_a_thread_that_outlives_the_main_one_can_still_map():
    script = (
        "import threading as t; from explorer.threads import map_threaded\n"
        "t.Thread(target=lambda: t.main_thread().join() or print(map_threaded(abs, [-1, -2]))).start()"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[1, 2]"


@pytest.mark.parametrize(("count", "size", "lengths"), [(0, 4, []), (8, 4, [4, 4]), (9, 4, [3, 3, 3])])
def test_slices_are_even(count, size, lengths):
    pieces = [list(range(count))[piece] for piece in slices(count, size)]
    assert [len(piece) for piece in pieces] == lengths
    assert [k for piece in pieces for k in piece] == list(range(count))
