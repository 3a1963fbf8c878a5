"""The answer to "Can one unit do this?", in lines of plain text."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

from explorer.analysis.separability import Separation, Witness
from explorer.figures.marks import Drawing, Text
from explorer.figures.text.metrics import width_of
from explorer.figures.themes import Theme
from explorer.targets.target import Samples
from explorer.words import SUBSCRIPTS

LARGEST_MULTIPLIER = 9999
"""Beyond it, rows are given their shares of the total."""


def explain_separation(samples: Samples, separation: Separation) -> list[str]:
    """A sentence, then the unit's rule, or the rows' inequalities and why they contradict each other."""
    if separation.witness:
        return _explain_witness(samples, separation.witness)
    total = _format_sum(separation.weights, samples.names(samples.inputs))
    lines = ["One unit can do this.", f"It fires when {total} ≥ {_format_number(separation.threshold)}."]
    caveat = "That holds exactly, but the gap is so narrow that rounding puts a point on the wrong side."
    return [*lines, caveat] if separation.delicate else lines


def proof_figure(lines: Sequence[str], theme: Theme) -> Drawing:
    size, pitch = 15, 26
    # A sentence to a row, since the longest row decides how large the figure can be shown.
    rows = [row for line in lines for row in re.split(r"(?<=\.) (?=[A-Z])", line)]
    marks = (Text((0, pitch * k), row, theme.ink, size, (0, 0), bold=k == 0) for k, row in enumerate(rows))
    width = 1.05 * max(width_of(row, size) for row in rows)
    return Drawing(tuple(marks), (0, width), (0, pitch * len(rows)))


def _explain_witness(samples: Samples, witness: Witness) -> list[str]:
    points, count = samples.points, sum(witness.true.values())
    weights = [f"w{k + 1}".translate(SUBSCRIPTS) for k in range(samples.inputs)]
    short = count <= LARGEST_MULTIPLIER
    lines = ["No single unit can do this. With weights w and threshold θ:"]
    for rows, name, sign in (witness.true, samples.classes[1], "≥"), (witness.false, samples.classes[0], "<"):
        for row, times in rows.items():
            multiplier = str(times) if short else f"{times / count:.4g}"
            factor = "" if short and times <= 1 else f"  (×\u00a0{multiplier})"
            at = ", ".join(map(_format_number, points[row]))
            lines.append(f"({at}) is {name}, so {_format_sum(points[row], weights)} {sign} θ{factor}")
    sums = [sum(m * Fraction(x[row]) for row, m in witness.true.items()) for x in points.T]
    total = _format_sum((float(each if short else each / count) for each in sums), weights)
    bound = _format_sum([count if short else 1], ["θ"])
    lines += [
        f"The rows with ≥ add up to {total} ≥ {bound}",
        f"The rows with < add up to {total} < {bound}",
        "Both cannot hold.",
    ]
    rounded = not short or any(float(f"{x:.6g}") != x for x in points[[*witness.true, *witness.false]].flat)
    return [*lines, "The numbers are rounded here, and were checked exactly."] if rounded else lines


def _format_sum(factors: Iterable[float], names: Sequence[str]) -> str:
    text = ""
    for factor, name in zip(factors, names, strict=True):
        if factor:
            size = "" if abs(factor) == 1 else _format_number(abs(factor))
            joint = "·" if size and ("e" in size or not name[0].isalpha() or name[1:2].isalpha()) else ""
            text += f" {'−' if factor < 0 else '+'} {size}{joint}{name}"
    return f"−{text[3:]}" if text.startswith(" −") else text[3:] or "0"


def _format_number(value: float) -> str:
    return (str(value) if isinstance(value, int) else f"{value + 0.0:.6g}").replace("-", "−")
