"""Edits of a scene's links. A block is wired by its ports, with the weights that its numbers give."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Floats, Ints, distinct
from explorer.constructions.blocks import Block
from explorer.constructions.dense import HIDDEN_SPREAD, OUTPUT_SPREAD, scattered, seeded
from explorer.document import tuning
from explorer.document.arrangement import members, parts_holding, parts_of, with_parts
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.network import edits
from explorer.network.graph import LINK, OUTPUT, RecordArray, graph, keys, table

LinkPairs: TypeAlias = Sequence[tuple[int, int]]
"""Links, each by its source and its target."""


def refusal(scene: Scene, sources: Ints, targets: Ints, port: int | None = None) -> str:
    """Why `add_links` would refuse; empty if it would not."""
    try:
        _check_links(scene, sources, targets, port)
    except InputError as error:
        return str(error)
    return ""


def add_links(scene: Scene, sources: Ints, targets: Ints, port: int | None = None) -> Scene:
    """Links every source to every target. One link gets the weight 1, and several get seeded ones.

    Without a `port`, the sources take a block's ports in turn, from the first that is free.
    """
    flat, (links, sources, targets) = graph(scene.network), _check_links(scene, sources, targets, port)
    network = scene.network
    weights: Floats = np.ones((len(sources), len(targets)))
    if weights.size > 1:
        weights, biases = weights_into(scene, sources, targets)
        # Only a neuron that is fed for the first time, and has no bias yet, gets one.
        fresh = ~np.isin(targets, flat.between(None, targets)["target"]) & (flat.rows(targets)["bias"] == 0)
        network = edits.set_biases(network, targets[fresh], biases[fresh])
    links = np.concatenate([links, table(LINK, sources[:, None], targets, weights)])
    network = edits.connect(network, links["source"], links["target"], links["weight"])
    return scene.with_network(network, parts_of(scene))


def remove_links(scene: Scene, pairs: LinkPairs | Ints) -> Scene:
    network = edits.disconnect(scene.network, *np.reshape(pairs, (-1, 2)).T)
    return scene.with_view(selected_links=()).with_network(network, parts_of(scene))


def with_strength(scene: Scene, pairs: LinkPairs, value: float) -> Scene:
    """Sets what a line of the diagram stands for: a weight, or a block's height or steepness."""
    source, target = np.array(pairs[0])[:, None]
    for ids, number in ((source, "height"), (target, "steepness")):
        part = next(iter(parts_holding(scene, ids)), None)
        if part and part.block and (number == "height" or part.block.kind != "hinge"):
            block = replace(part.block, **{number: value})
            return tuning.with_block(with_parts(scene, parts_of(scene)), parts_of(scene).index(part), block)
    return tuning.with_weights(scene, source, target, value)


def weights_into(scene: Scene, sources: Ints, targets: Ints) -> tuple[Floats, Floats]:
    """Seeded weights and biases, for the values that the sources take in the domain."""
    flat, network = graph(scene.network), scene.plotted.network
    random = np.random.default_rng([sources[0], targets[0]])
    points = scattered(scene.domain, random)
    samples = network.units_at(sources, points)
    # A source that hardly varies, as an unwired one, would otherwise get a huge weight.
    samples += random.normal(0, 0.1, samples.shape) * ~np.isin(sources, flat.with_role("input"))
    last = (flat.rows(targets)["role"] == OUTPUT).all()
    return seeded(samples, len(targets), OUTPUT_SPREAD if last else HIDDEN_SPREAD, random)


def _check_links(
    scene: Scene, sources: Ints, targets: Ints, port: int | None
) -> tuple[RecordArray, Ints, Ints]:
    """Refuses links that cannot be made. Gives those of blocks, and the sources and targets in no block."""
    flat = graph(scene.network)
    if reason := edits.refusal(scene.network, sources, targets):
        raise InputError(reason)
    edits.check_size(0, scene.network.link_count + len(sources) * len(targets))
    (senders, sources), (receivers, targets) = _split_blocks(scene, sources), _split_blocks(scene, targets)
    if senders and receivers:
        raise InputError("A block cannot feed a block. Open one of them first.")
    rows = [np.empty(0, LINK)]
    for block, ids in senders:
        exits, heights = block.exits(ids)
        rows.append(table(LINK, exits[:, None], targets, heights[:, None]))
    for block, ids in receivers:
        ports = [block.entries(ids, k) for k in range(len(block.position))]
        first = int(np.argmin([len(flat.between(None, fed)) for fed, _ in ports])) if port is None else port
        for k, (fed, weight) in enumerate(ports):
            turn = (k - first if len(sources) == 1 else k) % len(ports)
            rows.append(table(LINK, sources[turn :: len(ports), None], fed, weight))
    links = np.concatenate(rows)
    if not len(sources) * len(targets) and np.isin(keys(links), keys(flat.links)).all():
        raise InputError("They are linked already.")
    return links, sources, targets


def _split_blocks(scene: Scene, ids: Ints) -> tuple[list[tuple[Block, Ints]], Ints]:
    """The blocks among these neurons, and the neurons that are in none."""
    blocks = [(part.block, members(scene, part)) for part in parts_holding(scene, ids) if part.block]
    inside = [neuron for _, own in blocks for neuron in own]
    return blocks, np.setdiff1d(distinct(ids), inside, assume_unique=True)
