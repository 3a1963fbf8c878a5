"""Text in SVG and PDF files: that it is text, in whole words, with fonts that draw what the PNG shows."""

import io
import re
import zlib
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pytest
from fontTools.pens.boundsPen import BoundsPen
from fontTools.ttLib import TTFont

from explorer.export import render
from explorer.export.page_layout import Page, PageLayer
from explorer.export.request import ExportOptions
from explorer.figures.marks import Maths, Text
from explorer.resources import RESOURCES
from explorer.work import finish

LINES = ["AVATAR’s (tower) −0.5 ≤ ε", "costs $5 & <b>_% ]]> (\\", "a->b, x̄ 2x3 x (1-2) 😀"]


def page(*marks):
    return Page((480, 120), "#ffffff", (PageLayer(marks),))


def lines(*texts):
    return page(*(Text((9, 9 + 30 * k), text, "#000000", 20, (0, 0)) for k, text in enumerate(texts)))


def written(sheet, suffix):
    finish(render.write(sheet, ExportOptions(), file := io.BytesIO(), suffix))
    return file.getvalue()


def svg_texts(svg):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(svg).findall(".//{*}text")]


def test_an_svg_holds_each_line_as_it_was_typed_and_is_the_same_each_time():
    svg = written(lines(*LINES, "a\0\x1b\uffffb", ""), "svg")
    assert svg_texts(svg) == [*LINES, "a\ufffd\ufffd\ufffdb"]
    assert svg == written(lines(*LINES, "a\0\x1b\uffffb", ""), "svg")


def test_an_embedded_font_has_only_the_letters_used_in_the_shapes_of_the_original():
    (data,) = re.findall(rb"font/woff;base64,([^)]+)", written(lines("Towers of ε"), "svg"))
    ours, inter = TTFont(io.BytesIO(b64decode(data))), TTFont(RESOURCES / "fonts" / "Inter-Regular.ttf")
    assert set(ours.getBestCmap()) == set(map(ord, "Towers of ε"))

    def extent(font, letter):
        glyph, pen = font.getGlyphSet()[font.getBestCmap()[ord(letter)]], BoundsPen(font.getGlyphSet())
        glyph.draw(pen)
        return np.divide([*pen.bounds, glyph.width], font["head"].unitsPerEm)

    for letter in "Towersfε":
        assert extent(ours, letter) == pytest.approx(extent(inter, letter), abs=0.001)


def test_an_outlined_svg_needs_no_font():
    finish(render.write_svg(lines(*LINES), file := io.BytesIO(), outlined=True))
    assert not svg_texts(file.getvalue()) and b"font" not in file.getvalue()
    assert len(ElementTree.fromstring(file.getvalue()).findall(".//{*}path")) == 1 + len(LINES)


@pytest.mark.parametrize(
    ("latex", "reading"),
    [
        (r"s = -\frac{b}{w_1}", "s = −b/w_1"),
        (r"{\sum}_i h_i \hat y", "∑_i h_i y\u0302"),
        (r"\begin{cases}1 & x > 0 \\ 0 & x \leq 0\end{cases}", "{1 x > 0; 0 x ≤ 0}"),
    ],
)
def test_a_formula_is_read_as_plain_characters(latex, reading):
    none = np.zeros((1, 1, 4), np.uint8)
    sheet = page(Maths(none, (9, 9), (60, 60), latex=latex, colour="#000000", size=20, baseline=0))
    assert svg_texts(written(sheet, "svg")) == [reading]
    content = zlib.decompress(re.search(rb"stream\n(.*?)\nendstream", written(sheet, "pdf"), re.DOTALL)[1])
    assert bytes.fromhex(re.search(rb"/ActualText <(\w+)>", content)[1].decode()).decode("utf-16") == reading
