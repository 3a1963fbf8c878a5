"""Every step of every lesson opens, renders, and survives being saved."""

import re
from functools import cache

import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser

import explorer
from explorer import course
from explorer.cli import main
from explorer.export import render
from explorer.export.deck import draw_slide
from explorer.export.request import ExportOptions
from explorer.export.slides import panels_of
from explorer.topics import live_numbers
from explorer.topics.registry import VIEWS
from explorer.work import finish

SMALL = ExportOptions(dpi=16)
each_lesson = pytest.mark.parametrize("name", sorted(p.stem for p in course.lesson.FOLDER.glob("*.toml")))


@cache
def built(name):
    return finish(course.build_lesson(course.find(name)))


def test_they_are_listed_in_order(capsys):
    lessons = course.lessons()
    assert [lesson.number for lesson in lessons] == list(range(1, 16))
    assert all(course.find(each.number) is course.find(each.name) is each for each in lessons)
    assert main(["lessons"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert all(lesson.title in line for lesson, line in zip(lessons, lines, strict=True))


@each_lesson
def test_all_numbers_and_mathematics_resolve(name):
    parser = MathTextParser("path")
    for step in built(name).steps:
        assert step.caption and step.task, step.name
        for text in (step.caption, step.task, step.notes):
            for quote in live_numbers.QUOTE.findall(text):
                finish(live_numbers.value(quote, step.scene))
            parts = re.split(
                r"\\\((.+?)\\\)", finish(live_numbers.fill_numbers(text, step.scene)), flags=re.DOTALL
            )
            assert not re.search(r"\{\{|\}\}|\\", " ".join(parts[::2])), step.name
            for formula in parts[1::2]:
                parser.parse(f"${formula}$")


@each_lesson
@pytest.mark.slow
def test_every_step_renders(name):
    document, cover = built(name), course.find(name).cover
    assert VIEWS[cover.panel].applies(document.steps[cover.step].scene)
    for step in document.steps:
        assert panels_of(step) == step.panels
        pixels = render.pixels(finish(draw_slide(step, SMALL)), SMALL)
        between_the_words = pixels[len(pixels) // 6 : 2 * len(pixels) // 3, :, :3]
        assert np.ptp(between_the_words) > 40, step.name


@each_lesson
def test_it_survives_saving(name, tmp_path):
    document = built(name)
    explorer.save(document, tmp_path / "lesson.nnx")
    again = explorer.load(tmp_path / "lesson.nnx")
    assert (again.title, again.guided) == (document.title, True)
    for step, read in zip(document.steps, again.steps, strict=True):
        for field in set(step.__struct_fields__) - {"scene"}:
            assert getattr(read, field) == getattr(step, field)
        assert panels_of(read) == step.panels
        assert (read.scene.view, read.scene.domain) == (step.scene.view, step.scene.domain)
        if (network := step.scene.network).outputs:
            low, high = np.transpose(step.scene.domain[: network.inputs])
            points = np.random.default_rng(0).uniform(low, high, (20, len(low)))
            np.testing.assert_array_equal(read.scene.network(points), network(points))
