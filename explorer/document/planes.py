"""Chooses an informative plane through a space of many inputs.

Any two pixels of a picture say next to nothing of its class. Each input is measured here in halves of its
interval, so that its unit does not matter.
"""

import numpy as np
from scipy import sparse

from explorer.arrays import Domain, Floats
from explorer.document.scene import Scene
from explorer.document.view import ObliquePlane
from explorer.network.network import Network
from explorer.targets.data import Data

FEW_INPUTS = 12
"""With up to this many inputs no plane is chosen: each has a slider, and plots over two are clearer."""
ROWS, POINTS, CANDIDATES = 2000, 4, 48
"""The most that are used: rows of a table, points at which slopes are taken, and vectors to summarise."""
DECISIVE_LOGIT = 12
"""A lead in the logits that leaves no doubt of the class."""


@np.errstate(all="ignore")
def with_informative_plane(scene: Scene) -> Scene:
    """Plots the plane that best separates the classes or, with no target, along which outputs change most.

    A scene of few inputs, or of another target, stays as it is.
    """
    network, data, output = scene.model.network, scene.target, scene.view.output
    if not network or not network.inputs == len(scene.domain) > FEW_INPUTS:
        return scene
    if isinstance(data, Data) and data.classes and len(data.points) and data.inputs == network.inputs:
        plane = _between_classes(data, scene.domain)
    elif not data and network.outputs and (found := _along_slopes(network.logits, scene.domain)):
        plane, output = found
    else:
        return scene
    on_plane = scene.with_view(axes=(), plane=plane, window=None, output=output)
    return on_plane if on_plane.plane else scene


def _between_classes(data: Data, domain: Domain) -> ObliquePlane:
    """The plane through the mean row, along the principal directions of the classes' means."""
    some = np.random.default_rng(0).permutation(len(data.points))[: min(ROWS, 2**20 // data.inputs)]
    origin, units = data.points[some].mean(axis=0), np.ptp(domain, axis=1) / 2
    rows, values = (data.points[some] - origin) / units, data.values[some, :CANDIDATES]
    means = values.T @ rows / np.sqrt(values.sum(axis=0).clip(1))[:, None]
    directions = _principal_directions(means, rows[:CANDIDATES])
    places = rows @ directions.T
    margin = 0.08 * np.ptp(places, axis=0) + 0.01
    return _plane(origin, directions * units, places.min(axis=0) - margin, places.max(axis=0) + margin)


def _along_slopes(logits: Network, domain: Domain) -> tuple[ObliquePlane, int] | None:
    """The steepest plane through the domain's middle, and its steepest output. None on an overflow."""
    origin, units = np.mean(domain, axis=1), np.ptp(domain, axis=1) / 2
    points = origin + units * np.random.default_rng(0).uniform(-0.5, 0.5, (POINTS, len(units)))
    levels, slopes = _linearise(logits, points)
    first = [link.weights[:, :CANDIDATES].T for link in logits.groups[1].links] or [slopes]
    slopes, weights = slopes * units, first[0] @ sparse.diags_array(units)
    weights = weights if isinstance(weights, np.ndarray) else weights.toarray()
    if len(slopes) > 2:  # What all classes gain alike decides nothing.
        levels, slopes = levels - levels.mean(), slopes - slopes.mean(axis=0)
    if not all(np.isfinite(np.square(each).sum()) for each in (levels, slopes, weights)):
        return None
    directions = _principal_directions(slopes, weights)
    steepness = np.hypot(*directions @ slopes.T)
    # Far enough for another class to win, but no farther than the domain's corners.
    reach = np.full(2, min((DECISIVE_LOGIT + abs(levels).max()) / steepness.max(), np.sqrt(len(units))))
    return _plane(origin, directions * units, -reach, reach), int(steepness.argmax())


def _linearise(network: Network, points: Floats) -> tuple[Floats, Floats]:
    """The first outputs' means, and their gradients (outputs, inputs) with each unit at its mean slope."""
    first, *rest = network.groups
    values, slopes = {first.id: points}, {}
    for group in rest:
        z = np.tile(group.bias, (len(points), 1)) + sum(values[k.source] @ k.weights for k in group.links)
        values[group.id], each = group.activation.with_derivative(z)
        slopes[group.id] = each.mean(axis=0)
    outputs = network.with_role("output")[:CANDIDATES, None]
    seeds = {group.id: (outputs == group.neurons).astype(float) for group in network.groups}
    levels = sum((seeds[g.id] @ values[g.id].mean(axis=0) for g in rest), np.zeros(len(outputs)))
    for group in reversed(rest):
        for link in group.links:
            seeds[link.source] += seeds[group.id] * slopes[group.id] @ link.weights.T
    return levels, seeds[first.id]


def _principal_directions(vectors: Floats, spare: Floats) -> Floats:
    """The two principal directions. Where the vectors span only a line, the spare ones give the second."""
    found = np.empty((0, vectors.shape[1]))
    for each in (vectors, spare, np.eye(2, vectors.shape[1])):
        if len(found) < 2:
            rest = each - each @ found.T @ found
            squares, mixes = np.linalg.eigh(rest @ rest.T)
            kept = np.flatnonzero(squares > 1e-10 * np.square(each).sum())[::-1]
            found = np.vstack([found, mixes[:, kept].T @ rest / np.sqrt(squares[kept, None])])[:2]
    # Either sign would do, and libraries differ in which they give.
    signs: Floats = np.sign(found[[0, 1], abs(found).argmax(axis=1)])
    return found * signs[:, None]


def _plane(origin: Floats, directions: Floats, low: Floats, high: Floats) -> ObliquePlane:
    u, v = (tuple(each) for each in directions.tolist())
    across, up = ((float(f"{a:.3g}"), float(f"{b:.3g}")) for a, b in zip(low, high, strict=True))
    return ObliquePlane(tuple(origin.tolist()), (u, v), (across, up))
