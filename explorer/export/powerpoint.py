"""Writes PPTX files. Titles and captions are placeholders, so outlines and screen readers find them."""

from collections.abc import Sequence
from typing import Any, BinaryIO

from pptx import Presentation
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import MSO_ANCHOR, MSO_AUTO_SIZE, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.oxml import serialize_part_xml
from pptx.oxml import parse_xml
from pptx.oxml.ns import qn
from pptx.util import Inches, Pt

from explorer.document.document import Step
from explorer.errors import InputError
from explorer.export.request import PIXELS_PER_INCH, ExportOptions
from explorer.export.slides import TRY, Slide, SlideText, slide
from explorer.figures.marks import Rect
from explorer.figures.text.prose import MATH_SCALE
from explorer.figures.text.unicode_maths import StyledSpan, iter_styled_spans
from explorer.figures.themes import THEMES
from explorer.topics.registry import VIEWS

SIDES = (1, 56)
"""The least and the most inches that the format allows for a slide's side."""
PICTURE_WITH_CAPTION = 8
"""A layout of python-pptx's template."""
MATH_FONT = "Times New Roman"
"""The font for mathematics. It has true italics, and every system has it or an equivalent."""
SCRIPTS = {1: "30000", -1: "-25000"}
"""How far superscripts and subscripts are raised, in thousandths of a per cent."""


class PowerPoint:
    def __init__(self, first: Step, options: ExportOptions) -> None:
        if not all(SIDES[0] <= side <= SIDES[1] for side in options.size):
            raise InputError(f"A slide's sides must be from {SIDES[0]} to {SIDES[1]} inches.")
        self._deck: Any = Presentation()
        deck, self._theme = self._deck, THEMES[options.theme]
        deck.slide_width, deck.slide_height = (Inches(side) for side in options.size)
        about = deck.core_properties
        about.title, about.comments, about.last_modified_by = "", "", ""
        self._layout = deck.slide_layouts[PICTURE_WITH_CAPTION]
        for layout in list(deck.slide_layouts):
            if layout != self._layout:
                deck.slide_layouts.remove(layout)
        # The template is 4:3. Slides that the user adds should suit this deck.
        plan = slide(Step("Title", first.scene, (), "Caption"), options)
        _place_placeholders(deck.slide_master.placeholders, [plan.title.box, plan.figure])
        _place_placeholders(self._layout.placeholders, [plan.title.box, plan.figure, plan.caption.box])
        self._set_theme_colours()

    def add(self, step: Step, plan: Slide, picture: BinaryIO) -> None:
        page = self._deck.slides.add_slide(self._layout)
        title, frame, caption = page.placeholders
        _fill_text(title, step.name, plan.title)
        _fill_text(caption, step.caption, plan.caption)
        if step.task:
            _fill_text(page.shapes.add_textbox(0, 0, 0, 0), step.task, plan.task, TRY)
        figure = frame.insert_picture(picture)
        _place(figure, plan.figure)
        figure.crop_left = figure.crop_right = figure.crop_top = figure.crop_bottom = 0
        figure._element.nvPicPr.cNvPr.set("descr", ", ".join(VIEWS[k].title for k in plan.options.panels))
        if step.notes:
            page.notes_slide.notes_text_frame.text = step.notes

    def save(self, file: BinaryIO) -> None:
        self._deck.save(file)

    def _set_theme_colours(self) -> None:
        """Sets the colours in the deck's own theme, so that text added later is legible too."""
        part = self._deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME)
        root: Any = parse_xml(part.blob)
        theme = self._theme
        for slot, colour in (("dk1", theme.ink), ("lt1", theme.paper), ("accent1", theme.accent)):
            old = root.find(f".//{{*}}clrScheme/{{*}}{slot}")[0]
            old.getparent().replace(old, old.makeelement(qn("a:srgbClr"), val=colour[1:]))
        part._blob = serialize_part_xml(root)


def _place_placeholders(placeholders: Any, boxes: Sequence[Rect]) -> None:
    """Puts the first placeholders in the boxes, and removes the rest: the date, footer and number."""
    for index, shape in enumerate(list(placeholders)):
        if index < len(boxes):
            _place(shape, boxes[index])
        else:
            _remove(shape)


def _place(shape: Any, box: Rect) -> None:
    sides = box.left, box.top, box.width, box.height
    shape.left, shape.top, shape.width, shape.height = (Inches(side / PIXELS_PER_INCH) for side in sides)


def _remove(shape: Any) -> None:
    shape.element.getparent().remove(shape.element)


def _fill_text(shape: Any, text: str, words: SlideText, lead: str = "") -> None:
    if not text:
        _remove(shape)
        return
    _place(shape, words.box)
    frame = shape.text_frame
    frame.word_wrap = True
    frame.auto_size, frame.vertical_anchor = MSO_AUTO_SIZE.NONE, MSO_ANCHOR.TOP
    frame.margin_left = frame.margin_right = frame.margin_top = frame.margin_bottom = 0
    points = max(round(0.75 * words.block.size), 1)
    if lead:
        shape.name = "Task"
        font = _add_run(frame.paragraphs[0], StyledSpan(f"{lead} ", bold=True), points)
        font.color.theme_color = MSO_THEME_COLOR.ACCENT_1
    for span in iter_styled_spans(text):
        for index, line in enumerate(span.text.split("\n")):
            paragraph = frame.add_paragraph() if index else frame.paragraphs[-1]
            _add_run(paragraph, span._replace(text=line), points)
    for paragraph in frame.paragraphs:
        paragraph.alignment, paragraph.space_before, paragraph.font.size = PP_ALIGN.LEFT, 0, Pt(points)


def _add_run(paragraph: Any, span: StyledSpan, points: int) -> Any:
    """Adds a run of text to the paragraph, and gives its font."""
    run = paragraph.add_run()
    run.text, font = span.text, run.font
    font.size, font.bold, font.italic = Pt(points), span.bold or None, span.italic or None
    if span.maths:
        font.name, font.italic, font.size = MATH_FONT, span.italic, Pt(round(MATH_SCALE**0.5 * points))
    if span.level:
        font._element.set("baseline", SCRIPTS[span.level])
    return font
