"""What each of Keras's layers, and each function of keras.ops, does to a traced tensor."""

from collections.abc import Iterator
from functools import reduce
from math import prod
from typing import Any

import numpy as np

from explorer.arrays import Floats
from explorer.errors import InputError
from explorer.exchange.activation_names import FOREIGN_NAMES
from explorer.exchange.tracing import NetworkTracer, Tensor
from explorer.network.activations import JOINT, Activation

_ACTIVATIONS = {own.keras: Activation(name) for name, own in FOREIGN_NAMES.items() if own.keras}
_ACTIVATIONS |= {"leaky_relu": Activation("leaky_relu", 0.2), "swish": Activation("silu")}
_OPERATIONS = {name.title().replace("_", ""): activation for name, activation in _ACTIVATIONS.items()}
"""By the class that stands for the function of keras.ops in a file."""
_IDLE = ("ActivityRegularization", "AlphaDropout", "Dropout", "GaussianDropout", "GaussianNoise", "Identity")
Config = dict[str, Any]


def applied(
    trace: NetworkTracer, layer: Config, stored: Iterator[Floats], args: list[Any], kwargs: Config
) -> Any:
    """Traces one call of a layer or a function.

    The two may share a name, such as Average, and are told apart by how they are called.
    """
    kind, config, module = layer["class_name"], layer["config"], layer.get("module", "keras") or ""
    if kind == "InputLayer":
        return args[0]
    policy = config.get("dtype") or "float32"
    if (policy["config"]["name"] if isinstance(policy, dict) else policy).startswith(("int", "uint", "bool")):
        raise InputError(
            f"Its layer “{config.get('name', '')[:40]}” is quantised, or works on whole numbers."
        )
    # An .h5 file names no modules, but only layers say whether they are trainable.
    result, function = None, ".ops" in module or ("module" not in layer and "trainable" not in config)
    if module.split(".")[0] == "keras":
        if function:
            result = _function(trace, kind, config, [*args, *(kwargs[key] for key in sorted(kwargs))])
        if not result and ".ops" not in module and len(args) == 1 and not kwargs:
            x = args[0][0] if isinstance(args[0], list) and len(args[0]) == 1 else args[0]
            result = (
                _layer(trace, kind, config, stored, x) if isinstance(x, Tensor) else _merged(trace, layer, x)
            )
    if result:
        return result
    name = f"{kind[:40]} (a convolution)" if "Conv" in kind else kind[:40]
    how = ", called with more than its input" if len(args) + len(kwargs) > 1 else ""
    raise InputError(
        f"Its layer “{config.get('name', '')[:40]}” is of the kind {name}{how}. "
        "Only networks of dense layers can be opened."
    )


def numbers(value: Any) -> Floats:
    if isinstance(value, dict):
        value = value["items"] if "items" in value else value["config"]["value"]
    return np.array(value, float)


def _layer(
    trace: NetworkTracer, kind: str, config: Config, stored: Iterator[Floats], x: Tensor
) -> Tensor | None:
    option = config.get
    match kind:
        case _ if kind in (*_IDLE, "Add", "Average", "Concatenate"):  # With one tensor, these merge nothing.
            return x
        case "Dense" if not option("quantization_config"):
            return _finished(trace, config, stored, trace.dense(x, next(stored)))
        case "Conv1D" | "Conv2D" | "Conv3D":
            return _convolution(trace, config, stored, x)
        case "Activation":
            return _activated(trace, x, config["activation"])
        case "ReLU" if not option("threshold") and option("max_value") is None:
            return trace.leaky(x, option("negative_slope", 0))
        case "ReLU" if not option("threshold") and not option("negative_slope"):
            return trace.clipped(x, 0, config["max_value"])
        case "ReLU":
            raise InputError("It has a ReLU with a threshold, or with both a slope and a ceiling.")
        case "LeakyReLU":
            return trace.leaky(x, config["alpha" if "alpha" in config else "negative_slope"])
        case "PReLU":
            return trace.leaky(x, next(stored))
        case "ELU":
            return trace.activated(x, Activation("elu", config["alpha"]))
        case "Softmax":
            return trace.softmax(x, "softmax", _axis(x, option("axis", -1)))
        case "Flatten":
            first = option("data_format") == "channels_first" and len(x.shape) > 2
            return trace.taken(x, (np.moveaxis(x.places, 1, -1) if first else x.places).reshape(1, -1))
        case "Reshape" if "target_shape" in config:
            return x.reshaped([1, *map(int, numbers(config["target_shape"]))])
        case "Permute":
            return trace.taken(x, x.places.transpose(0, *map(int, numbers(config["dims"]))))
        case "Rescaling":
            return trace.added(trace.scaled(x, numbers(config["scale"])), numbers(config["offset"]))
        case "Normalization":
            fixed = option("mean") is not None
            mean, variance = (
                _along(x, config["axis"], numbers(config[key]) if fixed else next(stored))
                for key in ("mean", "variance")
            )
            deviation = np.maximum(np.sqrt(variance), 1e-7)
            if option("invert"):
                return trace.added(trace.scaled(x, deviation), mean)
            return trace.normalised(x, mean, deviation)
        case "BatchNormalization":
            gain, shift, centre, spread = (
                _along(x, config["axis"], next(stored)) if option(key, True) else absent
                for key, absent in (("scale", 1.0), ("center", 0.0), ("mean", 0.0), ("variance", 1.0))
            )
            return trace.normalised(x, centre, np.sqrt(spread + config["epsilon"]), gain, shift)
    return None


