"""ONNX models, built by hand, against onnxruntime."""

import numpy as np
import onnx
import pytest
from onnx import helper, numpy_helper

from explorer.document import file
from explorer.errors import InputError
from explorer.exchange.onnx_writer import model_bytes
from explorer.exchange.reading import SUFFIXES, open_document
from explorer.network.activations import NAMES, Activation
from explorer.network.curves import ActivationCurve
from explorer.network.groups import Group, Link
from explorer.network.network import Network
from tests.exchange.networks import NETWORKS, assert_agrees, case
from tests.exchange.running import CORNERS, LINE
from tests.network.samples import free_towers, random_layers
from tests.systems import LINKS


def in_onnxruntime(path, x):
    return pytest.importorskip("onnxruntime").InferenceSession(path).run(None, {"x": x})


class Graph:
    """`g.Relu(x)` adds a node. Floats become constants of the graph's type."""

    def __init__(self, shape=("n", 3), dtype=np.float32, opset=20):
        self.shape, self.dtype, self.opset = shape, np.dtype(dtype), opset
        self.nodes, self.stored, self.rng = [], [], np.random.default_rng(0)

    def __getattr__(self, kind):
        def add(*inputs, **options):
            names = [x if isinstance(x, str) else self.store(x) for x in inputs]
            self.nodes.append(helper.make_node(kind, names, [f"v{len(self.nodes)}"], **options))
            return self.nodes[-1].output[0]

        return add

    def store(self, value):
        value = np.asarray(value)
        value = value.astype(self.dtype) if value.dtype.kind == "f" else value
        self.stored.append(numpy_helper.from_array(value, f"c{len(self.stored)}"))
        return self.stored[-1].name

    def w(self, *shape):
        return self.rng.normal(size=shape)

    def dense(self, x, inputs=3, units=3):
        return self.Add(self.MatMul(x, self.w(inputs, units)), self.w(units))

    def model(self, y):
        kind = helper.np_dtype_to_tensor_dtype(self.dtype)
        ends = [helper.make_tensor_value_info(n, kind, s) for n, s in (("x", self.shape), (y, None))]
        graph = helper.make_graph(self.nodes, "g", ends[:1], ends[1:], self.stored)
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid("ai.onnx.ml", 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=9)


@pytest.fixture
def path(tmp_path):
    (tmp_path / "models").mkdir()
    return tmp_path / "models" / "net.onnx"


def opened(path, model):
    path.write_bytes(model if isinstance(model, bytes) else model.SerializeToString())
    return open_document(path)


def agreed(path, g, y, tolerance=1e-5):
    document = opened(path, g.model(y))
    x = 3 * g.w(*(40 if size == "n" else size for size in g.shape)).astype(g.dtype)
    (theirs,) = in_onnxruntime(path, x)
    ours = document.network(x.reshape(len(x), -1))
    assert np.abs(ours - theirs.reshape(ours.shape)).max() <= tolerance * np.ptp(theirs)
    return document


def cubic(g, z):
    return g.Mul(0.7978846, g.Add(z, g.Mul(0.044715, g.Pow(z, 3.0))))


SPELLINGS = [
    *((name, lambda g, z, op=name: getattr(g, op.title())(z)) for name in ("relu", "tanh", "selu", "gelu")),
    ("elu", lambda g, z: g.Elu(z, alpha=0.5)),
    ("leaky_relu", lambda g, z: g.LeakyRelu(z, alpha=0.3)),
    ("leaky_relu", lambda g, z: g.PRelu(z, [0.25])),
    ("leaky_relu", lambda g, z: g.Max(z, g.Mul(z, 0.1))),
    ("relu", lambda g, z: g.Max(z, 0.0)),
    ("relu6", lambda g, z: g.Clip(z, -1.0, 1.0)),
    ("silu", lambda g, z: g.Mul(z, g.Sigmoid(z))),
    ("gelu", lambda g, z: g.Mul(g.Mul(z, g.Add(g.Erf(g.Div(z, 2**0.5)), 1.0)), 0.5)),
    ("gelu_tanh", lambda g, z: g.Mul(g.Mul(0.5, z), g.Add(1.0, g.Tanh(cubic(g, z))))),
    ("softsign", lambda g, z: g.Div(z, g.Add(g.Abs(z), 1.0))),
    ("softplus", lambda g, z: g.Where(g.Greater(z, 20.0), z, g.Softplus(z))),
    ("softplus", lambda g, z: g.Log(g.Add(g.Exp(z), 1.0))),
    ("step", lambda g, z: g.Cast(g.Greater(z, 0.5), to=1)),
]


