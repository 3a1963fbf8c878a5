"""The job of the network's code."""

from explorer.engine.jobs import Request, Result, Results
from explorer.errors import InputError
from explorer.exchange.source import source


def source_job(request: Request) -> Results:
    """Gives a Source; or None, with the reason as its detail."""
    try:
        code = source(request.scene.network, request.scene.view.dialect)
    except InputError as refusal:
        yield Result(request, None, detail=str(refusal))
    else:
        yield Result(request, code)
