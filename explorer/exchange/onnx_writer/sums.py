"""What goes into a group's activation, shaped (batch, units)."""

from functools import reduce

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.exchange.onnx_writer.nodes import Nodes
from explorer.network.groups import Group, Matrix, dense

FULL = 1 / 3
"""A sparse matrix with this share of its entries is about as small written out, and faster."""


def summed(op: Nodes, group: Group, values: dict[int, str]) -> str:
    """Σ a·W + b, over the groups that feed it."""
    links = [(values[link.source], link.weights) for link in group.links if link.values.size]
    # Neurons that nothing feeds must still have a row for each point.
    links = links or [(op.columns("input", np.zeros(1, int)), np.zeros((1, group.size)))]
    bias = op.constant(group.bias, "bias")
    if len(links) == 1 and is_full(links[0][1]):
        return op("Gemm", links[0][0], op.constant(dense(links[0][1]), "weight"), bias)
    terms = [
        op("MatMul", a, op.constant(dense(w), "weight")) if is_full(w) else _gathered(op, a, w)
        for a, w in links
    ]
    return reduce(lambda total, term: op("Add", total, term), [*terms, bias])


def lifted(op: Nodes, group: Group, inputs: int) -> str:
    """Each lift is its constant times two factors. A factor that it lacks is 1."""
    powers = sum((dense(link.weights) for link in group.links), np.zeros((inputs, group.size)))
    product = op.constant(group.bias, "factor")
    for count in (1, 2):
        reached = powers.cumsum(axis=0) >= count
        factor, present = op.columns("input", reached.argmax(axis=0)), reached.any(axis=0)
        product = op("Mul", product, factor if present.all() else op("Where", present, factor, 1.0))
    return product


def is_full(weights: Matrix) -> bool:
    return isinstance(weights, np.ndarray) or weights.nnz >= FULL * weights.shape[0] * weights.shape[1]


def _gathered(op: Nodes, a: str, weights: Matrix) -> str:
    """a·W for a sparse W: each unit gathers its own sources, weighs them and sums them.

    Units with about as many sources share a table, so padding with zero weights at most doubles it.
    """
    counts = np.diff(weights.indptr)
    if counts.min() == counts.max():  # as in towers, whose millions of links need no padding
        factors, sources = (own.reshape(len(counts), -1).T for own in (weights.data, weights.indices))
        return _weighed(op, a, factors[:, :1] if (factors == factors[:, :1]).all() else factors, sources)
    sizes = np.ceil(np.log2(counts.clip(1)))
    tables, parts = [np.flatnonzero(sizes == size) for size in np.unique(sizes)], []
    for units in tables:
        rows = np.arange(max(counts[units].max(), 1))[:, None]
        exists = rows < counts[units]
        places = np.where(exists, weights.indptr[units] + rows, 0)
        parts.append(_weighed(op, a, np.where(exists, weights.data[places], 0.0), weights.indices[places]))
    return op.joined(parts, np.concatenate(tables))


def _weighed(op: Nodes, a: str, factors: Floats, sources: Ints) -> str:
    """The tables have a column for each unit. One column of factors may serve all."""
    weight = op.constant(factors, "weight")
    return op("ReduceSum", op("Mul", op.columns(a, sources), weight), np.ones(1, np.int64), keepdims=0)
