import io
import re

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image, ImageSequence

from explorer.constructions.towers import Towers
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.engine.sweeps import parse_sweep
from explorer.errors import InputError
from explorer.export import animation
from explorer.export.gif import Gif, palette
from explorer.export.request import ExportOptions
from explorer.figures.marks import Axis, Curve, Plot, Plots
from explorer.figures.ranges import Ranges
from explorer.figures.themes import LIGHT
from explorer.network.network import Network
from explorer.targets.formula import Formula

SMALL = ExportOptions(size=(6, 4), dpi=60)
TOWERS = Scene(Formula("sin(6x)"), ((0.0, 1.0),), Model(Towers(8)))
PLANE = Scene(None, ((0.0, 1.0),) * 2, Model(None, Network.from_layers([([[1], [0]], [0], "identity")])))


def made(scene, text, options=SMALL, suffix=".gif"):
    file = io.BytesIO()
    shares = list(animation.animate(scene, parse_sweep(text, scene), options, file, suffix))
    assert shares == sorted(shares)
    return file


def frames_of(file):
    return [np.array(frame.convert("RGB"), int) for frame in ImageSequence.Iterator(Image.open(file))]


@pytest.fixture
def composed(monkeypatch):
    """Each frame's figures and title."""
    seen, compose = {}, animation.compose

    def spy(figures, options):
        seen[options.title] = figures
        return compose(figures, options)

    monkeypatch.setattr(animation, "compose", spy)
    return seen


def test_the_rules_at_a_relu_s_joints_span_the_widened_axis():
    def plots(top):
        rules = Curve(np.array([[x, y] for x in (0.2, 0.7) for y in (0, top, np.nan)]), "#000000")
        return [Plots((Plot((rules,), Axis("x", (0, 1)), Axis("y", (0, top))),))]

    ranges = Ranges(LIGHT)
    ranges.apply(plots(4))
    (rules,) = ranges.apply(plots(1))[0].plots[0].marks
    np.testing.assert_array_equal(rules.points, plots(4)[0].plots[0].marks[0].points)


def test_a_gif_with_few_colours_reads_back_exactly():
    rng = np.random.default_rng(0)
    colours = np.column_stack([rng.integers(0, 256, (200, 3)), np.full(200, 255)]).astype(np.uint8)
    pictures = [colours[rng.integers(0, 200, (30, 40))] for _ in range(2)]
    pictures += [pictures[1], pictures[1].copy()]
    pictures[3][7:9, 11:30] = colours[0]
    file = io.BytesIO()
    gif = Gif(file, palette(pictures))
    for picture in pictures:
        gif.add(picture, 0.08)
    gif.finish()
    assert np.array_equal(frames_of(file), np.array(pictures)[..., :3])


def test_a_gif_loops_and_its_axes_stand_still(composed):
    file = made(TOWERS, "count=1:40:5")
    frames = frames_of(file)
    assert Image.open(file).info["loop"] == 0
    assert [frame.shape for frame in frames] == [(240, 360, 3)] * 5
    assert set(composed) == {f"Towers = {n}" for n in (1, 3, 6, 16, 40)}
    assert all((frame[0, 0] == 255).all() for frame in frames)
    # The labels of both axes.
    assert all((frame[40:, :24] == frames[0][40:, :24]).all() for frame in frames)
    assert all((frame[-24:] == frames[0][-24:]).all() for frame in frames)
    assert (frames[0] != frames[1]).any()


@pytest.mark.parametrize("kept", [0, animation.CACHE_BYTES])
def test_a_colour_means_one_value_in_all_frames(composed, monkeypatch, kept):
    monkeypatch.setattr(animation, "CACHE_BYTES", kept)
    made(PLANE, "weight.x.out=1:4:2", replace(SMALL, panels=("2d", "3d"), title="Slope"))
    (low, gentle), (high, steep) = (composed[f"Slope  ·  Weight x → out = {w}"] for w in (1, 4))
    assert gentle.z == steep.z
    assert gentle.marks[0].scale.high == low.plots[0].scale.high == 4
    one, four = (figure.plots[0].marks[0].pixels[0].astype(int) for figure in (low, high))
    assert abs(one[-1] - four[len(four) // 4]).max() <= 4 < abs(one[-1] - four[-1]).max()


def test_a_pdf_has_a_page_for_each_frame():
    assert len(re.findall(rb"/Type\s*/Page\b", made(TOWERS, "count=2:4", suffix=".pdf").getvalue())) == 3


def test_refusals():
    with pytest.raises(InputError, match="3840"):
        made(TOWERS, "count", ExportOptions(dpi=400))
    with pytest.raises(InputError, match="GIF or PDF"):
        made(TOWERS, "count", suffix=".png")


def test_a_residual_that_the_fixed_axis_flattens_is_still_seen():
    last = frames_of(made(TOWERS, "count=1:5000:2", replace(SMALL, dpi=96)))[-1]
    blue = last[270:, :, 2] - last[270:, :, 0] > 40
    assert blue.any(axis=0).mean() > 0.7
