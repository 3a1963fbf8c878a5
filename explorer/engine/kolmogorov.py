"""The views of Kolmogorov networks, and of the lookup table that gives their idea."""

from collections.abc import Callable

from explorer.constructions.kolmogorov import Kolmogorov
from explorer.document.document import Scene
from explorer.document.lookups import entries
from explorer.engine.jobs import Request, Result, Results
from explorer.engine.kinds import Kind
from explorer.figures.kolmogorov import functions, koppen, lookup, squares
from explorer.figures.marks import Figure
from explorer.figures.subject import Subject


def has_patterns(scene: Scene) -> bool:
    return isinstance(scene.model.recipe, Kolmogorov) and len(scene.domain) == 2


def has_lookup(scene: Scene) -> bool:
    return entries(scene) is not None


def _job(draw: Callable[[Subject], Figure]) -> Callable[[Request], Results]:
    def job(request: Request) -> Results:
        yield Result(request, draw(request.subject))

    return job


_LOOKUP, _PATTERNS = (has_lookup, "a lookup table"), (has_patterns, "a Kolmogorov network")
VIEWS = {
    "lookup-table": Kind("Table f", _job(lookup.table), *_LOOKUP),
    "lookup-map": Kind("Map to r", _job(lookup.numbering), *_LOOKUP),
    "lookup-g": Kind("Function g", _job(lookup.curve), *_LOOKUP),
    "staircases": Kind("Inner functions ψ", _job(functions.staircases), *_PATTERNS),
    "squares": Kind("Squares and gaps", _job(squares.squares), *_PATTERNS),
    "outer": Kind("Outer function g", _job(functions.outer), *_PATTERNS),
    "pattern": Kind("One pattern", _job(squares.surface), *_PATTERNS),
    "koppen": Kind("Exact inner function", _job(koppen.koppen), *_PATTERNS),
}
