"""Whether a step's task is done. A check is a condition on the scene's numbers, as in `{{towers}} > 9`."""

import re
from collections.abc import Iterator

import numpy as np

from explorer.constructions.parameters import declared
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.network.graph import graph, keys
from explorer.targets.formula import Formula
from explorer.topics import live_numbers
from explorer.topics.declaration import Computation, QuotedValue

_TERM = re.compile(live_numbers.QUOTE.pattern + r"(?:\s+(changed\b|is\s+[\w-]+))?")
"""A number, and perhaps a test that makes a condition of it."""
MOST_SUGGESTED = 3


def is_met(check: str, scene: Scene, start: Scene) -> Computation[bool]:
    """Whether the check holds of `scene`, which began as `start`. It does not if a number is missing."""
    terms = {}
    for found in _TERM.finditer(check):
        quote, _, when = found[1].partition("@")
        now = yield from _value(quote, start if when else scene)
        if found[2] == "changed":
            terms[found[0]] = f"({now != (yield from _value(quote, start)):d} > 0)"
        elif found[2]:
            terms[found[0]] = f"({str(now).casefold() == found[2].split()[1].casefold():d} > 0)"
        elif now is None or isinstance(now, str) or np.isnan(now):
            return False
        else:
            terms[found[0]] = f"({np.clip(float(now), -1e300, 1e300):.17g})"
    try:
        return bool(Formula(_TERM.sub(lambda found: terms[found[0]], check))([[0.0]]).item() == 1)
    except InputError:  # Such as a division by zero.
        return False


def check_syntax(check: str) -> None:
    """Raises InputError unless it is a condition on numbers that exist."""
    for quote, _ in _TERM.findall(check):
        name, _, when = quote.partition("@")
        live_numbers.parse_quote(name)
        if when.strip() not in ("", "start"):
            raise InputError(f"A check knows a number now, or as in {{{{{name}@start}}}}, and not “{quote}”.")
    formula = Formula(_TERM.sub(lambda found: "(x > 0)" if found[2] else "(x)", check))
    if not _TERM.search(check) or not formula.classes or (formula.inputs, formula.outputs) != (1, 1):
        raise InputError("A check is a condition on the scene’s numbers, such as {{worst}} < 0.1.")


def suggest_checks(scene: Scene, start: Scene) -> list[str]:
    """Checks that are met by what has been done since `start`, and were not before."""
    return [check for check, _ in zip(_iter_changes(scene, start), range(MOST_SUGGESTED), strict=False)]


def _value(quote: str, scene: Scene) -> Computation[QuotedValue | None]:
    try:
        return (yield from live_numbers.value(quote, scene))
    except InputError:
        return None


def _compare(quote: str, now: object, before: object) -> Iterator[str]:
    if now != before and isinstance(now, str | bool):
        yield f"{{{{{quote}}}}} is {now}"
    elif now != before and isinstance(now, int | float) and isinstance(before, int | float):
        # A little short of it, so that nobody need hit the very same value.
        near = now if isinstance(now, int) else now - 0.1 * (now - before)
        yield f"{{{{{quote}}}}} {'>=' if now > before else '<='} {near:.{9 if isinstance(now, int) else 3}g}"


def _iter_changes(scene: Scene, start: Scene) -> Iterator[str]:
    recipe, first = scene.model.recipe, start.model.recipe
    if scene.target != start.target:
        yield "{{field target}} changed"
    elif scene.domain != start.domain:
        yield "{{field domain}} changed"
    if scene.training.losses != start.training.losses and scene.training.losses.points:
        yield "{{epochs}} changed and {{epochs}} > 0"
    elif recipe and type(recipe) is type(first):
        assert first
        for name in declared(type(recipe)):
            yield from _compare(f"recipe {name}", recipe.value(name), first.value(name))
    elif scene.model.network is not start.model.network or recipe != first:
        yield from _iter_network_changes(scene, start)
    for name in scene.view.__struct_fields__:
        if getattr(scene.view, name) != getattr(start.view, name) and name != "camera":
            yield f"{{{{field view.{name}}}}} changed"


def _iter_network_changes(scene: Scene, start: Scene) -> Iterator[str]:
    now, before = graph(scene.network), graph(start.network)
    alike = np.array_equal(now.neurons["id"], before.neurons["id"])
    if not (alike and np.array_equal(keys(now.links), keys(before.links))):
        yield from _compare("parameters", scene.network.parameter_count, start.network.parameter_count)
        return
    for k in np.flatnonzero(now.links != before.links):
        source, target, weight = now.links[k].tolist()
        yield from _compare(f"weight {source} {target}", weight, float(before.links["weight"][k]))
    for k in np.flatnonzero(now.neurons != before.neurons):
        neuron = int(now.neurons["id"][k])
        yield from _compare(f"bias {neuron}", *(float(each.neurons["bias"][k]) for each in (now, before)))
        yield from _compare(f"activation {neuron}", *(each.activation(neuron).name for each in (now, before)))
