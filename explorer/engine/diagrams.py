"""The job of the network's diagram."""

from collections.abc import Collection

from explorer.engine.jobs import Request, Result, Results
from explorer.figures.diagram.drawing import diagram, lit_neurons
from explorer.figures.diagram.layout import lay_out


def diagram_job(request: Request, kept: Collection[int] = (), active: Collection[int] = ()) -> Results:
    """`kept` are the neurons that were shown last."""
    context = request.context
    layout = lay_out(context.scene, lit_neurons(context), kept)
    yield Result(request, diagram(context, layout, active), detail=layout)
