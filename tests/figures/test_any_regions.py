"""Odd networks, with their linear regions shown."""

import pytest
from msgspec.structs import replace

from explorer.engine.counts import count_job
from explorer.engine.jobs import ErrorSearch
from explorer.engine.plots import plot2d_job, plot3d_job, readout_job
from explorer.figures.plot2d.frames import frames
from explorer.figures.themes import LIGHT
from tests.figures.test_any_scene import SCENES, dense, last, scene_of

ODD = SCENES | {
    "flat": scene_of(dense(2, 3, 1, scale=0, activation="relu")),
    "two outputs": scene_of(dense(1, 3, 2, activation="leaky_relu"), output=1),
    "a slice": scene_of(dense(5, 9, 9, 1, activation="relu"), axes=(3, 1), window=((0.0, 9.0), (-1.0, 0.0))),
}


@pytest.mark.parametrize("regions", ["slope", "layer"])
@pytest.mark.parametrize("name", ODD)
def test_there_is_a_count_or_a_reason(name, regions):
    scene = replace(ODD[name], view=replace(ODD[name].view, regions=regions))
    figure = last(plot2d_job, scene).value
    assert frames(figure, LIGHT, 600, 300)
    if len(scene.axes) == 2:
        last(plot3d_job, scene)
    last(readout_job, scene, (0.0,) * len(scene.axes))
    *_, count = count_job(scene, ErrorSearch(scene.plotted))
    assert count.note
    assert ("activation pattern" in count.note) == (" region" in figure.plots[0].title)
