"""Fills in a grading worksheet from Moodle, or a gradebook from Canvas.

The file is kept as text and only single cells are replaced, so all else stays as it was, byte for byte.
"""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from explorer.errors import InputError

MOST_BYTES = 2**24
_MOODLE_ID = re.compile(r"\D+(\d+)")
"""Such as "Participant 12", in the site's language."""
_CANVAS_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)", re.DOTALL)
_LATE = re.compile(r"(?is) [-–—] .*\b(late|spät|retard|tarde|retraso|ritardo|laat|atras\w+)\b")
_EXEMPT = {"EX": "Excused in Canvas", "N/A": "Canvas takes no grade for this student"}


@dataclass(frozen=True)
class Cell:
    text: str
    start: int
    end: int
    """Where it stands in the file's text, with any quotes."""


@dataclass(frozen=True, eq=False)
class Entry:
    """A student's row."""

    id: str
    name: str
    """Empty if marking is blind."""
    label: str
    """What Moodle calls the student if marking is blind."""
    grade: Cell
    feedback: Cell | None = None
    late: str = ""
    """Moodle's status, if it says that the work came late."""

    @property
    def exempt(self) -> str:
        """Why the student must not be given a grade, if that is so."""
        return _EXEMPT.get(self.grade.text.upper(), "")


@dataclass(frozen=True, eq=False)
class Column:
    """An assignment in the gradebook."""

    title: str
    maximum: float
    entries: tuple[Entry, ...]
    decimal_sign: str


@dataclass(frozen=True, eq=False)
class Gradebook:
    path: Path
    system: str
    columns: tuple[Column, ...]
    text: str
    encoding: str
    separator: str

    def find_column(self, wanted: str | None) -> Column:
        """Finds an assignment by its heading, its title or Canvas's number for it."""
        found = [
            column
            for column in self.columns
            if wanted is None or wanted.strip().casefold() in _names_of(column.title.casefold())
        ]
        if len(found) == 1:
            return found[0]
        cause = f"has no assignment “{wanted}”" if not found else f"has {len(found)} assignments"
        titles = ", ".join(f"“{column.title}”" for column in found or self.columns)
        raise InputError(f"{self.path.name} {cause}. Give one of these with --column: {titles}.")

    def fill(self, column: Column, marks: Mapping[Entry, tuple[float | None, str]]) -> bytes:
        """The file with these grades and this feedback. A grade of None leaves its cell alone."""
        changes: dict[Cell, str] = {}
        for entry, (grade, feedback) in marks.items():
            if grade is not None:
                changes[entry.grade] = f"{grade:.2f}".replace(".", column.decimal_sign)
            # Without a grade of ours, what the lecturer has written stands.
            if entry.feedback and (grade is not None or not (entry.grade.text or entry.feedback.text)):
                # Moodle shows it as HTML.
                changes[entry.feedback] = as_text(html.escape(feedback, quote=False))
        pieces, at = [], 0
        for cell in sorted(changes, key=lambda cell: cell.start):
            text = changes[cell]
            quoted = self.separator in text or re.search(r'[" ]', text)
            pieces += [self.text[at : cell.start], '"' + text.replace('"', '""') + '"' if quoted else text]
            at = cell.end
        return "".join([*pieces, self.text[at:]]).encode(self.encoding, "xmlcharrefreplace")

    def same_class(self, other: "Gradebook") -> bool:
        """Whether both have the same assignments and students."""
        one, two = ([(c.title, [e.id for e in c.entries]) for c in each.columns] for each in (self, other))
        return one == two


def as_text(text: str) -> str:
    """Keeps a spreadsheet from taking the text for a formula, even one that splits cells at semicolons."""
    text = re.sub(r"[\x00-\x1f]", " ", text.encode(errors="backslashreplace").decode())
    return re.sub(r"(^|;)(?=[\s\"]*[-=+@])", r"\1'", text)


def read_gradebook(path: Path) -> Gradebook:
    from explorer.targets.tables.files import find_encoding

    try:
        if not path.is_file():
            raise InputError(f"Cannot open {path}: it is not a file.")
        if path.stat().st_size > MOST_BYTES:
            raise InputError(f"{path.name} is larger than the limit of {MOST_BYTES >> 20} MB.")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot open {path}: {error.strerror or error}.") from error
    if data.startswith((b"PK\3\4", b"\xd0\xcf")) or not (encoding := find_encoding(data)):
        raise InputError(f"{path.name} is not a CSV file. Give the file as you downloaded it.")
    text = data.decode(encoding)
    # No heading of the first columns holds a separator, but later ones may.
    first = re.search(r"[,;\t]", text)
    separator = first[0] if first else ","
    try:
        rows = [row for row in _iter_rows(text, separator) if any(cell.text for cell in row)]
        system, columns = _read_columns(rows, separator)
    except InputError as error:
        raise InputError(f"{path.name} cannot be filled in. {error}") from error
    return Gradebook(path, system, columns, text, encoding, separator)


