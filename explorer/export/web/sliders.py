"""Chooses a step's main slider, and the few values at which a page shows it."""

import dataclasses
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from math import ceil, floor
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from explorer.constructions.parameters import declared
from explorer.document import logic, tuning
from explorer.document.document import Step
from explorer.document.points import resample_data
from explorer.document.scene import Scene
from explorer.engine import inspection
from explorer.engine.runs import TrainingRun, with_random_weights
from explorer.engine.sweeps import Sweep, knob_sweep, main_sweep, slice_sweep, sweeps
from explorer.errors import InputError
from explorer.figures.ticks import round_step, short
from explorer.learning.perceptron import perceptron_rule
from explorer.network.activations import Activation
from explorer.network.graph import graph
from explorer.targets.sets import Synthetic
from explorer.topics.approximation.answers import with_all_answers
from explorer.topics.cascade.growth import GrowthRun, current
from explorer.topics.checks import is_met
from explorer.topics.live_numbers import QUOTE
from explorer.work import Work, last_result

MOST_CHOSEN = 30
"""The most values of a lecturer's own sweep, besides the step's, unless more frames are asked for."""
USUAL = 12
"""About how many values any other slider has."""
PRESSES = 4
"""How often a slider presses a button."""
MOST_CORRECTIONS = 30
SEARCHED = 41
"""At so many values a slider is tried against a task."""
EPOCHS = 1, 2, 3, 5, 10, 20, 30, 50, 100, 200, 300, 500, 1000
"""A run of training is shown after so many, and goes no further."""
MOST_NAMED = 200
"""In a network with more parameters, no task is about a single one."""


class Slider(NamedTuple):
    label: str
    texts: Sequence[str]
    """Each value, as it is written."""
    scenes: Sequence[Scene]
    start: int
    """The index of the step's own value."""
    stands_in: bool = False
    """Whether it takes the place of something else that the task names, such as a handle in the plot."""


class _Control(NamedTuple):
    sweep: Sweep
    names: tuple[str, ...]
    """What a step's `needs` may call it."""
    quote: str = ""
    """What a step's checks may call it."""
    choices: tuple[str, ...] = ()
    """If it has any, its values are their indices."""

    def text(self, value: float) -> str:
        if self.choices:
            return self.choices[int(value)]
        sweep = self.sweep
        written = sweep.notation.write(value, abs(sweep.stop - sweep.start))
        return (written or short(value, 4 if value == sweep.value else 12)) + sweep.unit


def still(step: Step) -> Slider:
    return Slider("", ("",), (step.scene,), 0)


def main_slider(step: Step, guided: bool, frames: int | None = None) -> Work[Slider]:
    """The lecturer's choice; or the control that the task is about; or, in a talk, the scene's first."""
    chosen = step.sweep or step.sliders
    if step.kind == "figure" and not chosen and (guided or step.checks or step.needs):
        first = next(iter(step.needs), "")
        if current(step.scene) and first in ("Step", "Grow", "Hidden units"):
            return (yield from _growth_slider(step, first))
        if "The perceptron rule's progress" in step.needs:
            return _rule_slider(step)
        trains = first == "Train" or (first == "Step" and "Training news" in step.needs)
        return (yield from (_epoch_slider if trains else _task_slider)(step))
    sweep = main_sweep(step)
    if not sweep or sweep.cyclic:  # Every 3-D figure turns anyway.
        return still(step)
    count = min(sweep.frames, MOST_CHOSEN) if frames is None else frames
    values = dataclasses.replace(sweep, frames=count).values if chosen else _values(sweep, None)
    return (yield from _slider(step, _Control(sweep, ()), values))


def _epoch_slider(step: Step) -> Work[Slider]:
    """The run that Train would start, at a few round epochs and at its end."""
    losses = step.scene.training.losses
    run, own = TrainingRun(step.scene, losses), losses.points[-1][0] if losses.points else 0
    scenes = {own if losses.at is None else losses.at: step.scene}
    with suppress(InputError):
        for done in range(1, EPOCHS[-1] + 1):
            frame = yield from last_result(run.step())
            if frame.ending or done in EPOCHS:
                scenes.setdefault(frame.epoch.number, frame.applied(step.scene))
                losses = frame.losses
            if frame.ending:
                break
    # Each shows the whole curve with a dot at its epoch, as after a rewind. So no plot is nearly empty.
    drawn = {epoch for epoch, _, _ in losses.points}
    rewound = [
        scene.with_training(losses=replace(losses, at=epoch)) if epoch in drawn else scene
        for epoch, scene in scenes.items()
    ]
    return Slider("Epoch", list(map(str, scenes)), rewound, 0, stands_in=True)


