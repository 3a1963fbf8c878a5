"""The table of the families' answers, side by side."""

import re

from explorer.document.question import FAMILY_TITLES, Answer, AnswerRow
from explorer.document.scene import Scene
from explorer.figures.context import PlotContext
from explorer.figures.marks import Drawing, Mark, Text
from explorer.figures.text.metrics import elide_text
from explorer.figures.text.tables import ROW, band, row_tint, rules
from explorer.figures.ticks import round_up, short
from explorer.topics.approximation.answers import families_for, open_answer

ENDS = {"neurons": 190, "layers": 250, "proven error": 355}
"""Each heading, and where its column ends."""
NOTES, WIDTH = 375, 640


def table_rows(scene: Scene) -> dict[AnswerRow, Answer | None]:
    """The families from the top: those with a network, the best first, then those at work or refused."""
    question = scene.training.question
    assert question
    rows = {family: question.answer(family) for family in families_for(len(scene.domain))}
    found = {each.family: each for each in question.answers if each.model}
    return {**found, **{family: None for family, answer in rows.items() if not answer}, **rows}


def format_bound(bound: float, error: float) -> str:
    """A bound rounded up, though never past the ε that it is within."""
    return short(error, 6) if (up := round_up(bound)) > error else short(up)


def _shorten(refusal: str) -> str:
    """A refusal's first sentence, without the ε that heads the table."""
    return re.sub(r"^An error of \S+ (needs|would take)", "Would take", refusal.split(". ")[0])


def answer_table(context: PlotContext) -> Drawing:
    """Draws the table, with the scene's own network lit. Row k lies from ROW × (k + 1) down."""
    scene, theme, question = context.scene, context.theme, context.scene.training.question
    assert question
    rows, own = table_rows(scene), open_answer(scene)

    def left(x: float, line: int, text: str, colour: str = theme.ink, bold: bool = False) -> Text:
        return Text((x, ROW * (line + 0.5)), elide_text(text, 14, WIDTH - x), colour, 14, (0, 0.5), bold)

    def right(x: float, line: int, text: str, bold: bool = False) -> Text:
        return Text((x, ROW * (line + 0.5)), text, theme.ink, 14, (1, 0.5), bold)

    marks: list[Mark] = [left(6, 0, f"ε = {short(question.tolerance, 6)}", bold=True)]
    marks += [right(x, 0, heading, True) for heading, x in ENDS.items()]
    for line, (family, answer) in enumerate(rows.items(), 1):
        if own and own.family == family:
            marks.append(band(line, WIDTH, row_tint(theme, True, False)))
        found = answer if answer and answer.model else None
        marks.append(left(6, line, FAMILY_TITLES[family], theme.ink if found else theme.muted))
        if answer and family == "bound" and answer.layers:
            cells = f"≥ {answer.neurons:,}", "1", ""
            marks += [right(x, line, cell) for x, cell in zip(ENDS.values(), cells, strict=True)]
            marks.append(left(NOTES, line, answer.note, theme.muted))
            continue
        if not found:
            marks.append(left(130, line, _shorten(answer.note) if answer else "No answer yet", theme.muted))
            continue
        cells = f"{found.neurons:,}", str(found.layers), "≤ " + format_bound(found.bound, question.tolerance)
        marks += [right(x, line, cell, line == 1) for x, cell in zip(ENDS.values(), cells, strict=True)]
        marks.append(left(NOTES, line, found.note + ("" if found.final else ", so far"), theme.muted))
    bottom = ROW * (len(rows) + 1)
    return Drawing((*marks, *rules(WIDTH, bottom, theme)), (-12, WIDTH + 12), (-8, bottom + 8))
