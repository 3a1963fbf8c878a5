"""`build … --error`: the smallest network within an error."""

import argparse
import sys
from typing import get_args

from explorer import api
from explorer.cli import progress
from explorer.cli.options import add_target, target
from explorer.document.document import Document
from explorer.document.question import AnswerFamily, Question
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.figures.ticks import round_up
from explorer.topics.approximation.answers import iter_answers
from explorer.words import counted

ERROR_FLAGS = ("--error", "--epsilon")
FAMILY_HELP = (
    "level towers, straight pieces, ridges, the fewest neurons that a search finds, or a deep network "
    "that is compiled from the formula (default: towers)"
)


def add_within(parser: argparse.ArgumentParser, family: AnswerFamily | None) -> None:
    add_target(parser)
    add_error(parser, family, required=True)
    parser.add_argument("--count", "--pieces", help=argparse.SUPPRESS)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the .nnx file to write")
    parser.set_defaults(run=lambda options: build_within(options, ["count"]))


def add_error(parser: argparse.ArgumentParser, family: AnswerFamily | None, required: bool = False) -> None:
    parser.add_argument(
        *ERROR_FLAGS,
        type=float,
        required=required,
        metavar="E",
        help="build the smallest network that is proven to be within E of the formula everywhere",
    )
    parser.add_argument(
        "--family",
        choices=[family] if family else get_args(AnswerFamily),
        default=family or "towers",
        help=argparse.SUPPRESS if family else FAMILY_HELP,
    )
    parser.set_defaults(seed=0)
    if family in ("fewest", None):
        parser.add_argument(
            "--seed", type=int, default=0, help="for the search's random choices (default: 0)"
        )


def with_kind(words: list[str], kinds: list[str]) -> list[str]:
    """`build --error …` may name its kind later, or not at all."""
    if words[0] != "build" or not any(word.partition("=")[0] in ERROR_FLAGS for word in words):
        return words
    for k, word in enumerate(words[1:], 1):
        if word in kinds and (not words[k - 1].startswith("-") or "=" in words[k - 1]):
            return ["build", word, *words[1:k], *words[k + 1 :]]
    return ["build", "within", *words[1:]] if words[1].startswith("-") else words


def build_within(options: argparse.Namespace, others: list[str]) -> None:
    """`others` are the options that shape a network by hand; they are None unless given."""
    if given := [name for name in others if getattr(options, name) is not None]:
        flag = given[0].replace("_", "-")
        raise InputError(f"--{flag} does not go with --error, which decides the network's size and form.")
    goal, domain = target(options)
    progress.say(f"Searching for a network within {options.error:g}")
    for found in filter(None, iter_answers(options.family, goal, domain, options.error, options.seed)):
        # Each is saved at once, so that Ctrl+C leaves the best so far.
        assert found.model
        scene = Scene(goal, domain, found.model)
        if not scene.tolerance:  # The question keeps ε, so that `report` and the window prove it again.
            scene = scene.with_training(question=Question(options.error, options.family, (found,)))
        api.save(Document(scene), options.output)
        if not found.final:
            saved = f"{counted(found.neurons, 'hidden neuron')}, proven and saved"
            print(f"So far: {saved}. Ctrl+C stops here.", file=sys.stderr)
            progress.say("Searching for a smaller one")
    if options.family == "fewest" and found.model and found.model.recipe:
        print("The search found nothing smaller than a construction, so that is saved.", file=sys.stderr)
    print(
        f"{found.note}, {counted(found.neurons, 'hidden neuron')}: "
        f"the error is proven to be at most {upwards(found.bound)}."
    )


def upwards(bound: float) -> str:
    """Rounded up, so that it is still a bound."""
    return f"{round_up(bound, 6):.6g}"
