"""Jobs that share one search for the error."""

from explorer.document.document import opening
from explorer.engine.jobs import Request, Study
from explorer.engine.plots import error_job
from explorer.figures.themes import LIGHT


def test_an_estimate_gives_way_to_the_final_error_that_another_job_has_found():
    scene = opening().scene
    study = Study(scene)
    results = filter(None, error_job(Request(scene, study, LIGHT, (200, 150))))
    assert next(results).preview
    while study.advance():
        pass
    (last,) = results
    assert not last.preview and last.detail is study.final
