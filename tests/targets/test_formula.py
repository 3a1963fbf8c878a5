import math
from math import cos, e, exp, log, pi, sin, sqrt, tan

import msgspec
import numpy as np
import pytest
from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st

from explorer.errors import InputError
from explorer.targets.formula import Formula
from explorer.targets.parser import LONGEST

x, y = 0.7, -1.3
READINGS = {
    "sin(2x)": sin(2 * x),
    "x^2": x**2,
    "x²": x**2,
    "2πx": 2 * pi * x,
    "e^-x^2": exp(-(x**2)),
    "|y|": 1.3,
    "ln x": log(x),
    "Sin(X)": sin(x),
    "x − 1": x - 1,
    "y = x*x": x * x,
    "f(x) = 3x": 3 * x,
    "np.sin(x)": sin(x),
    "3": 3,
    "-x^2": -(x**2),
    "e^-x cos(2πx)": exp(-x) * cos(2 * pi * x),
    "e^-xcos(2πx)": exp(-x) * cos(2 * pi * x),
    "e^-2x": exp(-2 * x),
    "e^2x": exp(2 * x),
    "e^-x^2 y": exp(-(x**2)) * y,
    "e^-x (1+x)": exp(-x) * (1 + x),
    "e^-2(x-1)^2": exp(-2 * (x - 1) ** 2),
    "e^(x)y": exp(x) * y,
    "e^(-x)2y": exp(-x) * 2 * y,
    "e^2 x": e**2 * x,
    "e^x e^y": exp(x + y),
    "e⁻ˣ": exp(-x),
    "e⁻ˣ²": exp(-(x**2)),
    "eˣy": exp(x) * y,
    "sin 2x₁ sin 2x₂": sin(2 * x) * sin(2 * y),
    "x₁x₂": x * y,
    "x_1 + x_{2}": x + y,
    "x₁²": x**2,
    "1/2x": x / 2,
    "x^2y": x**2 * y,
    "2^3^x": 2**3**x,
    "2^-x": 2**-x,
    "x**2·y×3÷4": x**2 * y * 3 / 4,
    "√x": sqrt(x),
    "√2x": sqrt(2) * x,
    "2√(x+1)": 2 * sqrt(x + 1),
    "sin^2 x": sin(x) ** 2,
    "sin²x + cos²(y)": sin(x) ** 2 + cos(y) ** 2,
    "sin^2 2x": sin(2 * x) ** 2,
    "sin⁻¹x": math.asin(x),
    "sin x^2": sin(x**2),
    "sin(x)^2": sin(x) ** 2,
    "sin x/x": sin(x) / x,
    "sin 2 pi x": sin(2 * pi * x),
    "sin x e^y": sin(x) * exp(y),
    "xsinx": x * sin(x),
    "ln sin x": log(sin(x)),
    "ln|y|": log(1.3),
    "log(x)": log(x),
    "log₂ x + log_3(x) + log(x, 10) + log10(x)": log(x, 2) + log(x, 3) + 2 * log(x, 10),
    "1e-3x": x / 1000,
    "2e^x": 2 * exp(x),
    "2e-x": 2 * e - x,
    "xy": x * y,
    "x(x+1)": x * (x + 1),
    "(x+1)(x-1)": x**2 - 1,
    "f(x₁, x₂) = log₂3 x₁": log(3 * x, 2),
    "log20x": log(20 * x),
    "½x": x / 2,
    ".5x": x / 2,
    "max(x, y)": x,
    "max(0,5x)": 5 * x,
    "min(x, y, 0)": y,
    "np.clip(y, -1, 1)": -1,
    "np.pi*math.exp(x)": pi * exp(x),
    "np.sinc(x)": sin(pi * x) / (pi * x),
    "sinc x": sin(x) / x,
    "2[x + {y - 1}]": 2 * (x + y - 1),
    "z = x y": x * y,
    "f(s, t) = s - t": x - y,
    "f(θ) = sin θ": sin(x),
    "f(t) = tan t": tan(x),
    "||y|-2|": 0.7,
    "|x||y|": 0.91,
    "|x-2|y": 1.3 * y,
    "|2|y|-3|": 0.4,
    "|x-2|y + |y|": 1.3 * y + 1.3,
    "y^(1/3)": -(1.3 ** (1 / 3)),
    "y^(2/3)": 1.3 ** (2 / 3),
    "∛y": -(1.3 ** (1 / 3)),
    "y^-3": y**-3,
    "(-1)^floor(y)": 1,
    "⌊y⌋ + ⌈x⌉": -1,
    "y % 1 + (y mod 2) + mod(y, 3)": y % 1 + y % 2 + y % 3,
    "x if y > 0 else -x": -x,
    "np.where(x > 0, x, sqrt(y))": x,
    "(x > 0) y": y,
    "step(0x)": 1,
    r"$\frac{1}{2}\sin\left(\pi x\right) \cdot e^{-x}$": sin(pi * x) * exp(-x) / 2,
    "𝑥² + 𝜋": x**2 + pi,
    "\tx +\n1 ": x + 1,
}


