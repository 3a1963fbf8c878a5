"""The names of neurons, which the diagram, the controls and the equations share."""

from itertools import combinations

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Ints
from explorer.document.scene import Scene
from explorer.network.caching import cached_by_network
from explorer.network.graph import ROLES, graph
from explorer.network.groups import Group, Role
from explorer.network.network import Network
from explorer.words import SUBSCRIPTS

DIGITS = "₀₁₂₃₄₅₆₇₈₉"
MOST_LIFTED = 5


def neuron_names(scene: Scene, ids: ArrayLike) -> list[str]:
    """Names inputs as on the axes, lifts as x² or xy, and the rest in order of id: h₁, h₂, … and out."""
    wanted, members = np.asarray(ids, int).ravel(), by_role(scene.network)
    names, inputs = [""] * len(wanted), scene.names
    # A formula may call its inputs h₁ and h₂.
    stems = {"hidden": "hid" if any(name[0] == "h" for name in inputs) else "h", "output": "out"}
    for role, own in members.items():
        ranks = np.searchsorted(own, wanted)
        here = np.flatnonzero(np.searchsorted(own, wanted, "right") > ranks)
        for place, rank in zip(here.tolist(), ranks[here].tolist(), strict=True):
            if role == "lift":
                names[place] = _product(neuron_names(scene, graph(scene.network).factors(own[rank])))
                continue
            number = "" if role == "output" and len(own) == 1 else str(rank + 1).translate(SUBSCRIPTS)
            names[place] = inputs[rank] if role == "input" else stems[role] + number
    return names


def missing_lifts(scene: Scene) -> dict[tuple[int, int], str]:
    """The names of the products that could be added: of a few selected inputs, or else of the first few."""
    flat = graph(scene.network)
    inputs = flat.with_role("input")
    places = (np.flatnonzero(np.isin(inputs, scene.selected)).tolist() or [*range(len(inputs))])[:MOST_LIFTED]
    present = {tuple(inputs.searchsorted(flat.factors(lift))) for lift in flat.with_role("lift")}
    pairs = [*zip(places, places, strict=True), *combinations(places, 2)]
    return {pair: _product([scene.names[k] for k in pair]) for pair in pairs if pair not in present}


def group_of(network: Network, neuron: int) -> Group:
    """The group that holds a neuron, found by bisection."""
    return next(g for g in network.groups if neuron in g.neurons[g.neurons.searchsorted(neuron) :][:1])


def _product(factors: list[str]) -> str:
    if len(factors) == 2 and factors[0] == factors[1]:
        return factors[0] + "²"
    return ("" if all(len(name.rstrip(DIGITS)) == 1 for name in factors) else "·").join(factors) or "1"


@cached_by_network(2)
def by_role(network: Network) -> dict[Role, Ints]:
    """The ascending ids of the neurons of each role."""
    return {role: network.with_role(role) for role in ROLES}
