"""Makes PowerPoint templates, sound and unsound, from the one that comes with python-pptx."""

import re
import zipfile
from io import BytesIO

from PIL import Image
from pptx import Presentation
from pptx.dml.color import RGBColor
from pptx.util import Inches

SECRET = "Last year's exam answers"
NAVY = (11, 31, 58)


def university(path, change=lambda deck: None):
    """A 4:3 lecture with slides, notes and a picture of its own, and layouts that are named in German."""
    deck, photo = Presentation(), BytesIO()
    for number, layout in enumerate(deck.slide_layouts):
        layout.name = f"Folie {number}"
    Image.new("RGB", (3, 3)).save(photo, "bmp")
    for layout in (0, 1):
        page = deck.slides.add_slide(deck.slide_layouts[layout])
        page.shapes.title.text = page.notes_slide.notes_text_frame.text = SECRET
        page.shapes.add_picture(photo, 0, 0)
    deck.core_properties.title = SECRET
    change(deck)
    deck.save(path)
    return path


def darken(deck):
    deck.slide_master.background.fill.solid()
    deck.slide_master.background.fill.fore_color.rgb = RGBColor(*NAVY)
    deck.slide_master.element.xpath("p:clrMap")[0].attrib.update({"tx1": "lt1", "bg1": "dk1"})


def add_logo(deck):
    """It reaches into the right of the room for content."""
    logo = deck.slides[0].shapes.add_shape(1, Inches(8.5), Inches(3), Inches(1.5), Inches(1))
    deck.slide_master.shapes._spTree.append(logo.element)


def only_layouts(*kept):
    def change(deck):
        deck.element.sldIdLst.clear()
        for number, layout in reversed(list(enumerate(deck.slide_layouts))):
            if number not in kept:
                deck.slide_layouts.remove(layout)
        for name, relation in list(deck.part.rels.items()):
            if relation.reltype.endswith("/slide"):
                deck.part.rels.pop(name)

    return change


def parts(file):
    with zipfile.ZipFile(file) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(path, contents):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return path


def edit(path, part, pattern, replacement):
    contents = parts(path)
    contents[part], count = re.subn(pattern, replacement, contents[part], flags=re.DOTALL)
    assert count
    return pack(path, contents)


def potx(path):
    return edit(university(path), "[Content_Types].xml", rb"presentation\.main", b"template.main")
