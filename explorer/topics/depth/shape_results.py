"""A comparison of shapes as the Python interface and the command line give it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from explorer.arrays import Domain
from explorer.constructions.parameters import check_declared
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.shape_comparison import (
    ComparedShape,
    ComparisonSettings,
    ShapeComparison,
    format_sizes,
)
from explorer.document.shape_presets import parse_shapes
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.target import Continuum
from explorer.topics.depth.shape_comparison import run_shape_comparison
from explorer.work import Work


@dataclass(frozen=True)
class ShapeResult:
    shape: str
    parameters: int
    rms: float | None
    """The median over the seeds. None if it overflows."""
    regions: int | None
    """The median over the seeds. None past two inputs, or if there are too many to count."""
    rms_by_seed: tuple[float | None, ...]
    regions_by_seed: tuple[int | None, ...]
    network: Network
    """The one with the median error."""


class ShapeResults(tuple[ShapeResult, ...]):
    document: Document
    """It holds the whole comparison, with the network of the least median error open."""


def compare_on(
    target: Continuum | Data,
    domain: Domain,
    shapes: str | Sequence[object],
    rules: ComparisonSettings,
    report: Callable[[ShapeComparison], object] = lambda _: None,
) -> Work[ShapeResults]:
    """The shapes are as the user wrote them. Reports after each trial."""
    check_declared(rules)
    target.check(domain)
    if not isinstance(shapes, Iterable):
        raise InputError(f'Give the shapes as a list, such as ["1-32-1", "1-6-6-1"], not {shapes!r}.')
    words = [shapes] if isinstance(shapes, str) else shapes
    text = ", ".join(format_sizes(tuple(w)) if isinstance(w, list | tuple) else str(w) for w in words)
    scene = Scene(target, domain, Model())
    contest = yield from run_shape_comparison(scene, parse_shapes(text, scene), rules, report)
    results = ShapeResults(map(_shape_result, contest.entrants))
    best = min(results, key=lambda each: inf if each.rms is None else each.rms)
    results.document = Document(scene.with_model(Model(network=best.network)).with_training(contest=contest))
    return results


def _shape_result(shape: ComparedShape) -> ShapeResult:
    def median(values: tuple[Any, ...]) -> Any:
        return sorted(values, key=lambda value: inf if value is None else value)[(len(values) - 1) // 2]

    errors, counts = tuple(t.error for t in shape.trials), tuple(t.regions for t in shape.trials)
    assert shape.network
    size = shape.network.parameter_count
    return ShapeResult(shape.title, size, median(errors), median(counts), errors, counts, shape.network)
