"""Writes PPTX files. Words go into a layout's placeholders, and so inherit its fonts and colours."""

from collections.abc import Sequence
from io import BytesIO
from typing import Any, BinaryIO, NamedTuple

from msgspec.structs import replace
from pptx import Presentation
from pptx.enum.dml import MSO_THEME_COLOR
from pptx.enum.text import MSO_ANCHOR, PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.opc.oxml import serialize_part_xml
from pptx.opc.package import Part
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.util import Inches, Pt

from explorer.document.document import Step
from explorer.errors import InputError
from explorer.export.request import PIXELS_PER_INCH, ExportOptions
from explorer.export.slides import (
    BODY_SIZE,
    INDENT,
    LARGER,
    NO_FIGURE,
    PARAGRAPH_GAP,
    SIZES,
    TRY,
    outline_width,
    panels_of,
    paragraphs,
)
from explorer.export.template import (
    EMU,
    TITLES,
    Area,
    Layout,
    Layouts,
    find_layouts,
    luminance,
    open_template,
    remove,
    remove_slides,
    type_of,
)
from explorer.figures.marks import Rect
from explorer.figures.text.prose import MATH_SCALE, words, wrap_text
from explorer.figures.text.unicode_maths import StyledSpan, iter_styled_spans
from explorer.figures.themes import THEMES

SIDES = (1, 56)
"""The least and the most inches that the format allows for a slide's side."""
PLAIN_FONT = "Arial"
"""The font without a template. Every system has it, or one of the same widths."""
MATH_FONT = "Times New Roman"
"""The font for mathematics. It has true italics, and every system has it or an equivalent."""
SCRIPTS = {1: "30000", -1: "-25000"}
"""How far superscripts and subscripts are raised, in thousandths of a per cent."""
INSETS = (19.2, 9.6)
"""The pixels of a placeholder's width and height that are usually margin."""
WIDER = 1.08
"""How much wider than the font that is measured a template's may be, as Verdana is."""
WORDS_SHARE = 0.36
"""The most of the room beneath the title that a figure's caption and task may take."""
_SVG = f"""<a:extLst {nsdecls("a", "r")}><a:ext uri="{{{{96DAC541-7B7A-43D3-8B79-37D633B846F1}}}}">
<asvg:svgBlip xmlns:asvg="http://schemas.microsoft.com/office/drawing/2016/SVG/main" r:embed="{{}}"/>
</a:ext></a:extLst>"""
_NUMBER = f"""<a:p {nsdecls("a")}><a:fld id="{{{{B6F15528-21DE-4FAA-801E-634DDDAF4B2B}}}}" type="slidenum">
<a:t>{{}}</a:t></a:fld></a:p>"""


class Paragraph(NamedTuple):
    text: str
    size: float
    """In pixels."""
    bullet: bool = False
    lead: str = ""


class Plan(NamedTuple):
    """Where a step's words and figure go on a layout."""

    layout: Layout
    title: list[Paragraph]
    body: list[Paragraph]
    words: Rect
    figure: Rect
    options: ExportOptions
    """The options for the figure alone."""
    paper: str
    """A colour to take the place of the figure's own background, if any."""


class Picture(NamedTuple):
    image: bytes
    """A PNG or a GIF."""
    description: str
    svg: bytes = b""
    """What programs that know SVG show in the image's place."""


def template_options(options: ExportOptions, layouts: Layouts) -> ExportOptions:
    """Gives the options the template's shape and lightness.

    The size is that of a usual slide, so that lettering is alike on templates of 5 inches and of 50.
    """
    width, height = (side / _unit(layouts.size) / PIXELS_PER_INCH for side in layouts.size)
    return replace(options, size=(width, height), theme="dark" if layouts.content.dark else "light")


