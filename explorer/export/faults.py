"""Finds markup in a step's text that cannot be rendered, and so would be shown as it was typed."""

from collections.abc import Generator, Iterable, Sequence

from explorer.document.document import Document, Step
from explorer.export.request import ExportRequest, captioned_step, chosen_steps

ON_SLIDE = "name", "caption", "task"
FIELDS = *ON_SLIDE, "notes"


def first_fault(
    step: Step, steps: Sequence[Step], fields: Iterable[str] = FIELDS
) -> Generator[None, None, tuple[str, str]]:
    """The first field that has a fault, and what the fault is. Both are empty if there is none."""
    from explorer.topics.live_numbers import fault_in  # It brings every topic, which `report` does without.

    for field in fields:
        if fault := (yield from fault_in(getattr(step, field), step.scene, steps)):
            return field, fault
    return "", ""


def export_warning(document: Document, request: ExportRequest, suffix: str) -> Generator[None, None, str]:
    """Names the exported slides that have a fault, and explains the first. Empty if all is well."""
    slides = {k + 1: document.steps[k] for k in chosen_steps(document, request.step)}
    is_slide = suffix in ("png", "svg", "pdf") and captioned_step(document, request)
    if suffix in ("pptx", "html"):
        steps = document.steps or [Step(request.options.title, document.scene, ())]
        slides = slides or dict(enumerate(steps, 1))
    elif request.step != "all" and not is_slide:
        return ""
    faults = {}
    for number, step in slides.items():
        field, fault = yield from first_fault(step, document.steps, FIELDS if suffix == "pptx" else ON_SLIDE)
        if fault:
            faults[number] = f"In the {'title' if field == 'name' else field} of slide {number}: {fault}"
    if not faults:
        return ""
    first, *others = faults
    noun = "slides" if len(others) > 1 else "slide"
    also = f" See also {noun} {', '.join(map(str, others))}." if others else ""
    return f"Markup is left as it was typed. {faults[first]}{also}"
