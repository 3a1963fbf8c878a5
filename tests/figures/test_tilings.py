"""Pictures of linear regions, against the network itself."""

import numpy as np
import pytest

from explorer.analysis.regions import regions
from explorer.api import export_figure
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.view import View
from explorer.figures import tilings
from explorer.network.network import Network

SQUARE = ((-1.0, 1.0), (-2.0, 3.0))


@pytest.fixture(scope="module")
def found():
    normal = np.random.default_rng(1).normal
    shapes = ((2, 6, "relu"), (6, 6, "relu"), (6, 1, "identity"))
    return regions(
        Network.from_layers([(normal(size=(a, b)), normal(size=b), f) for a, b, f in shapes]), SQUARE
    )


def test_a_pixel_has_the_mean_slope_of_the_network_across_it(found):
    means = tilings.rasterise_tiles(found.vertices, found.starts, found.slopes[:, 0, 0], SQUARE, 40, 1)
    xs, ys = np.linspace(-1, 1, 41), -2 + (np.arange(40) + 0.5 + tilings.SKEW) / 8
    assert pytest.approx(np.diff(found.network.on_grid(xs, ys)[..., 0], axis=0) * 20, abs=1e-8) == means.T


@pytest.mark.parametrize("panel", ["2d", "3d"])
def test_a_vector_file_has_one_polygon_for_each_region(found, panel, tmp_path):
    scene = Scene(None, SQUARE, Model(network=found.network), View(regions="slope"))
    (path,) = export_figure(Document(scene), tmp_path / "regions.svg", panels=(panel,))
    assert path.read_text().count('z" fill="#') == len(found)


def test_a_million_alternating_pieces_average_out():
    ends = np.linspace(0, 1, 2**20 + 1)
    assert abs(tilings.average_over_cells(ends, np.resize([1.0, -1.0], 2**20), (0, 1), 1000)).max() < 1e-3


@pytest.mark.parametrize("angle", [0, 1, 2.5, -2])
def test_a_step_towards_the_viewer_never_reaches_an_earlier_polygon(found, angle):
    towards = np.array([np.cos(angle), np.sin(angle)])
    rank = np.argsort(tilings.back_to_front(found.vertices, found.starts, towards))
    points = np.random.default_rng(2).uniform((-0.7, -1.7), (0.7, 2.7), (200, 2))
    rises = [rank[found.at(point + 0.3 * towards)] - rank[found.at(point)] for point in points]
    assert min(rises) == 0 < max(rises)
