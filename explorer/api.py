"""The Python interface. The command line calls the same functions."""

import os
import warnings
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args

from msgspec.structs import replace
from numpy.typing import ArrayLike

from explorer.analysis import regions as linear
from explorer.analysis.error import measure
from explorer.analysis.separability import Separation, verdict
from explorer.arrays import Domain
from explorer.atomic import atomic_write
from explorer.constructions import boolean as gates
from explorer.constructions.barron import Barron
from explorer.constructions.half_planes import EdgeByEdge
from explorer.constructions.kolmogorov import Kolmogorov
from explorer.constructions.ridges import Ridges
from explorer.constructions.towers import Towers
from explorer.constructions.within import Within, check_error
from explorer.document import file
from explorer.document.document import Document
from explorer.document.model import Model
from explorer.document.question import AnswerFamily
from explorer.document.scaling import FAMILIES, Scaling, ScalingFamily
from explorer.document.scene import Scene, check_fit
from explorer.document.shape_comparison import ComparisonSettings
from explorer.errors import InputError
from explorer.exchange import reading
from explorer.export import formats
from explorer.export.faults import export_warning
from explorer.export.request import parse_export_request
from explorer.learning.cascade.growth import cascade as cascade
from explorer.learning.examples import checked
from explorer.learning.fitting import SECONDS, fitted
from explorer.learning.settings import MOST_EPOCHS, Settings
from explorer.network import composition
from explorer.network.network import Network
from explorer.targets.data import Data
from explorer.targets.domain import as_domain
from explorer.targets.expressions import as_table
from explorer.targets.formula import Formula
from explorer.targets.polygons import PolygonSet
from explorer.work import finish, last_result

if TYPE_CHECKING:
    from explorer.targets.tables import Order, Table, TableKind
    from explorer.topics.depth.shape_results import ShapeResults

Intervals = Sequence[Sequence[float]]


def towers(
    target: str | Data,
    domain: Intervals | None,
    count: int,
    *,
    steepness: float = Towers().steepness,
    form: Literal["sealed", "textbook"] = Towers().form,
    hard: bool = False,
    sigmoid_output: bool = False,
) -> Network:
    """A network of `count` towers per axis that approximates a formula or data on `domain`."""
    if not isinstance(count, Integral):
        raise InputError(f"The tower count must be a whole number, not {count!r}.")
    recipe = Towers(int(count), steepness, form, hard, sigmoid_output)
    return Scene(*_problem(target, domain), Model(recipe)).network


def ridges(
    target: str | Data,
    domain: Intervals | None,
    directions: int,
    steps: int,
    *,
    activation: str = Ridges().activation,
    angle: float = 0,
) -> Network:
    """One hidden layer of `steps` units along each of `directions`, fitted to a formula or data."""
    recipe, (goal, intervals) = (
        Ridges(directions, steps, angle=angle, activation=activation),
        _problem(target, domain),
    )
    recipe.check(2)
    if len(intervals) == 1:  # There is only one direction, so it gets all the units.
        recipe = replace(recipe, directions=1, steps=directions * steps)
    return Scene(goal, intervals, Model(recipe)).network


def barron(inputs: int, units: int, *, seed: int = 0) -> Network:
    """One hidden layer of steps, drawn at random, that follows exp(−|x|²/2) inside the unit ball."""
    recipe = Barron(inputs, units, seed)
    return Scene(*recipe.own_problem(), Model(recipe)).network


def polygons(outlines: Sequence[ArrayLike]) -> Network:
    """The threshold network that is 1 inside these polygons and on their edges, and 0 outside."""
    return EdgeByEdge().build(PolygonSet.of(outlines), EdgeByEdge.own_domain)


@dataclass(frozen=True)
class Approximation:
    network: Network
    bound: float
    """Proven: no output is further than this from its target, anywhere on the domain."""
    count: int
    """Towers, straight pieces, triangles, or else hidden units."""
    note: str
    """What the network is made of, and whether a construction had to stand in for the search."""


