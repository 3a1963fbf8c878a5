"""A page as a file: what it holds, and what Python, the command line and a notebook make of it."""

import json
from base64 import b64decode
from html.parser import HTMLParser
from io import BytesIO

import numpy as np
import pytest
from msgspec.structs import replace
from PIL import Image

import explorer
from explorer.cli import main
from explorer.constructions.towers import Towers
from explorer.document.document import Choice, Document, Step
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.export import formats
from explorer.export.request import ExportRequest
from explorer.export.web import page as web
from explorer.export.web.sliders import main_slider
from explorer.targets.formula import Formula
from explorer.work import finish

SCENE = Scene(Formula("x"), ((0.0, 1.0),), Model(Towers(2)))
WORDS = Step("Words", SCENE, (), "Only words.", kind="text")
LESSON = """
title = "{}"
summary = "One <step>."
[[step]]
title = "A line"
text = "Two towers."
panels = ["2d"]
scene = {{ target = "x", domain = "0:1", recipe = {{ type = "towers", count = 2 }} }}
"""


class Parsed(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.elements, self.texts = [], []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, text):
        self.texts.append(text)

    def all(self, tag):
        return [attributes for name, attributes in self.elements if name == tag]


def page_of(tmp_path, *steps, **options):
    explorer.export_figure(Document(SCENE, steps), tmp_path / "talk.html", **options)
    return Parsed((tmp_path / "talk.html").read_text("utf-8"))


def test_the_slider_has_the_sweep_s_values_with_a_picture_and_the_numbers_for_each(tmp_path):
    step = Step(
        "Towers", SCENE, ("2d",), "It has {{hidden}} neurons.", "Not for students.", sweep="count=1:3"
    )
    page = page_of(tmp_path, step)
    (slider,) = page.all("input")
    assert (slider["type"], slider["value"]) == ("range", "1")
    assert json.loads(slider["data-texts"]) == ["1", "2", "3"]
    assert [text for text in page.texts if "It has" in text] == [f"It has {n} neurons." for n in (2, 4, 6)]
    assert not any("Not for students" in text for text in page.texts)
    for image in page.all("img"):
        assert len({first for first, *_ in json.loads(image["data-pictures"])}) == 3
        picture = Image.open(BytesIO(b64decode(image["src"].partition(",")[2])))
        assert picture.size == (int(image["width"]), int(image["height"]))


def test_a_user_s_text_stays_text(tmp_path):
    text = """</script><b onclick="x()">&amp; 'a' <!--"""
    step = Step(text, SCENE, (), text, task=text, answer=text, choices=(Choice(text, text),), kind="text")
    page, harmless = page_of(tmp_path, step, title=text), page_of(tmp_path, WORDS)
    assert sum(text in each for each in page.texts) == 8
    assert len(page.all("script")) == len(harmless.all("script"))
    assert not any("onclick" in attributes for _, attributes in page.elements)


def test_mathematics_is_drawn_and_can_be_read_aloud(tmp_path):
    page = page_of(tmp_path, replace(WORDS, caption=r"- It costs $5: \(\sigma(x)\)" + "\n- **Second**"))
    (formula,) = [svg for svg in page.all("svg") if svg.get("role") == "img"]
    assert formula["aria-label"] == "σ(x)"
    assert [use["href"] for use in page.all("use")] == ["#" + path["id"] for path in page.all("path")]
    assert "It costs $5: " in page.texts and len(page.all("li")) == 2 and len(page.all("strong")) == 1


def test_one_step_can_be_exported_and_keeps_the_number_that_it_quotes(tmp_path):
    page = page_of(tmp_path, WORDS, replace(WORDS, caption="It had {{hidden@1}}."), step=2)
    assert len(page.all("section")) == 1 and "It had 4." in page.texts


def test_a_lost_slider_is_named_with_its_step(tmp_path):
    with pytest.raises(explorer.InputError, match="In step 2: There is no slider 'folds'"):
        page_of(tmp_path, WORDS, Step("", SCENE, ("2d",), sweep="folds"))
    assert not list(tmp_path.iterdir())


