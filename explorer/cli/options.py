"""Options that several commands share."""

import argparse
from pathlib import Path
from typing import Any, TypeVar

from explorer import api
from explorer.arrays import Domain
from explorer.constructions.parameters import declared
from explorer.errors import InputError
from explorer.targets.data import Data
from explorer.targets.domain import check_inputs, parse_domain
from explorer.targets.formula import Formula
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
        "--domain",
        help="low:high for each input, such as -3:3 or 0:1,0:1 (default for data: around the rows)",
    )
    add("--data", metavar="FILE", help="a table: CSV, TSV, white-space text or xlsx")
    add("--inputs", metavar="A,B", help="the input columns, by name or by number from 1 (default: a guess)")
    add("--outputs", metavar="A,B", help="the output columns (default: a guess)")
    add(
        "--kind", choices=("regression", "classes", "heights"), help="what the outputs are (default: a guess)"
    )


def target(options: argparse.Namespace, count: int = 0) -> tuple[Formula | Data, Domain]:
    """A table that has just `count` columns of numbers besides the outputs gives them all as inputs."""
    if options.data is None:
        if options.inputs or options.outputs or options.kind:
            raise InputError("--inputs, --outputs and --kind describe a table. Give it with --data.")
        if options.target is None:
            raise InputError("Give a formula with --target and --domain, or a table with --data.")
        if options.domain is None:
            raise InputError(
                "The formula needs a domain, such as --domain=-3:3, or --domain=0:1,0:1 for two."
            )
        return Formula(options.target), parse_domain(options.domain)
    data = _data(options, count)
    domain = data.domain if options.domain is None else parse_domain(options.domain)
    check_inputs(domain, data.inputs, "The data have")
    return data, domain


def _data(options: argparse.Namespace, count: int) -> Data:
    from explorer.targets.tables import Choice, Table, guess, to_data

    def columns(table: Table, text: str | None) -> tuple[str, ...]:
        words = [] if not text else [text] if text in table else [word.strip() for word in text.split(",")]
        names = {str(k): name for k, name in enumerate(table, 1)} | {name: name for name in table}
        if unknown := [word for word in words if word not in names]:
            raise InputError(
                f"There is no column {unknown[0]!r}. The table has {', '.join(list(table)[:30])}."
            )
        return tuple(names[word] for word in words)

    table = api.read_table(options.data)
    usual, inputs = guess(table), columns(table, options.inputs)
    outputs = columns(table, options.outputs or options.target) or usual.outputs
    others = tuple(name for name in table if name not in outputs and table.numeric(name))
    guessed = tuple(name for name in usual.inputs + usual.outputs if name in others)
    inputs = inputs or (others if len(others) == count else guessed[: count or None])
    kind = (
        usual.kind if outputs == usual.outputs else "regression" if table.numeric(outputs[0]) else "classes"
    )
    data = to_data(table, Choice(inputs, outputs, options.kind or kind), Path(options.data).stem)
    if not options.inputs and (unused := len(set(others) - set(inputs))):
        print(f"{counted(unused, 'more column')} of numbers could be inputs. Choose them with --inputs.")
    if (options.kind or kind) != "heights":
        listed = (
            inputs if len(inputs) <= 12 else (*inputs[:3], "...", f"{inputs[-1]} ({len(inputs):,} columns)")
        )
        print(f"{', '.join(listed)} -> {', '.join(outputs)}: ", end="")
    print(f"{len(data.points):,} rows" + (f", and {data.left_out:,} left out." if data.left_out else "."))
    return data


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.") from error
