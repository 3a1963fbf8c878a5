import re
from math import pi, sqrt

import numpy as np
import pytest

from explorer.errors import InputError
from explorer.targets.formula import Formula

LINE, PLANE = [(-2, 3)], [(-2, 3), (-1.7, 2.9)]

BAD = [
    ("1/x", LINE, "undefined at x = 0, where it divides by zero"),
    ("sqrt(x)", LINE, "x = −2, where it takes the square root"),
    ("sqrt(x)", [(-1e-13, 1e-13)], "square root"),
    ("ln x", [(0, 1)], "x = 0, where it takes the logarithm"),
    ("x ln x", [(0, 1)], "x = 0,"),
    ("tan(x)", LINE, "unbounded near x = −?1.5708"),
    ("tan(x)", [(0, pi / 2)], "x = 1.5708"),
    ("1/sin(x)", [(1, pi)], "x = 3.14159"),
    ("cot x", [(1, 4)], "x = 3.14159"),
    ("1/(x-0.3137)^2", LINE, "x = 0.3137,"),
    ("1/(x^2-2)", [(0, 2)], "x = 1.41421"),
    ("x + 1e-9/(x^2-2)", [(0, 2)], "x = 1.41421"),
    ("1000 + ln|sin x|", [(1, 4)], "x = 3.14159"),
    ("|x^2-2|^-0.1", [(0, 2)], "x = 1.41421"),
    ("1/(x^2-0.2x+0.01)", LINE, r"x = 0.1\b"),
    ("1/(1-sin x)", LINE, "x = 1.5708"),
    ("1/floor(x)", [(0.5, 3)], "divides by zero"),
    ("1/(x mod 1)", [(0.5, 1.7)], "x = 1,"),
    ("sqrt((x-0.3137)^2-1e-10)", LINE, "x = 0.313"),
    ("asin(1.000001 sin x)", LINE, "arcsin"),
    ("x^x", LINE, "negative number"),
    ("sin(1/x)", LINE, "x = 0,"),
    ("sin(x)/x", LINE, "0/0.*sinc"),
    ("(x^2-1)/(x-1)", LINE, "x = 1, where it is 0/0"),
    ("exp(1000x)", LINE, "too large at x = 3"),
    ("exp(1000-1e12(x-0.3137)^2)", LINE, "too large at x = 0.313"),
    ("x, 1/x", LINE, "x = 0,"),
    ("y > sqrt(x)", PLANE, "square root"),
    ("1/(x^2+y^2)", PLANE, "x = 0, y = 0,"),
    ("1/((x-1/3)^2+(y-1/7)^2)", PLANE, "x = 0.333333, y = 0.142857"),
    ("ln(sin(x)^2+cos(y)^2)", [(1, 4), (1, 2)], "x = 3.14159, y = 1.5708"),
    ("ln|x-y|", [(0.1, 3), (-1, 2.3)], "logarithm"),
    ("tan(x y)", PLANE, "unbounded"),
    ("1/(x^2-2xy+y^2+0.0001) + 1/((x-0.31)^2+(y+0.77)^2)", PLANE, "x = 0.31, y = −0.77"),
    ("1/(x1+x2+x3+x4+x5+x6+x7+x8+x9+x10+x11+x12-pi)", [(0, 1)] * 12, "x₁₂ = "),
    ("1e200", LINE, "too large"),
    ("x y", LINE, r"2 inputs \(x, y\).*only 1"),
]
GOOD = [
    ("3", PLANE),
    ("sqrt(1-x^2)", [(-1, 1)]),
    ("sqrt(2-x^2)", [(-sqrt(2), sqrt(2))]),
    ("sqrt(x^2+y^2)", PLANE),
    ("sqrt(x^2-2x+1)", LINE),
    ("sqrt(x^2-0.2x+0.01)", LINE),
    ("sqrt(x^2-200.2x+10020.01)", [(0, 200)]),
    ("(x^2-0.2x+0.01)^1.5", LINE),
    ("sqrt(x^2-2xy+y^2)", PLANE),
    ("sqrt(sin x)", [(2 * pi, 3 * pi)]),
    ("sqrt(2e10-x^2)", [(0, sqrt(2e10))]),
    ("sqrt(1-sin(x)^2-cos(x)^2)", LINE),
    ("acos(x/sqrt(x^2+y^2))", [(0.1, 1), (-1, 1)]),
    ("1/(x^2-2x+1.01)", LINE),
    ("1/(x^2-2xy+y^2+0.0001)", PLANE),
    ("1/(x^2+1e-40)", LINE),
    ("x^x", [(0, 1)]),
    ("x^(1/3)", LINE),
    ("ln x", [(1e-300, 1)]),
    ("tan x", [(-1.57, 1.57)]),
    ("cot x", [(0.1, 3)]),
    ("floor(x)", LINE),
    ("(-1)^floor(x)", LINE),
    ("1/(floor(x)+0.5)", LINE),
    ("ln(1+x-floor(x))", LINE),
    ("1/(x-floor(x)+0.001)", LINE),
    ("exp(-1/(x^2+0.001))", LINE),
    ("exp(-1/x^2)", LINE),
    ("1/(1+exp(-1000x))", LINE),
    ("sinc x", LINE),
    ("if(x == 0, 1, sin(x)/x)", LINE),
    ("if(x == 0, 0, x sin(1/x))", LINE),
    ("x ln x if x > 0 else 0", LINE),
    ("if(|x| < 1, exp(-1/(1-x^2)), 0)", LINE),
    ("min(1/x^2, 10)", LINE),
    ("y > tan x", PLANE),
    ("atan2(y, x)", PLANE),
]


@pytest.mark.parametrize(("text", "domain", "message"), BAD)
def test_a_fault_is_found_and_placed(text, domain, message):
    with pytest.raises(InputError, match=message):
        Formula(text).check(domain)


@pytest.mark.parametrize(("text", "domain"), GOOD)
def test_a_good_target_passes(text, domain):
    formula = Formula(text)
    formula.check(domain)
    assert np.isfinite(formula.on_grid(*(np.linspace(*ends, 101) for ends in domain))).all()


@pytest.mark.parametrize("shape", ["1/({})", "1/({})^2", "ln|{}|", "1/sqrt|{}|"])
def test_poles_that_no_float_hits_are_found_on_any_domain(shape):
    random = np.random.default_rng(0)
    for _ in range(8):
        square = random.uniform(1, 10) * 10.0 ** random.integers(-8, 8)
        pole = sqrt(square)
        domain = [(pole * random.uniform(0, 1), pole * (1 + 10 ** random.uniform(-3, 3)))]
        with pytest.raises(InputError) as refusal:
            Formula(shape.format(f"x^2-{square}")).check(domain)
        assert float(re.search(r"x = (\S+)[.,] ", str(refusal.value))[1].replace("−", "-")) == pytest.approx(
            pole, rel=1e-5
        )
