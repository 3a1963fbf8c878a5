"""What is plotted besides the output: the selected neuron or block, or a target that stands alone."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from explorer.arrays import Floats, Ints
from explorer.constructions.blocks import TITLES
from explorer.constructions.recipe import Subcircuit
from explorer.document.arrangement import selected_subcircuit
from explorer.document.id_runs import runs
from explorer.figures.context import PlotContext
from explorer.figures.diagram.captions import describe_activation
from explorer.figures.names import group_of, neuron_names
from explorer.network.network import Network
from explorer.targets.data import Data


@dataclass(frozen=True)
class Overlay:
    title: str
    brief: str
    """A short title, for an axis or a small map."""
    values: Callable[..., Floats]
    """Coordinates along each plotted input → a value at each point of their grid."""


def overlays(context: PlotContext) -> list[Overlay]:
    """A block's contribution; or a neuron before its activation, if that changes anything, and after."""
    scene, ids, sliced = context.scene, context.scene.selected, context.sliced
    if step := selected_subcircuit(scene):
        return [
            Overlay(f"What the block for {step.text} gives", "block", partial(_step_values, context, step))
        ]
    if not 0 < len(ids) <= 5:
        return []
    for part in scene.model.parts:
        if part.block and part.neurons == runs(ids):
            title = f"What the selected {TITLES[part.block.kind].replace('Step', 'step')} gives"
            return [Overlay(title, "block", partial(_contribution, sliced, *part.block.exits(ids)))]
    if len(ids) > 1:
        return []
    group = group_of(context.network, ids[0])
    (own,) = neuron_names(scene, ids)
    if group.role == "input":
        index = int(np.searchsorted(group.neurons, ids[0]))
        return [Overlay(f"Input {own}", own, partial(_input_values, context, index))]

    def values(activated: bool, *axes: Floats) -> Floats:
        return sliced.unit_values(ids, *axes, activated=activated)[..., 0]

    name = describe_activation(group.activation.name)
    if group.activation.name == "identity":
        return [Overlay(f"Neuron {own}, which is linear", own, partial(values, True))]
    return [
        Overlay(f"Neuron {own} {when} its {name}", f"{own} {when}", partial(values, when == "after"))
        for when in ("before", "after")
    ]


def target_overlay(context: PlotContext) -> Overlay | None:
    """The target by itself, for a network with no output to compare it with."""
    target = context.target
    if not (target and context.scene.view.show_target):
        return None
    return Overlay("Target", "target", lambda *axes: target.on_grid(*axes)[..., 0])


def empty_plot_hint(context: PlotContext) -> str:
    """What to do next, while there is nothing to see."""
    network, data = context.network, context.scene.target
    if isinstance(data, Data) and len(data.points) and not (network.outputs or network.hidden_units):
        return ""  # The points are worth seeing by themselves.
    if not network.outputs:
        return "No output yet: add one in the Network panel"
    if not any(group.links for group in network.groups if group.role == "output"):
        return "Wire the output in the Network panel"
    return ""


def _contribution(network: Network, exits: Ints, heights: Floats, *axes: Floats) -> Floats:
    return network.unit_values(exits, *axes) @ heights


def _step_values(context: PlotContext, step: Subcircuit, *axes: Floats) -> Floats:
    exits, weights = np.array(step.exits), np.array(step.weights)
    inputs = context.network.groups[0].neurons
    given = np.isin(exits, inputs)
    values: Floats = _contribution(context.sliced, exits[~given], weights[~given], *axes) + step.offset
    for index, weight in zip(np.searchsorted(inputs, exits[given]).tolist(), weights[given], strict=True):
        values += weight * _input_values(context, index, *axes)
    return values


def _input_values(context: PlotContext, index: int, *axes: Floats) -> Floats:
    scene, grid = context.scene, np.meshgrid(*axes, indexing="ij")
    if plane := scene.plane:
        u, v = (each[index] for each in plane.directions)
        return plane.origin[index] + u * grid[0] + v * grid[1]
    return grid[scene.axes.index(index)] if index in scene.axes else np.full_like(grid[0], scene.fixed[index])
