"""Following the calls of a Keras model's layers, through the models that it holds."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from explorer.errors import InputError
from explorer.exchange.keras_reader.layers import Config, applied, numbers
from explorer.exchange.keras_reader.weights import LayerPath, Weights
from explorer.exchange.tracing import MOST_STEPS, LimitError, Tensor

MODELS = ("Sequential", "Functional", "Model")


class _End(NamedTuple):
    """One result of one call of a layer."""

    layer: str
    call: int
    output: int


class ModelTracer:
    """A result that cannot be traced is the InputError that says why, raised only if an output needs it."""

    def __init__(self, weights: Weights) -> None:
        self._weights, self._trace, self._steps = weights, weights.trace, 0

    def outputs(self, model: Config) -> list[Tensor]:
        inputs = self._trace.inputs(_input_shapes(model))
        results = list(_leaves(self._model(model, (), inputs[0] if len(inputs) == 1 else inputs)))
        if fault := next((each for each in results if isinstance(each, InputError)), None):
            raise fault
        return results

    def _model(self, model: Config, place: LayerPath, given: Any) -> Any:
        config, layers = model["config"], _layers(model)
        placed = list(zip(layers, self._weights.places(layers, place), strict=True))
        if model["class_name"] == "Sequential":
            for layer, own in placed:
                given = self._call(layer, own, [given], {})
            return given
        inputs, outputs = _parsed(config["input_layers"]), _parsed(config["output_layers"])
        results = {(end.layer, end.call): [x] for end, x in _matched(inputs, given)}
        waiting = [
            (layer, own, k, *_arguments(call))
            for layer, own in placed
            for k, call in enumerate(layer["inbound_nodes"])
        ]
        inner, outer = _first_calls(layers, [each[3:] for each in waiting], outputs)

        def value(end: _End, first: dict[str, int] = inner) -> Any:
            found = results[end.layer, end.call - first.get(end.layer, 0)]
            return found[0] if len(found) == 1 and isinstance(found[0], InputError) else found[end.output]

        # A layer that is used twice may have to wait for one that is listed after it.
        while waiting:
            later = []
            for layer, own, k, args, kwargs in waiting:
                self._count()
                if all((e.layer, e.call - inner.get(e.layer, 0)) in results for e in _ends([args, kwargs])):
                    result = self._call(layer, own, _mapped(value, args), _mapped(value, kwargs))
                    results[layer["name"], k] = list(_leaves(result))
                else:
                    later.append((layer, own, k, args, kwargs))
            if len(later) == len(waiting):
                raise ValueError("its layers do not connect")
            waiting = later
        return _mapped(lambda end: value(end, outer), outputs)

    def _count(self) -> None:
        self._steps += 1
        if self._steps > MOST_STEPS:
            raise LimitError(f"It takes more than the limit of {MOST_STEPS:,} steps to follow its layers.")

    def _call(self, layer: Config, place: LayerPath, args: list[Any], kwargs: Config) -> Any:
        self._count()
        kind = layer["class_name"]
        if not args and "inputs" in kwargs:
            args = [kwargs.pop("inputs")]
        if kwargs.pop("training", None):
            return InputError(f"Its layer {kind[:40]} is fixed in training mode.")
        kwargs = {key: x for key, x in kwargs.items() if any(leaf is not None for leaf in _leaves(x))}
        if kind in MODELS:
            if kwargs or any(leaf is not None and leaf is not False for leaf in _leaves(args[1:])):
                return InputError("It calls a model within it in training mode, or with a mask.")
            return self._model(layer, place, args[0])
        if fault := next((x for x in _leaves([args, kwargs]) if isinstance(x, InputError)), None):
            return fault
        try:
            return applied(self._trace, layer, self._weights.variables(layer, place), args, kwargs)
        except LimitError:
            raise
        except InputError as error:
            return error


def _layers(model: Config) -> list[Config]:
    """Lists the layers. Before Keras 2.3, a Sequential model's description was only that list."""
    config = model["config"]
    layers: list[Config] = config if isinstance(config, list) else config["layers"]
    return layers


