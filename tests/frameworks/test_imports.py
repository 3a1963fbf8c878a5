"""Fresh exports from PyTorch, Keras and scikit-learn, against the models that they came from."""

import keras
import numpy as np
import pytest
import tensorflow as tf
import tf2onnx
import torch
from keras import layers
from skl2onnx import to_onnx
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from torch import nn

from explorer.errors import InputError
from explorer.exchange.reading import open_document

X = np.random.default_rng(0).normal(1, 2, (50, 2, 3)).astype(np.float32)
FLAT = X.reshape(50, 6)


def check(path, expected):
    network = open_document(path).network
    assert np.abs(network(FLAT) - np.reshape(expected, (50, -1))).max() <= 1e-5 * np.ptp(expected)
    return network


class Residual(nn.Module):
    def __init__(self):
        super().__init__()
        kinds = [nn.GELU(), nn.GELU("tanh"), nn.SiLU(), nn.ELU(0.5), nn.SELU(), nn.Softsign(), nn.ReLU6()]
        kinds += [nn.Softplus(), nn.PReLU(), nn.LeakyReLU(), nn.Hardtanh(), nn.Tanh(), nn.Sigmoid()]
        self.blocks = nn.ModuleList(nn.Sequential(nn.Linear(6, 6), nn.BatchNorm1d(6), k) for k in kinds)
        self.last = nn.Sequential(nn.Dropout(), nn.Linear(12, 3), nn.LogSoftmax(1))

    def forward(self, x):
        h = x = x.view(x.size(0), -1)
        for block in self.blocks:
            h = h + block(h)
        return self.last(torch.cat([h, x], 1))


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize(("dynamo", "opset"), [(False, 13), (False, 20), (True, 18), (True, None)])
def test_pytorch(tmp_path, dynamo, opset, dynamic):
    torch.manual_seed(0)
    model, x, path = Residual(), torch.tensor(X), tmp_path / "net.onnx"
    model(x)  # gives the batch normalisations statistics
    options = {"input_names": ["x"], "dynamic_axes": {"x": {0: "n"}}} if dynamic else {}
    torch.onnx.export(model.eval(), (x[:4],), path, dynamo=dynamo, opset_version=opset, **options)
    assert check(path, model(x).detach().numpy()).hidden_units == 6 * len(model.blocks)


def functional():
    shared = layers.Dense(6, "tanh")
    x = keras.Input((2, 3))
    h = first = layers.Flatten()(x)
    for name in ["gelu", "silu", "elu", "selu", "softsign", "relu6", "softplus", "leaky_relu", "sigmoid"]:
        h = layers.Add()([h, layers.Dense(6, name)(h)])
    inner = keras.Input((6,))
    h = keras.Model(inner, layers.BatchNormalization()(layers.Dense(6)(inner)))(shared(h)) + first
    h = keras.Sequential([layers.Dense(6, layers.LeakyReLU(0.1)), layers.PReLU(), layers.ReLU(6)])(h)
    return keras.Model(x, layers.Dense(3, "softmax")(layers.Concatenate()([shared(h), first])))


def sequential():
    front = [keras.Input((2, 3)), layers.Rescaling(0.5, 1)]
    middle = [layers.Flatten(), layers.Dense(5, name="mine"), layers.BatchNormalization(), layers.ELU(0.5)]
    return keras.Sequential([*front, *middle, layers.Dropout(0.5), layers.Dense(2), layers.Softmax()])


@pytest.mark.parametrize("build", [functional, sequential])
def test_keras_and_tf2onnx(tmp_path, build):
    keras.utils.set_random_seed(0)
    model, rng = build(), np.random.default_rng(0)
    model.set_weights([w + rng.uniform(0, 0.2, w.shape) if w.ndim == 1 else w for w in model.get_weights()])
    expected = model(X).numpy()
    model.save(tmp_path / "net.keras")
    check(tmp_path / "net.keras", expected)
    signature = [tf.TensorSpec((None, 2, 3))]
    tf2onnx.convert.from_function(tf.function(model), signature, output_path=str(tmp_path / "net.onnx"))
    check(tmp_path / "net.onnx", expected)
    model.export(str(tmp_path / "exported.onnx"), format="onnx")
    check(tmp_path / "exported.onnx", expected)


def test_keras_normalization(tmp_path):
    scaler = layers.Normalization()
    scaler.adapt(X)
    front = [keras.Input((2, 3)), scaler, layers.Normalization(mean=1, variance=2, invert=True)]
    model = keras.Sequential([*front, layers.Flatten(), layers.Dense(2)])
    model.save(tmp_path / "net.keras")
    check(tmp_path / "net.keras", model(X).numpy())
    model.export(str(tmp_path / "net.onnx"), format="onnx")
    with pytest.raises(InputError, match="exporter left out"):
        open_document(tmp_path / "net.onnx")


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(("classes", "zipmap"), [(0, None), (2, True), (2, False), (3, True), (3, False)])
def test_scikit_learn(tmp_path, classes, zipmap, dtype):
    mlp = (MLPClassifier if classes else MLPRegressor)(hidden_layer_sizes=(5, 4), max_iter=20, random_state=0)
    y = np.array(list("abc"))[np.arange(50) % classes] if classes else FLAT[:, 0]
    model, path = make_pipeline(StandardScaler(), mlp).fit(FLAT.astype(dtype), y), tmp_path / "net.onnx"
    options = {"zipmap": zipmap} if classes else None
    path.write_bytes(to_onnx(model, FLAT[:1].astype(dtype), options=options).SerializeToString())
    check(path, (model.predict_proba if classes else model.predict)(FLAT.astype(dtype)))
    assert np.allclose(np.mean(open_document(path).scene.domain, axis=1), FLAT.mean(axis=0), atol=0.01)


def test_convolutions_are_named(tmp_path):
    keras.Sequential([keras.Input((2, 3)), layers.Conv1D(1, 2)]).save(tmp_path / "net.keras")
    torch.onnx.export(nn.Conv1d(2, 1, 2).eval(), (torch.tensor(X),), tmp_path / "net.onnx")
    for name in "net.keras", "net.onnx":
        with pytest.raises(InputError, match=r"Conv.* .a convolution."):
            open_document(tmp_path / name)
