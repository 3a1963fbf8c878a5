"""Random small ONNX graphs give onnxruntime's values, or are refused.

`python -m tests.exchange.test_random_graphs 20000` tries a larger sample.
"""

import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from explorer.errors import InputError
from explorer.exchange.onnx_reader.graph import ancestors
from explorer.exchange.reading import open_document
from tests.exchange.test_onnx_reader import Graph

onnxruntime = pytest.importorskip("onnxruntime")
runtime = onnxruntime.capi.onnxruntime_pybind11_state

INVALID = (runtime.Fail, runtime.InvalidArgument, runtime.InvalidGraph, runtime.RuntimeException)
INVALID += (runtime.NotImplemented,)
UNARY = [
    "Relu",
    "Tanh",
    "Sigmoid",
    "Softplus",
    "Softsign",
    "Selu",
    "Neg",
    "Abs",
    "Identity",
    "Dropout",
    "Exp",
]
BOUNDS = [-3.4028235e38, -1e20, -1e9, -2.0, -0.5, 0.0, 0.5, 6.0, 1e9, 1e20, 3.4028235e38]
OPEN = 4
"""Rows that are fed where the batch is open."""


def run(g, y, x):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.log_severity_level = 1, 4
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    return onnxruntime.InferenceSession(g.model(y).SerializeToString(), options).run(None, {"x": x})[0]


def step(g, rng, x, shape, other):
    """A random operator on x, which may be invalid."""
    pick, rank = rng.choice, len(shape)
    axis = pick([-1, -1, rank - 1, rng.randrange(-rank, rank)])
    size, units = shape[axis], rng.randint(1, 4)
    own = pick([(), (1,), (1,) * (rank + 1), shape[-1:], shape[1:], shape, (*shape[:-1], 1)])
    same_rows = np.broadcast_to(g.w(*shape[1:]), shape)
    constant = pick([g.w(*own), g.w(*own), same_rows])
    two = rng.sample([x, pick([constant, other])], 2)
    ends = [[rng.randint(-6, 4)], [pick([-9, -1, 2, 9])], [axis], [pick([1, 1, 2, -1])]]
    flat = pick([[0, -1], [-1, shape[-1]], [shape[0], -1], [1, -1], [-1], [shape[0], -1, 1], shape[::-1]])

    def along(kind, axes, since, **options):
        make = getattr(g, kind)
        return make(x, axes, **options) if g.opset >= since else make(x, axes=axes, **options)

    def fired():
        return getattr(g, pick(["Greater", "Less", "GreaterOrEqual"]))(*two)

    def dense():
        return g.Add(g.MatMul(x, g.w(shape[-1], units)), g.w(units))

    def split():
        first = g.Split(x, axis=axis, **{"num_outputs": 2} if g.opset >= 18 else {})
        g.nodes[-1].output.append(f"{first}b")
        return pick(g.nodes[-1].output)

    return pick(
        [
            *[dense] * 4,
            *[lambda: getattr(g, pick(UNARY))(x)] * 3,
            *[lambda: getattr(g, pick(["Add", "Sub", "Mul", "Div", "Sum", "Mean", "Max", "Min"]))(*two)] * 4,
            lambda: g.Gemm(
                x, g.w(units, shape[-1]), g.w(*pick([(units,), (shape[0], 1)])), transB=1, beta=0.5
            ),
            lambda: g.Gemm(g.Transpose(x), g.w(shape[-1], units), transA=1, alpha=-2.0),
            lambda: g.MatMul(x, g.w(*pick([shape[-1:], (1, shape[-1], units)]))),
            lambda: g.MatMul(g.w(*pick([(), (units,)]), shape[-2:][0]), x),
            lambda: g.Conv(x, g.w(units, *shape[1:]), auto_pad=pick(["VALID", "VALID", "SAME_UPPER"])),
            lambda: g.BatchNormalization(x, *g.w(3, shape[:2][-1]), g.w(shape[:2][-1]) ** 2),
            lambda: getattr(g, pick(["Elu", "LeakyRelu"]))(x, alpha=pick([-0.5, 0.2, 2.0])),
            lambda: g.PRelu(x, constant),
            lambda: g.Pow(x, pick([1.0, 2.0, 3.0])),
            lambda: g.Clip(x, pick(["", *BOUNDS[:7]]), pick(["", *BOUNDS[4:]])),
            lambda: pick([g.Max, g.Min])(x, pick([*BOUNDS[4:8], g.w(1, 1, 1)])),
            lambda: g.Mul(x, pick([g.Sigmoid, g.Tanh])(x)),
            lambda: g.Cast(fired(), to=1),
            lambda: g.Cast(pick([g.Div, g.Mul])(g.Cast(fired(), to=7), 2), to=1),
            lambda: g.Where(pick([fired(), constant > 0]), pick([x, 3.0]), pick([other, 0.0, -1e20])),
            lambda: pick([g.Softmax, g.LogSoftmax])(x, axis=axis),
            lambda: along("ReduceSum", [axis], 13, keepdims=pick([0, 1])),
            lambda: along("ReduceMean", [axis], 18, keepdims=pick([0, 1])),
            lambda: along("Unsqueeze", [rng.randint(-rank - 1, rank)], 13),
            lambda: pick([along("Squeeze", [axis], 13), g.Squeeze(x)]),
            lambda: g.Reshape(x, flat),
            lambda: g.Reshape(x, g.Concat(g.Gather(g.Shape(other), [0]), [-1], axis=0)),
            lambda: g.Flatten(x, axis=rng.randint(-rank, rank)),
            lambda: g.Transpose(x, perm=rng.sample(range(rank), rank)),
            lambda: g.Gather(x, g.rng.integers(-size, size, pick([(), (2,), (2, 1)])), axis=axis),
            lambda: g.Slice(x, *ends),
            lambda: g.Concat(*two, axis=axis),
            lambda: g.Expand(pick([x, g.w(1)]), pick([g.Shape(other), [*shape[:-1], units], shape])),
            split,
        ]
    )()


