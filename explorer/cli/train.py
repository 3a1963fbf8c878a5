"""The `train` command."""

import argparse
import sys

from msgspec.structs import replace

from explorer import api
from explorer.arrays import Domain
from explorer.cli import progress
from explorer.cli.options import add_parameters, add_target, parameters, target
from explorer.constructions.dense import dense, parse_sizes
from explorer.constructions.parameters import declared
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.points import for_network
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.learning import blas
from explorer.learning.cascade.growth import grow
from explorer.learning.cascade.options import PRESETS, CascadeOptions
from explorer.learning.examples import examples
from explorer.learning.fitting import SECONDS, fitted
from explorer.learning.settings import Settings
from explorer.learning.starts import StepUnitsError, reinitialised, with_sigmoids
from explorer.learning.training import Epoch
from explorer.targets.data import Data
from explorer.targets.domain import check_inputs
from explorer.targets.expressions import as_table, parse_boolean, preset
from explorer.targets.sets import SETS
from explorer.targets.target import Samples, Target
from explorer.targets.truth import TruthTable
from explorer.words import counted

HIDDEN = 16
GROWING = {
    "preset": "",
    "candidates": "kind",
    "pool": "pool",
    "most_units": "most_units",
    "tolerance": "tolerance",
}
"""The options of cascade-correlation, and the fields that they set."""
DESCRIBED = ("data", "target", "domain", "inputs", "outputs", "kind", "dates")
BUILT_IN = ("set", "table", "expression", "parity")
NO_TARGET = "The document has no target. Give one with --data, or with --target and --domain."


def add_train(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "file",
        nargs="?",
        help="a document or a model, whose network and target are used unless others are given",
    )
    add_target(parser)
    source = parser.add_mutually_exclusive_group().add_argument
    source("--set", choices=SETS, metavar="NAME", help=f"a built-in data set: {'; '.join(SETS)}")
    source("--table", help="a truth table's last column, such as 0110")
    source("--expression", help='a Boolean function, such as "a xor (b and not c)"')
    source("--parity", type=int, metavar="BITS", help="the parity of so many bits")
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
    [method] = (action for action in parser._actions if action.dest == "method")
    method.choices = (*(method.choices or ()), "cascade")
    method.help = f"{method.help}; cascade grows a new network by cascade-correlation"
    grown = parser.add_argument_group("with --method cascade").add_argument
    grown(
        "--preset",
        choices=PRESETS,
        help="(default: parity for a truth table, spirals for other classes, and compact for regression)",
    )
    kinds, _ = declared(CascadeOptions)["kind"]
    assert isinstance(kinds, tuple)
    grown("--candidates", choices=kinds, help="their activation (default: the preset's)")
    grown("--pool", type=int, help="how many candidates compete for each place (default: the preset's)")
    grown("--most-units", type=int, help="stop at so many hidden units (default: the preset's)")
    grown(
        "--tolerance",
        type=float,
        help=f"regression ends at this RMS error, as a share of the target's spread "
        f"(default: {CascadeOptions().tolerance:g})",
    )
    add("-o", "--output", required=True, metavar="FILE", help="the .nnx file to write")
    parser.set_defaults(run=_train)


def _train(options: argparse.Namespace) -> int:
    """The best network is saved even if training diverges or misses `--until`; the status is then 1."""
    if options.method == "cascade":
        return _grow(options)
    _refuse(options, dict.fromkeys(GROWING), "needs")
    settings, document = parameters(options, Settings), _document(options)
    scene = document.scene
    if not scene.target:
        raise InputError(NO_TARGET)
    if scene.mismatch:
        raise InputError(scene.mismatch)
    progress.say("Training")
    x, y = examples(scene.target, scene.domain, scene.network)
    network = with_sigmoids(scene.plotted.network) if options.sigmoids else scene.plotted.network
    if options.reinitialise or options.shape or not options.file:
        network = reinitialised(network, x, y, settings.seed)
    classes = scene.has_classes
    try:
        outcome = fitted(
            network, x, y, settings, classes, options.until, options.seconds, bool(scene.samples), _say_loss
        )
    except StepUnitsError as error:
        raise InputError(f"{error} --sigmoids does that.") from error
    best = outcome.best
    api.save(replace(document, scene=scene.with_network(best.network)), options.output)
    held = "" if best.held_out is None else f", and {best.held_out:.6g} on the rows held out"
    epochs = counted(outcome.epochs, "epoch")
    print(f"{best.method}, {epochs}: the loss is {best.loss:.6g}{held}.")
    print(f"{best.note} {outcome.reason}".strip(), file=sys.stderr if outcome.failed else sys.stdout)
    return int(outcome.failed)