def plan_slide(step: Step, layouts: Layouts, options: ExportOptions) -> Plan:
    """Lays out a step whose numbers are filled in. Type keeps the layout's size wherever that fits."""
    layout, unit = layouts.title if step.kind == "title" else layouts.content, _unit(layouts.size)
    box, size = layout.body.box, layout.body.size
    title = [Paragraph(line, layout.title.size) for line in step.name.splitlines()]
    # Lines of a title lie closer than those that are measured, and may run into its margins.
    title = _fit(title, layout.title, 1.1 * layout.title.box.height, bold=True)[0]
    caption_size = min(size, SIZES["caption"][0] * unit) if step.kind == "figure" else size
    body = [Paragraph(text, caption_size, bullet) for text, bullet in paragraphs(step.caption)]
    if step.task:
        body.append(Paragraph(" ".join(step.task.split()), min(size, SIZES["task"][0] * unit), lead=TRY))
    if step.kind != "figure":
        body = _fit(body, layout.body, box.height - INSETS[1], gap=PARAGRAPH_GAP)[0]
        return Plan(layout, title, body, box, NO_FIGURE, options, "")
    body, height = _fit(body, layout.body, WORDS_SHARE * box.height)
    edge = box.bottom - (height + INSETS[1] if body else 0)
    scale = layouts.size[0] / options.page_size[0]
    across, down = int(box.width / scale), int((edge - 6 * unit * bool(body) - box.top) / scale)
    if min(across, down) < PIXELS_PER_INCH:
        raise InputError("Slides of this size leave less than an inch for the figure. Choose a larger size.")
    inches = across / PIXELS_PER_INCH, down / PIXELS_PER_INCH
    alone = replace(options, panels=options.panels or panels_of(step), size=inches, title="")
    figure = Rect(box.left, box.top, box.left + across * scale, box.top + down * scale)
    # On a background that is unlike its own, a figure is only legible if it keeps its own.
    blends = layout.paper and not 0.04 < luminance(layout.paper) < 0.75
    return Plan(layout, title, body, box._replace(top=edge), figure, alone, layout.paper if blends else "")


def _unit(size: tuple[float, float]) -> float:
    return min(size[1], 0.75 * size[0]) / 720


def _fit(
    text: Sequence[Paragraph], area: Area, height: float, gap: float = 0, bold: bool = False
) -> tuple[list[Paragraph], float]:
    """Shrinks the type until it fits, and gives its height."""
    width, scale = (area.box.width - INSETS[0]) / WIDER / (1.2 if area.capitals else 1), 1.0
    parts = [words(each.text, each.lead, bold) for each in text]
    while True:
        fitted, total = [each._replace(size=scale * each.size) for each in text], 0.0
        for part, (_, size, bullet, _) in zip(parts, fitted, strict=True):
            total += gap * size * bool(total)
            total += wrap_text(part, size, width - INDENT * size * bullet, outline_width).height
        if total <= max(height, 1):
            return fitted, total
        scale *= min(0.96, (max(height, 1) / total) ** 0.25)


