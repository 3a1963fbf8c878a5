"""`gradescope`: exports an assignment as a Gradescope autograder."""

import argparse
from pathlib import Path

from explorer.course.exercises import lecturers_copy
from explorer.course.gradescope import write_autograder
from explorer.errors import InputError


def add_gradescope(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "assignment",
        metavar="ASSIGNMENT",
        help="your own .nnx file, or a shipped exercise's name, such as xor",
    )
    add("-o", "--output", metavar="FILE", type=Path, required=True, help="the .zip file to write")
    parser.set_defaults(run=_export)


def _export(options: argparse.Namespace) -> None:
    if options.output.suffix.lower() != ".zip":
        raise InputError(f"An autograder is a .zip file, and {options.output} is not one.")
    write_autograder(lecturers_copy(options.assignment), options.output)
    print(f"Saved {options.output}. Upload it as the autograder of a programming assignment.")
