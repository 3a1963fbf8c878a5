"""The line that a single unit draws between two classes, and the handles by which it is moved and turned."""

from dataclasses import dataclass
from functools import partial
from math import floor, log10

import numpy as np

from explorer.arrays import Floats
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext
from explorer.figures.marks import Curve, Handle, Mark, Point, Polygons
from explorer.figures.samples import section
from explorer.network import edits
from explorer.network.groups import Group
from explorer.network.network import Network

ARROW, LEVER = 0.13, 0.16
"""Lengths, in windows: of the arrow to the side that fires, and from the middle to a turning handle."""


@dataclass(frozen=True, eq=False)
class UnitPlane:
    """weights · x + bias = 0, over the plotted inputs."""

    weights: Floats
    bias: float


def first_layer(network: Network) -> list[Group]:
    """The groups that weigh the inputs alone."""
    first = network.groups[0].id
    return [group for group in network.weighted if [link.source for link in group.links] == [first]]


def planes(context: PlotContext, group: Group, axes: tuple[int, ...]) -> list[UnitPlane]:
    """Where each unit of a first-layer group turns: an output at ½, a hidden one at a sum of 0."""
    weights = group.links[0].weights
    weights = weights if isinstance(weights, np.ndarray) else weights.toarray()
    held = np.array(context.scene.fixed)
    held[list(axes)] = 0
    level = (group.activation.spec.halfway or 0) if group.role == "output" else 0
    return list(map(UnitPlane, weights[list(axes)].T, (group.bias + held @ weights - level).tolist()))


def single_unit(context: PlotContext, axes: tuple[int, ...]) -> UnitPlane | None:
    """The network's boundary, if the network is one unit that tells two classes apart."""
    network, samples = context.network, context.scene.samples
    if not (samples and samples.classes and network.outputs == 1 and not network.hidden_units):
        return None
    if context.scene.plane:  # A drag of the line could not say which of the weights to change.
        return None
    groups = [group for group in first_layer(network) if group.activation.spec.halfway is not None]
    return planes(context, groups[0], axes)[0] if groups else None


def line_marks(context: PlotContext, line: UnitPlane) -> tuple[list[Mark], tuple[Handle, ...]]:
    ends, span = section(line.weights, line.bias, context.scene.window), np.ptp(context.scene.window, axis=1)
    if not len(ends):
        return [], ()
    normal = line.weights * span / abs(line.weights * span).max()
    normal /= np.hypot(*normal)
    middle, out, along = ends.mean(axis=0), normal * span, normal[::-1] * [-1, 1] * span
    tip, ink = middle + ARROW * out, context.theme.ink
    head = tip + np.array([[0.02, 0], [-0.012, 0.014], [-0.012, -0.014]]) @ [out, along]
    marks: list[Mark] = [
        Curve(ends, ink, 2.6, label="fires on the arrow's side"),
        Curve(np.array([middle, tip]), ink, 1.8),
        Polygons(head[None], ink),
    ]
    # On the arrow, since the line itself often runs through a corner, which must stay in reach.
    grip = middle + 0.6 * ARROW * out
    handles = [Handle(tuple(grip.tolist()), "both", "threshold", partial(_shift_line, line, grip))]
    for way in (-1, 1):
        at = tuple((middle + way * LEVER * along).tolist())
        handles.append(Handle(at, "both", "angle", partial(_turn_line, line, middle, way)))
    return marks, tuple(handles)


def step_handles(context: PlotContext, step: UnitPlane) -> tuple[Handle, ...]:
    """The handle of a unit with one input, whose boundary is a point."""
    ends = section(step.weights, step.bias, context.scene.window)
    return tuple(Handle((float(at[0]), 0.5), "x", "threshold", partial(_shift_line, step, at)) for at in ends)


def _shift_line(line: UnitPlane, start: Floats, scene: Scene, to: Point) -> Scene:
    bias = line.bias - float(line.weights @ (to[: len(start)] - start))
    return _with_plane(scene, line, UnitPlane(line.weights, bias))


def _turn_line(line: UnitPlane, pivot: Floats, way: int, scene: Scene, to: Point) -> Scene:
    """Turns the line about a pivot. The weights keep their length, and so a sigmoid its steepness."""
    span = np.ptp(scene.window, axis=1)
    along, length = way * (to - pivot) / span, np.hypot(*(line.weights * span))
    if not along.any():
        return scene
    exact = along[::-1] * [1, -1] / np.hypot(*along) * length / span
    weights = np.array([_round_nicely(w, length / side / 25) for w, side in zip(exact, span, strict=True)])
    return _with_plane(scene, line, UnitPlane(weights, -float(weights @ pivot)))


def _with_plane(scene: Scene, old: UnitPlane, new: UnitPlane) -> Scene:
    network = scene.plotted.network
    (unit,), sources = first_layer(network), network.groups[0].neurons[list(scene.axes)]
    reach = float(np.hypot.reduce(abs(old.weights) * np.ptp(scene.window, axis=1)))
    bias = _round_nicely(unit.bias[0] + new.bias - old.bias, reach / 100)
    network = edits.set_biases(network, unit.neurons, bias)
    if new.weights is not old.weights:
        network = edits.connect(network, sources, unit.neurons)
        network = edits.set_weights(network, sources, unit.neurons, new.weights)
    return scene.with_network(network)


def _round_nicely(value: float, coarsest: float) -> float:
    """Rounds to a multiple of 1, 2 or 5 times a power of ten."""
    power = 10.0 ** floor(log10(coarsest))
    step = max(m * power for m in (1, 2, 5) if m == 1 or m * power <= coarsest)
    return float(f"{round(value / step) * step:.12g}") + 0.0
