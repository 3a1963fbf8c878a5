"""The `lessons` command."""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from explorer import api
from explorer.atomic import PAGE, atomic_write, check_writable
from explorer.cli import progress
from explorer.cli.options import expand_wildcards, make_folder
from explorer.document.document import Document
from explorer.errors import InputError
from explorer.export import formats
from explorer.export.request import ExportOptions, parse_export_request
from explorer.work import Work, finish

if TYPE_CHECKING:
    from explorer.course.lesson import Lesson

SUFFIXES = (".pptx", ".pdf", ".html", ".nnx", ".png")


def add_lessons(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("lessons", nargs="*", metavar="LESSON", help="a number, a name or a .toml file (default: all)")
    add(
        "-o",
        "--output",
        metavar="OUT",
        help=f"ends with {', '.join(SUFFIXES)}; {{name}} stands for each lesson's name, "
        "and in a .png, {step} for each step's number. Several pages also get an index.html. "
        "Without it, the lessons are listed",
    )
    add("--size", default="16:9", help="16:9, 4:3, or inches such as 8x4.5 (default: 16:9)")
    add("--dpi", type=float, default=ExportOptions().dpi, help="pixels to the inch (default: %(default)g)")
    add("--theme", choices=("light", "dark"), default="light", help="(default: light)")
    add("--template", metavar="FILE", help="a .pptx or .potx whose design a .pptx takes")
    parser.set_defaults(run=_lessons)


def _lessons(options: argparse.Namespace) -> None:
    from explorer import course  # It brings every figure, which the other commands do without.

    every = options.lessons in ([], ["all"])
    chosen = course.lessons() if every else [course.find(word) for word in expand_wildcards(options.lessons)]
    if options.output is None:
        width = max((len(lesson.name) for lesson in chosen), default=0)
        for lesson in chosen:
            print(f"{lesson.number:>2}  {lesson.name:<{width}}  {lesson.title} ({lesson.steps} steps)")
        return
    pattern = options.output
    order = parse_export_request(
        step="all", size=options.size, dpi=options.dpi, theme=options.theme, template=options.template
    )
    suffix = Path(pattern).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"Cannot tell the format of “{pattern}”. End it with {', '.join(SUFFIXES)}.")
    if options.template and suffix != ".pptx":
        raise InputError(f"A template belongs to a .pptx file, not a {suffix}.")
    if len(chosen) > 1 and "{name}" not in pattern:
        raise InputError(f"Several lessons need a file each. Put {{name}} in the output: {{name}}{suffix}.")
    if len({lesson.path.stem.casefold() for lesson in chosen}) < len({lesson.path for lesson in chosen}):
        raise InputError("Two of these lessons have the same name, so one would replace the other.")
    if (suffix == ".png") != ("{step}" in pattern):
        raise InputError("Pictures, and only pictures, need {step} in their name, as in {name}-{step}.png.")
    index = _index_path(pattern, chosen) if suffix == ".html" and len(chosen) > 1 else None
    for count, lesson in enumerate(chosen, 1):
        name = lesson.name + f" ({count} of {len(chosen)})" * (len(chosen) > 1)
        document = progress.run(f"Building {name}", course.build_lesson(lesson))
        progress.say(f"Checking {name}")
        _check_numbers(lesson.path.name, document)
        own = pattern.replace("{name}", lesson.path.stem)
        if suffix == ".png":
            progress.run(f"Drawing {name}", _pictures(document, own, order.options))
        elif suffix == ".nnx":
            api.save(document, _placed(own))
        else:
            progress.run(f"Drawing {name}", formats.export(document, _placed(own), order))
        print(own.replace("{step}", "*"))
    if index:
        _write_index(index, pattern, chosen, options.theme, every)
        print(index)


def _index_path(pattern: str, chosen: Sequence["Lesson"]) -> Path:
    """In the folder that holds all the pages. It is checked first, since they take minutes."""
    path = _placed(os.path.join(os.path.dirname(pattern.partition("{name}")[0]), "index.html"))
    if any(path == Path(pattern.replace("{name}", lesson.path.stem.casefold())) for lesson in chosen):
        raise InputError(f"A lesson’s page would be {path}, which is the list of all. Rename the lesson.")
    check_writable(path, PAGE)
    return path


def _write_index(path: Path, pattern: str, chosen: Sequence["Lesson"], theme: str, whole: bool) -> None:
    """The `whole` course is listed under the headings of its parts."""
    from explorer.course.syllabus import PARTS
    from explorer.export.web.page import IndexEntry, index_page

    entries = [
        IndexEntry(
            PARTS.get(lesson.number, "") if whole else "",
            Path(pattern.replace("{name}", lesson.path.stem)).relative_to(path.parent).as_posix(),
            f"Lesson {lesson.number}: {lesson.title}" if lesson.number else lesson.title,
            lesson.summary,
        )
        for lesson in chosen
    ]
    with atomic_write(path) as file:
        file.write(index_page("What neural networks can represent", entries, theme).encode())


def _check_numbers(file: str, document: Document) -> None:
    """A number that a scene does not have would reach the slide in its braces."""
    from explorer.topics import live_numbers

    for index, step in enumerate(document.steps, 1):
        for quote in live_numbers.QUOTE.findall(f"{step.caption} {step.task} {step.notes}"):
            try:
                finish(live_numbers.value(quote, step.scene))
            except InputError as error:
                place = f"{file}: step {index} ({step.name})"
                raise InputError(f"{place}: {{{{{quote}}}}}: {error}") from error


def _pictures(document: Document, pattern: str, options: ExportOptions) -> Work[None]:
    from explorer.export import render
    from explorer.export.deck import draw_slide

    for number, step in enumerate(document.steps, 1):
        name = pattern.replace("{step}", f"{number:0{len(str(len(document.steps)))}}")
        with atomic_write(_placed(name)) as file:
            finish(render.write(finish(draw_slide(step, options)), options, file, "png"))
        yield number / len(document.steps)


def _placed(name: str) -> Path:
    make_folder(Path(name).parent)
    return Path(name)
