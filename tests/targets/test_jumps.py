import numpy as np
import pytest

from explorer.targets.formula import Formula
from explorer.targets.gallery import gallery
from explorer.targets.jumps import obstacle
from explorer.targets.sketch import Sketch

LINE = ((-1, 1),)


@pytest.mark.parametrize(
    ("text", "place", "size"),
    [
        ("sin(3x)/2 + (x > 0.3)", 0.3, 1),
        ("sign(x)", 0, 2),
        ("floor(x/3 + 0.9)", 0.3, 1),
        ("mod(x + 1.25, 2)", 0.75, 2),
        ("atan(1/x)", 0, np.pi),
        ("atan2(x, -1)", 0, 2 * np.pi),
        ("x^2 if x < 0.5 else 1 - x", 0.5, 0.25),
        ("100x + 1e-6 step(x - 0.123)", 0.123, 1e-6),
        ("x + 3(x == 0.25)", 0.25, 3),
        ("sin(9x) + (0.3 < x < 0.300000001)", 0.3, 1),
        ("step(x) + 2step(x - 0.5)", 0.5, 2),
        ("x, step(x - 1)", 1, 1),
        ("abs(mod(5x, 2) - 1) + 0.01(x > 0.13)", 0.13, 0.01),
    ],
)
def test_a_jump_has_its_place_and_height(text, place, size):
    found = obstacle(Formula(text), LINE)
    assert found.kind == "jump"
    assert found.point == pytest.approx((place,), abs=1e-8)
    assert found.size == pytest.approx(size, rel=1e-4)


@pytest.mark.parametrize(
    "text",
    [
        "exp(-(10000(x - 0.3137))^2)",
        "tanh(1e30 x)",
        "1/(1 + exp(-1e9 (x - 0.3)))",
        "x^2 if x < 0.5 else x - 0.25",
        "0.3 if x < 0 else 0.1*3",
        "abs(mod(5x, 2) - 1)",
        "x sign(x)",
        "asin(sin(5x))",
        "acos(cos(7x))",
        "sqrt(1 - cos(x))",
        "cbrt(x - 0.3)",
        "abs(x)^0.05",
        "sqrt(1 - x^2)",
        "exp(-1/x^2)",
        "floor(x/3 + 0.5)",
        "2",
    ],
)
def test_a_continuous_target_has_no_obstacle(text):
    assert obstacle(Formula(text), LINE) is None


@pytest.mark.parametrize(
    ("text", "kind", "place"),
    [("1/(x - 0.3)", "pole", 0.3), ("tan(2x + 0.5)", "pole", np.pi / 4 - 0.25), ("sin(x)/x", "undefined", 0)],
)
def test_poles_and_holes(text, kind, place):
    found = obstacle(Formula(text), LINE * 2)
    assert (found.kind, len(found.point)) == (kind, 2)
    assert found.point[0] == pytest.approx(place)


def test_two_inputs():
    found = obstacle(Formula("x + 2(x^2 + y^2 < 0.5)"), LINE * 2)
    assert (found.size, np.hypot(*found.point)) == pytest.approx((2, 0.5**0.5))
    assert obstacle(Formula("x y if x > y else x^2"), LINE * 2) is None
    assert obstacle(Formula("x > 0.3"), LINE * 2).text.startswith("The target jumps by 1 at x = 0.3, where")


def test_sketches_and_the_gallery():
    assert obstacle(Sketch((0, 1e-9), (0, 1)), LINE) is None
    broken = {e.name for e in gallery() if obstacle(Formula(e.formula), e.domain)}
    assert broken == {"Jump", "Disc (two classes)", "Wavy border (two classes)"}