def _say_loss(epochs: int, best: Epoch) -> None:
    progress.say(f"Training: epoch {epochs:,}, loss {best.loss:.4g}")


def _grow(options: argparse.Namespace) -> int:
    """The best network is saved even if the run does not converge; the status is then 1."""
    descent = {
        name: getattr(Settings(), name)
        for name in declared(Settings)
        if name not in ("method", "seed", "overfit")
    }
    _refuse(
        options,
        descent | {"shape": None, "until": None, "reinitialise": False, "sigmoids": False},
        "does not go with",
    )
    document = api.load(options.file) if options.file else None
    if document and not _names_target(options):
        wanted, domain = document.scene.target, document.scene.domain
    else:
        wanted, domain = _target(options, 0)
    if not wanted:
        raise InputError(NO_TARGET)
    classes = isinstance(wanted, Samples) and bool(wanted.classes)
    usual = "parity" if isinstance(wanted, TruthTable) else "spirals" if classes else "compact"
    given = {field: getattr(options, name) for name, field in GROWING.items() if field}
    changes = {field: value for field, value in given.items() if value is not None}
    changes["overfit"] = options.overfit or not isinstance(wanted, Samples)
    chosen = replace(PRESETS[options.preset or usual], seed=options.seed, classes=classes, **changes)
    with blas.one_thread():
        for end in grow(*examples(wanted, domain), chosen, options.seconds):
            if end.ends_phase:
                progress.say(f"Growing: {counted(end.units, 'unit')}, mean squared error {end.error:.4g}")
    assert end.outcome
    scene = Scene(wanted, domain, Model(network=end.network))
    api.save(replace(document, scene=scene) if document else Document(scene), options.output)
    print(f"Cascade-correlation, {end.epochs:,} epochs: the mean squared error is {end.error:.6g}.")
    print(end.outcome.reason, file=sys.stdout if end.outcome.won else sys.stderr)
    return int(not end.outcome.won)


def _refuse(options: argparse.Namespace, defaults: dict[str, object], relation: str) -> None:
    for name, default in defaults.items():
        if getattr(options, name) != default:
            raise InputError(f"--{name.replace('_', '-')} {relation} --method cascade.")


def _names_target(options: argparse.Namespace) -> bool:
    return any(getattr(options, name) is not None for name in (*DESCRIBED, *BUILT_IN))


def _target(options: argparse.Namespace, count: int) -> tuple[Target, Domain]:
    samples: Samples
    if options.set is not None:
        samples = SETS[options.set]()
    elif options.table is not None:
        samples = as_table(options.table)
    elif options.expression is not None:
        samples = parse_boolean(options.expression)
    elif options.parity is not None:
        samples = preset("parity", options.parity)
    else:
        return target(options, count)
    if extra := [name for name in DESCRIBED if getattr(options, name) is not None]:
        raise InputError(f"--{extra[0]} does not go with a built-in set or a truth table.")
    return samples, samples.domain


def _document(options: argparse.Namespace) -> Document:
    count = parse_sizes(options.shape)[0] if options.shape else 0
    if not options.file:
        wanted, domain = _target(options, count)
        sizes = options.shape or f"{len(domain)}-{HIDDEN}-{wanted.outputs}"
        return Document(_shaped(Scene(wanted, domain, Model()), sizes))
    document = api.load(options.file)
    scene = document.scene
    if _names_target(options):
        wanted, domain = _target(options, count or scene.network.inputs)
        if not options.shape:
            # The network is the document's own, not its recipe applied to the new target.
            scene = scene.with_network(scene.network)
            check_inputs(domain, scene.network.inputs, other="target")
            wanted = for_network(scene.network, wanted) if isinstance(wanted, Data) else wanted
        scene = scene.with_target(wanted, domain)
    return replace(document, scene=_shaped(scene, options.shape) if options.shape else scene)


def _shaped(scene: Scene, shape: str) -> Scene:
    sizes, inputs = parse_sizes(shape), len(scene.domain)
    outputs = scene.target.outputs if scene.target else sizes[-1]
    if (sizes[0], sizes[-1]) != (inputs, outputs):
        raise InputError(
            f"The target has {counted(inputs, 'input')} and {counted(outputs, 'output')}, so the shape "
            f"must be like {inputs}-8-{outputs}, not {shape}. For a table, --inputs chooses the columns."
        )
    return Scene(scene.target, scene.domain, Model(network=dense(sizes, scene.domain)))
