"""The best that one sigmoid neuron can do for two classes."""

import numpy as np

from explorer.network.activations import SIGMOID
from explorer.network.network import Network
from explorer.targets.data import Data

MOST_ROWS = 20_000
"""Of more, a seeded sample is fitted."""
RIDGE = 0.01
"""Keeps the weights finite where a line does part the classes."""
STEPS = 20


def best_neuron(data: Data) -> Network:
    """Logistic regression by Newton's method. The cross-entropy is convex, so no training does better."""
    rows = np.random.default_rng(0).choice(len(data.points), min(len(data.points), MOST_ROWS), replace=False)
    points, wanted = data.points[rows], data.values[rows, 0]
    mean, spread = points.mean(axis=0), np.where(np.ptp(points, axis=0) > 0, points.std(axis=0), 1)
    x = np.column_stack([(points - mean) / spread, np.ones(len(rows))])
    w = np.zeros(x.shape[1])
    for _ in range(STEPS):
        p = SIGMOID(x @ w)
        w -= np.linalg.solve((x.T * p * (1 - p)) @ x + RIDGE * np.eye(len(w)), x.T @ (p - wanted) + RIDGE * w)
    # Few digits, so that the diagram and the sliders can show them all.
    weights = np.array([float(f"{weight:.4g}") for weight in w[:-1] / spread])
    bias = np.round([w[-1] - weights @ mean], 3)
    return Network.from_layers([(weights[:, None], bias, "sigmoid")])
