"""The columns that a person would choose, going by their names, their places and what they hold."""

import re
from functools import cache

import numpy as np

from explorer.errors import InputError
from explorer.targets.dates import MONTH_NUMBERS
from explorer.targets.domain import MOST_INPUTS
from explorer.targets.tables.cells import sample
from explorer.targets.tables.choice import MOST_CLASSES, TICK, ColumnChoice, TableKind
from explorer.targets.tables.inputs import distinct, inputs_from, truth
from explorer.targets.tables.table import ROW_NUMBER, Column, Table
from explorer.targets.tables.times import YEAR


def _words(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


INDEX = _words(
    r"id|idx|index|row[ _]?(names?|id|num|number|no)?|(s|sr|sl|serial)?[. ]*(no|nr)\.?|#|obs|unnamed: 0"
    r"|.*[ _.]id|id[ _.].*|(?-i:.*[a-z]I[dD])|(.*[ _])?(code|serial|sample|case|account|phone)"
    r"[ _]?(number|no\.?)|phone|ticket|(zip|post|postal)[ _]?(code)?|instant|identifier"
)
OUTCOME = _words(
    r"target|output|response|outcome|result|(is[ _]?)?(survived|churn(ed)?\??|exited|attrition|fraud|spam)"
)
LABEL = _words(r"labels?|class(es)?|(class|target)[ _]\w+|species|variety|cultivar|diagnosis")
GROUP = _words(r"group|category|kind|type")
QUANTITY = _words(
    r"(.*[ _])?((sale)?price|value|sales|revenue|profit|salary|charges|yield|strength|quality|rings)"
    r"|passengers|mpg|tip|medv|close|close/last|cnt|count"
)
"""What well-known tables predict, wherever it stands."""
UNNAMED = re.compile(r"(column |V)\d+")
X, Y = re.compile(r"[xX]_?\d*|in(put)?[ _]?\d+"), re.compile(r"[yY]_?\d+|out(put)?[ _]?\d+")
FEW = 10
"""A column with no more values than this is a code or a count, rather than a measurement."""


def guess(
    table: Table, inputs: tuple[str, ...] = (), outputs: tuple[str, ...] = (), kind: TableKind | None = None
) -> ColumnChoice:
    """Whatever is not given is guessed around what is. It never fails: `to_data` says what is wrong."""
    sure = kind == "heights"
    if (sure or not (kind or inputs or outputs)) and (matrix := _matrix(table, sure)):
        inputs = inputs or tuple(name for name in matrix.inputs if name not in outputs)
        return ColumnChoice(inputs, outputs or tuple(n for n in matrix.outputs if n not in inputs), "heights")
    columns = _FreeColumns(table, (*inputs, *outputs))
    time = next((name for name in inputs if name in table.times), "") if inputs else columns.time()
    outputs = outputs or columns.outputs(time, bool(inputs), kind)
    if not outputs:
        return ColumnChoice(inputs, (), kind or "regression")
    classes = len(outputs) == 1 and outputs[0] in table and _is_class(table, outputs[0])
    kind = kind or ("classes" if classes else "regression")
    return ColumnChoice(inputs or columns.inputs(outputs, time, kind), outputs, kind)


def guess_for(table: Table, count: int, outputs: int, chosen: ColumnChoice | None = None) -> ColumnChoice:
    """Like `guess`, but with the inputs that a network of this shape needs, if the table has just those."""
    usual = chosen or guess(table)
    numbers = [name for name in table if table.numeric(name) and not INDEX.fullmatch(name)]
    if usual.kind != "heights" and (chosen or outputs == 1 or usual.kind == "classes"):
        columns = _FreeColumns(table, usual.outputs)
        offers = usual.inputs, columns.numbers, [n for n in numbers if n not in usual.outputs], columns.useful
        # The command line asks for a shape, and takes the first columns that fill it.
        firsts = [[*dict.fromkeys((*usual.inputs, *columns.numbers))][:count]] if chosen else []
        for offer in (*offers, *firsts):
            if _width(table, tuple(offer)) == count:
                return ColumnChoice(tuple(offer), usual.outputs, usual.kind)
    if chosen:
        return chosen
    if len(numbers) == count + outputs and outputs > 1:
        return ColumnChoice(tuple(numbers[:count]), tuple(numbers[count:]))
    if len(numbers) == count + 1 and usual.kind == "heights" and not table.picture:
        for name in (numbers[0], numbers[-1]):  # A row's pixels are alike, as heights are.
            if len(distinct(table[name])) == max(outputs, 2):
                return ColumnChoice(tuple(n for n in numbers if n != name), (name,), "classes")
    return usual


def guess_for_towers(table: Table) -> ColumnChoice:
    """Like `guess`, but four columns of numbers give three inputs, since towers can take them all."""
    usual = guess(table)
    spare = spare_inputs(table, usual)
    if (usual.kind, len(usual.inputs), len(spare)) != ("regression", 2, 1) or not table.numeric(spare[0]):
        return usual
    names = tuple(name for name in table if name in (*usual.inputs, *usual.outputs, *spare))
    if [name.lower() for name in names[:-1]] == ["x", "y", "z"]:
        return ColumnChoice(names[:-1], names[-1:])
    return ColumnChoice(tuple(name for name in names if name not in usual.outputs), usual.outputs)


def spare_inputs(table: Table, choice: ColumnChoice) -> list[str]:
    """The other columns that would make sense as inputs."""
    return [] if choice.kind == "heights" else _FreeColumns(table, choice.inputs + choice.outputs).useful


def _width(table: Table, names: tuple[str, ...]) -> int:
    try:
        return sum(len(inputs_from(table, name, "day-first")) for name in names)
    except InputError:
        return 0


class _FreeColumns:
    """The columns that are not taken, without identifiers, free text, dates and constants."""

    def __init__(self, table: Table, taken: tuple[str, ...]) -> None:
        self.table, self.taken = table, taken
        self.count = cache(lambda name: len(distinct(sample(table[name], 5000))))
        spent = {column for name in taken for column in self._sources(name)}
        free = [name for name in table if name not in spent and name not in table.times and self.count(name)]
        # Spoiled columns stay in the running, so that their fault is reported and not passed over.
        free = [
            name for name in free if table.numeric(name) or name in table.doubts or self._is_category(name)
        ]
        enough = 1 if taken or table.times else 2
        for name in [name for name in free if _is_identifier(table, name) or self._is_constant(name)]:
            if len(free) > enough:
                free.remove(name)
        self.useful = free
        self.numbers = [n for n in free if table.numeric(n) or table.is_spoiled(n, self.count(n))]

    def _sources(self, name: str) -> tuple[str, ...]:
        return self.table.times[name].columns if name in self.table.times else (name,)

    def _is_category(self, name: str) -> bool:
        count = self.count(name)
        return count <= MOST_CLASSES and (count <= 2 or count < self.table.rows or self._is_month(name))

    def _is_month(self, name: str) -> bool:
        return all(str(cell).lower() in MONTH_NUMBERS for cell in sample(self.table[name]))

    def _is_constant(self, name: str) -> bool:
        return self.count(name) == 1 == len(distinct(self.table[name]))

    def time(self) -> str:
        """The column along which the table is a series, if it is one."""
        table, numbers = self.table, self.numbers
        times = sorted(
            table.times, key=lambda name: (not table.times[name].dated, -len(table.times[name].columns))
        )
        rising = (name for name in numbers if _rises(table[name]))
        # A decimal date says all that the year and the month do.
        decimal = next((name for name in numbers if "date" in name.lower() and _rises(table[name])), "")
        if decimal and times and len(table.times[times[0]].columns) > 1:
            return decimal
        for name in (name for name in times if name not in self.taken):
            others = set(numbers) - set(table.times[name].columns)
            try:
                steps = np.diff(inputs_from(table, name, table.times[name].order or "day-first")[0].values)
                steps = steps[np.isfinite(steps)]
            except InputError:
                return name
            if len(others) <= 2 - bool(self.taken) or min((steps < 0).mean(), (steps > 0).mean()) < 0.1:
                return name
        if year := next((name for name in numbers if YEAR.fullmatch(name) and _rises(table[name])), ""):
            return year
        name = next(rising, "")
        timely = name.lower() in ("t", "time", "date")
        wide = len(numbers) > 3 and not X.fullmatch(name) and not self.taken
        return name if name and name != numbers[-1] and (wide or (timely and len(numbers) > 2)) else ""

    def outputs(self, time: str, given: bool, kind: TableKind | None) -> tuple[str, ...]:
        """Guesses the outputs. `given` is whether the inputs have been chosen."""
        table = self.table
        spent = self._sources(time)
        useful, numbers = ([n for n in names if n not in spent] for names in (self.useful, self.numbers))
        if kind == "classes":
            useful = [name for name in useful if 2 <= self.count(name) <= MOST_CLASSES] or useful
            numbers = [name for name in numbers if name in useful and _is_class(table, name)]
        elif kind == "regression":
            useful = numbers or useful
        if not useful:
            return ()
        lower, xs = {name.lower(): name for name in useful}, list(filter(X.fullmatch, table))
        if xs and (ys := tuple(filter(Y.fullmatch, useful))):
            return ys
        for words in (OUTCOME, LABEL):
            if named := list(filter(words.fullmatch, useful)):
                return (named[0],)
        first, last = useful[0], useful[-1]
        labelled = _is_class(table, last) and not self._is_month(last)
        decided = labelled and self.count(last) == 2 and (table.numeric(last) or truth(sample(table[last])))
        quantities = list(filter(QUANTITY.fullmatch, numbers))
        if quantities and (time or (len(table) > 3 and not decided)):
            return (lower.get("close") or quantities[-1],)
        if time and numbers and not (decided and len(numbers) > 2):
            places = {name: place for place, name in enumerate(table)}
            return (min(numbers, key=lambda n: (places[n] < places[spent[0]], self.count(n) <= FEW)),)
        # Rows that end in a name, as those of cars do, begin with what was measured.
        closing = list(table)[-1]
        named_last = (
            UNNAMED.fullmatch(closing) and not table.numeric(closing) and self.count(closing) > MOST_CLASSES
        )
        if named_last and len(numbers) > 4 and self.count(numbers[0]) > FEW:
            return (numbers[0],)
        # A table has its output at one end. It is the first column only if the others all but decide it.
        skill = self._skill(first) if len(useful) > 4 and _is_class(table, first) else 0
        if skill > 0.7 and (not labelled or skill > self._skill(last) + 0.1):
            return (first,)
        if labelled and (table.numeric(last) or not numbers or table.rows < 20 or self._skill(last) > 0.25):
            return (last,)
        if "y" in lower and "z" not in lower and (given or len(xs) != 1 or len(numbers) == 2):
            return (lower["y"],)
        if xs and "z" in lower:
            return (lower["z"],)
        if labelled and table.numeric(first) and self.count(first) == 2:
            return (first,)
        groups = [name for name in useful if GROUP.fullmatch(name) and _is_class(table, name)]
        if groups and (groups[-1] == last or self._skill(groups[-1]) > 0.5):
            return (groups[-1],)
        return (last if labelled and UNNAMED.fullmatch(last) else (numbers or useful)[-1],)

    def _skill(self, name: str) -> float:
        """How well the rows that are most alike in the other columns foretell it: 1 always, 0 by chance."""
        table, others = self.table, [n for n in self.useful if n != name][:40]
        others = [n for n in others if table.numeric(n)] if len(self.numbers) > 1 else others
        apart = sum(
            (_gaps(sample(table[n], 300)) for n in others), np.diag(np.full(min(table.rows, 300), np.inf))
        )
        own = sample(table[name], 300)
        gaps = _gaps(own.astype(str).astype(object) if _is_class(table, name) else own)
        return float(1 - gaps[np.arange(len(own)), apart.argmin(axis=1)].mean() / (gaps.mean() or 1))

    def inputs(self, outputs: tuple[str, ...], time: str, kind: TableKind) -> tuple[str, ...]:
        """Guesses the inputs: two at most, so that a plot shows them; or all, if each has few values."""
        useful, numbers = ([n for n in names if n not in outputs] for names in (self.useful, self.numbers))
        spent = self._sources(time)
        measured = [name for name in numbers if self.count(name) > FEW and self.table.numeric(name)]
        if time and time not in outputs and (kind != "classes" or len(set(numbers) - set(spent)) < 2):
            return (time,)
        if len(xs := list(filter(X.fullmatch, numbers))) > 1 and not X.fullmatch(outputs[0]):
            return tuple(xs[:MOST_INPUTS])
        if any(self.count(name) > 2 for name in numbers) or len(numbers) == len(useful) <= 2:
            best = sorted(
                numbers, key=lambda name: (name in spent, name not in measured, self.count(name) <= 2)
            )[:2]
            return tuple(name for name in numbers if name in best) or (ROW_NUMBER,)
        return tuple(useful[:100]) or (ROW_NUMBER,)


def _gaps(column: Column) -> Column:
    """The squared distance between each two cells, in units of the column's spread."""
    if column.dtype == object:
        codes = np.unique(column.astype(str), return_inverse=True)[1]
        return 2.0 * (codes[:, None] != codes)
    known = np.isfinite(column)
    values = np.where(known, column, np.median(column[known]) if known.any() else 0).clip(-1e100, 1e100)
    return (values[:, None] - values) ** 2 / (values.var() or 1)


def _is_identifier(table: Table, name: str) -> bool:
    if INDEX.fullmatch(name):
        return True
    first = name == next(iter(table)) and name.lower() not in ("x", "x1", "t", "time", "day", "month")
    if not table.numeric(name) or not (first or name.lower().endswith("id")):
        return False
    column = table[name][np.isfinite(table[name])]
    if (column % 1).any():
        return False
    share = len(np.unique(column)) / len(column)
    if not first:
        return share == 1
    if UNNAMED.fullmatch(name) and not all(map(UNNAMED.fullmatch, table)):  # rows may have been filtered
        return share == 1
    # A patient may come twice.
    coded = (
        (UNNAMED.fullmatch(name) or name.lower().endswith("id")) and share > 0.8 and np.median(column) > 1e4
    )
    return bool(coded or (column[0] in (0, 1) and (np.diff(column) == 1).all()))


def _rises(column: Column) -> bool:
    return column.dtype != object and bool(np.isfinite(column).all() and (column[1:] > column[:-1]).all())


def _is_class(table: Table, name: str) -> bool:
    column = table[name]
    if not table.numeric(name):
        return name not in table.doubts or bool(LABEL.fullmatch(name))
    values = distinct(column)
    if not 2 <= len(values) <= MOST_CLASSES or any(value % 1 for value in values):
        return False
    counted = values[0] in (0, 1) and values[-1] - values[0] == len(values) - 1
    repeated = len(values) <= FEW and len(column) >= 5 * len(values)
    coded = len(values) == 2 or (counted and not QUANTITY.fullmatch(name))
    return bool(LABEL.fullmatch(name) or values in ([0, 1], [-1, 1]) or (coded and repeated))


def _matrix(table: Table, sure: bool) -> ColumnChoice | None:
    """Columns named by numbers, or not at all, whose neighbours are alike as on a surface."""
    numbers = [name for name in table if table.numeric(name) and np.isfinite(table[name]).any()]
    whole = ColumnChoice((), tuple(numbers), "heights") if sure or table.picture else None
    if table.picture or len(numbers) < 4 or table.rows < 3 or len(numbers) < len(table):
        return whole
    first, *rest = numbers
    ticks = all(map(TICK.fullmatch, rest))
    if not (ticks or all(map(UNNAMED.fullmatch, rest))):
        return whole
    if ticks and not TICK.fullmatch(first) and rest[0] != "0":
        return ColumnChoice((first,), tuple(rest), "heights")
    side = not TICK.fullmatch(first) and (ticks or (_is_identifier(table, first) and _rises(table[first])))
    columns = rest if side else numbers
    heights = np.nan_to_num(np.column_stack([table[n][:1000] for n in columns])).clip(-1e100, 1e100)
    rough = max(np.mean(np.diff(heights, axis=axis) ** 2) for axis in (0, 1))
    if len(columns) > 3 and rough < heights.var():  # unrelated neighbours give twice the variance
        return ColumnChoice((first,) if side else (), tuple(columns), "heights")
    return whole
