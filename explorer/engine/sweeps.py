"""Any slider as a series of scenes."""

import dataclasses
import unicodedata
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from math import floor, inf, log10

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Interval
from explorer.constructions.parameters import declared
from explorer.document.document import Step
from explorer.document.id_runs import among
from explorer.document.scene import Scene
from explorer.engine import inspection
from explorer.engine.inspection import FARTHEST, MOST_KNOBS, Knob
from explorer.errors import InputError
from explorer.figures.names import neuron_names
from explorer.figures.ticks import short
from explorer.network.graph import graph
from explorer.targets.data import notation_of
from explorer.targets.domain import number
from explorer.targets.notation import PLAIN, Notation

FRAMES = 60
MOST_FRAMES = 600
RATE = 12.5
"""Frames a second. A GIF counts in hundredths of one."""
USUAL_COUNTS = (200, 60)
"""Where a count ends by default, with one input and with more. Further on there is little to see."""
MOST_LISTED = 200
"""Of each kind: weights, biases and blocks."""


@dataclass(frozen=True)
class Sweep:
    """The range of a slider for an animation. Making or replacing one past its limits raises InputError."""

    name: str
    """As it is typed."""
    label: str
    start: float
    stop: float
    apply: Callable[[Scene, float], Scene]
    frames: int = FRAMES
    """A sweep over whole numbers has fewer if it runs out of them."""
    log: bool = False
    whole: bool = False
    limits: Interval = (-FARTHEST, FARTHEST)
    unit: str = ""
    cyclic: bool = False
    """Whether its end looks like its start, and so is left out of a loop."""
    notation: Notation = PLAIN
    hold: float = 1
    """How many times longer than usual each frame stays, when it is played in the window."""
    value: float | None = None
    """Where the slider stands in the scene that the sweep was made for."""

    def __post_init__(self) -> None:
        low, high = self.limits
        if not all(low <= end <= high and not (self.whole and end % 1) for end in (self.start, self.stop)):
            ends = f"whole numbers from {low:,.0f} to {high:,.0f}"
            ends = ends if self.whole else f"from {short(low, 6)} to {short(high, 6)}"
            raise InputError(f"The ends of {self.name} must be {ends}.")
        if self.start == self.stop:
            raise InputError(f"The two ends of {self.name} must differ.")
        if not 2 <= self.frames <= MOST_FRAMES or self.frames % 1:
            raise InputError(f"An animation has a whole number of frames, from 2 to {MOST_FRAMES}.")

    @property
    def loops(self) -> bool:
        return self.cyclic and abs(abs(self.stop - self.start) - 360) < 1e-6

    @property
    def values(self) -> list[float]:
        """The value in each frame, rounded so that its caption can state it exactly."""
        (low, high), count = sorted((self.start, self.stop)), int(self.frames) + self.loops
        if self.whole:
            count = min(count, int(high - low) + 1)
        exact = (np.geomspace if self.log else np.linspace)(low, high, count)
        if self.whole:
            # No value comes twice: they go up by at least one.
            ranks = np.arange(count)
            values = (np.maximum.accumulate(exact.round().astype(int) - ranks) + ranks).tolist()
        else:
            inner = zip(exact[1:-1].tolist(), np.diff(exact).tolist(), strict=False)
            values = [low, *(round(x, -floor(log10(gap / 5 or 1))) + 0.0 for x, gap in inner), high]
        return (values if self.start < self.stop else values[::-1])[: count - self.loops]

    def caption(self, value: float) -> str:
        written = self.notation.write(value, abs(self.stop - self.start))
        return f"{self.label} = {written or short(value, 15)}{self.unit}"


def sweeps(scene: Scene) -> dict[str, Sweep]:
    """The scene's sweeps, by name. The first is the default."""
    sheet = inspection.selection_knobs(scene)
    held = [slice_sweep(scene, index) for index in range(len(scene.domain)) if index not in scene.axes]
    turn = [camera_sweep(scene)] if len(scene.axes) > 1 else []
    found = [
        *recipe_sweeps(scene),
        *(knob_sweep(knob) for knob in sheet.knobs if knob.value is not None and not sheet.block),
        *_block_sweeps(scene, MOST_KNOBS),
        *(turn + held if scene.plane else held + turn),
    ]
    return {sweep.name: sweep for sweep in found}