class PowerPoint:
    """A deck on a template, or else on a plain design that has the options' size and colours."""

    def __init__(self, options: ExportOptions, template: str = "") -> None:
        self._deck, self.layouts = open_template(template) if template else _plain_design(options)
        self.options = template_options(options, self.layouts) if template else options
        self._is_plain = not template

    def add(self, step: Step, plan: Plan, picture: Picture | None) -> None:
        master, index = plan.layout.place
        layout = self._deck.slide_masters[master].slide_layouts[index]
        page = self._deck.slides.add_slide(layout)
        tree, empty = page.shapes._spTree, list(page.placeholders)

        def fill(area: Area, is_title: bool, box: Rect, text: Sequence[Paragraph]) -> Any:
            fitting = (s for s in empty if s.element.ph_idx == area.placeholder and is_title == _is_title(s))
            if shape := next(fitting, None):
                empty.remove(shape)
                tree.insert_element_before(shape.element, "p:extLst")  # Screen readers follow this order.
            else:
                shape = page.shapes.add_textbox(0, 0, 0, 0)
                shape.text_frame.word_wrap = True
            _place(shape, box)
            self._write(shape.text_frame, text, area)
            return shape.text_frame

        if plan.title:
            fill(plan.layout.title, True, plan.layout.title.box, plan.title)
        if picture:
            _add_picture(page, picture, plan.figure)
        if plan.body:
            frame = fill(plan.layout.body, False, plan.words, plan.body)
            if picture:
                frame.vertical_anchor = MSO_ANCHOR.TOP
                for each in frame.paragraphs:
                    each.alignment, each.line_spacing = PP_ALIGN.LEFT, 1.0
                    each.space_before = each.space_after = 0
        for shape in empty:
            remove(shape.element)
        if step.kind != "title":
            _add_footers(page, len(self._deck.slides))
        if step.notes:
            page.notes_slide.notes_text_frame.text = step.notes

    def save(self, file: BinaryIO, title: str = "") -> None:
        root = self._deck.element
        self._deck.core_properties.title = _printable(title)[:255]
        for name, relation in self._deck.part.rels.items():
            # python-pptx leaves its notes master unlisted, for which Keynote refuses the file.
            if relation.reltype == RELATIONSHIP_TYPE.NOTES_MASTER:
                for old in root.xpath("p:notesMasterIdLst"):
                    remove(old)
                entry = f'<p:notesMasterId r:id="{name}"/>'
                root.sldMasterIdLst.addnext(
                    parse_xml(f"<p:notesMasterIdLst {nsdecls('p', 'r')}>{entry}</p:notesMasterIdLst>")
                )
        self._deck.save(file)

    def _write(self, frame: Any, text: Sequence[Paragraph], area: Area) -> None:
        for index, (line, size, bullet, lead) in enumerate(text):
            paragraph = frame.add_paragraph() if index else frame.paragraphs[0]
            _set_bullet(paragraph._p.get_or_add_pPr(), bullet, area.bulleted, size)
            own = size != area.size or area.placeholder is None
            if lead:
                font = _add_run(paragraph, StyledSpan(f"{lead} ", bold=True), size, own)
                if self._is_plain:  # A template's accent may be lost on its background.
                    font.color.theme_color = MSO_THEME_COLOR.ACCENT_1
            for span in iter_styled_spans(line):
                _add_run(paragraph, span, size, own)


def _is_title(placeholder: Any) -> bool:
    return type_of(placeholder.element) in TITLES


def _set_bullet(properties: Any, wanted: bool, inherited: bool, size: float) -> None:
    if wanted != inherited:
        indent = round(INDENT * size * EMU * wanted)
        properties.attrib.update({"marL": str(indent), "indent": str(-indent)})
        bullet = 'buChar char="•"' if wanted else "buNone"
        properties.append(parse_xml(f"<a:{bullet} {nsdecls('a')}/>"))


def _add_run(paragraph: Any, span: StyledSpan, size: float, own_size: bool) -> Any:
    """Adds a run of text to the paragraph, and gives its font. What is not set is inherited."""
    run = paragraph.add_run()
    run.text, font = span.text, run.font
    font.bold, font.italic = span.bold or None, span.italic or None
    if span.maths:
        font.name, font.italic, size = MATH_FONT, span.italic, MATH_SCALE**0.5 * size
        font._element.set("cap", "none")  # In a title of capitals, σ would become Σ.
    if own_size or span.maths:
        font.size = Pt(max(round(0.75 * size), 1))
    if span.level:
        font._element.set("baseline", SCRIPTS[span.level])
    return font


def _add_picture(page: Any, picture: Picture, box: Rect) -> None:
    shape = page.shapes.add_picture(BytesIO(picture.image), 0, 0)
    _place(shape, box)
    shape.element.nvPicPr.cNvPr.attrib.update({"name": "Figure", "descr": _printable(picture.description)})
    if picture.svg:
        package = page.part.package
        part = Part(package.next_image_partname("svg"), "image/svg+xml", package, picture.svg)
        name = page.part.relate_to(part, RELATIONSHIP_TYPE.IMAGE)
        shape.element.blipFill.blip.append(parse_xml(_SVG.format(name)))


def _add_footers(page: Any, number: int) -> None:
    """Adds the slide's number, and the footer if the template turns it on. A slide inherits neither."""
    layout = page.slide_layout
    switches = layout.element.xpath("p:hf") or layout.slide_master.element.xpath("p:hf")
    for each in layout.placeholders:
        kind = type_of(each.element)
        if kind not in ("ftr", "sldNum"):
            continue
        is_on = switches[0].get(kind) not in ("0", "false") if switches else kind == "sldNum"
        if is_on and (kind == "sldNum" or each.text_frame.text):
            page.shapes.clone_placeholder(each)
            frame = page.shapes[-1].text_frame
            if kind == "ftr":
                frame.text = each.text_frame.text
            else:
                frame._txBody.replace(frame.paragraphs[0]._p, parse_xml(_NUMBER.format(number)))


