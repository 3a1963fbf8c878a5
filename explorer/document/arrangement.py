"""Places the parts of a network on the canvas. Nothing here changes a weight or the recipe."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Domain, Ints, find
from explorer.constructions.recipe import Subcircuit
from explorer.document.id_runs import among, ascending_runs, runs
from explorer.document.model import Part, Recipe
from explorer.document.scene import Scene
from explorer.document.subcircuits import block_parts
from explorer.errors import InputError
from explorer.network.caching import cached_by_network
from explorer.network.graph import key
from explorer.network.network import Network
from explorer.targets.target import Target

CanvasPoint: TypeAlias = tuple[float, float]
ROW = 60
COLUMN = 180
PART_GAP = 24
"""The gap between two parts of a column."""
MOST_SHOWN = 10
"""A larger layer is collapsed to `COLLAPSED_ROWS` members, an ellipsis and its last member."""
COLLAPSED_ROWS = 5
MOST_UNGROUPED = 100
"""The largest layer that can be opened into single neurons."""
RISE = 50
"""The height from one unit of a cascade to the next."""
SHORT_CASCADE = 4
"""A cascade of up to so many units leaves room for its weights and biases."""
LANE = 20
"""The gap between the vertical lines on which a cascade's links climb to the members of one layer."""


def is_cascade(network: Network) -> bool:
    """Whether its hidden units are single, and they and the outputs read the inputs and the unit before.

    With fewer than three, only a frozen first unit tells it from a small network with skip links.
    """
    inputs, *others = network.groups
    hidden = [group for group in others if group.role == "hidden"]
    if not hidden or any(g.size != 1 for g in hidden) or any(g.role == "lift" for g in others):
        return False
    before = {inputs.id}
    for group in others:
        if not before <= {link.source for link in group.links}:
            return False
        before = {inputs.id, group.id} if group.role == "hidden" else before
    return len(hidden) > 2 or bool(np.isin(key(inputs.neurons, hidden[0].neurons), network.frozen).all())


def rows(part: Part) -> int:
    return 1 if part.is_block else part.size if part.size <= MOST_SHOWN else COLLAPSED_ROWS + 2


def row_at(part: Part, row: int, pitch: float = ROW) -> CanvasPoint:
    return part.at[0], part.at[1] + pitch * (row - (rows(part) - 1) / 2)


def members(scene: Scene, part: Part) -> Ints:
    return among(part.neurons, scene.network.neurons)


def parts_of(scene: Scene) -> tuple[Part, ...]:
    """The scene's parts, completed so that they hold every neuron once."""
    recipe, parts = scene.model.recipe, scene.model.parts
    if recipe and sum(part.size for part in parts) != len(scene.network.neurons):
        parts = _recipe_parts(scene.network, recipe, scene.target, scene.domain)  # Its network has changed.
    return _complete_parts(scene.network, parts)


def with_parts(scene: Scene, parts: Sequence[Part]) -> Scene:
    return replace(scene, model=replace(scene.model, parts=tuple(parts)))


def parts_holding(scene: Scene, ids: Ints) -> list[Part]:
    """The parts that hold any of these ascending ids."""
    return [part for part in parts_of(scene) if len(among(part.neurons, ids))]


def selected_subcircuit(scene: Scene) -> Subcircuit | None:
    """The block of a compiled formula whose neurons are just the selected ones, open or not."""
    selected, recipe = scene.view.selected, scene.model.recipe
    if not recipe or len(selected) != 1:
        return None
    return recipe.subcircuits(scene.target, scene.domain).get(range(*selected[0]))


def move_parts(scene: Scene, ids: Ints, dx: float, dy: float) -> Scene:
    """Moves the parts that hold these neurons, so a layer moves as one."""
    moving = set(parts_holding(scene, ids))
    parts = [replace(p, at=(p.at[0] + dx, p.at[1] + dy)) if p in moving else p for p in parts_of(scene)]
    return with_parts(scene, parts)


