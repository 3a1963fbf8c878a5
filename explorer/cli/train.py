"""The `train` command."""

import argparse
import sys

from msgspec.structs import replace

from explorer import api
from explorer.cli.options import add_parameters, add_target, parameters, target
from explorer.constructions.dense import dense, parse_sizes
from explorer.document.document import Document, Scene
from explorer.document.model import Model
from explorer.errors import InputError
from explorer.learning.fitting import SECONDS, fitted
from explorer.learning.training import Settings, StepUnitsError, examples, reinitialised, with_sigmoids

HIDDEN = 16


def add_train(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", nargs="?", help="an .nnx document, whose network and target are used unless others are given")
    add_target(parser)
    add(
        "--shape",
        help=f"a new sigmoid network, such as 2-8-1 (default with no document: {HIDDEN} hidden units)",
    )
    add("--reinitialise", action="store_true", help="start from new random weights")
    add("--sigmoids", action="store_true", help="replace step units with sigmoids first")
    add(
        "--until",
        type=float,
        metavar="LOSS",
        help="stop at this loss, and start afresh if it stalls above it",
    )
    add("--seconds", type=float, default=SECONDS, help=f"the most time to take (default: {SECONDS:g})")
    add_parameters(parser, Settings())
    add("-o", "--output", required=True, metavar="FILE", help="the .nnx file to write")
    parser.set_defaults(run=_train)


def _train(options: argparse.Namespace) -> int:
    """The best network is saved even if training diverges or misses `--until`; the status is then 1."""
    settings, document = parameters(options, Settings), _document(options)
    scene = document.scene
    if not scene.target:
        raise InputError("The document has no target. Give one with --data, or with --target and --domain.")
    if scene.mismatch:
        raise InputError(scene.mismatch)
    x, y = examples(scene.target, scene.domain)
    network = with_sigmoids(scene.plotted.network) if options.sigmoids else scene.plotted.network
    if options.reinitialise or options.shape or not options.file:
        network = reinitialised(network, x, y, settings.seed)
    classes = bool(scene.samples and scene.samples.classes)
    try:
        outcome = fitted(network, x, y, settings, classes, options.until, options.seconds)
    except StepUnitsError as error:
        raise InputError(f"{error} --sigmoids does that.") from error
    best = outcome.best
    api.save(replace(document, scene=scene.with_network(best.network)), options.output)
    held = "" if best.held_out is None else f", and {best.held_out:.6g} on the rows held out"
    print(f"{best.method}, {outcome.epochs:,} epochs: the loss is {best.loss:.6g}{held}.")
    print(f"{best.note} {outcome.reason}".strip(), file=sys.stderr if outcome.failed else sys.stdout)
    return int(outcome.failed)


def _document(options: argparse.Namespace) -> Document:
    count = parse_sizes(options.shape)[0] if options.shape else 0
    if not options.file:
        wanted, domain = target(options, count)
        sizes = options.shape or f"{len(domain)}-{HIDDEN}-{wanted.outputs}"
        return Document(_shaped(Scene(wanted, domain, Model()), sizes))
    document = api.load(options.file)
    scene = document.scene
    if any((options.data, options.target, options.domain, options.inputs, options.outputs, options.kind)):
        wanted, domain = target(options, count or scene.network.inputs)
        if not options.shape:
            # The network is the document's own, not its recipe applied to the new target.
            scene = scene.with_network(scene.network)
            if scene.network.inputs != len(domain):
                raise InputError(
                    f"The network has {scene.network.inputs} input(s), but the target has {len(domain)}."
                )
        scene = scene.with_target(wanted, domain)
    return replace(document, scene=_shaped(scene, options.shape) if options.shape else scene)


def _shaped(scene: Scene, shape: str) -> Scene:
    sizes, inputs = parse_sizes(shape), len(scene.domain)
    outputs = scene.target.outputs if scene.target else sizes[-1]
    if (sizes[0], sizes[-1]) != (inputs, outputs):
        raise InputError(
            f"The target has {inputs} input(s) and {outputs} output(s), so the shape must be like "
            f"{inputs}-8-{outputs}, not {shape}. For a table, --inputs chooses the columns."
        )
    return Scene(scene.target, scene.domain, Model(network=dense(sizes, scene.domain)))
