"""The numbers that a caption or a task may quote, such as `{{worst}}` or `{{slope equal}}`."""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from math import inf
from typing import Any, TypeAlias, TypeVar

from msgspec.structs import replace

from explorer.analysis.regions import Regions, bound, finding
from explorer.analysis.tally import Error
from explorer.constructions.within import Within
from explorer.document.scene import Scene
from explorer.document.shape_comparison import Entrant, parameters
from explorer.document.view import View
from explorer.engine.jobs import Study
from explorer.errors import InputError
from explorer.figures.slices import on_plot
from explorer.figures.text.prose import spans
from explorer.figures.ticks import rounded_up, short
from explorer.targets.domain import number as typed
from explorer.topics.depth.shape_figures import spread
from explorer.topics.logic.function_jobs import separable_count

T = TypeVar("T")
Value: TypeAlias = float | str
Finding: TypeAlias = Generator[None, None, T]
QUOTE = re.compile(r"\{\{([^{}]{1,80})\}\}")
_PARTS = re.compile(r"\s*(\w+)\s*(.*?)\s*(?::([1-9]))?\s*")
_WITH_WORDS = re.compile(r"recipe|output|slope|shape_\w+|compared|race|functions|separable")
_IN_VIEW = "output", "regions", "pieces", "most_regions"
"""No other number depends on how the scene is looked at."""


def filled(text: str, scene: Scene) -> Finding[str]:
    """The text with its numbers written in. One that this scene does not have stays as it was typed."""
    found = {}
    for quote in dict.fromkeys(QUOTE.findall(text)):
        with suppress(InputError):
            found[quote] = yield from written(quote, scene)
    return QUOTE.sub(lambda match: found.get(match[1], match[0]), text)


def filling(text: str, scene: Scene, first: Scene) -> Iterator[tuple[str, bool]]:
    """Yields the text so far, and whether it is complete. Until then a number that takes work is “…”.

    The text was written for the scene `first`. A number that this had, and `scene` has lost, is a dash.
    """

    def finding(quote: str) -> Finding[str]:
        with suppress(InputError):
            return (yield from written(quote, scene))
        with suppress(InputError):
            yield from value(quote, first)
            return "–"
        return "{{" + quote + "}}"

    pending, found = {quote: finding(quote) for quote in QUOTE.findall(text)}, {}
    while True:
        for quote, work in list(pending.items()):
            try:
                next(work)
            except StopIteration as end:
                found[quote] = end.value
                del pending[quote]
        yield QUOTE.sub(lambda match: found.get(match[1], "…"), text), not pending
        if not pending:
            return


def fault_in(text: str, scene: Scene) -> Finding[str]:
    """What would be shown as it was typed. Empty if all is well."""
    for quote in QUOTE.findall(text):
        if "@" in quote:
            return f"“{quote}” works only in a lesson’s TOML file. Type its value instead."
        try:
            parsed(quote)
        except InputError:
            guesses = get_close_matches(quote, NUMBERS, 1)
            return f"There is no number “{quote}”." + "".join(f" Did you mean “{g}”?" for g in guesses)
        try:
            yield from value(quote, scene)
        except InputError as error:
            return f"“{quote}”: {error}"
    for stretch, is_latex in spans(QUOTE.sub("0", text)):
        if not is_latex and (broken := re.search(r"\\\(.{0,30}?\\\)|\\\(.{0,30}", stretch)):
            return f"This mathematics cannot be typeset: {broken[0]}"
    return ""


def written(quote: str, scene: Scene) -> Finding[str]:
    """To three digits, or to as many as the quote asks for: `worst:2`. A bound is rounded up."""
    name, _, digits = parsed(quote)
    found = yield from value(quote, scene)
    if isinstance(found, str):
        return found
    if isinstance(found, int) and abs(found) < 10**15:
        return f"{found:,}".replace("-", "−")
    if name == "bound":
        found = rounded_up(found, digits)
    return short(float(min(found, 1e308)), digits)


def value(quote: str, scene: Scene) -> Finding[Value]:
    """Raises InputError if the scene has no such number."""
    name, words, _ = parsed(quote)
    known = _known(scene if name in _IN_VIEW else replace(scene, view=View()))
    if (name, words) not in known:
        found = NUMBERS[name](scene, words)
        known[name, words] = (yield from found) if isinstance(found, Generator) else found
    return known[name, words]


def parsed(quote: str) -> tuple[str, str, int]:
    """A number's name, the words after it, and its digits."""
    match = _PARTS.fullmatch(quote)
    # Words that were ignored would give a wrong number: “hidden layers” is not “hidden”.
    if not match or match[1] not in NUMBERS or (match[2] and not _WITH_WORDS.fullmatch(match[1])):
        raise InputError(f"There is no number “{quote}”. Choose from {', '.join(NUMBERS)}.")
    return match[1], match[2], int(match[3] or 3)


@lru_cache(maxsize=16)
def _known(scene: Scene) -> dict[tuple[str, str], Value]:
    """Going back to a step, or drawing its text again, then costs no search."""
    return {}


def _needed(found: T | None, what: str) -> T:
    if found is None:
        raise InputError(f"This number needs {what}.")
    return found


def _chosen(choices: dict[Any, T], word: str) -> T:
    if word not in choices:
        raise InputError(f"There is no “{word}” here. Choose from {', '.join(choices)}.")
    return choices[word]


def _study(scene: Scene) -> Finding[Study]:
    study = Study(scene.plotted)
    while study.advance():
        yield None
    return study


