"""Formulas from other programs and from print mean what they meant there, or are refused."""

import math
from math import cos, e, exp, log, pi, sin, sqrt

import numpy as np
import pytest

import explorer
from explorer.cli import main
from explorer.errors import InputError
from explorer.figures.text.typeset import typeset
from explorer.network.activations import Activation
from explorer.targets.formula import Formula
from explorer.targets.jumps import obstacle
from tests.network.samples import SINGLE

x, y = 0.7, -1.3
SQUARE_WAVE = sum(sin(k * x) / k for k in (1, 3, 5))
GELU = x * (1 + math.erf(x / sqrt(2))) / 2
PASTED = {
    # LaTeX, from papers.
    r"\sum_{k=1}^{3} \frac{\sin((2k-1)t)}{2k-1} + 0\sum_{n=1}^{2} \cos(nt)": SQUARE_WAVE,
    r"\sum_{n=1}^{3} \frac{\sin nt}{n}": sin(x) + sin(2 * x) / 2 + sin(3 * x) / 3,
    r"{\displaystyle \tanh x={\frac {e^{x}-e^{-x}}{e^{x}+e^{-x}}}}": math.tanh(x),
    r"\operatorname {sinc} t={\frac {\sin t}{t}}.": sin(x) / x,
    r"\sqrt[3]{y} + \sqrt[4]x + \sqrt[x]{2}": -(1.3 ** (1 / 3)) + x**0.25 + 2 ** (1 / x),
    r"\sqrt2x + \frac12 x + \frac x2 + \frac\pi4": sqrt(2) * x + x + pi / 4,
    r"\sin\frac{\pi}{2}x + \cos 2\sqrt{x} + \sin\sqrt{2}x": sin(pi * x / 2)
    + cos(2 * sqrt(x))
    + sin(sqrt(2) * x),
    r"\left|x\left|y\right|-1\right| + \bigl\lvert y \bigr\rvert + \|y\|": 0.09 + 2.6,
    r"\mathrm{e}^{-x} + {\rm e}^{x} \max\{0,x\}": exp(-x) + exp(x) * x,
    r"\log_{1/2} x + \log_e x + \log_2 3x": log(x, 0.5) + log(x) + log(3 * x, 2),
    r"\[ W(x) = \sum_{n=0}^{5} 2^{-n} \cos 3^n \pi x. \]": sum(cos(3**n * pi * x) / 2**n for n in range(6)),
    r"\sum\limits^3_{k=1} \frac{\sin((2k-1)x)}{2k-1} + 1": SQUARE_WAVE + 1,
    r"\sum_{i=1}^3 \sum_{j=1}^i x^{ij}": sum(x ** (i * j) for i in (1, 2, 3) for j in range(1, i + 1)),
    r"\prod_{k=1}^{3} \cos kx": cos(x) * cos(2 * x) * cos(3 * x),
    r"\sum_{k=0}^{4} \binom{4}{k} x^k (1-x)^{4-k} \frac{k}{4} + {x \choose 2}": x + x * (x - 1) / 2,
    r"\sum_{k=0}^2 \begin{cases} 1 & k=0 \\ x \cdot \frac1k & \text{else} \end{cases}": 1 + 1.5 * x,
    r"\sum_{k=0}^2 \frac{(2k-1)!!}{(2k)!!} x^k": 1 + x / 2 + 3 * x**2 / 8,
    r"\begin{cases} 2x, & x \in [0, \tfrac12), \\ 2-2x, & \text{if } \tfrac12 \le x \le 1. \end{cases}": 0.6,
    r"\left\{\begin{array}{ll} x & x>0, y>0 \\ y & \mbox{otherwise} \end{array}\right.": y,
    r"\text{GELU}(x) = x\Phi(x)": GELU,
    r"\mathbb{1}_{x>0} + \mathbf{1}\{y>0\} + (y)_+ + {1 \over x}": 1 + 1 / x,
    r"\Gamma(x) + \sin 30^\circ + (x + 1 \pmod{1})": math.gamma(x) + 0.5 + x,
    r"\theta \mapsto \cos\theta": cos(x),
    r"\sin \alpha": sin(x),
    # Wikipedia.
    r"\sum _{n=1,3,5,\ldots }^{5}{\frac {\sin nx}{n}} + \sum_{1 \le k \le 3} k": SQUARE_WAVE + 6,
    r"f(\mathbf {x} )=x_{1}x_{2} + \log2(8) / \log2": x * y + 3 / log(2),
    r"{\displaystyle \sigma (x)={\frac {1}{1+e^{-x}}}.}": 1 / (1 + exp(-x)),
    r"{\displaystyle \sin {\frac {\pi }{2}}x+{\sqrt[{3}]{8}}\operatorname {sgn} y}": sin(pi * x / 2) - 2,
    r"{\displaystyle {\begin{cases}0&{\text{if }}x\leq 0\\x&{\text{if }}x>0\end{cases}}}": x,
    "Σₖ₌₁³ xᵏ/k! + Γ(x) + ∜x": x + x**2 / 2 + x**3 / 6 + math.gamma(x) + x**0.25,
    # Desmos.
    r"f\left(x\right)=\operatorname{mod}\left(x,0.5\right)+\operatorname{floor}\left(x\right)": 0.2,
    r"y=\left\{x<0:1,x=0:2,3\right\}": 3,
    r"x^{2}\left\{0<x<1\right\}": x**2,
    # Python.
    "np.exp2(x) + np.expm1(x) + np.log1p(x) + 2.**x": 2 * 2**x + exp(x) - 1 + log(1 + x),
    "f = lambda u, v: u // 0.25 + np.fmod(v, 1) + np.remainder(v, 1)": 2 - 0.3 + 0.7,
    "def f(t): return 1./t  # a pole": 1 / x,
    "sum(np.sin(k*x)/k for k in range(1, 6, 2))": SQUARE_WAVE,
    "math.prod([x + k for k in range(3)])": x * (x + 1) * (x + 2),
    "np.where((x > 1) | ~(y > 0) | (y > 5), 1, 2)": 1,
    "np.select([x > 1, y > 0], [1, 2]) + np.max([x, y]) + np.clip(y, None, 0)": x + y,
    "torch.clamp(y, min=-1) + F.leaky_relu(y, negative_slope=0.1) + tf.nn.leaky_relu(y)": -1 + 0.3 * y,
    "np.heaviside(0*x, 0.5) + np.round(y/3, 2) + scipy.special.expit(0*x)": 0.57,
    "np.sum([(x > k).astype(float) for k in np.arange(-2, 2)], axis=0)": 3,
    "y % 2*pi": y % 2 * pi,
    # MATLAB.
    "f = @(u,v) u.^2 + sinc(v).*(u ~= v); % a comment": x**2 + sin(pi * y) / (pi * y),
    "symsum(x.^k, k, 0, 2) + nthroot(y, 3) + sind(30) + round(2.5)": 4.5 + x + x**2 - 1.3 ** (1 / 3),
    "piecewise(x < 0, 1, y < 0 || x > 5, 2, 3)": 2,
    # Wolfram.
    "Log[2, x] + ArcTan[x, y] + Floor[y, 2] + 1.5*^-1": log(x, 2) + math.atan2(y, x) - 1.85,
    "f[t_] := Sum[Sin[k t]/k, {k, 1, 5, 2}]": SQUARE_WAVE,
    "Product[x + k, {k, 2}] + Sum[j x, {k, 2}, {j, k}]": (x + 1) * (x + 2) + 4 * x,
    "Piecewise[{{1, x < 0}}] + Piecewise[{{1, x < 0}, {2, y > 0}}, 3] + Piecewise[{{1, x > 0}}, 5]": 4,
    "If[x > 0 && !(y > 0), Boole[x > 0], 2] + Clip[y] + Clip[y, {0,1}] + Sin[30 Degree]": 0.5,
    # Excel.
    "=SIN(PI()*x) + LOG(x) + ATAN2(x, y) + 5%": sin(pi * x) + log(x, 10) + math.atan2(y, x) + 0.05,
    "=IF(AND(A2>0;B2<>0);INT(B2);0) + ROUND(2.5;0) + $A$2": 1 + x,
    "=IF(E17=0,1,FACT(3.9)*E17)": 6 * x,
    # By hand.
    "|2|2x-1|-1|": 0.2,
    "|x|-2|y| + |x|x|-1|": x - 2.6 + 0.51,
    "|x| > 1 || |y| > 1": 1,
    "8 mod 2pi + log3(9) + xlog2(4)": 8 - 2 * pi + 2 + 2 * x,
    "sum_(k=1)^2 kx + sum(x^k, k = 1..2)": 4 * x + x**2,
    "t e^-t": x / e**x,
    "x_2": y,
    "2f": 2 * x,
}


