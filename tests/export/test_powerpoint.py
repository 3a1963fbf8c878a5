"""PowerPoint files, on templates and without, read back as zip archives and with python-pptx."""

import posixpath
import shutil
import subprocess
from io import BytesIO

import numpy as np
import pytest
from lxml import etree
from msgspec.structs import replace
from PIL import Image, ImageSequence
from pptx import Presentation
from pptx.util import Inches

import explorer
from explorer.cli import main
from explorer.constructions.towers import Towers
from explorer.document.annotations import Annotation
from explorer.document.document import Document, LabelledScene, Step
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.export import powerpoint_deck, template
from explorer.export.deck import write_deck
from explorer.export.request import ExportOptions
from explorer.targets.formula import Formula
from tests.export import templates
from tests.export.templates import edit, only_layouts, pack, parts, university

LINE = Scene(Formula("sin(3x)"), ((0.0, 2.0),), Model(Towers(3)))
COVER = Step("Towers", LINE, (), "Lecture 4", kind="title")
TEXT = Step("Plan", LINE, (), "- One **bold** <b>\nTwo", "Say hello", kind="text")
FIGURE = Step("Three", LINE, ("2d",), "A caption")
MASTER = "ppt/slideMasters/slideMaster1.xml"


@pytest.fixture(autouse=True)
def small_pictures(monkeypatch):
    monkeypatch.setattr(powerpoint_deck, "MIN_PIXELS", 480)
    monkeypatch.setattr(powerpoint_deck, "GIF_PIXELS", 320)


def written(*steps, on=""):
    out = BytesIO()
    shares = list(
        filter(None, write_deck(Document(LINE, steps), ExportOptions(dpi=10), out, "pptx", str(on)))
    )
    assert shares == sorted(shares) and shares[-1] == 1
    return out


def picture_of(page):
    (picture,) = [shape for shape in page.shapes if shape.element.tag.endswith("}pic")]
    return picture


def assert_whole(contents):
    """Every part has a type, every reference has its part, and no slide uses an id twice."""
    types = etree.fromstring(contents["[Content_Types].xml"])
    known = {each.get("PartName") or each.get("Extension") for each in types}
    for name, content in contents.items():
        assert {f"/{name}", name.rpartition(".")[2]} & known
        folder, file = posixpath.split(name)
        if name.endswith(".rels"):
            for each in etree.fromstring(content):
                target = posixpath.join("/", posixpath.dirname(folder), each.get("Target"))
                assert posixpath.normpath(target)[1:] in contents
        elif name.endswith(".xml"):
            root, links = etree.fromstring(content), contents.get(f"{folder}/_rels/{file}.rels", b"<none/>")
            used = root.xpath("//@*[contains(namespace-uri(), '/relationships')]")
            assert set(used) <= {each.get("Id") for each in etree.fromstring(links)}
            ids = [each.get("id") for each in root.iter("{*}cNvPr")]
            assert folder != "ppt/slides" or len(set(ids)) == len(ids)


@pytest.mark.parametrize("make", [university, templates.potx])
def test_a_deck_takes_a_templates_design_and_nothing_of_its_slides(tmp_path, make):
    before = (path := make(tmp_path / "university.potx")).read_bytes()
    contents, own = parts(out := written(COVER, TEXT, FIGURE, on=path)), parts(path)
    deck = Presentation(out)  # It would refuse a file that still called itself a template.
    assert (deck.slide_width, deck.slide_height) == (Inches(10), Inches(7.5))
    assert [page.slide_layout.name for page in deck.slides] == ["Folie 0", "Folie 1", "Folie 1"]
    assert all(contents[name] == own[name] for name in own if "Layout" in name or "theme" in name)
    assert not any(templates.SECRET.encode() in content for content in contents.values())
    assert not any(name.endswith((".bmp", ".jpeg")) for name in contents)
    assert path.read_bytes() == before
    assert_whole(contents)


def test_words_are_in_placeholders_and_inherit_their_look(tmp_path):
    cover, text = Presentation(written(COVER, TEXT, on=university(tmp_path / "u.pptx"))).slides
    assert [shape.text for shape in cover.placeholders] == ["Towers", "Lecture 4"]
    assert [shape.text for shape in text.placeholders] == ["Plan", "One bold <b>\nTwo", "2"]
    for page in (cover, text):
        assert not page.element.xpath(
            ".//p:sp//a:xfrm | .//a:latin | .//a:solidFill | .//@sz[. != 'quarter']"
        )
    first, second = text.placeholders[1].text_frame.paragraphs
    assert "".join(run.text for run in first.runs if run.font.bold) == "bold"
    assert [bool(each._p.xpath(".//a:buNone")) for each in (first, second)] == [False, True]


