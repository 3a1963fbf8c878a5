"""The numbers that a caption or a task may quote, such as `{{worst}}` or `{{slope equal}}`."""

import re
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from math import inf
from typing import Any, TypeAlias, TypeVar

from msgspec.structs import replace

from explorer.analysis.regions import Regions, bound, iter_regions
from explorer.analysis.tally import Error
from explorer.constructions.within import Within
from explorer.document.scene import Scene
from explorer.document.shape_comparison import ComparedShape, parameters
from explorer.document.view import View
from explorer.engine.jobs import ErrorSearch
from explorer.errors import InputError
from explorer.figures.slices import on_plot
from explorer.figures.text.prose import spans
from explorer.figures.ticks import round_up, short
from explorer.targets.domain import number as typed
from explorer.topics.depth.shape_figures import spread
from explorer.topics.logic.function_jobs import separable_count

T = TypeVar("T")
QuotedValue: TypeAlias = float | str
Computation: TypeAlias = Generator[None, None, T]
QUOTE = re.compile(r"\{\{([^{}]{1,80})\}\}")
_PARTS = re.compile(r"\s*(\w+)\s*(.*?)\s*(?::([1-9]))?\s*")
_WITH_WORDS = re.compile(r"recipe|output|slope|shape_\w+|compared|race|functions|separable")
_IN_VIEW = "output", "regions", "pieces", "most_regions"
"""No other number depends on how the scene is looked at."""


def fill_numbers(text: str, scene: Scene) -> Computation[str]:
    """The text with its numbers written in. One that this scene does not have stays as it was typed."""
    found = {}
    for quote in dict.fromkeys(QUOTE.findall(text)):
        with suppress(InputError):
            found[quote] = yield from format_quote(quote, scene)
    return QUOTE.sub(lambda match: found.get(match[1], match[0]), text)


def iter_filled_text(text: str, scene: Scene, first: Scene) -> Iterator[tuple[str, bool]]:
    """Yields the text so far, and whether it is complete. Until then a number that takes work is “…”.

    The text was written for the scene `first`. A number that this had, and `scene` has lost, is a dash.
    """

    def finding(quote: str) -> Computation[str]:
        with suppress(InputError):
            return (yield from format_quote(quote, scene))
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


def fault_in(text: str, scene: Scene) -> Computation[str]:
    """What would be shown as it was typed. Empty if all is well."""
    for quote in QUOTE.findall(text):
        if "@" in quote:
            return f"“{quote}” works only in a lesson’s TOML file. Type its value instead."
        try:
            parse_quote(quote)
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


def format_quote(quote: str, scene: Scene) -> Computation[str]:
    """To three digits, or to as many as the quote asks for: `worst:2`. A bound is rounded up."""
    name, _, digits = parse_quote(quote)
    found = yield from value(quote, scene)
    if isinstance(found, str):
        return found
    if isinstance(found, int) and abs(found) < 10**15:
        return f"{found:,}".replace("-", "−")
    if name == "bound":
        found = round_up(found, digits)
    return short(float(min(found, 1e308)), digits)


def value(quote: str, scene: Scene) -> Computation[QuotedValue]:
    """Raises InputError if the scene has no such number."""
    name, words, _ = parse_quote(quote)
    known = _number_cache(scene if name in _IN_VIEW else replace(scene, view=View()))
    if (name, words) not in known:
        found = NUMBERS[name](scene, words)
        known[name, words] = (yield from found) if isinstance(found, Generator) else found
    return known[name, words]


def parse_quote(quote: str) -> tuple[str, str, int]:
    """A number's name, the words after it, and its digits."""
    match = _PARTS.fullmatch(quote)
    # Words that were ignored would give a wrong number: “hidden layers” is not “hidden”.
    if not match or match[1] not in NUMBERS or (match[2] and not _WITH_WORDS.fullmatch(match[1])):
        raise InputError(f"There is no number “{quote}”. Choose from {', '.join(NUMBERS)}.")
    return match[1], match[2], int(match[3] or 3)


@lru_cache(maxsize=16)
def _number_cache(scene: Scene) -> dict[tuple[str, str], QuotedValue]:
    """Going back to a step, or drawing its text again, then costs no search."""
    return {}


def _require(found: T | None, what: str) -> T:
    if found is None:
        raise InputError(f"This number needs {what}.")
    return found


def _choose_word(choices: dict[Any, T], word: str) -> T:
    if word not in choices:
        raise InputError(f"There is no “{word}” here. Choose from {', '.join(choices)}.")
    return choices[word]


def _finish_error_search(scene: Scene) -> Computation[ErrorSearch]:
    error_search = ErrorSearch(scene.plotted)
    while error_search.advance():
        yield None
    return error_search


