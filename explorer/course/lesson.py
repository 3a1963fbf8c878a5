"""A lesson's file, and the guided document that is built from it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from explorer.course.scenes import scene_from
from explorer.document.document import MOST_CHOICES, Choice, Document, Step
from explorer.document.migration import panel_id
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.resources import RESOURCES
from explorer.topics import live_numbers
from explorer.topics.checks import check_syntax
from explorer.topics.registry import VIEWS
from explorer.topics.toml_tables import TomlTable, check_keys, prefix_errors
from explorer.work import Work, as_part

FOLDER = RESOURCES / "lessons"


class Cover(NamedTuple):
    """What a lesson's thumbnail shows."""

    step: int
    """An index of the document's steps, from 0. In the file they count from 1."""
    panel: str


class _CoverTable(Struct, forbid_unknown_fields=True):
    step: int = 1
    panel: str = ""


class _StepTable(Struct, forbid_unknown_fields=True):
    title: str
    text: str
    panels: Annotated[tuple[str, ...], Meta(min_length=1)]
    task: str = ""
    needs: tuple[str, ...] = ()
    checks: tuple[str, ...] = ()
    notice: str = ""
    answer: str = ""
    choices: Annotated[tuple[Choice, ...], Meta(max_length=MOST_CHOICES)] = ()
    notes: str = ""
    controls: tuple[str, ...] = ()
    id: str = ""
    after: int | str = ""
    """The step that its scene carries on from, if not the one before."""
    scene: dict[str, Any] = {}


class _LessonFile(Struct, forbid_unknown_fields=True):
    title: str
    summary: str
    step: Annotated[list[TomlTable], Meta(min_length=1)]
    cover: _CoverTable = msgspec.field(default_factory=_CoverTable)
    exercise: str = ""


@dataclass(frozen=True, eq=False)
class Lesson:
    number: int
    """From its file's name, NN-name.toml; 0 if that has none."""
    name: str
    title: str
    summary: str
    cover: Cover
    path: Path
    script: tuple[_StepTable, ...]
    exercise: str = ""
    """The name of the exercise that follows it in the course, if one does."""

    @property
    def steps(self) -> int:
        return len(self.script)


def lessons() -> list[Lesson]:
    """Lists the lessons that come with the app, in order, without building them."""
    return [_shipped(path) for path in sorted(FOLDER.glob("*.toml"))]


def find(word: int | str) -> Lesson:
    """Finds a lesson by its number, its name or the path of its file. No other lesson is read."""
    if str(word).endswith(".toml"):
        return read(Path(str(word)))
    paths = sorted(FOLDER.glob("*.toml"))
    for path in paths:
        number, name = _parse_file_name(path)
        if str(word).lower() in (str(number), f"{number:02}", name, path.stem):
            return _shipped(path)
    if str(word).lower().endswith(".nnx"):
        raise InputError(f"{word} is a document. Export it with: nn-explorer export FILE -o deck.pptx")
    names = ", ".join("{} {}".format(*_parse_file_name(path)) for path in paths)
    raise InputError(f"There is no lesson “{word}”. Give a number or a name: {names}.")


def read(path: Path) -> Lesson:
    with prefix_errors(path.name):
        try:
            file = msgspec.toml.decode(path.read_bytes(), type=_LessonFile)
        except (OSError, UnicodeDecodeError) as error:
            raise InputError(f"Cannot read it: {getattr(error, 'strerror', 'it is not text')}.") from error
        script = []
        for number, table in enumerate(file.step, 1):
            with prefix_errors(f"step {number}"):
                script.append(msgspec.convert(table, _StepTable))
        with prefix_errors("cover"):
            index = _step_index(file.cover.step, script)
            cover = Cover(index, file.cover.panel or script[index].panels[0])
            check_keys([cover.panel], VIEWS)
    return Lesson(
        *_parse_file_name(path), file.title, file.summary, cover, path, tuple(script), file.exercise
    )


def build_lesson(lesson: Lesson) -> Work[Document]:
    """Builds the steps. Numbers cited from other steps are written in; a step's own stay as `{{…}}`."""
    script, scenes, steps = lesson.script, list[Scene](), []
    places = [f"{lesson.path.name}: step {k} ({each.title})" for k, each in enumerate(script, 1)]
    for index, each in enumerate(script):
        with prefix_errors(places[index]):
            with prefix_errors("after"):
                earlier = [scenes[_step_index(each.after, script[:index])]] if each.after else scenes[-1:]
            with prefix_errors("scene"):
                scenes.append((yield from as_part(scene_from(each.scene, *earlier), index, len(script))))
            with prefix_errors("panels"):
                _check_panels(each.panels, scenes[-1])
    for each, scene, place in zip(script, scenes, places, strict=True):
        words, choices = {}, []
        for key in ("text", "notes", "task", "notice", "answer"):
            with prefix_errors(f"{place}: {key}"):
                words[key] = yield from _fill_citations(getattr(each, key).strip(), script, scenes)
        with prefix_errors(f"{place}: choices"):
            for choice in each.choices:
                choices.append(
                    replace(choice, reason=(yield from _fill_citations(choice.reason, script, scenes)))
                )
            if choices and not any(choice.right for choice in choices):
                raise InputError("One of them needs right = true.")
        with prefix_errors(f"{place}: checks"):
            for check in each.checks:
                check_syntax(check)
        task = {"needs": each.needs, "checks": each.checks, "choices": tuple(choices)}
        step = Step(
            each.title, scene, each.panels, words.pop("text"), controls=tuple(map(panel_id, each.controls))
        )
        steps.append(replace(step, **words, **task))
    return Document(scenes[0], tuple(steps), title=lesson.title, guided=True)


_shipped = cache(read)


def _parse_file_name(path: Path) -> tuple[int, str]:
    number, _, name = path.stem.partition("-")
    return (int(number), name) if number.isdecimal() and name else (0, path.stem)


def _step_index(step: int | str, script: Sequence[_StepTable]) -> int:
    """The index of the step with this number or id."""
    names = {str(k + 1): k for k in range(len(script))} | {s.id: k for k, s in enumerate(script) if s.id}
    if str(step) not in names:
        raise InputError(f"There is no step “{step}” to refer to.")
    return names[str(step)]


def _check_panels(panels: Sequence[str], scene: Scene) -> None:
    check_keys(panels, VIEWS)
    for name in panels:
        if not VIEWS[name].applies(scene):
            raise InputError(f"“{name}” needs {VIEWS[name].needs}.")


def _fill_citations(text: str, script: Sequence[_StepTable], scenes: Sequence[Scene]) -> Work[str]:
    for quote in live_numbers.QUOTE.findall(text):
        number, _, step = quote.partition("@")
        live_numbers.parse_quote(number)
        if step:
            written = yield from live_numbers.format_quote(number, scenes[_step_index(step.strip(), script)])
            text = text.replace("{{" + quote + "}}", written)
    return text
