"""The numbers that a caption or a task may quote, such as `{{worst}}`, or `{{worst@2}}` of step 2."""

import re
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache, partial
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from explorer.analysis.regions import bound, iter_regions
from explorer.document.document import Step
from explorer.document.scene import Scene
from explorer.document.steps import LOST, Steps, rewrite_texts, texts_of
from explorer.document.view import View
from explorer.engine.jobs import ErrorSearch
from explorer.errors import InputError
from explorer.figures.slices import on_plot
from explorer.figures.text.prose import spans
from explorer.figures.ticks import round_up, short
from explorer.network.graph import graph
from explorer.targets.domain import number as typed
from explorer.topics.declaration import Computation, NumberSpec, QuotedValue, choose_word, require
from explorer.topics.registry import TOPICS

QUOTE = re.compile(r"\{\{([^{}]{1,80})\}\}")
_PARTS = re.compile(r"\s*(\w+)\s*(.*?)\s*(?::([1-9]))?\s*")


def fill_step(step: Step, steps: Sequence[Step] = ()) -> Computation[Step]:
    """The step with the numbers written into all its texts. `steps` are the document's, which it may cite."""
    found = yield from _format_quotes(_quotes_of(step), step.scene, steps)
    return rewrite_texts(step, partial(_write_in, found))


def fill_citations(steps: Steps, chosen: Iterable[int]) -> Computation[Steps]:
    """Writes in the numbers that the chosen steps take from others, so that each can be drawn alone."""
    filled = list(steps)
    for index in chosen:
        cited = [quote for quote in _quotes_of(steps[index]) if "@" in quote]
        found = yield from _format_quotes(cited, steps[index].scene, steps)
        filled[index] = rewrite_texts(steps[index], partial(_write_in, found))
    return tuple(filled)


def fill_numbers(text: str, scene: Scene, steps: Sequence[Step] = ()) -> Computation[str]:
    """The text with its numbers written in. One that cannot be found stays as it was typed."""
    return _write_in((yield from _format_quotes(QUOTE.findall(text), scene, steps)), text)


def iter_filled_text(
    text: str, scene: Scene, first: Scene, steps: Sequence[Step] = ()
) -> Iterator[tuple[str, bool]]:
    """Yields the text so far, and whether it is complete. Until then a number that takes work is “…”.

    The text was written for the scene `first`. A number that this had, and `scene` has lost, is a dash.
    """

    def resolve(quote: str) -> Computation[str]:
        with suppress(InputError):
            return (yield from format_quote(*_locate(quote, scene, steps)))
        with suppress(InputError):
            yield from value(*_locate(quote, first, steps))
            return "–"
        return "{{" + quote + "}}"

    pending, found = {quote: resolve(quote) for quote in QUOTE.findall(text)}, {}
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


def fault_in(text: str, scene: Scene, steps: Sequence[Step] = ()) -> Computation[str]:
    """Says why some of the text would be shown as it was typed. Empty if all is well."""
    for quote in QUOTE.findall(text):
        number = quote.partition("@")[0]
        try:
            parse_quote(number)
        except InputError:
            guesses = get_close_matches(number, NUMBERS, 1)
            return f"There is no number “{number}”." + "".join(f" Did you mean “{g}”?" for g in guesses)
        try:
            yield from value(*_locate(quote, scene, steps))
        except InputError as error:
            return f"“{quote}”: {error}"
    for stretch, is_latex, *_ in spans(QUOTE.sub("0", text)):
        if not is_latex and (
            broken := re.search(r"\\\(.{0,30}?\\\)|\\\(.{0,30}|\$[^$]{0,30}\\[^$]{1,30}\$", stretch)
        ):
            return f"This mathematics cannot be typeset: {broken[0]}"
    return ""


def format_quote(quote: str, scene: Scene) -> Computation[str]:
    """Writes a number to three digits, or to as many as its quote asks: `worst:2`. A bound is rounded up."""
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
    """Computes a quoted number. Raises InputError if the scene has no such number."""
    name, words, _ = parse_quote(quote)
    known = _number_cache(scene if NUMBERS[name].uses_view else replace(scene, view=View()))
    if (name, words) not in known:
        found = NUMBERS[name].compute(scene, words)
        known[name, words] = (yield from found) if isinstance(found, Generator) else found
    return known[name, words]


