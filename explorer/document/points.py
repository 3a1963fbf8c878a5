"""Edits of a scene whose target is data: taking new rows, and painting or erasing some."""

from typing import Any, Literal

import numpy as np
from msgspec.structs import replace

from explorer.arrays import Domain, Floats
from explorer.constructions.dense import dense
from explorer.constructions.towers import Towers
from explorer.document.model import Model
from explorer.document.planes import with_informative_plane
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.network import edits
from explorer.network.groups import Group
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.sets import SETS, Synthetic, no_points

DataStart = Literal["keep", "towers", "dense"]
"""The network that new data begin with."""
HIDDEN = 16
PICTURE_TOWERS = 100
"""The most towers along each side that a picture starts with."""


def data_of(scene: Scene) -> Data | None:
    return scene.target if isinstance(scene.target, Data) else None


def is_playground(scene: Scene) -> bool:
    return scene.training.playground and bool(data_of(scene) and scene.model.network)


def has_own_network(scene: Scene) -> bool:
    """Whether there are weights that no recipe could make again."""
    return bool(scene.model.network and len(scene.model.network.neurons))


def starts(scene: Scene, data: Data) -> list[DataStart]:
    """The kinds of starting network that suit the data, the best first."""
    network = scene.model.network
    outputs = for_network(network, data).outputs
    shaped = network and (network.inputs, network.outputs) == (data.inputs, outputs)
    # A squashed output could never reach most heights.
    ends = (group.activation.name for group in (network.groups if network else ()) if group.role == "output")
    fits = shaped and (bool(data.classes) or all(name == "identity" for name in ends))
    # Towers have an entry of their own, which also chooses their count.
    fits = fits or bool(
        (recipe := scene.model.recipe) and recipe.kept_for_data and recipe.suits(data, len(scene.domain))
    )
    # With more inputs, most cells of a grid hold no row.
    towers_first = data.inputs <= (3 if scene.model.towers else 2) and not _dense_layers(scene)
    first: dict[DataStart, object] = {"keep": fits, "towers": towers_first, "dense": True}
    last: dict[DataStart, object] = {"towers": takes_towers(data), "keep": shaped}
    return list(dict.fromkeys(start for suits in (first, last) for start in suits if suits[start]))


def takes_towers(data: Data) -> bool:
    """Whether at least two towers along each of its inputs are within the limits."""
    return Towers.most(data.inputs, outputs=data.outputs) > 1


def for_network(network: Network | None, data: Data) -> Data:
    """The data, with a column for each of two classes if the network has two outputs."""
    if network and network.outputs == len(data.classes) == 2 and data.outputs == 1:
        fields: dict[str, Any] = {name: getattr(data, name) for name in Data.__struct_fields__}
        fields["values"] = np.hstack([1 - data.values, data.values])
        return Data(**fields)
    return data


def dense_sizes(scene: Scene, data: Data) -> list[int]:
    """The shape of a new dense network for the data. It takes over any dense hidden layers of the scene."""
    return [data.inputs, *([layer.size for layer in _dense_layers(scene)] or [HIDDEN]), data.outputs]


def _dense_layers(scene: Scene) -> list[Group]:
    """The hidden layers of a network whose layers are all fully linked; otherwise none."""
    groups = scene.model.network.weighted if scene.model.network else ()
    dense = all(isinstance(link.weights, np.ndarray) for group in groups for link in group.links)
    return [group for group in groups if dense and group.role == "hidden" and group.size]


def towers_for(data: Data) -> Towers:
    """Towers to suit the data: small, pure cells for classes, or a few rows in each to average out noise."""
    rows = len(data.points)
    if not rows:
        return Towers()
    if data.is_picture:
        return Towers(int(np.clip(np.ptp(data.points, axis=0).max() + 1, 2, PICTURE_TOWERS)))
    if data.inputs > 2:
        cells, most = rows if data.classes else rows / 4, Towers.most(data.inputs, outputs=data.outputs)
        return Towers(min(max(round(cells ** (1 / data.inputs)), 2), most))
    if data.classes:
        return Towers(int(np.clip(round(rows**0.5), 20, 64)))
    share, most = (1.5, 200) if data.inputs == 1 else (0.5, 64)
    return Towers(int(np.clip(round(share * rows**0.5), 4, most)))


def with_data(scene: Scene, data: Data, start: DataStart | None = None, domain: Domain = ()) -> Scene:
    start, domain = start or starts(scene, data)[0], domain or data.domain
    if start == "keep":
        scene = scene.with_target(for_network(scene.model.network, data), domain)
    else:
        model = Model(towers_for(data)) if start == "towers" else Model(network=_dense(scene, data, domain))
        view = View(camera=replace(scene.view.camera, zoom=1.0))
        # No error is proven against rows, so the question of how many neurons ends.
        training = replace(scene.training.without_results(), question=None)
        scene = Scene(data, domain, model, view, training, scene.annotations)
    return with_informative_plane(_with_varying_axes(scene, data))


