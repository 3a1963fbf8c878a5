"""BLAS threads slow products as small as ours, and would make a run depend on the number of cores."""

from contextlib import AbstractContextManager
from functools import cache
from typing import Any


def one_thread() -> AbstractContextManager[object]:
    limit: AbstractContextManager[object] = _libraries().limit(limits=1)
    return limit


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401  It brings a BLAS of its own.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
