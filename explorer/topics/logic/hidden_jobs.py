"""The job of the hidden space."""

from functools import lru_cache

import numpy as np

from explorer.analysis.grids import slice_size
from explorer.analysis.scores import labels
from explorer.arrays import Floats, distinct, with_held
from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Result, Results
from explorer.figures.layers import choose_layer, layers
from explorer.figures.names import by_role
from explorer.figures.samples import subset
from explorer.topics.logic.hidden_space import HiddenRows, hidden_space


def has_hidden_space(scene: Scene) -> bool:
    network, samples = scene.model.network, scene.samples
    return bool(network and samples and len(samples.points) and not scene.mismatch and layers(network))


@lru_cache(maxsize=1)
def _value_cache(*_: object) -> dict[int, Floats]:
    """The values found so far, by their first row. Moving the slice changes none of them."""
    return {}


def hidden_job(request: Request) -> Results:
    """Gives Plots or a Space, with the Choice of neurons as its detail."""
    scene, network, samples = request.scene, request.scene.network, request.scene.samples
    assert samples
    choice, drawn = choose_layer(scene), subset(len(samples.points))
    points = with_held(samples.points[drawn], scene.fixed[samples.inputs :])
    wanted = [choice.before[:2], choice.after, by_role(network)["output"]]
    ids, step = distinct(np.concatenate(wanted)), slice_size(network)
    parts = _value_cache(network, samples, ids.tobytes(), scene.fixed[samples.inputs :])
    for start in range(0, len(points), step):
        if start not in parts:
            parts[start] = network.units_at(ids, points[start : start + step])
            yield None
    values = np.nan_to_num(np.concatenate(list(parts.values()))).clip(-1e300, 1e300)
    before, after, given = (values[:, ids.searchsorted(some)] for some in wanted)
    classes = labels(samples.values[drawn]) if samples.classes else None
    wrong = labels(given) != classes if samples.classes and network.outputs else None
    figure = hidden_space(scene, choice, HiddenRows(classes, wrong, before, after), request.theme)
    yield Result(request, figure, detail=choice)
