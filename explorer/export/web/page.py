"""Writes the HTML of a talk or a lesson, and of an index of such pages."""

import json
from base64 import b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from hashlib import sha256
from html import escape
from itertools import groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple
from urllib.parse import quote

from msgspec.structs import replace

from explorer.document.document import Document, Step
from explorer.errors import InputError
from explorer.export.request import ExportRequest, chosen_steps
from explorer.export.slides import paragraphs
from explorer.export.web.markup import Markup
from explorer.export.web.pictures import ANGLES, Frame, Tile, Turn, draw_frames, size_of
from explorer.export.web.sliders import Slider, main_slider
from explorer.figures.text.unicode_maths import plain
from explorer.figures.themes import THEMES
from explorer.processes import ProcessPool
from explorer.resources import RESOURCES
from explorer.topics.live_numbers import QUOTE, fill_citations
from explorer.work import Work, held_at, within

PICTURE_BYTES = 6_500_000
"""What the pictures aim to fit in. As text they take a third more, and a lesson is to stay under 10 MB."""
FIRST_SHARE = 0.8
"""Of the work, before further turns of the 3-D plots are drawn."""
PREFACE = (
    "This lesson was written for the nn-explorer app. On this page, one slider under a figure takes the "
    "place of the app’s buttons, boxes and purple handles. On a narrow screen, “left” means the upper plot."
)
READINGS = {
    "worst": ("Worst error", ("error",)),
    "wrong": ("Wrong", ("wrong",)),
    "hidden": ("Hidden neurons", ("neurons", "{{hidden")),
    "regions": ("Regions", ("regions",)),
}
"""Numbers that the window shows outside its figures: a label, and the words of a task that call for it."""
COLOURS = "paper", "panel", "ink", "muted", "rule", "accent", "alert"


def web_page(document: Document, request: ExportRequest) -> Work[str]:
    """The steps that are asked for, or else all, or the scene if there are none."""
    options = replace(request.options, transparent=False)
    every = document.steps or (Step("", document.scene, ()),)
    chosen = chosen_steps(document, request.step) or range(len(every))
    every = yield from held_at(0.0, fill_citations(every, chosen))
    steps = [replace(every[k], sweep=request.sweep or every[k].sweep) for k in chosen]
    drawn, turns = list[tuple[Step, Slider, list[Tile], list[Frame]]](), list[Turn]()
    with ProcessPool() as pool:
        for index, step in enumerate(steps):
            start, stop = (FIRST_SHARE * k / len(steps) for k in (index, index + 1))
            try:
                choosing = main_slider(step, document.guided, request.frames)
                slider = yield from held_at(start, choosing)
                drawing = draw_frames(step, slider, list(_texts(step, slider)), options, pool)
                tiles, frames, more = yield from within(start, stop, drawing)
            except InputError as error:
                place = f"In step {chosen[index] + 1}: " if document.steps else ""
                raise InputError(f"{place}{error}") from error
            drawn.append((step, slider, tiles, frames))
            turns += more
        # No step turns at a third value before every step turns at a second.
        for index, turn in enumerate(sorted(turns, key=attrgetter("rank"))):
            if size_of([tile for _, _, tiles, _ in drawn for tile in tiles]) + turn.size < PICTURE_BYTES:
                start, stop = (FIRST_SHARE + (1 - FIRST_SHARE) * k / len(turns) for k in (index, index + 1))
                yield from within(start, stop, turn.draw())
    page = _Page(document.guided)
    sections = [page.section(number, len(steps), *each) for number, each in enumerate(drawn, 1)]
    title = options.title or document.title
    opens = steps[0].kind == "title" and not options.title
    preface = f'<p class="aside">{PREFACE}</p>' * document.guided
    heading = f"<header><h1>{page.markup.html(title)}</h1>{preface}</header>" if title and not opens else ""
    body = f"<main>{heading}{''.join(sections)}</main>{page.markup.definitions()}{page.spare_pictures()}"
    name = plain(title or steps[0].name) or "A neural network"
    return _html(name, body, options.theme, "".join(page.rules), _resource("page.js"))


class IndexEntry(NamedTuple):
    heading: str
    """Of the part that this page begins, if it begins one."""
    path: str
    """Relative to the index."""
    title: str
    summary: str


def index_page(title: str, entries: Iterable[IndexEntry], theme: str) -> str:
    markup = Markup()
    items = "".join(
        (f"<h2>{escape(heading)}</h2>" if heading else "")
        + f'<a href="{quote(path)}"><strong>{markup.html(name)}</strong>{markup.html(summary)}</a>'
        for heading, path, name, summary in entries
    )
    body = f"<main><header><h1>{escape(title)}</h1></header><nav>{items}</nav></main>{markup.definitions()}"
    return _html(title, body, theme)


