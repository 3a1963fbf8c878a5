"""The jobs of threshold logic."""

from explorer.analysis.conditions import conditions
from explorer.analysis.separability import verdict
from explorer.document import logic
from explorer.document.scene import Scene
from explorer.engine.jobs import Request, Result, Results
from explorer.errors import InputError
from explorer.figures.text.tables import table_figure
from explorer.targets.target import Samples
from explorer.topics.declaration import require
from explorer.topics.logic.proofs import explain_separation, proof_figure


def table_job(request: Request) -> Results:
    """The truth table. The detail is the network's score, and the rows of the witness."""
    scene, error_search, table = request.scene, request.error_search, logic.table_of(request.scene)
    if not table:
        return
    yield from error_search.finish()

    def result(marked: frozenset[int]) -> Result:
        figure = table_figure(table, error_search.score, request.theme, logic.chosen_row(scene), marked)
        return Result(request, figure, detail=(error_search.score, marked))

    witness = verdict(table).witness if scene.view.show_witness else None
    yield result(frozenset([*witness.true, *witness.false] if witness else ()))


def answer_job(request: Request) -> Results:
    """Once it is asked, whether one unit can do the target, as text. The detail is the Separation."""
    samples = request.scene.samples
    if not (samples and request.scene.view.show_witness):
        yield Result(request, [])
        return
    try:
        separation = verdict(samples)
    except InputError as error:
        yield Result(request, [str(error)])
    else:
        yield Result(request, _answer_lines(request.scene, samples), detail=separation)


def separability_job(request: Request) -> Results:
    """Draws the text of `answer_job` as a figure."""
    if samples := request.scene.samples:
        yield Result(request, proof_figure(_answer_lines(request.scene, samples), request.theme))


def describe_separability(scene: Scene) -> str:
    """Says yes if one unit can compute the truth table, and otherwise no."""
    return "yes" if verdict(require(logic.table_of(scene), "a truth table")).separable else "no"


def _answer_lines(scene: Scene, samples: Samples) -> list[str]:
    lines = explain_separation(samples, verdict(samples))
    if any(group.role == "lift" for group in scene.network.groups):
        lines.insert(1, "That is on the inputs themselves, without their lifts.")
    return lines


def conditions_job(request: Request) -> Results:
    table = logic.table_of(request.scene)
    yield Result(request, conditions(request.scene.network, table) if table else None)
