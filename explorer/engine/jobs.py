"""What every job takes and gives: a Request in, Results out, coarse to fine."""

from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass, replace
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any

from explorer.analysis.error import Error, search
from explorer.analysis.scores import Score, scoring
from explorer.document.scene import Scene
from explorer.engine.region_search import RegionSearch
from explorer.errors import InputError
from explorer.figures.context import PlotContext
from explorer.figures.marks import Figure
from explorer.figures.samples import subset
from explorer.figures.slices import on_plot
from explorer.figures.themes import Theme
from explorer.targets.data import Data
from explorer.targets.target import Continuum

if TYPE_CHECKING:
    from explorer.analysis.proof import Proof


class ErrorSearch:
    """The search for a scene's worst error. Each job that needs it moves it on, and all share the answer."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._search: Iterator[Error | Score | None] | None = None
        self.error: Error | None = None
        self._proving: Iterator[Proof | None] | None = None
        self.proof: Proof | None = None
        self.score: Score | None = None
        self.fault = ""
        """Why the search cannot go on, such as an output that overflows."""
        self._region_search: tuple[object, RegionSearch] | None = None

    def region_search(self, scene: Scene) -> RegionSearch | None:
        """The search for linear regions, in a view of the scene that shows them."""
        if scene.view.regions == "off" or not scene.network.outputs:
            return None
        place = scene.axes, scene.fixed, scene.plane, scene.window
        if not self._region_search or self._region_search[0] != place:
            self._region_search = place, RegionSearch(on_plot(scene), scene.window)
        return self._region_search[1]

    @property
    def final(self) -> Error | None:
        return self.error if self.error and self.error.final else None

    def finish(self, prove: bool = False) -> Generator[None, None, None]:
        """Runs the search, and the proof if asked, to the end. Yields between slices of work."""
        while self.prove() if prove else self.advance():
            yield None

    def advance(self) -> bool:
        """Does a slice of the search, and says whether there was any left."""
        scene = self._scene
        if self.final or self.fault or not scene.target or (scene.samples and not len(scene.samples.points)):
            return False
        network = scene.network
        if not network.outputs:
            return False
        # Taken out while it runs: a search that raises must start again, and so raise for the next job too.
        steps, self._search = self._search or _iter_errors(scene), None
        try:
            if isinstance(found := next(steps), Score):
                self.score, found = found, found.error
            self.error = found or self.error
        except InputError as fault:
            self.error, self.fault = None, str(fault)
        self._search = steps
        return True

    def prove(self) -> bool:
        """Like `advance`, but goes on to the proof. A worse point that it meets becomes the error's."""
        scene, error = self._scene, self.final
        if not error:
            return self.advance()
        if self.proof or not scene.function:
            return False
        steps = self._proving or _iter_proof(scene, scene.function, error)
        self._proving = None
        try:
            proof = next(steps)
        except InputError as fault:
            self.error, self.fault = None, str(fault)
            return True
        # A gain that no figure would show is not worth drawing the plots again.
        if proof and proof.seen > error.worst * (1 + 1e-4):
            self.error = replace(error, worst=proof.seen, at=proof.at, output=proof.output)
        self.proof, self._proving = proof, None if proof else steps
        return True


def built_proof(scene: Scene, known: Error) -> "Proof | None":
    """The proof that comes with the network's construction, if any. Boxes could not follow so many pieces."""
    from explorer.analysis.proof import Proof

    bound = scene.model.recipe.proven_bound(scene.target, scene.domain) if scene.model.recipe else inf
    return Proof(bound, known.worst, known.at, True, output=known.output) if bound < inf else None


def _iter_proof(scene: Scene, target: Continuum, known: Error) -> "Iterator[Proof | None]":
    """Proves a bound near the worst error, and then tightens it if it is still above the ε asked for."""
    from explorer.analysis.proof import iter_proof

    if built := built_proof(scene, known):
        yield built
        return
    prove = partial(iter_proof, scene.network, target, scene.domain, known=known)
    proof = None
    for found in prove():
        proof = found
        yield None
    wanted = scene.tolerance
    if proof and proof.tight and wanted and proof.seen <= wanted < proof.bound:
        for closer in prove(enough=wanted):
            proof = replace(proof, bound=min(closer.bound, proof.bound)) if closer else proof
            yield None
    yield proof


def _iter_errors(scene: Scene) -> Iterator[Error | Score | None]:
    """Yields ever better measures of the error.

    It is no method, since while suspended it would keep its ErrorSearch and the network from being freed.
    """
    if scene.function:
        yield from search(scene.network, scene.function, scene.domain)
    elif data := scene.samples:
        if isinstance(data, Data) and len(rows := subset(len(data.points))) < len(data.points):
            # The worker takes no other request until there is an estimate.
            some = Data(data.points[rows], data.values[rows], data.variables)
            yield replace((yield from scoring(scene.network, some, scene.fixed)).error, final=False)
        yield (yield from scoring(scene.network, data, scene.fixed))


@dataclass(frozen=True)
class Request:
    scene: Scene
    error_search: ErrorSearch
    theme: Theme
    size: tuple[int, int]
    ratio: float = 1
    """Device pixels to one of `size`."""
    preview: bool = False
    """Whether to start with a quick, coarse result."""
    exact: bool = True
    """Whether to go on to the exact one."""
    editing: bool = False
    """Whether it is for a panel in which the scene is edited, rather than for an audience."""

    @property
    def context(self) -> PlotContext:
        return PlotContext(
            self.scene,
            self.scene.network,
            self.theme,
            self.size,
            self.error_search.final,
            self.error_search.score,
            self.editing,
        )

    @property
    def passes(self) -> list[bool]:
        """For each pass, whether it is the exact one."""
        return [exact for exact, wanted in ((False, self.preview), (True, self.exact)) if wanted]


@dataclass(frozen=True)
class Result:
    request: Request
    value: Any
    preview: bool = False
    detail: Any = None


Results = Iterator[Result | None]


def immediate_job(draw: Callable[[PlotContext], Figure]) -> Callable[[Request], Results]:
    """The job of a figure that is quick enough to need no preview."""

    def job(request: Request) -> Results:
        yield Result(request, draw(request.context))

    return job
