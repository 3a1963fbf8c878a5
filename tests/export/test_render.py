"""Figures in files: what is in them, where it is, and what is refused."""

import io
import re
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image as Picture
from PySide6.QtGui import QImage, QPainter
from PySide6.QtSvg import QSvgRenderer
from scipy.ndimage import binary_erosion, binary_fill_holes, binary_opening

from explorer.constructions.boolean import compact
from explorer.constructions.ridges import Ridges
from explorer.constructions.towers import Towers
from explorer.constructions.waves import RoundTower
from explorer.constructions.within import Within
from explorer.course import scene_from
from explorer.course.examples import COMPOSED
from explorer.document.document import blank_document
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.export import page_layout, render
from explorer.export.request import ExportOptions
from explorer.figures.marks import Axis, Image, Plot, Plots, Rect, Text
from explorer.figures.text.glyphs import line_glyphs
from explorer.targets.formula import Formula
from explorer.targets.truth import TruthTable
from explorer.topics.registry import VIEWS
from explorer.work import finish
from tests.engine.trained import with_curves
from tests.figures.test_any_scene import SCENES
from tests.topics.test_folds import TENTS, scene_of
from tests.topics.test_growth import raced
from tests.topics.test_kolmogorov_figures import LOOKUP, patterned
from tests.topics.test_region_counts import counted
from tests.topics.test_scaling import scaled
from tests.topics.test_shape_comparison import contested

SMALL = ExportOptions(size=(5, 3.75), dpi=96)
LINE = Scene(Formula("sin(3x)"), ((-3.0, 3.0),), Model(Towers(12)))
TABLE = TruthTable("0110")
XOR = Scene(TABLE, TABLE.domain, Model(network=compact(TABLE)))


def towers(count=6):
    return Scene(Formula("sin(x) cos(y)"), ((-3.0, 3.0),) * 2, Model(Towers(count)))


def written(sheet, options, suffix):
    file = io.BytesIO()
    finish(render.write(sheet, options, file, suffix))
    return file.getvalue()


def exported(scene, options, suffix):
    return written(finish(page_layout.draw_page(scene, options)), options, suffix)


def seen_by_qt(svg, width, height):
    image = QImage(width, height, QImage.Format.Format_RGBA8888)
    image.fill(0)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        QSvgRenderer(svg).render(painter)
    return np.array(image.constBits()).reshape(height, width, 4).astype(int)


def scenes():
    """Between them, every view applies to one. The costly ones are made only when needed."""
    yield from (towers(), XOR, with_curves(), contested(), scene_of(TENTS), LOOKUP, patterned())
    yield replace(LINE, model=Model(Within(0.2)))
    yield from (replace(towers(), model=Model(Ridges(3, 4))), towers().with_construction(RoundTower()))
    yield finish(scene_from({"question": {"tolerance": 0.3}}, LINE))
    yield finish(scene_from(COMPOSED))
    yield counted()
    yield raced()
    yield scaled()
    yield finish(scene_from({"dimensions": {}}))


@pytest.mark.parametrize("name", VIEWS)
@pytest.mark.slow
def test_every_view_looks_the_same_as_pixels_and_in_another_svg_reader(qapp, name):
    options = replace(SMALL, panels=(name,), dpi=192)
    scene = next(filter(VIEWS[name].applies, scenes()))
    sheet = finish(page_layout.draw_page(scene, options))
    finish(render.write_svg(sheet, outlined := io.BytesIO(), outlined=True))
    ours, theirs = render.pixels(sheet, options), seen_by_qt(outlined.getvalue(), 960, 720)
    assert (ours[..., :3] < 200).any(axis=-1).mean() > 0.005
    assert abs(ours - theirs).mean() < 1.5
    # Qt ignores embedded fonts, so only a browser can be compared on real text.
    root = ElementTree.fromstring(written(sheet, options, "svg"))
    texts = {"".join(text.itertext()) for text in root.findall(".//{*}text")}
    marks = [mark for layer in sheet.layers for mark in layer.marks if isinstance(mark, Text)]
    assert {line for mark in marks for line in mark.text.split("\n") if line} <= texts


def test_a_heat_map_is_in_place_and_sharp(qapp):
    cells = np.array([[[255, 0, 0, 255], [0, 255, 0, 255]], [[0, 0, 255, 255], [0, 0, 0, 255]]], np.uint8)
    plot = Plot((Image(cells, (0, 2), (0, 2)),), Axis("x", (0, 2)), Axis("y", (0, 2)))
    sheet = page_layout.compose([Plots((plot,))], SMALL)
    layer = next(layer for layer in sheet.layers if layer.window)
    x, y = (np.ones(2) * layer.gain + layer.offset).astype(int)
    seen = seen_by_qt(written(sheet, SMALL, "svg"), 480, 360)
    assert (seen[np.ix_([y + 3, y - 3], [x - 3, x + 3])] == cells).all()