def parse_sweep(text: str, scene: Scene) -> Sweep:
    """Reads "name", "name=from:to" or "name=from:to:frames". With no name it is the default sweep."""
    name, equals, span = text.partition("=")
    name, offered = _normalise_name(name), sweeps(scene)
    sweep = (
        (offered.get(name) or _find_unlisted_sweep(name, scene))
        if name
        else next(iter(offered.values()), None)
    )
    if not sweep:
        choices = f" Choose from {', '.join(offered)}." if offered else ""
        lack = f"There is no slider {name[:60]!r}." if name else "There is no slider to animate by default."
        raise InputError(f"{lack}{choices} A link is named like weight.x.h1, and a bias like bias.h1.")
    if not equals:
        return sweep
    if span.count(":") not in (1, 2):
        raise InputError(f"Write a sweep as {sweep.name}=from:to or {sweep.name}=from:to:frames.")
    start, stop, *frames = map(number, span.split(":"))
    count = frames[0] if frames else FRAMES
    return dataclasses.replace(sweep, start=start, stop=stop, frames=0 if count % 1 else int(count))


def main_sweep(step: Step) -> Sweep | None:
    """The step's `sweep`, its first live slider, the slider that its task names, or else its scene's first.

    Scenes side by side have none by default, since it would move only one of them. Nor is a turn of the
    camera a default. Raises InputError if the scene has lost the slider that was chosen.
    """
    if step.kind != "figure":
        return None
    if chosen := step.sweep or next(iter(step.sliders), ""):
        return parse_sweep(chosen, step.scene)
    usual = [] if step.beside else [sweep for sweep in sweeps(step.scene).values() if not sweep.cyclic]
    return max(usual, key=lambda sweep: sweep.label in step.task, default=None)


def readable_sweeps(texts: Iterable[str], scene: Scene) -> dict[str, Sweep]:
    """Reads sweeps, by their texts. Those that the scene does not have are left out."""
    found = {}
    for text in filter(None, texts):
        with suppress(InputError):
            found[text] = parse_sweep(text, scene)
    return found


def all_sweeps(scene: Scene, selecting: Scene) -> Generator[None, None, dict[str, Sweep]]:
    """The scene's `sweeps`, those of what is selected in `selecting`, and its first weights and biases."""
    found = sweeps(scene)
    found |= readable_sweeps([name for name in sweeps(selecting) if name not in found], scene)
    found |= {sweep.name: sweep for sweep in _block_sweeps(scene, MOST_LISTED)}
    flat = graph(scene.network)
    units = flat.rows(sorted(n for g in scene.network.weighted for n in g.neurons[:MOST_LISTED]))
    links = flat.between(None, units["id"])
    knobs = chain(
        (inspection.weight_knob(scene, *link) for link in links[:MOST_LISTED].tolist()),
        (inspection.offset_knob(scene, *unit) for unit in units[["id", "bias"]][:MOST_LISTED].tolist()),
    )
    for sweep in map(knob_sweep, knobs):
        # An input's name may have a sign that would not be read back.
        if sweep.name.count(".") == 1 + sweep.name.startswith("weight.") and "=" not in sweep.name:
            found.setdefault(sweep.name, sweep)
        yield None
    return found


def recipe_sweeps(scene: Scene) -> Iterator[Sweep]:
    recipe, inputs = scene.model.recipe, len(scene.domain)
    if not recipe:
        return

    def setter(name: str) -> Callable[[Scene, float], Scene]:
        return lambda now, value: now.with_recipe((now.model.recipe or recipe).with_value(name, value))

    if error := recipe.tolerance:
        # Down to the error that it has, since a smaller one may be refused.
        limits = 1 / FARTHEST, FARTHEST
        if limits[0] <= error <= limits[1] / 10:
            yield Sweep(
                "error", "ε", 10 * error, error, setter("error"), log=True, limits=limits, value=error
            )
        return
    for name, (kind, _) in declared(type(recipe)).items():
        p, value = scene.parameter(name)
        if kind in (int, float) and inputs in p.inputs and recipe.applies(name):
            high = stop = p.high
            if kind is int:
                stop = min(high, max(p.low + USUAL_COUNTS[inputs > 1] - 1, getattr(recipe, name)))
            label = f"{p.label} per axis" if name == "count" and inputs > 1 else p.label
            sweep = Sweep(
                name, label, p.low, stop, setter(name), FRAMES, p.log, kind is int, (p.low, high), value=value
            )
            # Each of the target's own few parts is worth a look.
            slow = recipe.most_for(name, scene.target) is not None
            yield dataclasses.replace(sweep, hold=min(8, 2 * FRAMES / len(sweep.values))) if slow else sweep


