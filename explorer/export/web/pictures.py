"""Draws a step's panels at each value of its slider, and its 3-D panels from all around.

Each panel is a picture of its own. So panels can stack on a phone, and only 3-D ones are drawn at each angle.
"""

import dataclasses
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from PIL import Image

from explorer.document.document import Step
from explorer.document.scene import Scene
from explorer.engine.jobs import ErrorSearch
from explorer.export.alt_text import alt_text
from explorer.export.render import pixels
from explorer.export.request import ExportOptions
from explorer.export.slides import panels_of
from explorer.export.step_figure import compose_step, step_figures
from explorer.export.tiles import WIDE as ROW_OF_PLOTS
from explorer.export.tiles import tile_spec
from explorer.export.web.sliders import Slider
from explorer.figures.marks import Drawing, Figure, Plots, Space, Spaces
from explorer.figures.ranges import Ranges
from explorer.figures.themes import THEMES
from explorer.processes import ProcessPool
from explorer.topics.checks import is_met
from explorer.topics.live_numbers import QUOTE, fill_numbers
from explorer.work import Work, within

NARROW, MEDIUM, WIDE, STRIP = (5.0, 4.2), (6.4, 4.2), (10.4, 4.4), (10.4, 2.2)
"""In inches: a panel on a phone or beside another, a lone plot, a whole row, and a low row below others."""
NARROW_DPI, MEDIUM_DPI, WIDE_DPI, QUALITY = 168, 160, 132, 72
TEXT_SIZES = 12, 10, 9
"""In points, for a narrow panel of one plot, of two, and of more."""
ANGLES = 18
"""The number of views in a full turn."""
MOST_TURNS = 4
"""A step's 3-D panels turn at no more of the slider's values than this."""
PLOT_SQUEEZE, DIAGRAM_SQUEEZE = 3, 1.25
"""The most by which a shared x axis may make each narrower."""
MARGIN = 10
"""Rows of blank pixels that are kept above and below what is drawn."""


class Picture(NamedTuple):
    webp: bytes
    top: int
    bottom: int
    """The rows between which anything is drawn."""


@dataclass
class Tile:
    """One panel, at one size."""

    step: Step
    options: ExportOptions
    css_class: str = ""
    """It is "phone" or "laptop" if it is not for both, and "medium" if it is as wide as the text."""
    turns: bool = False
    descriptions: list[str] = field(default_factory=list)
    """For each value of the slider, in words for those who cannot see it."""
    pictures: dict[tuple[int, int], Picture] = field(default_factory=dict)
    """By the index of the slider's value, and of the angle."""

    @property
    def rows(self) -> tuple[int, int]:
        """The rows between which any of its pictures has something."""
        top = min(each.top for each in self.pictures.values()) - MARGIN
        bottom = max(each.bottom for each in self.pictures.values()) + MARGIN
        return max(top, 0), min(bottom, self.options.resolution[1])


class Frame(NamedTuple):
    """What a step says at one value of its slider."""

    numbers: dict[str, str]
    """The value of each quote, if the scene has it."""
    met: tuple[bool, ...]
    """Whether each check holds."""


class Turn(NamedTuple):
    """A step's 3-D panels from all around, at one more value of its slider. It is not yet drawn."""

    rank: int
    """How many of the step's values are of more interest."""
    size: int
    """In bytes, roughly."""
    draw: Callable[[], Work[None]]