def covers_others(scene: Scene, ids: Ints) -> bool:
    """Whether a part that holds any of these neurons lies on a part that holds none."""
    own = parts_holding(scene, ids)
    return any(
        abs(other.at[0] - part.at[0]) < 0.8 * ROW
        and abs(other.at[1] - part.at[1]) < ROW * ((rows(part) + rows(other)) / 2 - 0.2)
        for other in set(parts_of(scene)) - set(own)
        for part in own
    )


def tidy_parts(scene: Scene) -> Scene:
    """Puts each part in the column after the last that feeds it, and keeps their order from top to bottom."""
    columns = columns_of(scene.network)
    stacks: dict[int, list[Part]] = {}
    for part in sorted(parts_of(scene), key=lambda part: part.at[1]):
        depths = [k for k, ids in enumerate(columns) if len(among(part.neurons, ids))]
        depth = depths[0] if part.is_block else depths[-1]
        stacks.setdefault(depth, []).append(part)
    places, centres = {}, _centres(scene.network, columns)
    for (x, middle), (_, stack) in zip(centres, sorted(stacks.items()), strict=False):
        heights = np.array([ROW * rows(part) + PART_GAP for part in stack])
        for part, y in zip(stack, heights.cumsum() - heights / 2 - heights.sum() / 2, strict=True):
            places[part] = (x, middle + float(y))
    return with_parts(scene, [replace(part, at=places[part]) for part in parts_of(scene)])


def layer_sizes(network: Network) -> list[int]:
    """How many neurons stand at each depth, from the inputs to the outputs. Lifts are not counted."""
    lifts = network.with_role("lift")
    return [size for ids in columns_of(network) if (size := len(ids) - len(find(ids, lifts)[1]))]


def free_place(parts: Sequence[Part], new: Part) -> Part:
    """The part, moved down until it covers no other."""
    x, y = new.at
    for other in sorted(parts, key=lambda part: part.at[1]):
        reach = ROW * (rows(new) + rows(other)) / 2 + PART_GAP
        if abs(other.at[0] - x) < 0.8 * ROW and abs(other.at[1] - y) < reach:
            y = other.at[1] + reach
    return replace(new, at=(x, y))


def ungroup_parts(scene: Scene, ids: Ints) -> Scene:
    """Splits the parts that hold these neurons into single ones, or a formula's blocks into their layers."""
    opening = parts_holding(scene, ids)
    parts: list[Part] = []
    if compiled := [part for part in opening if part.subcircuit]:
        return with_parts(scene, _open_subcircuits(scene, compiled))
    for part in opening:
        if part.size > MOST_UNGROUPED:
            raise InputError(f"Only layers of up to {MOST_UNGROUPED} can be opened into single neurons.")
        x, y = row_at(part, 0)
        places = [(x, y + (ROW + PART_GAP) * k) for k in range(part.size)]
        if part.block and part.block.kind == "tower2":
            alone = all(other.at[0] != x for other in parts_of(scene) if other != part)
            y -= 1.5 * (ROW + PART_GAP) * alone
            places = [(x - 50, y + (ROW + PART_GAP) * k) for k in range(4)]
            places.append((x + 60, y + 1.5 * (ROW + PART_GAP)))
        for neuron, at in zip(members(scene, part).tolist(), places, strict=True):
            parts.append(free_place(parts, Part(runs([neuron]), at)))
    # The others make way, so that the neurons stay together.
    for part in sorted(parts_of(scene), key=lambda part: part.at[1]):
        if part not in opening:
            parts.append(free_place(parts, part))
    return with_parts(scene, parts)


def _open_subcircuits(scene: Scene, opening: list[Part]) -> list[Part]:
    """Replaces these blocks with their layers, which hang from where each stood. The others make room."""
    parts, pitch = list(parts_of(scene)), 0.6 * COLUMN
    for neurons in (part.neurons for part in opening):
        block = next(part for part in parts if part.neurons == neurons)
        (x, y), groups = block.at, scene.network.groups
        layers = [Part(runs(own), (x, y)) for g in groups if len(own := among(neurons, g.neurons))]
        wider, taller = pitch * (len(layers) - 1), ROW * (max(map(rows, layers)) - 1) + PART_GAP
        parts = [
            replace(
                p, at=(p.at[0] + wider * (p.at[0] > x), p.at[1] + taller * (p.at[0] == x and p.at[1] > y))
            )
            for p in parts
            if p is not block
        ]
        parts += [replace(p, at=(x + pitch * k, y + (taller + PART_GAP) / 2)) for k, p in enumerate(layers)]
    return parts


