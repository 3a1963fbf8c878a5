"""Finds, from a text's first lines, its separator, its header and its first row."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from explorer.errors import InputError
from explorer.targets.dates import parse_stamp
from explorer.targets.tables.cells import NO_NUMBER, OTHER, is_amount, is_number, quoted, spells

SEPARATORS = "\t;|, "
"""In order of preference. A space stands for any run of white space."""
COMMENT = r"[ \t]*(?:#(?!N/A|[A-Z/0]+[!?])|```|% )"
"""How a comment starts; a spreadsheet's #DIV/0! is none."""
UNIT = re.compile(
    r"[(\[].*[)\]]|°.?|[-%1]?|([kcmµn]?[gmslLVAWNKJ]|[$€£¥]|USD|EUR|GBP)(/.+)?|.*units?|[hk]?Pa|min|h|years?"
)

SNIFFED = 300
"""Lines; enough for the rows to outnumber the prose above them."""

TextRows = dict[int, list[str]]
"""Cells by line number, without blank lines and comments."""


@dataclass
class TextLayout:
    separator: str
    first: int
    """The number of the first line of data."""
    names: list[str]
    """One for each column; empty where it has none."""
    notes: list[str]
    mark: str = "."
    """The decimal mark that the first rows prove, or else the one that is usual with this separator."""
    proven: bool = False
    plain: tuple[int, ...] = ()
    """The columns that start with numbers of that mark alone."""


def split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = line.replace("\t", " ").strip()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]


def sniff(lines: list[str], separators: str = SEPARATORS, headed: bool = False) -> TextLayout:
    content = _content(lines)
    header: int | None
    if headed and content:
        rows, header = {n: split(line, separators) for n, line in content.items()}, min(content)
        names = rows.pop(header)
        layout, numeric = TextLayout(separators, header + 1, names, []), _numeric(rows, len(names))
    else:
        separator, rows, width = _separate(content, separators)
        numeric = _numeric(rows, width)
        first = _first_row(rows, width, numeric) if numeric else _first_row_of_words(rows, width)
        layout = TextLayout(separator, first, [""] * width, [])
        header = _take_header(layout, lines, content, rows, numeric)
    first, width = layout.first, len(layout.names)
    _find_mark(layout, [row for n, row in rows.items() if n >= layout.first and len(row) == width], numeric)
    if not header:
        layout.notes.append(f"No header was found: line {first} is read as data.")
    skipped = [n for n, line in enumerate(lines[: layout.first - 1], 1) if n != header and line.strip()]
    if len(skipped) == 1:
        layout.notes.append(f"Skipped line {skipped[0]}: {quoted(lines[skipped[0] - 1])}.")
    elif skipped:
        layout.notes.append(
            f"Skipped {len(skipped)} lines above the data, which start at line {layout.first}."
        )
    return layout


def _content(lines: list[str]) -> dict[int, str]:
    """The first lines that are neither blank nor comments. A quoted cell's further lines are joined to it."""
    content: dict[int, str] = {}
    n = 0
    while n < len(lines) and len(content) < SNIFFED:
        line, n, more = lines[n], n + 1, 0
        if not line.strip() or re.match(COMMENT, line):
            continue
        if line.count('"') % 2 and re.search(f'(^|[{SEPARATORS}])"([^"]|"")*$', line):
            more = next((i for i, later in enumerate(lines[n : n + 20], 1) if later.count('"') % 2), 0)
        content[n] = " ".join(lines[n - 1 : n + more])
        n += more
    return content


def _numbers(cells: list[str]) -> int:
    return sum(1 for cell in cells if is_number(cell))


def _amounts(cells: Sequence[str]) -> int:
    return sum(1 for cell in cells if is_amount(cell) and not is_number(cell))


def _dates(cells: list[str]) -> int:
    """Scores the dates in a row. Each counts for more than the numbers that splitting it at spaces frees."""
    return sum(2 + 2 * cell.count(" ") for cell in cells[:8] if not is_number(cell) and parse_stamp(cell))


