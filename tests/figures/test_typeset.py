from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from explorer.errors import InputError
from explorer.figures.text.typeset import typeset
from explorer.targets.formula import Formula
from explorer.targets.operations import FUNCTIONS
from explorer.targets.parser import LONGEST

SHAPES = [
    *(f"({{}}){sign}({{}})" for sign in ("+", "-", "*", "/", "^", "%", "<", ">=", "!=")),
    *("-({})", "|{}|", "√({})", "∛({})", "⌊{}⌋", "sin²({})", "e^({})", "log_3({})", "x^2 {} {}"),
    "if(not 0 < ({}) <= 1 or x > 0, {}, 2)",
]
formulas = st.recursive(
    st.sampled_from(["x", "y", "pi", "e", "2.5", "1e-30"]),
    lambda parts: st.builds(str.format, st.sampled_from(SHAPES), parts, parts),
    max_leaves=12,
)


def test_pixels_are_upright_with_straight_alpha():
    pixels = typeset("T", 60, "#ff8000")
    assert pixels.dtype == np.uint8 and (pixels[..., :3] == (255, 128, 0)).all()
    ink = pixels[..., 3].astype(float)
    assert (ink.min(), ink.max()) == (0, 255)
    rows = ink.sum(axis=1)[ink.any(axis=1)]
    assert 36 <= len(rows) <= 46, "a capital is about two thirds of the font's size"
    assert rows.argmax() < len(rows) / 4, "the bar of the T is at the top"


@settings(derandomize=True, deadline=None, max_examples=40)
@given(formulas)
def test_every_formula_can_be_typeset(text):
    with suppress(InputError):
        assert typeset(Formula(text).latex, 16, "black")[..., 3].any()


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.sampled_from([*"xye2.,()|^-/√²₁π<=_ θ", "sin", "log", "if", "f(x)="]), max_size=8).map(
        "".join
    )
)
def test_any_typing_is_typeset_or_refused(text):
    with suppress(InputError):
        assert typeset(Formula(text).latex, 16, "black")[..., 3].any()


def test_every_function_can_be_typeset():
    calls = [f"{name}({', '.join(['x>0'] * f.arity)})" for name, f in FUNCTIONS.items()]
    assert typeset(Formula("+".join(calls)).latex, 16, "black")[..., 3].any()


@pytest.mark.parametrize(
    ("before", "after"),
    [
        "||",
        ("x^", ""),
        ("√", ""),
        ("1/(x+", ")"),
        ("⌊1/", "⌋"),
        ("{x>0:", ",1}"),
        ("prod(", ",k=1..1)"),
        ("root(x,", ")"),
        ("log(x,", ")"),
        ("(", ")!"),
    ],
)
def test_the_deepest_formulas_can_be_typeset(before, after):
    n = (LONGEST - 1) // len(before + after)
    assert typeset(Formula(before * n + "x" + after * n).latex, 16, "black")[..., 3].any()


@pytest.mark.parametrize(
    "frame",
    [
        "{}",
        "({})/2",
        "1/({})",
        "e^({})",
        "sin(|{}|/2)",
        "√({})",
        "⌊{}⌋",
        "{{x>0: {}, 1}}",
        "binom({}, x)",
        "sum({}, k=1..2)",
    ],
)
def test_a_long_formula_is_cut_short(frame):
    wide, wider = (
        typeset(Formula(frame.format("+".join(["x/2"] * n))).latex, 16, "black") for n in (99, 240)
    )
    assert wide[..., 3].any() and np.array_equal(wide, wider)


def test_threads_get_the_same_pictures():
    texts = [rf"\frac{{{k}}}{{x^{k}}}" for k in range(8)]
    with ThreadPoolExecutor(2) as pool:
        pictures = list(pool.map(lambda text: typeset(text, 20, "black"), texts))
    for text, picture in zip(texts, pictures, strict=True):
        assert np.array_equal(picture, typeset(text + " ", 20, "black"))