@pytest.mark.parametrize("text", PASTED)
def test_it_has_its_sources_meaning_and_is_shown_back(text):
    formula = Formula(text)
    assert formula([[x, y]]).item() == pytest.approx(PASTED[text], rel=1e-13)
    again = Formula(formula.reading)
    assert (again.reading, again([[x, y]])) == (formula.reading, formula([[x, y]]))
    assert typeset(formula.latex, 12, "black")[..., 3].any()


UNCLEAR = {
    "(x>0) ^ (y>0)": ("xor", "pow("),
    "x(1).^2 + x(2).^2": ("x1", "product"),
    "x*5%+1": ("percentage", "remainder"),
    "y = 0.5x2 + 3": ("x^2", "x_2"),
    "(x - 1)2": ("(x - 1)^2", "(x - 1)*2"),
    "sin2(x)": ("sin(x)^2", "sin(2x)"),
    "log2x": ("log_2(x)", "log(2x)"),
    "log[2, x]": ("log(x, base)", "Log[base, x]"),
    "|x|y|z|": ("abs(x)y abs(z)", "abs(x abs(y)z)"),
    "x + 1 mod 2": ("mod(x + 1, 2)", "x + mod(1, 2)"),
    "x mod 2*pi": ("mod(x, 2*pi)", "mod(x, 2)*pi"),
    r"- x \bmod 3": ("mod(-x, 3)", "-mod(x, 3)"),
    "=EXP(-x^2)": ("(-x)^2", "-(x^2)"),
    "x.^2.^3": ("(x^2)^3", "x^(2^3)"),
    "x²^3": ("(x^2)^3", "x^(2^3)"),
    "[sin(x) cos(x)].*2": ("sin(x)*cos(x)", "(sin(x), cos(x))"),
    "square(2.*pi.*x)": ("(2*pi*x)^2", "sign(sin(2*pi*x))"),
    "[x.^2 x]": ("x^2*x", "(x^2, x)"),
    r"2\frac{1}{2}x": ("2 + 1/2", "2*(1/2)"),
    r"e^2\pi x": ("e^(2*pi)", "e^2*pi"),
    r"\ln|x|^2": ("ln(abs(x)^2)", "ln(abs(x))^2"),
    r"\ln{2}x": ("ln(2*x)", "ln(2)*x"),
    "sin x y": ("sin(x*y)", "sin(x)*y"),
    r"\sum_{k=1}^3 \sin(2k-1)x": ("sin((2*k - 1)*x)", "sin(2*k - 1)*x"),
    r"\sum_{k=1}^3 kx \bmod 2": ("sum(mod(", "mod(sum("),
    r"\sin^22x": ("sin^{22}", "sin^{2} 2"),
    r"\{x\}": ("fractional part", "(x)"),
    "int(x)": ("floor(x)", "trunc(x)"),
    "sinc(x/pi)": ("np.sinc(x/pi)", "sympy.sinc(x/pi)"),
}


