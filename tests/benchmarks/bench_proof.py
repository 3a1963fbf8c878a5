"""Proving a trained ReLU network's worst error to within 20%, against SCIP at the same gap.

SCIP gets a big-M model, with the exact range of every sum, and a binary only for each unit that needs one.
It maximises the error of each sign in turn, and the second run stops as soon as it cannot beat the first.
Its time is the best of four settings, and leaves out building the model.
"""

from functools import partial

import numpy as np
import pyscipopt

import explorer
from explorer.analysis.proof import prove
from explorer.network.groups import dense
from explorer.targets.formula import Formula
from tests.benchmarks.timing import Row, best_times

GAP = 0.2
TASKS = [
    ("x1 x2 + sin(2x3)", (3, 16), lambda x: x[0] * x[1] + pyscipopt.sin(2 * x[2])),
    ("exp(-(x1^2 + x2^2 + x3^2))", (3, 16), lambda x: pyscipopt.exp(-sum(each * each for each in x))),
    ("x1^2 + x2 x3", (3, 16), lambda x: x[0] * x[0] + x[1] * x[2]),
    ("x1 x2 + sin(x3 + x4)", (4, 16), lambda x: x[0] * x[1] + pyscipopt.sin(x[2] + x[3])),
]
FAST, USUAL = pyscipopt.SCIP_PARAMSETTING.FAST, pyscipopt.SCIP_PARAMSETTING.DEFAULT
SETTINGS = [(USUAL, USUAL), (FAST, USUAL), (USUAL, FAST), (FAST, FAST)]
"""For heuristics, and for cutting planes."""


def trained(target, inputs, units):
    rng = np.random.default_rng(0)
    first = rng.normal(size=(inputs, units)), rng.normal(size=units) / 2, "relu"
    start = explorer.Network.from_layers([first, (rng.normal(size=(units, 1)) / units, [0], "identity")])
    points = rng.uniform(-1, 1, (2000, inputs))
    return explorer.fit(start, points, target(points), epochs=200, overfit=True)


def big_m(network, expression, sign):
    hidden, last = network.weighted
    model = pyscipopt.Model()
    model.hideOutput()
    x = [model.addVar(lb=-1, ub=1) for _ in range(network.inputs)]
    output = float(last.bias[0])
    weights, heights = (dense(group.links[0].weights).T.tolist() for group in (hidden, last))
    for w, b, height in zip(weights, hidden.bias.tolist(), heights[0], strict=True):
        z = pyscipopt.quicksum(a * each for a, each in zip(w, x, strict=True)) + b
        low, high = b - sum(map(abs, w)), b + sum(map(abs, w))
        if low >= 0:
            output += height * z
        elif high > 0:
            unit = model.addVar(lb=0, ub=high)
            model.addCons(unit >= z)
            # A unit that the objective pushes down settles on its kink by itself, and needs no binary.
            if sign * height > 0:
                on = model.addVar(vtype="B")
                model.addCons(unit <= z - low * (1 - on))
                model.addCons(unit <= high * on)
            output += height * unit
    wanted = model.addVar(lb=None)
    model.addCons(sign * (wanted - expression(x)) >= 0)
    model.setObjective(sign * (output - wanted), "maximize")
    return model


def scip(network, expression, heuristics, cuts):
    """The time in seconds, the worst error met, and the bound."""
    seconds = seen = bound = 0.0
    for sign in 1, -1:
        model = big_m(network, expression, sign)
        model.setHeuristics(heuristics)
        model.setSeparating(cuts)
        model.setParam("limits/gap", GAP)
        if seen:
            model.setParam("limits/dual", (1 + GAP) * seen)
        model.optimize()
        seconds += model.getSolvingTime()
        seen, bound = max(seen, model.getPrimalbound()), max(bound, model.getDualbound())
    return seconds, seen, bound


def run():
    for text, (inputs, units), expression in TASKS:
        target = Formula(text)
        network = trained(target, inputs, units)
        ours = partial(prove, network, target, ((-1.0, 1.0),) * inputs)
        proof, (mine,) = ours(), best_times(ours, seconds=0.5)
        theirs, seen, bound = min(scip(network, expression, *each) for each in SETTINGS)
        assert proof.tight and seen <= proof.bound + 1e-5 and proof.seen <= bound + 1e-5
        yield Row(
            f"Prove a trained ReLU {inputs}-{units}-1 on {text} within 20%, against SCIP",
            f"{mine * 1e3:,.1f} ms, {proof.seen:.3g} to {proof.bound:.3g}",
            f"{theirs * 1e3:,.1f} ms, {seen:.3g} to {bound:.3g}",
            theirs / mine,
            2,
        )
