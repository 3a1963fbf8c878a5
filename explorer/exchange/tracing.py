"""A model's tensors as affine functions of the neurons made so far, for one sample.

Shifts, scalings, sums and rearrangements only change those functions. An activation makes neurons.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
from scipy import sparse

from explorer.arrays import Domain, Floats, Ints
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.planes import with_informative_plane
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.network.activations import IDENTITY, Activation
from explorer.network.groups import Group, Link, Matrix, Role
from explorer.network.network import Network
from explorer.targets.domain import FINEST, MOST_INPUTS, as_domain

MOST_BYTES = 2**28
"""Of a model's file, unpacked."""
MOST_NUMBERS = 2**28
"""Read or worked out on the way, in all. A few bytes can ask for a tensor of any size."""
MOST_AT_ONCE = 2**25
MOST_STEPS = 10_000
_AFTER_SOFTMAX = "It goes on after a softmax, which can only be the last step."
FAR, ENDLESS = 1e4, 1e15
"""A bound past the first would cost digits if it were subtracted and added back. Past the second it is how
a program writes that there is no bound."""


@dataclass(frozen=True, eq=False)
class Tensor:
    """Its entries, flattened, are bias + Σ (the values of group k) @ terms[k]."""

    terms: dict[int, Matrix]
    bias: Floats
    """In the tensor's shape."""
    weighted: bool = False
    """Whether it is the sum of a layer that has no neurons yet."""
    group: int | None = None
    """If it is exactly the values of this one."""

    @property
    def shape(self) -> tuple[int, ...]:
        return self.bias.shape

    @property
    def places(self) -> Ints:
        """Rearrange these as NumPy would the entries, and pass them to `NetworkTracer.taken`."""
        return np.arange(self.bias.size).reshape(self.shape)

    def reshaped(self, shape: Sequence[int]) -> "Tensor":
        return replace(self, bias=self.bias.reshape(shape))


class LimitError(InputError):
    """The model is too large, whichever part of it is wanted."""