def _rule_slider(step: Step) -> Slider:
    """A perceptron after each correction, and once the rule has stopped."""
    unit, samples = logic.unit_of(step.scene), step.scene.samples
    if not (unit and samples):
        return still(step)
    scenes, texts = [step.scene], ["0"]
    rule = perceptron_rule(unit.weights, -unit.threshold, samples.points, samples.values)
    for each in islice(rule, MOST_CORRECTIONS):
        scene = logic.with_unit(step.scene, logic.ThresholdUnit(each.weights, 0.0 - each.bias))
        texts.append(each.outcome or str(len(scenes)))
        scenes.append(scene.with_view(**logic.at_row(scene, each.row)))
    return Slider("Corrections", texts, scenes, 0, stands_in=True)


def _growth_slider(step: Step, control: str) -> Work[Slider]:
    """A cascade after each of a few presses of Step, or else with each number of hidden units."""
    run, by_phase = GrowthRun(step.scene), control == "Step"
    own = 0 if by_phase else step.scene.network.hidden_units
    scenes = {own: step.scene}
    wanted = (
        range(own)
        if control == "Hidden units"
        else range(own + 1, own + (PRESSES + 1 if by_phase else USUAL))
    )
    for value in wanted:
        frame = yield from last_result(run.step() if by_phase else run.seek(value))
        scenes.setdefault(value if by_phase else frame.moment.network.hidden_units, frame.applied(step.scene))
        if frame.ending:
            break
    values, label = sorted(scenes), "Presses of Step" if by_phase else "Hidden units"
    texts = list(map(str, values))
    shown, start = [scenes[k] for k in values], values.index(own)
    if "candidates" in step.panels:  # Their plot is empty until they have been trained.
        trained = (k for k, each in enumerate(shown) if each.training.growth and each.training.growth.scores)
        start = next((k for k in trained if k >= start), start)
    return Slider(label, texts, shown, start, label != control)


def _task_slider(step: Step) -> Work[Slider]:
    """The first control that can do the task's first part, or else the one that the task names first."""
    controls, check = list(_controls(step.scene)), next(iter(step.checks), "")
    need, quotes = next(iter(step.needs), "plot"), QUOTE.findall(check)
    offered = [*controls, *_button_controls(step.scene)]
    named = [each for name in step.needs for each in offered if name in each.names]
    named = named if named and need in named[0].names else []
    # "Changed" is how a check tells that something has been run, which no slider stands for.
    tried = [*named, *(each for each in controls if each.quote in quotes and " changed" not in check)]
    if "camera.azimuth" in check:  # It is done by turning the figure.
        tried = named
    if need.endswith("plot") and re.search(r"\{\{(output|wrong)", check):  # It is done with handles.
        handles = [each for each in controls if not step.scene.view.probe or "probe" in each.quote]
        # If any change will do, a bias slides the boundary, where a weight may throw it out of sight.
        tried += sorted(handles, key=lambda each: " changed" in check and "bias" not in each.quote)
    for control in tried if check else ():
        if (goal := (yield from _goal(step, control.sweep, check, step.scene))) is not None:
            if control in named and (both := (yield from _two_part_slider(step, control, goal))):
                return both
            slider = yield from _slider(step, control, _values(control.sweep, goal))
            plain = control.sweep.label in step.task or (control in named and control in controls)
            return slider._replace(stands_in=not plain)
    # The dot is worth moving even if no single slider takes it where the task asks.
    spare = named or [each for each in controls if "probe" in each.quote and "the dot" in step.task]
    if not spare:
        return still(step)
    slider = yield from _slider(step, spare[0], _values(spare[0].sweep, None))
    return slider._replace(stands_in=not named)


