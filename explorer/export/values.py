"""Writes the plotted values as a CSV table."""

import csv
import io
import unicodedata
from collections.abc import Generator
from typing import BinaryIO

import numpy as np

from explorer.analysis.scores import scoring
from explorer.arrays import Floats, with_held
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.export.request import ExportOptions
from explorer.figures.slices import on_plot
from explorer.targets.data import notation_of
from explorer.targets.target import Samples
from explorer.work import Work

SAMPLES = {1: 1001, 2: 201}
"""The samples along each plotted input, by the number of plotted inputs."""
BATCH = 2048


def write_csv(scene: Scene, options: ExportOptions, file: BinaryIO) -> Work[None]:
    """Writes the rows of a truth table or of data, or else an even grid on the plotted window."""
    scene = scene.plotted
    if not scene.network.outputs and not scene.target:
        raise InputError("There are no values yet: the network has no output, and there is no target.")
    points, columns = yield from _at_rows(scene, scene.samples) if scene.samples else _on_grid(scene)
    own = {k: name for k, name in zip(scene.axes, options.axis_names, strict=False) if name}
    names = {} if scene.plane else own
    header = [
        _escape_cell(names.get(k) or unicodedata.normalize("NFKC", x)) for k, x in enumerate(scene.names)
    ]
    if scene.plane:
        header += [_escape_cell(own.get(k) or name) for k, name in enumerate(scene.axis_names)]
        points = np.hstack([points, scene.to_plot(points).round(12)])
    for name, values in columns.items():
        header += [f"{name}{k + 1}" for k in range(values.shape[1])] if values.shape[1] > 1 else [name]
    file.write(_csv_bytes([header]))
    numbers = np.hstack([points, *columns.values()])
    timed = {k: each for k in range(len(scene.domain)) if (each := notation_of(scene.target, k)).unit}
    for start in range(0, len(numbers), BATCH):
        rows = numbers[start : start + BATCH].tolist()
        for k, notation in timed.items():
            for row in rows:
                row[k] = notation.write(row[k]) or row[k]
        file.write(_csv_bytes(rows))
        yield start / len(numbers)


def _at_rows(scene: Scene, samples: Samples) -> Generator[None, None, tuple[Floats, dict[str, Floats]]]:
    points, columns = samples.points, {"target": samples.values}
    if scene.network.outputs and len(points):
        score = yield from scoring(scene.network, samples, scene.fixed)
        columns = _with_residual(columns | {"network": score.given})
        if score.wrong is not None:
            columns["wrong"] = score.wrong[:, None].astype(float)
    return with_held(points, scene.fixed[samples.inputs :]), columns


def _on_grid(scene: Scene) -> Generator[None, None, tuple[Floats, dict[str, Floats]]]:
    """The points and columns of an even grid on the window. The other inputs keep their fixed values."""
    network, target = scene.network, scene.function
    lines = [np.linspace(*side, SAMPLES[len(scene.axes)]) for side in scene.window]
    places = np.stack(np.meshgrid(*lines, indexing="ij"), axis=-1).reshape(-1, len(lines))
    if plane := scene.plane:
        points = plane.at(places)
    else:
        points = np.tile(np.array(scene.fixed, float), (len(places), 1))
        points[:, scene.axes] = places

    columns = {"target": target(points)} if target else {}
    yield None
    with np.errstate(all="ignore"):
        if network.outputs:
            columns["network"] = on_plot(scene).on_grid(*lines).reshape(len(points), -1)
    return points, _with_residual(columns)


@np.errstate(all="ignore")
def _with_residual(columns: dict[str, Floats]) -> dict[str, Floats]:
    return columns | {"residual": columns["network"] - columns["target"]} if len(columns) == 2 else columns


def _escape_cell(name: str) -> str:
    """Puts an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{name}" if name.lstrip().startswith(tuple("=+-@")) else name


def _csv_bytes(rows: list[list[str]] | list[list[float]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()
