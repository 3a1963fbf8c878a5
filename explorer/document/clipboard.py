"""Copies of neurons, and the JSON in which the clipboard holds them."""

from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace

from explorer.arrays import Ints
from explorer.constructions.blocks import Block
from explorer.constructions.dense import check_inputs
from explorer.document.arrangement import free_place, parts_holding, parts_of
from explorer.document.building import plug_in_block, with_selection
from explorer.document.id_runs import among, runs
from explorer.document.model import Part
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.network import edits
from explorer.network.activations import Activation
from explorer.network.curves import ActivationCurve
from explorer.network.graph import (
    INPUT,
    KINDS,
    LINK,
    NEURON,
    OUTPUT,
    ROLES,
    Graph,
    RecordArray,
    coded,
    ends,
    graph,
    grouped,
    key,
    table,
)
from explorer.network.groups import Role

MOST_ROWS = 100_000
"""The most neurons and links that a copy holds, counted together."""
MOST_PARTS = 500
MOST_KNOTS = 150_000
RowIndex = Annotated[int, Meta(ge=0, lt=MOST_ROWS)]
Coordinate = Annotated[float, Meta(ge=-1e9, le=1e9)]


class _ClipActivation(Struct, frozen=True, omit_defaults=True):
    name: str
    slope: float
    curve: RowIndex | None = None
    """An index into the clip's curves."""


class _ClipCurve(Struct):
    knots: list[float]
    values: list[float]
    slopes: list[float] | None = None


class _ClipPart(Struct):
    neurons: Annotated[list[tuple[Role, _ClipActivation, float]], Meta(min_length=1)]
    """The role, activation and bias of each."""
    at: tuple[Coordinate, Coordinate]
    block: Block | None


class _Clip(Struct):
    format: Literal["nn-explorer neurons"]
    parts: Annotated[list[_ClipPart], Meta(min_length=1, max_length=MOST_PARTS)]
    links: list[tuple[RowIndex, RowIndex, float]]
    """The neurons are numbered from 0, through all parts."""
    factors: list[tuple[RowIndex, RowIndex, float]] = []
    """The links into lifts from inputs that were not copied, which go by their place among the inputs."""
    frozen: list[tuple[RowIndex, RowIndex]] = []
    curves: list[_ClipCurve] = []


def copy_neurons(scene: Scene, ids: Ints) -> str:
    """The clipboard's JSON for these neurons and the links among them."""
    flat = graph(scene.network)
    links = flat.between(ids[:MOST_ROWS], ids[:MOST_ROWS])
    if len(ids) + len(links) > MOST_ROWS or len(parts_holding(scene, ids)) > MOST_PARTS:
        raise InputError(f"A copy holds up to {MOST_ROWS:,} neurons and links, in {MOST_PARTS} parts.")
    order = _ids_by_part(scene, ids)
    links = _renumber_links(links, order, np.arange(len(order)))
    parts, used = [], np.setdiff1d(flat.rows(ids)["curve"], [0]).tolist()
    if sum(len(flat.curves[key].knots) for key in used) > MOST_KNOTS:
        raise InputError(f"A copy holds curves of up to {MOST_KNOTS:,} knots in all. Select fewer neurons.")
    numbers = {key: number for number, key in enumerate(used)}
    for part in parts_holding(scene, ids):
        rows = flat.rows(among(part.neurons, ids)).tolist()
        neurons = [
            (ROLES[role], _ClipActivation(KINDS[kind], slope, numbers.get(curve)), bias)
            for _, role, kind, slope, curve, bias in rows
        ]
        parts.append(_ClipPart(neurons, part.at, part.block if len(rows) == part.size else None))
    inputs = flat.with_role("input")
    factors = flat.between(np.setdiff1d(inputs, ids), np.intersect1d(ids, flat.with_role("lift")))
    places = np.searchsorted(inputs, factors["source"])
    factors = _renumber_links(factors, order, np.arange(len(order)))
    factors["source"] = places
    frozen = _frozen_links(scene)
    frozen = frozen[np.isin(frozen["source"], ids) & np.isin(frozen["target"], ids)]
    pairs = _renumber_links(frozen, order, np.arange(len(order)))[["source", "target"]].tolist()
    curves = [_ClipCurve(*(column.tolist() for column in flat.curves[key].columns)) for key in used]
    clip = _Clip("nn-explorer neurons", parts, links.tolist(), factors.tolist(), pairs, curves)
    return msgspec.json.encode(clip).decode()


