"""How a step's panels share a slide, on the stage and in decks alike."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

from explorer.document.scene import Scene
from explorer.figures.plot3d.projection import Rect

_CURVES = {"loss", "race", "candidates", "scaling", "curse", "shapes-errors", "lookup-g", "outer"}
_WIDTHS = {"table": 0.7, "3d": 1.15, "network": 1.1, "anatomy": 1.8, "folding": 1.6, "comparison": 1.6}
_WIDTHS |= {"surfaces": 1.5, "shapes": 1.6, "shapes-3d": 1.6, "units": 1.4, "functions": 1.4, "loss": 0.9}
"""Beside a panel of width 1."""
FEW_EQUATIONS = 4


def tiles(names: Sequence[str], scene: Scene, room: Rect) -> dict[str, Rect]:
    """Each panel's box, on whole pixels. Wide, short views get strips beneath the others."""
    strips = {name: share for name in names if (share := _strip(name, scene))}
    if len(names) == 3 and (pair := _pair(names, scene)):
        strips = {name: share for name, share in strips.items() if name not in pair}
    elif len(names) == 2 and not any(_is_curve(name, scene) for name in names if name not in strips):
        # Above a deep strip, a square figure would be small and leave both sides empty.
        strips = {name: share for name, share in strips.items() if name == "answer"}
    while strips and (len(strips) == len(names) or sum(strips.values()) > 0.5):
        del strips[max(strips, key=strips.__getitem__)]
    rest = [name for name in names if name not in strips]
    above, *below = _rows(room, [1 - sum(strips.values()), *strips.values()])
    columns = _group_columns(rest, scene)
    widths = [max(_width(name, scene) for name in column) for column in columns]
    boxes = dict(zip(strips, below, strict=True))
    for column, (left, right) in zip(columns, _cut(above.left, above.right, widths), strict=True):
        heights = [0.75 if _strip(name, scene) else 1 for name in column]
        boxes |= zip(column, _rows(above._replace(left=left, right=right), heights), strict=True)
    return {name: boxes[name] for name in names}


def _strip(name: str, scene: Scene) -> float:
    """The share of the height that a view needs if it may have all the width; 0 if it needs more."""
    if name == "equations" and (network := scene.model.network):
        lines = network.hidden_units + network.outputs
        return 0.08 * (lines + 1) if lines <= FEW_EQUATIONS else 0
    return {"answer": 0.24, "loss": 0.36, "shapes-table": 0.3}.get(name, 0)


def _is_curve(name: str, scene: Scene) -> bool:
    """Curves can be low and wide. Maps, solids and diagrams need their height."""
    return name in _CURVES or (name in ("2d", "residual") and len(scene.axes) == 1)


def _width(name: str, scene: Scene) -> float:
    if name == "2d" and len(scene.axes) > 1 and scene.function:
        return 1.5  # Maps of the target, the network and the residual.
    return _WIDTHS.get(name, 1.25 if _is_curve(name, scene) else 1)


def _pair(names: Sequence[str], scene: Scene) -> list[str]:
    """The two panels that can share a column, upper first, if there are any."""
    if "network" in names and "equations" in names and _strip("equations", scene):
        return ["network", "equations"]
    if "network" in names and "table" in names and len(scene.domain) <= 2:
        return ["network", "table"]
    if {"3d", "2d", "network"} == set(names) and scene.function:
        return ["network", "2d"]  # The three maps lie in a row, and leave the surface the whole height.
    curves = [name for name in names if _is_curve(name, scene)]
    return curves[-2:] if len(curves) > 1 else []


def _group_columns(names: list[str], scene: Scene) -> list[list[str]]:
    """Columns, from the left."""
    if set(names) == {"2d", "network", "proof", "table"}:  # In a grid, the square would be tiny.
        return [["2d"], ["network", "proof"], ["table"]]
    if len(names) > 3:
        across = -(-len(names) // max(2, round(len(names) ** 0.5)))
        return [names[k::across] for k in range(across)]
    if len(names) < 3 or not (low := _pair(names, scene)):
        return [[name] for name in names]
    return [low if name == low[0] else [name] for name in names if name != low[1]]


def _rows(room: Rect, shares: Sequence[float]) -> list[Rect]:
    return [room._replace(top=top, bottom=bottom) for top, bottom in _cut(room.top, room.bottom, shares)]


def _cut(start: float, end: float, shares: Sequence[float]) -> list[tuple[int, int]]:
    sums = accumulate(shares, initial=0.0)
    return list(pairwise(round(start + (end - start) * each / sum(shares)) for each in sums))
