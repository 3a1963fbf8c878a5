"""Keras files, built by hand, against the layers' formulas."""

import json
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from scipy.special import softmax

from explorer.errors import InputError
from explorer.exchange.reading import open_document

h5py = pytest.importorskip("h5py")

RNG = np.random.default_rng(0)
X, W, B, V = (RNG.normal(size=shape) for shape in [(20, 2), (2, 2), 2, (4, 3)])
KERNEL = "layers/dense/vars/0"


def layer(kind, name, *sources, **config):
    tensors = [{"class_name": "__keras_tensor__", "config": {"keras_history": [s, 0, 0]}} for s in sources]
    calls = [{"args": [tensors], "kwargs": {}}] if sources else []
    about = {"module": "keras.layers", "class_name": kind, "name": name, "inbound_nodes": calls}
    return about | {"config": {"name": name, **config}}


DENSE = layer("Dense", "mine", activation="tanh")


@pytest.fixture
def saved(tmp_path):
    def save(layers, weights, kind="Sequential", change=lambda file: None, **config):
        stored, path = BytesIO(), tmp_path / "net.keras"
        with h5py.File(stored, "w") as file:
            for folder, arrays in weights.items():
                for k, array in enumerate(arrays):
                    file[f"layers/{folder}/vars/{k}"] = array
            change(file)
        layers = [layer("InputLayer", "x", batch_shape=[None, 2]), *layers]
        with ZipFile(path, "w", ZIP_DEFLATED) as archive:
            model = {"class_name": kind, "config": {"layers": layers, **config}}
            archive.writestr("config.json", json.dumps(model))
            archive.writestr("model.weights.h5", stored.getvalue())
        return path

    return save


def test_sequential(saved):
    layers = [
        layer("Normalization", "n", axis=[-1]),
        DENSE,
        layer("BatchNormalization", "b", axis=-1, epsilon=0.5, center=False),
        layer("Dropout", "d"),
        layer("LeakyReLU", "l", negative_slope=0.1),
        layer("Rescaling", "r", scale=2, offset=1),
        layer("Dense", "last", activation="linear", use_bias=False),
    ]
    weights = {
        "normalization": [[1.0, 2.0], [4.0, 9.0], 20],
        "dense": [W, B],
        "batch_normalization": [B, -B, B**2],
        "dense_1": [W.T],
    }
    document = open_document(saved(layers, weights))
    z = B * (np.tanh((X - [1, 2]) / [2, 3] @ W + B) + B) / np.sqrt(B**2 + 0.5)
    assert np.allclose(document.network(X), (2 * np.maximum(z, 0.1 * z) + 1) @ W.T)
    assert document.scene.domain == ((-3, 5), (-4, 8))


def test_functional(saved):
    layers = [
        layer("Dense", "h", "x", activation="relu"),
        layer("Add", "sum", "h", "x"),
        layer("Concatenate", "both", "sum", "x", axis=-1),
        layer("Dense", "y", "both", activation="softmax", use_bias=False),
    ]
    ends = {"input_layers": ["x", 0, 0], "output_layers": [["y", 0, 0]]}
    network = open_document(saved(layers, {"dense": [W, B], "dense_1": [V]}, "Functional", **ends)).network
    assert np.allclose(network(X), softmax(np.hstack([np.maximum(X @ W + B, 0) + X, X]) @ V, axis=1))


def tensor(name, call=0, output=0):
    return {"class_name": "__keras_tensor__", "config": {"keras_history": [name, call, output]}}


def called(about, *calls):
    return about | {"inbound_nodes": [{"args": args, "kwargs": {}} for args in calls]}


def test_dicts_are_taken_by_their_keys(saved):
    """The inner model gives z − 2a as "mu", and its unused "logvar" cannot be read."""
    inner = [layer("InputLayer", name, batch_shape=[None, 2]) for name in "za"]
    inner += [
        layer("Add", "twice", "a", "a"),
        layer("Subtract", "m", "z", "twice"),
        layer("Lambda", "f", "z"),
    ]
    ends = {"input_layers": {"z": ["z", 0, 0], "a": ["a", 0, 0]}}
    ends["output_layers"] = {"mu": ["m", 0, 0], "logvar": ["f", 0, 0]}
    layers = [
        layer("Dense", "h", "x", activation="tanh"),
        called(layer("Functional", "inner", layers=inner, **ends), [{"a": tensor("h"), "z": tensor("x")}]),
        called(layer("Activation", "y", activation="relu"), [tensor("inner", 0, 1)]),
    ]
    ends = {"input_layers": ["x", 0, 0], "output_layers": {"y": ["y", 0, 0], "h": ["h", 0, 0]}}
    network, h = (
        open_document(saved(layers, {"dense": [W, B]}, "Functional", **ends)).network,
        np.tanh(X @ W + B),
    )
    assert np.allclose(network(X), np.c_[h, np.maximum(X - 2 * h, 0)])


def test_the_function_average_is_not_the_layer(saved):
    function = layer("Average", "y", axis=1) | {"module": "keras.src.ops.numpy"}
    ends = {"input_layers": ["x", 0, 0], "output_layers": ["y", 0, 0]}
    fixed = called(function, [tensor("x"), {"class_name": "__numpy__", "config": {"value": [1, 3]}}])
    assert np.allclose(
        open_document(saved([fixed], {}, "Functional", **ends)).network(X), X @ [[0.25], [0.75]]
    )
    with pytest.raises(InputError, match="Average"):
        open_document(saved([called(function, [tensor("x"), tensor("x")])], {}, "Functional", **ends))


