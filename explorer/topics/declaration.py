"""What a topic declares: its views, the numbers that lessons may quote, and its keys in lesson files."""

from collections.abc import Callable, Generator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias, TypeVar

from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Results
from explorer.errors import InputError
from explorer.work import Work

T = TypeVar("T")
QuotedValue: TypeAlias = float | str
Computation: TypeAlias = Generator[None, None, T]
SceneKey: TypeAlias = Callable[[Scene, Any], Scene | Work[Scene]]
"""Applies a key of a lesson's scene. The annotation of its second parameter says what the key may hold."""


class TileSpec(NamedTuple):
    """The room that a view wants on a slide."""

    width: float = 1
    """Beside a panel of width 1."""
    strip: float = 0
    """The share of the height that it needs if it may have all the width; 0 if it needs more."""
    curves: bool = False
    """Whether it can be low and wide. Maps, solids and diagrams need their height."""
    always_strip: bool = False
    """Whether it is a strip even beneath a single square figure."""


CURVES = TileSpec(1.25, curves=True)


@dataclass(frozen=True)
class ViewSpec:
    """A figure that a scene can be drawn as: in a dock, in an export and on a slide."""

    title: str
    job: Callable[[Request], Results]
    applies: Callable[[Scene], bool] = lambda _: True
    needs: str = ""
    """What it takes to apply."""
    as_built: bool = False
    """Whether it shows the network as it was built, rather than as it is plotted."""
    throttle_ms: int = 0
    """Milliseconds between redraws during a drag."""
    tile: TileSpec | Callable[[Scene], TileSpec] = field(default_factory=TileSpec)


class NumberSpec(NamedTuple):
    """A number that a text may quote. It is computed from the scene and the words after its name."""

    compute: Callable[[Scene, str], QuotedValue | Computation[QuotedValue]]
    takes_words: bool = False
    uses_view: bool = False
    """Whether it depends on how the scene is looked at."""


@dataclass(frozen=True)
class TopicSpec:
    views: Mapping[str, ViewSpec]
    numbers: Mapping[str, NumberSpec] = field(default_factory=dict)
    scene_keys: Mapping[str, SceneKey] = field(default_factory=dict)
    keys_follow: str = "compare"
    """The shared key of a lesson's scene after which the topic's own take effect."""


def require(found: T | None, what: str) -> T:
    """Returns what a number is computed from, or raises InputError if the scene lacks it."""
    if found is None:
        raise InputError(f"This number needs {what}.")
    return found


def choose_word(choices: dict[Any, T], word: str) -> T:
    if word not in choices:
        raise InputError(f"There is no “{word}” here. Choose from {', '.join(choices)}.")
    return choices[word]
