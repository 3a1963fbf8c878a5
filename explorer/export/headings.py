"""The words within a slide's figure: each scene's label, and the target's formula."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby

from explorer.constructions.parameters import declared
from explorer.document.document import Step
from explorer.document.scene import Scene
from explorer.errors import InputError
from explorer.export.slides import SlideText
from explorer.export.tiles import FigureLayout, scenes_of, typed_labels
from explorer.figures.marks import Rect
from explorer.figures.text.prose import MATH_SCALE, Measure, TextRun, fit_text, spans, words
from explorer.figures.ticks import short
from explorer.targets.formula import Formula
from explorer.topics.live_numbers import fill_numbers, value
from explorer.words import counted
from explorer.work import Work


def headings(step: Step, layout: FigureLayout, measure: Measure) -> Work[list[SlideText]]:
    size = layout.text_size
    texts = [_centred(_formula_text(target), box, 1.15 * size, measure) for target, box in layout.formulas]
    if layout.labels:
        for text, box in zip((yield from labels(step)), layout.labels, strict=True):
            texts.append(_centred(text, box, size, measure, bold=True))
    return texts


def labels(step: Step) -> Work[list[str]]:
    """Each scene's label, with its own numbers written in."""
    scenes, typed = scenes_of(step), typed_labels(step)
    usual = typed if all(typed) else (yield from usual_labels(step))
    filled = []
    for scene, text, default in zip(scenes, typed, usual, strict=True):
        filled.append((yield from fill_numbers(text or default, scene)))
    return filled


def usual_labels(step: Step) -> Work[list[str]]:
    """The first fact that tells the most scenes apart."""
    facts = []
    for scene in scenes_of(step):
        facts.append((yield from _facts(scene)))
        if step.show_formula:
            facts[-1].pop("target", None)
    shared = [[own[name] for own in facts] for name in facts[0] if all(name in own for own in facts)]
    return max(shared, key=lambda texts: len(set(texts)))


def _facts(scene: Scene) -> Work[dict[str, str]]:
    """What a label might say of a scene, the most telling first."""
    facts, network, recipe = {}, scene.network, scene.model.recipe
    with suppress(InputError):
        facts["towers"] = counted(int((yield from value("towers", scene))), "tower")
    facts["units"] = counted(network.hidden_units, "hidden unit")
    facts["layers"] = f"{facts['units']} in {counted(network.hidden_layers, 'layer')}"
    for name, (_, parameter) in declared(type(recipe)).items() if recipe else ():
        setting = getattr(recipe, name)
        shown = ("off", "on")[setting] if isinstance(setting, bool) else setting
        facts[parameter.label] = (
            f"{parameter.label}: {short(shown, 3) if isinstance(shown, float) else shown}"
        )
    if isinstance(scene.target, Formula):
        facts["target"] = _formula_text(scene.target)
    with suppress(InputError):
        facts["epochs"] = "After " + counted(int((yield from value("epochs", scene))), "epoch")
    return facts


def _formula_text(target: Formula) -> str:
    """As mathematics, unless it is too long or too deep for a line of text."""
    typeset = rf"\({target.latex}\)"
    return typeset if any(span.maths for span in spans(typeset)) else target.reading


def _centred(text: str, box: Rect, size: float, measure: Measure, bold: bool = False) -> SlideText:
    block = fit_text(words(text, bold=bold), size, 0.96 * box.width, box.height, measure)

    def runs() -> Iterator[TextRun]:
        for _, group in groupby(block.runs, lambda run: run.y):
            last = (line := list(group))[-1]
            reach = (
                measure(last.part, last.bold) if isinstance(last.part, str) else last.part.right / MATH_SCALE
            )
            right, down = (box.width - last.x - reach * last.size) / 2, (box.height - block.height) / 2
            yield from (run._replace(x=run.x + right, y=run.y + down) for run in line)

    return SlideText(box, block._replace(runs=tuple(runs())))
