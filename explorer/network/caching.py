"""Remembers what was worked out from a network, without keeping the network alive."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import ref

from explorer.network.network import Network

P = ParamSpec("P")
R = TypeVar("R")


def cached_by_network(
    size: int,
) -> Callable[[Callable[Concatenate[Network, P], R]], Callable[Concatenate[Network, P], R]]:
    """As `lru_cache`, but a result goes when its network does. A large one takes hundreds of megabytes."""

    def decorate(function: Callable[Concatenate[Network, P], R]) -> Callable[Concatenate[Network, P], R]:
        # Each change of it is a single step, so threads need no lock, which a dying network could not take.
        results: dict[tuple[Any, ...], R] = {}

        def forget(gone: ref[Network]) -> None:
            for key in results.copy():
                if key[0] is gone:
                    results.pop(key, None)

        @wraps(function)
        def cached(network: Network, /, *args: P.args, **kwargs: P.kwargs) -> R:
            key = ref(network, forget), args, *kwargs.items()
            try:
                result = results.pop(key)
            except KeyError:
                result = function(network, *args, **kwargs)
            if result is not network:
                results[key] = result
            for old in list(results.copy())[:-size]:
                results.pop(old, None)
            return result

        return cached

    return decorate
