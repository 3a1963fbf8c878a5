"""Options that several commands share."""

import argparse
import glob
import os
import re
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from explorer.arrays import Domain
from explorer.cli import progress
from explorer.constructions.parameters import declared
from explorer.errors import InputError
from explorer.targets.data import Data, notation_of
from explorer.targets.domain import as_domain, check_inputs, number, parse_domain
from explorer.targets.formula import Formula
from explorer.targets.polygons import PolygonSet
from explorer.words import counted

T = TypeVar("T")


def add_parameters(parser: argparse.ArgumentParser, defaults: Any) -> None:
    """An option for each declared field of a recipe or of the training settings."""
    for name, (kind, parameter) in declared(defaults.__class__).items():
        flag, default = "--" + name.replace("_", "-"), getattr(defaults, name)
        explanation = f"{parameter.help} (default: {default})"
        if kind is bool:
            parser.add_argument(flag, action="store_true", help=parameter.help)
        elif isinstance(kind, tuple):
            parser.add_argument(flag, choices=kind, default=default, help=explanation)
        else:
            parser.add_argument(flag, type=kind, default=default, help=explanation)


def parameters(options: argparse.Namespace, kind: type[T]) -> T:
    declaring: type = kind
    given = {name: getattr(options, name) for name in declared(declaring)}
    return kind(**{name: value for name, value in given.items() if value is not None})


def add_target(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--target", help='a formula in x, or in x and y, such as "sin(2x)+x"; with --data, the output columns'
    )
    add(
        "--polygon",
        action="append",
        metavar="CORNERS",
        help='in place of a formula, a polygon that is 1 inside, such as "0,0 1,0 0,1"; repeat it for more',
    )
    add(
        "--domain",
        help="low:high for each input, such as -3:3 or 0:1,0:1 (default for data: around the rows)",
    )
    add(
        "--data",
        metavar="FILE",
        help="a table (CSV, text, xlsx, Markdown, ARFF, FANN) or a picture (PNG, JPEG)",
    )
    add(
        "--inputs",
        metavar="A,B",
        help="the input columns, by name or by number from 1; 0 is the row number (default: a guess)",
    )
    add("--outputs", metavar="A,B", help="the output columns (default: a guess)")
    add(
        "--kind", choices=("regression", "classes", "heights"), help="what the outputs are (default: a guess)"
    )
    add(
        "--dates",
        choices=("day-first", "month-first"),
        help="how to read dates such as 1/2/2024, if in doubt",
    )


def target(options: argparse.Namespace, count: int = 0) -> tuple[Formula | PolygonSet | Data, Domain]:
    """A table that has just `count` inputs besides the outputs gives them all."""
    if options.polygon and (options.target or options.data):
        raise InputError("--polygon is the target, so it does not go with --target or --data.")
    if options.data is None:
        if options.inputs or options.outputs or options.kind or options.dates:
            raise InputError("--inputs, --outputs, --kind and --dates describe a table. Give it with --data.")
        if options.polygon:
            if options.domain is None:
                raise InputError("The polygons need a domain, such as --domain=0:1,0:1.")
            return PolygonSet.of([*map(_corners, options.polygon)]), parse_domain(options.domain)
        if options.target is None:
            raise InputError("Give a formula with --target and --domain, or a table with --data.")
        if options.domain is None:
            raise InputError(
                "The formula needs a domain, such as --domain=-3:3, or --domain=0:1,0:1 for two."
            )
        formula = Formula(options.target)
        print(f"Read as {formula.reading}", file=sys.stderr)  # Scripts read standard output.
        return formula, parse_domain(options.domain)
    data = _data(options, count)
    domain = data.domain if options.domain is None else _domain(options.domain, data)
    check_inputs(domain, data.inputs, "The data have")
    return data, domain


def _corners(text: str) -> list[list[float]]:
    spaced = re.sub(r"\)\s*,?|[(;]", " ", text)
    corners = [pair.split(",") for pair in re.sub(r"\s*,\s*", ",", spaced).split()]
    if any(len(pair) != 2 for pair in corners):
        raise InputError(f'Write a polygon as x,y for each corner, such as "0,0 1,0 0,1", not {text[:60]!r}.')
    return [[number(value) for value in pair] for pair in corners]


def _data(options: argparse.Namespace, count: int) -> Data:
    from explorer.targets.tables import Table, guess, read, to_data
    from explorer.targets.tables.guessing import guess_for, spare_inputs
    from explorer.targets.tables.inputs import OrderError
    from explorer.targets.tables.table import ROW_NUMBER

    def columns(table: Table, text: str | None) -> tuple[str, ...]:
        words = [] if not text else [text] if text in table else [word.strip() for word in text.split(",")]
        names = dict.fromkeys(("0", "row"), ROW_NUMBER)
        names |= {str(k): name for k, name in enumerate(table, 1)} | {n: n for n in (*table, *table.extras)}
        if unknown := [word for word in words if word not in names]:
            raise InputError(
                f"There is no column {unknown[0]!r}. The table has {', '.join([*table, *table.extras][:30])}."
            )
        return tuple(names[word] for word in words)

    progress.say(f"Reading {options.data}")
    table = read(options.data)
    for note in table.notes:
        print(note)
    choice = guess(
        table, columns(table, options.inputs), columns(table, options.outputs or options.target), options.kind
    )
    if count and not options.inputs:
        choice = guess_for(table, count, len(choice.outputs), choice)
    try:
        data = to_data(table, replace(choice, order=options.dates), Path(options.data).stem)
    except OrderError as error:
        raise InputError(f"{error.doubt} Add --dates day-first or --dates month-first.") from error
    if not options.inputs and (unused := len(spare_inputs(table, choice))):
        print(f"{counted(unused, 'more column')} could be among the inputs. Choose them with --inputs.")
    if choice.kind != "heights":
        inputs = choice.inputs
        listed = (
            inputs if len(inputs) <= 12 else (*inputs[:3], "...", f"{inputs[-1]} ({len(inputs):,} columns)")
        )
        print(f"{', '.join(listed)} -> {', '.join(choice.outputs)}: ", end="")
    print(f"{len(data.points):,} rows" + (f", and {data.left_out:,} left out." if data.left_out else "."))
    for name, notation, column in zip(data.variables, data.notations, data.points.T, strict=False):
        if notation.unit:
            print(f"{name} runs from {notation.write(column.min())} to {notation.write(column.max())}.")
    if choice.kind != "heights" and data.inputs > len(choice.inputs):
        print(f"With one for each category, there are {data.inputs:,} inputs.")
    return data


def _domain(text: str, data: Data) -> Domain:
    """Its ends may be dates or times, which have as many colons as each other."""
    sides = [side.split(":") for side in re.split("[,;]", text)]
    if not data.notations or any(len(parts) % 2 for parts in sides):
        return parse_domain(text)
    halves = [(parts[: len(parts) // 2], parts[len(parts) // 2 :]) for parts in sides]
    return as_domain(
        [[notation_of(data, k).read(":".join(end)) for end in ends] for k, ends in enumerate(halves)]
    )


def expand_wildcards(words: list[str]) -> list[str]:
    """Replaces a pattern such as *.nnx by the files that match, since the shells of Windows do not."""
    names: list[str] = []
    for word in words:
        # Brackets stand for themselves, as they do on Windows.
        matches = [] if os.path.exists(word) else sorted(glob.glob(word.replace("[", "[[]")))
        names += matches or [word]
    return names


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
