from math import inf, nan, pi

import numpy as np
import pytest

from explorer.errors import InputError
from explorer.targets.domain import as_domain, number, parse_domain


def test_domains_become_tuples_of_floats():
    assert as_domain((0, 1)) == as_domain([[0, 1]]) == as_domain(np.array([[0, 1]])) == ((0.0, 1.0),)
    assert parse_domain("-3:3,0:2pi") == ((-3, 3), (0, 2 * pi))
    assert parse_domain(" −1 : 1/2 ") == ((-1, 0.5),)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ([], "empty"),
        ([(1, 1)], "empty"),
        ([(0, 1), (2, 1)], "from 2 to 1 is reversed"),
        ([(0, nan)], "finite"),
        ([(0, inf)], "finite"),
        ([(0, 1, 2)], "pairs"),
        ([(0, 1), (0,)], "pairs"),
        (None, "pairs"),
        ("0:1", "pairs"),
        ([(0, 1j)], "pairs"),
        ([(1e9, 1e9 + 1)], "too narrow"),
        ([(0, 1e-300)], "too narrow"),
        ([(-1e308, 1e308)], "too large"),
        ([(0, 1)] * 4097, "limit is 4,096"),
    ],
)
def test_a_bad_domain_is_refused(value, message):
    with pytest.raises(InputError, match=message):
        as_domain(value)


@pytest.mark.parametrize("text", ["", "3", "0:1:2", "0:0,5", "0:1,", ":1", "0:x", "1:0"])
def test_a_badly_written_domain_is_refused(text):
    with pytest.raises(InputError):
        parse_domain(text)


def test_typed_numbers():
    typed = {"2π": 2 * pi, "−3": -3, "1e-3": 0.001, "1/3": 1 / 3, "0,5": 0.5, "0,125": 0.125, " 10^2 ": 100}
    assert {text: number(text) for text in typed} == typed


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,000", "ambiguous"),
        ("100,000", "ambiguous"),
        ("1.000,5", "ambiguous"),
        ("", "missing"),
        ("x", "One number"),
        ("1, 2", "One number"),
        ("1<2", "One number"),
        ("abc", "“abc” is not a number"),
        ("nan", "“nan” is not a number"),
        ("1/0", "divides by zero"),
    ],
)
def test_a_bad_number_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        number(text)
