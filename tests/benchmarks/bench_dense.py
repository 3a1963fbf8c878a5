"""Dense networks on a 256² grid, against onnxruntime in float32 on both cores."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import onnxruntime
import torch
from onnx import helper, numpy_helper
from threadpoolctl import threadpool_limits

from explorer.network.network import Network
from tests.benchmarks.timing import Row, best_times, best_times_apart
from tests.network.samples import grid, random_layers

SIDE = np.linspace(-3, 3, 256)
POINTS = grid(SIDE, SIDE).astype("f")
SHAPES = [(width, activation) for width in (8, 50, 256) for activation in ("relu", "tanh", "sigmoid")]


def untrained(width, activation):
    return random_layers(np.random.default_rng(0), [2, width, width, 1], activation)


def trained(width, activation):
    """By Adam, on a wave with a bump."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    a, b, c = linears = [torch.nn.Linear(*shape) for shape in ((2, width), (width, width), (width, 1))]
    adam = torch.optim.Adam(torch.nn.ModuleList(linears).parameters(), 0.1 / width**0.5, fused=True)
    bend = getattr(torch, activation)
    for points in 6 * torch.rand(1500, 128, 2) - 3:
        x, y = points.T
        wanted = x.sin() * y.cos() + (-x * x - y * y).exp()
        adam.zero_grad()
        (c(bend(b(bend(a(points)))))[:, 0] - wanted).square().mean().backward()
        adam.step()
    weights = ((own.weight.numpy(force=True).T, own.bias.numpy(force=True)) for own in linears)
    return [(*own, name) for own, name in zip(weights, [activation, activation, "identity"], strict=True)]


def ours(layers):
    return Network.from_layers(layers).on_grid(SIDE, SIDE)


def session(layers, threads):
    nodes, stored, x = [], [], "x"
    for k, (w, b, activation) in enumerate(layers):
        stored += [numpy_helper.from_array(a.astype("f"), f"{n}{k}") for n, a in (("w", w), ("b", b))]
        nodes.append(helper.make_node("Gemm", [x, f"w{k}", f"b{k}"], [f"z{k}"]))
        nodes.append(helper.make_node(activation.title(), [f"z{k}"], [x := f"a{k}"]))
    first, last = (helper.make_tensor_value_info(name, 1, ["n", None]) for name in ("x", f"z{k}"))
    graph = helper.make_graph(nodes[:-1], "net", [first], [last], stored)
    model = helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)])
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def peer(layers, pool):
    """The quickest batch size, on onnxruntime's own two threads or with half of the points on each of ours.

    Its session and its points are made beforehand.
    """

    def in_batches(model, size, points=POINTS):
        return [model.run(None, {"x": points[k : k + size]})[0] for k in range(0, len(points), size)]

    def in_halves(model, size):
        other = pool.submit(in_batches, model, size, POINTS[len(POINTS) // 2 :])
        return in_batches(model, size, POINTS[: len(POINTS) // 2]) + other.result()

    ways = (in_halves, session(layers, 1)), (in_batches, session(layers, 2))
    choices = [partial(way, model, size) for way, model in ways for size in (512, 2048, 8192, 65536)]
    return min(choices, key=lambda choice: best_times(choice, seconds=0.03, rounds=2))


def against_peer(job, layers, pool):
    theirs = peer(layers, pool)
    found = ours(layers).ravel()
    assert np.abs(found - np.concatenate(theirs()).ravel()).max() <= 1e-3 * np.ptp(found), job
    mine, other = best_times_apart(partial(ours, layers), theirs)
    return Row(job, f"{mine * 1e3:,.2f} ms", f"{other * 1e3:,.2f} ms", other / mine, 0.8)


def run():
    threadpool_limits(1, "blas")
    with ThreadPoolExecutor(1) as pool:
        for make in untrained, trained:
            ratios = []
            for width, activation in SHAPES:
                job = f"2-{width}-{width}-1, {activation}, {make.__name__}"
                yield (row := against_peer(job, make(width, activation), pool))
                ratios.append(row.ratio)
            yield Row(f"Geometric mean, {make.__name__}", "", "", np.exp(np.log(ratios).mean()), 2)
