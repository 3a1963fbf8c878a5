"""The job of the hidden space."""

import numpy as np

from explorer.analysis.grids import slice_size
from explorer.analysis.scores import labels
from explorer.document.document import Scene
from explorer.engine.jobs import Request, Result, Results
from explorer.figures.hidden import Rows, hidden_space
from explorer.figures.layers import chosen, layers
from explorer.figures.names import by_role
from explorer.figures.samples import subset


def has_hidden_space(scene: Scene) -> bool:
    network, samples = scene.model.network, scene.samples
    return bool(network and samples and len(samples.points) and not scene.mismatch and layers(network))


def hidden_job(request: Request) -> Results:
    """Gives Plots or a Space, with the Choice of neurons as its detail."""
    scene, network, samples = request.scene, request.scene.network, request.scene.samples
    assert samples
    choice, drawn = chosen(scene), subset(len(samples.points))
    points = np.hstack([samples.points[drawn], np.tile(scene.fixed[samples.inputs :], (len(drawn), 1))])
    wanted = [choice.before[:2], choice.after, by_role(network)["output"]]
    ids, step, parts = np.unique(np.concatenate(wanted)), slice_size(network), []
    for start in range(0, len(points), step):
        parts.append(network.units_at(ids, points[start : start + step]))
        yield None
    values = np.nan_to_num(np.concatenate(parts)).clip(-1e300, 1e300)
    before, after, given = (values[:, ids.searchsorted(some)] for some in wanted)
    classes = labels(samples.values[drawn]) if samples.classes else None
    wrong = labels(given) != classes if samples.classes and network.outputs else None
    figure = hidden_space(scene, choice, Rows(classes, wrong, before, after), request.theme)
    yield Result(request, figure, detail=choice)