def approximate(
    target: str, domain: Intervals, error: float, family: AnswerFamily = "towers", *, seed: int = 0
) -> Approximation:
    """Close to the smallest network of a family that is within `error` of `target`, with a proven bound.

    The families are "towers", "relu", "ridges", "fewest", which is a search among all of one hidden layer,
    and "deep", which compiles the formula. The same `seed` gives the same search.
    """
    from explorer.topics.approximation.answers import iter_answers

    if family not in (families := get_args(AnswerFamily)):
        raise InputError(f"The family must be one of {', '.join(map(repr, families))}, not {family!r}.")
    formula, intervals = _problem(target, domain)
    answer = finish(last_result(iter_answers(family, formula, intervals, error, seed)))
    assert answer.model
    recipe, network = answer.model.recipe, Scene(formula, intervals, answer.model).network
    count = recipe.count(network) if isinstance(recipe, Within) else answer.neurons
    return Approximation(network, answer.bound, count, answer.note)


def at_least(target: str, domain: Intervals, error: float, layers: int = 1) -> int:
    """No ReLU network of `layers` hidden layers and fewer units than this is within `error` of `target`."""
    from explorer.analysis.lower_bounds import fewest_units, pieces_needed

    formula, intervals = Formula(target), as_domain(domain)
    check_error(error)
    if isinstance(layers, bool) or not isinstance(layers, Integral) or layers < 1:
        raise InputError(f"The layers must be a whole number from 1, not {layers!r}.")
    if len(intervals) > 1:
        raise InputError(f"A lower bound is proven for one input, and not for {len(intervals)}.")
    formula.check(intervals)
    return fewest_units(pieces_needed(formula, intervals[0], float(error)), int(layers))


def kolmogorov(
    target: str | Data,
    domain: Intervals | None,
    cells: int,
    patterns: int,
    *,
    knots: int | None = None,
    fitted: bool = False,
    neurons: bool = False,
) -> Network:
    """A network of sums and curves of one variable that approximates a formula or data.

    With `knots`, the curves are cubic splines; with `fitted` too, the outer ones are fitted by least squares.
    With `neurons`, they are sums of sigmoids, which leaves a plain network of two hidden layers.
    """
    counts = (cells, patterns) if knots is None else (cells, patterns, knots)
    if not all(isinstance(count, Integral) for count in counts):
        raise InputError(f"The cells, patterns and knots must be whole numbers, not {counts!r}.")
    if fitted and knots is None:
        raise InputError("Only splines are fitted. Say how many knots they have, as in knots=400.")
    if neurons and knots is not None:
        raise InputError("The curves are either splines or neurons. Leave out knots, or neurons.")
    recipe = Kolmogorov(int(cells), int(patterns), "neurons" if neurons else "staircase")
    if knots is not None:
        recipe = replace(recipe, curves="splines", knots=int(knots), fitted=bool(fitted))
    return Scene(*_problem(target, domain), Model(recipe)).network


def boolean(outputs: ArrayLike, *, compact: bool = False) -> Network:
    """A network of step units for a truth table: 2ⁿ hidden ones or, if `compact`, far fewer.

    `outputs` is the table's last column, the first input being the most significant: [0, 1, 1, 0] or "0110".
    """
    return (gates.compact if compact else gates.by_rows)(as_table(outputs))


def separate(outputs: ArrayLike) -> Separation:
    """Whether one unit can compute a truth table: `.separable`, and then `.network` or else `.witness`."""
    return verdict(as_table(outputs))


def read_table(path: str | os.PathLike[str]) -> "Table":
    """A mapping from column name to array, from a table or a picture. A missing number is NaN."""
    from explorer.targets.tables import read

    table = read(_path(path))
    return table.as_written()


def read_data(
    path: str | os.PathLike[str],
    inputs: str | Sequence[str] = (),
    outputs: str | Sequence[str] = (),
    *,
    kind: "TableKind | None" = None,
    dates: "Order | None" = None,
) -> Data:
    """A table's rows as numbers for `fit`: `.points` and `.values`. Columns that are not named are guessed.

    Dates become days, and categories 0 and 1. Given as a `target`, the result puts their names on the axes.
    """
    from explorer.targets.tables import ColumnChoice, Order, TableKind, guess, read, to_data

    for name, value, choices in (("kind", kind, get_args(TableKind)), ("dates", dates, get_args(Order))):
        if value not in (None, *choices):
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    table = read(_path(path))
    ins, outs = ((names,) if isinstance(names, str) else tuple(names) for names in (inputs, outputs))
    choice = guess(table, ins, outs, kind)
    return to_data(table, ColumnChoice(choice.inputs, choice.outputs, choice.kind, dates), Path(path).stem)