@pytest.mark.parametrize(("name", "spell"), SPELLINGS)
def test_an_activation_is_one_layer_however_it_is_spelled(path, name, spell):
    g = Graph()
    network = agreed(path, g, g.dense(spell(g, g.dense("x")))).network
    assert [group.activation.name for group in network.groups[1:]] == [name, "identity"]


def residual(g):
    h = g.Relu(g.dense("x"))
    h = g.Add(h, g.dense(g.Tanh(g.dense(h))))
    return g.dense(g.Concat(h, "x", g.Sigmoid(h), axis=-1), 9)


def flattened(g):
    shape = g.Concat(g.Unsqueeze(g.Gather(g.Shape("x"), 0), [0]), [-1], axis=0)
    return g.dense(g.Reshape(g.Transpose("x", perm=[0, 2, 3, 1]), shape), 12)


def binary(g):
    p = g.Sigmoid(g.dense("x", 3, 1))
    return g.Concat(g.Sub(1.0, p), p, axis=1)


MODELS = [
    ({}, lambda g: g.Gemm("x", g.w(2, 3), g.w(1, 2), alpha=0.5, beta=-2.0, transB=1)),
    ({}, lambda g: g.Gemm(g.Transpose("x"), g.w(3, 2), transA=1)),
    ({}, lambda g: g.Transpose(g.Gemm(g.w(2, 3), "x", g.w(2, 1), transB=1))),
    ({}, lambda g: g.MatMul("x", g.Constant(value=numpy_helper.from_array(g.w(3).astype("f"))))),
    ({}, lambda g: g.Relu(g.BatchNormalization(g.dense("x"), g.w(3), g.w(3), g.w(3), g.w(3) ** 2))),
    ({}, lambda g: g.Squeeze(g.dense(g.Dropout(g.Identity(g.PRelu("x", g.w(3)))), 3, 1), [1])),
    ({}, lambda g: g.LogSoftmax(g.dense(g.Slice("x", [1], [9], [1]), 2))),
    ({"opset": 11}, lambda g: g.Softmax(g.Unsqueeze(g.dense("x"), axes=[2]))),
    ({"dtype": "d"}, lambda g: g.Cast(g.Tanh(g.Cast(g.dense("x"), to=1)), to=11)),
    ({"shape": (5, 2, 3)}, lambda g: g.dense(g.Reshape("x", [5, 6]), 6)),
    ({"shape": ("n", 1, 2, 3)}, lambda g: g.dense(g.Flatten(g.Div("x", 255.0)), 6)),
    ({"shape": ("n", 2, 2, 3)}, flattened),
    (
        {"shape": ("n", 2, 1, 3)},
        lambda g: g.Conv(g.Relu(g.Conv("x", g.w(4, 2, 1, 3), g.w(4))), g.w(2, 4, 1, 1)),
    ),
    (
        {},
        lambda g: g.LinearRegressor(
            "x", coefficients=g.w(6), intercepts=g.w(2), targets=2, domain="ai.onnx.ml"
        ),
    ),
    ({}, lambda g: g.dense(g.Mul(g.Sub("x", 1.0), g.Gather("x", [1, 1, 0], axis=1)))),
    ({}, residual),
    ({}, binary),
]


@pytest.mark.parametrize(("options", "build"), MODELS)
def test_models_agree_with_onnxruntime_and_can_be_saved(path, options, build):
    g = Graph(**options)
    document = agreed(path, g, build(g))
    file.write(document, path.with_suffix(".nnx"))
    x = g.w(5, document.network.inputs)
    assert np.allclose(open_document(path.with_suffix(".nnx")).network(x), document.network(x))