def _two_part_slider(step: Step, first: _Control, goal: float) -> Work[Slider | None]:
    """If the task goes on to a second control, a slider that moves the first one and then that."""
    if len(step.checks) != 2:
        return None
    way = yield from _way(step, first, goal, step.checks[0], step.scene)
    end, between = list(way.items())[-1]
    for second in _controls(between):
        if second.sweep.label == first.sweep.label or not set(second.names) & set(step.needs):
            continue
        if (last := (yield from _goal(step, second.sweep, step.checks[1], between))) is not None:
            rest = yield from _way(step, second, last, step.checks[1], between)
            own, *later = rest
            pairs = [*((x, own) for x in way), *((end, y) for y in later)]
            return Slider(
                f"{first.sweep.label}, then {second.sweep.label}",
                [f"{first.text(x)}, {second.text(y)}" for x, y in pairs],
                [*way.values(), *(rest[y] for y in later)],
                0,
                stands_in=True,
            )
    return None


def _way(step: Step, control: _Control, goal: float, check: str, scene: Scene) -> Work[dict[float, Scene]]:
    """A few values from the control's own to a goal that the words name, or else to the last that will do."""
    sweep, own = control.sweep, control.sweep.value or 0
    ahead = [x for x in _values(sweep, goal) if (x - own) * (goal - own) > 0]
    if control.choices:
        words = re.findall(r"\w+", step.task.lower())
        ahead = [k for k, name in enumerate(control.choices) if name in words and k != own] or [goal]
    ahead.sort(key=lambda x: abs(x - own))
    if goal in _said(step) and not control.choices:
        ahead = ahead[: ahead.index(goal) + 1]
    scenes, count = {}, 0
    for value in ahead:
        with suppress(InputError):
            changed = sweep.apply(scene, value)
            _ = changed.network
            scenes[value] = changed
            count = len(scenes) if (yield from is_met(check, changed, step.scene)) else count
    kept = list(scenes)[:count][:: -max(ceil(2 * count / USUAL), 1)][::-1]
    return {own: scene} | {value: scenes[value] for value in kept}


def _said(step: Step) -> list[float]:
    """The numbers that are written in the task and its answer."""
    words = re.sub(r"\{\{.*?\}\}", "", f"{step.task} {step.answer}").replace("−", "-")
    return [float(each) for each in re.findall(r"(?<![\w.,])-?\d+(?:\.\d+)?", words)]


def _goal(step: Step, sweep: Sweep, check: str, scene: Scene) -> Work[float | None]:
    """A value that meets the check: one that the words name, or else the nearest to the scene's own."""
    own = sweep.value or 0
    near = sorted(_round_values(sweep, sweep.start, sweep.stop, SEARCHED), key=lambda x: abs(x - own))
    for value in dict.fromkeys([*_said(step), *near]):
        if value != own and sweep.limits[0] <= value <= sweep.limits[1] and not (sweep.whole and value % 1):
            with suppress(InputError):
                value = int(value) if sweep.whole else value
                changed = sweep.apply(scene, value)
                if (yield from is_met(check, changed, step.scene)):
                    _ = changed.network
                    return value
        yield None
    return None


def _values(sweep: Sweep, goal: float | None) -> list[float]:
    """Round values from the step's own to the goal, and some way past both. With no goal, around its own."""
    own = sweep.start if sweep.value is None else sweep.value
    low, high = sorted((own, own if goal is None else goal))
    if sweep.whole and sweep.limits[1] - sweep.limits[0] < USUAL:
        low, high = sweep.limits
    elif sweep.log:
        low, high = (low / 2, high * 1.5) if goal else (low / 8, high * 3)
        # A smaller ε than the words ask for may take very long.
        low = max(low, min(own, goal or own)) if sweep.name == "error" else low
    elif goal is None or (sorted((sweep.start, sweep.stop)) == list(sweep.limits) and not sweep.whole):
        low, high = sorted((sweep.start, sweep.stop))
    else:
        room = max((high - low) / 2, abs(sweep.stop - sweep.start) / 8 * (not sweep.whole), 2 * sweep.whole)
        low, high = low - room, high + room
    values = _round_values(sweep, max(low, sweep.limits[0]), min(high, sweep.limits[1]), USUAL)
    return values if goal is None else _with_value(values, goal)


