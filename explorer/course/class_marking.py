"""Marks what a class handed in, into a table of our own or the lecturer's gradebook."""

import csv
import hashlib
import io
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from scipy import sparse

from explorer.atomic import MARKS, atomic_write, check_writable, same_file
from explorer.course.gradebook import Column, Entry, Gradebook, as_text, read_gradebook
from explorer.course.submissions import ReturnedFile, Student, Submission, find_submissions, open_returned
from explorer.document.assignment import answers, titles
from explorer.document.document import Document, for_students
from explorer.document.scene import Scene
from explorer.engine.points import Mark, mark_assignment, total, unmarked
from explorer.errors import InputError
from explorer.processes import map_isolated
from explorer.words import counted
from explorer.work import Work

SECONDS = 30.0
"""After so long without progress, a file is stuck. Marking itself is bounded by work, not by the clock,
so that a slow computer gives the same marks. Its longest step takes under a second."""
MISSING = "Missing: no submission was found."


@dataclass(frozen=True)
class MarkedFile:
    name: str
    marks: tuple[Mark, ...]
    fault: str = ""
    """Why it could not be marked."""
    digest: bytes = b""
    """Equal for files whose networks are equal."""


@dataclass(eq=False)
class Result:
    """A student's row."""

    student: Student
    file: MarkedFile | None = None
    """The one that counts."""
    entry: Entry | None = None
    grade: float | None = None
    """The points, on the gradebook's scale."""
    notices: list[str] = field(default_factory=list)
    """What the student is told besides the marks."""
    private: list[str] = field(default_factory=list)
    """What only the lecturer is told."""

    @property
    def marks(self) -> tuple[Mark, ...]:
        """If nothing could be marked there are none, rather than zeros: the lecturer must judge that."""
        return self.file.marks if self.file and not self.file.fault else ()

    @property
    def points(self) -> float | None:
        return total(self.marks)[0] if self.marks else None

    @property
    def met(self) -> bool:
        return bool(self.marks) and all(mark.met for mark in self.marks)

    @property
    def notes(self) -> str:
        return " ".join([*self.notices, *self.private])

    @property
    def remarks(self) -> list[str]:
        if len(self.marks) == 1:
            return [self.marks[0].feedback]
        return [f"{m.title} ({m.points:g} of {m.possible:g}): {m.feedback}" for m in self.marks]

    @property
    def feedback(self) -> str:
        earned = ["{:g} of {:g} points.".format(*total(self.marks))] if self.marks else []
        return " ".join([*earned, *self.notices, *self.remarks])


@dataclass(frozen=True)
class ClassMarks:
    assignment: Document
    results: list[Result]
    others: list[str]
    """The files that belong to no submission."""
    column: Column | None = None

    @property
    def possible(self) -> float:
        return total(unmarked(self.assignment, ""))[1]

    @property
    def summary(self) -> str:
        handed_in = [each for each in self.results if each.file]
        met, goal = (
            sum(each.met for each in handed_in),
            "every" if len(titles(self.assignment)) > 1 else "the",
        )
        lines = [f"{met:,} of {len(handed_in):,} met {goal} goal."]
        lines.append(f"{sum(not each.marks for each in handed_in):,} could not be marked.")
        if self.column:
            graded = counted(sum(each.grade is not None for each in self.results), "grade")
            lines.append(f"{graded} went into “{self.column.title}” (maximum {self.column.maximum:g}).")
            if missing := len(self.results) - len(handed_in):
                lines.append(f"No submission was found for {counted(missing, 'student')}.")
            if strays := sum(not each.entry for each in handed_in):
                lines.append(f"No row was found for {counted(strays, 'submission')}.")
        if self.others:
            lines.append(f"{counted(len(self.others), 'other file')} passed over: {_few(self.others)}.")
        return " ".join(lines)

    def table(self) -> str:
        """As CSV."""
        names = titles(self.assignment)
        lone = len(names) == 1
        details = ["hidden neurons", "proven"] if lone else [f"{k}. {t}" for k, t in enumerate(names, 1)]
        rows = [["student", "id", "points", "out of", "met", *details, "notes", "remarks", "file"]]
        possible = self.possible
        for each in self.results:
            if not each.marks:
                details = [""] * len(details)
            elif lone:
                details = [_figure(each.marks[0].neurons), "yes" if each.marks[0].grade.proven else ""]
            else:
                details = [_figure(mark.points) for mark in each.marks]
            who = each.student.name or each.student.id, each.student.id
            earned = _figure(each.points), _figure(possible), "yes" if each.met else "no"
            words = each.notes, " ".join(each.remarks), each.file.name if each.file else ""
            rows.append([*who, *earned, *details, *words])
        csv.writer(text := io.StringIO(), lineterminator="\n").writerows(map(as_text, row) for row in rows)
        return text.getvalue()

    def write_table(self, path: Path) -> None:
        with atomic_write(path) as file:
            file.write(self.table().encode("utf-8-sig"))  # The signature tells Excel that it is UTF-8.


