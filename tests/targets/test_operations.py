import math

import numpy as np
import pytest

from explorer.targets.operations import FUNCTIONS, OPERATIONS

ORACLES = {
    "sec": lambda x: 1 / math.cos(x),
    "csc": lambda x: 1 / math.sin(x),
    "cot": lambda x: math.cos(x) / math.sin(x),
    "sech": lambda x: 2 / (math.exp(x) + math.exp(-x)),
    "sinc": lambda x: math.sin(x) / x,
    "ln": math.log,
    "sign": lambda x: x / abs(x),
    "mod": lambda a, b: a % b,
    "step": lambda x: float(x >= 0),
    "relu": lambda x: max(x, 0),
    "sigmoid": lambda x: (1 + math.tanh(x / 2)) / 2,
    "softplus": lambda x: math.log(1 + math.exp(x)),
    **{f.__name__: f for f in (abs, round, min, max)},
}


@pytest.mark.parametrize("name", [name for name in FUNCTIONS if name != "if"])
def test_values_agree_with_the_standard_library(name):
    operation = FUNCTIONS[name]
    for x in (-2.6, -0.4, 0.3, 1.7):
        arguments = (x, 0.9)[: operation.arity]
        try:
            expected = (ORACLES.get(name) or getattr(math, name))(*arguments)
        except ValueError:
            expected = math.nan
        with np.errstate(all="ignore"):
            assert operation.value(*np.array(arguments)) == pytest.approx(expected, nan_ok=True)


@pytest.mark.parametrize("name", OPERATIONS)
def test_bounds_enclose_the_values_and_margins_warn_of_failure(name):
    operation, random, n = OPERATIONS[name], np.random.default_rng(0), 4000
    boxes, points = [], []
    for k in range(operation.arity):
        low = random.normal(0, 4, n)
        ends = np.stack([low, low + 10 ** random.uniform(-3, 1.3, n)])
        ends[:, ::3] = ends[:, ::3].round()
        inside = np.vstack([ends, (ends[0] + np.ptp(ends, axis=0) * random.random((30, n))).clip(*ends)])
        inside[-5:] = inside[-5:].round().clip(*ends)
        if name in ("and", "or", "xor", "not") or (name in ("if", "only") and k == 0):
            ends, inside = (ends > 0) * 1.0, (inside > 0) * 1.0
        if name.endswith("power") and k == 1:
            ends, inside = ends[[0, 0]], ends[:1]
        boxes.append(tuple(ends))
        points.append(random.permuted(inside, axis=0))
    with np.errstate(all="ignore"):
        values, (low, high) = operation.value(*points), operation.bounds(*boxes)
        slack = 1e-12 * (1 + np.abs(values))
        assert not ((values < low - slack) | (values > high + slack)).any()
        safe = np.broadcast_to(operation.risk.margin(*boxes) > 0 if operation.risk else True, n)
        assert safe.any() and np.isfinite(values[:, safe]).all()
        # On a single point the bounds close, so subdividing a box gets somewhere.
        low, high = operation.bounds(*((p[0], p[0]) for p in points))
        finite = np.isfinite(values[0]) & (values[0] != 0) & (points[0][0] != 0)
        assert np.allclose(high[finite], values[0][finite]) and np.allclose(low[finite], values[0][finite])
