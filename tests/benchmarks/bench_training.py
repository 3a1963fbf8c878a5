"""Training against PyTorch and SciPy's `least_squares`, from the same weights on the same standardised rows.

Each peer gets its fastest method for each seed, on one thread or on all. PyTorch has L-BFGS with a strong
Wolfe search and two lengths of memory, or fused Adam at two rates. SciPy has an analytic Jacobian, and each
of its methods with and without scaling by it. A try is cut off once it is slower than the best so far, or at
LIMIT. A time is the best of five, and a row is the median over the seeds.
"""

import os
import time
from contextlib import suppress
from functools import partial
from itertools import islice, product
from statistics import median

import numpy as np
import torch
from scipy.optimize import least_squares
from threadpoolctl import threadpool_limits

import explorer
from explorer.constructions.dense import dense
from explorer.learning.examples import examples
from explorer.learning.settings import Settings
from explorer.learning.starts import reinitialised
from explorer.learning.training import training
from explorer.targets.formula import Formula
from tests.benchmarks.timing import Row, best_times

GOAL, SEEDS, LIMIT, STEPS = 1e-3, range(5), 0.7, 200
JOBS = [
    ("sin(2x) + cos(x) + x", [(-3, 3)], [1, 10, 1]),
    ("0.2 + 0.4x^2 + 0.3x sin(15x) + 0.05cos(50x)", [(0, 1)], [1, 16, 1]),
    ("sin(2x) sin(2y) + cos(x) cos(y) + x + y", [(-2, 2)] * 2, [2, 24, 1]),
    ("e^(-x^2) cos(6x)", [(-2, 2)], [1, 12, 1]),
    ("e^(-3(x^2 + y^2)) + x y", [(-1, 1)] * 2, [2, 8, 8, 1]),
]


class ReachedError(Exception):
    pass


def problem(formula, domain, sizes, seed):
    x, y = examples(Formula(formula), domain)
    x = (x - x.mean(axis=0)) / x.std(axis=0)
    return reinitialised(dense(sizes, domain), x, y, seed), x, y


def standardised(network, y):
    """Each layer's weights and bias, for targets of mean 0 and spread 1; and those targets."""
    layers = [[g.links[0].weights.copy(), g.bias.copy()] for g in network.weighted]
    mean, spread = y.mean(), y.std()
    layers[-1] = [layers[-1][0] / spread, (layers[-1][1] - mean) / spread]
    return layers, (y - mean) / spread


def in_torch(network, x, y, dtype):
    """The parameters, and a function that gives the mean squared error and leaves its gradient in them."""
    layers, y = standardised(network, y)
    layers = [[torch.tensor(each, dtype=dtype, requires_grad=True) for each in layer] for layer in layers]
    parameters = [each for layer in layers for each in layer]
    x, y = torch.tensor(x, dtype=dtype), torch.tensor(y, dtype=dtype)

    def loss():
        values = x
        for each in parameters:
            each.grad = None
        for weights, bias in layers[:-1]:
            values = torch.addmm(bias, values, weights).sigmoid()
        error = torch.nn.functional.mse_loss(torch.addmm(layers[-1][1], values, layers[-1][0]), y)
        error.backward()
        return error

    return parameters, loss


def in_numpy(network, x, y):
    """The parameters, the residuals as a function of them, and their Jacobian, which reuses that pass."""
    layers, y = standardised(network, y)
    blocks = [np.vstack(layer).T for layer in layers]
    ends = np.cumsum([block.size for block in blocks])
    spans = [slice(end - block.size, end) for block, end in zip(blocks, ends, strict=True)]
    # Each layer's inputs have a row for each unit, and one of ones for the bias.
    values, last = [np.ones((block.shape[1], len(x))) for block in blocks], np.empty(ends[-1])
    values[0][:-1] = x.T
    weights = [last[span].reshape(block.shape) for span, block in zip(spans, blocks, strict=True)]

    def residuals(point):
        last[:] = point
        for w, before, after in zip(weights, values, values[1:], strict=False):
            after[:-1] = 0.5 + 0.5 * np.tanh((0.5 * w) @ before)  # Quicker than SciPy's own sigmoid.
        return (weights[-1] @ values[-1])[0] - y[:, 0]

    def jacobian(point):
        if not np.array_equal(point, last):
            residuals(point)
        matrix, delta = np.empty((len(point), len(x))), np.ones((1, len(x)))
        for w, a, span in reversed([*zip(weights, values, spans, strict=True)]):
            np.multiply(delta[:, None], a, out=matrix[span].reshape(*w.shape, -1))
            if span.start:
                delta = w[:, :-1].T.dot(delta) * a[:-1] * (1 - a[:-1])
        return matrix.T

    return np.concatenate([block.ravel() for block in blocks]), residuals, jacobian


