"""The answer to "How many neurons do I need?"."""

from collections.abc import Generator
from functools import lru_cache
from math import isfinite
from typing import TYPE_CHECKING

import numpy as np

from explorer.arrays import Domain, even_points
from explorer.constructions.towers import Towers
from explorer.constructions.within import Within
from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Result, Results
from explorer.figures.context import PlotContext
from explorer.figures.marks import Drawing, Text
from explorer.figures.plot2d.limits import obstacle_of
from explorer.figures.text.metrics import width_of
from explorer.figures.ticks import round_up, short
from explorer.targets.target import Continuum
from explorer.topics.approximation.answer_table import format_bound
from explorer.topics.approximation.answers import open_answer
from explorer.words import counted

if TYPE_CHECKING:
    from explorer.analysis.proof import Proof

SAMPLES = 8000, 300, 46, 18
"""Along an axis, at least, with one input and with up to four."""
WIDTH = 470
"""Of the drawing, at least, so that its type keeps its size as the numbers change."""


def is_within(scene: Scene) -> bool:
    return bool(scene.tolerance)


def answer_job(request: Request) -> Results:
    """Draws the counts at once, and again with the equal towers and the proof, which take longer."""
    scene, error_search, context = request.scene, request.error_search, request.context
    target, error = scene.function, scene.tolerance
    assert target
    if request.preview or not request.exact:
        yield Result(request, answer_drawing(context, None, None), preview=True)
    if not request.exact:
        return
    equal = None
    if isinstance(scene.model.recipe, Within) and not obstacle_of(scene):
        # At a jump it is luck: a wall falls on it, or none does.
        equal = yield from count_equal_towers(target, scene.domain, error)
    if not error_search.proof:
        yield Result(request, answer_drawing(context, None, equal), preview=True)
    yield from error_search.finish(prove=True)
    yield Result(request, answer_drawing(context, error_search.proof, equal))


def count_equal_towers(target: Continuum, domain: Domain, error: float) -> Generator[None, None, int]:
    """About how many equal towers along an axis are within `error`, by samples and bisection to 0.4%.

    One more than the limit, if the limit is too few.
    """
    few, enough, most = 0, 1, Towers.most(len(domain))
    while enough <= most and _equal_tower_error(target, domain, enough) > error:
        few, enough = enough, most + 1 if enough == most else min(2 * enough, most)
        yield None
    while enough - few > max(1, few // 256):
        count = (few + enough) // 2
        few, enough = (count, enough) if _equal_tower_error(target, domain, count) > error else (few, count)
        yield None
    return enough


@lru_cache(maxsize=256)
def _equal_tower_error(target: Continuum, domain: Domain, count: int) -> float:
    """The most that the target strays from its value in the middle of a cell."""
    half = max(SAMPLES[len(domain) - 1] // (2 * count), 1)
    shares = (np.arange(count)[:, None] + np.linspace(1e-9, 1 - 1e-9, 2 * half + 1)).ravel() / count
    values = target.on_grid(*(low + (high - low) * shares for low, high in domain))
    cells = values.reshape(*(count, 2 * half + 1) * len(domain), -1)
    return float(abs(cells - cells[(slice(None), slice(half, half + 1)) * len(domain)]).max())


@lru_cache(maxsize=8)
def spread(target: Continuum, domain: Domain) -> float:
    """The scale that ε is seen against: the range of the target's values, or its size if it has none."""
    if len(domain) <= len(SAMPLES):
        values = target.on_grid(*(np.linspace(*side, SAMPLES[len(domain) - 1] + 1) for side in domain))
    else:  # The corners and faces too, where a product has its extremes.
        low, high = np.array(domain).T
        values = target(low + (high - low) * (2 * even_points(SAMPLES[0], len(domain)) - 0.5).clip(0, 1))
    if len(domain) == 1:  # A spike may hide between samples, but not from the intervals between them.
        edges = np.linspace(*domain[0], SAMPLES[0] + 1)[:, None]
        ends = np.concatenate(target.bounds(edges[:-1], edges[1:]))
        hidden = np.isfinite(ends).all() and np.ptp(ends) > 2 * np.ptp(values) + abs(values).max() / 100
        values = ends if hidden else values
    size = float(abs(values).max())
    reach = float(np.ptp(values.reshape(-1, values.shape[-1]), axis=0).max())
    return reach if reach > 1e-9 * size else size or 1.0


def answer_drawing(context: PlotContext, proof: "Proof | None", equal: int | None) -> Drawing:
    """Words the answer. `proof` and `equal`, the equal towers along an axis, are None until known."""
    recipe, theme, inputs = context.scene.model.recipe, context.theme, len(context.scene.domain)
    network, made_of, compared = context.network, "", ""
    if isinstance(recipe, Within):
        parts = recipe.count(network)
        made_of = f", for {counted(parts, recipe.noun(inputs).replace('piece', 'straight piece'))}"
        # Fewer equal towers than fitted ones means that the samples missed something, such as a spike.
        compared = _describe_equal_towers(equal, inputs) if equal and equal**inputs >= parts else ""
    elif network.hidden_layers:
        made_of = f", in {counted(network.hidden_layers, 'hidden layer')}"
    verdict, colour = _describe_proof(context, context.scene.tolerance, proof)
    lines = [
        Text((0, 26), counted(network.hidden_units, "neuron") + made_of, theme.ink, 28, bold=True),
        Text((0, 59), verdict, colour, 18, bold=True),
        Text((0, 85), compared, theme.muted, 17),
    ]
    half = max(WIDTH, *(width_of(line.text, line.size, line.bold) for line in lines)) / 2 + 10
    return Drawing(tuple(line for line in lines if line.text), (-half, half), (0, 100))


def _describe_proof(context: PlotContext, error: float, proof: "Proof | None") -> tuple[str, str]:
    theme, asked = context.theme, f"ε = {short(error, 6)}"
    question = context.scene.training.question
    followed = question and question.answer(question.followed)
    if not (context.scene.model.tolerance or open_answer(context.scene) or (followed and followed.model)):
        return f"No network within {asked} has been found yet", theme.muted
    if not proof:
        return f"Built for {asked}", theme.muted
    if proof.bound <= error:
        bound = format_bound(proof.bound, error)
        return f"Within {asked} everywhere: the error is proven ≤ {bound}", theme.series[1]
    if proof.seen > error:
        return f"Not within {asked}: the error reaches {short(proof.seen)}", theme.alert
    if not isfinite(proof.bound):
        return f"Not proven within {asked}", theme.alert
    known = f"the error is only proven to be ≤ {short(round_up(proof.bound))}"
    return f"Not proven within {asked}: {known}", theme.alert


def _describe_equal_towers(count: int, inputs: int) -> str:
    most = Towers.most(inputs)
    if count > most:
        return f"Equal towers would number more than {most**inputs:,}"
    grid = " × ".join([str(count)] * inputs) + " = " if inputs > 1 else ""
    return f"Equal towers would number about {grid}{count**inputs:,}"
