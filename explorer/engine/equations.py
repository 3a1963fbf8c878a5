"""The job of the network's equations."""

from time import perf_counter

import numpy as np

from explorer.engine.jobs import Request, Result, Results
from explorer.figures.text.equation_layout import lay_out_equations
from explorer.figures.text.equations import system

SLICE_SECONDS = 0.02
"""Seconds. Typesetting that takes longer goes on behind the plots."""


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
