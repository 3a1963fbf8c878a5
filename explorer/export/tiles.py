"""Shares the room for a slide's figure among its scenes and their panels, on the stage and in files."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise
from math import ceil
from typing import NamedTuple

from msgspec.structs import replace

from explorer.document.document import Arrangement, Step
from explorer.document.scene import Scene
from explorer.export.slides import panels_of
from explorer.figures.marks import Figure, Rect
from explorer.figures.ranges import side_by_side
from explorer.figures.themes import Theme
from explorer.targets.formula import Formula
from explorer.topics.declaration import TileSpec
from explorer.topics.registry import VIEWS

LARGE = (0.6, 0.4)
"""The shares of a large panel, and of all the others."""
WIDE = 1.5
"""A view that wants this width is itself a row of plots."""
NARROWEST = 750
"""In a narrower figure, such as a phone's, labels and formulas get no smaller."""
NARROW_SLIDE = 1000
"""In a narrower figure, such as a 4:3 slide's, the maps beside a 3-D plot stand in one column."""
MAP_MARGINS = 130
"""The pixels beside a column of maps, for their axis and their colour bars."""
LABEL_COLUMN = 0.15
"""The share of a row that its label takes."""
LABEL_LINE, FORMULA_LINE = 1.5, 2.1
"""The heights kept for a label and for a formula, in sizes of the type."""
SHARED_VIEW = "window", "ranges", "show_target", "show_residual"
"""What scenes side by side have in common, apart from the camera, if their inputs are the same."""


class Tile(NamedTuple):
    scene: int
    """An index into `scenes_of(step)`."""
    view: str
    box: Rect


class FigureLayout(NamedTuple):
    tiles: list[Tile]
    labels: list[Rect]
    """One for each scene, unless they need none."""
    formulas: list[tuple[Formula, Rect]]
    text_size: float


def scenes_of(step: Step) -> list[Scene]:
    """The step's scene, and those beside it as it is seen: through its camera and, if they can be, zoomed."""
    return [step.scene, *(each.scene.with_view(**seen_like(each.scene, step.scene)) for each in step.beside)]


def typed_labels(step: Step) -> list[str]:
    return [text.strip() for text in (step.label, *(other.label for other in step.beside))]


def seen_like(scene: Scene, leader: Scene) -> dict[str, object]:
    """The fields of the leader's view that a scene beside it takes over."""
    shared = SHARED_VIEW if inputs_of(scene) == inputs_of(leader) else ()
    return {field: getattr(leader.view, field) for field in ("camera", *shared)}


def inputs_of(scene: Scene) -> tuple[object, ...]:
    """What a scene is plotted over. Scenes that agree in this can share their axes."""
    return scene.axis_names, scene.extent


def lay_out(step: Step, room: Rect, panels: tuple[str, ...] = ()) -> FigureLayout:
    """Places a step's panels, labels and formulas. Any `panels` replace the step's own."""
    layout = FigureLayout([], [], [], size := min(max(room.width, NARROWEST) / 50, room.height / 16))
    if step.kind != "figure":
        return layout

    def below(box: Rect, lines: float) -> tuple[Rect, Rect]:
        edge = round(box.top + lines * size)
        return box._replace(bottom=edge), box._replace(top=edge)

    scenes = scenes_of(step)
    targets = [
        each.target if step.show_formula and isinstance(each.target, Formula) else None for each in scenes
    ]
    if targets[0] and len(set(targets)) == 1:
        line, room = below(room, FORMULA_LINE)
        layout.formulas.append((targets[0], line))
    own_formulas = any(targets) and not layout.formulas
    # Where one model meets several targets, their formulas say all that a label would.
    told_apart = own_formulas and all(each.model == step.scene.model for each in scenes)
    labelled = step.beside and (any(typed_labels(step)) or not told_apart)
    names = panels or panels_of(step)
    boxes, arrangement = _scene_boxes(step, names, room)
    for index, (scene, target, box) in enumerate(zip(scenes, targets, boxes, strict=True)):
        if labelled and box.width == room.width:  # A row has more width to spare than height.
            line, box = _columns(box, [LABEL_COLUMN, 1 - LABEL_COLUMN])
            layout.labels.append(line)
        elif labelled:
            line, box = below(box, LABEL_LINE)
            layout.labels.append(line)
        if own_formulas:
            line, box = below(box, FORMULA_LINE)
            layout.formulas.extend([(target, line)] if target else [])
        own = panels_of(replace(step, scene=scene, panels=names)) if index else names
        layout.tiles.extend(Tile(index, *each) for each in tiles(own, scene, box, arrangement).items())
    return layout


def share_axes(drawn: Mapping[Tile, Figure], scenes: Sequence[Scene], theme: Theme) -> dict[Tile, Figure]:
    """Puts each view on the same axes and colours in all the scenes that have the same inputs."""
    groups: dict[object, list[Tile]] = {}
    for tile in drawn:
        groups.setdefault((tile.view, inputs_of(scenes[tile.scene])), []).append(tile)
    shared = dict(drawn)
    for group in groups.values():
        in_row = len({tile.box.top for tile in group}) == 1
        shared |= zip(group, side_by_side([drawn[tile] for tile in group], theme, in_row), strict=True)
    return shared


