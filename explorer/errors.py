"""The one error that users are meant to see."""

import sys


class InputError(ValueError):
    """Bad input. The message names the cause, in words fit to show as they are."""


def print_error(cause: object) -> int:
    """Prints the cause of a failure on standard error, and returns the exit status for bad input."""
    print(f"nn-explorer: {cause}", file=sys.stderr)
    return 2
