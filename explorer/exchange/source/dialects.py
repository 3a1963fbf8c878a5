"""How NumPy, PyTorch and Keras spell each operation."""

from collections.abc import Mapping
from dataclasses import dataclass

from explorer.document.view import DIALECTS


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
        "sparse": _SPARSE
        + "sums = [np.bincount(j, w * row[i], units) for row in x]\n"
        + "    return np.reshape(sums, (len(x), units))",
        "step": "(z):\n    return np.where(z >= 0, 1.0, 0.0)",
        "sigmoid": "(z):\n    return np.exp(-np.logaddexp(0, -z))  # 1 / (1 + exp(-z)), no overflow",
        "relu": "(z):\n    return np.maximum(z, 0)",
        "leaky_relu": "(z, slope):\n    return np.where(z > 0, z, slope * z)",
        "softplus": "(z):\n    return np.logaddexp(0, z)",
        "elu": "(z, alpha):\n    return np.where(z > 0, z, alpha * np.expm1(np.minimum(z, 0)))",
        "selu": """(z):
    scale, alpha = 1.0507009873554805, 1.6732632423543772
    return scale * np.where(z > 0, z, alpha * np.expm1(np.minimum(z, 0)))""",
        "gelu": "(z):\n    return z * np.vectorize(math.erfc, [float])(-z / np.sqrt(2)) / 2",
        "gelu_tanh": "(z):\n    return z * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3))) / 2",
        "silu": "(z):\n    return z * np.exp(-np.logaddexp(0, -z))",
        "softsign": "(z):\n    return z / (1 + np.abs(z))",
        "relu6": "(z):\n    return np.clip(z, 0, 6)",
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
    {name: f"torch.{name}({{z}})" for name in ("sigmoid", "tanh", "relu", "selu")}
    | {name: f"nn.functional.{name}({{z}})" for name in ("softplus", "gelu", "silu", "softsign", "relu6")}
    | {name: f"nn.functional.{name}({{z}}, {{slope}})" for name in ("leaky_relu", "elu")}
    | {name: f"torch.{name}({{z}}, dim=1)" for name in ("softmax", "log_softmax")}
    | {"sine": "torch.sin({z})", "gelu_tanh": 'nn.functional.gelu({z}, approximate="tanh")'},
    _shared("torch")
    | {
        "sparse": _SPARSE + "return x.new_zeros(len(x), units).index_add(1, j, w * x[:, i])",
        "step": "(z):\n    return (z >= 0).to(z.dtype)",
    },
    {
        "identity": "",
        "sigmoid": "nn.Sigmoid()",
        "tanh": "nn.Tanh()",
        "relu": "nn.ReLU()",
        "leaky_relu": "nn.LeakyReLU({slope})",
        "softplus": "nn.Softplus()",
        "elu": "nn.ELU({slope})",
        "selu": "nn.SELU()",
        "gelu": "nn.GELU()",
        "gelu_tanh": 'nn.GELU(approximate="tanh")',
        "silu": "nn.SiLU()",
        "softsign": "nn.Softsign()",
        "relu6": "nn.ReLU6()",
        "softmax": "nn.Softmax(dim=1)",
        "log_softmax": "nn.LogSoftmax(dim=1)",
    },
    "{y}[:, {order}]",
)

_NAMED = "sigmoid", "tanh", "relu", "softplus", "selu", "silu", "softsign", "relu6", "softmax", "log_softmax"

KERAS = Spelling(
    DIALECTS["keras"],
    "ops",
    ("import keras",),
    {name: f"ops.{name}({{z}})" for name in _NAMED}
    | {
        "sine": "ops.sin({z})",
        "elu": "ops.elu({z}, {slope})",
        "gelu": "ops.gelu({z}, approximate=False)",
        "gelu_tanh": "ops.gelu({z}, approximate=True)",
        "leaky_relu": "ops.leaky_relu({z}, {slope})",
    },
    _shared("ops", "ops.reshape(ops.searchsorted(knots, ops.ravel(z)), ops.shape(z))")
    | {
        "sparse": _SPARSE
        + "terms = ops.transpose(w * ops.take(x, i, axis=1))\n"
        + "    return ops.transpose(ops.segment_sum(terms, j, units))",
        "step": "(z):\n    return ops.cast(z >= 0, z.dtype)",
    },
    {name: f'"{name}"' for name in (*_NAMED, "gelu")}
    | {
        "identity": "",
        "sine": "ops.sin",
        "leaky_relu": "keras.layers.LeakyReLU({slope})",
        "elu": "keras.layers.ELU({slope})",
    },
    "ops.take({y}, {order}, axis=1)",
)
