"""The terms of the output's sum, side by side: how four corners, added and subtracted, make a tower."""

from math import ceil, sqrt

import numpy as np

from explorer.analysis.grids import middles
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext, extent
from explorer.figures.layers import layers
from explorer.figures.marks import Image, Plot, Plots, rgba
from explorer.figures.names import by_role, neuron_names
from explorer.figures.ticks import short
from explorer.network.graph import graph

MOST_NEURONS, MOST_TERMS, SIDE = 30, 9, 128
NEEDS = f"two plotted inputs, and a network with no recipe and 1 to {MOST_NEURONS} wired hidden neurons"


def has_terms(scene: Scene) -> bool:
    network = None if scene.model.recipe else scene.model.network
    if not (network and network.outputs and len(scene.axes) == 2):
        return False
    return 0 < network.hidden_units <= MOST_NEURONS and bool(layers(network))


def term_plots(context: PlotContext) -> Plots:
    """Maps each unit of the last hidden layer times its weight, on one scale.

    A line marks where the unit passes ½, so that it can be seen even while its weight is 0.
    """
    scene, theme, network = context.scene, context.theme, context.network
    units = layers(network)[-1][:MOST_TERMS]
    links = graph(network).between(units, by_role(network)["output"][context.output])
    weights = (units[:, None] == links["source"]) @ links["weight"]
    axes = (middles(np.linspace(*side, SIDE + 1)) for side in scene.window)
    values = context.sliced.unit_values(units, *axes).T
    terms = np.nan_to_num(values * weights[:, None, None]).clip(-1e300, 1e300)
    reach = max(map(abs, extent(terms))) or 1
    scale, plots = theme.scale(-reach, reach), []
    for name, weight, term, on in zip(neuron_names(scene, units), weights, terms, values > 0.5, strict=True):
        pixels = scale(term)
        pixels[np.diff(on, axis=0, prepend=on[:1]) | np.diff(on, prepend=on[:, :1])] = rgba(theme.ink)
        image = Image(pixels, scene.window[0], scene.window[1], (term, scale))
        plots.append(
            Plot((image,), context.axis(0), context.axis(1), f"{short(weight)} × {name}", square=True)
        )
    return Plots(tuple(plots), max(ceil(sqrt(len(plots))), 1))
