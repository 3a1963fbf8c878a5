"""Building and proving a network within an error: against training one, at ten times the size, and in count.

PyTorch takes 500 steps of fused Adam on 1-64-1 and 256 points, in single precision on one thread.
Against the search for the fewest neurons it takes 5,000, on as many tanh units as the search ends with.
"""

import time
from functools import partial

import numpy as np
import torch

import explorer
from explorer.constructions.hats import faceted_surface
from explorer.constructions.partition import cells
from explorer.constructions.within import Within
from explorer.document.scene import _network
from explorer.targets.domain import as_domain
from explorer.targets.formula import Formula
from explorer.topics.approximation.answers import iter_answers
from tests.benchmarks.timing import Row, growth_rows, race

WIGGLE = "0.2 + 0.4x^2 + 0.3x sin(15x) + 0.05cos(50x)", [(0, 1)]
SLOPE = "sin(2x) + cos(x) + x", [(-3, 3)]
SPIKE = "exp(-(10000(x-0.3137))^2)", [(0, 1)]
ROOT = "sqrt(x)", [(0, 1)]
SQUARE = "x^2", [(0, 10)]
HILL = "e^(-3(x^2 + y^2))", [(-1, 1)] * 2
SEARCHES = [
    (SLOPE, 0.01, 5),
    (WIGGLE, 0.01, 12),
    (("exp(-8((x - 0.3)^2 + y^2)) + sin(3x y)", [(-1, 1)] * 2), 0.01, 30),
    (("sin(2x) sin(2y) + cos(x) cos(y) + x + y", [(-3, 3)] * 2), 0.01, 22),
    (("(2 - x^2 - y^2) exp(-(x^2 + y^2)/2)", [(-3, 3)] * 2), 0.02, 25),
    (("x y + sin(2z)", [(-1, 1)] * 3), 0.01, 8),
    (("x1 x2 + sin(x3 + x1 x4)", [(-1, 1)] * 4), 0.02, None),
]
"""Each with its ε, and the most units that it may take."""


def approximate(job, error, family):
    for remembered in _network, cells, faceted_surface:
        remembered.cache_clear()
    return explorer.approximate(*job, error, family)


def adam(job, units=64, activation=torch.nn.ReLU, steps=500):
    formula, domain = job
    points = np.random.default_rng(0).uniform(*np.transpose(domain), (256, len(domain)))
    x, y = (torch.tensor(each, dtype=torch.float32) for each in (points, Formula(formula)(points)))
    model = torch.nn.Sequential(torch.nn.Linear(len(domain), units), activation(), torch.nn.Linear(units, 1))
    optimiser = torch.optim.Adam(model.parameters(), 0.01, fused=True)
    for _ in range(steps):
        optimiser.zero_grad()
        torch.nn.functional.mse_loss(model(x), y).backward()
        optimiser.step()


def growth(name, job, family, usual, finer):
    return growth_rows(name, lambda error: approximate(job, error, family).count, usual, finer)


def searched(job, error):
    """The search's own answers, without the ReLU pieces that it sets out to beat."""
    found = iter_answers("fewest", Formula(job[0]), as_domain(job[1]), error)
    return (each for each in found if each and each.model.network)


def search(job, error, most):
    start = time.perf_counter()
    *_, last = searched(job, error)
    seconds, name = time.perf_counter() - start, f"within {error} of {job[0]}"
    yield race(
        f"The search's first proven network {name}, against 5,000 Adam steps",
        lambda: next(searched(job, error)),
        partial(adam, job, last.neurons, torch.nn.Tanh, 5000),
        1,
        seconds=0,
        rounds=2,
    )
    ours = f"{last.neurons} in {seconds:.1f} s"
    if most:
        yield Row(f"The fewest units found {name}", ours, f"{most} at most", most / last.neurons, 1)


def run():
    torch.set_num_threads(1)
    for job in WIGGLE, SLOPE, SPIKE, ROOT:
        for family in "towers", "relu":
            name = f"Build and prove {family} within 0.01 of {job[0]}, against 500 Adam steps"
            yield race(name, partial(approximate, job, 0.01, family), partial(adam, job), 1, seconds=0.5)
    yield from growth("1-D towers", SLOPE, "towers", 0.01, 0.001)
    yield from growth("ReLU pieces", SLOPE, "relu", 1e-4, 1e-6)
    yield from growth("ReLU surfaces", HILL, "relu", 0.005, 0.0005)
    yield from growth("2-D towers", HILL, "towers", 0.05, 0.05 / 10**0.5)
    for each in SEARCHES:
        yield from search(*each)
    # A line misses x² on a width w by w²/8 at best, so 10/√0.08 rounds up to 36.
    for job, family, fewest in (WIGGLE, "towers", 95), (SLOPE, "towers", 458), (SQUARE, "relu", 36):
        count, noun = approximate(job, 0.01, family).count, Within(family=family).noun(1)
        goal = 0.91 if family == "towers" else 0.8
        yield Row(
            f"The {noun}s within 0.01 of {job[0]}", f"{count}", f"{fewest} at best", fewest / count, goal
        )
