"""The generated source, run by PyTorch and by Keras."""

import keras
import numpy as np
import pytest
import torch

from tests.exchange.networks import NETWORKS, assert_agrees, case
from tests.exchange.running import CORNERS, LINE, loaded

each_dialect = pytest.mark.parametrize("dialect", ["pytorch", "keras"])


@pytest.fixture(autouse=True)
def _own_precision():
    """The Keras source sets it for the whole program."""
    yield
    keras.config.set_floatx("float32")
    keras.config.set_dtype_policy("float32")


def values(network, dialect, folder, points):
    net = loaded(network, dialect, folder)
    return net(torch.tensor(points)).detach().numpy() if dialect == "pytorch" else np.asarray(net(points))


@each_dialect
@pytest.mark.parametrize("name", NETWORKS)
def test_it_agrees_with_the_engine(name, dialect, tmp_path):
    network, _, points = case(name)
    assert_agrees(values(network, dialect, tmp_path, points), network(points))


@each_dialect
@pytest.mark.parametrize("name", CORNERS)
def test_corners(name, dialect, tmp_path):
    assert_agrees(values(CORNERS[name], dialect, tmp_path, LINE), CORNERS[name](LINE), 1e-14)


@pytest.mark.parametrize("name", ["edited 1", "sealed towers"])
def test_keras_predicts_in_batches_and_trains(name, tmp_path):
    network, _, points = case(name)
    net, expected = loaded(network, "keras", tmp_path), network(points)
    assert_agrees(net.predict(points, verbose=0), expected)
    net.compile("adam", "mse")
    first, last = net.fit(points, expected + 1, epochs=2, verbose=0).history["loss"]
    assert last < first