def draw_frames(
    step: Step,
    slider: Slider,
    texts: Sequence[str],
    options: ExportOptions,
    pool: ProcessPool,
) -> Work[tuple[list[Tile], list[Frame], list[Turn]]]:
    """Draws the panels on axes that stand still, and finds the numbers that the texts quote.

    3-D panels turn at the step's own value. It also gives the turns to add if the page has room for them.
    """
    tiles = (yield from _tiles(step, options)) if step.kind == "figure" else []
    quotes = dict.fromkeys(quote for text in texts for quote in QUOTE.findall(text))
    # The search for the worst error costs more than a picture, and only adds a ring to it.
    searched = len(slider.scenes) == 1 or bool(re.search(r"\b(worst|wrong)\b", " ".join(texts)))
    # The reader can turn a figure at any time, so that part of a task is not looked for.
    checks = [check for check in step.checks if not re.search(r"view\.camera(\.azimuth|\}\})", check)]

    def compute(scene: Scene) -> Work[tuple[list[list[Figure]], Frame]]:
        search = ErrorSearch(scene.plotted if searched or scene.samples else replace(scene, target=None))
        drawn, numbers, met = [], {}, []
        for tile in tiles:
            drawn.append((yield from step_figures(replace(tile.step, scene=scene), tile.options, search)))
        for quote in quotes:
            if (number := (yield from fill_numbers(typed := "{{" + quote + "}}", scene))) != typed:
                numbers[quote] = number
        for check in checks:
            met.append((yield from is_met(check, scene, step.scene)))
        return drawn, Frame(numbers, tuple(met))

    found: list[tuple[list[list[Figure]], Frame]] = []
    yield from within(0, 0.4, pool.map(compute, slider.scenes, found.append))
    frames = [frame for _, frame in found]
    figures = [_on_same_axes([drawn[k] for drawn, _ in found], options) for k in range(len(tiles))]
    for tile, own in zip(tiles, figures, strict=True):
        for scene, drawn in zip(slider.scenes, own, strict=True):
            tile.descriptions.append(alt_text(replace(tile.step, scene=scene), tile.options.panels, drawn))

    def render(views: Sequence[tuple[int, int, int]]) -> Work[None]:
        """Each view is the index of a tile, of a value and of an angle."""
        places = iter(views)

        def keep(picture: Picture) -> None:
            k, value, angle = next(places)
            tiles[k].pictures[value, angle] = picture

        jobs = [
            (figures[k][value], replace(tiles[k].step, scene=slider.scenes[value]), tiles[k].options, angle)
            for k, value, angle in views
        ]
        return pool.map(_picture, jobs, keep)

    yield from within(0.4, 0.7, render([(k, v, 0) for k in range(len(tiles)) for v in range(len(frames))]))
    solid, turns = [k for k, tile in enumerate(tiles) if tile.turns], list[Turn]()
    for rank, value in enumerate(_by_interest(slider, frames)[:MOST_TURNS] if solid else ()):
        views = [(k, value, angle) for k in solid for angle in range(1, ANGLES)]
        size = sum(len(tiles[k].pictures[value, 0].webp) for k, _, _ in views)
        turns.append(Turn(rank, size, partial(render, views)))
    if turns:
        yield from within(0.7, 1, turns[0].draw())
    return tiles, frames, turns[1:]


def size_of(tiles: Sequence[Tile]) -> int:
    """The bytes of their distinct pictures."""
    return sum(map(len, {each.webp for tile in tiles for each in tile.pictures.values()}))


