"""Opens a PowerPoint template without its slides, and finds where its layouts have room for a talk.

Layouts are known by their placeholders and never by their names, which are in the author's language.
"""

import colorsys
import os
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

from pptx.opc.constants import CONTENT_TYPE
from pptx.opc.constants import RELATIONSHIP_TYPE as RELATION
from pptx.opc.oxml import serialize_part_xml
from pptx.opc.package import Part, XmlPart
from pptx.opc.packuri import PackURI
from pptx.oxml import parse_xml
from pptx.oxml.ns import nsdecls, qn
from pptx.package import Package

from explorer.errors import InputError
from explorer.export.request import PIXELS_PER_INCH
from explorer.figures.marks import Rect

EMU = 914400 // PIXELS_PER_INCH
"""The format's units of length in a pixel."""
MOST_BYTES = 500_000_000
"""The limit for a template, packed or unpacked."""
TITLES, BODIES, FOOTERS = ("title", "ctrTitle"), ("obj", "body", "subTitle"), ("dt", "ftr", "sldNum")
"""Types of placeholder."""
_DESIGN = {RELATION.SLIDE_MASTER, RELATION.NOTES_MASTER, RELATION.HANDOUT_MASTER, RELATION.THEME}
_DESIGN |= {RELATION.FONT, RELATION.TABLE_STYLES, RELATION.OFFICE_DOCUMENT}
_SETTINGS = {RELATION.PRES_PROPS, RELATION.VIEW_PROPS, RELATION.EXTENDED_PROPERTIES}
"""Parts that readers expect, but which may list the slides or their titles."""
_OTHER_FORMATS = {
    "mimetype": "is an OpenDocument file. Save it as .pptx in LibreOffice",
    "Index/Document.iwa": "is a Keynote file. Export it to PowerPoint in Keynote",
    "word/document.xml": "is a Word document, not a presentation",
    "xl/workbook.xml": "is an Excel workbook, not a presentation",
}
"""Zip archives that are no template, by a file that each holds."""


class Area(NamedTuple):
    """A place for words, with lengths in pixels."""

    placeholder: int | None
    """The index of its placeholder, if it has one."""
    box: Rect
    size: float
    """Of the type that it inherits."""
    capitals: bool = False
    bulleted: bool = False


class Layout(NamedTuple):
    place: tuple[int, int]
    """The index of its master, and its own among that master's layouts."""
    title: Area
    body: Area
    paper: str
    """The colour behind the body, or "" if that is not one plain colour."""
    dark: bool


class Layouts(NamedTuple):
    """What a template offers, as plain values that other processes can be sent."""

    size: tuple[float, float]
    """Of a slide, in pixels."""
    title: Layout
    content: Layout


def open_template(path: str) -> tuple[Any, Layouts]:
    """Gives the presentation, emptied of its slides, and its layouts. The file is only read."""
    try:
        deck = _read(Path(path))
        for master in deck.slide_masters:
            if not master.element.xpath("p:txStyles"):
                _restore_inheritance(master)
        layouts = find_layouts(deck)
        remove_slides(deck)
    except InputError as error:
        raise InputError(f"The template {path} {error}.") from error
    except FileNotFoundError as error:
        raise InputError(f"The template {path} is not there. It may have been moved or deleted.") from error
    except OSError as error:
        raise InputError(f"The template {path} cannot be read: {error.strerror or error}.") from error
    except Exception as error:  # python-pptx checks nothing, so damage may raise anything.
        cause = str(error).strip("\"'")[:200]
        raise InputError(f"The template {path} is damaged ({cause}). Save it again as .pptx.") from error
    return deck, layouts


