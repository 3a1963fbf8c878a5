"""Finds each family's answer to "How many neurons do I need?". Python and the window both ask here."""

from collections.abc import Callable, Collection, Generator, Iterator
from functools import partial
from math import inf
from numbers import Integral
from time import monotonic
from typing import TypeAlias

from msgspec.structs import replace

from explorer.analysis.lower_bounds import pieces_needed
from explorer.arrays import Domain
from explorer.constructions.deep import Deep
from explorer.constructions.within import Within, WithinFamily, check_error, check_followable
from explorer.document.model import Model
from explorer.document.question import FAMILY_TITLES, Answer, AnswerFamily, AnswerRow, Question
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.network.network import Network
from explorer.targets.target import Continuum, Target
from explorer.topics.approximation.proofs import prove_within
from explorer.topics.approximation.ridge_search import search_ridges
from explorer.words import counted
from explorer.work import last_result

Answers: TypeAlias = Iterator[Answer | None]
"""Ever better answers, with None between slices of work. A family that has none raises InputError."""
LONG_WAIT = 300
"""Slices of the search, which take two or three seconds."""
CONSTRUCTED = {"relu": "ReLU pieces", "ridges": "ridges", "towers": "towers"}
MOST_INPUTS: dict[AnswerRow, int] = {"towers": 4, "relu": 2, "ridges": 4, "fewest": 4, "deep": 12, "bound": 1}


def families_for(inputs: int) -> list[AnswerRow]:
    return [family for family, most in MOST_INPUTS.items() if inputs <= most] or ["deep"]


def iter_answers(
    family: AnswerRow, target: Target | None, domain: Domain, error: float, seed: int = 0
) -> Answers:
    """Only the search for the fewest neurons draws anything at random, so only it uses the `seed`."""
    check_error(error)
    if isinstance(seed, bool) or not (isinstance(seed, Integral) and seed >= 0):
        raise InputError(f"The seed must be a whole number, zero or more, not {seed!r}.")
    if not isinstance(target, Continuum):
        raise InputError("An error holds everywhere only against a formula or a sketch. Type a formula.")
    if len(domain) > MOST_INPUTS[family]:
        most = counted(MOST_INPUTS[family], "input")
        raise InputError(f"The family {family!r} takes at most {most}, and not {len(domain)}.")
    target.check(domain)
    search = partial(_iter_fewest, seed=seed) if seed and family == "fewest" else _SEARCHES[family]
    return search(target, domain, error)


def iter_all_answers(scene: Scene, families: Collection[AnswerRow] = ()) -> Answers:
    """Runs the families that have no final answer yet. The one that has had the least time goes next."""
    question = scene.training.question
    assert question
    searches = {
        family: _iter_answers_or_refusal(family, scene, question.tolerance)
        for family in families or families_for(len(scene.domain))
        if not ((known := question.answer(family)) and known.final)
    }
    spent = dict.fromkeys(searches, 0.0)
    while spent:
        family, start = min(spent, key=spent.__getitem__), monotonic()
        answer = next(searches[family])
        spent[family] += monotonic() - start
        if answer and answer.final:
            del spent[family]
        yield answer


def with_all_answers(scene: Scene, families: Collection[AnswerRow]) -> Generator[None, None, Scene]:
    for answer in iter_all_answers(scene, families):
        scene = with_answer(scene, answer) if answer else scene
        yield None
    return scene


def is_answered(scene: Scene) -> bool:
    """Whether every family has given its last word."""
    answers = scene.training.question.answers if scene.training.question else ()
    return {each.family for each in answers if each.final} >= set(families_for(len(scene.domain)))


def with_answer(scene: Scene, answer: Answer) -> Scene:
    """Adds an answer, unless its family has a better one, and opens the one that the question follows."""
    question = scene.training.question
    assert question
    if (known := question.answer(answer.family)) and known.rank < answer.rank:
        answer = replace(known, final=answer.final)
    others = (each for each in question.answers if each.family != answer.family)
    order = list(FAMILY_TITLES)
    answers = sorted((*others, answer), key=lambda each: (each.rank, order.index(each.family)))
    return _with_followed(scene, replace(question, answers=tuple(answers)))


def with_opened(scene: Scene, family: AnswerRow) -> Scene:
    """Makes a family's network the scene's, and its later, smaller ones too."""
    assert scene.training.question and family != "bound"
    return _with_followed(scene, replace(scene.training.question, followed=family))


def open_answer(scene: Scene) -> Answer | None:
    """The answer whose network is the scene's."""
    question = scene.training.question
    bare = replace(scene.model, parts=())  # Moving its nodes about makes it no other network.
    own = [each for each in question.answers if each.model == bare] if question else []
    return next(
        (each for each in own if question and each.family == question.followed), own[0] if own else None
    )