def _tiles(step: Step, options: ExportOptions) -> Work[list[Tile]]:
    """Panels go in pairs. One that needs a whole row is drawn twice: wide, and for a phone."""
    names, tiles = options.panels or panels_of(step), []
    specs = [tile_spec(name, step.scene) for name in names]
    narrow = [k for k, spec in enumerate(specs) if spec.width <= ROW_OF_PLOTS and not step.beside]
    paired = narrow[: len(narrow) // 2 * 2]
    for index, name in enumerate(names):
        alone = replace(step, show_formula=step.show_formula and not index)
        own = replace(options, panels=(name,), size=NARROW, dpi=NARROW_DPI, text_size=TEXT_SIZES[0], title="")
        first, *_ = yield from step_figures(alone, own, ErrorSearch(replace(step.scene, target=None)))
        turns = isinstance(first, Space | Spaces)
        plots = first.plots if isinstance(first, Plots) else first.spaces if isinstance(first, Spaces) else ()
        parts = max(len(plots), 1) * (1 + len(step.beside))
        small = replace(own, text_size=TEXT_SIZES[min(parts, len(TEXT_SIZES)) - 1])
        if index in paired or (index in narrow and isinstance(first, Space)):
            tiles.append(Tile(alone, small, turns=turns))
            continue
        if narrow == [0] and len(names) == 1 and 0 < len(plots) <= 2 and not turns:
            tiles.append(Tile(alone, replace(own, size=MEDIUM, dpi=MEDIUM_DPI), "medium"))
            continue
        wide = replace(own, size=STRIP if index and specs[index].strip else WIDE, dpi=WIDE_DPI)
        tiles.append(Tile(alone, wide, "laptop", turns))
        # A phone has room for scenes one above the other.
        stacked = replace(alone, arrangement="row")
        height = NARROW[1] * max(0.75 * (1 + len(step.beside)), 1.4 if parts > 2 or turns else 1)
        tiles.append(Tile(stacked, replace(small, size=(NARROW[0], height)), "phone", turns))
    return tiles


def _on_same_axes(frames: Sequence[list[Figure]], options: ExportOptions) -> Sequence[list[Figure]]:
    """Unless that would squeeze some figure, as when the slider sets the length of an axis."""
    if len(frames) == 1:
        return frames
    ranges = Ranges(THEMES[options.theme])
    for drawn in frames:
        ranges.apply(drawn)
    ranges.recolour = True
    shared = [ranges.apply(drawn) for drawn in frames]
    pairs = (zip(before, after, strict=True) for before, after in zip(frames, shared, strict=True))
    return frames if any(_is_squeezed(*pair) for drawn in pairs for pair in drawn) else shared


def _is_squeezed(before: Figure, after: Figure) -> bool:
    if isinstance(before, Drawing) and isinstance(after, Drawing):
        return bool(np.ptp(after.x) > DIAGRAM_SQUEEZE * np.ptp(before.x))
    if isinstance(before, Plots) and isinstance(after, Plots):
        pairs = zip(before.plots, after.plots, strict=True)
        return any(np.ptp(wide.x.range) > PLOT_SQUEEZE * np.ptp(own.x.range) for own, wide in pairs)
    return False


def _by_interest(slider: Slider, frames: Sequence[Frame]) -> list[int]:
    """The step's own value, the nearest that does the task, and then whichever is farthest from those."""
    rest = sorted(range(len(frames)), key=lambda k: abs(k - slider.start))
    rest.sort(key=lambda k: (k != slider.start, -sum(frames[k].met)))
    chosen = [rest.pop(0), *[k for k in rest if any(frames[k].met)][:1]]
    while rest := [k for k in rest if k not in chosen]:
        chosen.append(max(rest, key=lambda k: min(abs(k - each) for each in chosen)))
    return chosen


def _picture(job: tuple[Sequence[Figure], Step, ExportOptions, int]) -> Work[Picture]:
    drawn, step, options, angle = job
    page = compose_step([_turned(figure, 360 * angle / ANGLES) for figure in drawn], step, options)
    yield None
    image, file = pixels(page, options), BytesIO()
    packed = image.view(np.uint32)[..., 0]
    inked = np.flatnonzero((packed != packed[0, 0]).any(axis=1)).tolist() or [0]
    Image.fromarray(image).convert("RGB").save(file, "webp", quality=QUALITY, method=2)
    return Picture(file.getvalue(), inked[0], inked[-1] + 1)


def _turned(figure: Figure, degrees: float) -> Figure:
    def turn(space: Space) -> Space:
        camera = replace(space.camera, azimuth=space.camera.azimuth + degrees)
        return dataclasses.replace(space, camera=camera)

    if isinstance(figure, Spaces):
        return Spaces(tuple(map(turn, figure.spaces)))
    return turn(figure) if isinstance(figure, Space) else figure
