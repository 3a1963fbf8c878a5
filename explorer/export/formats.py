"""Which files an export writes, and what writes each. Python, the command line and the window share it."""

import dataclasses
import os
import re
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from explorer.atomic import WEIGHTS, atomic_write, kind_of, same_file
from explorer.document.document import Document
from explorer.errors import InputError
from explorer.exchange.source import Source, source
from explorer.export.request import (
    ExportRequest,
    captioned_step,
    chosen_steps,
    exported_scene,
    laid_out_step,
    sweep_of,
)
from explorer.work import Work

FORMATS = {
    "png": "PNG image",
    "svg": "SVG drawing",
    "pdf": "PDF",
    "gif": "GIF animation",
    "pptx": "PowerPoint deck",
    "html": "Web page",
    "tex": "TikZ of the network",
    "csv": "CSV of the values",
    "onnx": "ONNX model",
    "py": "Python source",
}
READS_WEIGHTS = b"weights = np.load(Path(__file__).with_name("
"""The start of the line with which exported source opens its weights."""


def suffix_of(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix[1:].lower()
    if suffix not in FORMATS:
        raise InputError(f"Cannot tell the format of “{path}”. End it with .{', .'.join(FORMATS)}.")
    return suffix


def plan(
    document: Document, pattern: str, request: ExportRequest, name: str = "{name}"
) -> dict[Path, Work[list[Path]]]:
    """Maps each file to the work, not yet begun, that writes it. Fills in the pattern's {name} and {step}."""
    suffix_of(pattern)
    steps, chosen = document.steps, chosen_steps(document, request.step)
    split = "{step}" in pattern and bool(chosen)

    def path(number: int) -> Path:
        fields = {"{name}": name, "{step}": f"{number:0{len(str(len(steps)))}}" if split else "{step}"}
        return Path(re.sub(r"\{(name|step)\}", lambda match: fields[match[0]], pattern))

    if not split:
        if "{step}" in pattern:
            raise InputError("The name has {step} in it, but no step was asked for.")
        return {path(0): export(document, path(0), request)}
    requests = {path(k + 1): dataclasses.replace(request, step=k + 1) for k in chosen}
    return {each: export(document, each, own) for each, own in requests.items()}


def export(document: Document, path: Path, request: ExportRequest) -> Work[list[Path]]:
    """Writes a file and any that belong beside it, and gives their paths."""
    suffix, beside = suffix_of(path), {}
    _check(request, suffix)
    if request.template and same_file(path, request.template):
        raise InputError(f"Not written, since {path} is the template. Choose another name.")
    old = _old_weights(path) if suffix == "py" else None
    with ExitStack() as drafts:
        file = drafts.enter_context(atomic_write(path))
        if suffix == "py":
            code = source_of(document, request, path.stem)
            file.write(code.text.encode())
            beside = {path.with_name(name): content for name, content in code.beside.items()}
        else:
            yield from write(document, request, file, suffix)
        for other, content in beside.items():
            if other != old:
                _check_beside(other, content)
            drafts.enter_context(atomic_write(other)).write(content)
        yield 1  # The last chance to cancel.
    if old and old not in beside:
        with suppress(OSError):  # The export has succeeded, even if this must stay.
            old.unlink()
    return [path, *beside]


def source_of(document: Document, request: ExportRequest, stem: str = "net") -> Source:
    return source(exported_scene(document, request)[0].network, request.dialect or "numpy", stem)


def _old_weights(script: Path) -> Path | None:
    """The weights file of an earlier export to this script, which is replaced or removed with it."""
    weights = script.with_suffix(".npz")
    line = READS_WEIGHTS + b'"' + weights.name.encode("unicode_escape")
    with suppress(OSError):
        if script.is_file() and weights.is_file() and line in script.read_bytes():
            return weights if kind_of(weights) == WEIGHTS else None
    return None


def _check_beside(path: Path, content: bytes) -> None:
    """Refuses to replace a different file beside the export, since the user did not name it."""
    same = path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content
    if path.exists() and not same:
        raise InputError(
            f"The weights would replace {path}, which is not part of an earlier export. "
            "Move it, or choose another name."
        )


def _check(request: ExportRequest, suffix: str) -> None:
    animated = suffix == "gif" or bool(request.sweep)
    if animated and suffix not in ("gif", "pdf", "html"):
        raise InputError(f"A sweep goes into a .gif, a .pdf or an .html, not a .{suffix}.")
    if request.frames is not None and not animated:
        raise InputError("Frames belong to an animation. Name a slider to sweep.")
    if request.step == "all" and suffix != "html" and (animated or suffix not in ("pdf", "pptx")):
        raise InputError("These steps need a file each. Put {step} in the file's name.")
    if request.template and suffix != "pptx":
        raise InputError(f"A template belongs to a .pptx file, not a .{suffix}.")
    if request.dialect and suffix != "py":
        raise InputError(f"A dialect belongs to a .py file, not a .{suffix}.")


def write(document: Document, request: ExportRequest, file: BinaryIO, suffix: str) -> Work[None]:
    # Each writer is imported on first use, since most bring large libraries.
    if suffix == "html":
        from explorer.export.web.page import web_page

        file.write((yield from web_page(document, request)).encode())
        return
    if chosen := chosen_steps(document, request.step):
        from explorer.topics.live_numbers import fill_citations

        # The writers get these steps without the others, which they may cite.
        document = replace(document, steps=(yield from fill_citations(document.steps, chosen)))
    scene, options = exported_scene(document, request)
    if suffix == "pptx" or request.step == "all":
        from explorer.export import deck

        steps = tuple(document.steps[k] for k in chosen_steps(document, request.step)) or document.steps
        yield from deck.write_deck(
            replace(document, steps=steps), request.options, file, suffix, request.template
        )
    elif suffix == "gif" or request.sweep:
        from explorer.export.animation import animate

        yield from animate(scene, sweep_of(scene, request), options, file, suffix)
    elif suffix == "tex":
        from explorer.export.tikz import tikz

        file.write(tikz(scene, options).encode())
    elif suffix == "onnx":
        from explorer.exchange.onnx_writer import model_bytes

        file.write(model_bytes(scene.network, scene.domain))
    elif suffix == "csv":
        from explorer.export.values import write_csv

        yield from write_csv(scene, options, file)
    else:
        from explorer.export import deck, page_layout, render, step_figure

        if step := captioned_step(document, request):
            drawing = deck.draw_slide(step, request.options)
        elif step := laid_out_step(document, request):
            drawing = step_figure.draw_step(step, request.options)
        else:
            drawing = page_layout.draw_page(scene, options)
        yield from render.write((yield from drawing), options, file, suffix)