def _with_followed(scene: Scene, question: Question) -> Scene:
    answer = question.answer(question.followed)
    if answer and not answer.model:  # The family is refused, so the best one stands in for it.
        answer = question.answer("best")
    if answer and answer.model and answer.model != replace(scene.model, parts=()):
        scene = scene.with_view(picked=None).with_model(answer.model)
    return scene.with_training(question=question)


def _iter_answers_or_refusal(family: AnswerRow, scene: Scene, error: float) -> Answers:
    try:
        yield from iter_answers(family, scene.target, scene.domain, error)
    except InputError as refusal:
        yield Answer(family, note=str(refusal))


def _answer(family: AnswerFamily, model: Model, network: Network, bound: float, note: str) -> Answer:
    return Answer(family, model, network.hidden_units, network.hidden_layers, bound, note)


def _iter_constructed(family: WithinFamily, target: Continuum, domain: Domain, error: float) -> Answers:
    recipe = Within(error, family)
    network = Scene(target, domain, Model(recipe)).network
    if not (bound := recipe.proven_bound(target, domain)) <= error:
        proof = yield from prove_within(network, target, domain, error)
        if not (bound := proof.bound) <= error:
            raise InputError(
                f"A network of {network.hidden_units:,} hidden neurons was built, but an error of at most "
                f"{error:g} is not proven. {proof.why or f'The bound reached is {bound:.3g}.'} "
                "Allow a larger error."
            )
    note = counted(recipe.count(network), recipe.noun(len(domain)))
    yield _answer(family, Model(recipe), network, bound, note)


def _iter_ridges(target: Continuum, domain: Domain, error: float) -> Answers:
    recipe, network, bound = yield from search_ridges(target, domain, error)
    note = f"{counted(recipe.count(len(domain)), 'direction')} × {counted(recipe.steps, 'step')}"
    yield _answer("ridges", Model(recipe), network, bound, note)


def _iter_fewest(target: Continuum, domain: Domain, error: float, seed: int = 0) -> Answers:
    """The search's answers. A construction stands in at once for one input, or else if the search is slow."""
    from explorer.topics.approximation.unit_search import KINDS, search_units

    check_followable(target, domain, error)
    best = None
    if len(domain) == 1:
        best = yield from _construct_instead(target, domain, error)
        yield best if best.model else None
    search = search_units(target, domain, error, seed, known=best.rank[0] + 1 if best else inf)
    for turn, found in enumerate(search):
        if found and not (best and best.rank[0] < found.network.hidden_units):
            network, bound, kind, _ = found
            best = replace(
                _answer("fewest", Model(network=network), network, bound, KINDS[kind]), final=False
            )
            yield best
        elif not best and turn > LONG_WAIT:
            best = yield from _construct_instead(target, domain, error)
            yield best if best.model else None
        else:
            yield None
    best = best or (yield from _construct_instead(target, domain, error))
    if not best.model:
        raise InputError(f"The search found no network within {error:g}. {best.note}")
    yield replace(best, final=True)


def _construct_instead(target: Continuum, domain: Domain, error: float) -> Generator[None, None, Answer]:
    """The answer of the first construction that has one, or else the first one's refusal."""
    families: list[AnswerFamily] = ["relu"] if len(domain) == 1 else ["ridges", "towers"]
    refusals = []
    for family in families:
        try:
            answer = yield from last_result(_SEARCHES[family](target, domain, error))
        except InputError as refusal:
            refusals.append(str(refusal))
        else:
            return replace(
                answer, family="fewest", note=f"by construction: {CONSTRUCTED[family]}", final=False
            )
    return Answer("fewest", note=refusals[0])


def _iter_compiled(target: Continuum, domain: Domain, error: float) -> Answers:
    recipe = Deep(error)
    network, note = recipe.build(target, domain), counted(len(recipe.subcircuits(target, domain)), "block")
    yield _answer("deep", Model(recipe), network, recipe.proven_bound(target, domain), f"ReLUs in {note}")


def _iter_lower_bound(target: Continuum, domain: Domain, error: float) -> Answers:
    pieces = pieces_needed(target, domain[0], error)
    yield Answer("bound", None, pieces - 1, 1, note=f"fewer ReLUs cannot make {counted(pieces, 'piece')}")


_SEARCHES: dict[AnswerRow, Callable[[Continuum, Domain, float], Answers]] = {
    "towers": partial(_iter_constructed, "towers"),
    "relu": partial(_iter_constructed, "relu"),
    "ridges": _iter_ridges,
    "fewest": _iter_fewest,
    "deep": _iter_compiled,
    "bound": _iter_lower_bound,
}