@pytest.mark.parametrize("text", UNCLEAR)
def test_what_could_mean_two_things_names_both(text):
    with pytest.raises(InputError) as refusal:
        Formula(text)
    assert all(meaning in str(refusal.value) for meaning in UNCLEAR[text])


@pytest.mark.parametrize(
    "name",
    ["erfcx", "erfi", "digamma", "sinhc", "softmax", "cosint", "expi", "besselj", "zeta", "np.random.gamma"],
)
def test_an_unknown_function_is_neither_split_nor_mistaken_for_another(name):
    with pytest.raises(InputError, match=f"Unknown name “{name}”") as refusal:
        Formula(f"{name}(x)")
    assert "Did you mean" not in str(refusal.value)


REFUSED = {
    r"\sum_{k=1}^{\infty} x^k": "must stop",
    r"\sum_{k=1}^{N} x^k": "“N”",
    r"\sum_{k=1}^{x} k": "whole number",
    r"\sum_k x^k": "Both limits",
    r"\sum_{k=5}^{1} x^k": "upwards",
    r"\sum_{k=1}^{3} x + k": "outside its sum",
    r"\sum_{k=1}^{10^{12}} x": "limit of 500 terms",
    r"\sum_{i=1}^{99} \sum_{j=1}^{99} x": "limit of 500 terms",
    r"\sum_{k=1}^{500} (" + "kx + " * 20 + "1)": "limit of 20,000 symbols",
    "Floor[x, " * 40 + "x" + "]" * 40: "limit of 20,000 symbols",
    r"\frac{1}{\sigma\sqrt{2\pi}} x": "sigma",
    r"\sin(2\pi t/T)": "one letter",
    r"e^{i\pi}": "complex",
    r"x \pm 1": r"pm",
    "1 + x + ... + x^5": "as a sum",
    "f(x) = x^2, 0 < x < 1": "domain",
    "xy = 1": "compare",
    "np.max(x, 0)": "axis",
    "np.sin(x, axis=0)": "cannot take",
    "=MAX(0,5;x)": "comma",
    "gamma(-1) + x": "pole",
    r"\cos{}": "missing",
    "171! x": "too large",
}


