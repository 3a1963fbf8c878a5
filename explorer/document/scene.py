"""A scene: a target, a network or its recipe, and how they are looked at."""

import dataclasses
from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from math import inf
from typing import Annotated, Any, cast
from weakref import WeakValueDictionary, ref

import numpy as np
from msgspec import Meta, Struct
from msgspec.structs import replace
from numpy.typing import ArrayLike

from explorer.arrays import Domain, Floats, Ints
from explorer.constructions.deep import Deep
from explorer.constructions.parameters import Parameter
from explorer.constructions.relu import Interpolant
from explorer.constructions.ridges import Ridges
from explorer.constructions.towers import Towers
from explorer.constructions.within import Within
from explorer.document.annotations import MOST_ANNOTATIONS, Annotation
from explorer.document.id_runs import among, ascending_runs
from explorer.document.model import Model, Part, Recipe
from explorer.document.question import Question
from explorer.document.training import GrowthState, Losses, Training
from explorer.document.view import ObliquePlane, View
from explorer.errors import InputError
from explorer.network import edits
from explorer.network.caching import cached_by_network
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.domain import as_domain, check_inputs
from explorer.targets.formula import Formula
from explorer.targets.gallery import Example, gallery
from explorer.targets.jumps import obstacle
from explorer.targets.target import Continuum, Samples, Target
from explorer.targets.truth import TruthTable
from explorer.words import counted

MOST_KEPT = 2_000_000
"""Parameters. The networks that were built before a larger one are not kept beside it."""
FEW_TOWERS = 8
"""Per axis, of the equal towers that stand in until a question has its answer."""


