"""Scenes whose targets are truth tables and data."""

import numpy as np

from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.network.network import Network
from explorer.targets.data import Data


def scene_of(target, network, **view):
    return Scene(target, target.domain, Model(network=network), View(**view))


def unit(weights, bias, activation="step"):
    return Network.from_layers([(np.array(weights, float)[:, None], [bias], activation)])


def blobs(rows, classes=2, inputs=2):
    """Clouds around the corners of a polygon, and the network that picks the nearest corner."""
    rng, angles = np.random.default_rng(1), 2 * np.pi * np.arange(classes) / classes + 0.5
    centres = 2 * np.column_stack([np.cos(angles), np.sin(angles), np.cos(2 * angles)])[:, :inputs]
    own = rng.integers(classes, size=rows)
    points = centres[own] + rng.normal(size=(rows, inputs))
    values = own[:, None] * 1.0 if classes == 2 else np.eye(classes)[own]
    data = Data(points, values, tuple("xyz"[:inputs]), ("ash", "birch", "cedar", "elm", "fir")[:classes])
    if classes == 2:
        return data, unit(centres[1] - centres[0], 0, "sigmoid")
    return data, Network.from_layers([(centres.T, -(centres**2).sum(axis=1) / 2, "identity")])


def noisy(rows, inputs):
    """A tanh ridge with noise, and that ridge."""
    rng, network = np.random.default_rng(2), unit([1.5, -1, 0.5][:inputs], 0.2, "tanh")
    points = rng.uniform(-2, 2, (rows, inputs))
    return Data(points, network(points) + rng.normal(0, 0.15, (rows, 1)), tuple("xyz"[:inputs])), network
