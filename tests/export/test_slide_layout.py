from io import BytesIO
from itertools import combinations
from typing import get_args

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

from explorer.constructions.towers import Towers
from explorer.document.document import Arrangement, Document, LabelledScene, Step
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.view import AxisRange, Camera, View
from explorer.errors import InputError
from explorer.export.deck import draw_slide
from explorer.export.formats import write
from explorer.export.headings import labels
from explorer.export.request import ExportOptions, ExportRequest
from explorer.export.slides import slide
from explorer.export.step_figure import step_figures
from explorer.export.tiles import lay_out, scenes_of, share_axes
from explorer.figures import ranges
from explorer.figures.context import GREYS
from explorer.figures.marks import Axis, ColourScale, Maths, Plot, Plots, Rect, Surface, Text
from explorer.figures.themes import LIGHT
from explorer.targets.formula import Formula
from explorer.work import finish

ROOM = Rect(0, 0, 1200, 560)
OPTIONS = ExportOptions(dpi=48)


def towers(count, formula="sin(3x)", inputs=1, end=2.0, **view):
    return Scene(Formula(formula), ((0.0, end),) * inputs, Model(Towers(count)), View(**view))


def side_by_side(first, *others, panels=("2d",), **fields):
    return Step("Towers", first, panels, beside=tuple(map(LabelledScene, others)), **fields)


def figures(step):
    """Each tile's figure by itself, and as it is on the slide."""
    *alone, _ = finish(step_figures(step, OPTIONS))
    drawn = dict(zip(lay_out(step, ROOM).tiles, alone, strict=True))
    return alone, list(share_axes(drawn, scenes_of(step), LIGHT).values())


def words(step):
    marks = [mark for layer in finish(draw_slide(step, OPTIONS)).layers for mark in layer.marks]
    texts = " ".join(mark.text for mark in marks if isinstance(mark, Text))
    return " ".join(texts.split()), "".join(mark.latex for mark in marks if isinstance(mark, Maths))


@pytest.mark.parametrize("arrangement", get_args(Arrangement))
def test_panels_labels_and_formulas_stay_in_the_room_and_apart(arrangement):
    for count in range(4):
        for panels in ("3d",), ("2d",), ("3d", "network"), ("3d", "2d", "network"):
            others = [towers(3 + k, f"x*y + {k % 2}", 2) for k in range(count)]
            fields = {"panels": panels, "arrangement": arrangement, "show_formula": True}
            layout = lay_out(side_by_side(towers(2, "x*y + 0", 2), *others, **fields), ROOM)
            boxes = [tile.box for tile in layout.tiles] + layout.labels + [box for _, box in layout.formulas]
            assert len(layout.tiles) == (count + 1) * len(panels)
            assert all(ROOM.holds(box) and box.width > 0 < box.height for box in boxes)
            assert not any(one.meets(other) for one, other in combinations(boxes, 2))


def test_the_first_panel_is_the_large_one():
    step = Step("", towers(3), ("network", "2d", "equations"), arrangement="left")
    large, *small = lay_out(step, ROOM).tiles
    assert (large.view, large.box) == ("network", Rect(0, 0, 720, 560))
    assert [tile.box.left for tile in small] == [720, 720]


@pytest.mark.parametrize("size", [(9.2, 6), (9, 4.4)], ids=["plain", "template"])
def test_maps_beside_a_surface_leave_no_empty_cell_on_a_narrow_slide(size):
    step = Step("", towers(3, "x*y", 2), ("3d", "2d"))
    _, maps, _ = finish(step_figures(step, replace(OPTIONS, size=size)))
    assert (len(maps.plots), maps.columns) == (3, 1)


def test_a_diagram_that_gains_neurons_fills_its_room_in_every_frame():
    few, many = (figures(Step("", towers(count), ("network",)))[0] for count in (2, 6))
    fixed = ranges.Ranges(LIGHT)
    fixed.apply(many)
    (shown,) = fixed.apply(few)
    assert (shown.x, shown.y) == (few[0].x, few[0].y) != (many[0].x, many[0].y)


def test_five_towers_and_fifty_share_their_axes_and_one_legend():
    alone, (few, many) = figures(side_by_side(towers(5), towers(50)))
    assert alone[1].plots[1].y.range[1] < alone[0].plots[1].y.range[1] / 3
    assert [plot.y.range for plot in few.plots] == [plot.y.range for plot in many.plots]
    assert many.plots[1].y.range == alone[0].plots[1].y.range
    assert few.plots[0].show_legend and not many.plots[0].show_legend


