"""`python -m tests.fuzz --seconds N [READER…]`: every damaged input gives a result or an InputError."""

import argparse
import faulthandler
import resource
import signal
import sys
import traceback
import warnings
from collections import Counter
from contextlib import redirect_stderr
from io import StringIO
from pathlib import Path
from random import Random
from tempfile import mkdtemp
from time import monotonic

from explorer import InputError
from tests.fuzz.readers import READERS

MOST_BYTES = 4 * 2**30
SHARES = {"nnx": 10}
"""Of the time. The other readers have one each."""


class Overdue(BaseException):
    """No handler in the app may take it for damage."""


def overdue(*_):
    raise Overdue(f"more than {options.each:g} s")


def outcome(name, seed, folder):
    """Read or refused; anything else is raised. The input stays in the folder, in case of a crash."""
    reader = READERS[name]
    path = folder / f"{name}{reader.suffix}"
    path.write_bytes(reader.damaged(Random(f"{name} {seed}")))
    signal.setitimer(signal.ITIMER_PROF, options.each)
    try:
        with redirect_stderr(StringIO()):
            reader.use(path)
    except InputError:
        return "refused"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return "read"


def fuzz(names, first, seconds, inputs, folder):
    counts, spent, places = {name: Counter() for name in names}, dict.fromkeys(names, 0.0), set()
    end = monotonic() + seconds
    while monotonic() < end and (due := [name for name in names if counts[name].total() < inputs]):
        name = min(due, key=spent.get)
        seed, start = first + counts[name].total(), monotonic()
        try:
            counts[name][outcome(name, seed, folder)] += 1
        except (Exception, Overdue) as error:
            counts[name]["faults"] += 1
            frames = [
                f for f in traceback.extract_tb(error.__traceback__) if "site-packages" not in f.filename
            ]
            if (place := (type(error), frames[-1].filename, frames[-1].lineno)) not in places:
                places.add(place)
                print(f"{name} --seed {seed}: {repr(error)[:200]}")
                print(*traceback.format_list(frames[-3:]), sep="", flush=True)
        spent[name] += (monotonic() - start) / SHARES.get(name, 1)
    return counts


parser = argparse.ArgumentParser(prog="python -m tests.fuzz", description=__doc__)
parser.add_argument("readers", nargs="*", default=list(READERS), help=", ".join(READERS))
parser.add_argument("--seconds", type=float, default=60)
parser.add_argument("--each", type=float, default=10, help="the most seconds of CPU time for one input")
parser.add_argument("--inputs", type=int, default=sys.maxsize, help="the most for each reader")
parser.add_argument("--seed", type=int, default=0, help="of the first input; with --inputs 1, to repeat one")
parser.add_argument("--folder", type=Path, help="keeps each reader's last input")
options = parser.parse_args()

faulthandler.enable()
warnings.simplefilter("ignore", RuntimeWarning)  # Weights of 1e308 may overflow.
resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
signal.signal(signal.SIGPROF, overdue)
folder = options.folder or Path(mkdtemp(prefix="nn-explorer-fuzz-"))
found = fuzz(options.readers, options.seed, options.seconds, options.inputs, folder)
for name, count in found.items():
    print(f"{name:<14}", *(f"{count[key]:>7} {key}" for key in ("read", "refused", "faults")))
print(f"The last inputs are in {folder}.")
sys.exit(any(count["faults"] for count in found.values()))
