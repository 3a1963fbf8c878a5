"""The output weights of a given hidden layer, by ridge-regularised least squares."""

from collections.abc import Callable

import numpy as np

from explorer.arrays import Floats

LEAST_PENALTY = 1e-9
"""As a share of a unit's mean square. It keeps the weights of nearly equal units from growing to cancel."""
PENALTIES = LEAST_PENALTY * 2.0 ** np.arange(44)
CHUNK = 1 << 19
"""How many values of units are held at once."""


def fit_output(units: Callable[[Floats], Floats], x: Floats, y: Floats, noisy: bool) -> tuple[Floats, Floats]:
    """Returns each unit's mean over the rows, and the weights w for which (units − means)·w fits y − ȳ.

    If the rows are `noisy`, the penalty on the weights is the one with the most evidence (MacKay, 1992).
    """
    from scipy.linalg import solve

    scale = abs(y).max(axis=0) + 1e-300  # The squares of large values would overflow.
    centred = y / scale - (y / scale).mean(axis=0)
    count = units(x[:1]).shape[1]
    gram, products, sums = np.zeros((count, count)), np.zeros((count, y.shape[1])), np.zeros(count)
    rows = max(CHUNK // count, 1024)
    for start in range(0, len(x), rows):
        values = units(x[start : start + rows])
        gram += values.T @ values
        products += values.T @ centred[start : start + rows]
        sums += values.sum(axis=0)
    size = np.trace(gram) / count or 1.0
    gram -= np.outer(sums, sums / len(x))
    if noisy:
        weights = _most_evident(gram / size, products / size**0.5, centred) / size**0.5
    else:
        gram[np.diag_indices(count)] += LEAST_PENALTY * size
        weights = solve(gram, products, assume_a="pos", overwrite_a=True, check_finite=False)
    return sums / len(x), weights * scale


def _most_evident(gram: Floats, products: Floats, y: Floats) -> Floats:
    """Solves for each output with the penalty under which its rows are likeliest."""
    eigenvalues, vectors = np.linalg.eigh(gram)
    eigenvalues, along = eigenvalues.clip(0), vectors.T @ products
    total = (y * y).sum(axis=0)
    # For each penalty and output: the squared errors plus the penalty, and the price of the weights.
    losses = total - 1 / (eigenvalues + PENALTIES[:, None]) @ along**2
    prices = np.log1p(eigenvalues / PENALTIES[:, None]).sum(axis=1, keepdims=True)
    best = ((len(y) - 1) * np.log(np.maximum(losses, 1e-14 * total + 1e-300)) + prices).argmin(axis=0)
    weights: Floats = vectors @ (along / (eigenvalues[:, None] + PENALTIES[best]))
    return weights
