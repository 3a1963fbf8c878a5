"""Neurons against layers for the user's target and ε, and the reason for the lower bound: pieces."""

from math import ceil, log10

import numpy as np

from explorer.analysis.lower_bounds import fewest_units, most_pieces
from explorer.document.question import FAMILY_TITLES, Question
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext
from explorer.figures.marks import Axis, Curve, Mark, Plot, Plots, Points, Polygons, Text
from explorer.figures.plot2d.frames import text_size
from explorer.figures.ticks import short
from explorer.topics.approximation.answers import open_answer
from explorer.words import counted

DEPTHS = 1, 2, 3, 5
RELU_FAMILIES = "relu", "deep"


def pieces_of(question: Question | None) -> int | None:
    """How many straight pieces the target is proven to need, once that is known."""
    found = question.answer("bound") if question else None
    return found.neurons + 1 if found and found.layers else None


def has_pieces(scene: Scene) -> bool:
    return bool(scene.training.question) and len(scene.domain) == 1


def layer_plots(context: PlotContext) -> Plots:
    """Plots each family's network, above the sizes that are ruled out. A dot's `inputs` is its row."""
    scene, theme, question = context.scene, context.theme, context.scene.training.question
    assert question
    found, size = [each for each in question.answers if each.model], text_size(*context.size)
    pieces, own = pieces_of(question), open_answer(scene)
    deepest = max([10, *(each.layers for each in found)])
    most = max([10, pieces or 0, *(each.neurons for each in found)])
    x = Axis("hidden layers", (-0.1, log10(deepest) + 0.15), log=True)
    y = Axis("hidden neurons", (-0.15, log10(most) + 0.3), log=True)
    marks: list[Mark] = []
    if pieces and pieces > 1:
        layers = np.unique(np.geomspace(1, 10 ** x.range[1], 60).round().astype(int)).tolist()
        edge = np.log10([(count, fewest_units(pieces, count)) for count in layers])
        below = [(x.range[1], edge[-1, 1]), (x.range[1], y.range[0]), (0, y.range[0])]
        marks.append(Polygons(np.vstack([edge, below])[None], theme.alert + "1c", "too few ReLUs, by proof"))
        marks.append(Curve(edge, theme.alert, 1.5))
    taken: list[float] = []
    for answer in sorted(found, key=lambda each: (each.neurons, each.family in RELU_FAMILIES)):
        at = np.log10([[max(answer.layers, 1), max(answer.neurons, 1)]])
        relu, row = answer.family in RELU_FAMILIES, np.array([[float(question.answers.index(answer))]])
        marks.append(Points(at, theme.accent if relu else theme.muted, 10, inputs=row))
        if answer == own:
            marks.append(Points(at, theme.lit, 20, "ring"))
        # Names of dots that nearly coincide stand one above the other.
        line = 1.3 * size * np.ptp(y.range) / max(context.size[1] - 6 * size, size)
        height = max([at[0, 1], *(other + line for other in taken if answer.layers < 4)])
        taken += [height] if answer.layers < 4 else []
        side = float(at[0, 0] > 0.6 * x.range[1])
        name, gap = (
            f"{FAMILY_TITLES[answer.family]}: {answer.neurons:,}",
            16 * np.ptp(x.range) / context.size[0],
        )
        marks.append(
            Text(
                (at[0, 0] + gap * (1 - 2 * side), height),
                name,
                theme.ink if relu else theme.muted,
                size,
                (side, 0.5),
                backing=theme.paper + "c0",
            )
        )
    if pieces and any(each.family not in RELU_FAMILIES for each in found):
        marks.append(Points(np.empty((0, 2)), theme.muted, 10, label="other kinds of neuron"))
    return Plots((Plot(tuple(marks), x, y, f"Within ε = {short(question.tolerance, 6)}"),))


def piece_plots(context: PlotContext) -> Plots:
    """Plots the pieces that each depth can make against its neurons, across those that the target needs."""
    theme, size = context.theme, text_size(*context.size)
    pieces = pieces_of(context.scene.training.question)
    top = log10(max(pieces or 0, 10))
    x, y = Axis("ReLU neurons", (0, top + 0.3), log=True), Axis("most pieces", (0, top + 0.6), log=True)
    if not pieces:
        return Plots((Plot((), x, y, "No lower bound yet"),))
    units, level = np.unique(np.geomspace(1, ceil(10 ** x.range[1]), 120).round().astype(int)), log10(pieces)
    marks: list[Mark] = [Curve(np.column_stack([x.range, [level] * 2]), theme.alert, 1.5, True)]
    for layers, colour in zip(DEPTHS, theme.series, strict=True):
        line = np.log10([(count, float(most_pieces(count, layers))) for count in units.tolist()])
        needed = fewest_units(pieces, layers)
        marks.append(Curve(line, colour, label=f"{counted(layers, 'layer')}: at least {needed:,}"))
        marks.append(Points(np.log10([[max(needed, 1), float(most_pieces(needed, layers))]]), colour, 9))
    marks.append(Text((0, level), " what the target needs", theme.alert, size, (0, 1.1)))
    return Plots(
        (Plot(tuple(marks), x, y, f"The target needs at least {counted(pieces, 'straight piece')}"),)
    )
