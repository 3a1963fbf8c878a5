import os
import subprocess
import sys
import time
from itertools import count

import pytest

from explorer import processes
from explorer.errors import InputError
from explorer.processes import ProcessPool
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