@pytest.mark.parametrize("text", REFUSED, ids=lambda text: text[:30])
def test_a_refusal_names_its_cause(text):
    with pytest.raises(InputError, match=REFUSED[text]):
        Formula(text)


@pytest.mark.parametrize("name", SINGLE)
def test_each_activation_is_a_function(name):
    z = np.linspace(-9, 9, 37)[:, None]
    np.testing.assert_allclose(Formula(f"{name}(x)")(z), Activation(name)(z.copy()), rtol=1e-12)


def test_poles_jumps_and_missing_cases_are_found():
    assert obstacle(Formula("gamma(x)"), [(-2.9, -1.2)]).point == pytest.approx((-2,))
    assert obstacle(Formula("gamma(x)"), [(-0.9, -0.1)]) is None
    assert obstacle(Formula("{x < 0.3: x, x >= 0.3: 1}"), [(0, 1)]).size == pytest.approx(0.7)
    assert obstacle(Formula("{x < 0.5: x, x >= 0.5: 1 - x}"), [(0, 1)]) is None
    with pytest.raises(InputError, match="no case that applies"):
        Formula("{x < 0.3: x, x > 0.31: 1}").check(((0, 1),))


@pytest.mark.parametrize(
    ("text", "function"),
    [
        (r"\sum_{n=0}^{3} 2^{-n}\cos(3^n x)", lambda t: sum(cos(3**n * t) / 2**n for n in range(4))),
        ("x! + erfc(x)", lambda t: math.gamma(t + 1) + math.erfc(t)),
        ("{t < 1: t^2, t >= 1: elu(2 - t)}", lambda t: t**2 if t < 1 else 2 - t if t < 2 else exp(2 - t) - 1),
    ],
)
def test_a_proven_network_is_within_its_error(text, function, tmp_path, capsys):
    path = str(tmp_path / "built.nnx")
    assert not main(["build", "relu", "--target", text, "--domain=-0.5:3", "--error", "0.01", "-o", path])
    assert capsys.readouterr().err == f"Read as {Formula(text).reading}\n"
    points = np.linspace(-0.5, 3, 2001)
    assert np.abs(explorer.load(path).network(points[:, None])[:, 0] - [*map(function, points)]).max() <= 0.01
