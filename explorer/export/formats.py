"""Which files an export writes, and what writes each. Python, the command line and the window share it."""

import dataclasses
import os
import re
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO

import msgspec
from msgspec.structs import replace

from explorer.atomic import atomic_write
from explorer.document.document import Document, Scene, Step
from explorer.document.view import DIALECTS, Dialect
from explorer.errors import InputError
from explorer.export.options import Options
from explorer.work import Work

if TYPE_CHECKING:
    from explorer.engine.sweeps import Sweep
    from explorer.exchange.source import Source

FORMATS = {
    "png": "PNG image",
    "svg": "SVG drawing",
    "pdf": "PDF",
    "gif": "GIF animation",
    "pptx": "PowerPoint deck",
    "tex": "TikZ of the network",
    "csv": "CSV of the values",
    "onnx": "ONNX model",
    "py": "Python source",
}
SIZES = {"16:9": (40 / 3, 7.5), "4:3": (10.0, 7.5), "half-slide": (20 / 3, 7.5), "column": (3.4, 2.6)}
"""In inches."""
COLUMN_TEXT = 8
"""Points. Slide lettering would leave no room for the plot in a paper's column."""
READS_WEIGHTS = b"weights = np.load(Path(__file__).with_name("
"""How exported source opens the file beside it."""


@dataclass(frozen=True)
class Order:
    """What to export of a document, and how it looks."""

    options: Options = field(default_factory=Options)
    sweep: str = ""
    """A slider to animate, such as "count=1:200"."""
    frames: int | None = None
    step: int | str | None = None
    """A step's number (from 1) or name, or "all"."""
    dialect: Dialect | None = None
    """Of Python source. None stands for NumPy."""


def order_of(
    sweep: str = "",
    frames: int | None = None,
    step: int | str | None = None,
    dialect: str | None = None,
    **looks: Any,
) -> Order:
    """From options as people write them: a size by name, a list of panels with commas, two axis names."""
    if unknown := looks.keys() - set(Options.__struct_fields__):
        known = ", ".join([*Options.__struct_fields__, "sweep", "frames", "step", "dialect"])
        raise InputError(f"There is no option “{min(unknown)}”. Choose from {known}.")
    if dialect not in (None, *DIALECTS):
        raise InputError(f"There is no dialect “{dialect}”. Choose from {', '.join(DIALECTS)}.")
    if isinstance(size := looks.get("size"), str):
        looks = {"text_size": COLUMN_TEXT} | looks if size == "column" else looks
        looks["size"] = parse_size(size)
    if isinstance(panels := looks.get("panels"), str):
        looks["panels"] = [name.strip() for name in panels.split(",")]
    if isinstance(names := looks.get("axis_names"), list | tuple):
        looks["axis_names"] = [*names, *[""] * (3 - len(names))]
    try:
        plain = msgspec.to_builtins(
            {"options": looks, "sweep": sweep, "frames": frames, "step": step, "dialect": dialect},
            enc_hook=lambda x: x.tolist(),
        )
        order = msgspec.convert(plain, Order)
    except (msgspec.ValidationError, AttributeError) as error:
        raise InputError(f"Bad option: {str(error).replace('$.options.', '').replace('$.', '')}") from error
    order.options.check()
    return order


def parse_size(text: str) -> tuple[float, float]:
    """One of SIZES, or width x height in inches."""
    if text in SIZES:
        return SIZES[text]
    try:
        width, height = map(float, re.split("[x×]", text))
    except ValueError:
        raise InputError(f"The size must be {', '.join(SIZES)}, or inches such as 8x4.5.") from None
    return width, height


