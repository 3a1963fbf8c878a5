import numpy as np
from msgspec.structs import replace

from explorer.constructions.towers import Towers
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.engine.jobs import ErrorSearch, Request
from explorer.engine.plots import plot3d_job
from explorer.figures.marks import Polygons
from explorer.figures.themes import LIGHT
from explorer.targets.formula import Formula

SCENE = Scene(Formula("x + 2y"), ((0.0, 4.0), (0.0, 2.0)), Model(Towers(4)))


def figure(**view):
    scene = replace(SCENE, view=View(**view))
    return [result for result in plot3d_job(Request(scene, ErrorSearch(scene), LIGHT, (700, 450))) if result][
        -1
    ].value


def labelled(space):
    return {mark.label: mark for mark in space.marks}


def test_the_surface_is_the_network_and_the_wires_are_the_target():
    marks = labelled(figure())
    surface, wires = marks["network"], marks["target"].points
    points = np.stack(np.meshgrid(surface.xs, surface.ys, indexing="ij"), axis=-1).reshape(-1, 2)
    np.testing.assert_allclose(surface.z.ravel(), SCENE.network(points)[:, 0], atol=1e-5)
    np.testing.assert_allclose(wires[:, 2], wires[:, 0] + 2 * wires[:, 1])
    # Half a tower's width from its centre, along each axis.
    x, y, z = marks["worst error"].points[0]
    assert abs(abs(z - x - 2 * y) - 1) < 0.02


def test_hiding_the_target_leaves_the_axes_still():
    bare = figure(show_target=False)
    assert "target" not in labelled(bare)
    assert bare.z.range == figure().z.range == (0, 8)


def test_the_picked_tower_has_its_top_lit():
    (top,) = (mark.corners[0] for mark in figure(picked=(1.2, 1.9)).marks if isinstance(mark, Polygons))
    assert set(map(tuple, top[:, :2])) == {(1, 1.5), (2, 1.5), (2, 2), (1, 2)}
    np.testing.assert_allclose(top[:, 2], 1.5 + 2 * 1.75, atol=0.05)
