"""A cascade's growth, which can be played, stepped and rewound."""

from collections.abc import Iterator
from dataclasses import dataclass
from threading import Event
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Floats
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.training import GrowthState, Losses, Training
from explorer.engine.runs import PlayableRun
from explorer.errors import InputError
from explorer.learning.cascade.options import PRESETS, CascadeOptions
from explorer.learning.examples import examples
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.truth import TruthTable

if TYPE_CHECKING:
    from explorer.learning.cascade.growth import Growth

PACE, SPEED_UP = 50, 0.2
"""Epochs a second with no hidden unit, and the share of that which each unit adds."""


@dataclass(frozen=True)
class GrowthFrame:
    moment: GrowthState

    @property
    def ending(self) -> str:
        return self.moment.ending

    def applied(self, scene: Scene) -> Scene:
        view = scene.view.without_selection()
        return replace(
            scene,
            model=Model(network=self.moment.network),
            view=scene.view if current(scene) else view,
            training=replace(scene.training, growth=self.moment, losses=Losses(), contenders=()),
        )


GrowthFrames = Iterator[GrowthFrame | None]


def rows_of(scene: Scene) -> tuple[Floats, Floats]:
    if scene.samples and not len(scene.samples.points):
        raise InputError("There are no points to learn yet. Paint some on the 2-D plot.")
    return examples(scene.target_to_learn(), scene.domain)


def iter_growth(scene: Scene, overfit: bool = False) -> "Iterator[Growth]":
    """A formula has no noise to be smoothed over."""
    from explorer.learning.cascade.growth import grow

    options = scene.training.cascade
    overfit = overfit or options.overfit or not scene.samples
    return grow(*rows_of(scene), replace(options, classes=scene.has_classes, overfit=overfit))


def current(scene: Scene) -> GrowthState | None:
    """The scene's moment, unless its network or its options have been changed since."""
    moment = scene.training.growth
    same = moment and moment.network is scene.model.network and moment.options == scene.training.cascade
    return moment if same else None


def reset(scene: Scene) -> Scene:
    """The scene with the inputs joined straight to the outputs, which have learnt nothing."""
    x, y = rows_of(scene)
    bias, activation = (
        (np.zeros(y.shape[1]), "sigmoid") if scene.has_classes else (y.mean(axis=0), "identity")
    )
    network = Network.from_layers([(np.zeros((x.shape[1], len(bias))), bias, activation)])
    return GrowthFrame(GrowthState(scene.training.cascade, network)).applied(scene)


def example(target: Data | TruthTable, preset: str) -> Document:
    return Document(reset(Scene(target, target.domain, Model(), training=Training(cascade=PRESETS[preset]))))


def preset_of(options: CascadeOptions) -> str:
    """The preset that the options began as, known by what the dock has no control for."""
    bare = replace(options, kind="sigmoid", pool=1)
    names = (name for name in PRESETS if replace(with_preset(options, name), kind="sigmoid", pool=1) == bare)
    return next(names, "spirals")


def with_preset(options: CascadeOptions, name: str) -> CascadeOptions:
    kept = ("seed", "most_units", "tolerance", "overfit")
    return replace(PRESETS[name], **{field: getattr(options, field) for field in kept})


class GrowthRun(PlayableRun[GrowthFrame]):
    """Keeps a frame for each number of units. To go on from one, it grows again as far as that."""

    def __init__(self, scene: Scene) -> None:
        self._scene, moment = scene, current(scene)
        self._epoch = moment.epochs if moment and not moment.ending else 0
        self._reached = moment.reached if moment else 0
        self._kept: dict[int, GrowthFrame] = {}
        self._rewind()

    def play(self, wanted: Event, slow_start: bool) -> GrowthFrames:
        yield from self._catch_up()
        yield from super().play(wanted, slow_start)

    def step(self) -> GrowthFrames:
        """Goes to the end of a phase."""
        yield from self._catch_up()
        while not (self._over or self._advance().ends_phase):
            yield None
        yield self._frame()

    def seek(self, index: int) -> GrowthFrames:
        """Goes to where the outputs have been trained with so many hidden units."""
        while index not in self._kept and not self._over:
            self._advance()
            yield None
        moment = self._kept[min(self._kept, key=lambda units: abs(units - index))].moment
        self._epoch = moment.epochs
        yield GrowthFrame(replace(moment, reached=self._reached))

    def hold(self) -> GrowthFrames:
        if self._last and self._last.epochs == self._epoch:
            yield self._frame()

    @property
    def _shown(self) -> int:
        return self._epoch

    @property
    def _over(self) -> bool:
        return bool(self._last and self._last.outcome)

    def _paced_epochs(self) -> Iterator[float]:
        due = 0.0
        while True:
            before, growth = self._last, self._advance()
            # A search that changes nothing on show is not worth watching.
            if not (before and growth.stage is before.stage and growth.scores is before.scores):
                due += 1 / (PACE * (1 + SPEED_UP * growth.units))
            yield due

    def _rewind(self) -> None:
        self._epochs: Iterator[Growth] | None = None
        self._last: Growth | None = None
        self._scores: list[Floats] = []
        self._place = 0

    def _catch_up(self) -> Iterator[None]:
        goal = self._epoch
        if self._last and self._last.epochs > goal:
            self._rewind()
        while not self._over and (self._last.epochs if self._last else 0) < goal:
            self._advance()
            self._epoch = goal  # This job may be dropped at any yield.
            yield None
        if self._last:
            self._epoch = self._last.epochs

    def _advance(self) -> "Growth":
        self._epochs = self._epochs or iter_growth(self._scene)
        growth = next(self._epochs)
        if self._last and growth.units < self._last.units and self._last.units not in self._kept:
            self._kept[self._last.units] = self._frame()  # Pruned, or given up for a better network.
        self._last, self._epoch = growth, growth.epochs
        if growth.phase == "candidates":
            if self._place != growth.units + 1:
                self._scores, self._place = [], growth.units + 1
            # They stand still while the finalists of a retraining are tried.
            if not (self._scores and self._scores[-1] is growth.scores):
                self._scores.append(growth.scores)
        else:
            self._reached = max(self._reached, growth.units)
            if growth.outcome or (growth.ends_phase and growth.units not in self._kept):
                self._kept[growth.units] = self._frame()
        return growth

    def _frame(self) -> GrowthFrame:
        growth = self._last
        assert growth
        return GrowthFrame(
            GrowthState(
                self._scene.training.cascade,
                growth.network,
                growth.phase,
                growth.epochs,
                growth.error,
                growth.wrong,
                tuple(map(tuple, np.nan_to_num(np.array(self._scores, float)).round(5).tolist())),
                max(self._place, 1),
                self._reached,
                growth.outcome.reason if growth.outcome else "",
            )
        )
