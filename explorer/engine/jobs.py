"""One job for each view: a Request in, Results out, coarse to fine."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from explorer.analysis.error import Error, search
from explorer.analysis.sampling import field, mesh_axis, profile
from explorer.document.document import Scene
from explorer.figures.curves import curves
from explorer.figures.maps import arrangement, maps
from explorer.figures.marks import Figure
from explorer.figures.subject import Subject
from explorer.figures.surfaces import surfaces
from explorer.figures.themes import Theme

PREVIEW = 128
MESH = 256


class Study:
    """The search for a scene's worst error. Each job that needs it moves it on, and all share the answer."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._search: Iterator[Error | None] | None = None
        self.error: Error | None = None

    @property
    def final(self) -> Error | None:
        return self.error if self.error and self.error.final else None

    def advance(self) -> bool:
        """Does a slice of the search, and says whether there was any left."""
        scene = self._scene
        if self.final or not scene.target:
            return False
        # Taken out while it runs: a search that raises must start again, and so raise for the next job too.
        steps, self._search = self._search or search(scene.network, scene.target, scene.domain), None
        self.error = next(steps) or self.error
        self._search = steps
        return True


@dataclass(frozen=True)
class Request:
    scene: Scene
    study: Study
    theme: Theme
    size: tuple[int, int]
    ratio: float = 1
    """Device pixels to one of `size`."""
    preview: bool = False
    """Whether to start with a quick, coarse result."""
    exact: bool = True
    """Whether to go on to the exact one."""

    @property
    def subject(self) -> Subject:
        return Subject(self.scene, self.scene.network, self.theme, self.size, self.study.final)

    @property
    def passes(self) -> list[bool]:
        """For each pass, whether it is the exact one."""
        return [False] * self.preview + [True] * self.exact


@dataclass(frozen=True)
class Result:
    request: Request
    value: Any
    preview: bool = False
    detail: Any = None


Results = Iterator[Result | None]


def flat_job(request: Request) -> Results:
    """The 2-D plot."""
    scene, subject = request.scene, request.subject
    draw: Callable[[Subject], Figure]
    for exact in request.passes:
        if len(scene.domain) == 1:
            columns = max(round(request.size[0] * request.ratio), 64)
            line = profile(subject.network, scene.target, scene.window[0], columns, exact)
            draw, exact = partial(curves, profile=line), line.exact
        else:
            shape = (max(round(arrangement(subject)[1] * request.ratio) * exact, PREVIEW),) * 2
            for image in field(
                subject.network, scene.target, scene.window, shape, exact, output=subject.output
            ):
                if image is None:
                    yield None
                else:
                    draw = partial(maps, field=image)
        yield Result(request, draw(subject), preview=not exact)
        if exact:
            break
    yield from _with_worst_error(request, subject, draw)


def solid_job(request: Request) -> Results:
    """The 3-D plot."""
    subject = request.subject
    for exact in request.passes:
        xs, ys = (
            mesh_axis(subject.network, axis, interval, MESH if exact else PREVIEW)
            for axis, interval in enumerate(request.scene.window)
        )
        draw = partial(surfaces, xs=xs, ys=ys, z=subject.network.on_grid(xs, ys)[..., subject.output])
        yield Result(request, draw(subject), preview=not exact)
    yield from _with_worst_error(request, subject, draw)


def error_job(request: Request) -> Results:
    """Gives the network, with its Error as the detail: an estimate first, if there is no final one yet."""
    network, study = request.scene.network, request.study
    while not study.error and study.advance():
        yield None
    yield Result(request, network, bool(study.error and not study.final), study.error)
    if request.exact and not study.final:
        while study.advance():
            yield None
        yield Result(request, network, detail=study.error)


def readout_job(request: Request, point: tuple[float, ...]) -> Results:
    """The values at one point: the target's, or None, and the network's."""
    scene, subject, axes = request.scene, request.subject, [[x] for x in point]
    target = scene.target and float(scene.target.on_grid(*axes).ravel()[subject.output])
    yield Result(request, (point, target, float(subject.network.on_grid(*axes).ravel()[subject.output])))


def _with_worst_error(request: Request, subject: Subject, draw: Callable[[Subject], Figure]) -> Results:
    if request.exact and request.scene.target and not subject.error:
        while request.study.advance():
            yield None
        yield Result(request, draw(replace(subject, error=request.study.final)))