def _of_error(part: Callable[[Error], float]) -> Callable[[Scene, str], Computation[float]]:
    def measured(scene: Scene, _: str) -> Computation[float]:
        return float(
            part(
                _require(
                    (yield from _finish_error_search(scene)).final, "a target and a network that fits it"
                )
            )
        )

    return measured


def _bound(scene: Scene, _: str) -> Computation[float]:
    error_search = ErrorSearch(scene.plotted)
    while error_search.prove():
        yield None
    return _require(
        error_search.proof.bound if error_search.proof and error_search.proof.bound < inf else None,
        "a proven bound",
    )


def _rows(scene: Scene, _: str = "") -> int:
    return len(_require(scene.samples, "a truth table or data").points)


def _wrong(scene: Scene, _: str = "") -> Computation[int]:
    score = (yield from _finish_error_search(scene)).score
    return int(_require(score.wrong if score else None, "classes, and a network that fits them").sum())


def _right(scene: Scene, _: str = "") -> Computation[int]:
    return _rows(scene) - (yield from _wrong(scene))


def _accuracy(scene: Scene, _: str) -> Computation[float]:
    return 100 * (yield from _right(scene)) / _rows(scene)


def _of_regions(count: Callable[[Regions], int]) -> Callable[[Scene, str], Computation[int]]:
    def counted(scene: Scene, _: str) -> Computation[int]:
        network = on_plot(scene.plotted)
        return int(count((yield from iter_regions(network, scene.window))))

    return counted


def _towers(scene: Scene, _: str) -> int:
    recipe = scene.model.recipe
    if isinstance(recipe, Within) and recipe.family == "towers":
        return recipe.count(scene.network)
    if towers := scene.model.towers:
        return towers.count**scene.network.inputs
    blocks = sum(part.block.kind.startswith("tower") for part in scene.model.parts if part.block)
    return _require(blocks or None, "towers")


def _recipe(scene: Scene, name: str) -> QuotedValue:
    recipe = _require(scene.model.recipe, "a recipe")
    return getattr(recipe, _choose_word({field: field for field in recipe.__struct_fields__}, name))


def _output(scene: Scene, point: str) -> float:
    at = tuple(map(typed, point.split())) or _require(scene.view.probe, "a point or a probe")
    outputs = scene.network([at])[0].tolist()
    return _require(dict(enumerate(outputs)).get(scene.view.output), "an output")


def _last(scene: Scene) -> tuple[int, float]:
    """The epoch and the loss of the network on show, which may be one that a run was rewound to."""
    losses = scene.training.losses
    if points := [point for point in losses.points if losses.at in (None, point[0])]:
        return points[-1][:2]
    growth = _require(scene.training.growth, "a training run or a cascade")
    return growth.epochs, _require(growth.error, "a cascade that has been grown")


def _slope(scene: Scene, family: str) -> float:
    scaling = _require(scene.training.scaling, "errors measured against size")
    return _require(_choose_word({each: scaling.slope(each) for each in scaling.rows}, family), "three sizes")


def _resolution(scene: Scene, _: str) -> int:
    scaling = _require(scene.training.scaling, "errors measured against size")
    return _require(scaling.resolution(), "equal towers whose error falls")


def _compared_shape(scene: Scene, shape: str) -> ComparedShape:
    entrants = _require(scene.training.contest, "a comparison of shapes").entrants
    return _choose_word({each.title: each for each in entrants}, shape)


def _median(scene: Scene, shape: str, what: str) -> float:
    three = spread(getattr(trial, what) for trial in _compared_shape(scene, shape).trials)
    return _require(three, "a shape that could be measured")[1]


def _compared_run_text(scene: Scene, which: str) -> str:
    contenders = _require(scene.training.contenders or None, "a side-by-side comparison")
    return _choose_word(dict(zip(("built", "further", "random"), contenders, strict=False)), which).error


def _race(scene: Scene, who: str) -> int:
    race = _require(scene.training.race, "a race")
    return _choose_word({"cascade": race.cascade, "backpropagation": race.backpropagation}, who).curve[-1][0]


def _inputs(word: str) -> int:
    return _choose_word({"1": 1, "2": 2, "3": 3}, word)


NUMBERS: dict[str, Callable[[Scene, str], QuotedValue | Computation[QuotedValue]]] = {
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
    "tolerance": lambda scene, _: _require(scene.training.scaling, "errors measured against size").tolerance,
    "shape_rms": lambda scene, shape: _median(scene, shape, "error"),
    "shape_regions": lambda scene, shape: _median(scene, shape, "regions"),
    "shape_parameters": lambda scene, shape: parameters(_compared_shape(scene, shape).sizes),
    "compared": _compared_run_text,
    "race": _race,
    "functions": lambda _, inputs: 2**2 ** _inputs(inputs),
    "separable": lambda _, inputs: separable_count(_inputs(inputs)),
}
"""Each from the scene, and the words after its name."""