def _read(path: Path) -> Any:
    too_large = InputError(f"holds more than the limit of {MOST_BYTES // 10**6} MB. Delete its slides")
    if os.stat(path).st_size > MOST_BYTES:
        raise too_large
    if not path.is_file():
        raise InputError("is not a file")
    content = path.read_bytes()
    # Both an encrypted presentation and one from before 2007 are OLE compound files.
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        if "EncryptedPackage".encode("utf-16-le") in content:
            raise InputError("is protected by a password. Save a copy without one")
        raise InputError("is in an old format, such as .ppt or .pot. Save it as .pptx or .potx")
    if not content.startswith(b"PK"):
        raise InputError("is not a PowerPoint file. Choose a .pptx or a .potx" if content else "is empty")
    if not zipfile.is_zipfile(BytesIO(content)):
        raise InputError("is damaged: its end is missing. Copy or download it again")
    with zipfile.ZipFile(BytesIO(content)) as archive:
        names = archive.namelist()
        if sum(each.file_size for each in archive.infolist()) > MOST_BYTES:
            raise too_large
        if other := next((why for name, why in _OTHER_FORMATS.items() if name in names), None):
            raise InputError(other)
        if "_rels/.rels" not in names:
            raise InputError("is a zip archive with no presentation in it")
        if b"purl.oclc.org/ooxml" in archive.read("_rels/.rels"):
            raise InputError("is in the Strict Open XML format. Save it as an ordinary .pptx")
        _check_parts(archive)
    part: Any = Package.open(BytesIO(content)).main_document_part
    if not hasattr(part, "presentation"):
        raise InputError("is a theme, a template with macros or another kind of file. Save it as .pptx")
    part._content_type = CONTENT_TYPE.PML_PRESENTATION_MAIN  # A .potx differs only in this.
    return part.presentation


def _check_parts(archive: zipfile.ZipFile) -> None:
    """Names a part of the design that is damaged or missing, which python-pptx would not."""
    names = set(archive.namelist())
    for name in sorted(
        each for each in names if each.endswith((".xml", ".rels")) and "customXml" not in each
    ):
        try:
            root = parse_xml(archive.read(name))
        except (SyntaxError, zipfile.BadZipFile, zlib.error) as error:
            raise InputError(f"is damaged: its part {name} cannot be read. Use another copy") from error
        for relation in root if name.endswith(".rels") else ():
            if relation.get("Type") in _DESIGN | {RELATION.SLIDE_LAYOUT}:
                part = PackURI.from_rel_ref(f"/{name}".rpartition("_rels/")[0], relation.get("Target"))[1:]
                if part not in names:
                    raise InputError(f"is damaged: its part {part} is missing. Use another copy")


def _restore_inheritance(master: Any) -> None:
    """Makes the layouts of a master that LibreOffice saved take their look from it.

    LibreOffice writes no text styles, and formats the master's sample text instead. Its layouts have the
    places of whichever master it wrote last, and give a title and a body the same index.
    """
    styles = parse_xml(f"<p:txStyles {nsdecls('p', 'a')}><p:titleStyle/><p:bodyStyle/></p:txStyles>")
    for style, kind in zip(styles, ("title", "body"), strict=True):
        samples = master.element.xpath(f"(.//p:sp[p:nvSpPr/p:nvPr/p:ph/@type = '{kind}'])[1]//a:p[a:r/a:rPr]")
        for number, sample in enumerate(samples[: 1 if kind == "title" else 9], 1):
            level, font = deepcopy(sample.get_or_add_pPr()), deepcopy(sample.r_lst[0].rPr)
            level.tag, font.tag = qn(f"a:lvl{number}pPr"), qn("a:defRPr")
            level.append(font)
            style.append(level)
    master.element.insert_element_before(styles, "p:extLst")
    known = {type_of(each.element) for each in master.placeholders}
    for layout in master.slide_layouts:
        shapes = [each.element for each in layout.placeholders]
        titles, bodies = ([s for s in shapes if type_of(s) in kinds] for kinds in (TITLES, BODIES))
        for index, shape in enumerate(bodies, max((shape.ph_idx for shape in shapes), default=0) + 1):
            shape.ph.set("idx", str(index))
        for kind, group in (("title", titles), ("body", bodies)):
            if kind in known and len(group) == 1:
                for own in group[0].xpath("p:spPr | p:txBody/a:bodyPr"):
                    own.clear()
                for own in group[0].xpath("p:txBody/a:p/*[not(self::a:r)]"):
                    remove(own)


