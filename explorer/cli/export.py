"""The `export` command."""

import argparse
import os
from functools import partial
from pathlib import Path

from explorer import api
from explorer.atomic import same_file
from explorer.cli import progress
from explorer.cli.options import expand_wildcards, make_folder
from explorer.document.view import DIALECTS
from explorer.errors import InputError, print_error
from explorer.export import formats
from explorer.export.faults import export_warning
from explorer.export.request import SIZES, ExportOptions, parse_export_request


def add_export(parser: argparse.ArgumentParser) -> None:
    add, usual = partial(parser.add_argument, default=argparse.SUPPRESS), ExportOptions()
    add("files", nargs="+", metavar="FILE", help="the .nnx documents, or .onnx, .keras or .h5 models")
    add(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help=f"ends with .{', .'.join(formats.FORMATS)}; {{name}} stands for each document's name, "
        "and {step} for each step's number",
    )
    add("--panels", metavar="A,B", help="views side by side, such as 3d,2d,network (default: the main plot)")
    add("--size", help=f"{', '.join(SIZES)}, or inches such as 8x4.5 (default: 16:9)")
    add("--dpi", type=float, help=f"pixels to the inch (default: {usual.dpi:g})")
    add("--theme", choices=("light", "dark"), help=f"(default: {usual.theme})")
    add("--transparent", action="store_true", help="leave out the background")
    add("--text-size", type=float, metavar="POINTS", help=f"(default: {usual.text_size:g})")
    add("--title")
    add("--axis-names", nargs="+", metavar="NAME", help='for x, y and z; "" keeps one as it is')
    add("--sweep", metavar="SLIDER=FROM:TO", help="animate a slider, such as count=1:200, as .gif or .pdf")
    add("--frames", type=int, help="how many frames the sweep has")
    add("--step", help="a step's number or name, or all")
    add("--dialect", choices=DIALECTS, help="the library that a .py file uses (default: numpy)")
    add(
        "--template",
        metavar="FILE",
        help="a .pptx or .potx whose size, layouts, fonts and colours a .pptx takes",
    )
    parser.set_defaults(run=_export)


def _export(options: argparse.Namespace) -> int:
    """A document that fails is reported, and the rest go on."""
    asked = {name: value for name, value in vars(options).items() if name not in ("files", "output", "run")}
    order, pattern = parse_export_request(**asked), options.output
    suffix = formats.suffix_of(pattern)
    sources = {os.path.realpath(source): source for source in expand_wildcards(options.files)}
    if len(sources) > 1 and "{name}" not in pattern:
        raise InputError("Several documents need a file each. Put {name} in the output, as in {name}.png.")
    status = 0
    written: dict[Path, str] = {}
    for source in sources.values():
        try:
            progress.say(f"Opening {source}")
            document = api.load(source)
            for path, work in formats.plan(document, pattern, order, Path(source).stem).items():
                # Not by name: some file systems take A.png and a.png for one file.
                if os.path.exists(path) and (same := next(filter(path.samefile, written), None)):
                    raise InputError(f"Not written, since {path} is taken by {written[same]}.")
                if any(same_file(path, each) for each in sources):
                    raise InputError(f"Not written, since {path} is being exported. Choose another name.")
                if str(path) != str(Path(pattern)):
                    make_folder(path.parent)
                _, *beside = progress.run(f"Writing {path}", work)
                written[path] = source
                for other in beside:
                    print(f"{path} reads its weights from {other}. Keep the two together.")
            if warning := progress.run(f"Checking {source}", export_warning(document, order, suffix)):
                print_error(f"{source}: {warning}")
        except InputError as error:
            status = print_error(error if source in str(error) else f"{source}: {error}")
    return status