def by_torch(optimiser, dtype, network, x, y):
    parameters, loss = in_torch(network, x, y, dtype)
    optimiser = optimiser(parameters)

    def train(check):
        def closure():
            check((error := loss()).item())
            return error

        while True:
            optimiser.step(closure)

    return train


def by_scipy(method, solver, scale, network, x, y):
    start, residuals, jacobian = in_numpy(network, x, y)
    options = {"method": method, "tr_solver": solver, "x_scale": scale}

    def train(check):
        def watched(point):
            errors = residuals(point)
            check(errors @ errors / len(errors))
            return errors

        least_squares(watched, start, jacobian, ftol=1e-15, xtol=1e-15, gtol=1e-15, max_nfev=10**6, **options)

    return train


WOLFE = {"max_iter": 1000, "tolerance_grad": 0, "tolerance_change": 0, "line_search_fn": "strong_wolfe"}
LBFGS = [partial(torch.optim.LBFGS, history_size=memory, **WOLFE) for memory in (10, 50)]
ADAM = [partial(torch.optim.Adam, lr=rate, fused=True) for rate in (0.03, 0.1)]
OPTIMISERS = [*product(LBFGS, [torch.float64]), *product(ADAM, [torch.float32])]
SOLVERS = [("lm", None), *product(("trf", "dogbox"), ("exact", "lsmr"))]
PEERS = {
    "PyTorch": (5, [partial(by_torch, *each) for each in OPTIMISERS]),
    "SciPy": (2, [partial(by_scipy, *each, scale) for each in SOLVERS for scale in (1.0, "jac")]),
}
"""The goal against each, and its methods."""


def seconds_to_goal(train, goal, limit):
    def check(loss):
        if loss <= goal or time.perf_counter() - start > limit:
            raise ReachedError

    start = time.perf_counter()
    with suppress(ReachedError), np.errstate(all="ignore"):
        train(check)
        return limit  # It settled above the goal.
    return min(limit, time.perf_counter() - start)


def peer_time(methods, network, x, y):
    def timed(method, threads):
        torch.set_num_threads(threads)
        with threadpool_limits(threads):
            return seconds_to_goal(method(network, x, y), GOAL / y.var(), best)

    best, fastest = LIMIT, None
    for threads, method in product((1, os.cpu_count()), methods):
        if (seconds := timed(method, threads)) < best:
            best, fastest = seconds, (method, threads)
    return min(best, *(timed(*fastest) for _ in range(4))) if fastest else best


def to_goal(formula, domain, sizes, peers=tuple(PEERS)):
    problems, ours = [problem(formula, domain, sizes, seed) for seed in SEEDS], []
    for network, x, y in problems:
        fit = partial(explorer.fit, network, x, y, until=GOAL)
        assert np.mean((fit()(x) - y) ** 2) <= GOAL
        ours += best_times(fit, seconds=0, rounds=5)
    mine = median(ours)
    for name in peers:
        goal, methods = PEERS[name]
        peer = median(peer_time(methods, *each) for each in problems)
        job = f"Train {'-'.join(map(str, sizes))} on {formula} to MSE 1e-3, against {name}"
        theirs = f"{'over ' * (peer == LIMIT)}{peer * 1e3:,.1f} ms"
        yield Row(job, f"{mine * 1e3:,.1f} ms", theirs, peer / mine, goal)


def adam_step(formula, domain, sizes):
    network, x, y = problem(formula, domain, sizes, 0)
    epochs = filter(None, training(network, x, y, Settings(method="adam", epochs=10**6)))
    parameters, loss = in_torch(network, x, y, torch.float32)
    optimiser = torch.optim.Adam(parameters, 0.01, fused=True)
    mine, peer = best_times(
        lambda: list(islice(epochs, STEPS)), lambda: [optimiser.step(loss) for _ in range(STEPS)], seconds=1
    )
    job = f"An Adam step of {'-'.join(map(str, sizes))} on {len(x):,} rows, against PyTorch (fused, float32)"
    return Row(job, f"{mine / STEPS * 1e6:,.0f} µs", f"{peer / STEPS * 1e6:,.0f} µs", peer / mine, 2)


def run():
    torch.set_num_threads(1)
    with threadpool_limits(1):
        for job in (JOBS[0], JOBS[-1]):
            yield adam_step(*job)
    for job in JOBS:
        yield from to_goal(*job)