def remove_slides(deck: Any) -> None:
    """Keeps only the design. A part to which nothing refers is not saved, so notes and media go too."""
    lists = "p:custShowLst | p:modifyVerifier | p:extLst/p:ext[*[local-name() = 'sectionLst']]"
    for element in deck.element.xpath(lists):
        remove(element)
    package = deck.part.package
    for owner in (package, deck.part):
        for relation in list(owner._rels.values()):
            if relation.reltype in _SETTINGS:
                root = parse_xml(relation.target_part.blob)
                root.clear()
                relation.target_part._blob = serialize_part_xml(root)
            elif relation.reltype not in _DESIGN or _is_useless_notes_master(relation):
                _drop(owner, relation.rId)
    for part in list(package.iter_parts()):
        for relation in list(part.rels.values()):
            if relation.reltype == RELATION.SLIDE:  # As from a layout's button that jumps to a slide.
                _drop(part, relation.rId)
    if all(relation.reltype != RELATION.VIEW_PROPS for relation in deck.part.rels.values()):
        # LibreOffice leaves this out, for which PowerPoint may offer to repair the file.
        blank, name = f"<p:viewPr {nsdecls('p')}/>".encode(), PackURI("/ppt/viewProps.xml")
        deck.part.relate_to(Part(name, CONTENT_TYPE.PML_VIEW_PROPS, package, blank), RELATION.VIEW_PROPS)
    about = deck.core_properties
    about.title = about.last_modified_by = ""


def _is_useless_notes_master(relation: Any) -> bool:
    """Whether it has no place for notes. Once it is gone, python-pptx makes one that has."""
    is_master = relation.reltype == RELATION.NOTES_MASTER
    return is_master and not relation.target_part._element.xpath(".//p:ph[@type = 'body']")


def _drop(owner: Any, name: str) -> None:
    owner._rels.pop(name)
    if isinstance(owner, XmlPart):
        for element in owner._element.xpath(f".//*[@r:id = '{name}']"):
            remove(element)


def remove(element: Any) -> None:
    element.getparent().remove(element)


def find_layouts(deck: Any) -> Layouts:
    """Chooses a layout for title slides and one for the rest. The template's own slides break ties."""
    if not (deck.slide_width and deck.slide_height):
        raise InputError("has no slide size. Set one with Slide Size, on the Design tab")
    page = Rect(0, 0, deck.slide_width / EMU, deck.slide_height / EMU)
    readers = [
        _LayoutReader(layout, (m, k), page)
        for m, master in enumerate(deck.slide_masters)
        for k, layout in enumerate(master.slide_layouts)
    ]
    used = [slide.slide_layout.slide_master.part for slide in deck.slides]
    uses = Counter([*used[1:2], *used[1:]] or used)  # The first slide is a cover, and the second is typical.
    titled = [each for each in readers if each.title is not None]
    if not titled:
        raise InputError("has no layout with a placeholder for a title. Add one in the Slide Master view")
    roomy = [each for each in titled if _area(each.body_box()) > _area(page) / 4]
    if not roomy:
        raise InputError("has no layout with a title and room for a figure. Add a Title and Content layout")

    def for_content(each: _LayoutReader) -> tuple[object, ...]:
        kinds = not each.is_cover, bool(each.bodies), each.has_type("obj")
        spacious = _area(each.body_box()) > 0.4 * _area(page)
        return *kinds, spacious, uses[each.master.part], each.kind == "obj", -len(each.bodies)

    content = max(roomy, key=for_content)

    def for_title(each: _LayoutReader) -> tuple[object, ...]:
        opens = each.master.part is (used[0] if used else content.master.part)
        return each.is_cover, opens, each.kind == "title", each.has_type("subTitle"), each is content

    return Layouts((page.width, page.height), max(titled, key=for_title).read(), content.read())