class NetworkTracer:
    def __init__(self) -> None:
        self._groups: list[Group] = []
        self._room = MOST_NUMBERS
        self._domain: Domain | None = None
        self._linear: dict[Tensor, Tensor] = {}
        self._pairs: set[Tensor] = set()
        """Those that are 1 − p and p."""

    def spend(self, *shape: int) -> None:
        """Call before making an array of this shape."""
        count = prod(map(int, shape))
        self._room -= count
        if min(shape, default=0) < 0:
            raise ValueError("a size is negative")
        if count > MOST_AT_ONCE or self._room < 0:
            raise LimitError(
                f"It is past the limit of {MOST_AT_ONCE:,} numbers in one tensor, or {MOST_NUMBERS:,} in all."
            )

    def inputs(self, shapes: Sequence[Sequence[int]]) -> list[Tensor]:
        sizes = [prod(shape) for shape in shapes]
        if not 0 < sum(sizes) <= MOST_INPUTS or min(sizes) < 1:
            raise InputError(f"It has {sum(sizes):,} inputs, and a network can have 1 to {MOST_INPUTS:,}.")
        whole = self._made(Group(0, np.arange(sum(sizes)), np.zeros(sum(sizes)), role="input"))
        parts = np.split(whole.places, np.cumsum(sizes)[:-1])
        return [self.taken(whole, part.reshape(shape)) for part, shape in zip(parts, shapes, strict=True)]

    def taken(self, x: Tensor, places: Ints) -> Tensor:
        flat = np.ravel(places)
        if np.array_equal(flat, x.places.ravel()):
            return x.reshaped(np.shape(places))
        return self.mixed(x, flat, np.arange(flat.size), np.shape(places))

    def mixed(self, x: Tensor, sources: Ints, targets: Ints, shape: Sequence[int]) -> Tensor:
        """A tensor of zeros, with each of the entries `sources` of x added at its place in `targets`."""
        self.spend(*shape)
        links = np.ones(sources.size), (sources.ravel(), targets.ravel())
        return self._times(x, sparse.csc_array(links, (x.bias.size, prod(shape)))).reshaped(shape)

    def scaled(self, x: Tensor, factor: Any) -> Tensor:
        x = self._spread(x, np.shape(factor))
        row = np.broadcast_to(np.asarray(factor, float), x.shape).ravel()
        if (row == 1).all():
            return x
        self.spend(sum(term.size for term in x.terms.values()))
        terms = {k: w * row if isinstance(w, np.ndarray) else (w * row).tocsc() for k, w in x.terms.items()}
        return Tensor(terms, x.bias * row.reshape(x.shape), x.weighted)

    def added(self, x: Any, y: Any) -> Tensor:
        """Adds two tensors. Either may be a constant."""
        x, y = _tensor(x), _tensor(y)
        x, y = self._spread(x, y.shape), self._spread(y, x.shape)
        self.spend(sum(max(x.terms[k].size, y.terms[k].size) for k in x.terms.keys() & y.terms.keys()))
        terms = x.terms | {k: x.terms[k] + w if k in x.terms else w for k, w in y.terms.items()}
        return Tensor(terms, x.bias + y.bias, x.weighted or y.weighted)

    def subtracted(self, x: Any, y: Any) -> Tensor:
        return self.added(x, self.scaled(_tensor(y), -1))

    def summed(self, x: Tensor, axes: int | tuple[int, ...] | None, keepdims: bool) -> Tensor:
        sums = x.bias.sum(axes, keepdims=True)
        targets = np.broadcast_to(np.arange(sums.size).reshape(sums.shape), x.shape)
        return self.mixed(x, x.places, targets, sums.shape if keepdims else sums.squeeze(axes).shape)

    def joined(self, parts: Sequence[Any], axis: int) -> Tensor:
        parts = [_tensor(part) for part in parts]
        self.spend(len(parts), sum(part.bias.size for part in parts))
        whole = _tensor(np.zeros_like(np.concatenate([part.bias for part in parts], axis)))
        ends = np.cumsum([part.shape[axis] for part in parts])[:-1]
        for part, places in zip(parts, np.split(whole.places, ends, axis), strict=True):
            whole = self.added(whole, self.mixed(part, part.places, places, whole.shape))
        return whole

    def dense(self, x: Tensor, weights: Matrix) -> Tensor:
        """x @ weights. A linear layer before it keeps its neurons, as a bottleneck is worth a look."""
        if weights.ndim != 2 or x.shape[-1:] != weights.shape[:1] or 0 in weights.shape:
            raise ValueError(f"weights of shape {weights.shape} do not fit values of shape {x.shape}")
        if x.bias.size != x.shape[-1]:
            raise InputError("It applies one layer to several rows of a sample. Flatten the sample first.")
        self._domain = self._domain or _domain(x, self._groups[0].size)
        if x.weighted:
            x = self._linear[x] = self._linear.get(x) or self.activated(x, IDENTITY)
        self.spend(weights.size)
        weights = weights.astype(float, order="C") if isinstance(weights, np.ndarray) else weights
        return replace(self._times(x, weights), weighted=True).reshaped((*x.shape[:-1], -1))

    def multiplied(self, x: Tensor, y: Tensor) -> Tensor | None:
        """x·y by lifts, or None unless each entry of either follows one input at most."""
        if any(each.weighted or each.terms.keys() != {0} for each in (x, y)):
            return None
        x, y = self._spread(x, y.shape), self._spread(y, x.shape)
        self.spend(2, self._groups[0].size, x.bias.size)
        a, b = (sparse.csc_array(each.terms[0]).toarray() for each in (x, y))
        if any((np.count_nonzero(each, axis=0) > 1).any() for each in (a, b)):
            return None
        factors = a.sum(axis=0) * b.sum(axis=0)
        linear = Tensor({0: sparse.csc_array(a * y.bias.ravel() + b * x.bias.ravel())}, x.bias * y.bias)
        if not len(places := np.flatnonzero(factors)):
            return linear
        powers = Link(0, np.ascontiguousarray(np.add(a != 0, b != 0, dtype=float)[:, places]))
        count = np.arange(len(places))
        lifts = self._made(Group(len(self._groups), count, np.ones(len(places)), IDENTITY, (powers,), "lift"))
        products = self.mixed(self.scaled(lifts, factors[places]), count, places, x.shape)
        return self.added(products, linear if linear.terms[0].nnz else linear.bias)

    def normalised(self, x: Tensor, mean: Any, deviation: Any, gain: Any = 1.0, shift: Any = 0.0) -> Tensor:
        centred = self.added(x, np.negative(mean, dtype=float))
        return self.added(self.scaled(centred, np.divide(gain, deviation, dtype=float)), shift)

    def activated(self, z: Tensor, activation: Activation) -> Tensor:
        neurons = z.places.ravel()  # They get their ids once it is known which groups are needed.
        links = tuple(
            Link(k, w if isinstance(w, np.ndarray) else sparse.csc_array(w).sorted_indices())
            for k, w in sorted(z.terms.items())
        )
        role: Role = "output" if activation.joint else "hidden"
        group = Group(len(self._groups), neurons, z.bias.flatten(), activation, links, role)
        return self._made(group).reshaped(z.shape)

    def softmax(self, z: Tensor, name: str, axis: int) -> Tensor:
        if z.shape[axis] != z.bias.size:
            raise InputError("Its softmax does not run over all the outputs of one sample.")
        return self.activated(z, Activation(name))

    def shares(self, y: Tensor) -> Tensor:
        """Probabilities, divided by their sum."""
        if y in self._pairs:
            return y
        group = self._groups[y.group or 0]
        if group.activation.name not in ("softmax", "sigmoid") or y.shape[-1] != y.bias.size:
            raise InputError("It divides values by their sum, which no dense layer does.")
        if group.activation.name == "softmax":
            return y
        z = Tensor({link.source: link.weights for link in group.links}, group.bias.reshape(y.shape))
        total = self.mixed(z, z.places, np.zeros_like(z.places), [1])
        if group.size == 2 and not total.bias.any() and not any(abs(w).sum() for w in total.terms.values()):
            p = self.activated(self.taken(z, z.places[..., 1:]), group.activation)
            self._pairs.add(pair := self.joined([self.added(self.scaled(p, -1), 1.0), p], -1))
            return pair
        # Since log σ(z) = −softplus(−z).
        logarithms = self.scaled(self.activated(self.scaled(z, -1), Activation("softplus")), -1)
        return self.softmax(logarithms, "softmax", -1)

    def clipped(self, z: Tensor, low: float, high: float) -> Tensor:
        if np.isnan([low, high]).any():
            raise ValueError("a bound is not a number")
        if low >= high:
            return self.added(self.scaled(z, 0), high)
        low, high = -np.inf if low < -ENDLESS else low, np.inf if high > ENDLESS else high
        if -np.inf < low < -FAR:
            return self.added(self.clipped(z, -np.inf, high), self.leaky(self.normalised(z, low, -1), 0))
        if FAR < high < np.inf:
            excess = self.leaky(self.normalised(z, high, 1), 0)
            return self.subtracted(self.clipped(z, low, np.inf), excess)
        if low == -np.inf:
            return z if high == np.inf else self.scaled(self.clipped(self.scaled(z, -1), -high, np.inf), -1)
        name, unit = ("relu", 1.0) if high == np.inf else ("relu6", (high - low) / 6)
        y = self.scaled(self.activated(self.normalised(z, low, unit), Activation(name)), unit)
        return self.added(y, low) if low else y

    def leaky(self, z: Tensor, slopes: Any) -> Tensor:
        """Applies a leaky ReLU. A group has one slope, so with several each unit becomes two ReLUs."""
        if np.ptp(slopes) == 0:
            slope = float(np.ravel(slopes)[0])
            return self.activated(z, Activation("leaky_relu", slope) if slope else Activation("relu"))
        below = self.scaled(self.leaky(self.scaled(z, -1), 0), -slopes)
        return self.added(self.leaky(z, 0), below)

    def network(self, outputs: Sequence[Tensor]) -> Network:
        y = outputs[0] if len(outputs) == 1 else self.joined([y.reshaped([-1]) for y in outputs], 0)
        ends = self._ends(y.reshaped([-1]))
        needed = {0, *ends}
        for group in self._groups[:0:-1]:
            if group.id in needed:
                needed |= {link.source for link in group.links}
                if group.id not in ends and group.role == "output":
                    raise InputError(_AFTER_SOFTMAX)
        groups, first = [], 0
        for group in (self._groups[k] for k in sorted(needed - ends.keys())):
            groups.append(replace(group, neurons=np.arange(first, first + group.size)))
            first += group.size
        groups += [replace(self._groups[k], neurons=first + ends[k], role="output") for k in ends]
        return Network(groups)

    def document(self, network: Network, domain: Domain | None = None) -> Document:
        domain = domain or self._domain or ((-1.0, 1.0),) * network.inputs
        return Document(with_informative_plane(Scene(None, domain, Model(network=network))))

    def _ends(self, y: Tensor) -> dict[int, Ints]:
        """The groups that give y, each with its places in y. A softmax may stand beside other outputs."""
        if y.group and self._groups[y.group].role != "lift":
            return {y.group: y.places}
        ends, rest = {}, y.places
        others = Tensor({k: w for k, w in y.terms.items() if self._groups[k].role != "output"}, y.bias)
        for group in (self._groups[k] for k in y.terms.keys() - others.terms.keys()):
            units, places, weights = sparse.find(y.terms[group.id])
            units, places = units[np.argsort(places)], np.sort(places)
            beside = self.taken(others, places)
            once = np.array_equal(np.sort(units), group.neurons) and np.diff(places).all()
            alone = not beside.bias.any() and not any(abs(w).sum() for w in beside.terms.values())
            if not (once and alone and (weights == 1).all() and np.isin(places, rest).all()):
                raise InputError(_AFTER_SOFTMAX)
            z = Tensor({link.source: link.weights for link in group.links}, group.bias)
            ends[self.activated(self.taken(z, units), group.activation).group or 0] = places.astype(int)
            rest = np.setdiff1d(rest, places)
        if len(rest) or not ends:
            ends[self.activated(self.taken(others, rest), IDENTITY).group or 0] = rest
        return ends

    def _made(self, group: Group) -> Tensor:
        if not group.size:
            raise ValueError("a layer is empty")
        self.spend(group.size)
        self._groups.append(group)
        return Tensor(
            {group.id: sparse.eye_array(group.size, format="csc")}, np.zeros(group.size), group=group.id
        )

    def _spread(self, x: Tensor, shape: Sequence[int]) -> Tensor:
        shape = np.broadcast_shapes(x.shape, shape)
        self.spend(*shape)
        if not x.terms:
            return _tensor(np.broadcast_to(x.bias, shape))
        return x if shape == x.shape else self.taken(x, np.broadcast_to(x.places, shape))

    def _times(self, x: Tensor, matrix: Matrix) -> Tensor:
        if x.group is not None:
            return Tensor({x.group: matrix}, np.zeros(matrix.shape[1]), x.weighted)
        for term in x.terms.values():
            if isinstance(term, np.ndarray) or isinstance(matrix, np.ndarray):
                self.spend(term.shape[0], matrix.shape[1])
            else:
                self.spend(np.diff(term.tocsc().indptr)[matrix.indices].sum(dtype=np.int64))
        terms = {k: _product(term, matrix) for k, term in x.terms.items()}
        return Tensor(terms, x.bias.ravel() @ matrix, x.weighted)


