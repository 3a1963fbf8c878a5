"""The shapes to compare: the presets, and a parser for typed ones."""

import re
from collections.abc import Callable
from itertools import product

import numpy as np

from explorer.constructions.dense import parse_sizes
from explorer.constructions.towers import Towers
from explorer.document.model import Model
from explorer.document.scene import Scene
from explorer.document.shape_comparison import MOST_SHAPES, Sizes, format_sizes, parameters
from explorer.errors import InputError
from explorer.targets.gallery import gallery

MOST_PARAMETERS = 20_000
USUAL_TARGETS = {1: "Wavy ramp", 2: "Rolling slope"}
"""The gallery's target for work that needs so many inputs."""


def equal_counts(inputs: int, outputs: int) -> list[Sizes]:
    """One to four hidden layers of nearly even widths, whose parameter counts are as close as can be."""

    def by_count(depth: int) -> dict[int, Sizes]:
        ways = product((2, -2, 1, -1, 0), (2, -2, 1, -1, 0), range(5, 25))
        shapes = ((inputs, w + first, *[w] * (depth - 2), w + last, outputs) for first, last, w in ways)
        return {parameters(sizes): sizes for sizes in shapes}

    def with_width(width: int) -> list[Sizes]:
        count = parameters(shallow := (inputs, width, outputs))
        return [shallow, *(shapes[min(shapes, key=lambda n: abs(n - count))] for shapes in deep)]

    deep = [by_count(depth) for depth in (2, 3, 4)]
    return min(map(with_width, range(40, 90)), key=lambda shapes: np.ptp(list(map(parameters, shapes))))


PRESETS: dict[str, Callable[[int, int], list[Sizes]]] = {
    "Widths 4 to 64": lambda inputs, outputs: [(inputs, width, outputs) for width in (4, 16, 32, 64)],
    "Depths 1 to 5": lambda inputs, outputs: [(inputs, *[8] * depth, outputs) for depth in range(1, 6)],
    "2-32-1 against 2-6-6-1": lambda *_: [(2, 32, 1), (2, 6, 6, 1)],
    "2-100-1 against 2-50-50-1": lambda *_: [(2, 100, 1), (2, 50, 50, 1)],
    "Equal parameter counts": equal_counts,
}
"""Each gives its shapes from a target's numbers of inputs and outputs."""


def preset(name: str, scene: Scene) -> tuple[Scene, str]:
    """A scene that suits the preset, and the preset's shapes as they would be typed."""
    shapes = PRESETS[name](len(scene.domain), scene.target.outputs if scene.target else 1)
    if shapes[0][0] == 2 and (len(scene.domain) == 1 or not scene.target):
        scene = with_inputs(scene, 2)
    return scene, ", ".join(map(format_sizes, shapes))


def with_inputs(scene: Scene, inputs: int) -> Scene:
    """The scene, if it has a target and so many inputs. Otherwise it gets a target from the gallery."""
    if scene.target and len(scene.domain) == inputs:
        return scene
    if scene.model.network and scene.network.inputs > inputs:  # It would keep its own inputs in the domain.
        scene = scene.with_model(Model(Towers()))
    return scene.with_example(next(each for each in gallery() if each.name == USUAL_TARGETS[inputs]))


def suggest_shapes(inputs: int, outputs: int) -> str:
    """A wide shape and a deep one."""
    return ", ".join(format_sizes((inputs, *hidden, outputs)) for hidden in ((32,), (6, 6)))


def parse_shapes(text: str, scene: Scene) -> list[Sizes]:
    """Reads "2-32-1, 2-6-6-1"."""
    ends = len(scene.domain), scene.target_to_learn().outputs
    words = re.findall(r"[^\s,;]+", re.sub(r" ?([-−–x×]) ?", r"\1", " ".join(text.split())))
    if not 2 <= len(words) <= MOST_SHAPES:
        raise InputError(f"Give two to eight shapes, such as {suggest_shapes(*ends)}.")
    shapes = [tuple(parse_sizes(word)) for word in words]
    for sizes in shapes:
        name = format_sizes(sizes)
        if (sizes[0], sizes[-1]) != ends:
            raise InputError(
                f"{name} must begin with {ends[0]} and end with {ends[1]}: the target's inputs and outputs."
            )
        if (count := parameters(sizes)) > MOST_PARAMETERS:
            raise InputError(f"{name} has {count:,} parameters; the limit here is {MOST_PARAMETERS:,}.")
        if shapes.count(sizes) > 1:
            raise InputError(f"{name} is there twice.")
    return shapes