class _LayoutReader:
    """Resolves what a layout's placeholders inherit from its master and its theme."""

    def __init__(self, layout: Any, place: tuple[int, int], page: Rect) -> None:
        self._root, self._place, self._page = layout.element, place, page
        self.master, self.kind = layout.slide_master, layout.element.get("type")
        self.title = next(iter(self._placeholders(TITLES)), None)
        self.bodies = sorted(self._placeholders(BODIES), key=lambda shape: -_area(self._box(shape)))
        self.is_cover = self.kind == "title" or self.has_type("ctrTitle")

    def has_type(self, kind: str) -> bool:
        return bool(self._placeholders([kind]))

    def body_box(self) -> Rect:
        """The largest placeholder for content, or else what lies beneath the title."""
        if self.bodies:
            return self._box(self.bodies[0])
        title, page = self._box(self.title), self._page
        margin = min(title.left, 0.06 * page.width)
        return Rect(margin, title.bottom, page.width - margin, max(title.bottom, 0.92 * page.height))

    def read(self) -> Layout:
        shapes = list(self._decorations())
        pictures = [_own_box(shape) for shape in shapes if shape.xpath("descendant-or-self::p:pic")]
        title = self._area_of(self.title, _clear_of(self._box(self.title), pictures))
        taken = [*map(_own_box, shapes), *map(self._box, self._placeholders(FOOTERS)), title.box]
        box = _clear_of(self.body_box(), taken)
        body = self._area_of(self.bodies[0], box) if self.bodies else Area(None, box, self._page.height / 24)
        paper = self._paper([shape for shape in shapes if _own_box(shape).meets(box)], box)
        inks = self._style(self.bodies[0], "a:defRPr/a:solidFill/*") if self.bodies else []
        ink = self._colour(inks[0]) if inks else self._scheme_colour("tx1")
        dark = luminance(paper) < 0.18 if paper else bool(ink) and luminance(ink) > 0.4
        return Layout(self._place, title, body, paper, dark)

    def _placeholders(self, kinds: Sequence[str]) -> list[Any]:
        """Those of these types that are level and on the slide."""
        found = self._root.xpath("p:cSld/p:spTree/p:sp[p:nvSpPr/p:nvPr/p:ph[not(@orient = 'vert')]]")
        return [each for each in found if type_of(each) in kinds and _area(self._box(each))]

    def _lineage(self, shape: Any) -> list[Any]:
        """The placeholder, and the master's from which it inherits."""
        kind = type_of(shape)
        base = "title" if kind in TITLES else kind if kind in FOOTERS else "body"
        return [shape, *self.master.element.xpath(f".//p:sp[p:nvSpPr/p:nvPr/p:ph/@type = '{base}']")[:1]]

    def _box(self, shape: Any) -> Rect:
        boxes = [box for each in self._lineage(shape) if _area(box := _own_box(each))]
        return _overlap(boxes[0], self._page) if boxes else Rect(0, 0, 0, 0)

    def _style(self, shape: Any, path: str) -> list[Any]:
        """What the styles of a placeholder's first level have at the path, the one that counts first."""
        style = "titleStyle" if type_of(shape) in TITLES else "bodyStyle"
        lineage = self._lineage(shape)
        found = [x for each in lineage for x in each.xpath(f"p:txBody/a:lstStyle/a:lvl1pPr/{path}")]
        return [*found, *self.master.element.xpath(f"p:txStyles/p:{style}/a:lvl1pPr/{path}")]

    def _area_of(self, shape: Any, box: Rect) -> Area:
        hundredths = int(next(iter(self._style(shape, "a:defRPr/@sz")), 1800))
        capitals = self._style(shape, "a:defRPr/@cap")[:1] == ["all"]
        bullets = self._style(shape, "*[self::a:buNone or self::a:buChar or self::a:buBlip]")
        bulleted = bool(bullets) and not bullets[0].tag.endswith("buNone")
        return Area(shape.ph_idx, box, hundredths / 100 * PIXELS_PER_INCH / 72, capitals, bulleted)

    def _decorations(self) -> Iterator[Any]:
        """The logos, bands and other shapes that every slide shows, from back to front."""
        hides_master = self._root.get("showMasterSp") in ("0", "false")
        for root in [self._root] if hides_master else [self.master.element, self._root]:
            yield from root.xpath("p:cSld/p:spTree/*[*/p:cNvPr and not(*/p:nvPr/p:ph)]")

    def _paper(self, behind: Sequence[Any], box: Rect) -> str:
        if behind:
            fills = behind[-1].xpath("p:spPr[a:prstGeom/@prst = 'rect']/a:solidFill/*")
            return self._colour(fills[0]) if fills and _own_box(behind[-1]).holds(box) else ""
        backgrounds = self._root.xpath("p:cSld/p:bg") or self.master.element.xpath("p:cSld/p:bg")
        if not backgrounds:
            return self._scheme_colour("bg1")
        if (colour := backgrounds[0].find("{*}bgPr/{*}solidFill/*")) is not None:
            return self._colour(colour)
        # The theme's first background style is a plain fill in all but a few themes.
        plain = self._theme().find(".//{*}bgFillStyleLst/*").tag.endswith("solidFill")
        colour = backgrounds[0].find("{*}bgRef[@idx='1001']/*")
        return self._colour(colour) if plain and colour is not None else ""

    def _theme(self) -> Any:
        return parse_xml(self.master.part.part_related_by(RELATION.THEME).blob)

    def _scheme_colour(self, name: str) -> str:
        maps = self._root.xpath("p:clrMapOvr/a:overrideClrMapping") or self.master.element.xpath("p:clrMap")
        found = self._theme().find(f".//{{*}}clrScheme/{{*}}{maps[0].get(name, name)}/*")
        return "" if found is None or found.tag.endswith("schemeClr") else self._colour(found)

    def _colour(self, element: Any) -> str:
        """A colour as #rrggbb, or "" if it is given in one of the rarer ways."""
        kind, changes = _local_name(element), {_local_name(each): each.get("val") for each in element}
        if kind == "schemeClr":
            code = self._scheme_colour(element.get("val"))[1:]
        else:
            code = element.get("val" if kind == "srgbClr" else "lastClr", "")
        if not code or changes.keys() - {"lumMod", "lumOff"}:
            return ""
        hue, light, saturation = colorsys.rgb_to_hls(*(byte / 255 for byte in bytes.fromhex(code)))
        light = (light * int(changes.get("lumMod", 100_000)) + int(changes.get("lumOff", 0))) / 100_000
        channels = colorsys.hls_to_rgb(hue, min(max(light, 0), 1), saturation)
        return "#" + bytes(round(255 * channel) for channel in channels).hex()