class Scene(Struct, frozen=True):
    target: Target | None
    domain: Domain
    """An interval for each input of the network or of the target, whichever has more, and at least one."""
    model: Model
    view: View = View()
    training: Training = Training()
    annotations: Annotated[tuple[Annotation, ...], Meta(max_length=MOST_ANNOTATIONS)] = ()

    @property
    def network(self) -> Network:
        """Builds the network if need be, and raises InputError if the parts do not fit together."""
        return _network(self.target, self.domain, self.model.recipe, self.model.network)

    @property
    def function(self) -> Continuum | None:
        """The target, if it has values everywhere."""
        return self.target if isinstance(self.target, Continuum) else None

    @property
    def samples(self) -> Samples | None:
        """The target, if it has values at some points only."""
        return self.target if isinstance(self.target, Samples) else None

    @property
    def has_classes(self) -> bool:
        return bool(self.samples and self.samples.classes)

    @property
    def tolerance(self) -> float:
        """The ε that the network is meant to stay within, or 0 if it was not made for one."""
        question = self.training.question
        return self.model.tolerance or (question.tolerance if question and question.followed else 0)

    def parameter(self, name: str) -> tuple[Parameter, Any]:
        """A parameter of the recipe and its value, within the range that holds for this target."""
        recipe = self.model.recipe
        assert recipe
        parameter, value = recipe.parameter(name, len(self.domain)), recipe.value(name)
        if (most := recipe.most_for(name, self.target)) is None:
            return parameter, value
        return dataclasses.replace(parameter, high=most), min(value, most)

    def target_to_learn(self) -> Target:
        if not self.target:
            raise InputError("There is nothing to learn. Choose a target in the Parameters panel.")
        return self.target

    @property
    def plotted(self) -> "Scene":
        """The scene as the plots take it, while a half-built network does not match its target.

        Inputs that the network lacks are added unwired. A target with another number of outputs is left out.
        """
        network = self.model.network
        if not network:
            return self
        model = replace(self.model, network=_pad_inputs(network, len(self.domain)))
        return replace(self, target=None if self.mismatch else self.target, model=model)

    @property
    def mismatch(self) -> str:
        """Why the target cannot be compared with the network; empty if it can."""
        network, target = self.model.network, self.target
        if not (network and target) or network.outputs in (0, target.outputs):
            return ""
        return f"The network and the target differ in outputs: {network.outputs} against {target.outputs}."

    @property
    def selected(self) -> Ints:
        """The ids of the selected neurons that exist."""
        return among(self.view.selected, self.network.neurons) if self.view.selected else np.empty(0, int)

    @property
    def window(self) -> Domain:
        """The interval on show for each plotted input."""
        window = self.view.window
        if window and len(window) == len(self.axes) and all(0 < high - low < inf for low, high in window):
            return window
        return self.extent

    @property
    def extent(self) -> Domain:
        """The window when it is not zoomed."""
        return plane.extent if (plane := self.plane) else tuple(self.domain[k] for k in self.axes)

    @property
    def plane(self) -> ObliquePlane | None:
        """The plane that is plotted in place of two inputs, if any.

        Formulas, truth tables, blocks and lifts are tied to the inputs' own axes.
        """
        plane, network = self.view.plane, self.model.network
        if self.view.axes or not (plane and network and isinstance(self.target, Data | None)):
            return None
        tied = any(g.role == "lift" for g in network.groups) or any(part.block for part in self.model.parts)
        return plane if not tied and len(plane.origin) == network.inputs == len(self.domain) > 2 else None

    @property
    def axis_names(self) -> tuple[str, ...]:
        return ("u", "v") if self.plane else tuple(self.names[k] for k in self.axes)

    @property
    def axes(self) -> tuple[int, ...]:
        """The one or two inputs that are plotted. On a `plane`, u and v stand in for the first two."""
        axes, inputs = self.view.axes, range(len(self.domain))
        valid = len(set(axes) & set(inputs)) == len(axes) and len(axes) in (1, 2)
        return axes if valid else tuple(inputs[:2])

    @property
    def fixed(self) -> tuple[float, ...]:
        """The position of the slice: a value for every input, by default its middle.

        For a truth table it is the nearest corner of the cube, by default the chosen row.
        """
        fixed = self.view.fixed
        if isinstance(self.target, TruthTable):
            low, count = -1.0 if self.target.signed else 0.0, len(self.domain)
            near = next(at for at in (fixed, self.view.probe or (), (low,) * count) if len(at) == count)
            return tuple(1.0 if x > (low + 1) / 2 else low for x in near)
        if len(fixed) == len(self.domain):
            return fixed
        if isinstance(self.target, Data) and self.target.notations:
            return self.target.middle(self.domain)
        return tuple(a / 2 + b / 2 for a, b in self.domain)

    def grid(self, *coordinates: ArrayLike) -> list[ArrayLike]:
        """Adds the fixed inputs to coordinates along the plotted ones, in the form that `on_grid` takes."""
        along = dict(zip(self.axes, coordinates, strict=True))
        return [along.get(k, [value]) for k, value in enumerate(self.fixed)]

    def to_inputs(self, point: Sequence[float]) -> tuple[float, ...]:
        """Converts a point of the plot to a value for every input."""
        if plane := self.plane:
            return tuple(plane.at([*point, 0.0, 0.0][:2]).tolist())
        along = dict(zip(self.axes, point, strict=False))
        return tuple(along.get(k, value) for k, value in enumerate(self.fixed))

    def to_plot(self, points: Floats) -> Floats:
        """Projects (n, inputs) points to the nearest places of the plot, with all intervals scaled alike."""
        if not (plane := self.plane):
            return points[:, self.axes]
        units = np.ptp(self.domain, axis=1)
        inverse = np.linalg.pinv(np.nan_to_num(plane.directions / units).clip(-1e150, 1e150))
        places: Floats = (points - plane.origin) / units @ inverse
        return places

    def on_slice(self, point: tuple[float, ...] | None) -> tuple[float, ...] | None:
        """Where the plot shows a point that has a value for every input; None if it is off the slice."""
        if not point or len(point) != len(self.domain):
            return None
        if self.plane:
            plotted = tuple(self.to_plot(np.array([point]))[0].tolist())
            near = abs(np.subtract(self.to_inputs(plotted), point)) <= 1e-6 * np.ptp(self.domain, axis=1)
            return plotted if near.all() else None
        plotted = tuple(point[k] for k in self.axes)
        return plotted if self.to_inputs(plotted) == point else None

    @property
    def outputs(self) -> int:
        source = self.model.network or self.target
        return source.outputs if source else 0

    @property
    def names(self) -> tuple[str, ...]:
        return _names(self.target, len(self.domain))

    def with_target(self, target: Target | None, domain: Domain) -> "Scene":
        """Sets the target and the domain. A recipe that does not suit them is replaced with one that does."""
        model, inputs = self.model, len(domain)
        if model.recipe and not model.towers and not model.recipe.suits(target, inputs):
            other = cast("Recipe | None", model.recipe.successor())
            usual = Interpolant() if inputs == 1 else Towers()
            model = Model(other if other and other.suits(target, inputs) else usual)
        if model.recipe:
            model = replace(model, recipe=model.recipe.for_inputs(inputs))
        view = self.view
        if domain != self.domain:
            view = replace(view, window=None, picked=None, probe=None, fixed=(), ranges=())
        if self.plane and not isinstance(target, Data | None):
            view = replace(view, window=None)
        same = (target, domain) == (self.target, self.domain)
        training = self.training if same else self.training.without_results()
        if model.recipe and not same and any(part.subcircuit for part in model.parts):
            model = Model(model.recipe)  # The blocks were those of the formula before.
        if not isinstance(target, Continuum):  # No error is proven against rows.
            training = replace(training, question=None)
        elif model.network and self.tolerance and not same:
            model = Model(Ridges())  # They follow the new target until the search has an answer for it.
        elif training.question and isinstance(model.recipe, Within) and inputs > 2 and not same:
            # Fitted towers are often refused with so many inputs, and the other families may still answer.
            model = Model(Towers(FEW_TOWERS))
        return Scene(target, domain, model, replace(view, output=0), training, self.annotations)

    def inputs_for(self, target: Target | None) -> int:
        """How many inputs the scene would have with this target."""
        if self.model.network and not self.tolerance:  # An answer to the question gives way to the next.
            return max(self.model.network.inputs, target.inputs if target else 1, 1)
        return target.inputs if target else len(self.domain)

    def with_example(self, example: Example) -> "Scene":
        target = Formula(example.formula)
        # Inputs that only the network has keep their intervals.
        others = self.domain[len(example.domain) : self.inputs_for(target)]
        scene = self.with_target(target, example.domain + others)
        scene = scene.with_view(window=None, ranges=(), camera=replace(scene.view.camera, zoom=1.0))
        if towers := scene.model.towers:
            return scene.with_recipe(replace(towers, count=example.count, sigmoid_output=False))
        return scene

    def with_rows(self, samples: Target) -> "Scene":
        """Replaces the rows of the target's table, and drops the training results, which no longer hold."""
        return replace(self, target=samples, training=self.training.without_results())

    def shows(self, annotation: Annotation, view: str) -> bool:
        """Whether an annotation belongs to a view, over the inputs that are now plotted."""
        return annotation.view == view and annotation.axes in ((), self.axes)

    def annotations_on(self, view: str, plot: str = "0") -> tuple[Annotation, ...]:
        return tuple(each for each in self.annotations if each.plot == plot and self.shows(each, view))

    def with_view(self, **changes: object) -> "Scene":
        """The scene with these fields of its `view` replaced."""
        return replace(self, view=replace(self.view, **changes))

    def with_training(self, **changes: object) -> "Scene":
        """The scene with these fields of its `training` replaced."""
        return replace(self, training=replace(self.training, **changes))

    def with_model(self, model: Model) -> "Scene":
        """Replaces the network, and drops the selection and the results that belonged to the old one.

        Comparisons of shapes and sizes, and races, have their own networks, and last as long as the target.
        """
        question = self.training.question
        if question and isinstance(model.recipe, Within | Deep):
            answers = question.answers if model.tolerance == question.tolerance else ()
            question = Question(model.tolerance, model.recipe.family, answers)
        elif question:
            question = replace(question, followed=None)
        training = replace(self.training, losses=Losses(), contenders=(), growth=None, question=question)
        return replace(self, model=model, view=self.view.without_selection(), training=training)

    def with_recipe(self, recipe: Recipe) -> "Scene":
        """Sets the recipe. If a parameter of it chooses the target, as Barron's inputs do, that follows."""
        scene, before = self.with_model(Model(recipe)), self.model.recipe
        if before and type(before) is type(recipe) and before.own_problem() != recipe.own_problem():
            return scene.with_target(*recipe.own_problem())
        return scene

    def with_tolerance(self, error: float) -> "Scene":
        """Sets the ε of a recipe that has one, or else of the question."""
        recipe, question = self.model.recipe, self.training.question
        if recipe and recipe.tolerance:
            return self.with_recipe(recipe.with_tolerance(error))
        changed = question and error != question.tolerance
        return self.with_training(question=question.unanswered(error)) if question and changed else self

    def with_construction(self, recipe: Recipe, *earlier: "Scene") -> "Scene":
        """Like `with_recipe`, but also replaces a target that does not suit the recipe.

        The new one is the recipe's own, or else the first that suits in the `earlier` scenes or the gallery.
        """
        scene = self.with_training(question=None).with_recipe(recipe)
        if not recipe.follows_target:
            # A table that the user filled in is found again.
            tables = (s for s in (self, *earlier) if s.samples and s.model.recipe == recipe)
            own = next(((s.target, s.domain) for s in tables), recipe.own_problem())
            return scene.with_target(*own)
        # A target that the user chose goes before one that came with a recipe.
        scenes = sorted((self, *earlier), key=lambda s: bool((r := s.model.recipe) and not r.follows_target))
        # Inputs that only the network had go with it.
        candidates = [
            (s.target, s.domain[:n])
            for s in scenes
            if s.target and (not s.model.recipe or s.model.recipe.lends_target)
            for n in (len(s.domain), s.target.inputs)
        ]
        candidates += [(Formula(example.formula), example.domain) for example in gallery()]
        suitable = (pair for pair in candidates if recipe.suits(pair[0], len(pair[1])))
        target, domain = next(suitable, None) or recipe.own_problem()
        # No continuous network comes nearer than half a jump.
        found = obstacle(target, domain) if recipe.tolerance and isinstance(target, Continuum) else None
        if found and found.kind == "jump":
            recipe = recipe.with_tolerance(max(recipe.tolerance, float(f"{0.6 * found.size:.2g}")))
        return scene.with_recipe(recipe.for_inputs(len(domain))).with_target(target, domain)

    def with_network(self, network: Network, parts: tuple[Part, ...] | None = None) -> "Scene":
        """Sets the weights and drops the recipe. The domain and the parts follow any change of neurons."""
        before, domain = self.network, self.domain
        parts = self.model.parts if parts is None else parts
        if any(part.subcircuit for part in parts):  # An edited network no longer follows the formula's steps.
            parts = tuple(part for part in parts if part.block)
        annotations = self.annotations
        view, model = self.view, Model(None, network, middle=self.model.middle)
        training = self.training if network is before else self.with_model(model).training
        if before.neurons is not network.neurons and not np.array_equal(before.neurons, network.neurons):
            kept = ((part, ascending_runs(among(part.neurons, network.neurons))) for part in parts)
            parts = tuple(
                Part(own, part.at, part.block if own == part.neurons else None) for part, own in kept if own
            )
            view = replace(
                view, selected=ascending_runs(among(view.selected, network.neurons)), selected_links=()
            )
            deleted = np.setdiff1d(before.neurons, network.neurons, assume_unique=True)
            annotations = tuple(a for a in annotations if not np.isin(a.neurons, deleted).any())
            model = replace(model, middle=ascending_runs(among(model.middle, network.with_role("hidden"))))
        elif self.training.growth and not training.growth:
            # It is still a cascade, with the views of one, but no longer a moment of that run.
            training = replace(training, growth=GrowthState(self.training.growth.options, network))
        if before.inputs != network.inputs:
            gone = np.flatnonzero(~np.isin(before.groups[0].neurons, network.groups[0].neurons))
            count = max(network.inputs, self.target.inputs if self.target else 1)
            # A target keeps the intervals of its own inputs.
            needed = self.target.inputs if self.target else 0
            left = tuple(side for k, side in enumerate(domain) if k < needed or k not in gone)
            domain = (left + domain[-1:] * count)[:count]
        scene = replace(
            self, model=replace(model, parts=parts), view=view, training=training, annotations=annotations
        )
        return scene if domain == self.domain else scene.with_target(self.target, domain)


