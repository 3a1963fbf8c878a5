"""Finds what in a step's words would reach the audience as it was typed."""

from collections.abc import Iterable

from explorer.document.document import Document, Step
from explorer.engine.numbers import Finding, fault_in
from explorer.export.formats import Order, captioned

ON_SLIDE = "name", "caption", "task"
FIELDS = *ON_SLIDE, "notes"


def first_fault(step: Step, fields: Iterable[str] = FIELDS) -> Finding[tuple[str, str]]:
    """The field, and what is wrong in it. Both are empty if all is well."""
    for field in fields:
        if fault := (yield from fault_in(getattr(step, field), step.scene)):
            return field, fault
    return "", ""


def export_warning(document: Document, order: Order, suffix: str) -> Finding[str]:
    """Names the exported slides that have a fault, and explains the first. Empty if all is well."""
    slides: dict[int, Step] = {}
    if suffix == "pptx" or order.step == "all":
        slides = dict(enumerate(document.steps or [Step(order.options.title, document.scene, ())], 1))
    elif suffix in ("png", "svg", "pdf") and (step := captioned(document, order)):
        slides = {int(order.step or 1): step}
    faults = {}
    for number, step in slides.items():
        field, fault = yield from first_fault(step, FIELDS if suffix == "pptx" else ON_SLIDE)
        if fault:
            faults[number] = f"In the {'title' if field == 'name' else field} of slide {number}: {fault}"
    if not faults:
        return ""
    first, *others = faults
    also = f" See also slide{'s' * (len(others) > 1)} {', '.join(map(str, others))}." * bool(others)
    return faults[first] + also
