"""Which columns are inputs and outputs, and the data that they give."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np

from explorer.errors import InputError
from explorer.targets.data import Data
from explorer.targets.notation import PLAIN, Notation
from explorer.targets.tables.cells import quoted
from explorer.targets.tables.inputs import InputColumn, distinct, inputs_from, truth
from explorer.targets.tables.table import Column, Order, Table, check_shape

TableKind = Literal["regression", "classes", "heights"]

MOST_CLASSES = 20
TICK = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")


@dataclass(frozen=True)
class ColumnChoice:
    """For heights, `outputs` are the matrix's columns, and `inputs` is empty or the column of y values."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    kind: TableKind = "regression"
    order: Order | None = None
    """For dates that could be either way round."""


def to_data(table: Table, choice: ColumnChoice, title: str = "table") -> Data:
    """Turns the chosen columns into data. Rows that lack a chosen value are left out, and counted."""
    _check(table, choice)
    responses, labels = choice.outputs, None
    if choice.kind == "heights":
        inputs, values = _heights(table, choice)
        responses = ("brightness",) if table.picture else ()
    else:
        inputs = []
        for name in choice.inputs:
            inputs += inputs_from(table, name, choice.order)
            check_shape(table.rows, len(inputs))
        if choice.kind == "classes":
            values, labels = _labels(table[choice.outputs[0]])
        else:
            values = np.column_stack([_numbers(table, name) for name in choice.outputs])
    variables, columns, notations = zip(*inputs, strict=True)
    points = np.column_stack(columns)
    known = values != "" if values.dtype == object else np.isfinite(values)
    keep = np.isfinite(points).all(axis=1) & known.all(axis=1)
    if not keep.any():
        raise InputError("No row has a value in every chosen column.")
    classes: tuple[str, ...] = ()
    points, values = points[keep], values[keep]
    if choice.kind == "classes":
        classes, values = _classes(values[:, 0], choice.outputs[0])
        classes, responses = labels or classes, ()
    notations = () if set(notations) == {PLAIN} else notations
    return Data(points, values, variables, classes, title, len(known) - len(points), notations, responses)


def _check(table: Table, choice: ColumnChoice) -> None:
    counts, offered = Counter(choice.inputs + choice.outputs), {*table, *table.extras}
    for name in counts:
        if name not in offered:
            raise InputError(
                f"There is no column {quoted(name)}. The table has {', '.join(list(table)[:20])}."
            )
        if counts[name] > 1:
            raise InputError(f"Column {quoted(name)} is chosen twice.")
        if name not in table and name in choice.outputs:
            raise InputError(f"{quoted(name)} can only be an input.")
    if choice.kind == "heights":
        if len(choice.outputs) < 2 or len(choice.inputs) > 1:
            raise InputError("A matrix needs two or more columns of heights, and at most one of y values.")
    elif not (choice.inputs and choice.outputs):
        raise InputError("Choose at least one input column and one output column.")
    elif choice.kind == "classes" and len(choice.outputs) > 1:
        raise InputError("Classes come from a single output column.")


def _numbers(table: Table, name: str) -> Column:
    if table.numeric(name):
        return table[name]
    if known := truth(table[name]):
        return known.values
    if name in table.times:
        raise InputError(f"Column {quoted(name)} holds dates or times, so it can only be an input.")
    raise InputError(
        table.doubts.get(name, f"Column {quoted(name)} holds text, so as an output it can only be classes.")
    )


def _heights(table: Table, choice: ColumnChoice) -> tuple[list[InputColumn], Column]:
    """x runs along a row and y down a column, from 0 unless the table gives them. A picture's y runs up."""
    ticks = all(map(TICK.fullmatch, choice.outputs))
    along = [float(name.replace(",", ".")) if ticks else float(i) for i, name in enumerate(choice.outputs)]
    x, y = InputColumn("x", np.array(along)), InputColumn("y", np.arange(table.rows, dtype=float))
    if choice.inputs:
        given, *more = inputs_from(table, choice.inputs[0], choice.order)
        if more:
            raise InputError(f"Column {quoted(choice.inputs[0])} holds text, so it cannot give y values.")
        y = given._replace(name="y")
    elif table.picture:
        x, y = x._replace(notation=Notation("pixel")), InputColumn("y", y.values[::-1], Notation("pixel"))
    grids = np.meshgrid(x.values, y.values)
    inputs = [each._replace(values=grid.ravel()) for each, grid in zip((x, y), grids, strict=True)]
    return inputs, np.column_stack([_numbers(table, name) for name in choice.outputs]).reshape(-1, 1)


def _labels(column: Column) -> tuple[Column, tuple[str, ...] | None]:
    """Returns the classes of a column, and their names if they are TRUE and FALSE, however spelled."""
    if known := truth(column):
        return known.values[:, None], known.notation.labels
    return column[:, None], None


def _classes(column: Column, name: str) -> tuple[tuple[str, ...], Column]:
    found = distinct(column)
    if not 2 <= len(found) <= MOST_CLASSES:
        raise InputError(
            f"Classes need 2 to {MOST_CLASSES} different values; column {quoted(name)} has {len(found):,}."
        )
    values = np.column_stack([column == label for label in (found[1:] if len(found) == 2 else found)])
    names = tuple(label if isinstance(label, str) else f"{label:.15g}" for label in found)
    return names, values.astype(float)