def outcome(seed, path):
    rng = Random(seed)
    batch, sample = (
        rng.choice(["n", "n", 1, 2, 3, 5]),
        rng.choice([(3,), (3,), (1,), (2, 1), (2, 3), (1, 1, 2)]),
    )
    g = Graph((batch, *sample), opset=rng.choice([12, 13, 17, 20]))
    g.rng = np.random.default_rng(seed)
    x = g.w(OPEN if batch == "n" else batch, *sample).astype("f")
    values = {"x": x}
    for _ in range(rng.randint(1, 7)):
        last, count = list(values)[-1], len(g.nodes)
        try:
            y = step(g, rng, last, values[last].shape, rng.choice(list(values)))
            value = run(g, y, x)
        except INVALID:
            value = np.empty(0)
        if value.ndim and 0 < value.size < 500 and abs(value).max() < 1e30:
            values[y] = value
        else:
            del g.nodes[count:]
    y, theirs = list(values.items())[-1]
    path.write_bytes(g.model(y).SerializeToString())
    try:
        network = open_document(path).network
    except InputError:
        return "refused"
    ours = network(x.reshape(-1, network.inputs))
    # Rounding in float32 grows with the values on the way, but a huge bound is no excuse.
    size = max(abs(each[abs(each) < 1e6]).max(initial=1) for each in values.values())
    if _agree(ours, theirs, size):
        return "same"
    # A graph that reshapes its open batch into a single row is meant for one sample at a time.
    if batch == "n" and any(node.op_type in ("Reshape", "Flatten") for node in g.nodes):
        needed = ancestors(g.nodes, [y])
        g.nodes = [node for node in g.nodes if needed.intersection(node.output)]
        with suppress(*INVALID):
            return "same" if _agree(ours[:1], run(g, y, x[:1]), size) else "misread"
    return "misread"


def _agree(ours, theirs, size):
    orders = (order for order in _orders(theirs, len(ours)) if order.shape == ours.shape)
    return any(np.allclose(ours, order, 1e-3, 1e-4 * size) for order in orders)


def _orders(values, rows):
    """With a row for each sample, whichever axis the samples lie along."""
    for axis, size in enumerate(values.shape):
        if size % rows == 0:
            yield (
                values.reshape(np.prod(values.shape[:axis], dtype=int), rows, -1)
                .swapaxes(0, 1)
                .reshape(rows, -1)
            )


def test_the_same_values_or_a_refusal(tmp_path):
    outcomes = {seed: outcome(seed, tmp_path / "net.onnx") for seed in range(300)}
    assert [seed for seed in outcomes if outcomes[seed] == "misread"] == []
    assert Counter(outcomes.values())["same"] > 120


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        found = {seed: outcome(seed, Path(folder, "net.onnx")) for seed in range(int(sys.argv[1]))}
    print(Counter(found.values()), [seed for seed in found if found[seed] == "misread"])