def test_surfaces_share_the_camera_the_heights_and_the_colours():
    camera = Camera(20, 40)
    step = side_by_side(towers(2, "x*y", 2, camera=camera), towers(3, "5*x*y", 2), panels=("3d",))
    _, (low, high) = figures(step)
    scales = [mark.scale for space in (low, high) for mark in space.marks if isinstance(mark, Surface)]
    assert low.camera == high.camera == camera and low.z.range == high.z.range and low.z.range[1] > 13
    assert len({(scale.low, scale.high) for scale in scales}) == 1


def test_pictures_side_by_side_stay_grey():
    def picture(high):
        return Plots((Plot((), Axis("x", (0, 1)), Axis("y", (0, 1)), scale=ColourScale(0, high, GREYS)),))

    for figure in ranges.side_by_side([picture(1), picture(2)], LIGHT, one_bar=False):
        assert figure.plots[0].scale.high == 2 and np.array_equal(figure.plots[0].scale.table, GREYS)


def test_a_range_that_is_set_for_the_first_scene_holds_for_all():
    _, shared = figures(side_by_side(towers(5, ranges=(AxisRange("2d", "0", "y", 0, 0.5),)), towers(50)))
    assert [figure.plots[0].y.range for figure in shared] == [(0, 0.5)] * 2


def test_scenes_over_other_domains_keep_their_axes():
    _, (short, long) = figures(side_by_side(towers(5), towers(5, end=9.0)))
    assert (short.plots[0].x.range, long.plots[0].x.range) == ((0, 2), (0, 9))


def test_labels_say_how_the_scenes_differ_unless_they_are_typed():
    step = side_by_side(towers(5), towers(50))
    assert finish(labels(step)) == ["5 towers", "50 towers"]
    assert finish(labels(replace(step, label="{{hidden}} units"))) == ["10 units", "50 towers"]


def test_a_formula_is_shown_once():
    step = side_by_side(towers(5, "exp(x)"), towers(50, "exp(x)"))
    assert "exp" not in words(step)[1] and words(replace(step, show_formula=True))[1].count("exp") == 1
    two = side_by_side(towers(5, "exp(x)"), towers(5, "cos(x)"))
    for each in two, replace(two, show_formula=True):
        assert (words(each)[1].count("exp"), words(each)[1].count("cos")) == (1, 1)


def test_a_slide_of_words_has_nothing_else():
    step = Step("Plan", towers(5), ("2d",), "First\n- {{towers}} towers", kind="text")
    assert words(step) == ("Plan First • 5 towers", "")
    assert words(replace(step, kind="title", caption="Part 1")) == ("Plan Part 1", "")


def test_a_bullets_lines_start_at_one_edge():
    step = Step("", towers(5), (), "- " + "word " * 30, kind="text")
    bullet, *lines = (mark for layer in finish(draw_slide(step, OPTIONS)).layers for mark in layer.marks)
    assert bullet.text == "•" and len(lines) > 1 and len({line.at[0] for line in lines}) == 1


def test_a_long_text_shrinks_to_fit():
    plan = slide(Step("Plan", towers(5), (), "- some words in a line\n" * 40, kind="text"), OPTIONS)
    assert sum(run.part == "•" for run in plan.caption.block.runs) == 40
    assert plan.caption.block.height <= plan.caption.box.height


@pytest.mark.parametrize(
    "fields", [{"kind": "title"}, {"show_formula": True}, {"beside": (LabelledScene(towers(9)),)}]
)
def test_a_picture_of_a_step_with_no_caption_keeps_its_layout(fields):
    def picture(step):
        finish(write(Document(step.scene, (step,)), ExportRequest(OPTIONS, step=1), file := BytesIO(), "png"))
        return np.asarray(Image.open(file))

    plain = Step("Towers", towers(5), ("2d",))
    assert not np.array_equal(picture(plain), picture(replace(plain, **fields)))


@pytest.mark.parametrize("option", [{"transparent": True}, {"title": "Both"}, {"panels": ("2d",)}])
def test_the_figure_alone_still_has_every_scene(option):
    step = side_by_side(towers(5), towers(50), caption="Compare")
    request = ExportRequest(replace(OPTIONS, **option), step=1)
    finish(write(Document(step.scene, (step,)), request, file := BytesIO(), "svg"))
    assert b"50 towers" in file.getvalue() and b"Compare" not in file.getvalue()


def test_too_many_panels_are_refused():
    step = side_by_side(*map(towers, (2, 3, 4, 5)), panels=("2d", "network", "equations"), arrangement="left")
    with pytest.raises(InputError, match="less than an inch"):
        finish(draw_slide(step, ExportOptions(size=(8, 4.5))))