def suffix_of(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix[1:].lower()
    if suffix not in FORMATS:
        raise InputError(f"Cannot tell the format of “{path}”. End it with .{', .'.join(FORMATS)}.")
    return suffix


def plan(
    document: Document, pattern: str, order: Order, name: str = "{name}"
) -> dict[Path, Work[list[Path]]]:
    """The files to write, each with its work, not yet begun. Fills in {name} and {step} of the pattern."""
    suffix_of(pattern)
    steps, chosen = document.steps, _chosen(document, order.step)
    split = "{step}" in pattern and bool(chosen)

    def path(number: int) -> Path:
        fields = {"{name}": name, "{step}": f"{number:0{len(str(len(steps)))}}" if split else "{step}"}
        return Path(re.sub(r"\{(name|step)\}", lambda match: fields[match[0]], pattern))

    if not split:
        if "{step}" in pattern:
            raise InputError("The name has {step} in it, but no step was asked for.")
        return {path(0): export(document, path(0), order)}
    orders = {path(k + 1): dataclasses.replace(order, step=k + 1) for k in chosen}
    return {each: export(document, each, own) for each, own in orders.items()}


def export(document: Document, path: Path, order: Order) -> Work[list[Path]]:
    """Gives the files that were written: this one, and any that belong beside it."""
    suffix, beside = suffix_of(path), {}
    _check(order, suffix)
    with ExitStack() as drafts:
        file = drafts.enter_context(atomic_write(path))
        if suffix == "py":
            code = source_of(document, order, path.stem)
            _check_script(path)
            file.write(code.text.encode())
            beside = {path.with_name(name): content for name, content in code.beside.items()}
        else:
            yield from write(document, order, file, suffix)
        for other, content in beside.items():
            _check_beside(other, content, path)
            drafts.enter_context(atomic_write(other)).write(content)
        yield 1  # The last chance to cancel.
    return [path, *beside]


def source_of(document: Document, order: Order, stem: str = "net") -> "Source":
    from explorer.exchange.source import source

    return source(subject(document, order)[0].network, order.dialect or "numpy", stem)


def _check_script(path: Path) -> None:
    """A student's own model is often in net.py too."""
    from explorer.exchange.source import OPENING

    if path.is_file() and path.stat().st_size and not path.read_bytes().startswith(OPENING.encode()):
        raise InputError(f"{path} is a script of your own, not an earlier export. Choose another name.")


def _check_beside(path: Path, content: bytes, script: Path) -> None:
    """Nobody named this file, so it is replaced only together with the exported script that reads it."""
    if not path.exists() or (
        path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
    ):
        return
    line = READS_WEIGHTS + b'"' + path.name.encode("unicode_escape")
    if not (script.is_file() and line in script.read_bytes()):
        raise InputError(
            f"The weights would replace {path}, which is not part of an earlier export. "
            "Move it, or choose another name."
        )


def _check(order: Order, suffix: str) -> None:
    animated = suffix == "gif" or bool(order.sweep)
    if animated and suffix not in ("gif", "pdf"):
        raise InputError(f"A sweep goes into a .gif or a .pdf, not a .{suffix}.")
    if order.frames is not None and not animated:
        raise InputError("Frames belong to an animation. Name a slider to sweep.")
    if order.step == "all" and (animated or suffix not in ("pdf", "pptx")):
        raise InputError("These steps need a file each. Put {step} in the file's name.")
    if order.dialect and suffix != "py":
        raise InputError(f"A dialect belongs to a .py file, not a .{suffix}.")


def write(document: Document, order: Order, file: BinaryIO, suffix: str) -> Work[None]:
    # Each writer is loaded on first use, since some bring large libraries.
    scene, options = subject(document, order)
    if suffix == "pptx" or order.step == "all":
        from explorer.export.deck import deck

        steps = tuple(document.steps[k] for k in _chosen(document, order.step)) or document.steps
        yield from deck(replace(document, steps=steps), order.options, file, suffix)
    elif suffix == "gif" or order.sweep:
        from explorer.export.animation import animate

        yield from animate(scene, sweep_of(scene, order), options, file, suffix)
    elif suffix == "tex":
        from explorer.export.tikz import tikz

        file.write(tikz(scene, options).encode())
    elif suffix == "onnx":
        from explorer.exchange.onnx_writer import model_bytes

        file.write(model_bytes(scene.network, scene.domain))
    elif suffix == "csv":
        from explorer.export.values import table

        yield from table(scene, options, file)
    elif step := captioned(document, order):
        from explorer.export import render
        from explorer.export.deck import page

        yield from render.write((yield from page(step, order.options)), options, file, suffix)
    else:
        from explorer.export import render, sheets

        yield from render.write((yield from sheets.sheet(scene, options)), options, file, suffix)


def subject(document: Document, order: Order) -> tuple[Scene, Options]:
    """The scene that is asked for (of several, the first), and the options with a step's own panels."""
    if not (chosen := _chosen(document, order.step)):
        return document.scene, order.options
    step = document.steps[chosen[0]]
    return step.scene, replace(order.options, panels=order.options.panels or step.panels)


def captioned(document: Document, order: Order) -> Step | None:
    """The step whose picture is a whole slide: one with words, unless the options ask for a figure."""
    options, chosen = order.options, _chosen(document, order.step)
    if not chosen or order.sweep or options.panels or options.title or options.transparent:
        return None
    step = document.steps[chosen[0]]
    return step if step.caption or step.task else None


def sweep_of(scene: Scene, order: Order) -> "Sweep":
    from explorer.engine.sweeps import parse_sweep

    sweep = parse_sweep(order.sweep, scene)
    return sweep if order.frames is None else dataclasses.replace(sweep, frames=order.frames)


def _chosen(document: Document, step: int | str | None) -> list[int]:
    """Indices of steps."""
    if step is None:
        return []
    if not document.steps:
        raise InputError("The document has no steps.")
    every = list(range(len(document.steps)))
    found = [k for k in every if str(k + 1) == str(step)] or [
        k for k in every if document.steps[k].name == step
    ]
    if step != "all" and not found:
        raise InputError(
            f"There is no step “{step}”. Give its name, a number from 1 to {len(every)}, or all."
        )
    return every if step == "all" else found[:1]
