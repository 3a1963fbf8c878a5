"""Which neurons span the spaces before and after a layer, and the planes that units draw in them."""

from dataclasses import dataclass

import numpy as np

from explorer.arrays import Floats, Ints, distinct
from explorer.document.scene import Scene
from explorer.network.graph import OUTPUT, graph
from explorer.network.network import Network


@dataclass(frozen=True, eq=False)
class LayerChoice:
    """A hidden layer and the neurons around it, all by id."""

    layers: list[Ints]
    index: int
    before: Ints
    """What feeds the layer."""
    offered: Ints
    """The layer, and whatever else the next unit reads."""
    after: Ints
    """Up to three of those."""
    following: int | None
    """The next unit."""


def layers(network: Network) -> list[Ints]:
    """The lifts, and then the hidden units of each depth."""
    depths: dict[int, int] = {}
    found: dict[int, list[Ints]] = {}
    for group in network.groups:
        depths[group.id] = max((depths[link.source] + 1 for link in group.links), default=0)
        if group.role in ("lift", "hidden") and group.links:
            found.setdefault(0 if group.role == "lift" else depths[group.id], []).append(group.neurons)
    return [np.sort(np.concatenate(found[depth])) for depth in sorted(found)]


def choose_layer(scene: Scene) -> LayerChoice:
    """The view's layer, which must exist. The next unit is selected, the plotted output or the first."""
    flat, view, every = graph(scene.network), scene.view, layers(scene.network)
    index = view.hidden_layer if 0 <= view.hidden_layer < len(every) else len(every) - 1
    layer = every[index]
    fed = distinct(flat.between(layer, None)["target"])
    wishes = np.concatenate([scene.selected, flat.with_role("output")[view.output :][:1], fed])
    following = next(iter(wishes[np.isin(wishes, fed)].tolist()), None)
    read = flat.between(None, [] if following is None else following)
    offered = np.union1d(layer, read["source"])
    after = np.array([unit for unit in dict.fromkeys(view.hidden_units) if unit in offered][:3], int)
    if len(after) < min(len(offered), 3):
        # Those that count for the next unit come first, so that its plane can be drawn.
        idle = ~np.isin(offered, read["source"][read["weight"] != 0])
        after = np.sort(offered[np.argsort(idle, kind="stable")[:3]])
    return LayerChoice(every, index, distinct(flat.between(None, layer)["source"]), offered, after, following)


def boundary(network: Network, unit: int, axes: Ints) -> tuple[Floats, float] | None:
    """w and b, where w · (these neurons' values) + b = 0 is the unit's z = 0; for a lone output, its ½.

    None if it has no such plane, as when it is a lift or a softmax, or reads other neurons too.
    """
    flat = graph(network)
    links, row = flat.between(None, unit), flat.rows(unit)
    if unit in flat.with_role("lift") or links["weight"][~np.isin(links["source"], axes)].any():
        return None
    decides = row["role"] == OUTPUT and network.outputs == 1
    level = flat.activation(unit).spec.halfway if decides else 0
    if level is None or flat.activation(unit).joint:
        return None
    return (axes[:, None] == links["source"]) @ links["weight"], float(row["bias"] - level)