def legacy_file(change=lambda file: None):
    """As Keras 2 writes it. The inner model lists its trainable weights before the others."""

    def old(kind, name, *sources, **config):
        calls = [[[source, int(source == "inner"), 0, {}] for source in sources]] if sources else []
        config |= {"name": name, "trainable": True}
        return {"class_name": kind, "name": name, "config": config, "inbound_nodes": calls}

    inner = [old("BatchNormalization", "b", axis=[1], epsilon=0.5), old("Dense", "d", activation="linear")]
    layers = [
        old("InputLayer", "x", batch_input_shape=[None, 2]),
        old("Sequential", "inner", "x", layers=inner),
        old("LeakyReLU", "l", "inner", alpha=0.1),
        old("Concatenate", "c", "l", "x", axis=-1),
        old("Dense", "y", "c", activation="tanh", use_bias=False),
    ]
    weights = {"inner": {"b/gamma": B, "b/beta": -B, "d/kernel": W, "d/bias": B}, "y": {"y/kernel": V}}
    weights["inner"] |= {"b/moving_mean": 2 * B, "b/moving_variance": B**2}
    config = {"layers": layers, "input_layers": [["x", 0, 0]], "output_layers": [["y", 0, 0]]}
    with h5py.File(stored := BytesIO(), "w") as file:
        file.attrs["model_config"] = json.dumps({"class_name": "Model", "config": config})
        for name, arrays in weights.items():
            file.update({f"model_weights/{name}/{key}:0": array for key, array in arrays.items()})
            file[f"model_weights/{name}"].attrs["weight_names"] = [f"{key}:0" for key in arrays]
        change(file)
    return stored.getvalue()


@pytest.mark.parametrize("name", ["net.h5", "net.hdf5", "net.keras"])
def test_legacy_files(tmp_path, name):
    (path := tmp_path / name).write_bytes(legacy_file())
    z = (B * (X - 2 * B) / np.sqrt(B**2 + 0.5) - B) @ W + B
    assert np.allclose(open_document(path).network(X), np.tanh(np.c_[np.maximum(z, 0.1 * z), X] @ V))


def test_a_heap_that_the_hdf5_library_would_never_finish_reading(tmp_path):
    data = bytearray(legacy_file())
    first = data.index(b"GCOL") + 16
    data[first : first + 16] = bytes(16)
    (path := tmp_path / "net.h5").write_bytes(data)
    with pytest.raises(InputError, match="corrupt"):
        open_document(path)


@pytest.mark.parametrize("place", ["model_weights", "model_weights/y", "model_weights/y/y/kernel:0"])
def test_a_legacy_file_is_never_left(tmp_path, place):
    def link(file):
        del file[place]
        file[place] = h5py.ExternalLink(str(other), place)

    (other := tmp_path / "other.h5").write_bytes(legacy_file())
    (path := tmp_path / "net.h5").write_bytes(legacy_file(link))
    with pytest.raises(InputError, match="outside"):
        open_document(path)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (layer("Conv2D", "c"), "Conv2D .a convolution."),
        (layer("Lambda", "f"), "Lambda"),
        (DENSE | {"module": "mine"}, "Dense"),
        (layer("Activation", "a", activation="mish"), "mish"),
        (DENSE, "missing"),
    ],
)
def test_what_cannot_be_opened_is_named(saved, bad, message):
    with pytest.raises(InputError, match=message):
        open_document(saved([bad], {}))


def test_weights_stay_in_the_file_and_hold_what_they_claim(saved, tmp_path):
    other, raw = str(tmp_path / "other.h5"), tmp_path / "raw"
    with h5py.File(other, "w") as file:
        file["w"] = W
    W.tofile(raw)
    layout = h5py.VirtualLayout((2, 2), "d")
    layout[:] = h5py.VirtualSource(other, "w", (2, 2))
    for message, change in [
        ("outside", lambda f: f.update({KERNEL: h5py.ExternalLink(other, "w")})),
        ("outside", lambda f: f.update({"layers": h5py.ExternalLink(other, "/")})),
        ("outside", lambda f: f.create_dataset(KERNEL, (2, 2), "d", external=[(raw, 0, 32)])),
        ("outside", lambda f: f.create_virtual_dataset(KERNEL, layout)),
        ("claims", lambda f: f.create_dataset(KERNEL, (2, 10**11), "d")),
        ("NaN", lambda f: f.update({KERNEL: W * np.nan, "layers/dense/vars/1": B})),
    ]:
        with pytest.raises(InputError, match=message):
            open_document(saved([DENSE], {}, change=change))


def test_archives_that_are_too_large_or_damaged(saved, monkeypatch):
    path = saved([DENSE], {"dense": [W, B], "padding": [np.zeros(2**18)]})
    monkeypatch.setattr("explorer.exchange.keras_reader.MOST_BYTES", 2**20)
    with pytest.raises(InputError, match="limit of 1 MB"):
        open_document(path)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match="damaged"):
        open_document(path)
    h5py.File(path, "w").close()
    with pytest.raises(InputError, match="no Keras model"):
        open_document(path)
