"""Fresh exports of scikit-learn's linear models, against the models themselves."""

import numpy as np
import pytest
from skl2onnx import to_onnx
from sklearn.linear_model import LinearRegression, LogisticRegression, Perceptron
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from explorer.exchange.reading import open_document

X = np.random.default_rng(0).normal(1, 2, (60, 3))
Y = X @ [1, 2, -1]
TWO, THREE = (Y > 2).astype(int), np.digitize(Y, [0, 4])


@pytest.mark.parametrize(
    ("kind", "y", "method", "dtype", "outputs"),
    [
        (LinearRegression, np.c_[Y, -Y], "predict", "f", 2),
        *((LogisticRegression, TWO, "predict_proba", dtype, 1) for dtype in "fd"),
        *((LogisticRegression, THREE, "predict_proba", dtype, 3) for dtype in "fd"),
        (Perceptron, THREE, "decision_function", "f", 3),
    ],
)
def test_linear_models(tmp_path, kind, y, method, dtype, outputs):
    model, path = make_pipeline(StandardScaler(), kind()).fit(X.astype(dtype), y), tmp_path / "net.onnx"
    path.write_bytes(to_onnx(model, X[:1].astype(dtype)).SerializeToString())
    network = open_document(path).network
    assert (network.outputs, network.hidden_units) == (outputs, 0)
    assert np.allclose(network(X), getattr(model, method)(X)[:, -outputs:], atol=1e-5)