def _separate(content: dict[int, str], separators: str) -> tuple[str, TextRows, int]:
    """Of the separators that give about the most rows of one width, the one that frees the most numbers."""
    rows, widths, even, freed = {}, {}, {}, {}
    for separator in separators:
        rows[separator] = {n: row for n, line in content.items() if any(row := split(line, separator))}
        shapes = [(len(row), count) for row in rows[separator].values() if (count := _numbers(row))]
        if shapes:
            width, even[separator] = Counter(length for length, _ in shapes).most_common(1)[0]
            widths[separator] = width
            freed[separator] = sum(count for length, count in shapes if length == width)
            if separator != " ":
                last = [row for row in rows[separator].values() if len(row) == width][-5:]
                freed[separator] += max(map(_dates, last)) * even[separator]
    if not content:
        raise InputError("The table is empty.")
    # Numbers that few rows have, or that only splitting cells at their spaces frees, lie in a table of words.
    numbered = [s for s in widths if widths[s] > 1 and 2 * even[s] >= len(content)]
    for separator in separators if not numbered else "\t;|" if numbered == [" "] else ():
        if separator in rows and (width := _width_of_words(rows[separator], separator)):
            return separator, rows[separator], width
    if not widths:
        n = list(content)[:2][-1]
        raise InputError(f"No row of plain numbers was found. Line {n} reads {quoted(content[n])}.")
    likely = [s for s in widths if even[s] >= 0.75 * max(even.values()) and widths[s] > 1]
    if " " in likely and likely[0] not in ", ":  # then the spaces lie within cells
        likely.remove(" ")
    best = max(likely or widths, key=freed.__getitem__)
    return best, rows[best], widths[best]


def _width_of_words(rows: TextRows, separator: str) -> int:
    """Returns the width of a table without plain numbers, or 0. Unlike prose, it has repeats or amounts."""
    width, count = next(iter(Counter(map(len, rows.values())).most_common(1)), (0, 0))
    if width < 2 or count < max(3, 0.75 * len(rows)):
        return 0
    columns = zip(*(row for row in rows.values() if len(row) == width), strict=True)
    regular = [(len(set(cells)) < count and any(cells)) or 2 * _amounts(cells) >= count for cells in columns]
    return width if (all if separator == " " else any)(regular) else 0


def _first_row_of_words(rows: TextRows, width: int) -> int:
    """A header is told by cells that do not come again below it."""
    full = [n for n, row in rows.items() if len(row) == width]
    # A title, or a heading over several columns, leaves cells empty.
    full = full[next((k for k, n in enumerate(full[:20]) if all(rows[n][1:])), 0) :]
    top, *below = full
    again = sum(any(rows[n][i] == cell for n in below) for i, cell in enumerate(rows[top]) if cell)
    values = _dates(rows[top]) or any(_amounts([rows[n][i] for n in full[:2]]) == 2 for i in range(width))
    return below[0] if below and not values and 2 * again < width else top


def _numeric(rows: TextRows, width: int) -> list[int]:
    """The columns that hold numbers."""
    full = [row for row in rows.values() if len(row) == width]
    full = (
        [row for row in full if _numbers(row)]
        if 4 * sum(map(bool, map(_numbers, full))) >= len(full)
        else full
    )
    filled = [[cell for cell in column if cell not in NO_NUMBER] for column in zip(*full, strict=True)]
    return [i for i, cells in enumerate(filled) if 2 * _numbers(cells) > len(cells)]


def _first_row(rows: TextRows, width: int, numeric: list[int]) -> int:
    full = {n: row for n, row in rows.items() if len(row) == width and _numbers(row)}

    def fits(row: list[str]) -> bool:
        return all(is_number(row[i]) or row[i] in NO_NUMBER for i in numeric)

    def flawed(row: list[str]) -> bool:
        if len(row) != width:
            return 2 * _numbers(row) > len(row)
        cells = [row[i] for i in numeric]
        if any(
            i not in numeric and parse_stamp(row[i]) and parse_stamp(rows[first][i]) for i in range(width)
        ):
            return True
        return bool(_numbers(cells)) or (fits(row) and (any(cells) or sum(map(bool, row)) > 1))

    first = next((n for n, row in full.items() if fits(row)), min(full))
    above = [n for n in rows if n < first]
    # A flawed row belongs to the data, where it will be reported, and must not pass for a title.
    while above and flawed(rows[above[-1]]):
        first = above.pop()
    if above and "-" in rows[first] and set(rows[first]) <= {"", "-"}:  # a rule, or units that are none
        first = next((n for n in rows if n > first), first)
    return first


def _find_mark(layout: TextLayout, body: list[list[str]], numeric: list[int]) -> None:
    cells = {i: {row[i] for row in body}.difference(NO_NUMBER) for i in numeric}
    everything = set().union(*cells.values())
    marks = [m for m in OTHER if any(spells[m](cell) and not spells[OTHER[m]](cell) for cell in everything)]
    layout.proven = len(marks) == 1
    layout.mark = marks[0] if layout.proven else "," if layout.separator == ";" else "."
    if len(marks) < 2:
        layout.plain = tuple(i for i in numeric if all(map(spells[layout.mark], cells[i])))


