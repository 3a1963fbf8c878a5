"""A training run that can be played, stepped and rewound. Its jobs all belong on one thread."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass
from math import expm1
from threading import Event
from time import perf_counter, sleep

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Floats
from explorer.document import tuning
from explorer.document.scene import Scene
from explorer.document.training import Losses
from explorer.engine.timeline import Timeline
from explorer.errors import InputError
from explorer.learning.coordinates import flattened
from explorer.learning.examples import examples
from explorer.learning.starts import reinitialised, with_sigmoids
from explorer.learning.training import Epoch, training
from explorer.network.network import Network
from explorer.targets.domain import check_inputs

SLICE_SECONDS = 0.01
"""Seconds of training between looks at what the user wants."""


@dataclass(frozen=True)
class TrainingFrame:
    """A moment of a run, as the window shows it."""

    epoch: Epoch
    network: Network
    losses: Losses
    index: int
    count: int
    """Of the moments on the timeline."""
    ending: str
    """Why the run has stopped, if this is its last moment."""

    def applied(self, scene: Scene) -> Scene:
        changed = tuning.with_all_weights(scene, self.network)
        return replace(changed, training=replace(changed.training, losses=self.losses))


TrainingFrames = Iterator[TrainingFrame | None]


def problem(scene: Scene) -> tuple[Network, Floats, Floats]:
    """The network, and the inputs and outputs that it is to learn."""
    target, network = scene.target_to_learn(), scene.network
    if not network.outputs:
        raise InputError("The network has no output yet. Add one in the Network panel.")
    if scene.mismatch:
        raise InputError(scene.mismatch)
    check_inputs(scene.domain, network.inputs, other="target")
    return network, *examples(target, scene.domain, network)


def epochs(scene: Scene) -> Generator[Epoch | None, None, str]:
    settings, noisy = scene.training.settings, bool(scene.samples)
    return (yield from training(*problem(scene), settings, scene.has_classes, noisy))


def with_random_weights(scene: Scene) -> Scene:
    """With random weights, by the seed of its settings."""
    return tuning.with_all_weights(scene, reinitialised(*problem(scene), scene.training.settings.seed))


def with_new_random_weights(scene: Scene) -> Scene:
    """If the weights are those of its seed already, goes on to the next seed."""
    drawn, settings = with_random_weights(scene), scene.training.settings
    if not np.array_equal(flattened(drawn.network)[0], flattened(scene.network)[0]):
        return drawn
    following = replace(settings, seed=(settings.seed + 1) % 2**31)
    return with_random_weights(replace(scene, training=replace(scene.training, settings=following)))


def with_smooth_steps(scene: Scene) -> Scene:
    """With sigmoids for its step units. Towers stay towers."""
    if recipe := scene.model.towers:
        return scene.with_recipe(replace(recipe, hard=False))
    return tuning.with_all_weights(scene, with_sigmoids(scene.network))


class TrainingRun:
    """Going on from an earlier moment passes through the later ones, and so is the very same run."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._epochs = scene, epochs(scene)
        self._timeline = Timeline(0)
        self._behind = 0
        """How many moments the one on show lies before the latest."""
        self._ending = ""

    def play(self, wanted: Event, slow_start: bool) -> TrainingFrames:
        """Gives a frame whenever one is `wanted`, and one at the end."""
        began, first, shown = perf_counter(), self._number, self._number
        while not self._over:
            now = perf_counter()
            # Ten epochs a second at first, and e times as many with each second.
            most = max(first, 0) + 10 * expm1(min(now - began, 30)) if slow_start else float("inf")
            if self._number >= most:
                sleep(SLICE_SECONDS)
            while not self._over and self._number < most and perf_counter() < now + SLICE_SECONDS:
                self._advance()
            if wanted.is_set() and self._number != shown and not self._over:
                wanted.clear()
                shown = self._number
                yield self._frame()
            else:
                yield None
        yield from self.hold()

    def step(self) -> TrainingFrames:
        before = max(self._number, 0)
        while not self._over and self._number <= before:
            self._advance()
            yield None
        yield from self.hold()

    def seek(self, index: int) -> TrainingFrames:
        last = len(self._timeline.moments) - 1
        self._behind = max(last - max(index, 0), 0)
        yield from self.hold()

    def hold(self) -> TrainingFrames:
        if self._timeline.moments:
            yield self._frame()

    @property
    def _number(self) -> int:
        moments = self._timeline.moments
        return moments[-1 - self._behind].number if moments else -1

    @property
    def _over(self) -> bool:
        return bool(self._ending) and not self._behind

    def _advance(self) -> None:
        if self._behind:
            self._behind -= 1
            return
        try:
            epoch = next(self._epochs)
        except StopIteration as end:
            self._ending = end.value
        else:
            if epoch:
                if not self._timeline.moments:
                    self._timeline = Timeline(self._scene.network.parameter_count)
                self._timeline.add(epoch)

    def _frame(self) -> TrainingFrame:
        moments = self._timeline.moments
        epoch, count = moments[-1 - self._behind], len(moments)
        losses = self._timeline.losses(epoch.number if self._behind else None)
        return TrainingFrame(
            epoch, epoch.network, losses, count - 1 - self._behind, count, self._ending * self._over
        )
