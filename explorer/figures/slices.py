"""A network and a target as functions of the plot's coordinates alone."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Domain, Floats, Function, Interval
from explorer.document.scene import Scene
from explorer.document.view import ObliquePlane
from explorer.network.caching import cached_by_network
from explorer.network.groups import Link, Matrix
from explorer.network.network import Network
from explorer.targets.target import Continuum

SAMPLES = {3: 21, 4: 11}
"""Along each axis, by the number of inputs, to find the range of all slices."""
MOST_PARAMETERS = 1000
"""Of a network whose range over all slices is found anew at each edit."""


def on_plot(scene: Scene) -> Network:
    """The scene's network as a function of the plot's coordinates."""
    plane = scene.plane
    return _on_plane(scene.network, plane) if plane else slice_network(scene.network, scene.axes, scene.fixed)


@cached_by_network(2)
def _on_plane(network: Network, plane: ObliquePlane) -> Network:
    first, frame = network.groups[0], np.array([plane.origin, *plane.directions])
    groups = [replace(first, neurons=first.neurons[:2], bias=np.zeros(2))]
    for group in network.groups[1:]:
        bias, links = group.bias, list(group.links)
        for k, link in enumerate(links):
            if link.source == first.id:
                sums = np.ascontiguousarray(np.nan_to_num(frame @ link.weights))
                bias, links[k] = np.nan_to_num(bias + sums[0]), Link(first.id, sums[1:])
        groups.append(replace(group, bias=bias, links=tuple(links)))
    return Network(groups)


def slice_network(network: Network, axes: tuple[int, ...], fixed: tuple[float, ...]) -> Network:
    """The network as a function of `axes` alone, with held inputs in its biases. Units keep their ids."""
    if axes == tuple(range(network.inputs)):
        return network
    return _slice(network, axes, tuple(0.0 if k in axes else x for k, x in enumerate(fixed)))


@cached_by_network(2)
def _slice(network: Network, axes: tuple[int, ...], fixed: tuple[float, ...]) -> Network:
    first, held = network.groups[0], np.array(fixed)
    groups = [replace(first, neurons=first.neurons[: len(axes)], bias=np.zeros(len(axes)))]
    for group in network.groups[1:]:
        if all(link.source != first.id for link in group.links):
            groups.append(group)  # The very same, so that what was read from it is used again.
            continue
        bias, links = group.bias, list(group.links)
        for k, link in enumerate(links):
            if link.source == first.id:
                if group.role == "lift":
                    bias = bias * _held_factors(link.weights, axes, held)
                elif held.any():
                    bias = held @ link.weights
                    bias += group.bias
                bias = bias if np.isfinite(bias).all() else np.nan_to_num(bias)
                links[k] = Link(first.id, link.weights[list(axes), :])
        groups.append(replace(group, bias=bias, links=tuple(links)))
    return Network(groups)


def _held_factors(powers: Matrix, axes: tuple[int, ...], held: Floats) -> Floats:
    powers = powers if isinstance(powers, np.ndarray) else powers.toarray()
    powers, held = np.delete(powers, axes, 0), np.delete(held, axes)[:, None]
    return (np.where(powers > 0, held, 1) * np.where(powers > 1, held, 1)).prod(axis=0)


def range_of_all_slices(scene: Scene, output: int) -> Interval | None:
    """The range of the target, or else of a small network, over a domain of three or four inputs.

    An axis that spans it stands still while the slice moves, so that a surface is seen to rise and sink.
    """
    if len(scene.domain) not in SAMPLES or scene.view.window or scene.plane or scene.samples:
        return None
    if scene.function:
        return _sampled_range(scene.function, scene.domain, output)
    small = scene.network.outputs and scene.network.parameter_count <= MOST_PARAMETERS
    return _sampled_range(scene.network, scene.domain, output) if small else None


@lru_cache(maxsize=2)
def _sampled_range(function: Function, domain: Domain, output: int) -> Interval | None:
    values = function.on_grid(*(np.linspace(*side, SAMPLES[len(domain)]) for side in domain))[..., output]
    values = values[np.isfinite(values)]
    return (float(values.min()), float(values.max())) if values.size else None


@dataclass(frozen=True)
class SlicedTarget:
    target: Continuum
    axes: tuple[int, ...]
    fixed: tuple[float, ...]

    def __call__(self, points: ArrayLike) -> Floats:
        table = np.asarray(points, float)
        return self._evaluate(list(table.T), table.shape[:1])

    def on_grid(self, *axes: ArrayLike) -> Floats:
        lines = [np.asarray(axis, float) for axis in axes]
        return self._evaluate(list(np.meshgrid(*lines, indexing="ij", sparse=True)), tuple(map(len, lines)))

    def _evaluate(self, plotted: list[Floats], shape: tuple[int, ...]) -> Floats:
        along = dict(zip(self.axes, plotted, strict=True))
        return self.target.evaluate([along.get(k, np.array([x])) for k, x in enumerate(self.fixed)], shape)
