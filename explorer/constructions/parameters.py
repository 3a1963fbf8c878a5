"""A recipe declares each parameter once; sliders, the command line and the file all read that."""

from dataclasses import dataclass
from functools import cache
from numbers import Integral, Real
from typing import Annotated, Literal, get_args, get_origin, get_type_hints

from msgspec import Struct

from explorer.errors import InputError

ANY_INPUTS, SEVERAL_INPUTS = range(1, 2**31), range(2, 2**31)
ONE_INPUT, TWO_INPUTS = range(1, 2), range(2, 3)


@dataclass(frozen=True)
class Parameter:
    """Goes in a field's `Annotated[…]`. Numbers have a range; a bool is a switch, a Literal a choice."""

    label: str
    help: str
    low: float = 0
    high: float = 1
    log: bool = False
    inputs: range = ANY_INPUTS
    """The numbers of inputs for which it has a meaning."""


@cache
def declared(recipe: type) -> dict[str, tuple[type | tuple[str, ...], Parameter]]:
    """Each parameter's kind (int, float, bool or the choices) and declaration, by field name."""
    found = {}
    for name, hint in get_type_hints(recipe, include_extras=True).items():
        if get_origin(hint) is Annotated:
            kind, parameter = get_args(hint)
            found[name] = (get_args(kind) if get_origin(kind) is Literal else kind, parameter)
    return found


def check_declared(settings: Struct) -> None:
    """Raises InputError unless each declared field is among its choices, or within its range."""
    for name, (kind, parameter) in declared(settings.__class__).items():
        value, low, high = getattr(settings, name), parameter.low, parameter.high
        if isinstance(kind, tuple):
            if value not in kind:
                raise InputError(f"Unknown {name} {value!r}. Choose from {', '.join(kind)}.")
        elif kind is bool:
            if value not in (False, True):
                raise InputError(f"{parameter.label} must be True or False, not {value!r}.")
        elif not (issubclass(type(value), Integral if kind is int else Real) and low <= value <= high):
            number = "a whole number" if kind is int else "a number"
            raise InputError(f"{parameter.label} must be {number} from {low:,} to {high:,}, not {value!r}.")