def test_ten_thousand_rough_towers_are_light_vectors():
    sheet = finish(page_layout.draw_page(replace(towers(100), target=Formula("sin(9x y)")), ExportOptions()))
    svg, pdf = (written(sheet, ExportOptions(), suffix) for suffix in ("svg", "pdf"))
    assert max(len(svg), len(pdf)) < 5_000_000
    tags = [element.tag.split("}")[1] for element in ElementTree.fromstring(svg).iter()]
    assert tags.count("path") > 10_000
    assert tags.count("image") == 2, "the colour bar and its key"


def test_equations_are_vectors_and_a_title_is_not_markup():
    svg = exported(LINE, replace(SMALL, panels=("equations",), title=r"<b> $\oops$ &"), "svg")
    root = ElementTree.fromstring(svg)
    assert {element.tag.split("}")[1] for element in root.iter()}.isdisjoint({"image", "b"})
    assert "".join(root.find(".//{*}text").itertext()) == r"<b> $\oops$ &"


def luminance(rgb):
    return ((np.array(rgb) / 255 + 0.055) / 1.055) ** 2.4 @ [0.2126, 0.7152, 0.0722] + 0.05


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_a_transparent_png_has_no_seams_and_is_legible_on_a_dark_slide(theme):
    options = replace(SMALL, transparent=True, theme=theme, title="Towers", dpi=192)
    image = np.array(Picture.open(io.BytesIO(exported(towers(), options, "png"))))
    assert image[0, 0, 3] == 0
    title = image[:80][image[:80, :, 3] == 255]
    assert luminance(title[:, :3].mean(axis=0)) / luminance((20, 23, 30)) > 4
    coloured = (np.ptp(image[..., :3], axis=-1) > 80) & (image[..., 3] > 128)
    # Opening removes the ring at the worst error, which is rightly hollow.
    inside = binary_erosion(binary_fill_holes(binary_opening(coloured, iterations=4)), iterations=3)
    assert inside.sum() > 10_000
    assert (image[inside, 3] < 245).mean() < 0.002


def ink(layer, text):
    width, height = line_glyphs(text.text, text.bold).width * text.size * layer.zoom, text.size * layer.zoom
    (x, y), (u, v) = text.at * layer.gain + layer.offset, text.anchor
    if text.angle:
        width, height, u, v = height, width, v, 1 - u
    return Rect(x - u * width, y - v * height, x + (1 - u) * width, y + (1 - v) * height)


@pytest.mark.parametrize("size", [(3.4, 2.6), (6.67, 7.5), (40 / 3, 7.5)])
@pytest.mark.parametrize(
    ("scene", "panels"), [(LINE, ()), (towers(), ()), (towers(), ("2d",)), (towers(), ("3d", "2d"))]
)
def test_no_label_is_cropped_or_meets_another(scene, panels, size):
    names = ("position (m)", "depth (m)", "warmth")
    options = ExportOptions(panels, size, text_size=20, title="A long title " * 5, axis_names=names)
    sheet = finish(page_layout.draw_page(scene, options))
    texts = [(m.text, ink(layer, m)) for layer in sheet.layers for m in layer.marks if isinstance(m, Text)]
    assert any(text.startswith("pos") for text, _ in texts)
    assert [text for text, box in texts if not Rect(0, 0, *sheet.size).holds(box)] == []
    assert [(a, b) for (a, one), (b, other) in combinations(texts, 2) if one.meets(other)] == []


def test_text_and_lines_scale_with_the_resolution():
    low, high = (
        Picture.open(io.BytesIO(exported(LINE, replace(SMALL, dpi=dpi), "png"))) for dpi in (192, 576)
    )
    assert high.size == (2880, 2160)
    assert abs(np.array(high.reduce(3), int) - np.array(low)).mean() < 1


def test_pages_have_the_size_asked_for():
    file = io.BytesIO()
    with render.pdf_pages(file, SMALL) as add:
        for scene in (LINE, blank_document().scene):
            finish(add(finish(page_layout.draw_page(scene, SMALL))))
    assert re.findall(rb"/MediaBox \[ 0 0 (\d+) (\d+)", file.getvalue()) == [(b"360", b"270")] * 2


def test_exports_side_by_side_agree_with_those_made_alone():
    def export(k):
        options = replace(SMALL, panels=("2d", "equations"), title=f"Figure {k % 2}")
        return exported(LINE, options, "png")

    line_glyphs.cache_clear()
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(export, range(4)))
    line_glyphs.cache_clear()
    assert together == [export(0), export(1)] * 2


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"size": (0, 3)}, "inches"),
        ({"size": (float("nan"), 3)}, "inches"),
        ({"dpi": -1}, "resolution"),
        ({"dpi": 2000}, "8K"),
        ({"text_size": 500}, "text size"),
        ({"theme": "pink"}, "theme"),
        ({"panels": ("4d",)}, "no panel"),
    ],
)
def test_senseless_options_are_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        exported(LINE, replace(SMALL, **change), "png")


@pytest.mark.parametrize("name", SCENES)
def test_half_built_and_outsize_scenes_are_drawn(name):
    scene = SCENES[name]
    panels = tuple(view for view, kind in VIEWS.items() if kind.applies(scene))
    options = ExportOptions(panels, (max(len(panels), 6), 2), 48)
    assert render.pixels(finish(page_layout.draw_page(scene, options)), options)[..., :3].min() < 200
