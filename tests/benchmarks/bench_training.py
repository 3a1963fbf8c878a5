"""Training against PyTorch, from the same weights, on the same standardised rows and one thread each.

PyTorch gets the faster of its methods for each seed: L-BFGS with a strong Wolfe search and two lengths of
memory, or fused Adam at two rates. A try is cut off once it is slower than the best so far, or at LIMIT.
"""

import time
from itertools import islice
from statistics import median

import numpy as np
import torch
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


def in_torch(network, x, y, dtype):
    """The parameters, and a function that gives the mean squared error and leaves its gradient in them."""
    layers = [[g.links[0].weights.copy(), g.bias.copy()] for g in network.weighted]
    mean, spread = y.mean(), y.std()
    layers[-1] = [layers[-1][0] / spread, (layers[-1][1] - mean) / spread]
    layers = [[torch.tensor(each, dtype=dtype, requires_grad=True) for each in layer] for layer in layers]
    parameters = [each for layer in layers for each in layer]
    x, y = torch.tensor(x, dtype=dtype), torch.tensor((y - mean) / spread, dtype=dtype)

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


def torch_time(network, x, y):
    def timed(optimiser, dtype, limit):
        (parameters, loss), goal = in_torch(network, x, y, dtype), GOAL / y.var()
        optimiser, start = optimiser(parameters), time.perf_counter()

        def closure():
            if (error := loss()).item() <= goal or time.perf_counter() - start > limit:
                raise ReachedError
            return error

        try:
            while True:
                optimiser.step(closure)
        except ReachedError:
            return min(limit, time.perf_counter() - start)

    def lbfgs(memory):
        options = {"tolerance_grad": 0, "tolerance_change": 0, "line_search_fn": "strong_wolfe"}
        return lambda p: torch.optim.LBFGS(p, max_iter=1000, history_size=memory, **options), torch.float64

    def adam(rate):
        return lambda p: torch.optim.Adam(p, rate, fused=True), torch.float32

    best = LIMIT
    for optimiser, dtype in (lbfgs(10), lbfgs(50), adam(0.03), adam(0.1)):
        best = timed(optimiser, dtype, best)
    return best


def to_goal(formula, domain, sizes):
    ours, theirs = [], []
    for seed in SEEDS:
        network, x, y = problem(formula, domain, sizes, seed)
        assert np.mean((explorer.fit(network, x, y, until=GOAL)(x) - y) ** 2) <= GOAL
        ours += best_times(lambda n=network, x=x, y=y: explorer.fit(n, x, y, until=GOAL), seconds=0, rounds=1)
        theirs.append(torch_time(network, x, y))
    mine, peer = median(ours), median(theirs)
    job = f"Train {'-'.join(map(str, sizes))} on {formula} to MSE 1e-3, against PyTorch"
    return Row(
        job, f"{mine * 1e3:,.1f} ms", f"{'over ' * (peer == LIMIT)}{peer * 1e3:,.1f} ms", peer / mine, 5
    )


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
            yield to_goal(*job)
