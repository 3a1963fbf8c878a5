"""The jobs of the views that look inside a network."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Result, Results
from explorer.engine.view_spec import Kind
from explorer.figures.context import Subject
from explorer.figures.layers import layers
from explorer.figures.marks import Axis, Figure, Plot, Plots, Space
from explorer.network.network import Network
from explorer.topics.depth.anatomy import anatomy
from explorer.topics.depth.folding import folding
from explorer.topics.depth.second_layer import NEEDS, has_papers, paper, papers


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

    def kind(self, title: str) -> Kind:
        return Kind(title, self.job, self.applies, self.needs)


VIEWS = {
    "anatomy": Inside(anatomy).kind("Anatomy"),
    "folding": Inside(folding).kind("Folding"),
    "surfaces": Inside(papers, has_papers, NEEDS).kind("Second layer"),
    "surface": Inside(paper, has_papers, NEEDS, solid=True).kind("Second layer in 3-D"),
}