def _input_shapes(model: Config) -> list[list[int]]:
    layers = _layers(model)
    shapes: list[Any]
    if model["class_name"] == "Sequential":
        first = layers[0]
        own = first["config"] if isinstance(first["config"], dict) else {}
        built = model["config"].get("build_input_shape") if isinstance(model["config"], dict) else None
        shapes = [own.get("batch_shape") or own.get("batch_input_shape") or built]
        if not shapes[0] and first["class_name"] in MODELS:
            return _input_shapes(first)
    else:
        configs = {each["config"]["name"]: each["config"] for each in layers}
        inputs = (configs[end.layer] for end in _ends(_parsed(model["config"]["input_layers"])))
        shapes = [each.get("batch_shape") or each.get("batch_input_shape") for each in inputs]
    shapes = [_parsed(shape) for shape in shapes]
    if any(not shape or None in shape[1:] for shape in shapes):
        raise InputError("The size of its input is open. Start the model with a keras.Input of a fixed size.")
    return [[1, *map(int, shape[1:])] for shape in shapes]


def _parsed(value: Any) -> Any:
    """Lists and dicts as they were in Python, with each tensor as an _End and each constant as an array."""
    match value:
        case [str(layer), int(call), int(output)] | [str(layer), int(call), int(output), dict()]:
            return _End(layer, call, output)
        case {"class_name": "__keras_tensor__", "config": {"keras_history": history}}:
            return _parsed(history)
        case {"class_name": "__tuple__", "items": items} | {
            "class_name": "__tuple__",
            "config": {"value": items},
        }:
            return _parsed(items)
        case {"class_name": "__tensor__" | "__numpy__"}:
            return numbers(value)
        case list():
            return [_parsed(each) for each in value]
        case dict():
            return {key: _parsed(each) for key, each in value.items()}
    return value


def _arguments(call: Any) -> tuple[list[Any], Config]:
    """Keras 2 lists a call's tensors alone, each with the keywords of the whole call."""
    if isinstance(call, dict) and call.keys() == {"args", "kwargs"}:
        return _parsed(call["args"]), _parsed(call["kwargs"])
    given, first = _parsed(call), call
    while isinstance(first, list | dict) and not isinstance(_parsed(first), _End):
        first = next(iter(first.values() if isinstance(first, dict) else first), None)
    kwargs = _parsed(first[3]) if isinstance(first, list) and len(first) > 3 else {}
    return [given[0] if isinstance(given, list) and len(given) == 1 else given], kwargs


def _leaves(value: Any) -> Iterator[Any]:
    """Flattens nested lists and dicts in Keras's order, which takes a dict by its sorted keys."""
    if isinstance(value, list | dict):
        for part in [value[key] for key in sorted(value)] if isinstance(value, dict) else value:
            yield from _leaves(part)
    else:
        yield value


def _ends(value: Any) -> list[_End]:
    return [leaf for leaf in _leaves(value) if isinstance(leaf, _End)]


def _mapped(function: Callable[[_End], Any], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _mapped(function, each) for key, each in value.items()}
    if isinstance(value, list):
        return [_mapped(function, each) for each in value]
    return function(value) if isinstance(value, _End) else value


def _matched(inputs: Any, given: Any) -> list[tuple[_End, Any]]:
    """A model's inputs, each with its value. A dict gives them by its keys, or else by the inputs' names."""
    if isinstance(given, InputError):
        return [(end, given) for end in _ends(inputs)]
    if isinstance(given, dict) and isinstance(inputs, dict):
        return [pair for key in inputs for pair in _matched(inputs[key], given[key])]
    if isinstance(given, dict) and all(end.layer in given for end in _ends(inputs)):
        return [(end, given[end.layer]) for end in _ends(inputs)]
    return list(zip(_ends(inputs), _leaves(given), strict=True))


def _first_calls(
    layers: list[Config], calls: list[Any], outputs: Any
) -> tuple[dict[str, int], dict[str, int]]:
    """The number of each inner model's first call: as other layers count it, and as the outputs do.

    Either may count the call that defined the model, by the version of Keras. Every listed call is used
    somewhere, which tells the ways apart.
    """
    inside, outside = defaultdict[str, set[int]](set), defaultdict[str, set[int]](set)
    for mentions, value in ((inside, [list(call) for call in calls]), (outside, outputs)):
        for end in _ends(value):
            mentions[end.layer].add(end.call)
    inner, outer = {}, {}
    for layer in (each for each in layers if each["class_name"] in MODELS):
        name, nodes = layer["name"], layer["inbound_nodes"]
        modern = layer["class_name"] == "Functional" and all(
            isinstance(n, dict) and "args" in n for n in nodes
        )
        for a, b in [(0, 1), (0, 0), (1, 1)] if modern else [(0, 0), (1, 1)]:
            if {k - a for k in inside[name]} | {k - b for k in outside[name]} == set(range(len(nodes))):
                inner[name], outer[name] = a, b
                break
    return inner, outer
