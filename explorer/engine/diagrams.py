"""The job of the network's diagram."""

from explorer.engine.jobs import Request, Result, Results
from explorer.figures.diagram import diagram, lit_neurons
from explorer.figures.layout import lay_out


def diagram_job(request: Request) -> Results:
    subject = request.subject
    layout = lay_out(subject.network, lit_neurons(subject))
    yield Result(request, diagram(subject, layout), detail=layout)