def type_of(placeholder: Any) -> str:
    return str(placeholder.ph.get("type", "obj"))


def luminance(colour: str) -> float:
    """The relative luminance of #rrggbb, from 0 for black to 1 for white."""
    red, green, blue = ((byte / 255) ** 2.2 for byte in bytes.fromhex(colour[1:]))
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue


def _local_name(element: Any) -> str:
    return str(element.tag.rpartition("}")[2])


def _own_box(shape: Any) -> Rect:
    frame = "(*/a:xfrm | p:xfrm)"
    corner, extent = shape.xpath(f"{frame}/a:off"), shape.xpath(f"{frame}/a:ext")
    if not (corner and extent):
        return Rect(0, 0, 0, 0)
    x, y = (int(corner[0].get(name)) / EMU for name in ("x", "y"))
    width, height = (int(extent[0].get(name)) / EMU for name in ("cx", "cy"))
    if round(int(corner[0].getparent().get("rot", 0)) / 5_400_000) % 2:  # Turned on its side.
        x, y, width, height = x + (width - height) / 2, y + (height - width) / 2, height, width
    return Rect(x, y, x + width, y + height)


def _overlap(one: Rect, other: Rect) -> Rect:
    return Rect(*map(max, one[:2], other[:2]), *map(min, one[2:], other[2:]))


def _area(box: Rect) -> float:
    return max(box.width, 0) * max(box.height, 0)


def _clear_of(box: Rect, shapes: Sequence[Rect]) -> Rect:
    """Trims the box by each shape that reaches into it. One that would cost much of it is a backdrop."""
    least = 0.6 * _area(box)
    for shape in sorted(shapes, key=_area):
        if shape.meets(box):
            cuts = {"left": shape.right, "top": shape.bottom, "right": shape.left, "bottom": shape.top}
            best = max((box._replace(**{side: edge}) for side, edge in cuts.items()), key=_area)
            box = best if _area(best) >= least else box
    return box