def _merged(trace: NetworkTracer, layer: Config, parts: list[Tensor]) -> Tensor | None:
    match layer["class_name"], parts:
        case "Add", [_, *_]:
            return reduce(trace.added, parts)
        case "Average", [_, *_]:
            return trace.scaled(reduce(trace.added, parts), 1 / len(parts))
        case "Subtract", [x, y]:
            return trace.subtracted(x, y)
        case "Concatenate", [x, *_]:
            return trace.joined(parts, _axis(x, layer["config"]["axis"]))
    return None


def _function(trace: NetworkTracer, kind: str, config: Config, args: list[Any]) -> Tensor | None:
    traced = [isinstance(x, Tensor) for x in args]
    if any(traced):
        rank = max(len(x.shape) for x in args if isinstance(x, Tensor))
        if any(np.ndim(x) >= rank and len(x) > 1 for x in args if isinstance(x, np.ndarray | list)):
            raise InputError(f"Its {kind[:40]} has a constant with a row for each sample of a batch.")
    match kind, args:
        case "Add", [x, y]:
            return trace.added(x, y)
        case "Subtract", [x, y]:
            return trace.subtracted(x, y)
        case "Multiply", [x, y] if sum(traced) == 1:
            return trace.scaled(*args[:: 1 if traced[0] else -1])
        case "Divide" | "TrueDivide", [x, y] if traced == [True, False]:
            return trace.scaled(x, 1 / np.array(y, float))
        case "Negative", [x]:
            return trace.scaled(x, -1)
        case "Concatenate", [[x, *_] as parts]:
            return trace.joined(parts, _axis(x, config["axis"]))
        case "Average" | "Mean" | "Sum", [Tensor() as x, *weights] if not any(traced[1:]):
            axis = _axis(x, config["axis"])
            shares = np.array(weights[0], float) if weights else np.ones(x.shape[axis])
            shares = _along(x, axis, shares.reshape(x.shape[axis]) / (1 if kind == "Sum" else shares.sum()))
            return trace.summed(trace.scaled(x, shares), axis, bool(config.get("keepdims")))
        case "Reshape", [x] if "newshape" in config:
            return x.reshaped([-1, *map(int, numbers(config["newshape"])[1:])])
        case "Softmax" | "LogSoftmax", [x]:
            return trace.softmax(
                x, "softmax" if kind == "Softmax" else "log_softmax", _axis(x, config.get("axis", -1))
            )
        case "Elu", [x]:
            return trace.activated(x, Activation("elu", config["alpha"]))
        case "LeakyRelu", [x]:
            return trace.leaky(x, config["negative_slope"])
        case "Gelu", [x]:
            return trace.activated(x, Activation("gelu_tanh" if config["approximate"] else "gelu"))
        case _, [x] if kind in _OPERATIONS:
            return trace.activated(x, _OPERATIONS[kind])
    return None


def _convolution(trace: NetworkTracer, config: Config, stored: Iterator[Floats], x: Tensor) -> Tensor | None:
    """Traces a convolution. One whose kernel covers its whole input is a dense layer."""
    first = config.get("data_format") == "channels_first"
    places = np.moveaxis(x.places, 1, -1) if first else x.places
    if places.shape[1:-1] != tuple(numbers(config.get("kernel_size", [0]))):
        return None
    kernel = next(stored)
    plain = config["padding"] == "valid" and (numbers(config.get("dilation_rate", 1)) == 1).all()
    if places.shape[1:] != kernel.shape[:-1] or not (plain or prod(kernel.shape[:-2]) == 1):
        return None
    z = trace.dense(trace.taken(x, places.reshape(1, -1)), kernel.reshape(-1, kernel.shape[-1]))
    if first and config["activation"] in JOINT:  # It would run along an axis of one entry.
        return None
    ones = [1] * (kernel.ndim - 2)
    return _finished(trace, config, stored, z).reshaped([1, -1, *ones] if first else [1, *ones, -1])


def _finished(trace: NetworkTracer, config: Config, stored: Iterator[Floats], z: Tensor) -> Tensor:
    z = trace.added(z, next(stored)) if config.get("use_bias", True) else z
    return _activated(trace, z, config["activation"])


def _activated(trace: NetworkTracer, z: Tensor, name: Any) -> Tensor:
    if name in ("linear", None):
        return z
    if name in JOINT:
        return trace.softmax(z, name, -1)
    if isinstance(name, str) and name in _ACTIVATIONS:
        return trace.activated(z, _ACTIVATIONS[name])
    if isinstance(name, dict) and name["class_name"] in ("ReLU", "LeakyReLU", "ELU", "Softmax"):
        y: Tensor = applied(trace, name, iter(()), [z], {})
        return y
    if isinstance(name, dict):
        name = name["config"] if name["class_name"] == "function" else name["class_name"]
    raise InputError(f"It uses the activation {str(name)[:40]}, which nn-explorer does not have.")


def _axis(x: Tensor, axis: Any) -> int:
    if axis is None or numbers(axis).size > 1 or not (own := int(numbers(axis).item()) % len(x.shape)):
        raise InputError("It works along several axes at once, or across the samples of a batch.")
    return own


def _along(x: Tensor, axes: Any, values: Floats) -> Floats:
    """Statistics, shaped to lie along these axes of x."""
    kept = np.atleast_1d(numbers([] if axes is None else axes)) % len(x.shape)
    shape = [size if k in kept else 1 for k, size in enumerate(x.shape)]
    return values.astype(float).reshape(shape if values.size > 1 else ())
