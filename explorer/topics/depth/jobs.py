"""The jobs of the views that look inside a network."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Result, Results
from explorer.figures.context import PlotContext
from explorer.figures.layers import layers
from explorer.figures.marks import Axis, Figure, Plot, Plots, Space
from explorer.network.network import Network
from explorer.topics.declaration import TileSpec, ViewSpec
from explorer.topics.depth.second_layer import has_second_layer


@dataclass(frozen=True)
class LayerView:
    """A figure that only some networks have."""

    draw: Callable[[PlotContext], Figure]
    suits: Callable[[Network], bool] = lambda network: bool(network.outputs and layers(network))
    needs: str = "hidden units and an output"
    solid: bool = False

    def applies(self, scene: Scene) -> bool:
        """A recipe's network is not built just to ask, so its job may still find that it does not suit."""
        if network := scene.model.network:
            return self.suits(network)
        return self.suits is not has_second_layer or len(scene.domain) == 1

    def job(self, request: Request) -> Results:
        context, blank = request.context, Axis("", (0, 1))
        title, camera = f"Needs {self.needs}", request.scene.view.camera
        figure: Figure = (
            Space((), blank, blank, blank, camera, title)
            if self.solid
            else Plots((Plot((), blank, blank, title),))
        )
        if self.suits(context.network):
            with np.errstate(all="ignore"):
                figure = self.draw(context)
        yield Result(request, figure)

    def declare(self, title: str, width: float = 1) -> ViewSpec:
        return ViewSpec(title, self.job, self.applies, self.needs, tile=TileSpec(width))