def mark_class(
    assignment: Document,
    sources: Sequence[Path],
    output: Path | None = None,
    gradebook: tuple[Gradebook, Column] | None = None,
    ignored: Sequence[Path] = (),
    seconds: float = SECONDS,
) -> Work[ClassMarks]:
    """Writes the filled gradebook to `output`, or else the table. All refusals come before the work."""
    book, column = gradebook or (None, None)
    if column and not column.maximum:
        raise InputError(f"“{column.title}” is worth no points in the gradebook, so it can take no grades.")
    replacing = bool(output and book and _is_earlier_filling(output, book))
    if output:
        check_writable(output, "a filled gradebook" if book else MARKS, any_kind=replacing)
    ours = [path for path in (*ignored, output, book and book.path) if path]
    submissions, others = find_submissions(sources, ours, book.system if book else "")
    entries = _match_entries(submissions, book, column) if book and column else {}
    files = [file for each in submissions for file in each.files]
    marked = dict(zip(files, (yield from mark_files(assignment, files, seconds)), strict=True))
    results = [_choose_file(each, [marked[file] for file in each.files]) for each in submissions]
    if column:
        results = list(_iter_graded(results, entries, column))
    _note_identical(results, _digest(assignment, for_students(assignment)))
    _note_names(results)
    marks = ClassMarks(assignment, results, others, column)
    if output and book and column:
        cells = {one.entry: (one.grade, one.feedback) for one in results if one.entry}
        with atomic_write(output, any_kind=replacing) as file:
            file.write(book.fill(column, cells))
    elif output:
        marks.write_table(output)
    return marks


def mark_files(
    assignment: Document, files: Sequence[ReturnedFile], seconds: float = SECONDS
) -> Work[list[MarkedFile]]:
    """Marks files in other processes, so that no file can stop the others from being marked."""
    marked = yield from map_isolated(partial(_mark_file, assignment), files, seconds)
    lost = f"Marking it crashed, ran out of memory, or made no progress within the limit of {seconds:g} s."
    return [each or _refusal(assignment, file, lost) for file, each in zip(files, marked, strict=True)]


def _mark_file(assignment: Document, file: ReturnedFile) -> Work[MarkedFile]:
    try:
        work = open_returned(file)
        yield None
        marks = yield from mark_assignment(assignment, work)
        if not any(answers(assignment, work)):
            raise InputError(marks[0].feedback)
        return MarkedFile(file.name, marks, digest=_digest(assignment, work))
    except InputError as error:
        return _refusal(assignment, file, str(error))
    except OSError as error:
        return _refusal(assignment, file, f"It cannot be read: {error.strerror}.")
    except Exception as error:  # whatever one file sets off, the others are still marked
        return _refusal(assignment, file, f"It could not be marked: {error!r}.")


def _refusal(assignment: Document, file: ReturnedFile, reason: str) -> MarkedFile:
    return MarkedFile(file.name, unmarked(assignment, reason[:500]), reason[:500])


def _digest(assignment: Document, work: Document) -> bytes:
    """Of the networks alone, since a copy that is saved again differs in its dates and its view."""
    try:
        networks = [each.network if isinstance(each, Scene) else each for each in answers(assignment, work)]
    except InputError:
        return b""
    digest = hashlib.sha256()
    for number, network in enumerate(networks):
        for group in network.weighted if network else ():
            unit = group.activation
            arrays = [group.bias, *(unit.curve.columns if unit.curve else ())]
            for link in group.links:
                weights = sparse.coo_array(link.weights)
                arrays += [weights.data, *weights.coords]
            digest.update(f"{number} {unit.name} {unit.slope}".encode())
            digest.update(b"".join(each.tobytes() for each in arrays))
    return digest.digest()


def _choose_file(submission: Submission, files: list[MarkedFile]) -> Result:
    best = max(files, key=lambda file: (not file.fault, total(file.marks)[0]))
    result = Result(submission.student, best)
    if best.fault:
        result.notices.append(f"Not marked: {best.fault}")
    if len(files) > 1:
        each = (
            f"{Path(f.name).name}: {'not marked' if f.fault else _figure(total(f.marks)[0])}" for f in files
        )
        result.notices.append(f"Doubled: of {len(files)} files, the best counts ({_few(list(each))}).")
    if submission.late:
        result.notices.append("Late.")
    return result


