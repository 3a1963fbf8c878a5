"""Runs that can be played, stepped and rewound, and the run that trains a network."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from math import inf, log1p
from threading import Event
from time import perf_counter, sleep, thread_time
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Floats
from explorer.document import tuning
from explorer.document.points import is_playground
from explorer.document.scene import Scene
from explorer.document.training import Losses
from explorer.engine.timeline import Timeline
from explorer.errors import InputError
from explorer.learning.examples import examples
from explorer.network.network import Network
from explorer.targets.domain import check_inputs

if TYPE_CHECKING:
    from explorer.learning.training import Epoch

SLICE_SECONDS = 0.001
"""Seconds of training between looks at what the user wants."""
FRAME_SECONDS = 1 / 60
"""The time between frames that are quick to draw."""
RUN_SHARE = 0.58
"""Of the time, what a run takes before it leaves the rest to the window."""
LONGEST_TURN = 0.05
"""Seconds, after which neither the run nor the window waits for the other."""
PLAYGROUND_PACE = 60
"""Epochs a second."""


class RunFrame(Protocol):
    @property
    def ending(self) -> str: ...

    def applied(self, scene: Scene) -> Scene: ...


F = TypeVar("F", bound=RunFrame)


class PlayableRun(ABC, Generic[F]):
    """Its methods are jobs that give frames, and all belong on one thread."""

    def play(self, wanted: Event, slow_start: bool) -> Iterator[F | None]:
        """Gives a frame when one is `wanted`, and one at the end. `wanted` is set once a frame is drawn.

        The run and the window take turns. Side by side, they would lose more than either gains, in handing
        the interpreter's lock to and fro at every call of NumPy or Qt.
        """
        began, due, shown, epochs = perf_counter(), 0.0, self._shown, self._paced_epochs()
        handed, worked, drawn = -inf, 0.0, -inf
        while not self._over:
            if (early := began + due - perf_counter()) > 0:
                sleep(min(early, FRAME_SECONDS))
            now = perf_counter()
            while not self._over and began + due <= now:
                seconds = next(epochs)
                due = seconds if slow_start else 0
                if perf_counter() > now + SLICE_SECONDS:
                    break
            # By the thread's own clock, since the 3-D plot is still being drawn as the run's turn begins.
            has_had_share = thread_time() - worked >= RUN_SHARE * max(now - handed, FRAME_SECONDS)
            turn_is_over = has_had_share or now > drawn + LONGEST_TURN or now < began + due
            if turn_is_over and wanted.is_set() and self._shown != shown and not self._over:
                wanted.clear()
                shown, handed = self._shown, perf_counter()
                yield from self.hold()
                wanted.wait(LONGEST_TURN)
                worked, drawn = thread_time(), perf_counter()
            else:
                yield None
        yield from self.hold()

    @abstractmethod
    def step(self) -> Iterator[F | None]: ...

    @abstractmethod
    def seek(self, index: int) -> Iterator[F | None]: ...

    @abstractmethod
    def hold(self) -> Iterator[F | None]:
        """Gives the frame that the run stands at, if there is one."""

    @property
    @abstractmethod
    def _shown(self) -> int:
        """The epoch that the run stands at."""

    @property
    @abstractmethod
    def _over(self) -> bool: ...

    @abstractmethod
    def _paced_epochs(self) -> Iterator[float]:
        """Advances the run, and yields at how many seconds a slow start lets it advance again."""


@dataclass(frozen=True)
class TrainingFrame:
    """A moment of a run, as the window shows it."""

    epoch: "Epoch"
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


def epochs(scene: Scene) -> "Generator[Epoch | None, None, str]":
    from explorer.learning.training import training

    settings, noisy = scene.training.settings, bool(scene.samples)
    return (yield from training(*problem(scene), settings, scene.has_classes, noisy))


def with_random_weights(scene: Scene) -> Scene:
    """The scene with random weights, by the seed of its settings."""
    from explorer.learning.starts import reinitialised

    return tuning.with_all_weights(scene, reinitialised(*problem(scene), scene.training.settings.seed))


def with_new_random_weights(scene: Scene) -> Scene:
    """The scene with random weights, by the next seed if it has those of its own seed already."""
    if not _has_random_weights(scene):
        return with_random_weights(scene)
    settings = scene.training.settings
    following = replace(settings, seed=(settings.seed + 1) % 2**31)
    return with_random_weights(replace(scene, training=replace(scene.training, settings=following)))


def _has_random_weights(scene: Scene) -> bool:
    """Whether its weights are just those that its seed draws."""
    from explorer.learning.coordinates import flattened

    return np.array_equal(flattened(with_random_weights(scene).network)[0], flattened(scene.network)[0])


def with_smooth_steps(scene: Scene) -> Scene:
    """The scene with sigmoids for its step units. Towers stay towers."""
    from explorer.learning.starts import with_sigmoids

    if recipe := scene.model.towers:
        return scene.with_recipe(replace(recipe, hard=False))
    return tuning.with_all_weights(scene, with_sigmoids(scene.network))


class TrainingRun(PlayableRun[TrainingFrame]):
    """Keeps a timeline of its moments. After a rewind it replays them, so the run stays the same."""

    def __init__(self, scene: Scene, earlier: Losses | None = None) -> None:
        """It counts on from the `earlier` losses of a run that an edit ended, unless the weights are new."""
        self._scene, self._epochs, self._earlier = scene, epochs(scene), earlier
        self._first = 0
        """The number of its first epoch."""
        self._timeline = Timeline(0)
        self._behind = 0
        """How many moments the one on show lies before the latest."""
        self._ending = ""

    def step(self) -> TrainingFrames:
        before = max(self._shown, 0)
        while not self._over and self._shown <= before:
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
    def _shown(self) -> int:
        moments = self._timeline.moments
        return moments[-1 - self._behind].number if moments else -1

    @property
    def _over(self) -> bool:
        return bool(self._ending) and not self._behind

    def _paced_epochs(self) -> Iterator[float]:
        """Ten epochs a second at first, and e times as many with each second. A playground keeps one pace."""
        first, steady = max(self._shown, 0), is_playground(self._scene)
        while True:
            self._advance()
            done = self._shown - max(first, self._first)
            yield done / PLAYGROUND_PACE if steady else log1p(done / 10)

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
                    self._begin_timeline()
                if self._first:
                    epoch = dataclasses.replace(epoch, number=self._first + epoch.number)
                self._timeline.add(epoch)

    def _begin_timeline(self) -> None:
        earlier, points = self._earlier, []
        if earlier and earlier.points and not _has_random_weights(self._scene):
            self._first = earlier.points[-1][0] if earlier.at is None else earlier.at
            points = [point for point in earlier.points if point[0] < self._first]
        self._timeline = Timeline(self._scene.network.parameter_count, points)

    def _frame(self) -> TrainingFrame:
        moments = self._timeline.moments
        epoch, count = moments[-1 - self._behind], len(moments)
        losses = self._timeline.losses(epoch.number if self._behind else None)
        ending = self._ending if self._over else ""
        return TrainingFrame(epoch, epoch.network, losses, count - 1 - self._behind, count, ending)
