"""The names of functions and constants, and the functions that are defined by formulas."""

import math
import re

from explorer.network.activation_specs import SPECS
from explorer.targets.operations import FUNCTIONS

CONSTANTS = {"pi": math.pi, "tau": math.tau, "e": math.e}

DEFINITIONS = {
    "log": "ln(x)/ln(y)",
    "root": "x^(1/y)",
    "coth": "1/tanh(x)",
    "csch": "1/sinh(x)",
    "asec": "acos(1/x)",
    "acsc": "asin(1/x)",
    "acot": "if(x == 0, pi/2, atan(1/x))",
    "asech": "acosh(1/x)",
    "acsch": "asinh(1/x)",
    "acoth": "atanh(1/x)",
    "trunc": "sign(x) floor(abs(x))",
    "round_away": "sign(x) floor(abs(x) + 0.5)",
    "fractional_part": "x - trunc(x)",
    "rem": "sign(x)*mod(abs(x), abs(y))",
    "heaviside": "if(x == 0, y, step(x))",
    "factorial": "gamma(x + 1)",
    "binomial": "x!/(y! (x - y)!)",
    "loggamma": "ln(abs(gamma(x)))",
    "normcdf": "erfc(-x/sqrt(2))/2",
    "logaddexp": "max(x, y) + softplus(-abs(x - y))",
    "logit": "ln(x/(1 - x))",
    "log_sigmoid": "-softplus(-x)",
    "mish": "x*tanh(softplus(x))",
    **{name: spec.formula for name, spec in SPECS.items() if spec.formula},
}
"""In terms of the arguments x and y. Their bounds and slopes follow from those of their parts."""

ARITIES = {name: operation.arity for name, operation in FUNCTIONS.items()}
ARITIES |= {name: 1 + bool(re.search(r"\by\b", text)) for name, text in DEFINITIONS.items()}

TRIGONOMETRIC = ("sin", "cos", "tan", "sec", "csc", "cot")
_HYPERBOLIC = tuple(f"{name}h" for name in TRIGONOMETRIC)

JOINING = {
    *TRIGONOMETRIC,
    *_HYPERBOLIC,
    *(f"{prefix}{name}" for prefix in ("a", "arc") for name in (*TRIGONOMETRIC[:3], *_HYPERBOLIC[:3])),
    *("arsinh", "arcosh", "artanh", "cosec", "sinc", "exp", "ln", "log", "lg", "sqrt", "cbrt", "abs", "sgn"),
    *("sign", "floor", "ceil", "round", "min", "max", "mod", "step", "relu", "sigmoid", "softplus", "erf"),
    *("erfc", "hypot", "pow", "clip"),
}
"""The functions that may touch their neighbours, as in xsinx. Any other must be a word of its own."""

_OTHER_NAMES = {
    "sin": "sine",
    "cos": "cosine",
    "csc": "cosec",
    "atan2": "arctan2",
    "log10": "lg",
    "abs": "fabs absolute realabs",
    "sign": "sgn signum",
    "ceil": "ceiling",
    "trunc": "fix integerpart",
    "rem": "fmod",
    "min": "minimum fmin amin",
    "max": "maximum fmax amax",
    "step": "unitstep heavisidetheta",
    "relu": "ramp poslin",
    "sigmoid": "logistic expit logisticsigmoid logsig",
    "tanh": "tansig",
    "silu": "swish",
    "gamma": "Γ tgamma",
    "loggamma": "lgamma gammaln",
    "normcdf": "Φ ndtr",
    "binomial": "binom comb combin nchoosek bincoeff ncr",
    "cbrt": "cuberoot",
    "root": "nthroot surd",
    "clip": "clamp clipbyvalue",
    "if": "where ifelse",
    "identity": "hold boole float double",
    "range": "arange",
    "sum": "symsum fsum",
    "prod": "product symprod",
    "+": "add plus",
    "-": "subtract",
    "*": "multiply times",
    "/": "divide truedivide rational",
    "^": "pow power",
    "negate": "negative",
    "<": "less",
    "<=": "lessequal",
    ">": "greater",
    ">=": "greaterequal",
    "==": "equal eq",
    "!=": "notequal unequal ne",
    **{name: f"logical{name}" for name in ("and", "or", "xor", "not")},
    **{f"a{name}": f"arc{name} ar{name}" for name in _HYPERBOLIC},
}
_REWRITTEN = (
    "square exp2 exp10 reciprocal rsqrt rint int fact remainder radians degrees deg2rad rad2deg sinpi cospi "
    "sind cosd tand arccot select piecewise which"
)
ALIASES = {
    **{f"arc{name}": f"a{name}" for name in TRIGONOMETRIC},
    **{
        name.replace("_", ""): name
        for name in (*ARITIES, *_REWRITTEN.split(), *_OTHER_NAMES)
        if name[0] >= "a"
    },
    **{other: name for name, others in _OTHER_NAMES.items() for other in others.split()},
}
"""Each name that a function goes by, in lower case and without underscores → its own."""
del ALIASES["negate"]

LIBRARIES = re.compile(
    r"(?:np|numpy|jnp|jax(?:\.numpy|\.nn)?|math|builtins|sp|sym|sympy|mp|mpmath|(?:scipy\.|sp\.)?special"
    r"|scipy\.constants|f|(?:torch\.)?nn\.functional|torch(?:\.special)?|(?:tf|tensorflow)(?:\.nn|\.math)?"
    r"|(?:tf\.)?keras\.(?:ops|activations))"
)


def advice_for(name: str) -> str:
    """Only for a slip of the fingers: a name that is merely like a known one may be another function."""
    if name == "sqr":
        return "Did you mean sqrt, or square?"
    swapped = {name[:k] + name[k + 1] + name[k] + name[k + 2 :] for k in range(len(name) - 1)}
    undoubled = {name[:k] + name[k + 1 :] for k in range(1, len(name)) if name[k] == name[k - 1]}
    for known in ALIASES if len(name) > 2 and name not in ALIASES else ():
        dropped = len(known) > 6 and any(known[:k] + known[k + 1 :] == name for k in range(1, len(known)))
        if known in swapped | undoubled or dropped:
            return f"Did you mean {known}?"
    return ""