def test_a_page_replaces_an_earlier_export_but_not_the_user_s_own(tmp_path):
    page_of(tmp_path, WORDS)
    page_of(tmp_path, WORDS)
    (tmp_path / "talk.html").write_text("<!doctype html>\n<p>Mine")
    with pytest.raises(explorer.InputError, match="a file of your own"):
        page_of(tmp_path, WORDS)


def test_progress_only_rises_and_cancelling_leaves_no_file(tmp_path):
    document = Document(SCENE, (Step("", SCENE, ("2d",), sweep="count=1:2"), WORDS))
    work, shares = formats.export(document, tmp_path / "talk.html", ExportRequest()), [0]
    while shares[-1] < 0.5:
        shares.append(next(work))
    work.close()
    assert (np.diff(shares) >= 0).all() and len(set(shares)) > 4
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("number", "label", "value"),
    [(2, "Bias of out₂", "−10"), (3, "Weight h₂ → out", "−1"), (7, "Towers", "80"), (5, "", "")],
)
def test_a_lesson_s_slider_reaches_the_answer_to_its_task(number, label, value):
    slider = finish(main_slider(explorer.lesson(5).steps[number - 1], guided=True))
    assert slider.label == label and value in slider.texts


def test_a_task_of_training_gets_a_slider_of_epochs():
    step = explorer.lesson(4).steps[7]
    slider = finish(main_slider(step, guided=True))
    first, last = (
        explorer.max_error(scene.network, scene.target.text, scene.domain)
        for scene in (slider.scenes[0], slider.scenes[-1])
    )
    assert slider.texts[:3] == ["0", "1", "2"] and slider.scenes[0].model is step.scene.model
    assert last < 0.1 < first


def test_each_epoch_is_a_dot_on_the_whole_loss_curve():
    slider = finish(main_slider(explorer.lesson(3).steps[7], guided=True))
    curves = [scene.training.losses for scene in slider.scenes]
    assert [str(each.at) for each in curves] == slider.texts
    assert {each.points[-1][0] for each in curves} == {int(slider.texts[-1])}


def wrong_rows(scene):
    return int(((scene.network(scene.samples.points) > 0.5) != (scene.samples.values > 0.5)).sum())


@pytest.mark.parametrize(
    ("lesson", "number", "last", "solved"),
    [(1, 3, "b", True), (1, 8, "converged", True), (2, 2, "cycle", False), (3, 7, "sigmoid", True)],
)
def test_a_slider_stands_in_for_a_tick_box_a_list_or_the_perceptron_rule(lesson, number, last, solved):
    slider = finish(main_slider(explorer.lesson(lesson).steps[number - 1], guided=True))
    assert slider.texts[-1] == last and (wrong_rows(slider.scenes[-1]) == 0) == solved


def test_a_slider_draws_new_wells_for_the_same_network():
    slider = finish(main_slider(explorer.lesson(7).steps[9], guided=True))
    own, *others = slider.scenes
    assert (
        slider.stands_in and len({scene.target.seed for scene in (own, *others)}) == 5 and not wrong_rows(own)
    )
    assert all(wrong_rows(scene) and scene.network == own.network for scene in others)


def test_a_boundary_stays_in_sight_for_most_of_its_slider():
    scenes = finish(main_slider(explorer.lesson(7).steps[1], guided=True)).scenes
    cuts = [len(set((scene.network(scene.samples.points) > 0.5).flat)) == 2 for scene in scenes]
    assert sum(cuts) > len(cuts) / 2


def test_a_slider_does_the_two_parts_of_a_task_in_turn():
    slider = finish(main_slider(explorer.lesson(6).steps[7], guided=True))
    assert slider.label == "Weight h₆ → out, then Weight h₇ → out"
    right_and_top = [(1.5, -0.25), (-0.25, 1.5)]
    for text, heights in {"0, 0": (1, 1), "−1, 0": (0, 1), "−1, −1": (0, 0)}.items():
        network = slider.scenes[slider.texts.index(text)].network
        assert network(right_and_top).ravel() == pytest.approx(heights, abs=0.01)


