"""One record for each activation, with all that the program knows about it."""

from collections.abc import Callable
from functools import partial
from math import atanh
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from explorer.arrays import Floats, Interval
from explorer.network import envelopes

SELU_SCALE, SELU_ALPHA = 1.0507009873554805, 1.6732632423543772
"""From Klambauer et al. (2017), Self-normalizing neural networks."""
_ROOT, GELU_CUBIC = (2 / np.pi) ** 0.5, 0.044715
"""From Hendrycks and Gimpel (2016): Φ(z) ≈ ½ + ½·tanh(root·(z + cubic·z³))."""

ActivationFamily: TypeAlias = Literal[
    "classic", "rectifier", "smooth rectifier", "bump or wave", "polynomial", "joint", "curve"
]
"""In the order of the menus. A joint one acts on all the outputs, and a curve is given by numbers."""


class ActivationSpec(NamedTuple):
    """A new activation needs the fields up to `formula`. The others refine how it is treated."""

    family: ActivationFamily
    value: Callable[[Floats, Any], Floats]
    """From the sum z, which it may overwrite, and the slope or the curve. Proofs allow it a few roundings."""
    derivative: Callable[[Floats, Floats, Any], Floats]
    """From z, the value a, and the slope or the curve."""
    symbol: str = ""
    """Its name in LaTeX."""
    latex: str = ""
    """Its definition in LaTeX, unless everyone knows it. A line may break at two spaces."""
    formula: str = ""
    """Its definition in x and the slope y, unless formulas have it built in. Proofs and ONNX use it too."""
    title: str = ""
    """What menus and captions call it, if not by its name."""
    reads_sum: bool = True
    """If not, the derivative needs only a."""
    slope: float | None = None
    """The usual value of its parameter, if it has one."""
    range: Interval | None = None
    turns: tuple[float, ...] = (0,)
    """The sums at which it bends or rises, where the search for the worst error looks closely."""
    width: float = 1
    """How far z runs while it makes a turn, against a sigmoid's. It is 0 for a kink or a jump."""
    halfway: float | None = None
    """The sum at which it rises through ½, if a lone output's boundary is to be drawn there."""
    steepest: float = 1
    """A bound on the size of its derivative. It must hold if the activation is `analytic`."""
    analytic: bool = False
    """Whether a network of such units may be interpolated from Chebyshev points."""
    reach: float | None = None
    """For a step, whose tails fade at least as fast as a sigmoid's: the |z| beyond which it is constant."""
    straight: bool = False
    """Whether it is z above zero and a multiple of z below, so that its networks have linear regions."""
    not_straight: str = "are smooth, with no straight pieces"
    """Otherwise, the end of the sentence "This network's units …"."""
    envelope: Callable[[envelopes.Chord], envelopes.Envelope] | None = None
    """For proofs: quicker and tighter than what `formula` gives."""
    proof_cost: int = 100
    """Nanoseconds for a unit on a box."""


def _sigmoid(z: Floats, _: float) -> Floats:
    # Unlike ½ + ½·tanh(z/2), this keeps its digits in the lower tail.
    with np.errstate(over="ignore"):
        np.exp(np.negative(z, out=z), out=z)
    z += 1
    return np.divide(1, z, out=z)


def _elu(z: Floats, alpha: float) -> Floats:
    return np.maximum(z, 0) + alpha * np.expm1(np.minimum(z, 0))


def _elu_slope(z: Floats, alpha: float) -> Floats:
    return np.where(z > 0, 1, alpha * np.exp(np.minimum(z, 0)))


def _normal(z: Floats) -> Floats:
    """Φ, the standard normal distribution function."""
    from scipy.special import ndtr

    share: Floats = ndtr(z)
    return share


def _gelu_slope(z: Floats, a: Floats, _: float) -> Floats:
    near = z.clip(-40, 40)
    return _normal(z) + _ROOT / 2 * near * np.exp(-near * near / 2)


def _nearly_normal(z: Floats) -> Floats:
    near = z.clip(-40, 40)  # beyond, it is 0 or 1, and the cube might overflow
    return _sigmoid(2 * _ROOT * near * (1 + GELU_CUBIC * near * near), 0)


def _gelu_tanh_slope(z: Floats, a: Floats, _: float) -> Floats:
    gate = _nearly_normal(z)
    return gate + a * (1 - gate) * (2 * _ROOT * (1 + 3 * GELU_CUBIC * z.clip(-40, 40) ** 2))


def _softmax(z: Floats, _: float) -> Floats:
    z -= z.max(axis=0)
    return np.divide(np.exp(z, out=z), z.sum(axis=0), out=z)


