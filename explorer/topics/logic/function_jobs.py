"""The job of the gallery of Boolean functions."""

from functools import cache

import numpy as np

from explorer.analysis.separability import separation
from explorer.document.logic import table_of
from explorer.engine.jobs import Request, Result, Results
from explorer.topics.logic.functions import functions, shelves, table_by_number


def functions_job(request: Request) -> Results:
    """Gives the drawing, with its shelves as the detail."""
    two, three = (np.array([_is_separable(n, number) for number in range(2**2**n)]) for n in (2, 3))
    placed = shelves(two, three, request.size)
    yield Result(request, functions(placed, table_of(request.scene), request.theme), detail=placed)


def separable_count(inputs: int) -> int:
    """How many Boolean functions of so many inputs one unit can compute."""
    return sum(_is_separable(inputs, number) for number in range(2**2**inputs))


@cache
def _is_separable(inputs: int, number: int) -> bool:
    table = table_by_number(inputs, number)
    return separation(table.points, table.values).separable
