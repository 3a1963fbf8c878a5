"""The one error that users are meant to see."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """Bad input. The message names the cause, in words fit to show as they are."""


@contextmanager
def needing(package: str, files: str, instead: str) -> Iterator[None]:
    """Surrounds the import of a package that is not installed where it has no wheel."""
    try:
        yield
    except ModuleNotFoundError as error:
        if error.name != package.replace("-", "_"):
            raise
        raise InputError(
            f"Reading {files} needs the package {package}, which is not installed. "
            f"Install nn-explorer with Python 3.14, which brings it, or {instead}."
        ) from error


def print_error(cause: object) -> int:
    """Prints the cause of a failure on standard error, and returns the exit status for bad input."""
    print(f"nn-explorer: {cause}", file=sys.stderr)
    return 2