def parse_quote(quote: str) -> tuple[str, str, int]:
    """A number's name, the words after it, and its digits."""
    match = _PARTS.fullmatch(quote)
    # Words that were ignored would give a wrong number: “hidden layers” is not “hidden”.
    if not match or match[1] not in NUMBERS or (match[2] and not NUMBERS[match[1]].takes_words):
        raise InputError(f"There is no number “{quote}”. Choose from {', '.join(NUMBERS)}.")
    return match[1], match[2], int(match[3] or 3)


def _locate(quote: str, scene: Scene, steps: Sequence[Step]) -> tuple[str, Scene]:
    """The quote without the step that it cites, and the scene whose number it is."""
    number, cites, place = map(str.strip, quote.partition("@"))
    if not cites:
        return quote, scene
    if place == LOST:
        raise InputError(f"The step that it quoted is not in this talk. Put a step’s number for the {LOST}.")
    if not (place.isascii() and place.isdecimal() and 1 <= int(place) <= len(steps)):
        raise InputError(f"There is no step “{place}”. After the @ comes a step’s number, as in the list.")
    return number, steps[int(place) - 1].scene


def _quotes_of(step: Step) -> list[str]:
    return [quote for text in texts_of(step) for quote in QUOTE.findall(text)]


def _format_quotes(quotes: Iterable[str], scene: Scene, steps: Sequence[Step]) -> Computation[dict[str, str]]:
    found = {}
    for quote in dict.fromkeys(quotes):
        with suppress(InputError):
            found[quote] = yield from format_quote(*_locate(quote, scene, steps))
    return found


def _write_in(found: dict[str, str], text: str) -> str:
    return QUOTE.sub(lambda match: found.get(match[1], match[0]), text)


@lru_cache(maxsize=16)
def _number_cache(scene: Scene) -> dict[tuple[str, str], QuotedValue]:
    """The numbers found so far for a scene, so that going back to a step costs no search."""
    return {}


def _error(scene: Scene, _: str, part: str) -> Computation[float]:
    error_search = ErrorSearch(scene.plotted)
    yield from error_search.finish()
    error = require(error_search.final, "a target and a network that fits it")
    value = float(getattr(error, part))
    return 0.0 if error.is_rounding(value) else value


def _regions(scene: Scene, _: str, merged: bool = False) -> Computation[int]:
    regions = yield from iter_regions(on_plot(scene.plotted), scene.window)
    return int(regions.pieces if merged else len(regions))


def _bound(scene: Scene, _: str) -> Computation[float]:
    error_search = ErrorSearch(scene.plotted)
    yield from error_search.finish(prove=True)
    proof = error_search.proof
    return require(proof.bound if proof and proof.bound < inf else None, "a proven bound")


def _rows(scene: Scene, _: str = "") -> int:
    return len(require(scene.samples, "a truth table or data").points)


def _wrong(scene: Scene, _: str = "") -> Computation[int]:
    error_search = ErrorSearch(scene.plotted)
    yield from error_search.finish()
    score = error_search.score
    return int(require(score.wrong if score else None, "classes, and a network that fits them").sum())


def _right(scene: Scene, _: str = "") -> Computation[int]:
    return _rows(scene) - (yield from _wrong(scene))


def _accuracy(scene: Scene, _: str) -> Computation[float]:
    return 100 * (yield from _right(scene)) / _rows(scene)


def _towers(scene: Scene, _: str) -> int:
    if (recipe := scene.model.recipe) and (count := recipe.tower_count(scene.network)):
        return count
    blocks = sum(part.block.kind.startswith("tower") for part in scene.model.parts if part.block)
    return require(blocks or None, "towers")


def _recipe(scene: Scene, name: str) -> QuotedValue:
    recipe = require(scene.model.recipe, "a recipe")
    return recipe.value(choose_word({field: field for field in recipe.__struct_fields__}, name))


def _output(scene: Scene, point: str) -> float:
    at = tuple(map(typed, point.split())) or require(scene.view.probe, "a point or a probe")
    outputs = scene.network([at])[0].tolist()
    return require(dict(enumerate(outputs)).get(scene.view.output), "an output")


