"""BLAS threads slow products as small as ours, and would make a run depend on the number of cores."""

import os
import sys
from contextlib import AbstractContextManager
from functools import cache
from typing import Any


@cache
def one_thread_for_good() -> None:
    """Limits the libraries that are loaded, and those that are yet to be, without the time to load them."""
    os.environ.update(
        dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1")
    )
    if "numpy" in sys.modules:
        from threadpoolctl import threadpool_limits

        threadpool_limits(1)


def one_thread() -> AbstractContextManager[object]:
    limit: AbstractContextManager[object] = _libraries().limit(limits=1)
    return limit


@cache
def _libraries() -> Any:
    import scipy.linalg  # noqa: F401  It brings a BLAS of its own.
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()
