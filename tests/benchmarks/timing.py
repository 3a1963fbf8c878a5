"""What the benchmarks share. Each `bench_*.py` has a `run()` that yields rows of the table."""

import time
import tracemalloc
from dataclasses import dataclass
from functools import partial
from math import isnan


@dataclass
class Row:
    job: str
    ours: str
    peer: str
    ratio: float
    """Above 1 where we are the better. NaN if it could not be measured."""
    goal: float

    def __str__(self):
        missed = " (missed)" if self.ratio < self.goal else ""
        ratio = "not measured" if isnan(self.ratio) else f"{self.ratio:.3g}x"
        goal = f"{self.goal:.3g}x" if self.goal else "none"
        return f"| {self.job} | {self.ours} | {self.peer} | {ratio} | {goal}{missed} |"


def best_times(*sides, seconds=2.0, rounds=3):
    """Each side's best time. They take turns, so that a busy machine slows all alike."""
    best, end, done = [float("inf")] * len(sides), time.perf_counter() + seconds, 0
    while done < rounds or time.perf_counter() < end:
        for index, side in enumerate(sides):
            start = time.perf_counter()
            side()
            best[index] = min(best[index], time.perf_counter() - start)
        done += 1
    return best


def best_times_apart(*sides, turns=5):
    """The same with a pause between the sides, for a peer whose threads spin on after its work is done."""
    best = [float("inf")] * len(sides)
    for _ in range(turns):  # Linux may leave two threads on one core for a whole turn.
        for index, side in enumerate(sides):
            time.sleep(0.1)
            best[index] = min(best[index], *best_times(side, seconds=0.1, rounds=1))
    return best


def race(job, ours, peer, goal, **options):
    mine, theirs = best_times(ours, peer, **options)
    return Row(job, f"{mine * 1e3:,.1f} ms", f"{theirs * 1e3:,.1f} ms", theirs / mine, goal)


def growth_rows(name, build, usual, larger):
    """The cost of each part at ten times as many, against the usual size. `build` gives their count."""
    works, counts, peaks = [partial(build, size) for size in (larger, usual)], [], []
    for work in works:
        tracemalloc.start()
        counts.append(work())
        peaks.append(tracemalloc.get_traced_memory()[1] / 1e6)
        tracemalloc.stop()
    times = [1e3 * each for each in best_times(*works, seconds=1, rounds=2)]
    for what, unit, (large, small) in ("time", "ms", times), ("memory", "MB", peaks):
        yield Row(
            f"{name}, {what} for each at ten times as many",
            f"{large:,.1f} {unit} for {counts[0]:,}",
            f"{small:,.1f} {unit} for {counts[1]:,}",
            small / counts[1] / (large / counts[0]),
            0.67,
        )