def group_into_layer(scene: Scene, ids: Ints) -> Scene:
    """Joins the parts that hold these neurons into one layer."""
    joining = parts_holding(scene, ids)
    own = np.concatenate([members(scene, part) for part in joining])
    if sum(np.isin(own, column).any() for column in columns_of(scene.network)) > 1:
        raise InputError("A layer's neurons must be equally far from the inputs.")
    x, y = np.mean([part.at for part in joining], axis=0).tolist()
    others = [part for part in parts_of(scene) if part not in joining]
    return with_parts(scene, [*others, free_place(others, Part(runs(own), (x, y)))])


@cached_by_network(2)
def _recipe_parts(
    network: Network, recipe: Recipe, target: Target | None, domain: Domain
) -> tuple[Part, ...]:
    subcircuits = recipe.subcircuits(target, domain)
    return block_parts(network, subcircuits) if subcircuits else ()


@cached_by_network(2)
def _complete_parts(network: Network, given: tuple[Part, ...]) -> tuple[Part, ...]:
    ids, parts = network.neurons, []
    loose = np.ones(len(ids), bool)

    def places(own: Ints) -> Ints | slice:
        first, last = ids.searchsorted(own[[0, -1]])
        unbroken = last - first == len(own) - 1 and (own[1:] > own[:-1]).all()
        return slice(first, last + 1) if unbroken else ids.searchsorted(own)

    for part in given:
        own = among(part.neurons, ids)
        whole = not part.block or part.size == len(part.block.wiring.biases)
        if part.subcircuit and not np.isin(part.subcircuit.exits, ids).all():
            part = Part(part.neurons, part.at)  # The file is damaged.
        # A file's parts may overlap, or name neurons that do not exist.
        if whole and 0 < part.size == len(own) and loose[taken := places(own)].all():
            loose[taken] = False
            parts.append(part)
    if loose.any():
        columns = columns_of(network)
        for column, at in zip(columns, _centres(network, columns), strict=True):
            if len(column) and (left := loose[places(column)]).any():
                parts.append(
                    free_place(parts, Part(ascending_runs(column if left.all() else column[left]), at))
                )
    return tuple(parts)


def _centres(network: Network, columns: list[Ints]) -> list[CanvasPoint]:
    """The columns' centres: side by side, or for a cascade up a staircase, so that no two share a row."""
    if not is_cascade(network):
        pitch = _pitch(network)
        return [(k * pitch, 0.0) for k in range(len(columns))]
    run, centres = 104.0 if network.hidden_units <= SHORT_CASCADE else 72.0, [(0.0, 0.0)]
    for below, above in pairwise(rows(Part(runs(column), (0, 0))) - 1 for column in columns):
        x, y = centres[-1]
        centres.append((x + run + LANE * above, y - RISE - ROW * (below + above) / 2))
    return centres


def _pitch(network: Network) -> float:
    """The distance between columns. It is less for large, sparse layers, which show few links."""
    links = (link for group in network.groups if group.size > MOST_SHOWN for link in group.links)
    return COLUMN * (1.0 if all(isinstance(link.weights, np.ndarray) for link in links) else 0.6)


def columns_of(network: Network) -> list[Ints]:
    """The ids by depth, with the outputs at the end."""
    depths: dict[int, int] = {}
    columns: dict[float, list[Ints]] = {}
    for group in network.groups:
        depth = max((depths[link.source] + 1 for link in group.links), default=int(group.role != "input"))
        depths[group.id] = depth
        columns.setdefault(np.inf if group.role == "output" else depth, []).append(group.neurons)
    ordered = (columns[depth] for depth in sorted(columns))
    return [own[0] if len(own) == 1 else np.sort(np.concatenate(own), kind="stable") for own in ordered]
