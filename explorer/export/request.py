"""What to export and how it looks: the options, their parser, and the steps that they select."""

import dataclasses
import os
import re
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from explorer.document.document import Document, Step
from explorer.document.scene import Scene
from explorer.document.view import DIALECTS, CodeDialect
from explorer.engine.sweeps import Sweep, parse_sweep
from explorer.errors import InputError

PIXELS_PER_INCH = 96
LARGEST = (8192, 7680 * 5760)
"""The most pixels along a side, and in all: 8K at 4:3."""

SIZES = {"16:9": (40 / 3, 7.5), "4:3": (10.0, 7.5), "half-slide": (20 / 3, 7.5), "column": (3.4, 2.6)}
"""In inches."""
COLUMN_TEXT = 8
"""The text size in points for a paper's column, where a slide's would leave no room for the plot."""


class ExportOptions(Struct, frozen=True):
    panels: tuple[str, ...] = ()
    """Names of views, side by side. An empty tuple stands for the scene's main plot."""
    size: tuple[float, float] = (40 / 3, 7.5)
    """In inches. Marks are measured in pixels of 1/96 inch, whatever the resolution."""
    dpi: float = 144
    theme: Literal["light", "dark"] = "light"
    transparent: bool = False
    text_size: float = 14
    """In points."""
    title: str = ""
    axis_names: tuple[str, str, str] = ("", "", "")
    """For x, y and z. An empty one keeps the figure's own."""

    def check(self) -> None:
        """Refuses options that make no sense."""
        if not (len(self.size) == 2 and all(1 <= side <= 100 for side in self.size)):
            raise InputError("The width and the height must be from 1 to 100 inches.")
        if not 10 <= self.dpi <= 2400:
            raise InputError("The resolution must be from 10 to 2,400 dots per inch.")
        if not 4 <= self.text_size <= 72:
            raise InputError("The text size must be from 4 to 72 points.")
        if self.theme not in ("light", "dark"):
            raise InputError(f"There is no theme {self.theme!r}. Choose light or dark.")
        if len(self.axis_names) != 3:
            raise InputError("There must be three axis names, for x, y and z. Any may be empty.")
        if len(self.panels) > self.size[0]:
            raise InputError(f"{len(self.panels)} panels need a width of at least {len(self.panels)} inches.")

    @property
    def page_size(self) -> tuple[float, float]:
        """The width and height in the pixels that marks are measured in."""
        return PIXELS_PER_INCH * self.size[0], PIXELS_PER_INCH * self.size[1]

    @property
    def resolution(self) -> tuple[int, int]:
        """An image's width and height in pixels. Refuses one past 8K."""
        self.check()
        width, height = (round(side * self.dpi) for side in self.size)
        if max(width, height) > LARGEST[0] or width * height > LARGEST[1]:
            raise InputError(
                f"An image of {width:,} × {height:,} pixels is past the limit of 8K. "
                "Lower the size or the resolution, or export SVG or PDF."
            )
        return width, height


@dataclass(frozen=True)
class ExportRequest:
    """What to export of a document, and how it looks."""

    options: ExportOptions = field(default_factory=ExportOptions)
    sweep: str = ""
    """A slider to animate, such as "count=1:200"."""
    frames: int | None = None
    step: int | str | None = None
    """A step's number (from 1) or name, or "all"."""
    dialect: CodeDialect | None = None
    """The library that Python source uses. None stands for NumPy."""
    template: str = ""
    """The path of a .pptx or .potx, which gives a deck its design in place of the size and the theme."""


def parse_export_request(
    sweep: str = "",
    frames: int | None = None,
    step: int | str | None = None,
    dialect: str | None = None,
    template: str | os.PathLike[str] | None = None,
    **options: Any,
) -> ExportRequest:
    """Reads options as people write them: a size by name, a list of panels with commas, two axis names."""
    if unknown := options.keys() - set(ExportOptions.__struct_fields__):
        known = ", ".join(
            [*ExportOptions.__struct_fields__, "sweep", "frames", "step", "dialect", "template"]
        )
        raise InputError(f"There is no option “{min(unknown)}”. Choose from {known}.")
    if dialect not in (None, *DIALECTS):
        raise InputError(f"There is no dialect “{dialect}”. Choose from {', '.join(DIALECTS)}.")
    if isinstance(size := options.get("size"), str):
        options = {"text_size": COLUMN_TEXT} | options if size == "column" else options
        options["size"] = parse_size(size)
    if isinstance(panels := options.get("panels"), str):
        options["panels"] = [name.strip() for name in panels.split(",")]
    if isinstance(names := options.get("axis_names"), list | tuple):
        options["axis_names"] = [*names, *[""] * (3 - len(names))]
    fields = {"options": options, "sweep": sweep, "frames": frames, "step": step, "dialect": dialect}
    fields["template"] = os.fspath(template) if isinstance(template, os.PathLike) else template or ""
    try:
        plain = msgspec.to_builtins(fields, enc_hook=lambda x: x.tolist())
        request = msgspec.convert(plain, ExportRequest)
    except (msgspec.ValidationError, AttributeError) as error:
        raise InputError(f"Bad option: {str(error).replace('$.options.', '').replace('$.', '')}") from error
    request.options.check()
    return request


def parse_size(text: str) -> tuple[float, float]:
    """Reads the name of one of SIZES, or width x height in inches."""
    if text in SIZES:
        return SIZES[text]
    try:
        width, height = map(float, re.split("[x×]", text))
    except ValueError:
        raise InputError(f"The size must be {', '.join(SIZES)}, or inches such as 8x4.5.") from None
    return width, height


def exported_scene(document: Document, request: ExportRequest) -> tuple[Scene, ExportOptions]:
    """The scene that is asked for (of several, the first), and the options with a step's own panels."""
    if not (chosen := chosen_steps(document, request.step)):
        return document.scene, request.options
    step = document.steps[chosen[0]]
    return step.scene, replace(request.options, panels=request.options.panels or step.panels)


def captioned_step(document: Document, request: ExportRequest) -> Step | None:
    """The chosen step, if it has words or a layout and so is a slide, unless the options ask for a figure."""
    options, chosen = request.options, chosen_steps(document, request.step)
    if not chosen or request.sweep or options.panels:
        return None
    step = document.steps[chosen[0]]
    whole = step.caption or step.task or laid_out_step(document, request)
    return step if step.kind != "figure" or (whole and not (options.title or options.transparent)) else None


def laid_out_step(document: Document, request: ExportRequest) -> Step | None:
    """The chosen step, if its figure is more than one scene's panels in their usual places."""
    if request.sweep or not (chosen := chosen_steps(document, request.step)):
        return None
    step = document.steps[chosen[0]]
    return (
        step
        if step.kind == "figure" and (step.arrangement != "auto" or step.beside or step.show_formula)
        else None
    )


def sweep_of(scene: Scene, request: ExportRequest) -> Sweep:
    sweep = parse_sweep(request.sweep, scene)
    return sweep if request.frames is None else dataclasses.replace(sweep, frames=request.frames)


def chosen_steps(document: Document, step: int | str | None) -> list[int]:
    """The indices of the steps that a number, a name or "all" selects."""
    if step is None:
        return []
    if not document.steps:
        raise InputError("The document has no steps.")
    every = list(range(len(document.steps)))
    if step == "all":
        return every
    found = [k for k in every if str(k + 1) == str(step)]
    found += [k for k in every if document.steps[k].name == step]
    if not found:
        raise InputError(
            f"There is no step “{step}”. Give its name, a number from 1 to {len(every)}, or all."
        )
    return found[:1]