def _product(a: Matrix, b: Matrix) -> Matrix:
    product = a @ b
    return np.ascontiguousarray(product) if isinstance(product, np.ndarray) else product.tocsc()


def _tensor(value: Any) -> Tensor:
    return value if isinstance(value, Tensor) else Tensor({}, np.asarray(value, float))


def _domain(x: Tensor, inputs: int) -> Domain:
    """From what the first layer is fed. Each input is taken to have been scaled to a customary range."""
    term: Any = x.terms.get(0)
    diagonal = bool(sparse.issparse(term)) and term.shape == (term.nnz, term.nnz) == (inputs,) * 2
    if len(x.terms) > 1 or not diagonal:
        return ((-1.0, 1.0),) * inputs
    scale, shift = term.diagonal(), x.bias.ravel()
    if not scale.all() or not np.isfinite([scale, shift]).all() or (not shift.any() and (scale == 1).all()):
        return ((-1.0, 1.0),) * inputs
    # A shift suggests standard scores, and a bare factor, such as 1/255, shares of the largest value.
    middle, reach = (-shift / scale, 2 / abs(scale)) if shift.any() else (0.5 / scale, 0.5 / abs(scale))
    reach = np.maximum(reach, 10 * FINEST * abs(middle))
    # Rounded to three digits of the width, for the boxes that show them.
    digits = (2 - np.floor(np.log10(reach))).astype(int).tolist()
    ends = zip((middle - reach).tolist(), (middle + reach).tolist(), digits, strict=True)
    return as_domain([(round(low, n), round(high, n)) for low, high, n in ends])