def fit(
    network: Network,
    X: ArrayLike,
    Y: ArrayLike,
    until: float | None = None,
    *,
    seconds: float = SECONDS,
    **settings: Any,
) -> Network:
    """The network, trained from its own weights to a smooth fit, or until the mean squared error is `until`.

    Rows that hold a NaN are left out. If `until` is not reached, a RuntimeWarning says why, and the best
    network found is given. If the weights had to be drawn afresh, a UserWarning says so. The settings are
    `method`, `loss`, `rate`, `momentum`, `batch_size`, `l1`, `l2`, `held_out`, `seed`, `epochs` and
    `overfit`.
    """
    _check_type(network, Network)
    if unknown := set(settings) - set(Settings.__struct_fields__):
        raise InputError(
            f"Unknown setting {min(unknown)!r}. Choose from {', '.join(Settings.__struct_fields__)}."
        )
    if until is not None:
        settings.setdefault("epochs", MOST_EPOCHS)  # Time is the limit.
    outcome = fitted(
        network, *checked(network, X, Y), Settings(**settings), False, until, seconds, noisy=True
    )
    if outcome.best.note:
        warnings.warn(outcome.best.note, stacklevel=2)
    if outcome.failed:
        goal = "" if until is None else f", above the {until:g} asked for"
        message = f"{outcome.reason} The best loss was {outcome.best.loss:.6g}{goal}."
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    return outcome.best.network


def max_error(network: Network, target: str, domain: Intervals) -> float:
    """The greatest |network − target| that a search of the domain finds, over all outputs."""
    formula = Formula(target)
    scene = _scene(network, formula, as_domain(domain))
    return measure(scene.network, formula, scene.domain).worst


def regions(network: Network, domain: Intervals, *, most: int = linear.MOST_REGIONS) -> linear.Regions:
    """The exact linear regions: one for each activation pattern that has length or area in the domain.

    Each has `.vertices`, `.slopes` and `.offsets`. More than `most` of them is an InputError.
    """
    _check_type(network, Network)
    if not isinstance(most, Integral) or most < 1:
        raise InputError(f"The most regions must be a whole number from 1, not {most!r}.")
    return linear.regions(network, as_domain(domain), most)


def compose(first: Network, second: Network) -> Network:
    """The network that computes second(first(x)), with the hidden units of both.

    Linear outputs of `first` go into the weights of `second`. Any others become hidden units.
    """
    _check_type(first, Network)
    _check_type(second, Network)
    return composition.compose(first, second)


def compare_shapes(
    target: str | Data,
    domain: Intervals | None,
    shapes: str | Sequence[str | Sequence[int]],
    *,
    epochs: int = ComparisonSettings().epochs,
    seeds: int = ComparisonSettings().seeds,
    method: Literal["l-bfgs", "adam", "levenberg-marquardt"] = ComparisonSettings().method,
) -> "ShapeResults":
    """Trains two to eight dense ReLU shapes alike, and gives a result for each, in the order asked.

    A shape is written as "2-6-6-1" or (2, 6, 6, 1). For data, a `domain` of None is the one around the rows.
    """
    from explorer.topics.depth.shape_results import compare_on

    return finish(compare_on(*_problem(target, domain), shapes, ComparisonSettings(method, epochs, seeds)))


def save(
    document_or_network: Document | Network,
    path: str | os.PathLike[str],
    *,
    target: str | Data | None = None,
    domain: Intervals | None = None,
) -> None:
    """Writes an .nnx file, or the network alone as .onnx.

    A bare network may be given the target and the domain to be shown with.
    """
    document, suffix = as_document(document_or_network, target, domain), Path(_path(path)).suffix.lower()
    if suffix == ".onnx":
        from explorer.exchange.onnx_writer import model_bytes

        model = model_bytes(document.network, document.scene.domain)
        with atomic_write(path) as written:
            written.write(model)
    elif suffix in reading.SUFFIXES or suffix[1:] in formats.FORMATS:
        raise InputError(f"Cannot save as {suffix}. Save as .nnx or .onnx, or export a figure or code.")
    else:
        file.write(document, path)