def test_float16(path):
    g = Graph(dtype=np.float16)
    z = g.dense("x")
    agreed(path, g, g.dense(g.Mul(g.Mul(z, 0.5), g.Add(g.Erf(g.Div(z, 2**0.5)), 1.0))), 3e-3)


def test_a_scaler_is_folded_in_and_gives_the_domain(path):
    g = Graph()
    x = g.Scaler("x", offset=[10.0, 0.0, -5.0], scale=[0.5, 1.0, 4.0], domain="ai.onnx.ml")
    document = agreed(path, g, g.dense(x))
    assert document.scene.domain == ((6, 14), (-2, 2), (-5.5, -4.5))
    assert document.network.parameter_count == 12


def test_labels_are_left_out(path):
    g = Graph()
    p = g.Softmax(g.dense("x"))
    label = helper.make_tensor_value_info(g.ArgMax(p, axis=1), onnx.TensorProto.INT64, None)
    model = g.model(p)
    model.graph.output.insert(0, label)
    assert opened(path, model).network(g.w(4, 3)).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("gain", [1, 1000])
@pytest.mark.parametrize("name", [name for name in NAMES if "softmax" not in name])
def test_round_trip(path, name, gain):
    """The large weights make the writer spell its activations out in float64."""
    rng = np.random.default_rng(1)
    (w, b, _), *rest = random_layers(rng, [2, 5, 4, 2], name)
    network = Network.from_layers([(gain * w, gain * b, name), *rest])
    skip = Group(9, np.arange(20, 21), np.ones(1), links=(Link(0, np.ones((2, 1))),), role="output")
    network = Network([*network.groups, skip]) if gain > 1 else network
    back, x = opened(path, model_bytes(network)).network, rng.uniform(-1, 1, (200, 2))
    assert np.abs(back(x) - network(x)).max() <= 1e-5 * np.ptp(network(x)[:, :2]) + 1e-12
    assert [g.size for g in back.groups[1:3]] == [5, 4]


def test_towers_come_back_sparse(path):
    rng = np.random.default_rng(0)
    network = Network.from_layers(free_towers(rng, 200))
    back, x = opened(path, model_bytes(network)).network, rng.random((200, 2))
    assert np.allclose(back(x), network(x))
    assert back.parameter_count < 2 * network.parameter_count


@pytest.mark.parametrize("name", [*NETWORKS, *CORNERS])
def test_every_export_opens_again(path, name):
    network, domain, points = (CORNERS[name], ((-3.0, 3.0),), LINE) if name in CORNERS else case(name)
    back = opened(path, model_bytes(network, domain))
    assert_agrees(back.network(points), network(points))
    assert back.scene.domain == tuple(domain)


@pytest.mark.parametrize("knots", [2, 3, 4, 9])
@pytest.mark.parametrize("columns", [1, 2])
def test_a_curve_comes_back_as_itself_and_an_altered_one_is_refused(path, knots, columns):
    curve = ActivationCurve(np.arange(knots) ** 2, *np.random.default_rng(0).normal(size=(columns, knots)))
    data = model_bytes(Network.from_layers([([[1.0]], [0.0], Activation.of(curve))]))
    assert opened(path, data).network.groups[-1].activation.curve == curve
    model = onnx.load_from_string(data)
    model.graph.node[-1].op_type = "Sub"
    if knots > 2:  # One piece needs no bisection, and is a clip.
        with pytest.raises(InputError):
            opened(path, model)


def test_a_softmax_among_other_outputs(path):
    g = Graph()
    both = g.Concat(g.Softmax(g.dense("x")), g.Tanh(g.dense("x")), axis=1)
    agreed(path, g, g.Gather(both, [2, 4, 0, 1, 3], axis=1))


@pytest.mark.parametrize("low", [np.finfo("f").min, -1e20, -1e12, -1e5, 0.5, 2.0])
@pytest.mark.parametrize("high", [np.finfo("f").max, 1e20, 1e12, 1.0])
def test_a_far_bound_costs_no_digits(path, low, high):
    g = Graph(dtype="d")
    agreed(path, g, g.Add(g.Clip(g.dense("x"), float(low), float(high)), "x"), 1e-12)


