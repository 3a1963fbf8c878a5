"""Jobs that share one search for the error."""

from explorer.document.document import default_document
from explorer.engine.jobs import ErrorSearch, Request
from explorer.engine.plots import error_job
from explorer.figures.themes import LIGHT


def test_an_estimate_gives_way_to_the_final_error_that_another_job_has_found():
    scene = default_document().scene
    error_search = ErrorSearch(scene)
    results = filter(None, error_job(Request(scene, error_search, LIGHT, (200, 150))))
    assert next(results).preview
    while error_search.advance():
        pass
    (last,) = results
    assert not last.preview and last.detail is error_search.final
