"""Which columns are inputs and outputs, and the data that they give."""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from explorer.errors import InputError
from explorer.targets.data import Data
from explorer.targets.domain import MOST_INPUTS
from explorer.targets.tables.cells import quoted
from explorer.targets.tables.table import Column, Table

Kind = Literal["regression", "classes", "heights"]

MOST_CLASSES = 20
INDEX = re.compile(
    r"id|idx|index|row ?(names?|id|number)?|no\.?|nr\.?|#|obs|unnamed: 0|.*[ _]id", re.IGNORECASE
)
LABEL = re.compile(r"label|class|category|species|group", re.IGNORECASE)
OUTPUT = re.compile(r"target|output|response|outcome", re.IGNORECASE)
UNNAMED = re.compile(r"(column |V)\d+")
TICK = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Choice:
    """For heights, `outputs` are the matrix's columns, and `inputs` is empty or the column of y values."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    kind: Kind = "regression"


def guess(table: Table) -> Choice:
    """A start for the user to correct. It never fails: `to_data` says what is wrong with a choice."""
    # Spoiled columns stay in the running, so that their fault is reported and not passed over.
    numbers = [n for n in table if n in table.doubts or (table.numeric(n) and np.isfinite(table[n]).any())]
    if matrix := _matrix(table, numbers):
        return matrix
    labels = [n for n in table if n not in numbers and not table.numeric(n) and _few(table[n])]
    for name in [n for n in numbers if _is_index(table, n)]:
        if len(numbers) + bool(labels) > 2:
            numbers.remove(name)
    varying = [n for n in numbers if (table[n] != table[n][0]).any()]
    numbers = varying if len(varying) > 1 else numbers
    if not numbers:
        return Choice((), ())

    lower = {name.lower(): name for name in numbers}
    named = [n for n in labels + numbers if LABEL.fullmatch(n) or OUTPUT.fullmatch(n)]
    last = [n for n in labels if n == list(table)[-1]]
    xs = [n for n in numbers if re.fullmatch(r"[xX]_?\d*", n)]
    if outputs := named or last or labels:
        output = outputs[0]
    elif xs and ("z" in lower or ("y" in lower and (len(xs) > 1 or len(numbers) == 2))):
        output = lower.get("z") or lower["y"]
    elif len(numbers) > 3 and (times := [n for n in numbers[:-1] if _is_time(table[n])]):
        return Choice((times[0],), (numbers[numbers.index(times[0]) + 1],))
    else:
        output = numbers[-1]
    others = [n for n in numbers if n != output]
    inputs = xs[:MOST_INPUTS] if len(xs) > 1 and output not in xs else others[:2]
    return Choice(tuple(inputs), (output,), "classes" if _is_class(table, output) else "regression")


def guess_for(table: Table, inputs: int, outputs: int) -> Choice:
    """Like `guess`, but with the columns that a network of this shape needs, if the table has just those."""
    usual = guess(table)
    numbers = [n for n in table if table.numeric(n) and not INDEX.fullmatch(n)]
    if usual.kind != "heights" and (outputs == 1 or usual.kind == "classes"):
        others = tuple(n for n in numbers if n not in usual.outputs)
        if len(others) == inputs != len(usual.inputs):
            return Choice(others, usual.outputs, usual.kind)
    if len(numbers) == inputs + outputs and outputs > 1:
        return Choice(tuple(numbers[:inputs]), tuple(numbers[inputs:]))
    if len(numbers) == inputs + 1 and usual.kind == "heights":  # Pixels are alike, as heights are.
        for name in (numbers[0], numbers[-1]):
            if len(_distinct(table[name])) == max(outputs, 2):
                return Choice(tuple(n for n in numbers if n != name), (name,), "classes")
    return usual


def _distinct(column: Column) -> list[Any]:
    """Sorted, without the missing."""
    if column.dtype == object:
        return sorted(set(column.tolist()) - {""})
    return list(np.unique(column[np.isfinite(column)]))


def _few(column: Column) -> bool:
    count = len(_distinct(column))
    return 2 <= count <= MOST_CLASSES and (count == 2 or count < len(column))


def _is_index(table: Table, name: str) -> bool:
    if INDEX.fullmatch(name):
        return True
    column = table[name]
    if name != next(iter(table)) or not table.numeric(name) or name.lower() in ("x", "x1", "t"):
        return False
    steps = np.diff(column[np.isfinite(column)])
    if UNNAMED.fullmatch(name) and not all(map(UNNAMED.fullmatch, table)):  # rows may have been filtered
        return bool((steps % 1 == 0).all() and len(np.unique(column)) == len(column))
    return column[0] in (0, 1) and bool((steps == 1).all())


def _is_time(column: Column) -> bool:
    return column.dtype != object and bool(np.isfinite(column).all() and (np.diff(column) > 0).all())


def _is_class(table: Table, name: str) -> bool:
    column = table[name]
    if not table.numeric(name):
        return name not in table.doubts or bool(LABEL.fullmatch(name))
    values = _distinct(column)
    if not 2 <= len(values) <= MOST_CLASSES or any(value % 1 for value in values):
        return False
    counted = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    repeated = len(values) <= 10 and len(column) >= 5 * len(values)
    return bool(LABEL.fullmatch(name) or values in ([0, 1], [-1, 1]) or (counted and repeated))


def _matrix(table: Table, numbers: list[str]) -> Choice | None:
    """Columns named by numbers, or not at all, whose neighbours are alike as on a surface."""
    if len(numbers) < 4 or table.rows < 3 or len(numbers) < len(table) or table.doubts:
        return None
    first, *rest = numbers
    ticks = all(map(TICK.fullmatch, rest))
    if not (ticks or all(map(UNNAMED.fullmatch, rest))):
        return None
    if ticks and not TICK.fullmatch(first) and rest[0] != "0":
        return Choice((first,), tuple(rest), "heights")
    side = not TICK.fullmatch(first) and (ticks or _is_index(table, first))
    columns = rest if side else numbers
    heights = np.nan_to_num(np.column_stack([table[n][:1000] for n in columns])).clip(-1e100, 1e100)
    rough = max(np.mean(np.diff(heights, axis=axis) ** 2) for axis in (0, 1))
    if len(columns) > 3 and rough < heights.var():  # unrelated neighbours give twice the variance
        return Choice((first,) if side else (), tuple(columns), "heights")
    return None


def to_data(table: Table, choice: Choice, title: str = "table") -> Data:
    """Rows that lack a chosen value are left out, and counted."""
    _check(table, choice)
    variables = choice.inputs
    if choice.kind == "heights":
        variables, (points, values) = ("x", "y"), _heights(table, choice)
    else:
        points = np.column_stack([table[name] for name in choice.inputs])
        values = np.column_stack([table[name] for name in choice.outputs])
    known = values != "" if values.dtype == object else np.isfinite(values)
    keep = np.isfinite(points).all(axis=1) & known.all(axis=1)
    if not keep.any():
        raise InputError("No row has a value in every chosen column.")
    names: tuple[str, ...] = ()
    points, values = points[keep], values[keep]
    if choice.kind == "classes":
        names, values = _classes(values[:, 0], choice.outputs[0])
    return Data(points, values, variables, names, title, left_out=len(known) - len(points))


def _check(table: Table, choice: Choice) -> None:
    chosen = choice.inputs + choice.outputs
    counts = Counter(chosen)
    for name in chosen:
        if name not in table:
            raise InputError(
                f"There is no column {quoted(name)}. The table has {', '.join(list(table)[:20])}."
            )
        if counts[name] > 1:
            raise InputError(f"Column {quoted(name)} is chosen twice.")
        if not (table.numeric(name) or (choice.kind == "classes" and name in choice.outputs)):
            raise InputError(
                table.doubts.get(name, f"Column {quoted(name)} holds text, so it can only be classes.")
            )
    if choice.kind == "heights":
        if len(choice.outputs) < 2 or len(choice.inputs) > 1:
            raise InputError("A matrix needs two or more columns of heights, and at most one of y values.")
    elif not (choice.inputs and choice.outputs):
        raise InputError("Choose at least one input column and one output column.")
    elif choice.kind == "classes" and len(choice.outputs) > 1:
        raise InputError("Classes come from a single output column.")


def _heights(table: Table, choice: Choice) -> tuple[Column, Column]:
    """x runs along a row and y down a column, counted from 0 unless the table gives them."""
    ticks = all(map(TICK.fullmatch, choice.outputs))
    x = [float(name.replace(",", ".")) if ticks else float(i) for i, name in enumerate(choice.outputs)]
    y = table[choice.inputs[0]] if choice.inputs else np.arange(table.rows, dtype=float)
    points = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
    return points, np.column_stack([table[name] for name in choice.outputs]).reshape(-1, 1)


def _classes(column: Column, name: str) -> tuple[tuple[str, ...], Column]:
    found = _distinct(column)
    if not 2 <= len(found) <= MOST_CLASSES:
        raise InputError(
            f"Classes need 2 to {MOST_CLASSES} different values; column {quoted(name)} has {len(found):,}."
        )
    values = np.column_stack([column == label for label in (found[1:] if len(found) == 2 else found)])
    return tuple(label if isinstance(label, str) else f"{label:.15g}" for label in found), values.astype(
        float
    )