def test_constants_of_the_example_batch_are_cut_to_one_sample(path):
    g = Graph(shape=(5, 3))
    y = g.Sub(np.ones((5, 2)), g.Sigmoid(g.Gemm("x", g.w(3, 2), np.tile(g.w(2), (5, 1)))))
    assert agreed(path, g, g.Concat(y, g.Expand(g.w(1), [5, 1]), axis=1)).network.outputs == 3
    with pytest.raises(InputError, match="samples of a batch"):
        opened(path, g.model(g.Add(y, g.w(5, 2))))


def test_rows_that_are_mixed_are_one_sample(path):
    g = Graph(shape=(2, 3))
    network, x = opened(path, g.model(g.dense(g.Reshape("x", [1, 6]), 6))).network, g.w(2, 3).astype("f")
    assert np.allclose(network(x.reshape(1, 6)), in_onnxruntime(path, x)[0])


def test_whole_numbers_are_not_taken_for_real_ones(path):
    for dtype, kind in (np.int64, "Div"), (np.uint8, "Sub"):
        g = Graph(dtype=dtype)
        with pytest.raises(InputError, match=f"{kind} on whole numbers"):
            opened(path, g.model(getattr(g, kind)("x", dtype(2))))
    g = Graph()
    agreed(path, g, g.Mul("x", g.Cast(g.Div([7, -7, 2**62 + 1], [2, 2, 2**62 + 2]), to=1)))


def test_batch_normalization_that_gives_its_statistics_is_in_training(path):
    g = Graph(opset=13)
    y = g.BatchNormalization("x", *g.w(4, 3) ** 2)
    g.nodes[-1].output.extend("abcd")
    with pytest.raises(InputError, match="training mode"):
        opened(path, g.model(y))


def test_a_branch_may_do_anything_if_only_its_shape_is_used(path):
    g = Graph()
    mean, deviation = g.dense("x"), g.Exp(g.dense("x"))
    sample = g.Add(mean, g.Mul(deviation, g.RandomNormalLike(mean)))
    assert agreed(path, g, g.Tanh(g.Expand(mean, g.Shape(sample)))).network.parameter_count == 12


def test_a_final_argmax_gives_way_to_its_scores(path):
    g = Graph()
    z, x = g.dense("x"), g.w(30, 3).astype("f")
    network = opened(path, g.model(g.Cast(g.Gather([0, 1, 2], g.ArgMax(z, axis=1)), to=1))).network
    assert (network(x).argmax(1) == in_onnxruntime(path, x)[0].ravel()).all()
    with pytest.raises(InputError, match="ArgMax"):
        opened(path, g.model(g.ArgMax(z, axis=0)))


@pytest.mark.parametrize(
    ("classes", "transform", "outputs"),
    [(2, "LOGISTIC", 1), (3, "LOGISTIC", 3), (3, "SOFTMAX", 3), (2, "NONE", 2)],
)
def test_linear_classifiers(path, classes, transform, outputs):
    g = Graph()
    rows = g.w(classes, 4) if classes > 2 else g.w(4) * [[-1], [1]]
    options = {"coefficients": rows[:, 1:].ravel(), "intercepts": rows[:, 0], "post_transform": transform}
    label = g.LinearClassifier("x", classlabels_ints=range(classes), domain="ai.onnx.ml", **options)
    g.nodes[-1].output.append("p")
    model = g.model("p" if transform == "NONE" else g.Normalizer("p", norm="L1", domain="ai.onnx.ml"))
    model.graph.output.append(helper.make_tensor_value_info(label, onnx.TensorProto.INT64, None))
    network, x = opened(path, model).network, g.w(30, 3).astype("f")
    theirs = in_onnxruntime(path, x)[0]
    assert np.allclose(network(x), theirs[:, -outputs:], atol=1e-6)
    assert outputs > 1 or network.parameter_count == 4


