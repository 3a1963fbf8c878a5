"""The command line."""

import argparse
import os
import re
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from explorer import api
from explorer.cli.check import add_check
from explorer.cli.lessons import add_lessons
from explorer.cli.options import add_parameters, add_target, make_folder, parameters, target
from explorer.cli.report import add_report
from explorer.cli.train import add_train
from explorer.cli.within import ERROR_FLAGS, add_error, add_within, build_within, with_kind
from explorer.constructions.boolean import by_rows, compact
from explorer.constructions.parameters import declared
from explorer.constructions.relu import Interpolant
from explorer.constructions.towers import Towers
from explorer.constructions.within import Family, Within
from explorer.document.document import Document, Scene
from explorer.document.model import RECIPES, Model, Recipe
from explorer.errors import InputError
from explorer.export import formats
from explorer.export.options import Options
from explorer.targets.expressions import PRESETS, as_table, parse_boolean, preset

FAMILIES: dict[type[Recipe], Family] = {Towers: "towers", Interpolant: "relu"}
"""The recipes whose size may be left to --error."""


def main(arguments: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    parser, commands = _parser()
    try:
        if words and (words[0] in commands or words[0].startswith("-")):
            options = parser.parse_args(
                with_kind(_joined(words), ["towers", "interpolant", "relu", "within"])
            )
            return options.run(options) or 0
        if len(words) > 1 or (words and not os.path.exists(words[0])):
            raise InputError(f"{words[0]} is neither a file to open nor a command ({', '.join(commands)}).")
        from explorer.ui.app import run

        return run(Path(words[0]) if words else None)
    except InputError as error:
        return _complain(error)


def _complain(cause: object) -> int:
    print(f"nn-explorer: {cause}", file=sys.stderr)
    return 2


def _joined(words: list[str]) -> list[str]:
    """`--domain -3:3` as `--domain=-3:3`, or argparse would take the value for an option."""
    joined: list[str] = []
    for word in words:
        if (
            joined
            and joined[-1] in ("--domain", "--target", "--title", *ERROR_FLAGS)
            and re.match(r"-[^-]", word)
        ):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _parser() -> tuple[argparse.ArgumentParser, list[str]]:
    parser = argparse.ArgumentParser(
        prog="nn-explorer",
        usage="%(prog)s [FILE]\n       %(prog)s COMMAND …",
        description="See what neural networks can represent. With no command, opens the window.",
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND", prog="nn-explorer")

    build = commands.add_parser("build", help="construct a network and save it")
    kinds = build.add_subparsers(required=True)
    for recipe in RECIPES:
        kind = kinds.add_parser(str(recipe.__struct_config__.tag), help=recipe.summary)
        if recipe is Within:
            add_within(kind, None)
        else:
            _add_recipe(kind, recipe)
    add_within(
        kinds.add_parser("relu", help="the fewest ReLUs that stay within an error of a formula"), "relu"
    )
    _add_boolean(kinds.add_parser("boolean", help="compute a Boolean function with threshold units"))

    add_train(commands.add_parser("train", help="train a network on a formula or data, and save it"))

    add_report(commands.add_parser("report", help="print a document's size, error and proven bound"))

    export = commands.add_parser("export", help="write figures, animations, decks, TikZ, CSV, ONNX or code")
    _add_export(export)
    export.set_defaults(run=_export)

    add_lessons(commands.add_parser("lessons", help="list the lessons, or export them as decks"))

    add_check(commands.add_parser("check", help="mark students' files against an exercise, into a CSV"))
    return parser, list(commands.choices)


def _add_recipe(parser: argparse.ArgumentParser, recipe: type[Recipe]) -> None:
    if recipe.follows_target:
        add_target(parser)
    add_parameters(parser, recipe())
    # None tells an option that was left out from one given at its default.
    parser.set_defaults(error=None, **dict.fromkeys(declared(recipe)))
    if recipe in FAMILIES:
        add_error(parser, FAMILIES[recipe])
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the .nnx file to write")
    parser.set_defaults(run=partial(_build, recipe))


def _add_boolean(parser: argparse.ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group(required=True)
    source.add_argument("--table", help="a truth table's last column, such as 0110")
    source.add_argument("--preset", help=", ".join(PRESETS))
    source.add_argument("--expression", "--target", help='such as "a xor (b and not c)"')
    parser.add_argument("--inputs", type=int, help="how many a preset has (default: 2)")
    parser.add_argument("--compact", action="store_true", help="few hidden units, rather than one per row")
    parser.add_argument("--signed", action="store_true", help="inputs of -1 and 1, rather than 0 and 1")
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the .nnx file to write")
    parser.set_defaults(run=_build_boolean)


def _add_export(parser: argparse.ArgumentParser) -> None:
    add, usual = partial(parser.add_argument, default=argparse.SUPPRESS), Options()
    add("files", nargs="+", metavar="FILE", help="the .nnx documents, or .onnx or .keras models")
    add(
        "-o",
        "--output",
        required=True,
        metavar="OUT",
        help=f"ends with .{', .'.join(formats.FORMATS)}; {{name}} stands for each document's name, "
        "and {step} for each step's number",
    )
    add("--panels", metavar="A,B", help="views side by side, such as 3d,2d,network (default: the main plot)")
    add("--size", help=f"{', '.join(formats.SIZES)}, or inches such as 8x4.5 (default: 16:9)")
    add("--dpi", type=float, help=f"pixels to the inch (default: {usual.dpi:g})")
    add("--theme", choices=("light", "dark"), help=f"(default: {usual.theme})")
    add("--transparent", action="store_true", help="leave out the background")
    add("--text-size", type=float, metavar="POINTS", help=f"(default: {usual.text_size:g})")
    add("--title")
    add("--axis-names", nargs="+", metavar="NAME", help='for x, y and z; "" keeps one as it is')
    add("--sweep", metavar="SLIDER=FROM:TO", help="animate a slider, such as count=1:200, as .gif or .pdf")
    add("--frames", type=int, help="how many frames the sweep has")
    add("--step", help="a step's number or name, or all")
    add("--dialect", choices=formats.DIALECTS, help="the library that a .py file uses (default: numpy)")


def _build(recipe: type[Recipe], options: argparse.Namespace) -> None:
    if options.error is not None:
        build_within(options, list(declared(recipe)))
        return
    goal, domain = target(options) if recipe.follows_target else (recipe.own_target, recipe.own_domain)
    chosen = parameters(options, recipe)
    for name in declared(recipe):
        if not chosen.applies(name) and getattr(chosen, name) != getattr(recipe(), name):
            raise InputError(f"--{name} has no effect with these options. {declared(recipe)[name][1].help}.")
    api.save(Document(Scene(goal, domain, Model(chosen))), options.output)


def _build_boolean(options: argparse.Namespace) -> None:
    if options.preset is not None:
        table = preset(options.preset, 2 if options.inputs is None else options.inputs)
    else:
        table = parse_boolean(options.expression) if options.table is None else as_table(options.table)
    if options.inputs not in (None, table.inputs):
        raise InputError(f"This function has {table.inputs} input(s), but --inputs says {options.inputs}.")
    table = replace(table, signed=options.signed)
    network = (compact if options.compact else by_rows)(table)
    api.save(Document(Scene(table, table.domain, Model(network=network))), options.output)


def _export(options: argparse.Namespace) -> int:
    """A document that fails is reported, and the rest go on."""
    asked = {name: value for name, value in vars(options).items() if name not in ("files", "output", "run")}
    order, pattern = formats.order_of(**asked), options.output
    formats.suffix_of(pattern)
    sources = {os.path.realpath(source): source for source in options.files}
    if len(sources) > 1 and "{name}" not in pattern:
        raise InputError("Several documents need a file each. Put {name} in the output, as in {name}.png.")
    status = 0
    written: dict[Path, str] = {}
    for source in sources.values():
        try:
            for path, work in formats.plan(api.load(source), pattern, order, Path(source).stem).items():
                # Not by name: some file systems take A.png and a.png for one file.
                if os.path.exists(path) and (same := next(filter(path.samefile, written), None)):
                    raise InputError(f"Not written, since {path} is taken by {written[same]}.")
                if os.path.exists(path) and os.path.realpath(path) in sources:
                    raise InputError(f"Not written, since {path} is being exported. Choose another name.")
                if str(path) != str(Path(pattern)):
                    make_folder(path.parent)
                _, *beside = formats.finish(work)
                written[path] = source
                for other in beside:
                    print(f"{path} reads its weights from {other}. Keep the two together.")
        except InputError as error:
            status = _complain(error if source in str(error) else f"{source}: {error}")
    return status
