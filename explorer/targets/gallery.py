"""Ready-made targets."""

from functools import cache

import msgspec

from explorer.arrays import Domain
from explorer.resources import RESOURCES
from explorer.targets.domain import parse_domain


class Example(msgspec.Struct, frozen=True):
    name: str
    formula: str
    domain: Domain
    count: int
    """A number of towers per axis that suits it."""


@cache
def gallery() -> tuple[Example, ...]:
    entries = msgspec.toml.decode((RESOURCES / "gallery.toml").read_bytes())["example"]
    return tuple(Example(**entry | {"domain": parse_domain(entry["domain"])}) for entry in entries)
