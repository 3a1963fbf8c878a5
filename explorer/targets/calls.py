"""What a call of a function means, by the conventions of the program that it was written for."""

from functools import partial, reduce

from explorer.network.activation_specs import SPECS
from explorer.targets.names import ARITIES
from explorer.targets.tree import COMPARISONS, Node, ambiguous, applied, located, numeral
from explorer.targets.writing import as_text
from explorer.words import counted

_ARITIES = ARITIES | dict.fromkeys((*"+-*/^", *COMPARISONS, "and", "or", "xor", "remainder"), 2) | {"clip": 3}
_KEYWORDS = {
    "clip": {"min": 1, "max": 2},
    "select": {"default": 2},
    "leaky_relu": {"negative_slope": 1, "alpha": 1},
    "elu": {"alpha": 1},
    "gelu": {"approximate": 1},
}
_ARRAYS = ("np", "numpy", "jnp", "jax", "torch", "special", "scipy", "sp.special")
"""The libraries in which sinc is sin(πx)/(πx), and the second argument of max is an axis."""
_LOGARITHMS = {"2": "log2", "10": "log10", "e": "ln"}
_LISTING = {"sum", "prod", "range", "select", "piecewise", "which"}


def takes_several(name: str, origin: str) -> bool:
    """Whether a comma between digits must part its arguments, rather than be a decimal comma."""
    return origin != "plain" or name in _LISTING or (_ARITIES.get(name, 1) > 1 and name != "log")


def called(name: str, place: int, given: Node, origin: str) -> Node:
    """Returns the tree of a call. `origin` is the function's library, or else the formula's dialect."""
    arguments = _in_order(name, _listed(given))
    node, number = partial(_node, place), partial(numeral, place=place)
    pi, arrays = Node("constant", place, text="pi"), origin.startswith(_ARRAYS)
    match name, arguments:
        case "identity", [a]:
            return a
        case "range", [_, *rest] if len(rest) < 3:
            return Node("range", place, tuple(arguments))
        case "sum" | "prod", _:
            return _series(name, place, arguments, origin)
        case "select" | "piecewise" | "which", _:
            return node("cases", *_cases(name, place, arguments, origin))
        case "min" | "max", [a, b] if arrays and b.whole:
            raise located(
                f"The second argument of {origin}.{name} is an axis,", place, f"Write {name}(a, b)."
            )
        case (("min" | "max" | "and" | "or" | "xor" | "hypot" | "+" | "*"), [_, _, *_]):
            return reduce(partial(node, name), arguments)

        case "log", [a]:
            return node("log10" if origin == "excel" else "ln", a)
        case "log", [a, b]:
            return logarithm(place, *((b, a) if origin == "wolfram" else (a, b)))
        case "atan" | "atan2", [a, b] if origin == ("wolfram" if name == "atan" else "excel"):
            return node("atan2", b, a)
        case "arccot" | "acot", [a] if origin == "excel":
            return node("-", node("/", pi, number(2)), node("atan", a))
        case "arccot", [a] if origin == "wolfram":
            return node("acot", a)
        case "arccot", [a]:
            raise ambiguous(
                "The inverse of cot", place, as_text(node("acot", a)), f"pi/2 - atan({as_text(a)})"
            )
        case "sinc", [a] if arrays or origin in ("matlab", "math", "tf"):
            return node("sinc", a.parts[0] if a.name == "/" and a.parts[1].text == "pi" else node("*", pi, a))
        case "sinc", [a] if origin == "plain" and a.name == "/" and "pi" in as_text(a.parts[1]):
            # It is how MATLAB, whose sinc is NumPy's, writes ours.
            raise ambiguous(
                "sinc of a quotient by pi", place, f"np.sinc({as_text(a)})", as_text(node(name, a))
            )
        case "sinpi" | "cospi", [a]:
            return node(name[:3], node("*", pi, a))
        case "sind" | "cosd" | "tand", [a]:
            return node(name[:3], in_radians(place, a))
        case "radians" | "deg2rad", [a]:
            return in_radians(place, a)
        case "degrees" | "rad2deg", [a]:
            return node("/", node("*", number(180), a), pi)

        case "square", [a] if origin == "matlab":
            wave = f"{as_text(node('sign', node('sin', a)))} for MATLAB's square wave"
            raise ambiguous("“square”", place, as_text(node("^", a, number(2))), wave)
        case "square", [a]:
            return node("^", a, number(2))
        case "exp2" | "exp10", [a]:
            return node("^", number(name[3:]), a)
        case "reciprocal" | "rsqrt", [a]:
            return node("/", number(1), node("sqrt", a) if name == "rsqrt" else a)
        case "root", [a, b] if b.whole and b.text in ("2", "3"):
            return node("sqrt" if b.text == "2" else "cbrt", a)
        case "fact", [a]:
            return node("factorial", node("floor", a) if origin == "excel" else a)

        case "int", [a] if origin == "excel" or a.condition:
            return node("floor", a)
        case "int", [a]:
            raise ambiguous("“int”", place, as_text(node("floor", a)), as_text(node("trunc", a)))
        case "round" | "floor" | "ceil", [a, b] if origin == "wolfram" or (
            origin == "excel" and name != "round"
        ):
            return node("*", b, node(name, node("/", a, b)))
        case "round" | "rint", [a, *digits] if len(digits) < 2:
            name = "round_away" if origin in ("excel", "matlab") else "round"
            if not digits or digits[0].text == "0":
                return node(name, a)
            scale = node("^", number(10), *digits)
            return node("/", node(name, node("*", scale, a)), scale)
        case "remainder", [a, b] if arrays:
            return node("mod", a, b)
        case "remainder", [a, b]:
            raise ambiguous("“remainder”", place, as_text(node("mod", a, b)), as_text(node("rem", a, b)))
        case "clip", [a] if origin == "wolfram":
            return node("min", node("max", a, node("negate", number(1))), number(1))
        case "clip", [a, Node(name="list", parts=[low, high])] | [a, low, high]:
            a = a if low.name == "none" else node("max", a, low)
            return a if high.name in ("none", "infinity") else node("min", a, high)

        case "heaviside", [a]:
            return node(name, a, number(0.5)) if origin == "matlab" else node("step", a)
        case "leaky_relu", [a] if origin.startswith(("tf", "tensorflow", "keras")):
            return node(name, a, number(0.2))
        case _, [a] if name in SPECS and (slope := SPECS[name].slope) is not None:
            return node(name, a, number(f"{slope:g}"))
        case "gelu", [a, Node(name="true" | "false" as approximate)]:
            return node("gelu_tanh" if approximate == "true" else name, a)
        case "gelu", [a] if origin == "jax.nn":
            return node("gelu_tanh", a)
    if len(arguments) != (arity := _ARITIES.get(name, 1)):
        raise located(f"{name} takes {counted(arity, 'argument')}, but is given {len(arguments)}", place)
    return node(name, *arguments)