@pytest.mark.parametrize("text", READINGS)
def test_formulas_as_people_type_them(text):
    assert Formula(text)([[x, y]]).tolist() == [[pytest.approx(READINGS[text], rel=1e-14)]]


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("1/2x", r"f(x) = \frac{1}{2}\,x"),
        ("e^-2x", "f(x) = e^{-2 x}"),
        ("-x^2", "f(x) = -x^{2}"),
        ("(-x)^2", "f(x) = (-x)^{2}"),
        ("x - (y - 1)", "f(x, y) = x - (y - 1)"),
        ("2*3*-x", r"f(x) = 2 \cdot 3 (-x)"),
        ("2*(1/3)", r"f(x) = 2 \cdot \frac{1}{3}"),
        ("sin 2x₁ sin 2x₂", r"f(x_{1}, x_{2}) = \sin(2 x_{1})\,\sin(2 x_{2})"),
        ("0 < x <= 1", r"f(x) = [0 < x \leq 1]"),
        ("sin²x |-x|", r"f(x) = \sin^{2}(x)\,|{-}x|"),
        ("|2|x|-1|", r"f(x) = \mathrm{abs}(2 |x| - 1)"),
        (r"2\sum_{k=1,3}^5 t^k", r"f(t) = 2 \sum_{k = 1,3,\ldots}^{5} t^{k}"),
        ("sum(k, k = 1..2) x", r"f(x) = \left(\sum_{k = 1}^{2} k\right) x"),
        ("1e-9^x", r"f(x) = (10^{-9})^{x}"),
        ("-(x^2+1)/4", r"f(x) = -\frac{x^{2} + 1}{4}"),
    ],
)
def test_the_reading_is_shown_back(text, latex):
    assert Formula(text).latex == latex


@pytest.mark.parametrize(
    ("text", "inputs", "outputs", "names"),
    [
        ("3", 1, 1, ("x", "y")),
        ("y = x*x", 1, 1, ("x", "y")),
        ("y", 2, 1, ("x", "y")),
        ("x1", 1, 1, ("x₁", "x₂")),
        ("x12", 12, 1, ("x₁", "x₂")),
        ("f(x, y) = x", 2, 1, ("x", "y")),
        ("f(t) = t", 1, 1, ("t", "x")),
        ("sin(x), cos(x)", 1, 2, ("x", "y")),
        ("[sin(x), cos(x)]", 1, 2, ("x", "y")),
        ("y1 = sin x, y2 = cos x", 1, 2, ("x", "y")),
    ],
)
def test_inputs_and_outputs(text, inputs, outputs, names):
    formula = Formula(text)
    assert (formula.inputs, formula.outputs, formula.names(2)) == (inputs, outputs, names)
    assert not formula.classes


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("y > sin(x)", [0, 1, 1]),
        ("x^2 + y^2 < 1", [1, 0, 1]),
        ("0 < x < 1", [0, 0, 1]),
        ("x ≥ 0 and y > 0", [0, 0, 1]),
        ("(x < 0) & (y > 0)", [0, 1, 0]),
        ("x < 0 or x > 0 and y < 0", [0, 1, 0]),
        ("not x > 0", [1, 1, 0]),
        ("x > 0 xor y > 0", [0, 1, 0]),
        ("x > 0 and ln x < y", [0, 0, 1]),
    ],
)
def test_conditions_are_two_classes(text, values):
    assert Formula(text).classes
    assert Formula(text)([[0, 0], [-1, 1], [0.5, 0.6]])[:, 0].tolist() == values


