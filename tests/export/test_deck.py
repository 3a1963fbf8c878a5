import re
from io import BytesIO
from itertools import combinations

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image
from pptx import Presentation

from explorer.constructions.towers import Towers
from explorer.document import file, steps
from explorer.document.document import Document, Step
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.export.deck import write_deck
from explorer.export.formats import write
from explorer.export.request import ExportOptions, ExportRequest
from explorer.export.slides import panels_of
from explorer.export.tiles import tiles
from explorer.figures.marks import Rect
from explorer.targets.formula import Formula

LINE = Scene(Formula("sin(3x)"), ((0.0, 2.0),), Model(Towers(3)))
TALK = Document(
    LINE,
    (
        Step("<a> & $5 and $6", LINE, ("2d", "network"), "One\nand two", "Say this\nthen that"),
        Step("Long", LINE, ("2d",), "word " * 400),
    ),
)


def written(document, suffix, **options):
    out = BytesIO()
    shares = [
        share for share in write_deck(document, ExportOptions(**options), out, suffix) if share is not None
    ]
    assert shares == sorted(shares) and shares[-1] <= 1
    return out


def test_a_slide_has_editable_words_and_a_whole_sharp_figure():
    slides = Presentation(written(TALK, "pptx", size=(10, 7.5), theme="dark"))
    assert (slides.slide_width.inches, slides.slide_height.inches) == (10, 7.5)
    for page, step in zip(slides.slides, TALK.steps, strict=True):
        title, figure, caption = page.shapes
        assert (page.shapes.title.text, caption.text) == (step.name, step.caption.strip())
        assert page.notes_slide.notes_text_frame.text == step.notes
        assert title.top + title.height <= figure.top < figure.top + figure.height <= caption.top
        assert caption.top + caption.height <= slides.slide_height
        image = Image.open(BytesIO(figure.image.blob))
        assert image.width / figure.width.inches > 250 and np.asarray(image)[0, 0].max() < 40
        assert image.width / image.height == pytest.approx(figure.width / figure.height, rel=2e-3)
        assert (figure.crop_left, figure.crop_right, figure.crop_top, figure.crop_bottom) == (0, 0, 0, 0)


def test_a_pdf_has_a_page_for_each_step_or_else_one():
    for document, pages in ((TALK, 2), (Document(LINE), 1)):
        assert len(re.findall(rb"/Type /Page\b", written(document, "pdf").getvalue())) == pages


def test_panels_that_cannot_be_shown_are_left_out():
    assert panels_of(Step("", LINE, ("3d", "hologram", "network"))) == ("network",)
    assert panels_of(Step("", LINE, ("3d",))) == ("2d",)


def test_a_file_with_a_broken_step_is_neither_written_nor_opened(tmp_path, monkeypatch):
    broken = Document(LINE, (TALK.steps[0], Step("Bad", replace(LINE, target=None), ())))
    with pytest.raises(InputError, match="step 2"):
        file.write(broken, tmp_path / "talk.nnx")
    with monkeypatch.context() as patch:
        patch.setattr(steps, "check", lambda _: None)
        file.write(broken, tmp_path / "talk.nnx")
    with pytest.raises(InputError, match=r"step 2 \(Bad\): Towers need a target"):
        file.read(tmp_path / "talk.nnx")


def test_mathematics_and_the_task_are_editable_text():
    step = Step("Towers", LINE, ("2d",), r"{{hidden}} neurons give \(x_1^2\).", task=r"Raise \(\sigma\).")
    _, figure, body = Presentation(written(Document(LINE, (step,)), "pptx")).slides[0].shapes
    caption, task = body.text_frame.paragraphs
    assert (caption.text, task.text) == (f"{LINE.network.hidden_units} neurons give x12.", "Try: Raise σ.")
    runs = caption.runs
    styles = [(run.font.italic, run.font._element.get("baseline")) for run in runs[1:4]]
    assert styles == [(True, None), (False, "-25000"), (False, "30000")]
    assert figure.height > 0.7 * 7.5 * 914400 and figure.top + figure.height <= body.top


def test_tiles_fill_their_room_and_short_views_get_a_strip():
    room, names = Rect(0, 0, 1200, 500), ("2d", "network", "loss", "answer", "equations", "hidden")
    for chosen in (each for count in range(1, 7) for each in combinations(names, count)):
        boxes = tiles(chosen, LINE, room).values()
        covered = np.zeros((500, 1200), int)
        for left, top, right, bottom in boxes:
            covered[top:bottom, left:right] += 1
        assert (covered == 1).all() and len(boxes) == len(chosen)
    strip = tiles(("answer", "2d"), LINE, room)["answer"]
    assert strip.width == 1200 and strip.height < 170


def test_a_picture_of_a_step_is_its_slide_unless_panels_are_named():
    def accent_at_the_foot(**options):
        out, document = BytesIO(), Document(LINE, (Step("A", LINE, ("2d",), task=r"\(x\)"),))
        list(write(document, ExportRequest(ExportOptions(dpi=48, **options), step=1), out, "png"))
        corner = np.asarray(Image.open(out).convert("RGB"), int)[-26:, :45]
        return (corner[..., 2] - corner[..., 0] > 90).any()

    assert accent_at_the_foot() and not accent_at_the_foot(panels=("2d",))


def test_notes_have_their_numbers_and_no_number_stands_in_for_another():
    step = Step("A", LINE, ("2d",), "{{towers@2}} {{hidden layers}}", "Say {{towers}}.")
    (page,) = Presentation(written(Document(LINE, (step,)), "pptx")).slides
    assert (page.shapes[2].text, page.notes_slide.notes_text_frame.text) == (step.caption, "Say 3.")


def test_the_windows_own_layouts_leave_room_for_what_matters():
    room, hill = Rect(0, 0, 1200, 500), Scene(Formula("x*y"), ((0.0, 1.0),) * 2, Model(Towers(2)))
    assert tiles(("3d", "2d", "network"), hill, room)["3d"].width > 500
    assert tiles(("2d", "network", "proof", "table"), hill, room)["2d"].height == 500
    assert tiles(("shapes", "shapes-table", "shapes-errors"), LINE, room)["shapes-table"].width == 1200