def _round_values(sweep: Sweep, start: float, stop: float, count: int) -> list[float]:
    low, high = sorted((start, stop))
    if sweep.whole and high - low < count:
        return list(range(ceil(low), floor(high) + 1))
    if sweep.log:
        values = [float(f"{x:.2g}") for x in np.geomspace(low, high, count)]
    else:
        step = max(round_step(1.6 * (high - low) / count), sweep.whole)
        values = [float(f"{k * step:.12g}") for k in range(floor(low / step), ceil(high / step) + 1)]
    return sorted({round(x) if sweep.whole else x for x in np.clip(values, *sweep.limits).tolist()})


def _with_value(values: Sequence[float], value: float) -> list[float]:
    return sorted({value, *(x for x in values if abs(x - value) > 1e-9 * abs(value))})


def _slider(step: Step, control: _Control, values: Sequence[float]) -> Work[Slider]:
    """Adds the step's own value, and leaves out any for which no network can be built."""
    sweep, scenes = control.sweep, {}
    own = values[0] if sweep.value is None else sweep.value
    for value in _with_value(values, own):
        with suppress(InputError):
            scene = step.scene if value == sweep.value else sweep.apply(step.scene, value)
            scene = yield from _answered(scene, step.scene)
            _ = scene.network
            scenes[value] = scene
        yield None
    if len(scenes) < 2 or own not in scenes:
        return still(step)
    texts = list(map(control.text, scenes))
    return Slider(sweep.label, texts, list(scenes.values()), list(scenes).index(own))


def _answered(scene: Scene, start: Scene) -> Work[Scene]:
    """Another ε empties the table of answers. This fills the rows again, as the window would."""
    asked, before = scene.training.question, start.training.question
    if asked and before and before.answers and not asked.answers:
        return (yield from with_all_answers(scene, [each.family for each in before.answers]))
    return scene


def _controls(scene: Scene) -> Iterator[_Control]:
    offered = sweeps(scene)
    yield from _recipe_controls(scene, offered)
    yield from (_Control(sweep, ()) for name, sweep in offered.items() if name.startswith("block"))
    for index in set(range(len(scene.domain))) - set(scene.axes):
        name = f"Hold {scene.names[index]} at"
        yield _Control(dataclasses.replace(slice_sweep(scene, index), label=name), (name,))
    yield from _view_controls(scene)
    if scene.network.parameter_count <= MOST_NAMED:
        yield from _parameter_controls(scene)


def _recipe_controls(scene: Scene, offered: dict[str, Sweep]) -> Iterator[_Control]:
    recipe = scene.model.recipe
    if error := scene.tolerance or (scene.training.question and scene.training.question.tolerance):
        sweep = Sweep("error", "Error ε", 10 * error, error / 10, Scene.with_tolerance, log=True, value=error)
        yield _Control(dataclasses.replace(sweep, limits=(1e-12, 1e12)), ("Error ε", "Towers for ε"))
    elif found := scene.training.scaling:

        def count_for(now: Scene, error: float) -> Scene:
            return now.with_training(scaling=replace(found, tolerance=error))

        sweep = Sweep("ε", "Towers for ε", 1, 0.01, count_for, log=True, value=found.tolerance)
        yield _Control(dataclasses.replace(sweep, limits=(1e-6, 1)), (sweep.label,))
    if not recipe:
        return
    for name, (kind, parameter) in declared(type(recipe)).items():
        if name in offered and name != "error":
            yield _Control(offered[name], (parameter.label,), f"recipe {name}")
        elif kind is bool or isinstance(kind, tuple):
            options: Sequence[object] = kind if isinstance(kind, tuple) else (False, True)
            texts = tuple(map(str, options)) if isinstance(kind, tuple) else ("off", "on")

            def choose(now: Scene, k: float, name: str = name, options: Sequence[object] = options) -> Scene:
                return now.with_recipe(recipe.with_value(name, options[int(k)]))

            sweep = _counter(parameter.label, 0, len(options) - 1, options.index(recipe.value(name)), choose)
            yield _Control(sweep, (parameter.label,), f"recipe {name}", texts)