def paste_neurons(scene: Scene, text: str) -> Scene:
    """Adds the copied neurons. A single block is linked in, as a new one would be."""
    scene, new = _insert_clip(scene, text)
    first, *others = parts_holding(scene, new)
    return plug_in_block(scene, first.block, new) if first.block and not others else scene


def duplicate_neurons(scene: Scene, ids: Ints) -> Scene:
    """Adds copies of these neurons, linked to the rest of the network as the originals are."""
    flat, order = graph(scene.network), _ids_by_part(scene, ids)
    scene, new = _insert_clip(scene, copy_neurons(scene, ids))
    frozen = _renumber_links(_frozen_links(scene), order, new)
    links = flat.tunable(np.concatenate([flat.between(ids, None), flat.between(None, ids)]))
    links = _renumber_links(links, order, new)
    network = edits.connect(scene.network, links["source"], links["target"], links["weight"])
    return scene.with_network(edits.set_frozen(network, frozen["source"], frozen["target"]))


def _frozen_links(scene: Scene) -> RecordArray:
    return table(LINK, *ends(scene.network.frozen), 0)


def _insert_clip(scene: Scene, text: str) -> tuple[Scene, Ints]:
    if len(text) > 100 * MOST_ROWS + 75 * MOST_KNOTS:
        raise InputError("The clipboard holds too much to be a copy of neurons.")
    try:
        clip = msgspec.json.decode(text, type=_Clip)
        curves = [ActivationCurve(each.knots, each.values, each.slopes) for each in clip.curves]
        listed = [neuron for part in clip.parts for neuron in part.neurons]
        kinds = {
            kind: Activation(kind.name, kind.slope, None if kind.curve is None else curves[kind.curve])
            for kind in {kind for _, kind, _ in listed}
        }
    except (ValueError, IndexError, RecursionError, msgspec.MsgspecError) as error:
        raise InputError("The clipboard holds no neurons that were copied from a network.") from error
    flat, new = graph(scene.network), edits.free_ids(scene.network, len(listed))
    rows = [(ROLES.index(role), *coded(kinds[kind]), bias) for role, kind, bias in listed]
    neurons = np.array([(n, *row) for n, row in zip(new, rows, strict=True)], NEURON)
    links, roles = np.array(clip.links, LINK), neurons["role"]
    frozen = np.array(clip.frozen, int).reshape(-1, 2)
    if (np.maximum(links["source"], links["target"]) >= len(new)).any() or (frozen >= len(new)).any():
        raise InputError("The clipboard links a neuron that it does not hold.")
    if (roles[links["source"]] == OUTPUT).any():
        raise InputError("An output feeds nothing.")
    check_inputs(scene.network.inputs + int(np.count_nonzero(roles == INPUT)))
    edits.check_size(0, len(flat.links) + len(links))
    factors, inputs = np.array(clip.factors, LINK), flat.with_role("input")
    if (factors["source"] >= len(inputs)).any() or (factors["target"] >= len(new)).any():
        raise InputError("The clipboard holds a lift of an input that this network does not have.")
    factors["source"], factors["target"] = inputs[factors["source"]], new[factors["target"]]
    links = np.concatenate([_renumber_links(links, np.arange(len(new)), new), factors])
    held = np.union1d(scene.network.frozen, key(*new[frozen.T]))
    tables = np.concatenate([flat.neurons, neurons]), np.concatenate([flat.links, links])
    network = grouped(Graph.of(*tables, held, [*flat.curves.values(), *curves]))

    owned = np.split(new, np.cumsum([len(part.neurons) for part in clip.parts])[:-1])
    parts = [Part(runs(own), part.at, part.block) for own, part in zip(owned, clip.parts, strict=True)]
    return with_selection(scene.with_network(network, _place_below(parts_of(scene), parts)), new), new


def _place_below(old: tuple[Part, ...], new: list[Part]) -> tuple[Part, ...]:
    """The old parts and the new ones, which are moved down together until they cover no other."""
    while (drop := max(free_place(old, part).at[1] - part.at[1] for part in new)) > 0.5:
        new = [replace(part, at=(part.at[0], part.at[1] + drop)) for part in new]
    return (*old, *new)


def _ids_by_part(scene: Scene, ids: Ints) -> Ints:
    return np.concatenate([among(part.neurons, ids) for part in parts_holding(scene, ids)])


def _renumber_links(links: RecordArray, old: Ints, new: Ints) -> RecordArray:
    links, order = links.copy(), np.argsort(old)
    for end in (links["source"], links["target"]):
        inside = np.isin(end, old)
        end[inside] = new[order[np.searchsorted(old, end[inside], sorter=order)]]
    return links