@pytest.mark.parametrize("on_template", [False, True])
def test_keynote_finds_the_notes_master_and_a_true_size(tmp_path, on_template):
    contents = parts(written(TEXT, on=university(tmp_path / "u.pptx") if on_template else ""))
    root = etree.fromstring(contents["ppt/presentation.xml"])
    order = [etree.QName(each).localname for each in root]
    assert order[:4] == ["sldMasterIdLst", "notesMasterIdLst", "sldIdLst", "sldSz"]
    assert root[3].get("type") == ("screen4x3" if on_template else None)
    assert_whole(contents)


def test_a_figure_is_a_drawing_with_a_png_behind_it_and_alt_text(monkeypatch):
    page = Presentation(written(FIGURE)).slides[0]
    picture = picture_of(page)
    (name,) = picture.element.xpath(".//*[local-name() = 'svgBlip']/@r:embed")
    svg = page.part.related_part(name)
    assert (picture.image.content_type, svg.content_type) == ("image/png", "image/svg+xml")
    root = etree.fromstring(svg.blob)
    assert root.findall(".//{*}path") and not root.findall(".//{*}text")
    assert float(root.get("width")[:-2]) == pytest.approx(picture.width.pt, abs=1)
    said = picture.element.nvPicPr.cNvPr.get("descr")
    assert all(words in said for words in ("6 hidden neurons", "sin(3x)", "against x"))
    monkeypatch.setattr(powerpoint_deck, "MOST_SVG_BYTES", len(svg.blob) // 2)
    assert [name[-3:] for name in parts(written(FIGURE)) if "media" in name] == ["png"]


def test_alt_text_names_each_scene_and_knows_a_map_from_a_curve():
    hill = Scene(Formula("x*y"), ((0.0, 1.0),) * 2, Model(Towers(2)))
    note = Annotation(kind="label", view="2d", text=r"Steep $\sigma$", at=(0.5, 0.5))
    step = Step(
        "",
        replace(hill, annotations=(note,)),
        ("2d",),
        label="**Few**",
        beside=(LabelledScene(label="Again", scene=hill),),
    )
    said = picture_of(Presentation(written(step)).slides[0]).element.nvPicPr.cNvPr.get("descr")
    assert "“Few”, a network of 2 inputs" in said and "beside “Again”" in said
    assert "marked “Steep σ”" in said and "over x and y" in said and "against" not in said


def test_a_sweep_is_an_animation():
    picture = picture_of(Presentation(written(replace(FIGURE, sweep="count=1:3"))).slides[0])
    gif = Image.open(BytesIO(picture.image.blob))
    assert (gif.format, gif.n_frames, gif.info["loop"]) == ("GIF", 3, 0)
    assert gif.width / gif.height == pytest.approx(picture.width / picture.height, rel=0.01)
    assert picture.element.nvPicPr.cNvPr.get("descr").endswith("from Towers = 1 to Towers = 3.")
    with pytest.raises(InputError, match=r"On slide 2: .*wheel"):
        written(COVER, replace(FIGURE, sweep="wheel"))


def test_an_animation_opens_on_the_step_as_captured_and_still_rests_at_its_end():
    def frames(count):
        step = replace(FIGURE, scene=replace(LINE, model=Model(Towers(count))), sweep="count=1:3")
        gif = Image.open(BytesIO(picture_of(Presentation(written(step)).slides[0]).image.blob))
        return [
            (each.convert("RGB").tobytes(), each.info["duration"]) for each in ImageSequence.Iterator(gif)
        ]

    one, two, three = frames(1)
    assert one != two and three[1] == 1000
    assert frames(2) == [two, three, one]


def test_a_figure_takes_a_dark_background_and_keeps_clear_of_a_logo(tmp_path):
    path = university(tmp_path / "u.pptx", lambda deck: (templates.darken(deck), templates.add_logo(deck)))
    picture = picture_of(Presentation(written(FIGURE, on=path)).slides[0])
    pixels = np.asarray(Image.open(BytesIO(picture.image.blob)))
    assert tuple(pixels[0, 0]) == templates.NAVY and pixels.min(axis=2).max() > 150
    assert Inches(8.4) < picture.left + picture.width <= Inches(8.5)


@pytest.mark.parametrize("kept", [1, 5], ids=["title and content", "title only"])
def test_one_layout_with_a_title_is_enough(tmp_path, kept):
    out = written(COVER, FIGURE, on=university(tmp_path / "u.pptx", only_layouts(kept, 6)))
    cover, page = Presentation(out).slides
    assert [shape.text for shape in cover.shapes] == ["Towers", "Lecture 4"]
    title, picture, caption, _ = page.shapes
    assert title.top + title.height <= picture.top < picture.top + picture.height <= caption.top
    assert_whole(parts(out))


def test_long_words_shrink_and_leave_the_figure_most_of_the_room(tmp_path):
    step = replace(FIGURE, name="A long title " * 9, caption="word " * 300)
    title, picture, caption, _ = (
        Presentation(written(step, on=university(tmp_path / "u.pptx"))).slides[0].shapes
    )
    assert 12 < title.text_frame.paragraphs[0].runs[0].font.size.pt < 30
    assert picture.height > 1.5 * caption.height


def test_a_master_without_styles_gives_the_look_of_its_sample_text(tmp_path):
    """LibreOffice saves its masters so."""
    path = edit(university(tmp_path / "u.pptx"), MASTER, rb"<p:txStyles>.*</p:txStyles>", b"")
    edit(
        path, MASTER, rb'<a:rPr lang="en-US"[^>]*/>(?=<a:t>Click to edit Master title)', b'<a:rPr sz="2700"/>'
    )
    deck = Presentation(written(COVER, on=path))
    assert deck.slide_master.element.xpath("p:txStyles/p:titleStyle/a:lvl1pPr/a:defRPr/@sz") == ["2700"]
    assert deck.slides[0].shapes.title.top == deck.slide_master.placeholders[0].top


def without(part):
    return lambda path: pack(path, {k: v for k, v in parts(university(path)).items() if k != part})


OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
UNSOUND = {
    "is not there": lambda path: None,
    "is not a file": lambda path: path.mkdir(),
    "is empty": lambda path: path.touch(),
    "is not a PowerPoint file": lambda path: path.write_bytes(b"%PDF-1.7"),
    "its end is missing": lambda path: path.write_bytes(university(path).read_bytes()[:9000]),
    "old format": lambda path: path.write_bytes(OLE),
    "password": lambda path: path.write_bytes(OLE + "EncryptedPackage".encode("utf-16-le")),
    "OpenDocument": lambda path: pack(path, {"mimetype": b""}),
    "Word document": lambda path: pack(path, {"word/document.xml": b""}),
    "no presentation in it": lambda path: pack(path, {"notes.txt": b""}),
    "Strict": lambda path: edit(
        university(path), "_rels/.rels", rb"schemas\.openxmlformats\.org/off", b"purl.oclc.org/ooxml/off"
    ),
    "macros": lambda path: edit(
        university(path), "[Content_Types].xml", rb"presentation\.main", b"template.macroEnabled.main"
    ),
    f"damaged: its part {MASTER} is missing": without(MASTER),
    f"damaged: its part {MASTER} cannot be read": lambda path: edit(
        university(path), MASTER, b"</p:cSld>", b""
    ),
    "no slide size": lambda path: edit(university(path), "ppt/presentation.xml", rb"<p:sldSz[^>]*>", b""),
    "no layout with a placeholder for a title": lambda path: university(path, only_layouts(6)),
    "room for a figure": lambda path: university(path, only_layouts(2)),
}


@pytest.mark.parametrize("cause", UNSOUND)
def test_an_unsound_template_is_refused_with_its_cause(tmp_path, cause):
    UNSOUND[cause](path := tmp_path / "u.pptx")
    (out := tmp_path / "talk.pptx").write_bytes(before := written(COVER).getvalue())
    with pytest.raises(InputError) as refusal:
        explorer.export_figure(Document(LINE, (COVER,)), out, template=path)
    assert cause in str(refusal.value).partition(str(path))[2]
    assert out.read_bytes() == before


def test_a_template_that_unpacks_to_too_much_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(template, "MOST_BYTES", (path := university(tmp_path / "u.pptx")).stat().st_size + 1)
    with pytest.raises(InputError, match="more than the limit"):
        written(COVER, on=path)


def test_the_command_takes_a_template_but_never_overwrites_it(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    explorer.save(Document(LINE, (COVER,)), "talk.nnx")
    before = university(tmp_path / "u.pptx").read_bytes()
    assert main(["export", "talk.nnx", "-o", "talk.pptx", "--template", "u.pptx"]) == 0
    assert Presentation("talk.pptx").slides[0].slide_layout.name == "Folie 0"
    for name, why in (("u.pptx", "is the template"), ("talk.pdf", "belongs to a .pptx")):
        assert main(["export", "talk.nnx", "-o", name, "--template", "u.pptx"]) == 2
        assert why in capsys.readouterr().err
    assert (tmp_path / "u.pptx").read_bytes() == before


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_libreoffice_shows_the_words_and_the_figure_on_the_templates_background(tmp_path):
    out = written(FIGURE, on=university(tmp_path / "u.pptx", templates.darken))
    (tmp_path / "talk.pptx").write_bytes(out.getvalue())
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [shutil.which("soffice"), profile, "--headless", "--convert-to", "png", "talk.pptx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    pixels = np.asarray(Image.open(tmp_path / "talk.png").convert("RGB"), int)
    inked = np.abs(pixels - templates.NAVY).max(axis=2) > 40
    scale = len(inked) / Inches(7.5)
    for shape in Presentation(out).slides[0].shapes:
        top, left = round(shape.top * scale), round(shape.left * scale)
        part = inked[
            top : top + round(shape.height * scale) + 1, left : left + round(shape.width * scale) + 1
        ]
        assert part.any()
        part[:] = False
    assert not inked[2:-2, 2:-2].any()