def _html(title: str, body: str, theme: str, rules: str = "", script: str = "") -> str:
    colours = "".join(f"--{name}:{getattr(THEMES[theme], name)};" for name in COLOURS)
    style = f":root{{color-scheme:{theme};--right:{THEMES[theme].series[1]};{colours}}}\n"
    style += _resource("page.css") + rules
    script_hash, style_hash = (b64encode(sha256(each.encode()).digest()).decode() for each in (script, style))
    policy = (
        f"default-src 'none'; img-src data:; style-src 'sha256-{style_hash}'; "
        f"script-src 'sha256-{script_hash}'; base-uri 'none'; form-action 'none'"
    )
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="generator" content="nn-explorer">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        '<link rel="icon" href="data:,">\n'
        f"<title>{escape(title)}</title>\n<style>{style}</style></head>\n"
        f"<body>{body}\n<script>{script}</script></body></html>\n"
    )


def _resource(name: str) -> str:
    return (RESOURCES / "web" / name).read_text("utf-8")


def _readings(step: Step, slider: Slider) -> dict[str, str]:
    """The quotes to show beside the slider, by their labels."""
    said = " ".join((step.task, *step.checks, *step.controls)) if step.task else step.caption
    wanted = {
        name: label
        for name, (label, cues) in READINGS.items()
        if len(slider.scenes) > 1 and any(cue in said for cue in cues)
    }
    if step.scene.has_classes:
        wanted.pop("worst", None)
    if slider.label == "Hidden units":
        wanted.pop("hidden", None)
    return {label: "{{" + name + "}}" for name, label in wanted.items()}


def _texts(step: Step, slider: Slider) -> Iterator[str]:
    """All that the page shows of a step. The speaker's notes are not among it."""
    yield from (step.name, step.caption, step.task, step.notice, step.answer)
    yield from (text for choice in step.choices for text in (choice.text, choice.reason))
    yield from _readings(step, slider).values()