def export_figure(
    document_or_network: Document | Network,
    path: str | os.PathLike[str],
    *,
    target: str | Data | None = None,
    domain: Intervals | None = None,
    **options: Any,
) -> list[Path]:
    """Writes png, svg, pdf, gif, pptx, html, tex, csv, onnx or py, by the suffix, and lists the files.

    The options are `panels`, `size`, `dpi`, `theme`, `transparent`, `text_size`, `title`, `axis_names`,
    `sweep`, `frames`, `step`, `dialect` and `template`. With none, it draws the main plot, 1920 pixels wide.
    """
    document = as_document(document_or_network, target, domain)
    order = parse_export_request(**options)
    files = [
        written for work in formats.plan(document, _path(path), order).values() for written in finish(work)
    ]
    if warning := finish(export_warning(document, order, Path(path).suffix.lower().lstrip("."))):
        warnings.warn(warning, stacklevel=2)
    return files


def scaling(
    document: Document, seconds: float = 20, families: Collection[ScalingFamily] = tuple(FAMILIES)
) -> Iterator[Scaling]:
    """Measures error against size on a document's target, and yields the results so far after each point."""
    from explorer.topics.approximation import scaling

    _check_type(document, Document)
    names = [families] if isinstance(families, str) else families
    if not names or not set(names) <= set(FAMILIES):
        raise InputError(f"The families must be among {', '.join(FAMILIES)}, not {families!r}.")
    if not (isinstance(seconds, Real) and seconds > 0):
        raise InputError(f"The seconds must be a number above zero, not {seconds!r}.")
    return filter(None, scaling.iter_scaling(document.scene, seconds, names))


def with_scaling(document: Document, results: Scaling) -> Document:
    """The document with the results of `scaling`, which its panels `scaling` and `curse` then draw."""
    _check_type(document, Document)
    _check_type(results, Scaling)
    return replace(document, scene=document.scene.with_training(scaling=results))


def dimensions() -> Document:
    """Measures towers and sampled steps for more and more inputs, for the panels `dimensions` and `curse`."""
    from explorer.course import scene_from
    from explorer.course.examples import MORE_INPUTS

    return Document(finish(scene_from(MORE_INPUTS[0])))


def load(path: str | os.PathLike[str]) -> Document:
    """Opens an .nnx, .onnx, .keras or .h5 file. The result's `.network` is its network."""
    return reading.open_document(_path(path))


def lesson(which: int | str | os.PathLike[str]) -> Document:
    """Builds a lesson of the course, by its number or its name, or one from a .toml file."""
    from explorer import course

    return finish(course.build_lesson(course.find(str(which))))


def _path(path: str | os.PathLike[str]) -> str:
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"Expected a file's path, not a {type(path).__name__}.")
    return os.fspath(path)


def as_document(source: Document | Network, target: str | Data | None, domain: Intervals | None) -> Document:
    """A document keeps its own target and domain, unless others are given."""
    formula = target if target is None or isinstance(target, Data) else Formula(target)
    if isinstance(target, Data) and domain is None:
        domain = target.domain
    if not isinstance(source, Document):
        return Document(_scene(source, formula, domain))
    if formula is None and domain is None:
        return source
    scene = source.scene
    scene = scene.with_target(formula or scene.target, scene.domain if domain is None else as_domain(domain))
    check_fit(scene.network, scene.target, scene.domain)
    return replace(source, scene=scene)


def _check_type(given: object, kind: type) -> None:
    if not isinstance(given, kind):
        raise InputError(f"Expected a {kind.__name__}, not a {type(given).__name__}.")


def _problem(target: str | Data, domain: Intervals | None) -> tuple[Formula | Data, Domain]:
    """Data bring their own domain, unless one is given."""
    if isinstance(target, Data):
        return target, target.domain if domain is None else as_domain(domain)
    return Formula(target), as_domain(domain)


def _scene(network: Network, target: Formula | Data | None, domain: Intervals | None) -> Scene:
    _check_type(network, Network)
    intervals = as_domain([(-1, 1)] * network.inputs if domain is None else domain)
    check_fit(network, target, intervals)
    return Scene(target, intervals, Model(network=network))


def _notebook_figure(shown: Document | Network) -> tuple[bytes, dict[str, int]] | None:
    from explorer.export import notebook

    document = as_document(shown, None, None)
    return None if document.steps else notebook.figure(document)


def _notebook_page(document: Document) -> str | None:
    from explorer.export import notebook

    return notebook.framed_page(document) if document.steps else None


# Jupyter looks for these methods. They are added here, since the two classes lie below all that draws.
Network._repr_png_ = Document._repr_png_ = _notebook_figure  # type: ignore[attr-defined]
Document._repr_html_ = _notebook_page  # type: ignore[attr-defined]
