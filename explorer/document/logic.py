"""Edits of truth tables, and of the threshold units that compute them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Floats
from explorer.constructions.boolean import unit
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.network.graph import graph
from explorer.network.network import Network
from explorer.network.substitution import substituted
from explorer.targets.expressions import PRESETS, preset
from explorer.targets.truth import TruthTable


@dataclass(frozen=True, eq=False)
class ThresholdUnit:
    """A unit that fires when weights · inputs ≥ threshold."""

    weights: Floats
    threshold: float

    def convert_inputs(self, signed: bool) -> "ThresholdUnit":
        """The same unit for inputs of ±1 rather than 0 and 1, or the other way."""
        total = float(self.weights.sum())
        if signed:
            return ThresholdUnit(self.weights / 2, self.threshold - total / 2)
        return ThresholdUnit(self.weights * 2, self.threshold + total)

    @property
    def network(self) -> Network:
        return unit(self.weights, self.threshold)

    def as_mcculloch_pitts(self) -> "ThresholdUnit":
        """The nearest such unit, for inputs of 0 and 1. A negative weight becomes an inhibitory input."""
        most = len(self.weights) + 1.0
        weights = np.where(self.weights < 0, -most, 1.0)
        return ThresholdUnit(weights, float(np.clip(np.ceil(self.threshold), 0, most)))

    @property
    def is_mcculloch_pitts(self) -> bool:
        own = self.as_mcculloch_pitts()
        return np.array_equal(own.weights, self.weights) and own.threshold == self.threshold


def new_table() -> Document:
    """A document with the table of OR, and a McCulloch-Pitts unit whose threshold is still that of AND."""
    table = named_preset("OR", 2)
    return Document(Scene(table, table.domain, Model(network=unit(np.ones(2), 2)), View(thresholds=True)))


def table_of(scene: Scene) -> TruthTable | None:
    return scene.target if isinstance(scene.target, TruthTable) else None


def has_two_classes(scene: Scene) -> bool:
    return bool(scene.samples and len(scene.samples.classes) == 2 and len(scene.samples.points))


def unit_of(scene: Scene) -> ThresholdUnit | None:
    """The network as a ThresholdUnit, if it is one step unit on the target's inputs."""
    network, samples = scene.model.network, scene.samples
    if not (network and samples and network.inputs == samples.inputs == len(network.neurons) - 1):
        return None
    last = network.groups[-1]
    if last.role != "output" or last.activation.name != "step":
        return None
    links, weights = graph(network).links, np.zeros(network.inputs)
    weights[np.searchsorted(network.groups[0].neurons, links["source"])] = links["weight"]
    return ThresholdUnit(weights, 0.0 - float(last.bias[0]))


def with_logic_network(scene: Scene, network: Network) -> Scene:
    """Replaces the network of a scene whose target has rows, and lays the new one out afresh."""
    assert scene.samples
    fresh = scene.with_model(Model(network=network))
    return fresh.with_target(scene.target, scene.domain[: scene.samples.inputs])


def with_unit(scene: Scene, new: ThresholdUnit) -> Scene:
    """Makes the network this one unit. A unit that is there already keeps its place in the diagram."""
    network = new.network
    if unit_of(scene) and np.array_equal(scene.network.neurons, network.neurons):
        return scene.with_network(network)
    return with_logic_network(scene, network)


def with_table(scene: Scene, table: TruthTable) -> Scene:
    """Sets the truth table. A network that does not fit it is replaced with a McCulloch-Pitts unit."""
    network = scene.model.network
    if scene.samples and network and (network.inputs, network.outputs) == (table.inputs, 1):
        return scene.with_target(table, scene.domain if table_of(scene) else table.domain)
    fresh = ThresholdUnit(np.ones(table.inputs), table.inputs)
    fresh = fresh.convert_inputs(True) if table.signed else fresh
    scene = scene.with_model(Model(network=network)).with_target(table, table.domain)
    return with_logic_network(scene, fresh.network)


def toggle_row(scene: Scene, row: int) -> Scene:
    table = table_of(scene)
    assert table
    column = table.column[:row] + "10"[int(table.column[row])] + table.column[row + 1 :]
    return scene.with_rows(replace(table, column=column, expression=""))


def named_preset(name: str, inputs: int) -> TruthTable:
    """A preset's table, with an expression that names it, since two presets may have the same table."""
    table = preset(name, inputs)
    return replace(table, expression=f"{name.lower()}({', '.join(table.names(inputs))})")


def preset_of(table: TruthTable) -> str | None:
    named = (name for name in PRESETS if table.expression.startswith(f"{name.lower()}("))
    return next((name for name in named if named_preset(name, table.inputs).text == table.text), None)


def resize_table(table: TruthTable, inputs: int) -> TruthTable:
    """Changes the number of inputs. Except in a preset, new ones are ignored and removed ones are off."""
    if name := preset_of(table):
        return replace(named_preset(name, inputs), signed=table.signed)
    more = inputs - table.inputs
    column = "".join(bit * 2**more for bit in table.column) if more > 0 else table.column[:: 2**-more]
    return TruthTable(column, table.signed)


def with_signs(scene: Scene, signed: bool) -> Scene:
    """Switches the inputs between 0, 1 and ±1, and adjusts the network so that no row's output changes."""
    table, network = table_of(scene), scene.network
    if not table or table.signed == signed:
        return scene
    # x = (s + 1)/2, and s = 2x − 1.
    network = substituted(network, table.inputs, *((0.5, 0.5) if signed else (2.0, -1.0)))
    table, row = replace(table, signed=signed), chosen_row(scene)
    scene = scene.with_network(network).with_target(table, table.domain + scene.domain[table.inputs :])
    return scene.with_view(**at_row(scene, row))


def at_row(scene: Scene, row: int | None) -> dict[str, Any]:
    """The changes to the view that choose a row, or none: the probe, and a slice that holds it."""
    if row is None or not scene.samples:
        return {"probe": None}
    point = (*scene.samples.points[row].tolist(), *scene.fixed[scene.samples.inputs :])
    return {"probe": point, "fixed": point}


def chosen_row(scene: Scene) -> int | None:
    table, probe = table_of(scene), (scene.view.probe or ())
    if not table or len(probe) < table.inputs or set(probe[: table.inputs]) - {1, -int(table.signed)}:
        return None
    return int("".join("01"[x == 1] for x in probe[: table.inputs]), 2)
