"""How NumPy, PyTorch and Keras spell each operation."""

from collections.abc import Mapping
from dataclasses import dataclass

from explorer.document.view import DIALECTS
from explorer.exchange.activation_names import FOREIGN_NAMES
from explorer.network.activation_specs import SPECS
from explorer.network.activations import JOINT


@dataclass(frozen=True)
class Spelling:
    title: str
    module: str
    """Where its array functions are."""
    imports: tuple[str, ...]
    calls: Mapping[str, str]
    """The activations that it has, as expressions in {z} and {slope}."""
    helpers: Mapping[str, str]
    """The parameters and body of each function that it lacks."""
    layers: Mapping[str, str]
    """The activations that its Sequential takes."""
    take: str
    """The columns {order} of {y}."""
    setup: tuple[str, ...] = ()
    """Statements that follow the imports."""


def _shared(m: str, search: str = "{m}.searchsorted(knots, z)") -> dict[str, str]:
    """The helpers that differ only in their module, m."""
    locate = f"""
    z = {m}.clip(z, knots[0], knots[-1])
    k = {m}.clip({search.format(m=m)}, 1, knots.shape[0] - 1)
    x0, x1 = {m}.take(knots, k - 1), {m}.take(knots, k)
    y0, y1 = {m}.take(values, k - 1), {m}.take(values, k)
    s = (z - x0) / (x1 - x0)"""
    return {
        "gaussian": f"(z):\n    return {m}.exp(-z * z)",
        "tabulated": f'''(z, knots, values):
    """Straight between the knots, and constant beyond them."""{locate}
    return y0 + s * (y1 - y0)''',
        "spline": f'''(z, knots, values, slopes):
    """A cubic between each two knots, and constant beyond them."""{locate}
    bend = (1 - s) * {m}.take(slopes, k - 1) - s * {m}.take(slopes, k)
    return y0 + s * s * (3 - 2 * s) * (y1 - y0) + s * (1 - s) * (x1 - x0) * bend''',
    }


def parameters(name: str, z: str = "{z}", slope: str = "{slope}") -> str:
    """What the activation is called with, in brackets."""
    return f"({z})" if SPECS[name].slope is None else f"({z}, {slope})"


_SPARSE = '''(x, i, j, w, units):
    """x @ W, where W[i, j] = w and all other weights are zero."""
    '''

NUMPY = Spelling(
    DIALECTS["numpy"],
    "np",
    (),
    {"tanh": "np.tanh({z})", "sine": "np.sin({z})", "tabulated": "np.interp({z})"},
    _shared("np")
    | {
        name: f"{parameters(name, 'z', 'slope')}:\n    return {own.numpy}"
        for name, own in FOREIGN_NAMES.items()
        if own.numpy
    }
    | {
        "sparse": _SPARSE
        + "sums = [np.bincount(j, w * row[i], units) for row in x]\n"
        + "    return np.reshape(sums, (len(x), units))",
        "selu": """(z):
    scale, alpha = 1.0507009873554805, 1.6732632423543772
    return scale * np.where(z > 0, z, alpha * np.expm1(np.minimum(z, 0)))""",
        "softmax": """(z):
    e = np.exp(z - z.max(axis=1, keepdims=True))
    return e / e.sum(axis=1, keepdims=True)""",
        "log_softmax": "(z):\n    return z - np.logaddexp.reduce(z, axis=1, keepdims=True)",
    },
    {},
    "{y}[:, {order}]",
)

PYTORCH = Spelling(
    DIALECTS["pytorch"],
    "torch",
    ("import torch", "from torch import nn"),
    {name: own.torch + parameters(name) for name, own in FOREIGN_NAMES.items() if own.torch}
    | {name: f"torch.{name}({{z}}, dim=1)" for name in JOINT}
    | {"gelu_tanh": 'nn.functional.gelu({z}, approximate="tanh")'},
    _shared("torch")
    | {
        "sparse": _SPARSE + "return x.new_zeros(len(x), units).index_add(1, j, w * x[:, i])",
        "step": "(z):\n    return (z >= 0).to(z.dtype)",
    },
    {
        name: f"nn.{own.torch_module}({'' if SPECS[name].slope is None else '{slope}'})"
        for name, own in FOREIGN_NAMES.items()
        if own.torch_module
    }
    | {
        "identity": "",
        "gelu_tanh": 'nn.GELU(approximate="tanh")',
        "softmax": "nn.Softmax(dim=1)",
        "log_softmax": "nn.LogSoftmax(dim=1)",
    },
    "{y}[:, {order}]",
)

_IN_KERAS = {name: own.keras for name, own in FOREIGN_NAMES.items() if own.keras} | {n: n for n in JOINT}

KERAS = Spelling(
    DIALECTS["keras"],
    "ops",
    ("import keras",),
    {name: f"ops.{own}{parameters(name)}" for name, own in _IN_KERAS.items()}
    | {
        "sine": "ops.sin({z})",
        "square": "ops.square({z})",
        "gelu": "ops.gelu({z}, approximate=False)",
        "gelu_tanh": "ops.gelu({z}, approximate=True)",
    },
    _shared("ops", "ops.reshape(ops.searchsorted(knots, ops.ravel(z)), ops.shape(z))")
    | {
        "sparse": _SPARSE
        + "terms = ops.transpose(w * ops.take(x, i, axis=1))\n"
        + "    return ops.transpose(ops.segment_sum(terms, j, units))",
        "step": "(z):\n    return ops.cast(z >= 0, z.dtype)",
    },
    {name: f'"{own}"' for name, own in _IN_KERAS.items() if SPECS[name].slope is None}
    | {
        "identity": "",
        "sine": "ops.sin",
        "leaky_relu": "keras.layers.LeakyReLU({slope})",
        "elu": "keras.layers.ELU({slope})",
    },
    "ops.take({y}, {order}, axis=1)",
    ('keras.config.set_floatx("float64")', 'keras.config.set_dtype_policy("float64")'),
)
