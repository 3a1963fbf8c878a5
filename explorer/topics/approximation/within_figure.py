"""How many neurons it took, in words."""

from math import isfinite

from explorer.analysis.proof import Proof
from explorer.constructions.towers import Towers
from explorer.constructions.within import Within
from explorer.figures.context import PlotContext
from explorer.figures.marks import Drawing, Text
from explorer.figures.text.metrics import width_of
from explorer.figures.ticks import round_up, short
from explorer.words import counted

WIDTH = 470
"""Of the drawing, at least, so that its type keeps its size as the numbers change."""


def answer(context: PlotContext, proof: Proof | None, equal: int | None) -> Drawing:
    """`proof` and `equal`, the count of equal towers along an axis, are None unless they are known."""
    recipe, theme, inputs = context.scene.model.recipe, context.theme, len(context.scene.domain)
    assert isinstance(recipe, Within)
    kind = "straight piece" if recipe.family == "relu" else "tower"
    parts, neurons = recipe.count(context.network), context.network.hidden_units
    # Fewer equal towers than fitted ones means that the samples missed something, such as a spike.
    compared = _equal(equal, inputs) if equal and equal**inputs >= parts else ""
    verdict, colour = _verdict(context, recipe.error, proof)
    lines = [
        Text((0, 26), f"{counted(neurons, 'neuron')}, for {counted(parts, kind)}", theme.ink, 28, bold=True),
        Text((0, 59), verdict, colour, 18, bold=True),
        Text((0, 85), compared, theme.muted, 17),
    ]
    half = max(WIDTH, *(width_of(line.text, line.size) for line in lines)) / 2 + 10
    return Drawing(tuple(line for line in lines if line.text), (-half, half), (0, 100))


def _verdict(context: PlotContext, error: float, proof: Proof | None) -> tuple[str, str]:
    theme, asked = context.theme, f"ε = {short(error, 6)}"
    if not proof:
        return f"Built for {asked}", theme.muted
    if proof.bound <= error:
        bound = short(error, 6) if (up := round_up(proof.bound)) > error else short(up)
        return f"Within {asked} everywhere: the error is proven ≤ {bound}", theme.series[1]
    if proof.seen > error:
        return f"Not within {asked}: the error reaches {short(proof.seen)}", theme.alert
    known = f": the error is only proven to be ≤ {short(round_up(proof.bound))}" * isfinite(proof.bound)
    return f"Not proven within {asked}{known}", theme.alert


def _equal(count: int, inputs: int) -> str:
    most = Towers.most(inputs)
    if count > most:
        return f"Equal towers would number more than {most**inputs:,}"
    grid = f"{count} × {count} = " * (inputs == 2)
    return f"Equal towers would number about {grid}{count**inputs:,}"
