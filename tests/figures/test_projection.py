"""The camera, the ray that picks, and the lettering around the box."""

from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from explorer.document.view import Camera
from explorer.figures.marks import Axis, Points, Rect, Space, Surface, Text
from explorer.figures.plot3d.axes3d import decorate_space
from explorer.figures.plot3d.picking import pick_surface
from explorer.figures.plot3d.projection import Projection
from explorer.figures.text.metrics import bounds
from explorer.figures.themes import LIGHT

AXES = Axis("x", (-3, 3)), Axis("y", (10, 14)), Axis("output", (0, 2))
ROOM = Rect(40, 20, 640, 420)
CAMERAS = st.builds(Camera, st.floats(-180, 180), st.floats(-90, 90))


def space_of(*marks, axes=AXES):
    return Space(marks, *axes, Camera(), scale=LIGHT.scale(*axes[2].range))


def surface(xs, ys, z):
    return Surface(np.array(xs, float), np.array(ys, float), np.array(z, float), LIGHT.scale(0, 2), "network")


def tower():
    """Of height 2 on |x| < 1 and |y − 12| < 1, in a plain of height 0."""
    walls = np.array([-1.001, -0.999, 0.999, 1.001])
    return surface([-3, *walls, 3], [10, *(walls + 12), 14], np.pad(np.full((2, 2), 2), 2))


@given(CAMERAS)
def test_the_camera_is_a_rotation_by_its_two_angles(camera):
    angles = [camera.azimuth, -camera.elevation]
    front, right, up = Rotation.from_euler("ZY", angles, degrees=True).apply(np.eye(3))
    np.testing.assert_allclose(Projection.fit(AXES, camera, ROOM).turn, [right, -up, front], atol=1e-12)


@given(CAMERAS)
def test_the_box_fits_its_room_and_pixels_lead_back_to_it(camera):
    projection = Projection.fit(AXES, camera, ROOM)
    corners = np.array(list(product(*(axis.range for axis in AXES))), float)
    pixels = projection(corners)
    assert ROOM.holds(Rect(*pixels.min(axis=0)[:2] + 1e-6, *pixels.max(axis=0)[:2] - 1e-6))
    np.testing.assert_allclose(projection.from_box(projection.from_pixels(pixels)), corners, atol=1e-9)


def nearest_triangle(mark, projection, x, y):
    """By brute force: the point under a pixel on the front-most of all triangles."""
    grid = np.stack([*np.meshgrid(mark.xs, mark.ys, indexing="ij"), mark.z], axis=-1)
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[:-1, 1:], grid[1:, 1:]
    triangles = np.stack([np.stack([a, b, c], axis=2), np.stack([d, b, c], axis=2)]).reshape(-1, 3, 3)
    flat = projection(triangles).swapaxes(1, 2)
    flat[:, 2] = 1
    weights = np.linalg.solve(flat, [x, y, 1])
    points = np.einsum("tk,tkd->td", weights, triangles)[(weights >= 0).all(axis=1)]
    return points[projection(points)[:, 2].argmax()] if len(points) else None


@pytest.mark.parametrize("seed", range(12))
def test_picking_agrees_with_trying_every_triangle(seed):
    random = np.random.default_rng(seed)
    xs, ys = (np.sort([*axis.range, *random.uniform(*axis.range, 7)]) for axis in AXES[:2])
    mark = surface(xs, ys, random.uniform(0, 2, (9, 9)))
    camera = [Camera(0, 90), Camera(-90, 30), Camera(*random.uniform([-180, -90], [180, 90]))][min(seed, 2)]
    projection, hits = Projection.fit(AXES, camera, ROOM), 0
    for x, y in random.uniform([160, 80], [520, 360], (30, 2)):
        found, expected = (
            pick_surface(space_of(mark), projection, x, y),
            nearest_triangle(mark, projection, x, y),
        )
        assert (found is None) == (expected is None)
        if found is not None:
            np.testing.assert_allclose(found, expected, atol=1e-6)
            hits += 1
    assert hits


def test_a_click_on_a_wall_belongs_to_its_tower():
    projection = Projection.fit(AXES, Camera(), ROOM)
    x, y, _ = projection(np.array([1.0008, 12, 0.2]))
    assert pick_surface(space_of(tower()), projection, x, y)[0] > 1
    across, _, height = pick_surface(space_of(tower()), projection, x, y, climb=True)
    assert across < 1
    assert height == pytest.approx(2)


def test_a_hole_cannot_be_picked():
    projection = Projection.fit(AXES, Camera(), ROOM)
    assert (
        pick_surface(space_of(surface([-3, 3], [10, 14], [[1, 1], [1, np.nan]])), projection, 340, 220)
        is None
    )


def texts(marks):
    return [mark for mark in marks if isinstance(mark, Text)]


@settings(max_examples=150)
@given(
    CAMERAS,
    st.sampled_from([(400, 280), (700, 450), (350, 700), (1600, 500), (1900, 1100)]),
    st.sampled_from([(-1, 1), (0, 0.00035), (-125_000, 40_000), (1e9, 3e9)]),
)
def test_labels_neither_collide_nor_leave_and_every_axis_in_sight_is_named(camera, size, values):
    axes = Axis("x", values), AXES[1], Axis("output", values)
    set_up = decorate_space(space_of(tower(), axes=axes), camera, LIGHT, *size)
    labels = texts(set_up.behind + set_up.around)
    assert all(Rect(0, 0, *size).holds(bounds(label)) for label in labels)
    assert not any(bounds(a).meets(bounds(b)) for a, b in combinations(labels, 2))
    in_sight = {axis.label for k, axis in enumerate(axes) if abs(set_up.projection.turn[2, k]) < 0.8}
    assert in_sight <= {label.text for label in labels}


def test_axes_that_meet_both_keep_their_last_label():
    axes = Axis("x", (-3, 3)), Axis("y", (-3, 3)), Axis("output", (-1, 1))
    labels = [
        label.text for label in texts(decorate_space(space_of(axes=axes), Camera(), LIGHT, 900, 650).behind)
    ]
    assert (labels.count("−3"), labels.count("3"), labels.count("−1.0")) == (2, 2, 1)


def test_a_ring_behind_the_surface_is_faint():
    space = space_of(tower(), Points(np.array([[1.2, 12, 0]]), LIGHT.alert, 13, "ring"))
    front, back = (
        decorate_space(space, Camera(azimuth, 20), LIGHT, 700, 450).before[-1] for azimuth in (0, 180)
    )
    assert front.colour == LIGHT.alert
    assert back.colour[:7] == LIGHT.alert != back.colour
