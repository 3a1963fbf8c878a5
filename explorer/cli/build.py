"""The `build` command."""

import argparse
from functools import partial

from msgspec.structs import replace

from explorer import api
from explorer.cli import progress
from explorer.cli.options import add_parameters, add_target, parameters, target
from explorer.cli.within import add_error, add_within, build_within
from explorer.constructions.boolean import by_rows, compact
from explorer.constructions.deep import Deep
from explorer.constructions.parameters import declared
from explorer.constructions.relu import Interpolant
from explorer.constructions.ridges import Ridges
from explorer.constructions.towers import Towers
from explorer.constructions.within import Within
from explorer.document.document import Document
from explorer.document.model import RECIPES, Model, Recipe
from explorer.document.question import AnswerFamily
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.targets.expressions import PRESETS, as_table, parse_boolean, preset
from explorer.words import counted

FAMILIES: dict[type[Recipe], AnswerFamily] = {Towers: "towers", Interpolant: "relu", Ridges: "ridges"}
"""The recipes whose size may be left to --error."""


def add_build(parser: argparse.ArgumentParser) -> None:
    kinds = parser.add_subparsers(required=True)
    for recipe in RECIPES:
        kind = kinds.add_parser(str(recipe.__struct_config__.tag), help=recipe.summary)
        if recipe in (Within, Deep):
            add_within(kind, "deep" if recipe is Deep else None)
        else:
            _add_recipe(kind, recipe)
    add_within(
        kinds.add_parser("relu", help="the fewest ReLUs that stay within an error of a formula"), "relu"
    )
    add_within(
        kinds.add_parser("fewest", help="search for the smallest hidden layer within an error of a formula"),
        "fewest",
    )
    _add_boolean(kinds.add_parser("boolean", help="compute a Boolean function with threshold units"))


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


def _build(recipe: type[Recipe], options: argparse.Namespace) -> None:
    if options.error is not None:
        build_within(options, list(declared(recipe)))
        return
    chosen = parameters(options, recipe)
    goal, domain = target(options) if recipe.follows_target else chosen.own_problem()
    for name in declared(recipe):
        if not chosen.applies(name) and getattr(chosen, name) != getattr(recipe(), name):
            raise InputError(f"--{name} has no effect with these options. {declared(recipe)[name][1].help}.")
    if isinstance(chosen, Towers) and options.count is None:
        chosen = chosen.for_inputs(len(domain))
    progress.say("Building")
    api.save(Document(Scene(goal, domain, Model(chosen))), options.output)


def _build_boolean(options: argparse.Namespace) -> None:
    if options.preset is not None:
        table = preset(options.preset, 2 if options.inputs is None else options.inputs)
    else:
        table = parse_boolean(options.expression) if options.table is None else as_table(options.table)
    if options.inputs not in (None, table.inputs):
        inputs = counted(table.inputs, "input")
        raise InputError(f"This function has {inputs}, but --inputs says {options.inputs}.")
    table = replace(table, signed=options.signed)
    progress.say("Building")
    network = (compact if options.compact else by_rows)(table)
    api.save(Document(Scene(table, table.domain, Model(network=network))), options.output)
