"""The command line. Only the command that is asked for is imported."""

import argparse
import gc
import io
import os
import re
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from explorer.errors import InputError, print_error

COMMANDS = {
    "build": "construct a network and save it",
    "train": "train a network on a formula or data, and save it",
    "report": "print a document's size, error and proven bound",
    "compare": "train ReLU networks of several shapes alike, and list their errors and regions",
    "export": "write figures, animations, decks, TikZ, CSV, ONNX or code",
    "lessons": "list the lessons, or export them as decks",
    "check": "mark students' files against an exercise, into a CSV",
    "gradescope": "export an assignment as a Gradescope autograder",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Without arguments, it takes the process's own."""
    try:
        if arguments is not None:
            return _prepare(list(arguments))() or 0
        sys.excepthook = _unexpected
        for stream in sys.stdout, sys.stderr:
            # Windows would write a pipe or a file in a code page, which lacks Greek and many people's names.
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        # Modules are never garbage, and looking through them takes a tenth of the start.
        gc.disable()
        run = _prepare(sys.argv[1:])
        gc.freeze()
        gc.enable()
        return run() or 0
    except InputError as error:
        return print_error(error)


def _prepare(words: list[str]) -> Callable[[], int | None]:
    if words and (words[0] in COMMANDS or words[0].startswith("-")):
        from explorer.cli.within import with_kind

        kinds = ["towers", "interpolant", "relu", "within"]
        options = _parser(words[0]).parse_args(with_kind(_joined(words), kinds))
        # A refusal must come before the work, or that would be lost.
        if words[0] in ("build", "train", "compare") and options.output is not None:
            from explorer.atomic import DOCUMENT, MODEL, check_writable

            check_writable(options.output, MODEL if options.output.lower().endswith(".onnx") else DOCUMENT)
        return partial(_run_command, options)
    if len(words) > 1 or (words and not os.path.exists(words[0])):
        raise InputError(f"{words[0]} is neither a file to open nor a command ({', '.join(COMMANDS)}).")
    from explorer.learning import blas

    blas.one_thread_for_good()  # Before NumPy is loaded, so that it starts no threads.
    from explorer.ui.app import run

    return partial(run, Path(words[0]) if words else None)


def _run_command(options: argparse.Namespace) -> int | None:
    from explorer.cli import progress

    with progress.shown():
        return options.run(options)


def _unexpected(_: object, error: BaseException, __: object) -> None:
    """In place of Python's traceback. The process then ends with status 1, or as interrupted."""
    if not isinstance(error, KeyboardInterrupt):
        from explorer.ui import log, settings

        print_error(log.record(error, settings.home()))


def _joined(words: list[str]) -> list[str]:
    """`--domain -3:3` as `--domain=-3:3`, or argparse would take the value for an option."""
    from explorer.cli.within import ERROR_FLAGS

    joined: list[str] = []
    for word in words:
        if (
            joined
            and joined[-1] in ("--domain", "--target", "--polygon", "--title", *ERROR_FLAGS)
            and re.match(r"-[^-]", word)
        ):
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    return joined


def _parser(command: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="nn-explorer",
        usage="%(prog)s [FILE]\n       %(prog)s COMMAND …",
        description="See what neural networks can represent. With no command, opens the window.",
    )
    commands = parser.add_subparsers(title="commands", required=True, metavar="COMMAND", prog="nn-explorer")
    parsers = {name: commands.add_parser(name, help=summary) for name, summary in COMMANDS.items()}
    match command:
        case "build":
            from explorer.cli.build import add_build as add
        case "train":
            from explorer.cli.train import add_train as add
        case "compare":
            from explorer.cli.compare import add_compare as add
        case "report":
            from explorer.cli.report import add_report as add
        case "export":
            from explorer.cli.export import add_export as add
        case "lessons":
            from explorer.cli.lessons import add_lessons as add
        case "check":
            from explorer.cli.check import add_check as add
        case "gradescope":
            from explorer.cli.gradescope import add_gradescope as add
        case _:
            return parser
    add(parsers[command])
    return parser