def _log_softmax(z: Floats, _: float) -> Floats:
    z -= z.max(axis=0)
    return np.subtract(z, np.log(np.exp(z).sum(axis=0)), out=z)


def _curve(not_straight: str, proof_cost: int) -> ActivationSpec:
    return ActivationSpec(
        "curve",
        lambda z, curve: curve.overwrite(z),
        lambda z, a, curve: curve.derivative(z),
        title="curve",
        turns=(),
        width=0,
        not_straight=not_straight,
        proof_cost=proof_cost,
    )


SPECS = {
    "identity": ActivationSpec(
        "classic",
        lambda z, _: z,
        lambda z, a, _: np.ones_like(z),
        title="linear",
        turns=(),
        halfway=0.5,
        analytic=True,
        straight=True,
    ),
    "step": ActivationSpec(
        "classic",
        lambda z, _: np.greater_equal(z, 0, out=z),
        lambda z, a, _: np.zeros_like(z),
        r"\mathrm{step}",
        r"1\ \mathrm{if}\ z \geq 0,\ \mathrm{else}\ 0",
        range=(0, 1),
        width=0,
        halfway=0,
        reach=0,
        not_straight="jump rather than bend",
        proof_cost=200,
    ),
    "sigmoid": ActivationSpec(
        "classic",
        _sigmoid,
        lambda z, a, _: np.multiply(rest := 1 - a, a, out=rest),
        r"\sigma",
        r"1 / (1 + e^{-z})",
        reads_sum=False,
        range=(0, 1),
        halfway=0,
        steepest=0.25,
        analytic=True,
        reach=38,
        envelope=envelopes.sigmoid,
    ),
    "tanh": ActivationSpec(
        "classic",
        lambda z, _: np.tanh(z, out=z),
        lambda z, a, _: 1 - a * a,
        r"\tanh",
        reads_sum=False,
        range=(-1, 1),
        width=0.5,
        halfway=atanh(0.5),
        analytic=True,
        reach=20,
        envelope=envelopes.tanh,
    ),
    "relu": ActivationSpec(
        "rectifier",
        # NumPy vectorises the maximum of two arrays, but not that of an array and a number.
        lambda z, _: np.maximum(z, np.zeros(z.shape[-1:], z.dtype), out=z),
        lambda z, a, _: (a > 0).astype(a.dtype),
        r"\mathrm{relu}",
        r"\max(0, z)",
        title="ReLU",
        reads_sum=False,
        width=0,
        halfway=0.5,
        straight=True,
        envelope=envelopes.hinge,
    ),
    "leaky_relu": ActivationSpec(
        "rectifier",
        lambda z, slope: (np.maximum if slope <= 1 else np.minimum)(z, slope * z, out=z),
        lambda z, a, slope: np.where(z > 0, 1, a.dtype.type(slope)),
        r"\mathrm{leaky}",
        r"\max(0, z) + a\,\min(0, z)",
        "relu(x) - y*relu(-x)",
        title="leaky ReLU",
        slope=0.01,
        width=0,
        halfway=0.5,
        straight=True,
        envelope=envelopes.hinge,
    ),
    "gaussian": ActivationSpec(
        "bump or wave",
        lambda z, _: np.exp(-z * z),
        lambda z, a, _: -2 * z * a,
        r"\mathrm{gauss}",
        r"e^{-z^{2}}",
        "exp(-x^2)",
        title="Gaussian",
        range=(0, 1),
        width=0.3,
        steepest=0.86,
        analytic=True,
        envelope=envelopes.gaussian,
    ),
    "sine": ActivationSpec(
        "bump or wave",
        lambda z, _: np.sin(z, out=z),
        lambda z, a, _: np.cos(z),
        r"\sin",
        range=(-1, 1),
        turns=(),
        analytic=True,
        envelope=envelopes.sine,
    ),
    "softplus": ActivationSpec(
        "smooth rectifier",
        lambda z, _: np.maximum(z, 0) + np.log1p(np.exp(-np.abs(z))),
        lambda z, a, _: -np.expm1(-a),
        r"\mathrm{softplus}",
        r"\ln(1 + e^{z})",
        analytic=True,
        envelope=envelopes.softplus,
    ),
    "elu": ActivationSpec(
        "smooth rectifier",
        _elu,
        lambda z, a, alpha: _elu_slope(z, alpha),
        r"\mathrm{elu}",
        r"\max(0, z) + a\,(e^{\min(0, z)} - 1)",
        "relu(x) + y*expm1(min(x, 0))",
        title="ELU",
        slope=1.0,
        not_straight="are curved below zero",
        envelope=envelopes.elu,
    ),
    "selu": ActivationSpec(
        "smooth rectifier",
        lambda z, _: SELU_SCALE * _elu(z, SELU_ALPHA),
        lambda z, a, _: SELU_SCALE * _elu_slope(z, SELU_ALPHA),
        r"\mathrm{selu}",
        rf"{SELU_SCALE}  \,(\max(0, z)  + {SELU_ALPHA}  \,(e^{{\min(0, z)}} - 1))",
        f"{SELU_SCALE}*elu(x, {SELU_ALPHA})",
        title="SELU",
        width=0,
        not_straight="are curved below zero",
        envelope=lambda chord: envelopes.elu(chord._replace(alpha=SELU_ALPHA), SELU_SCALE),
    ),
    "gelu": ActivationSpec(
        "smooth rectifier",
        lambda z, _: np.multiply(z, _normal(z), out=z),
        _gelu_slope,
        r"\mathrm{gelu}",
        r"z\,(1 + \mathrm{erf}(z / \sqrt{2})) / 2",
        "x*normcdf(x)",
        title="GELU",
        width=0.6,
        steepest=1.13,
        analytic=True,
        envelope=partial(envelopes.gated, trough=(-0.753, -0.751), depth=0.16998, up=0.798, down=0.109),
    ),
    "gelu_tanh": ActivationSpec(
        "smooth rectifier",
        lambda z, _: np.multiply(z, _nearly_normal(z), out=z),
        _gelu_tanh_slope,
        r"\mathrm{gelut}",
        r"z\,(1 + \tanh(\sqrt{2 / \pi}\,(z  + 0.044715\,z^{3}))) / 2",
        f"x*sigmoid(2*sqrt(2/pi)*(x + {GELU_CUBIC}*x^3))",
        title="GELU (tanh)",
        width=0.6,
        steepest=1.13,
        analytic=True,
        envelope=partial(envelopes.gated, trough=(-0.753, -0.751), depth=0.17005, up=0.798, down=0.109),
    ),
    "silu": ActivationSpec(
        "smooth rectifier",
        lambda z, _: np.multiply(z, _sigmoid(z.copy(), 0), out=z),
        lambda z, a, _: a + _sigmoid(z.copy(), 0) * (1 - a),
        r"\mathrm{silu}",
        r"z / (1 + e^{-z})",
        "x*sigmoid(x)",
        title="SiLU",
        steepest=1.1,
        analytic=True,
        envelope=partial(envelopes.gated, trough=(-1.279, -1.278), depth=0.27847, up=0.5, down=0.037),
    ),
    "softsign": ActivationSpec(
        "classic",
        lambda z, _: np.divide(z, 1 + np.abs(z), out=z),
        lambda z, a, _: (1 - np.abs(a)) ** 2,
        r"\mathrm{softsign}",
        r"z / (1 + |z|)",
        "x/(1 + abs(x))",
        reads_sum=False,
        range=(-1, 1),
        envelope=envelopes.softsign,
    ),
    "relu6": ActivationSpec(
        "rectifier",
        lambda z, _: z.clip(0, 6, out=z),
        lambda z, a, _: ((z > 0) & (z <= 6)).astype(a.dtype),
        r"\mathrm{relu6}",
        r"\min(\max(0, z), 6)",
        "min(relu(x), 6)",
        title="ReLU6",
        turns=(0, 6),
        width=0,
        not_straight="bend twice, and those pieces are not counted",
        envelope=envelopes.relu6,
    ),
    "square": ActivationSpec(
        "polynomial",
        lambda z, _: np.square(z, out=z),
        lambda z, a, _: 2 * z,
        r"\mathrm{sq}",
        "z^{2}",
        "x^2",
        title="square (z²)",
        envelope=envelopes.square,
    ),
    "softmax": ActivationSpec(
        "joint",
        _softmax,
        lambda z, a, _: a * (1 - a),
        r"\mathrm{softmax}",
        r"e^{z} / \sum_{k} e^{z_{k}}",
        reads_sum=False,
        range=(0, 1),
        turns=(),
        steepest=0.25,
        proof_cost=500,
    ),
    "log_softmax": ActivationSpec(
        "joint",
        _log_softmax,
        lambda z, a, _: -np.expm1(a),
        r"\mathrm{logsoftmax}",
        r"z - \ln \sum_{k} e^{z_{k}}",
        title="log-softmax",
        reads_sum=False,
        turns=(),
        proof_cost=400,
    ),
    "tabulated": _curve("bend at every knot of their tables, and those pieces are not counted", 500),
    "spline": _curve("are made of cubics", 1000),
}
