"""Networks to evaluate, as (W, b, activation) layers, and the plain evaluation that they are held to."""

import numpy as np
from scipy import sparse
from scipy.special import erfc, expit, log_softmax, softmax

from explorer.network.activations import JOINT, NAMES, Activation
from explorer.network.groups import Group, Link
from explorer.network.network import Network

RULES = {
    "identity": lambda z: z,
    "step": lambda z: 1.0 * (z >= 0),
    "sigmoid": expit,
    "tanh": np.tanh,
    "relu": lambda z: np.where(z > 0, z, 0),
    "leaky_relu": lambda z: np.where(z > 0, z, 0.01 * z),
    "gaussian": lambda z: np.exp(-(z**2)),
    "sine": np.sin,
    "square": lambda z: z**2,
    "softplus": lambda z: np.logaddexp(0, z),
    "elu": lambda z: np.where(z > 0, z, np.expm1(-abs(z))),
    "selu": lambda z: 1.05070098735548 * np.where(z > 0, z, 1.67326324235438 * np.expm1(-abs(z))),
    "gelu": lambda z: z / 2 * erfc(-z / 2**0.5),
    "gelu_tanh": lambda z: z * expit((8 / np.pi) ** 0.5 * (z + 0.044715 * z**3)),
    "silu": lambda z: z * expit(z),
    "softsign": lambda z: z / (1 + abs(z)),
    "relu6": lambda z: np.minimum(np.maximum(z, 0), 6),
}
SINGLE = tuple(name for name in NAMES if name not in JOINT)
JOINT_RULES = {"softmax": lambda z: softmax(z, axis=-1), "log_softmax": lambda z: log_softmax(z, axis=-1)}


def plain(network, points, neurons=None, activated=True):
    """Every unit at every point, in float64."""
    inputs, *others = network.groups
    before, after = {inputs.id: points}, {inputs.id: points}
    for group in others:
        z = np.zeros((len(points), group.size))
        for link in group.links:
            z = z + after[link.source] @ link.weights
        before[group.id] = z + group.bias
        after[group.id] = (RULES | JOINT_RULES)[group.activation.name](before[group.id])
    if neurons is None:
        neurons = sorted(n for group in others if group.role == "output" for n in group.neurons)
    column = {n: i for i, n in enumerate(np.concatenate([g.neurons for g in network.groups]).tolist())}
    return np.hstack(list((after if activated else before).values()))[:, [column[n] for n in neurons]]


def grid(*axes):
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def free_towers(rng, count, inputs=2, steepness=20, gain=50, unit="sigmoid", top=None, outputs=1):
    """Textbook towers of random places, widths and heights in the unit cube."""
    widths = rng.uniform(0.5, 1.5, (count, inputs, 1)) / count ** (1 / inputs)
    walls = rng.random((count, inputs, 1)) + widths * [-0.5, 0.5]
    w = np.broadcast_to(steepness / widths, walls.shape).ravel()
    units, signs = np.arange(w.size), np.tile([1.0, -1.0], count * inputs)
    steps = (sparse.csc_array((w, (units // 2 % inputs, units))), -w * walls.ravel(), unit)
    heights, zeros = rng.normal(size=(count, outputs)), np.zeros(outputs)
    if inputs == 1:
        return [steps, (np.repeat(heights, 2, axis=0) * signs[:, None], zeros, "identity")]
    ridges = sparse.csc_array((gain * signs, (units, units // (2 * inputs))))
    towers = (ridges, np.full(count, -(inputs - 0.5) * gain), top or unit)
    return [steps, towers, (heights, zeros, "identity")]


def layers_of(network):
    return [(g.links[0].weights, g.bias, g.activation.name) for g in network.groups[1:]]


def dense(layers):
    return [(w.toarray() if sparse.issparse(w) else w, b, name) for w, b, name in layers]


def random_layers(rng, sizes, activation):
    names = [activation] * (len(sizes) - 2) + ["identity"]
    return [
        (rng.normal(size=(m, n)) * (2 / m) ** 0.5, rng.normal(size=n), name)
        for m, n, name in zip(sizes, sizes[1:], names, strict=False)
    ]


def edited(layers, layer, part, place, change):
    """With one existing weight (part 0) or bias (part 1) changed; `place` runs from 0 to 1."""
    layers = [[w.copy(), b.copy(), name] for w, b, name in layers]
    array = layers[layer][part]
    values = array.data if sparse.issparse(array) else array.reshape(-1)
    index = int(place * len(values))
    values[index] = change(values[index])
    return layers


def split_off(network, layer, place, activation):
    """With one neuron of a hidden group moved to a group of its own."""
    old, new = network.groups[layer], len(network.groups)
    alone = np.arange(old.size) == int(place * old.size)
    parts = [(old.id, ~alone, old.activation), (new, alone, Activation(activation))]
    groups = list(network.groups[:layer])
    for name, mask, rule in parts:
        links = tuple(Link(link.source, link.weights[:, mask]) for link in old.links)
        groups.append(Group(name, old.neurons[mask], old.bias[mask], rule, links))
    fed, *rest = network.groups[layer + 1 :]
    links = tuple(Link(name, fed.links[0].weights[mask]) for name, mask, _ in parts)
    return Network([*groups, Group(fed.id, fed.neurons, fed.bias, fed.activation, links, fed.role), *rest])