class _Page:
    """Writes the sections, and collects the pictures and the style that they need."""

    def __init__(self, guided: bool) -> None:
        self.markup, self.rules, self._guided = Markup(), list[str](), guided
        self.pictures: dict[bytes, int] = {}
        """Each distinct one, with its index."""
        self._on_show: set[int] = set()

    def section(
        self, number: int, count: int, step: Step, slider: Slider, tiles: list[Tile], frames: list[Frame]
    ) -> str:
        def varying(html: Callable[[Frame], str]) -> str:
            """Each version once, marked with the slider's values at which it holds."""
            versions: dict[str, list[int]] = {}
            for index, frame in enumerate(frames):
                versions.setdefault(html(frame), []).append(index)
            if len(versions) == 1:
                return next(iter(versions))
            return "".join(
                f'<span data-at="{" ".join(map(str, at))}"{" hidden" * (slider.start not in at)}>'
                f"{each}</span>"
                for each, at in versions.items()
                if each
            )

        def filled(text: str, frame: Frame, terms: bool = False) -> str:
            numbers = dict.fromkeys(frames[slider.start].numbers, "–") | frame.numbers
            return self.markup.html(
                QUOTE.sub(lambda m: numbers.get(m[1], m[0]), text), terms and self._guided
            )

        def say(text: str, terms: bool = False) -> str:
            return varying(lambda frame: filled(text, frame, terms))

        parts = []
        if step.name:
            place = f'<p class="place">{number} of {count}</p>' if count > 1 and step.kind != "title" else ""
            level = 1 if step.kind == "title" else 2
            parts.append(f"{place}<h{level}>{say(step.name)}</h{level}>")
        if step.kind == "text":
            for bullets, lines in groupby(paragraphs(step.caption), itemgetter(1)):
                tag = "li" if bullets else "p"
                written = "".join(f"<{tag}>{say(line, True)}</{tag}>" for line, _ in lines)
                parts.append(f"<ul>{written}</ul>" if bullets else written)
        elif step.caption:
            parts.append(f"<p>{say(step.caption, True)}</p>")
        if tiles:
            panels = "".join(self._panel(f"p{number}-{k}", tile, slider) for k, tile in enumerate(tiles))
            readings = "".join(
                f"<span>{label} <b>{say(text)}</b></span>"
                for label, text in _readings(step, slider).items()
                if text[2:-2] in frames[slider.start].numbers
            )
            # Room for the longest value keeps the slider still while it is dragged.
            self.rules.append(f"#s{number}+.value{{min-width:{max(map(len, slider.texts))}ch}}")
            controls = _slider_html(number, slider, readings) + _turning_hint(slider, tiles)
            parts.append(f"<figure>{panels}{controls}</figure>")
        task = [f'<p><strong class="try">Try:</strong> {say(step.task, True)}</p>'] if step.task else []
        some = any(any(frame.met) for frame in frames) and len(frames) > 1
        if slider.stands_in and some:
            task.append(f'<p class="aside">On this page, use the slider “{escape(slider.label)}”.</p>')
        reached = [frame for frame in frames if frame.met and all(frame.met)]
        # The parts of a task may be met one after another, at different values.
        possible = all(map(any, zip(*(frame.met for frame in frames), strict=True)))
        if reached and len(frames) > 1:
            done = varying(
                lambda frame: (
                    f'<span class="done"><b>✓ Done.</b> {filled(step.notice, frame)}</span>' * all(frame.met)
                )
            )
            task.append(f'<div role="status">{done}</div>')
        elif not possible:
            task.append(
                f'<p class="aside">{"Part of this" if some else "This"} task needs the nn-explorer app. '
                f"{'Here, think it through and then read the answer.' * bool(step.answer)}</p>"
            )
        if step.choices:
            choices = "".join(
                f'<details class="{"right" if choice.right else "wrong"}">'
                f"<summary>{say(choice.text)}</summary>"
                f"<p><b>{'Right.' if choice.right else 'Not quite.'}</b> {say(choice.reason)}</p></details>"
                for choice in step.choices
            )
            task.append(f'<div class="choices" role="group" aria-label="Choose an answer">{choices}</div>')
        if step.answer:
            task.append(f"<details><summary>Show the answer</summary><p>{say(step.answer)}</p></details>")
        if task:
            parts.append(f'<div class="task">{"".join(task)}</div>')
        return f'\n<section id="step-{number}" class="{step.kind}">{"".join(parts)}</section>'

    def spare_pictures(self) -> str:
        """The pictures for the script. It finds those that are on show at first in their elements."""
        sources = [None if k in self._on_show else _source(webp) for webp, k in self.pictures.items()]
        return f'\n<script type="application/json" id="pictures">{json.dumps(sources)}</script>'

    def _panel(self, name: str, tile: Tile, slider: Slider) -> str:
        table: list[list[int]] = [[] for _ in slider.scenes]
        for (value, _), picture in sorted(tile.pictures.items()):
            table[value].append(self.pictures.setdefault(picture.webp, len(self.pictures)))
        self._on_show.add(first := table[slider.start][0])
        (width, height), (top, bottom) = tile.options.resolution, tile.rows
        self.rules.append(
            f"#{name}{{aspect-ratio:{width}/{bottom - top};"
            f"object-position:0 {100 * top / max(height - bottom + top, 1):.2f}%}}"
        )
        attributes = {
            "id": name,
            "class": tile.css_class,
            "alt": tile.descriptions[slider.start],
            "width": width,
            "height": height,
            "data-first": first,
            "data-alts": json.dumps(tile.descriptions),
            "data-pictures": json.dumps(table, separators=(",", ":")),
            "src": _source(tile.pictures[slider.start, 0].webp),
        }
        return "<img " + " ".join(f'{key}="{escape(str(value))}"' for key, value in attributes.items()) + ">"


def _slider_html(number: int, slider: Slider, readings: str) -> str:
    if len(slider.scenes) == 1:
        return ""
    return (
        f'<div class="slider"><label for="s{number}">{escape(slider.label)}</label>'
        f'<input id="s{number}" type="range" max="{len(slider.scenes) - 1}" value="{slider.start}" disabled '
        f'autocomplete="off" data-texts="{escape(json.dumps(list(slider.texts)))}">'
        f'<b class="value" aria-hidden="true">{escape(slider.texts[slider.start])}</b>'
        f'<span class="readings">{readings}</span></div>'
    )


def _turning_hint(slider: Slider, tiles: Sequence[Tile]) -> str:
    turning = sorted({value for tile in tiles for value, angle in tile.pictures if angle == ANGLES - 1})
    if not turning:
        return ""
    hint = "Drag the 3-D plot sideways to turn it."
    if len(turning) < len(slider.scenes):
        texts = [slider.texts[value] for value in turning]
        *others, last = (f"({text})" if ", " in text else text for text in texts)
        values = f"the nearest of {', '.join(others)} and {last}" if others else last
        hint += f" That moves the slider to {values}."
    return f'<figcaption class="aside" hidden>{escape(hint)}</figcaption>'


def _source(webp: bytes) -> str:
    return f"data:image/webp;base64,{b64encode(webp).decode()}"