REFUSALS = {
    "": "empty",
    "f(x) = ": "empty",
    "sinn(x)": "“sinn” at character 1. Did you mean sin",
    "1 + sqr(x)": "“sqr” at character 5. Did you mean sqrt",
    "cso(x)": "“cso”",
    "a*x": "“a”.*inputs are x and y",
    "y2": r"y\^2",
    "x13": "x1 to x12",
    "x + x_2": "either x and y",
    "x[0]": "no index",
    "y = x + y": "also used as an input",
    "x^2 + y^2 = 1": "compare with < or >",
    "sin(x": r"Nothing closes the “\(” at character 4",
    "x²)": r"Nothing opens the “\)” at character 3",
    "(x]": "does not match",
    "|x": "Nothing closes",
    "x +": r"unfinished after the “\+” at character 3",
    "sin": "unfinished",
    "x * / 2": "missing before the “/” at character 5",
    "sin()": "missing",
    "0,5x": "ambiguous",
    "sin(0,5x)": "ambiguous",
    "1 000x": "between two numbers",
    "1.2.3": "between two numbers",
    "2½": r"2 \+ 1/2 or 2\*",
    "2(x, y)": "not a list",
    "sin(x, y)": "takes 1 argument",
    "max(x)": "takes 2 arguments",
    "x and y": "condition",
    "x + 1/0": "divides by zero at character 6",
    "sqrt(-1)": "negative",
    "x + tan(pi/2)": "pole",
    "9^9^9^9": "too large",
    "1e999": "too large",
    "(" * 10_000 + "x" + ")" * 10_000: "limit is 1,000",
    "x, " * 16 + "x": "limit is 16",
    "__import__('os')": "at character 1",
}


@pytest.mark.parametrize("text", REFUSALS, ids=lambda text: text[:20])
def test_a_refusal_names_its_cause(text):
    with pytest.raises(InputError, match=REFUSALS[text]):
        Formula(text)


@pytest.mark.parametrize(("before", "after"), ["()", "||", ("-", ""), ("1^", ""), ("x*", ""), ("√", "")])
def test_any_nesting_within_the_length_limit_works(before, after):
    n = (LONGEST - 1) // len(before + after)
    assert abs(Formula(before * n + "x" + after * n)([[1.0]])) == 1


SHAPES = ["({})+({})", "({})-({})", "({})*({})", "({})/({})", "|{}|^({})", "-({})", "sin({})", "e^({})"]
formulas = st.recursive(
    st.sampled_from(["x", "y", "pi", "2", "0.5"]),
    lambda parts: st.builds(
        lambda shape, a, b: shape.format(f"({a})", b), st.sampled_from(SHAPES), parts, parts
    ),
    max_leaves=10,
)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(formulas)
def test_what_is_shown_means_what_is_computed(text):
    try:
        formula = Formula(text)
    except InputError:
        reject()
    assert Formula(formula.reading).latex == formula.latex
    assume(r"\hat" not in formula.latex and "|" not in formula.latex.replace("|", "", 2))
    again = Formula(formula.latex.replace("{-}", "-"))
    assert again([[x, y]]) == pytest.approx(formula([[x, y]]), nan_ok=True)


def test_a_grid_agrees_with_its_points():
    formula, xs, ys = Formula("sin x + x y, 2, y"), np.arange(3), np.linspace(0, 1, 4)
    grid = formula.on_grid(xs, ys, [5.0])
    assert (grid.shape, grid.dtype) == ((3, 4, 1, 3), np.float64)
    assert np.array_equal(grid.reshape(-1, 3), formula([[u, v] for u in xs for v in ys]))
    assert formula.on_grid([], ys).shape == (0, 4, 3)
    with pytest.raises(InputError, match="2 inputs"):
        formula.on_grid(xs)


def test_undefined_values_come_quietly():
    values = Formula("sqrt x, 1/(x+1), sqrt x > 0, exp(-1000x)")([[-1]])
    assert np.array_equal(values, [[np.nan, np.inf, np.nan, np.inf]], equal_nan=True)


def test_only_the_text_is_saved():
    saved = msgspec.json.encode(Formula("x²"))
    assert msgspec.json.decode(saved) == {"type": "formula", "text": "x²"}
    assert msgspec.json.decode(saved, type=Formula) == Formula("x²")
