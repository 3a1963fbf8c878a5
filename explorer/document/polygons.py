"""Edits of a target of polygons. Each raises InputError if an outline would cross itself."""

from math import floor, log10
from typing import NamedTuple

from explorer.constructions.half_planes import EdgeByEdge
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.targets.outlines import Corner, Outline
from explorer.targets.polygons import PolygonSet


class CornerIndex(NamedTuple):
    outline: int
    """The one after the last polygon is the unfinished one."""
    place: int


def polygons_of(scene: Scene) -> PolygonSet | None:
    """The target, if it is polygons and the plot is over their two inputs."""
    return scene.target if isinstance(scene.target, PolygonSet) and scene.axes == (0, 1) else None


def start_drawing(scene: Scene) -> Scene:
    """A scene whose target is polygons: its own, or none yet. A user's own network stays if it fits."""
    if isinstance(scene.target, PolygonSet):
        return scene.with_view(axes=())
    network, plane = scene.model.network, len(scene.domain) == 2 and not scene.samples
    if not (plane and network and network.outputs <= 1 and not scene.tolerance):
        scene = scene.with_training(question=None).with_model(Model(EdgeByEdge()))
    return scene.with_target(PolygonSet(), scene.domain if plane else EdgeByEdge.own_domain).with_view(
        axes=()
    )


def extend_outline(scene: Scene, point: tuple[float, ...]) -> Scene:
    """Adds a corner to the unfinished outline."""
    outlines = _outlines(scene)
    return insert_corner(scene, CornerIndex(len(outlines) - 1, len(outlines[-1])), point)


def close_outline(scene: Scene) -> Scene:
    if len((outlines := _outlines(scene))[-1]) < 3:
        raise InputError("A polygon needs at least three corners.")
    return _with_outlines(scene, [*outlines, ()])


def discard_outline(scene: Scene) -> Scene:
    return _with_outlines(scene, [*_outlines(scene)[:-1], ()])


def insert_corner(scene: Scene, index: CornerIndex, point: tuple[float, ...]) -> Scene:
    return _spliced(scene, index, 0, _corner_at(scene, point))


def move_corner(scene: Scene, index: CornerIndex, point: tuple[float, ...]) -> Scene:
    return _spliced(scene, index, 1, _corner_at(scene, point))


def remove_corner(scene: Scene, index: CornerIndex) -> Scene:
    """A triangle goes with any of its corners."""
    return _spliced(scene, index, 1)


def _outlines(scene: Scene) -> list[Outline]:
    assert isinstance(scene.target, PolygonSet)
    return [*scene.target.polygons, scene.target.unfinished]


def _corner_at(scene: Scene, point: tuple[float, ...]) -> Corner:
    """The nearest point of the domain, with no more digits than the window shows."""
    x, y = (
        min(max(round(value, -floor(log10((right - left) / 1000))) + 0.0, low), high)
        for value, (left, right), (low, high) in zip(point, scene.window, scene.domain, strict=False)
    )
    return x, y


def _spliced(scene: Scene, index: CornerIndex, removed: int, *added: Corner) -> Scene:
    outlines = _outlines(scene)
    own = outlines[index.outline]
    outlines[index.outline] = own[: index.place] + added + own[index.place + removed :]
    return _with_outlines(scene, outlines)


def _with_outlines(scene: Scene, outlines: list[Outline]) -> Scene:
    """A network that is built edge by edge gets all the new edges, so that it shows what was drawn."""
    target = PolygonSet(tuple(each for each in outlines[:-1] if len(each) >= 3), outlines[-1])
    if isinstance(scene.model.recipe, EdgeByEdge):
        scene = scene.with_recipe(EdgeByEdge())
    return scene.with_target(target, scene.domain)
