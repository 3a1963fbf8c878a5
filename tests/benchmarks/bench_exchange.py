"""Opening a large ONNX model against onnxruntime's start-up, its slice plot, and the size of an export."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnxruntime
from msgspec.structs import replace
from onnx import helper, numpy_helper
from threadpoolctl import threadpool_limits

from explorer.constructions.towers import Towers
from explorer.engine.jobs import ErrorSearch, Request
from explorer.exchange.onnx_writer import model_bytes
from explorer.exchange.reading import open_document
from explorer.figures.themes import LIGHT
from explorer.topics.registry import VIEWS
from tests.benchmarks.bench_evaluation import Wave
from tests.benchmarks.timing import Row, best_times, race
from tests.network.samples import random_layers

SIZES = [[10, 700, 700, 720, 1], [784, 768, 512, 10]]


def exported(sizes, path):
    """As PyTorch writes it: float32, with the weights transposed."""
    nodes, stored, x = [], [], "x"
    for k, (w, b, _) in enumerate(random_layers(np.random.default_rng(0), sizes, "relu")):
        stored += [numpy_helper.from_array(a.T.astype("f"), f"{n}{k}") for n, a in (("w", w), ("b", b))]
        nodes.append(helper.make_node("Gemm", [x, f"w{k}", f"b{k}"], [f"z{k}"], transB=1))
        nodes.append(helper.make_node("Relu", [f"z{k}"], [x := f"a{k}"]))
    ends = [("x", sizes[0]), (f"z{k}", sizes[-1])]
    first, last = (helper.make_tensor_value_info(name, 1, ["n", size]) for name, size in ends)
    graph = helper.make_graph(nodes[:-1], "net", [first], [last], stored)
    onnx.save(helper.make_model_gen_version(graph, opset_imports=[helper.make_opsetid("", 17)]), path)


def peer(path):
    onnx.load(path)
    return onnxruntime.InferenceSession(path)


def preview(scene, view, rng):
    """The first picture after a slice's slider has moved."""
    scene = replace(scene, view=replace(scene.view, fixed=tuple(rng.random(len(scene.domain)).tolist())))
    request = Request(scene, ErrorSearch(scene), LIGHT, (800, 600), 1, preview=True, exact=False)
    return next(filter(None, VIEWS[view].job(request)))


def rows(sizes, path):
    exported(sizes, path)
    scene, rng = open_document(path).scene, np.random.default_rng(0)
    x = rng.random((9, sizes[0]), np.float32)
    theirs = peer(path).run(None, {"x": x})[0]
    assert np.abs(scene.network(x) - theirs).max() <= 1e-4 * np.abs(theirs).max()
    name = f"{'-'.join(map(str, sizes))} ({scene.network.parameter_count:,} parameters)"
    yield race(f"Opening {name} from ONNX", lambda: open_document(path), lambda: peer(path), 0.5, seconds=1)
    for view in "2d", "3d":
        (took,) = best_times(lambda view=view: preview(scene, view, rng), seconds=1)
        yield Row(
            f"Preview of a slice, {view}, {name}", f"{took * 1e3:.0f} ms", "limit 100 ms", 0.1 / took, 1
        )


def run():
    threadpool_limits(1, "blas")
    with TemporaryDirectory() as folder:
        for sizes in SIZES:
            yield from rows(sizes, Path(folder, "net.onnx"))
    for form in "sealed", "textbook":
        domain = ((0, 1), (0, 1))
        size = len(model_bytes(Towers(100, 20, form).build(Wave(), domain), domain)) / 1e6
        yield Row(f"ONNX file of 10,000 {form} 2-D towers", f"{size:.2f} MB", "limit 5 MB", 5 / size, 1)
