"""Regions against parameters: the published counts, networks that attain them, and what is measured."""

import json
from functools import cache

import numpy as np
import pytest

import explorer
from explorer import InputError
from explorer.analysis.regions import bound
from explorer.cli import main
from explorer.constructions.zigzags import attainable_regions, zigzag_network
from explorer.course import scene_from
from explorer.document.document import Document
from explorer.figures.marks import Points
from explorer.figures.plot2d.losses import run_colour
from explorer.figures.themes import DARK, LIGHT
from explorer.topics.depth import TOPIC
from explorer.topics.depth.region_counts import region_bound
from explorer.topics.registry import draw_view
from explorer.work import finish


@cache
def counted():
    table = {"target": "sin(3x)", "domain": "-2:2", "recipe": {"type": "interpolant"}}
    return finish(scene_from(table | {"count_regions": {"epochs": 3, "seeds": 2}}))


def patterns(network):
    """The regions on [−2, 2]: layer by layer, a joint wherever a sum changes sign between earlier ones."""
    x = np.array([-2.0, 2.0])
    for group in network.groups[1:-1]:
        z = network.unit_values(group.neurons, x, activated=False)
        k, unit = np.nonzero(z[:-1] * z[1:] < 0)
        x = np.append(x, x[k] - z[k, unit] * np.diff(x)[k] / np.diff(z, axis=0)[k, unit])
        x = np.unique(x.round(11))
    return len(x) - 1


def test_the_published_count_is_attained_by_a_real_network():
    network = zigzag_network(((-2.0, 3.0),), 5, 10)
    assert (network.parameter_count, network.hidden_layers) == (471, 5)
    assert attainable_regions(1, 5, 10) == region_bound(1, 5, 10) == 161_051
    found = explorer.regions(network, [(-2, 3)])
    assert len(found) == found.pieces == 161_051
    assert [region_bound(2, 1, width) for width in (3, 32)] == [7, 529]


@pytest.mark.parametrize(
    ("inputs", "depth", "width"),
    [(1, 1, 1), (1, 1, 2), (1, 3, 3), (2, 1, 3), (2, 1, 124), (2, 2, 7), (2, 3, 6)],
)
def test_zigzags_have_the_attainable_count(inputs, depth, width):
    network = zigzag_network(domain := ((-1.0, 2.0), (5.0, 6.0))[:inputs], depth, width)
    assert [group.size for group in network.groups] == [inputs, *[width] * depth, 1]
    assert len(explorer.regions(network, domain)) == attainable_regions(inputs, depth, width)
    assert attainable_regions(inputs, depth, width) <= region_bound(inputs, depth, width) == bound(network)


def test_the_counts_are_those_of_the_networks():
    found = counted().training.region_counts
    assert {shape.depth for shape in found.shapes} == {1, 2, 3, 4, 5} and len(found.shapes) == 20
    for shape in found.shapes:
        for own in (shape.random, shape.trained):
            assert len(own.counts) == 2
            assert own.median == patterns(own.network)
    assert any(shape.random.counts != shape.trained.counts for shape in found.shapes)


def test_lessons_can_quote_them_and_open_the_attaining_network():
    def number(name):
        return TOPIC.numbers[name].compute(counted(), "5 10")

    assert [number(name) for name in ("attainable", "region_bound", "depth_parameters")] == [161_051] * 2 + [
        471
    ]
    assert number("trained_regions") == counted().training.region_counts.shapes[-1].trained.median
    scene = finish(scene_from({"attain": {"depth": 3, "width": 4}}, counted()))
    assert patterns(scene.network) == 125
    with pytest.raises(InputError, match="width at least 3"):
        finish(scene_from({"attain": {"depth": 3, "width": 2}}, scene))
    with pytest.raises(InputError, match="this target has 3"):
        finish(scene_from({"target": "x + y + z", "domain": "0:1, 0:1, 0:1", "count_regions": {}}))


def test_the_figure_is_saved_and_exported(tmp_path):
    explorer.save(Document(counted()), tmp_path / "counts.nnx")
    document = explorer.load(tmp_path / "counts.nnx")
    possible, *measured = finish(draw_view("region-counts", document.scene, LIGHT, (900, 400))).plots
    dots = np.vstack([mark.points for mark in possible.marks if isinstance(mark, Points)])
    assert dots[dots[:, 1].argmax()] == pytest.approx([471, np.log10(161_051)])
    assert [plot.y for plot in measured] == [possible.y] * 2
    assert explorer.export_figure(document, tmp_path / "counts.pdf", panels=["region-counts"])
    assert not document.scene.with_target(None, document.scene.domain).training.region_counts


def test_eight_shapes_are_compared_in_python_and_at_the_command_line(tmp_path, capsys):
    shapes = [(1, *[3] * depth, 1) for depth in range(1, 9)]
    results = explorer.compare_shapes("sin(x)", [(-3, 3)], shapes, epochs=3, seeds=1)
    x = np.linspace(-3, 3, 20_001)[:, None]
    for depth, each in enumerate(results, 1):
        assert (each.network.hidden_layers, each.parameters) == (depth, 12 * depth - 2)
        assert each.rms == pytest.approx(np.sqrt(np.mean((each.network(x) - np.sin(x)) ** 2)), rel=1e-2)
    assert results.document.network is min(results, key=lambda each: each.rms).network
    plots = finish(draw_view("shapes", results.document.scene, LIGHT, (900, 500))).plots
    assert len({plot.title for plot in plots}) == 8
    assert all(len({run_colour(k, theme) for k in range(8)}) == 8 for theme in (LIGHT, DARK))

    words = ["compare", "1-3-1", "1-3-3-1", "--target", "sin(x)", "--domain", "-3:3", "--epochs", "3"]
    assert main([*words, "--seeds", "1", "--json", "-o", str(tmp_path / "shapes.nnx")]) == 0
    assert [row["rms"] for row in json.loads(capsys.readouterr().out)] == [each.rms for each in results[:2]]
    assert len(explorer.load(tmp_path / "shapes.nnx").scene.training.contest.entrants) == 2
    assert main(words) == 0
    assert capsys.readouterr().out.splitlines()[2].split()[:5] == ["1-3-3-1", "22", "5", "of", "5"]
    assert main([*words, "--seeds", "0"]) == 2
    assert "Seeds" in capsys.readouterr().err
