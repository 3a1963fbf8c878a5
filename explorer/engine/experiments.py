"""Trains a network to the end, and measures it: for comparisons, error against size, and lessons."""

from collections.abc import Generator
from typing import TYPE_CHECKING

from explorer.arrays import Floats
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.training import Losses
from explorer.engine.jobs import ErrorSearch
from explorer.engine.runs import epochs
from explorer.engine.timeline import Timeline
from explorer.learning.settings import Settings
from explorer.network.network import Network
from explorer.work import Work

if TYPE_CHECKING:
    from explorer.learning.training import Epoch


def train_scene(scene: Scene) -> Work[tuple[Network, Losses]]:
    """Trains the scene's network by the scene's settings, and returns it with its loss curve."""
    timeline = Timeline(scene.network.parameter_count)
    for epoch in epochs(scene):
        if epoch:
            timeline.add(epoch)
        yield epoch.number / scene.training.settings.epochs if epoch else None
    return timeline.moments[-1].network, timeline.losses()


def train_from_seed(
    blank: Network, x: Floats, y: Floats, settings: Settings, seed: int, noisy: bool = False
) -> "Work[Epoch]":
    """Draws a network's weights by the seed, trains it on the rows, and returns the last epoch."""
    from explorer.learning.starts import reinitialised
    from explorer.learning.training import training

    for epoch in training(reinitialised(blank, x, y, seed), x, y, settings, noisy=noisy):
        if epoch:
            last = epoch
        yield epoch.number / settings.epochs if epoch else None
    return last


def measure_error(scene: Scene, network: Network) -> Generator[None, None, ErrorSearch]:
    """Returns the finished search for a network's error on the scene's target."""
    error_search = ErrorSearch(Scene(scene.target, scene.domain, Model(network=network)))
    yield from error_search.finish()
    return error_search
