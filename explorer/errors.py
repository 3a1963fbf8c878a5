"""The one error that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message names the cause, in words fit to show as they are."""