def _scene_boxes(step: Step, names: Sequence[str], room: Rect) -> tuple[list[Rect], Arrangement]:
    """Each scene's box, and the arrangement within it. A panel lines up with its like in the other scenes."""
    count, arrangement = 1 + len(step.beside), step.arrangement
    if count == 1:
        return [room], arrangement
    if arrangement == "auto" and len(names) == 1:
        only = tile_spec(names[0], step.scene)
        if only.curves and count == 4:
            arrangement = "grid"
        elif not only.curves and (only.strip or only.width >= WIDE):
            arrangement = "row"
    if arrangement == "row":
        return _rows(room, [1] * count), "row"
    if arrangement == "grid":
        return _grid(room, count), "row" if count > 2 else "grid"
    return _columns(room, [1] * count), "column" if arrangement == "auto" else arrangement


def tiles(
    names: Sequence[str], scene: Scene, room: Rect, arrangement: Arrangement = "auto"
) -> dict[str, Rect]:
    """Each panel's box, on whole pixels."""
    first, *rest = names
    match arrangement if rest else "row":
        case "row":
            boxes = _columns(room, [tile_spec(name, scene).width for name in names])
        case "column":
            specs = [tile_spec(name, scene) for name in names]
            boxes = _rows(room, [2 * each.strip or (0.7 if each.width >= WIDE else 1) for each in specs])
        case "grid":
            boxes = _grid(room, len(names))
        case "left":
            large, side = _columns(room, LARGE)
            return {first: large} | tiles(rest, scene, side, "column")
        case "top":
            large, below = _rows(room, LARGE)
            return {first: large} | tiles(rest, scene, below, "row")
        case _:
            return _automatic_tiles(names, scene, room)
    return dict(zip(names, boxes, strict=True))


def _automatic_tiles(names: Sequence[str], scene: Scene, room: Rect) -> dict[str, Rect]:
    """Wide, short views get strips beneath the others."""
    if set(names) == {"3d", "2d"} and room.width < NARROW_SLIDE and _has_three_maps(scene):
        maps = min(room.height / 3 + MAP_MARGINS, room.width / 2)
        widths = [maps if name == "2d" else room.width - maps for name in names]
        return dict(zip(names, _columns(room, widths), strict=True))
    strips = {name: share for name in names if (share := tile_spec(name, scene).strip)}
    if len(names) == 3 and (pair := _stacked_pair(names, scene)):
        strips = {name: share for name, share in strips.items() if name not in pair}
    elif len(names) == 2 and not any(tile_spec(name, scene).curves for name in names if name not in strips):
        # Above a deep strip, a square figure would be small and leave both sides empty.
        strips = {name: share for name, share in strips.items() if tile_spec(name, scene).always_strip}
    while strips and (len(strips) == len(names) or sum(strips.values()) > 0.5):
        del strips[max(strips, key=strips.__getitem__)]
    rest = [name for name in names if name not in strips]
    above, *below = _rows(room, [1 - sum(strips.values()), *strips.values()])
    columns = _group_columns(rest, scene)
    widths = [max(tile_spec(name, scene).width for name in column) for column in columns]
    boxes = dict(zip(strips, below, strict=True))
    for column, box in zip(columns, _columns(above, widths), strict=True):
        heights = [0.75 if tile_spec(name, scene).strip else 1 for name in column]
        boxes |= zip(column, _rows(box, heights), strict=True)
    return {name: boxes[name] for name in names}


def _has_three_maps(scene: Scene) -> bool:
    return bool(scene.function) and scene.view.show_target and scene.view.show_residual


def tile_spec(name: str, scene: Scene) -> TileSpec:
    tile = VIEWS[name].tile
    return tile(scene) if callable(tile) else tile


def _stacked_pair(names: Sequence[str], scene: Scene) -> list[str]:
    """The two panels that can share a column, upper first, if there are any."""
    if "network" in names and "equations" in names and tile_spec("equations", scene).strip:
        return ["network", "equations"]
    if "network" in names and "table" in names and len(scene.domain) <= 2:
        return ["network", "table"]
    if {"3d", "2d", "network"} == set(names) and scene.function:
        return ["network", "2d"]  # The three maps lie in a row, and leave the surface the whole height.
    curves = [name for name in names if tile_spec(name, scene).curves]
    return curves[-2:] if len(curves) > 1 else []


def _group_columns(names: list[str], scene: Scene) -> list[list[str]]:
    """Groups the panels into columns, from the left."""
    if set(names) == {"2d", "network", "proof", "table"}:  # In a grid, the square would be tiny.
        return [["2d"], ["network", "proof"], ["table"]]
    if len(names) > 3:
        across = -(-len(names) // max(2, round(len(names) ** 0.5)))
        return [names[k::across] for k in range(across)]
    if len(names) < 3 or not (low := _stacked_pair(names, scene)):
        return [[name] for name in names]
    return [low if name == low[0] else [name] for name in names if name != low[1]]


def _grid(room: Rect, count: int) -> list[Rect]:
    """Equal boxes, row by row."""
    across = ceil(count**0.5)
    return [box for row in _rows(room, [1] * ceil(count / across)) for box in _columns(row, [1] * across)][
        :count
    ]


def _columns(room: Rect, shares: Sequence[float]) -> list[Rect]:
    return [
        room._replace(left=left, right=right)
        for left, right in _split_interval(room.left, room.right, shares)
    ]


def _rows(room: Rect, shares: Sequence[float]) -> list[Rect]:
    return [
        room._replace(top=top, bottom=bottom)
        for top, bottom in _split_interval(room.top, room.bottom, shares)
    ]


def _split_interval(start: float, end: float, shares: Sequence[float]) -> list[tuple[int, int]]:
    sums = accumulate(shares, initial=0.0)
    return list(pairwise(round(start + (end - start) * each / sum(shares)) for each in sums))