def _take_header(
    layout: TextLayout, lines: list[str], content: dict[int, str], rows: TextRows, numeric: list[int]
) -> int | None:
    """Fill in the names, and return their line."""
    first, width, separator = layout.first, len(layout.names), layout.separator
    above = [n for n in rows if n < first]
    body = [row for n, row in rows.items() if n >= first]
    headed = above and len(rows[above[-1]]) == width and all(rows[above[-1]][i] for i in numeric)
    if not headed and len(body) > 1 and len(body[0]) == width and _years_as_names(body, numeric):
        layout.names, layout.first = body[0], first + 1
        layout.notes.append(f"Line {first} is read as a header of years.")
        return first
    if above:
        n = above[-1]
        # Units, or one word all along, are no names if the row above has some.
        if len(above) > 1 and (all(map(UNIT.fullmatch, rows[n])) or len(set(rows[n])) == 1 < len(rows[n])):
            upper = rows[above[-2]]
            if len(upper) == width and all(upper[1:]):
                n = above[-2]
        if names := _names(content[n], layout, body):
            layout.names = names
            return n
        # Decimal commas between commas look just like a header that is too short.
        whole = separator == "," and width == 2 and all(row[-1].isdigit() for row in body)
        if (
            separator != " "
            and n == first - 1
            and (sum(map(bool, rows[n])) > 1 or (whole and len(rows[n]) == 1))
        ):
            raise InputError(
                f"The rows below line {n} have {width} cells, but it has {len(rows[n])}. "
                "Name each column, or start a title with #. Decimal commas need semicolons between cells."
            )
    if len(body) > 1 and len(body[0]) == width and _numbers_as_names(body, numeric):
        layout.names, layout.first = body[0], first + 1
        layout.notes.append(f"Line {first} is read as the header.")
        return first
    # NumPy and gnuplot write the header as a comment.
    comment = re.match(r"\s*[#%]+(.+)", lines[first - 2]) if first > 1 else None
    if comment and (names := _names(comment[1], layout, body)):
        layout.names = names
        layout.notes.append(f"The names come from the comment in line {first - 1}.")
        return first - 1
    return None


def _names(line: str, layout: TextLayout, body: list[list[str]]) -> list[str] | None:
    width, names = len(layout.names), split(line, layout.separator)
    while names and not names[-1]:
        names.pop()
    if layout.separator == " " and len(names) > width:  # "Data: y x", or spaces within names
        names = names[1:] if names[0].endswith(":") else re.split(r"\s{2,}|\t", line.strip())
    used = max(i + 1 for row in body for i, cell in enumerate(row[:width]) if cell or not i)
    if len(names) == width - 1 and used == width and all(f'"{name}"' in line for name in names):
        return ["", *names]  # R leaves out the name of its row names
    padded = len(split(line, layout.separator)) == width and len(names) > 1
    return names + [""] * (width - len(names)) if padded or used <= len(names) <= width else None


def _years_as_names(body: list[list[str]], numeric: list[int]) -> bool:
    """Whether the first row's numbers are years in order, above numbers that mostly are not."""

    def is_year(cell: str) -> bool:
        return bool(re.fullmatch(r"(1[7-9]|20)[0-9]{2}|2100", cell))

    places = [i for i in numeric if is_number(body[0][i])]
    years = [body[0][i] for i in places]
    if len(years) < 2 or not all(map(is_year, years)) or sorted(set(years)) not in (years, years[::-1]):
        return False
    below = [row[i] for row in body[1:] for i in places if i < len(row)]
    return 2 * sum(map(is_year, below)) < len(below)


def _numbers_as_names(body: list[list[str]], numeric: list[int]) -> bool:
    """As along the top of a matrix, after a corner that is no number; or pandas' 0, 1, 2 over fractions."""
    corner, *names = body[0]
    if body[0] == [str(i) for i in range(len(body[0]))]:
        return len(body[1]) > 1 and all("." in cell for cell in body[1])
    if re.match(r"\W*\d", corner) or 0 not in numeric or _numbers(names) < len(names):
        return False
    if corner not in NO_NUMBER:
        return len(names) > 1
    ticks = [float(name.replace(",", ".")) for name in names if re.fullmatch(r"-?\d+([.,]\d+)?", name)]
    steps = {round(b - a, 9) for a, b in pairwise(ticks)}
    regular = names == ["0", "1"] or (
        len(ticks) > 2 and 0 not in steps and max(steps) - min(steps) < 0.1 * abs(min(steps))
    )
    return not corner and regular and all(row[0] for row in body[1:])