def knob_sweep(knob: Knob) -> Sweep:
    """A sweep over the knob's usual range, widened to take in its value."""
    least = 1 / FARTHEST if knob.log else -FARTHEST
    value = min(max(knob.value or 0, least), FARTHEST / 10)
    low, high = knob.usual or (-inspection.reach(abs(value)), inspection.reach(abs(value)))
    low, high = max(min(low, value), least), max(high, value)
    label = f"Weight {knob.label}" if knob.name.startswith("weight.") else knob.label
    name = _normalise_name(knob.name or knob.label)
    return Sweep(
        name, label, low, high, knob.edit, log=knob.log, limits=(least, max(high, FARTHEST)), value=knob.value
    )


def slice_sweep(scene: Scene, index: int) -> Sweep:
    def apply(now: Scene, value: float) -> Scene:
        def moved(point: tuple[float, ...]) -> tuple[float, ...]:
            return (*point[:index], value, *point[index + 1 :])

        if now.plane:  # No input stands still on it.
            now = replace(now, view=replace(now.view, axes=now.axes, window=None))
        probe = now.view.probe and moved(now.view.probe)
        return replace(now, view=replace(now.view, fixed=moved(now.fixed), probe=probe))

    name, (low, high) = scene.names[index], scene.domain[index]
    notation = notation_of(scene.target, index)
    return Sweep(
        _normalise_name(f"hold.{name}"),
        name,
        low,
        high,
        apply,
        limits=(low, high),
        notation=notation,
        value=scene.fixed[index],
    )


def camera_sweep(scene: Scene) -> Sweep:
    """One full turn, from where the camera stands."""

    def apply(now: Scene, value: float) -> Scene:
        return replace(now, view=replace(now.view, camera=replace(now.view.camera, azimuth=value)))

    start = round(scene.view.camera.azimuth + 180) % 360 - 180
    return Sweep(
        "azimuth",
        "Azimuth",
        start,
        start + 360,
        apply,
        limits=(-3600, 3600),
        unit="°",
        cyclic=True,
        value=start + (scene.view.camera.azimuth - start) % 360,
    )


def _block_sweeps(scene: Scene, most: float) -> Iterator[Sweep]:
    """Yields the sweeps of at most so many blocks, the selected one first."""
    parts = [(index, part, part.block) for index, part in enumerate(scene.model.parts) if part.block]
    ranked = sorted(enumerate(parts, 1), key=lambda each: each[1][1].neurons != scene.view.selected)
    for rank, (index, part, block) in ranked[: int(min(most, len(parts)))]:
        for knob in inspection.block_knobs(scene, index, block, among(part.neurons, scene.network.neurons)):
            label = f"{knob.label} of block {rank}" if len(parts) > 1 else knob.label
            yield knob_sweep(dataclasses.replace(knob, label=label, name=f"block{rank}.{knob.label}"))


def _find_unlisted_sweep(name: str, scene: Scene) -> Sweep | None:
    """Finds a weight, a bias or a block by name. There may be far too many of them to list."""
    kind, *ends = name.split(".")
    if (kind, len(ends)) not in (("weight", 2), ("bias", 1), ("threshold", 1)):
        blocks = _block_sweeps(scene, inf) if kind.startswith("block") else ()
        return next((sweep for sweep in blocks if sweep.name == name), None)
    flat, ids = graph(scene.network), scene.network.neurons
    known = dict(zip(map(_normalise_name, neuron_names(scene, ids)), ids.tolist(), strict=True))
    if not all(end in known for end in ends):
        return None
    first, last = known[ends[0]], known[ends[-1]]
    if kind == "weight":
        links = flat.between(first, last).tolist()
        return knob_sweep(inspection.weight_knob(scene, *links[0])) if links else None
    if first in scene.network.groups[0].neurons:
        return None
    knob = inspection.bias_knob if kind == "bias" else inspection.offset_knob
    sweep = knob_sweep(knob(scene, first, float(flat.rows(first)["bias"])))
    return sweep if sweep.name == name else None


def _normalise_name(name: str) -> str:
    """The name with no capitals, spaces or lowered digits."""
    return "-".join(unicodedata.normalize("NFKC", name).lower().split())