def _iter_rows(text: str, separator: str) -> Iterator[list[Cell]]:
    """The csv module cannot tell where a cell stands."""
    pattern = re.compile(rf'("(?:[^"]++|"")*+"|(?!")[^{separator}\r\n]*)({separator}|\r\n?|\n|\Z)')
    at, row, ended = int(text.startswith("\ufeff")), [], False
    while not ended:
        if not (found := pattern.match(text, at)):
            line = len(text[: at + 1].splitlines())
            raise InputError(f"A quotation mark in line {line} is not closed where its cell ends.")
        raw, at, ended = found[1], found.end(), not found[2]
        row.append(Cell((raw[1:-1].replace('""', '"') if raw[:1] == '"' else raw).strip(), *found.span(1)))
        if found[2] != separator:
            yield row
            row = []


def _read_columns(rows: list[list[Cell]], separator: str) -> tuple[str, tuple[Column, ...]]:
    # A spreadsheet may have sorted the rows, so this one may stand anywhere.
    if points := next((row for row in rows if row[0].text.casefold() == "points possible"), None):
        return "Canvas", tuple(_iter_canvas_columns(rows, points, separator))
    students = [k for k, row in enumerate(rows) if len(row) > 3 and _MOODLE_ID.fullmatch(row[0].text)]
    if not students or not students[0]:
        raise InputError(
            "It is neither Moodle's grading worksheet, whose rows start like “Participant 12”, "
            "nor Canvas's gradebook, which has a row “Points Possible”."
        )
    headings = max(rows[: students[0]], key=lambda row: sum(bool(cell.text) for cell in row))
    return "Moodle", (_moodle_column(headings, [rows[k] for k in students]),)


def _iter_canvas_columns(rows: list[list[Cell]], points: list[Cell], separator: str) -> Iterator[Column]:
    ids = ((k, at) for k, row in enumerate(rows) for at, cell in enumerate(row) if cell.text.upper() == "ID")
    top, at = next(ids, (0, 0))
    if not at:
        raise InputError("It has no column “ID” after the students' names.")
    titles, rows = [cell.text for cell in rows[top]], rows[top + 1 :]
    # Totals are "(read only)". One worth no points stays, or another could be taken for the only one.
    maxima = {
        k: _number(cell.text) or 0
        for k, (title, cell) in enumerate(zip(titles, points, strict=False))
        if _CANVAS_ASSIGNMENT.fullmatch(title) and not cell.text.startswith("(")
    }
    if not maxima:
        raise InputError("It has no assignment.")
    rows = [row for row in rows if len(row) > at and row[at].text]
    _check_widths(rows, max(maxima) + 1)
    for k, maximum in maxima.items():
        entries = (Entry(row[at].text, ", ".join(c.text for c in row[:at]), "", row[k]) for row in rows)
        # Excel drops the zeros of 10,00.
        comma = "," in points[k].text or (separator == ";" and "." not in points[k].text)
        yield Column(titles[k], maximum, tuple(entries), "," if comma else ".")


def _moodle_column(headings: list[Cell], rows: list[list[Cell]]) -> Column:
    """The headings are in the site's language, so the columns are told by their order and contents."""
    titles = [cell.text for cell in headings]
    lowered = [title.casefold() for title in titles]

    def holds_grades(k: int) -> bool:
        """Whether it holds numbers or nothing, before a column with the same number in every row."""
        if any(len(row) <= k + 1 or (row[k].text and _number(row[k].text) is None) for row in rows):
            return False
        maxima = {_number(row[k + 1].text) for row in rows}
        return len(maxima) == 1 and all(maxima)

    if "grade" in lowered and "maximum grade" in lowered:
        grade, most = lowered.index("grade"), lowered.index("maximum grade")
    else:
        grade = max(filter(holds_grades, range(1, len(titles) - 1)), default=0)
        most = grade + 1
    # The comments follow "Last modified (grade)", if the assignment takes any.
    dated = max((k for k, title in enumerate(titles) if k > most and title.endswith((")", "）"))), default=0)
    feedback = dated + 1 if dated and any(titles[dated + 1 : dated + 2]) else 0
    if "feedback comments" in lowered:
        feedback = lowered.index("feedback comments")
    _check_widths(rows, max(most, feedback) + 1)
    maxima = {_number(row[most].text) for row in rows}
    if not grade or len(maxima) > 1 or not (maximum := maxima.pop()):
        raise InputError("It has no column with one maximum grade. It must be graded by points, not a scale.")

    def entry(row: list[Cell]) -> Entry:
        # With blind marking, the status follows the identifier at once.
        name = row[1].text if grade > 2 and lowered[1] != "status" else ""
        status = next((cell.text for cell in row[1:grade] if _LATE.search(cell.text)), "")
        number, comments = _MOODLE_ID.sub(r"\1", row[0].text), row[feedback] if feedback else None
        return Entry(number, name, row[0].text, row[grade], comments, status)

    # Moodle reads a point in every language.
    comma = any("," in row[k].text for row in rows for k in (grade, most))
    return Column(titles[grade], maximum, tuple(map(entry, rows)), "," if comma else ".")


def _check_widths(rows: Sequence[list[Cell]], width: int) -> None:
    if short := [row for row in rows if len(row) < width]:
        raise InputError(f"The row of “{short[0][0].text}” has too few cells.")


def _names_of(heading: str) -> tuple[str, ...]:
    parts = _CANVAS_ASSIGNMENT.fullmatch(heading)
    return heading, *(parts.groups() if parts else ())


def _number(text: str) -> float | None:
    """Neither system groups the thousands."""
    return float(text.replace(",", ".")) if re.fullmatch(r"\d{1,9}([.,]\d+)?", text) else None
