import os
import subprocess
import sys
import time
from itertools import count
from multiprocessing import active_children

import pytest

from explorer import processes
from explorer.errors import InputError
from explorer.processes import ProcessPool, map_isolated
from explorer.work import finish


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(processes.loky, "cpu_count", lambda: 2)
    monkeypatch.setattr(processes, "WORTH_SECONDS", -1)


def shared(folder, elsewhere=lambda item: item * item):
    """Work whose first item lasts until another process has taken one."""
    home = os.getpid()

    def work(item):
        if os.getpid() != home:
            (folder / "other").touch()
            return elsewhere(item)
        while not (folder / "other").exists():
            time.sleep(0.01)
            yield None
        return item * item

    return work


def test_results_come_in_order_from_several_processes(two_cores, tmp_path):
    results = []
    with ProcessPool() as pool:
        shares = list(pool.map(shared(tmp_path), range(20), results.append))
    assert results == [k * k for k in range(20)]
    assert shares == sorted(shares) and shares[-1] == 1


@pytest.mark.parametrize(("fault", "words"), [("refusal", "is bad"), ("crash", "lack of memory")])
def test_a_fault_in_another_process_is_a_message(two_cores, tmp_path, fault, words):
    def fail(item):
        if fault == "crash":
            os._exit(1)
        raise InputError(f"Item {item} is bad.")

    with pytest.raises(InputError, match=words), ProcessPool() as pool:
        finish(pool.map(shared(tmp_path, fail), range(4), print))


def test_cancelling_kills_a_process_whose_item_never_ends(two_cores, tmp_path):
    with ProcessPool() as pool:
        work = pool.map(shared(tmp_path, lambda _: sum(count())), range(4), print)
        while not (tmp_path / "other").exists():
            next(work)
        (other,) = pool._executor._processes.values()
        work.close()
    assert not other.is_alive()


def test_a_script_without_a_main_guard_runs_once(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "from explorer import processes, work\n"
        "processes.WORTH_SECONDS, processes.loky.cpu_count = -1, lambda: 2\n"
        "print('run', flush=True)\n"
        "def wait(item):\n"
        "    yield None\n"
        "with processes.ProcessPool() as pool:\n"
        "    work.finish(pool.map(wait, range(3), id))\n"
        "    pool._started[0].result()\n"
    )
    paths = {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, env=os.environ | paths)
    assert (done.stdout, done.returncode) == ("run\n", 0)


@pytest.mark.slow
def test_isolated_items_may_crash_or_hang_and_the_rest_go_on(two_cores):
    def work(item):
        yield None
        if item == "crash":
            os._exit(1)
        if item == "hang":
            sum(count())  # It never lets go of the GIL.
        return item, os.getpid()

    results = finish(map_isolated(work, ["a", "crash", "hang", "b", "crash", "c"], 2))
    assert [each and each[0] for each in results] == ["a", None, None, "b", None, "c"]
    assert os.getpid() not in [each[1] for each in results if each] and not active_children()


def test_each_step_of_an_isolated_item_gets_the_whole_time_again(monkeypatch):
    """So a slow computer gives the same results."""
    limits = []
    monkeypatch.setattr(processes, "monotonic", count().__next__)
    monkeypatch.setattr(processes.faulthandler, "dump_traceback_later", lambda time, **_: limits.append(time))
    monkeypatch.setattr(processes.faulthandler, "cancel_dump_traceback_later", lambda: limits.append(None))
    processes._run_watched(processes.cloudpickle.dumps(lambda n: (None for _ in range(n))), 3, 7)
    assert limits == [7.5] * 4 + [None]


def test_cancelling_kills_the_isolated_processes(tmp_path):
    def work(item):
        yield (tmp_path / "begun").touch()
        sum(count())

    running = map_isolated(work, [1], 3600)
    while not (tmp_path / "begun").exists():
        next(running)
    running.close()
    assert not active_children()