def _view_controls(scene: Scene) -> Iterator[_Control]:
    view = scene.view

    def tilt(now: Scene, value: float) -> Scene:
        return now.with_view(camera=replace(now.view.camera, elevation=value))

    sweep = Sweep("elevation", "View from above", 0, 90, tilt, limits=(0, 90), unit="°")
    yield _Control(dataclasses.replace(sweep, value=view.camera.elevation), (), "field view.camera.elevation")
    for index, value in enumerate(view.probe or ()):
        sweep = dataclasses.replace(slice_sweep(scene, index), label=f"The dot’s {scene.names[index]}")
        yield _Control(dataclasses.replace(sweep, value=value), (), f"field view.probe.{index}")
    counts = {"output": scene.network.outputs, "pattern": getattr(scene.model.recipe, "patterns", 0)}
    for name, count in counts.items():

        def show(now: Scene, k: float, name: str = name) -> Scene:
            return now.with_view(**{name: int(k) - 1})

        if count > 1:
            sweep = _counter(name.capitalize(), 1, count, getattr(view, name) + 1, show)
            yield _Control(sweep, (), f"field view.{name}")
    sweep = _counter("Show gaps", 0, 1, view.show_gaps, lambda now, k: now.with_view(show_gaps=bool(k)))
    yield _Control(sweep, (sweep.label,), choices=("off", "on"))


def _button_controls(scene: Scene) -> Iterator[_Control]:
    """What the window does with a button, a tick box or a list."""
    settings, data, unit = scene.training.settings, scene.target, logic.unit_of(scene)

    def randomise(now: Scene, presses: float) -> Scene:
        seed = settings.seed + int(presses) - 1
        return with_random_weights(now.with_training(settings=replace(settings, seed=seed)))

    yield _Control(_counter("Presses of Re-initialise", 0, PRESSES, 0, randomise), ("Re-initialise",))
    if isinstance(data, Synthetic):

        def draw(now: Scene, presses: float) -> Scene:
            return resample_data(now, data.noise, data.seed + int(presses))

        yield _Control(_counter("Presses of Draw again", 0, PRESSES, 0, draw), ("Draw again",))
    if unit and (unit.weights == 1).all():

        def inhibit(now: Scene, k: float) -> Scene:
            signs = np.where(np.arange(len(unit.weights)) == k - 1, -1, 1)
            return logic.with_unit(now, logic.ThresholdUnit(signs, unit.threshold).as_mcculloch_pitts())

        sweep = _counter("Inhibitory input", 0, len(unit.weights), 0, inhibit)
        yield _Control(sweep, ("Inhibitory inputs",), choices=("none", *scene.names))
    if len(chosen := scene.selected) == 1 and not scene.model.recipe:
        names = tuple(dict.fromkeys([graph(scene.network).activation(chosen[0]).name, "step", "sigmoid"]))

        def activate(now: Scene, k: float) -> Scene:
            return tuning.with_activation(now, chosen, Activation(names[int(k)]))

        yield _Control(_counter("Activation", 0, len(names) - 1, 0, activate), ("Activation",), choices=names)


def _parameter_controls(scene: Scene) -> Iterator[_Control]:
    """Each weight and bias. A network of one neuron has shorter names for them too."""
    flat = graph(scene.network)
    units = [neuron for group in scene.network.weighted for neuron in group.neurons.tolist()]
    for source, target, weight in flat.tunable(flat.links).tolist():
        knob = inspection.weight_knob(scene, source, target, weight)
        also = f"Weight of {knob.label.partition(' → ')[0]}" if len(units) == 1 else ""
        sweep = knob_sweep(knob)
        sweep = dataclasses.replace(sweep, label=also or sweep.label)
        yield _Control(sweep, (knob.label, also), f"weight {source} {target}")
    for neuron, bias in zip(units, flat.rows(units)["bias"].tolist(), strict=True):
        sweep = knob_sweep(inspection.offset_knob(scene, neuron, bias))
        names = ("Threshold", "Threshold θ", "Bias") if len(units) == 1 else ()
        yield _Control(sweep, (sweep.label, *names), f"bias {neuron}")


def _counter(label: str, low: int, high: int, value: int, apply: Callable[[Scene, float], Scene]) -> Sweep:
    return Sweep(label, label, low, high, apply, whole=True, limits=(low, high), value=value)
