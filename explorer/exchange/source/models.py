"""The code of the model itself: a Sequential where one will do, and else a line for each layer."""

from collections.abc import Sequence

from explorer.errors import InputError
from explorer.exchange.source.dialects import KERAS, NUMPY, PYTORCH, Spelling, parameters
from explorer.exchange.source.walk import SourceLayer, SourceModel

WIDTH = 80


def model(walk: SourceModel, spelling: Spelling) -> list[str]:
    """Blocks of code that define `net`, given the walk's arrays."""
    if walk.is_chain and all(layer.activation.name in spelling.layers for layer in walk.layers):
        return [_torch_sequential(walk) if spelling is PYTORCH else _keras_sequential(walk)]
    needed = ["sparse" for layer in walk.layers for term in layer.terms if len(term.arrays) > 1]
    needed += [layer.activation.name for layer in walk.layers]
    helpers = []
    for name in dict.fromkeys(needed):
        if name not in ("identity", *spelling.calls):
            if name not in spelling.helpers:
                raise InputError(f"The activation {name!r} cannot be written in {spelling.title}.")
            helpers.append(f"def {name}{spelling.helpers[name]}")
    if spelling is NUMPY:
        return [*helpers, "\n".join(["def net(x):", *_forward(walk, spelling, "", "    ")])]
    base, method = ("nn.Module", "forward") if spelling is PYTORCH else ("keras.Model", "call")
    lines = [f"class Net({base}):", "    def __init__(self):", "        super().__init__()"]
    lines += [f"        {_attribute(name, name in walk.trainable, spelling)}" for name in walk.arrays]
    lines += ["", f"    def {method}(self, x):", *_forward(walk, spelling, "self.", " " * 8)]
    return [*helpers, "\n".join(lines), "net = Net()"]


def _attribute(name: str, trainable: bool, spelling: Spelling) -> str:
    if spelling is PYTORCH:
        return f"self.{name} = nn.{'Parameter' if trainable else 'Buffer'}(torch.tensor({name}))"
    return f"self.{name} = {'keras.Variable' if trainable else 'ops.convert_to_tensor'}({name})"


def _forward(walk: SourceModel, spelling: Spelling, owner: str, indent: str) -> list[str]:
    lines, alone = [], len(walk.outputs) == 1
    for layer in walk.layers:
        start = "return " if alone and layer.name in walk.outputs else f"{layer.name} = "
        if layer.products:
            lines.append(_listed(f"{start}{spelling.module}.stack([", layer.products, "], axis=1)", indent))
        else:
            lines.append(_weighted(start, layer, spelling, owner, indent))
    if not alone:
        start = "y = " if walk.order else "return "
        lines.append(_listed(f"{start}{spelling.module}.hstack([", walk.outputs, "])", indent))
    if walk.order:
        lines.append(f"{indent}return {spelling.take.format(y='y', order=owner + walk.order)}")
    return lines


def _weighted(start: str, layer: SourceLayer, spelling: Spelling, owner: str, indent: str) -> str:
    terms = [
        f"{source} @ {owner}{arrays[0]}"
        if len(arrays) == 1
        else f"sparse({source}, {', '.join(owner + name for name in arrays)}, {layer.size})"
        for source, arrays in layer.terms
    ]
    # The bias comes last, as in the engine, so that rounding leaves a step unit on the same side of zero.
    terms.append(owner + layer.bias)
    name = layer.activation.name
    call = "{z}" if name == "identity" else spelling.calls.get(name, name + parameters(name))

    def activated(z: str) -> str:
        arguments = ", ".join([z, *(owner + array for array in layer.curve)])
        return indent + start + call.format(z=arguments, slope=float(layer.activation.slope))

    if len(line := activated(" + ".join(terms))) <= WIDTH:
        return line
    lines = [f"{indent}z = {terms[0]}"]
    for term in terms[1:]:
        if len(lines[-1] + term) + 3 <= WIDTH:
            lines[-1] += f" + {term}"
        else:
            lines.append(f"{indent}z = z + {term}")
    if name == "identity" and len(line := lines[-1].replace("z = ", start, 1)) <= WIDTH:
        return "\n".join([*lines[:-1], line])
    return "\n".join([*lines, activated("z")])


def _listed(start: str, items: Sequence[str], end: str, indent: str = "") -> str:
    """On one line if that fits, and else an item to a line."""
    line = f"{indent}{start}{', '.join(items)}{end}"
    return line if len(line) <= WIDTH else _column(start, items, end, indent)


def _column(start: str, items: Sequence[str], end: str, indent: str = "") -> str:
    return "\n".join(indent + line for line in [start, *(f"    {item}," for item in items), end])


def _as_layer(layer: SourceLayer, spelling: Spelling) -> str:
    return spelling.layers[layer.activation.name].format(slope=float(layer.activation.slope))


def _torch_sequential(walk: SourceModel) -> str:
    rows, state, inputs, place = [], [], walk.inputs, 0
    for layer in walk.layers:
        modules = [f"nn.Linear({inputs}, {layer.size})", *filter(None, [_as_layer(layer, PYTORCH)])]
        rows.append(", ".join(modules))
        weights = f'"{place}.weight": torch.tensor({layer.terms[0].arrays[0]}.T)'
        state.append(f'{weights}, "{place}.bias": torch.tensor({layer.bias})')
        inputs, place = layer.size, place + len(modules)
    net = _column("net = nn.Sequential(", rows, ").double()")
    return f"{net}\n{_column('net.load_state_dict({', state, '})')}"


def _keras_sequential(walk: SourceModel) -> str:
    rows = [f"keras.Input(({walk.inputs},))"]
    for layer in walk.layers:
        activation = _as_layer(layer, KERAS)
        rows.append(f"keras.layers.Dense({layer.size}{activation and f', activation={activation}'})")
    net = _column("net = keras.Sequential([", rows, "])")
    return f"{net}\n{_listed('net.set_weights([', list(walk.arrays), '])')}"
