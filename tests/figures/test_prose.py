from itertools import pairwise

import pytest

from explorer.figures.text.prose import InlineMaths, fit_text, spans, words, wrap_text
from explorer.figures.text.unicode_maths import iter_styled_spans, plain

TEXT = r"A neuron gives \(y = \sigma(w x + b)\), and steps at \(s = -\frac{b}{w}\). " * 3


def measure(text, bold):
    return 0.5 * len(text)


def extent(run, size):
    if isinstance(run.part, InlineMaths):
        return run.x + size * run.part.left, run.x + size * run.part.right
    return run.x, run.x + run.size * measure(run.part, run.bold)


@pytest.mark.parametrize("width", [130, 211, 400, 900])
def test_lines_stay_within_the_width_and_nothing_overlaps(width):
    block = wrap_text(words(TEXT), 16, width, measure)
    assert all(0 <= extent(run, 16)[0] < extent(run, 16)[1] <= width for run in block.runs)
    for one, other in pairwise(block.runs):
        assert one.y < other.y or extent(one, 16)[1] <= extent(other, 16)[0] + 1e-9
        assert other.part not in (",", ".") or one.y == other.y


def test_a_tall_formula_makes_its_line_taller_and_long_text_shrinks():
    low, tall = (wrap_text(words(rf"a \({x}\)"), 16, 99, measure) for x in ("x", r"\sum_{i=1}^n x"))
    assert tall.height > 1.3 * low.height and len({run.y for run in tall.runs}) == 1
    assert 20 < fit_text(words(TEXT), 16, 300, 40, measure).height <= 40


@pytest.mark.parametrize(
    "latex",
    [
        r"\nope",
        "{x",
        "x}{",
        "x$ $y",
        "x^",
        " ",
        r"\,",
        r"\hspace{99999}x",
        "{" * 99 + "x" + "}" * 99,
        "x+" * 999,
    ],
)
def test_what_cannot_be_typeset_stays_text(latex):
    text = rf"$5 <b> \({latex}\) \( open"
    assert list(spans(text)) == [(text, False)] and plain(text) == text


@pytest.mark.parametrize(
    ("latex", "expected"),
    [
        (r"s=-\frac{b}{w}", "s = −b/w"),
        (r"\frac{1}{1+e^{-z}}", "1/(1 + e^(−z))"),
        (r"n \le 1,024", "n ≤ 1,024"),
        (r"\max(0,z) \leq \sqrt{x_1}", "max(0, z) ≤ √x_1"),
        (r"\tanh x \in \mathbb{R}\text{ if so}", "tanh x ∈ ℝ if so"),
        (r"\left|\hat y\right| < \varepsilon", "|y\u0302| < ε"),
    ],
)
def test_latex_in_plain_characters(latex, expected):
    assert plain(rf"\({latex}\)") == expected


def test_variables_are_italic_and_scripts_are_marked():
    found = [(span.text, span.italic, span.level) for span in iter_styled_spans(r"\(2x_i^2\)")]
    assert found == [("2", False, 0), ("x", True, 0), ("i", True, -1), ("2", False, 1)]