def _with_varying_axes(scene: Scene, data: Data) -> Scene:
    """Plots the inputs that vary most if a plotted one is constant, as the corners of pictures are."""
    spread = data.points[:: len(data.points) // 1000 + 1].std(axis=0) if len(data.points) else np.ones(1)
    if len(spread) <= max(2, *scene.axes) or spread[list(scene.axes)].all():
        return scene
    axes = np.sort(np.argsort(-spread, kind="stable")[: len(scene.axes)])
    return scene.with_view(axes=tuple(axes.tolist()), window=None)


def _dense(scene: Scene, data: Data, domain: Domain) -> Network:
    """A dense network of random weights, with its outputs shifted to the mean of the data."""
    network, some = dense(dense_sizes(scene, data), domain), slice(None, None, len(data.points) // 1000 + 1)
    for new, old in zip(network.weighted, _dense_layers(scene), strict=False):
        network = edits.set_activation(network, new.neurons, old.activation)
    last, residuals = network.groups[-1], data.values[some] - network(data.points[some])
    return edits.set_biases(network, last.neurons, (last.bias + residuals.mean(axis=0)).round(2))


def resample_data(scene: Scene, noise: float, seed: int) -> Scene:
    """Draws the same built-in set again. The domain grows only if a point would leave it."""
    assert isinstance(scene.target, Synthetic)
    data = SETS[scene.target.title](noise, seed, len(scene.target.points))
    sides = tuple(
        (low if low <= x.min() else a, high if x.max() <= high else b)
        for (low, high), (a, b), x in zip(scene.domain, data.domain, data.points.T, strict=False)
    )
    return scene.with_target(data, sides + scene.domain[len(sides) :])


def paintable_data(scene: Scene) -> Data | None:
    """The rows that a brush or an eraser would work on; None unless the plot shows all their inputs."""
    data = data_of(scene)
    if not (scene.samples or scene.outputs > 1 or len(scene.domain) > 2):
        data = no_points(scene.names)
    return data if data and data.inputs == len(scene.domain) == len(scene.axes) else None


def takes_paint(data: Data) -> bool:
    """Whether rows can be painted: a point of the plot and a class must give all that a row holds."""
    return bool(data.classes) or data.inputs == data.outputs == 1


def add_points(scene: Scene, places: Floats, label: int) -> Scene:
    """Adds a row at each place of the plot, shape (rows, 2), that lies in the domain."""
    data = paintable_data(scene)
    assert data
    points, (low, high) = places[:, np.argsort(scene.axes)], np.transpose(scene.domain)
    values = places[:, 1:]
    if data.classes:
        values = np.tile(np.eye(len(data.classes))[label, -data.outputs :], (len(places), 1))
    elif scene.model.towers and scene.model.towers.sigmoid_output:
        values = values.clip(0, 1)
    inside = ((low <= points) & (points <= high)).all(axis=1)
    if not inside.any():
        return scene
    points, values = np.vstack([data.points, points[inside]]), np.vstack([data.values, values[inside]])
    return _with_rows(scene, data, points, values)


def erase_points(scene: Scene, places: Floats, radii: Floats) -> Scene:
    """Removes the rows that are drawn within an ellipse of these radii around any of the places."""
    data = paintable_data(scene)
    assert data
    x = data.points[:, scene.axes[0]]
    near = np.flatnonzero((x >= places[:, 0].min() - radii[0]) & (x <= places[:, 0].max() + radii[0]))
    if data.inputs == 2:
        heights = data.points[near, scene.axes[1:]][:, None]
    else:
        heights = data.values[near].max(axis=1, keepdims=True) if data.classes else data.values[near]
    gone = np.zeros(len(x), bool)
    for a, b in places:
        gone[near] |= (np.hypot((x[near, None] - a) / radii[0], (heights - b) / radii[1]) <= 1).any(axis=1)
    if not gone.any():
        return scene
    return _with_rows(scene, data, data.points.compress(~gone, axis=0), data.values.compress(~gone, axis=0))


def _with_rows(scene: Scene, data: Data, points: Floats, values: Floats) -> Scene:
    if isinstance(data, Synthetic):
        # No noise and seed would give these rows again.
        data = Data(points, values, data.variables, data.classes, f"{data.title}, edited")
    return scene.with_rows(replace(data, points=points, values=values))