def _of_error(part: Callable[[Error], float]) -> Callable[[Scene, str], Finding[float]]:
    def measured(scene: Scene, _: str) -> Finding[float]:
        return float(part(_needed((yield from _study(scene)).final, "a target and a network that fits it")))

    return measured


def _bound(scene: Scene, _: str) -> Finding[float]:
    study = Study(scene.plotted)
    while study.prove():
        yield None
    return _needed(study.proof.bound if study.proof and study.proof.bound < inf else None, "a proven bound")


def _rows(scene: Scene, _: str = "") -> int:
    return len(_needed(scene.samples, "a truth table or data").points)


def _wrong(scene: Scene, _: str = "") -> Finding[int]:
    score = (yield from _study(scene)).score
    return int(_needed(score.wrong if score else None, "classes, and a network that fits them").sum())


def _right(scene: Scene, _: str = "") -> Finding[int]:
    return _rows(scene) - (yield from _wrong(scene))


def _accuracy(scene: Scene, _: str) -> Finding[float]:
    return 100 * (yield from _right(scene)) / _rows(scene)


def _of_regions(count: Callable[[Regions], int]) -> Callable[[Scene, str], Finding[int]]:
    def counted(scene: Scene, _: str) -> Finding[int]:
        network = on_plot(scene.plotted)
        return int(count((yield from finding(network, scene.window))))

    return counted


def _towers(scene: Scene, _: str) -> int:
    recipe = scene.model.recipe
    if isinstance(recipe, Within) and recipe.family == "towers":
        return recipe.count(scene.network)
    if towers := scene.model.towers:
        return towers.count**scene.network.inputs
    blocks = sum(part.block.kind.startswith("tower") for part in scene.model.parts if part.block)
    return _needed(blocks or None, "towers")


def _recipe(scene: Scene, name: str) -> Value:
    recipe = _needed(scene.model.recipe, "a recipe")
    return getattr(recipe, _chosen({field: field for field in recipe.__struct_fields__}, name))


def _output(scene: Scene, point: str) -> float:
    at = tuple(map(typed, point.split())) or _needed(scene.view.probe, "a point or a probe")
    outputs = scene.network([at])[0].tolist()
    return _needed(dict(enumerate(outputs)).get(scene.view.output), "an output")


def _last(scene: Scene) -> tuple[int, float]:
    """The epoch and the loss of the network on show, which may be one that a run was rewound to."""
    losses = scene.training.losses
    if points := [point for point in losses.points if losses.at in (None, point[0])]:
        return points[-1][:2]
    growth = _needed(scene.training.growth, "a training run or a cascade")
    return growth.epochs, _needed(growth.error, "a cascade that has been grown")


def _slope(scene: Scene, family: str) -> float:
    scaling = _needed(scene.training.scaling, "errors measured against size")
    return _needed(_chosen({each: scaling.slope(each) for each in scaling.rows}, family), "three sizes")


def _resolution(scene: Scene, _: str) -> int:
    scaling = _needed(scene.training.scaling, "errors measured against size")
    return _needed(scaling.resolution(), "equal towers whose error falls")


def _entrant(scene: Scene, shape: str) -> Entrant:
    entrants = _needed(scene.training.contest, "a comparison of shapes").entrants
    return _chosen({each.title: each for each in entrants}, shape)


def _median(scene: Scene, shape: str, what: str) -> float:
    three = spread(getattr(trial, what) for trial in _entrant(scene, shape).trials)
    return _needed(three, "a shape that could be measured")[1]


def _compared(scene: Scene, which: str) -> str:
    contenders = _needed(scene.training.contenders or None, "a side-by-side comparison")
    return _chosen(dict(zip(("built", "further", "random"), contenders, strict=False)), which).error


def _race(scene: Scene, who: str) -> int:
    race = _needed(scene.training.race, "a race")
    return _chosen({"cascade": race.cascade, "backpropagation": race.backpropagation}, who).curve[-1][0]


def _inputs(word: str) -> int:
    return _chosen({"1": 1, "2": 2, "3": 3}, word)


NUMBERS: dict[str, Callable[[Scene, str], Value | Finding[Value]]] = {
    "worst": _of_error(lambda error: error.worst),
    "rms": _of_error(lambda error: error.rms),
    "mean": _of_error(lambda error: error.mean),
    "bound": _bound,
    "inputs": lambda scene, _: scene.network.inputs,
    "hidden": lambda scene, _: scene.network.hidden_units,
    "parameters": lambda scene, _: scene.network.parameter_count,
    "curve_values": lambda scene, _: scene.network.curve_values,
    "towers": _towers,
    "recipe": _recipe,
    "output": _output,
    "regions": _of_regions(len),
    "pieces": _of_regions(lambda regions: regions.pieces),
    "most_regions": lambda scene, _: bound(on_plot(scene.plotted)),
    "rows": _rows,
    "right": _right,
    "wrong": _wrong,
    "accuracy": _accuracy,
    "epochs": lambda scene, _: _last(scene)[0],
    "loss": lambda scene, _: _last(scene)[1],
    "slope": _slope,
    "resolution": _resolution,
    "tolerance": lambda scene, _: _needed(scene.training.scaling, "errors measured against size").tolerance,
    "shape_rms": lambda scene, shape: _median(scene, shape, "error"),
    "shape_regions": lambda scene, shape: _median(scene, shape, "regions"),
    "shape_parameters": lambda scene, shape: parameters(_entrant(scene, shape).sizes),
    "compared": _compared,
    "race": _race,
    "functions": lambda _, inputs: 2**2 ** _inputs(inputs),
    "separable": lambda _, inputs: separable_count(_inputs(inputs)),
}
"""Each from the scene, and the words after its name."""
