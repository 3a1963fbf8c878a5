"""The views of Kolmogorov networks, and of the lookup table that gives their idea."""

from explorer.constructions.kolmogorov import Kolmogorov
from explorer.document.lookups import entries
from explorer.document.scene import Scene
from explorer.engine.jobs import at_once
from explorer.engine.view_spec import Kind
from explorer.topics.kolmogorov import functions, koppen, lookup, squares


def has_patterns(scene: Scene) -> bool:
    return isinstance(scene.model.recipe, Kolmogorov) and len(scene.domain) == 2


def has_lookup(scene: Scene) -> bool:
    return entries(scene) is not None


_LOOKUP, _PATTERNS = (has_lookup, "a lookup table"), (has_patterns, "a Kolmogorov network")
VIEWS = {
    "lookup-table": Kind("Table f", at_once(lookup.table), *_LOOKUP),
    "lookup-map": Kind("Map to r", at_once(lookup.numbering), *_LOOKUP),
    "lookup-g": Kind("Function g", at_once(lookup.curve), *_LOOKUP),
    "staircases": Kind("Inner functions ψ", at_once(functions.staircases), *_PATTERNS),
    "squares": Kind("Squares and gaps", at_once(squares.squares), *_PATTERNS),
    "outer": Kind("Outer function g", at_once(functions.outer), *_PATTERNS),
    "pattern": Kind("One pattern", at_once(squares.surface), *_PATTERNS),
    "koppen": Kind("Exact inner function", at_once(koppen.koppen), *_PATTERNS),
}
