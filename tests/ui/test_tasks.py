import threading
from itertools import repeat

import pytest

from explorer.errors import InputError
from explorer.ui.tasks import Tasks
from tests.ui.driver import wait_for


@pytest.fixture
def tasks(qapp):
    yield (made := Tasks())
    made.close()


def endless():
    yield from repeat(0.5)


def answer(value):
    yield
    if isinstance(value, Exception):
        raise value
    return value


def test_a_task_waits_only_for_those_of_its_own_key(tasks):
    news = []
    tasks.run("", endless(), news.append, key="a", cancelled=lambda: news.append("cancelled"))
    tasks.run("", answer("behind"), news.append, key="a")
    tasks.run("", answer("beside"), news.append, key="b")
    wait_for(lambda: not tasks.busy("b"))
    assert news == ["beside"] and tasks.busy("a")
    tasks.cancel("a")
    wait_for(lambda: not tasks.busy())
    assert news == ["beside", "cancelled"]


@pytest.mark.parametrize("keep", [False, True])
def test_a_result_on_its_way_is_dropped_unless_it_is_to_be_kept(tasks, keep):
    news, over = [], threading.Event()
    tasks.run("", answer(1), news.append, key="a")
    tasks.run("", (over.set() for _ in "x"), lambda _: None, key="a")
    over.wait()
    tasks.cancel("a", keep_finished=keep)
    wait_for(lambda: not tasks.busy())
    assert news == ([1] if keep else [])


def test_bad_input_goes_to_its_callback_or_else_to_the_signal(tasks):
    own, common = [], []
    tasks.failed.connect(common.append)
    tasks.run("", answer(InputError("one")), print, failed=lambda error: own.append(str(error)))
    tasks.run("", answer(InputError("two")), print)
    wait_for(lambda: not tasks.busy())
    assert (own, common) == (["one"], ["two"])


def test_closing_finishes_the_file_work_and_leaves_no_thread(tasks):
    before, written = set(threading.enumerate()), []
    tasks.run("", endless(), print)
    for number in range(20):
        tasks.run_file(lambda number=number: written.append(number))
    tasks.close()
    assert written == list(range(20)) and set(threading.enumerate()) <= before