def logarithm(place: int, a: Node, base: Node) -> Node:
    if base.name in ("number", "constant") and base.text in _LOGARITHMS:
        return applied(_LOGARITHMS[base.text], place, a)
    return applied("log", place, a, base)


def in_radians(place: int, a: Node) -> Node:
    turned = applied("*", place, a, Node("constant", place, text="pi"))
    return applied("/", place, turned, numeral(180, place))


def series(name: str, place: int, term: Node, index: Node, *limits: Node) -> Node:
    """The limits are the first index, the last and the step, or those that Wolfram's language asks for."""
    if index.name != "letter" or not 1 <= len(limits) <= 3:
        raise located("A letter and its limits, as in sum(x^k, k = 0..5), are needed for the terms", place)
    first = [numeral(1, place)] if len(limits) == 1 else []
    return applied(name, place, term, *first, *limits, text=index.text)


def _node(place: int, name: str, *parts: Node) -> Node:
    return applied(name, place, *parts)


def _listed(node: Node) -> list[Node]:
    return list(node.parts) if node.name == "list" else [node]


def _in_order(name: str, arguments: list[Node]) -> list[Node]:
    """Put those that are given by keyword in their places."""
    ordered = [a for a in arguments if a.name != "keyword"]
    places = _KEYWORDS.get(name, {})
    for a in arguments:
        if a.name == "keyword":
            at = next((k for keyword, k in places.items() if a.text.endswith(keyword)), 0)
            ordered += [Node("none", a.place)] * (max(places.values(), default=0) + 1 - len(ordered))
            if not at or ordered[at].name != "none":
                raise located(f"{name} cannot take “{a.text}”", a.place)
            ordered[at] = a.parts[0]
    return ordered


def _series(name: str, place: int, arguments: list[Node], origin: str) -> Node:
    term, *rest = arguments
    if term.name == "comprehension" and not rest:
        term, *rest = term.parts
    elif origin == "excel":
        return reduce(partial(_node, place, "+" if name == "sum" else "*"), arguments)
    if not rest or any(a.name != "list" for a in rest):  # As in MATLAB's symsum(x^k, k, 0, 5).
        return series(name, place, term, *(rest if len(rest) == 3 else [term]))
    for limits in reversed(rest) if origin == "wolfram" else rest:
        term = series(name, place, term, *limits.parts)
    return term


def _cases(name: str, place: int, arguments: list[Node], origin: str) -> list[Node]:
    """Each condition and then its value, and last the value for the rest."""
    first, zero = arguments[0], numeral(0, place)
    match name, arguments:
        case "select", [tests, values, *rest] if len(rest) < 2 and len(_listed(tests)) == len(
            _listed(values)
        ):
            pairs, default = list(zip(_listed(tests), _listed(values), strict=True)), rest or [zero]
        case "piecewise" | "which", [Node(condition=True), _, *_]:
            pairs = list(zip(arguments[::2], arguments[1::2], strict=False))
            default = arguments[2 * len(pairs) :]
        case "piecewise", [*_, last]:
            rows, default = arguments if first.name == "list" else [Node("list", place, tuple(arguments))], []
            if len(rows) == 2 and last.name != "list":
                rows, default = list(first.parts) if first.parts[0].name == "list" else [first], [last]
            if any(row.name != "list" or len(row.parts) != 2 for row in rows):
                raise located("Pairs of a value and its condition are needed for the “piecewise”", place)
            pairs = [(row.parts[1], row.parts[0]) for row in rows]
            default = default or ([zero] if origin == "wolfram" else [])
        case _:
            raise located(f"A value for each condition is needed for the “{name}”", place)
    parts: list[Node] = []
    for test, value in pairs:
        if test.name == "true":
            return [*parts, value]
        parts += [test, value]
    return parts + [a for a in default if a.name != "nan"]