_networks: WeakValueDictionary[object, Network] = WeakValueDictionary()
"""Those that are still in use, by what they were built from."""
_latest: deque[Network] = deque(maxlen=3)
"""Keeps the last few in use."""


def _network(
    target: Target | None, domain: Domain, recipe: Recipe | None, network: Network | None
) -> Network:
    key = target, domain, recipe, network and ref(network)
    if not (built := _networks.get(key)):
        built = _networks[key] = _build(target, domain, recipe, network)
        if built.parameter_count > MOST_KEPT:
            _latest.clear()
        _latest.append(built)
    return built


def _build(target: Target | None, domain: Domain, recipe: Recipe | None, network: Network | None) -> Network:
    as_domain(domain)
    if target:
        target.check(domain)
    if recipe:
        return recipe.build(target if isinstance(target, Continuum | Data) else None, domain)
    if not network:
        raise InputError("There is neither a network nor a recipe for one.")
    if network.inputs > len(domain):
        check_inputs(domain, network.inputs)
    return network


@lru_cache(maxsize=2)
def _names(target: Target | None, inputs: int) -> tuple[str, ...]:
    return (target or Formula("0")).names(inputs)


@cached_by_network(2)
def _pad_inputs(network: Network, inputs: int) -> Network:
    missing = inputs - network.inputs
    return edits.add_neurons(network, missing, "input")[0] if missing > 0 else network


def check_fit(network: Network, target: Target | None, domain: Domain) -> None:
    check_inputs(domain, network.inputs)
    if target and target.outputs != network.outputs:
        raise InputError(
            f"The network has {counted(network.outputs, 'output')}, but the target has {target.outputs}."
        )
