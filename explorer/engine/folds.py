"""The jobs of the views that look inside a network, and the ready examples for them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import inf, pi

import numpy as np

from explorer.arrays import Interval
from explorer.document.document import Document, Scene
from explorer.document.model import Model
from explorer.document.view import Camera, View
from explorer.engine.jobs import Request, Result, Results
from explorer.figures.anatomy import anatomy
from explorer.figures.folding import folding
from explorer.figures.layers import layers
from explorer.figures.marks import Axis, Figure, Plot, Plots, Space
from explorer.figures.papers import NEEDS, has_papers, paper, papers
from explorer.figures.subject import Subject
from explorer.learning.training import Settings, reinitialised, training
from explorer.network.network import Network
from explorer.targets.formula import Formula

ROWS, EPOCHS, GOOD = 256, 150, 0.012


@dataclass(frozen=True)
class Inside:
    """A figure that only some networks have."""

    draw: Callable[[Subject], Figure]
    suits: Callable[[Network], bool] = lambda network: bool(network.outputs and layers(network))
    needs: str = "hidden units and an output"
    solid: bool = False

    def applies(self, scene: Scene) -> bool:
        """A recipe's network is not built just to ask, so its job may still find that it does not suit."""
        if network := scene.model.network:
            return self.suits(network)
        return self.suits is not has_papers or len(scene.domain) == 1

    def job(self, request: Request) -> Results:
        subject, blank = request.subject, Axis("", (0, 1))
        title, camera = f"Needs {self.needs}", request.scene.view.camera
        figure: Figure = (
            Space((), blank, blank, blank, camera, title)
            if self.solid
            else Plots((Plot((), blank, blank, title),))
        )
        if self.suits(subject.network):
            with np.errstate(all="ignore"):
                figure = self.draw(subject)
        yield Result(request, figure)


ANATOMY, FOLDING = Inside(anatomy), Inside(folding)
PAPERS, PAPER = Inside(papers, has_papers, NEEDS), Inside(paper, has_papers, NEEDS, solid=True)


@dataclass(frozen=True)
class Lesson:
    """A ReLU network to be trained on a formula of one input."""

    formula: str
    interval: Interval
    sizes: tuple[int, ...]
    seeds: tuple[int, ...]
    """So narrow a network often stalls. They are tried in turn, until the loss is below GOOD."""
    probe: tuple[float, ...] | None = None

    def trained(self) -> Iterator[Document | None]:
        target, x = Formula(self.formula), np.linspace(*self.interval, ROWS)[:, None]
        kinds = ["relu"] * (len(self.sizes) - 2) + ["identity"]
        best = shape = Network.from_layers(
            (np.ones(pair), np.zeros(pair[1]), kind)
            for pair, kind in zip(pairwise(self.sizes), kinds, strict=True)
        )
        y, least = target(x), inf
        for seed in self.seeds:
            for epoch in training(reinitialised(shape, x, y, seed), x, y, Settings(epochs=EPOCHS)):
                if epoch and epoch.loss < least:
                    best, least = epoch.network, epoch.loss
                yield None
            if least < GOOD:
                break
        # From the origin, where the curve bends, the surfaces rise away from the eye.
        view = View(probe=self.probe, camera=Camera(-125, 34))
        yield Document(Scene(target, (self.interval,), Model(network=best), view))


FOLDED = Lesson("sin(2x) + cos(x) + x", (-5.0, 5.0), (1, 2, 10, 1), (9, 4), (1.0,))
SHARED = Lesson("sin(x), cos(x)", (-pi, pi), (1, 3, 2), (4, 8))