REFUSED = [
    ("Conv .a convolution.", lambda g: g.Conv("x", g.w(1, 1, 2))),
    ("LayerNormalization", lambda g: g.LayerNormalization("x", g.w(3))),
    ("Relu", lambda g: g.Relu("x", domain="custom")),
    ("Mul", lambda g: g.Mul(g.dense("x"), g.dense("x"))),
    ("Erf", lambda g: g.dense(g.Erf("x"))),
    ("Mul", lambda g: g.Mul("x", g.Tanh(g.Softplus("x")))),
    ("Cast", lambda g: g.Cast(g.Cast("x", to=7), to=1)),
    ("after a softmax", lambda g: g.dense(g.Softmax("x"))),
    ("samples of a batch", lambda g: g.Sub("x", g.ReduceMean("x", [0]))),
    ("slides", lambda g: g.Conv(g.Unsqueeze("x", [1]), g.w(1, 1, 3), pads=[1, 1])),
    ("samples of a batch", lambda g: g.Slice("x", [0], [2], [0])),
    ("Where", lambda g: g.Where(g.GreaterOrEqual("x", 0.0), g.Min("x", 0.1), -1e20)),
    ("training mode", lambda g: g.Dropout("x", 0.5, True)),
    ("NaN", lambda g: g.MatMul("x", np.full((3, 1), np.nan))),
    ("NaN", lambda g: g.Div("x", 0.0)),
    ("do not fit", lambda g: g.dense("x", 4)),
    ("missing", lambda g: g.Relu("nothing")),
    ("limit", lambda g: g.Expand("x", [10**6, 10**6, 1, 3])),
    ("limit", lambda g: g.Add("x", g.ConstantOfShape([10**12, 1]))),
]


@pytest.mark.parametrize(("message", "build"), REFUSED)
def test_what_cannot_be_opened_is_named(path, message, build):
    g = Graph()
    with pytest.raises(InputError, match=message):
        opened(path, g.model(build(g)))


@pytest.mark.parametrize(("rows", "message"), [(1000, "shape claims"), (10**12, "limit"), (-1, "negative")])
def test_a_shape_that_lies(path, rows, message):
    g = Graph()
    model = g.model(g.dense("x"))
    model.graph.initializer[0].dims[0] = rows
    with pytest.raises(InputError, match=message):
        opened(path, model)


def test_external_data_stays_in_the_folder(path):
    g = Graph()
    model = g.model(g.dense("x"))
    expected = opened(path, model).network([[1, 2, 3]])
    onnx.save(model, path, save_as_external_data=True, location="net.data", size_threshold=0)
    assert (open_document(path).network([[1, 2, 3]]) == expected).all()
    outside = path.parents[1] / "net.data"
    path.with_name("net.data").rename(outside)
    path.with_name("short").write_bytes(b"1234")
    cases = dict.fromkeys(["../net.data", str(outside), "C:net.data", r"\net.data"], "outside")
    if LINKS:
        path.with_name("link").symlink_to(outside)
        cases["link"] = "outside"
    for location, message in (cases | {"net.data": "missing", "short": "claims"}).items():
        for tensor in model.graph.initializer:
            next(entry for entry in tensor.external_data if entry.key == "location").value = location
        with pytest.raises(InputError, match=message):
            opened(path, model)


def test_damage_gives_a_message_or_a_network(path):
    g = Graph()
    whole, refused = g.model(residual(g)).SerializeToString(), 0
    for place in g.rng.integers(len(whole), size=100):
        for damaged in whole[:place], whole[:place] + g.rng.bytes(1) + whole[place + 1 :]:
            try:
                assert opened(path, damaged).network.outputs
            except InputError:
                refused += 1
    assert refused > 100


@pytest.mark.parametrize("suffix", [".pt", ".PTH", ".pkl", ".joblib"])
def test_other_formats_get_advice_without_being_read(path, suffix):
    assert suffix.lower() in SUFFIXES
    with pytest.raises(InputError, match=r"torch\.onnx\.export"):
        open_document(path.with_suffix(suffix))
