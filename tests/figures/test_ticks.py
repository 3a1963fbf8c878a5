import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from explorer.figures.ticks import short, ticks

FINITE = st.floats(allow_nan=False, allow_infinity=False)


def read(label):
    return float(label.replace("×10", "e").translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")))


@pytest.mark.parametrize(
    ("low", "high", "most", "labels"),
    [
        (-3, 3, 7, "−3 −2 −1 0 1 2 3"),
        (-3, 3, 6, "−2 0 2"),
        (0, 0.3, 4, "0 0.1 0.2 0.3"),
        (1, -1, 5, "−1.0 −0.5 0 0.5 1.0"),
        (0, 20000, 3, "0 10,000 20,000"),
        (0, 2e-7, 3, "0 1×10⁻⁷ 2×10⁻⁷"),
        (2.5, 2.5, 5, "2.5"),
        (0, np.inf, 5, ""),
        (0, 1, 0, ""),
    ],
)
def test_ticks_are_round(low, high, most, labels):
    assert [label for _, label in ticks(low, high, most)] == labels.split()


@given(FINITE, FINITE, st.integers(1, 12))
def test_ticks_are_few_inside_and_truly_labelled(a, b, most):
    low, high = sorted((a, b))
    marked = ticks(low, high, most)
    values = [value for value, _ in marked]
    slack = 1e-7 * high - 1e-7 * low
    assert len(marked) <= most
    assert values == sorted(set(values))
    assert all(low - slack <= value <= high + slack for value in values)
    assert low == high or [read(label) for _, label in marked] == values


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (-0.041234, "−0.0412"),
        (12345.6, "12,346"),
        (1.5e-7, "1.5×10⁻⁷"),
        (0.99999, "1"),
        (-0.0, "0"),
        (-np.inf, "−∞"),
        (np.nan, "undefined"),
    ],
)
def test_short_numbers(value, text):
    assert short(value) == text


@given(st.floats(-1e300, 1e300, allow_subnormal=False))
def test_short_numbers_keep_three_digits(value):
    assert read(short(value)) == pytest.approx(value, rel=5.1e-3, abs=0)
