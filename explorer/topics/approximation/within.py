"""The answer to "How many neurons do I need?"."""

from collections.abc import Generator
from functools import lru_cache

import numpy as np

from explorer.arrays import Domain
from explorer.constructions.towers import Towers
from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Result, Results
from explorer.figures.plot2d.limits import obstacle_of
from explorer.targets.target import Continuum
from explorer.topics.approximation.within_figure import answer

SAMPLES = 8000, 300
"""Along an axis, at least, with one input and with two."""


def is_within(scene: Scene) -> bool:
    return bool(scene.model.tolerance)


def answer_job(request: Request) -> Results:
    """The counts at once, and then what takes longer to find."""
    scene, error_search, context = request.scene, request.error_search, request.context
    target, error = scene.function, scene.model.tolerance
    assert target
    if request.preview or not request.exact:
        yield Result(request, answer(context, None, None), preview=True)
    if not request.exact:
        return
    equal = None
    if not obstacle_of(scene):  # At a jump it is luck: a wall falls on it, or none does.
        equal = yield from equal_towers(target, scene.domain, error)
    if not error_search.proof:
        yield Result(request, answer(context, None, equal), preview=True)
    while error_search.prove():
        yield None
    yield Result(request, answer(context, error_search.proof, equal))


def equal_towers(target: Continuum, domain: Domain, error: float) -> Generator[None, None, int]:
    """About how many equal towers along an axis are within `error`, by samples and bisection.

    One more than the limit, if the limit is too few.
    """
    few, enough, most = 0, 1, Towers.most(len(domain))
    while enough <= most and _miss(target, domain, enough) > error:
        few, enough = enough, most + 1 if enough == most else min(2 * enough, most)
        yield None
    while enough - few > 1:
        count = (few + enough) // 2
        few, enough = (count, enough) if _miss(target, domain, count) > error else (few, count)
        yield None
    return enough


@lru_cache(maxsize=256)
def _miss(target: Continuum, domain: Domain, count: int) -> float:
    """The most that the target strays from its value in the middle of a cell."""
    half = max(SAMPLES[len(domain) - 1] // (2 * count), 1)
    shares = (np.arange(count)[:, None] + np.linspace(1e-9, 1 - 1e-9, 2 * half + 1)).ravel() / count
    values = target.on_grid(*(low + (high - low) * shares for low, high in domain))
    cells = values.reshape(*(count, 2 * half + 1) * len(domain), -1)
    return float(abs(cells - cells[(slice(None), slice(half, half + 1)) * len(domain)]).max())


@lru_cache(maxsize=8)
def spread(target: Continuum, domain: Domain) -> float:
    """The scale that ε is seen against: the range of the target's values, or its size if it has none."""
    values = target.on_grid(*(np.linspace(*side, SAMPLES[len(domain) - 1] + 1) for side in domain))
    if len(domain) == 1:  # A spike may hide between samples, but not from the intervals between them.
        edges = np.linspace(*domain[0], SAMPLES[0] + 1)[:, None]
        ends = np.concatenate(target.bounds(edges[:-1], edges[1:]))
        hidden = np.isfinite(ends).all() and np.ptp(ends) > 2 * np.ptp(values) + abs(values).max() / 100
        values = ends if hidden else values
    size = float(abs(values).max())
    reach = float(np.ptp(values.reshape(-1, values.shape[-1]), axis=0).max())
    return reach if reach > 1e-9 * size else size or 1.0
