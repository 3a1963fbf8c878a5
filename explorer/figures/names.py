"""What neurons are called, alike in the diagram, the controls and the equations."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from explorer.arrays import Ints
from explorer.document.document import Scene
from explorer.network.groups import Role
from explorer.network.network import Network

DIGITS = "₀₁₂₃₄₅₆₇₈₉"
_LOWERED = str.maketrans("0123456789", DIGITS)


def neuron_names(scene: Scene, ids: ArrayLike) -> list[str]:
    """Inputs as on the axes, then h₁, h₂, … and out (or out₁, out₂, …), each in the order of their ids."""
    wanted, members = np.asarray(ids, int).ravel(), by_role(scene.network)
    names, inputs = [""] * len(wanted), scene.names
    # A formula may call its inputs h₁ and h₂.
    stems = {"hidden": "hid" if any(name[0] == "h" for name in inputs) else "h", "output": "out"}
    for role, own in members.items():
        ranks = np.searchsorted(own, wanted)
        here = np.flatnonzero(np.searchsorted(own, wanted, "right") > ranks)
        for place, rank in zip(here.tolist(), ranks[here].tolist(), strict=True):
            number = "" if role == "output" and len(own) == 1 else str(rank + 1).translate(_LOWERED)
            names[place] = inputs[rank] if role == "input" else stems[role] + number
    return names


@lru_cache(maxsize=2)
def by_role(network: Network) -> dict[Role, Ints]:
    """The ascending ids of the inputs, the hidden neurons and the outputs."""
    roles: tuple[Role, ...] = ("input", "hidden", "output")
    parts = {role: [g.neurons for g in network.groups if g.role == role] for role in roles}
    return {role: np.sort(np.concatenate([np.empty(0, int), *parts[role]]), kind="stable") for role in roles}