def _last_epoch(scene: Scene) -> tuple[int, float]:
    """The epoch and the loss of the network on show, which may be one that a run was rewound to."""
    losses = scene.training.losses
    if points := [point for point in losses.points if losses.at in (None, point[0])]:
        return points[-1][:2]
    growth = require(scene.training.growth, "a training run or a cascade")
    return growth.epochs, require(growth.error, "a cascade that has been grown")


def _compared_run_text(scene: Scene, which: str) -> str:
    contenders = require(scene.training.contenders or None, "a side-by-side comparison")
    return choose_word(dict(zip(("built", "further", "random"), contenders, strict=False)), which).error


def _neurons(scene: Scene, words: str, count: int) -> list[int]:
    """The ids that follow a number's name."""
    if not re.fullmatch(r"\s+".join(["[0-9]{1,9}"] * count), words):
        raise InputError(f"This number needs the {'id of a neuron' if count == 1 else 'ids of two neurons'}.")
    return [int(word) for word in words.split()]


def _weight(scene: Scene, ends: str) -> float:
    links = graph(scene.network).between(*_neurons(scene, ends, 2))
    return float(require(next(iter(links["weight"]), None), "a link between those neurons"))


def _bias(scene: Scene, neuron: str) -> float:
    flat = graph(scene.network)
    return float(flat.rows(_neurons(scene, neuron, 1))["bias"].item())


def _activation(scene: Scene, neuron: str) -> str:
    return graph(scene.network).activation(_neurons(scene, neuron, 1)[0]).name


def _field(scene: Scene, path: str) -> QuotedValue:
    """A saved field by its path, such as `view.probe.0`. One that is no number or word is given as text."""
    found: object = scene
    for name in path.split("."):
        if isinstance(found, Struct):
            found = getattr(found, choose_word({field: field for field in found.__struct_fields__}, name))
        else:
            items = found if isinstance(found, tuple) else ()
            places = {str(k): items[k] for k in range(-len(items), len(items))}
            found = require(places.get(name), f"the field {path}")
    return found if isinstance(found, int | float | str) else repr(require(found, f"the field {path}"))


NUMBERS = {
    "field": NumberSpec(_field, takes_words=True, uses_view=True),
    "weight": NumberSpec(_weight, takes_words=True),
    "bias": NumberSpec(_bias, takes_words=True),
    "activation": NumberSpec(_activation, takes_words=True),
    "selected": NumberSpec(
        lambda scene, _: int(require(next(iter(scene.selected), None), "a selected neuron")), uses_view=True
    ),
    "worst": NumberSpec(partial(_error, part="worst")),
    "rms": NumberSpec(partial(_error, part="rms")),
    "mean": NumberSpec(partial(_error, part="mean")),
    "bound": NumberSpec(_bound),
    "inputs": NumberSpec(lambda scene, _: scene.network.inputs),
    "hidden": NumberSpec(lambda scene, _: scene.network.hidden_units),
    "layers": NumberSpec(lambda scene, _: scene.network.hidden_layers),
    "parameters": NumberSpec(lambda scene, _: scene.network.parameter_count),
    "curve_values": NumberSpec(lambda scene, _: scene.network.curve_values),
    "towers": NumberSpec(_towers),
    "recipe": NumberSpec(_recipe, takes_words=True),
    "output": NumberSpec(_output, takes_words=True, uses_view=True),
    "regions": NumberSpec(_regions, uses_view=True),
    "pieces": NumberSpec(partial(_regions, merged=True), uses_view=True),
    "most_regions": NumberSpec(lambda scene, _: bound(on_plot(scene.plotted)), uses_view=True),
    "rows": NumberSpec(_rows),
    "right": NumberSpec(_right),
    "wrong": NumberSpec(_wrong),
    "accuracy": NumberSpec(_accuracy),
    "epochs": NumberSpec(lambda scene, _: _last_epoch(scene)[0]),
    "loss": NumberSpec(lambda scene, _: _last_epoch(scene)[1]),
    "compared": NumberSpec(_compared_run_text, takes_words=True),
    **{name: number for topic in TOPICS.values() for name, number in topic.numbers.items()},
}