@pytest.mark.slow
def test_the_candidates_plot_opens_with_their_scores():
    slider = finish(main_slider(explorer.lesson(12).steps[2], guided=True))
    assert slider.scenes[slider.start].training.growth.scores


@pytest.mark.slow
def test_a_task_that_ends_with_turning_a_figure_is_marked_as_done(tmp_path):
    explorer.export_figure(explorer.lesson(1), tmp_path / "cube.html", step=4)
    texts = Parsed((tmp_path / "cube.html").read_text("utf-8")).texts
    assert "✓ Done." in texts and web.PREFACE in texts


@pytest.mark.slow
def test_room_that_later_steps_leave_goes_to_turning_an_earlier_one(tmp_path, monkeypatch):
    def turning(*steps):
        (image,) = page_of(tmp_path, *steps).all("img")
        return [len(row) > 1 for row in json.loads(image["data-pictures"])]

    hill = Scene(Formula("x y"), ((0.0, 1.0),) * 2, Model(Towers(2)))
    step = Step("", hill, ("3d",), sweep="count=2:3")
    monkeypatch.setattr(web, "PICTURE_BYTES", 0)
    assert turning(step) == [True, False]
    monkeypatch.setattr(web, "PICTURE_BYTES", 3 * (tmp_path / "talk.html").stat().st_size)
    assert turning(step, *[WORDS] * 5) == [True, True]


@pytest.mark.slow
def test_a_cascade_s_slider_rewinds_it_to_each_number_of_units():
    step = explorer.lesson(12).steps[6]
    slider = finish(main_slider(step, guided=True))
    units = [scene.network.hidden_units for scene in slider.scenes]
    assert units == list(range(step.scene.network.hidden_units + 1)) == list(map(int, slider.texts))
    assert slider.scenes[slider.start] is step.scene


@pytest.mark.slow
def test_a_slider_of_the_error_answers_the_question_again():
    slider = finish(main_slider(explorer.lesson(15).steps[3], guided=True))
    neurons = [scene.training.question.answer("relu").neurons for scene in slider.scenes]
    # The error of straight pieces falls with the square of their number.
    assert neurons[0] / neurons[slider.start] == pytest.approx(10**0.5, rel=0.05)


def test_several_lessons_get_an_index(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in "a #1", "b":
        (tmp_path / f"{name}.toml").write_text(LESSON.format(name))
    assert not main(["lessons", "a #1.toml", "b.toml", "-o", "course/{name}/page.html"])
    index = Parsed((tmp_path / "course/index.html").read_text("utf-8"))
    assert [link["href"] for link in index.all("a")] == ["a%20%231/page.html", "b/page.html"]
    assert "One <step>." in index.texts and (tmp_path / "course/a #1/page.html").exists()


def test_a_site_s_own_index_is_found_before_any_page_is_drawn(tmp_path, capsys):
    (tmp_path / "index.html").write_text("Mine")
    assert main(["lessons", "-o", str(tmp_path / "{name}.html")]) == 2
    assert "a file of your own" in capsys.readouterr().err and len(list(tmp_path.iterdir())) == 1


def test_a_notebook_shows_a_network_or_a_scene_as_a_figure_and_steps_as_a_page():
    for shown in explorer.towers("x", [(0, 1)], 2), Document(SCENE):
        png, about = shown._repr_png_()
        assert Image.open(BytesIO(png)).width == 2 * about["width"]
    talk = Document(SCENE, (WORDS,))
    assert talk._repr_png_() is None and Document(SCENE)._repr_html_() is None
    (frame,) = Parsed(talk._repr_html_()).all("iframe")
    assert "Only words." in Parsed(frame["srcdoc"]).texts
