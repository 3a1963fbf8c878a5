"""The rows that a network is trained on."""

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Domain, Floats, even_points, with_held
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.domain import FARTHEST
from explorer.targets.target import Samples, Target

GRIDS = {1: 400, 2: 40}
"""Points per axis, by the number of inputs."""
SCATTERED = 4096
PER_DETAIL, MOST_POINTS = 16, 20_000
"""For each hidden unit and each knot of a curve, and in all."""


def examples(target: Target, domain: Domain, network: Network | None = None) -> tuple[Floats, Floats]:
    """Shapes (rows, len(domain)) and (rows, outputs): a table's own rows, or a function across the domain.

    Inputs that a table lacks are held at the middle of their intervals. A `network` with finer detail than
    the usual grid gets more points, or it would lower its loss by hiding its errors between them.
    """
    low, high = np.transpose(domain)
    if isinstance(target, Samples):
        points, rest = target.points, (low / 2 + high / 2)[target.inputs :].tolist()
        return with_held(points, rest) if rest else points, target.values
    target.check(domain)
    if len(domain) in GRIDS:
        axes = np.linspace(low, high, GRIDS[len(domain)]).T
        points = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(domain))
        detail = network.hidden_units + network.curve_values if network else 0
        if (more := min(PER_DETAIL * detail, MOST_POINTS) - len(points)) > 0:
            points = np.vstack([points, low + (high - low) * even_points(more, len(domain))])
    else:
        points = np.random.default_rng(0).uniform(low, high, (SCATTERED, len(domain)))
    return points, target(points)


def checked(network: Network, inputs: ArrayLike, outputs: ArrayLike) -> tuple[Floats, Floats]:
    """X and Y as tables that fit the network, without the rows that hold a NaN. A flat array is a column."""
    if not (network.inputs and network.outputs):
        raise InputError("Training needs a network with an input and an output.")
    x, y = _table(inputs, "X", network.inputs, "input"), _table(outputs, "Y", network.outputs, "output")
    if len(x) != len(y):
        raise InputError(f"X has {len(x):,} rows, but Y has {len(y):,}.")
    if np.isnan(x).any() or np.isnan(y).any():
        whole = ~(np.isnan(x).any(axis=1) | np.isnan(y).any(axis=1))
        x, y = x[whole], y[whole]
    if not len(x):
        raise InputError("There are no complete rows to train on.")
    if max(abs(x).max(), abs(y).max()) > FARTHEST:
        raise InputError("Training needs numbers within ±1e100, not infinity.")
    return x, y


def real_table(values: ArrayLike, name: str) -> Floats:
    """The values as an array of floats, or an InputError that names them."""
    try:
        table = np.asarray(values)
        if np.iscomplexobj(table):
            raise TypeError
        return table.astype(float, copy=False)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a table of real numbers. Give classes as 0 and 1.") from error


def _table(values: ArrayLike, name: str, columns: int, role: str) -> Floats:
    table = real_table(values, name)
    if table.shape[1:] != (columns,) and (table.ndim, columns) != (1, 1):
        raise InputError(
            f"The network has {columns} {role}(s): {name} needs shape (rows, {columns}), not {table.shape}."
        )
    return table.reshape(-1, columns)