def _printable(text: str) -> str:
    """XML cannot hold control characters."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _place(shape: Any, box: Rect) -> None:
    """A placeholder that is where its layout has it is left to follow the layout."""
    sides = tuple(round(side * EMU) for side in (box.left, box.top, box.width, box.height))
    if sides != (shape.left, shape.top, shape.width, shape.height):
        shape.left, shape.top, shape.width, shape.height = sides


def _plain_design(options: ExportOptions) -> tuple[Any, Layouts]:
    """Makes python-pptx's template look like the app's own slides, so that slides added later suit them."""
    if not all(SIDES[0] <= side <= SIDES[1] for side in options.size):
        raise InputError(f"A slide's sides must be from {SIDES[0]} to {SIDES[1]} inches.")
    deck: Any = Presentation()
    remove_slides(deck)
    deck.slide_width, deck.slide_height = (Inches(side) for side in options.size)
    del deck.element.sldSz.attrib["type"]  # It says 4:3.
    cover, content, *others = deck.slide_layouts
    for layout in others:
        deck.slide_layouts.remove(layout)
    (width, height), unit = options.page_size, _unit(options.page_size)
    page = Rect(30 * unit, 16 * unit, width - 30 * unit, height - 16 * unit)
    middle = Rect(86 * unit, 0.12 * height, width - 86 * unit, 0.85 * height)
    for owner, room, edge, sizes in (
        (deck.slide_master, page, 72 * unit, (SIZES["name"][0], BODY_SIZE)),
        (content, page, 72 * unit, (SIZES["name"][0], BODY_SIZE)),
        (cover, middle, 0.52 * height, (LARGER["title"]["name"][0], LARGER["title"]["caption"][0])),
    ):
        title, body, *footers = owner.placeholders
        for shape in footers:
            remove(shape.element)
        _place(title, room._replace(bottom=edge))
        _place(body, room._replace(top=edge + 8 * unit))
        _set_style(title, sizes[0] * unit, bold=True)
        _set_style(body, sizes[1] * unit, bold=False)
    cover.placeholders[0].text_frame.vertical_anchor = MSO_ANCHOR.BOTTOM
    part, theme = deck.slide_master.part.part_related_by(RELATIONSHIP_TYPE.THEME), THEMES[options.theme]
    root: Any = parse_xml(part.blob)
    for slot, colour in (("dk1", theme.ink), ("lt1", theme.paper), ("accent1", theme.accent)):
        old = root.find(f".//{{*}}clrScheme/{{*}}{slot}")[0]
        old.getparent().replace(old, old.makeelement(qn("a:srgbClr"), val=colour[1:]))
    for font in root.iterfind(".//{*}fontScheme/*/{*}latin"):
        font.set("typeface", PLAIN_FONT)
    (gap,) = deck.slide_master.element.xpath("p:txStyles/p:bodyStyle/a:lvl1pPr/a:spcBef/a:spcPct")
    gap.set("val", str(round(PARAGRAPH_GAP / 1.2 * 100_000)))  # A line is 1.2 times the type's size.
    part._blob = serialize_part_xml(root)
    return deck, find_layouts(deck)


def _set_style(placeholder: Any, size: float, bold: bool) -> None:
    """Sets a layout's first level of text flush left, in this size."""
    styles = placeholder.element.txBody.find(qn("a:lstStyle"))
    blank = parse_xml(f"<a:lvl1pPr {nsdecls('a')}><a:defRPr/></a:lvl1pPr>")
    level = styles[0] if len(styles) else blank
    styles[:] = [level]
    level.set("algn", "l")
    level[-1].clear()
    level[-1].attrib.update({"sz": str(100 * max(round(0.75 * size), 1)), "b": str(int(bold))})
