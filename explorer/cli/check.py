"""`check`: marks what a class handed in, into a CSV or the lecturer's gradebook."""

import argparse
import os
import sys
from pathlib import Path

from explorer.atomic import MARKS, check_writable
from explorer.cli import progress
from explorer.cli.options import expand_wildcards
from explorer.course.class_marking import SECONDS, mark_class
from explorer.course.exercises import lecturers_copy
from explorer.course.gradebook import as_text, read_gradebook
from explorer.errors import InputError


def add_check(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("exercise", metavar="HOMEWORK", help="your own .nnx file, or a shipped exercise's name, such as xor")
    add("sources", metavar="SUBMISSIONS", nargs="+", help="the zip from Moodle or Canvas, folders, or files")
    add("-o", "--output", metavar="FILE", type=Path, help="the .csv file to write (default: print the marks)")
    add("--gradebook", metavar="FILE", type=Path, help="a CSV from Moodle or Canvas; -o is its filled copy")
    add("--column", metavar="TITLE", help="the assignment to fill in, if Canvas's gradebook has several")
    add("--table", metavar="FILE", type=Path, help="with --gradebook, also write the marks and notes")
    add("--seconds", type=float, default=SECONDS, help=f"give up a file that is stuck so long ({SECONDS:g})")
    parser.set_defaults(run=_check)


def _check(options: argparse.Namespace) -> None:
    assignment, output, table = lecturers_copy(options.exercise), options.output, options.table
    if not 0 < options.seconds <= 3600:
        raise InputError(f"--seconds must be above 0 and up to 3,600, not {options.seconds:g}.")
    for path in filter(None, (output, table)):
        if path.suffix.lower() != ".csv":
            raise InputError(f"The marks go in a .csv file, and {path} is not one.")
    gradebook = None
    if options.gradebook:
        if not output or (table and os.path.realpath(table) == os.path.realpath(output)):
            raise InputError("Give the filled gradebook a name of its own, as in -o filled.csv.")
        gradebook = (book := read_gradebook(options.gradebook)), book.find_column(options.column)
    elif options.column or table:
        raise InputError("--column and --table go with --gradebook.")
    if table:
        check_writable(table, MARKS)
    sources = [Path(name) for name in expand_wildcards(options.sources)]
    ignored = [Path(options.exercise), *filter(None, [table])]
    work = mark_class(assignment, sources, output, gradebook, ignored, options.seconds)
    marks = progress.run("Marking", work)
    if table:
        marks.write_table(table)
    if output:
        for each in marks.results:
            if each.notes:
                print(as_text(f"{each.student}: {each.notes}"))
    else:
        sys.stdout.write(marks.table())
    print(marks.summary, file=sys.stdout if output else sys.stderr)
