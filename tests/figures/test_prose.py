from itertools import pairwise

import pytest

from explorer.figures.text.prose import InlineMaths, Span, fit_text, spans, words, wrap_text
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


@pytest.mark.parametrize("before", range(50, 100, 4))
def test_a_formula_is_broken_only_if_it_would_take_much_of_a_line(before):
    text = words("a " * (before // 2) + r"$w_1 x^2 + w_2 y^2 + w_3 xy = \theta$.")

    def lines(width):
        return {
            run.y for run in wrap_text(text, 16, width, measure).runs if isinstance(run.part, InlineMaths)
        }

    assert len(lines(800)) == 1 < len(lines(120))


def test_a_tall_formula_makes_its_line_taller_and_long_text_shrinks():
    low, tall = (wrap_text(words(rf"a \({x}\)"), 16, 99, measure) for x in ("x", r"\dfrac{a^2}{b_1}"))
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
    assert list(spans(text)) == [Span(text)] and plain(text) == text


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


@pytest.mark.parametrize("latex", [r"\sum_{i=1}^n h_i", r"\displaystyle\prod\limits_i x", r"\int_0^1 f"])
def test_a_sum_does_not_shrink_the_words_around_it(latex):
    room = 1.15 * wrap_text(words("a"), 16, 300, measure).height
    block = fit_text(words(f"So ${latex}$ here"), 16, 300, room, measure)
    assert block.size == 16 and isinstance(block.runs[1].part, InlineMaths)


@pytest.mark.parametrize(
    "text",
    [
        "a lone $5",
        "costs $5 & <b>_%",
        "$5 and $6",
        "$5-$6, $7/$8",
        "5$ or 6$/7$",
        "US$5 or A$ 7",
        "$$ and $$5",
        "a*b*c, 2 * 3 * 4 and (a)*(b)*(c)",
        "x**2 + y**2",
        "*.nnx and *.csv, x* and y*",
        "**open, ***** and __init__",
    ],
)
def test_amounts_and_products_are_not_markup(text):
    assert list(spans(text)) == [Span(text)]


@pytest.mark.parametrize("formula", ["$h_1$", "$$h_1$$", r"\(h_1\)", r"\[ h_1 \]"])
def test_each_way_of_marking_a_formula(formula):
    assert list(spans(f"$5 for {formula}.")) == [Span("$5 for "), Span("h_1", maths=True), Span(".")]


def test_emphasis_nests_and_holds_formulas_and_a_backslash_escapes():
    assert list(spans("**a $x*y*z$ *b***, *c*")) == [
        Span("a ", bold=True),
        Span("x*y*z", maths=True, bold=True),
        Span(" ", bold=True),
        Span("b", bold=True, italic=True),
        Span(", "),
        Span("c", italic=True),
    ]
    assert plain(r"\$x\$ \*a\*") == "$x$ *a*"
    runs = wrap_text(words("a **b**, *c*"), 16, 300, measure).runs
    styles = [("a", False, False), ("b", True, False), (",", False, False), ("c", False, True)]
    assert [(run.part, run.bold, run.italic) for run in runs] == styles
    assert [(s.text, s.bold, s.italic) for s in iter_styled_spans("***a***")] == [("a", True, True)]


def test_variables_are_italic_and_scripts_are_marked():
    found = [(span.text, span.italic, span.level) for span in iter_styled_spans(r"\(2x_i^2\)")]
    assert found == [("2", False, 0), ("x", True, 0), ("i", True, -1), ("2", False, 1)]
