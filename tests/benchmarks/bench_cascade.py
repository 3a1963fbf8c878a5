"""Cascade-correlation against the published figures, and against the C library FANN (libfann-dev)."""

import time
from ctypes import CDLL, POINTER, c_float, c_uint, c_void_p
from math import nan

import numpy as np

from explorer.learning.cascade.growth import cascade
from explorer.targets.expressions import preset
from explorer.targets.sets import published_spirals
from tests.benchmarks.timing import Row

SPIRALS = published_spirals()
SIGMOID_SYMMETRIC, RPROP, STOP_AT_BITS = 5, 2, 1
"""From the enumerations in fann_data.h."""


class Fann:
    """Eight sigmoid candidates, and the same test of a win: every output within 0.4 of 0 or 1.

    Rprop, a steepness of 1 and no least number of epochs were the fastest of the settings tried. With
    quickprop it does not solve the spirals.
    """

    def __init__(self):
        self.c = c = CDLL("libfloatfann.so.2")
        c.fann_create_shortcut.restype = c.fann_create_train.restype = c_void_p
        c.fann_run.restype = POINTER(c_float)
        self.points = SPIRALS.points.astype(np.float32)
        self.wanted = (2 * SPIRALS.values - 1).astype(np.float32)
        self.data = c_void_p(c.fann_create_train(len(self.points), 2, 1))
        # struct fann_train_data has three pointers' worth of errors and two of counts before its rows.
        for offset, table in ((5, self.points), (6, self.wanted)):
            rows = (POINTER(POINTER(c_float)) * 7).from_address(self.data.value)[offset]
            np.ctypeslib.as_array(rows[0], table.shape)[:] = table
        self.settings = {
            "training_algorithm": [RPROP],
            "activation_function_output": [SIGMOID_SYMMETRIC],
            "train_error_function": [0],
            "train_stop_function": [STOP_AT_BITS],
            "bit_fail_limit": [c_float(0.4)],
            "cascade_activation_functions": [(c_uint * 1)(SIGMOID_SYMMETRIC), 1],
            "cascade_activation_steepnesses": [(c_float * 1)(1), 1],
            "cascade_num_candidate_groups": [8],
            "cascade_min_out_epochs": [0],
            "cascade_min_cand_epochs": [0],
        }

    def solves(self, seed):
        """Whether the network that it grows has every point right."""
        c = self.c
        network = c_void_p(c.fann_create_shortcut(2, 2, 1))
        CDLL("libc.so.6").srand(seed + 1)
        c.fann_randomize_weights(network, c_float(-0.1), c_float(0.1))
        for name, values in self.settings.items():
            getattr(c, f"fann_set_{name}")(network, *values)
        c.fann_cascadetrain_on_data(network, self.data, 40, 0, c_float(0))
        given = [c.fann_run(network, c_void_p(point.ctypes.data))[0] for point in self.points]
        c.fann_destroy(network)
        return bool((np.multiply(given, self.wanted[:, 0]) > 0).all())


def right(network, points, values):
    return ((network(points) > 0.5) == values).mean()


def solves(grown, samples):
    return grown.won and right(grown.network, samples.points, samples.values) == 1


def at_most(job, ours, limit):
    return Row(job, f"{ours:,.4g}", f"at most {limit:,}", limit / ours, 1)


def at_least(job, share, goal):
    return Row(job, f"{share:.1%}", f"at least {goal:.0%}", share / goal, 1)


def spirals(seeds):
    runs = [cascade(SPIRALS.points, SPIRALS.values, seed) for seed in seeds]
    solved = sum(solves(grown, SPIRALS) for grown in runs)
    yield at_least(f"Two spirals: solved when retested, of {len(runs)} seeds", solved / len(runs), 1)
    yield at_most("Two spirals: mean hidden units", np.mean([g.network.hidden_units for g in runs]), 16)
    yield at_most("Two spirals: mean epochs", np.mean([grown.epochs for grown in runs]), 1800)


def against_fann(seeds):
    job, wins, ours, theirs = f"Two spirals: mean time of a run, solved or not, of {len(seeds)}", 0, 0, 0
    try:
        fann = Fann()
    except OSError:
        return Row(job, "not timed", "FANN is not installed (libfann-dev)", nan, 3)
    for seed in seeds:
        start = time.process_time()
        cascade(SPIRALS.points, SPIRALS.values, seed)
        middle = time.process_time()
        wins += fann.solves(seed)
        ours, theirs = ours + middle - start, theirs + time.process_time() - middle
    ours, theirs = 1e3 * ours / len(seeds), 1e3 * theirs / len(seeds)
    return Row(job, f"{ours:,.0f} ms", f"FANN, {theirs:,.0f} ms ({wins} solved)", theirs / ours, 3)


def parity(seeds):
    table = preset("parity", 8)
    runs = [cascade(table.points, table.values, seed, "parity") for seed in seeds]
    yield at_least("8-bit parity: solved when retested", np.mean([solves(g, table) for g in runs]), 1)
    yield at_most("8-bit parity: median hidden units", np.median([g.network.hidden_units for g in runs]), 5)


def compact(seeds):
    runs = [cascade(SPIRALS.points, SPIRALS.values, seed, "compact") for seed in seeds]
    finer, midway = published_spirals(count=386), np.arange(386) // 2 % 2 == 1
    unseen = [right(grown.network, finer.points[midway], finer.values[midway]) for grown in runs]
    yield at_least(
        f"Compact spirals: solved when retested, of {len(runs)} seeds",
        np.mean([solves(g, SPIRALS) for g in runs]),
        1,
    )
    yield at_most(
        "Compact spirals: median hidden units", np.median([g.network.hidden_units for g in runs]), 7
    )
    yield at_least("Compact spirals: unseen midway points right, on average", np.mean(unseen), 0.95)


def run():
    yield from spirals(range(100))
    yield against_fann(range(30))
    yield from parity(range(100))
    yield from compact(range(100, 130))
