"""`check`: marks a folder of returned files into a CSV."""

import argparse
import os
import sys
from pathlib import Path

from explorer.course import exercises
from explorer.course.folders import SECONDS, grade_folder
from explorer.document import file
from explorer.document.exercise import Exercise
from explorer.errors import InputError
from explorer.work import finish


def add_check(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("exercise", metavar="EXERCISE", help="your own .nnx file, or a shipped exercise's name, such as xor")
    add("folder", metavar="FOLDER", help="holds the returned .nnx, .onnx, .keras or .h5 files, at any depth")
    add("-o", "--output", metavar="FILE", help="the .csv file to write (default: print it)")
    add("--seconds", type=float, default=SECONDS, help=f"the most for one file (default: {SECONDS:g})")
    parser.set_defaults(run=_check)


def _check(options: argparse.Namespace) -> None:
    exercise, output = _exercise(options.exercise), Path(options.output) if options.output else None
    if not 0 < options.seconds <= 3600:
        raise InputError(f"--seconds must be above 0 and up to 3,600, not {options.seconds:g}.")
    if output and output.suffix.lower() != ".csv":
        raise InputError(f"The marks go in a .csv file, and {output} is not one.")
    folder, own = Path(options.folder), Path(options.exercise)
    table, summary = finish(grade_folder(exercise, folder, output, own, options.seconds))
    if not output:
        sys.stdout.write(table)
    print(summary, file=sys.stdout if output else sys.stderr)


def _exercise(name: str) -> Exercise:
    document = (
        file.read(name)
        if os.path.isfile(name)
        else finish(exercises.build_exercise(exercises.find_exercise(name)))
    )
    if not document.exercise:
        raise InputError(f"{name} is not an exercise: it has no task and goal.")
    if document.exercise.handed_out and os.path.isfile(name):
        raise InputError(f"{name} is a students' copy, whose goal may have been changed. Give your own file.")
    return document.exercise
