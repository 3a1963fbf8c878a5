"""The jobs that show the network itself: its diagram, its equations and its code."""

from collections.abc import Collection
from time import perf_counter

import numpy as np

from explorer.engine.jobs import Request, Result, Results
from explorer.errors import InputError
from explorer.figures.diagram.drawing import (
    diagram,
    fitting_stretch,
    legible_growth,
    lit_neurons,
    with_room_for_annotations,
)
from explorer.figures.diagram.layout import Stretch, lay_out
from explorer.figures.text.equation_layout import lay_out_equations
from explorer.figures.text.equations import system

SLICE_SECONDS = 0.02
"""Seconds. Typesetting that takes longer goes on behind the plots."""


def diagram_job(request: Request, kept: Collection[int] = (), active: Collection[int] = ()) -> Results:
    """Draws the diagram, with its layout as the detail. `kept` are the neurons that were shown last."""
    context = request.context
    layout = lay_out(context.scene, lit_neurons(context), kept)
    yield Result(request, diagram(context, layout, active), detail=layout)


def fitted_diagram_job(
    request: Request, active: Collection[int] = (), stretch: Stretch | None = None
) -> Results:
    """Draws the diagram for those who cannot zoom: it fills its room, and has only words that can be read.

    A `stretch` that is given is kept, so that the other neurons stay still while one is dragged.
    """
    context = request.context
    lit = lit_neurons(context)
    stretch = stretch or fitting_stretch(context, lay_out(context.scene, lit))
    layout = lay_out(context.scene, lit, stretch=stretch)
    growth = legible_growth(context, layout)
    drawing = with_room_for_annotations(diagram(context, layout, active, growth), context.scene, growth)
    yield Result(request, drawing, detail=layout)


def equations_job(request: Request) -> Results:
    """Gives a Drawing, with the System as its detail; before that, if it takes a while, a preview of None."""
    scene = request.scene
    equations = system(scene, scene.view.equations)
    shown = np.array([each.neuron for each in equations.equations if each.neuron is not None], int)
    lit = set(shown[np.isin(shown, scene.selected)].tolist())
    deadline = perf_counter() + SLICE_SECONDS
    for drawing in lay_out_equations(equations, request.theme, request.size[0], request.ratio, lit):
        if drawing:
            yield Result(request, drawing, detail=equations)
        elif perf_counter() > deadline:
            deadline = float("inf")
            # The worker puts a job aside only after its first result.
            yield Result(request, None, True, equations)
        else:
            yield None


def source_job(request: Request) -> Results:
    """Gives a Source; or None, with the reason as its detail."""
    from explorer.exchange.source import source

    try:
        code = source(request.scene.network, request.scene.view.dialect)
    except InputError as refusal:
        yield Result(request, None, detail=str(refusal))
    else:
        yield Result(request, code)
