"""The rows of a truth table or of data before and after a layer, with the next unit's line or plane."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from explorer.analysis.grids import slice_size
from explorer.analysis.scores import labels
from explorer.arrays import Bools, Domain, Floats, Ints, distinct, with_held
from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Result, Results
from explorer.figures.context import extent, steady_range
from explorer.figures.layers import LayerChoice, boundary, choose_layer, layers
from explorer.figures.marks import Axis, Curve, Mark, Plot, Plots, Points, Space, Text
from explorer.figures.names import by_role, neuron_names
from explorer.figures.samples import class_colour, dot_size, plane_marks, sample_marks, section, subset
from explorer.figures.themes import Theme
from explorer.targets.truth import TruthTable

MOST_NAMED = 16
"""Rows. With more, none is labelled."""
NEAR = 0.1
"""Of the box. Rows that are nearer to each other share a label."""


@dataclass(frozen=True, eq=False)
class HiddenRows:
    """The rows that are drawn, with their values before and after the layer."""

    classes: Ints | None
    wrong: Bools | None
    before: Floats
    after: Floats


def hidden_space_figure(scene: Scene, choice: LayerChoice, rows: HiddenRows, theme: Theme) -> Plots | Space:
    """Plots the rows after the layer, in 3-D for three units. In 2-D, those before it stand beside them."""
    names, box = neuron_names(scene, choice.after), _axis_ranges(scene, choice.after, rows.after)
    marks: list[Mark] = []
    solid = len(names) == 3
    title = "" if solid else "After the layer"
    if choice.following is not None:
        (name,) = neuron_names(scene, choice.following)
        marks += _boundary_marks(
            scene, choice.following, choice.after, box, theme.lit if solid else theme.ink
        )
        if boundary(scene.network, choice.following, choice.after) is None:
            title = f"No plane: {name} " + ("reads others too" if len(choice.offered) > 3 else "has none")
    marks += _row_marks(scene, rows, rows.after, box, theme, keyed=True)
    if solid:
        x, y, z = map(Axis, names, box)
        return Space(tuple(marks), x, y, z, scene.view.camera, title)
    after = _plot(marks, names, box, title)
    if len(choice.before) > 2:
        return Plots((after,))
    box, marks = _axis_ranges(scene, choice.before, rows.before), []
    for unit, colour in zip(choice.after.tolist(), theme.series[1:], strict=False):
        if unit in choice.layers[choice.index]:
            marks += _boundary_marks(scene, unit, choice.before, box, colour)
    marks += _row_marks(scene, rows, rows.before, box, theme, keyed=False)
    return Plots((_plot(marks, neuron_names(scene, choice.before), box, "Before the layer"), after), 2)


def _plot(marks: list[Mark], names: list[str], box: Domain, title: str) -> Plot:
    x, y = map(Axis, [*names, ""], box)
    return Plot(tuple(marks), x, y, title, square=True)


def _axis_ranges(scene: Scene, ids: Ints, values: Floats) -> Domain:
    """At least two ranges. A squashing unit keeps its whole one, so that the axes stand still in a drag."""
    sides = []
    for neuron, column in zip(ids, values.T, strict=True):
        group = next(group for group in scene.network.groups if neuron in group.neurons)
        if group.role == "input":
            sides.append(scene.domain[group.neurons.searchsorted(neuron)])
        else:
            low, high = group.activation.spec.range or extent(column)
            sides.append(steady_range(low, high, 0.4 if len(values) <= MOST_NAMED else 0.04))
    return (*sides, *[(-1.0, 1.0)] * (2 - len(sides)))


def _boundary_marks(scene: Scene, unit: int, axes: Ints, box: Domain, colour: str) -> list[Mark]:
    if not (plane := boundary(scene.network, unit, axes)):
        return []
    weights, (name,) = np.pad(plane[0], (0, len(box) - len(axes))), neuron_names(scene, unit)
    if len(box) == 3:
        return plane_marks(weights, plane[1], box, colour, f"plane of {name}")
    return [Curve(section(weights, plane[1], box), colour, 2, label=name)]


def _row_marks(
    scene: Scene, rows: HiddenRows, values: Floats, box: Domain, theme: Theme, keyed: bool
) -> Iterator[Mark]:
    points, samples = np.pad(values, ((0, 0), (0, len(box) - values.shape[1]))), scene.samples
    size = dot_size(len(points)) * 0.85
    names = samples.classes if samples and keyed else ()
    yield from sample_marks(points, rows.classes, rows.wrong if keyed else None, theme, names, size)
    if len(points) > MOST_NAMED:
        return
    words = [str(k + 1) for k in range(len(points))]
    if isinstance(samples, TruthTable):
        signs = "−+" if samples.signed else "01"
        words = ["".join(signs[bit] for bit in row) for row in samples.bits.tolist()]
    apart = abs((points[:, None] - points) / np.ptp(box, axis=1)).max(axis=2)
    first = (apart < NEAR).argmax(axis=1)
    for heap in (np.flatnonzero(first == leader) for leader in np.unique(first)):
        listed = [words[k] for k in heap]
        text = ", ".join(listed) if len(heap) <= 3 else f"{listed[0]} and {len(heap) - 1} more"
        yield Text(tuple(points[heap[0]]), text, theme.ink, 15, (0.5, 1.6), backing=theme.paper + "c0")
    if rows.classes is not None:
        # A row that another class's disc covers shows as its centre.
        covered = ((apart < NEAR / 5) & (rows.classes[:, None] < rows.classes)).any(axis=1)
        for k in np.unique(rows.classes[covered]).tolist():
            yield Points(points[covered & (rows.classes == k)], class_colour(theme, k), 0.55 * size)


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
    figure = hidden_space_figure(scene, choice, HiddenRows(classes, wrong, before, after), request.theme)
    yield Result(request, figure, detail=choice)
