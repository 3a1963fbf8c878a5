"""What ONNX, PyTorch, Keras and NumPy call each activation. The readers and the writers share this table."""

from typing import NamedTuple


class ForeignNames(NamedTuple):
    """Leave empty what a format lacks. Irregular spellings are in that format's reader and writer."""

    onnx: str = ""
    """The operator, which takes a slope as `alpha`. With none, ONNX gets the activation's formula."""
    torch: str = ""
    """The function."""
    torch_module: str = ""
    """The class in torch.nn."""
    keras: str = ""
    """The function in keras.ops and keras.activations."""
    numpy: str = ""
    """An expression in z and slope."""


FOREIGN_NAMES = {
    "step": ForeignNames(numpy="np.where(z >= 0, 1.0, 0.0)"),
    "sigmoid": ForeignNames(
        "Sigmoid",
        "torch.sigmoid",
        "Sigmoid",
        "sigmoid",
        "np.exp(-np.logaddexp(0, -z))  # 1 / (1 + exp(-z)), no overflow",
    ),
    "tanh": ForeignNames("Tanh", "torch.tanh", "Tanh", "tanh"),
    "relu": ForeignNames("Relu", "torch.relu", "ReLU", "relu", "np.maximum(z, 0)"),
    "leaky_relu": ForeignNames(
        "LeakyRelu", "nn.functional.leaky_relu", "LeakyReLU", "leaky_relu", "np.where(z > 0, z, slope * z)"
    ),
    "sine": ForeignNames("Sin", "torch.sin"),
    "softplus": ForeignNames(
        "Softplus", "nn.functional.softplus", "Softplus", "softplus", "np.logaddexp(0, z)"
    ),
    "elu": ForeignNames(
        "Elu", "nn.functional.elu", "ELU", "elu", "np.where(z > 0, z, slope * np.expm1(np.minimum(z, 0)))"
    ),
    "selu": ForeignNames("Selu", "torch.selu", "SELU", "selu"),
    "gelu": ForeignNames(
        "Gelu",
        "nn.functional.gelu",
        "GELU",
        "gelu",
        "z * np.vectorize(math.erfc, [float])(-z / np.sqrt(2)) / 2",
    ),
    "gelu_tanh": ForeignNames(numpy="z * (1 + np.tanh(np.sqrt(2 / np.pi) * (z + 0.044715 * z**3))) / 2"),
    "silu": ForeignNames("", "nn.functional.silu", "SiLU", "silu", "z * np.exp(-np.logaddexp(0, -z))"),
    "softsign": ForeignNames(
        "Softsign", "nn.functional.softsign", "Softsign", "softsign", "z / (1 + np.abs(z))"
    ),
    "square": ForeignNames("", "torch.square", numpy="z * z"),
    "relu6": ForeignNames("", "nn.functional.relu6", "ReLU6", "relu6", "np.clip(z, 0, 6)"),
}