def _note_identical(results: list[Result], handout: bytes) -> None:
    groups = defaultdict[bytes, list[Result]](list)
    for each in results:
        if each.file and each.file.digest:
            groups[each.file.digest].append(each)
    for each in groups.pop(handout, ()):
        each.notices.append("Untouched: the file holds the handout's networks, unchanged.")
    for group in groups.values():
        for each in group if len(group) > 1 else ():
            names = [str(other.student) for other in group[:6] if other is not each]
            each.private.append(f"Identical to {_few(names, len(group) - 1)}.")


def _note_names(results: list[Result]) -> None:
    named = Counter(student.name for student in {each.student for each in results if each.student.id})
    for each in results:
        if each.student.anonymous or (each.entry and not each.entry.name):
            each.private.append("Anonymous.")
        elif named[each.student.name] > 1:
            each.private.append("Another student has the same name. They were told apart by their ids.")


def _match_entries(submissions: list[Submission], book: Gradebook, column: Column) -> dict[Entry, Student]:
    """A row takes a submission only if just one has its id and fits its name."""
    students = defaultdict[str, list[Student]](list)
    for each in submissions:
        if each.student.system == book.system:
            students[each.student.id].append(each.student)
    fitting = {entry: [each for each in students[entry.id] if _fits(each, entry)] for entry in column.entries}
    if matched := {entry: found[0] for entry, found in fitting.items() if len(found) == 1}:
        return matched
    if any(each.student.id.startswith("anon_") for each in submissions):
        advice = "They are anonymous, and Canvas's gradebook does not tell whose they are."
    else:
        advice = f"Download both from the same assignment in {book.system}, and keep the files' names."
    raise InputError(f"No submission has the id and name of a student in {book.path.name}. {advice}")


def _fits(student: Student, entry: Entry) -> bool:
    """Whether the names have a word in common. A group's id, say, may equal that of some student."""

    def words(text: str, shortest: int = 3) -> list[str]:
        letters = unicodedata.normalize("NFKD", text.casefold())
        found = re.findall(r"[^\W_]+", "".join(each for each in letters if not unicodedata.combining(each)))
        return [word for word in found if len(word) >= shortest] or found  # A short word could fit by chance.

    if student.anonymous:
        return True
    # Canvas runs the words together. A blind archive has the label's word, in the site's language.
    given = "".join(words(student.name, 1))
    return any(word in given for word in words(entry.name) + words(entry.label.rstrip("0123456789")))


def _iter_graded(results: list[Result], entries: dict[Entry, Student], column: Column) -> Iterator[Result]:
    """A result for each of the gradebook's rows, and then those that have no row."""
    found, placed = {each.student: each for each in results}, set(entries.values())
    strays = [each for each in results if each.student not in placed]
    unclear = {each.student.id for each in strays}
    for entry in column.entries:
        student = Student(entry.name or entry.label, entry.id)
        if entry not in entries:
            doubt = "Not marked: it is not clear which submission is this student's."
            result = Result(student, None, entry, notices=[doubt if entry.id in unclear else MISSING])
        else:
            own = found[entries[entry]]
            result = Result(student, own.file, entry, None, list(own.notices), list(own.private))
        if entry.late:
            result.notices.append(f"Late: {entry.late}.")
        if entry.exempt:
            result.private.append(f"{entry.exempt}, so the cell is left alone.")
        elif result.marks:
            earned, possible = total(result.marks)
            result.grade = round(column.maximum * earned / possible, 2)
            if entry.grade.text:
                result.private.append(f"The earlier grade, {entry.grade.text}, is replaced.")
            if entry.feedback and entry.feedback.text:
                result.private.append("The earlier feedback is replaced.")
        yield result
    for each in strays:
        each.private.append(
            "Not in the gradebook: no row is clearly this student's, so no grade was entered."
        )
        yield each


def _is_earlier_filling(output: Path, book: Gradebook) -> bool:
    if same_file(output, book.path):
        raise InputError(
            f"Cannot write {output}: it is the gradebook that you downloaded. Choose another name."
        )
    try:
        return book.same_class(read_gradebook(output))
    except InputError:
        return False


def _figure(number: float | None) -> str:
    return "" if number is None else f"{number:.10g}"


def _few(names: Sequence[str], count: int = 0) -> str:
    """The first five of so many names."""
    more = (count or len(names)) - 5
    return ", ".join(names[:5]) + (f" and {more:,} more" if more > 0 else "")
