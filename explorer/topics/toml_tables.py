"""From TOML tables to the app's own structs, with messages that say where a mistake is."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from explorer.errors import InputError

TomlTable: TypeAlias = dict[str, Any]
S = TypeVar("S", bound=Struct)
DEFAULT = "default"
"""TOML has no null. This value takes back what an earlier step set."""


@contextmanager
def prefix_errors(place: str) -> Iterator[None]:
    """Puts the place before the message of any mistake."""
    try:
        yield
    except (InputError, msgspec.DecodeError, msgspec.ValidationError) as error:
        raise InputError(f"{place}: {str(error).replace('`$.', '`')}") from error


def check_keys(keys: Collection[str], known: Collection[str]) -> None:
    if unknown := [key for key in keys if key not in known]:
        raise InputError(f"There is no “{unknown[0]}”. Choose from {', '.join(known)}.")


def merge_fields(struct: S, table: TomlTable) -> S:
    """Replaces the fields that the table names. A table within it changes a struct within, likewise."""
    fields = asdict(struct)
    check_keys(table, fields)
    for key, value in table.items():
        within = isinstance(fields[key], Struct) and isinstance(value, dict)
        fields[key] = merge_fields(fields[key], value) if within else value
    return msgspec.convert({key: value for key, value in fields.items() if value != DEFAULT}, type(struct))
